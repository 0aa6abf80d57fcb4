//! Constant expressions. Scalar literals fold here, at FXC's double precision; anything more is lowered to find its
//! value.

use super::{Checked, Checker, messages};
use crate::diagnostics::Result;
use crate::program::{Constant, Expr, ExprKind, Storage};
use crate::syntax::{self, BinaryOp, Modifiers};
use crate::types::Scalar;

pub(super) fn convert_constant(value: Constant, from: Scalar, to: Scalar) -> Constant {
    match to {
        _ if from == to => value,
        Scalar::Bool => Constant::Integer((value.float() != 0.0).into()),
        // Without the suffix `L`, FXC keeps no more of a literal than a float holds.
        Scalar::Double if from.is_float() => Constant::Float((value.float() as f32).into()),
        _ if to.is_float() => Constant::Float(value.float()),
        _ if from.is_float() && to.is_unsigned() => Constant::Integer((value.float() as u32).into()),
        _ if from.is_float() => Constant::Integer((value.float() as i32).into()),
        _ => wrap(value.integer(), to),
    }
}

/// An integer, cut to 32 bits unless it is a literal.
pub(super) fn wrap(value: i64, scalar: Scalar) -> Constant {
    Constant::Integer(match scalar {
        Scalar::LiteralInt => value,
        _ if scalar.is_unsigned() => (value as u32).into(),
        _ => (value as i32).into(),
    })
}

/// `None` for what is better left to run, or to be refused only if it does.
pub(super) fn fold(op: BinaryOp, left: Constant, right: Constant, scalar: Scalar) -> Option<Constant> {
    use BinaryOp::*;
    if op.is_comparison() {
        return Some(Constant::Integer(op.holds(left.float().partial_cmp(&right.float())).into()));
    }
    if let (Constant::Float(left), Constant::Float(right)) = (left, right) {
        return Some(Constant::Float(match op {
            Add => left + right,
            Subtract => left - right,
            Multiply => left * right,
            Divide if right != 0.0 => left / right,
            _ => return None,
        }));
    }
    let left = left.integer();
    let right = right.integer();
    let value = match op {
        Add => left.wrapping_add(right),
        Subtract => left.wrapping_sub(right),
        Multiply => left.wrapping_mul(right),
        Divide => left.checked_div(right)?,
        Remainder => left.checked_rem(right)?,
        ShiftLeft if scalar == Scalar::LiteralInt => ((left as i32) << (right & 31)).into(),
        ShiftLeft => left << (right & 31),
        ShiftRight => left >> (right & 31),
        BitAnd | And => left & right,
        BitOr | Or => left | right,
        _ => left ^ right,
    };
    // FXC works literals out as doubles, and converts one that is too large as x86 does.
    let overflows = scalar == Scalar::LiteralInt && !(i32::MIN.into()..=u32::MAX.into()).contains(&value);
    Some(wrap(if overflows { i32::MIN.into() } else { value }, scalar))
}

/// Whether `is_wanted` holds for an expression or any inside it.
fn any_part<'a>(expression: &'a Expr<'a>, is_wanted: impl Fn(&Expr) -> bool) -> bool {
    let mut pending = vec![expression];
    while let Some(next) = pending.pop() {
        if is_wanted(next) {
            return true;
        }
        next.for_each_operand(|operand| pending.push(operand));
    }
    false
}

pub(super) fn reads_local<'a>(expression: &'a Expr<'a>) -> bool {
    any_part(expression, |part| {
        matches!(part.kind, ExprKind::Variable(variable)
            if variable.storage.is_local() && !variable.modifiers.contains(Modifiers::CONST))
    })
}

/// Whether it is made of literals and `const` variables alone.
pub(super) fn is_literal<'a>(expression: &'a Expr<'a>) -> bool {
    !any_part(expression, |part| match part.kind {
        ExprKind::Variable(variable) => {
            !matches!(variable.storage, Storage::Local | Storage::Static)
                || !variable.modifiers.contains(Modifiers::CONST)
        }
        ExprKind::Assign(..) | ExprKind::Update { .. } | ExprKind::Call(..) | ExprKind::Method(..) => true,
        _ => false,
    })
}

impl<'a> Checker<'a, '_> {
    /// The value of a constant scalar, as an integer.
    pub(super) fn constant_integer(&mut self, syntax: &'a syntax::Expr<'a>) -> Result<Option<i64>> {
        let value = self.expression(syntax)?;
        if let ExprKind::Constant(constant) = value.kind {
            return Ok(Some(constant.integer()));
        }
        if value.single_scalar().is_none() || !is_literal(value) {
            return Ok(None);
        }
        let bits = crate::lower::evaluate(self.converted(value, Scalar::Int.into()), self.settings, &mut self.work)?;
        Ok(bits.map(|bits| (bits[0] as i32).into()))
    }

    pub(super) fn require_literal(&self, name: &str, value: &'a Expr<'a>) -> Checked<'a> {
        let is_interface = value.ty.innermost().interface().is_some();
        if is_interface || is_literal(value) { Ok(value) } else { Err(messages::not_literal(value.at, name)) }
    }
}
