//! Running a suite, in child processes. A check that the child does not live to report has failed.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use rayon::prelude::*;

use crate::child;
use crate::compiler::{Compiler, CompilerArguments};
use crate::plan::{Check, Step, plan};
use crate::report::{Outcome, Report, ReportArguments};
use crate::route::Route;
use crate::script;
use crate::session::Session;
use crate::suite::{Suite, TestFile};
use crate::target::Target;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A folder of .shader_test files, or one that holds them in `tests/`
    #[arg(value_name = "SUITE_DIR")]
    suite: PathBuf,
    /// Run only the files whose names contain one of these
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    #[arg(long)]
    route: Route,
    #[arg(long, default_value = "spirv")]
    target: Target,
    /// JSON to lay over the options of every translation, as an `[options]` section does
    #[arg(long, value_name = "JSON")]
    options: Option<String>,
    /// Seconds without a result after which a file counts as hung
    #[arg(long, default_value_t = 120)]
    timeout: u64,
    /// More than one saves time where the driver is slow to start
    #[arg(long, value_name = "COUNT", default_value = "1")]
    files_per_process: NonZeroUsize,
}

pub(crate) fn run(arguments: &Arguments, compiler: &CompilerArguments, report: &ReportArguments) -> Result<ExitCode> {
    let suite = Suite::open(&arguments.suite)?;
    if let Some(names) = child::own_part() {
        // While this is open, the sessions share its device.
        let _driver = arguments.target.open()?;
        for name in names.lines() {
            play(arguments, compiler, &suite.load(name)?)?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let names = suite.names(&arguments.filters)?;
    let driver = arguments.target.open()?.description();
    println!("{}, route {}, on {driver}", suite.name, arguments.route.name);
    let report = Mutex::new(Report::new(report, &arguments.target.qualify(arguments.route.name), &driver)?);
    let mut files = Vec::new();
    for name in &names {
        let checks = steps(&suite.load(name)?, arguments).iter().filter_map(Step::check).collect();
        files.push(Planned { name, checks });
    }
    files.chunks(arguments.files_per_process.get()).par_bridge().try_for_each(|files| {
        let mut outcomes = supervise(files, Duration::from_secs(arguments.timeout))?.into_iter();
        let mut report = report.lock().expect("no reporter panics");
        for Planned { name, checks } in files {
            let outcomes: Vec<_> = checks.iter().cloned().zip(&mut outcomes).collect();
            report.add(&format!("{}/{name}", suite.name), &outcomes);
        }
        anyhow::Ok(())
    })?;
    Ok(report.into_inner().expect("no reporter panics").finish())
}

struct Planned<'a> {
    name: &'a str,
    checks: Vec<Check>,
}

/// The outcome of every check of the files. A crash or a hang fails the rest of its file, and a new child takes the next.
fn supervise(files: &[Planned<'_>], patience: Duration) -> Result<Vec<Outcome>> {
    let names: Vec<_> = files.iter().filter(|file| !file.checks.is_empty()).map(|file| file.name).collect();
    let count = files.iter().map(|file| file.checks.len()).sum();
    let (mut outcomes, fate) = child::supervise(&mut child::command(&names.join("\n"))?, count, patience)?;
    let mut end = 0;
    for (index, file) in files.iter().enumerate() {
        end += file.checks.len();
        if outcomes.len() < end {
            outcomes.resize(end, Outcome::Failed(fate.unwrap_or_default()));
            outcomes.extend(supervise(&files[index + 1..], patience)?);
            break;
        }
    }
    Ok(outcomes)
}

/// Verdicts are the same for every target, and `translate` reads SPIR-V, so other targets have only probes.
fn steps<'a>(file: &'a TestFile, arguments: &Arguments) -> Vec<Step<'a>> {
    let mut steps = plan(file, &arguments.route, arguments.target.tags());
    let is_probe =
        |step: &Step| matches!(step, Step::Run(line, _) if matches!(line.command, script::Command::Probe(_)));
    steps.retain(|step| arguments.target == Target::Spirv || step.check().is_none() || is_probe(step));
    steps
}

/// In the child: prints the outcome of each check.
fn play(arguments: &Arguments, compiler: &CompilerArguments, file: &TestFile) -> Result<()> {
    let compiler = Compiler::new(compiler, arguments.route.hlsl, &file.references);
    let mut session = Session::new(arguments.target, arguments.options.as_deref(), compiler)?;
    for step in steps(file, arguments) {
        if let Some(outcome) = session.step(&step)? {
            println!("{}", serde_json::to_string(&outcome)?);
        }
    }
    Ok(())
}
