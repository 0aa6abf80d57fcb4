//! From the name of a type to the type.

use std::ops::RangeInclusive;

use super::scope::Symbol;
use super::{Checker, messages};
use crate::diagnostics::{At, Fault, Result};
use crate::layout::ROW;
use crate::limits;
use crate::objects::{Family, Object, ObjectKind};
use crate::syntax::{self, Modifiers, StructKind, TypeKind, TypeName};
use crate::types::{Array, Majority, Norm, Numeric, Patch, Scalar, Shape, Struct, Type};

/// A type, with what its name says about the variables that have it.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub ty: Type<'a>,
    pub modifiers: Modifiers,
    /// `ConstantBuffer` or `TextureBuffer`, if `ty` was the argument of one.
    pub wrapper: Option<ObjectKind>,
    /// See [`Variable::alias`](crate::program::Variable::alias).
    pub alias: Option<&'a str>,
}

impl<'a> Declared<'a> {
    pub(super) fn plain(ty: Type<'a>) -> Self {
        Self { ty, modifiers: Modifiers::empty(), wrapper: None, alias: None }
    }
}

const MOST_ELEMENTS: i64 = 65536;

impl<'a> Checker<'a, '_> {
    pub(super) fn type_name(&mut self, syntax: &'a TypeName<'a>) -> Result<Declared<'a>> {
        let mut declared = self.unmodified_type(syntax)?;
        if syntax.modifiers.is_empty() && syntax.default_majority == Majority::Unstated {
            return Ok(declared);
        }
        let stated = declared.modifiers | syntax.modifiers;
        if stated.contains(Modifiers::ROW_MAJOR | Modifiers::COLUMN_MAJOR) {
            return Err(messages::both_majorities(syntax.at));
        }
        declared.modifiers = stated;
        declared.alias.take_if(|_| syntax.modifiers.contains(Modifiers::UNSIGNED));
        declared.ty = match declared.ty {
            Type::Numeric(numeric) => modify(numeric, syntax)?.into(),
            other => {
                // None of those modifiers suits a `bool` either, so this refuses them.
                modify(Numeric::scalar(Scalar::Bool), syntax)?;
                other
            }
        };
        Ok(declared)
    }

    fn unmodified_type(&mut self, syntax: &'a TypeName<'a>) -> Result<Declared<'a>> {
        let at = syntax.at;
        let ty = match syntax.kind {
            TypeKind::Void => Type::Void,
            TypeKind::Named(name) | TypeKind::StructNamed(name) => {
                let wants_struct = matches!(syntax.kind, TypeKind::StructNamed(_));
                let text = self.text(name);
                let is_named = |ty| matches!(ty, Type::Struct(it) if it.name.ends_with(text));
                return match self.lookup(name) {
                    Some(Symbol::Type(declared)) if !wants_struct || is_named(declared.ty) => Ok(*declared),
                    Some(Symbol::Broken) => Err(messages::reported(at)),
                    Some(_) if wants_struct => Err(messages::redefined(at, text)),
                    _ => Err(messages::unknown_type(at, text)),
                };
            }
            TypeKind::Vector(None) => Numeric::vector(Scalar::Float, 4).into(),
            TypeKind::Matrix(None) => Numeric::matrix(Scalar::Float, 4, 4).into(),
            TypeKind::Vector(Some((scalar, length))) => {
                let columns = self.side(length, messages::vector_size_not_constant, messages::vector_size)?;
                Numeric { shape: Shape::Vector, columns, ..self.scalar_type(scalar)? }.into()
            }
            TypeKind::Matrix(Some((scalar, [rows, columns]))) => {
                let mut side = |size| self.side(size, messages::matrix_size_not_constant, messages::matrix_size);
                let rows = side(rows)?;
                let columns = side(columns)?;
                Numeric { shape: Shape::Matrix, rows, columns, ..self.scalar_type(scalar)? }.into()
            }
            TypeKind::Object { kind, element, count } => return self.object_type(at, kind, element, count),
            TypeKind::Struct { kind, name, bases, members } => {
                Type::Struct(self.structure(kind, name, bases, members)?)
            }
        };
        let is_template = matches!(syntax.kind, TypeKind::Vector(Some(_)) | TypeKind::Matrix(Some(_)));
        Ok(Declared { alias: is_template.then_some("<anonymous>"), ..Declared::plain(ty) })
    }

    fn scalar_type(&mut self, syntax: &'a TypeName<'a>) -> Result<Numeric> {
        let numeric = self.type_name(syntax)?.ty.numeric();
        numeric.filter(|numeric| numeric.shape == Shape::Scalar).ok_or_else(|| messages::element_not_scalar(syntax.at))
    }

    /// The lanes of a `vector<…>`, or the rows or columns of a `matrix<…>`.
    fn side(&mut self, size: &'a syntax::Expr<'a>, unknown: fn(At) -> Fault, wrong: fn(At) -> Fault) -> Result<u8> {
        match self.constant_integer(size)? {
            Some(value @ 1..=4) => Ok(value as u8),
            Some(_) => Err(wrong(size.at)),
            None => Err(unknown(size.at)),
        }
    }

    fn object_type(
        &mut self,
        at: At,
        kind: ObjectKind,
        element: Option<&'a TypeName<'a>>,
        count: Option<&'a syntax::Expr<'a>>,
    ) -> Result<Declared<'a>> {
        let Declared { ty: element, alias, .. } = match element {
            Some(element) => self.type_name(element)?,
            None if kind.is_typed() => Declared::plain(Numeric::vector(Scalar::Float, 4).into()),
            None => Declared::plain(Type::Void),
        };
        if kind.takes_element() {
            check_element(at, kind, element)?;
        }
        // FXC takes 0 or -1 for a count of samples that is not stated.
        let least = if kind.is_view() { -1 } else { 1 };
        let count = count.map(|count| self.array_length(count, least..=MOST_ELEMENTS)).transpose()?.unwrap_or(0);
        let patch = |patch| -> Result<_> {
            check_size(at, element, count)?;
            Ok(Declared::plain(Type::Array(self.arena.alloc(Array { element, length: count, patch: Some(patch) }))))
        };
        Ok(match kind {
            ObjectKind::InputPatch => patch(Patch::Input)?,
            ObjectKind::OutputPatch => patch(Patch::Output)?,
            _ if kind.family() == Family::Wrapper => {
                Declared { ty: element, modifiers: Modifiers::CONST, wrapper: Some(kind), alias }
            }
            _ => Declared {
                alias,
                ..Declared::plain(Type::Object(self.arena.alloc(Object { kind, element, samples: count })))
            },
        })
    }

    fn array_length(&mut self, length: &'a syntax::Expr<'a>, allowed: RangeInclusive<i64>) -> Result<u32> {
        match self.constant_integer(length)? {
            Some(value) if allowed.contains(&value) => Ok(value.max(0) as u32),
            Some(_) => Err(messages::array_length(length.at)),
            None => Err(messages::array_length_not_constant(length.at)),
        }
    }

    pub(super) fn array_of(&self, at: At, element: Type<'a>, length: u32) -> Result<Type<'a>> {
        check_size(at, element, length)?;
        Ok(Type::Array(self.arena.alloc(Array { element, length, patch: None })))
    }

    /// Arrays of `element`. An empty outermost dimension gives length 0.
    pub(super) fn arrays(
        &mut self,
        at: At,
        element: Type<'a>,
        dimensions: &[Option<&'a syntax::Expr<'a>>],
    ) -> Result<Type<'a>> {
        dimensions.iter().enumerate().try_rfold(element, |element, (index, dimension)| {
            let length = match dimension {
                Some(length) if element.object().is_some() => self.array_length(length, 1..=u32::MAX.into())?,
                Some(length) => self.array_length(length, 1..=MOST_ELEMENTS)?,
                None if index == 0 => 0,
                None => return Err(messages::inner_dimension_missing(at)),
            };
            self.array_of(at, element, length)
        })
    }

    /// The type of a declarator that must give all its dimensions.
    pub(super) fn sized_type(&mut self, element: Type<'a>, declarator: &syntax::Declarator<'a>) -> Result<Type<'a>> {
        if let [None, ..] = declarator.dimensions {
            return Err(messages::dimension_missing(declarator.name.at, self.text(declarator.name.name)));
        }
        self.arrays(declarator.name.at, element, declarator.dimensions)
    }

    /// The type of a variable or field: the settings give the majority that the source leaves open.
    pub(super) fn stored_type(&self, ty: Type<'a>) -> Type<'a> {
        if self.settings.row_major { self.by_rows(ty) } else { ty }
    }

    fn by_rows(&self, ty: Type<'a>) -> Type<'a> {
        match ty {
            Type::Numeric(numeric) if numeric.majority == Majority::Unstated => {
                Numeric { majority: Majority::Row, ..numeric }.into()
            }
            Type::Array(array) if ty.innermost().numeric().is_some_and(Numeric::is_matrix) => {
                Type::Array(self.arena.alloc(Array { element: self.by_rows(array.element), ..*array }))
            }
            _ => ty,
        }
    }
}

/// Applies the modifiers that are part of a number's type.
fn modify(mut numeric: Numeric, syntax: &TypeName) -> Result<Numeric> {
    for modifier in syntax.modifiers {
        match modifier {
            Modifiers::ROW_MAJOR if numeric.majority == Majority::Column => {
                return Err(messages::both_majorities(syntax.at));
            }
            Modifiers::COLUMN_MAJOR if numeric.majority == Majority::Row => {
                return Err(messages::both_majorities(syntax.at));
            }
            Modifiers::ROW_MAJOR | Modifiers::COLUMN_MAJOR if !numeric.is_matrix() => {
                return Err(messages::majority_without_matrix(syntax.at));
            }
            Modifiers::ROW_MAJOR => numeric.majority = Majority::Row,
            Modifiers::COLUMN_MAJOR => numeric.majority = Majority::Column,
            Modifiers::UNSIGNED if numeric.scalar == Scalar::Int => numeric.scalar = Scalar::Uint,
            Modifiers::UNSIGNED if numeric.scalar == Scalar::Min16Int => numeric.scalar = Scalar::Min16Uint,
            Modifiers::SNORM if numeric.scalar.is_float() => numeric.norm = Norm::Signed,
            Modifiers::UNORM if numeric.scalar.is_float() => numeric.norm = Norm::Unsigned,
            Modifiers::UNSIGNED | Modifiers::SNORM | Modifiers::UNORM => {
                return Err(messages::modifier_for_other_types(syntax.at, &modifier.spelling()));
            }
            _ => {}
        }
    }
    if numeric.is_matrix() && numeric.majority == Majority::Unstated {
        numeric.majority = syntax.default_majority;
    }
    Ok(numeric)
}

fn check_size(at: At, element: Type, length: u32) -> Result<()> {
    // Empty structures count too: they take time to walk.
    let components = u64::from(element.components().max(element.element_count())) * u64::from(length.max(1));
    if components > limits::COMPONENTS || element.depth() >= limits::TYPE_NESTING {
        return Err(messages::type_too_large(at));
    }
    Ok(())
}

fn check_element(at: At, kind: ObjectKind, element: Type) -> Result<()> {
    let is_buffer = matches!(kind, ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer);
    let scalars = if kind.is_typed() && element.components() <= 4 { element.flattened() } else { Vec::new() };
    let bytes: u32 = scalars.iter().filter_map(|ty| ty.numeric()).map(|it| it.scalar.bytes()).sum();
    Err(match element {
        Type::Object(_) => messages::object_as_element(at),
        _ if is_buffer && !matches!(element, Type::Struct(Struct { kind: StructKind::Struct, .. })) => {
            messages::buffer_needs_struct(at)
        }
        _ if element.has_objects() && !is_buffer => messages::element_holds_objects(at),
        _ if element.components() == 0 && (kind.is_view() || is_buffer || element == Type::Void) => {
            messages::empty_element(at)
        }
        Type::Array(_) if kind.is_typed() => messages::typed_element(at),
        _ if kind.is_typed() && (element.components() > 4 || bytes > ROW) => messages::typed_element(at),
        _ if scalars.iter().any(|&ty| ty != scalars[0]) => messages::mixed_element(at),
        _ => return Ok(()),
    })
}
