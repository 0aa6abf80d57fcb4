//! The `Process…TessFactors` intrinsics, as FXC works them out.

use dxshade_base::Swizzle;
use dxshade_base::d3d::{Stage, TessPartitioning};
use dxshade_ir::{Builder, Op, Value};

use super::math::next_power_of_two;
use super::matrix::reduce;
use super::{Lowerer, messages};
use crate::diagnostics::Result;
use crate::intrinsics::{Intrinsic, Reduction};

/// With odd partitioning, an inside factor below this would make the transition uneven.
const SMOOTH_FROM: f64 = 3.0;

impl Lowerer<'_, '_> {
    pub(super) fn push_tess_factors(&mut self, intrinsic: Intrinsic, [edges, second, _]: [Value; 3]) -> Result<()> {
        let partitioning = self.b.interface.state.partitioning.filter(|_| self.stage() == Stage::Hull);
        let partitioning = partitioning.ok_or_else(|| messages::only_in_hull(self.at()))?;
        let b = &mut *self.b;
        let results = match intrinsic {
            Intrinsic::Factors { reduction, per_axis } => {
                let inside = inside_factors(b, partitioning, reduction, per_axis, edges, second);
                let edges = clamp(b, partitioning, edges);
                vec![round(b, partitioning, edges), round(b, partitioning, inside), inside]
            }
            _ => [edges, second].map(|raw| clamp(b, partitioning, raw)).map(|it| round(b, partitioning, it)).into(),
        };
        results.into_iter().for_each(|value| self.push(value));
        Ok(())
    }
}

fn clamp(b: &mut Builder, partitioning: TessPartitioning, factors: Value) -> Value {
    let raised =
        b.op_float(Op::FMax, factors, if partitioning == TessPartitioning::FractionalEven { 2.0 } else { 1.0 });
    b.op_float(Op::FMin, raised, if partitioning == TessPartitioning::FractionalOdd { 63.0 } else { 64.0 })
}

fn round(b: &mut Builder, partitioning: TessPartitioning, factors: Value) -> Value {
    match partitioning {
        TessPartitioning::Integer => b.op(Op::Ceil, [factors]),
        TessPartitioning::Pow2 => next_power_of_two(b, factors),
        _ => factors,
    }
}

/// One number for all edges, or one for each pair of opposite edges.
fn combine(b: &mut Builder, reduction: Reduction, per_axis: bool, edges: Value) -> Value {
    let op = match reduction {
        Reduction::Average => Op::FAdd,
        Reduction::Max => Op::FMax,
        Reduction::Min => Op::FMin,
    };
    let (combined, count) = if per_axis {
        let pairs = [b.compose(&edges.lanes()[..2]), b.compose(&edges.lanes()[2..])];
        (b.op(op, pairs), 2)
    } else {
        (reduce(b, op, edges), b.ty(edges).lanes)
    };
    if reduction == Reduction::Average { b.op_float(Op::FMul, combined, 1.0 / f64::from(count)) } else { combined }
}

fn inside_factors(
    b: &mut Builder,
    partitioning: TessPartitioning,
    reduction: Reduction,
    per_axis: bool,
    edges: Value,
    scale: Value,
) -> Value {
    let is_triangle = b.ty(edges).lanes == 3;
    // For triangles, FXC has these two the other way round.
    let reduction = match reduction {
        Reduction::Average if is_triangle => Reduction::Min,
        Reduction::Min if is_triangle => Reduction::Average,
        other => other,
    };
    let edges = b.op_float(Op::FMax, edges, 1.0);
    let factors = [b.op(Op::Saturate, [scale]), combine(b, reduction, per_axis, edges)];
    let scaled = b.op(Op::FMul, factors);
    let mut inside = clamp(b, partitioning, scaled);
    if partitioning == TessPartitioning::FractionalOdd {
        let unscaled =
            combine(b, if reduction == Reduction::Max { reduction } else { Reduction::Average }, per_axis, edges);
        inside = smooth(b, inside, unscaled);
        if per_axis {
            let swapped = b.swizzle(inside, Swizzle::new([1, 0, 0, 0]), 2);
            let larger = b.op(Op::FMax, [inside, swapped]);
            inside = smooth(b, inside, larger);
        }
    }
    if per_axis || is_triangle { inside } else { b.splat(inside, 2) }
}

fn smooth(b: &mut Builder, factors: Value, substitute: Value) -> Value {
    let is_small = b.op_float(Op::FLt, factors, SMOOTH_FROM);
    let substitute = b.op_float(Op::FMin, substitute, SMOOTH_FROM);
    b.select(is_small, substitute, factors)
}
