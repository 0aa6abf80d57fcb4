//! Statements. Blocks vanish here, since every name is resolved.

use rustc_hash::FxHashSet;

use super::variable::Clash;
use super::{Checked, Checker, messages};
use crate::diagnostics::{At, Result};
use crate::program::{Attribute, Case, Expr, Hint, If, Loop, Statement, Switch};
use crate::syntax::{self, StatementKind};
use crate::types::{Scalar, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Breakable {
    Loop,
    Switch,
}

type Hints = &'static [(&'static str, Hint)];

const IF_HINTS: Hints = &[("branch", Hint::Keep), ("flatten", Hint::Flatten)];
const SWITCH_HINTS: Hints =
    &[("branch", Hint::Keep), ("flatten", Hint::Flatten), ("forcecase", Hint::Keep), ("call", Hint::Keep)];
const LOOP_HINTS: Hints =
    &[("loop", Hint::Keep), ("fastopt", Hint::Keep), ("unroll", Hint::Unroll), ("allow_uav_condition", Hint::None)];

impl<'a> Checker<'a, '_> {
    /// Checks statements in the current scope.
    pub(super) fn sequence(&mut self, syntax: &'a [syntax::Statement<'a>]) -> &'a [Statement<'a>] {
        let start = self.statements.len();
        syntax.iter().for_each(|statement| self.statement(statement));
        let statements = self.arena.alloc_slice_copy(&self.statements[start..]);
        self.statements.truncate(start);
        statements
    }

    fn branch(&mut self, statements: &'a [syntax::Statement<'a>]) -> &'a [Statement<'a>] {
        self.scoped(|this| this.sequence(statements))
    }

    fn block(&mut self, statements: &'a [syntax::Statement<'a>]) {
        self.scoped(|this| statements.iter().for_each(|statement| this.statement(statement)));
    }

    fn breakable(&mut self, kind: Breakable, statements: &'a [syntax::Statement<'a>]) -> &'a [Statement<'a>] {
        let outer = self.body;
        if let Some(body) = &mut self.body {
            body.innermost = Some(kind);
            body.in_loop |= kind == Breakable::Loop;
        }
        let statements = self.sequence(statements);
        self.body = outer;
        statements
    }

    fn statement(&mut self, syntax: &'a syntax::Statement<'a>) {
        let statement = self.try_statement(syntax);
        let statement = self.report(statement).flatten();
        self.statements.extend(statement);
    }

    fn try_statement(&mut self, syntax: &'a syntax::Statement<'a>) -> Result<Option<Statement<'a>>> {
        let at = syntax.at;
        let attributes = if syntax.attributes.is_empty() { &[] } else { self.attributes(syntax.attributes)? };
        let hint = self.hint(&syntax.kind, attributes)?;
        let (innermost, in_loop) = self.body.map_or((None, false), |body| (body.innermost, body.in_loop));
        Ok(Some(match syntax.kind {
            StatementKind::Declaration(declaration) => return self.declaration(declaration).map(|()| None),
            StatementKind::Block(statements) => {
                self.block(statements);
                return Ok(None);
            }
            StatementKind::Expr(expression) => Statement::Expr(self.expression(expression)?),
            StatementKind::If { condition, then, otherwise } => {
                let condition = self.condition(condition);
                let then = self.branch(std::slice::from_ref(then));
                let otherwise = self.branch(otherwise.map_or(&[], std::slice::from_ref));
                Statement::If(self.arena.alloc(If { hint, condition: condition?, then, otherwise }))
            }
            StatementKind::Loop(syntax) => self.loop_statement(at, hint, attributes, syntax)?,
            StatementKind::Switch(selector, cases) => self.scoped(|this| this.switch(hint, selector, cases))?,
            StatementKind::Break if innermost.is_none() => return Err(messages::stray_break(at)),
            StatementKind::Break => Statement::Break,
            StatementKind::Continue if !in_loop => return Err(messages::stray_continue(at)),
            StatementKind::Continue if innermost == Some(Breakable::Switch) => {
                return Err(messages::continue_in_switch(at));
            }
            StatementKind::Continue => Statement::Continue,
            StatementKind::Discard => Statement::Discard(at),
            StatementKind::Return(value) => self.return_statement(at, value)?,
        }))
    }

    fn hint(&mut self, statement: &StatementKind, attributes: &[Attribute<'a>]) -> Result<Hint> {
        let known = match statement {
            StatementKind::If { .. } => IF_HINTS,
            StatementKind::Switch(..) => SWITCH_HINTS,
            StatementKind::Loop(_) => LOOP_HINTS,
            _ => &[],
        };
        let mut chosen: Option<(&str, Hint)> = None;
        for attribute in attributes {
            // FXC ignores an `unroll` whose count is of another type.
            let suits = |hint| hint != Hint::Unroll || attribute.arguments.first().is_none_or(|it| is_integer(it));
            match (known.iter().find(|&&(name, hint)| name == attribute.name && suits(hint)), chosen) {
                (None, _) => self.log.warn(messages::unknown_attribute(attribute.at, attribute.name)),
                (Some((_, Hint::None)), _) => {}
                (Some(&(name, hint)), Some((other, old))) if hint != old || known != LOOP_HINTS => {
                    return Err(messages::conflicting_attributes(attributes[0].at, other, name));
                }
                (Some(&row), _) => chosen = Some(row),
            }
        }
        Ok(chosen.map_or(Hint::None, |(_, hint)| hint))
    }

    fn condition(&mut self, syntax: &'a syntax::Expr<'a>) -> Checked<'a> {
        let value = self.expression(syntax)?;
        match value.ty.numeric() {
            Some(numeric) if numeric.is_single() => Ok(self.converted(value, Scalar::Bool.into())),
            Some(_) => Err(messages::condition_not_scalar(value.at, value.ty)),
            None => Err(messages::condition_not_numeric(value.at, value.ty)),
        }
    }

    fn loop_statement(
        &mut self,
        at: At,
        hint: Hint,
        attributes: &[Attribute<'a>],
        syntax: &'a syntax::Loop<'a>,
    ) -> Result<Statement<'a>> {
        match &syntax.start {
            Some(syntax::Statement { kind: StatementKind::Declaration(start), .. }) => {
                self.declare_all(start, Clash::Replaces)?
            }
            Some(start) => self.statement(start),
            None => {}
        }
        let first_inner = self.program.variable_count;
        let ((condition, step, body), usage) = self.recording(|this| {
            let condition = syntax.condition.map(|condition| this.condition(condition)).transpose();
            let step = syntax.step.map(|step| this.expression(step)).transpose();
            (condition, step, this.scoped(|this| this.breakable(Breakable::Loop, std::slice::from_ref(&syntax.body))))
        });
        let condition = condition?;
        let step = step?;
        let tests_first = syntax.tests_first;
        let unroll = attributes.iter().find(|attribute| attribute.name == "unroll" && hint == Hint::Unroll);
        let unroll_count =
            unroll.and_then(|it| it.arguments.first()).map(|count| self.converted(count, Scalar::Int.into()));
        Ok(Statement::Loop(self.arena.alloc(Loop {
            at,
            hint,
            unroll_count,
            first_inner,
            condition,
            step,
            body,
            tests_first,
            usage,
        })))
    }

    fn switch(
        &mut self,
        hint: Hint,
        selector: &'a syntax::Expr<'a>,
        labels: &'a [syntax::Case<'a>],
    ) -> Result<Statement<'a>> {
        let selector = self.expression(selector)?;
        let scalar =
            selector.single_scalar().ok_or_else(|| messages::condition_not_scalar(selector.at, selector.ty))?;
        let integer = if scalar.is_unsigned() || scalar.is_float() { Scalar::Uint } else { Scalar::Int };
        let selector = self.converted(selector, integer.into());

        let mut cases = Vec::new();
        let mut seen = FxHashSet::default();
        let mut values = Vec::new();
        let mut is_default = false;
        for label in labels {
            let value = label.value.map(|value| self.case_value(value)).transpose()?;
            if !seen.insert(value) {
                return Err(messages::repeated_case(label.at));
            }
            values.extend(value);
            is_default |= value.is_none();
            if !label.body.is_empty() {
                let body = self.breakable(Breakable::Switch, label.body);
                let is_default = std::mem::take(&mut is_default);
                cases.push(Case { at: label.at, values: self.arena.alloc_slice_copy(&values), is_default, body });
                values.clear();
            }
        }
        Ok(Statement::Switch(self.arena.alloc(Switch { hint, selector, cases: self.arena.alloc_slice_copy(&cases) })))
    }

    fn case_value(&mut self, syntax: &'a syntax::Expr<'a>) -> Result<u32> {
        self.constant_integer(syntax)?.map(|value| value as u32).ok_or_else(|| messages::case_not_constant(syntax.at))
    }

    fn return_statement(&mut self, at: At, value: Option<&'a syntax::Expr<'a>>) -> Result<Statement<'a>> {
        let (name, result) = self.body.map_or(("", Type::Void), |body| (body.function.text, body.function.result));
        let value = match (value.map(|value| self.expression(value)).transpose()?, result) {
            (None, Type::Void) => None,
            (None, _) => return Err(messages::return_needs_value(at, name)),
            (Some(_), Type::Void) => return Err(messages::void_returns_value(at, name)),
            (Some(value), _) => Some(self.convert(value, result)?),
        };
        Ok(Statement::Return(at, value))
    }
}

fn is_integer(value: &Expr) -> bool {
    value.single_scalar().is_some_and(Scalar::is_integer)
}
