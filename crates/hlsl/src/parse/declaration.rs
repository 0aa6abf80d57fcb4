//! Declarations of variables, types, functions, buffers and namespaces.

use super::Parser;
use crate::diagnostics::{At, Result};
use crate::names::Name;
use crate::syntax::{
    Attribute, Buffer, Declaration, Declarator, Expr, Function, Item, Label, Parameter, TypeKind, TypeName, Word,
};
use crate::token::{Keyword, Kind, Sign};

impl<'a> Parser<'a, '_> {
    pub(super) fn item(&mut self) -> Result<Item<'a>> {
        use Keyword::*;
        let is_buffer = matches!(self.peek_second().kind, Kind::Keyword(Cbuffer | Tbuffer));
        let token = self.token();
        if is_buffer && matches!(token.text(self.names), "shared" | "single") && !self.names_type(token.name) {
            self.advance();
            return self.nested(|this| this.buffer(Some(token.name))).map(Item::Buffer);
        }
        Ok(match self.peek() {
            Kind::Keyword(Cbuffer | Tbuffer) => Item::Buffer(self.nested(|this| this.buffer(None))?),
            Kind::Keyword(Technique | Technique10 | Technique11) => {
                Item::Technique(self.arena.alloc(self.technique()?))
            }
            Kind::Keyword(Fxgroup) => Item::Group(self.arena.alloc(self.group(Self::grouped_technique)?)),
            Kind::Keyword(Typedef) => Item::Declaration(self.arena.alloc(self.declaration()?)),
            Kind::Keyword(Namespace) => {
                self.advance();
                Item::Namespace(self.identifier()?, self.nested(Self::braced_items)?)
            }
            _ => {
                let attributes = self.attributes()?;
                let ty = self.type_name()?;
                if self.peek_second().kind == Sign::OpenParen.into() || !attributes.is_empty() {
                    Item::Function(self.function(attributes, ty)?)
                } else {
                    Item::Declaration(self.arena.alloc(self.declarators(ty, false)?))
                }
            }
        })
    }

    pub(super) fn braced_items(&mut self) -> Result<&'a [Item<'a>]> {
        self.require(Sign::OpenBrace)?;
        let items = self.recovering(|kind| kind == Sign::CloseBrace.into(), Self::item);
        self.require(Sign::CloseBrace).map(|()| items)
    }

    fn buffer(&mut self, sharing: Option<Name>) -> Result<&'a Buffer<'a>> {
        let is_texture = self.sees(Keyword::Tbuffer);
        let at = self.advance().at;
        let name = if self.sees(Kind::Identifier) { self.advance() } else { Word { name: Name::EMPTY, at } };
        let labels = self.labels()?;
        let annotations = self.annotations()?;
        Ok(self.arena.alloc(Buffer { sharing, is_texture, name, labels, annotations, items: self.braced_items()? }))
    }

    fn function(&mut self, attributes: &'a [Attribute<'a>], result: &'a TypeName<'a>) -> Result<&'a Function<'a>> {
        let name = self.identifier()?;
        self.require(Sign::OpenParen)?;
        if self.sees(Keyword::Void) && self.peek_second().kind == Sign::CloseParen.into() {
            self.advance();
        }
        self.scoped(|this| {
            let parameter =
                |this: &mut Self| Ok(Parameter { ty: this.type_name()?, declarator: this.declarator(false)? });
            let parameters = if this.sees(Sign::CloseParen) { &[] } else { this.separated(parameter)? };
            this.require(Sign::CloseParen)?;
            let labels = this.labels()?;
            this.annotations()?;
            let body = if this.accept(Sign::Semicolon) { None } else { Some(this.block()?) };
            let end = At(this.at().0 - 1);
            Ok(&*this.arena.alloc(Function { attributes, result, name, parameters, labels, body, end }))
        })
    }

    pub(super) fn attributes(&mut self) -> Result<&'a [Attribute<'a>]> {
        self.repeat(|this| {
            this.after(Sign::OpenBracket, |this| {
                let name = this.any_word()?;
                let has_arguments = this.sees(Sign::OpenParen);
                let arguments = if has_arguments { this.arguments()? } else { &[] };
                if has_arguments && arguments.is_empty() {
                    return Err(this.unexpected("an argument"));
                }
                this.require(Sign::CloseBracket).map(|()| Attribute { name, arguments })
            })
        })
    }

    /// A declaration of variables or type names, with its `;`.
    pub(super) fn declaration(&mut self) -> Result<Declaration<'a>> {
        let is_typedef = self.accept(Keyword::Typedef);
        let ty = self.type_name()?;
        self.declarators(ty, is_typedef)
    }

    fn declarators(&mut self, ty: &'a TypeName<'a>, is_typedef: bool) -> Result<Declaration<'a>> {
        let names_struct = matches!(ty.kind, TypeKind::Struct { name, .. } if name.name != Name::EMPTY);
        let declarators = if names_struct && self.sees(Sign::Semicolon) {
            &[]
        } else {
            self.separated(|this| this.declarator(is_typedef))?
        };
        self.require(Sign::Semicolon)?;
        Ok(Declaration { is_typedef, ty, declarators })
    }

    fn declarator(&mut self, is_type: bool) -> Result<Declarator<'a>> {
        let name = self.identifier()?;
        let dimensions = self.dimensions()?;
        self.declare(name.name, is_type);
        let labels = self.labels()?;
        let annotations = self.annotations()?;
        let initializer = self.after(Sign::Equal, Self::initializer)?;
        let state_blocks = if initializer.is_none() && self.sees(Sign::OpenBrace) { self.state_blocks()? } else { &[] };
        Ok(Declarator { name, dimensions, labels, annotations, initializer, state_blocks })
    }

    pub(super) fn dimensions(&mut self) -> Result<&'a [Option<&'a Expr<'a>>]> {
        self.repeat(|this| this.after(Sign::OpenBracket, |this| this.optional_expression(Sign::CloseBracket)))
    }

    fn labels(&mut self) -> Result<&'a [Label<'a>]> {
        self.repeat(|this| this.after(Sign::Colon, Self::label))
    }

    fn label(&mut self) -> Result<Label<'a>> {
        let label = if self.accept(Keyword::Register) {
            self.require(Sign::OpenParen)?;
            self.register()?
        } else if self.accept(Keyword::Packoffset) {
            self.require(Sign::OpenParen)?;
            Label::PackOffset { row: self.identifier()?, lane: self.after(Sign::Dot, Self::identifier)? }
        } else if let Kind::Object(_) = self.peek() {
            return Ok(Label::Semantic(self.advance()));
        } else {
            return self.identifier().map(Label::Semantic);
        };
        self.require(Sign::CloseParen).map(|()| label)
    }

    fn register(&mut self) -> Result<Label<'a>> {
        let is_space =
            |this: &Self| this.peek_second().text(this.names).get(..5).is_some_and(|s| s.eq_ignore_ascii_case("space"));
        let subscripted = |this: &mut Self| -> Result<_> {
            let word = this.identifier()?;
            Ok((word, this.after(Sign::OpenBracket, |this| this.optional_expression(Sign::CloseBracket))?.flatten()))
        };
        let mut profile = None;
        let (mut slot, mut offset) = subscripted(self)?;
        if !is_space(self) && self.accept(Sign::Comma) {
            let second = subscripted(self)?;
            // With a subscript, the first word is no profile to FXC, but a register of a kind that nothing has.
            if offset.is_none() {
                (profile, (slot, offset)) = (Some(slot), second);
            }
        }
        Ok(Label::Register { profile, slot, offset, space: self.after(Sign::Comma, Self::identifier)? })
    }
}
