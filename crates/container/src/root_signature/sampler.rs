//! Static samplers. Numbers are Direct3D 12's, and names those of the text grammar.

use dxshade_base::named_enum;

use super::Visibility;

/// A sampler that is part of the root signature. The default is that of the text grammar.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StaticSampler {
    /// The `s` register.
    pub register: u32,
    /// Its space.
    pub space: u32,
    /// Which stages see it.
    pub visibility: Visibility,
    /// Which texels are read.
    pub filter: Filter,
    /// How they are combined.
    pub reduction: Reduction,
    /// For `u`, `v` and `w`.
    pub address: [AddressMode; 3],
    /// From -16 to 15.99.
    pub mip_lod_bias: f32,
    /// At most 16.
    pub max_anisotropy: u32,
    /// For [`Reduction::Comparison`].
    pub comparison: Comparison,
    /// For [`AddressMode::Border`].
    pub border_color: BorderColor,
    /// The finest level to read.
    pub min_lod: f32,
    /// The coarsest level to read.
    pub max_lod: f32,
    /// Empty before version 1.2.
    pub flags: SamplerFlags,
}

impl Default for StaticSampler {
    fn default() -> Self {
        Self {
            register: 0,
            space: 0,
            visibility: Visibility::All,
            filter: Filter::Anisotropic,
            reduction: Reduction::Standard,
            address: [AddressMode::Wrap; 3],
            mip_lod_bias: 0.0,
            max_anisotropy: 16,
            comparison: Comparison::LessEqual,
            border_color: BorderColor::OpaqueWhite,
            min_lod: 0.0,
            max_lod: f32::MAX,
            flags: SamplerFlags::empty(),
        }
    }
}

named_enum! {
    /// The low seven bits of a `D3D12_FILTER`.
    #[non_exhaustive]
    pub enum Filter {
        MinMagMipPoint = 0x00 => "MIN_MAG_MIP_POINT",
        MinMagPointMipLinear = 0x01 => "MIN_MAG_POINT_MIP_LINEAR",
        MinPointMagLinearMipPoint = 0x04 => "MIN_POINT_MAG_LINEAR_MIP_POINT",
        MinPointMagMipLinear = 0x05 => "MIN_POINT_MAG_MIP_LINEAR",
        MinLinearMagMipPoint = 0x10 => "MIN_LINEAR_MAG_MIP_POINT",
        MinLinearMagPointMipLinear = 0x11 => "MIN_LINEAR_MAG_POINT_MIP_LINEAR",
        MinMagLinearMipPoint = 0x14 => "MIN_MAG_LINEAR_MIP_POINT",
        MinMagMipLinear = 0x15 => "MIN_MAG_MIP_LINEAR",
        MinMagAnisotropicMipPoint = 0x54 => "MIN_MAG_ANISOTROPIC_MIP_POINT",
        Anisotropic = 0x55 => "ANISOTROPIC",
    }
}

named_enum! {
    /// The high bits of a `D3D12_FILTER`, and the start of its name.
    #[non_exhaustive]
    pub enum Reduction {
        Standard = 0x000 => "FILTER_",
        Comparison = 0x080 => "FILTER_COMPARISON_",
        Minimum = 0x100 => "FILTER_MINIMUM_",
        Maximum = 0x180 => "FILTER_MAXIMUM_",
    }
}

named_enum! {
    /// `D3D12_TEXTURE_ADDRESS_MODE`.
    #[non_exhaustive]
    pub enum AddressMode {
        Wrap = 1 => "TEXTURE_ADDRESS_WRAP",
        Mirror = 2 => "TEXTURE_ADDRESS_MIRROR",
        Clamp = 3 => "TEXTURE_ADDRESS_CLAMP",
        Border = 4 => "TEXTURE_ADDRESS_BORDER",
        MirrorOnce = 5 => "TEXTURE_ADDRESS_MIRROR_ONCE",
    }
}

named_enum! {
    /// `D3D12_COMPARISON_FUNC`.
    #[non_exhaustive]
    pub enum Comparison {
        None = 0 => "COMPARISON_NONE",
        Never = 1 => "COMPARISON_NEVER",
        Less = 2 => "COMPARISON_LESS",
        Equal = 3 => "COMPARISON_EQUAL",
        LessEqual = 4 => "COMPARISON_LESS_EQUAL",
        Greater = 5 => "COMPARISON_GREATER",
        NotEqual = 6 => "COMPARISON_NOT_EQUAL",
        GreaterEqual = 7 => "COMPARISON_GREATER_EQUAL",
        Always = 8 => "COMPARISON_ALWAYS",
    }
}

named_enum! {
    /// `D3D12_STATIC_BORDER_COLOR`.
    #[non_exhaustive]
    pub enum BorderColor {
        TransparentBlack = 0 => "STATIC_BORDER_COLOR_TRANSPARENT_BLACK",
        OpaqueBlack = 1 => "STATIC_BORDER_COLOR_OPAQUE_BLACK",
        OpaqueWhite = 2 => "STATIC_BORDER_COLOR_OPAQUE_WHITE",
        OpaqueBlackUint = 3 => "STATIC_BORDER_COLOR_OPAQUE_BLACK_UINT",
        OpaqueWhiteUint = 4 => "STATIC_BORDER_COLOR_OPAQUE_WHITE_UINT",
    }
}

bitflags::bitflags! {
    /// `D3D12_SAMPLER_FLAGS`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct SamplerFlags: u32 {
        /// The border colour is made of integers.
        const UINT_BORDER_COLOR = 0x1;
        /// Coordinates count texels.
        const NON_NORMALIZED_COORDINATES = 0x2;
    }
}
