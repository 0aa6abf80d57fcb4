//! A fast Direct3D shader compiler.

#![warn(missing_docs)]

mod compile;
pub mod options;

pub use compile::{Compiler, Output, compile};
pub use dxshade_base::d3d::{ComponentType, Model, Primitive, Stage, TessDomain, TessPartitioning, TessPrimitive};
pub use dxshade_base::{Code, Error, ErrorKind, Place, Result};
pub use options::{Options, Target};
