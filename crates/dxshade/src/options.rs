//! Everything that can be asked of [`compile`](crate::compile).
//!
//! Each struct here can gain fields, so start from its `Default` or its `new` and set what you need. With the `serde`
//! feature, [`Options`] is also the command's JSON options file.

pub use dxshade_dxil::Dxil;
pub use dxshade_ir::options::{
    AlphaTest, Arithmetic, Binding, BindingKind, Bindings, BufferStyle, Channel, ClipPlanes, Comparison,
    DESCRIPTOR_HEAP, Denormals, DescriptorType, Device, Direct3d9, Discard, FloatControls, Fog, FogDistance, FogMode,
    FogOutput, Linking, Mapping, Parameter, Parameters, PointSize, PushConstants, Register, RenderTarget, SamplerState,
    Shift, StreamOutput, StreamOutputEntry, TextureShape, TypedUavReads, UNBOUNDED, Varying,
};
use dxshade_ir::{option_enums, option_structs};
pub use dxshade_spirv::{Environment, SpirvOptions};
pub use dxshade_text::{GlslOptions, MslOptions};

option_structs! {
    /// How to compile. The default is SPIR-V for Vulkan 1.1, with bindings assigned automatically.
    pub struct Options {
        /// What to produce.
        pub target: Target,
        /// Accepts a container whose checksum is wrong, and saves the time of computing it.
        pub ignore_checksum: bool,
        /// Names variables in the output after their registers, semantics or source. SPIR-V from HLSL has them unasked.
        pub debug_names: bool,
        /// Leaves the `bindings`, `binding_names` and `inputs` of the [`Output`](crate::Output) empty, which saves a
        /// little time.
        pub code_only: bool,
        /// Checks the intermediate code after every step, as debug builds always do.
        pub verify: bool,
        /// Is given a copy of each input and output.
        #[cfg_attr(feature = "serde", serde(skip))]
        pub capture: Option<crate::Capture>,
        /// How to read HLSL source.
        pub hlsl: crate::hlsl::Hlsl,
        /// The version of SPIR-V and its entry point.
        pub spirv: SpirvOptions,
        /// The version of GLSL, and OpenGL's conventions.
        pub glsl: GlslOptions,
        /// The version of Metal, and how it binds.
        pub msl: MslOptions,
        /// Where resources go.
        pub bindings: Bindings,
        /// Where outputs go.
        pub linking: Linking,
        /// Pipeline state to fold in.
        pub parameters: Parameters,
        /// State and choices that only Shader Model 1 to 3 have.
        pub direct3d9: Direct3d9,
        /// Choices that only Shader Model 6 has.
        pub dxil: Dxil,
        /// Device features and workarounds.
        pub device: Device,
    }
}

impl Options {
    /// The defaults of vkd3d-shader: Vulkan 1.0 without extensions, texel buffers, bindings in the order of their
    /// declarations, Direct3D 9's varyings by register and its arithmetic as IEEE's, and a point size of 1.
    pub fn vkd3d() -> Self {
        let mut options = Self { debug_names: true, ..Self::default() };
        let Self { spirv, bindings, parameters, direct3d9, device, .. } = &mut options;
        spirv.environment = Environment::Vulkan1_0;
        bindings.declaration_order = true;
        [bindings.raw_srvs, bindings.raw_uavs, bindings.counters] = [BufferStyle::Texel; 3];
        parameters.point_size = Some(PointSize::default());
        direct3d9.boolean_rows = true;
        direct3d9.varyings_by_register = true;
        direct3d9.arithmetic = Arithmetic::Fast;
        device.discard = Discard::Kill;
        device.typed_uav_reads = TypedUavReads::R32;
        options
    }

    pub(crate) fn verifies(&self) -> bool {
        self.verify || cfg!(debug_assertions)
    }
}

option_enums! {
    /// What to produce.
    #[derive(Default)]
    pub enum Target {
        /// Binary SPIR-V, little-endian.
        #[default]
        Spirv,
        /// SPIR-V in the assembly syntax of `spirv-as`.
        SpirvText,
        /// Direct3D's bytecode, which from Shader Model 4 on is in a signed container.
        Bytecode,
        /// dxshade's intermediate code as text, for debugging. Its form may change in any release.
        Ir,
        /// GLSL, for OpenGL, OpenGL ES or WebGL 2.
        Glsl,
        /// The Metal Shading Language.
        Msl,
    }
}
