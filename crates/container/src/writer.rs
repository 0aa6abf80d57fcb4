//! Writing the chunks whose records point at each other by offset. Their readers do not care about order or padding,
//! but tools compare and hash whole files, so this pads and shares strings as FXC does.

use std::collections::HashMap;

#[derive(Debug, Default)]
pub struct Writer {
    bytes: Vec<u8>,
    shared: HashMap<Vec<u8>, u32>,
}

impl Writer {
    /// What FXC fills gaps with.
    const PADDING: u8 = 0xab;

    /// The offset of the next byte.
    pub fn position(&self) -> u32 {
        self.bytes.len() as u32
    }

    /// Pads to a multiple of four bytes, and returns the position there.
    pub fn align(&mut self) -> u32 {
        self.bytes.resize(self.bytes.len().next_multiple_of(4), Self::PADDING);
        self.position()
    }

    /// Appends bytes, and returns their offset.
    pub fn bytes(&mut self, bytes: &[u8]) -> u32 {
        let offset = self.position();
        self.bytes.extend_from_slice(bytes);
        offset
    }

    /// Appends words, and returns their offset.
    pub fn words(&mut self, words: &[u32]) -> u32 {
        let offset = self.position();
        self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        offset
    }

    /// Appends aligned zeros to [`patch`](Self::patch) later, and returns their offset.
    pub fn reserve(&mut self, size: usize) -> u32 {
        let offset = self.align();
        self.bytes.resize(self.bytes.len() + size, 0);
        offset
    }

    /// Overwrites words that are already there.
    pub fn patch(&mut self, offset: u32, words: &[u32]) {
        for (place, word) in self.bytes[offset as usize..][..4 * words.len()].as_chunks_mut().0.iter_mut().zip(words) {
            *place = word.to_le_bytes();
        }
    }

    /// The offset of a string and its NUL, which are appended unless an earlier call has done so.
    pub fn string(&mut self, text: &str) -> u32 {
        self.share([text.as_bytes(), &[0]].concat(), 1)
    }

    /// The offset of aligned words, which are appended unless an earlier call has done so.
    pub fn shared_words(&mut self, words: &[u32]) -> u32 {
        self.share(words.iter().flat_map(|word| word.to_le_bytes()).collect(), 4)
    }

    fn share(&mut self, bytes: Vec<u8>, alignment: usize) -> u32 {
        *self.shared.entry(bytes).or_insert_with_key(|bytes| {
            self.bytes.resize(self.bytes.len().next_multiple_of(alignment), Self::PADDING);
            self.bytes.extend_from_slice(bytes);
            (self.bytes.len() - bytes.len()) as u32
        })
    }

    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }
}
