//! Expressions. Each pushes its components.

use dxshade_ir::{Lane, Value};

use super::{Lowerer, messages};
use crate::diagnostics::Result;
use crate::program::{Constant, Expr, ExprKind};
use crate::syntax::BinaryOp;
use crate::types::{Numeric, Scalar, Type};

impl<'a> Lowerer<'a, '_> {
    pub(super) fn expression(&mut self, expression: &'a Expr<'a>) -> Result<()> {
        self.locate(expression.at);
        self.spend(1 + expression.ty.components() as usize)?;
        self.nested(|this| this.expression_of_kind(expression))
    }

    fn expression_of_kind(&mut self, expression: &'a Expr<'a>) -> Result<()> {
        let ty = expression.ty;
        let start = self.stack.len();
        match expression.kind {
            ExprKind::Constant(constant) => {
                let value = self.constant(constant, ty.as_numeric().scalar);
                self.stack.push(value.lane(0));
            }
            ExprKind::String(_) | ExprKind::Opaque => {
                self.stack.resize(start + ty.components() as usize, Lane::UNDEFINED)
            }
            ExprKind::Swizzle(base, components) if !base.is_place() => {
                self.expression(base)?;
                let lanes = components.map(|component| self.stack[start + usize::from(component)]);
                self.stack.truncate(start);
                self.stack.extend(&lanes[..ty.components() as usize]);
            }
            ExprKind::Variable(_)
            | ExprKind::Swizzle(..)
            | ExprKind::Field(..)
            | ExprKind::Index(..)
            | ExprKind::Element { .. } => {
                return self.read_expression(expression);
            }
            ExprKind::Convert(instance) if ty.interface().is_some() && instance.ty.interface().is_none() => {
                return self.push_instance(instance);
            }
            ExprKind::Convert(_) | ExprKind::Binary(..) => return self.chain(expression),
            ExprKind::Compose(parts) => {
                parts.iter().try_for_each(|part| self.expression(part))?;
                self.recast(start, parts.iter().map(|part| part.ty), ty);
            }
            ExprKind::Unary(op, operand) => {
                self.expression(operand)?;
                self.unary(op, ty.as_numeric());
            }
            ExprKind::Assign(target, value) => return self.assign(target, value),
            ExprKind::Update { op, target, value, ty, gives_old } => {
                return self.update(op, target, value, ty, gives_old);
            }
            ExprKind::Conditional(operands) => return self.conditional(operands),
            ExprKind::Comma(parts) => {
                for part in parts {
                    self.stack.truncate(start);
                    self.expression(part)?;
                }
            }
            ExprKind::Call(function, arguments) => return self.call(expression.at, function, arguments),
            ExprKind::Intrinsic(intrinsic, arguments) => return self.intrinsic(expression, intrinsic, arguments),
            ExprKind::Method(method, arguments) => return self.method(expression, method, arguments),
        }
        Ok(())
    }

    /// The value of an expression of at most four components.
    pub(super) fn value(&mut self, expression: &'a Expr<'a>) -> Result<Value> {
        self.expression(expression)?;
        Ok(self.pop(expression.ty.as_numeric()))
    }

    /// Evaluates an expression for its effects.
    pub(super) fn discard_value(&mut self, expression: &'a Expr<'a>) -> Result<()> {
        let start = self.stack.len();
        self.expression(expression).map(|()| self.stack.truncate(start))
    }

    fn constant(&mut self, constant: Constant, scalar: Scalar) -> Value {
        let ty = scalar.lowered().times(1);
        if scalar.is_float() { self.b.float(ty, constant.float()) } else { self.b.int(ty, constant.integer() as u64) }
    }

    #[inline(never)]
    fn read_expression(&mut self, expression: &'a Expr<'a>) -> Result<()> {
        let place = self.place(expression)?;
        self.locate(expression.at);
        self.read(&place)
    }

    /// Operators and conversions lean to the left without limit, so their spine is walked in a loop.
    #[inline(never)]
    fn chain(&mut self, expression: &'a Expr<'a>) -> Result<()> {
        let start = self.spine.len();
        let mut first = expression;
        while let ExprKind::Convert(left) | ExprKind::Binary(_, left, _) = first.kind
            && (first.ty.interface().is_none() || left.ty.interface().is_some())
        {
            self.spine.push(first);
            first = left;
        }
        let end = self.spine.len();
        self.expression(first)?;
        for link in (start..end).rev() {
            let link = self.spine[link];
            match link.kind {
                ExprKind::Binary(op, left, right) => {
                    self.expression(right)?;
                    self.locate(link.at);
                    self.binary(op, left.ty.as_numeric())?;
                }
                ExprKind::Convert(operand) if is_cut_to_column(operand.ty, link.ty) => {
                    return Err(messages::truncation_to_column(link.at, operand.ty, link.ty));
                }
                ExprKind::Convert(operand) => self.convert(operand.ty, link.ty),
                _ => {}
            }
        }
        self.spine.truncate(start);
        Ok(())
    }

    #[inline(never)]
    fn assign(&mut self, target: &'a Expr<'a>, value: &'a Expr<'a>) -> Result<()> {
        let start = self.stack.len();
        self.expression(value)?;
        if let ExprKind::Compose(parts) = target.kind {
            return self.scatter(parts, target.ty.as_numeric().scalar, start);
        }
        let place = self.target(target)?;
        self.write(&place, start)
    }

    /// Deals the `scalar`s from `start` on the stack out to the arguments of a constructor that is assigned to.
    fn scatter(&mut self, parts: &[&'a Expr<'a>], scalar: Scalar, mut start: usize) -> Result<()> {
        for part in parts {
            let place = self.target(part)?;
            let count = part.ty.components() as usize;
            let copy = self.stack.len();
            self.stack.extend_from_within(start..start + count);
            self.recast(copy, std::iter::repeat_n(scalar.into(), count), part.ty);
            self.deliver(part.ty, &place)?;
            start += count;
        }
        Ok(())
    }

    #[inline(never)]
    fn update(
        &mut self,
        op: BinaryOp,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
        ty: Numeric,
        gives_old: bool,
    ) -> Result<()> {
        // The stack comes to hold the right operand, the old value and the new one.
        let start = self.stack.len();
        let count = target.ty.components() as usize;
        self.expression(value)?;
        let place = self.target(target)?;
        let old = self.stack.len();
        self.read(&place)?;
        self.stack.extend_from_within(old..);
        self.convert(target.ty, ty.into());
        self.stack.extend_from_within(start..old);
        self.binary(op, ty)?;
        self.convert(ty.into(), target.ty);
        self.write(&place, old + count)?;
        self.stack.truncate(old + if gives_old { count } else { 2 * count });
        self.keep_last(start, count);
        Ok(())
    }

    #[inline(never)]
    fn conditional(&mut self, operands: &'a [&'a Expr<'a>; 3]) -> Result<()> {
        operands.iter().try_for_each(|operand| self.expression(operand))?;
        let ty = operands[1].ty.as_numeric();
        self.lanewise(ty, [Scalar::Bool, ty.scalar, ty.scalar], |this, [test, yes, no]| this.b.select(test, yes, no));
        Ok(())
    }
}

/// FXC's checker lets this conversion pass, but it has no code for it.
fn is_cut_to_column(from: Type, to: Type) -> bool {
    to.numeric().is_some_and(|to| to.rows > 1 && u32::from(to.count()) < from.components())
        && !from.numeric().is_some_and(Numeric::is_matrix)
}
