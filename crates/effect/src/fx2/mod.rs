//! The file of an `fx_2_0` effect, in three parts:
//!
//! 1. Data: strings, types and values, which everything else names by offset.
//! 2. Parameters and techniques. An object's value is only a number here.
//! 3. The contents of the numbered objects, and then a payload for each state that is no constant, which names its
//!    state by [`Address`].

mod read;
mod write;

pub(crate) use read::{File, read, text};
pub(crate) use write::write;

/// Where a state is: its technique, pass, element and position; or [`NONE`], its sampler parameter, element and
/// position.
type Address = [u32; 4];

pub(crate) const NONE: u32 = u32::MAX;
const SHARED: u32 = 1;

/// The kinds of payload.
pub(crate) const CODE: u32 = 0;
pub(crate) const NAME: u32 = 1;
const SELECTOR: u32 = 2;
