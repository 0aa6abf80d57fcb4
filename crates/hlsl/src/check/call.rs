//! Calls of the source's own functions and methods, and the choice among overloads.

use super::convert::{Cost, implicit_cost};
use super::intrinsic::Match;
use super::scope::Symbol;
use super::{Checked, Checker, messages};
use crate::diagnostics::{At, Result};
use crate::methods::Role;
use crate::names::Name;
use crate::program::{Argument, Direction, Expr, ExprKind, Function, Parameter, Storage, Variable};
use crate::syntax;
use crate::types::{Struct, Type};

#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub function: &'a Function<'a>,
    /// Those that the call gives values for.
    pub parameters: &'a [&'a Variable<'a>],
}

impl<'a> Candidate<'a> {
    /// Whether it has so many parameters, and a default for each further one.
    fn takes_count(self, count: usize) -> bool {
        let omitted = self.parameters.get(count..);
        omitted.is_some_and(|omitted| omitted.iter().all(|parameter| parameter.initializer.get().is_some()))
    }

    /// Fails with the position of the first argument that cannot be passed.
    fn cost(self, arguments: &[&Expr<'a>]) -> Result<Cost, usize> {
        let mut sum: Cost = 0;
        for (position, (&parameter, value)) in self.parameters.iter().zip(arguments).enumerate() {
            sum = sum.saturating_add(argument_cost(parameter.into(), value).ok_or(position)?);
        }
        Ok(sum)
    }
}

impl<'a> From<&'a Function<'a>> for Candidate<'a> {
    fn from(function: &'a Function<'a>) -> Self {
        Self { function, parameters: function.parameters }
    }
}

impl<'a> From<&Variable<'a>> for Parameter<'a> {
    fn from(variable: &Variable<'a>) -> Self {
        Self { ty: variable.ty, direction: Direction::of(variable.modifiers), role: Role::Plain }
    }
}

/// What it costs to pass `value`; `None` if it cannot be passed.
pub(super) fn argument_cost<'a>(parameter: Parameter<'a>, value: &Expr<'a>) -> Option<Cost> {
    let inwards = || implicit_cost(value.ty, parameter.ty);
    let outwards = || implicit_cost(parameter.ty, value.ty);
    match parameter.direction {
        Direction::In => inwards(),
        _ if value.ty.components() != parameter.ty.components() && value.ty.numeric().is_some() => None,
        Direction::Out => outwards(),
        Direction::InOut => inwards().filter(|_| outwards().is_some() || matches!(value.ty, Type::Struct(_))),
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn call(&mut self, at: At, name: Name, arguments: &[&'a syntax::Expr<'a>]) -> Checked<'a> {
        let text = self.text(name);
        let owner = self.enclosing_structure(name);
        if let Some((owner, name)) = self.split_member(name).or(owner.map(|owner| (owner, name)))
            && methods_named(owner, name).next().is_some()
        {
            return self.call_method(at, owner, self.this(at), name, arguments);
        }
        let (overloads, intrinsics) = match self.lookup(name) {
            Some(Symbol::Functions(overloads, intrinsics)) => (overloads, intrinsics),
            Some(Symbol::Broken) => return Err(messages::reported(at)),
            Some(_) => return Err(messages::not_a_function(at, text)),
            None => {
                return self.effect_call(at, text, arguments).unwrap_or_else(|| Err(messages::undeclared(at, text)));
            }
        };
        let arguments = self.expressions(arguments)?;
        let intrinsic = intrinsics.iter().find_map(|signature| Match::of(signature, arguments));
        let own =
            (!overloads.is_empty()).then(|| self.choose(at, text, overloads.iter().map(|&it| it.into()), arguments));
        match (own, intrinsic) {
            (Some(Ok(function)), _) => self.call_function(at, function, None, arguments),
            (_, Some(intrinsic)) => self.call_intrinsic(at, intrinsic, arguments),
            (Some(Err(fault)), None) => Err(fault),
            _ => Err(messages::no_overload(at, text, &describe(arguments))),
        }
    }

    pub(super) fn method_call(
        &mut self,
        at: At,
        object: &'a syntax::Expr<'a>,
        name: Name,
        arguments: &[&'a syntax::Expr<'a>],
    ) -> Checked<'a> {
        let value = self.expression(object)?;
        match value.ty {
            Type::Object(object) => {
                let arguments = self.expressions(arguments)?;
                self.call_object_method(at, value, object, self.text(name), arguments)
            }
            Type::Struct(owner) => {
                let (owner, name) = self.member_scope(owner, name);
                self.call_method(at, owner, Some(value), name, arguments)
            }
            other => Err(messages::no_methods(at, other)),
        }
    }

    fn call_method(
        &mut self,
        at: At,
        owner: &'a Struct<'a>,
        object: Option<&'a Expr<'a>>,
        name: Name,
        arguments: &[&'a syntax::Expr<'a>],
    ) -> Checked<'a> {
        let text = self.text(name);
        let arguments = self.expressions(arguments)?;
        let Some((holder, _)) = methods_named(owner, name).next() else {
            return Err(messages::no_member(at, Type::Struct(owner), text));
        };
        let overloads =
            methods_named(owner, name).filter(|&(other, _)| other == holder).map(|(_, method)| method.into());
        let function = self.choose(at, text, overloads, arguments)?;
        if !function.is_method {
            return self.call_function(at, function, None, arguments);
        }
        let is_derived = |object: &&Expr<'a>| matches!(object.ty, Type::Struct(derived) if derived.is_a(holder));
        let value = object.filter(is_derived).ok_or_else(|| messages::method_without_object(at, function.text))?;
        // Whether the method writes its object may not be known yet.
        if let Some(variable) =
            value.root().filter(|variable| matches!(variable.storage, Storage::Local | Storage::Static))
        {
            self.note_written(variable);
        }
        let parameter = Parameter { ty: Type::Struct(holder), direction: Direction::InOut, role: Role::Plain };
        self.call_function(at, function, Some(Argument { parameter, value }), arguments)
    }

    /// The overload that is nearest to the arguments.
    pub(super) fn choose(
        &self,
        at: At,
        name: &str,
        candidates: impl Iterator<Item = Candidate<'a>>,
        arguments: &[&'a Expr<'a>],
    ) -> Result<&'a Function<'a>> {
        let mut best: Option<(Cost, &Function)> = None;
        let mut is_tied = false;
        let mut count = 0;
        let mut misfit = None;
        for candidate in candidates {
            count += 1;
            if !candidate.takes_count(arguments.len()) {
                continue;
            }
            match (candidate.cost(arguments), best) {
                (Ok(cost), Some((least, _))) if cost >= least => is_tied |= cost == least,
                (Ok(cost), _) => (best, is_tied) = (Some((cost, candidate.function)), false),
                (Err(position), _) => misfit = Some((candidate.parameters[position], arguments[position])),
            }
        }
        match (best, misfit) {
            (Some(_), _) if is_tied => Err(messages::ambiguous_call(at, name, &describe(arguments))),
            (Some((_, function)), _) => Ok(function),
            (None, Some((parameter, value))) if count == 1 => {
                Err(messages::cannot_pass(value.at, value.ty, parameter.name, parameter.ty))
            }
            (None, _) => Err(messages::no_overload(at, name, &describe(arguments))),
        }
    }

    fn call_function(
        &mut self,
        at: At,
        function: &'a Function<'a>,
        object: Option<Argument<'a>>,
        values: &[&'a Expr<'a>],
    ) -> Checked<'a> {
        let values = function.parameters.iter().enumerate().filter_map(|(index, &parameter)| {
            Some((parameter.into(), values.get(index).copied().or(parameter.initializer.get())?))
        });
        let arguments = self.pass(object, values)?;
        self.calls.push(function);
        Ok(self.node(at, function.result, ExprKind::Call(function, arguments)))
    }

    /// The arguments of a call whose values are known to fit.
    pub(super) fn pass(
        &mut self,
        object: Option<Argument<'a>>,
        values: impl Iterator<Item = (Parameter<'a>, &'a Expr<'a>)>,
    ) -> Result<&'a [Argument<'a>]> {
        let (_, most) = values.size_hint();
        let room = most.unwrap_or(0) + usize::from(object.is_some());
        let mut arguments = bumpalo::collections::Vec::with_capacity_in(room, self.arena);
        arguments.extend(object);
        for (parameter, value) in values {
            let value = match parameter.direction {
                Direction::In => self.convert(value, parameter.ty)?,
                _ => self.write_to(value).map(|()| value)?,
            };
            arguments.push(Argument { parameter, value });
        }
        Ok(arguments.into_bump_slice())
    }
}

/// Each with the structure that declares it, the most derived first.
fn methods_named<'a>(owner: &'a Struct<'a>, name: Name) -> impl Iterator<Item = (&'a Struct<'a>, &'a Function<'a>)> {
    let holders = owner.lineage().chain(owner.interfaces.iter().copied());
    let methods = holders.flat_map(|holder| holder.methods.get().iter().map(move |&method| (holder, method)));
    methods.filter(move |(_, method)| method.name == name)
}

/// The arguments' types, for a message.
pub(super) fn describe(arguments: &[&Expr]) -> String {
    arguments.iter().map(|argument| argument.ty.to_string()).collect::<Vec<_>>().join(", ")
}
