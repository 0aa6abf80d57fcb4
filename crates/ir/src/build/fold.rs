//! Computes operations on constants, to the same bits on every host.
//!
//! Floats are computed as doubles and rounded once, which for the basic operations is exactly the narrower result.
//! Functions come from `libm`, never from the host. What a 32-bit denormal does is left for the device to decide.

use half::f16;

use super::Builder;
use crate::{Inst, Op, Scalar, Type, Value};

impl Builder {
    #[inline]
    pub(super) fn fold(&mut self, inst: &Inst) -> Option<Value> {
        let is_known = |operand: Value| !operand.is_some() || self[operand].is_constant();
        if inst.padded_operands().into_iter().all(is_known) { self.fold_constants(inst) } else { None }
    }

    #[inline(never)]
    fn fold_constants(&mut self, inst: &Inst) -> Option<Value> {
        let mut operands = [[0; 4]; 4];
        for (bits, operand) in operands.iter_mut().zip(inst.operands()) {
            *bits = self.constant_bits(operand)?;
        }
        let (from, to) = (self.ty(inst.operand(0)), inst.ty.scalar);
        let lane = |op, lane: u8| fold_lane(op, from.scalar, to, operands.map(|bits| bits[usize::from(lane)]));
        let mut result = [0; 4];
        match inst.op {
            Op::Bitcast => result = regroup(operands[0], from, inst.ty),
            Op::Any => result[0] = operands[0].iter().fold(0, |any, bits| any | bits),
            Op::Dot | Op::LegacyDot => {
                let multiply = if inst.op == Op::Dot { Op::FMul } else { Op::LegacyMul };
                result[0] = (1..from.lanes).try_fold(lane(multiply, 0)?, |sum, index| {
                    fold_lane(Op::FAdd, to, to, [sum, lane(multiply, index)?, 0, 0])
                })?;
            }
            op => {
                for index in 0..inst.ty.lanes {
                    result[usize::from(index)] = lane(op, index)?;
                }
            }
        }
        Some(self.constant(inst.ty, result))
    }
}

/// The same bits, cut into lanes of another width.
fn regroup(bits: [u64; 4], from: Type, to: Type) -> [u64; 4] {
    let from_width = from.scalar.bits() as usize;
    let to_width = to.scalar.bits() as usize;
    if from_width == to_width {
        return bits;
    }
    let mut result = [0; 4];
    for bit in (0..from.bits() as usize).step_by(16) {
        result[bit / to_width] |= (bits[bit / from_width] >> (bit % from_width) & 0xffff) << (bit % to_width);
    }
    result
}

fn fold_lane(op: Op, from: Scalar, to: Scalar, operands: [u64; 4]) -> Option<u64> {
    let [a, b, c, _] = operands;
    let sign = 1 << (from.bits() - 1);
    match op {
        Op::Select => Some(if a != 0 { b } else { c }),
        Op::FNeg => Some(a ^ sign),
        Op::FAbs => Some(a & !sign),
        _ if from.is_float() => {
            let result = fold_float(op, to, [a, b, c].map(|bits| float_value(from, bits)))?;
            let denormal = |scalar, bits: u64| scalar == Scalar::F32 && f32::from_bits(bits as u32).is_subnormal();
            (!denormal(to, result) && operands.iter().all(|&bits| !denormal(from, bits))).then_some(result)
        }
        _ => fold_int(op, from, to, operands).map(|bits| bits & to.ones()),
    }
}

pub(crate) fn float_value(scalar: Scalar, bits: u64) -> f64 {
    match scalar {
        Scalar::F16 => f16::from_bits(bits as u16).to_f64(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

pub(super) fn float_bits(scalar: Scalar, value: f64) -> u64 {
    // Hosts disagree on the sign and payload of a NaN.
    match (scalar, value.is_nan()) {
        (Scalar::F16, true) => 0x7e00,
        (Scalar::F16, false) => f16::from_f64_const(value).to_bits().into(),
        (Scalar::F32, true) => 0x7fc0_0000,
        (Scalar::F32, false) => (value as f32).to_bits().into(),
        (_, true) => 0x7ff8 << 48,
        (_, false) => value.to_bits(),
    }
}

fn fold_float(op: Op, to: Scalar, [a, b, c]: [f64; 3]) -> Option<u64> {
    let round = |value| float_value(to, float_bits(to, value));
    let legacy_product = if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
    let value = match op {
        Op::FAdd => a + b,
        Op::FSub => a - b,
        Op::FMul => a * b,
        Op::FDiv => a / b,
        Op::FMad if to == Scalar::F64 => libm::fma(a, b, c),
        Op::FMad => round(a * b) + c,
        Op::LegacyMul => legacy_product,
        Op::LegacyMad => round(legacy_product) + c,
        Op::FMin => libm::fminimum_num(a, b),
        Op::FMax => libm::fmaximum_num(a, b),
        Op::Saturate if a > 0.0 => a.min(1.0),
        Op::Saturate => 0.0,
        Op::Rcp => 1.0 / a,
        Op::Sqrt => libm::sqrt(a),
        Op::Rsqrt => 1.0 / libm::sqrt(a),
        Op::Exp2 => libm::exp2(a),
        Op::Log2 => libm::log2(a),
        Op::Sin => libm::sin(a),
        Op::Cos => libm::cos(a),
        Op::Fract if round(a - libm::floor(a)) == 1.0 => return Some(float_bits(to, 1.0) - 1),
        Op::Fract => a - libm::floor(a),
        Op::Floor => libm::floor(a),
        Op::Ceil => libm::ceil(a),
        Op::Trunc => libm::trunc(a),
        Op::RoundEven => libm::roundeven(a),
        Op::FResize => a,
        Op::FEq => return Some((a == b).into()),
        Op::FNe => return Some((a != b).into()),
        Op::FLt => return Some((a < b).into()),
        Op::FGe => return Some((a >= b).into()),
        Op::FToU => return Some((a as u64).min(to.ones())),
        Op::FToS => {
            let max = (to.ones() >> 1) as i64;
            return Some((a as i64).clamp(!max, max) as u64 & to.ones());
        }
        Op::FloatToHalf => {
            let nearest = float_bits(Scalar::F16, a);
            return Some(nearest - u64::from(float_value(Scalar::F16, nearest).abs() > a.abs()));
        }
        _ => return None,
    };
    Some(float_bits(to, value))
}

/// Bits above the width of `to` may be anything.
pub(super) fn fold_int(op: Op, from: Scalar, to: Scalar, [a, b, c, d]: [u64; 4]) -> Option<u64> {
    let width = from.bits();
    let extend = |bits: u64, width: u32| ((bits << (64 - width)) as i64) >> (64 - width);
    let (signed_a, signed_b) = (extend(a, width), extend(b, width));
    let negate_if = |negative: bool, bits: u64| if negative { bits.wrapping_neg() } else { bits };
    let modulo_width = |count: u64| count as u32 % width;
    let field = |offset: u64, length: u64| modulo_width(length).min(width - modulo_width(offset));
    let highest = |bits: u64| bits.checked_ilog2().map_or(!0, u64::from);
    Some(match op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::INeg => a.wrapping_neg(),
        Op::SMulHigh => ((i128::from(signed_a) * i128::from(signed_b)) >> width) as u64,
        Op::UMulHigh => ((u128::from(a) * u128::from(b)) >> width) as u64,
        Op::UDiv => a.checked_div(b).unwrap_or(!0),
        Op::URem => a.checked_rem(b).unwrap_or(!0),
        Op::SDiv => negate_if(
            signed_a ^ signed_b < 0,
            signed_a.unsigned_abs().checked_div(signed_b.unsigned_abs()).unwrap_or(!0),
        ),
        Op::SRem => negate_if(signed_a < 0, signed_a.unsigned_abs().checked_rem(signed_b.unsigned_abs()).unwrap_or(!0)),
        Op::SMin => signed_a.min(signed_b) as u64,
        Op::SMax => signed_a.max(signed_b) as u64,
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Not => !a,
        Op::Shl => a << modulo_width(b),
        Op::SShr => (signed_a >> modulo_width(b)) as u64,
        Op::UShr => a >> modulo_width(b),
        Op::SBitField if field(b, c) == 0 => 0,
        Op::SBitField => extend(a >> modulo_width(b), field(b, c)) as u64,
        Op::UBitField => a >> modulo_width(b) & ((1 << field(b, c)) - 1),
        Op::InsertBits => {
            let mask = ((1 << field(c, d)) - 1) << modulo_width(c);
            a & !mask | b << modulo_width(c) & mask
        }
        Op::ReverseBits => a.reverse_bits() >> (64 - width),
        Op::CountBits => a.count_ones().into(),
        Op::LowestBit => highest(a & a.wrapping_neg()),
        Op::HighestBit => highest(a),
        Op::HighestSignedBit => highest((signed_a ^ signed_a >> 63) as u64),
        Op::Msad => {
            let bytes = a.to_le_bytes().into_iter().zip(b.to_le_bytes()).filter(|&(reference, _)| reference != 0);
            bytes
                .fold(c as u32, |sum, (reference, source)| sum.saturating_add(reference.abs_diff(source).into()))
                .into()
        }
        Op::IEq => (a == b).into(),
        Op::INe => (a != b).into(),
        Op::SLt => (signed_a < signed_b).into(),
        Op::SGe => (signed_a >= signed_b).into(),
        Op::ULt => (a < b).into(),
        Op::UGe => (a >= b).into(),
        Op::SResize => signed_a as u64,
        Op::UResize => a,
        // Through a double, a 64-bit integer would be rounded twice.
        Op::SToF if to == Scalar::F32 => (signed_a as f32).to_bits().into(),
        Op::UToF if to == Scalar::F32 => (a as f32).to_bits().into(),
        Op::SToF => float_bits(to, signed_a as f64),
        Op::UToF => float_bits(to, a as f64),
        Op::HalfToFloat => float_bits(to, float_value(Scalar::F16, a)),
        _ => return None,
    })
}
