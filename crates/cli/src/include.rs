//! Includes, found as on Windows: with either slash, and in any letter case.
//!
//! Thousands of permutations name the same few files, so the process looks for each once and reads it once.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::hash::Hash;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::{fs, io};

use anyhow::{Result, anyhow};
use dxshade::hlsl::{IncludeRequest, IncludedFile, Includes};

use crate::{input, output};

/// Results that threads share. One that is being worked out holds up only those who want it.
struct Memo<K, V>(LazyLock<Mutex<HashMap<K, Arc<OnceLock<V>>>>>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    const fn new() -> Self {
        Self(LazyLock::new(Mutex::default))
    }

    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let cell = Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
        cell.get_or_init(make).clone()
    }
}

static PLACES: Memo<PathBuf, Option<PathBuf>> = Memo::new();
static SOURCES: Memo<PathBuf, Result<Arc<Source>, String>> = Memo::new();

pub(crate) struct Source {
    pub(crate) text: String,
    identity: Option<PathBuf>,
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
        let read =
            |bytes: &[u8]| Ok(Source { text: input::text(bytes).into_owned(), identity: output::identity(path) });
        let source =
            SOURCES.get(path.to_owned(), || input::with(path, read).map(Arc::new).map_err(|e| format!("{e:#}")));
        let source = source.map_err(|cause| anyhow!(cause))?;
        self.opened.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned(), Arc::clone(&source));
        Ok(source)
    }

    /// The plain files that were read, sorted: each as it was named, and its one name.
    pub(crate) fn opened(&self) -> Vec<(PathBuf, PathBuf)> {
        let opened = self.opened.lock().unwrap_or_else(PoisonError::into_inner);
        opened.iter().filter_map(|(path, source)| Some((path.clone(), source.identity.clone()?))).collect()
    }

    /// Looks beside each including file, the nearest first, then in the folders, then in the current one. For a name in
    /// angle brackets the folders come first.
    fn include(&self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile> {
        let beside = request.includers.iter().filter_map(|includer| Path::new(includer).parent());
        let given = self.folders.iter().map(PathBuf::as_path);
        let folders: Vec<&Path> =
            if request.system { given.chain(beside).collect() } else { beside.chain(given).collect() };
        let name = PathBuf::from(request.name.replace('\\', "/"));
        let found = folders.into_iter().chain([Path::new("")]).find_map(|folder| find(&folder.join(&name)));
        let path = found.ok_or_else(|| {
            io::Error::new(io::ErrorKind::NotFound, "it is neither beside the source nor in a folder of -I")
        })?;
        let source = self.read(&path).map_err(io::Error::other)?;
        Ok(IncludedFile::new(path.display().to_string(), &*source.text))
    }
}

/// The file that Windows would open. The path has no `.` and no needless `..`, so that `#pragma once` knows a file
/// however it is reached.
pub(crate) fn find(name: &Path) -> Option<PathBuf> {
    PLACES.get(name.to_owned(), || {
        let mut path = PathBuf::new();
        for component in name.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir if path.file_name().is_some() && !path.is_symlink() => drop(path.pop()),
                Component::Normal(part) if !path.join(part).exists() => {
                    path.push(in_any_case(&path, part).as_deref().unwrap_or(part))
                }
                other => path.push(other),
            }
        }
        path.is_file().then_some(path)
    })
}

fn in_any_case(folder: &Path, name: &OsStr) -> Option<std::ffi::OsString> {
    let entries = fs::read_dir(Path::new(".").join(folder)).ok()?.flatten();
    entries.map(|entry| entry.file_name()).filter(|entry| entry.eq_ignore_ascii_case(name)).min()
}
