//! Moves instructions to where they cost the least: copies out of branches that hold nothing else, copies to outputs
//! up to their values, whose registers are then free, and a loop's counting down past the readers of the old count.

use crate::code::{Code, InstId};
use crate::{Lanes, Op, Purpose, Source, Temp, Traits};

#[derive(Clone, Default)]
pub(crate) struct Scheduler {
    /// Twice the position of each instruction; one that moves gets an odd key.
    keys: Vec<u32>,
    /// Each open `if`, and the copies of its first part if those may move.
    branches: Vec<(usize, std::ops::Range<usize>)>,
}

impl Scheduler {
    pub(crate) fn schedule(&mut self, code: &mut Code) {
        self.keys.clear();
        self.keys.resize(code.insts.len(), 0);
        self.branches.clear();
        let (mut part_start, mut first_copy) = (0, 0);
        for position in 0..code.order.len() {
            let id = code.order[position];
            self.keys[id.0 as usize] = 2 * position as u32 + 2;
            match code.insts[id].op() {
                Op::Copy(Purpose::Output) => self.follow_operands(code, id),
                Op::Copy(Purpose::Repeat) => {
                    if code.insts[code.order[position - 1]].op() != Op::Copy(Purpose::Repeat) {
                        first_copy = position;
                    }
                    self.delay_steps(code, id, first_copy);
                }
                Op::If => self.branches.push((position, 0..0)),
                Op::Else => {
                    if let Some(branch) = self.branches.last_mut() {
                        branch.1 = only_copies(code, branch.0 + 1..position);
                    }
                    part_start = position + 1;
                }
                Op::EndIf => self.empty_one_part(code, part_start, position),
                _ => {}
            }
        }
        code.order.sort_by_key(|id| self.keys[id.0 as usize]);
    }

    fn follow_operands(&mut self, code: &Code, id: InstId) {
        let (copy, mut latest) = (&code.insts[id], None);
        code.for_each_read(copy, |temp| {
            let def = &code.insts[code.temps[temp].def];
            // Nothing may come between the phis of a block.
            if def.block == copy.block && def.op() != Op::Phi {
                latest = latest.max(Some(self.keys[code.temps[temp].def.0 as usize]));
            }
        });
        if let Some(key) = latest {
            self.keys[id.0 as usize] = key | 1;
        }
    }

    /// A step needs nothing but the value that it replaces, so it can wait until the end of the iteration, and then
    /// takes that value's lanes.
    fn delay_steps(&mut self, code: &Code, id: InstId, first_copy: usize) {
        let copied = code.operands(&code.insts[id])[0];
        let Some((step, _)) = code.definition(copied.first()) else { return };
        // What the loop's readers take for a phi is a copy of it.
        let phi = code.temps[step.result(step.lanes.lowest())].destiny;
        let is_old_value = |source: Source| {
            code.definition(source).is_some_and(|(copy, lane)| {
                copy.op() == Op::Copy(Purpose::Operand) && code.operands(copy)[0][lane].temp() == Some(phi)
            })
        };
        let mut variables = code.operands(step).iter().map(Lanes::first).filter(|source| source.temp().is_some());
        let is_step = variables.next().is_some_and(is_old_value) && variables.next().is_none();
        let is_copied = |temp: Temp| code.temps[temp].uses == 1 && copied.sources().any(|it| it.temp() == Some(temp));
        if step.is(Traits::LANEWISE)
            && !step.is(Traits::READS | Traits::UNPACKED)
            && is_step
            && step.results().all(is_copied)
        {
            self.keys[code.temps[step.result(step.lanes.lowest())].def.0 as usize] = 2 * first_copy as u32 + 1;
        }
    }

    /// Copies that run before the `if` save its `else`, or let it become a conditional `break`. The phis that they
    /// write are dead on the other path.
    fn empty_one_part(&mut self, code: &Code, last_else: usize, end: usize) {
        let Some((start, first_part)) = self.branches.pop() else { return };
        let last_part = only_copies(code, last_else.max(start + 1)..end);
        for position in if last_part.is_empty() { first_part } else { last_part } {
            self.keys[code.order[position].0 as usize] = 2 * start as u32 + 1;
        }
    }
}

/// The copies of a part that does nothing but pass values on to the end of a region.
fn only_copies(code: &Code, part: std::ops::Range<usize>) -> std::ops::Range<usize> {
    let mut ops = code.order[part.clone()].iter().map(|&id| code.insts[id].op());
    let copies = ops.clone().take_while(|&op| op == Op::Copy(Purpose::Join)).count();
    let is_bare = ops.by_ref().skip(copies).all(|op| matches!(op, Op::Keep | Op::Break));
    part.start..part.start + if is_bare { copies } else { 0 }
}
