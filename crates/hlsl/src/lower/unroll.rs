//! Unrolling, which runs a loop on the builder for as long as its condition is not known to be false.

use dxshade_ir::{self as ir, Effect, Inst, Op};

use super::loops::Next;
use super::{Exits, Lowerer, messages};
use crate::diagnostics::Result;
use crate::program::Loop;

/// The iterations that `[unroll]` allows, unless it says how many.
const MOST_FORCED: u32 = 1024;
/// The iterations up to which a loop is unrolled unasked.
const MOST_CHOSEN: u32 = 254;
/// Unrolling pays up to so many instructions for each iteration, and so many more in all.
const CHEAP_ITERATION: usize = 3;
const CHEAP_EXTRA: usize = 8;
/// What an iteration counts for against the limit on work, even if it is empty.
const ITERATION_WORK: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unrolling {
    /// For at most so many iterations, whatever the condition says then.
    Counted(u32),
    Forced,
    /// Only if its trips are known.
    IfKnown,
    /// Only if they are known and it pays.
    IfItPays,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Unrolled,
    /// Regions are left open, so the attempt must be given up.
    Declined,
}

impl<'a> Lowerer<'a, '_> {
    /// What `[unroll]` or `[unroll(N)]` asks for. A count of 0 is as good as none.
    pub(super) fn asked_unrolling(&mut self, statement: &'a Loop<'a>) -> Result<Unrolling> {
        let Some(count) = statement.unroll_count else { return Ok(Unrolling::Forced) };
        let value = self.value(count)?;
        match self.b.as_u32(value).map(u32::cast_signed) {
            Some(0) => Ok(Unrolling::Forced),
            Some(count @ 1..) => Ok(Unrolling::Counted(count.cast_unsigned())),
            _ => Err(messages::unroll_count(count.at)),
        }
    }

    pub(super) fn unroll(&mut self, statement: &'a Loop<'a>, mode: Unrolling) -> Result<Outcome> {
        let outer = self.exits;
        let region = self.b.begin_block();
        let mut exits = Exits { on_break: Some(region), is_unrolling: mode == Unrolling::Forced, ..outer };
        let mut survey = Survey::new(self.b.code().len(), self.settings.profile.has_direct3d9_code());
        let may_decline = matches!(mode, Unrolling::IfKnown | Unrolling::IfItPays);
        for iteration in 0.. {
            self.spend(ITERATION_WORK)?;
            let mut is_certain = true;
            if iteration > 0 || statement.tests_first {
                let condition = self.unrolled_condition(statement)?;
                is_certain = self.b[condition].is_constant();
                if !is_certain && may_decline {
                    return Ok(Outcome::Declined);
                }
                self.leave_unless(condition, region);
            }
            if !self.b.is_reachable() || mode == Unrolling::Counted(iteration) {
                break;
            } else if mode == Unrolling::Forced && iteration + 1 == MOST_FORCED {
                return Err(messages::endless_unrolling(statement.at, MOST_FORCED));
            } else if may_decline && iteration == MOST_CHOSEN {
                return Ok(self.decline_for_good(statement));
            }

            let body_start = self.b.code().len();
            // A loop whose trips are not known needs the fault to find its end.
            exits.forgives_indices &= is_certain || iteration == 0;
            let attempt = self.attempt();
            match self.copy_body(statement, exits) {
                Ok(()) => self.commit(attempt),
                // An index that would pass the end of its array bounds such a loop.
                Err(fault) if fault.is_out_of_bounds() && iteration > 0 && !is_certain => {
                    self.give_up(attempt);
                    break;
                }
                // A `break` may come first, and what precedes that must still run.
                Err(fault) if fault.is_out_of_bounds() && iteration > 0 && survey.may_have_left(self.b) => {
                    self.give_up(attempt);
                    exits.forgives_indices = true;
                    self.copy_body(statement, exits)?;
                }
                Err(fault) => return Err(fault),
            }
            if !self.b.is_reachable() {
                break;
            }
            self.loop_step(statement)?;
            if mode == Unrolling::IfItPays {
                survey.add_iteration(self.b, body_start);
                if !survey.pays() {
                    return Ok(self.decline_for_good(statement));
                }
            }
        }
        self.exits = outer;
        self.b.end();
        Ok(Outcome::Unrolled)
    }

    /// Bounds may show that a loop ends here. That they show it to go on does not make its trips known.
    fn unrolled_condition(&mut self, statement: &'a Loop<'a>) -> Result<ir::Value> {
        let condition = self.loop_condition(statement)?;
        let verdict = self.decided(condition);
        Ok(if self.b.as_u32(verdict) == Some(0) { verdict } else { condition })
    }

    #[inline]
    fn copy_body(&mut self, statement: &'a Loop<'a>, exits: Exits<'a>) -> Result<()> {
        self.exits = Exits { on_continue: Some(Next::EndOfBody(self.b.begin_block())), ..exits };
        self.statements(statement.body)?;
        self.b.end();
        Ok(())
    }

    /// Spares the other copies of this loop, in inlined calls and unrolled loops, the same attempt.
    fn decline_for_good(&mut self, statement: &Loop) -> Outcome {
        self.kept_loops.insert(statement.at);
        Outcome::Declined
    }
}

/// What the iterations of a loop that is being unrolled have come to.
#[derive(Default)]
struct Survey {
    /// Where its code begins.
    first: usize,
    /// For Direct3D 9, FXC unrolls however long the code gets.
    is_any_length: bool,
    iterations: usize,
    instructions: usize,
    uses_resources: bool,
    has_gradients: bool,
    leaves_early: bool,
}

impl Survey {
    fn new(first: usize, is_any_length: bool) -> Self {
        Self { first, is_any_length, ..Self::default() }
    }

    fn is_exit(&self, inst: &Inst) -> bool {
        inst.op == Op::Break && (inst.operand(0).0 as usize) < self.first
    }

    fn may_have_left(&self, b: &ir::Builder) -> bool {
        b.code().iter().skip(self.first).any(|inst| self.is_exit(inst))
    }

    /// Looks at the code from `start` on.
    fn add_iteration(&mut self, b: &ir::Builder, start: usize) {
        self.iterations += 1;
        for inst in b.code().iter().skip(start) {
            self.instructions += usize::from(!is_free(inst));
            self.uses_resources |= uses_resource(inst);
            self.has_gradients |= inst.op.info().effect == Effect::Convergent;
            self.leaves_early |= self.is_exit(inst);
        }
    }

    fn pays(&self) -> bool {
        // Gradients are undefined in a loop that some pixels leave before others.
        if self.leaves_early {
            return self.has_gradients;
        }
        let is_cheap = self.instructions <= CHEAP_ITERATION * self.iterations + CHEAP_EXTRA;
        !self.uses_resources && (self.is_any_length || is_cheap)
    }
}

/// Constant buffers and local arrays do not count.
fn uses_resource(inst: &Inst) -> bool {
    let info = inst.op.info();
    let takes_handle = info.operands.first() == Some(&ir::Operand::Handle);
    takes_handle && inst.op != Op::LoadConstant || info.effect == Effect::Writes && inst.op != Op::Store
}

/// Whether it is likely to become no instruction of its own.
pub(super) fn is_free(inst: &Inst) -> bool {
    use Op::*;
    matches!(inst.op, Const | Compose | Bitcast | LoadConstant | Handle | Input | FNeg | FAbs | FMul)
        || inst.op.info().effect == Effect::Structure && inst.op != If
}
