//! From files and folders to jobs. One bad file must not stop the rest, and no job's output may land on an input or on
//! another job's.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use walkdir::WalkDir;

use crate::failure::{note, report, usage};
use crate::paths::{canonical, has_extension, is_dash, protect_input};
use crate::{input, output, parallel};

// The inputs and outputs of a command that makes one file from each. As documentation, this would be its help.
#[derive(clap::Args)]
pub(crate) struct Files {
    /// Files, or folders to search
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
    /// Where to write the output of one file [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The folder for the outputs, each named after its input
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
}

pub(crate) struct Job {
    pub(crate) input: PathBuf,
    /// Until the job is planned, the input's path within the folder that was named.
    pub(crate) output: PathBuf,
}

/// Says whether a file in a folder is meant.
pub(crate) type Filter = fn(&Path) -> bool;

/// A file that cannot be read, or is named as only shaders are, counts too: its error is wanted.
pub(crate) fn is_bytecode(path: &Path) -> bool {
    const ENOUGH_BYTES: u64 = 64;
    let mut start = Vec::new();
    has_extension(path, &["dxbc", "d3dbc", "dxil", "cso"])
        || File::open(path).and_then(|file| file.take(ENOUGH_BYTES).read_to_end(&mut start)).is_err()
        || dxshade::is_bytecode(&start)
}

impl Files {
    /// Whether the output is standard output.
    pub(crate) fn prints(&self) -> bool {
        self.out_dir.is_none() && self.output.as_deref().is_none_or(is_dash)
    }

    /// The input and `-o`, if there is one of each.
    pub(crate) fn single(&self) -> Option<(&Path, &Path)> {
        let [input] = &self.inputs[..] else { return None };
        Some((input, self.output.as_deref()?))
    }

    pub(crate) fn output(&self) -> Option<&Path> {
        self.output.as_deref()
    }

    /// Calls `work` for each input, with an `S` that it may reuse.
    pub(crate) fn convert<S: Default>(
        &self,
        filter: Filter,
        extension: &str,
        work: impl Fn(&mut S, &Job) -> Result<()> + Sync,
    ) -> Result<()> {
        let Some(folder) = &self.out_dir else {
            let input = match &self.inputs[..] {
                [input] if is_dash(input) || !input.is_dir() => input.clone(),
                _ => return Err(usage("a folder or several inputs need --out-dir")),
            };
            let output = self.output.clone().unwrap_or_else(|| "-".into());
            protect_input(&input, &output)?;
            return work(&mut S::default(), &Job { input, output });
        };
        let mut jobs = Jobs::find(&self.inputs, filter);
        jobs.plan(folder, extension);
        output::create_folder(folder)?;
        jobs.run(|state, job| {
            output::create_folder(job.output.parent().unwrap_or(folder))?;
            work(state, job)
        })
    }
}

/// One job for each file that was named or found.
#[derive(Default)]
pub(crate) struct Jobs {
    jobs: Vec<Job>,
    /// Inputs that failed before they became jobs.
    errors: Vec<anyhow::Error>,
    skipped: usize,
}

impl Jobs {
    pub(crate) fn find(inputs: &[PathBuf], filter: Filter) -> Self {
        let mut found = Self::default();
        for input in inputs {
            if is_dash(input) {
                found.jobs.push(Job { input: input.clone(), output: "stdin".into() });
            } else if input.is_dir() {
                found.search(input, filter);
            } else {
                found.jobs.push(Job { input: input.clone(), output: input.file_name().unwrap_or_default().into() });
            }
        }
        let mut seen = HashSet::new();
        found.jobs.retain(|job| seen.insert((job.input.clone(), job.output.clone())));
        found
    }

    fn search(&mut self, folder: &Path, filter: Filter) {
        let found_before = self.jobs.len();
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.file_type().is_file() && filter(entry.path()) => {
                    let output = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_owned();
                    self.jobs.push(Job { input: entry.into_path(), output });
                }
                Ok(_) => self.skipped += 1,
                // What lies behind a link to an enclosing folder is found anyway.
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => self.errors.push(anyhow!("{error}")),
            }
        }
        if self.jobs.len() == found_before {
            self.errors.push(anyhow!("{}: the folder holds no shader", folder.display()));
        }
    }

    /// Gives each job its output. `a.dxbc` becomes `a.spv`, but `a.vs` and `a.ps` become `a.vs.spv` and `a.ps.spv`.
    fn plan(&mut self, folder: &Path, extension: &str) {
        let mut names_by_stem = HashMap::<PathBuf, HashSet<PathBuf>>::new();
        for job in &self.jobs {
            names_by_stem.entry(job.output.with_extension("")).or_default().insert(job.output.clone());
        }
        let inputs: HashSet<PathBuf> = self.jobs.iter().filter_map(|job| canonical(&job.input)).collect();
        let mut writers = HashMap::new();
        self.jobs.retain_mut(|job| {
            let shares_stem = names_by_stem[&job.output.with_extension("")].len() > 1;
            let name = if shares_stem {
                job.output.with_added_extension(extension)
            } else {
                job.output.with_extension(extension)
            };
            job.output = folder.join(name);

            let writer = writers.entry(job.output.clone()).or_insert_with(|| job.input.clone());
            let obstacle = if *writer != job.input {
                format!("the output of {}", input::name(writer))
            } else if canonical(&job.output).is_some_and(|output| inputs.contains(&output)) {
                "an input".into()
            } else {
                return true;
            };
            let input = input::name(&job.input);
            let output = job.output.display();
            self.errors.push(anyhow!("{input}: its output {output} would replace {obstacle}"));
            false
        });
    }

    pub(crate) fn run<S: Default>(self, work: impl Fn(&mut S, &Job) -> Result<()> + Sync) -> Result<()> {
        // One file needs neither threads nor a summary.
        if let [job] = &self.jobs[..]
            && self.errors.is_empty()
            && self.skipped == 0
        {
            return work(&mut S::default(), job);
        }
        self.errors.iter().for_each(report);
        let done = parallel::run(&self.jobs, |job| input::name(&job.input), work);

        let total = self.jobs.len() + self.errors.len();
        if self.skipped > 0 {
            note(format_args!("note: files skipped as not shaders: {}", self.skipped));
        }
        ensure!(done == total, "{} of {total} inputs failed", total - done);
        if io::stderr().is_terminal() {
            note(format_args!("{done} done"));
        }
        Ok(())
    }
}
