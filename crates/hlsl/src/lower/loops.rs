//! Loops, and whether to unroll them.
//!
//! Unrolling is tried first, and kept if FXC would keep it. Otherwise the loop stays a loop, unless something in it
//! then lacks a constant that only unrolling can give. Each way is an attempt, which can be rolled back.

use dxshade_base::{Mask, Order};
use dxshade_ir::{self as ir, Carried, Checkpoint, Op, Reg, Region, Value};

use super::place::{Place, Root};
use super::unroll::{Outcome, Unrolling};
use super::{Exits, Lowerer, reach};
use crate::diagnostics::Result;
use crate::layout::{ROW, lane_in_row};
use crate::profile::Flow;
use crate::program::{Hint, Loop, Variable};

/// Where `continue` goes.
#[derive(Clone, Copy)]
pub(super) enum Next {
    /// Round this loop.
    Iteration(Region),
    /// Out of this block, which holds the body or one copy of it.
    EndOfBody(Region),
}

/// All that an attempt may change. Of the lowerer's lists, which only grow, it has the lengths.
pub(super) struct Attempt<'a> {
    checkpoint: Checkpoint,
    exits: Exits<'a>,
    stack: usize,
    spine: usize,
    targets: usize,
    tables: usize,
    in_memory: usize,
    log: usize,
}

impl<'a> Lowerer<'a, '_> {
    #[inline(never)]
    pub(super) fn loop_statement(&mut self, statement: &'a Loop<'a>) -> Result<()> {
        if statement.hint == Hint::Unroll {
            let mode = self.asked_unrolling(statement)?;
            return self.unroll(statement, mode).map(drop);
        }
        if self.flow_for_loop() == Flow::None {
            return self.unroll(statement, Unrolling::Forced).map(drop);
        }
        if statement.hint == Hint::None && !self.settings.keep_loops && !self.kept_loops.contains(&statement.at) {
            let attempt = self.attempt();
            match self.unroll(statement, Unrolling::IfItPays) {
                Ok(Outcome::Unrolled) => {
                    self.commit(attempt);
                    return Ok(());
                }
                Err(fault) if fault.is_limit() || fault.is_out_of_bounds() => return Err(fault),
                _ => self.give_up(attempt),
            }
        }
        self.keep_loop_if_possible(statement)
    }

    /// Builds a true loop, and looks at what came of that.
    fn keep_loop_if_possible(&mut self, statement: &'a Loop<'a>) -> Result<()> {
        let attempt = self.attempt();
        let start = self.b.code().len();
        let is_direct3d9 = self.settings.profile.has_direct3d9_code();
        let may_unroll = !is_direct3d9 && statement.hint == Hint::None && self.kept_loops.contains(&statement.at);
        let earlier_writes = self.indexed_writes;
        let earlier_choice = std::mem::take(&mut self.widest_choice);

        let kept = self.keep_loop(statement);
        let writes_new_array = self.indexed_writes > earlier_writes && self.in_memory.len() > attempt.in_memory;
        let choice = self.widest_choice;
        self.widest_choice = choice.max(earlier_choice);
        match kept {
            Ok(()) if may_unroll && writes_new_array => {
                self.give_up(attempt);
                self.unroll_to_keep_registers(statement)
            }
            Ok(()) if is_direct3d9 && self.needs_unrolling_in_direct3d9(start, choice) => {
                self.give_up(attempt);
                self.unroll_unless_endless(statement)
            }
            Err(fault) if fault.needs_constant() && statement.hint != Hint::Keep => {
                self.give_up(attempt);
                let unrolled = self.unroll(statement, Unrolling::Forced).map(drop);
                unrolled.map_err(|other| if other.is_endless_unrolling() { fault } else { other })
            }
            result => result.map(|()| self.commit(attempt)),
        }
    }

    /// A loop that writes an array by its counter is unrolled whatever its size, if the array then stays in registers.
    fn unroll_to_keep_registers(&mut self, statement: &'a Loop<'a>) -> Result<()> {
        let attempt = self.attempt();
        match self.unroll(statement, Unrolling::IfKnown) {
            Ok(Outcome::Unrolled) if self.in_memory.len() == attempt.in_memory => self.commit(attempt),
            Err(fault) if fault.is_limit() => return Err(fault),
            _ => {
                self.give_up(attempt);
                self.keep_loop(statement)?;
            }
        }
        Ok(())
    }

    fn unroll_unless_endless(&mut self, statement: &'a Loop<'a>) -> Result<()> {
        let attempt = self.attempt();
        match self.unroll(statement, Unrolling::Forced) {
            Err(fault) if fault.is_endless_unrolling() => {
                self.give_up(attempt);
                self.keep_loop(statement)
            }
            result => result.map(|_| self.commit(attempt)),
        }
    }

    pub(super) fn attempt(&mut self) -> Attempt<'a> {
        Attempt {
            checkpoint: self.b.checkpoint(),
            exits: self.exits,
            stack: self.stack.len(),
            spine: self.spine.len(),
            targets: self.targets.len(),
            tables: self.tables.len(),
            in_memory: self.in_memory.len(),
            log: self.log.len(),
        }
    }

    pub(super) fn commit(&mut self, attempt: Attempt<'a>) {
        self.b.keep(attempt.checkpoint);
    }

    pub(super) fn give_up(&mut self, attempt: Attempt<'a>) {
        self.b.roll_back(attempt.checkpoint);
        self.exits = attempt.exits;
        self.stack.truncate(attempt.stack);
        self.spine.truncate(attempt.spine);
        self.targets.truncate(attempt.targets);
        self.tables.truncate(attempt.tables);
        self.in_memory.truncate(attempt.in_memory);
        self.log.truncate(attempt.log);
    }

    pub(super) fn loop_step(&mut self, statement: &'a Loop<'a>) -> Result<()> {
        match statement.step {
            Some(step) if self.b.is_reachable() => self.discard_value(step),
            _ => Ok(()),
        }
    }

    pub(super) fn loop_condition(&mut self, statement: &'a Loop<'a>) -> Result<Value> {
        match statement.condition {
            Some(condition) => self.value(condition),
            None => Ok(self.b.bool(true)),
        }
    }

    pub(super) fn leave_unless(&mut self, condition: Value, region: Region) {
        let fails = self.b.op(Op::Not, [condition]);
        match self.b.as_u32(fails) {
            Some(0) => {}
            Some(_) => self.b.break_to(region),
            None => self.b.when(fails, |b| b.break_to(region)),
        }
    }

    fn keep_loop(&mut self, statement: &'a Loop<'a>) -> Result<()> {
        let outer = self.exits;
        let carried = self.carried(statement)?;
        let hint = if statement.hint == Hint::Keep { ir::Hint::Keep } else { ir::Hint::None };
        self.locate(statement.at);
        let region = self.b.begin_loop(&carried, hint, 0);
        // Asking for no registers tells which is next.
        let first_in_loop = Some(self.b.new_registers(0));
        self.exits =
            Exits { on_break: Some(region), on_continue: Some(Next::Iteration(region)), first_in_loop, ..outer };
        if statement.tests_first {
            let condition = self.loop_condition(statement)?;
            self.leave_unless(condition, region);
            self.exits.counter = self.counter_of(condition);
            if self.continues_by_branching(statement.body) {
                self.body_as_block(statement)?;
            } else {
                self.statements(statement.body)?;
            }
            self.b.begin_continuing();
            self.loop_step(statement)?;
        } else {
            // Nothing may leave a loop from its continuing part, so the test stands at the end of the body.
            self.body_as_block(statement)?;
            if self.b.is_reachable() {
                let condition = self.loop_condition(statement)?;
                self.leave_unless(condition, region);
            }
        }
        self.exits = outer;
        self.b.end();
        Ok(())
    }

    /// The body of a loop that stays, as a block that `continue` leaves.
    fn body_as_block(&mut self, statement: &'a Loop<'a>) -> Result<()> {
        self.exits.on_continue = Some(Next::EndOfBody(self.b.begin_block()));
        self.statements(statement.body)?;
        self.b.end();
        Ok(())
    }

    /// The variables that outlive an iteration and may be written in it.
    fn written_in(&self, statement: &'a Loop<'a>) -> Vec<&'a Variable<'a>> {
        let mut written = statement.usage.written.to_vec();
        written.retain(|variable| variable.number < statement.first_inner || !variable.storage.is_local());
        if !self.mutable_statics.is_empty() {
            written.extend(reach::written_by_calls(statement.usage.calls, &self.mutable_statics));
        }
        written.order_by_key(|variable| variable.number);
        written.dedup_by_key(|variable| variable.number);
        written
    }

    /// The lanes of those that are in registers, which the loop needs phis for.
    #[inline(never)]
    fn carried(&mut self, statement: &'a Loop<'a>) -> Result<Vec<Carried>> {
        let mut carried = Vec::new();
        for variable in self.written_in(statement) {
            let Some(&home) = self.homes.get(&variable.number) else { continue };
            let Root::Registers { first, .. } = home.root else { continue };
            self.spend(home.ty.components() as usize)?;
            self.for_each_leaf(&home, &mut |_, leaf| {
                carry(leaf, first, &mut carried);
                Ok(())
            })?;
        }
        // `this` may be a static under another name.
        carried.order_by_key(|it| it.reg);
        carried.dedup_by_key(|it| it.reg);
        Ok(carried)
    }
}

/// Adds the lanes of a number, vector or matrix in a variable whose registers start at `first`.
fn carry(leaf: &Place, first: Reg, carried: &mut Vec<Carried>) {
    let Some(ty) = leaf.ty.numeric() else { return };
    let start = carried.len();
    for &offset in &leaf.offsets(ty)[..ty.count().into()] {
        let offset = leaf.offset + u32::from(offset);
        let reg = Reg(first.0 + offset / ROW);
        let mask = Mask::lane(lane_in_row(offset));
        match carried[start..].iter_mut().find(|known| known.reg == reg) {
            Some(known) => known.mask |= mask,
            None => carried.push(Carried { reg, mask, scalar: ty.scalar.lowered() }),
        }
    }
}
