//! Pipeline state that Direct3D keeps outside the shader and Vulkan does not have.

use dxshade_base::d3d::{TessDomain, TessPartitioning, TessPrimitive};

use crate::{option_enums, option_structs};

/// Where a piece of state comes from. A `bool` or an enumeration is stored as a `u32`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case", deny_unknown_fields))]
#[non_exhaustive]
pub enum Parameter<T> {
    /// Known now, and folded into the code.
    Value(T),
    /// A specialization constant.
    Specialization {
        /// Its `SpecId`. A vector takes one for each lane, counting up from this.
        id: u32,
        /// Its value if the pipeline gives none.
        default: T,
    },
    /// Read from a uniform buffer.
    Uniform {
        /// The buffer's descriptor set.
        set: u32,
        /// Its binding.
        binding: u32,
        /// In bytes: a multiple of 4.
        offset: u32,
    },
    /// Read from the push constants.
    PushConstant {
        /// In bytes: a multiple of 4.
        offset: u32,
    },
}

impl<T: Default> Default for Parameter<T> {
    fn default() -> Self {
        Self::Value(T::default())
    }
}

impl<T> From<T> for Parameter<T> {
    fn from(value: T) -> Self {
        Self::Value(value)
    }
}

option_structs! {
    /// Pipeline state to fold into a shader. State that does not concern the shader's stage is ignored, so one value
    /// serves a whole pipeline, except where a field says otherwise.
    pub struct Parameters {
        /// The samples of the render targets, which `GetRenderTargetSampleCount` and `..SamplePosition` depend on.
        pub sample_count: Parameter<u32> = 1.into(),
        /// Discards pixels by the alpha of render target 0.
        pub alpha_test: Option<AlphaTest>,
        /// Whether the `COLOR` inputs of a pixel shader are constant over the primitive. Unless it is a plain value,
        /// give it to the stage before too, which then writes its colours a second time, at `flat_colour_location`.
        pub flat_shading: Parameter<bool>,
        /// The first of two locations that no varying uses.
        pub flat_colour_location: u32 = 30,
        /// User clip planes, for the last stage before the rasterizer. A shader's own clip distances override them.
        pub clip_planes: Option<ClipPlanes>,
        /// Makes the last stage before the rasterizer write a point size, which Vulkan needs to draw points.
        pub point_size: Option<PointSize>,
        /// The tessellator's domain, in place of the shader's own.
        pub tessellator_domain: Option<TessDomain>,
        /// The hull shader's partitioning. OpenGL wants it in the domain shader.
        pub tessellator_partitioning: Option<TessPartitioning>,
        /// The hull shader's output primitive. OpenGL wants it in the domain shader.
        pub tessellator_primitive: Option<TessPrimitive>,
    }

    /// A pixel survives if `alpha COMPARISON reference` holds.
    pub struct AlphaTest {
        /// The test.
        pub comparison: Parameter<Comparison>,
        /// What alpha is compared with.
        pub reference: Parameter<f32>,
        /// Rounds both to this many bits first, at most 16, as Direct3D 9's devices did for a fixed-point target. With
        /// 0 they are compared as they are.
        pub precision: Parameter<u32>,
    }

    /// Up to eight planes in clip space.
    pub struct ClipPlanes {
        /// Bit `n` enables plane `n`.
        pub enabled: Parameter<u32> = 0xff.into(),
        /// A vertex is inside where its dot product with the plane is not negative.
        pub planes: Vec<Parameter<[f32; 4]>>,
    }

    /// The size of points, in pixels.
    pub struct PointSize {
        /// The size where the shader writes none.
        pub size: Parameter<f32> = 1.0.into(),
        /// The least size.
        pub min: Option<Parameter<f32>>,
        /// The greatest size.
        pub max: Option<Parameter<f32>>,
    }
}

option_enums! {
    /// A comparison, numbered as `D3DCMPFUNC` and `D3D11_COMPARISON_FUNC` are.
    #[derive(Default)]
    pub enum Comparison {
        /// Never holds.
        Never = 1,
        /// `<`
        Less = 2,
        /// `==`
        Equal = 3,
        /// `<=`
        LessEqual = 4,
        /// `>`
        Greater = 5,
        /// `!=`
        NotEqual = 6,
        /// `>=`
        GreaterEqual = 7,
        /// Always holds.
        #[default]
        Always = 8,
    }
}
