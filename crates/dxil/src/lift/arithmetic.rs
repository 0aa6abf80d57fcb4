//! LLVM's own arithmetic, comparisons and casts.

use dxshade_base::Result;
use dxshade_ir::{Flags, Op, Scalar, Value};

use super::Lift;
use super::values::{Def, Form};
use crate::bitcode::{Binary, Cast, Instruction, Predicate, Type, TypeId, ValueId};
use crate::errors;

/// The flag of float arithmetic that LLVM writes as `fast`.
const FAST: u8 = 1;

impl Lift<'_> {
    /// Two operands of one type.
    #[inline(always)]
    fn pair(&mut self, [a, b]: [ValueId; 2], is_signed: bool) -> Result<[Value; 2]> {
        let pair = if is_signed { [self.signed(a)?, self.signed(b)?] } else { [self.number(a)?, self.number(b)?] };
        if self.b.ty(pair[0]) == self.b.ty(pair[1]) {
            Ok(pair)
        } else {
            Err(errors::wrong_operand(&"of the other's type"))
        }
    }

    /// Likewise, with booleans as integers.
    fn integers(&mut self, operands: [ValueId; 2], is_signed: bool) -> Result<[Value; 2]> {
        let pair = self.pair(operands, is_signed)?;
        match self.b.ty(pair[0]).scalar {
            Scalar::Bool => Ok(pair.map(|value| self.resize(value, Scalar::I32, is_signed))),
            scalar if scalar.is_int() => Ok(pair),
            _ => Err(errors::wrong_operand(&"an integer")),
        }
    }

    #[inline]
    pub(super) fn binary(
        &mut self,
        binary: Binary,
        operands: [ValueId; 2],
        instruction: &Instruction,
    ) -> Result<Value> {
        if let Type::Float(_) = self.module.type_of(operands[0]) {
            let pair = self.pair(operands, false)?;
            if instruction.flags & FAST == 0 {
                self.b.flags |= Flags::PRECISE;
            }
            return self.float_binary(binary, pair);
        }
        let (op, is_signed) = match binary {
            Binary::Add => (Op::IAdd, false),
            Binary::Sub => (Op::ISub, false),
            Binary::Mul => (Op::IMul, false),
            Binary::UDiv => (Op::UDiv, false),
            Binary::SDiv => (Op::SDiv, true),
            Binary::URem => (Op::URem, false),
            Binary::SRem => (Op::SRem, true),
            Binary::Shl => (Op::Shl, false),
            Binary::LShr => (Op::UShr, false),
            Binary::AShr => (Op::SShr, true),
            Binary::And | Binary::Or | Binary::Xor => {
                let op = [Op::And, Op::Or, Op::Xor][binary as usize - Binary::And as usize];
                return self.pair(operands, false).map(|pair| self.b.compiled_op(op, pair));
            }
        };
        let pair = self.integers(operands, is_signed)?;
        let result = self.b.compiled_op(op, pair);
        Ok(self.truncate(result, instruction.ty))
    }

    #[inline]
    fn float_binary(&mut self, binary: Binary, pair: [Value; 2]) -> Result<Value> {
        let op = match binary {
            // LLVM negates by subtracting from a negative zero.
            Binary::Sub if self.b.splat_bits(pair[0]) == Some(1 << (self.b.ty(pair[0]).bits() - 1)) => {
                return Ok(self.b.op(Op::FNeg, [pair[1]]));
            }
            Binary::Add => Op::FAdd,
            Binary::Sub => Op::FSub,
            Binary::Mul => Op::FMul,
            Binary::SDiv => Op::FDiv,
            Binary::SRem => Op::FRem,
            _ => return Err(errors::wrong_operand(&"an integer")),
        };
        Ok(self.b.compiled_op(op, pair))
    }

    /// The low bits of an integer, as a value of this type.
    #[inline]
    pub(super) fn truncate(&mut self, value: Value, ty: TypeId) -> Value {
        match self.holder(ty) {
            Some(Scalar::Bool) => {
                let bit = self.b.op_int(Op::And, value, 1);
                self.b.reinterpret(bit, Scalar::Bool)
            }
            Some(to) if to.is_int() && to != self.b.ty(value).scalar => {
                let value = self.resize(value, to, false);
                self.wrap(value, ty)
            }
            _ => self.wrap(value, ty),
        }
    }

    pub(super) fn compare(&mut self, predicate: Predicate, operands: [ValueId; 2]) -> Result<Value> {
        use Predicate::*;
        if (predicate < Eq) != matches!(self.module.type_of(operands[0]), Type::Float(_)) {
            return Err(errors::wrong_operand(&"of the kind that is compared"));
        }
        let [a, b] = match predicate {
            _ if predicate <= Ne => self.pair(operands, false)?,
            _ => self.integers(operands, predicate >= SGt)?,
        };
        let (op, pair) = match predicate {
            Eq => (Op::IEq, [a, b]),
            Ne => (Op::INe, [a, b]),
            UGt => (Op::ULt, [b, a]),
            UGe => (Op::UGe, [a, b]),
            ULt => (Op::ULt, [a, b]),
            ULe => (Op::UGe, [b, a]),
            SGt => (Op::SLt, [b, a]),
            SGe => (Op::SGe, [a, b]),
            SLt => (Op::SLt, [a, b]),
            SLe => (Op::SGe, [b, a]),
            False | True => return Ok(self.b.bool(predicate == True)),
            // Each that holds for a NaN is the negation of one that does not.
            OrderedEq | UnorderedNe => (Op::FEq, [a, b]),
            OrderedGt | UnorderedLe => (Op::FLt, [b, a]),
            OrderedGe | UnorderedLt => (Op::FGe, [a, b]),
            OrderedLt | UnorderedGe => (Op::FLt, [a, b]),
            OrderedLe | UnorderedGt => (Op::FGe, [b, a]),
            OrderedNe | UnorderedEq => (Op::Or, [self.b.op(Op::FLt, [a, b]), self.b.op(Op::FLt, [b, a])]),
            Ordered | Unordered => (Op::And, [self.b.op(Op::FEq, [a, a]), self.b.op(Op::FEq, [b, b])]),
        };
        let holds = self.b.compiled_op(op, pair);
        Ok(if (Unordered..=UnorderedNe).contains(&predicate) { self.b.op(Op::Not, [holds]) } else { holds })
    }

    pub(super) fn select(&mut self, condition: ValueId, choices: [ValueId; 2]) -> Result<Def> {
        let condition = self.typed(condition, Scalar::Bool)?;
        let a = self.def(choices[0])?;
        let b = self.def(choices[1])?;
        let form = a.form.join(b.form)?;
        if self.b.ty(a.value) != self.b.ty(b.value) {
            return Err(errors::wrong_operand(&"of the other's type"));
        }
        Ok(Def::new(form, self.b.select(condition, a.value, b.value)))
    }

    pub(super) fn cast(&mut self, cast: Cast, operand: ValueId, ty: TypeId) -> Result<Def> {
        let from = *self.module.type_of(operand);
        let to = self.module.types[ty];
        if let (Cast::Bits | Cast::AddressSpace, Type::Pointer { .. }) = (cast, to) {
            return self.pointer(operand).map(|(variable, index)| Def::new(Form::Pointer(variable), index));
        }
        let scalar = self.result_scalar(ty)?;
        let is_signed = matches!(cast, Cast::SExt | Cast::SiToFp | Cast::FpToSi);
        let value = if is_signed { self.signed(operand) } else { self.number(operand) }?;
        Ok(Def::number(match (cast, from, to) {
            (Cast::Trunc, Type::Int(2..), Type::Int(_)) => self.truncate(value, ty),
            (Cast::ZExt, Type::Int(_), Type::Int(2..))
            // Where DXC folds an integer literal to a float, it keeps the cast from an integer.
            | (Cast::FpTrunc | Cast::FpExt | Cast::SiToFp, Type::Float(_), Type::Float(_)) => self.resize(value, scalar, false),
            (Cast::SExt, Type::Int(_), Type::Int(2..)) => {
                let extended = self.resize(value, scalar, true);
                self.wrap(extended, ty)
            }
            (Cast::FpToUi | Cast::FpToSi, Type::Float(_), Type::Int(_)) => {
                // A half cannot hold the limits at which the conversion clamps.
                let value =
                    if self.b.ty(value).scalar == Scalar::F16 { self.resize(value, Scalar::F32, false) } else { value };
                let to = if scalar == Scalar::Bool { Scalar::I32 } else { scalar };
                let integer = self.b.convert(if is_signed { Op::FToS } else { Op::FToU }, value, to);
                self.truncate(integer, ty)
            }
            (Cast::UiToFp | Cast::SiToFp, Type::Int(1), Type::Float(_)) => {
                let [one, zero] =
                    [if is_signed { -1.0 } else { 1.0 }, 0.0].map(|number| self.b.float(scalar.times(1), number));
                self.b.select(value, one, zero)
            }
            (Cast::UiToFp | Cast::SiToFp, Type::Int(_), Type::Float(_)) => {
                self.b.convert(if is_signed { Op::SToF } else { Op::UToF }, value, scalar)
            }
            (Cast::Bits, Type::Float(16), Type::Int(16)) if !self.has_16_bits => {
                self.b.convert(Op::FloatToHalf, value, scalar)
            }
            (Cast::Bits, Type::Int(16), Type::Float(16)) if !self.has_16_bits => {
                self.b.convert(Op::HalfToFloat, value, scalar)
            }
            (Cast::Bits, Type::Int(a) | Type::Float(a), Type::Int(b) | Type::Float(b)) if a == b => {
                self.b.reinterpret(value, scalar)
            }
            _ => return Err(errors::wrong_operand(&"of a type that can be cast so")),
        }))
    }
}
