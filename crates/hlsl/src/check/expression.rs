//! Expressions: each kind goes its way from here. Names, literals, casts and constructors end here too.

use super::convert::casts;
use super::scope::Symbol;
use super::{Checked, Checker, messages};
use crate::diagnostics::{At, Result};
use crate::names::Name;
use crate::objects::ObjectKind;
use crate::program::{Constant, Expr, ExprKind, Storage, Variable, total_components};
use crate::syntax::{self, ExprKind as Syntax, Modifiers, TypeName};
use crate::types::{Numeric, Scalar, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn expressions(&mut self, list: &[&'a syntax::Expr<'a>]) -> Result<&'a [&'a Expr<'a>]> {
        self.map(list, |this, syntax| this.expression(syntax))
    }

    pub(super) fn expression(&mut self, syntax: &'a syntax::Expr<'a>) -> Checked<'a> {
        let at = syntax.at;
        match syntax.kind {
            Syntax::Integer(value, Scalar::LiteralInt) if !self.settings.profile.is_direct3d9() => {
                Ok(self.integer(at, Scalar::LiteralInt, (value as i32).into()))
            }
            Syntax::Integer(value, scalar) => Ok(self.integer(at, scalar, value)),
            Syntax::Float(value, scalar) => Ok(self.node(at, scalar, ExprKind::Constant(Constant::Float(value)))),
            Syntax::String(text) => Ok(self.node(at, self.plain_object(ObjectKind::String), ExprKind::String(text))),
            Syntax::Null => Ok(self.node(at, Type::Null, ExprKind::Opaque)),
            Syntax::Name(name) => self.name(at, name),
            Syntax::Unary(op, operand) => self.unary(at, op, operand),
            Syntax::Step { op, target, is_postfix } => self.step(at, op, target, is_postfix),
            Syntax::Binary(..) => self.binary_chain(syntax),
            Syntax::Assign(op, target, value) => self.assignment(at, op, target, value),
            Syntax::Conditional(ref operands) => self.conditional(at, operands),
            Syntax::Comma(parts) => self.comma(at, parts),
            Syntax::Cast { ty, dimensions, value } => self.cast(at, ty, dimensions, value),
            Syntax::Construct(ty, arguments) => self.construct(at, ty, arguments),
            Syntax::Call(name, arguments) => self.call(at, name, arguments),
            Syntax::Method(object, name, arguments) => self.method_call(at, object, name, arguments),
            Syntax::Member(base, name) => self.member(at, base, name),
            Syntax::Index(base, index) => self.index(at, base, index),
            Syntax::Compile { profile, function, arguments } => self.compile(profile, function, arguments),
            Syntax::List(_) | Syntax::Asm(_) => self.effect_object(at, ObjectKind::Stateblock),
            Syntax::States(states) => {
                states.iter().try_for_each(|state| self.state(state))?;
                self.effect_object(at, ObjectKind::Stateblock)
            }
        }
    }

    pub(crate) fn integer(&self, at: At, scalar: Scalar, value: i64) -> &'a Expr<'a> {
        self.node(at, scalar, ExprKind::Constant(Constant::Integer(value)))
    }

    /// The object of the method that is being checked.
    pub(super) fn this(&self, at: At) -> Option<&'a Expr<'a>> {
        self.body?.this.map(|this| self.node(at, this.ty, ExprKind::Variable(this)))
    }

    fn name(&mut self, at: At, name: Name) -> Checked<'a> {
        if let Some(owner) = self.enclosing_structure(name) {
            let (holder, member) = self.member_scope(owner, name);
            if let Some((field, this)) = holder.field(member).zip(self.this(at)) {
                return Ok(self.node(at, field.ty, ExprKind::Field(this, field)));
            }
        }
        match self.lookup(name) {
            Some(Symbol::Variable(variable)) => Ok(self.variable_value(at, variable)),
            Some(Symbol::Broken) => Err(messages::reported(at)),
            Some(Symbol::Type(_)) if Numeric::from_name(self.text(name)).is_some() => {
                Err(messages::type_as_value(at, self.text(name)))
            }
            _ if let Some(value) = self.enumerant(at, name) => Ok(value),
            _ if self.in_state => Ok(self.node(at, Scalar::Int, ExprKind::Opaque)),
            Some(Symbol::Functions([_, ..], _)) => Err(messages::not_a_variable(at, self.text(name))),
            Some(Symbol::Type(_)) => Err(messages::type_as_value(at, self.text(name))),
            _ => Err(messages::undeclared(at, self.text(name))),
        }
    }

    /// A `static const` integer is its value at once, so that it folds here.
    pub(super) fn variable_value(&mut self, at: At, variable: &'a Variable<'a>) -> &'a Expr<'a> {
        let is_fixed = variable.storage.is_static() && variable.modifiers.contains(Modifiers::CONST);
        match variable.initializer.get() {
            Some(&Expr { ty, kind: kind @ ExprKind::Constant(Constant::Integer(_)), .. }) if is_fixed => {
                return self.node(at, ty, kind);
            }
            _ if matches!(variable.storage, Storage::Static | Storage::GroupShared) => self.statics_used.push(variable),
            _ => {}
        }
        self.node(at, variable.ty, ExprKind::Variable(variable))
    }

    fn comma(&mut self, at: At, parts: &[&'a syntax::Expr<'a>]) -> Checked<'a> {
        let parts = self.expressions(parts)?;
        if parts.iter().all(|part| matches!(part.kind, ExprKind::Constant(_))) {
            self.log.warn(messages::suspicious_comma(at));
        }
        Ok(self.node(at, parts[parts.len() - 1].ty, ExprKind::Comma(parts)))
    }

    fn cast(
        &mut self,
        at: At,
        ty: &'a TypeName<'a>,
        dimensions: &[Option<&'a syntax::Expr<'a>>],
        value: &'a syntax::Expr<'a>,
    ) -> Checked<'a> {
        let element = self.type_name(ty)?.ty;
        let ty = self.arrays(at, element, dimensions)?;
        let value = self.expression(value)?;
        if casts(value.ty, ty) { Ok(self.converted(value, ty)) } else { Err(messages::cannot_cast(at, value.ty, ty)) }
    }

    fn construct(&mut self, at: At, ty: &'a TypeName<'a>, arguments: &[&'a syntax::Expr<'a>]) -> Checked<'a> {
        let ty = self.type_name(ty)?.ty;
        let numeric = ty.numeric().ok_or_else(|| messages::constructor_not_numeric(at, ty))?;
        let arguments = self.expressions(arguments)?;
        if let Some(wrong) = arguments.iter().find(|argument| argument.ty.has_objects() || argument.ty == Type::Void) {
            return Err(messages::cannot_convert(wrong.at, wrong.ty, ty));
        }
        let given = total_components(arguments);
        Ok(match *arguments {
            _ if given != numeric.count().into() => return Err(messages::constructor_size(at, numeric, given)),
            [only @ Expr { kind: ExprKind::Constant(_), .. }] => self.converted(only, ty),
            _ => self.node(at, ty, ExprKind::Compose(arguments)),
        })
    }
}
