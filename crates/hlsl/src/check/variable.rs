//! Declarations of variables and type names, and initialisers.

use super::scope::Symbol;
use super::type_name::Declared;
use super::{Checked, Checker, messages};
use crate::diagnostics::{At, Fault, Result};
use crate::objects::{Family, ObjectKind};
use crate::program::{Expr, ExprKind, Labels, Statement, Storage, Usage, Variable};
use crate::syntax::{self, Declaration, Declarator, Modifiers, Word};
use crate::types::{Contents, Scalar, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn declaration(&mut self, syntax: &'a Declaration<'a>) -> Result<()> {
        self.declare_all(syntax, false)
    }

    /// A `for` loop's variables belong to the scope around it, where they may take the place of others.
    pub(super) fn declare_all(&mut self, syntax: &'a Declaration<'a>, starts_loop: bool) -> Result<()> {
        let declared = self.type_name(syntax.ty);
        for declarator in syntax.declarators {
            let word = Word { name: self.qualify(declarator.name.name), ..declarator.name };
            let result = declared.clone().and_then(|declared| match syntax.is_typedef {
                true => self.typedef(declared, word, declarator),
                false => self.variable(declared, word, declarator, starts_loop),
            });
            if self.report(result).is_none() && self.declared_here(word.name).is_none() {
                self.bind(word.name, Symbol::Broken);
            }
        }
        declared.map(drop)
    }

    fn typedef(&mut self, declared: Declared<'a>, word: Word, declarator: &Declarator<'a>) -> Result<()> {
        let ty = self.sized_type(declared.ty, declarator)?;
        let is_renamed = matches!(ty, Type::Numeric(_) | Type::Struct(_)) && declared.wrapper.is_none();
        let alias = if is_renamed { Some(self.text(word.name)) } else { declared.alias };
        self.declare(word, Symbol::Type(self.arena.alloc(Declared { ty, alias, ..declared })))
    }

    pub(super) fn new_variable(
        &mut self,
        name: &'a str,
        at: At,
        Declared { ty, modifiers, alias, .. }: Declared<'a>,
        storage: Storage<'a>,
        labels: Labels<'a>,
    ) -> &'a Variable<'a> {
        let number = self.program.variable_count;
        self.program.variable_count += 1;
        let (initializer, usage, is_written) = Default::default();
        self.arena.alloc(Variable {
            number,
            name,
            at,
            ty,
            alias,
            modifiers,
            storage,
            labels,
            initializer,
            usage,
            is_written,
        })
    }

    fn variable(
        &mut self,
        declared: Declared<'a>,
        word: Word,
        syntax: &'a Declarator<'a>,
        starts_loop: bool,
    ) -> Result<()> {
        let name = self.text(word.name);
        let at = word.at;
        let storage = self.storage(word, declared)?;
        let mut ty = self.arrays(at, self.stored_type(declared.ty), syntax.dimensions)?;
        let mut values = None;
        if let ([None, ..], Type::Array(array)) = (syntax.dimensions, ty) {
            let length;
            (length, values) = self.implicit_length(word, array.element, storage, syntax.initializer)?;
            ty = self.array_of(at, array.element, length)?;
        }
        self.check_modifiers(at, ty, declared.modifiers)?;
        self.check_variable_type(word, ty, storage, declared.modifiers)?;
        let is_in_buffer = matches!(storage, Storage::Uniform(Some(_)));
        let labels = self.labels(syntax.labels, is_in_buffer.then_some(ty))?;
        self.check_binding(at, labels, ty.innermost().object().and_then(|object| object.kind.class()))?;
        if self.body.is_some() && !syntax.annotations.is_empty() {
            return Err(messages::local_annotations(at, name));
        }
        self.annotations(syntax.annotations)?;
        self.state_blocks(word, ty, syntax.state_blocks)?;

        let variable = match self.declared_here(word.name) {
            // The definition of a structure's static member.
            Some(Symbol::Variable(member))
                if member.ty == ty
                    && member.initializer.get().is_none()
                    && self.split_member(syntax.name.name).is_some() =>
            {
                self.program.globals.retain(|global| global.number != member.number);
                member
            }
            known => {
                let variable = self.new_variable(name, at, Declared { ty, ..declared }, storage, labels);
                self.declare_variable(word, variable, known, starts_loop)?;
                variable
            }
        };
        let initial_value = |this: &mut Self| match (values, syntax.initializer) {
            (Some(values), _) => this.compose_initializer(name, at, ty, values).map(Some),
            (None, initializer) => initializer.map(|syntax| this.initializer(name, ty, syntax)).transpose(),
        };
        let is_local = storage.is_local();
        let (value, usage) =
            if is_local { (initial_value(self), Usage::default()) } else { self.recording(initial_value) };
        variable.initializer.set(value?);
        self.check_initializer(variable)?;
        if is_local {
            self.statements.push(Statement::Declare(variable));
        } else {
            self.statics_used.extend(usage.statics);
            variable.usage.set(usage);
            self.program.globals.push(variable);
        }
        Ok(())
    }

    fn declare_variable(
        &mut self,
        word: Word,
        variable: &'a Variable<'a>,
        known: Option<Symbol>,
        starts_loop: bool,
    ) -> Result<()> {
        if let Some(Symbol::Variable(known)) = known {
            if starts_loop {
                self.log.warn(messages::loop_variable_hides(word.at, variable.name));
                self.bind(word.name, Symbol::Variable(variable));
                return Ok(());
            } else if self.body.is_some_and(|body| body.function.parameters.iter().any(|it| it.number == known.number))
            {
                return Err(messages::parameter_redefined(word.at, variable.name));
            }
        }
        self.declare(word, Symbol::Variable(variable))
    }

    fn storage(&self, word: Word, Declared { modifiers, wrapper, .. }: Declared) -> Result<Storage<'a>> {
        let name = self.text(word.name);
        let at = word.at;
        let is_static = modifiers.contains(Modifiers::STATIC);
        forbid(at, name, "a variable", modifiers & (Modifiers::INOUT | Modifiers::PRIMITIVE))?;
        if self.body.is_some() {
            let global = Modifiers::UNIFORM | Modifiers::EXTERN | Modifiers::SHARED | Modifiers::GROUPSHARED;
            forbid(at, name, "a local variable", modifiers & global)?;
            return Ok(if is_static { Storage::Static } else { Storage::Local });
        }
        if modifiers.intersects(Modifiers::UNIFORM | Modifiers::EXTERN) {
            forbid(at, name, "a uniform", modifiers & (Modifiers::STATIC | Modifiers::GROUPSHARED))?;
        }
        Ok(match wrapper {
            _ if modifiers.contains(Modifiers::GROUPSHARED) => Storage::GroupShared,
            _ if is_static => Storage::Static,
            Some(kind) => Storage::Buffer { is_texture: kind == ObjectKind::TextureBuffer },
            None => Storage::Uniform(self.buffer),
        })
    }

    pub(super) fn check_modifiers(&self, at: At, ty: Type, modifiers: Modifiers) -> Result<()> {
        let is_unordered = || ty.innermost().object().is_some_and(|object| object.kind.is_writable());
        if modifiers.contains(Modifiers::GLOBALLYCOHERENT) && !is_unordered() {
            return Err(messages::coherent_without_uav(at));
        }
        let interpolation = modifiers & Modifiers::INTERPOLATION;
        if interpolation.contains(Modifiers::NOINTERPOLATION) && interpolation != Modifiers::NOINTERPOLATION {
            return Err(messages::interpolation_conflict(at));
        }
        Ok(())
    }

    fn check_variable_type(&self, word: Word, ty: Type, storage: Storage, modifiers: Modifiers) -> Result<()> {
        let name = self.text(word.name);
        let at = word.at;
        let contents = ty.contents();
        let profile = self.settings.profile;
        let is_global = self.body.is_none();
        let is_half = ty.numeric().is_some_and(|numeric| numeric.scalar == Scalar::Half);
        Err(match storage {
            _ if is_half && is_global && !self.settings.backwards_compatible => messages::half_global(at, name),
            Storage::Uniform(_) if ty.is_structure_with_objects() && !profile.at_least(5, 0) => {
                messages::object_in_structure(at, name, profile)
            }
            Storage::Uniform(_) if ty.is_all_streams() => messages::global_stream(at, name),
            Storage::Static
                if contents.contains(Contents::NUMBERS | Contents::OBJECTS)
                    && !modifiers.contains(Modifiers::CONST) =>
            {
                messages::mixed_static(at, name)
            }
            _ => return Ok(()),
        })
    }

    fn check_initializer(&mut self, variable: &'a Variable<'a>) -> Result<()> {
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
            (Storage::Static, Some(value)) if self.body.is_some() && super::constant::reads_local(value) => {
                Err(messages::static_from_local(value.at, variable.name))
            }
            _ => Ok(()),
        }
    }

    /// The length of an array that is declared with `[]`, and the values that give it.
    fn implicit_length(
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
            let may_be_unbounded = is_resource && self.settings.profile.at_least(5, 1);
            return if may_be_unbounded { Ok((0, None)) } else { Err(messages::length_without_values(at, name)) };
        };
        let values = self.flattened(initializer)?;
        match values.iter().map(|value| u64::from(value.ty.components())).sum::<u64>() {
            0 => Err(messages::array_length(at)),
            count if count % u64::from(size) != 0 => Err(messages::ragged_values(at, name)),
            count => Ok((u32::try_from(count / u64::from(size)).unwrap_or(u32::MAX), Some(values))),
        }
    }

    pub(super) fn initializer(&mut self, name: &str, ty: Type<'a>, syntax: &'a syntax::Expr<'a>) -> Checked<'a> {
        if let syntax::ExprKind::List(_) = syntax.kind {
            let values = self.flattened(syntax)?;
            return self.compose_initializer(name, syntax.at, ty, values);
        }
        let value = self.expression(syntax)?;
        match value.kind {
            ExprKind::Opaque
                if matches!(syntax.kind, syntax::ExprKind::States(_))
                    && ty.has_objects()
                    && !ty.object().is_some_and(|it| it.kind.is_view()) =>
            {
                Ok(self.node(value.at, ty, ExprKind::Opaque))
            }
            _ => self.convert(value, ty),
        }
    }

    /// The values in nested braces, which mean nothing.
    pub(super) fn flattened(&mut self, syntax: &'a syntax::Expr<'a>) -> Result<&'a [&'a Expr<'a>]> {
        let mut values = Vec::new();
        let mut pending = vec![syntax];
        while let Some(next) = pending.pop() {
            match next.kind {
                syntax::ExprKind::List(items) => pending.extend(items.iter().rev()),
                _ => values.push(self.expression(next)?),
            }
        }
        Ok(self.arena.alloc_slice_copy(&values))
    }

    fn compose_initializer(&mut self, name: &str, at: At, ty: Type<'a>, values: &'a [&'a Expr<'a>]) -> Checked<'a> {
        let values = match ty.innermost() {
            interface if interface.interface().is_some() => self.map(values, |this, value| match value.ty {
                Type::Struct(_) => this.convert(value, interface),
                _ => Ok(*value),
            })?,
            _ => values,
        };
        let given: u64 = values.iter().map(|value| u64::from(value.ty.components())).sum();
        if given != ty.components().into() {
            return Err(messages::initializer_size(at, name, ty.components(), given));
        }
        if ty.has_objects() || values.iter().any(|value| value.ty.has_objects()) {
            let mut wanted = Vec::new();
            let mut parts = Vec::new();
            ty.flatten(&mut wanted);
            values.iter().for_each(|value| value.ty.flatten(&mut parts));
            // FXC lets anything stand for an object of an effect, and the reverse.
            let is_effect = |ty: Type| ty.object().is_some_and(|object| object.kind.family() == Family::Effect);
            let fits = |from: Type<'a>, to: Type<'a>| {
                super::convert::casts_component(from, to) || is_effect(from) || is_effect(to)
            };
            if let Some((&from, &to)) = parts.iter().zip(&wanted).find(|&(&from, &to)| !fits(from, to)) {
                return Err(messages::cannot_convert(at, from, to));
            }
        }
        Ok(self.node(at, ty, ExprKind::Compose(values)))
    }
}

/// Refuses the first of these modifiers, if there is one.
pub(super) fn forbid(at: At, name: &str, what: &str, modifiers: Modifiers) -> Result<()> {
    if modifiers.is_empty() { Ok(()) } else { Err(forbidden(at, name, what, modifiers)) }
}

#[cold]
fn forbidden(at: At, name: &str, what: &str, modifiers: Modifiers) -> Fault {
    let message = match modifiers.iter().next().unwrap_or_default() {
        Modifiers::CONST => messages::cannot_be_const,
        Modifiers::STATIC => messages::cannot_be_static,
        Modifiers::UNIFORM => messages::cannot_be_uniform,
        Modifiers::EXTERN => messages::cannot_be_extern,
        Modifiers::SHARED => messages::cannot_be_shared,
        Modifiers::GROUPSHARED if what == "a local variable" => messages::cannot_be_groupshared,
        other => return messages::misplaced_modifier(at, &other.spelling(), what),
    };
    message(at, name, what)
}
