//! What the compiler of effects asks of a checker that has seen the whole file.

use dxshade_effect::states::Enumerants;

use super::scope::Symbol;
use super::{Checked, Checker, messages};
use crate::diagnostics::{At, Log};
use crate::names::{Name, Names};
use crate::program::{Expr, ExprKind, Program, Variable, total_components};
use crate::syntax::{self, Declaration, Declarator, Modifiers, TypeKind, Word};
use crate::types::{Scalar, Type};

impl<'a> Checker<'a, '_> {
    pub(crate) fn program(&self) -> &Program<'a> {
        &self.program
    }

    pub(crate) fn log(&mut self) -> &mut Log {
        self.log
    }

    pub(crate) fn program_and_log(&mut self) -> (&Program<'a>, &mut Log) {
        (&self.program, self.log)
    }

    pub(crate) fn names(&self) -> &Names<'a> {
        self.names
    }

    pub(crate) fn enter_namespace(&mut self, word: Word) {
        let name = self.qualified_text(word.name);
        self.namespaces.push(name);
    }

    pub(crate) fn leave_namespace(&mut self) {
        self.namespaces.pop();
    }

    pub(crate) fn global(&mut self, name: Name) -> Option<&'a Variable<'a>> {
        if let Some(Symbol::Variable(variable)) = self.lookup(name) { Some(variable) } else { None }
    }

    /// A value, or a list of them in a row, in which names that are not declared may be these enumerants.
    pub(crate) fn state_value(&mut self, syntax: &'a syntax::Expr<'a>, enumerants: Enumerants) -> Checked<'a> {
        self.enumerants = enumerants;
        let parts = self.flattened(syntax);
        self.enumerants = &[];
        let parts = parts?;
        if let syntax::ExprKind::List(_) = syntax.kind { self.list_as_array(syntax.at, parts) } else { Ok(parts[0]) }
    }

    /// An array of the scalar that the parts have in common.
    fn list_as_array(&self, at: At, parts: &'a [&'a Expr<'a>]) -> Checked<'a> {
        if let Some(part) = parts.iter().find(|part| part.ty.has_objects()) {
            return Err(messages::not_numeric(part.at, part.ty));
        }
        let scalars = parts.iter().map(|part| part.ty.numeric().map_or(Scalar::Float, |numeric| numeric.scalar));
        let scalar = scalars.reduce(Scalar::common).ok_or_else(|| messages::array_length(at))?;
        let count = total_components(parts).try_into().unwrap_or(u32::MAX);
        Ok(self.node(at, self.array_of(at, scalar.concrete().into(), count)?, ExprKind::Compose(parts)))
    }

    /// The enumerant of the current state that has this name.
    pub(super) fn enumerant(&self, at: At, name: Name) -> Option<&'a Expr<'a>> {
        let &(_, value) = self.enumerants.iter().find(|(known, _)| known.eq_ignore_ascii_case(self.text(name)))?;
        Some(self.integer(at, Scalar::Int, value.cast_signed().into()))
    }

    /// All components of a value as an array of another scalar.
    pub(crate) fn components_as(&mut self, value: &'a Expr<'a>, scalar: Scalar) -> Checked<'a> {
        let ty = self.array_of(value.at, scalar.into(), value.ty.components())?;
        Ok(self.node(value.at, ty, ExprKind::Compose(self.arena.alloc([value]))))
    }

    /// The value of an annotation, of the annotation's type.
    pub(crate) fn annotation(&mut self, declaration: &'a Declaration<'a>, declarator: &Declarator<'a>) -> Checked<'a> {
        let name = self.text(declarator.name.name);
        let at = declarator.name.at;
        super::variable::forbid(at, name, "an annotation", declaration.ty.modifiers & Modifiers::STATIC)?;
        if let TypeKind::Struct { .. } = declaration.ty.kind {
            return Err(messages::misplaced_modifier(at, "struct", "an annotation"));
        }
        let syntax = declarator.initializer.ok_or_else(|| messages::const_without_value(at, name))?;
        let element = self.type_name(declaration.ty)?.ty;
        let mut ty = self.arrays(at, self.stored_type(element), declarator.dimensions)?;
        if let ([None, ..], Type::Array(array)) = (declarator.dimensions, ty) {
            let given = total_components(self.flattened(syntax)?).try_into().unwrap_or(u32::MAX);
            ty = self.array_of(at, array.element, given / array.element.components().max(1))?;
        }
        self.initializer(name, ty, syntax)
    }
}
