//! The two verbs that every chunk's reader is written in.

use dxshade_base::{Reader, Result};

use crate::errors;

/// The next `N` words, with one bounds check.
#[inline]
pub(crate) fn words<const N: usize>(reader: &mut Reader<'_>) -> Result<[u32; N]> {
    let words = reader.bytes(4 * N as u32)?.as_chunks().0;
    Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
}

/// The variant that `number` stands for, or an error that calls it a `what`.
#[inline]
pub(crate) fn known<T>(what: &str, number: u32, from_number: impl FnOnce(u32) -> Option<T>) -> Result<T> {
    from_number(number).ok_or_else(|| errors::unknown(what, number))
}
