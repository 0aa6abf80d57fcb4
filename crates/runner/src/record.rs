//! Keeping FXC's bytecode beside our own tests, so that running them needs no FXC.
//!
//! A compile is stored under the digest of its source. An edited shader therefore has no bytecode until it is
//! recorded again, and its old bytecode is left over; either is drift.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;

use crate::plan::{Step, plan};
use crate::route::{Hlsl, ROUTES};
use crate::script::{Shader, Source};
use crate::suite::{Compile, Dialect, References, Suite, TestFile, digest};
use crate::target::Target;

/// The options of `[require]`, as switches of FXC.
const SWITCHES: &[(&str, &str)] = &[
    ("row-major", "/Zpr"),
    ("column-major", "/Zpc"),
    ("backcompat", "/Gec"),
    ("unbounded-descriptor-arrays", "/enable_unbounded_descriptor_tables"),
    ("native-16-bit", "/enable-16bit-types"),
];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(value_name = "SUITE_DIR")]
    suite: PathBuf,
    /// Record only the files whose names contain one of these
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// A program that takes fxc.exe's switches. Without one, only check that the bytecode is up to date
    #[arg(long, value_name = "PROGRAM")]
    fxc: Option<PathBuf>,
    /// Likewise for dxc, which makes the bytecode of the files whose names start with `dxil-`
    #[arg(long, value_name = "PROGRAM")]
    dxc: Option<PathBuf>,
}

pub(crate) fn record(arguments: &Arguments) -> Result<ExitCode> {
    let suite = Suite::open(&arguments.suite)?;
    let names = suite.names(&arguments.filters)?;
    let record = |name: &String| {
        let result = record_file(&suite, name, arguments);
        result.inspect_err(|error| println!("{}/{name}: {error:#}", suite.name)).is_err()
    };
    let stale = names.iter().par_bridge().filter(|name| record(name)).count();
    println!("{} files have their bytecode, {stale} do not", names.len() - stale);
    Ok(ExitCode::from(u8::from(stale > 0)))
}

fn record_file(suite: &Suite, name: &str, arguments: &Arguments) -> Result<()> {
    let file = suite.load(name)?;
    let mut references = References::default();
    for (shader, dialect) in needed_compiles(&file, name.starts_with("dxil-")) {
        let (Source::Hlsl(source), Some(digest)) = (&shader.source, digest(shader)) else { continue };
        if references.find(shader, &dialect).is_some() {
            continue;
        }
        let fxc = if dialect.model.major < 6 { &arguments.fxc } else { &arguments.dxc };
        let compile = match (file.references.find(shader, &dialect), fxc) {
            (Some(compile), _) => compile.clone(),
            (None, Some(fxc)) => {
                run_fxc(fxc, shader, source, &dialect).with_context(|| format!("line {}", shader.line))?
            }
            (None, None) => bail!("the shader at line {} has no bytecode; record it with --fxc or --dxc", shader.line),
        };
        references.0.entry(digest).or_default().compiles.push(compile);
    }
    let text = serialise(&references)?;
    let path = suite.reference_path(name);
    if text != serialise(&file.references)? {
        ensure!(
            arguments.fxc.is_some() || arguments.dxc.is_some(),
            "{} holds bytecode of shaders that are gone; record it with --fxc",
            path.display()
        );
        fs::create_dir_all(suite.folder.join("reference"))?;
        fs::write(path, text)?;
    }
    Ok(())
}

/// Each shader where it is declared, and wherever it is used.
fn needed_compiles(file: &TestFile, with_dxil: bool) -> Vec<(&Shader, Dialect)> {
    let routes = ROUTES.iter().filter(|route| route.hlsl == Hlsl::Reference && (with_dxil || route.name != "dxil"));
    let compiles_of = |step| match step {
        Step::Select(shader, dialect) => vec![(shader, dialect)],
        Step::Run(_, selection) => {
            selection.shaders.iter().map(|&shader| (shader, selection.dialect.clone())).collect()
        }
        _ => Vec::new(),
    };
    routes.flat_map(|route| plan(file, route, Target::Spirv.tags())).flat_map(compiles_of).collect()
}

fn run_fxc(fxc: &Path, shader: &Shader, source: &str, dialect: &Dialect) -> Result<Compile> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("shader.hlsl"), source)?;
    // The names are relative, since FXC would take a Unix path for a switch.
    let mut command = Command::new(if fxc.exists() { fxc.canonicalize()? } else { fxc.into() });
    command.args(["/nologo", "/T", &dialect.profile(shader), "/E", "main", "/Fo", "shader.cso"]);
    command.args(SWITCHES.iter().filter(|(option, _)| dialect.has(option)).map(|(_, switch)| switch));
    let output = command.arg("shader.hlsl").current_dir(&folder).output().context("cannot run FXC")?;

    let accepted = output.status.success();
    let should_fail = shader.fails.holds(dialect.model, &[]);
    ensure!(accepted || should_fail, "FXC rejects it: {}", String::from_utf8_lossy(&output.stderr));
    ensure!(!(accepted && should_fail), "FXC accepts it");
    let bytecode =
        if accepted { BASE64_STANDARD.encode(fs::read(folder.path().join("shader.cso"))?) } else { String::new() };
    Ok(Compile { model: dialect.model.to_string(), options: dialect.options.clone(), accepted, bytecode })
}

/// One line a shader, so that an edit changes one line.
fn serialise(references: &References) -> Result<String> {
    let line = |(digest, compiles)| Ok(format!("\"{digest}\":{}", serde_json::to_string(compiles)?));
    Ok(format!("{{\n{}\n}}\n", references.0.iter().map(line).collect::<Result<Vec<_>>>()?.join(",\n")))
}
