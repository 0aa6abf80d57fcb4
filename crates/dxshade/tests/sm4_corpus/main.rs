//! Shader Model 4-5.1 against FXC's own output: the `core` shaders of the corpus in `../shared`, where that folder
//! exists. The checks are here because level 9 shaders need two formats.

mod assembler;
mod listing;
mod rewriting;
mod summary;
mod tokens;
mod validator;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use dxshade_container::Container;

type Verdict = Result<(), Box<dyn Error>>;

struct Shader {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Shader {
    fn container(&self) -> Container<'_> {
        Container::parse(&self.bytes).unwrap()
    }

    fn fxc_listing(&self) -> String {
        fs::read_to_string(self.path.with_extension("asm")).unwrap()
    }
}

fn disassemble(bytes: &[u8], exact: bool) -> dxshade::Result<String> {
    let mut options = dxshade::ListingOptions::default();
    options.exact = exact;
    dxshade::disassemble(bytes, &options)
}

/// Runs `check` on every shader, and fails with the first few complaints.
fn for_each_shader(mut check: impl FnMut(&Shader) -> Verdict) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/suites/corpus");
    let Ok(index) = fs::read_to_string(corpus.join("index.tsv")) else {
        return eprintln!("skipped: the corpus in ../shared is absent");
    };
    let rows = index.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let names: Vec<_> = rows.filter(|row| row[1] == "dxbc" && row[5] == "core").map(|row| row[0]).collect();
    let failures: Vec<_> = names
        .iter()
        .filter_map(|name| {
            let path = corpus.join(name);
            let shader = Shader { bytes: fs::read(&path).unwrap(), path };
            check(&shader).err().map(|complaint| format!("{name}: {complaint}"))
        })
        .collect();
    let shown = failures[..failures.len().min(40)].join("\n");
    assert!(!names.is_empty() && failures.is_empty(), "{} of {} failed:\n{shown}", failures.len(), names.len());
}

fn same_text(expected: &str, found: &str) -> Verdict {
    let ended = |text| str::lines(text).map(Some).chain([None]);
    match ended(expected).zip(ended(found)).enumerate().find(|(_, (expected, found))| expected != found) {
        Some((index, (expected, found))) => Err(format!("line {}: {found:?}, not {expected:?}", index + 1).into()),
        None => Ok(()),
    }
}
