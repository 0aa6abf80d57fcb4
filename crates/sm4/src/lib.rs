//! Shader Model 4 to 5.1 bytecode, for dxshade.
//!
//! The opcode table says what each instruction is. The decoder and the encoder go between tokens and
//! [`Instruction`]s and [`Declaration`]s, and all else works on those.

mod assemble;
mod declaration;
mod decode;
mod encode;
mod errors;
mod instruction;
mod legacy;
mod lift;
mod listing;
mod opcode;
mod operand;
mod package;
pub mod select;
mod summary;
mod syntax;
mod validate;
mod varyings;

pub use assemble::{assemble, assemble_validated, is_assembly};
pub use declaration::{
    Declaration, GlobalFlags, Interface, Message, Range, SamplerMode, SystemName, UavFlags, Varying, View,
};
pub use decode::{Cursor, Encoded, Program, Token, words};
pub use encode::Encoder;
pub use instruction::{InfoType, Instruction, SyncFlags};
pub use legacy::LegacyCode;
pub use lift::Lifter;
pub use listing::{ListingOptions, disassemble, write_vkd3d_listing};
pub use opcode::{Flags, Opcode, Role, Row, Slot, Stages, Type};
pub use operand::{Kind, Nested, Operand, Selection};
pub use package::{Chunks, Package};
pub use summary::{Summary, summarize};
pub use validate::validate;
