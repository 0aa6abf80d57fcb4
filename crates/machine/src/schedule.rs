//! Moves three kinds of instruction to where they cost less:
//!
//! - A copy to an output goes up to just after its value, whose register is then free.
//! - A loop's `i + 1` goes down to the end of the iteration, past the readers of `i`, so that both can have one lane.
//! - The copies of an arm that holds nothing else go before the `if`. That saves the `else`, or lets the `if` become a
//!   conditional `break`.
//!
//! Each instruction gets a rank, and one stable sort then makes all the moves.

use std::ops::Range;

use dxshade_base::IndexVec;

use crate::code::{Code, InstId};
use crate::{Lanes, Op, Purpose, Source, Temp, Traits};

/// Instructions that stay have even ranks, and those that move have the odd ones between.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank(u32);

impl Rank {
    fn at(position: usize) -> Self {
        Self(2 * position as u32 + 2)
    }

    fn before(position: usize) -> Self {
        Self(2 * position as u32 + 1)
    }

    fn just_after(self) -> Self {
        Self(self.0 | 1)
    }
}

/// The positions of an `if` and of its `else`.
#[derive(Clone, Copy)]
struct Branch {
    start: usize,
    otherwise: Option<usize>,
}

#[derive(Clone, Default)]
pub(crate) struct Scheduler {
    ranks: IndexVec<InstId, Rank>,
    open: Vec<Branch>,
}

impl Scheduler {
    pub(crate) fn schedule(&mut self, code: &mut Code) {
        self.ranks.reset(code.insts.len(), Rank::default());
        self.open.clear();
        // Where the latest run of copies into a loop's phis begins.
        let mut end_of_iteration = 0;
        for (position, &id) in code.order.iter().enumerate() {
            self.ranks[id] = Rank::at(position);
            match code.insts[id].op() {
                Op::Copy(Purpose::Output) => self.hoist_output(code, id),
                Op::Copy(Purpose::Repeat) => {
                    if code.at(position - 1).op() != Op::Copy(Purpose::Repeat) {
                        end_of_iteration = position;
                    }
                    if let Some(step) = loop_step(code, id) {
                        self.ranks[step] = Rank::before(end_of_iteration);
                    }
                }
                Op::If => self.open.push(Branch { start: position, otherwise: None }),
                Op::Else if let Some(branch) = self.open.last_mut() => branch.otherwise = Some(position),
                Op::EndIf if let Some(branch) = self.open.pop() => self.hoist_copies(code, branch, position),
                _ => {}
            }
        }
        code.order.sort_by_key(|&id| self.ranks[id]);
    }

    fn hoist_output(&mut self, code: &Code, id: InstId) {
        let copy = &code.insts[id];
        let mut latest = None;
        code.for_each_read(copy, |temp| {
            let def = code.def(temp);
            // Nothing may come between the phis of a block.
            if def.block == copy.block && def.op() != Op::Phi {
                latest = latest.max(Some(self.ranks[code.temps[temp].def]));
            }
        });
        if let Some(latest) = latest {
            self.ranks[id] = latest.just_after();
        }
    }

    /// Moves the copies of one arm, the last if it can. On the other path, the phis that they write are dead or are
    /// written again.
    fn hoist_copies(&mut self, code: &Code, Branch { start, otherwise }: Branch, end: usize) {
        let mut copies = bare_copies(code, otherwise.unwrap_or(start) + 1..end);
        if let Some(otherwise) = otherwise.filter(|_| copies.is_empty()) {
            copies = bare_copies(code, start + 1..otherwise);
        }
        for position in copies {
            self.ranks[code.order[position]] = Rank::before(start);
        }
    }
}

/// The instruction that computes what a copy carries to the next iteration, if it can wait until then: it reads no temp
/// but the value that it replaces, and only the copy reads its results.
fn loop_step(code: &Code, copy: InstId) -> Option<InstId> {
    let copied = code.copied(&code.insts[copy]);
    let id = code.temps[copied.first().temp()?].def;
    let step = &code.insts[id];
    let phi = code.temps[step.first_result()].copied_to;
    // What the body of a loop takes for a phi is a copy of it.
    let is_old_value = |source: Source| {
        code.definition(source).is_some_and(|(copy, lane)| {
            copy.op() == Op::Copy(Purpose::Operand) && code.copied(copy)[lane].temp() == Some(phi)
        })
    };
    let mut temps = code.operands(step).iter().map(Lanes::first).filter(|source| source.temp().is_some());
    let reads_only_old_value = temps.next().is_some_and(is_old_value) && temps.next().is_none();
    let is_only_copied = |temp: Temp| code.temps[temp].uses == 1 && copied.sources().any(|it| it.temp() == Some(temp));
    let is_arithmetic = step.is(Traits::LANEWISE) && !step.is(Traits::READS | Traits::UNPACKED);
    (is_arithmetic && reads_only_old_value && step.results().all(is_only_copied)).then_some(id)
}

/// The positions of an arm's copies, if it does nothing but pass values on to the end of a region. Otherwise none.
fn bare_copies(code: &Code, arm: Range<usize>) -> Range<usize> {
    let ops = arm.clone().map(|position| code.at(position).op());
    let copies = ops.clone().take_while(|&op| op == Op::Copy(Purpose::Join)).count();
    let is_bare = ops.skip(copies).all(|op| matches!(op, Op::Keep | Op::Break));
    arm.start..arm.start + if is_bare { copies } else { 0 }
}
