//! Initial values. Braces only list components, so `{ a, { b } }` fits any type with as many as `a` and `b` have.

use super::constant::reads_local;
use super::convert::converts;
use super::{Checked, Checker, messages};
use crate::diagnostics::{At, Result};
use crate::objects::Family;
use crate::program::{Expr, ExprKind, Storage, Variable, total_components};
use crate::syntax::{self, Modifiers, Word};
use crate::types::Type;

impl<'a> Checker<'a, '_> {
    pub(super) fn initializer(&mut self, name: &str, ty: Type<'a>, syntax: &'a syntax::Expr<'a>) -> Checked<'a> {
        if let syntax::ExprKind::List(_) = syntax.kind {
            let values = self.flattened(syntax)?;
            return self.compose_initializer(name, syntax.at, ty, values);
        }
        let value = self.expression(syntax)?;
        // A block of states fits any object but a view.
        let is_view = ty.object().is_some_and(|it| it.kind.is_view());
        if matches!(syntax.kind, syntax::ExprKind::States(_)) && ty.has_objects() && !is_view {
            return Ok(self.node(value.at, ty, ExprKind::Opaque));
        }
        self.convert(value, ty)
    }

    /// The values in nested braces.
    pub(super) fn flattened(&mut self, syntax: &'a syntax::Expr<'a>) -> Result<&'a [&'a Expr<'a>]> {
        let values = syntax.leaves().map(|leaf| self.expression(leaf)).collect::<Result<Vec<_>>>()?;
        Ok(self.arena.alloc_slice_copy(&values))
    }

    pub(super) fn compose_initializer(
        &mut self,
        name: &str,
        at: At,
        ty: Type<'a>,
        values: &'a [&'a Expr<'a>],
    ) -> Checked<'a> {
        let values = match ty.innermost() {
            interface if interface.interface().is_some() => self.map(values, |this, value| match value.ty {
                Type::Struct(_) => this.convert(value, interface),
                _ => Ok(*value),
            })?,
            _ => values,
        };
        let given = total_components(values);
        if given != ty.components().into() {
            return Err(messages::initializer_size(at, name, ty.components(), given));
        }
        if ty.has_objects() || values.iter().any(|value| value.ty.has_objects()) {
            check_components(at, values, ty)?;
        }
        Ok(self.node(at, ty, ExprKind::Compose(values)))
    }

    /// The length of an array that is declared with `[]`, and the values that give it.
    pub(super) fn implicit_length(
        &mut self,
        word: Word,
        element: Type<'a>,
        storage: Storage,
        initializer: Option<&'a syntax::Expr<'a>>,
    ) -> Result<(u32, Option<&'a [&'a Expr<'a>]>)> {
        let name = self.text(word.name);
        let at = word.at;
        let size = element.components();
        if size == 0 {
            return Err(messages::array_length(at));
        }
        let Some(initializer) = initializer else {
            let is_resource = match storage {
                Storage::Uniform(_) => element.innermost().object().is_some_and(|it| it.kind.class().is_some()),
                other => matches!(other, Storage::Buffer { .. }),
            };
            let may_be_unbounded = is_resource && self.settings.profile.has_ranges();
            return if may_be_unbounded { Ok((0, None)) } else { Err(messages::length_without_values(at, name)) };
        };
        let values = self.flattened(initializer)?;
        match total_components(values) {
            0 => Err(messages::array_length(at)),
            count if count % u64::from(size) != 0 => Err(messages::ragged_values(at, name)),
            count => Ok((u32::try_from(count / u64::from(size)).unwrap_or(u32::MAX), Some(values))),
        }
    }

    pub(super) fn check_initializer(&mut self, variable: &'a Variable<'a>) -> Result<()> {
        let is_const = variable.modifiers.contains(Modifiers::CONST);
        match (variable.storage, variable.initializer.get()) {
            (Storage::Local, None) if is_const || variable.ty.patch().is_some() => {
                Err(messages::const_without_value(variable.at, variable.name))
            }
            (Storage::Static, None) if is_const && variable.ty.has_objects() => {
                Err(messages::const_without_value(variable.at, variable.name))
            }
            (Storage::Uniform(_) | Storage::Buffer { .. }, Some(default)) => {
                self.require_literal(variable.name, default).map(drop)
            }
            (Storage::Static, Some(value)) if self.body.is_some() && reads_local(value) => {
                Err(messages::static_from_local(value.at, variable.name))
            }
            _ => Ok(()),
        }
    }
}

/// Refuses a value for a type if a component does not convert.
fn check_components<'a>(at: At, values: &[&Expr<'a>], ty: Type<'a>) -> Result<()> {
    // FXC lets anything stand for an object of an effect, and the reverse.
    let is_effect = |ty: Type| ty.object().is_some_and(|object| object.kind.family() == Family::Effect);
    for (from, to) in values.iter().flat_map(|value| value.ty.flattened()).zip(ty.flattened()) {
        if !converts(from, to) && !is_effect(from) && !is_effect(to) {
            return Err(messages::cannot_convert(at, from, to));
        }
    }
    Ok(())
}
