//! Direct3D 12 root signatures: which registers a pipeline's shaders may use, and how the application supplies each.

mod binary;
mod convert;
mod lexer;
mod parse;
mod print;
mod sampler;
mod validate;

use dxshade_base::d3d::{RegisterClass, Stage};
use dxshade_base::named_enum;
pub use sampler::{AddressMode, BorderColor, Comparison, Filter, Reduction, SamplerFlags, StaticSampler};

/// A root signature of version 1.0 to 1.2. It prints in the text grammar that [`from_text`](Self::from_text) reads.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RootSignature {
    /// To change it, use [`convert`](Self::convert).
    pub version: Version,
    /// What holds for the whole pipeline.
    pub flags: RootFlags,
    /// The application sets them by their index here.
    pub parameters: Vec<Parameter>,
    /// Samplers that need no descriptor.
    pub static_samplers: Vec<StaticSampler>,
}

named_enum! {
    /// `D3D_ROOT_SIGNATURE_VERSION`. 1.1 adds [`DescriptorFlags`], and 1.2 [`SamplerFlags`].
    #[derive(Default)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[non_exhaustive]
    pub enum Version {
        #[cfg_attr(feature = "serde", serde(rename = "1.0"))]
        V1_0 = 1 => "1.0",
        #[default]
        #[cfg_attr(feature = "serde", serde(rename = "1.1"))]
        V1_1 = 2 => "1.1",
        #[cfg_attr(feature = "serde", serde(rename = "1.2"))]
        V1_2 = 3 => "1.2",
    }
}

impl Version {
    fn has_descriptor_flags(self) -> bool {
        self >= Self::V1_1
    }

    fn has_sampler_flags(self) -> bool {
        self >= Self::V1_2
    }
}

named_enum! {
    /// Which stages see a parameter or static sampler. A compute shader sees only those for all.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Visibility {
        #[default]
        All = 0 => "SHADER_VISIBILITY_ALL",
        Vertex = 1 => "SHADER_VISIBILITY_VERTEX",
        Hull = 2 => "SHADER_VISIBILITY_HULL",
        Domain = 3 => "SHADER_VISIBILITY_DOMAIN",
        Geometry = 4 => "SHADER_VISIBILITY_GEOMETRY",
        Pixel = 5 => "SHADER_VISIBILITY_PIXEL",
        Amplification = 6 => "SHADER_VISIBILITY_AMPLIFICATION",
        Mesh = 7 => "SHADER_VISIBILITY_MESH",
    }
}

impl From<Stage> for Visibility {
    fn from(stage: Stage) -> Self {
        match stage {
            Stage::Vertex => Self::Vertex,
            Stage::Hull => Self::Hull,
            Stage::Domain => Self::Domain,
            Stage::Geometry => Self::Geometry,
            Stage::Pixel => Self::Pixel,
            _ => Self::All,
        }
    }
}

// The names of the flags are those of the text grammar.
bitflags::bitflags! {
    /// `D3D12_ROOT_SIGNATURE_FLAGS`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct RootFlags: u32 {
        /// The pipeline may read vertex buffers.
        const ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT = 0x1;
        /// The vertex shader sees no parameter.
        const DENY_VERTEX_SHADER_ROOT_ACCESS = 0x2;
        /// The hull shader sees no parameter.
        const DENY_HULL_SHADER_ROOT_ACCESS = 0x4;
        /// The domain shader sees no parameter.
        const DENY_DOMAIN_SHADER_ROOT_ACCESS = 0x8;
        /// The geometry shader sees no parameter.
        const DENY_GEOMETRY_SHADER_ROOT_ACCESS = 0x10;
        /// The pixel shader sees no parameter.
        const DENY_PIXEL_SHADER_ROOT_ACCESS = 0x20;
        /// The pipeline may use stream output.
        const ALLOW_STREAM_OUTPUT = 0x40;
        /// It belongs to a record of a ray tracing shader table.
        const LOCAL_ROOT_SIGNATURE = 0x80;
        /// The amplification shader sees no parameter.
        const DENY_AMPLIFICATION_SHADER_ROOT_ACCESS = 0x100;
        /// The mesh shader sees no parameter.
        const DENY_MESH_SHADER_ROOT_ACCESS = 0x200;
        /// Shaders may index `ResourceDescriptorHeap`.
        const CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED = 0x400;
        /// Shaders may index `SamplerDescriptorHeap`.
        const SAMPLER_HEAP_DIRECTLY_INDEXED = 0x800;
    }

    /// What the application promises not to change (`D3D12_DESCRIPTOR_RANGE_FLAGS`). A root descriptor takes only the
    /// `DATA_` flags.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct DescriptorFlags: u32 {
        /// Descriptors may change until the command list runs.
        const DESCRIPTORS_VOLATILE = 0x1;
        /// Data may change until the command list runs.
        const DATA_VOLATILE = 0x2;
        /// Data stays as it is while it is bound in a running command list.
        const DATA_STATIC_WHILE_SET_AT_EXECUTE = 0x4;
        /// Data stays as it is from the time that it is bound.
        const DATA_STATIC = 0x8;
        /// Descriptors stay as they are, and buffers keep their bounds checks.
        const DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS = 0x10000;
    }
}

/// One argument of a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Which stages see it.
    pub visibility: Visibility,
    /// What it supplies.
    pub kind: ParameterKind,
}

impl Parameter {
    /// A parameter that these stages see.
    pub const fn new(visibility: Visibility, kind: ParameterKind) -> Self {
        Self { visibility, kind }
    }
}

/// What a [`Parameter`] supplies.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// Descriptors in a heap.
    Table(Vec<DescriptorRange>),
    /// The contents of a constant buffer.
    Constants {
        /// The `b` register.
        register: u32,
        /// Its space.
        space: u32,
        /// In 32-bit words.
        count: u32,
    },
    /// The address of one buffer.
    Descriptor {
        /// Any but `Sampler`.
        class: RegisterClass,
        /// The register.
        register: u32,
        /// Its space.
        space: u32,
        /// Empty in version 1.0.
        flags: DescriptorFlags,
    },
}

/// A run of registers, and where their descriptors lie in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DescriptorRange {
    /// Which register file.
    pub class: RegisterClass,
    /// The first register.
    pub register: u32,
    /// Its space.
    pub space: u32,
    /// Or [`UNBOUNDED`](Self::UNBOUNDED).
    pub count: u32,
    /// In descriptors from the start of the table, or [`APPEND`](Self::APPEND).
    pub offset: u32,
    /// Empty in version 1.0.
    pub flags: DescriptorFlags,
}

impl DescriptorRange {
    /// The `count` of a range that takes every register from its first on.
    pub const UNBOUNDED: u32 = u32::MAX;
    /// The `offset` of a range that follows the one before it.
    pub const APPEND: u32 = u32::MAX;

    /// One register of space 0, appended.
    pub const fn new(class: RegisterClass, register: u32) -> Self {
        Self { class, register, space: 0, count: 1, offset: Self::APPEND, flags: DescriptorFlags::empty() }
    }
}

/// Each register file's keyword and letter in the text grammar.
const CLASSES: [(RegisterClass, &str, char); 4] = [
    (RegisterClass::Srv, "SRV", 't'),
    (RegisterClass::Uav, "UAV", 'u'),
    (RegisterClass::Cbv, "CBV", 'b'),
    (RegisterClass::Sampler, "Sampler", 's'),
];

fn keyword(class: RegisterClass) -> &'static str {
    CLASSES[class as usize].1
}

fn letter(class: RegisterClass) -> char {
    CLASSES[class as usize].2
}
