//! The table of types. DXIL has no recursive ones, so each refers only to those before it.

use dxshade_base::{Result, limits};

use super::stream::{Block, Record, Stream};
use super::{Detail, Module, Reader, Span, TypeId};
use crate::errors;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type {
    Void,
    Label,
    Metadata,
    /// Of 1 to 64 bits.
    Int(u8),
    /// Of 16, 32 or 64 bits.
    Float(u8),
    Pointer {
        to: TypeId,
        space: u32,
    },
    Array {
        of: TypeId,
        length: u32,
    },
    Vector {
        of: TypeId,
        length: u32,
    },
    /// An opaque one has no members. `name` is `None` if it has none, and empty if names were not read.
    Structure {
        members: Span,
        name: Option<Span>,
        is_packed: bool,
    },
    Function {
        result: TypeId,
        parameters: Span,
    },
}

mod code {
    pub(super) const COUNT: u32 = 1;
    pub(super) const VOID: u32 = 2;
    pub(super) const FLOAT: u32 = 3;
    pub(super) const DOUBLE: u32 = 4;
    pub(super) const LABEL: u32 = 5;
    pub(super) const OPAQUE: u32 = 6;
    pub(super) const INTEGER: u32 = 7;
    pub(super) const POINTER: u32 = 8;
    pub(super) const HALF: u32 = 10;
    pub(super) const ARRAY: u32 = 11;
    pub(super) const VECTOR: u32 = 12;
    /// DXC can leave a folded literal as this pair of doubles, of which the first is the number.
    pub(super) const DOUBLE_DOUBLE: u32 = 15;
    pub(super) const METADATA: u32 = 16;
    pub(super) const ANONYMOUS_STRUCTURE: u32 = 18;
    pub(super) const NAME: u32 = 19;
    pub(super) const NAMED_STRUCTURE: u32 = 20;
    pub(super) const FUNCTION: u32 = 21;
}

impl Module {
    /// The type of one part of an array, a vector or a structure. Only a structure needs to know which.
    pub(crate) fn part(&self, whole: TypeId, index: Option<u64>) -> Option<TypeId> {
        match self.types[whole] {
            Type::Array { of, .. } | Type::Vector { of, .. } => Some(of),
            Type::Structure { members, .. } => {
                self.words(members).get(usize::try_from(index?).ok()?).copied().map(TypeId)
            }
            _ => None,
        }
    }

    pub(super) fn takes_word_first(&self, function: TypeId) -> bool {
        let Type::Function { parameters, .. } = self.types[function] else { return false };
        self.words(parameters).first().is_some_and(|&first| self.types[TypeId(first)] == Type::Int(32))
    }

    /// Types that instructions imply are added as they are needed, so equal types may have different indices.
    pub(super) fn add_type(&mut self, ty: Type) -> Result<TypeId> {
        let deepest = |list: Span| self.words(list).iter().map(|&part| self.type_depths[part as usize]).max();
        let depth = match ty {
            Type::Pointer { to: part, .. } | Type::Array { of: part, .. } | Type::Vector { of: part, .. } => {
                self.type_depths[part.0 as usize]
            }
            Type::Structure { members, .. } => deepest(members).unwrap_or(0),
            Type::Function { result, parameters } => {
                deepest(parameters).unwrap_or(0).max(self.type_depths[result.0 as usize])
            }
            _ => 0,
        };
        if usize::from(depth) >= limits::TYPE_NESTING {
            return Err(errors::too_deep("types", limits::TYPE_NESTING));
        }
        self.type_depths.push(depth + 1);
        Ok(self.types.add(ty))
    }
}

impl Reader<'_> {
    pub(super) fn types(&mut self, stream: &mut Stream<'_>, block: Block) -> Result<()> {
        let mut name = Span::default();
        while let Some(code) = stream.next_of_many(block)? {
            let mut record = stream.record();
            let ty = match code {
                code::NAME if self.detail == Detail::Everything => {
                    name = self.module.add_text(record.0);
                    continue;
                }
                code::COUNT | code::NAME => continue,
                code::VOID => Type::Void,
                code::LABEL => Type::Label,
                code::METADATA => Type::Metadata,
                code::HALF => Type::Float(16),
                code::FLOAT => Type::Float(32),
                code::DOUBLE | code::DOUBLE_DOUBLE => Type::Float(64),
                code::INTEGER => Type::Int(errors::in_range("the width of an integer", record.next()?, 1, 64)? as u8),
                code::POINTER => Type::Pointer { to: self.ty(record.next()?)?, space: record.next_or_zero() as u32 },
                code::ARRAY | code::VECTOR => {
                    let length = errors::in_range("the length of an array", record.next()?, 0, u32::MAX)?;
                    let of = self.ty(record.next()?)?;
                    if code == code::ARRAY { Type::Array { of, length } } else { Type::Vector { of, length } }
                }
                code::OPAQUE | code::ANONYMOUS_STRUCTURE | code::NAMED_STRUCTURE => Type::Structure {
                    is_packed: record.next()? != 0,
                    members: self.type_list(record)?,
                    name: (code != code::ANONYMOUS_STRUCTURE).then(|| std::mem::take(&mut name)),
                },
                code::FUNCTION => {
                    let _is_variadic = record.next()?;
                    Type::Function { result: self.ty(record.next()?)?, parameters: self.type_list(record)? }
                }
                _ => return Err(errors::unknown_record("type", code)),
            };
            self.module.add_type(ty)?;
        }
        Ok(())
    }

    fn type_list(&mut self, record: Record<'_>) -> Result<Span> {
        record.0.iter().try_for_each(|&number| self.ty(number).map(drop))?;
        Ok(Span::of(&mut self.module.words, record.0.iter().map(|&number| number as u32)))
    }
}
