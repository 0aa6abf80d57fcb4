//! Reading a file or standard input, which may be endless.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dxshade::MAX_INPUT_BYTES;

/// Whether this is `-`, for standard input or output.
pub(crate) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call an input.
pub(crate) fn name(path: &Path) -> String {
    if is_standard(path) { "standard input".into() } else { path.display().to_string() }
}

/// Gives `work` the contents of an input, and puts the input's name before any error.
pub(crate) fn with<T>(path: &Path, work: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    read(path).and_then(|bytes| work(&bytes)).with_context(|| name(path))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let check = |size: u64| {
        ensure!(size <= MAX_INPUT_BYTES as u64, "it is larger than the limit of {} MiB", MAX_INPUT_BYTES >> 20);
        Ok(())
    };
    let source: Box<dyn Read> = if is_standard(path) {
        Box::new(io::stdin().lock())
    } else {
        let file = File::open(path)?;
        check(file.metadata()?.len())?;
        Box::new(file)
    };
    let mut bytes = Vec::with_capacity(1 << 14);
    check(source.take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

/// UTF-8, or what a byte order mark says.
pub(crate) fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
