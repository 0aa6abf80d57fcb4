//! Reading a code chunk, which is on the path of every translation.
//!
//! Nothing is copied or allocated. A [`Cursor`] steps over the chunk's bytes by opcode and length alone, and hands
//! out [`Encoded`] instructions, which their reader decodes as far as it needs to. A copy of a cursor is a saved
//! position.

mod declaration;
mod operand;
pub(crate) mod simple;

use dxshade_base::d3d::{Model, Stage};
use dxshade_base::{Error, Reader, Result};
use dxshade_container::{Container, Tag};

use crate::instruction::{CAPACITY, CONTROLS};
use crate::opcode::{V4_0, V4_1, V5_0, V5_1};
use crate::operand::EXTENDED;
use crate::{Flags, Instruction, Opcode, errors};

/// A word of the code, as it lies in the file: little-endian, and at any address.
pub type Token = [u8; 4];

/// The values of these tokens.
#[inline]
pub fn words(tokens: &[Token]) -> impl ExactSizeIterator<Item = u32> + Clone {
    tokens.iter().copied().map(u32::from_le_bytes)
}

pub(crate) const OPCODE: u32 = 0x7ff;
pub(crate) const LENGTH_SHIFT: u32 = 24;
pub(crate) const MAX_LENGTH: u32 = 127;
const LIBRARY_TYPE: u32 = 0xfff0;

/// The contents of a `SHDR` or `SHEX` chunk.
#[derive(Clone, Copy, Debug)]
pub struct Program<'a> {
    pub stage: Stage,
    pub model: Model,
    start: Cursor<'a>,
}

impl<'a> Program<'a> {
    /// The code of a container.
    pub fn of(container: &Container<'a>) -> Result<Self> {
        let is_library = || container.find(Tag::LIBF).is_some();
        let chunk = container.code().ok_or_else(|| if is_library() { errors::library() } else { errors::no_code() })?;
        Self::new(chunk.data, chunk.offset)
    }

    /// Reads the header of the code in `bytes`, which start `origin` bytes into their file.
    pub fn new(bytes: &'a [u8], origin: usize) -> Result<Self> {
        let mut header = Reader::new(bytes, origin, "the code chunk");
        let (version, length) = (header.u32()?, header.u32()?);
        let stage = Stage::from_number(version >> 16).ok_or_else(|| match version >> 16 {
            LIBRARY_TYPE => errors::library().at_offset(origin),
            number => errors::unknown_program_type(number).at_offset(origin),
        })?;
        let model = Model::new((version >> 4 & 15) as u8, (version & 15) as u8);
        if ![V4_0, V4_1, V5_0, V5_1].contains(&model) {
            return Err(errors::unknown_model(model.major.into(), model.minor.into()).at_offset(origin));
        }
        let (tokens, _) = bytes.as_chunks();
        let rest = tokens.get(2..length as usize);
        let rest = rest.ok_or_else(|| errors::bad_program_length(length, tokens.len()).at_offset(origin + 4))?;
        Ok(Self { stage, model, start: Cursor { rest, end: header.offset() + 4 * rest.len() } })
    }

    /// A cursor before the first instruction.
    #[inline]
    pub fn instructions(&self) -> Cursor<'a> {
        self.start
    }

    /// A cursor before the instruction that was found at this offset.
    pub(crate) fn instructions_from(&self, offset: usize) -> Cursor<'a> {
        Cursor { rest: &self.start.rest[(offset - self.start.offset()) / 4..], ..self.start }
    }

    /// Whether resources are ranges, named by an identifier and then a register.
    #[inline]
    pub fn has_ranges(&self) -> bool {
        self.model >= V5_1
    }
}

/// A position between two instructions, and an iterator over those after it. It ends after an error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor<'a> {
    rest: &'a [Token],
    /// Where `rest` ends in the file.
    end: usize,
}

impl<'a> Cursor<'a> {
    /// The offset of the next instruction in the file.
    #[inline]
    pub fn offset(&self) -> usize {
        self.end - 4 * self.rest.len()
    }

    /// The tokens that are left.
    #[inline]
    pub fn rest(&self) -> &'a [Token] {
        self.rest
    }

    /// The next instruction, unless it is faulty or has a length token.
    #[inline(always)]
    pub(crate) fn peek(&self) -> Option<Encoded<'a>> {
        let token = u32::from_le_bytes(*self.rest.first()?);
        let tokens =
            self.rest.get(..(token >> LENGTH_SHIFT & MAX_LENGTH) as usize).filter(|tokens| !tokens.is_empty())?;
        Some(Encoded { opcode: SHORT_OPCODES[(token & OPCODE) as usize]?, tokens, offset: self.offset() })
    }

    /// Moves on over the next instruction.
    #[inline(always)]
    pub(crate) fn pass(&mut self, next: &Encoded<'a>) {
        self.rest = &self.rest[next.tokens.len()..];
    }

    /// The opcode and length of any instruction. By value, so that the caller's cursor can stay in registers.
    #[cold]
    fn measure(rest: &[Token], offset: usize) -> Result<(Opcode, usize)> {
        let token = words(rest).next().unwrap_or(0);
        let second = words(rest).nth(1);
        let opcode = Opcode::from_number(token & OPCODE);
        let opcode = opcode.ok_or_else(|| errors::unknown_opcode(token & OPCODE).at_offset(offset))?;
        let (length, shortest) = match has_length_token(opcode, token) {
            true => (second.unwrap_or(2), 2),
            false => (token >> LENGTH_SHIFT & MAX_LENGTH, 1),
        };
        if !(shortest..=rest.len()).contains(&(length as usize)) {
            return Err(locate(errors::bad_instruction_length(length, rest.len()), opcode, offset));
        }
        Ok((opcode, length as usize))
    }
}

/// Custom data has its length in a second token. So has a table that is too long for seven bits, which it says with
/// the extension bit.
const fn has_length_token(opcode: Opcode, token: u32) -> bool {
    matches!(opcode, Opcode::CustomData)
        || token & EXTENDED != 0 && matches!(opcode, Opcode::DclFunctionTable | Opcode::DclInterface)
}

/// By number, the opcodes whose first token always has their length.
static SHORT_OPCODES: [Option<Opcode>; OPCODE as usize + 1] = {
    let (mut opcodes, mut number) = ([None; _], 0);
    while number < OPCODE {
        if let Some(opcode) = Opcode::from_number(number)
            && !has_length_token(opcode, EXTENDED)
        {
            opcodes[number as usize] = Some(opcode);
        }
        number += 1;
    }
    opcodes
};

impl<'a> Iterator for Cursor<'a> {
    type Item = Result<Encoded<'a>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        // The parts stay apart until the end, or the whole would pass through memory.
        let (opcode, length) = match self.peek() {
            Some(next) => (next.opcode, next.tokens.len()),
            None if self.rest.is_empty() => return None,
            None => match Self::measure(self.rest, self.offset()) {
                Ok(measured) => measured,
                Err(error) => {
                    self.rest = &[];
                    return Some(Err(error));
                }
            },
        };
        let offset = self.offset();
        self.rest.split_off(..length).map(|tokens| Ok(Encoded { opcode, tokens, offset }))
    }
}

#[cold]
fn locate(error: Error, opcode: Opcode, offset: usize) -> Error {
    error.within(opcode).at_offset(offset)
}

/// An instruction or declaration of which only the opcode and the extent are known.
#[derive(Clone, Copy, Debug)]
pub struct Encoded<'a> {
    pub opcode: Opcode,
    /// All its tokens, that of the opcode first.
    pub tokens: &'a [Token],
    /// Where it starts in the file.
    pub offset: usize,
}

impl Encoded<'_> {
    /// Whether [`declaration`](Self::declaration) reads it, rather than [`decode`](Self::decode).
    #[inline]
    pub fn is_declaration(&self) -> bool {
        self.opcode.is(Flags::DECLARATION)
    }

    /// Fills `instruction`, with as many operands as the opcode's row has.
    #[inline]
    pub fn decode(&self, instruction: &mut Instruction) -> Result<()> {
        self.decode_first(self.opcode.row().operands.len(), instruction)
    }

    /// Fills `instruction` with the controls and the destinations only.
    #[inline]
    pub(crate) fn decode_destinations(&self, instruction: &mut Instruction) -> Result<()> {
        self.decode_first(self.opcode.row().destinations.into(), instruction)
    }

    /// Gives an error this instruction's name and place.
    #[inline]
    pub fn locate(&self, error: Error) -> Error {
        locate(error, self.opcode, self.offset)
    }

    #[inline]
    fn decode_first(&self, count: usize, instruction: &mut Instruction) -> Result<()> {
        Tokens(self.tokens).instruction(self.opcode, count, instruction).map_err(|error| self.locate(error))
    }
}

/// What is left of one instruction.
#[derive(Clone, Copy)]
pub(crate) struct Tokens<'a>(pub(crate) &'a [Token]);

impl<'a> Tokens<'a> {
    #[inline]
    fn word(&mut self) -> Result<u32> {
        self.0.split_off_first().map(|&token| u32::from_le_bytes(token)).ok_or_else(errors::instruction_cut_short)
    }

    fn list(&mut self, count: u32) -> Result<&'a [Token]> {
        self.0.split_off(..count as usize).ok_or_else(errors::instruction_cut_short)
    }

    #[inline]
    fn instruction(mut self, opcode: Opcode, count: usize, instruction: &mut Instruction) -> Result<()> {
        let token = self.word()?;
        instruction.reset(opcode);
        instruction.controls = token & CONTROLS;
        instruction.count = count as u8;
        if token & EXTENDED != 0 || opcode == Opcode::FCall {
            self = self.after_preamble(token, instruction)?;
        }
        // The remainder changes nothing, but shows the compiler that every place exists.
        for place in 0..count % CAPACITY {
            self.operand(instruction, place)?;
        }
        if let Some(word) = words(self.0).next() {
            instruction.stray = Some(word);
        }
        Ok(())
    }

    /// Reads what may stand between the opcode token and the operands.
    #[inline(never)]
    fn after_preamble(mut self, mut token: u32, instruction: &mut Instruction) -> Result<Self> {
        while token & EXTENDED != 0 {
            token = self.word()?;
            match token as usize & 63 {
                0 => {}
                kind @ 1..=3 => instruction.extensions[kind - 1] = token & !EXTENDED,
                kind => return Err(errors::unknown("extended opcode", kind as u32)),
            }
        }
        if instruction.opcode == Opcode::FCall {
            instruction.call_site = self.word()?;
        }
        Ok(self)
    }
}
