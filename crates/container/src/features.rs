//! SFI0: the optional features of Direct3D that a shader needs, so that a runtime can refuse it without reading code.

use dxshade_base::Result;

use crate::{Container, Tag};

macro_rules! features {
    ($($name:ident $bit:literal $description:literal,)*) => {
        bitflags::bitflags! {
            /// `D3D_SHADER_FEATURE_*`.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct Features: u64 {
                $(#[doc = $description] const $name = 1 << $bit;)*
            }
        }

        const DESCRIPTIONS: &[(Features, &str)] = &[$((Features::$name, $description)),*];
    };
}

// Up to bit 13 the words are those of FXC's listings.
features! {
    DOUBLES 0 "Double-precision floating point",
    RAW_AND_STRUCTURED_BUFFERS 1 "Raw and Structured buffers",
    UAVS_AT_EVERY_STAGE 2 "UAVs at every shader stage",
    UAVS_64 3 "64 UAV slots",
    MINIMUM_PRECISION 4 "Minimum-precision data types",
    DOUBLE_EXTENSIONS 5 "Double-precision extensions for 11.1",
    SHADER_EXTENSIONS 6 "Shader extensions for 11.1",
    LEVEL_9_COMPARISON_FILTERING 7 "Comparison filtering for feature level 9",
    TILED_RESOURCES 8 "Tiled resources",
    STENCIL_REF 9 "PS Output Stencil Ref",
    INNER_COVERAGE 10 "PS Inner Coverage",
    TYPED_UAV_LOAD_FORMATS 11 "Typed UAV Load Additional Formats",
    RASTERIZER_ORDERED_VIEWS 12 "Raster Ordered UAVs",
    VIEWPORT_AND_LAYER_FROM_ANY_STAGE 13
        "SV_RenderTargetArrayIndex or SV_ViewportArrayIndex from any shader feeding rasterizer",
    WAVE_OPERATIONS 14 "Wave operations",
    INT64 15 "64-bit integers",
    VIEW_ID 16 "View instancing",
    BARYCENTRICS 17 "Barycentrics",
    NATIVE_16_BIT 18 "Native 16-bit types",
    SHADING_RATE 19 "Shading rate",
    RAYTRACING_1_1 20 "Ray tracing, tier 1.1",
    SAMPLER_FEEDBACK 21 "Sampler feedback",
    INT64_ATOMICS_ON_TYPED_RESOURCES 22 "64-bit atomics on typed resources",
    INT64_ATOMICS_ON_GROUPSHARED 23 "64-bit atomics on groupshared memory",
    DERIVATIVES_IN_MESH_SHADERS 24 "Derivatives in mesh and amplification shaders",
    RESOURCE_HEAP_INDEXING 25 "Indexing of the resource heap",
    SAMPLER_HEAP_INDEXING 26 "Indexing of the sampler heap",
    WAVE_MATRIX 27 "Wave matrices",
    INT64_ATOMICS_ON_HEAP_RESOURCES 28 "64-bit atomics on heap resources",
    ADVANCED_TEXTURE_OPERATIONS 29 "Advanced texture operations",
    WRITABLE_MSAA_TEXTURES 30 "Writable multisampled textures",
    SAMPLE_CMP_GRADIENT_OR_BIAS 31 "Comparison samples with gradients or a bias",
    EXTENDED_COMMAND_INFO 32 "Extended command information",
}

impl Features {
    /// Each known feature in words, lowest bit first.
    pub fn descriptions(self) -> impl Iterator<Item = &'static str> {
        DESCRIPTIONS.iter().filter(move |(feature, _)| self.contains(*feature)).map(|&(_, description)| description)
    }

    /// The contents of the chunk. FXC leaves the chunk out when there is no feature.
    #[doc(hidden)]
    pub fn write(self) -> Vec<u8> {
        self.bits().to_le_bytes().to_vec()
    }
}

impl Container<'_> {
    /// None, if the container has no SFI0 chunk. Unknown bits are kept.
    pub fn features(&self) -> Result<Features> {
        let bytes = self.find(Tag::SFI0).map_or(Ok([0; 8]), |chunk| chunk.reader().array())?;
        Ok(Features::from_bits_retain(u64::from_le_bytes(bytes)))
    }
}
