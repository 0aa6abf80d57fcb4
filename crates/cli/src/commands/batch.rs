//! `dxshade batch`: many compiles in one process.
//!
//! A job is a command line of `compile` or of `fxc`, written as JSON. So it can do all that those can, and means the
//! same, with no second list of options to keep in step.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Args, FromArgMatches};
use dxshade::Compiler;
use rayon::prelude::*;
use serde_json::{Map, Value};

use super::compile;
use crate::failure::{self, note, report};
use crate::fxc::Switches;
use crate::{input, output, parallel, paths};

/// More only take longer to start.
const THREADS_PER_CORE: usize = 8;

#[derive(clap::Args)]
#[command(after_help = r#"Each line is one job: an object with `input` and any long flags of `compile`, or with `fxc`.

  {"input": "sky.hlsl", "output": "sky.spv", "profile": "ps_5_0", "define": {"FOG": 1}}
  {"fxc": ["/T", "ps_5_0", "/Fh", "sky.h", "sky.hlsl"]}"#)]
pub(crate) struct Arguments {
    /// The list of jobs, in JSON Lines
    #[arg(value_name = "JOBS")]
    list: PathBuf,
    /// How many to run at once [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

enum Work {
    Compile(Box<compile::Arguments>),
    Fxc(Box<Switches>),
}

struct Job {
    /// The list and the line, as `jobs.jsonl:3`.
    name: String,
    work: Work,
    outputs: Vec<PathBuf>,
    /// The canonical paths of its input and of its outputs.
    reads: Option<PathBuf>,
    writes: Vec<PathBuf>,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let start = Instant::now();
    start_threads(arguments.threads)?;
    let jobs = read_jobs(&arguments.list)?;
    let total = jobs.len();
    let jobs = plan(jobs, &arguments.list);

    let work = |compiler: &mut Compiler, job: &Job| job.run(compiler).with_context(|| job.name.clone());
    let done = parallel::run(&jobs, |job| job.name.clone(), work);
    note(format_args!("{done} of {total} jobs done in {:.2} s", start.elapsed().as_secs_f64()));
    ensure!(done == total, "{} of {total} jobs failed", total - done);
    Ok(())
}

fn start_threads(wanted: Option<NonZeroUsize>) -> Result<()> {
    if let Some(wanted) = wanted {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        rayon::ThreadPoolBuilder::new().num_threads(wanted.get().min(THREADS_PER_CORE * cores)).build_global()?;
    }
    Ok(())
}

/// For each line that is not blank, its job or what is wrong with it.
fn read_jobs(list: &Path) -> Result<Vec<Result<Job>>> {
    let text = input::read_text(list)?;
    let lines: Vec<_> = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).collect();
    let parse = |flags: &mut clap::Command, &(number, line): &(usize, &str)| {
        let name = format!("{}:{number}", input::name(list));
        Job::parse(name.clone(), line, flags).context(name)
    };
    Ok(lines.par_iter().map_init(compile_flags, parse).collect())
}

fn compile_flags() -> clap::Command {
    compile::Arguments::augment_args(clap::Command::new("job")).no_binary_name(true).disable_help_flag(true)
}

/// Reports and drops each job that is wrong, or whose result would depend on the order in which jobs run.
fn plan(jobs: Vec<Result<Job>>, list: &Path) -> Vec<Job> {
    let inputs = jobs.iter().flatten().filter_map(|job| job.reads.clone());
    let inputs: HashSet<PathBuf> = inputs.chain(paths::canonical(list)).collect();
    let mut writers = HashMap::new();
    let mut check = |job: Job| {
        for output in &job.writes {
            ensure!(!inputs.contains(output), "{}: its output {} would replace an input", job.name, output.display());
            let writer = writers.entry(output.clone()).or_insert_with(|| job.name.clone());
            ensure!(*writer == job.name, "{}: its output {} is also that of {writer}", job.name, output.display());
        }
        Ok(job)
    };
    jobs.into_iter().filter_map(|job| job.and_then(&mut check).inspect_err(report).ok()).collect()
}

impl Job {
    fn parse(name: String, line: &str, flags: &mut clap::Command) -> Result<Self> {
        let entries: Map<String, Value> = serde_json::from_str(line).context("it is not a JSON object")?;
        let work = match entries.get("fxc") {
            Some(_) if entries.len() > 1 => bail!("a job with `fxc` has no other entry"),
            Some(switches) => Work::Fxc(Switches::parse(values(switches)?.into_iter().map(Into::into))?.into()),
            None => {
                let matches = flags.try_get_matches_from_mut(command_line(&entries, flags)?);
                let arguments = matches.and_then(|matches| compile::Arguments::from_arg_matches(&matches));
                Work::Compile(arguments.map_err(|error| anyhow!(failure::gist(&error)))?.into())
            }
        };
        let paths = match &work {
            Work::Compile(arguments) => arguments.paths(),
            Work::Fxc(switches) => switches.paths(),
        };
        let (input, outputs) = paths.context("a job needs one input, and an output")?;
        let is_stream = paths::is_dash(input) || outputs.iter().any(|path| paths::is_stdout(path));
        ensure!(!is_stream, "a job cannot use standard input or output");
        let reads = paths::canonical(input);
        let writes = outputs.iter().filter_map(|path| paths::canonical_output(path)).collect();
        Ok(Self { name, work, outputs, reads, writes })
    }

    fn run(&self, compiler: &mut Compiler) -> Result<()> {
        for folder in self.outputs.iter().filter_map(|output| output.parent()).filter(|folder| !folder.is_dir()) {
            output::create_folder(folder)?;
        }
        match &self.work {
            Work::Compile(arguments) => arguments.run_with(compiler),
            Work::Fxc(switches) => crate::fxc::run_quietly(switches, compiler),
        }
    }
}

/// The command line of `compile` that a job stands for.
fn command_line(entries: &Map<String, Value>, flags: &clap::Command) -> Result<Vec<String>> {
    let mut line = Vec::new();
    for (key, value) in entries.iter().filter(|(key, _)| *key != "input") {
        let flag = key.replace('_', "-");
        let is_known = flags.get_arguments().any(|known| known.get_long() == Some(&flag));
        ensure!(is_known, "a job has no entry `{key}`: it takes `input` and the long flags of `compile`");
        match value {
            Value::Null | Value::Bool(false) => {}
            Value::Bool(true) => line.push(format!("--{flag}")),
            Value::Object(_) if key == "options" => set_each_entry("--set=", value, &mut line),
            _ => line.extend(values(value).context(key.clone())?.iter().map(|value| format!("--{flag}={value}"))),
        }
    }
    line.push("--".into());
    line.extend(values(entries.get("input").context("a job needs an `input`")?)?);
    Ok(line)
}

/// Options that stand in the job itself. `start` is the flag and the path to `value`, with a dot after each part.
fn set_each_entry(start: &str, value: &Value, line: &mut Vec<String>) {
    for (key, value) in value.as_object().into_iter().flatten() {
        match value.as_object().filter(|entries| !entries.is_empty()) {
            Some(_) => set_each_entry(&format!("{start}{key}."), value, line),
            None => line.push(format!("{start}{key}={value}")),
        }
    }
}

/// A list repeats its flag, and so does an object, with `KEY=VALUE`.
fn values(value: &Value) -> Result<Vec<String>> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Ok(match value {
        Value::Array(items) => {
            ensure!(items.iter().all(|item| item.is_string() || item.is_number()), "the list must hold strings");
            items.iter().map(text).collect()
        }
        Value::Object(entries) => entries.iter().map(|(key, value)| format!("{key}={}", text(value))).collect(),
        other => vec![text(other)],
    })
}
