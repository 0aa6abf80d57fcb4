//! Operators, on the values at the top of the stack.

use dxshade_ir::{Builder, Op, Value};

use super::{Lowerer, math, messages};
use crate::diagnostics::Result;
use crate::syntax::{BinaryOp, UnaryOp};
use crate::types::{Numeric, Scalar};

/// Picks the operation for floats, signed or unsigned integers.
pub(super) fn for_scalar(scalar: Scalar, [float, signed, unsigned]: [Op; 3]) -> Op {
    match scalar {
        _ if scalar.is_float() => float,
        _ if scalar.is_unsigned() => unsigned,
        _ => signed,
    }
}

pub(super) const ADD: [Op; 3] = [Op::FAdd, Op::IAdd, Op::IAdd];
pub(super) const MULTIPLY: [Op; 3] = [Op::FMul, Op::IMul, Op::IMul];
pub(super) const LESS: [Op; 3] = [Op::FLt, Op::SLt, Op::ULt];

impl Lowerer<'_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, ty: Numeric) {
        let op = match op {
            UnaryOp::Plus => return,
            UnaryOp::Negate => for_scalar(ty.scalar, [Op::FNeg, Op::INeg, Op::INeg]),
            UnaryOp::Not | UnaryOp::Complement => Op::Not,
        };
        self.lanewise(ty, [ty.scalar], |this, [operand]| {
            // FXC turns a comparison round, whatever that does to a NaN.
            let inst = this.b[operand];
            let opposite = match inst.op {
                Op::FLt => Some(Op::FGe),
                Op::FGe => Some(Op::FLt),
                _ => None,
            };
            match opposite.filter(|_| op == Op::Not && !this.settings.ieee_strict) {
                Some(opposite) => this.b.op(opposite, [inst.operand(0), inst.operand(1)]),
                None => this.b.op(op, [operand]),
            }
        });
    }

    pub(super) fn binary(&mut self, op: BinaryOp, ty: Numeric) -> Result<()> {
        use BinaryOp::*;
        let scalar = ty.scalar;
        if matches!(op, Divide | Remainder) {
            self.check_division(op, ty)?;
        }
        let choices = match op {
            Add => ADD,
            Subtract => [Op::FSub, Op::ISub, Op::ISub],
            Multiply => MULTIPLY,
            Divide => [Op::FDiv, Op::SDiv, Op::UDiv],
            Remainder => [Op::Nop, Op::SRem, Op::URem],
            ShiftLeft => [Op::Shl; 3],
            ShiftRight => [Op::SShr, Op::SShr, Op::UShr],
            Less | Greater => LESS,
            GreaterEqual | LessEqual => [Op::FGe, Op::SGe, Op::UGe],
            Equal => [Op::FEq, Op::IEq, Op::IEq],
            NotEqual => [Op::FNe, Op::INe, Op::INe],
            BitAnd | And => [Op::And; 3],
            BitOr | Or => [Op::Or; 3],
            BitXor => [Op::Xor; 3],
        };
        let chosen = for_scalar(scalar, choices);
        self.lanewise(ty, [scalar; 2], |this, [left, right]| match op {
            Remainder if scalar.is_float() => float_remainder(this.b, left, right),
            Greater | LessEqual => this.b.op(chosen, [right, left]),
            _ => this.b.op(chosen, [left, right]),
        });
        Ok(())
    }

    fn check_division(&mut self, op: BinaryOp, ty: Numeric) -> Result<()> {
        let divisor = &self.stack[self.stack.len() - usize::from(ty.count())..];
        let by_zero = divisor.iter().any(|&lane| self.b.lane_bits(lane) == Some(0));
        match ty.scalar {
            Scalar::Double if op == BinaryOp::Remainder => Err(messages::double_remainder(self.at())),
            Scalar::Min16Int | Scalar::Min12Int => Err(messages::minimum_precision_division(self.at())),
            scalar if by_zero && scalar.is_integer() && self.b.is_reachable() => {
                Err(messages::division_by_zero(self.at()))
            }
            _ => Ok(()),
        }
    }
}

/// `%` on floats, which FXC works out otherwise than `fmod`.
fn float_remainder(b: &mut Builder, dividend: Value, divisor: Value) -> Value {
    let product = b.op(Op::FMul, [divisor, dividend]);
    let divisor = math::with_sign_of(b, divisor, product);
    let reciprocal = math::reciprocal(b, divisor);
    let quotient = b.op(Op::FMul, [reciprocal, dividend]);
    let fraction = b.op(Op::Fract, [quotient]);
    b.op(Op::FMul, [fraction, divisor])
}
