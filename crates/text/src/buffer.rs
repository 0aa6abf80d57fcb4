//! A growing text.
//!
//! Nearly every piece is a few bytes, for which a call of `memcpy` costs more than the copy. So the buffer keeps room
//! past its end, and a short piece is moved as one block of fixed size, of which only the piece is kept.

use std::ops::Range;

const BLOCK: usize = 32;

#[derive(Default)]
pub(crate) struct Buffer {
    bytes: Vec<u8>,
    length: usize,
}

impl Buffer {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.length
    }

    #[inline(always)]
    pub(crate) fn truncate(&mut self, length: usize) {
        self.length = length;
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    /// The next `count` bytes, to be written.
    #[inline(always)]
    fn room(&mut self, count: usize) -> &mut [u8] {
        let wanted = self.length..self.length + count;
        if wanted.end + BLOCK > self.bytes.len() {
            self.grow(wanted.end);
        }
        &mut self.bytes[wanted]
    }

    #[cold]
    fn grow(&mut self, length: usize) {
        self.bytes.resize(length + length / 2 + 1024, 0);
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, text: &[u8]) {
        self.room(text.len()).copy_from_slice(text);
        self.length += text.len();
    }

    /// The first `count` bytes of `block`.
    #[inline(always)]
    pub(crate) fn push_part<const N: usize>(&mut self, block: &[u8; N], count: usize) {
        self.room(N).copy_from_slice(block);
        self.length += count;
    }

    #[inline(always)]
    pub(crate) fn push_from(&mut self, other: &Self, range: Range<usize>) {
        match other.bytes[range.start..].first_chunk::<BLOCK>() {
            Some(block) if range.len() <= BLOCK => self.push_part(block, range.len()),
            _ => self.push(&other.bytes[range]),
        }
    }

    /// Appends what it already holds at `range`.
    #[inline(always)]
    pub(crate) fn repeat(&mut self, range: Range<usize>) {
        match self.bytes[range.start..].first_chunk::<BLOCK>() {
            Some(&block) if range.len() <= BLOCK => self.push_part(&block, range.len()),
            _ => self.repeat_long(range),
        }
    }

    #[inline(never)]
    fn repeat_long(&mut self, range: Range<usize>) {
        self.room(range.len());
        self.bytes.copy_within(range.clone(), self.length);
        self.length += range.len();
    }

    pub(crate) fn push_number(&mut self, mut number: u32) {
        if number < 10 {
            return self.push(&[b'0' + number as u8]);
        }
        let digits = number.ilog10() as usize + 1;
        for digit in self.room(digits).iter_mut().rev() {
            *digit = b'0' + (number % 10) as u8;
            number /= 10;
        }
        self.length += digits;
    }

    pub(crate) fn push_hexadecimal(&mut self, number: u64) {
        self.push(b"0x");
        for position in (0..=number.max(1).ilog2() / 4).rev() {
            self.push(&[b"0123456789abcdef"[(number >> (4 * position)) as usize & 15]]);
        }
    }
}

/// A short word of a table, padded so that it can be moved as a block.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub(crate) bytes: [u8; 15],
    pub(crate) length: u8,
}

impl Word {
    pub(crate) const fn new(text: &str) -> Self {
        let mut bytes = [0; 15];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        Self { bytes, length: text.len() as u8 }
    }
}
