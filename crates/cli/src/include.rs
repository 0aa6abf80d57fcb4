//! Includes, found as on Windows: with either slash, and in any letter case.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use dxshade::hlsl::{Include, IncludeRequest, IncludedFile};

use crate::input;

/// The folders of `-I`.
pub(crate) struct Folders(pub(crate) Vec<PathBuf>);

impl Include for Folders {
    /// Looks beside each including file, the nearest first, then in the folders, then in the current one. For a name in
    /// angle brackets the folders come first.
    fn open(&self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile> {
        let beside = request.includers.iter().filter_map(|includer| Path::new(includer).parent());
        let given = self.0.iter().map(PathBuf::as_path);
        let folders: Vec<&Path> =
            if request.system { given.chain(beside).collect() } else { beside.chain(given).collect() };
        let name = PathBuf::from(request.name.replace('\\', "/"));
        let found = folders.into_iter().chain([Path::new("")]).find_map(|folder| find(folder, &name));
        let path = found.ok_or_else(|| {
            io::Error::new(io::ErrorKind::NotFound, "it is neither beside the source nor in a folder of -I")
        })?;
        let text = input::with(&path, |bytes| Ok(input::text(bytes).into_owned()));
        Ok(IncludedFile::new(path.display().to_string(), text.map_err(|error| io::Error::other(format!("{error:#}")))?))
    }
}

/// The path has no `.` and no needless `..`, so that `#pragma once` knows a file however it is reached.
fn find(folder: &Path, name: &Path) -> Option<PathBuf> {
    let mut path = PathBuf::new();
    for component in folder.join(name).components() {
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
}

fn in_any_case(folder: &Path, name: &OsStr) -> Option<std::ffi::OsString> {
    let entries = fs::read_dir(Path::new(".").join(folder)).ok()?.flatten();
    entries.map(|entry| entry.file_name()).filter(|entry| entry.eq_ignore_ascii_case(name)).min()
}
