//! What FXC does to a shader before it selects instructions, for sources that were written by hand.
//!
//! The builder has made every exact rewrite that looks only backwards. These need the whole module, or change results
//! in their last bits, which HLSL allows wherever they are not `precise`.
//!
//! `blocks` and `arrays` each rewrite the module, if it has any. Then one copy does all the rest: it leaves out what
//! `demand` finds dead, flattens the branches that `flatten` chooses, and simplifies each computation by `peel` and
//! `algebra`.

mod algebra;
mod arrays;
mod blocks;
mod demand;
mod flatten;
mod peel;

use dxshade_base::Result;

pub use self::blocks::remove_blocks;
use self::demand::Demand;
use self::flatten::Flattener;
use super::reduce_exits;
use super::rewrite::{Rewriter, rewrite};
use crate::{Builder, Effect, Flags, Hint, Inst, Op, Value, Yields};

/// The compiler flags that bear on [`optimize`].
#[derive(Clone, Copy, Debug)]
pub struct Optimization {
    /// All arithmetic is precise.
    pub ieee_strict: bool,
    /// What an `if` without a hint of its own is taken to have.
    pub flow: Hint,
}

impl Default for Optimization {
    fn default() -> Self {
        Self { ieee_strict: false, flow: Hint::None }
    }
}

/// Takes code as a front end left it, and leaves it compacted, with its exits reduced.
pub fn optimize(builder: &mut Builder, optimization: Optimization) -> Result<()> {
    builder.compact();
    reduce_exits(builder)?;
    // Only an `if` whose parts both reach its end can be flattened.
    remove_blocks(builder)?;
    arrays::forward_copies(builder);
    let demand = Demand::of(builder);
    let mut flattener = Flattener::plan(builder, optimization.flow);
    rewrite(builder, |rewriter| {
        let mut value = Value(1);
        while value < rewriter.source.code().next_index() {
            let inst = &rewriter.source[value];
            rewriter.builder.place = inst.place;
            if !demand.is_needed(value) {
                // A live value may still name it, in lanes that are dead.
                let nothing = if inst.ty.bits() == 0 { Value::NONE } else { rewriter.builder.zero(inst.ty) };
                rewriter.set_copy(value, nothing);
            } else if flattener.covers(value)
                && let Some(next) = flattener.copy(rewriter, value)
            {
                value = next;
                continue;
            } else {
                simplify(rewriter, value, optimization.ieee_strict || demand.is_precise(value));
            }
            value.0 += 1;
        }
    })
}

/// Copies an instruction, folding it again, since its operands may have become simpler.
fn simplify(rewriter: &mut Rewriter<'_>, value: Value, is_precise: bool) {
    let mut inst = rewriter.source[value];
    let info = inst.op.info();
    let is_conversion = matches!(inst.op, Op::FToS | Op::FToU | Op::SToF | Op::UToF | Op::FResize | Op::Bitcast);
    let is_computation = info.effect == Effect::Pure && (info.yields != Yields::Given || is_conversion);
    if !is_computation {
        return rewriter.copy(value);
    }
    inst.map_operands(|operand| rewriter.copy_of(operand));
    let builder = &mut *rewriter.builder;
    if is_precise && inst.ty.scalar.is_float() && builder.ty(inst.operand(0)).scalar.is_float() {
        inst.flags |= Flags::PRECISE;
    }
    builder.flags = inst.flags;
    let copy = compute(builder, inst, is_precise);
    rewriter.set_copy(value, copy);
}

fn compute(builder: &mut Builder, inst: Inst, is_precise: bool) -> Value {
    if inst.ty.lanes > 1
        && !builder.is_portable()
        && let Some(peeled) = peel::peel(builder, inst, |builder, part| compute(builder, part, is_precise))
    {
        return peeled;
    }
    let simpler = if is_precise { None } else { algebra::simplify(builder, inst) };
    simpler.unwrap_or_else(|| builder.recompute(inst))
}
