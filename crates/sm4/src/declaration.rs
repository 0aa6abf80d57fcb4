//! Declarations, each of which has a layout of its own in the tokens, as one typed enumeration.

use dxshade_base::d3d::{
    Dimension, Interpolation, Primitive, ReturnType, SystemValue, TessDomain, TessPartitioning, TessPrimitive, Topology,
};
use dxshade_base::named_enum;

use crate::{Opcode, Operand, Token};

/// What a declaration says. Lists are views of the tokens; read them with [`words`](crate::words).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Declaration<'a> {
    GlobalFlags(GlobalFlags),
    Temps(u32),
    IndexableTemp {
        register: u32,
        length: u32,
        lanes: u32,
    },
    /// The immediate constant buffer: four words a row.
    ImmediateConstants(&'a [Token]),
    ConstantBuffer {
        range: Range,
        /// In rows of 16 bytes; zero if it is not known.
        rows: u32,
        dynamically_indexed: bool,
    },
    Sampler {
        range: Range,
        mode: SamplerMode,
    },
    View(View),
    SharedRaw {
        register: u32,
        bytes: u32,
    },
    SharedStructured {
        register: u32,
        stride: u32,
        count: u32,
    },
    Input(Varying),
    Output(Varying),
    /// `count` registers, from that of `first` on, may be indexed at run time.
    IndexRange {
        first: Operand,
        count: u32,
    },
    /// The stream to which the following outputs and topology belong.
    Stream(u32),
    InputPrimitive(Primitive),
    OutputTopology(Topology),
    MaxOutputVertices(u32),
    GsInstances(u32),
    InputControlPoints(u32),
    OutputControlPoints(u32),
    TessDomain(TessDomain),
    TessPartitioning(TessPartitioning),
    TessPrimitive(TessPrimitive),
    MaxTessFactor(f32),
    ForkInstances(u32),
    JoinInstances(u32),
    ThreadGroup([u32; 3]),
    FunctionBody(u32),
    /// One class's function body for each call site of an interface.
    FunctionTable {
        table: u32,
        bodies: &'a [Token],
    },
    Interface(Interface<'a>),
    /// `printf` or `errorf`. It stands among the instructions, and only a debugging device runs it.
    Message(Message<'a>),
    /// Custom data of any other class, which has no effect on the shader.
    Data {
        class: u32,
        tokens: &'a [Token],
    },
}

/// The registers that a resource declaration covers. Before model 5.1 that is one register, which is also its `id`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range {
    /// The first index of the operands that use it.
    pub id: u32,
    pub first: u32,
    /// Inclusive; [`Range::UNBOUNDED`] for an array without a size. It may be below `first`: FXC writes that for an
    /// array of resources that is a parameter of the entry point.
    pub last: u32,
    pub space: u32,
}

impl Range {
    pub const UNBOUNDED: u32 = u32::MAX;

    pub const fn single(register: u32) -> Self {
        Self { id: register, first: register, last: register, space: 0 }
    }
}

/// An SRV or a UAV: typed, raw or structured, as `dimension` says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct View {
    pub uav: bool,
    pub range: Range,
    pub dimension: Dimension,
    /// `Mixed` for a raw or structured buffer.
    pub return_types: [ReturnType; 4],
    /// Of a multisampled texture; zero if it is not stated.
    pub samples: u32,
    /// Of a structured buffer, in bytes.
    pub stride: u32,
    pub flags: UavFlags,
}

/// An input or output register, or some lanes of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Varying {
    /// In a two-dimensional register file, its first index is the number of vertices.
    pub operand: Operand,
    /// Only the `dcl_input_ps` forms have one.
    pub interpolation: Option<Interpolation>,
    pub name: Option<SystemName>,
    /// Whether `name` is declared by an `_sgv` form rather than by `_siv`.
    pub generated: bool,
}

/// An array of interface slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interface<'a> {
    /// The `fp#`.
    pub register: u32,
    pub length: u16,
    /// The length of each of its tables.
    pub call_sites: u32,
    /// The function table of each class that may be bound.
    pub tables: &'a [Token],
    pub dynamically_indexed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message<'a> {
    /// `errorf` rather than `printf`.
    pub error: bool,
    /// Whether `text` is a format string.
    pub formatted: bool,
    pub text: &'a [u8],
    pub operand_count: u32,
    pub operands: &'a [Token],
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct GlobalFlags: u32 {
        const REFACTORING_ALLOWED = 1 << 0;
        const DOUBLES = 1 << 1;
        const EARLY_DEPTH_STENCIL = 1 << 2;
        const RAW_AND_STRUCTURED_BUFFERS = 1 << 3;
        const SKIP_OPTIMIZATION = 1 << 4;
        const MINIMUM_PRECISION = 1 << 5;
        const DOUBLE_EXTENSIONS = 1 << 6;
        const SHADER_EXTENSIONS = 1 << 7;
        const ALL_RESOURCES_BOUND = 1 << 8;
    }

    /// Each is its bit of the opcode token.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct UavFlags: u32 {
        const GLOBALLY_COHERENT = 1 << 16;
        const RASTERIZER_ORDERED = 1 << 17;
        /// A counter that keeps its order. An append or consume buffer has a counter without this flag.
        const COUNTER = 1 << 23;
    }
}

named_enum! {
    pub enum SamplerMode {
        Default = 0 => "mode_default",
        Comparison = 1 => "mode_comparison",
        Mono = 2 => "mode_mono",
    }
}

named_enum! {
    /// A system value as declarations number them: unlike signatures, they name each tessellation factor.
    pub enum SystemName {
        Undefined = 0 => "undefined",
        Position = 1 => "position",
        ClipDistance = 2 => "clip_distance",
        CullDistance = 3 => "cull_distance",
        RenderTargetArrayIndex = 4 => "rendertarget_array_index",
        ViewportArrayIndex = 5 => "viewport_array_index",
        VertexId = 6 => "vertex_id",
        PrimitiveId = 7 => "primitive_id",
        InstanceId = 8 => "instance_id",
        IsFrontFace = 9 => "is_front_face",
        SampleIndex = 10 => "sampleIndex",
        QuadU0Edge = 11 => "finalQuadUeq0EdgeTessFactor",
        QuadV0Edge = 12 => "finalQuadVeq0EdgeTessFactor",
        QuadU1Edge = 13 => "finalQuadUeq1EdgeTessFactor",
        QuadV1Edge = 14 => "finalQuadVeq1EdgeTessFactor",
        QuadUInside = 15 => "finalQuadUInsideTessFactor",
        QuadVInside = 16 => "finalQuadVInsideTessFactor",
        TriU0Edge = 17 => "finalTriUeq0EdgeTessFactor",
        TriV0Edge = 18 => "finalTriVeq0EdgeTessFactor",
        TriW0Edge = 19 => "finalTriWeq0EdgeTessFactor",
        TriInside = 20 => "finalTriInsideTessFactor",
        LineDetail = 21 => "finalLineDetailTessFactor",
        LineDensity = 22 => "finalLineDensityTessFactor",
    }
}

impl SystemName {
    /// The value that a signature gives it, and which of that value's edge or inside factors it is (else zero).
    pub fn system_value(self) -> (SystemValue, u32) {
        let number = self as u32;
        let nth_after = |first: Self| number - first as u32;
        match self {
            Self::QuadU0Edge | Self::QuadV0Edge | Self::QuadU1Edge | Self::QuadV1Edge => {
                (SystemValue::QuadEdgeTessFactor, nth_after(Self::QuadU0Edge))
            }
            Self::QuadUInside | Self::QuadVInside => (SystemValue::QuadInsideTessFactor, nth_after(Self::QuadUInside)),
            Self::TriU0Edge | Self::TriV0Edge | Self::TriW0Edge => {
                (SystemValue::TriEdgeTessFactor, nth_after(Self::TriU0Edge))
            }
            Self::TriInside => (SystemValue::TriInsideTessFactor, 0),
            Self::LineDetail => (SystemValue::LineDetailTessFactor, 1),
            Self::LineDensity => (SystemValue::LineDensityTessFactor, 0),
            _ => (SystemValue::from_number(number).unwrap_or_default(), 0),
        }
    }
}

// The classes of custom data, and the identifiers of messages.
pub(crate) const IMMEDIATE_CONSTANTS_CLASS: u32 = 3;
pub(crate) const MESSAGE_CLASS: u32 = 4;
pub(crate) const PRINTF_ID: u32 = 0x0020_0102;
pub(crate) const ERRORF_ID: u32 = 0x0020_0103;

impl Declaration<'_> {
    /// The opcode that stores it.
    pub fn opcode(&self) -> Opcode {
        let by_name = |varying: &Varying, [plain, generated, interpreted]: [Opcode; 3]| match varying.name {
            None => plain,
            Some(_) if varying.generated => generated,
            Some(_) => interpreted,
        };
        match self {
            Self::GlobalFlags(_) => Opcode::DclGlobalFlags,
            Self::Temps(_) => Opcode::DclTemps,
            Self::IndexableTemp { .. } => Opcode::DclIndexableTemp,
            Self::ImmediateConstants(_) | Self::Message(_) | Self::Data { .. } => Opcode::CustomData,
            Self::ConstantBuffer { .. } => Opcode::DclConstantBuffer,
            Self::Sampler { .. } => Opcode::DclSampler,
            Self::View(view) => match (view.uav, view.dimension) {
                (false, Dimension::RawBuffer) => Opcode::DclResourceRaw,
                (false, Dimension::StructuredBuffer) => Opcode::DclResourceStructured,
                (false, _) => Opcode::DclResource,
                (true, Dimension::RawBuffer) => Opcode::DclUavRaw,
                (true, Dimension::StructuredBuffer) => Opcode::DclUavStructured,
                (true, _) => Opcode::DclUavTyped,
            },
            Self::SharedRaw { .. } => Opcode::DclTgsmRaw,
            Self::SharedStructured { .. } => Opcode::DclTgsmStructured,
            Self::Input(input) if input.interpolation.is_some() => {
                by_name(input, [Opcode::DclInputPs, Opcode::DclInputPsSgv, Opcode::DclInputPsSiv])
            }
            Self::Input(input) => by_name(input, [Opcode::DclInput, Opcode::DclInputSgv, Opcode::DclInputSiv]),
            Self::Output(output) => by_name(output, [Opcode::DclOutput, Opcode::DclOutputSgv, Opcode::DclOutputSiv]),
            Self::IndexRange { .. } => Opcode::DclIndexRange,
            Self::Stream(_) => Opcode::DclStream,
            Self::InputPrimitive(_) => Opcode::DclInputPrimitive,
            Self::OutputTopology(_) => Opcode::DclOutputTopology,
            Self::MaxOutputVertices(_) => Opcode::DclMaxOut,
            Self::GsInstances(_) => Opcode::DclGsInstances,
            Self::InputControlPoints(_) => Opcode::DclInputControlPointCount,
            Self::OutputControlPoints(_) => Opcode::DclOutputControlPointCount,
            Self::TessDomain(_) => Opcode::DclTessDomain,
            Self::TessPartitioning(_) => Opcode::DclTessPartitioning,
            Self::TessPrimitive(_) => Opcode::DclTessOutputPrimitive,
            Self::MaxTessFactor(_) => Opcode::DclHsMaxTessFactor,
            Self::ForkInstances(_) => Opcode::DclHsForkPhaseInstanceCount,
            Self::JoinInstances(_) => Opcode::DclHsJoinPhaseInstanceCount,
            Self::ThreadGroup(_) => Opcode::DclThreadGroup,
            Self::FunctionBody(_) => Opcode::DclFunctionBody,
            Self::FunctionTable { .. } => Opcode::DclFunctionTable,
            Self::Interface(_) => Opcode::DclInterface,
        }
    }
}

impl Opcode {
    /// For the declarations of inputs and outputs: whether it ends in a system value's name, and then whether that
    /// is generated (`_sgv`).
    pub(crate) fn names_system_value(self) -> Option<bool> {
        match self {
            Self::DclInputSgv | Self::DclInputPsSgv | Self::DclOutputSgv => Some(true),
            Self::DclInputSiv | Self::DclInputPsSiv | Self::DclOutputSiv => Some(false),
            _ => None,
        }
    }
}
