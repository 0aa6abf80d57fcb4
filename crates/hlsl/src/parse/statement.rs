//! Statements.

use super::Parser;
use crate::diagnostics::Result;
use crate::syntax::{Case, Expr, Loop, Statement, StatementKind};
use crate::token::{Keyword, Kind, Sign};

impl<'a> Parser<'a, '_> {
    pub(super) fn block(&mut self) -> Result<&'a [Statement<'a>]> {
        self.require(Sign::OpenBrace)?;
        let statements = self.scoped(|this| this.recovering(|kind| kind == Sign::CloseBrace.into(), Self::statement));
        self.require(Sign::CloseBrace).map(|()| statements)
    }

    fn statement(&mut self) -> Result<Statement<'a>> {
        let attributes = self.attributes()?;
        Ok(Statement { at: self.at(), attributes, kind: self.nested(Self::statement_kind)? })
    }

    fn statement_kind(&mut self) -> Result<StatementKind<'a>> {
        let rule: fn(&mut Self) -> Result<StatementKind<'a>> = match self.peek() {
            Kind::Keyword(Keyword::If) => Self::if_statement,
            Kind::Keyword(Keyword::For) => Self::for_loop,
            Kind::Keyword(Keyword::While) => Self::while_loop,
            Kind::Keyword(Keyword::Do) => Self::do_loop,
            Kind::Keyword(Keyword::Switch) => Self::switch,
            Kind::Keyword(Keyword::Return) => {
                |this| this.optional_expression(Sign::Semicolon).map(StatementKind::Return)
            }
            Kind::Keyword(Keyword::Break) => |this| this.require(Sign::Semicolon).map(|()| StatementKind::Break),
            Kind::Keyword(Keyword::Continue) => |this| this.require(Sign::Semicolon).map(|()| StatementKind::Continue),
            Kind::Keyword(Keyword::Discard) => |this| this.require(Sign::Semicolon).map(|()| StatementKind::Discard),
            Kind::Sign(Sign::OpenBrace) => return self.block().map(StatementKind::Block),
            _ => return self.simple_statement(),
        };
        self.advance();
        rule(self)
    }

    /// A declaration, an expression or nothing, with its `;`.
    fn simple_statement(&mut self) -> Result<StatementKind<'a>> {
        let two_names = self.sees(Kind::Identifier) && self.peek_second().is_word();
        if two_names || self.sees_type_keyword() || self.sees(Keyword::Typedef) {
            return Ok(StatementKind::Declaration(self.arena.alloc(self.declaration()?)));
        }
        Ok(self.optional_expression(Sign::Semicolon)?.map_or(StatementKind::Block(&[]), StatementKind::Expr))
    }

    fn condition(&mut self) -> Result<&'a Expr<'a>> {
        self.require(Sign::OpenParen)?;
        let condition = self.expression()?;
        self.require(Sign::CloseParen).map(|()| condition)
    }

    fn if_statement(&mut self) -> Result<StatementKind<'a>> {
        let branch = |this: &mut Self| Ok(&*this.arena.alloc(this.statement()?));
        let condition = self.condition()?;
        let then = branch(self)?;
        Ok(StatementKind::If { condition, then, otherwise: self.after(Keyword::Else, branch)? })
    }

    fn for_loop(&mut self) -> Result<StatementKind<'a>> {
        self.require(Sign::OpenParen)?;
        let start = Some(Statement { at: self.at(), attributes: &[], kind: self.simple_statement()? });
        let condition = self.optional_expression(Sign::Semicolon)?;
        let step = self.optional_expression(Sign::CloseParen)?;
        let body = self.statement()?;
        Ok(StatementKind::Loop(self.arena.alloc(Loop { start, condition, step, body, tests_first: true })))
    }

    fn while_loop(&mut self) -> Result<StatementKind<'a>> {
        let condition = Some(self.condition()?);
        let body = self.statement()?;
        Ok(StatementKind::Loop(self.arena.alloc(Loop { start: None, condition, step: None, body, tests_first: true })))
    }

    fn do_loop(&mut self) -> Result<StatementKind<'a>> {
        let body = self.statement()?;
        if !self.accept(Keyword::While) {
            return Err(self.unexpected("`while`"));
        }
        let condition = Some(self.condition()?);
        self.require(Sign::Semicolon)?;
        Ok(StatementKind::Loop(self.arena.alloc(Loop { start: None, condition, step: None, body, tests_first: false })))
    }

    fn switch(&mut self) -> Result<StatementKind<'a>> {
        let selector = self.condition()?;
        self.require(Sign::OpenBrace)?;
        if self.sees(Sign::CloseBrace) {
            return Err(self.unexpected("`case` or `default`"));
        }
        Ok(StatementKind::Switch(selector, self.scoped(|this| this.until(Sign::CloseBrace, Self::case))?))
    }

    fn case(&mut self) -> Result<Case<'a>> {
        let at = self.at();
        let value = self.after(Keyword::Case, Self::expression)?;
        if value.is_none() && !self.accept(Keyword::Default) {
            return Err(self.unexpected("`case`, `default` or `}`"));
        }
        self.require(Sign::Colon)?;
        if self.sees(Sign::CloseBrace) {
            return Err(self.unexpected("a statement"));
        }
        let ends =
            |kind| matches!(kind, Kind::Sign(Sign::CloseBrace) | Kind::Keyword(Keyword::Case | Keyword::Default));
        Ok(Case { at, value, body: self.recovering(ends, Self::statement) })
    }
}
