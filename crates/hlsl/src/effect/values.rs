//! The right side of a state assignment: a constant, a parameter, an element of one, a shader, or an expression.

use dxshade_base::variables::{BaseType, TypeClass};
use dxshade_effect::expression::{self, Input};
use dxshade_effect::model::{self, Holds, Index, Number, State, StateValue, Version};
use dxshade_effect::states::{Info, Takes};
use dxshade_ir::Hint;

use super::states::{Assignment, PASS};
use super::{Assembler, messages, types};
use crate::diagnostics::{Fault, Result};
use crate::layout::Packing;
use crate::objects::Family;
use crate::program::{Constant, Expr, ExprKind, Variable};
use crate::syntax::{BinaryOp, ExprKind as Syntax};
use crate::types::{Contents, Numeric, Scalar, Type};
use crate::{Settings, lower, syntax};

/// A value, with the type that `fx_2_0` stores for it.
type Typed = (StateValue, model::Type);

impl<'a> Assembler<'a, '_> {
    pub(super) fn state(&mut self, assignment: Assignment<'a>) -> Result<State> {
        let (value, ty) = match assignment.info.takes {
            Takes::Object(wanted) => self.object_value(assignment, wanted)?,
            _ if self.is_legacy() => self.legacy_numbers(assignment)?,
            _ => (self.later_numbers(assignment)?, model::Type::default()),
        };
        let mut state = State::default();
        state.name = assignment.info.name;
        state.value = value;
        state.ty = self.is_legacy().then_some(ty);
        Ok(state)
    }

    /// Checks a value in which the state's enumerants come before any variable, if it is made of them alone.
    fn checked(&mut self, Assignment { info, value, .. }: Assignment<'a>) -> Result<&'a Expr<'a>> {
        if let Some(bits) = self.flags(value, info) {
            return Ok(self.checker.integer(value.at, Scalar::Int, bits.cast_signed().into()));
        }
        if let Syntax::Name(name) = value.kind
            && self.checker.global(name).is_none()
        {
            let names: Vec<_> = info.enumerants().iter().map(|&(name, _)| name).collect();
            let known = if names.is_empty() { String::new() } else { format!(", which are {}", names.join(", ")) };
            return Err(messages::unknown_enumerant(value.at, self.checker.names().text(name), info.name, &known));
        }
        // Such a literal adapts as any other does, but FXC stores it as unsigned.
        if let Syntax::Integer(number, Scalar::LiteralInt) = value.kind
            && let [b'0', _, ..] = self.tokens[value.at.0 as usize].text(self.checker.names()).as_bytes()
        {
            return Ok(self.checker.integer(value.at, Scalar::Uint, number));
        }
        self.checker.state_value(value, info.enumerants())
    }

    /// The value of `RED | BLUE`.
    pub(super) fn flags(&self, mut syntax: &syntax::Expr, info: Info) -> Option<u32> {
        let enumerant = |syntax: &syntax::Expr| {
            let Syntax::Name(name) = syntax.kind else { return None };
            let mut known = info.enumerants().iter().chain(&[("FALSE", 0), ("TRUE", 1), ("NULL", 0)]);
            known.find(|(known, _)| known.eq_ignore_ascii_case(self.checker.names().text(name))).map(|&(_, bits)| bits)
        };
        let mut bits = 0;
        while let Syntax::Binary(BinaryOp::BitOr, left, right) = syntax.kind {
            (bits, syntax) = (bits | enumerant(right)?, left);
        }
        Some(bits | enumerant(syntax)?)
    }

    fn object_value(&mut self, assignment: Assignment<'a>, wanted: BaseType) -> Result<Typed> {
        let Assignment { info, value: syntax, .. } = assignment;
        let null = || (StateValue::Null, legacy_type(BaseType::Int, info, Scalar::Int.into()));
        let object = |base| {
            let mut ty = model::Type::default();
            (ty.class, ty.base) = (TypeClass::Object, base);
            ty
        };
        let is_static = matches!(syntax.kind, Syntax::Name(name) if self.checker.global(name).is_some_and(|it| !it.storage.is_uniform()));
        if Holds::of(wanted) == Holds::Shader && (self.makes_shader(syntax) || is_static) {
            let shader = self.shader(syntax, &[wanted])?;
            return Ok(if shader.code.is_empty() { null() } else { (StateValue::Shader(shader), object(wanted)) });
        }
        let value = self.checked(assignment)?;
        let is_zero = matches!(value.kind, ExprKind::Constant(Constant::Integer(0)));
        if value.ty == Type::Null || is_zero && (!self.is_legacy() || matches!(syntax.kind, Syntax::Name(_))) {
            return Ok(null());
        }
        let fits = |base: &BaseType| match wanted {
            BaseType::Texture => value.ty.object().is_some_and(|it| it.kind.family() == Family::View),
            BaseType::Sampler => (BaseType::Sampler..=BaseType::SamplerCube).contains(base),
            _ => *base == wanted,
        };
        let base = value.ty.object().and_then(|object| types::object_type(object.kind, self.version())).filter(fits);
        let base = base.ok_or_else(|| messages::wrong_value(value.at, info.name, &format!("a {wanted}"), value.ty))?;
        // Direct3D 9's runtime takes only a whole sampler.
        let is_usable =
            |reference: &StateValue| wanted != BaseType::Sampler || matches!(reference, StateValue::Variable(_));
        let reference = self
            .reference(value, 1)?
            .filter(is_usable)
            .ok_or_else(|| messages::not_a_parameter(value.at, info.name))?;
        Ok((reference, object(base)))
    }

    /// A parameter or an element of one, if that is what the value is. A constant index is multiplied by `stride`.
    fn reference(&mut self, value: &'a Expr<'a>, stride: u32) -> Result<Option<StateValue>> {
        let parameter = |value: &Expr<'a>| match value.kind {
            ExprKind::Variable(variable) if variable.storage.is_uniform() => Some(variable),
            _ => None,
        };
        let (array, index) = match value.kind {
            ExprKind::Index(array, index) if let (Some(array), Type::Array(_)) = (parameter(array), array.ty) => {
                (array, index)
            }
            _ => return Ok(parameter(value).map(|variable| StateValue::Variable(variable.name.into()))),
        };
        let written = if let ExprKind::Convert(inner) = index.kind { inner } else { index };
        let index = match (self.constant_index(index)?, parameter(written)) {
            (Some(position), _) if position < array.ty.element_count() => Index::Constant(position * stride),
            (Some(_), _) => return Err(messages::index_range(index.at, array.name, array.ty.element_count())),
            (None, Some(variable)) if variable.ty == Scalar::Uint.into() && !self.is_legacy() => {
                Index::Variable(variable.name.into())
            }
            // `fx_2_0` rounds an index itself.
            (None, _) if self.is_legacy() => Index::Expression(self.expression(written, Scalar::Float)?),
            (None, _) => Index::Expression(self.expression(index, Scalar::Uint)?),
        };
        Ok(Some(StateValue::Element { array: array.name.into(), index }))
    }

    pub(super) fn constant_index(&mut self, value: &'a Expr<'a>) -> Result<Option<u32>> {
        let value = self.checker.convert(value, Scalar::Int.into())?;
        Ok(self.constant_words(value).map(|words| words[0]))
    }

    /// `fx_4_0` and later keep a constant in the type that it was written in.
    fn later_numbers(&mut self, assignment: Assignment<'a>) -> Result<StateValue> {
        let info = assignment.info;
        let value = self.checked(assignment)?;
        let lanes = if let Takes::Floats(lanes) = info.takes { lanes } else { 1 };
        let wanted = Numeric::lanes(scalar_of(info), lanes);
        let wrong = || messages::wrong_value(value.at, info.name, &format!("`{wanted}`"), value.ty);
        if value.ty == Type::Null && lanes == 1 {
            return Ok(StateValue::Constant(vec![Number::new(BaseType::Int, 0)]));
        }
        let given = value.ty.numeric().ok_or_else(wrong)?;
        if let Some(words) = self.constant_words(value) {
            let base = types::scalar_type(given.scalar).filter(|_| given.count() == lanes).ok_or_else(wrong)?;
            return Ok(StateValue::Constant(words.into_iter().map(|bits| Number::new(base, bits)).collect()));
        }
        if assignment.block != PASS && !self.options.slow_operations {
            return Err(messages::slow_state(value.at, info.name));
        }
        let kind = |numeric: Numeric| (numeric.scalar.is_float(), numeric.scalar.is_integer(), numeric.count());
        if kind(given) == kind(wanted)
            && let Some(reference) = self.reference(value, Packing::Rows.stride(value.ty) / 4)?
        {
            return Ok(reference);
        }
        let value = self.checker.convert(value, wanted.into())?;
        self.expression(value, if wanted.scalar.is_float() { Scalar::Float } else { Scalar::Uint })
            .map(StateValue::Expression)
    }

    /// `fx_2_0` converts a constant to the state's type, and leaves an expression's value to the runtime.
    fn legacy_numbers(&mut self, assignment: Assignment<'a>) -> Result<Typed> {
        let info = assignment.info;
        let value = self.checked(assignment)?;
        let count = value.ty.components();
        let given = value.ty.innermost().numeric();
        let (fits, wanted) = match info.takes {
            Takes::Floats(_) | Takes::Registers(_) => (true, "numbers"),
            Takes::Colour => (matches!(count, 1 | 4), "one number or four"),
            _ => (count == 1, "one number"),
        };
        let base = given
            .filter(|_| fits && !value.ty.contents().contains(Contents::OBJECTS))
            .and_then(|it| types::scalar_type(it.scalar));
        let base = base.ok_or_else(|| messages::wrong_value(value.at, info.name, wanted, value.ty))?;
        let scalar = match (info.takes, scalar_of(info)) {
            (Takes::Bool, _) | (_, Scalar::Uint) => Scalar::Int,
            (_, scalar) => scalar,
        };
        let converted = self.checker.components_as(value, scalar)?;
        let is_list = matches!(assignment.value.kind, Syntax::List(_));
        let (stored, mut ty) = match self.constant_words(converted) {
            Some(words) => {
                let base = types::scalar_type(scalar).unwrap_or_default();
                let numbers = words.into_iter().map(|bits| Number::new(base, bits));
                (StateValue::Constant(numbers.collect()), legacy_type(base, info, value.ty))
            }
            None => (StateValue::Expression(self.expression(value, Scalar::Float)?), legacy_type(base, info, value.ty)),
        };
        if is_list {
            ty.elements = 0;
            ty.rows = count;
        }
        Ok((stored, ty))
    }

    /// Compiles a value to FXLC, with each component as a `scalar`.
    fn expression(&mut self, value: &'a Expr<'a>, scalar: Scalar) -> Result<model::Expression> {
        let lanes = result_lanes(value);
        let components = self.checker.components_as(value, scalar)?;
        let settings = Settings { flow: Hint::Flatten, keep_loops: false, ..*self.settings };
        let (program, log) = self.checker.program_and_log();
        let variables = lower::state_value(program, components, &lanes, &settings, self.builder, log)?;
        let inputs = inputs(&variables);
        let compiled = crate::optimize(self.builder, &settings)
            .and_then(|()| expression::compile(self.builder, &inputs, self.version()));
        compiled.map_err(|error| Fault { at: value.at, ..Fault::from_code(error) })
    }
}

/// The uniforms that FXLC may read.
pub(super) fn inputs<'a>(variables: &[Option<&'a Variable<'a>>]) -> Vec<Option<Input<'a>>> {
    let input = |variable: &'a Variable<'a>| {
        Some(Input { name: variable.name, ty: types::describe(variable.ty, Version::Fx5_0).ok()? })
    };
    variables.iter().map(|variable| variable.and_then(input)).collect()
}

fn scalar_of(info: Info) -> Scalar {
    match info.takes {
        Takes::Float | Takes::Floats(_) | Takes::Registers(BaseType::Float) => Scalar::Float,
        Takes::Bool | Takes::Registers(BaseType::Bool) => Scalar::Bool,
        _ => Scalar::Uint,
    }
}

/// Where each component of a result goes: a register for each element, and for each column of a matrix.
fn result_lanes(value: &Expr) -> Vec<u32> {
    let element = value.ty.innermost();
    let count = value.ty.element_count();
    let numeric = element.numeric().unwrap_or(Numeric::scalar(Scalar::Float));
    let rows = u32::from(numeric.rows);
    let columns = u32::from(numeric.columns);
    let lane = |component: u32| match (component / (rows * columns), component / columns % rows, component % columns) {
        // A list in braces is one long vector.
        _ if matches!(value.kind, ExprKind::Compose(_)) && count > 1 => component,
        (element, row, column) if numeric.is_matrix() => 4 * (element * columns + column) + row,
        (element, _, column) => 4 * element + column,
    };
    (0..value.ty.components()).map(lane).collect()
}

/// To `fx_2_0` every numeric state is a matrix, and a vector is one column.
fn legacy_type(base: BaseType, info: Info, ty: Type) -> model::Type {
    let mut described = model::Type::default();
    let numeric = ty.innermost().numeric().unwrap_or(Numeric::scalar(Scalar::Int));
    let (rows, columns) = if numeric.is_matrix() { (numeric.rows, numeric.columns) } else { (numeric.columns, 1) };
    let is_registers = matches!(info.takes, Takes::Registers(_));
    described.class = if is_registers { TypeClass::ColumnMajorMatrix } else { TypeClass::RowMajorMatrix };
    described.base = if base == BaseType::Uint { BaseType::Int } else { base };
    described.rows = rows.into();
    described.columns = columns.into();
    described.elements = ty.reflected_elements();
    described
}
