//! The expression of an `#if`. FXC computes it on unsigned 32-bit numbers, and knows no `%`, `~` or shifts.

use super::{Failure, Preprocessor, messages};
use crate::limits;
use crate::literal::integer_value;
use crate::syntax::BinaryOp;
use crate::token::{Kind, Sign, Token};

impl Preprocessor<'_, '_> {
    pub(super) fn condition(&mut self) -> Result<bool, Failure> {
        // Directives are read only when nothing is pending, so the line can take that place.
        while self.pending.last().is_none_or(|last| last.kind != Kind::EndOfLine) {
            let token = self.next_on_line();
            self.pending.push(token);
        }
        self.pending.reverse();
        let value = self.choice().and_then(|value| self.expect(Kind::EndOfLine, "an operator").map(|()| value));
        // After a fault, macros may be left in the middle of their expansions.
        while let Some(token) = self.pending.pop() {
            self.set_expanding(token.name, false);
        }
        Ok(value? != 0)
    }

    fn peek_expanded(&mut self) -> Token {
        let token = self.next_expanded();
        self.pending.push(token);
        token
    }

    fn expect(&mut self, kind: impl Into<Kind>, wanted: &str) -> Result<(), Failure> {
        let token = self.next_expanded();
        if token.kind == kind.into() { Ok(()) } else { Err(self.unexpected(token, wanted)) }
    }

    fn nested(&mut self, cause: Token, rule: fn(&mut Self) -> Result<u32, Failure>) -> Result<u32, Failure> {
        if self.depth == limits::NESTING {
            return Err((messages::too_deep(self.at()), cause));
        }
        self.depth += 1;
        let value = rule(self);
        self.depth -= 1;
        value
    }

    fn choice(&mut self) -> Result<u32, Failure> {
        let condition = self.operation(0)?;
        if self.peek_expanded().kind != Sign::Question.into() {
            return Ok(condition);
        }
        let question = self.next_raw();
        let yes = self.nested(question, Self::choice)?;
        self.expect(Sign::Colon, "`:`")?;
        let no = self.nested(question, Self::choice)?;
        Ok(if condition != 0 { yes } else { no })
    }

    fn operation(&mut self, looser: u8) -> Result<u32, Failure> {
        use BinaryOp::*;
        let mut left = self.operand()?;
        while let Some(op) = BinaryOp::of(self.peek_expanded().kind).filter(|op| op.precedence() > looser) {
            let sign = self.next_raw();
            let right = self.operation(op.precedence())?;
            left = match op {
                Add => left.wrapping_add(right),
                Subtract => left.wrapping_sub(right),
                Multiply => left.wrapping_mul(right),
                Divide => left.checked_div(right).ok_or_else(|| (messages::division_by_zero(self.at()), sign))?,
                BitAnd => left & right,
                BitOr => left | right,
                BitXor => left ^ right,
                And => (left != 0 && right != 0).into(),
                Or => (left != 0 || right != 0).into(),
                Remainder | ShiftLeft | ShiftRight => return Err(self.unexpected(sign, "an operator that `#if` knows")),
                comparison => comparison.holds(Some(left.cmp(&right))).into(),
            };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<u32, Failure> {
        let token = self.next_expanded();
        Ok(match token.kind {
            Kind::Integer => integer_value(self.text(token)).0 as u32,
            Kind::Character => self.text(token).as_bytes()[1].into(),
            Kind::Sign(Sign::Plus) => self.nested(token, Self::operand)?,
            Kind::Sign(Sign::Minus) => self.nested(token, Self::operand)?.wrapping_neg(),
            Kind::Sign(Sign::Bang) => (self.nested(token, Self::operand)? == 0).into(),
            Kind::Sign(Sign::OpenParen) => {
                let value = self.nested(token, Self::choice)?;
                self.expect(Sign::CloseParen, "`)`")?;
                value
            }
            _ if self.text(token) == "defined" => self.defined()?.into(),
            _ if token.is_word() => 0,
            _ => return Err(self.unexpected(token, "a number or a name")),
        })
    }

    fn defined(&mut self) -> Result<bool, Failure> {
        let first = self.next_raw();
        let bracketed = first.kind == Sign::OpenParen.into();
        let name = if bracketed { self.next_raw() } else { first };
        if !name.is_word() {
            return Err(self.unexpected(name, "a name"));
        }
        if bracketed {
            self.expect(Sign::CloseParen, "`)`")?;
        }
        Ok(self.macros[name.name].is_some())
    }
}
