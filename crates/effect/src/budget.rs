//! An effect's records point at names, types and shaders by offset, so a small file can name a large thing very often.
//! The model holds a copy for each mention, and readers pay for each copy here first.

use dxshade_base::variables::EXPANDED_BYTES;
use dxshade_base::{Reader, Result, limits};

use crate::errors;
use crate::model::Type;

pub(crate) struct Budget {
    limit: usize,
    spent: usize,
}

impl Budget {
    pub(crate) fn new(file: &[u8]) -> Self {
        Self { limit: EXPANDED_BYTES + 2 * file.len(), spent: 0 }
    }

    pub(crate) fn spend(&mut self, bytes: usize, place: &Reader<'_>) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > self.limit { Err(errors::too_large(self.limit).at_offset(place.offset())) } else { Ok(()) }
    }

    /// Pays for a type that is inside `depth` others.
    pub(crate) fn enter_type(&mut self, depth: usize, place: &Reader<'_>) -> Result<()> {
        if depth > limits::TYPE_NESTING {
            return Err(errors::types_too_deep(limits::TYPE_NESTING).at_offset(place.offset()));
        }
        self.spend(size_of::<Type>(), place)
    }

    /// Takes the next `count` words.
    pub(crate) fn words(&mut self, reader: &mut Reader<'_>, count: u32) -> Result<Vec<u32>> {
        self.spend(4 * reader.require(count, 4)?, reader)?;
        (0..count).map(|_| reader.u32()).collect()
    }

    /// Takes a length, and that many bytes.
    pub(crate) fn block<'a>(&mut self, reader: &mut Reader<'a>) -> Result<Reader<'a>> {
        let length = reader.u32()?;
        self.spend(reader.require(length, 1)?, reader)?;
        let origin = reader.offset();
        Ok(Reader::new(reader.bytes(length)?, origin, "a block of the effect"))
    }
}

/// A small shader can have a long listing, and the budget pays only for its code.
pub(crate) fn check_listing(text: &str) -> Result<()> {
    if text.len() > limits::INPUT_BYTES { Err(errors::listing_too_long(limits::INPUT_BYTES)) } else { Ok(()) }
}
