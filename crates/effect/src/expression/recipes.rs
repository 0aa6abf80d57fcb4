//! How each operation of the IR is spelt in FXLC.

use dxshade_ir::{Op, Scalar};
use dxshade_sm1::preshader::Operation::{self, *};

use self::Recipe::{Like, Literal, Step};

#[derive(Clone, Copy)]
pub(super) enum Recipe {
    /// That of the IR's operation at this position.
    Operand(usize),
    Literal(f32),
    Step(Operation, &'static [Recipe]),
    /// Another operation of the IR. Where it makes a difference, one on booleans.
    Like(Op, &'static [Recipe]),
}

const A: Recipe = Recipe::Operand(0);
const B: Recipe = Recipe::Operand(1);
const C: Recipe = Recipe::Operand(2);
const ZERO: Recipe = Literal(0.0);
const ONE: Recipe = Literal(1.0);

/// What both dialects do alike.
pub(super) fn common(op: Op) -> Option<Recipe> {
    Some(match op {
        Op::Bitcast | Op::Copy => A,
        Op::FAdd => Step(Add, &[A, B]),
        Op::FSub => Step(Add, &[A, Step(Neg, &[B])]),
        Op::FMul => Step(Mul, &[A, B]),
        Op::FDiv => Step(Div, &[A, B]),
        Op::FMad => Step(Add, &[Step(Mul, &[A, B]), C]),
        Op::FMin => Step(Min, &[A, B]),
        Op::FMax => Step(Max, &[A, B]),
        Op::FNeg => Step(Neg, &[A]),
        Op::FAbs => Step(Max, &[A, Step(Neg, &[A])]),
        Op::Saturate => Step(Min, &[Step(Max, &[A, ZERO]), ONE]),
        Op::Rcp => Step(Rcp, &[A]),
        Op::Rsqrt => Step(Rsq, &[A]),
        Op::Exp2 => Step(Exp, &[A]),
        Op::Log2 => Step(Log, &[A]),
        Op::Sin => Step(Sin, &[A]),
        Op::Cos => Step(Cos, &[A]),
        Op::Fract => Step(Frc, &[A]),
        Op::Trunc => Like(Op::Select, &[Like(Op::FLt, &[A, ZERO]), Like(Op::Ceil, &[A]), Like(Op::Floor, &[A])]),
        Op::FEq => Like(Op::And, &[Like(Op::FGe, &[A, B]), Like(Op::FGe, &[B, A])]),
        Op::FNe => Like(Op::Not, &[Like(Op::FEq, &[A, B])]),
        Op::ISub => Like(Op::IAdd, &[A, Like(Op::INeg, &[B])]),
        Op::SRem => Like(Op::ISub, &[A, Like(Op::IMul, &[B, Like(Op::SDiv, &[A, B])])]),
        _ => return None,
    })
}

/// The dialect of `fx_2_0`, which has no operations on bits.
pub(super) fn on_doubles(op: Op, result: Scalar) -> Option<Recipe> {
    let on_bools = result == Scalar::Bool;
    Some(match op {
        Op::SToF | Op::UToF => A,
        Op::FToS | Op::FToU => Like(Op::Trunc, &[A]),
        Op::Select => Step(Cmp, &[Step(Neg, &[A]), C, B]),
        Op::Sqrt => Step(Rcp, &[Step(Rsq, &[A])]),
        Op::Floor => Like(Op::FSub, &[A, Step(Frc, &[A])]),
        Op::Ceil => Step(Add, &[A, Step(Frc, &[Step(Neg, &[A])])]),
        Op::RoundEven => Like(Op::Floor, &[Step(Add, &[A, Literal(0.5)])]),
        Op::FLt | Op::SLt | Op::ULt => Step(Lt, &[A, B]),
        Op::FGe | Op::SGe | Op::UGe => Step(Ge, &[A, B]),
        Op::IEq => Like(Op::FEq, &[A, B]),
        Op::INe => Like(Op::FNe, &[A, B]),
        Op::IAdd => Step(Add, &[A, B]),
        Op::IMul => Step(Mul, &[A, B]),
        Op::INeg => Step(Neg, &[A]),
        Op::SDiv | Op::UDiv => Like(Op::Trunc, &[Step(Div, &[A, B])]),
        Op::URem => Like(Op::SRem, &[A, B]),
        Op::SMin | Op::UMin => Step(Min, &[A, B]),
        Op::SMax | Op::UMax => Step(Max, &[A, B]),
        // The builder writes products and quotients of powers of two as shifts.
        Op::Shl => Step(Mul, &[A, Step(Exp, &[B])]),
        Op::SShr | Op::UShr => Like(Op::Floor, &[Step(Div, &[A, Step(Exp, &[B])])]),
        Op::And if on_bools => Step(Min, &[A, B]),
        Op::Or if on_bools => Step(Max, &[A, B]),
        Op::Xor if on_bools => Like(Op::FNe, &[A, B]),
        Op::Not if on_bools => Step(Lt, &[A, ONE]),
        _ => return None,
    })
}

/// The dialect of `fx_4_0` and later.
pub(super) fn on_words(op: Op) -> Option<Recipe> {
    const MAGNITUDES: Recipe = Step(UDiv, &[Step(IMax, &[A, Step(INeg, &[A])]), Step(IMax, &[B, Step(INeg, &[B])])]);
    Some(match op {
        Op::SToF => Step(IntToFloat, &[A]),
        Op::UToF => Step(UintToFloat, &[A]),
        Op::FToS => Step(FloatToInt, &[A]),
        Op::FToU => Step(FloatToUint, &[A]),
        Op::Select => Step(Movc, &[A, B, C]),
        Op::Sqrt => Step(Sqrt, &[A]),
        Op::Floor => Step(Floor, &[A]),
        Op::Ceil => Step(Ceil, &[A]),
        Op::RoundEven => Step(Round, &[A]),
        // These two give the floats 1 and 0.
        Op::FLt => Step(INe, &[Step(Lt, &[A, B]), ZERO]),
        Op::FGe => Step(INe, &[Step(Ge, &[A, B]), ZERO]),
        Op::SLt => Step(ILt, &[A, B]),
        Op::SGe => Step(IGe, &[A, B]),
        Op::ULt => Step(ULt, &[A, B]),
        Op::UGe => Step(UGe, &[A, B]),
        Op::IEq => Step(IEq, &[A, B]),
        Op::INe => Step(INe, &[A, B]),
        Op::IAdd => Step(IAdd, &[A, B]),
        Op::IMul => Step(IMul, &[A, B]),
        Op::INeg => Step(INeg, &[A]),
        Op::UDiv => Step(UDiv, &[A, B]),
        Op::URem => Step(UMod, &[A, B]),
        Op::SDiv => Step(Movc, &[Step(ILt, &[Step(Xor, &[A, B]), ZERO]), Step(INeg, &[MAGNITUDES]), MAGNITUDES]),
        Op::SMin => Step(IMin, &[A, B]),
        Op::SMax => Step(IMax, &[A, B]),
        Op::UMin => Step(UMin, &[A, B]),
        Op::UMax => Step(UMax, &[A, B]),
        Op::And => Step(And, &[A, B]),
        Op::Or => Step(Or, &[A, B]),
        Op::Xor => Step(Xor, &[A, B]),
        Op::Not => Step(Not, &[A]),
        Op::Shl => Step(Shl, &[A, B]),
        Op::SShr => Step(IShr, &[A, B]),
        Op::UShr => Step(UShr, &[A, B]),
        _ => return None,
    })
}
