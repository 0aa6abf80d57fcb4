//! Reading a file or standard input, which may be endless.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dxshade::MAX_INPUT_BYTES;

use crate::paths::is_dash;

/// What messages call an input.
pub(crate) fn name(path: &Path) -> String {
    if is_dash(path) { "standard input".into() } else { path.display().to_string() }
}

/// Gives `work` the contents of an input, and puts the input's name before any error.
pub(crate) fn with<T>(path: &Path, work: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    work(&read(path)?).with_context(|| name(path))
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    read_within_limit(path).with_context(|| name(path))
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    Ok(text(&read(path)?).into_owned())
}

fn read_within_limit(path: &Path) -> Result<Vec<u8>> {
    const LIMIT: u64 = MAX_INPUT_BYTES as u64;
    /// Most shaders then take one read.
    const USUAL_SIZE: usize = 16 << 10;

    let check = |size: u64| {
        ensure!(size <= LIMIT, "it is larger than the limit of {} MiB", LIMIT >> 20);
        Ok(())
    };
    let source: Box<dyn Read> = if is_dash(path) {
        Box::new(io::stdin().lock())
    } else {
        let file = File::open(path)?;
        check(file.metadata()?.len())?;
        Box::new(file)
    };
    let mut bytes = Vec::with_capacity(USUAL_SIZE);
    source.take(LIMIT + 1).read_to_end(&mut bytes)?;
    check(bytes.len() as u64)?;
    Ok(bytes)
}

/// UTF-8, or what a byte order mark says.
pub(crate) fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// As [`text`], but without a byte order mark no byte is changed: the compiler takes any encoding that extends ASCII,
/// and can name bytecode that is given in place of source.
pub(crate) fn source(bytes: Vec<u8>) -> Vec<u8> {
    if encoding_rs::Encoding::for_bom(&bytes).is_some() { text(&bytes).into_owned().into() } else { bytes }
}
