//! The listing, the assembler and the constant table against FXC's own output, on the shared corpus.

use std::fs;
use std::path::{Path, PathBuf};

use dxshade_container::ctab::{self, ConstantTable};
use dxshade_sm1::{Decoder, ListingOptions, assemble, write_listing};

fn corpus() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/suites/corpus");
    if !folder.is_dir() {
        eprintln!("skipped: the shared corpus is not at {}", folder.display());
        return None;
    }
    Some(folder)
}

/// The path and bytes of every shader in one of these tiers.
fn shaders(tiers: &[&str]) -> Option<Vec<(PathBuf, Vec<u8>)>> {
    let corpus = corpus()?;
    let index = fs::read_to_string(corpus.join("index.tsv")).unwrap();
    let rows = index.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let paths = rows.filter(|row| row[1] == "d3dbc" && tiers.contains(&row[5])).map(|row| corpus.join(row[0]));
    let shaders: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect();
    assert!(shaders.len() > 500);
    Some(shaders)
}

fn listing(bytes: &[u8], exact: bool) -> String {
    let mut text = String::new();
    write_listing(&mut text, bytes, 0, ListingOptions { exact }).unwrap();
    text
}

#[test]
fn listings_equal_fxcs() {
    let Some(shaders) = shaders(&["core", "extended", "odd"]) else { return };
    let (mut equal, mut different) = (0, Vec::new());
    for (path, bytes) in shaders {
        let Ok(expected) = fs::read_to_string(path.with_extension("asm")) else { continue };
        // FXC lists `breakp` wrongly, and we do not follow it.
        let expected = expected.replace('\r', "").replace("break_sat_pp_centroid p0\n", "breakp p0.w\n");
        if listing(&bytes, false) == expected { equal += 1 } else { different.push(path) }
    }
    assert!(equal > 700 && different.is_empty(), "{equal} are equal, but not {different:#?}");
}

#[test]
fn exact_listings_assemble_to_the_same_bytes() {
    let Some(shaders) = shaders(&["core"]) else { return };
    for (path, bytes) in shaders {
        let assembled = assemble(listing(&bytes, true).as_bytes()).unwrap();
        // Some files go on after their end token.
        assert!(bytes.starts_with(&assembled), "{}", path.display());
    }
}

#[test]
fn fxcs_constant_tables_write_back_to_their_bytes() {
    let Some(shaders) = shaders(&["core"]) else { return };
    let compiled = shaders.iter().filter(|(path, _)| path.to_string_lossy().contains("fxc-"));
    for (path, bytes) in compiled {
        let block = Decoder::new(bytes, 0).unwrap().leading_comment(ctab::TAG).unwrap().unwrap();
        let table = ConstantTable::read(block.bytes, block.origin).unwrap();
        assert!(table.write() == block.bytes, "{}", path.display());
    }
}
