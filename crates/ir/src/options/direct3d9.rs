//! State that Direct3D 8 and 9 keep outside the shader and no later version has, and the choices that a translation
//! of their shaders leaves open.

use super::Parameter;
use crate::{option_enums, option_structs};

option_structs! {
    /// Options for Shader Model 1 to 3. The defaults keep Direct3D 9's meaning, with all of its state off.
    pub struct Direct3d9 {
        /// What zero times infinity is.
        pub arithmetic: Arithmetic,
        /// Lets the driver fuse `mad`. Some games need it rounded twice, to agree with their fixed-function passes.
        pub fuse_mad: bool = true,
        /// Whether `pow(0, 0)` is 1. Otherwise it is what the driver gives, often NaN, a little sooner.
        pub pow_zero_is_one: bool = true,
        /// The float constants that the device has, which is how far relative addressing reaches. `None` is 256, or
        /// 8192 in the software profiles.
        pub float_constants: Option<u32>,
        /// Promises that the runtime copies the shader's `def` values into the float constant buffer, so that a
        /// relative read need not test for them.
        pub definitions_in_buffer: bool,
        /// `b0` to `b31`, the first in the lowest bit, in place of the boolean constant buffer.
        pub boolean_constants: Option<Parameter<u32>>,
        /// Gives each boolean constant the first word of a row of its own. Otherwise a row holds four.
        pub boolean_rows: bool,
        /// Places a varying of Shader Model 3 by its register and not by its semantic, as vkd3d does. Before that
        /// model, texture coordinates are at 0 to 7, colours at 8 and 9, and fog at 11. A fog varying that an option
        /// adds to Shader Model 3 follows the last register.
        pub varyings_by_register: bool,
        /// What a vertex shader passes as its fog varying.
        pub fog_output: FogOutput,
        /// The state of each sampler, or texture stage, from 0. Those not listed have the default.
        pub samplers: Vec<SamplerState>,
        /// Blends a pixel shader's first colour with fog. Direct3D 9 does so only before ps_3_0.
        pub fog: Option<Fog>,
        /// Replaces every `TEXCOORD` input of a pixel shader by the position within the point being drawn.
        pub point_sprites: Parameter<bool>,
        /// Added to a vertex shader's position after the perspective division. `[1 / width, -1 / height]` of the
        /// viewport gives Direct3D 9's pixel centres, as moving the viewport by half a pixel would.
        pub half_pixel_offset: Option<Parameter<[f32; 2]>>,
    }

    /// What depends on the texture that is bound to a sampler, and on its stage's state.
    pub struct SamplerState {
        /// The shape of the texture. `None` is what the shader declares, or flat before ps_2_0. Unless it is a plain
        /// value, the shader declares a texture of each shape on the one binding.
        pub dimension: Option<Parameter<TextureShape>>,
        /// No texture is bound, so sampling gives (0, 0, 0, 1) and touches no descriptor.
        pub unbound: Parameter<bool>,
        /// The texture holds depth. Sampling compares it with the coordinate's `z`, through a comparison sampler.
        pub shadow: Parameter<bool>,
        /// Clamps the `z` of a shadow comparison to between 0 and 1, for a fixed-point format that is stored as floats.
        pub clamp_reference: Parameter<bool>,
        /// Sampling a flat texture gives the first channel of four neighbouring texels (AMD's Fetch4).
        pub fetch4: Parameter<bool>,
        /// `D3DTTFF_PROJECTED`: before ps_1_4, the stage's coordinates are divided by their `w`.
        pub projected: Parameter<bool>,
        /// `D3DTSS_BUMPENVMAT00`, `01`, `10` and `11`.
        pub bump_matrix: Parameter<[f32; 4]>,
        /// `D3DTSS_BUMPENVLSCALE`.
        pub luminance_scale: Parameter<f32>,
        /// `D3DTSS_BUMPENVLOFFSET`.
        pub luminance_offset: Parameter<f32>,
    }

    /// Fog, which mixes its colour into red, green and blue by one minus a factor.
    pub struct Fog {
        /// How the factor is found.
        pub mode: Parameter<FogMode>,
        /// The distance that the table modes use.
        pub distance: Parameter<FogDistance>,
        /// `D3DRS_FOGCOLOR`. Its alpha is not used.
        pub colour: Parameter<[f32; 4]>,
        /// `D3DRS_FOGSTART`.
        pub start: Parameter<f32>,
        /// `D3DRS_FOGEND`.
        pub end: Parameter<f32> = 1.0.into(),
        /// `D3DRS_FOGDENSITY`.
        pub density: Parameter<f32> = 1.0.into(),
        /// In place of `start` and `density`, a scale `k` that the runtime has worked out. The factors are then
        /// `(end - distance) k`, `2^-(k distance)` and `2^-(k distance)²`.
        pub scale: Option<Parameter<f32>>,
    }
}

option_enums! {
    /// How closely multiplication follows Direct3D 9, where zero times anything is zero.
    #[derive(Default)]
    pub enum Arithmetic {
        /// Every product tests for zero, and `rcp`, `rsq` and `log` give no infinity.
        #[default]
        Exact,
        /// Products are plain, and `rcp`, `rsq` and `log` give no infinity, which is where most would come from.
        Clamped,
        /// Nothing is tested or clamped.
        Fast,
    }

    /// The shape of a texture, numbered as `D3DSAMPLER_TEXTURE_TYPE` is.
    #[derive(Default)]
    pub enum TextureShape {
        /// Two dimensions.
        #[default]
        Flat = 2,
        /// A cube map.
        Cube = 3,
        /// Three dimensions.
        Volume = 4,
    }

    /// Where the fog factor comes from. The first four are numbered as `D3DRS_FOGTABLEMODE` has them.
    #[derive(Default)]
    pub enum FogMode {
        /// The vertex shader's fog output, or without one its specular alpha.
        #[default]
        Vertex = 0,
        /// e^-(density × distance)
        Exp = 1,
        /// e^-(density × distance)²
        Exp2 = 2,
        /// (end - distance) / (end - start)
        Linear = 3,
        /// There is no fog.
        Off = 4,
    }

    /// The distance of a pixel, for table fog.
    #[derive(Default)]
    pub enum FogDistance {
        /// Its depth, as under an orthographic projection.
        #[default]
        Z = 0,
        /// Its clip-space `w`.
        W = 1,
        /// The fog varying. It must be given as a plain value.
        Varying = 2,
    }

    /// Where a vertex shader's fog varying comes from.
    #[derive(Default)]
    pub enum FogOutput {
        /// Its fog output, or without one its specular alpha.
        #[default]
        Own,
        /// The `z` of its position.
        Z,
        /// The `w` of its position.
        W,
    }
}
