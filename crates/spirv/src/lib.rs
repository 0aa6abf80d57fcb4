//! The SPIR-V writer of dxshade.

mod options;

pub use options::{Environment, SpirvOptions};
