//! The words of one section of a module.
//!
//! The buffer is longer than what has been written. An instruction is stored whole into the room after the end, which
//! takes one bounds check, and then the end moves by as many words as count.

use spirv::Op;

/// As the output has it, so that finishing is a plain copy.
type Word = [u8; 4];

/// The first word of an instruction.
#[inline(always)]
pub(crate) const fn head(op: Op, length: usize) -> u32 {
    (length as u32) << 16 | op as u32
}

#[derive(Default)]
pub(crate) struct Section {
    words: Vec<Word>,
    end: u32,
}

impl Section {
    pub(crate) fn clear(&mut self) {
        self.end = 0;
    }

    /// Makes room for so many words at once.
    pub(crate) fn expect(&mut self, words: usize) {
        if self.words.len() < words {
            self.words.resize(words, [0; 4]);
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.end as usize
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.words[..self.len()].as_flattened()
    }

    /// Adds `length` words, and returns them with what follows, to make `room`.
    #[inline(always)]
    fn claim(&mut self, length: usize, room: usize) -> &mut [Word] {
        let start = self.len();
        self.end += length as u32;
        if start + room <= self.words.len() {
            &mut self.words[start..start + room]
        } else {
            &mut self.grow(start, room)[..room]
        }
    }

    #[cold]
    fn grow(&mut self, start: usize, room: usize) -> &mut [Word] {
        self.words.resize(start + start / 2 + room + 128, [0; 4]);
        &mut self.words[start..]
    }

    /// Words that are no instruction of their own.
    #[inline(always)]
    pub(crate) fn extend(&mut self, words: &[u32]) {
        fill(self.claim(words.len(), words.len()), words);
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, op: Op, operands: &[u32]) {
        self.put_two(op, &[], operands);
    }

    #[inline(always)]
    pub(crate) fn put_two(&mut self, op: Op, first: &[u32], rest: &[u32]) {
        let length = 1 + first.len() + rest.len();
        let words = self.claim(length, length);
        words[0] = head(op, length).to_le_bytes();
        fill(&mut words[1..], first);
        fill(&mut words[1 + first.len()..], rest);
    }

    /// An instruction with words to spare: only as many count as its first says. A fixed number is quickest to store.
    #[inline(always)]
    pub(crate) fn put_padded<const N: usize>(&mut self, words: [u32; N]) {
        fill(self.claim(words[0] as usize >> 16, N), &words);
    }

    /// An instruction with a string between its other operands.
    #[inline]
    pub(crate) fn put_string(&mut self, op: Op, first: &[u32], string: &str, rest: &[u32]) {
        let (start, length) = (self.len(), string.len() / 4 + 1);
        self.put(op, first);
        let words = self.claim(length, length);
        words[length - 1] = [0; 4];
        words.as_flattened_mut()[..string.len()].copy_from_slice(string.as_bytes());
        self.extend(rest);
        self.close(start);
    }

    /// Gives the instruction at `start` the length of all that has been added since.
    #[inline]
    pub(crate) fn close(&mut self, start: usize) {
        let length = (self.len() - start) as u16;
        self.words[start][2..].copy_from_slice(&length.to_le_bytes());
    }

    #[inline]
    pub(crate) fn overwrite(&mut self, start: usize, words: &[u32]) {
        fill(&mut self.words[start..start + words.len()], words);
    }
}

#[inline(always)]
fn fill(room: &mut [Word], words: &[u32]) {
    room.iter_mut().zip(words).for_each(|(room, word)| *room = word.to_le_bytes());
}
