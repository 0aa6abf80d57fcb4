//! Timing, and the rows of the table.

use std::fmt;
use std::hint::black_box;
use std::ops::Range;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

/// Does the work on one input, and gives the size of the output unless the input is refused.
pub(super) type Task<'a> = Box<dyn FnMut() -> Option<usize> + 'a>;

/// A task runs this often in a row, unless it is so slow that cold caches are no part of its time.
const REPEATS: usize = 5;
const SLOW: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub(super) struct Best {
    pub(super) time: Duration,
    size: usize,
}

pub(super) struct Contender<'a> {
    name: &'a str,
    /// By input; none for one that it must not be given.
    tasks: Vec<Option<Task<'a>>>,
    pub(super) best: Vec<Option<Best>>,
}

impl<'a> Contender<'a> {
    pub(super) fn new(name: &'a str, tasks: Vec<Option<Task<'a>>>) -> Self {
        Self { name, best: vec![None; tasks.len()], tasks }
    }

    pub(super) fn accepted(&self) -> usize {
        self.best.iter().flatten().count()
    }

    fn take_turn(&mut self, input: usize) {
        let Some(task) = &mut self.tasks[input] else { return };
        for _ in 0..REPEATS {
            let (thread_start, start) = (ThreadTime::now(), Instant::now());
            let Some(size) = black_box(task()) else { return };
            // On a busy machine every long run is interrupted, which the thread's own clock leaves out. But that clock
            // is slow to read, so a short run goes by the wall's.
            let time = start.elapsed().min(thread_start.elapsed());
            let best = self.best[input].get_or_insert(Best { time, size });
            best.time = best.time.min(time);
            if time > SLOW {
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

/// One row: dxshade against one rival, or alone.
pub(super) struct Comparison<'a> {
    workload: &'a str,
    rival: Option<&'a str>,
    inputs: usize,
    /// How many inputs each side accepts.
    accepted: [usize; 2],
    /// The best of each side, on the inputs that both accept.
    pairs: Vec<[Best; 2]>,
}

impl<'a> Comparison<'a> {
    pub(super) const HEADING: &'static str = "\
workload              inputs  we accept        µs  against       accepts  both        µs  speed ×  time ÷  size ÷";

    pub(super) fn new(
        workload: &'a str,
        ours: &Contender<'_>,
        rival: Option<&Contender<'a>>,
        inputs: Range<usize>,
    ) -> Self {
        let sides = [&ours.best, rival.map_or(&ours.best, |rival| &rival.best)].map(|best| &best[inputs.clone()]);
        Self {
            workload,
            rival: rival.map(|rival| rival.name),
            inputs: inputs.len(),
            accepted: sides.map(|side| side.iter().flatten().count()),
            pairs: sides[0].iter().zip(sides[1]).filter_map(|(&ours, &theirs)| Some([ours?, theirs?])).collect(),
        }
    }

    fn geometric_means(&self, figure: fn(Best) -> f64) -> [f64; 2] {
        let mean =
            |side: usize| self.pairs.iter().map(|pair| figure(pair[side]).ln()).sum::<f64>() / self.pairs.len() as f64;
        [0, 1].map(|side| mean(side).exp())
    }
}

impl fmt::Display for Comparison<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // There is no figure where no input is accepted, and no size where there is no output.
        let cell = |value: f64, digits: usize| if value.is_normal() { format!("{value:.digits$}") } else { "-".into() };
        let [our_time, their_time] = self.geometric_means(|best| best.time.as_secs_f64() * 1e6);
        let [our_size, their_size] = self.geometric_means(|best| best.size as f64);
        write!(f, "{:<22}{:>6}{:>11}{:>10}", self.workload, self.inputs, self.accepted[0], cell(our_time, 1))?;
        let Some(rival) = self.rival else { return Ok(()) };
        write!(f, "  {rival:<14}{:>7}{:>6}{:>10}", self.accepted[1], self.pairs.len(), cell(their_time, 1))?;
        let ratios = [their_time / our_time, our_time / their_time, our_size / their_size].map(|ratio| cell(ratio, 2));
        write!(f, "{:>9}{:>8}{:>8}", ratios[0], ratios[1], ratios[2])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_the_geometric_mean_of_what_both_accept() {
        let side = |name, figures: [Option<(u64, usize)>; 3]| {
            let best = figures.map(|pair| pair.map(|(time, size)| Best { time: Duration::from_micros(time), size }));
            Contender { name, tasks: Vec::new(), best: best.to_vec() }
        };
        let ours = side("dxshade", [Some((1, 10)), Some((100, 10)), Some((999, 999))]);
        let peer = side("peer", [Some((20, 10)), Some((80, 40)), None]);
        let row = Comparison::new("list", &ours, Some(&peer), 0..3).to_string();
        let cells: Vec<_> = row.split_whitespace().collect();
        assert_eq!(cells, ["list", "3", "3", "10.0", "peer", "2", "2", "40.0", "4.00", "0.25", "0.50"]);
    }
}
