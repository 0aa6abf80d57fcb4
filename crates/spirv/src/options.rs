//! The choices that concern SPIR-V alone. They are public API, through the `dxshade` crate.

use dxshade_ir::{option_enums, option_structs};

option_structs! {
    /// How SPIR-V is written.
    pub struct SpirvOptions {
        /// The API that will consume it.
        pub environment: Environment,
        /// The name of the entry point, if not `main`.
        pub entry_point: Option<String>,
        /// Counts a pixel's position from the lower left corner, which only OpenGL can.
        pub lower_left_origin: bool,
    }
}

option_enums! {
    /// An API and its version, which decide the version of SPIR-V and what needs an extension.
    #[derive(Default)]
    pub enum Environment {
        /// OpenGL 4.5 with `ARB_gl_spirv`: SPIR-V 1.0, no descriptor sets, and combined samplers.
        #[cfg_attr(feature = "serde", serde(rename = "opengl4.5"))]
        OpenGl4_5,
        /// SPIR-V 1.0.
        #[cfg_attr(feature = "serde", serde(rename = "vulkan1.0"))]
        Vulkan1_0,
        /// SPIR-V 1.3.
        #[default]
        #[cfg_attr(feature = "serde", serde(rename = "vulkan1.1"))]
        Vulkan1_1,
        /// SPIR-V 1.5.
        #[cfg_attr(feature = "serde", serde(rename = "vulkan1.2"))]
        Vulkan1_2,
        /// SPIR-V 1.6.
        #[cfg_attr(feature = "serde", serde(rename = "vulkan1.3"))]
        Vulkan1_3,
    }
}
