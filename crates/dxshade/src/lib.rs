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
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `fs` | `Capture::to_folder`, the only code here that touches a file |
//! | `serde` | Options to and from JSON or any other format of serde 1, and reflection and effects to it |
//!
//! # Stability
//!
//! A program that uses what is documented here compiles and works with every later release.
//!
//! - Structs may gain fields and enumerations variants, which `#[non_exhaustive]` makes you allow for. Start options
//!   from their `Default` or `new`. A variant that you can construct keeps its fields.
//! - Defaults keep their meaning, and a [`Code`] its fault. The words of messages, `Debug` output and the exact bytes
//!   of compiled code may change.
//! - Sets of flags are made with `bitflags` 2. The `dxshade-*` crates beneath this one, and items that this
//!   documentation hides, may change in any release.

#![warn(missing_docs, missing_debug_implementations)]

mod bind_points;
mod bytecode;
mod capture;
mod compile;
pub mod container;
pub mod effect;
mod files;
pub mod hlsl;
mod listing;
mod names;
pub mod options;
mod output;
pub mod reflection;
pub mod root_signature;
mod vkd3d_listing;
mod writers;

pub use capture::Capture;
pub use compile::{Compiler, compile};
pub use dxshade_base::d3d::{
    ComponentType, Dimension, Model, Primitive, Stage, TessDomain, TessPartitioning, TessPrimitive,
};
pub use dxshade_base::{Code, Error, ErrorKind, Place, Result};
pub use files::{MAX_INPUT_BYTES, is_bytecode};
pub use hlsl::preprocess;
pub use listing::{AssemblyOptions, Dialect, ListingOptions, assemble, assemble_with, disassemble, validate};
pub use options::{Options, Target};
pub use output::Output;
pub use reflection::{ReflectOptions, Reflection, reflect};

/// Runs the manual's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct Embedding;
