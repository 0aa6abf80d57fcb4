//! Which types convert to which, at what cost to an overload, and with what warning.

use super::constant::convert_constant;
use super::{Checked, Checker, messages};
use crate::diagnostics::At;
use crate::objects::{Family, ObjectKind};
use crate::program::{Expr, ExprKind};
use crate::types::{Numeric, Scalar, Shape, Type};

/// How far arguments are from an overload's parameters. One step of a kind outweighs any number of the kinds below it.
pub(super) type Cost = u64;

const TRUNCATION: Cost = 1 << 50;
/// To a higher kind of number, such as from `int` to `float`.
const RAISING: Cost = 1 << 40;
/// To any type of lower rank.
const LOWERING: Cost = 1 << 30;
/// To a wider type of the same kind, or between `int` and `uint`.
const PROMOTION: Cost = 1 << 20;
const SPREADING: Cost = 1 << 10;
/// To another structure, array or object that holds the same.
const RENAMING: Cost = 1;

/// `None` if only a cast, or nothing, makes the one from the other.
pub(super) fn implicit_cost<'a>(from: Type<'a>, to: Type<'a>) -> Option<Cost> {
    match (from, to) {
        (Type::Numeric(from), Type::Numeric(to)) => Some(shape_cost(from, to)? + scalar_cost(from.scalar, to.scalar)),
        (Type::Void, _) | (_, Type::Void) => None,
        _ if from == to => Some(0),
        (Type::Null, Type::Object(_)) => Some(RENAMING),
        (Type::Object(from), Type::Object(to)) => {
            let is_shader = |kind| matches!(kind, ObjectKind::VertexShader | ObjectKind::GeometryShader);
            let fits = match (from.kind, to.kind) {
                (ObjectKind::Sampler, to) => to.is_plain_sampler(),
                (ObjectKind::Stateblock, to) => to.family() == Family::Effect,
                (kind, other) if kind == other => {
                    from.element == to.element && from.channel().norm == to.channel().norm
                }
                (from, to) => is_shader(from) && is_shader(to),
            };
            fits.then_some(RENAMING)
        }
        (Type::Struct(class), _) if let Some(interface) = to.interface() => class.is_a(interface).then_some(RENAMING),
        (Type::Array(from), Type::Array(to)) if to.length == 0 || from.length == 0 => {
            (from.element == to.element).then_some(RENAMING)
        }
        (Type::Array(_) | Type::Struct(_), Type::Array(_) | Type::Struct(_)) if to.interface().is_none() => {
            let is_same = from.components() == to.components() && all_components(from, to, |from, to| from == to);
            // To FXC, two structures that hold the same are equally good.
            is_same.then_some(if let (Type::Struct(_), Type::Struct(_)) = (from, to) { 0 } else { SPREADING })
        }
        _ => None,
    }
}

fn shape_cost(from: Numeric, to: Numeric) -> Option<Cost> {
    let fits = match (from.shape, to.shape) {
        _ if from.is_single() => return Some(if to.is_single() { 0 } else { SPREADING }),
        _ if to.is_single() => true,
        (Shape::Matrix, Shape::Matrix) => to.rows <= from.rows && to.columns <= from.columns,
        _ => to.count() == from.count() || to.count() < from.count() && from.is_line() && to.is_line(),
    };
    fits.then_some(if to.count() < from.count() { TRUNCATION } else { 0 })
}

/// FXC goes by way of the type that holds both, which for a `half` and anything lower is `float`.
fn scalar_cost(from: Scalar, to: Scalar) -> Cost {
    let is_same_kind = |other: Scalar| {
        from.is_float() && other.is_float()
            || from.is_integer()
                && other.is_integer()
                && (from.is_literal() || from.is_unsigned() == other.is_unsigned())
    };
    let common = match (from.min(to), from.max(to)) {
        _ if from == to || from.is_literal() && is_same_kind(to) && !to.is_minimum_precision() => return 0,
        (Scalar::Int, Scalar::Uint) => return PROMOTION,
        (low, Scalar::Half) if !low.is_literal() => Scalar::Float,
        (_, high) => high,
    };
    let up = if is_same_kind(common) && !from.is_literal() { PROMOTION } else { RAISING };
    Cost::from(from != common) * up + Cost::from(to != common) * LOWERING
}

/// Whether each component of `to` is related to the one in the same place of `from`.
fn all_components<'a>(from: Type<'a>, to: Type<'a>, related: fn(Type<'a>, Type<'a>) -> bool) -> bool {
    from.flattened().into_iter().zip(to.flattened()).all(|(from, to)| related(from, to))
}

pub(super) fn converts<'a>(from: Type<'a>, to: Type<'a>) -> bool {
    implicit_cost(from, to).is_some()
}

/// Whether a cast makes the one from the other.
pub(super) fn casts<'a>(from: Type<'a>, to: Type<'a>) -> bool {
    let is_block = |ty: Type| ty.numeric().is_some_and(|numeric| !numeric.is_line());
    match (from, to) {
        _ if converts(from, to) => true,
        (Type::Struct(derived), Type::Struct(base)) if derived.is_a(base) => true,
        (Type::Numeric(_), Type::Numeric(_)) | (Type::Void | Type::Null, _) | (_, Type::Void) => false,
        (Type::Numeric(single), _) if single.is_single() => !to.has_objects(),
        _ if from.components() < to.components() => false,
        _ if from.components() > to.components() && (is_block(from) || is_block(to)) => false,
        _ => !from.has_objects() && !to.has_objects() || all_components(from, to, converts),
    }
}

impl<'a> Checker<'a, '_> {
    /// An implicit conversion.
    #[inline]
    pub(crate) fn convert(&mut self, value: &'a Expr<'a>, to: Type<'a>) -> Checked<'a> {
        if value.ty == to && to != Type::Void {
            return Ok(value);
        }
        implicit_cost(value.ty, to).ok_or_else(|| messages::cannot_convert(value.at, value.ty, to))?;
        self.warn_of_loss(value.at, value.ty, to);
        Ok(self.converted(value, to))
    }

    pub(super) fn warn_of_loss(&mut self, at: At, from: Type, to: Type) {
        let (Type::Numeric(from), Type::Numeric(to)) = (from, to) else { return };
        if to.count() < from.count() {
            self.log.warn(messages::truncation(at, from, to));
        }
        let is_exact = from.scalar.is_literal() || from.scalar == Scalar::Bool || to.scalar == Scalar::Bool;
        if to.scalar.bits() < from.scalar.bits() && !is_exact {
            self.log.warn(messages::narrowing(at, from, to));
        }
    }

    /// A conversion that is known to be allowed.
    pub(super) fn converted(&self, value: &'a Expr<'a>, to: Type<'a>) -> &'a Expr<'a> {
        if value.ty == to {
            return value;
        }
        match (value.kind, value.ty, to) {
            (ExprKind::Constant(constant), Type::Numeric(from), Type::Numeric(wanted)) => {
                let constant = convert_constant(constant, from.scalar, wanted.scalar);
                let scalar = self.node(value.at, wanted.scalar, ExprKind::Constant(constant));
                if wanted.shape == Shape::Scalar { scalar } else { self.node(value.at, to, ExprKind::Convert(scalar)) }
            }
            // Literals keep their precision through a choice.
            (ExprKind::Conditional(&[condition, yes, no]), Type::Numeric(from), Type::Numeric(wanted))
                if from.scalar.is_literal() && from.of(wanted.scalar) == wanted =>
            {
                let operands = self.arena.alloc([condition, self.converted(yes, to), self.converted(no, to)]);
                self.node(value.at, to, ExprKind::Conditional(operands))
            }
            _ => self.node(value.at, to, ExprKind::Convert(value)),
        }
    }
}
