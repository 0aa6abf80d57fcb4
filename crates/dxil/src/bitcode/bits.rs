//! Numbers of any width, packed without regard to bytes.
//!
//! Past the end they read as zeros, so a reader need check for the end only once for each record.

use dxshade_base::Result;

use super::stream::MAX_NUMBERS;
use crate::errors;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    /// Where the bits that have been loaded end, those bits, and how many of them there are.
    end: u64,
    word: u64,
    count: u32,
}

impl<'a> Bits<'a> {
    pub(super) fn new(bytes: &'a [u8], position: u64) -> Self {
        Self { bytes, end: position, word: 0, count: 0 }
    }

    #[inline(always)]
    pub(super) fn position(&self) -> u64 {
        self.end - u64::from(self.count)
    }

    #[inline(always)]
    pub(super) fn go_to(&mut self, position: u64) {
        let start = (position / 8) as usize;
        let whole = self.bytes.get(start..start.wrapping_add(8)).and_then(<[u8]>::as_array);
        let word = whole.map_or_else(|| last_bytes(self.bytes, start), |&bytes| u64::from_le_bytes(bytes));
        self.word = word >> (position % 8);
        (self.end, self.count) = (position + 56, 56);
    }

    #[inline(always)]
    fn need(&mut self, width: u32) {
        if self.count < width {
            self.go_to(self.position());
        }
    }

    #[inline(always)]
    fn pass(&mut self, width: u32) {
        self.word >>= width;
        self.count -= width;
    }

    /// `width` is at most 32, as in the next.
    #[inline(always)]
    pub(super) fn fixed(&mut self, width: u8) -> u64 {
        self.need(width.into());
        let value = self.word & ((1 << width) - 1);
        self.pass(width.into());
        value
    }

    /// A number in pieces, each with a top bit that says whether another follows.
    #[inline(always)]
    pub(super) fn variable(&mut self, width: u8) -> u64 {
        let more = 1 << (width - 1);
        let mut piece = self.fixed(width);
        let mut value = 0;
        let mut shift = 0;
        while piece & more != 0 {
            value |= (piece ^ more).wrapping_shl(shift);
            piece = self.fixed(width);
            shift = shift.wrapping_add(u32::from(width) - 1);
        }
        value | piece.wrapping_shl(shift)
    }

    /// [`variable`](Self::variable) for the usual width. Nearly all have one piece or two, in no order that a branch
    /// could predict.
    #[inline(always)]
    pub(super) fn variable_6(&mut self) -> u64 {
        const HAS_THIRD_PIECE: u64 = 1 << 5 | 1 << 11;
        self.need(12);
        if self.word & HAS_THIRD_PIECE == HAS_THIRD_PIECE {
            return self.variable(6);
        }
        let (mask, width) = std::hint::select_unpredictable(self.word & 1 << 5 == 0, (0, 6), (0x3e0, 12));
        let value = self.word & 0x1f | self.word >> 1 & mask;
        self.pass(width);
        value
    }

    #[inline(always)]
    pub(super) fn fill(&mut self, field: Field, items: &mut [u64]) {
        for item in items {
            *item = self.scalar(field);
        }
    }

    #[inline(always)]
    pub(super) fn scalar(&mut self, field: Field) -> u64 {
        match field {
            Field::Literal(value) => value,
            Field::Fixed(width) => self.fixed(width),
            Field::Variable(6) => self.variable_6(),
            Field::Variable(width) => self.variable(width),
            Field::Char6 => CHAR6[self.fixed(6) as usize].into(),
        }
    }

    /// A field in the definition of an abbreviation. `None` says that an array follows.
    #[inline(always)]
    pub(super) fn field(&mut self) -> Result<Option<Field>> {
        if self.fixed(1) == 1 {
            return Ok(Some(Field::Literal(self.variable(8))));
        }
        Ok(Some(match self.fixed(3) {
            encoding @ (1 | 2) => match (encoding, self.variable(5)) {
                (_, 0) => Field::Literal(0),
                (1, width @ ..=32) => Field::Fixed(width as u8),
                (2, width @ 2..=32) => Field::Variable(width as u8),
                _ => return Err(errors::malformed("a field of an abbreviation has an impossible width")),
            },
            3 => return Ok(None),
            4 => Field::Char6,
            _ => return Err(errors::malformed("an abbreviation has a field that DXIL does not use")),
        }))
    }

    pub(super) fn align(&mut self) {
        self.go_to(self.position().next_multiple_of(32));
    }

    #[inline]
    pub(super) fn left(&self) -> u64 {
        (self.bytes.len() as u64 * 8).saturating_sub(self.position())
    }

    /// The length of a list whose items take a bit or more each.
    #[inline(always)]
    pub(super) fn list_length(&mut self) -> Result<usize> {
        match self.variable_6() {
            // So few do no harm before the end of the record is checked.
            count @ ..32 => Ok(count as usize),
            count if count > self.left() => Err(errors::count_too_large("the length of a record", count)),
            count if count > MAX_NUMBERS as u64 => Err(errors::too_many_numbers(MAX_NUMBERS)),
            count => Ok(count as usize),
        }
    }
}

#[cold]
fn last_bytes(bytes: &[u8], start: usize) -> u64 {
    bytes.iter().skip(start).rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// How an abbreviation stores one operand.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Literal(u64),
    Fixed(u8),
    Variable(u8),
    Char6,
}
