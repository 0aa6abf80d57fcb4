//! What a tool that works on files needs to know of the formats: which files are shaders, and what to call its own.

use dxshade_container::Format;

use crate::{Target, container};

/// The most bytes that one input may have.
pub const MAX_INPUT_BYTES: usize = dxshade_base::limits::INPUT_BYTES;

/// Whether a file that starts with these bytes claims to be a compiled Direct3D shader. The first 64 are enough.
pub fn is_bytecode(start: &[u8]) -> bool {
    matches!(Format::of(start), Format::Container | Format::Sm1) && container::require_shader(start).is_ok()
}

impl Target {
    /// The usual extension of its files, without the dot.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::Spirv => "spv",
            Self::SpirvText => "spvasm",
            Self::Bytecode => "dxbc",
            Self::Ir => "ir",
            Self::Glsl => "glsl",
            Self::Msl => "metal",
        }
    }

    /// Whether the output is anything but text.
    pub const fn is_binary(self) -> bool {
        matches!(self, Self::Spirv | Self::Bytecode)
    }
}
