//! Running jobs on every core. One that fails, even by a bug of ours, does not stop the rest.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::failure::report;

/// Gives `work` each job, with an `S` that it may reuse, and counts those that succeed.
pub(crate) fn run<J: Sync, S: Default>(
    jobs: &[J],
    name: impl Fn(&J) -> String + Sync,
    work: impl Fn(&mut S, &J) -> Result<()> + Sync,
) -> usize {
    let progress = ProgressBar::new(jobs.len() as u64);
    let attempt = |state: &mut S, job: &J| {
        let result = catch_unwind(AssertUnwindSafe(|| work(state, job))).unwrap_or_else(|_| {
            *state = S::default();
            Err(anyhow!("{}: it met a bug in dxshade", name(job)))
        });
        progress.inc(1);
        result.map_err(|error| progress.suspend(|| report(&error)))
    };
    // A bridge hands out one job at a time, so no thread is left with a long share at the end.
    let done = jobs.iter().par_bridge().map_init(S::default, attempt).filter(Result::is_ok).count();
    progress.finish_and_clear();
    done
}
