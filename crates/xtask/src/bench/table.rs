//! The rows of the table: geometric means over the inputs that both sides accept, printed as Markdown.

use std::fmt;

use super::measure::Run;

/// One row: dxshade against one rival, or alone.
pub(super) struct Row {
    pub(super) workload: String,
    pub(super) rival: Option<String>,
    inputs: usize,
    /// How many inputs each side accepts.
    accepted: [usize; 2],
    /// The best of each side, on the inputs that both accept.
    pairs: Vec<[Run; 2]>,
}

impl Row {
    pub(super) const HEADING: &str = "\
| Work                 | Against    | Inputs | We accept | It does | Ours, µs |  Its, µs | Times as fast | Size ÷ its |
|---|---|---|---|---|---|---|---|---|";

    pub(super) fn new(workload: &str, ours: &[Option<Run>], rival: Option<(&str, &[Option<Run>])>) -> Self {
        let theirs = rival.map_or(ours, |(_, best)| best);
        Self {
            workload: workload.into(),
            rival: rival.map(|(name, _)| name.into()),
            inputs: ours.len(),
            accepted: [ours, theirs].map(|side| side.iter().flatten().count()),
            pairs: ours.iter().zip(theirs).filter_map(|(&ours, &theirs)| Some([ours?, theirs?])).collect(),
        }
    }

    /// Ours, then the rival's.
    fn geometric_means(&self, figure: fn(Run) -> f64) -> [f64; 2] {
        let sum = |side: usize| self.pairs.iter().map(|pair| figure(pair[side]).ln()).sum::<f64>();
        [0, 1].map(|side| (sum(side) / self.pairs.len() as f64).exp())
    }

    fn microseconds(&self) -> [f64; 2] {
        self.geometric_means(|run| run.time.as_secs_f64() * 1e6)
    }

    /// Not a number, if no input is accepted by both.
    pub(super) fn times_as_fast(&self) -> f64 {
        let [ours, theirs] = self.microseconds();
        theirs / ours
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // There is no figure where no input is accepted, and no size where there is no output.
        let cell = |value: f64, digits: usize| if value.is_normal() { format!("{value:.digits$}") } else { "".into() };
        let Self { workload, inputs, accepted: [we_accept, it_accepts], .. } = self;
        let [our_time, its_time] = self.microseconds().map(|time| cell(time, 1));
        let rival = self.rival.as_deref().unwrap_or_default();
        write!(f, "| {workload:<20} | {rival:<10} | {inputs:>6} | {we_accept:>9} |")?;
        if self.rival.is_none() {
            return write!(f, "         | {our_time:>8} | | | |");
        }
        let [our_size, its_size] = self.geometric_means(|run| run.size as f64);
        let [speed, size] = [self.times_as_fast(), our_size / its_size].map(|ratio| cell(ratio, 2));
        write!(f, " {it_accepts:>7} | {our_time:>8} | {its_time:>8} | {speed:>13} | {size:>10} |")
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_row_is_the_geometric_mean_of_what_both_accept() {
        let run = |time, size| Some(Run { time: Duration::from_micros(time), size });
        let ours = [run(1, 10), run(100, 10), run(999, 999)];
        let theirs = [run(20, 10), run(80, 40), None];
        let row = Row::new("list", &ours, Some(("peer", &theirs))).to_string();
        let cells: Vec<_> = row.trim_matches('|').split('|').map(str::trim).collect();
        assert_eq!(cells, ["list", "peer", "3", "3", "2", "10.0", "40.0", "4.00", "0.50"]);
    }
}
