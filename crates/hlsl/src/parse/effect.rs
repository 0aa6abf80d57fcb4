//! The syntax of effects: annotations, state blocks, techniques and shader objects.

use super::Parser;
use crate::diagnostics::Result;
use crate::literal::integer_value;
use crate::syntax::{Declaration, Expr, ExprKind, Group, Pass, State, Technique};
use crate::token::{Keyword, Kind, Sign};

impl<'a> Parser<'a, '_> {
    pub(super) fn annotations(&mut self) -> Result<&'a [Declaration<'a>]> {
        let list = |this: &mut Self| this.scoped(|this| this.until(Sign::Greater, Self::declaration));
        Ok(self.after(Sign::Less, |this| this.nested(list))?.unwrap_or_default())
    }

    /// `keyword name <annotations> { members }`
    pub(super) fn group<T>(&mut self, member: fn(&mut Self) -> Result<T>) -> Result<Group<'a, T>> {
        let keyword = self.advance();
        let name = self.sees(Kind::Identifier).then(|| self.advance());
        let annotations = self.annotations()?;
        self.require(Sign::OpenBrace)?;
        let members = self.until(Sign::CloseBrace, member)?;
        self.accept(Sign::Semicolon);
        Ok(Group { keyword, name, annotations, members })
    }

    pub(super) fn technique(&mut self) -> Result<Technique<'a>> {
        match self.peek() {
            Kind::Keyword(Keyword::Technique | Keyword::Technique10 | Keyword::Technique11) => self.group(Self::pass),
            _ => Err(self.unexpected("a technique")),
        }
    }

    /// Direct3D 9's techniques cannot be in a group.
    pub(super) fn grouped_technique(&mut self) -> Result<Technique<'a>> {
        if self.sees(Keyword::Technique) {
            Err(self.unexpected("`technique10` or `technique11`"))
        } else {
            self.technique()
        }
    }

    fn pass(&mut self) -> Result<Pass<'a>> {
        if self.sees(Keyword::Pass) { self.group(Self::state) } else { Err(self.unexpected("`pass`")) }
    }

    /// `{ states }` or `{ { states }, { states } }`
    pub(super) fn state_blocks(&mut self) -> Result<&'a [&'a [State<'a>]]> {
        if self.peek_second().kind != Sign::OpenBrace.into() {
            return Ok(self.arena.alloc([self.state_block()?]));
        }
        self.advance();
        let blocks = self.separated(Self::state_block)?;
        self.require(Sign::CloseBrace).map(|()| blocks)
    }

    pub(super) fn state_block(&mut self) -> Result<&'a [State<'a>]> {
        self.require(Sign::OpenBrace)?;
        self.until(Sign::CloseBrace, Self::state)
    }

    fn state(&mut self) -> Result<State<'a>> {
        let outer = std::mem::replace(&mut self.in_state, true);
        let state = self.state_without_end();
        self.in_state = outer;
        state.and_then(|state| self.require(Sign::Semicolon).map(|()| state))
    }

    fn state_without_end(&mut self) -> Result<State<'a>> {
        let name = self.any_word()?;
        if self.sees(Sign::OpenParen) {
            return Ok(State::Call { name, arguments: self.arguments()? });
        }
        let index = self.after(Sign::OpenBracket, |this| {
            let index = this.token().text(this.names);
            if !this.accept(Kind::Integer) {
                return Err(this.unexpected("an integer"));
            }
            this.require(Sign::CloseBracket).map(|()| integer_value(index).0 as u32)
        })?;
        self.require(Sign::Equal)?;
        Ok(State::Assign { name, index, value: self.state_value()? })
    }

    fn state_value(&mut self) -> Result<&'a Expr<'a>> {
        if !self.accept(Sign::Less) {
            return self.initializer();
        }
        let value = self.template_argument()?;
        self.require(Sign::Greater).map(|()| value)
    }

    /// What follows `compile`: `ps_2_0 f(…)`.
    pub(super) fn compile(&mut self) -> Result<ExprKind<'a>> {
        Ok(ExprKind::Compile {
            profile: self.identifier()?,
            function: self.identifier()?,
            arguments: self.arguments()?,
        })
    }

    /// What follows `CompileShader`: `(ps_4_0, f(…))`.
    pub(super) fn compile_shader(&mut self) -> Result<ExprKind<'a>> {
        self.require(Sign::OpenParen)?;
        let profile = self.identifier()?;
        self.require(Sign::Comma)?;
        let kind = ExprKind::Compile { profile, function: self.identifier()?, arguments: self.arguments()? };
        self.require(Sign::CloseParen).map(|()| kind)
    }

    /// What follows `asm`.
    pub(super) fn assembly(&mut self) -> Result<ExprKind<'a>> {
        self.require(Sign::OpenBrace)?;
        let start = self.at();
        while !self.sees(Sign::CloseBrace) && !self.sees(Kind::End) {
            self.advance();
        }
        let end = self.at();
        self.require(Sign::CloseBrace).map(|()| ExprKind::Asm(start..end))
    }
}
