//! Reduces exits to C's: `break` leaves the innermost loop, switch or block, and `continue` the innermost loop.
//!
//! An inlined `return` or a DXIL branch can leave several regions at once, which no target allows. Such an exit notes
//! where it is headed and breaks out of the innermost; after each region on the way, a test sends it on.

use dxshade_base::{Mask, Result};

use super::rewrite::{Rewriter, rewrite};
use crate::{Builder, Inst, Lane, Module, Op, Scalar, Value};

/// The exits that pass through a region's `end` on their way: the depth of each one's region, and its operation.
pub(super) type Escapes = Vec<(usize, Op)>;

/// Code that was compacted stays so.
pub fn reduce_exits(builder: &mut Builder) -> Result<()> {
    if !builder.may_have_far_exits {
        return Ok(());
    }
    builder.compact();
    let mut exits = builder.code().iter().filter(|inst| matches!(inst.op, Op::Break | Op::Continue));
    if !exits.any(|exit| is_far_exit(builder, exit)) {
        return Ok(());
    }
    rewrite(builder, |rewriter| {
        rewriter.pending = Some(rewriter.builder.new_registers(1));
        rewriter.source.code().indices().for_each(|value| rewriter.copy(value));
    })
}

/// Whether a region of this kind would take an exit that is meant for one further out.
fn catches(region: Op, exit: Op) -> bool {
    region == Op::Loop || exit == Op::Break && matches!(region, Op::Switch | Op::Block)
}

fn is_far_exit(module: &Module, exit: &Inst) -> bool {
    let region_of = |part: Value| if module[part].op.opens_region() { part } else { module[part].operand(0) };
    std::iter::successors(Some(region_of(exit.scope)), |&region| Some(region_of(module[region].scope)))
        .take_while(|&region| region != exit.operand(0))
        .any(|region| catches(module[region].op, exit.op))
}

fn code(depth: usize, exit: Op) -> u32 {
    2 * depth as u32 + if exit == Op::Break { 1 } else { 2 }
}

impl Rewriter<'_> {
    fn is_far(&self, depth: usize, exit: Op) -> bool {
        self.open[depth + 1..].iter().any(|open| catches(open.op, exit))
    }

    /// Breaks or continues to the region at `depth`, whose phis have been given their values.
    pub(super) fn leave(&mut self, depth: usize, exit: Op) {
        match self.pending {
            Some(pending) if self.is_far(depth, exit) => {
                let code = self.builder.u32(code(depth, exit));
                self.builder.write(pending, Mask::X, code);
                self.pass_on(&[(depth, exit)]);
            }
            _ if exit == Op::Break => self.builder.break_to(self.open[depth].region),
            _ => self.builder.continue_to(self.open[depth].region),
        }
    }

    fn pass_on(&mut self, escapes: &[(usize, Op)]) {
        if let Some(innermost) = self.open.iter_mut().rfind(|open| catches(open.op, Op::Break)) {
            for escape in escapes {
                if !innermost.escapes.contains(escape) {
                    innermost.escapes.push(*escape);
                }
            }
            self.builder.break_to(innermost.region);
        }
    }

    /// After a region's `end`, sends on the exits that only pass through it.
    pub(super) fn resume(&mut self, escapes: Escapes) {
        let Some(pending) = self.pending else { return };
        let (far, near): (Escapes, Escapes) = escapes.into_iter().partition(|&(depth, exit)| self.is_far(depth, exit));
        let is_passing = !far.is_empty() || !near.is_empty();
        for (depth, exit) in near {
            self.if_pending(Op::IEq, code(depth, exit), |rewriter| {
                rewriter.builder.write_lanes(pending, Mask::X, [Lane::UNDEFINED; 4]);
                rewriter.leave(depth, exit);
            });
        }
        if !far.is_empty() {
            self.if_pending(Op::INe, 0, |rewriter| rewriter.pass_on(&far));
        }
        if is_passing {
            self.builder.write_lanes(pending, Mask::X, [Lane::UNDEFINED; 4]);
        }
    }

    fn if_pending(&mut self, comparison: Op, code: u32, then: impl FnOnce(&mut Self)) {
        let Some(pending) = self.pending else { return };
        let headed = self.builder.read(pending, Mask::X, Scalar::I32);
        let condition = self.builder.op_int(comparison, headed, code.into());
        self.builder.begin_if(condition, crate::Hint::None);
        then(self);
        self.builder.end();
    }
}
