//! Timing. Microseconds vary with the machine and its load, but ratios hold: so the sides take turns on each input, and
//! each keeps its best time.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

/// Does the work on one input, unless that is refused.
pub(super) type Task<'a> = Box<dyn FnMut() -> Option<Run> + 'a>;

/// A task runs this often in a row, unless it is so slow that cold caches are no part of its time.
const REPEATS: usize = 5;
const SLOW: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) time: Duration,
    /// Of the output.
    pub(super) size: usize,
}

pub(super) fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let (thread_start, start) = (ThreadTime::now(), Instant::now());
    let result = work();
    // On a busy machine every long run is interrupted, which the thread's own clock leaves out. But that clock is slow
    // to read, so a short run goes by the wall's.
    (result, start.elapsed().min(thread_start.elapsed()))
}

pub(super) struct Contender<'a> {
    pub(super) name: &'a str,
    /// By input; none for one that it must not be given.
    tasks: Vec<Option<Task<'a>>>,
    pub(super) best: Vec<Option<Run>>,
}

impl<'a> Contender<'a> {
    pub(super) fn new(name: &'a str, tasks: impl IntoIterator<Item = Option<Task<'a>>>) -> Self {
        let tasks = Vec::from_iter(tasks);
        Self { name, best: vec![None; tasks.len()], tasks }
    }

    fn take_turn(&mut self, input: usize) {
        let Some(task) = &mut self.tasks[input] else { return };
        for _ in 0..REPEATS {
            let Some(run) = task() else { return };
            let best = self.best[input].get_or_insert(run);
            best.time = best.time.min(run.time);
            if run.time > SLOW {
                return;
            }
        }
    }
}

/// Contenders take turns on each input, so that a busy moment of the machine falls on all of them.
pub(super) fn race(mut contenders: Vec<&mut Contender<'_>>, passes: u32) {
    let inputs = contenders[0].tasks.len();
    for input in (0..passes).flat_map(|_| 0..inputs) {
        contenders.iter_mut().for_each(|contender| contender.take_turn(input));
    }
}
