//! Includes, found as on Windows: with either slash, and in any letter case.
//!
//! Thousands of permutations name the same few files, so the process looks for each once and reads it once.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::hash::Hash;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{fs, io};

use anyhow::Result;
use dxshade::hlsl::{IncludeRequest, IncludedFile, Includes};

use crate::products::Dependency;
use crate::{input, paths};

/// Results that threads share. One that is being worked out holds up only those who want it.
struct Memo<K, V>(LazyLock<Mutex<HashMap<K, Arc<OnceLock<V>>>>>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    const fn new() -> Self {
        Self(LazyLock::new(Mutex::default))
    }

    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let cell = Arc::clone(lock(&self.0).entry(key).or_default());
        cell.get_or_init(make).clone()
    }
}

/// A job that panics leaves these maps whole, and the other jobs go on.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

static FOUND: Memo<PathBuf, Option<PathBuf>> = Memo::new();
static SOURCES: Memo<PathBuf, Result<Arc<Source>, String>> = Memo::new();

pub(crate) struct Source {
    /// With a byte order mark, decoded to UTF-8; otherwise as it is in the file.
    pub(crate) text: Vec<u8>,
    canonical: Option<PathBuf>,
}

impl Source {
    fn read(path: &Path) -> Result<Self> {
        Ok(Self { text: input::source(input::read(path)?), canonical: paths::canonical(path) })
    }
}

/// Reads the sources of one job, and remembers which they were.
#[derive(Default)]
pub(crate) struct Sources {
    /// Those of `-I`.
    folders: Vec<PathBuf>,
    opened: Mutex<BTreeMap<PathBuf, Arc<Source>>>,
}

impl Sources {
    pub(crate) fn new(folders: Vec<PathBuf>) -> Arc<Self> {
        Arc::new(Self { folders, ..Self::default() })
    }

    pub(crate) fn includes(self: &Arc<Self>) -> Includes {
        let sources = Arc::clone(self);
        Includes::new(move |request: &IncludeRequest<'_>| sources.include(request))
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Arc<Source>> {
        // An error cannot be cloned, so its text is what is kept.
        let read = || Source::read(path).map(Arc::new).map_err(|error| format!("{error:#}"));
        let source = SOURCES.get(path.to_owned(), read).map_err(anyhow::Error::msg)?;
        lock(&self.opened).insert(path.to_owned(), Arc::clone(&source));
        Ok(source)
    }

    /// Sorted by path.
    pub(crate) fn dependencies(&self) -> Vec<Dependency> {
        lock(&self.opened)
            .iter()
            .filter_map(|(path, source)| Some(Dependency { path: path.clone(), canonical: source.canonical.clone()? }))
            .collect()
    }

    /// Looks beside each including file, the nearest first, then in the folders, then in the current one. For a name in
    /// angle brackets the folders come first.
    fn include(&self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile> {
        let includers: Vec<PathBuf> = request.includers.iter().map(|name| self.path_of(name)).collect();
        let beside = includers.iter().filter_map(|includer| includer.parent());
        let given = self.folders.iter().map(PathBuf::as_path);
        let mut folders: Vec<&Path> =
            if request.system { given.chain(beside).collect() } else { beside.chain(given).collect() };
        folders.push(Path::new(""));

        let name = request.name.replace('\\', "/");
        let Some(path) = folders.into_iter().find_map(|folder| find(&folder.join(&name))) else {
            let cause = "it is neither beside the source nor in a folder of -I";
            return Err(io::Error::new(io::ErrorKind::NotFound, cause));
        };
        let source = self.read(&path).map_err(io::Error::other)?;
        Ok(IncludedFile::new(path.display().to_string(), &*source.text))
    }

    /// The compiler knows a file by a string, which has lost bytes if the path is not UTF-8.
    fn path_of(&self, name: &str) -> PathBuf {
        if name.contains(char::REPLACEMENT_CHARACTER)
            && let Some(path) = lock(&self.opened).keys().find(|path| path.to_string_lossy() == name)
        {
            return path.clone();
        }
        name.into()
    }
}

/// The file that Windows would open. The path has no `.` and no needless `..`, so that `#pragma once` knows a file
/// however it is reached.
pub(crate) fn find(name: &Path) -> Option<PathBuf> {
    FOUND.get(name.to_owned(), || {
        let mut path = PathBuf::new();
        for component in name.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir if path.file_name().is_some() && !path.is_symlink() => {
                    path.pop();
                }
                Component::Normal(part) if !path.join(part).exists() => {
                    path.push(in_any_case(&path, part).as_deref().unwrap_or(part))
                }
                other => path.push(other),
            }
        }
        path.is_file().then_some(path)
    })
}

fn in_any_case(folder: &Path, name: &OsStr) -> Option<OsString> {
    let entries = fs::read_dir(Path::new(".").join(folder)).ok()?.flatten();
    entries.map(|entry| entry.file_name()).filter(|entry| entry.eq_ignore_ascii_case(name)).min()
}
