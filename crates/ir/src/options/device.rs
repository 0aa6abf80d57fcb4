//! What the device can do, and the workarounds that a runtime wants for a driver or a game.

use super::Parameter;
use crate::{option_enums, option_structs};

option_structs! {
    /// Choices that depend on the device. The defaults keep Direct3D's meaning and add no workaround.
    pub struct Device {
        /// What `discard` becomes.
        pub discard: Discard,
        /// Makes the position the same in any two shaders that compute it the same way.
        pub invariant_position: bool,
        /// Fills groupshared memory with zeros before a compute shader starts.
        pub zero_groupshared: bool,
        /// Fills indexable temporaries with zeros. Plain ones always read 0 until written.
        pub zero_temps: bool,
        /// Makes each access of groupshared memory volatile, for shaders that lack a barrier.
        pub volatile_groupshared: bool,
        /// Runs pixel shaders once for each sample.
        pub sample_rate_shading: bool,
        /// Treats multisampled textures as having one sample, for a runtime that has turned multisampling off.
        pub disable_multisampling: bool,
        /// Clamps the depth that a pixel shader writes to between 0 and 1.
        pub clamp_depth: bool,
        /// Orders rasterizer-ordered views by sample, not by pixel.
        pub sample_interlock: bool,
        /// Asks that threads which part at a branch run together again after it, as wave operations in Direct3D
        /// assume. This needs `VK_KHR_shader_maximal_reconvergence`.
        pub maximal_reconvergence: bool,
        /// Floating-point modes to request. They need `VK_KHR_shader_float_controls` or Vulkan 1.2.
        pub float_controls: FloatControls,
        /// Lets the driver run minimum-precision arithmetic at 16 bits. Otherwise it runs at 32.
        pub relaxed_precision: bool,
        /// The format with which a typed UAV that is read is declared.
        pub typed_uav_reads: TypedUavReads,
        /// Reaches raw and structured storage buffers through `VK_NV_raw_access_chains`.
        pub raw_access_chains: bool,
        /// Moves tables of immediate constants that have more than this many bytes to a uniform buffer, whose
        /// contents come with the output.
        pub max_immediate_constant_bytes: Option<u32>,
        /// The draw's first vertex, which `SV_VertexID` leaves out. `None` asks the driver, which needs
        /// `shaderDrawParameters`.
        pub base_vertex: Option<Parameter<u32>>,
        /// Likewise for `SV_InstanceID`.
        pub base_instance: Option<Parameter<u32>>,
        /// A limit on tessellation factors, below the shader's own.
        pub max_tess_factor: Option<f32>,
    }

    /// Floating-point modes. Direct3D flushes 32-bit denormals and keeps the others.
    pub struct FloatControls {
        /// Denormals of 16 bits.
        pub denormals_16: Denormals,
        /// Denormals of 32 bits.
        pub denormals_32: Denormals,
        /// Denormals of 64 bits.
        pub denormals_64: Denormals,
        /// Lets `denormals_32` stand where DXIL asks for a mode of its own.
        pub override_shader: bool,
        /// Forbids the driver to assume that there are no infinities, NaNs or negative zeros.
        pub preserve_special_values: bool,
        /// Requires rounding to nearest even.
        pub round_to_even: bool,
    }
}

option_enums! {
    /// How a pixel is discarded.
    #[derive(Default)]
    pub enum Discard {
        /// It runs on as a helper, so derivatives keep working, as in Direct3D. This needs
        /// `VK_EXT_shader_demote_to_helper_invocation` or Vulkan 1.3.
        #[default]
        Demote,
        /// It stops, and later derivatives of its neighbours are undefined.
        Kill,
    }

    /// What arithmetic does with denormals.
    #[derive(Default)]
    pub enum Denormals {
        /// Whatever the driver likes.
        #[default]
        Any,
        /// Treats them as zero.
        Flush,
        /// Keeps them.
        Preserve,
    }

    /// The format of a typed UAV that is read. One that atomics use is always `R32`.
    #[derive(Default)]
    pub enum TypedUavReads {
        /// `R32`, unless the shader says that it loads other formats.
        #[default]
        AsDeclared,
        /// None, which needs `shaderStorageImageReadWithoutFormat`.
        WithoutFormat,
        /// Always `R32`.
        R32,
    }
}
