//! Types, with the modifiers before them.

use super::{Parser, messages};
use crate::diagnostics::Result;
use crate::names::Name;
use crate::objects::ObjectKind;
use crate::syntax::{Expr, Modifiers, StructKind, TypeKind, TypeName, Word};
use crate::token::{Keyword, Kind, Sign};
use crate::types::Majority;

impl<'a> Parser<'a, '_> {
    /// The modifier that comes next, if one does.
    pub(super) fn modifier(&self) -> Option<Modifiers> {
        Some(match self.peek() {
            Kind::Keyword(keyword) => match keyword {
                Keyword::Const => Modifiers::CONST,
                Keyword::Static => Modifiers::STATIC,
                Keyword::Uniform => Modifiers::UNIFORM,
                Keyword::Extern => Modifiers::EXTERN,
                Keyword::Volatile => Modifiers::VOLATILE,
                Keyword::Shared => Modifiers::SHARED,
                Keyword::Groupshared => Modifiers::GROUPSHARED,
                Keyword::Inline => Modifiers::INLINE,
                Keyword::Export => Modifiers::EXPORT,
                Keyword::In => Modifiers::IN,
                Keyword::Out => Modifiers::OUT,
                Keyword::Inout => Modifiers::INOUT,
                Keyword::RowMajor => Modifiers::ROW_MAJOR,
                Keyword::ColumnMajor => Modifiers::COLUMN_MAJOR,
                Keyword::Snorm => Modifiers::SNORM,
                Keyword::Unorm => Modifiers::UNORM,
                Keyword::Unsigned => Modifiers::UNSIGNED,
                Keyword::Linear => Modifiers::LINEAR,
                Keyword::NoInterpolation => Modifiers::NOINTERPOLATION,
                Keyword::Centroid => Modifiers::CENTROID,
                Keyword::NoPerspective => Modifiers::NOPERSPECTIVE,
                Keyword::Point => Modifiers::POINT,
                Keyword::Line => Modifiers::LINE,
                Keyword::Triangle => Modifiers::TRIANGLE,
                Keyword::LineAdj => Modifiers::LINEADJ,
                Keyword::TriangleAdj => Modifiers::TRIANGLEADJ,
                _ => return None,
            },
            Kind::Identifier if self.peek_second().is_word() && self.is_type[self.token().name] != Some(true) => {
                match self.names.text(self.token().name) {
                    "precise" => Modifiers::PRECISE,
                    "globallycoherent" => Modifiers::GLOBALLYCOHERENT,
                    "center" => Modifiers::CENTER,
                    "sample" => Modifiers::SAMPLE,
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// Whether the next token starts a type, whatever has been declared.
    pub(super) fn sees_type_keyword(&self) -> bool {
        use Keyword::*;
        matches!(self.peek(), Kind::Object(_) | Kind::Keyword(Void | Vector | Matrix | Struct | Class | Interface))
            || self.modifier().is_some()
    }

    pub(super) fn type_name(&mut self) -> Result<&'a TypeName<'a>> {
        let mut modifiers = Modifiers::empty();
        while let Some(modifier) = self.modifier() {
            if modifiers.intersects(modifier) {
                self.log.error(messages::repeated_modifier(self.at(), &(modifiers & modifier).spelling()));
            }
            modifiers |= modifier;
            self.advance();
        }
        let at = self.at();
        let changes = self.majorities.partition_point(|&(start, _)| start <= at);
        let default_majority = self.majorities[..changes].last().map_or(Majority::Unstated, |&(_, majority)| majority);
        let kind = match self.peek() {
            Kind::Identifier => TypeKind::Named(self.advance().name),
            _ => self.nested(Self::keyword_type)?,
        };
        Ok(self.arena.alloc(TypeName { at, modifiers, default_majority, kind }))
    }

    fn keyword_type(&mut self) -> Result<TypeKind<'a>> {
        if !self.sees_type_keyword() {
            return Err(self.unexpected("a type"));
        }
        let keyword = self.peek();
        self.advance();
        Ok(match keyword {
            Kind::Keyword(Keyword::Vector) => TypeKind::Vector(self.template(Self::size)?),
            Kind::Keyword(Keyword::Matrix) => TypeKind::Matrix(self.template(|this| Ok([this.size()?, this.size()?]))?),
            Kind::Keyword(Keyword::Struct) => self.structure(StructKind::Struct)?,
            Kind::Keyword(Keyword::Class) => self.structure(StructKind::Class)?,
            Kind::Keyword(Keyword::Interface) => self.structure(StructKind::Interface)?,
            Kind::Object(kind) => self.object_type(kind)?,
            _ => TypeKind::Void,
        })
    }

    fn object_type(&mut self, kind: ObjectKind) -> Result<TypeKind<'a>> {
        let is_patch = matches!(kind, ObjectKind::InputPatch | ObjectKind::OutputPatch);
        let count = |this: &mut Self| {
            let has_count = is_patch || kind.dimension().is_multisampled() && this.sees(Sign::Comma);
            has_count.then(|| this.size()).transpose()
        };
        let arguments = if kind.takes_element() { self.template(count)? } else { None };
        match arguments {
            Some((element, count)) => Ok(TypeKind::Object { kind, element: Some(element), count }),
            None if kind.needs_element() => Err(self.missing(Sign::Less)),
            None => Ok(TypeKind::Object { kind, element: None, count: None }),
        }
    }

    /// A further argument of a template, with its comma.
    fn size(&mut self) -> Result<&'a Expr<'a>> {
        self.require(Sign::Comma)?;
        self.template_argument()
    }

    /// `<type …>`, if it comes next.
    fn template<T>(&mut self, rest: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<(&'a TypeName<'a>, T)>> {
        self.after(Sign::Less, |this| {
            let allowed = Modifiers::SNORM | Modifiers::UNORM | Modifiers::UNSIGNED | Modifiers::CONST;
            if this.modifier().is_some_and(|modifier| !allowed.contains(modifier)) {
                return Err(this.unexpected("a type"));
            }
            // `#pragma pack_matrix` does not reach a matrix here.
            let element = &*this.arena.alloc(TypeName { default_majority: Majority::Unstated, ..*this.type_name()? });
            let arguments = (element, rest(this)?);
            this.require(Sign::Greater).map(|()| arguments)
        })
    }

    fn structure(&mut self, kind: StructKind) -> Result<TypeKind<'a>> {
        let name =
            if self.sees(Sign::OpenBrace) { Word { name: Name::EMPTY, at: self.at() } } else { self.identifier()? };
        if !self.sees(Sign::OpenBrace) && !self.sees(Sign::Colon) {
            return Ok(TypeKind::StructNamed(name.name));
        }
        self.declare(name.name, true);
        let bases = self.after(Sign::Colon, |this| this.separated(Self::identifier))?.unwrap_or_default();
        Ok(TypeKind::Struct { kind, name, bases, members: self.scoped(Self::braced_items)? })
    }
}
