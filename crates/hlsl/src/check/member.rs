//! The ways to reach a part of a value: fields, swizzles and indices.

use super::scope::Symbol;
use super::{Checked, Checker, messages};
use crate::diagnostics::At;
use crate::methods::Method;
use crate::names::Name;
use crate::objects::ObjectKind;
use crate::program::{Argument, Expr, ExprKind, Parameter};
use crate::syntax::{self, ExprKind as Syntax};
use crate::types::{Numeric, Scalar, Shape, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn member(&mut self, at: At, base: &'a syntax::Expr<'a>, name: Name) -> Checked<'a> {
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
                let parameter = Parameter::input(base.ty);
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

    pub(super) fn index(&mut self, at: At, base: &'a syntax::Expr<'a>, index: &'a syntax::Expr<'a>) -> Checked<'a> {
        if let Syntax::Index(&syntax::Expr { kind: Syntax::Member(view, member), at: member_at }, layer) = base.kind
            && matches!(self.text(member), "mips" | "sample")
        {
            return self.layered_element(member_at, view, member, [layer, index]);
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
        [layer, address]: [&'a syntax::Expr<'a>; 2],
    ) -> Checked<'a> {
        let view = self.expression(view)?;
        let is_mip = self.text(member) == "mips";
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
        if row >= of.rows || column >= of.columns {
            return None;
        }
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
