//! Effects: shaders packaged with their parameters and the pipeline state that goes with them.
//!
//! There are two unrelated file formats, one for `fx_2_0` and one for `fx_4_0` to `fx_5_0`. Both are read into, and
//! written from, one [`model`]. Shaders stay bytes here.

mod budget;
mod errors;
pub mod expression;
mod fields;
mod fx2;
mod fx4;
pub mod listing;
pub mod model;
pub mod states;
pub mod vkd3d;

use dxshade_base::Result;
use dxshade_container::{Container, Format, Tag, write_container};

use self::model::{Effect, Version};

/// Whether these bytes claim to be a compiled effect.
pub fn is_effect(bytes: &[u8]) -> bool {
    match Format::of(bytes) {
        Format::Container => Container::parse(bytes).is_ok_and(|container| container.find(Tag::FX10).is_some()),
        format => matches!(format, Format::Effect2 | Format::Effect5),
    }
}

/// Reads an effect of any version. It does not look at a container's checksum.
pub fn read(bytes: &[u8]) -> Result<Effect> {
    match Format::of(bytes) {
        Format::Effect2 => fx2::read(bytes),
        Format::Effect5 => fx4::read(bytes, 0),
        Format::Container => {
            let chunk = Container::parse(bytes)?.find(Tag::FX10).ok_or_else(|| errors::no_effect().at_offset(0))?;
            fx4::read(chunk.data, chunk.offset)
        }
        other => Err(other.instead_of("a compiled effect")),
    }
}

/// The file of an effect that [`read`] or the compiler has made.
pub fn write(effect: &Effect) -> Vec<u8> {
    match effect.version {
        Version::Fx2_0 => fx2::write(effect),
        Version::Fx4_0 | Version::Fx4_1 => write_container(&[(Tag::FX10, fx4::write(effect))]),
        Version::Fx5_0 => fx4::write(effect),
    }
}
