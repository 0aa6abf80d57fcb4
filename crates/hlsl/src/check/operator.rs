//! Operators, and what may be assigned to.

use super::constant::{fold, wrap};
use super::convert::implicit_cost;
use super::{Checked, Checker, messages};
use crate::Settings;
use crate::diagnostics::{At, Result};
use crate::program::{Constant, Expr, ExprKind, Variable};
use crate::syntax::{self, BinaryOp, Modifiers, UnaryOp};
use crate::types::{Numeric, Scalar, Type};

/// A boolean counts as an integer in arithmetic.
fn arithmetic(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::Int } else { scalar }
}

/// To FXC, an object that is a uniform or `const` has another type than one that is not.
fn is_constant(object: &Expr) -> bool {
    object.root().is_some_and(|it| it.storage.is_uniform() || it.modifiers.contains(Modifiers::CONST))
}

impl<'a> Checker<'a, '_> {
    pub(super) fn unary(&mut self, at: At, op: UnaryOp, operand: &'a syntax::Expr<'a>) -> Checked<'a> {
        let operand = self.expression(operand)?;
        let numeric = operand.ty.numeric().ok_or_else(|| messages::not_numeric(at, operand.ty))?;
        let scalar = match op {
            UnaryOp::Not => Scalar::Bool,
            UnaryOp::Complement if numeric.scalar.is_float() => return Err(messages::needs_integers(at, operand.ty)),
            _ => arithmetic(numeric.scalar),
        };
        if op == UnaryOp::Negate && scalar.is_unsigned() {
            self.log.warn(messages::negated_unsigned(at));
        }
        let operand = self.converted(operand, numeric.of(scalar).into());
        let kind = match (op, operand.kind) {
            (UnaryOp::Plus, kind @ ExprKind::Constant(_)) => kind,
            (_, ExprKind::Constant(Constant::Float(value))) => ExprKind::Constant(Constant::Float(-value)),
            (_, ExprKind::Constant(Constant::Integer(value))) => ExprKind::Constant(match op {
                UnaryOp::Not => Constant::Integer(1 - value),
                UnaryOp::Complement => wrap(!value, scalar),
                _ => wrap(value.wrapping_neg(), scalar),
            }),
            _ => ExprKind::Unary(op, operand),
        };
        Ok(self.node(at, operand.ty, kind))
    }

    /// `a + b + c` leans to the left without limit, so its spine is walked in a loop.
    pub(super) fn binary_chain(&mut self, syntax: &'a syntax::Expr<'a>) -> Checked<'a> {
        let start = self.spine.len();
        let mut first = syntax;
        while let syntax::ExprKind::Binary(op, left, right) = first.kind {
            self.spine.push((first.at, op, right));
            first = left;
        }
        let end = self.spine.len();
        let result = self.expression(first).and_then(|first| {
            (start..end).try_rfold(first, |left, link| {
                let (at, op, right) = self.spine[link];
                let right = self.expression(right)?;
                self.binary(at, op, left, right)
            })
        });
        self.spine.truncate(start);
        result
    }

    /// The type in which `op` works.
    fn operation_type(&mut self, at: At, op: BinaryOp, left: Type<'a>, right: Type<'a>) -> Result<Numeric> {
        let (Type::Numeric(first), Type::Numeric(second)) = (left, right) else {
            let wrong = if left.numeric().is_some() { right } else { left };
            return Err(if op.is_equality() {
                messages::type_mismatch(at, left, right)
            } else {
                messages::not_numeric(at, wrong)
            });
        };
        let shape = first.common_shape(second).ok_or_else(|| messages::type_mismatch(at, left, right))?;
        let common = first.scalar.common(second.scalar);
        Ok(shape.of(match op {
            BinaryOp::And | BinaryOp::Or => Scalar::Bool,
            _ if op.needs_integers() && common.is_float() => {
                return Err(messages::needs_integers(at, shape.of(common).into()));
            }
            _ if op.is_shift() && first.scalar == Scalar::LiteralInt && second.scalar != Scalar::LiteralInt => {
                Scalar::Int
            }
            _ if op.is_shift() => arithmetic(first.scalar),
            BinaryOp::Equal | BinaryOp::NotEqual => common,
            _ => arithmetic(common),
        }))
    }

    fn binary(&mut self, at: At, op: BinaryOp, left: &'a Expr<'a>, right: &'a Expr<'a>) -> Checked<'a> {
        let ty = self.operation_type(at, op, left.ty, right.ty)?;
        let is_signed = |operand: &Expr| {
            operand.ty.numeric().is_some_and(|it| it.scalar == Scalar::Int)
                && !matches!(operand.kind, ExprKind::Constant(_))
        };
        if op.is_ordering() && ty.scalar == Scalar::Uint && (is_signed(left) || is_signed(right)) {
            self.log.warn(messages::signed_mismatch(at));
        }
        let left = self.convert(left, ty.into())?;
        let right = self.convert(right, ty.into())?;
        let result = if op.is_comparison() { ty.of(Scalar::Bool) } else { ty };
        let folded = match (left.kind, right.kind) {
            (ExprKind::Constant(left), ExprKind::Constant(right)) => fold(op, left, right, ty.scalar),
            _ => None,
        };
        Ok(self.node(at, result, folded.map_or(ExprKind::Binary(op, left, right), ExprKind::Constant)))
    }

    pub(super) fn conditional(&mut self, at: At, operands: &[&'a syntax::Expr<'a>; 3]) -> Checked<'a> {
        let [condition, yes, no] =
            [self.expression(operands[0])?, self.expression(operands[1])?, self.expression(operands[2])?];
        let test = condition.ty.numeric().ok_or_else(|| messages::condition_not_numeric(at, condition.ty))?;
        let mismatch = || messages::type_mismatch(at, yes.ty, no.ty);
        let (test, ty) = match (yes.ty, no.ty) {
            (Type::Numeric(first), Type::Numeric(second)) => {
                let values = first.common_shape(second).ok_or_else(mismatch)?;
                let shape = match (test.count(), values.count()) {
                    (1, _) => values,
                    (_, 1) => test,
                    _ if (test.rows, test.columns) == (values.rows, values.columns) => values,
                    _ => return Err(messages::type_mismatch(at, condition.ty, values.into())),
                };
                (shape, shape.of(first.scalar.common(second.scalar)).into())
            }
            (Type::Object(_), _) if yes.ty == no.ty && test.is_single() && is_constant(yes) == is_constant(no) => {
                (test, yes.ty)
            }
            _ => return Err(mismatch()),
        };
        let condition = self.converted(condition, test.of(Scalar::Bool).into());
        let operands = [condition, self.convert(yes, ty)?, self.convert(no, ty)?];
        if let [ExprKind::Constant(test), yes @ ExprKind::Constant(_), no @ ExprKind::Constant(_)] =
            operands.map(|it| it.kind)
        {
            return Ok(self.node(at, ty, if test.integer() != 0 { yes } else { no }));
        }
        Ok(self.node(at, ty, ExprKind::Conditional(self.arena.alloc(operands))))
    }

    pub(super) fn assignment(
        &mut self,
        at: At,
        op: Option<BinaryOp>,
        target: &'a syntax::Expr<'a>,
        value: &'a syntax::Expr<'a>,
    ) -> Checked<'a> {
        let target = self.expression(target)?;
        let value = self.expression(value)?;
        if let Some(op) = op {
            return self.update(at, op, target, value, false);
        }
        let value = self.convert(value, target.ty)?;
        match target.kind {
            // `float4(dx, dy) = …`
            ExprKind::Compose(parts) => parts.iter().try_for_each(|part| self.write_to(part))?,
            _ => self.write_to(target)?,
        }
        Ok(self.node(at, target.ty, ExprKind::Assign(target, value)))
    }

    pub(super) fn step(&mut self, at: At, op: BinaryOp, target: &'a syntax::Expr<'a>, is_postfix: bool) -> Checked<'a> {
        let target = self.expression(target)?;
        self.update(at, op, target, self.integer(at, Scalar::LiteralInt, 1), is_postfix)
    }

    fn update(
        &mut self,
        at: At,
        op: BinaryOp,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
        gives_old: bool,
    ) -> Checked<'a> {
        let ty = self.operation_type(at, op, target.ty, value.ty)?;
        if target.ty.numeric().is_some_and(|numeric| numeric.scalar == Scalar::Bool) {
            return Err(messages::arithmetic_on_bool(at));
        }
        implicit_cost(ty.into(), target.ty).ok_or_else(|| messages::cannot_convert(at, ty.into(), target.ty))?;
        let value = self.convert(value, ty.into())?;
        self.warn_of_loss(at, ty.into(), target.ty);
        self.write_to(target)?;
        Ok(self.node(at, target.ty, ExprKind::Update { op, target, value, ty, gives_old }))
    }

    /// Checks that `target` can be assigned to, and notes that it is.
    pub(super) fn write_to(&mut self, target: &'a Expr<'a>) -> Result<()> {
        match target.kind {
            ExprKind::Variable(variable) => self.write_to_variable(target.at, variable),
            ExprKind::Swizzle(base, components) => {
                let picked = &components[..target.ty.components() as usize];
                let repeats = picked.iter().enumerate().any(|(index, component)| picked[..index].contains(component));
                if repeats { Err(messages::repeated_target(target.at)) } else { self.write_to(base) }
            }
            ExprKind::Field(base, _) | ExprKind::Index(base, _) | ExprKind::Convert(base) => self.write_to(base),
            ExprKind::Assign(..) | ExprKind::Update { gives_old: false, .. } => Ok(()),
            ExprKind::Element { view, .. } if view.ty.object().is_some_and(|object| object.kind.is_writable()) => {
                Ok(())
            }
            _ => Err(messages::not_a_target(target.at)),
        }
    }

    fn write_to_variable(&mut self, at: At, variable: &'a Variable<'a>) -> Result<()> {
        let Settings { backwards_compatible, writable_uniforms, .. } = *self.settings;
        let ignores_const = backwards_compatible && !variable.storage.is_static();
        if variable.modifiers.contains(Modifiers::CONST) && !ignores_const || variable.ty.patch().is_some() {
            return Err(messages::constant_target(at, variable.name));
        }
        // A UAV whose elements can be assigned to is not constant itself, so it may be passed as `inout`.
        let is_uav = variable.ty.innermost().object().is_some_and(|it| it.kind.is_writable() && it.kind.is_indexable());
        if variable.storage.is_uniform() && !(is_uav || backwards_compatible || writable_uniforms || self.in_state) {
            return Err(messages::uniform_target(at, variable.name));
        }
        self.note_written(variable);
        Ok(())
    }

    pub(super) fn note_written(&mut self, variable: &'a Variable<'a>) {
        variable.is_written.set(true);
        self.written.push(variable);
    }
}
