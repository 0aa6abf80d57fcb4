//! What every other crate of dxshade stands on: errors, limits, typed indices, a bounds-checked reader, and the
//! enumerations that Direct3D's formats share.

pub mod colour;
pub mod d3d;
mod error;
mod index;
mod lanes;
pub mod limits;
mod named_enum;
mod order;
mod reader;
pub mod variables;
pub mod vkd3d;

pub use error::{Code, Error, ErrorKind, Place, Result, ResultExt};
pub use index::{Idx, IndexVec};
pub use lanes::{Mask, Swizzle};
pub use order::Order;
pub use reader::Reader;
