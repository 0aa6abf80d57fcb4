//! The inputs of this crate's tests.
#![allow(dead_code, reason = "each test program uses a part")]

use std::fs;
use std::path::Path;

pub(crate) const BUFFERS_4_0: &[u8] = include_bytes!("../data/buffers.ps_4_0.dxbc");
pub(crate) const BUFFERS_5_1: &[u8] = include_bytes!("../data/buffers.ps_5_1.dxbc");
pub(crate) const CLASSES: &[u8] = include_bytes!("../data/classes.ps_5_0.dxbc");

pub(crate) const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/suites/corpus");

/// The path and contents of each `core` file of this format in the corpus.
pub(crate) fn corpus(format: &str) -> Vec<(String, Vec<u8>)> {
    let Ok(index) = fs::read_to_string(Path::new(CORPUS).join("index.tsv")) else {
        eprintln!("skipped: there is no corpus at {CORPUS}");
        return Vec::new();
    };
    (index.lines().map(|line| line.split('\t').collect::<Vec<_>>()))
        .filter(|row| row[1] == format && row[5] == "core")
        .map(|row| (row[0].to_owned(), fs::read(Path::new(CORPUS).join(row[0])).unwrap()))
        .collect()
}
