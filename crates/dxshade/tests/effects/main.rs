//! Effects, through the public API and against FXC's own output in `../shared`, where that folder exists.

mod comparing;
mod compiling;
mod evaluate;
mod reading;

use std::fs;
use std::path::{Path, PathBuf};

use dxshade::effect::Effect;

const FADE: &[u8] = include_bytes!("../../../../examples/fade.fxo");

fn read(bytes: &[u8]) -> dxshade::Result<Effect> {
    let mut options = dxshade::effect::ReadOptions::default();
    options.ignore_checksum = true;
    dxshade::effect::read(bytes, &options)
}

fn options(profile: &str) -> dxshade::Options {
    let mut options = dxshade::Options::default();
    options.target = dxshade::Target::Bytecode;
    options.hlsl.profile = profile.into();
    options
}

fn compile(source: &str, profile: &str) -> dxshade::Result<Vec<u8>> {
    dxshade::compile(source.as_bytes(), &options(profile)).map(|output| output.code)
}

/// A folder of the shared suites, or nothing and a word on why.
fn suite(name: &str) -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/suites").join(name);
    if !folder.is_dir() {
        eprintln!("skipped: ../shared/suites/{name} is absent");
    }
    Some(folder).filter(|folder| folder.is_dir())
}

/// Every compiled effect of the corpus.
fn corpus() -> Vec<(PathBuf, Vec<u8>)> {
    let Some(folder) = suite("corpus") else { return Vec::new() };
    let index = fs::read_to_string(folder.join("index.tsv")).unwrap();
    let paths =
        index.lines().filter(|row| row.starts_with("fx/")).map(|row| folder.join(row.split('\t').next().unwrap()));
    let effects: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect();
    assert!(!effects.is_empty());
    effects
}

/// The first pair of lines that differ.
fn difference(ours: &str, theirs: &str) -> Option<String> {
    let lines = ours.lines().chain(["(end)"]).zip(theirs.lines().chain(["(end)"]));
    let (number, (ours, theirs)) = lines.enumerate().find(|(_, (ours, theirs))| ours != theirs)?;
    Some(format!("line {}\n  ours: {ours:?}\n  FXC's: {theirs:?}", number + 1))
}

fn assert_none(complaints: &[String]) {
    assert!(complaints.is_empty(), "{} complaints:\n{}", complaints.len(), complaints.join("\n"));
}
