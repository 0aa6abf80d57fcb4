//! The container's checksum: MD5's block function, with a final block of Microsoft's own.
//!
//! This is most of the least that a translation can cost, so whole blocks go straight from the input to the block
//! function, and the two forms share all but the last block.

use std::ops::Range;

use crate::md5::{INITIAL_STATE, compress};

/// Where the last block has its two length words.
const FIRST_WORD: Range<usize> = 0..4;
const LAST_WORD: Range<usize> = 60..64;
/// What MD5 puts after the last byte.
const END_MARK: u8 = 0x80;

/// Which words state the length in the checksum's last block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChecksumForm {
    Usual,
    /// What FXC writes for a shader with `printf` or `abort`, so that only a debug runtime takes it.
    Debug,
}

/// What a container's stored checksum turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checksum {
    Signed(ChecksumForm),
    /// All zero.
    Unsigned,
    Wrong,
}

impl Checksum {
    /// Compares `stored` with the checksums of `body`.
    pub(crate) fn classify(stored: [u8; 16], body: &[u8]) -> Self {
        if stored == [0; 16] {
            return Self::Unsigned;
        }
        let hashed = HashedBody::new(body);
        [ChecksumForm::Usual, ChecksumForm::Debug]
            .into_iter()
            .find(|&form| hashed.finish(form) == stored)
            .map_or(Self::Wrong, Self::Signed)
    }
}

/// The state before the last block, and that block without its length words.
pub(crate) struct HashedBody {
    state: [u32; 4],
    last: [u8; 64],
    length: u32,
}

impl HashedBody {
    pub(crate) fn new(body: &[u8]) -> Self {
        let mut state = INITIAL_STATE;
        let (blocks, tail) = body.as_chunks();
        compress(&mut state, blocks);

        // The tail goes between the two length words if it fits there, and otherwise gets a block of its own.
        let fits = tail.len() < LAST_WORD.start - FIRST_WORD.end;
        let start = if fits { FIRST_WORD.end } else { 0 };
        let mut last = [0; 64];
        last[start..start + tail.len()].copy_from_slice(tail);
        last[start + tail.len()] = END_MARK;
        if !fits {
            compress(&mut state, &[last]);
            last = [0; 64];
        }
        Self { state, last, length: body.len() as u32 }
    }

    pub(crate) fn finish(&self, form: ChecksumForm) -> [u8; 16] {
        let Self { mut state, mut last, length } = *self;
        let (first_word, last_word) = match form {
            ChecksumForm::Usual => (length << 3, length << 1 | 1),
            ChecksumForm::Debug => (length << 4 | 15, length << 2 | 0x1000_0000),
        };
        last[FIRST_WORD].copy_from_slice(&first_word.to_le_bytes());
        last[LAST_WORD].copy_from_slice(&last_word.to_le_bytes());
        compress(&mut state, &[last]);
        std::array::from_fn(|index| state[index / 4].to_le_bytes()[index % 4])
    }
}
