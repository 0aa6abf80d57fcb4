//! The test command: unit tests, then every suite along every route.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::tools::{self, run};

/// Other people's test files, which are no part of this repository.
const SHARED_SUITES: &str = "../shared/suites";

/// Where Cargo puts debug builds, this program among them.
pub(crate) fn build_folder() -> Result<PathBuf> {
    Ok(env::current_exe()?.parent().context("no folder holds this program")?.into())
}

pub(crate) fn test() -> Result<()> {
    env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
    tools::install()?;

    // One failure should not hide the others, so all steps run.
    let mut failures = Vec::new();
    let mut step = |program: &Path, arguments: &[&str]| {
        println!("\n== {}", arguments.join(" "));
        failures.extend(run(Command::new(program).args(arguments)).err());
    };
    // This builds the runner too, for its own tests. A debug build checks overflow, and the IR after every pass.
    step(Path::new(env!("CARGO")), &["test", "--workspace", "--no-fail-fast", "--quiet"]);
    let runner = build_folder()?.join("dxshade-runner");
    step(&runner, &["record", "tests"]);

    let mut suites = vec!["tests".to_owned()];
    if Path::new(SHARED_SUITES).exists() {
        suites.extend(["cases", "behaviour"].map(|name| format!("{SHARED_SUITES}/{name}")));
        for name in ["behaviour", "corpus"] {
            step(&runner, &["validate", &format!("{SHARED_SUITES}/{name}")]);
        }
    } else {
        println!("\nskipping the shared suites: there is no {SHARED_SUITES}");
    }
    let routes = Command::new(&runner).arg("routes").output().context("the runner is not built")?.stdout;
    for route in String::from_utf8(routes)?.lines() {
        for suite in &suites {
            // Of our own files, only those named for DXIL have it recorded.
            let filter = if (route, suite.as_str()) == ("dxil", "tests") { "dxil-" } else { "" };
            step(&runner, &[suite, "--route", route, "--validate", filter]);
        }
    }
    failures.iter().for_each(|failure| eprintln!("{failure:#}"));
    ensure!(failures.is_empty(), "{} steps failed", failures.len());
    Ok(())
}
