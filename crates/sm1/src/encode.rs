//! [`Instruction`]s to tokens: the inverse of the decoder.

use dxshade_base::Result;
use dxshade_base::d3d::MinPrecision;

use crate::decode::{COISSUE, COMMENT, END, PRECISION_SHIFT, PREDICATED, RELATIVE};
use crate::errors;
use crate::instruction::{Index, Instruction, Source};
use crate::opcode::Head;
use crate::version::Version;

/// The words that a comment token's length field can count.
const COMMENT_WORDS: usize = 0x7fff;

#[derive(Clone, Debug)]
pub struct Encoder {
    version: Version,
    tokens: Vec<u32>,
}

impl Encoder {
    pub fn new(version: Version) -> Self {
        let mut tokens = Vec::with_capacity(1024);
        tokens.push(version.token());
        Self { version, tokens }
    }

    /// Appends a comment block, such as a constant table, padded to whole tokens as FXC pads it.
    pub fn comment(&mut self, tag: &[u8; 4], bytes: &[u8]) -> Result<()> {
        let words = 1 + bytes.len().div_ceil(4);
        if words > COMMENT_WORDS {
            return Err(errors::oversized_comment(bytes.len(), (COMMENT_WORDS - 1) * 4));
        }
        self.tokens.extend([(words as u32) << 16 | u32::from(COMMENT), u32::from_le_bytes(*tag)]);
        let word = |bytes: &[u8]| u32::from_le_bytes(std::array::from_fn(|index| *bytes.get(index).unwrap_or(&0xab)));
        self.tokens.extend(bytes.chunks(4).map(word));
        Ok(())
    }

    pub fn instruction(&mut self, instruction: &Instruction) {
        let (info, start) = (instruction.opcode.info(), self.tokens.len());
        let control = instruction.comparison.map_or(info.control, |comparison| comparison as u8);
        self.tokens.push(
            u32::from(info.number)
                | u32::from(control) << 16
                | instruction.predicate.map_or(0, |_| PREDICATED)
                | if instruction.coissue { COISSUE } else { 0 },
        );
        if info.head == Head::Declaration {
            self.tokens.push(instruction.literals[0]);
        }
        if info.head.has_destination() {
            let to = instruction.destination;
            let fields = u32::from_le_bytes([0, 0, to.mask.bits() | to.modifiers.bits() << 4, to.shift as u8 & 15]);
            self.operand(to.register.bits() | fields, to.index, to.precision);
        }
        instruction.predicate.iter().for_each(|predicate| self.source(predicate));
        if let Head::Definition(words) = info.head {
            self.tokens.extend(&instruction.literals[..words.into()]);
        }
        instruction.sources().iter().for_each(|source| self.source(source));
        if self.version.major() >= 2 {
            self.tokens[start] |= ((self.tokens.len() - start - 1) as u32) << 24;
        }
    }

    /// Appends a token as it is.
    pub(crate) fn token(&mut self, token: u32) {
        self.tokens.push(token);
    }

    /// Appends the end token and gives the shader.
    pub fn finish(self) -> Vec<u8> {
        self.tokens.into_iter().chain([END]).flat_map(u32::to_le_bytes).collect()
    }

    fn source(&mut self, source: &Source) {
        let fields = u32::from(source.swizzle.0) << 16 | (source.modifier as u32) << 24;
        self.operand(source.register.bits() | fields, source.index, source.precision);
    }

    fn operand(&mut self, token: u32, index: Option<Index>, precision: MinPrecision) {
        self.tokens.push(token | (precision as u32 & 3) << PRECISION_SHIFT | index.map_or(0, |_| RELATIVE));
        if let Some(index) = index.filter(|_| self.version.major() >= 2) {
            self.tokens.push(index.register.bits() | u32::from(index.swizzle.0) << 16);
        }
    }
}
