//! Statements. A branch on a constant is taken here, so that what it skips is never lowered.

use dxshade_ir::{self as ir, Value};

use super::loops::Next;
use super::{Lowerer, messages};
use crate::diagnostics::{At, Result};
use crate::program::{Case, Expr, ExprKind, Hint, If, Statement, Switch, Variable};

impl<'a> Lowerer<'a, '_> {
    pub(super) fn statements(&mut self, statements: &'a [Statement<'a>]) -> Result<()> {
        self.nested(|this| {
            for statement in statements {
                if !this.b.is_reachable() {
                    break;
                }
                this.statement(statement)?;
                this.located(this.b.check_limits())?;
            }
            Ok(())
        })
    }

    fn statement(&mut self, statement: &'a Statement<'a>) -> Result<()> {
        match *statement {
            Statement::Expr(expression) => self.discard_value(expression)?,
            Statement::Declare(variable) => self.declaration(variable)?,
            Statement::If(statement) => self.if_statement(statement)?,
            Statement::Loop(statement) => self.loop_statement(statement)?,
            Statement::Switch(statement) => self.switch(statement)?,
            Statement::Break => self.exits.on_break.into_iter().for_each(|region| self.b.break_to(region)),
            Statement::Continue => match self.exits.on_continue {
                Some(Next::Iteration(region)) => self.b.continue_to(region),
                Some(Next::EndOfBody(region)) => self.b.break_to(region),
                None => {}
            },
            Statement::Discard(at) => {
                self.locate(at);
                let always = self.b.bool(true);
                self.b.discard(always);
            }
            Statement::Return(at, value) => self.return_statement(at, value)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn declaration(&mut self, variable: &'a Variable<'a>) -> Result<()> {
        self.declare(variable).map(drop)
    }

    #[inline(never)]
    fn return_statement(&mut self, at: At, value: Option<&'a Expr<'a>>) -> Result<()> {
        let Some((region, result)) = self.exits.on_return else { return Ok(()) };
        if let Some(value) = value {
            let start = self.stack.len();
            let home = self.home(result)?;
            self.expression(value)?;
            self.locate(at);
            self.write(&home, start)?;
            self.stack.truncate(start);
        }
        self.b.break_to(region);
        Ok(())
    }

    fn branch_hint(&self, hint: Hint) -> ir::Hint {
        match hint {
            _ if self.settings.profile.lacks_flow() => ir::Hint::Flatten,
            Hint::Keep => ir::Hint::Keep,
            Hint::None => ir::Hint::None,
            Hint::Flatten | Hint::Unroll => ir::Hint::Flatten,
        }
    }

    fn if_statement(&mut self, statement: &'a If<'a>) -> Result<()> {
        let mut condition = self.value(statement.condition)?;
        if self.exits.is_unrolling {
            condition = self.decided(condition);
        }
        // After `if (a) return x; else if (!a) return y;` a function has ended.
        if self.exits.refuted.is_some() && self.b.op(ir::Op::Not, [condition]) == self.exits.refuted {
            condition = self.b.bool(true);
        }
        if let Some(holds) = self.b.as_u32(condition) {
            return self.statements(if holds != 0 { statement.then } else { statement.otherwise });
        }
        self.b.begin_if(condition, self.branch_hint(statement.hint));
        let branch = Value(self.b.code().len() as u32 - 1);
        let outer = std::mem::replace(&mut self.exits.assumed, condition);
        self.statements(statement.then)?;
        self.exits.assumed = outer;
        self.b.begin_else();
        let outer = std::mem::replace(&mut self.exits.refuted, condition);
        self.statements(statement.otherwise)?;
        self.exits.refuted = outer;
        self.b.end();
        if self.settings.profile.is_direct3d9() && !matches!(statement.condition.kind, ExprKind::Binary(..)) {
            self.settle_static_branch(branch, statement.hint);
        }
        Ok(())
    }

    #[inline(never)]
    fn switch(&mut self, statement: &'a Switch<'a>) -> Result<()> {
        let selector = self.value(statement.selector)?;
        // What one case declares is in scope in those after it.
        for inner in statement.cases.iter().flat_map(|case| case.body) {
            if let Statement::Declare(variable) = *inner {
                self.allocate(variable)?;
            }
        }
        let outer = self.exits.on_break;
        if let Some(constant) = self.b.as_u32(selector) {
            self.exits.on_break = Some(self.b.begin_block());
            let cases = || statement.cases.iter();
            let chosen = cases().find(|case| case.values.contains(&constant)).or(cases().find(|case| case.is_default));
            chosen.map_or(Ok(()), |case| self.case(case))?;
        } else if self.settings.profile.has_direct3d9_code() {
            self.switch_by_branches(statement, selector)?;
        } else {
            self.exits.on_break = Some(self.b.begin_switch(selector, self.branch_hint(statement.hint)));
            for case in statement.cases {
                let labels: Vec<u64> = case.values.iter().map(|&value| value.into()).collect();
                self.b.begin_case(&labels, case.is_default);
                self.case(case)?;
            }
        }
        self.exits.on_break = outer;
        self.b.end();
        Ok(())
    }

    /// For the profiles that have no `switch`. Leaves open the block that `break` goes to.
    fn switch_by_branches(&mut self, statement: &'a Switch<'a>, selector: Value) -> Result<()> {
        let block = self.b.begin_block();
        self.exits.on_break = Some(block);
        for case in statement.cases.iter().filter(|case| !case.is_default) {
            let is_chosen = case.values.iter().fold(self.b.bool(false), |so_far, &value| {
                let is_this = self.b.op_int(ir::Op::IEq, selector, value.into());
                self.b.op(ir::Op::Or, [so_far, is_this])
            });
            self.b.begin_if(is_chosen, self.branch_hint(statement.hint));
            self.case(case)?;
            self.b.break_to(block);
            self.b.end();
        }
        statement.cases.iter().find(|case| case.is_default).map_or(Ok(()), |case| self.case(case))
    }

    fn case(&mut self, case: &'a Case<'a>) -> Result<()> {
        self.statements(case.body)?;
        if self.b.is_reachable() && !case.body.is_empty() { Err(messages::case_falls_through(case.at)) } else { Ok(()) }
    }
}
