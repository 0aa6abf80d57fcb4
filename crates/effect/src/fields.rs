//! The verbs that the readers of both formats are written in.

use dxshade_base::{Reader, Result};

use crate::errors;

/// The next `N` words.
pub(crate) fn record<const N: usize>(reader: &mut Reader<'_>) -> Result<[u32; N]> {
    let words = reader.bytes(4 * N as u32)?.as_chunks().0;
    Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
}

/// What `number` stands for, or an error at the reader's place that calls it a `what`.
pub(crate) fn known<T>(meaning: Option<T>, what: &str, number: u32, place: &Reader<'_>) -> Result<T> {
    meaning.ok_or_else(|| errors::unknown(what, number).at_offset(place.offset()))
}
