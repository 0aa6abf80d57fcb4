//! The intrinsics that work on each lane alone, by the formulas that FXC uses, so that results agree to the last bits.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, LOG10_2, PI};

use dxshade_ir::{self as ir, Builder, Fineness, Op, Value};

use super::operator::{ADD, LESS, MULTIPLY, for_scalar};
use crate::intrinsics::Lanewise;
use crate::types::Scalar;

const MIN: [Op; 3] = [Op::FMin, Op::SMin, Op::UMin];
const MAX: [Op; 3] = [Op::FMax, Op::SMax, Op::UMax];
const EXPONENT_BITS: u64 = 0x7f80_0000;
const MANTISSA_BITS: u64 = 0x007f_ffff;

/// `scalar` is the type of the operands, and `result` that of the result. Operands that it does not take are ignored.
pub(super) fn lanewise(
    b: &mut Builder,
    function: Lanewise,
    scalar: Scalar,
    result: Scalar,
    [x, y, z]: [Value; 3],
) -> Value {
    use Lanewise::*;
    let is_constant = b[x].is_constant();
    let has_integers = b.interface.model.major >= 4;
    let mut unary = |op| b.op(op, [x]);
    match function {
        Ceil => unary(Op::Ceil),
        Cos => unary(Op::Cos),
        CountBits => unary(Op::CountBits),
        Exp2 => unary(Op::Exp2),
        FirstBitHigh => unary(for_scalar(scalar, [Op::HighestBit, Op::HighestSignedBit, Op::HighestBit])),
        FirstBitLow => unary(Op::LowestBit),
        Floor => unary(Op::Floor),
        Frac => unary(Op::Fract),
        Log2 => unary(Op::Log2),
        Rcp => unary(Op::Rcp),
        ReverseBits => unary(Op::ReverseBits),
        Rsqrt => unary(Op::Rsqrt),
        Saturate => unary(Op::Saturate),
        Sin => unary(Op::Sin),
        Sqrt => unary(Op::Sqrt),
        Trunc => unary(Op::Trunc),
        Abs if scalar.is_float() => unary(Op::FAbs),
        Abs if scalar.is_unsigned() => x,
        Abs => {
            let negated = unary(Op::INeg);
            b.op(Op::SMax, [negated, x])
        }
        Acos => arc_cosine(b, x),
        Asin => {
            let right_angle = b.float(b.ty(x), FRAC_PI_2);
            let angle = arc_cosine(b, x);
            b.op(Op::FSub, [right_angle, angle])
        }
        Atan => {
            let one = b.float(b.ty(x), 1.0);
            arc_tangent(b, x, one)
        }
        Atan2 => arc_tangent(b, x, y),
        Bitcast => b.reinterpret(x, result.lowered()),
        Clamp => {
            let raised = b.op(for_scalar(scalar, MAX), [x, y]);
            b.op(for_scalar(scalar, MIN), [raised, z])
        }
        Cosh | Sinh | Tanh => hyperbolic(b, function, x),
        Ddx => derivative(b, Op::DerivativeX, x),
        Ddy => derivative(b, Op::DerivativeY, x),
        DdxCoarse => b.derivative(Op::DerivativeX, x, Fineness::Coarse),
        DdyCoarse => b.derivative(Op::DerivativeY, x, Fineness::Coarse),
        DdxFine => b.derivative(Op::DerivativeX, x, Fineness::Fine),
        DdyFine => b.derivative(Op::DerivativeY, x, Fineness::Fine),
        Fwidth => width(b, x),
        Degrees => b.op_float(Op::FMul, x, 180.0 / PI),
        Radians => b.op_float(Op::FMul, x, PI / 180.0),
        Exp => {
            let exponent = b.op_float(Op::FMul, x, LOG2_E);
            b.op(Op::Exp2, [exponent])
        }
        Log | Log10 => {
            let binary = unary(Op::Log2);
            b.op_float(Op::FMul, binary, if function == Log { LN_2 } else { LOG10_2 })
        }
        Fma => b.op(Op::FMad, [x, y, z]),
        Mad if scalar.lowered() == ir::Scalar::F32 => b.op(Op::FMad, [x, y, z]),
        Mad => multiply_add(b, scalar, x, y, z),
        Fmod => modulo(b, x, y),
        FromHalf => b.convert(Op::HalfToFloat, x, ir::Scalar::F32),
        ToHalf => b.convert(Op::FloatToHalf, x, ir::Scalar::I32),
        IsNan => b.op(Op::FNe, [x, x]),
        IsInf | IsFinite => classify(b, function, x),
        Ldexp => {
            let power = b.op(Op::Exp2, [y]);
            b.op(Op::FMul, [power, x])
        }
        Lerp => {
            let span = b.op(Op::FSub, [y, x]);
            multiply_add(b, scalar, z, span, x)
        }
        MakeDouble => b.per_lane(b.ty(x).lanes, |b, lane| {
            let words = b.compose(&[x.lane(lane), y.lane(lane)]);
            b.bitcast(words, ir::Scalar::F64.times(1))
        }),
        Max => b.op(for_scalar(scalar, MAX), [x, y]),
        Min => b.op(for_scalar(scalar, MIN), [x, y]),
        Pow => power(b, x, y),
        Round if has_integers || !is_constant => b.op(Op::RoundEven, [x]),
        Round | RoundHalvesUp => {
            let raised = b.op_float(Op::FAdd, x, 0.5);
            b.op(Op::Floor, [raised])
        }
        Sign => sign(b, scalar, x),
        Smoothstep => smoothstep(b, x, y, z),
        Step => {
            let reached = b.op(Op::FGe, [y, x]);
            let one = b.float(b.ty(x), 1.0);
            let zero = b.zero(b.ty(x));
            b.select(reached, one, zero)
        }
        Tan => {
            let parts = [unary(Op::Sin), unary(Op::Cos)];
            b.op(Op::FDiv, parts)
        }
    }
}

pub(super) fn multiply_add(b: &mut Builder, scalar: Scalar, left: Value, right: Value, addend: Value) -> Value {
    let product = b.op(for_scalar(scalar, MULTIPLY), [left, right]);
    b.op(for_scalar(scalar, ADD), [product, addend])
}

pub(super) fn reciprocal(b: &mut Builder, value: Value) -> Value {
    let one = b.float(b.ty(value), 1.0);
    b.op(Op::FDiv, [one, value])
}

/// `value`, negated where `model` is below zero.
pub(super) fn with_sign_of(b: &mut Builder, value: Value, model: Value) -> Value {
    let is_positive = b.op_float(Op::FGe, model, 0.0);
    let negated = b.op(Op::FNeg, [value]);
    b.select(is_positive, value, negated)
}

/// `value` where `condition` holds, else 0.
pub(super) fn only_if(b: &mut Builder, condition: Value, value: Value) -> Value {
    let zero = b.zero(b.ty(value));
    b.select(condition, value, zero)
}

fn derivative(b: &mut Builder, op: Op, value: Value) -> Value {
    b.derivative(op, value, if b.interface.model.major < 5 { Fineness::Any } else { Fineness::Coarse })
}

/// `fwidth`
fn width(b: &mut Builder, x: Value) -> Value {
    let slopes = [Op::DerivativeY, Op::DerivativeX].map(|op| {
        let slope = derivative(b, op, x);
        b.op(Op::FAbs, [slope])
    });
    b.op(Op::FAdd, slopes)
}

/// `fmod`
fn modulo(b: &mut Builder, x: Value, y: Value) -> Value {
    let quotient = b.op(Op::FDiv, [x, y]);
    let magnitude = b.op(Op::FAbs, [quotient]);
    let fraction = b.op(Op::Fract, [magnitude]);
    let fraction = with_sign_of(b, fraction, quotient);
    b.op(Op::FMul, [fraction, y])
}

/// `isinf` or `isfinite`.
fn classify(b: &mut Builder, function: Lanewise, x: Value) -> Value {
    let wants_infinite = function == Lanewise::IsInf;
    if b.interface.model.major < 4 {
        // Direct3D 9 cannot look at bits.
        let magnitude = b.op(Op::FAbs, [x]);
        return b.op_float(if wants_infinite { Op::FGe } else { Op::FLt }, magnitude, f32::MAX.into());
    }
    let (mask, test) = if wants_infinite { (EXPONENT_BITS | MANTISSA_BITS, Op::IEq) } else { (EXPONENT_BITS, Op::INe) };
    let bits = b.reinterpret(x, ir::Scalar::I32);
    let bits = b.op_int(Op::And, bits, mask);
    b.op_int(test, bits, EXPONENT_BITS)
}

/// A comparison that holds is -1 as an integer.
fn sign(b: &mut Builder, scalar: Scalar, x: Value) -> Value {
    let zero = b.zero(b.ty(x));
    let [below, above] = [[x, zero], [zero, x]].map(|operands| {
        let holds = b.op(for_scalar(scalar, LESS), operands);
        b.reinterpret(holds, ir::Scalar::I32)
    });
    if scalar.is_unsigned() { b.op(Op::INeg, [above]) } else { b.op(Op::ISub, [below, above]) }
}

/// The highest power comes first.
fn polynomial(b: &mut Builder, x: Value, coefficients: &[f64]) -> Value {
    let first = b.float(b.ty(x), coefficients[0]);
    coefficients[1..].iter().fold(first, |sum, &coefficient| {
        let product = b.op(Op::FMul, [sum, x]);
        b.op_float(Op::FAdd, product, coefficient)
    })
}

/// Applies `function` to constants exactly, as FXC does, where the formula would only come near.
fn fold_exactly(b: &mut Builder, operands: [Value; 2], function: impl Fn(f64, f64) -> f64) -> Option<Value> {
    let [x, y] = [b.constant_bits(operands[0])?, b.constant_bits(operands[1])?];
    let float = |bits: u64| f64::from(f32::from_bits(bits as u32));
    let bits = std::array::from_fn(|lane| (function(float(x[lane]), float(y[lane])) as f32).to_bits().into());
    Some(b.constant(b.ty(operands[0]), bits))
}

/// `angle`, or `turn - angle` where `condition` holds.
fn reflect_if(b: &mut Builder, condition: Value, angle: Value, turn: f64) -> Value {
    let difference = polynomial(b, angle, &[-2.0, turn]);
    let difference = only_if(b, condition, difference);
    b.op(Op::FAdd, [angle, difference])
}

/// Abramowitz and Stegun, 4.4.45.
fn arc_cosine(b: &mut Builder, x: Value) -> Value {
    fold_exactly(b, [x, x], |x, _| libm::acos(x)).unwrap_or_else(|| {
        let magnitude = b.op(Op::FAbs, [x]);
        let one = b.float(b.ty(x), 1.0);
        let factor = polynomial(b, magnitude, &[-0.018_729_3, 0.074_261, -0.212_114_4, 1.570_728_8]);
        let rest = b.op(Op::FSub, [one, magnitude]);
        let root = b.op(Op::Sqrt, [rest]);
        let angle = b.op(Op::FMul, [factor, root]);
        let is_negative = b.op_float(Op::FLt, x, 0.0);
        reflect_if(b, is_negative, angle, PI)
    })
}

/// Abramowitz and Stegun, 4.4.47, on the octant's ratio.
fn arc_tangent(b: &mut Builder, y: Value, x: Value) -> Value {
    if let Some(exact) = fold_exactly(b, [y, x], libm::atan2) {
        return exact;
    }
    let sizes = [x, y].map(|side| b.op(Op::FAbs, [side]));
    let longer = b.op(Op::FMax, sizes);
    let shorter = b.op(Op::FMin, sizes);
    let scale = reciprocal(b, longer);
    let ratio = b.op(Op::FMul, [scale, shorter]);
    let square = b.op(Op::FMul, [ratio, ratio]);
    let factor = polynomial(b, square, &[0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866]);
    let angle = b.op(Op::FMul, [ratio, factor]);
    let is_steep = b.op(Op::FLt, sizes);
    let mut angle = reflect_if(b, is_steep, angle, FRAC_PI_2);
    let is_left = b.op_float(Op::FLt, x, 0.0);
    let is_down = b.op_float(Op::FLt, y, 0.0);
    if b.splat_bits(is_left) != Some(0) {
        let half_turn = b.float(b.ty(x), -PI);
        let turn = only_if(b, is_left, half_turn);
        angle = b.op(Op::FAdd, [turn, angle]);
    }
    let flips = b.op(Op::Xor, [is_down, is_left]);
    let negated = b.op(Op::FNeg, [angle]);
    b.select(flips, negated, angle)
}

fn hyperbolic(b: &mut Builder, function: Lanewise, x: Value) -> Value {
    let exponent = b.op_float(Op::FMul, x, LOG2_E);
    let powers = [exponent, b.op(Op::FNeg, [exponent])].map(|exponent| b.op(Op::Exp2, [exponent]));
    let sum = b.op(Op::FAdd, powers);
    let difference = b.op(Op::FSub, powers);
    match function {
        Lanewise::Cosh => b.op_float(Op::FMul, sum, 0.5),
        Lanewise::Sinh => b.op_float(Op::FMul, difference, 0.5),
        _ => {
            let scale = reciprocal(b, sum);
            b.op(Op::FMul, [scale, difference])
        }
    }
}

fn smoothstep(b: &mut Builder, low: Value, high: Value, x: Value) -> Value {
    let span = b.op(Op::FSub, [high, low]);
    let distance = b.op(Op::FSub, [x, low]);
    let scale = reciprocal(b, span);
    let fraction = b.op(Op::FMul, [scale, distance]);
    let t = b.op(Op::Saturate, [fraction]);
    let factors = [b.op(Op::FMul, [t, t]), polynomial(b, t, &[-2.0, 3.0])];
    b.op(Op::FMul, factors)
}

/// Small whole exponents multiply, so they work for a negative base.
pub(super) fn power(b: &mut Builder, base: Value, exponent: Value) -> Value {
    if let Some(exact) = fold_exactly(b, [base, exponent], libm::pow) {
        return exact;
    }
    let constant = b.splat_bits(exponent).map_or(f32::NAN, |bits| f32::from_bits(bits as u32));
    let positive = match constant.abs() {
        0.0 => return b.float(b.ty(base), 1.0),
        0.5 => return b.op(if constant < 0.0 { Op::Rsqrt } else { Op::Sqrt }, [base]),
        whole if is_cheaper_to_multiply(whole, b.ty(base).lanes) => whole_power(b, base, whole as u32),
        _ => {
            let logarithm = b.op(Op::Log2, [base]);
            let scaled = b.op(Op::FMul, [logarithm, exponent]);
            return b.op(Op::Exp2, [scaled]);
        }
    };
    if constant < 0.0 { reciprocal(b, positive) } else { positive }
}

/// FXC counts a logarithm and a power for each lane, and one product.
fn is_cheaper_to_multiply(exponent: f32, lanes: u8) -> bool {
    let whole = exponent as u32;
    whole > 0 && whole as f32 == exponent && whole.ilog2() + whole.count_ones() - 1 <= 2 * u32::from(lanes) + 1
}

fn whole_power(b: &mut Builder, base: Value, exponent: u32) -> Value {
    if exponent == 1 {
        return base;
    }
    let square = b.op(Op::FMul, [base, base]);
    let even = whole_power(b, square, exponent / 2);
    if exponent.is_multiple_of(2) { even } else { b.op(Op::FMul, [base, even]) }
}

/// The mantissa, in [0.5, 1) and without its sign as in FXC, and the exponent.
pub(super) fn split_exponent(b: &mut Builder, x: Value) -> [Value; 2] {
    if b.interface.model.major < 4 {
        // Direct3D 9 cannot look at bits.
        let magnitude = b.op(Op::FAbs, [x]);
        // Comparing `x` itself would square it in Shader Model 2.
        let is_zero = b.op_float(Op::FEq, magnitude, 0.0);
        let one = b.float(b.ty(x), 1.0);
        let magnitude = b.select(is_zero, one, magnitude);
        let logarithm = b.op(Op::Log2, [magnitude]);
        let exponent = b.op(Op::Ceil, [logarithm]);
        let scale = b.op(Op::Exp2, [exponent]);
        return [b.op(Op::FDiv, [x, scale]), exponent];
    }
    let bits = b.reinterpret(x, ir::Scalar::I32);
    let is_nonzero = b.op_float(Op::FNe, x, 0.0);
    let half = u64::from(0.5f32.to_bits());
    let exponent = b.op_int(Op::And, bits, EXPONENT_BITS);
    let mantissa = b.op_int(Op::And, bits, MANTISSA_BITS);
    let [mantissa, exponent] =
        [b.op_int(Op::Or, mantissa, half), b.op_int(Op::ISub, exponent, half)].map(|it| only_if(b, is_nonzero, it));
    let exponent = b.op_int(Op::SShr, exponent, 23);
    [b.reinterpret(mantissa, ir::Scalar::F32), b.convert(Op::SToF, exponent, ir::Scalar::F32)]
}

/// The least power of two that is not below `x`, which is at least 1.
pub(super) fn next_power_of_two(b: &mut Builder, x: Value) -> Value {
    let bits = b.reinterpret(x, ir::Scalar::I32);
    let raised = b.op_int(Op::IAdd, bits, MANTISSA_BITS);
    let power = b.op_int(Op::And, raised, EXPONENT_BITS);
    b.reinterpret(power, ir::Scalar::F32)
}
