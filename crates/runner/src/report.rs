//! Counting outcomes, and holding them against the list of known failures.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::executor::CannotRun;
use crate::known::{self, Known};
use crate::plan::Check;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) enum Outcome {
    Passed,
    Failed(String),
    /// For this reason.
    Skipped(String),
}

impl From<Result<()>> for Outcome {
    fn from(result: Result<()>) -> Self {
        match result {
            Ok(()) => Self::Passed,
            Err(error) => match error.downcast_ref::<CannotRun>() {
                Some(reason) => Self::Skipped(reason.to_string()),
                None => Self::Failed(format!("{error:#}")),
            },
        }
    }
}

#[derive(clap::Args)]
pub(crate) struct ReportArguments {
    /// The list of known failures [default: tests/known-failures.txt, as it was when this was built]
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,
    /// Print the known failures and the skips too
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Default)]
pub(crate) struct Report {
    known: Vec<Known>,
    verbose: bool,
    passed: usize,
    failed: usize,
    skipped: BTreeMap<String, usize>,
    /// Unlisted failures, listed passes, and entries that name nothing.
    surprises: usize,
}

impl Report {
    pub(crate) fn new(arguments: &ReportArguments, route: &str, driver: &str) -> Result<Self> {
        let versions = format!("{driver} {}", crate::tools::version());
        let known = match &arguments.known_failures {
            Some(path) => fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?,
            None => include_str!("../../../tests/known-failures.txt").into(),
        };
        Ok(Self {
            known: known::parse(&known, route, &versions).context("in the list of known failures")?,
            verbose: arguments.verbose,
            ..Self::default()
        })
    }

    /// Takes all the checks of one file.
    pub(crate) fn add(&mut self, file: &str, outcomes: &[(Check, Outcome)]) {
        let mut surprises = Vec::new();
        for (check, outcome) in outcomes {
            let known = self.known.iter().find(|known| known.covers(file, check));
            match (outcome, known) {
                (Outcome::Passed, Some(known)) if !known.may_pass => {
                    surprises.push(format!("{check}: passes, but is listed as failing"))
                }
                (Outcome::Failed(reason), None) => surprises.push(format!("{check}: FAILED: {reason}")),
                (Outcome::Failed(reason), Some(known)) if self.verbose => {
                    println!("{file}:{check}: known failure: {reason} [{}]", known.cause);
                }
                (Outcome::Skipped(reason), _) if self.verbose => println!("{file}:{check}: skipped: {reason}"),
                _ => {}
            }
            match outcome {
                Outcome::Passed => self.passed += 1,
                Outcome::Failed(_) => self.failed += 1,
                Outcome::Skipped(reason) => *self.skipped.entry(reason.clone()).or_default() += 1,
            }
        }
        let is_stale =
            |known: &&Known| known.file == file && !outcomes.iter().any(|(check, _)| known.covers(file, check));
        surprises
            .extend(self.known.iter().filter(is_stale).map(|known| format!("{}: listed, but no check", known.pattern)));
        self.surprises += surprises.len();
        surprises.iter().for_each(|surprise| println!("{file}:{surprise}"));
    }

    pub(crate) fn finish(self) -> ExitCode {
        for (reason, count) in &self.skipped {
            println!("{count} skipped: {reason}");
        }
        if self.surprises > 0 {
            println!("{} results differ from the list of known failures", self.surprises);
        }
        println!("{} passed, {} failed, {} skipped", self.passed, self.failed, self.skipped.values().sum::<usize>());
        ExitCode::from(u8::from(self.surprises > 0))
    }
}
