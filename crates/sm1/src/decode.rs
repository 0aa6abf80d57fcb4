//! Tokens to [`Instruction`]s, with no allocation.
//!
//! The decoder checks only what it needs in order to know what each token is. Whether a profile has an instruction or
//! a register is the lifter's question, so that a shader that Direct3D would refuse can still be listed.

use dxshade_base::{Mask, Result, ResultExt, Swizzle};

use crate::errors;
use crate::instruction::{Destination, Index, Instruction, Modifier, PRECISIONS, ResultModifiers, Source};
use crate::opcode::{Comparison, Head, Opcode};
use crate::register::{FileNumbers, Register};
use crate::version::Version;

pub(crate) const END: u32 = 0xffff;
pub(crate) const COMMENT: u16 = 0xfffe;
pub(crate) const PREDICATED: u32 = 1 << 28;
pub(crate) const COISSUE: u32 = 1 << 30;
pub(crate) const RELATIVE: u32 = 1 << 13;
pub(crate) const PRECISION_SHIFT: u32 = 14;

/// One thing between the version token and the end token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item<'a> {
    Instruction(Instruction),
    Comment(Comment<'a>),
}

/// A block of data that Direct3D skips. By convention its first four bytes say what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comment<'a> {
    pub bytes: &'a [u8],
    /// Where `bytes` starts in the whole input.
    pub origin: usize,
}

impl<'a> Comment<'a> {
    /// What follows the tag, if the block has this one.
    pub fn tagged(self, tag: &[u8; 4]) -> Option<Self> {
        Some(Self { bytes: self.bytes.strip_prefix(tag)?, origin: self.origin + 4 })
    }
}

/// A cursor over the tokens of a shader, a preshader or a texture shader.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tokens<'a> {
    rest: &'a [[u8; 4]],
    /// Where the last whole token ends in the whole input.
    end: usize,
}

impl<'a> Tokens<'a> {
    pub(crate) fn new(bytes: &'a [u8], origin: usize) -> Self {
        let rest = bytes.as_chunks().0;
        Self { rest, end: origin + rest.len() * 4 }
    }

    #[inline]
    pub(crate) fn offset(&self) -> usize {
        self.end - self.rest.len() * 4
    }

    #[inline]
    pub(crate) fn next(&mut self) -> Result<u32> {
        let (token, rest) = self.rest.split_first().ok_or_else(|| errors::no_end().at_offset(self.end))?;
        self.rest = rest;
        Ok(u32::from_le_bytes(*token))
    }

    /// The block that `token`, just read, opens; `None` if it is no comment token.
    #[inline]
    pub(crate) fn comment(&mut self, token: u32) -> Result<Option<Comment<'a>>> {
        if token as u16 != COMMENT {
            return Ok(None);
        }
        let origin = self.offset();
        let length = (token >> 16 & 0x7fff) as usize;
        let cut_short = || errors::long_comment(length, self.rest.len()).at_offset(origin - 4);
        let (words, rest) = self.rest.split_at_checked(length).ok_or_else(cut_short)?;
        self.rest = rest;
        Ok(Some(Comment { bytes: words.as_flattened(), origin }))
    }

    /// The first block with this tag among those that stand before any code.
    pub(crate) fn leading_comment(mut self, tag: &[u8; 4]) -> Result<Option<Comment<'a>>> {
        loop {
            let token = self.next()?;
            let Some(comment) = self.comment(token)? else { return Ok(None) };
            if let Some(found) = comment.tagged(tag) {
                return Ok(Some(found));
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Decoder<'a> {
    version: Version,
    files: FileNumbers,
    tokens: Tokens<'a>,
}

impl<'a> Decoder<'a> {
    /// Reads the version token. `origin` is where `bytes` starts in the whole input, for errors.
    pub fn new(bytes: &'a [u8], origin: usize) -> Result<Self> {
        let mut tokens = Tokens::new(bytes, origin);
        let token = tokens.next()?;
        let version = Version::from_token(token).ok_or_else(|| errors::unknown_version(token).at_offset(origin))?;
        Ok(Self { version, files: FileNumbers::new(version), tokens })
    }

    pub fn version(&self) -> Version {
        self.version
    }

    /// Where the next item starts in the whole input.
    #[inline]
    pub fn offset(&self) -> usize {
        self.tokens.offset()
    }

    /// The contents of the block with this tag, such as `CTAB`, if one stands before the next instruction.
    pub fn leading_comment(&self, tag: &[u8; 4]) -> Result<Option<Comment<'a>>> {
        self.tokens.leading_comment(tag)
    }

    /// The next item, or `None` at the end token.
    pub(crate) fn next_item(&mut self) -> Result<Option<Item<'a>>> {
        let mut ahead = self.tokens;
        let token = ahead.next()?;
        if let Some(comment) = ahead.comment(token)? {
            self.tokens = ahead;
            return Ok(Some(Item::Comment(comment)));
        }
        let mut instruction = Instruction::new(Opcode::Nop);
        Ok(self.read_instruction(&mut instruction)?.map(|_| Item::Instruction(instruction)))
    }

    /// Skips comments, decodes over `instruction` in place, and gives its offset; `None` at the end token. Operands
    /// that the opcode lacks are left as they were.
    #[inline]
    pub(crate) fn read_instruction(&mut self, instruction: &mut Instruction) -> Result<Option<usize>> {
        loop {
            let offset = self.offset();
            let token = self.tokens.next()?;
            if token == END {
                return Ok(None);
            }
            if self.tokens.comment(token)?.is_none() {
                return self.instruction(token, instruction).at_offset(offset).map(|()| Some(offset));
            }
        }
    }

    #[inline]
    fn instruction(&mut self, token: u32, instruction: &mut Instruction) -> Result<()> {
        let opcode = Opcode::from_token(token, self.version).ok_or_else(|| errors::unknown_opcode(token as u16))?;
        let (info, start) = (opcode.info(), self.offset());
        instruction.opcode = opcode;
        instruction.coissue = token & COISSUE != 0;
        instruction.comparison = None;
        if info.head.has_comparison() {
            let number = token >> 16 & 0xff;
            instruction.comparison =
                Some(Comparison::from_number(number).ok_or_else(|| errors::bad_comparison(number))?);
        }
        if info.head == Head::Declaration {
            instruction.literals[0] = self.tokens.next()?;
        }
        if info.head.has_destination() {
            instruction.destination = self.destination()?;
        }
        instruction.predicate = if token & PREDICATED != 0 { Some(self.source()?) } else { None };
        if let Head::Definition(words) = info.head {
            for literal in &mut instruction.literals[..words.into()] {
                *literal = self.tokens.next()?;
            }
        }
        for source in &mut instruction.sources[..info.sources.into()] {
            *source = self.source()?;
        }
        let stated = (token >> 24 & 15) as usize;
        let found = (self.offset() - start) / 4;
        if self.version.major() >= 2 && stated != found {
            return Err(errors::wrong_length(info.name, stated, found));
        }
        Ok(())
    }

    #[inline(always)]
    fn destination(&mut self) -> Result<Destination> {
        let token = self.tokens.next()?;
        Ok(Destination {
            register: self.register(token)?,
            index: self.index(token)?,
            mask: Mask::new((token >> 16) as u8),
            modifiers: ResultModifiers::from_bits_truncate((token >> 20) as u8),
            shift: (token >> 20) as i8 >> 4,
            precision: PRECISIONS[(token >> PRECISION_SHIFT & 3) as usize],
        })
    }

    #[inline(always)]
    fn source(&mut self) -> Result<Source> {
        let token = self.tokens.next()?;
        let modifier = token >> 24 & 15;
        Ok(Source {
            register: self.register(token)?,
            index: self.index(token)?,
            swizzle: Swizzle((token >> 16) as u8),
            modifier: Modifier::from_number(modifier).ok_or_else(|| errors::bad_modifier(modifier))?,
            precision: PRECISIONS[(token >> PRECISION_SHIFT & 3) as usize],
        })
    }

    #[inline(always)]
    fn register(&self, token: u32) -> Result<Register> {
        self.files.register(token).ok_or_else(|| errors::unknown_file(token))
    }

    #[inline(always)]
    fn index(&mut self, operand: u32) -> Result<Option<Index>> {
        if operand & RELATIVE == 0 {
            return Ok(None);
        }
        if self.version.major() == 1 {
            return Ok(Some(Index::A0_X));
        }
        let token = self.tokens.next()?;
        Ok(Some(Index { register: self.register(token)?, swizzle: Swizzle((token >> 16) as u8) }))
    }
}
