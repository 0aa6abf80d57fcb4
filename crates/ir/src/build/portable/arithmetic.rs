//! The edge cases of arithmetic.

use crate::build::fold::{float_bits, float_value};
use crate::{Builder, Inst, Lane, Op, Scalar, Type, Value};

impl Builder {
    /// What stands for `inst` on other targets, unless that is `inst` itself.
    pub(in crate::build) fn spell_out(&mut self, inst: &Inst) -> Option<Value> {
        let [a, b, c] = [0, 1, 2].map(|index| inst.operand(index));
        Some(match inst.op {
            Op::Shl | Op::SShr | Op::UShr => {
                let count = self.modulo_width(b);
                self.plain(inst.op, [a, count])
            }
            Op::Rcp => {
                let one = self.float(inst.ty, 1.0);
                self.op(Op::FDiv, [one, a])
            }
            Op::Fract => self.fraction_below_one(a),
            Op::FToS | Op::FToU => self.clamped_conversion(inst),
            Op::UDiv | Op::URem => self.unsigned_division(inst.op, a, b),
            Op::SDiv | Op::SRem => self.signed_division(inst.op, a, b),
            Op::SBitField | Op::UBitField | Op::InsertBits if inst.ty.lanes == 1 => self.fitted_bit_field(*inst),
            Op::SBitField | Op::UBitField | Op::InsertBits => self.bit_fields_by_shifting(inst),
            Op::FloatToHalf => self.halves_toward_zero(a),
            Op::HalfToFloat => self.per_lane(inst.ty.lanes, |builder, lane| builder.unpack_half(a.lane(lane))),
            Op::Msad => self.masked_sum_of_differences(a, b, c),
            Op::LegacyMul => self.legacy_product(Op::FMul, [a, b]),
            Op::LegacyMad => self.legacy_product(Op::FMad, [a, b, c]),
            Op::LegacyDot => self.legacy_product(Op::Dot, [a, b]),
            _ => return None,
        })
    }

    /// An operation whose operands are known to be where all targets agree.
    fn plain<const N: usize>(&mut self, op: Op, operands: [Value; N]) -> Value {
        let inst = self.typed(Inst::new(op, Type::VOID, operands));
        self.fold(&inst).unwrap_or_else(|| self.intern(inst, Value::NONE))
    }

    fn every_lane(&self, value: Value, holds: impl Fn(u64) -> bool) -> bool {
        self.constant_bits(value)
            .is_some_and(|bits| bits[..self.ty(value).lanes.into()].iter().all(|&lane| holds(lane)))
    }

    fn modulo_width(&mut self, count: Value) -> Value {
        let width = u64::from(self.ty(count).scalar.bits());
        if self.every_lane(count, |count| count < width) { count } else { self.op_int(Op::And, count, width - 1) }
    }

    /// The low `width` bits of each lane, as a signed number.
    pub(in crate::build) fn sign_extend(&mut self, value: Value, width: u64) -> Value {
        let zero = self.zero(self.ty(value));
        let width = self.int(self.ty(value), width);
        self.op(Op::SBitField, [value, zero, width])
    }

    /// For a tiny negative number, `x - floor(x)` rounds up to 1.
    fn fraction_below_one(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        let fraction = self.plain(Op::Fract, [value]);
        let below_one = self.int(ty, float_bits(ty.scalar, 1.0) - 1);
        let too_large = self.op(Op::FLt, [below_one, fraction]);
        self.select(too_large, below_one, fraction)
    }

    fn clamped_conversion(&mut self, inst: &Inst) -> Value {
        let (value, signed) = (inst.operand(0), inst.op == Op::FToS);
        let max = inst.ty.scalar.ones() >> u32::from(signed);
        let limit = max as f64 + 1.0;
        // `fmax` also turns a NaN into the lower bound, which is right if that is 0.
        let raised = self.op_float(Op::FMax, value, if signed { -limit } else { 0.0 });
        let converted = self.append(Inst::new(inst.op, inst.ty, [raised]));
        let too_large = self.op_float(Op::FGe, value, limit);
        let max = self.int(inst.ty, max);
        let clamped = self.select(too_large, max, converted);
        if !signed {
            return clamped;
        }
        // Not `value != value`, which the optimiser takes to be false.
        let is_number = self.op_float(Op::FGe, value, f64::NEG_INFINITY);
        let zero = self.zero(inst.ty);
        self.select(is_number, clamped, zero)
    }

    fn unsigned_division(&mut self, op: Op, dividend: Value, divisor: Value) -> Value {
        let nonzero = self.op_int(Op::UMax, divisor, 1);
        let result = self.plain(op, [dividend, nonzero]);
        let by_zero = self.op_int(Op::IEq, divisor, 0);
        let ones = self.int(self.ty(divisor), !0);
        self.select(by_zero, ones, result)
    }

    /// Vulkan leaves a signed remainder undefined for negative operands, so both go through the magnitudes.
    fn signed_division(&mut self, op: Op, dividend: Value, divisor: Value) -> Value {
        let magnitudes = [dividend, divisor].map(|value| {
            let negated = self.op(Op::INeg, [value]);
            self.op(Op::SMax, [value, negated])
        });
        let (result, sign) = match op {
            Op::SDiv => (self.op(Op::UDiv, magnitudes), self.op(Op::Xor, [dividend, divisor])),
            _ => (self.op(Op::URem, magnitudes), dividend),
        };
        let is_negative = self.op_int(Op::SLt, sign, 0);
        let negated = self.op(Op::INeg, [result]);
        self.select(is_negative, negated, result)
    }

    /// Elsewhere the field must fit.
    fn fitted_bit_field(&mut self, mut inst: Inst) -> Value {
        let last = inst.operands().len() - 1;
        let offset = self.modulo_width(inst.operand(last - 1));
        let width = self.modulo_width(inst.operand(last));
        let bits = self.int(inst.ty, inst.ty.bits().into());
        let room = self.op(Op::ISub, [bits, offset]);
        inst.slots[last - 1] = offset.0;
        inst.slots[last] = self.op(Op::UMin, [width, room]).0;
        self.fold(&inst).unwrap_or_else(|| self.append(inst))
    }

    /// Elsewhere all lanes share one offset and width.
    fn bit_fields_by_shifting(&mut self, inst: &Inst) -> Value {
        let (value, last) = (inst.operand(0), inst.operands().len() - 1);
        let offset = self.modulo_width(inst.operand(last - 1));
        let width = self.modulo_width(inst.operand(last));
        if inst.op == Op::SBitField {
            let lowered = self.plain(Op::SShr, [value, offset]);
            let negated = self.op(Op::INeg, [width]);
            let spare = self.modulo_width(negated);
            let raised = self.plain(Op::Shl, [lowered, spare]);
            let field = self.plain(Op::SShr, [raised, spare]);
            let is_empty = self.op_int(Op::IEq, width, 0);
            let zero = self.zero(inst.ty);
            return self.select(is_empty, zero, field);
        }
        let one = self.int(inst.ty, 1);
        let above = self.plain(Op::Shl, [one, width]);
        let ones = self.op(Op::ISub, [above, one]);
        if inst.op == Op::UBitField {
            let lowered = self.plain(Op::UShr, [value, offset]);
            return self.op(Op::And, [lowered, ones]);
        }
        let field = self.plain(Op::Shl, [ones, offset]);
        let inserted = self.plain(Op::Shl, [inst.operand(1), offset]);
        let difference = self.op(Op::Xor, [value, inserted]);
        let flipped = self.op(Op::And, [difference, field]);
        self.op(Op::Xor, [value, flipped])
    }

    fn unpack_half(&mut self, bits: Lane) -> Value {
        let bits = self.compose(&[bits]);
        let pair = self.append(Inst::new(Op::UnpackHalves, Scalar::F32.times(2), [bits]));
        self.extract(pair, 0)
    }

    /// Where the driver rounded away from zero, the half before is the one toward it: also from infinity.
    fn halves_toward_zero(&mut self, floats: Value) -> Value {
        let halves = self.per_lane(self.ty(floats).lanes, |builder, lane| {
            let pair = builder.gather(&[floats.lane(lane), Lane::UNDEFINED], Scalar::F32);
            builder.append(Inst::new(Op::PackHalves, Type::I32, [pair]))
        });
        // The sign is cleared in the bits, since NVIDIA's driver takes unpacking what was just packed for the identity.
        let unsigned = self.op_int(Op::And, halves, 0x7fff);
        let magnitudes = [self.op(Op::FAbs, [floats]), self.convert(Op::HalfToFloat, unsigned, Scalar::F32)];
        let rounded_away = self.op(Op::FLt, magnitudes);
        let before = self.op_int(Op::ISub, halves, 1);
        self.select(rounded_away, before, halves)
    }

    fn masked_sum_of_differences(&mut self, reference: Value, source: Value, accumulated: Value) -> Value {
        let zero = self.zero(self.ty(reference));
        let sum = [0, 8, 16, 24].into_iter().fold(accumulated, |sum, shift| {
            let bytes = [reference, source].map(|word| {
                let shifted = self.op_int(Op::UShr, word, shift);
                self.op_int(Op::And, shifted, 0xff)
            });
            let ordered = [self.op(Op::UMax, bytes), self.op(Op::UMin, bytes)];
            let is_skipped = self.op(Op::IEq, [bytes[0], zero]);
            let difference = self.op(Op::ISub, ordered);
            let term = self.select(is_skipped, zero, difference);
            self.op(Op::IAdd, [sum, term])
        });
        let wrapped = self.op(Op::ULt, [sum, accumulated]);
        let ones = self.int(self.ty(sum), !0);
        self.select(wrapped, ones, sum)
    }

    /// Makes each of the first two operands 0 where the other is. Drivers whose hardware has Direct3D 9's multiply
    /// recognise this form.
    fn legacy_product<const N: usize>(&mut self, op: Op, mut operands: [Value; N]) -> Value {
        let (a, b) = (operands[0], operands[1]);
        let ty = self.ty(a);
        if a != b && !self[a].is_constant() && !self[b].is_constant() {
            let zero = self.zero(ty);
            operands[0] = self.zero_where_zero(a, b, zero);
            operands[1] = self.zero_where_zero(b, a, zero);
            return self.compiled_op(op, operands);
        }
        let holds = |factor, test: fn(f64) -> bool| self.every_lane(factor, |bits| test(float_value(ty.scalar, bits)));
        // A factor that is finite needs no guard, and one that is never zero leaves the other in no need of one.
        let [is_finite_a, is_finite_b] =
            [a, b].map(|factor| self[factor].is_constant() && holds(factor, f64::is_finite));
        if a == b || is_finite_a && holds(a, f64::is_normal) || is_finite_b && holds(b, f64::is_normal) {
            return self.op(op, operands);
        }
        let zero = self.zero(ty);
        for (factor, other, is_finite) in [(0, b, is_finite_a), (1, a, is_finite_b)] {
            if !is_finite {
                let other_is_zero = self.op(Op::FEq, [other, zero]);
                operands[factor] = self.select(other_is_zero, zero, operands[factor]);
            }
        }
        self.op(op, operands)
    }

    /// These are most of a Direct3D 9 shader. They have nothing to fold, and are seldom the same as earlier ones.
    #[inline(always)]
    fn zero_where_zero(&mut self, factor: Value, other: Value, zero: Value) -> Value {
        let ty = self.ty(factor);
        let other_is_zero = self.push(Inst::new(Op::FEq, ty.of(Scalar::Bool), [other, zero]));
        self.push(Inst::new(Op::Select, ty, [other_is_zero, zero, factor]))
    }
}
