//! Declarations and definitions of functions and methods.

use std::cell::Cell;

use super::scope::Symbol;
use super::type_name::Declared;
use super::variable::forbid;
use super::{Body, Checker, messages};
use crate::diagnostics::Result;
use crate::names::Name;
use crate::program::{Attribute, Definition, Direction, Function, Labels, Storage, Variable};
use crate::syntax::{self, Modifiers};
use crate::types::{Contents, Struct, Type};

/// A function, and the variables of the declaration that was just read.
#[derive(Clone, Copy)]
pub(super) struct Heading<'a> {
    function: &'a Function<'a>,
    parameters: &'a [&'a Variable<'a>],
    result: &'a Variable<'a>,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn function(&mut self, syntax: &'a syntax::Function<'a>) -> Result<()> {
        if let Some((owner, name)) = self.split_member(syntax.name.name) {
            return self.within(owner.name, |this| {
                let known = owner.methods.get().len();
                let heading = this.declare_method(owner, name, syntax)?;
                if owner.methods.get().len() > known {
                    return Err(messages::method_not_declared(syntax.name.at, heading.function.text));
                }
                this.define(heading, Some(owner), syntax)
            });
        }
        let name = self.qualify(syntax.name.name);
        let (overloads, intrinsics) = match self.declared_here(name) {
            Some(Symbol::Functions(overloads, intrinsics)) => (overloads, intrinsics),
            None | Some(Symbol::Broken) => (&[][..], &[][..]),
            Some(_) => return Err(messages::redefined(syntax.name.at, self.text(name))),
        };
        let declared = self.heading(name, self.text(name), false, overloads, syntax);
        let (heading, all) = declared.inspect_err(|_| self.bind(name, Symbol::Broken))?;
        if all.len() > overloads.len() {
            self.program.functions.push(heading.function);
            self.bind(name, Symbol::Functions(all, intrinsics));
        }
        self.define(heading, None, syntax)
    }

    pub(super) fn declare_method(
        &mut self,
        owner: &'a Struct<'a>,
        name: Name,
        syntax: &'a syntax::Function<'a>,
    ) -> Result<Heading<'a>> {
        let text = self.arena.alloc_str(&format!("{}::{}", owner.name, self.text(name)));
        let is_method = !syntax.result.modifiers.contains(Modifiers::STATIC);
        let (heading, all) = self.heading(name, text, is_method, owner.methods.get(), syntax)?;
        owner.methods.set(all);
        Ok(heading)
    }

    /// Finds the declared function among `known`, or adds it. Returns all of them too.
    fn heading(
        &mut self,
        name: Name,
        text: &'a str,
        is_method: bool,
        known: &'a [&'a Function<'a>],
        syntax: &'a syntax::Function<'a>,
    ) -> Result<(Heading<'a>, &'a [&'a Function<'a>])> {
        let at = syntax.name.at;
        let declared = self.type_name(syntax.result)?;
        let storage = Modifiers::UNIFORM | Modifiers::EXTERN | Modifiers::GROUPSHARED | Modifiers::INOUT;
        forbid(at, text, "a function", declared.modifiers & storage)?;
        let labels = self.labels(syntax.labels, None)?;
        if declared.ty == Type::Void && labels.semantic.is_some() {
            return Err(messages::void_with_semantic(at, text));
        }
        if declared.wrapper.is_some() && syntax.body.is_some() {
            return Err(messages::buffer_as_result(syntax.body.and_then(<[_]>::last).map_or(at, |last| last.at)));
        }
        let ty = self.stored_type(declared.ty);
        let result = self.new_variable(text, at, Declared { ty, ..declared }, Storage::Local, labels);
        let parameters = self.map(syntax.parameters, Self::parameter)?;
        let has_default = |parameter: &&&Variable| parameter.initializer.get().is_some();
        if let Some(bare) = parameters.iter().skip_while(|it| !has_default(it)).find(|it| !has_default(it)) {
            return Err(messages::default_missing(bare.at, bare.name));
        }
        let attributes = self.attributes(syntax.attributes)?;

        if let Some(&function) = known.iter().find(|known| known.name == name && known.takes(parameters)) {
            if function.result != ty {
                return Err(messages::result_differs(at, text));
            } else if let Some(late) = parameters.iter().find(has_default) {
                return Err(messages::late_default(late.at, late.name));
            }
            return Ok((Heading { function, parameters, result }, known));
        }
        let definition = Cell::new(None);
        let function =
            &*self.arena.alloc(Function { name, text, at, result: ty, parameters, is_method, attributes, definition });
        let all = self.arena.alloc_slice_fill_with(known.len() + 1, |index| *known.get(index).unwrap_or(&function));
        Ok((Heading { function, parameters, result }, all))
    }

    fn parameter(&mut self, syntax: &syntax::Parameter<'a>) -> Result<&'a Variable<'a>> {
        let declarator = &syntax.declarator;
        let declared = self.type_name(syntax.ty)?;
        let name = self.text(declarator.name.name);
        let at = declarator.name.at;
        let modifiers = declared.modifiers;
        forbid(at, name, "a parameter", modifiers & (Modifiers::STATIC | Modifiers::EXTERN | Modifiers::GROUPSHARED))?;
        let direction = Direction::of(modifiers);
        if declared.ty == Type::Void {
            return Err(messages::void_variable(at, name));
        } else if direction != Direction::In && modifiers.contains(Modifiers::UNIFORM) {
            return Err(messages::uniform_output(at, name));
        } else if direction == Direction::Out && modifiers.contains(Modifiers::CONST) {
            return Err(messages::const_output(at, name));
        } else if direction != Direction::InOut && declared.ty.object().is_some_and(|it| it.kind.is_stream()) {
            return Err(messages::stream_not_inout(at, name));
        }
        let ty = match declarator.dimensions {
            [None, ..] if declared.ty.has_objects() && self.settings.profile.at_least(5, 1) => {
                self.arrays(at, declared.ty, declarator.dimensions)?
            }
            _ => self.sized_type(self.stored_type(declared.ty), declarator)?,
        };
        let labels = self.labels(declarator.labels, None)?;
        self.check_modifiers(at, ty, modifiers)?;
        let variable = self.new_variable(name, at, Declared { ty, ..declared }, Storage::Local, labels);
        if let Some(default) = declarator.initializer {
            if direction != Direction::In {
                return Err(messages::output_with_default(at, name));
            } else if ty.contents().contains(Contents::OBJECTS) {
                return Err(messages::default_not_allowed(at, name));
            }
            let default = self.initializer(name, ty, default)?;
            variable.initializer.set(Some(self.require_literal(name, default)?));
        }
        Ok(variable)
    }

    pub(super) fn attributes(&mut self, attributes: &[syntax::Attribute<'a>]) -> Result<&'a [Attribute<'a>]> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.map(attributes, |this, attribute| {
            let name = this.text(attribute.name.name);
            let at = attribute.name.at;
            if !seen.insert(attribute.name.name) {
                return Err(messages::repeated_attribute(
                    attributes.iter().find(|it| it.name.name == attribute.name.name).map_or(at, |it| it.name.at),
                    name,
                ));
            }
            let writes = this.written.len();
            let arguments = this.expressions(attribute.arguments)?;
            Ok(Attribute { name, at, arguments, has_side_effects: this.written.len() > writes })
        })
    }

    pub(super) fn define(
        &mut self,
        Heading { function, parameters, result }: Heading<'a>,
        owner: Option<&'a Struct<'a>>,
        syntax: &'a syntax::Function<'a>,
    ) -> Result<()> {
        let Some(statements) = syntax.body else { return Ok(()) };
        if function.definition.get().is_some() {
            return Err(messages::redefined(syntax.name.at, function.text));
        }
        let this = owner.filter(|_| function.is_method).map(|owner| {
            let declared = Declared { modifiers: Modifiers::INOUT, ..Declared::plain(Type::Struct(owner)) };
            self.new_variable("this", function.at, declared, Storage::Local, Labels::default())
        });
        let outer = self.body.replace(Body { function, owner, this, innermost: None, in_loop: false });
        let (body, usage) = self.recording(|checker| {
            checker.scoped(|checker| {
                if let Some(this) = this {
                    let name = checker.names.intern("this");
                    checker.bind(name, Symbol::Variable(this));
                }
                for (&variable, parameter) in parameters.iter().zip(syntax.parameters) {
                    let declared = checker.declare(parameter.declarator.name, Symbol::Variable(variable));
                    checker.report(declared);
                }
                checker.collect(|checker| statements.iter().for_each(|statement| checker.statement(statement)))
            })
        });
        self.body = outer;
        function.definition.set(Some(self.arena.alloc(Definition {
            this,
            parameters,
            result,
            body,
            usage,
            end: syntax.end,
        })));
        Ok(())
    }
}
