//! What a module declares at its top level: variables, functions, their attributes and their names.

use dxshade_base::Result;

use super::stream::{Block, Record, Stream};
use super::{Detail, Kind, Module, Reader, Span, Type, TypeId, ValueId};
use crate::errors;

pub(crate) struct Global {
    pub(crate) value: ValueId,
    /// The type of what it holds.
    pub(crate) ty: TypeId,
    pub(crate) space: u32,
    pub(crate) is_constant: bool,
    pub(crate) initializer: Option<ValueId>,
    pub(crate) linkage: u8,
    /// One more than its logarithm, or 0.
    pub(crate) alignment: u8,
    pub(crate) is_address_unnamed: bool,
}

pub(crate) struct Function {
    pub(crate) value: ValueId,
    pub(crate) ty: TypeId,
    pub(crate) has_body: bool,
    /// Whether it is a `dx.op` function. Only those are without a body and take an `i32` first, so their names need not
    /// be read.
    pub(crate) is_operation: bool,
    pub(crate) linkage: u8,
    /// One more than the index of its set of attributes, or 0.
    pub(crate) attributes: u32,
    /// Its own entries of the module's `blocks` and `values`.
    pub(crate) blocks: Span,
    pub(crate) values: Span,
}

#[derive(Clone, Copy)]
pub(crate) enum Attribute {
    /// One of LLVM's own, by its number.
    Known(u32),
    /// A key and its value.
    Text(Span, Span),
}

mod code {
    pub(super) const VERSION: u32 = 1;
    pub(super) const TRIPLE: u32 = 2;
    pub(super) const DATA_LAYOUT: u32 = 3;
    pub(super) const GLOBAL: u32 = 7;
    pub(super) const FUNCTION: u32 = 8;
    pub(super) const OLD_ALIAS: u32 = 9;
    pub(super) const ALIAS: u32 = 14;

    pub(super) const VALUE_NAME: u32 = 1;
    pub(super) const BLOCK_NAME: u32 = 2;
}

/// The parameter that stands for the function itself.
const WHOLE_FUNCTION: u64 = u32::MAX as u64;

impl Module {
    /// The attributes of a set, which is numbered from 1.
    pub(crate) fn attributes_of(&self, set: u32) -> impl Iterator<Item = Attribute> {
        let groups = self.attribute_sets.get((set as usize).wrapping_sub(1)).map_or(&[][..], |&set| self.words(set));
        // A set has one group for the function, which comes last.
        self.attributes.iter().filter(move |(group, _)| groups.last() == Some(group)).map(|&(_, attribute)| attribute)
    }

    /// The value of one of a function's attributes.
    pub(crate) fn attribute(&self, function: &Function, wanted: &str) -> Option<&[u8]> {
        self.attributes_of(function.attributes).find_map(|attribute| match attribute {
            Attribute::Text(key, value) if self.text(key) == wanted.as_bytes() => Some(self.text(value)),
            _ => None,
        })
    }
}

impl Reader<'_> {
    pub(super) fn module_record(&mut self, code: u32, mut record: Record<'_>) -> Result<()> {
        match code {
            code::VERSION => drop(errors::in_range("the version of the bitcode", record.next()?, 1, 1)?),
            code::TRIPLE => self.module.triple = self.module.add_text(record.0),
            code::DATA_LAYOUT => self.module.data_layout = self.module.add_text(record.0),
            code::GLOBAL => self.global(record)?,
            code::FUNCTION => self.declare_function(record)?,
            code::OLD_ALIAS | code::ALIAS => return Err(errors::unknown_record("declaration", code)),
            _ => {}
        }
        Ok(())
    }

    fn global(&mut self, mut record: Record<'_>) -> Result<()> {
        let (ty, flags) = (self.ty(record.next()?)?, record.next()?);
        let (ty, space) = match self.module.types[ty] {
            _ if flags & 2 != 0 => (ty, (flags >> 2) as u32),
            Type::Pointer { to, space } => (to, space),
            _ => return Err(errors::malformed("a global variable is not a pointer")),
        };
        let initializer = record.next()?.checked_sub(1).map(|number| self.scope.value(number));
        let [linkage, alignment, _section, _visibility, _thread_local, unnamed] =
            std::array::from_fn(|_| record.next_or_zero() as u8);
        let pointer = self.module.add_type(Type::Pointer { to: ty, space })?;
        let value = self.module.add_value(pointer, Kind::Global(self.module.globals.len() as u32));
        let is_constant = flags & 1 != 0;
        let is_address_unnamed = unnamed != 0;
        let global = Global { value, ty, space, is_constant, initializer, linkage, alignment, is_address_unnamed };
        self.module.globals.push(global);
        Ok(())
    }

    fn declare_function(&mut self, mut record: Record<'_>) -> Result<()> {
        let mut ty = self.ty(record.next()?)?;
        if let Type::Pointer { to, .. } = self.module.types[ty] {
            ty = to;
        }
        let [_convention, is_prototype, linkage, attributes] = std::array::from_fn(|_| record.next_or_zero());
        let pointer = self.module.add_type(Type::Pointer { to: ty, space: 0 })?;
        let value = self.module.add_value(pointer, Kind::Function(self.module.functions.len() as u32));
        self.module.functions.push(Function {
            value,
            ty,
            has_body: is_prototype == 0,
            is_operation: is_prototype != 0 && self.module.takes_word_first(ty),
            linkage: linkage as u8,
            attributes: attributes as u32,
            blocks: Span::default(),
            values: Span::default(),
        });
        Ok(())
    }

    pub(super) fn attribute_sets(&mut self, stream: &mut Stream<'_>, block: Block) -> Result<()> {
        while stream.next_record(block)?.is_some() {
            let groups = Span::of(&mut self.module.words, stream.record().0.iter().map(|&group| group as u32));
            self.module.attribute_sets.push(groups);
        }
        Ok(())
    }

    pub(super) fn attribute_groups(&mut self, stream: &mut Stream<'_>, block: Block) -> Result<()> {
        while stream.next_record(block)?.is_some() {
            let mut record = stream.record();
            let (group, parameter) = (record.next()? as u32, record.next()?);
            while parameter == WHOLE_FUNCTION && !record.is_empty() {
                let attribute = match record.next()? {
                    0 => Attribute::Known(record.next()? as u32),
                    1 => Attribute::Known([record.next()?, record.next()?][0] as u32),
                    3 => Attribute::Text(self.terminated_text(&mut record), Span::default()),
                    _ => Attribute::Text(self.terminated_text(&mut record), self.terminated_text(&mut record)),
                };
                self.module.attributes.push((group, attribute));
            }
        }
        Ok(())
    }

    fn terminated_text(&mut self, record: &mut Record<'_>) -> Span {
        let text;
        (text, record.0) = record.0.split_at(record.0.iter().take_while(|&&character| character != 0).count());
        record.next_or_zero();
        self.module.add_text(text)
    }

    /// The names of the module's values, or of those of the function that starts at `first_block`.
    pub(super) fn symbols(&mut self, stream: &mut Stream<'_>, block: Block, first_block: u32) -> Result<()> {
        if self.detail == Detail::Translation {
            stream.skip(block);
            return Ok(());
        }
        while let Some(code) = stream.next_record(block)? {
            let mut record = stream.record();
            let number = record.next()?;
            let name = self.module.add_text(record.0);
            match code {
                code::VALUE_NAME => {
                    let value = self.scope.value(number);
                    self.module.value_names.push((value, name));
                }
                code::BLOCK_NAME => self.module.block_names.push((first_block.saturating_add(number as u32), name)),
                _ => {}
            }
        }
        Ok(())
    }
}
