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

/// Where the random HLSL programs are written.
const GENERATED_SUITE: &str = "target/generated";

/// The routes along which GLSL and MSL are executed: the first two, unless the run is whole.
const TEXT_ROUTES: [&str; 4] = ["sm4", "hlsl", "sm1", "dxil"];
/// How many shaders of the corpus are checked as text, unless all are.
const TEXT_SAMPLE: &str = "400";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Run GLSL and MSL on every suite and route, and on the whole corpus
    #[arg(long)]
    whole: bool,
}

pub(crate) fn test(&Arguments { whole }: &Arguments) -> Result<()> {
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
    step(
        Path::new(env!("CARGO")),
        &["test", "--workspace", "--quiet", "--test", "command", "--", "--ignored", "cmake"],
    );
    step(&env::current_exe()?, &["c-library"]);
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
            step(&runner, &[suite, "--route", route, "--validate", filter(route, suite)]);
        }
    }
    step(&runner, &["generate", GENERATED_SUITE]);
    for route in ["hlsl", "hlsl-sm4"] {
        step(&runner, &[GENERATED_SUITE, "--route", route]);
    }
    let (text_routes, text_suites) =
        if whole { (&TEXT_ROUTES[..], &suites[..]) } else { (&TEXT_ROUTES[..2], &suites[..1]) };
    for target in ["glsl", "msl"] {
        for (route, suite) in text_routes.iter().flat_map(|route| text_suites.iter().map(move |suite| (route, suite))) {
            step(&runner, &[suite, "--route", route, "--target", target, filter(route, suite)]);
        }
        if suites.len() > 1 {
            let validate =
                ["validate", &format!("{SHARED_SUITES}/corpus"), "--target", target, "--sample", TEXT_SAMPLE];
            step(&runner, if whole { &validate[..4] } else { &validate });
        }
    }
    failures.iter().for_each(|failure| eprintln!("{failure:#}"));
    ensure!(failures.is_empty(), "{} steps failed", failures.len());
    Ok(())
}

/// Of our own files, only those named for DXIL have it recorded.
fn filter(route: &str, suite: &str) -> &'static str {
    if (route, suite) == ("dxil", "tests") { "dxil-" } else { "" }
}
