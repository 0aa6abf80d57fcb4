//! What a shader declares and uses, found without translating it.
//!
//! The code itself gives the signatures, resources and stage state, so those are there in a stripped shader too. Names
//! and layouts come from the reflection data that the compiler stored beside it.

mod chunks;
mod direct3d9;
mod dxil;
mod interface;
mod types;

pub use dxshade_base::d3d::{Interpolation, MinPrecision, RegisterClass, ReturnType, SystemValue, Topology};
pub use dxshade_base::variables::{
    BaseType, BufferKind, ConstantBuffer, Inheritance, Member, Slots, Type, TypeClass, Variable,
};
pub use dxshade_container::ctab::RegisterSet;
use dxshade_container::{Container, Format};
pub use dxshade_container::{Features, Statistics};
use dxshade_ir::option_structs;
pub use types::*;

use crate::compile::Lifters;
use crate::{Result, container};

option_structs! {
    /// How much [`reflect`] finds out.
    pub struct ReflectOptions {
        /// Also reads what the compiler stored beside the code: names of resources, variables, classes, statistics and
        /// the root signature. A runtime that only builds pipelines saves time without them.
        pub details: bool = true,
        /// Accepts a container whose checksum is wrong, and saves the time of computing it.
        pub ignore_checksum: bool,
    }
}

/// Describes a compiled shader.
///
/// ```
/// # let shader = include_bytes!("../../../../examples/tint.dxbc");
/// let reflection = dxshade::reflect(shader, &Default::default())?;
/// let cutoff = &reflection.constant_buffers[0].variables[1];
/// assert_eq!((cutoff.name.as_str(), cutoff.offset), ("cutoff", 16));
///
/// let texture = &reflection.resources[reflection.sampled_pairs[0].texture];
/// assert_eq!(texture.name.as_deref(), Some("albedo"));
/// # Ok::<(), dxshade::Error>(())
/// ```
pub fn reflect(input: &[u8], options: &ReflectOptions) -> Result<Reflection> {
    Lifters::default().reflect(input, options)
}

impl Lifters {
    pub(crate) fn reflect(&mut self, input: &[u8], options: &ReflectOptions) -> Result<Reflection> {
        match Format::of(input) {
            Format::Container => {
                self.reflect_container(&container::open_shader(input, options.ignore_checksum)?, options)
            }
            Format::Sm1 => direct3d9::reflect(&mut self.sm1, &mut self.scanned, input, options),
            other => Err(other.instead_of("Direct3D bytecode")),
        }
    }

    fn reflect_container(&mut self, container: &Container<'_>, options: &ReflectOptions) -> Result<Reflection> {
        if dxshade_dxil::is_dxil(container) {
            return dxil::reflect(&mut self.dxil, container, options);
        }
        self.sm4.scan(&mut self.scanned, container)?;
        let mut reflection = interface::describe(&self.scanned);
        reflection.features = container.features()?;
        chunks::follow_signatures(&mut reflection, container)?;
        if options.details {
            chunks::add_details(&mut reflection, container)?;
        }
        Ok(reflection)
    }
}
