//! Running a suite: each file in a process of its own. A check that the child does not live to report has failed.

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
}

pub(crate) fn run(arguments: &Arguments, compiler: &CompilerArguments, report: &ReportArguments) -> Result<ExitCode> {
    let suite = Suite::open(&arguments.suite)?;
    if let Some(name) = child::own_part() {
        return run_as_child(arguments, compiler, &suite, &name).map(|()| ExitCode::SUCCESS);
    }
    let names = suite.names(&arguments.filters)?;
    let driver = arguments.target.open()?.description();
    println!("{}, route {}, on {driver}", suite.name, arguments.route.name);
    let report = Mutex::new(Report::new(report, &arguments.target.qualify(arguments.route.name), &driver)?);
    names.iter().par_bridge().try_for_each(|name| {
        let file = suite.load(name)?;
        let checks: Vec<Check> = steps(&file, arguments).iter().filter_map(Step::check).collect();
        let patience = Duration::from_secs(arguments.timeout);
        let (mut outcomes, fate) = child::supervise(&mut child::command(name)?, checks.len(), patience)?;
        outcomes.resize(checks.len(), Outcome::Failed(fate.unwrap_or_default()));
        let outcomes: Vec<_> = checks.into_iter().zip(outcomes).collect();
        report.lock().expect("no reporter panics").add(&format!("{}/{name}", suite.name), &outcomes);
        anyhow::Ok(())
    })?;
    Ok(report.into_inner().expect("no reporter panics").finish())
}

/// Verdicts are the same for every target, and `translate` reads SPIR-V, so other targets have only probes.
fn steps<'a>(file: &'a TestFile, arguments: &Arguments) -> Vec<Step<'a>> {
    let mut steps = plan(file, &arguments.route, arguments.target.tags());
    let is_probe =
        |step: &Step| matches!(step, Step::Run(line, _) if matches!(line.command, script::Command::Probe(_)));
    steps.retain(|step| arguments.target == Target::Spirv || step.check().is_none() || is_probe(step));
    steps
}

fn run_as_child(arguments: &Arguments, compiler: &CompilerArguments, suite: &Suite, name: &str) -> Result<()> {
    let file = suite.load(name)?;
    let compiler = Compiler::new(compiler, arguments.route.hlsl, &file.references);
    let mut session = Session::new(arguments.target, arguments.options.as_deref(), compiler)?;
    for step in steps(&file, arguments) {
        if let Some(outcome) = session.step(&step)? {
            println!("{}", serde_json::to_string(&outcome)?);
        }
    }
    Ok(())
}
