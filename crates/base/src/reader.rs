//! Little-endian reading that cannot pass the end of its bytes, and that knows its place in the whole input.

use crate::Result;

crate::errors! {
    Invalid 1 truncated(what: &str, wanted: u64, left: usize) "{what} is cut short: {wanted} bytes needed, {left} left";
    Invalid 2 outside(what: &str, offset: usize, size: usize) "{what} has {size} bytes, but refers to its byte {offset}";
    Invalid 3 unterminated(what: &str) "a string in {what} has no end";
}

#[derive(Clone, Copy, Debug)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
    /// Where `bytes` starts in the whole input.
    origin: usize,
    /// What the bytes are, for messages: "the container", "the RDEF chunk".
    what: &'static str,
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8], origin: usize, what: &'static str) -> Self {
        Self { bytes, position: 0, origin, what }
    }

    /// The offset of the next byte in the whole input.
    #[inline]
    pub fn offset(&self) -> usize {
        self.origin + self.position
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    /// A reader of the same bytes, `position` from their start.
    #[inline]
    pub fn at(&self, position: u32) -> Result<Self> {
        let position = position as usize;
        if position > self.bytes.len() {
            return Err(outside(self.what, position, self.bytes.len()).at_offset(self.offset()));
        }
        Ok(Self { position, ..*self })
    }

    /// Checks a count from the input against the bytes that remain, before anything is allocated for it.
    #[inline]
    pub fn require(&self, count: u32, item_size: u32) -> Result<usize> {
        let wanted = u64::from(count) * u64::from(item_size);
        if wanted > self.rest().len() as u64 {
            return Err(truncated(self.what, wanted, self.rest().len()).at_offset(self.offset()));
        }
        Ok(count as usize)
    }

    #[inline]
    pub fn bytes(&mut self, count: u32) -> Result<&'a [u8]> {
        let bytes = &self.rest()[..self.require(count, 1)?];
        self.position += bytes.len();
        Ok(bytes)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes = self.bytes(N as u32)?;
        Ok(std::array::from_fn(|index| bytes[index]))
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// The bytes before the next NUL, which is skipped.
    pub fn c_string(&mut self) -> Result<&'a [u8]> {
        let string = std::ffi::CStr::from_bytes_until_nul(self.rest())
            .map_err(|_| unterminated(self.what).at_offset(self.offset()))?
            .to_bytes();
        self.position += string.len() + 1;
        Ok(string)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_give_the_offset_in_the_whole_input() {
        let mut reader = Reader::new(&[1, 0, 0, 0, 2], 100, "the chunk");
        assert_eq!(reader.u32(), Ok(1));
        assert_eq!(
            reader.u32().unwrap_err().to_string(),
            "E0001: the chunk is cut short: 4 bytes needed, 1 left (at byte offset 104)"
        );
        assert_eq!(reader.at(6).unwrap_err().code().number(), 2);
        assert_eq!(reader.c_string().unwrap_err().code().number(), 3);
        assert!(reader.require(u32::MAX, u32::MAX).is_err());
    }
}
