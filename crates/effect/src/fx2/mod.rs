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

/// Where a state is: in a pass, or in an element of a sampler parameter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Address {
    /// [`NONE`] in a sampler.
    technique: u32,
    /// The position of the pass, or of the parameter.
    owner: u32,
    /// [`NONE`] in a pass. The reader takes that for 0.
    element: u32,
    state: u32,
}

pub(crate) const NONE: u32 = u32::MAX;

/// A flag of a parameter.
const SHARED: u32 = 1;

// The kinds of payload.
/// A shader, or an expression.
pub(crate) const CODE: u32 = 0;
/// A parameter, or a constant element of one.
pub(crate) const NAME: u32 = 1;
/// The name of an array, and an expression for the element.
const SELECTOR: u32 = 2;
