//! Checks against FXC's own output: the `core` shaders of the corpus in `../shared`, where that folder exists.

mod tokens;

use std::fs;
use std::path::{Path, PathBuf};

use dxshade_container::Container;
use dxshade_sm4::Program;

struct Shader {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Shader {
    fn container(&self) -> Container<'_> {
        Container::parse(&self.bytes).unwrap()
    }

    fn program(&self) -> Program<'_> {
        let code = self.container().code().unwrap();
        Program::new(code.data, code.offset).unwrap()
    }
}

/// Runs `check` on every shader, and fails with the first few complaints.
fn for_each_shader(mut check: impl FnMut(&Shader) -> Result<(), String>) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/suites/corpus");
    let Ok(index) = fs::read_to_string(corpus.join("index.tsv")) else {
        return eprintln!("skipped: the corpus in ../shared is absent");
    };
    let rows = index.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let paths: Vec<_> = rows.filter(|row| row[1] == "dxbc" && row[5] == "core").map(|row| row[0]).collect();
    let failures: Vec<_> = paths
        .iter()
        .filter_map(|name| {
            let path = corpus.join(name);
            let shader = Shader { bytes: fs::read(&path).unwrap(), path };
            check(&shader).err().map(|complaint| format!("{}: {complaint}", shader.path.display()))
        })
        .collect();
    let shown = failures[..failures.len().min(40)].join("\n");
    assert!(!paths.is_empty() && failures.is_empty(), "{} of {} failed:\n{shown}", failures.len(), paths.len());
}
