//! Translating shaders that no test runs, and checking the result with the target's validator.

mod text;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use dxshade::Options;
use dxshade::options::Environment;
use rayon::prelude::*;

use crate::compiler::guarded;
use crate::plan::Check;
use crate::report::{Outcome, Report, ReportArguments};
use crate::route::{Hlsl, ROUTES};
use crate::script::Section;
use crate::suite::Suite;
use crate::target::Target;
use crate::tools;

/// The formats of a corpus that dxshade translates.
const FORMATS: &[&str] = &["dxbc", "d3dbc", "dxil"];

/// Each shader is checked for the default and, in turn, for one of these, so that all get a share at a bearable cost.
const OTHER_ENVIRONMENTS: &[Environment] = &[Environment::Vulkan1_0, Environment::Vulkan1_2, Environment::Vulkan1_3];

/// The code of the refusal of wave operations, which Vulkan 1.0 cannot express.
const NO_WAVES: u16 = 5020;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A suite, or a corpus: a folder whose `index.tsv` lists binaries
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Take only the files whose names contain one of these
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    #[arg(long, default_value = "spirv")]
    target: Target,
    /// Take only this many of the files, the same ones each time
    #[arg(long, value_name = "COUNT")]
    sample: Option<usize>,
    #[command(flatten)]
    report: ReportArguments,
}

/// The bytecode in each file.
type Shaders = BTreeMap<String, Vec<(Check, Vec<u8>)>>;

pub(crate) fn validate(arguments: &Arguments) -> Result<ExitCode> {
    let suite = Suite::open(&arguments.folder)?;
    let index = suite.folder.join("index.tsv");
    let files = if index.exists() {
        corpus_shaders(&index, &arguments.filters)
    } else {
        suite_shaders(&suite, &arguments.filters)
    }?;
    let mut files: Vec<_> = files.into_iter().collect();
    if let Some(count) = arguments.sample {
        fastrand::Rng::with_seed(0).shuffle(&mut files);
        files.truncate(count);
    }
    println!("{}, translated and validated", suite.name);
    let outcomes = match arguments.target {
        Target::Spirv => files.par_iter().flat_map_iter(|(name, shaders)| check_modules(name, shaders)).collect(),
        target => text::check(target, &files.iter().flat_map(|file| &file.1).map(|it| &it.1[..]).collect::<Vec<_>>())?,
    };
    let mut report = Report::new(&arguments.report, &arguments.target.qualify("validate"), "")?;
    let mut outcomes = outcomes.into_iter();
    for (name, shaders) in files {
        let checks = shaders.into_iter().map(|(check, _)| check);
        report.add(&format!("{}/{name}", suite.name), &checks.zip(&mut outcomes).collect::<Vec<_>>());
    }
    Ok(report.finish())
}

/// The models of one source often translate to the same module, which is checked only once.
fn check_modules(name: &str, shaders: &[(Check, Vec<u8>)]) -> Vec<Outcome> {
    let mut valid = HashSet::new();
    shaders
        .iter()
        .map(|(check, bytecode)| check_shader(bytecode, name.len() + check.line as usize, &mut valid).into())
        .collect()
}

fn needs_waves(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(|error: &dxshade::Error| error.code().number() == NO_WAVES)
}

fn check_shader(bytecode: &[u8], turn: usize, valid: &mut HashSet<Vec<u8>>) -> Result<()> {
    for environment in [Environment::default(), OTHER_ENVIRONMENTS[turn % OTHER_ENVIRONMENTS.len()]] {
        let mut options = Options::default();
        options.spirv.environment = environment;
        let context = || format!("for {environment:?}");
        let module = match guarded(|| dxshade::compile(bytecode, &options)) {
            Err(error) if environment == Environment::Vulkan1_0 && needs_waves(&error) => continue,
            output => output.with_context(context)?.code,
        };
        if !valid.contains(&module) {
            tools::validate(&module, environment).with_context(context)?;
            valid.insert(module);
        }
    }
    Ok(())
}

/// The shaders of tier `core`.
fn corpus_shaders(index: &Path, filters: &[String]) -> Result<Shaders> {
    let mut shaders = Shaders::new();
    for row in fs::read_to_string(index)?.lines() {
        if let [path, format, _profile, _instructions, _bytes, "core", ..] = row.split('\t').collect::<Vec<_>>()[..]
            && FORMATS.contains(&format)
            && crate::suite::matches(path, filters)
        {
            shaders.insert(path.into(), vec![(Check::default(), fs::read(index.with_file_name(path))?)]);
        }
    }
    Ok(shaders)
}

/// Every compile that was accepted at the models of a route, whether or not a test runs it.
fn suite_shaders(suite: &Suite, filters: &[String]) -> Result<Shaders> {
    let is_translated =
        |model| ROUTES.iter().any(|route| route.hlsl == Hlsl::Reference && route.models.contains(&model));
    let mut shaders = Shaders::new();
    for name in suite.names(filters)? {
        let file = suite.load(&name)?;
        let found = shaders.entry(name).or_default();
        for section in &file.sections {
            let Section::Shader(shader) = section else { continue };
            for compile in file.references.of(shader).iter().filter(|compile| compile.accepted) {
                if let Some(dialect) = compile.dialect().filter(|dialect| is_translated(dialect.model)) {
                    found.push((Check::of_compile(shader, &dialect), compile.bytes()?));
                }
            }
        }
    }
    Ok(shaders)
}
