//! LLVM's bitstream: nested blocks of records, each a code and a list of numbers, packed without regard to bytes.
//!
//! Most of the time of reading a module is spent here. Each field is cut from one unaligned load, so there is no
//! buffer to refill, and past the end it reads as zeros, so the end is checked once for each record.

use std::ops::Range;

use dxshade_base::{Result, ResultExt};

use crate::errors;

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;

const BLOCK_INFO: u32 = 0;
const SET_BLOCK: u32 = 1;

/// A literal takes no bits, so a long abbreviation would make a few bits cost any amount of work.
const MAX_FIELDS: u64 = 64;
/// Numbers in all records. The size of the input does not bound the memory that they take: two bits can hold 64.
const MAX_NUMBERS: usize = 32_000_000;
/// What a record, a block or an abbreviation counts for by itself.
const ENTRY_NUMBERS: usize = 8;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

#[derive(Clone, Copy)]
struct Bits<'a> {
    bytes: &'a [u8],
    position: u64,
}

impl Bits<'_> {
    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get((self.position / 8) as usize..).unwrap_or_default();
        let word = rest.first_chunk().map_or_else(|| last_bytes(rest), |&bytes| u64::from_le_bytes(bytes));
        word >> (self.position % 8)
    }

    /// `width` is at most 32, as in the next.
    #[inline(always)]
    fn fixed(&mut self, width: u8) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += u64::from(width);
        value
    }

    /// A number in pieces, each with a top bit that says whether another follows.
    #[inline(always)]
    fn variable(&mut self, width: u8) -> u64 {
        let more = 1 << (width - 1);
        let (mut piece, mut value, mut shift) = (self.fixed(width), 0, 0);
        while piece & more != 0 {
            value |= (piece ^ more).wrapping_shl(shift);
            (piece, shift) = (self.fixed(width), shift.wrapping_add(u32::from(width) - 1));
        }
        value | piece.wrapping_shl(shift)
    }

    /// As many numbers in pieces of six bits as there is room for. Nearly all have one piece or two, in no order that a
    /// branch could predict. Four of those fit one load.
    #[inline(always)]
    fn fill_variable(&mut self, numbers: &mut [u64]) {
        const HAS_THIRD_PIECE: u64 = 1 << 5 | 1 << 11;
        for numbers in numbers.chunks_mut(4) {
            let mut word = self.peek();
            for number in numbers {
                if word & HAS_THIRD_PIECE == HAS_THIRD_PIECE {
                    *number = self.variable(6);
                    word = self.peek();
                    continue;
                }
                let second = (word >> 5 & 1).wrapping_neg();
                *number = word & 0x1f | word >> 1 & 0x3e0 & second;
                let width = 6 + (6 & second);
                (word, self.position) = (word >> width, self.position + width);
            }
        }
    }

    /// Likewise with numbers of one width, of eight bits at most.
    #[inline(always)]
    fn fill_characters(&mut self, width: u8, characters: &mut [u64]) {
        for characters in characters.chunks_mut(7) {
            let mut word = self.peek();
            self.position += u64::from(width) * characters.len() as u64;
            for character in characters {
                (*character, word) = (word & ((1 << width) - 1), word >> width);
            }
        }
    }

    fn fill(&mut self, field: Field, items: &mut [u64]) {
        match field {
            Field::Variable(6) => self.fill_variable(items),
            Field::Fixed(width @ ..=8) => self.fill_characters(width, items),
            Field::Char6 => {
                self.fill_characters(6, items);
                items.iter_mut().for_each(|item| *item = CHAR6[*item as usize % 64].into());
            }
            _ => items.fill_with(|| self.scalar(field)),
        }
    }

    #[inline(always)]
    fn scalar(&mut self, field: Field) -> u64 {
        match field {
            Field::Literal(value) => value,
            Field::Fixed(width) => self.fixed(width),
            Field::Variable(width) => self.variable(width),
            Field::Char6 | Field::Array => CHAR6[self.fixed(6) as usize].into(),
        }
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    #[inline]
    fn left(&self) -> u64 {
        (self.bytes.len() as u64 * 8).saturating_sub(self.position)
    }

    /// The length of a list whose items take a bit or more each.
    #[inline]
    fn count(&mut self) -> Result<usize> {
        match self.variable(6) {
            count if count > self.left() => Err(errors::count_too_large("the length of a record", count)),
            count if count > MAX_NUMBERS as u64 => Err(errors::too_many_numbers(MAX_NUMBERS)),
            count => Ok(count as usize),
        }
    }
}

#[cold]
fn last_bytes(rest: &[u8]) -> u64 {
    rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// How an abbreviation stores one operand.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    Literal(u64),
    Fixed(u8),
    Variable(u8),
    Char6,
    /// All further operands, each stored as the field after this one says.
    Array,
}

/// The buffers that reading needs, to be reused.
#[derive(Default)]
pub(super) struct Buffers {
    fields: Vec<Field>,
    /// Abbreviations for every block of a kind, in the order of their definition.
    inherited: [Vec<Range<usize>>; 32],
    /// The abbreviations of all open blocks.
    active: Vec<Range<usize>>,
    record: Operands,
}

/// The operands of the latest record. What is past `length` is left from earlier ones, which saves clearing it.
#[derive(Default)]
struct Operands {
    numbers: Vec<u64>,
    length: usize,
}

impl Operands {
    /// Gives them a new length, to be filled.
    #[inline(always)]
    fn resized(&mut self, length: usize) -> &mut [u64] {
        if self.numbers.len() < length {
            self.numbers.resize(length, 0);
        }
        self.length = length;
        &mut self.numbers[..length]
    }
}

/// A block that is being read.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub(super) id: u32,
    /// The bits of an abbreviation's number.
    width: u8,
    start: u64,
    end: u64,
    first_abbreviation: usize,
}

pub(super) enum Entry {
    /// Its code. The operands are in [`Stream::record`].
    Record(u32),
    /// A block, which must now be either entered or skipped.
    Block(Block),
    End,
}

pub(super) struct Stream<'a> {
    bits: Bits<'a>,
    origin: usize,
    /// Where the latest entry starts.
    entry: u64,
    /// Read so far, toward [`MAX_NUMBERS`].
    numbers: usize,
    buffers: &'a mut Buffers,
}

impl<'a> Stream<'a> {
    /// The stream, and its outermost block, entered.
    pub(super) fn open(bytes: &'a [u8], origin: usize, buffers: &'a mut Buffers) -> Result<(Self, Block)> {
        buffers.fields.clear();
        buffers.active.clear();
        buffers.record.length = 0;
        buffers.inherited.iter_mut().for_each(Vec::clear);
        let mut stream = Self { bits: Bits { bytes, position: 32 }, origin, entry: 0, numbers: 0, buffers };
        if !bytes.starts_with(b"BC\xc0\xde") || stream.bits.fixed(2) != ENTER_BLOCK {
            return Err(errors::bad_magic("bitcode").at_offset(origin));
        }
        let block = stream.block_header().at_offset(origin + 4)?;
        let block = stream.enter(block);
        Ok((stream, block))
    }

    /// Where the latest entry is in the whole input.
    #[inline]
    pub(super) fn offset(&self) -> usize {
        self.origin + (self.entry / 8) as usize
    }

    #[inline]
    pub(super) fn bits_left(&self) -> u64 {
        self.bits.left()
    }

    #[inline]
    pub(super) fn record(&self) -> Record<'_> {
        let Operands { numbers, length } = &self.buffers.record;
        Record(&numbers[..*length])
    }

    /// Goes to the start of a block, which may be one that was skipped earlier.
    pub(super) fn enter(&mut self, block: Block) -> Block {
        let Buffers { inherited, active, .. } = self.buffers;
        let first_abbreviation = active.len();
        active.extend(inherited.get(block.id as usize).into_iter().flatten().cloned());
        self.bits.position = block.start;
        Block { first_abbreviation, ..block }
    }

    /// Goes to the end of a block, whether or not it was entered.
    pub(super) fn skip(&mut self, block: Block) {
        self.buffers.active.truncate(block.first_abbreviation);
        self.bits.position = block.end;
    }

    /// The next record of a block, past any blocks inside it.
    #[inline]
    pub(super) fn next_record(&mut self, block: Block) -> Result<Option<u32>> {
        loop {
            match self.next(block)? {
                Entry::Record(code) => return Ok(Some(code)),
                Entry::Block(inner) => self.skip(inner),
                Entry::End => return Ok(None),
            }
        }
    }

    pub(super) fn next(&mut self, block: Block) -> Result<Entry> {
        loop {
            self.entry = self.bits.position;
            self.numbers += ENTRY_NUMBERS + std::mem::take(&mut self.buffers.record.length);
            if self.numbers > MAX_NUMBERS {
                return Err(errors::too_many_numbers(MAX_NUMBERS));
            }
            let entry = match self.bits.fixed(block.width) {
                UNABBREVIATED => Entry::Record(self.plain_record()?),
                END_BLOCK if self.bits.position.next_multiple_of(32) != block.end => return Err(errors::cut_short()),
                END_BLOCK => {
                    self.skip(block);
                    Entry::End
                }
                ENTER_BLOCK => match self.block_header()? {
                    inner if inner.id == BLOCK_INFO => {
                        self.block_info(inner)?;
                        continue;
                    }
                    inner => Entry::Block(inner),
                },
                DEFINE_ABBREVIATION => {
                    let abbreviation = self.abbreviation()?;
                    self.numbers += abbreviation.len();
                    self.buffers.active.push(abbreviation);
                    continue;
                }
                number => Entry::Record(self.abbreviated_record(block, number)?),
            };
            return if self.bits.position > block.end { Err(errors::cut_short()) } else { Ok(entry) };
        }
    }

    fn block_header(&mut self) -> Result<Block> {
        let (id, width) = (self.bits.variable(8) as u32, self.bits.variable(4));
        self.bits.align();
        let words = self.bits.fixed(32);
        if words * 32 > self.bits.left() {
            return Err(errors::count_too_large("the number of words in a block", words));
        }
        let (width, start) =
            (errors::in_range("the width of a block's codes", width, 2, 32)? as u8, self.bits.position);
        Ok(Block { id, width, start, end: start + words * 32, first_abbreviation: usize::MAX })
    }

    fn block_info(&mut self, block: Block) -> Result<()> {
        let mut subject = 0;
        loop {
            self.entry = self.bits.position;
            match self.bits.fixed(block.width) {
                END_BLOCK if self.bits.position > block.end => return Err(errors::cut_short()),
                END_BLOCK => break,
                DEFINE_ABBREVIATION => {
                    let abbreviation = self.abbreviation()?;
                    match self.buffers.inherited.get_mut(subject) {
                        Some(list) if list.len() < MAX_FIELDS as usize => list.push(abbreviation),
                        _ => return Err(errors::malformed("there are abbreviations that no block can use")),
                    }
                }
                UNABBREVIATED if self.plain_record()? == SET_BLOCK => subject = self.record().next()? as usize,
                UNABBREVIATED => {}
                _ => return Err(errors::malformed("the block of abbreviations holds something else")),
            }
        }
        self.skip(block);
        Ok(())
    }

    fn abbreviation(&mut self) -> Result<Range<usize>> {
        let (bits, fields) = (&mut self.bits, &mut self.buffers.fields);
        let start = fields.len();
        for _ in 0..errors::in_range("the length of an abbreviation", bits.variable(5), 1, MAX_FIELDS as u32)? {
            fields.push(match if bits.fixed(1) == 1 { None } else { Some(bits.fixed(3)) } {
                None => Field::Literal(bits.variable(8)),
                Some(encoding @ (1 | 2)) => match (encoding, bits.variable(5)) {
                    (_, 0) => Field::Literal(0),
                    (1, width @ ..=32) => Field::Fixed(width as u8),
                    (2, width @ 2..=32) => Field::Variable(width as u8),
                    _ => return Err(errors::malformed("a field of an abbreviation has an impossible width")),
                },
                Some(3) => Field::Array,
                Some(4) => Field::Char6,
                Some(_) => return Err(errors::malformed("an abbreviation has a field that DXIL does not use")),
            });
        }
        let new = &fields[start..];
        match new.iter().position(|&field| field == Field::Array).map(|array| &new[array + 1..]) {
            None | Some([Field::Fixed(_) | Field::Variable(_) | Field::Char6]) if new[0] != Field::Array => {
                Ok(start..fields.len())
            }
            _ => Err(errors::malformed("an array is not the last field of its abbreviation")),
        }
    }

    #[inline]
    fn plain_record(&mut self) -> Result<u32> {
        let mut bits = self.bits;
        let (code, count) = (bits.variable(6), bits.count()?);
        bits.fill_variable(self.buffers.record.resized(count));
        self.bits = bits;
        Ok(code as u32)
    }

    #[inline]
    fn abbreviated_record(&mut self, block: Block, number: u64) -> Result<u32> {
        let (mut bits, Buffers { fields, active, record, .. }) = (self.bits, &mut *self.buffers);
        let known = active.get(block.first_abbreviation..).and_then(|own| own.get(number as usize - 4));
        let fields = &fields[known.ok_or_else(|| errors::undefined("abbreviation", number))?.clone()];
        let code = bits.scalar(fields[0]);
        let (scalars, item) = match &fields[1..] {
            [scalars @ .., Field::Array, item] => (scalars, Some(*item)),
            scalars => (scalars, None),
        };
        record.resized(scalars.len()).iter_mut().zip(scalars).for_each(|(number, &field)| *number = bits.scalar(field));
        if let Some(item) = item {
            let count = bits.count()?;
            bits.fill(item, &mut record.resized(scalars.len() + count)[scalars.len()..]);
        }
        self.bits = bits;
        Ok(code as u32)
    }
}

/// The operands of a record that have not been taken yet.
#[derive(Clone, Copy)]
pub(super) struct Record<'a>(pub(super) &'a [u64]);

impl Record<'_> {
    #[inline]
    pub(super) fn next(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(errors::short_record)
    }

    /// The next operand, where the record may end before it.
    #[inline]
    pub(super) fn next_or_zero(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    /// A number whose sign is in its lowest bit.
    #[inline]
    pub(super) fn signed(&mut self) -> Result<u64> {
        self.next().map(|number| match (number >> 1, number & 1) {
            (0, 1) => 1 << 63,
            (magnitude, 1) => magnitude.wrapping_neg(),
            (magnitude, _) => magnitude,
        })
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A block of records that take three bits each, and have a code and 63 operands.
    fn dense_block(records: usize) -> Vec<u8> {
        let pack = |fields: &[(u64, u8)]| -> Vec<u8> {
            let mut bits: Vec<_> =
                fields.iter().flat_map(|&(value, width)| (0..width).map(move |bit| (value >> bit & 1) as u8)).collect();
            bits.resize(bits.len().next_multiple_of(32), 0);
            bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |byte, bit| byte << 1 | bit)).collect()
        };
        // 64 in pieces of five bits, and as many literals.
        let abbreviation = [&[(DEFINE_ABBREVIATION, 3), (16, 5), (4, 5)][..], &[(1, 9); 64]].concat();
        let body = pack(&[abbreviation, vec![(4, 3); records], vec![(END_BLOCK, 3)]].concat());
        let header = pack(&[(ENTER_BLOCK, 2), (8, 8), (3, 4)]);
        [b"BC\xc0\xde", &header[..], &(body.len() as u32 / 4).to_le_bytes(), &body].concat()
    }

    #[test]
    fn records_are_counted_by_their_numbers_and_not_their_bits() {
        let read = |records| {
            let (bytes, mut buffers) = (dense_block(records), Buffers::default());
            let (mut stream, block) = Stream::open(&bytes, 0, &mut buffers)?;
            while stream.next_record(block)?.is_some() {}
            Result::Ok(())
        };
        let most = MAX_NUMBERS / (ENTRY_NUMBERS + 63);
        assert_eq!(read(most - 2), Ok(()));
        assert_eq!(read(most + 1), Err(errors::too_many_numbers(MAX_NUMBERS)));
    }
}
