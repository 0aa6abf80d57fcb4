//! A fast Direct3D shader compiler.
//!
//! [`compile`] takes bytecode of any model, or HLSL, to SPIR-V, GLSL, MSL or Direct3D bytecode. A [`Compiler`] does
//! the same and keeps its buffers. [`Options`] says where resources go and what state to fold in, and [`reflect`] tells
//! what a shader uses without translating it.
//!
//! ```
//! # let bytecode = include_bytes!("../../../examples/tint.dxbc");
//! let output = dxshade::compile(bytecode, &dxshade::Options::default())?;
//! assert_eq!(output.stage, dxshade::Stage::Pixel);
//! for binding in &output.bindings {
//!     println!("{:?} {} is binding {}", binding.kind, binding.register, binding.binding);
//! }
//! # Ok::<(), dxshade::Error>(())
//! ```

#![warn(missing_docs)]

mod bytecode;
mod capture;
mod compile;
pub mod container;
mod dialect;
pub mod effect;
mod files;
pub mod hlsl;
mod listing;
mod names;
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
pub use listing::{
    AssemblyOptions, Dialect, ListingOptions, assemble, assemble_validated, assemble_with, disassemble, validate,
};
pub use options::{Options, Target};
pub use reflection::{ReflectOptions, Reflection, reflect};

/// Runs the manual's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct Embedding;
