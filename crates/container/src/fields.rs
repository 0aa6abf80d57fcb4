//! The verbs that every chunk's reader is written in.

use std::ffi::CStr;

use dxshade_base::{Reader, Result, ResultExt};

use crate::errors;

/// Many records may point at one name, so an endless one would cost its length many times over.
const MAX_NAME_BYTES: usize = 4096;

/// The next `N` words, with one bounds check.
#[inline]
pub(crate) fn words<const N: usize>(reader: &mut Reader<'_>) -> Result<[u32; N]> {
    let words = reader.bytes(4 * N as u32)?.as_chunks().0;
    Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
}

/// The low and the high half of a word.
pub(crate) fn halves(word: u32) -> [u16; 2] {
    [word as u16, (word >> 16) as u16]
}

pub(crate) fn join_halves(low: u16, high: u16) -> u32 {
    u32::from(low) | u32::from(high) << 16
}

/// The variant that `number` stands for, or an error that calls it a `what`.
#[inline]
pub(crate) fn known<T>(what: &str, number: u32, from_number: impl FnOnce(u32) -> Option<T>) -> Result<T> {
    from_number(number).ok_or_else(|| errors::unknown(what, number))
}

/// The string that starts `offset` bytes into the chunk.
#[inline]
pub(crate) fn name_at<'a>(chunk: &Reader<'a>, offset: u32) -> Result<&'a str> {
    let mut reader = chunk.at(offset)?;
    let (start, rest) = (reader.offset(), reader.rest());
    let name = match CStr::from_bytes_until_nul(&rest[..rest.len().min(MAX_NAME_BYTES + 1)]) {
        Ok(name) => name.to_str().map_err(|_| errors::name_not_text()),
        // A name with no end at all is the worse fault.
        Err(_) => Err(reader.c_string().err().unwrap_or_else(|| errors::name_too_long(MAX_NAME_BYTES))),
    };
    name.at_offset(start)
}

/// Where a table is in its chunk.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Records {
    pub offset: u32,
    pub count: u32,
    /// Of each, in bytes.
    pub size: u32,
}

/// Reads each record of a table. An error without a place gets that of its record.
pub(crate) fn table<'a, T>(
    chunk: &Reader<'a>,
    Records { offset, count, size }: Records,
    mut read: impl FnMut(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let mut records = chunk.at(offset)?;
    records.require(count, size)?;
    (0..count)
        .map(|_| {
            let (mut record, start) = (records, records.offset());
            records.bytes(size)?;
            read(&mut record).at_offset(start)
        })
        .collect()
}

/// Refuses a count that is past its limit.
pub(crate) fn at_most(limit: u32, count: u32, what: &str) -> Result<u32> {
    if count > limit { Err(errors::too_many(what, count, limit)) } else { Ok(count) }
}
