//! The header that stands before the bitcode, in the DXIL chunk and in those that hold other copies of the module.

use dxshade_base::d3d::{Model, Stage};
use dxshade_base::{Result, ResultExt};
use dxshade_container::{Chunk, Container, Tag};

use crate::errors;

/// Whether the container holds a shader of Model 6.
pub fn is_dxil(container: &Container<'_>) -> bool {
    container.find(Tag::DXIL).is_some()
}

pub(crate) struct Program<'a> {
    /// Numbers the stages as [`Stage`] does, and then what came later.
    kind: u16,
    pub(crate) model: Model,
    pub(crate) bitcode: &'a [u8],
    /// Where the bitcode starts in the whole input.
    pub(crate) origin: usize,
    header: usize,
}

impl<'a> Program<'a> {
    pub(crate) fn of(container: &Container<'a>) -> Result<Self> {
        Self::parse(container.find(Tag::DXIL).ok_or_else(errors::no_program)?)
    }

    pub(crate) fn parse(chunk: Chunk<'a>) -> Result<Self> {
        let mut reader = chunk.reader();
        let model = reader.u16()? as u8;
        let kind = reader.u16()?;
        let _words = reader.u32()?;
        if reader.array()? != *b"DXIL" {
            return Err(errors::bad_magic("DXIL header")).at_offset(chunk.offset + 8);
        }
        let _version = reader.u32()?;
        let offset = reader.u32()?;
        let size = reader.u32()?;
        let mut reader = reader.at(offset.saturating_add(8))?;
        let origin = reader.offset();
        let model = Model::new(model >> 4, model & 15);
        Ok(Self { kind, model, bitcode: reader.bytes(size)?, origin, header: chunk.offset })
    }

    /// What its profile starts with.
    pub(crate) fn kind_name(&self) -> &'static str {
        match self.kind {
            13 => "ms",
            14 => "as",
            kind => Stage::from_number(kind.into()).map_or("lib", Stage::name),
        }
    }

    pub(crate) fn stage(&self) -> Result<Stage> {
        let refusal = || match self.kind {
            6 => errors::unsupported("libraries, which hold ray tracing and work graph shaders,"),
            7..=12 => errors::unsupported("ray tracing shaders"),
            13 => errors::unsupported("mesh shaders"),
            14 => errors::unsupported("amplification shaders"),
            15 => errors::unsupported("work graph shaders"),
            kind => errors::out_of_range("the kind of shader", kind.into(), 0, 15),
        };
        Stage::from_number(self.kind.into()).ok_or_else(refusal).at_offset(self.header)
    }
}
