//! Shader Model 1 to 3 bytecode, the shaders of Direct3D 8 and 9: decoding, encoding, listing, assembling, and lifting
//! to the IR.

mod assemble;
mod decode;
mod encode;
mod errors;
mod instruction;
mod lift;
mod listing;
mod opcode;
pub mod preshader;
mod register;
pub mod select;
mod version;

pub use assemble::{assemble, is_assembly};
pub use decode::{Comment, Decoder, Item};
pub use encode::Encoder;
pub use instruction::{
    Declaration, Destination, Index, Instruction, Modifier, ResultModifiers, SamplerKind, Source, Usage,
};
pub use lift::Lifter;
pub use listing::{ListingOptions, write_listing, write_vkd3d_listing};
pub use opcode::{Comparison, Head, Info, Opcode, Slots};
pub use register::{File, Register};
pub use version::{Profiles, Version, profiles};
