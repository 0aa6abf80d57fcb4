//! Names, literals, casts and the ways to reach a part of a value.

use super::convert::casts;
use super::scope::Symbol;
use super::{Checked, Checker, messages};
use crate::diagnostics::{At, Result};
use crate::methods::{Method, Role};
use crate::names::Name;
use crate::objects::{Object, ObjectKind};
use crate::program::{Argument, Constant, Direction, Expr, ExprKind, Parameter, Storage, Variable};
use crate::syntax::{self, ExprKind as Syntax, Modifiers, TypeName};
use crate::types::{Numeric, Scalar, Shape, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn expressions(&mut self, list: &[&'a syntax::Expr<'a>]) -> Result<&'a [&'a Expr<'a>]> {
        self.map(list, |this, syntax| this.expression(syntax))
    }

    pub(super) fn expression(&mut self, syntax: &'a syntax::Expr<'a>) -> Checked<'a> {
        let at = syntax.at;
        match syntax.kind {
            Syntax::Integer(value, Scalar::LiteralInt) if !self.settings.profile.is_direct3d9() => {
                Ok(self.integer(at, Scalar::LiteralInt, (value as i32).into()))
            }
            Syntax::Integer(value, scalar) => Ok(self.integer(at, scalar, value)),
            Syntax::Float(value, scalar) => Ok(self.node(at, scalar, ExprKind::Constant(Constant::Float(value)))),
            Syntax::String(text) => Ok(self.string(at, text)),
            Syntax::Null => Ok(self.node(at, Type::Null, ExprKind::Opaque)),
            Syntax::Name(name) => self.name(at, name),
            Syntax::Unary(op, operand) => self.unary(at, op, operand),
            Syntax::Step { op, target, is_postfix } => self.step(at, op, target, is_postfix),
            Syntax::Binary(..) => self.binary_chain(syntax),
            Syntax::Assign(op, target, value) => self.assignment(at, op, target, value),
            Syntax::Conditional(ref operands) => self.conditional(at, operands),
            Syntax::Comma(parts) => self.comma(at, parts),
            Syntax::Cast { ty, dimensions, value } => self.cast(at, ty, dimensions, value),
            Syntax::Construct(ty, arguments) => self.construct(at, ty, arguments),
            Syntax::Call(name, arguments) => self.call(at, name, arguments),
            Syntax::Method(object, name, arguments) => self.method_call(at, object, name, arguments),
            Syntax::Member(base, name) => self.member(at, base, name),
            Syntax::Index(base, index) => self.index(at, base, index),
            Syntax::Compile { profile, function, arguments } => self.compile(profile, function, arguments),
            Syntax::List(_) | Syntax::Asm(_) => self.effect_object(at, ObjectKind::Stateblock),
            Syntax::States(states) => {
                states.iter().try_for_each(|state| self.state(state))?;
                self.effect_object(at, ObjectKind::Stateblock)
            }
        }
    }

    pub(crate) fn integer(&self, at: At, scalar: Scalar, value: i64) -> &'a Expr<'a> {
        self.node(at, scalar, ExprKind::Constant(Constant::Integer(value)))
    }

    fn string(&self, at: At, text: &'a str) -> &'a Expr<'a> {
        let string = self.arena.alloc(Object { kind: ObjectKind::String, element: Type::Void, samples: 0 });
        self.node(at, Type::Object(string), ExprKind::String(text))
    }

    /// The object of the method that is being checked.
    pub(super) fn this(&self, at: At) -> Option<&'a Expr<'a>> {
        self.body?.this.map(|this| self.node(at, this.ty, ExprKind::Variable(this)))
    }

    fn name(&mut self, at: At, name: Name) -> Checked<'a> {
        if let Some(owner) = self.body.and_then(|body| body.owner).filter(|_| self.local(name).is_none()) {
            let (holder, member) =
                self.split_member(name).filter(|(base, _)| owner.is_a(base)).unwrap_or((owner, name));
            if let Some((field, this)) = holder.field(member).zip(self.this(at)) {
                return Ok(self.node(at, field.ty, ExprKind::Field(this, field)));
            }
        }
        match self.lookup(name) {
            Some(Symbol::Variable(variable)) => Ok(self.variable_value(at, variable)),
            Some(Symbol::Broken) => Err(messages::reported(at)),
            Some(Symbol::Type(_)) if Numeric::from_name(self.text(name)).is_some() => {
                Err(messages::type_as_value(at, self.text(name)))
            }
            _ if let Some(value) = self.enumerant(at, name) => value,
            _ if self.in_state => Ok(self.node(at, Scalar::Int, ExprKind::Opaque)),
            Some(Symbol::Functions([_, ..], _)) => Err(messages::not_a_variable(at, self.text(name))),
            Some(Symbol::Type(_)) => Err(messages::type_as_value(at, self.text(name))),
            _ => Err(messages::undeclared(at, self.text(name))),
        }
    }

    fn variable_value(&mut self, at: At, variable: &'a Variable<'a>) -> &'a Expr<'a> {
        let is_fixed = variable.storage.is_static() && variable.modifiers.contains(Modifiers::CONST);
        match variable.initializer.get() {
            Some(&Expr { ty, kind: kind @ ExprKind::Constant(Constant::Integer(_)), .. }) if is_fixed => {
                return self.node(at, ty, kind);
            }
            _ if matches!(variable.storage, Storage::Static | Storage::GroupShared) => self.statics_used.push(variable),
            _ => {}
        }
        self.node(at, variable.ty, ExprKind::Variable(variable))
    }

    fn comma(&mut self, at: At, parts: &[&'a syntax::Expr<'a>]) -> Checked<'a> {
        let parts = self.expressions(parts)?;
        if parts.iter().all(|part| matches!(part.kind, ExprKind::Constant(_))) {
            self.log.warn(messages::suspicious_comma(at));
        }
        Ok(self.node(at, parts[parts.len() - 1].ty, ExprKind::Comma(parts)))
    }

    fn cast(
        &mut self,
        at: At,
        ty: &'a TypeName<'a>,
        dimensions: &[Option<&'a syntax::Expr<'a>>],
        value: &'a syntax::Expr<'a>,
    ) -> Checked<'a> {
        let element = self.type_name(ty)?.ty;
        let ty = self.arrays(at, element, dimensions)?;
        let value = self.expression(value)?;
        if casts(value.ty, ty) { Ok(self.converted(value, ty)) } else { Err(messages::cannot_cast(at, value.ty, ty)) }
    }

    fn construct(&mut self, at: At, ty: &'a TypeName<'a>, arguments: &[&'a syntax::Expr<'a>]) -> Checked<'a> {
        let ty = self.type_name(ty)?.ty;
        let numeric = ty.numeric().ok_or_else(|| messages::constructor_not_numeric(at, ty))?;
        let arguments = self.expressions(arguments)?;
        if let Some(wrong) = arguments.iter().find(|argument| argument.ty.has_objects() || argument.ty == Type::Void) {
            return Err(messages::cannot_convert(wrong.at, wrong.ty, ty));
        }
        let given = arguments.iter().map(|argument| u64::from(argument.ty.components())).sum();
        Ok(match *arguments {
            _ if given != numeric.count().into() => return Err(messages::constructor_size(at, numeric, given)),
            [only @ Expr { kind: ExprKind::Constant(_), .. }] => self.converted(only, ty),
            _ => self.node(at, ty, ExprKind::Compose(arguments)),
        })
    }

    fn member(&mut self, at: At, base: &'a syntax::Expr<'a>, name: Name) -> Checked<'a> {
        let base = self.expression(base)?;
        let text = self.text(name);
        let found = match base.ty {
            Type::Struct(structure) => match structure.field(name) {
                Some(field) => Some(self.node(at, field.ty, ExprKind::Field(base, field))),
                None => self.static_member(at, structure.name, text),
            },
            Type::Numeric(numeric) if text == "Length" => Some(self.integer(at, Scalar::Uint, numeric.count().into())),
            Type::Numeric(numeric) => swizzle(numeric, text).map(|(components, count)| {
                self.node(at, Numeric::lanes(numeric.scalar, count), ExprKind::Swizzle(base, components))
            }),
            Type::Array(array) if text == "Length" => Some(self.integer(at, Scalar::Uint, array.length.into())),
            Type::Object(object) if text == "Length" && object.kind.is_indexable() => {
                let parameter = Parameter { ty: base.ty, direction: Direction::In, role: Role::Plain };
                let kind = ExprKind::Method(Method::Length, self.arena.alloc([Argument { parameter, value: base }]));
                Some(self.node(at, Numeric::lanes(Scalar::Uint, object.kind.dimension().extents()), kind))
            }
            _ => None,
        };
        found.ok_or_else(|| messages::no_member(at, base.ty, text))
    }

    fn static_member(&mut self, at: At, owner: &str, member: &str) -> Option<&'a Expr<'a>> {
        match self.lookup(self.names.find(&format!("{owner}::{member}"))?)? {
            Symbol::Variable(variable) => Some(self.variable_value(at, variable)),
            _ => None,
        }
    }

    fn index(&mut self, at: At, base: &'a syntax::Expr<'a>, index: &'a syntax::Expr<'a>) -> Checked<'a> {
        if let Syntax::Index(&syntax::Expr { kind: Syntax::Member(view, member), at: member_at }, layer) = base.kind
            && let text @ ("mips" | "sample") = self.text(member)
        {
            return self.layered_element(member_at, view, member, text == "mips", [layer, index]);
        }
        let base = self.expression(base)?;
        self.index_value(at, base, index)
    }

    /// `view.mips[layer][address]` or `view.sample[layer][address]`, unless that is a field.
    fn layered_element(
        &mut self,
        at: At,
        view: &'a syntax::Expr<'a>,
        member: Name,
        is_mip: bool,
        [layer, address]: [&'a syntax::Expr<'a>; 2],
    ) -> Checked<'a> {
        let view = self.expression(view)?;
        let has_layers = |kind: ObjectKind| if is_mip { kind.has_mips() } else { kind.dimension().is_multisampled() };
        match view.ty {
            Type::Object(object) if object.kind.is_indexable() && has_layers(object.kind) => {
                let layer = Some(self.subscript(layer, 1)?);
                let address = self.subscript(address, object.kind.dimension().coordinates())?;
                Ok(self.node(at, object.element, ExprKind::Element { view, address, layer }))
            }
            Type::Struct(structure) if let Some(field) = structure.field(member) => {
                let row = self.index_value(at, self.node(at, field.ty, ExprKind::Field(view, field)), layer)?;
                self.index_value(at, row, address)
            }
            ty => Err(messages::no_member(at, ty, self.text(member))),
        }
    }

    fn index_value(&mut self, at: At, base: &'a Expr<'a>, index: &'a syntax::Expr<'a>) -> Checked<'a> {
        let ty = match base.ty {
            Type::Array(array) => array.element,
            Type::Numeric(matrix) if matrix.is_matrix() => Numeric::vector(matrix.scalar, matrix.columns).into(),
            Type::Numeric(vector) if vector.shape == Shape::Vector => vector.scalar.into(),
            Type::Object(object) if object.kind.is_indexable() => {
                let address = self.subscript(index, object.kind.dimension().coordinates())?;
                return Ok(self.node(at, object.element, ExprKind::Element { view: base, address, layer: None }));
            }
            other => return Err(messages::not_indexable(at, other)),
        };
        let index = self.expression(index)?;
        let is_of = |value: &Expr, shape| value.ty.numeric().is_some_and(|numeric| numeric.shape == shape);
        if is_of(base, Shape::Vector) && !is_of(index, Shape::Scalar) {
            return Err(messages::index_type(index.at, index.ty, 1));
        }
        let index = self.address(index, 1)?;
        Ok(self.node(at, ty, ExprKind::Index(base, index)))
    }

    fn subscript(&mut self, syntax: &'a syntax::Expr<'a>, lanes: u8) -> Checked<'a> {
        let index = self.expression(syntax)?;
        self.address(index, lanes)
    }

    fn address(&self, index: &'a Expr<'a>, lanes: u8) -> Checked<'a> {
        if index.ty.numeric().is_none_or(|numeric| numeric.count() != lanes) {
            return Err(messages::index_type(index.at, index.ty, lanes));
        }
        Ok(self.converted(index, Numeric::lanes(Scalar::Uint, lanes).into()))
    }
}

/// The components that `xy`, `rgb`, `_m00_m11` or `_11_22` picks, and how many.
fn swizzle(of: Numeric, text: &str) -> Option<([u8; 4], u8)> {
    let mut components = [0; 4];
    let mut count = 0;
    let mut pick = |row: u8, column: u8| {
        (row < of.rows && column < of.columns).then_some(())?;
        *components.get_mut(count)? = row * of.columns + column;
        count += 1;
        Some(())
    };
    if of.is_matrix() {
        let from_zero = text.starts_with("_m");
        for part in text.strip_prefix('_')?.split('_') {
            match (from_zero, part.as_bytes()) {
                (true, &[b'm', row, column]) => pick(row.wrapping_sub(b'0'), column.wrapping_sub(b'0'))?,
                (false, &[row, column]) => pick(row.wrapping_sub(b'1'), column.wrapping_sub(b'1'))?,
                _ => return None,
            }
        }
    } else {
        let letters = if text.starts_with(['r', 'g', 'b', 'a']) { b"rgba" } else { b"xyzw" };
        text.bytes().try_for_each(|letter| pick(0, letters.iter().position(|&known| known == letter)? as u8))?;
    }
    Some((components, count as u8))
}
