//! Declarations of variables and type names.

use super::scope::Symbol;
use super::type_name::Declared;
use super::{Checker, messages};
use crate::diagnostics::{At, Fault, Result};
use crate::objects::ObjectKind;
use crate::program::{Expr, Labels, Statement, Storage, Usage, Variable};
use crate::syntax::{Declaration, Declarator, Modifiers, Word};
use crate::types::{Contents, Scalar, Type};

/// What a declaration does to a variable of the same name in the same scope.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Clash {
    IsRefused,
    /// A `for` loop's variables belong to the scope around it, where they may take the place of others.
    Replaces,
}

const LOCAL_VARIABLE: &str = "a local variable";

impl<'a> Checker<'a, '_> {
    pub(super) fn declaration(&mut self, syntax: &'a Declaration<'a>) -> Result<()> {
        self.declare_all(syntax, Clash::IsRefused)
    }

    pub(super) fn declare_all(&mut self, syntax: &'a Declaration<'a>, clash: Clash) -> Result<()> {
        let declared = self.type_name(syntax.ty);
        for declarator in syntax.declarators {
            let word = Word { name: self.qualify(declarator.name.name), ..declarator.name };
            let result = declared.clone().and_then(|declared| match syntax.is_typedef {
                true => self.typedef(declared, word, declarator),
                false => self.variable(declared, word, declarator, clash),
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

    fn variable(&mut self, declared: Declared<'a>, word: Word, syntax: &'a Declarator<'a>, clash: Clash) -> Result<()> {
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
        if let Some(class) = ty.innermost().object().and_then(|object| object.kind.class()) {
            self.check_binding(at, labels, class)?;
        }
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
                self.declare_variable(word, variable, known, clash)?;
                variable
            }
        };
        self.initialize(variable, at, syntax, values)
    }

    /// Gives a variable its initial value, and adds it to the program. `values` are those of its initialiser, if they
    /// have been checked already.
    fn initialize(
        &mut self,
        variable: &'a Variable<'a>,
        at: At,
        syntax: &'a Declarator<'a>,
        values: Option<&'a [&'a Expr<'a>]>,
    ) -> Result<()> {
        let Variable { name, ty, storage, .. } = *variable;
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
        clash: Clash,
    ) -> Result<()> {
        if let Some(Symbol::Variable(known)) = known {
            if clash == Clash::Replaces {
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
            forbid(at, name, LOCAL_VARIABLE, modifiers & global)?;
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
        Modifiers::GROUPSHARED if what == LOCAL_VARIABLE => messages::cannot_be_groupshared,
        other => return messages::misplaced_modifier(at, &other.spelling(), what),
    };
    message(at, name, what)
}
