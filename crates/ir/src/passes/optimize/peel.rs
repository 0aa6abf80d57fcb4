//! Takes the constant lanes out of a computation such as `float4(rgb, 1) * tint`.
//!
//! Bytecode cannot mix constants and a register in one operand, so they would take an instruction of their own. Apart,
//! they fold, or multiply by one.

use dxshade_base::Mask;

use crate::{Builder, Inst, Lane, Op, Value, Yields};

/// The instruction as two narrower ones, which `compute` makes, if some operand is partly constant.
pub(super) fn peel(
    builder: &mut Builder,
    inst: Inst,
    mut compute: impl FnMut(&mut Builder, Inst) -> Value,
) -> Option<Value> {
    let is_lanewise = inst.op.info().yields != Yields::OneLane && builder.ty(inst.operand(0)).lanes == inst.ty.lanes;
    if !is_lanewise {
        return None;
    }
    let constants = inst.operands().find_map(|operand| partly_constant(builder, operand))?;

    let mut lanes = [Lane::UNDEFINED; 4];
    for mask in [Mask::first(inst.ty.lanes) & !constants, constants] {
        let mut part = Inst { ty: inst.ty.scalar.times(mask.count()), ..inst };
        part.map_operands(|operand| builder.gather_masked(operand.lanes(), mask, builder.ty(operand).scalar));
        let result = compute(builder, part).spread(mask);
        mask.lanes().map(usize::from).for_each(|lane| lanes[lane] = result[lane]);
    }
    Some(builder.compose(&lanes[..inst.ty.lanes.into()]))
}

/// The constant lanes of a value that has some, and others too.
#[inline]
fn partly_constant(builder: &Builder, value: Value) -> Option<Mask> {
    let inst = &builder[value];
    if inst.op != Op::Compose || inst.is_constant() {
        return None;
    }
    let lanes = (0..inst.ty.lanes).filter(|&lane| builder[inst.source(lane).value()].is_constant());
    lanes.map(Mask::lane).reduce(|mask, lane| mask | lane)
}
