//! What a path stands for. `-` is a standard stream, and one file has many spellings, so whether an output would
//! replace an input is decided by canonical paths.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::failure::usage;

/// Whether this is `-`, for standard input or output.
pub(crate) fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether an output is standard output, by either name.
pub(crate) fn is_stdout(path: &Path) -> bool {
    is_dash(path) || path == "/dev/stdout"
}

/// In any letter case.
pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}

/// The canonical path of a regular file that exists.
pub(crate) fn canonical(path: &Path) -> Option<PathBuf> {
    if is_dash(path) || !path.is_file() {
        return None;
    }
    fs::canonicalize(path).ok()
}

/// The canonical path that an output has or will have; `None` if it is a stream or a device.
pub(crate) fn canonical_output(path: &Path) -> Option<PathBuf> {
    if is_stdout(path) {
        return None;
    }
    if path.exists() {
        return canonical(path);
    }
    let path = std::path::absolute(path).ok()?;
    match fs::canonicalize(path.parent()?) {
        Ok(folder) => Some(folder.join(path.file_name()?)),
        // A batch creates the folder later.
        Err(_) => Some(path),
    }
}

/// Fails if writing `output` would replace `input`.
pub(crate) fn protect_input(input: &Path, output: &Path) -> Result<()> {
    if canonical(output).is_some_and(|output| Some(output) == canonical(input)) {
        return Err(replaces_input(output));
    }
    Ok(())
}

pub(crate) fn replaces_input(output: &Path) -> anyhow::Error {
    usage(format_args!("the output {} would replace the input", output.display()))
}
