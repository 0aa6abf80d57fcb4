//! Calls. Arguments are copied in and out, and the body is lowered in place.

use super::objects::Receiver;
use super::place::Place;
use super::{Exits, Lowerer, messages};
use crate::diagnostics::{At, Result};
use crate::program::{Argument, Definition, Direction, Expr, ExprKind, Function, Variable};
use crate::types::Type;

impl<'a> Lowerer<'a, '_> {
    #[inline(never)]
    pub(super) fn call(&mut self, at: At, function: &'a Function<'a>, arguments: &'a [Argument<'a>]) -> Result<()> {
        let (function, object, arguments) = if function.is_method {
            match self.receiver(arguments[0].value)? {
                Receiver::Slot(variable, element) => {
                    return self.call_through(at, variable, element, function, &arguments[1..]);
                }
                Receiver::Object(place) => (own_method(place.ty, function), Some(place), &arguments[1..]),
            }
        } else {
            (function, None, arguments)
        };
        let definition = function.definition.get().ok_or_else(|| messages::no_body(at, function.text))?;
        let first_target = self.targets.len();
        self.enter(definition, arguments, object)?;
        self.run(at, definition, arguments, first_target)
    }

    /// Lowers a function whose parameters have their homes, and pushes its result.
    #[inline]
    pub(super) fn run(
        &mut self,
        at: At,
        definition: &'a Definition<'a>,
        arguments: &[Argument<'a>],
        first_target: usize,
    ) -> Result<()> {
        self.inline(definition)?;
        self.copy_out(definition, arguments, first_target)?;
        self.locate(at);
        self.read_variable(definition.result)
    }

    #[inline(never)]
    pub(super) fn read_variable(&mut self, variable: &'a Variable<'a>) -> Result<()> {
        let home = self.home(variable)?;
        self.read(&home)
    }

    /// Evaluates the arguments and gives the parameters their homes. Leaves the places of outputs on `targets`.
    #[inline(never)]
    fn enter(
        &mut self,
        definition: &'a Definition<'a>,
        arguments: &[Argument<'a>],
        object: Option<Place<'a>>,
    ) -> Result<()> {
        // An argument may call this very function, so no parameter is bound until all are known.
        let mut aliases = Vec::new();
        for (index, (argument, parameter)) in arguments.iter().zip(definition.parameters).enumerate() {
            match argument.parameter.direction {
                Direction::In => aliases.extend(self.pass_in(argument, parameter)?.map(|place| (index, place))),
                _ => self.pass_target(argument)?,
            }
        }
        self.bind_parameters(definition, arguments, aliases, object)
    }

    /// Takes the inputs off the stack. `aliases` has those that are not on it, each with its position.
    pub(super) fn bind_parameters(
        &mut self,
        definition: &'a Definition<'a>,
        arguments: &[Argument<'a>],
        mut aliases: Vec<(usize, Place<'a>)>,
        object: Option<Place<'a>>,
    ) -> Result<()> {
        for (index, (argument, parameter)) in arguments.iter().zip(definition.parameters).enumerate().rev() {
            if let Some((_, place)) = aliases.pop_if(|(aliased, _)| *aliased == index) {
                self.homes.insert(parameter.number, place);
            } else if argument.parameter.direction == Direction::Out {
                self.allocate(parameter)?;
            } else {
                self.define(parameter, self.stack.len() - parameter.ty.components() as usize)?;
            }
        }
        if let Some((this, object)) = definition.this.zip(object) {
            self.homes.insert(this.number, Place { ty: this.ty, ..object });
        }
        Ok(())
    }

    /// Pushes an input, unless the parameter can be another name for where that already is.
    fn pass_in(&mut self, argument: &Argument<'a>, parameter: &Variable<'a>) -> Result<Option<Place<'a>>> {
        let mut value = argument.value;
        if let ExprKind::Convert(array) = value.kind
            && (array.ty.is_unbounded() || value.ty.is_unbounded())
        {
            value = array;
        }
        if !matches!(value.ty, Type::Array(_) | Type::Struct(_)) || !value.is_place() {
            return self.expression(value).map(|()| None);
        }
        let place = self.place(value)?;
        if place.is_immutable() && !parameter.is_written.get() {
            return Ok(Some(place));
        }
        if value.ty.is_unbounded() {
            return Err(messages::read_only(value.at));
        }
        self.spend(value.ty.components() as usize)?;
        self.read(&place)?;
        self.convert(value.ty, parameter.ty);
        Ok(None)
    }

    /// Pushes the inputs of a call, and notes where its outputs go.
    #[inline]
    pub(super) fn pass_all(&mut self, arguments: &[Argument<'a>]) -> Result<()> {
        for argument in arguments {
            match argument.parameter.direction {
                Direction::In => self.expression(argument.value)?,
                _ => self.pass_target(argument)?,
            }
        }
        Ok(())
    }

    /// Notes where an output goes, and pushes its value if it goes in too.
    pub(super) fn pass_target(&mut self, argument: &Argument<'a>) -> Result<()> {
        // Unlike an assignment, an output may pass through a cast to another scalar.
        let is_same_shape = |inner: &Expr| {
            inner.ty.numeric().zip(argument.value.ty.numeric()).is_some_and(|(from, to)| from.of(to.scalar) == to)
        };
        let place = match argument.value.kind {
            ExprKind::Convert(inner) if is_same_shape(inner) => self.target(inner)?,
            _ => self.target(argument.value)?,
        };
        self.targets.push(place);
        if argument.parameter.direction == Direction::InOut {
            self.spend(place.ty.components() as usize)?;
            self.read(&place)?;
            self.convert(place.ty, argument.value.ty);
            self.convert(argument.value.ty, argument.parameter.ty);
        }
        Ok(())
    }

    /// Lowers a function's body. Its parameters have their homes.
    pub(super) fn inline(&mut self, definition: &'a Definition<'a>) -> Result<()> {
        self.allocate(definition.result)?;
        let region = self.b.begin_block();
        let outer = self.exits;
        self.exits = Exits { on_return: Some((region, definition.result)), on_break: None, on_continue: None, ..outer };
        self.statements(definition.body)?;
        if self.b.is_reachable() && definition.result.ty != Type::Void {
            return Err(messages::missing_return(definition.result.at, definition.result.name));
        }
        self.exits = outer;
        self.b.end();
        Ok(())
    }

    #[inline(never)]
    fn copy_out(
        &mut self,
        definition: &'a Definition<'a>,
        arguments: &[Argument<'a>],
        first_target: usize,
    ) -> Result<()> {
        let outputs =
            arguments.iter().zip(definition.parameters).filter(|(it, _)| it.parameter.direction != Direction::In);
        for (index, (argument, parameter)) in outputs.enumerate() {
            let start = self.stack.len();
            self.locate(definition.end);
            self.read_variable(parameter)?;
            if argument.parameter.direction == Direction::Out && self.is_partly_unwritten(start) {
                return Err(messages::output_not_written(parameter.at, definition.result.name, parameter.name));
            }
            self.locate(argument.value.at);
            let ty = if parameter.ty.numeric().is_some() { argument.value.ty } else { parameter.ty };
            self.convert(parameter.ty, ty);
            self.deliver(ty, &self.targets[first_target + index].clone())?;
        }
        self.targets.truncate(first_target);
        Ok(())
    }

    /// Takes a value of type `ty` off the stack, and writes it to an output's place.
    pub(super) fn deliver(&mut self, ty: Type<'a>, target: &Place<'a>) -> Result<()> {
        let start = self.stack.len() - ty.components() as usize;
        // A base structure is written to the start of the one derived from it.
        let is_base = matches!((target.ty, ty), (Type::Struct(derived), Type::Struct(base)) if derived.is_a(base));
        let target = Place { ty: if is_base { ty } else { target.ty }, ..*target };
        self.convert(ty, target.ty);
        self.write(&target, start)?;
        self.stack.truncate(start);
        Ok(())
    }
}

/// The method that an object of this type has for one of an interface.
fn own_method<'a>(ty: Type<'a>, method: &'a Function<'a>) -> &'a Function<'a> {
    match ty {
        Type::Struct(class) if method.definition.get().is_none() => class.implementation(method).unwrap_or(method),
        _ => method,
    }
}
