//! LLVM's bitstream: nested blocks of records, each a code and a list of numbers.
//!
//! Most of the time of reading a module is spent here.

use std::ops::Range;

use dxshade_base::{Result, ResultExt};

use super::bits::{Bits, Field};
use crate::errors;

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

const BLOCK_INFO: u32 = 0;
const SET_BLOCK: u32 = 1;

/// A literal takes no bits, so a long abbreviation would make a few bits cost any amount of work.
const MAX_FIELDS: u32 = 64;
/// Numbers in all records. The size of the input does not bound the memory that they take: two bits can hold 64.
pub(super) const MAX_NUMBERS: usize = 32_000_000;
/// What a record, a block or an abbreviation counts for by itself.
const ENTRY_NUMBERS: usize = 8;

#[derive(Clone)]
struct Abbreviation {
    code: Field,
    /// In the buffer of fields.
    operands: Range<usize>,
    /// How the items of the array are stored, if one follows.
    item: Option<Field>,
}

/// The buffers that reading needs, to be reused.
#[derive(Default)]
pub(super) struct Buffers {
    fields: Vec<Field>,
    /// Abbreviations for every block of a kind, in the order of their definition.
    inherited: [Vec<Abbreviation>; 32],
    /// The abbreviations of all open blocks.
    active: Vec<Abbreviation>,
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
        buffers.inherited.iter_mut().for_each(Vec::clear);
        let mut stream = Self { bits: Bits::new(bytes, 32), origin, entry: 0, numbers: 0, buffers };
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
        active.extend_from_slice(inherited.get(block.id as usize).map_or(&[], Vec::as_slice));
        self.bits.go_to(block.start);
        Block { first_abbreviation, ..block }
    }

    /// Goes to the end of a block, whether or not it was entered.
    pub(super) fn skip(&mut self, block: Block) {
        self.buffers.active.truncate(block.first_abbreviation);
        self.bits.go_to(block.end);
    }

    /// The next record of a block, past any blocks inside it.
    #[inline(never)]
    pub(super) fn next_record(&mut self, block: Block) -> Result<Option<u32>> {
        self.next_of_many(block)
    }

    /// The same, compiled into the loop over a long block.
    #[inline(always)]
    pub(super) fn next_of_many(&mut self, block: Block) -> Result<Option<u32>> {
        loop {
            match self.next(block)? {
                Entry::Record(code) => return Ok(Some(code)),
                Entry::Block(inner) => self.skip(inner),
                Entry::End => return Ok(None),
            }
        }
    }

    #[inline(always)]
    pub(super) fn next(&mut self, block: Block) -> Result<Entry> {
        loop {
            // A copy can stay in the processor's registers.
            let mut bits = self.bits;
            self.entry = bits.position();
            bits.go_to(self.entry);
            let number = bits.fixed(block.width);
            let code = match number {
                UNABBREVIATED => self.buffers.plain_record(&mut bits)?,
                FIRST_ABBREVIATION.. => self.buffers.abbreviated_record(&mut bits, block.first_abbreviation, number)?,
                _ => {
                    self.bits = bits;
                    match self.structure(block, number)? {
                        Some(entry) => return Ok(entry),
                        None => continue,
                    }
                }
            };
            self.bits = bits;
            return self.check_entry(block, self.buffers.record.length).map(|()| Entry::Record(code));
        }
    }

    /// Reads what is no record. Abbreviations give no entry.
    #[inline(never)]
    fn structure(&mut self, block: Block, number: u64) -> Result<Option<Entry>> {
        let entry = match number {
            END_BLOCK if self.bits.position().next_multiple_of(32) != block.end => return Err(errors::cut_short()),
            END_BLOCK => {
                self.skip(block);
                Some(Entry::End)
            }
            ENTER_BLOCK => match self.block_header()? {
                inner if inner.id == BLOCK_INFO => self.block_info(inner).map(|()| None)?,
                inner => Some(Entry::Block(inner)),
            },
            _ => {
                let abbreviation = self.abbreviation()?;
                self.numbers += abbreviation.operands.len();
                self.buffers.active.push(abbreviation);
                None
            }
        };
        self.check_entry(block, 0).map(|()| entry)
    }

    #[inline(always)]
    fn check_entry(&mut self, block: Block, numbers: usize) -> Result<()> {
        self.numbers += ENTRY_NUMBERS + numbers;
        if self.numbers > MAX_NUMBERS {
            return Err(errors::too_many_numbers(MAX_NUMBERS));
        }
        if self.bits.position() > block.end { Err(errors::cut_short()) } else { Ok(()) }
    }

    fn block_header(&mut self) -> Result<Block> {
        let id = self.bits.variable(8) as u32;
        let width = self.bits.variable(4);
        self.bits.align();
        let words = self.bits.fixed(32);
        if words * 32 > self.bits.left() {
            return Err(errors::count_too_large("the number of words in a block", words));
        }
        let width = errors::in_range("the width of a block's codes", width, 2, 32)? as u8;
        let start = self.bits.position();
        Ok(Block { id, width, start, end: start + words * 32, first_abbreviation: usize::MAX })
    }

    fn block_info(&mut self, block: Block) -> Result<()> {
        let mut subject = 0;
        loop {
            self.entry = self.bits.position();
            match self.bits.fixed(block.width) {
                END_BLOCK if self.bits.position() > block.end => return Err(errors::cut_short()),
                END_BLOCK => break,
                DEFINE_ABBREVIATION => {
                    let abbreviation = self.abbreviation()?;
                    match self.buffers.inherited.get_mut(subject) {
                        Some(list) if list.len() < MAX_FIELDS as usize => list.push(abbreviation),
                        _ => return Err(errors::malformed("there are abbreviations that no block can use")),
                    }
                }
                UNABBREVIATED if self.buffers.plain_record(&mut self.bits)? == SET_BLOCK => {
                    subject = self.record().next()? as usize
                }
                UNABBREVIATED => {}
                _ => return Err(errors::malformed("the block of abbreviations holds something else")),
            }
        }
        self.skip(block);
        Ok(())
    }

    fn abbreviation(&mut self) -> Result<Abbreviation> {
        let (mut bits, fields) = (self.bits, &mut self.buffers.fields);
        let misplaced = || errors::malformed("an array is not the last field of its abbreviation");
        let count = errors::in_range("the length of an abbreviation", bits.variable(5), 1, MAX_FIELDS)?;
        let code = bits.field()?.ok_or_else(misplaced)?;
        let (start, mut item) = (fields.len(), None);
        for position in 1..count {
            let Some(field) = bits.field()? else {
                let last = bits.field()?.filter(|last| position + 2 == count && !matches!(last, Field::Literal(_)));
                item = Some(last.ok_or_else(misplaced)?);
                break;
            };
            fields.push(field);
        }
        self.bits = bits;
        Ok(Abbreviation { code, operands: start..fields.len(), item })
    }
}

impl Buffers {
    /// Gives the record's code, as does the next.
    #[inline(always)]
    fn plain_record(&mut self, bits: &mut Bits<'_>) -> Result<u32> {
        let (code, count) = (bits.variable_6(), bits.list_length()?);
        bits.fill(Field::Variable(6), self.record.resized(count));
        Ok(code as u32)
    }

    #[inline(always)]
    fn abbreviated_record(&mut self, bits: &mut Bits<'_>, first_abbreviation: usize, number: u64) -> Result<u32> {
        let known =
            self.active.get(first_abbreviation..).and_then(|own| own.get((number - FIRST_ABBREVIATION) as usize));
        let Abbreviation { code, operands, item } = known.ok_or_else(|| errors::undefined("abbreviation", number))?;
        let code = bits.scalar(*code);
        let scalars = &self.fields[operands.clone()];
        for (number, &field) in self.record.resized(scalars.len()).iter_mut().zip(scalars) {
            *number = bits.scalar(field);
        }
        if let Some(item) = *item {
            let count = bits.list_length()?;
            let items = &mut self.record.resized(scalars.len() + count)[scalars.len()..];
            // Each arm gets a loop of its own, without the choice of the field in it.
            match item {
                Field::Variable(6) => bits.fill(Field::Variable(6), items),
                Field::Fixed(width) => bits.fill(Field::Fixed(width), items),
                _ => bits.fill(item, items),
            }
        }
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
            let bytes = dense_block(records);
            let mut buffers = Buffers::default();
            let (mut stream, block) = Stream::open(&bytes, 0, &mut buffers)?;
            while stream.next_record(block)?.is_some() {}
            Result::Ok(())
        };
        let most = MAX_NUMBERS / (ENTRY_NUMBERS + 63);
        assert_eq!(read(most - 2), Ok(()));
        assert_eq!(read(most + 1), Err(errors::too_many_numbers(MAX_NUMBERS)));
    }
}
