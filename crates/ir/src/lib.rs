//! The intermediate representation through which every source reaches every target.
//!
//! Code is typed SSA in one flat vector, in execution order, with markers for its structured control flow. `op` lists
//! the operations, and `verify` the invariants. A front end fills a [`Builder`], [`passes`] apply pipeline state and
//! what a target lacks, and a writer reads the compacted [`Module`] with its [`binding::Layout`].
//!
//! ```
//! use dxshade_base::Mask;
//! use dxshade_ir::{Builder, Builtin, Function, Op, Scalar};
//!
//! let mut b = Builder::default();
//! b.reset(None);
//! b.begin_function(Function::Main);
//! let (reg, coverage) = (b.new_registers(1), b.builtin(Builtin::Coverage));
//! let is_large = b.op_int(Op::UGe, coverage, 4);
//! b.when(is_large, |b| b.write(reg, Mask::X, coverage));
//! let joined = b.read(reg, Mask::X, Scalar::Bool);
//! b.discard(joined);
//! b.end();
//! b.compact();
//! assert!(b.to_string().contains("i32 = phi"));
//! ```

pub mod binding;
mod bounds;
mod build;
mod counted;
mod errors;
mod inst;
mod interface;
mod module;
mod op;
pub mod options;
pub mod passes;
mod print;
mod types;
mod usage;
mod verify;

pub use bounds::Bounds;
pub use build::{
    Address, Builder, Carried, Checkpoint, MAX_CONSTANT_ROWS, ParameterType, Portable, Reg, Region, Schedule,
};
pub use counted::{BOOLEAN_SPACE, CountedLoop, INTEGER_SPACE, MOST_TRIPS, Trips, UNWRITTEN, Uniform};
pub use inst::{Flags, Inst, Lane, Sampling, Value};
pub use interface::*;
pub use module::{Module, Storage, Variable, VariableId};
pub use op::*;
pub use types::{Scalar, Type};
