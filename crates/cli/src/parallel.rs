//! Running jobs on every core. One that fails, even by a bug of ours, does not stop the rest.

use std::io::{self, IsTerminal, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, anyhow};
use rayon::prelude::*;

use crate::failure::report;

/// Gives `work` each job, with an `S` that it may reuse, and counts those that succeed.
pub(crate) fn run<J: Sync, S: Default>(
    jobs: &[J],
    name: impl Fn(&J) -> String + Sync,
    work: impl Fn(&mut S, &J) -> Result<()> + Sync,
) -> usize {
    let progress = Progress { finished: 0.into(), total: jobs.len(), is_shown: io::stderr().is_terminal() };
    let attempt = |state: &mut S, job: &J| {
        let result = catch_unwind(AssertUnwindSafe(|| work(state, job))).unwrap_or_else(|_| {
            *state = S::default();
            Err(anyhow!("{}: it met a bug in dxshade", name(job)))
        });
        let is_done = result.inspect_err(report).is_ok();
        progress.advance();
        is_done
    };
    // A bridge hands out one job at a time, so no thread is left with a long share at the end.
    jobs.iter().par_bridge().map_init(S::default, attempt).filter(|&is_done| is_done).count()
}

/// A percentage on a terminal. The cursor stays before it, so that any message covers it.
///
/// A progress bar from a library would load `libm` for its estimates, at each start of the program.
struct Progress {
    finished: AtomicUsize,
    total: usize,
    is_shown: bool,
}

impl Progress {
    fn advance(&self) {
        // With the lock, no thread's percentage comes after the blanks of the last.
        let Some(mut terminal) = self.is_shown.then(|| io::stderr().lock()) else { return };
        let earlier = self.finished.fetch_add(1, Ordering::Relaxed);
        let percent = |finished| 100 * finished / self.total;
        let _ = match percent(earlier + 1) {
            100 => write!(terminal, "   \r"),
            now if now != percent(earlier) => write!(terminal, "{now}%\r"),
            _ => Ok(()),
        };
    }
}
