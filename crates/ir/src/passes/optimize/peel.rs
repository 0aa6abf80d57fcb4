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
    let is_mixed = |&operand: &Value| builder[operand].op == Op::Compose && !builder[operand].is_constant();
    let is_lanewise = inst.op.info().yields != Yields::OneLane && builder.ty(inst.operand(0)).lanes == inst.ty.lanes;
    let constant_lanes = |operand: Value| {
        let lanes =
            (0..builder.ty(operand).lanes).filter(|&lane| builder[builder[operand].source(lane).value()].is_constant());
        lanes.fold(Mask::NONE, |mask, lane| mask | Mask::lane(lane))
    };
    let constants =
        inst.operands().filter(is_mixed).map(constant_lanes).find(|mask| !mask.is_empty()).filter(|_| is_lanewise)?;

    let mut lanes = [Lane::UNDEFINED; 4];
    for mask in [Mask::first(inst.ty.lanes) & !constants, constants] {
        let mut part = Inst { ty: inst.ty.scalar.times(mask.count()), ..inst };
        part.map_operands(|operand| builder.gather_masked(operand.lanes(), mask, builder.ty(operand).scalar));
        let result = compute(builder, part).spread(mask);
        mask.lanes().map(usize::from).for_each(|lane| lanes[lane] = result[lane]);
    }
    Some(builder.compose(&lanes[..inst.ty.lanes.into()]))
}
