//! FXC's freedoms with floats that are not precise: it takes them for real numbers, so that few can be a NaN or
//! infinite, zero has no sign, and constants may be gathered.
//!
//! A constant operand of a commutative operation is first moved to the right, so each rule is written one way only.

use dxshade_base::Swizzle;

use crate::build::float_value;
use crate::{Builder, Flags, Inst, Op, Scalar, Type, Value};

/// How many instructions back a value is traced.
const TRACED: u8 = 4;

/// A simpler value for an instruction whose operands are simplified, if there is one.
pub(super) fn simplify(b: &mut Builder, mut inst: Inst) -> Option<Value> {
    let commutes =
        matches!(inst.op, Op::FAdd | Op::FMul | Op::FMin | Op::FMax | Op::FEq | Op::FNe | Op::Dot | Op::FMad);
    if commutes && b[inst.operand(0)].is_constant() {
        inst.slots.swap(0, 1);
    }
    let [x, y, z] = [0, 1, 2].map(|index| inst.operand(index));
    // The builder folds these exactly.
    if inst.operands().all(|operand| b[operand].is_constant()) {
        return None;
    }
    if let Some(choice) = apply_to_choices(b, inst) {
        return Some(choice);
    }
    let ty = inst.ty;
    Some(match inst.op {
        Op::FAdd => return sum(b, x, y),
        Op::FSub if x == y => b.zero(ty),
        Op::FSub if b[y].is_constant() => {
            let negated = b.op(Op::FNeg, [y]);
            simplified(b, Op::FAdd, [x, negated])
        }
        Op::FSub if b[x].is_constant() => {
            let negated = b.op(Op::FNeg, [y]);
            return sum(b, negated, x);
        }
        Op::FMul => return product(b, x, y),
        Op::FMad if is(b, z, 0.0) => simplified(b, Op::FMul, [x, y]),
        Op::FMad if [0.0, 1.0, -1.0].into_iter().any(|factor| is(b, y, factor)) || b[x].is_constant() => {
            let product = simplified(b, Op::FMul, [x, y]);
            simplified(b, Op::FAdd, [product, z])
        }
        Op::FDiv if is(b, x, 0.0) => x,
        Op::FDiv if is(b, x, 1.0) && b[y].op == Op::Sqrt => b.op(Op::Rsqrt, [b[y].operand(0)]),
        Op::FDiv if ty.scalar == Scalar::F32 && b[y].is_constant() => {
            let one = b.float(ty, 1.0);
            let inverse = b.op(Op::FDiv, [one, y]);
            return all_floats(b, inverse, |lane| (lane as f32).is_normal() || lane.is_infinite())
                .then(|| simplified(b, Op::FMul, [x, inverse]));
        }
        Op::Rcp if b[x].op == Op::Sqrt => b.op(Op::Rsqrt, [b[x].operand(0)]),
        Op::FMin | Op::FMax if x == y => x,
        Op::FMin if is(b, y, 1.0) => return saturation(b, x, Op::FMax, 0.0),
        Op::FMax if is(b, y, 0.0) => return saturation(b, x, Op::FMin, 1.0),
        // Portable code has tests for NaN of its own, which must stay.
        Op::FEq | Op::FNe if x == y && !b.is_portable() && is_number(b, x, TRACED) => {
            b.int(ty, (inst.op == Op::FEq).into())
        }
        Op::Not if b[x].op == Op::FLt => b.op(Op::FGe, [b[x].operand(0), b[x].operand(1)]),
        Op::Not if b[x].op == Op::FGe => b.op(Op::FLt, [b[x].operand(0), b[x].operand(1)]),
        Op::Dot => return dot(b, x, y),
        _ => return None,
    })
}

/// Whether FXC takes it that a value is no NaN: it is read, or made of sums and products of what is read.
fn is_number(b: &Builder, value: Value, depth: u8) -> bool {
    use Op::*;
    match b[value].op {
        Const | Input | LoadConstant | Sample | SampleLevel | SampleGradient | Gather | LoadTexel | Saturate | SToF
        | UToF => true,
        Compose | FAdd | FSub | FMul | FMad | Dot | FNeg | FAbs | FMin | FMax => {
            depth > 0 && b[value].operands().all(|operand| is_number(b, operand, depth - 1))
        }
        _ => false,
    }
}

/// Appends an operation, or what it simplifies to.
fn simplified<const N: usize>(b: &mut Builder, op: Op, operands: [Value; N]) -> Value {
    let inst = b.typed(Inst::new(op, Type::VOID, operands));
    simplify(b, inst).unwrap_or_else(|| b.recompute(inst))
}

/// Whether a value is a constant, and `holds` for each of its lanes.
fn all_floats(b: &Builder, value: Value, holds: impl Fn(f64) -> bool) -> bool {
    let ty = b.ty(value);
    b.constant_bits(value)
        .is_some_and(|bits| bits[..ty.lanes.into()].iter().all(|&bits| holds(float_value(ty.scalar, bits))))
}

/// Whether a value is this constant in every lane.
fn is(b: &Builder, value: Value, number: f64) -> bool {
    all_floats(b, value, |lane| lane == number)
}

/// If a value is `op` of something and a constant, and is not precise: the two, in that order.
fn with_constant(b: &Builder, value: Value, op: Op) -> Option<[Value; 2]> {
    let inst = &b[value];
    let [x, y] = [inst.operand(0), inst.operand(1)];
    let operands = (inst.op == op && !inst.flags.contains(Flags::PRECISE)).then_some([[x, y], [y, x]])?;
    operands.into_iter().find(|[_, constant]| b[*constant].is_constant())
}

/// `x + 0` is `x`, and `(a + 2) + 3` is `a + 5`.
fn sum(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    if is(b, y, 0.0) {
        return Some(x);
    }
    let [inner, constant] = with_constant(b, x, Op::FAdd).filter(|_| b[y].is_constant())?;
    let constant = b.op(Op::FAdd, [constant, y]);
    Some(simplified(b, Op::FAdd, [inner, constant]))
}

fn product(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    // Multiplying by a boolean that became a number chooses.
    for (choice, other) in [(b[x], y), (b[y], x)] {
        if choice.op == Op::Select && is(b, choice.operand(1), 1.0) && is(b, choice.operand(2), 0.0) {
            return Some(b.op(Op::Select, [choice.operand(0), other, choice.operand(2)]));
        }
    }
    if !b[y].is_constant() {
        None
    } else if is(b, y, 0.0) {
        Some(b.zero(b.ty(y)))
    } else if is(b, y, 1.0) {
        Some(x)
    } else if is(b, y, -1.0) {
        Some(b.op(Op::FNeg, [x]))
    } else if let Some([inner, constant]) = with_constant(b, x, Op::FMul) {
        // `(a * 2) * 3` is `a * 6`.
        let constant = b.op(Op::FMul, [constant, y]);
        all_floats(b, constant, |lane| (lane as f32).is_finite()).then(|| simplified(b, Op::FMul, [inner, constant]))
    } else {
        distribute(b, x, y)
    }
}

/// `(a + 1) * 2` is `a * 2 + 2`, which is one `mad`. That is done if it rounds the same, as for a power of two, or if
/// `a` is itself a product with a constant, which then takes in the factor.
fn distribute(b: &mut Builder, sum: Value, factor: Value) -> Option<Value> {
    const FRACTION: u64 = (1 << 52) - 1;
    let [inner, constant] = with_constant(b, sum, Op::FAdd)?;
    let is_power_of_two = all_floats(b, factor, |lane| lane.to_bits() & FRACTION == 0);
    (is_power_of_two || with_constant(b, inner, Op::FMul).is_some()).then(|| {
        let terms = [simplified(b, Op::FMul, [inner, factor]), b.op(Op::FMul, [constant, factor])];
        simplified(b, Op::FAdd, terms)
    })
}

/// Clamps `x` from one side, if `other` has clamped it to `bound` from the other: `min(max(a, 0), 1)` saturates.
fn saturation(b: &mut Builder, x: Value, other: Op, bound: f64) -> Option<Value> {
    if b[x].op == Op::Saturate {
        return Some(x);
    }
    let [inner, _] = with_constant(b, x, other).filter(|&[_, constant]| is(b, constant, bound))?;
    Some(b.op(Op::Saturate, [inner]))
}

/// Leaves out the lanes in which a factor is zero.
fn dot(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    let ty = b.ty(x);
    let is_zero =
        |value: Value, lane| b.lane_bits(value.lane(lane)).is_some_and(|bits| float_value(ty.scalar, bits) == 0.0);
    let (mut kept, mut count) = ([0; 4], 0);
    for lane in (0..ty.lanes).filter(|&lane| !is_zero(x, lane) && !is_zero(y, lane)) {
        kept[usize::from(count)] = lane;
        count += 1;
    }
    let op = match count {
        _ if count == ty.lanes => return None,
        0 => return Some(b.zero(ty.lane())),
        1 => Op::FMul,
        _ => Op::Dot,
    };
    let factors = [x, y].map(|factor| b.swizzle(factor, Swizzle::new(kept), count));
    Some(simplified(b, op, factors))
}

/// An operation on constants and one choice between constants is such a choice too: `(c ? 1 : 2) * 3` is `c ? 3 : 6`.
fn apply_to_choices(b: &mut Builder, inst: Inst) -> Option<Value> {
    let mut variables = inst.operands().filter(|&operand| !b[operand].is_constant());
    let (variable, None) = (variables.next()?, variables.next()) else { return None };
    let choice = b[variable];
    let is_between_constants = choice.op == Op::Select && choice.operands().skip(1).all(|it| b[it].is_constant());
    (is_between_constants && choice.ty.lanes == inst.ty.lanes).then(|| {
        let [if_true, if_false] = [1, 2].map(|index| {
            let mut inst = inst;
            inst.map_operands(|operand| if operand == variable { choice.operand(index) } else { operand });
            b.recompute(inst)
        });
        b.op(Op::Select, [choice.operand(0), if_true, if_false])
    })
}
