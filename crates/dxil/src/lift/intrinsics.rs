//! The `dx.op` functions that compute a value from their arguments alone.

use dxshade_base::Result;
use dxshade_ir::{Flags, Op, Scalar, Type, Value};

use super::values::Def;
use super::{Call, Lift};
use crate::bitcode::{self, Cast};
use crate::errors;
use crate::opcode::Opcode;

/// The operations on floats that are one of the IR's, with the widest float that they take.
fn on_floats(opcode: Opcode) -> Option<(Op, u32)> {
    use Opcode::*;
    Some(match opcode {
        FAbs => (Op::FAbs, 64),
        Saturate => (Op::Saturate, 64),
        FMax => (Op::FMax, 64),
        FMin => (Op::FMin, 64),
        Cos => (Op::Cos, 32),
        Sin => (Op::Sin, 32),
        Tan => (Op::Tan, 32),
        Acos => (Op::Acos, 32),
        Asin => (Op::Asin, 32),
        Atan => (Op::Atan, 32),
        Hcos => (Op::Cosh, 32),
        Hsin => (Op::Sinh, 32),
        Htan => (Op::Tanh, 32),
        Exp => (Op::Exp2, 32),
        Log => (Op::Log2, 32),
        Frc => (Op::Fract, 64),
        Sqrt => (Op::Sqrt, 64),
        Rsqrt => (Op::Rsqrt, 64),
        RoundNe => (Op::RoundEven, 64),
        RoundNi => (Op::Floor, 64),
        RoundPi => (Op::Ceil, 64),
        RoundZ => (Op::Trunc, 64),
        _ => return None,
    })
}

impl Lift<'_> {
    /// The first arguments, each of this type.
    #[inline]
    fn arguments<const N: usize>(&mut self, call: &Call<'_>, scalar: Scalar) -> Result<[Value; N]> {
        let mut values = [Value::NONE; N];
        for (index, value) in values.iter_mut().enumerate() {
            *value = self.typed(call.argument(1 + index)?, scalar)?;
        }
        Ok(values)
    }

    /// The type of the first argument, which picks the overload.
    #[inline]
    pub(super) fn overload(&self, call: &Call<'_>, is_allowed: impl Fn(Scalar) -> bool) -> Result<Scalar> {
        let scalar = self.holder(self.module[call.argument(1)?].ty).filter(|&scalar| is_allowed(scalar));
        scalar.ok_or_else(|| errors::wrong_operand(&"of a type for which the operation exists"))
    }

    pub(super) fn intrinsic(&mut self, call: &Call<'_>) -> Result<Def> {
        use Opcode::*;
        if let Some((op, widest)) = on_floats(call.opcode) {
            let scalar = self.overload(call, |scalar| scalar.is_float() && scalar.bits() <= widest)?;
            return Ok(Def::number(match op {
                Op::FMax | Op::FMin => self.arguments::<2>(call, scalar).map(|pair| self.b.compiled_op(op, pair))?,
                _ => self.arguments::<1>(call, scalar).map(|only| self.b.compiled_op(op, only))?,
            }));
        }
        let value = match call.opcode {
            FMad | Fma => self.multiply_add(call)?,
            Dot2 | Dot3 | Dot4 => {
                let lanes = 2 + call.opcode as u8 - Dot2 as u8;
                let ty = self.overload(call, Scalar::is_float)?.times(lanes);
                let pair = [self.vector(call, 1, ty)?, self.vector(call, 1 + usize::from(lanes), ty)?];
                self.b.compiled_op(Op::Dot, pair)
            }
            IsNan | IsInf | IsFinite | IsNormal => self.classify(call)?,
            IMax | IMin | UMax | UMin | IMad | UMad => self.on_integers(call)?,
            Bfrev | Countbits | FirstbitLo | FirstbitHi | FirstbitSHi => self.on_bits(call)?,
            Msad => self.arguments::<3>(call, Scalar::I32).map(|words| self.b.op(Op::Msad, words))?,
            Ibfe | Ubfe => {
                let [width, offset, value] = self.arguments(call, Scalar::I32)?;
                self.b.op(if call.opcode == Ibfe { Op::SBitField } else { Op::UBitField }, [value, offset, width])
            }
            Bfi => {
                let [width, offset, inserted, base] = self.arguments(call, Scalar::I32)?;
                self.b.op(Op::InsertBits, [base, inserted, offset, width])
            }
            IMul | UMul | UDiv | UAddc | USubb => return self.two_results(call),
            MakeDouble => {
                self.vector(call, 1, Scalar::I32.times(2)).map(|words| self.b.bitcast(words, Scalar::F64.times(1)))?
            }
            SplitDouble => {
                let [double] = self.arguments(call, Scalar::F64)?;
                return Ok(Def::members(self.b.bitcast(double, Scalar::I32.times(2)), Value::NONE));
            }
            LegacyF32ToF16 => self.float(call, 1).map(|float| self.b.convert(Op::FloatToHalf, float, Scalar::I32))?,
            LegacyF16ToF32 => self.word(call, 1).map(|half| self.b.convert(Op::HalfToFloat, half, Scalar::F32))?,
            LegacyDoubleToFloat => return self.cast(Cast::FpTrunc, call.argument(1)?, call.ty),
            LegacyDoubleToSInt32 => return self.cast(Cast::FpToSi, call.argument(1)?, call.ty),
            LegacyDoubleToUInt32 => return self.cast(Cast::FpToUi, call.argument(1)?, call.ty),
            CheckAccessFullyMapped => self.word(call, 1).map(|status| self.b.reinterpret(status, Scalar::Bool))?,
            // Only a debugging device counts cycles.
            CycleCounterLegacy => return Ok(Def::members(self.b.zero(Scalar::I32.times(2)), Value::NONE)),
            Dot2AddHalf => self.dot_of_halves(call)?,
            Dot4AddI8Packed | Dot4AddU8Packed => self.dot_of_bytes(call)?,
            Unpack4x8 => {
                let is_signed = self.literal(call, 1)? != 0;
                let packed = self.word(call, 2)?;
                return Ok(Def::members(self.bytes(packed, is_signed), Value::NONE));
            }
            Pack4x8 => self.pack(call)?,
            // Only the six that keep bits are left.
            _ => return self.cast(Cast::Bits, call.argument(1)?, call.ty),
        };
        Ok(Def::number(value))
    }

    /// Unlike that of Shader Model 5, a precise `FMad` is not fused. `Fma` always is.
    fn multiply_add(&mut self, call: &Call<'_>) -> Result<Value> {
        let [a, b, c] = self.arguments(call, self.overload(call, Scalar::is_float)?)?;
        if call.opcode == Opcode::Fma {
            self.b.flags |= Flags::PRECISE;
        } else if self.b.flags.contains(Flags::PRECISE) {
            let product = self.b.op(Op::FMul, [a, b]);
            return Ok(self.b.op(Op::FAdd, [product, c]));
        }
        Ok(self.b.compiled_op(Op::FMad, [a, b, c]))
    }

    /// By the bits, which a driver that assumes finite numbers cannot reason away.
    fn classify(&mut self, call: &Call<'_>) -> Result<Value> {
        self.overload(call, |scalar| matches!(scalar, Scalar::F16 | Scalar::F32))?;
        let bits = self.stored(call.argument(1)?, Scalar::I32, false)?;
        let infinity = u64::from(f32::INFINITY.to_bits());
        let magnitude = self.b.op_int(Op::And, bits, i32::MAX as u64);
        Ok(match call.opcode {
            Opcode::IsNan => self.b.op_int(Op::UGe, magnitude, infinity + 1),
            Opcode::IsInf => self.b.op_int(Op::IEq, magnitude, infinity),
            Opcode::IsFinite => self.b.op_int(Op::ULt, magnitude, infinity),
            _ => {
                let is_half = *self.module.type_of(call.argument(1)?) == bitcode::Type::Float(16);
                let least =
                    u64::from(if is_half { half::f16::MIN_POSITIVE.to_f32() } else { f32::MIN_POSITIVE }.to_bits());
                let above_least = self.b.op_int(Op::ISub, magnitude, least);
                self.b.op_int(Op::ULt, above_least, infinity - least)
            }
        })
    }

    fn on_integers(&mut self, call: &Call<'_>) -> Result<Value> {
        let scalar = self.overload(call, Scalar::is_int)?;
        let pair = self.arguments::<2>(call, scalar)?;
        let (op, pair) = match call.opcode {
            Opcode::UMax => (Op::UMax, pair),
            Opcode::UMin => (Op::UMin, pair),
            Opcode::IMad | Opcode::UMad => {
                (Op::IAdd, [self.b.op(Op::IMul, pair), self.typed(call.argument(3)?, scalar)?])
            }
            opcode => {
                let pair = [self.signed(call.argument(1)?)?, self.signed(call.argument(2)?)?];
                (if opcode == Opcode::IMax { Op::SMax } else { Op::SMin }, pair)
            }
        };
        let result = self.b.op(op, pair);
        Ok(self.wrap(result, call.ty))
    }

    /// Other targets count and reverse only 32 bits, so an integer of another width goes a word at a time.
    fn on_bits(&mut self, call: &Call<'_>) -> Result<Value> {
        let argument = call.argument(1)?;
        let is_signed = call.opcode == Opcode::FirstbitSHi;
        let bitcode::Type::Int(width @ (16 | 32 | 64)) = *self.module.type_of(argument) else {
            return Err(errors::wrong_operand(&"an integer of 16, 32 or 64 bits"));
        };
        let width = u64::from(width);
        let mut words = self.stored(argument, if width == 64 { Scalar::I64 } else { Scalar::I32 }, is_signed)?;
        if width == 64 {
            if is_signed {
                let sign = self.b.op_int(Op::SShr, words, 63);
                words = self.b.op(Op::Xor, [words, sign]);
            }
            words = self.b.bitcast(words, Scalar::I32.times(2));
        }
        let op = match call.opcode {
            Opcode::Bfrev => Op::ReverseBits,
            Opcode::Countbits => Op::CountBits,
            Opcode::FirstbitLo => Op::LowestBit,
            _ if is_signed && width != 64 => Op::HighestSignedBit,
            _ => Op::HighestBit,
        };
        let mut result = self.b.op(op, [words]);
        if width == 64 {
            result = self.join_words(op, result);
        }
        Ok(match op {
            Op::ReverseBits if width == 16 => {
                let reversed = self.b.op_int(Op::UShr, result, 16);
                self.truncate(reversed, call.ty)
            }
            // DXIL counts from the top. Where no bit is found, the first operand has all bits set.
            Op::HighestBit | Op::HighestSignedBit => {
                let operands = [self.b.op_int(Op::SShr, result, 31), self.b.op_int(Op::Xor, result, width - 1)];
                self.b.op(Op::Or, operands)
            }
            _ => result,
        })
    }

    /// The result of an operation on the bits of a 64-bit integer, from those for its two words.
    fn join_words(&mut self, op: Op, results: Value) -> Value {
        let [low, high] = [0, 1].map(|lane| self.b.extract(results, lane));
        let position = self.b.op_int(Op::Or, high, 32);
        match op {
            Op::CountBits => self.b.op(Op::IAdd, [low, high]),
            Op::LowestBit => self.b.op(Op::UMin, [low, position]),
            Op::HighestBit => self.b.op(Op::SMax, [low, position]),
            _ => {
                let swapped = self.b.concat(&[high, low]);
                self.b.bitcast(swapped, Scalar::I64.times(1))
            }
        }
    }

    fn two_results(&mut self, call: &Call<'_>) -> Result<Def> {
        let pair @ [a, b] = self.arguments(call, Scalar::I32)?;
        let [first, second] = match call.opcode {
            Opcode::IMul => [Op::SMulHigh, Op::IMul].map(|op| self.b.op(op, pair)),
            Opcode::UMul => [Op::UMulHigh, Op::IMul].map(|op| self.b.op(op, pair)),
            Opcode::UDiv => [Op::UDiv, Op::URem].map(|op| self.b.op(op, pair)),
            Opcode::UAddc => {
                let sum = self.b.op(Op::IAdd, pair);
                [sum, self.b.op(Op::ULt, [sum, a])]
            }
            _ => [self.b.op(Op::ISub, pair), self.b.op(Op::ULt, [a, b])],
        };
        Ok(Def::members(first, second))
    }

    fn dot_of_halves(&mut self, call: &Call<'_>) -> Result<Value> {
        let halves = if self.has_16_bits { Scalar::F16 } else { Scalar::F32 }.times(2);
        let pair = [self.vector(call, 2, halves)?, self.vector(call, 4, halves)?];
        let pair = pair.map(|halves| self.resize(halves, Scalar::F32, false));
        let terms = [self.float(call, 1)?, self.b.op(Op::Dot, pair)];
        Ok(self.b.op(Op::FAdd, terms))
    }

    fn dot_of_bytes(&mut self, call: &Call<'_>) -> Result<Value> {
        let [sum, a, b] = self.arguments(call, Scalar::I32)?;
        let factors = [a, b].map(|packed| self.bytes(packed, call.opcode == Opcode::Dot4AddI8Packed));
        let products = self.b.op(Op::IMul, factors);
        Ok(self.fold_lanes(Op::IAdd, sum, products))
    }

    /// The four bytes of a word, each extended to a word.
    fn bytes(&mut self, packed: Value, is_signed: bool) -> Value {
        let operands = [self.b.splat(packed, 4), self.b.constant(Scalar::I32.times(4), [24, 16, 8, 0])];
        let at_top = self.b.op(Op::Shl, operands);
        self.b.op_int(if is_signed { Op::SShr } else { Op::UShr }, at_top, 24)
    }

    fn pack(&mut self, call: &Call<'_>) -> Result<Value> {
        let mut words = [Value::NONE; 4];
        for (index, word) in words.iter_mut().enumerate() {
            *word = self.stored(call.argument(2 + index)?, Scalar::I32, true)?;
        }
        let mut words = self.b.concat(&words);
        let clamp: Option<[i32; 2]> = match self.literal(call, 1)? {
            0 => None,
            1 => Some([0, 255]),
            _ => Some([-128, 127]),
        };
        if let Some([least, most]) = clamp {
            words = self.b.op_int(Op::SMax, words, least as u64);
            words = self.b.op_int(Op::SMin, words, most as u64);
        }
        let operands = [self.b.op_int(Op::And, words, 0xff), self.b.constant(Scalar::I32.times(4), [0, 8, 16, 24])];
        let bytes = self.b.op(Op::Shl, operands);
        let zero = self.b.zero(Type::I32);
        Ok(self.fold_lanes(Op::Or, zero, bytes))
    }

    fn fold_lanes(&mut self, op: Op, first: Value, vector: Value) -> Value {
        (0..4).fold(first, |all, lane| {
            let lane = self.b.extract(vector, lane);
            self.b.op(op, [all, lane])
        })
    }
}
