//! Loops, and whether to unroll them.
//!
//! Unrolling runs the loop on the builder for as long as its condition is not known to be false. It is tried first,
//! and kept if FXC would keep it. Otherwise the loop stays a loop, unless something in it then lacks a constant that
//! only unrolling can give.

use dxshade_base::{Mask, Order};
use dxshade_ir::{self as ir, Carried, Checkpoint, Effect, Op, Reg, Region, Value};

use super::place::Root;
use super::{Exits, Lowerer, messages, reach};
use crate::diagnostics::{Fault, Result};
use crate::layout::ROW;
use crate::profile::Flow;
use crate::program::{Hint, Loop, Storage};

/// Where `continue` goes.
#[derive(Clone, Copy)]
pub(super) enum Next {
    Iteration(Region),
    /// To the end of this copy of an unrolled body.
    Copy(Region),
}

/// The iterations that `[unroll]` allows, unless it says how many.
const MOST_FORCED: u32 = 1024;
/// The iterations, and the instructions of each, up to which a loop is unrolled unasked.
const MOST_CHOSEN: u32 = 254;
const CHEAP_ITERATION: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unrolling {
    /// For at most so many iterations, whatever the condition says then.
    Counted(u32),
    Forced,
    /// Only if its trips are known.
    Known,
    /// Only if they are known and it pays.
    Tried,
}

/// All that an attempt may change.
struct Attempt<'a> {
    checkpoint: Checkpoint,
    exits: Exits<'a>,
    lengths: [usize; 6],
}

impl<'a> Lowerer<'a, '_> {
    #[inline(never)]
    pub(super) fn loop_statement(&mut self, statement: &'a Loop<'a>) -> Result<()> {
        match statement.hint {
            Hint::Unroll(count) => {
                return self.unroll(statement, count.map_or(Unrolling::Forced, Unrolling::Counted)).map(drop);
            }
            _ if self.flow_for_loop() == Flow::None => return self.unroll(statement, Unrolling::Forced).map(drop),
            Hint::None if !self.settings.keep_loops && !self.kept_loops.contains(&statement.at) => {
                let attempt = self.attempt();
                match self.unroll(statement, Unrolling::Tried) {
                    Ok(true) => {
                        self.b.keep(attempt.checkpoint);
                        return Ok(());
                    }
                    Err(fault) if fault.is_limit() || is_out_of_bounds(&fault) => return Err(fault),
                    _ => self.give_up(attempt),
                }
            }
            _ => {}
        }
        let (attempt, start) = (self.attempt(), self.b.code().len());
        let (arrays, writes) = (self.in_memory.len(), self.indexed_writes);
        let is_direct3d9 = self.settings.profile.has_direct3d9_code();
        let may_unroll = !is_direct3d9 && statement.hint == Hint::None && self.kept_loops.contains(&statement.at);
        let earlier_choice = std::mem::take(&mut self.widest_choice);
        let (kept, choice) = (self.keep_loop(statement), self.widest_choice);
        self.widest_choice = choice.max(earlier_choice);
        match kept {
            Ok(()) if may_unroll && self.indexed_writes > writes && self.in_memory.len() > arrays => {
                self.give_up(attempt);
                self.unroll_to_keep_registers(statement)
            }
            Ok(()) if is_direct3d9 && self.needs_unrolling_in_direct3d9(start, choice) => {
                self.give_up(attempt);
                let attempt = self.attempt();
                match self.unroll(statement, Unrolling::Forced) {
                    Err(fault) if is_endless(&fault) => {
                        self.give_up(attempt);
                        self.keep_loop(statement)
                    }
                    result => result.map(|_| self.b.keep(attempt.checkpoint)),
                }
            }
            Err(fault) if needs_constant(&fault) && statement.hint != Hint::Keep => {
                self.give_up(attempt);
                let unrolled = self.unroll(statement, Unrolling::Forced).map(drop);
                unrolled.map_err(|other| if is_endless(&other) { fault } else { other })
            }
            result => result.map(|()| self.b.keep(attempt.checkpoint)),
        }
    }

    /// A loop that writes an array by its counter is unrolled whatever its size, if the array then stays in registers.
    fn unroll_to_keep_registers(&mut self, statement: &'a Loop<'a>) -> Result<()> {
        let (attempt, arrays) = (self.attempt(), self.in_memory.len());
        match self.unroll(statement, Unrolling::Known) {
            Ok(true) if self.in_memory.len() == arrays => self.b.keep(attempt.checkpoint),
            Err(fault) if fault.is_limit() => return Err(fault),
            _ => {
                self.give_up(attempt);
                self.keep_loop(statement)?;
            }
        }
        Ok(())
    }

    fn attempt(&mut self) -> Attempt<'a> {
        let lengths = [
            self.stack.len(),
            self.spine.len(),
            self.targets.len(),
            self.tables.len(),
            self.in_memory.len(),
            self.log.len(),
        ];
        Attempt { checkpoint: self.b.checkpoint(), exits: self.exits, lengths }
    }

    fn give_up(
        &mut self,
        Attempt { checkpoint, exits, lengths: [stack, spine, targets, tables, in_memory, log] }: Attempt<'a>,
    ) {
        self.b.roll_back(checkpoint);
        self.exits = exits;
        self.stack.truncate(stack);
        self.spine.truncate(spine);
        self.targets.truncate(targets);
        self.tables.truncate(tables);
        self.in_memory.truncate(in_memory);
        self.log.truncate(log);
    }

    fn loop_condition(&mut self, statement: &'a Loop<'a>) -> Result<Value> {
        match statement.condition {
            Some(condition) => self.value(condition),
            None => Ok(self.b.bool(true)),
        }
    }

    fn leave_unless(&mut self, condition: Value, region: Region) {
        let fails = self.b.op(Op::Not, [condition]);
        match self.b.as_u32(fails) {
            Some(0) => {}
            Some(_) => self.b.break_to(region),
            None => self.b.when(fails, |b| b.break_to(region)),
        }
    }

    /// False if it was only tried, and is not worth it. Regions are then left open.
    fn unroll(&mut self, statement: &'a Loop<'a>, mode: Unrolling) -> Result<bool> {
        let (outer, region) = (self.exits, self.b.begin_block());
        let (first, mut survey) = (self.b.code().len(), Survey::default());
        survey.is_any_length = self.settings.profile.has_direct3d9_code();
        for iteration in 0.. {
            self.spend(4)?;
            let mut is_certain = true;
            if iteration > 0 || statement.tests_first {
                let condition = self.loop_condition(statement)?;
                // Bounds may show that a loop ends, but its trips are still not known.
                let verdict = self.decided(condition);
                let condition = if self.b.as_u32(verdict) == Some(0) { verdict } else { condition };
                is_certain = self.b[condition].is_constant();
                if !is_certain && matches!(mode, Unrolling::Known | Unrolling::Tried) {
                    return Ok(false);
                }
                self.leave_unless(condition, region);
            }
            match mode {
                _ if !self.b.is_reachable() => break,
                Unrolling::Counted(count) if iteration == count => break,
                Unrolling::Forced if iteration + 1 == MOST_FORCED => {
                    return Err(messages::endless_unrolling(statement.at, MOST_FORCED));
                }
                Unrolling::Known | Unrolling::Tried if iteration == MOST_CHOSEN => {
                    return Ok(self.keep_in_future(statement));
                }
                _ => {}
            }

            let (attempt, start) = (self.attempt(), self.b.code().len());
            let on_continue = Some(Next::Copy(self.b.begin_block()));
            let is_unrolling = mode == Unrolling::Forced;
            self.exits = Exits { on_break: Some(region), on_continue, is_unrolling, ..outer };
            match self.statements(statement.body) {
                // An index that would pass the end of its array bounds the loop.
                Err(fault)
                    if is_out_of_bounds(&fault) && iteration > 0 && (!is_certain || self.may_have_left(first)) =>
                {
                    self.give_up(attempt);
                    break;
                }
                result => result?,
            }
            self.b.end();
            self.b.keep(attempt.checkpoint);
            if !self.b.is_reachable() {
                break;
            }
            statement.step.map_or(Ok(()), |step| self.discard_value(step))?;
            if mode == Unrolling::Tried && !survey.add(self.b, first, start, iteration + 1) {
                return Ok(self.keep_in_future(statement));
            }
        }
        self.exits = outer;
        self.b.end();
        Ok(true)
    }

    /// Whether the code from `first` on has a way out of the loop that began there.
    fn may_have_left(&self, first: usize) -> bool {
        self.b.code().iter().skip(first).any(|inst| inst.op == Op::Break && (inst.operand(0).0 as usize) < first)
    }

    fn keep_in_future(&mut self, statement: &Loop) -> bool {
        self.kept_loops.insert(statement.at);
        false
    }

    fn keep_loop(&mut self, statement: &'a Loop<'a>) -> Result<()> {
        let (outer, carried) = (self.exits, self.carried(statement)?);
        let hint = if statement.hint == Hint::Keep { ir::Hint::Keep } else { ir::Hint::None };
        self.b.place = statement.at.0;
        let region = self.b.begin_loop(&carried, hint, 0);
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
            statement.step.filter(|_| self.b.is_reachable()).map_or(Ok(()), |step| self.discard_value(step))?;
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
        self.exits.on_continue = Some(Next::Copy(self.b.begin_block()));
        self.statements(statement.body)?;
        self.b.end();
        Ok(())
    }

    /// The lanes of the variables that outlive an iteration and may be written in it.
    #[inline(never)]
    fn carried(&mut self, statement: &'a Loop<'a>) -> Result<Vec<Carried>> {
        let mut written = statement.usage.written.to_vec();
        written
            .retain(|variable| variable.number < statement.first_inner || !matches!(variable.storage, Storage::Local));
        if !self.mutable_statics.is_empty() {
            written.extend(reach::written_by_calls(statement.usage.calls, &self.mutable_statics));
        }
        written.order_by_key(|variable| variable.number);
        written.dedup_by_key(|variable| variable.number);
        let mut carried: Vec<Carried> = Vec::new();
        for variable in written {
            let Some(&home @ super::Place { root: Root::Registers { first, .. }, .. }) =
                self.homes.get(&variable.number)
            else {
                continue;
            };
            self.spend(home.ty.components() as usize)?;
            self.for_each_leaf(&home, &mut |_, leaf| {
                let Some(ty) = leaf.ty.numeric() else { return Ok(()) };
                let start = carried.len();
                for offset in
                    leaf.offsets(ty)[..ty.count().into()].iter().map(|&offset| leaf.offset + u32::from(offset))
                {
                    let reg = Reg(first.0 + offset / ROW);
                    let mask = Mask::lane((offset % ROW / 4) as u8);
                    match carried[start..].iter_mut().find(|known| known.reg == reg) {
                        Some(known) => known.mask |= mask,
                        None => carried.push(Carried { reg, mask, scalar: ty.scalar.lowered() }),
                    }
                }
                Ok(())
            })?;
        }
        // `this` may be a static under another name.
        carried.order_by_key(|it| it.reg);
        carried.dedup_by_key(|it| it.reg);
        Ok(carried)
    }
}

/// What the iterations of a loop that is unrolled on trial have come to.
#[derive(Default)]
struct Survey {
    instructions: usize,
    uses_resources: bool,
    has_gradients: bool,
    leaves_early: bool,
    /// For Direct3D 9, FXC unrolls however long the code gets.
    is_any_length: bool,
}

impl Survey {
    /// Looks at the code from `start` on. Whether it still pays to unroll the loop that began at `first`.
    fn add(&mut self, b: &ir::Builder, first: usize, start: usize, iterations: u32) -> bool {
        for inst in b.code().iter().skip(start) {
            let info = inst.op.info();
            self.instructions += usize::from(!is_free(inst));
            self.uses_resources |= info.operands.first() == Some(&ir::Operand::Handle) && inst.op != Op::LoadConstant
                || info.effect == Effect::Writes && inst.op != Op::Store;
            self.has_gradients |= info.effect == Effect::Convergent;
            self.leaves_early |= inst.op == Op::Break && (inst.operand(0).0 as usize) < first;
        }
        // Gradients are undefined in a loop that some pixels leave before others.
        if self.leaves_early {
            return self.has_gradients;
        }
        !self.uses_resources && (self.is_any_length || self.instructions <= CHEAP_ITERATION * iterations as usize + 8)
    }
}

/// Whether it is likely to become no instruction of its own.
pub(super) fn is_free(inst: &ir::Inst) -> bool {
    use Op::*;
    matches!(inst.op, Const | Compose | Bitcast | LoadConstant | Handle | Input | FNeg | FAbs | FMul)
        || inst.op.info().effect == Effect::Structure && inst.op != If
}

fn is_out_of_bounds(fault: &Fault) -> bool {
    fault.error.code().number() == 3504
}

fn is_endless(fault: &Fault) -> bool {
    fault.error.code().number() == 3511
}

/// Whether it says that an index, an offset or a resource is not known at compile time.
fn needs_constant(fault: &Fault) -> bool {
    matches!(fault.error.code().number(), 3500 | 3512 | 3669 | 4566)
}
