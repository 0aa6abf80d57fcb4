//! Shader parameters and `vkd3d_shader_d3dbc_source_info`, as pipeline state.

use dxshade::Dimension;
use dxshade::options::{self as state, *};

use crate::abi::parameter::*;
use crate::abi::{self, D3dbcSourceInfo, ParameterInfo, SpirvTargetInfo, fog_mode, fog_source, option, target};
use crate::ffi;
use crate::messages::{Failure, Result};
use crate::request::Request;
use crate::scan::Shader;

/// `vkd3d_shader_parameter_type`.
const IMMEDIATE: u32 = 1;
const SPECIALIZATION: u32 = 2;
const BUFFER: u32 = 3;

const PLANES: u32 = 8;
const SAMPLERS: u32 = 16;
/// The samplers that ps_1_x has.
const STAGES: u32 = 6;

/// A type in which a parameter can be given.
trait Data: Sized {
    /// Its `vkd3d_shader_parameter_data_type`.
    const TYPE: u32;
    fn from_words(words: [u32; 4]) -> Option<Self>;
}

macro_rules! data {
    ($($type:ty = $number:literal, |$words:pat_param| $value:expr;)*) => {$(
        impl Data for $type {
            const TYPE: u32 = $number;
            fn from_words($words: [u32; 4]) -> Option<Self> {
                $value
            }
        }
    )*};
}

data! {
    u32 = 1, |[word, ..]| Some(word);
    bool = 1, |[word, ..]| Some(word != 0);
    Comparison = 1, |[word, ..]| {
        use Comparison::*;
        let all = [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always];
        all.into_iter().find(|&it| it as u32 == word)
    };
    f32 = 2, |[word, ..]| Some(f32::from_bits(word));
    [f32; 4] = 3, |words| Some(words.map(f32::from_bits));
}

/// Those of `vkd3d_shader_parameter_info`, or without that, the older kind in `vkd3d_shader_spirv_target_info`.
pub(crate) enum Parameters<'a> {
    New(&'a [abi::Parameter1]),
    Old(&'a [abi::Parameter]),
}

/// A parameter of either kind.
struct Given {
    kind: u32,
    data_type: u32,
    /// By `kind`: the value, the id of a specialization constant, or a buffer's set, binding and offset.
    words: [u32; 4],
}

impl<'a> Parameters<'a> {
    pub(crate) fn of(request: &Request<'a>) -> Self {
        match (request.get::<ParameterInfo>(), request.get::<SpirvTargetInfo>()) {
            (Some(info), _) => Self::New(&info.parameters),
            // SAFETY: the caller gives so many parameters.
            (None, Some(info)) => Self::Old(unsafe { ffi::items(info.parameters, info.parameter_count as usize) }),
            (None, None) => Self::New(&[]),
        }
    }

    fn find(&self, name: u32) -> Option<Given> {
        match self {
            Self::New(all) => {
                let &abi::Parameter1 { kind, data_type, words, .. } = all.iter().find(|it| it.name == name)?;
                Some(Given { kind, data_type, words })
            }
            Self::Old(all) => {
                let &abi::Parameter { kind, data_type, word, .. } = all.iter().find(|it| it.name == name)?;
                Some(Given { kind, data_type, words: [word, 0, 0, 0] })
            }
        }
    }

    pub(crate) fn immediate(&self, name: u32) -> Option<u32> {
        self.find(name).filter(|given| given.kind == IMMEDIATE).map(|given| given.words[0])
    }

    pub(crate) fn has_fog(&self) -> bool {
        self.immediate(FOG_FRAGMENT_MODE).is_some_and(|mode| mode != fog_mode::NONE)
    }

    fn get<T: Data>(&self, name: u32, default: T) -> Result<Option<Parameter<T>>> {
        let Some(Given { kind, data_type, words }) = self.find(name) else { return Ok(None) };
        let bad = |what| Failure::argument(format_args!("parameter {name} cannot have this {what}"));
        Ok(Some(match kind {
            _ if data_type != T::TYPE => return Err(bad("data type")),
            IMMEDIATE => Parameter::Value(T::from_words(words).ok_or_else(|| bad("value"))?),
            SPECIALIZATION => Parameter::Specialization { id: words[0], default },
            BUFFER => Parameter::Uniform { set: words[0], binding: words[1], offset: words[2] },
            _ => return Err(bad("type")),
        }))
    }

    fn get_or<T: Data + Copy>(&self, name: u32, default: T) -> Result<Parameter<T>> {
        Ok(self.get(name, default)?.unwrap_or(default.into()))
    }

    /// A parameter that must be known now. It is 0 if it is not given.
    fn constant(&self, name: u32) -> Result<u32> {
        match self.get_or(name, 0)? {
            Parameter::Value(value) => Ok(value),
            _ => Err(Failure::argument(format_args!("parameter {name} must be an immediate constant"))),
        }
    }

    pub(super) fn apply(&self, request: &Request<'_>, shader: &Shader<'_>, options: &mut dxshade::Options) -> Result {
        let has_points = options.spirv.environment != Environment::OpenGl4_5
            && !matches!(request.info.target_type, target::GLSL | target::MSL)
            && (request.option(option::WRITE_TESS_GEOM_POINT_SIZE) != Some(0) || shader.is_vertex_shader());
        if !has_points {
            options.parameters.point_size = None;
        }
        if shader.is_direct3d9() {
            options.direct3d9.samplers = self.samplers(request.get(), shader.has_texture_stages())?;
        }
        if matches!(self, Self::New([]) | Self::Old([])) {
            return Ok(());
        }
        self.pipeline(&mut options.parameters)?;
        options.direct3d9.point_sprites = self.get_or(POINT_SPRITE, false)?;
        if shader.is_direct3d9() {
            options.parameters.flat_shading = (self.constant(FLAT_INTERPOLATION)? != 0).into();
            self.fog(&mut options.direct3d9)?;
        }
        Ok(())
    }

    fn pipeline(&self, state: &mut state::Parameters) -> Result {
        state.sample_count = self.get_or(RASTERIZER_SAMPLE_COUNT, 1)?;
        let comparison = self.get_or(ALPHA_TEST_FUNC, Comparison::Always)?;
        if comparison != Comparison::Always.into() {
            let test = state.alpha_test.insert(AlphaTest::default());
            test.comparison = comparison;
            test.reference = self.get_or(ALPHA_TEST_REF, 0.0)?;
        }
        let enabled = self.get_or(CLIP_PLANE_MASK, 0)?;
        if enabled != 0.into() {
            let clip = state.clip_planes.insert(ClipPlanes::default());
            clip.enabled = enabled;
            clip.planes =
                (0..PLANES).map(|plane| self.get_or(CLIP_PLANE_0 + plane, [0.0; 4])).collect::<Result<_>>()?;
        }
        let size = self.get(POINT_SIZE, 1.0)?;
        let min = self.get(POINT_SIZE_MIN, 1.0)?;
        let max = self.get(POINT_SIZE_MAX, 1.0)?;
        if size.or(min).or(max).is_some() {
            let points = state.point_size.insert(PointSize::default());
            points.size = size.unwrap_or(points.size);
            points.min = min;
            points.max = max;
        }
        Ok(())
    }

    fn fog(&self, state: &mut Direct3d9) -> Result {
        state.fog_output = match self.constant(FOG_SOURCE)? {
            fog_source::Z => FogOutput::Z,
            fog_source::W => FogOutput::W,
            _ => FogOutput::Own,
        };
        let mode = match self.constant(FOG_FRAGMENT_MODE)? {
            fog_mode::NONE => return Ok(()),
            fog_mode::EXP => FogMode::Exp,
            fog_mode::EXP2 => FogMode::Exp2,
            fog_mode::LINEAR => FogMode::Linear,
            other => return Err(Failure::argument(format_args!("there is no fog mode {other}"))),
        };
        let fog = state.fog.insert(Fog::default());
        fog.mode = mode.into();
        fog.distance = FogDistance::Varying.into();
        fog.colour = self.get_or(FOG_COLOUR, [0.0; 4])?;
        fog.end = self.get_or(FOG_END, 1.0)?;
        fog.scale = Some(self.get_or(FOG_SCALE, 1.0)?);
        Ok(())
    }

    fn samplers(&self, source: Option<&D3dbcSourceInfo>, has_stages: bool) -> Result<Vec<SamplerState>> {
        let shadows = source.map_or(0, |source| source.shadow_samplers);
        let count = if has_stages { STAGES } else { (u32::BITS - shadows.leading_zeros()).min(SAMPLERS) };
        let sampler = |number: u32| {
            let mut state = SamplerState::default();
            state.shadow = (shadows >> number & 1 != 0).into();
            if has_stages {
                state.dimension = source.map(|source| shape(source.texture_dimensions[number as usize]).into());
                state.projected = (self.constant(PROJECTED_TEXTURE_MASK)? >> number & 1 != 0).into();
                state.bump_matrix = self.get_or(BUMP_MATRIX_0 + number, [0.0; 4])?;
                state.luminance_scale = self.get_or(BUMP_LUMINANCE_SCALE_0 + number, 0.0)?;
                state.luminance_offset = self.get_or(BUMP_LUMINANCE_OFFSET_0 + number, 0.0)?;
            }
            Ok(state)
        };
        (0..count).map(sampler).collect()
    }
}

fn shape(resource_type: u32) -> TextureShape {
    match Dimension::from_number(resource_type) {
        Some(Dimension::TextureCube) => TextureShape::Cube,
        Some(Dimension::Texture3d) => TextureShape::Volume,
        _ => TextureShape::Flat,
    }
}
