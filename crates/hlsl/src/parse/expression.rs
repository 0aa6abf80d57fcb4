//! Expressions, from the loosest operator to the tightest.

use super::{Parser, messages};
use crate::diagnostics::{At, Result};
use crate::limits;
use crate::literal::{float_value, integer_value, unescape};
use crate::syntax::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::token::{Keyword, Kind, Sign};
use crate::types::Scalar;

type Parsed<'a> = Result<&'a Expr<'a>>;

impl<'a> Parser<'a, '_> {
    #[inline]
    fn node(&self, at: At, kind: ExprKind<'a>) -> &'a Expr<'a> {
        self.arena.alloc(Expr { at, kind })
    }

    /// An expression or nothing, and then `closer`.
    pub(super) fn optional_expression(&mut self, closer: Sign) -> Result<Option<&'a Expr<'a>>> {
        let expression = (!self.sees(closer)).then(|| self.expression()).transpose()?;
        self.require(closer).map(|()| expression)
    }

    pub(super) fn expression(&mut self) -> Parsed<'a> {
        let first = self.assignment()?;
        if !self.sees(Sign::Comma) {
            return Ok(first);
        }
        let mut head = Some(first);
        let parts = self.separated(|this| head.take().map_or_else(|| this.assignment(), Ok))?;
        Ok(self.node(first.at, ExprKind::Comma(parts)))
    }

    /// An expression, or a list in braces.
    pub(super) fn initializer(&mut self) -> Parsed<'a> {
        let at = self.at();
        if !self.accept(Sign::OpenBrace) {
            return self.assignment();
        }
        if self.sees(Sign::CloseBrace) {
            return Err(self.unexpected("a value"));
        }
        let items = self.until(Sign::CloseBrace, |this| {
            let item = this.nested(Self::initializer)?;
            if this.sees(Sign::CloseBrace) { Ok(item) } else { this.require(Sign::Comma).map(|()| item) }
        })?;
        Ok(self.node(at, ExprKind::List(items)))
    }

    pub(super) fn arguments(&mut self) -> Result<&'a [&'a Expr<'a>]> {
        self.require(Sign::OpenParen)?;
        let arguments = if self.sees(Sign::CloseParen) { &[] } else { self.separated(Self::assignment)? };
        self.require(Sign::CloseParen).map(|()| arguments)
    }

    /// An expression that ends before a `>`.
    pub(super) fn template_argument(&mut self) -> Parsed<'a> {
        self.nested(|this| this.binary(BinaryOp::Greater.precedence()))
    }

    fn assignment(&mut self) -> Parsed<'a> {
        self.nested(|this| {
            let left = this.binary(0)?;
            let at = this.at();
            if this.accept(Sign::Question) {
                let yes = this.expression()?;
                this.require(Sign::Colon)?;
                let no = this.assignment()?;
                return Ok(this.node(at, ExprKind::Conditional([left, yes, no])));
            }
            let op = BinaryOp::of_assignment(this.peek());
            if op.is_none() && !this.sees(Sign::Equal) {
                return Ok(left);
            }
            this.advance();
            let right = this.assignment()?;
            Ok(this.node(at, ExprKind::Assign(op, left, right)))
        })
    }

    /// The operators that bind tighter than `looser`.
    fn binary(&mut self, looser: u8) -> Parsed<'a> {
        let mut left = if let Kind::Sign(_) = self.peek() { self.unary() } else { self.postfix() }?;
        while let Some(op) = BinaryOp::of(self.peek()).filter(|op| op.precedence() > looser) {
            let at = self.advance().at;
            let right = self.nested(|this| this.binary(op.precedence()))?;
            left = self.node(at, ExprKind::Binary(op, left, right));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<'a> {
        let at = self.at();
        let wrap: fn(&'a Expr<'a>) -> ExprKind<'a> = match self.peek() {
            Kind::Sign(Sign::Plus) => |operand| ExprKind::Unary(UnaryOp::Plus, operand),
            Kind::Sign(Sign::Minus) => |operand| ExprKind::Unary(UnaryOp::Negate, operand),
            Kind::Sign(Sign::Bang) => |operand| ExprKind::Unary(UnaryOp::Not, operand),
            Kind::Sign(Sign::Tilde) => |operand| ExprKind::Unary(UnaryOp::Complement, operand),
            Kind::Sign(Sign::Increment) => |target| ExprKind::Step { op: BinaryOp::Add, target, is_postfix: false },
            Kind::Sign(Sign::Decrement) => {
                |target| ExprKind::Step { op: BinaryOp::Subtract, target, is_postfix: false }
            }
            Kind::Sign(Sign::OpenParen) if self.sees_cast() => return self.cast(),
            _ => return self.postfix(),
        };
        self.advance();
        let operand = self.nested(Self::unary)?;
        Ok(self.node(at, wrap(operand)))
    }

    /// Whether the `(` that comes next opens a cast. `(float2(a, b))` does not.
    fn sees_cast(&mut self) -> bool {
        self.next += 1;
        let starts_type = self.sees_type_keyword() || self.sees(Kind::Identifier) && self.names_type(self.token().name);
        self.next -= 1;
        let ends = |kind: &Kind| matches!(kind, Kind::Sign(Sign::OpenParen | Sign::CloseParen | Sign::OpenBracket));
        let mut ahead = self.tokens[self.next + 1..].iter().map(|token| token.kind);
        starts_type && ahead.find(ends) != Some(Sign::OpenParen.into())
    }

    fn cast(&mut self) -> Parsed<'a> {
        let at = self.advance().at;
        let ty = self.type_name()?;
        let dimensions = self.dimensions()?;
        if dimensions.iter().any(Option::is_none) {
            return Err(self.unexpected("a type whose size is given"));
        }
        self.require(Sign::CloseParen)?;
        let value = self.nested(Self::unary)?;
        Ok(self.node(at, ExprKind::Cast { ty, dimensions, value }))
    }

    fn postfix(&mut self) -> Parsed<'a> {
        let mut value = self.primary()?;
        // Each suffix nests the tree one deeper, although no rule calls itself.
        for _ in self.depth..=limits::NESTING {
            let mut at = self.at();
            let kind = if self.accept(Sign::Dot) {
                let member = self.identifier()?;
                at = member.at;
                match self.sees(Sign::OpenParen) {
                    true => ExprKind::Method(value, member.name, self.arguments()?),
                    false => ExprKind::Member(value, member.name),
                }
            } else if self.accept(Sign::OpenBracket) {
                let index = self.expression()?;
                self.require(Sign::CloseBracket)?;
                ExprKind::Index(value, index)
            } else if self.accept(Sign::Increment) {
                ExprKind::Step { op: BinaryOp::Add, target: value, is_postfix: true }
            } else if self.accept(Sign::Decrement) {
                ExprKind::Step { op: BinaryOp::Subtract, target: value, is_postfix: true }
            } else {
                return Ok(value);
            };
            value = self.node(at, kind);
        }
        Err(messages::too_deep(self.at()))
    }

    fn primary(&mut self) -> Parsed<'a> {
        let at = self.at();
        let token = self.token();
        let is_call = self.peek_second().kind == Sign::OpenParen.into();
        let kind = match token.kind {
            Kind::Identifier if is_call && self.names_type(token.name) => self.constructor()?,
            Kind::Identifier if is_call => self.call()?,
            Kind::Identifier => ExprKind::Name(self.advance().name),
            Kind::Keyword(Keyword::Linear | Keyword::Point) if self.in_state => ExprKind::Name(self.advance().name),
            Kind::Keyword(Keyword::Vector | Keyword::Matrix | Keyword::Unsigned) => self.constructor()?,
            Kind::Sign(Sign::OpenParen) => {
                self.advance();
                let value = self.expression()?;
                return self.require(Sign::CloseParen).map(|()| value);
            }
            Kind::String => self.string(),
            Kind::Integer | Kind::Float => self.literal()?,
            _ if self.accept(Keyword::Compile) => self.compile()?,
            _ if self.accept(Keyword::Asm) => self.assembly()?,
            _ if self.accept(Keyword::SamplerState) || self.accept(Keyword::Stateblock) => {
                ExprKind::States(self.state_block()?)
            }
            _ => self.literal()?,
        };
        Ok(self.node(at, kind))
    }

    fn constructor(&mut self) -> Result<ExprKind<'a>> {
        Ok(ExprKind::Construct(self.type_name()?, self.arguments()?))
    }

    fn call(&mut self) -> Result<ExprKind<'a>> {
        let name = self.advance().name;
        if self.names.text(name) == "CompileShader" {
            return self.compile_shader();
        }
        Ok(ExprKind::Call(name, self.arguments()?))
    }

    /// Adjacent strings, joined.
    fn string(&mut self) -> ExprKind<'a> {
        let mut text = String::new();
        while self.sees(Kind::String) {
            unescape(self.names.text(self.advance().name), &mut text);
        }
        ExprKind::String(self.arena.alloc_str(&text))
    }

    fn literal(&mut self) -> Result<ExprKind<'a>> {
        let text = self.token().text(self.names);
        let is_decimal = text.len() == 1 || !text.starts_with('0');
        let literal = match self.peek() {
            Kind::Integer => match integer_value(text) {
                (value, "") if is_decimal => ExprKind::Integer(value as i64, Scalar::LiteralInt),
                // Hexadecimal and octal numbers are unsigned, however small.
                (value, suffix) if suffix.is_empty() || suffix.contains(['u', 'U']) => {
                    ExprKind::Integer((value as u32).into(), Scalar::Uint)
                }
                (value, _) => ExprKind::Integer((value as i32).into(), Scalar::Int),
            },
            Kind::Float => match float_value(text) {
                (value, "") => ExprKind::Float(value, Scalar::LiteralFloat),
                (value, "f" | "F") => ExprKind::Float(value, Scalar::Float),
                (value, "h" | "H") => ExprKind::Float(value, Scalar::Half),
                (value, _) => ExprKind::Float(value, Scalar::Double),
            },
            Kind::Character => {
                let mut character = String::new();
                unescape(text, &mut character);
                let code = character.chars().next().map_or(0, u32::from);
                ExprKind::Integer(code.into(), Scalar::LiteralInt)
            }
            Kind::Keyword(Keyword::True) => ExprKind::Integer(1, Scalar::Bool),
            Kind::Keyword(Keyword::False) => ExprKind::Integer(0, Scalar::Bool),
            Kind::Keyword(Keyword::Null) => ExprKind::Null,
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance();
        Ok(literal)
    }
}
