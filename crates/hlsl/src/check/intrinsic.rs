//! Matching calls against the tables of intrinsic functions and methods.

use dxshade_base::d3d::Dimension;

use super::call::{argument_cost, describe};
use super::constant::is_literal;
use super::{Checked, Checker, messages};
use crate::diagnostics::At;
use crate::intrinsics::{Domain, Form, Intrinsic, Lanewise, Signature, Slot};
use crate::methods::{self, Role};
use crate::objects::{Family, Object, ObjectKind};
use crate::program::{Argument, Direction, Expr, ExprKind, Parameter};
use crate::types::{Numeric, Scalar, Shape, Type};

/// A signature, made definite for one call.
pub(super) struct Match<'a> {
    intrinsic: Intrinsic,
    parameters: [Parameter<'a>; MOST_PARAMETERS],
    result: Type<'a>,
}

const MAKE_DOUBLE: Intrinsic = Intrinsic::Each(Lanewise::MakeDouble);
const MOST_PARAMETERS: usize = 5;

fn input(ty: Type) -> Parameter {
    Parameter { ty, direction: Direction::In, role: Role::Plain }
}

impl Domain {
    /// The generic type of a call whose arguments have `scalar` in common.
    fn admit(self, scalar: Scalar) -> Option<Scalar> {
        Some(match (self, scalar) {
            (Self::Words, _) if scalar == Scalar::Bool || scalar.bits() != 32 => return None,
            (Self::Doubles, _) if !matches!(scalar, Scalar::Double | Scalar::LiteralFloat) => return None,
            (Self::Doubles, _) => Scalar::Double,
            (Self::Floats, Scalar::Double) | (Self::Numbers, Scalar::Bool) => Scalar::Float,
            (Self::Floats | Self::Reals, _) if !scalar.is_float() => Scalar::Float,
            (Self::Integers, _) if !scalar.is_integer() => Scalar::Uint,
            _ => scalar,
        })
    }
}

/// Unlike an operator, an intrinsic cuts matrices down along each side, and never mixes them with vectors.
fn shared_shape(first: Numeric, second: Numeric) -> Option<Numeric> {
    match (first.shape, second.shape) {
        (Shape::Matrix, Shape::Vector) | (Shape::Vector, Shape::Matrix) => None,
        (Shape::Matrix, Shape::Matrix) if first.count() > 1 && second.count() > 1 => {
            Some(Numeric::matrix(first.scalar, first.rows.min(second.rows), first.columns.min(second.columns)))
        }
        _ => first.common_shape(second),
    }
}

/// The scalar and shape that a call's generic arguments have in common.
fn generic_type(signature: &Signature, arguments: &[&Expr]) -> Option<Numeric> {
    let mut scalar = None::<Scalar>;
    let mut shape = None::<Numeric>;
    for (slot, argument) in signature.parameters.iter().zip(arguments) {
        if let Form::Sampler(_) = slot.form {
            continue;
        }
        let given = argument.ty.numeric()?;
        if slot.direction == Direction::InOut {
            return (given.count() > 1 || given.shape == Shape::Scalar).then_some(given);
        }
        if slot.scalar.is_none() && slot.direction == Direction::In {
            scalar = Some(scalar.map_or(given.scalar, |scalar| scalar.common(given.scalar)));
        }
        let given = match slot.form {
            Form::Shared => given,
            Form::Vector if !given.is_matrix() => Numeric::vector(given.scalar, given.count()),
            Form::Square if given.shape != Shape::Vector => {
                let side = given.rows.min(given.columns);
                Numeric::matrix(given.scalar, side, side)
            }
            Form::Vector | Form::Square => return None,
            Form::Lanes(_) if given.is_matrix() && given.count() > 1 => return None,
            Form::Lanes(1) if given.count() > 1 && signature.intrinsic == Intrinsic::Lit => return None,
            Form::Lanes(2..) if given.count() == 1 && given.shape != Shape::Scalar => return None,
            _ => continue,
        };
        shape = Some(shape.map_or(Some(given), |shape| shared_shape(shape, given))?);
    }
    let scalar = signature.domain.admit(scalar.unwrap_or(Scalar::Float))?;
    Some(shape.unwrap_or(Numeric::scalar(scalar)).of(scalar))
}

/// The type of a slot, where `given` is passed.
fn slot_type<'a>(slot: &Slot, generic: Numeric, given: Type<'a>) -> Option<Type<'a>> {
    let scalar = slot.scalar.unwrap_or(generic.scalar);
    Some(match slot.form {
        Form::Shared | Form::Square => generic.of(scalar).into(),
        Form::Vector => Numeric::vector(scalar, generic.columns).into(),
        Form::Transposed if generic.shape == Shape::Vector => return None,
        Form::Transposed => Numeric::matrix(scalar, generic.columns, generic.rows).into(),
        Form::Lanes(count) => Numeric::lanes(scalar, count).into(),
        Form::Void => Type::Void,
        Form::Sampler(dimension) => {
            let kind = given.object()?.kind;
            let fits = kind.family() == Family::Sampler && kind != ObjectKind::ComparisonSampler;
            (fits && [dimension, Dimension::Unknown].contains(&kind.dimension())).then_some(given)?
        }
    })
}

/// The operands and result of `mul`: a vector is a row on the left and a column on the right.
fn product_types(left: Numeric, right: Numeric) -> Option<[Numeric; 3]> {
    let scalar = Domain::Numbers.admit(left.scalar.common(right.scalar))?;
    let left = left.of(scalar);
    let right = right.of(scalar);
    let inner = left.columns.min(if right.is_matrix() { right.rows } else { right.columns });
    let row = Numeric { columns: inner, ..left };
    let vector = |count| Numeric::vector(scalar, count);
    Some(match (left.shape, right.shape) {
        (Shape::Scalar, _) => [right, right, right],
        (_, Shape::Scalar) => [left, left, left],
        (Shape::Vector, Shape::Vector) => {
            let both = left.common_shape(right)?;
            [both, both, Numeric::scalar(scalar)]
        }
        (Shape::Vector, _) => [row, Numeric { rows: inner, ..right }, vector(right.columns)],
        (_, Shape::Vector) => [row, vector(inner), vector(left.rows)],
        _ => [row, Numeric { rows: inner, ..right }, Numeric::matrix(scalar, left.rows, right.columns)],
    })
}

impl<'a> Checker<'a, '_> {
    pub(super) fn match_intrinsic(&self, signature: &Signature, arguments: &[&'a Expr<'a>]) -> Option<Match<'a>> {
        let mut intrinsic = signature.intrinsic;
        let mut parameters = [input(Type::Void); MOST_PARAMETERS];
        if intrinsic == Intrinsic::Message {
            let has_format = matches!(arguments.first()?.kind, ExprKind::String(_));
            let is_scalar = |value: &&Expr| value.ty.numeric().is_some_and(|numeric| numeric.count() == 1);
            return (has_format && arguments[1..].iter().all(is_scalar)).then_some(Match {
                intrinsic,
                parameters,
                result: Type::Void,
            });
        }
        (signature.parameters.len() == arguments.len()).then_some(())?;
        let is_word =
            |it: &&Expr| it.ty.numeric().is_some_and(|it| matches!(it.scalar, Scalar::Uint | Scalar::LiteralInt));
        (intrinsic != MAKE_DOUBLE || arguments.iter().all(is_word)).then_some(())?;
        let result = if intrinsic == Intrinsic::Mul {
            let given = [arguments[0].ty.numeric()?, arguments[1].ty.numeric()?];
            if given.iter().any(|factor| factor.shape == Shape::Scalar) {
                intrinsic = Intrinsic::Scale;
            }
            let [left, right, result] = product_types(given[0], given[1])?;
            parameters[0].ty = left.into();
            parameters[1].ty = right.into();
            result.into()
        } else {
            let generic = generic_type(signature, arguments)?;
            for ((parameter, slot), argument) in parameters.iter_mut().zip(signature.parameters).zip(arguments) {
                parameter.ty = slot_type(slot, generic, argument.ty)?;
                parameter.direction = slot.direction;
            }
            slot_type(&signature.result, generic, Type::Void)?
        };
        let fits =
            parameters.iter().zip(arguments).all(|(&parameter, value)| argument_cost(parameter, value).is_some());
        fits.then_some(Match { intrinsic, parameters, result })
    }

    pub(super) fn call_intrinsic(&mut self, at: At, call: Match<'a>, values: &[&'a Expr<'a>]) -> Checked<'a> {
        let arguments = match call.intrinsic {
            MAKE_DOUBLE if values.iter().any(|value| value.ty == Scalar::LiteralInt.into()) => {
                return Err(messages::literal_words(at));
            }
            Intrinsic::Atomic(_)
                if let ExprKind::Element { view, .. } = values[0].kind
                    && view.ty.object().is_some_and(|it| !it.kind.is_writable()) =>
            {
                return Err(messages::atomic_on_view(at));
            }
            Intrinsic::Message => self.pass(None, values.iter().map(|&value| (input(value.ty), value)))?,
            _ => self.pass(None, call.parameters.into_iter().zip(values.iter().copied()))?,
        };
        let intrinsic = match call.intrinsic {
            // FXC rounds a constant expression otherwise than a GPU would.
            Intrinsic::Each(Lanewise::Round) if is_literal(values[0]) => Intrinsic::Each(Lanewise::RoundHalvesUp),
            other => other,
        };
        Ok(self.node(at, call.result, ExprKind::Intrinsic(intrinsic, arguments)))
    }

    pub(super) fn call_object_method(
        &mut self,
        at: At,
        value: &'a Expr<'a>,
        object: &'a Object<'a>,
        name: &str,
        values: &[&'a Expr<'a>],
    ) -> Checked<'a> {
        let kind = object.kind;
        let mut signatures = methods::signatures(name).iter().filter(|signature| (signature.applies)(kind)).peekable();
        if signatures.peek().is_none() {
            let has_methods = kind.is_view() || kind.is_stream();
            return Err(if has_methods {
                messages::no_method(at, value.ty, name)
            } else {
                messages::no_methods(at, value.ty)
            });
        }
        let spread =
            |roles: &'static [Role]| roles.iter().flat_map(move |&role| (0..role.count(kind)).map(move |_| role));
        for signature in signatures {
            let roles = spread(signature.required).chain(spread(signature.optional));
            let pairs = roles
                .clone()
                .zip(values)
                .map(|(role, &value)| (role.parameter(signature.method, object, value.ty), value));
            let fits = |(parameter, value): (Parameter<'a>, &Expr<'a>)| {
                let sampler = value.ty.object().map(|object| object.kind);
                match parameter.role {
                    Role::Sampler => sampler == Some(ObjectKind::Sampler),
                    Role::ComparisonSampler => sampler == Some(ObjectKind::ComparisonSampler),
                    Role::Words(_) if value.ty.numeric().is_some_and(Numeric::is_matrix) => false,
                    _ => argument_cost(parameter, value).is_some(),
                }
            };
            if (spread(signature.required).count()..=roles.count()).contains(&values.len()) && pairs.clone().all(fits) {
                let arguments = self.pass(Some(Argument { parameter: input(value.ty), value }), pairs)?;
                return Ok(self.node(at, signature.result(object), ExprKind::Method(signature.method, arguments)));
            }
        }
        Err(messages::no_overload(at, name, &describe(values)))
    }
}
