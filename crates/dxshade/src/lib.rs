//! A fast Direct3D shader compiler.

#![warn(missing_docs)]

mod bytecode;
mod capture;
mod compile;
pub mod container;
pub mod effect;
mod files;
pub mod hlsl;
mod listing;
pub mod options;
pub mod reflection;
pub mod root_signature;

pub use capture::Capture;
pub use compile::{Compiler, Output, compile};
pub use dxshade_base::d3d::{
    ComponentType, Dimension, Model, Primitive, Stage, TessDomain, TessPartitioning, TessPrimitive,
};
pub use dxshade_base::{Code, Error, ErrorKind, Place, Result};
pub use files::{MAX_INPUT_BYTES, is_bytecode};
pub use hlsl::preprocess;
pub use listing::{ListingOptions, assemble, assemble_validated, disassemble, validate};
pub use options::{Options, Target};
pub use reflection::{ReflectOptions, Reflection, reflect};
