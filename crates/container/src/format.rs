//! Telling formats apart by their first bytes, to pick a route and to say what a wrong file really is.

use dxshade_base::Error;

use crate::errors;

/// What a file holds, as far as its start shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A DXBC container: Shader Model 4 and later, an effect for those, or a root signature.
    Container,
    /// Shader Model 1-3 bytecode.
    Sm1,
    /// An `fx_2_0` effect.
    Effect2,
    /// An `fx_5_0` effect.
    Effect5,
    /// A `tx_1_0` texture shader.
    TextureShader,
    Spirv,
    Text,
    Empty,
    Unknown,
}

impl Format {
    #[inline]
    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            [b'D', b'X', b'B', b'C', ..] => Self::Container,
            [] => Self::Empty,
            [_, 1..=3, 0xfe | 0xff, 0xff, ..] => Self::Sm1,
            [0x01, 0x09, 0xff, 0xfe, ..] => Self::Effect2,
            [0x01, 0x20, 0xff, 0xfe, ..] => Self::Effect5,
            [0x00, 0x01, b'X', b'T', ..] => Self::TextureShader,
            [0x03, 0x02, 0x23, 0x07, ..] => Self::Spirv,
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Self::Text,
            _ if bytes.iter().take(64).all(|&byte| byte >= b' ' || byte.is_ascii_whitespace()) => Self::Text,
            _ => Self::Unknown,
        }
    }

    /// The error for a file of this format where `wanted`, such as "a DXBC container", is needed.
    #[cold]
    pub fn instead_of(self, wanted: &str) -> Error {
        let found = match self {
            Self::Container => "a DXBC container",
            Self::Sm1 => "Shader Model 1-3 bytecode",
            Self::Effect2 => "an fx_2_0 effect",
            Self::Effect5 => "an fx_5_0 effect",
            Self::TextureShader => "a texture shader",
            Self::Spirv => "a SPIR-V module",
            Self::Text => "text",
            Self::Empty => "an empty file",
            Self::Unknown => "a file of an unknown format",
        };
        errors::foreign(found, wanted).at_offset(0)
    }
}
