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
        let result = self.result_variable(text, syntax)?;
        let parameters = self.map(syntax.parameters, Self::parameter)?;
        let with_defaults =
            parameters.iter().position(|it| has_default(it)).map_or(&[][..], |first| &parameters[first..]);
        if let Some(bare) = with_defaults.iter().find(|it| !has_default(it)) {
            return Err(messages::default_missing(bare.at, bare.name));
        }
        let attributes = self.attributes(syntax.attributes)?;

        if let Some(&function) = known.iter().find(|known| known.name == name && known.takes(parameters)) {
            if function.result != result.ty {
                return Err(messages::result_differs(at, text));
            } else if let Some(late) = with_defaults.first() {
                return Err(messages::late_default(late.at, late.name));
            }
            return Ok((Heading { function, parameters, result }, known));
        }
        let definition = Cell::new(None);
        let function = Function { name, text, at, result: result.ty, parameters, is_method, attributes, definition };
        let function = &*self.arena.alloc(function);
        let all = self.arena.alloc_slice_fill_with(known.len() + 1, |index| *known.get(index).unwrap_or(&function));
        Ok((Heading { function, parameters, result }, all))
    }

    fn result_variable(&mut self, name: &'a str, syntax: &'a syntax::Function<'a>) -> Result<&'a Variable<'a>> {
        let at = syntax.name.at;
        let declared = self.type_name(syntax.result)?;
        let storage = Modifiers::UNIFORM | Modifiers::EXTERN | Modifiers::GROUPSHARED | Modifiers::INOUT;
        forbid(at, name, "a function", declared.modifiers & storage)?;
        let labels = self.labels(syntax.labels, None)?;
        if declared.ty == Type::Void && labels.semantic.is_some() {
            return Err(messages::void_with_semantic(at, name));
        }
        if declared.wrapper.is_some()
            && let Some(body) = syntax.body
        {
            return Err(messages::buffer_as_result(body.last().map_or(at, |last| last.at)));
        }
        let ty = self.stored_type(declared.ty);
        Ok(self.new_variable(name, at, Declared { ty, ..declared }, Storage::Local, labels))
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
            [None, ..] if declared.ty.has_objects() && self.settings.profile.has_ranges() => {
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
            let name = match this.text(attribute.name.name) {
                // The spelling of Direct3D 10's samples. No other attribute has a second one.
                "MaxVertexCount" => "maxvertexcount",
                other => other,
            };
            let at = attribute.name.at;
            if !seen.insert(attribute.name.name) {
                let first = attributes.iter().find(|it| it.name.name == attribute.name.name).unwrap_or(attribute);
                return Err(messages::repeated_attribute(first.name.at, name));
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
                checker.declare_parameters(this, parameters, syntax.parameters);
                checker.sequence(statements)
            })
        });
        self.body = outer;
        let definition = Definition { this, parameters, result, body, usage, end: syntax.end };
        function.definition.set(Some(self.arena.alloc(definition)));
        Ok(())
    }

    fn declare_parameters(
        &mut self,
        this: Option<&'a Variable<'a>>,
        variables: &[&'a Variable<'a>],
        syntax: &[syntax::Parameter],
    ) {
        if let Some(this) = this {
            let name = self.names.intern("this");
            self.bind(name, Symbol::Variable(this));
        }
        for (&variable, parameter) in variables.iter().zip(syntax) {
            let declared = self.declare(parameter.declarator.name, Symbol::Variable(variable));
            self.report(declared);
        }
    }
}

fn has_default(parameter: &Variable) -> bool {
    parameter.initializer.get().is_some()
}
