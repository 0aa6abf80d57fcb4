//! The choices that concern one language alone. They are public API, through the `dxshade` crate.

use dxshade_ir::option_structs;

option_structs! {
    /// How GLSL is written.
    pub struct GlslOptions {
        /// The number after `#version`: 330, 400, 410 and so on to 460, or for OpenGL ES 300, 310 or 320.
        pub version: u32 = 450,
        /// Negates the position's Y, so that a framebuffer has its top row first, as in Direct3D. Like the next, set
        /// it for the last stage before the rasterizer only.
        pub flip_y: bool,
        /// Moves the position's Z from Direct3D's range, 0 to W, to OpenGL's, -W to W.
        pub map_depth: bool,
        /// Tests each computed index of a load or store of groupshared memory, for drivers that crash on a wrong one.
        pub check_bounds: bool,
    }

    /// How the Metal Shading Language is written.
    pub struct MslOptions {
        /// The latest version whose features may be used, as in `__METAL_VERSION__`: 210 is 2.1, the earliest.
        pub version: u32 = 310,
        /// The name of the function, if not `main0`. It must be an identifier that Metal does not reserve.
        pub entry_point: Option<String>,
        /// Makes each descriptor set an argument buffer, at the buffer index of its number, with bindings as `id`s.
        pub argument_buffers: bool,
        /// Tests each computed index into a buffer, as Direct3D does and Metal does not, which needs `sizes_buffer`;
        /// and that of a load or store of groupshared memory.
        pub check_bounds: bool,
        /// The index of a buffer that holds the bytes of each other buffer, as a `uint` for each binding. A shader
        /// has it only if it asks for a size or checks bounds. Argument buffer `n` has its own, at this less `n`.
        pub sizes_buffer: u32 = 29,
        /// The index of the buffer that holds the push constants.
        pub push_constants_buffer: u32 = 30,
    }
}
