//! Matching calls against the table of intrinsic functions.

use dxshade_base::d3d::Dimension;

use super::call::argument_cost;
use super::constant::is_literal;
use super::{Checked, Checker, messages};
use crate::diagnostics::At;
use crate::intrinsics::{Domain, Form, Intrinsic, Lanewise, Signature, Slot};
use crate::program::{Direction, Expr, ExprKind, Parameter};
use crate::types::{Numeric, Scalar, Shape, Type};

/// A signature, made definite for one call.
pub(super) struct Match<'a> {
    intrinsic: Intrinsic,
    parameters: [Parameter<'a>; MOST_PARAMETERS],
    result: Type<'a>,
}

const MAKE_DOUBLE: Intrinsic = Intrinsic::Each(Lanewise::MakeDouble);
const MOST_PARAMETERS: usize = 5;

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
        // The target of an atomic operation decides alone.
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
            (kind.is_plain_sampler() && [dimension, Dimension::Unknown].contains(&kind.dimension())).then_some(given)?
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

impl<'a> Match<'a> {
    /// `None` if the arguments do not fit the signature.
    pub(super) fn of(signature: &Signature, arguments: &[&'a Expr<'a>]) -> Option<Self> {
        let is_word =
            |it: &&Expr| it.ty.numeric().is_some_and(|it| matches!(it.scalar, Scalar::Uint | Scalar::LiteralInt));
        let call = match signature.intrinsic {
            Intrinsic::Message => return Self::message(arguments),
            _ if signature.parameters.len() != arguments.len() => return None,
            MAKE_DOUBLE if !arguments.iter().all(is_word) => return None,
            Intrinsic::Mul => Self::product(arguments[0].ty.numeric()?, arguments[1].ty.numeric()?)?,
            _ => Self::generic(signature, arguments)?,
        };
        let fits = |(&parameter, value): (&Parameter<'a>, &&Expr<'a>)| argument_cost(parameter, value).is_some();
        call.parameters.iter().zip(arguments).all(fits).then_some(call)
    }

    /// With parameters that are still to be filled in.
    fn new(intrinsic: Intrinsic, result: Type<'a>) -> Self {
        Self { intrinsic, parameters: [Parameter::input(Type::Void); MOST_PARAMETERS], result }
    }

    /// `printf` and `errorf` take a string and any number of scalars.
    fn message(arguments: &[&Expr]) -> Option<Self> {
        let (format, values) = arguments.split_first()?;
        let fits = matches!(format.kind, ExprKind::String(_)) && values.iter().all(|it| it.single_scalar().is_some());
        fits.then(|| Self::new(Intrinsic::Message, Type::Void))
    }

    fn product(left: Numeric, right: Numeric) -> Option<Self> {
        let has_scalar = left.shape == Shape::Scalar || right.shape == Shape::Scalar;
        let [left, right, result] = product_types(left, right)?;
        let mut call = Self::new(if has_scalar { Intrinsic::Scale } else { Intrinsic::Mul }, result.into());
        call.parameters[0].ty = left.into();
        call.parameters[1].ty = right.into();
        Some(call)
    }

    fn generic(signature: &Signature, arguments: &[&'a Expr<'a>]) -> Option<Self> {
        let generic = generic_type(signature, arguments)?;
        let mut call = Self::new(signature.intrinsic, slot_type(&signature.result, generic, Type::Void)?);
        for ((parameter, slot), argument) in call.parameters.iter_mut().zip(signature.parameters).zip(arguments) {
            parameter.ty = slot_type(slot, generic, argument.ty)?;
            parameter.direction = slot.direction;
        }
        Some(call)
    }
}

impl<'a> Checker<'a, '_> {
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
            Intrinsic::Message => self.pass(None, values.iter().map(|&value| (Parameter::input(value.ty), value)))?,
            _ => self.pass(None, call.parameters.into_iter().zip(values.iter().copied()))?,
        };
        let intrinsic = match call.intrinsic {
            // FXC rounds a constant expression otherwise than a GPU would.
            Intrinsic::Each(Lanewise::Round) if is_literal(values[0]) => Intrinsic::Each(Lanewise::RoundHalvesUp),
            other => other,
        };
        Ok(self.node(at, call.result, ExprKind::Intrinsic(intrinsic, arguments)))
    }
}
