//! How a shader's outputs meet what follows them: the next stage, stream output or the render targets.

use dxshade_base::d3d::{ComponentType, Primitive};

use crate::{option_enums, option_structs};

option_structs! {
    /// What follows the shader. By default an input or output has its register as `Location` and its first lane as
    /// `Component`, which links any two stages that Direct3D 10 and later would link.
    pub struct Linking {
        /// The inputs of the next stage. Outputs move to where the input with their semantic is; an output that is not
        /// listed is dropped, and an input with no output reads 0. System values keep their meaning.
        pub varyings: Option<Vec<Varying>>,
        /// Changes to the colour outputs of a pixel shader, by render target.
        pub render_targets: Vec<RenderTarget>,
        /// Makes output 1 of a pixel shader the second source of render target 0.
        pub dual_source_blending: bool,
        /// Captures outputs of a vertex, domain or geometry shader through transform feedback.
        pub stream_output: Option<StreamOutput>,
        /// In place of the vertex or domain shader given, compiles a geometry shader that takes its outputs as
        /// this primitive and emits them unchanged: Direct3D's way to stream output without a geometry shader.
        pub pass_through_geometry: Option<Primitive>,
    }

    /// An input of the next stage.
    pub struct Varying {
        /// Its semantic, without the index, in any letter case.
        pub semantic: String,
        /// The semantic's index.
        pub index: u32,
        /// Its location.
        pub location: u32,
        /// Its first lane there.
        pub first_lane: u8,
        /// How many lanes it has.
        pub lanes: u8 = 4,
        /// Their type.
        pub component: ComponentType,
    }

    /// What a render target's format asks of the output that writes it.
    pub struct RenderTarget {
        /// The lane of the shader's output that each channel gets, as when `A8` is stored in `R8`.
        pub swizzle: [Channel; 4] = [Channel::R, Channel::G, Channel::B, Channel::A],
        /// The type of the format, where it may differ from the shader's. The output's bits are kept.
        pub component: Option<ComponentType>,
    }

    /// A stream output declaration.
    pub struct StreamOutput {
        /// What is written for each vertex. The entries of one buffer follow each other without padding.
        pub entries: Vec<StreamOutputEntry>,
        /// The bytes from one vertex to the next, by buffer. A missing one is the size of the buffer's entries.
        pub strides: Vec<u32>,
        /// The stream that is also drawn, if any is.
        pub rasterized_stream: Option<u32> = Some(0),
    }

    /// Some lanes of an output, or a gap (`D3D11_SO_DECLARATION_ENTRY`).
    pub struct StreamOutputEntry {
        /// The geometry shader's stream, 0 to 3.
        pub stream: u32,
        /// The output's semantic, in any letter case. `None` leaves `lanes` words of the buffer as they are.
        pub semantic: Option<String>,
        /// The semantic's index.
        pub index: u32,
        /// The first lane, counted from the output's own first.
        pub first_lane: u8,
        /// How many lanes.
        pub lanes: u8 = 4,
        /// The buffer, 0 to 3.
        pub buffer: u32,
    }
}

option_enums! {
    /// What a channel of a render target is given.
    pub enum Channel {
        /// The output's first lane.
        R,
        /// Its second.
        G,
        /// Its third.
        B,
        /// Its fourth.
        A,
    }
}
