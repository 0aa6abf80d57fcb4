//! DXIL, the bytecode of Shader Model 6: an LLVM 3.7 module in which calls of `dx.op` functions do what LLVM cannot.
//!
//! `bitcode` reads the module into flat arrays, without LLVM. `structure` turns each function's graph of blocks into
//! nested regions, and `lift` builds those in the IR. `listing` prints the module as it was read, and
//! `annotations` finds the names and layouts that reflection gives.

mod annotations;
mod bitcode;
mod errors;
mod fields;
pub mod generate;
mod lift;
mod listing;
mod opcode;
mod pipeline_state;
mod program;
mod structure;

pub use annotations::annotate;
pub use lift::{Dxil, Lifter};
pub use listing::{disassemble, disassemble_as_vkd3d, signature_rows};
pub use pipeline_state::validate;
pub use program::is_dxil;
