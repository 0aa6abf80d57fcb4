//! Running a suite: each file in a process of its own, since a driver can crash or hang on any of them.
//!
//! The child prints a line of JSON for each check as it goes. Whatever it has not printed when it dies, or falls
//! silent for too long, has failed.

use std::env;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::compiler::{Compiler, CompilerArguments};
use crate::plan::{Check, Step, plan};
use crate::report::{Outcome, Report, ReportArguments};
use crate::route::Route;
use crate::script;
use crate::session::Session;
use crate::suite::{Suite, TestFile};
use crate::target::Target;

/// Tells a child which file is its own.
const CHILD_VARIABLE: &str = "DXSHADE_RUNNER_FILE";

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
    if let Ok(name) = env::var(CHILD_VARIABLE) {
        return run_as_child(arguments, compiler, &suite, &name).map(|()| ExitCode::SUCCESS);
    }
    let names = suite.names(&arguments.filters)?;
    let driver = arguments.target.open()?.description();
    println!("{}, route {}, on {driver}", suite.name, arguments.route.name);
    let report = Mutex::new(Report::new(report, &arguments.target.qualify(arguments.route.name), &driver)?);
    names.iter().par_bridge().try_for_each(|name| {
        let file = suite.load(name)?;
        let checks: Vec<Check> = steps(&file, arguments).iter().filter_map(Step::check).collect();
        let mut child = Command::new(env::current_exe()?);
        child.args(env::args_os().skip(1)).env(CHILD_VARIABLE, name);
        let outcomes = supervise(&mut child, checks.len(), Duration::from_secs(arguments.timeout))?;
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

/// Collects `count` outcomes from a child, whatever becomes of it.
fn supervise(command: &mut Command, count: usize, patience: Duration) -> Result<Vec<Outcome>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().context("cannot start a child")?;
    let lines = BufReader::new(child.stdout.take().context("no pipe")?).lines().map_while(Result::ok);
    let (sender, receiver) = mpsc::channel();
    // A driver may print too, so lines that are no outcome are passed over.
    std::thread::spawn(move || {
        lines.filter_map(|line| serde_json::from_str(&line).ok()).try_for_each(|line| sender.send(line))
    });

    let mut outcomes = Vec::new();
    while outcomes.len() < count {
        match receiver.recv_timeout(patience) {
            Ok(outcome) => outcomes.push(outcome),
            Err(RecvTimeoutError::Timeout) => outcomes.resize(count, Outcome::Failed("the process hung".into())),
            Err(_) => outcomes.resize(count, Outcome::Failed(format!("the process ended early ({})", child.wait()?))),
        }
    }
    child.kill()?;
    child.wait()?;
    Ok(outcomes)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn outcomes_of(script: &str, patience: Duration) -> String {
        format!("{:?}", supervise(Command::new("sh").args(["-c", script]), 2, patience).unwrap())
    }

    #[test]
    fn a_crash_fails_the_checks_after_it() {
        let outcomes = outcomes_of(r#"echo '"Passed"'; exit 3"#, Duration::from_secs(60));
        assert_eq!(outcomes, r#"[Passed, Failed("the process ended early (exit status: 3)")]"#);
    }

    #[test]
    fn a_hang_fails_every_check_left() {
        let outcomes = outcomes_of("exec sleep 60", Duration::from_millis(50));
        assert_eq!(outcomes, r#"[Failed("the process hung"), Failed("the process hung")]"#);
    }
}
