//! RDEF, the chunk that gives resources their names and lays out the constant buffers. Games find their constants
//! through it, so it is written exactly as FXC writes it.
//!
//! Microsoft does not document the format. It is a header, then tables and strings that point at each other by offset
//! from the start of the chunk. Shader Model 5.0 lengthens the header, variables and types, and 5.1 the bindings.

mod read;
mod variables;
mod write;

use dxshade_base::d3d::{Dimension, Model, RegisterClass, ReturnType, Stage};
pub use read::{Rdef, VariableList};
pub use write::write;

/// What FXC 10 calls itself.
pub const FXC_CREATOR: &str = "Microsoft (R) HLSL Shader Compiler 10.1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header<'a> {
    /// `None` for a function of a library.
    pub stage: Option<Stage>,
    pub model: Model,
    /// The `D3DCOMPILE_*` bits. FXC always adds 0x100, for no preshader.
    pub flags: u32,
    pub creator: &'a str,
    /// How many class instances the shader takes.
    pub interface_slots: u32,
}

dxshade_base::named_enum! {
    /// What is bound to a register (`D3D_SHADER_INPUT_TYPE`).
    #[derive(Default)]
    pub enum BindingKind {
        #[default]
        ConstantBuffer = 0 => "cbuffer",
        TextureBuffer = 1 => "tbuffer",
        Texture = 2 => "texture",
        Sampler = 3 => "sampler",
        RwTyped = 4 => "typed UAV",
        Structured = 5 => "StructuredBuffer",
        RwStructured = 6 => "RWStructuredBuffer",
        ByteAddress = 7 => "ByteAddressBuffer",
        RwByteAddress = 8 => "RWByteAddressBuffer",
        Append = 9 => "AppendStructuredBuffer",
        Consume = 10 => "ConsumeStructuredBuffer",
        RwStructuredWithCounter = 11 => "RWStructuredBuffer with a counter",
    }
}

impl BindingKind {
    pub const fn class(self) -> RegisterClass {
        match self {
            Self::ConstantBuffer => RegisterClass::Cbv,
            Self::Sampler => RegisterClass::Sampler,
            Self::TextureBuffer | Self::Texture | Self::Structured | Self::ByteAddress => RegisterClass::Srv,
            _ => RegisterClass::Uav,
        }
    }
}

/// A named resource, or an array of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Binding<'a> {
    pub name: &'a str,
    pub kind: BindingKind,
    /// `Mixed` for raw and structured buffers; none for samplers, constant buffers and texture buffers.
    pub return_type: Option<ReturnType>,
    /// FXC gives `Buffer` for raw and structured buffers too.
    pub dimension: Dimension,
    /// The stride of a structured buffer, or the samples of a multisampled texture (0 if the source does not say).
    /// All ones for any other typed view, and otherwise 0.
    pub samples_or_stride: u32,
    pub register: u32,
    /// 0 for an unbounded array.
    pub count: u32,
    pub space: u32,
    /// The number by which the code knows it: a range's in Shader Model 5.1, and before that `register`.
    pub id: u32,
    /// The lanes of a typed view's element, 1 to 4. It is 1 for all else.
    pub components: u8,
    /// The source chose the register.
    pub user_packed: bool,
    pub comparison_sampler: bool,
    pub unused: bool,
}

impl Binding<'_> {
    /// `D3D_SHADER_INPUT_FLAGS`.
    pub fn flags(&self) -> u32 {
        flag(self.user_packed, bit::USER_PACKED)
            | flag(self.comparison_sampler, bit::COMPARISON_SAMPLER)
            | u32::from(self.components.clamp(1, 4) - 1) << bit::COMPONENTS
            | flag(self.unused, bit::UNUSED)
    }
}

/// The sizes of the header and of each kind of record, in the order in which Shader Model 5's header states them.
#[derive(Clone, Copy, Debug)]
struct Sizes {
    header: u32,
    buffer: u32,
    binding: u32,
    variable: u32,
    ty: u32,
    member: u32,
}

impl Sizes {
    const SM4: Self = Self { header: 28, buffer: 24, binding: 32, variable: 24, ty: 16, member: 12 };
    const SM5: Self = Self { header: 60, variable: 40, ty: 36, ..Self::SM4 };
    const SM5_1: Self = Self { binding: 40, ..Self::SM5 };

    fn of(model: Model) -> Self {
        match (model.major, model.minor) {
            (..5, _) => Self::SM4,
            (5, 0) => Self::SM5,
            _ => Self::SM5_1,
        }
    }

    fn is_extended(self) -> bool {
        self.header > Self::SM4.header
    }

    fn has_spaces(self) -> bool {
        self.binding > Self::SM5.binding
    }
}

/// The upper half of the header's version word.
const TARGETS: [(Option<Stage>, u16); 7] = [
    (Some(Stage::Pixel), 0xffff),
    (Some(Stage::Vertex), 0xfffe),
    (Some(Stage::Geometry), u16::from_be_bytes(*b"GS")),
    (Some(Stage::Hull), u16::from_be_bytes(*b"HS")),
    (Some(Stage::Domain), u16::from_be_bytes(*b"DS")),
    (Some(Stage::Compute), u16::from_be_bytes(*b"CS")),
    (None, u16::from_be_bytes(*b"LF")),
];

/// By `D3D_SRV_DIMENSION`.
const DIMENSIONS: [Dimension; 12] = [
    Dimension::Unknown,
    Dimension::Buffer,
    Dimension::Texture1d,
    Dimension::Texture1dArray,
    Dimension::Texture2d,
    Dimension::Texture2dArray,
    Dimension::Texture2dMs,
    Dimension::Texture2dMsArray,
    Dimension::Texture3d,
    Dimension::TextureCube,
    Dimension::TextureCubeArray,
    Dimension::RawBuffer,
];

/// Bit numbers in the flags of a binding (`D3D_SHADER_INPUT_FLAGS`), a variable (`D3D_SHADER_VARIABLE_FLAGS`) and a
/// buffer (`D3D_SHADER_CBUFFER_FLAGS`).
mod bit {
    pub(super) const USER_PACKED: u32 = 0;

    pub(super) const COMPARISON_SAMPLER: u32 = 1;
    /// Two bits, holding one less than the count.
    pub(super) const COMPONENTS: u32 = 2;
    pub(super) const UNUSED: u32 = 4;

    pub(super) const USED: u32 = 1;
    pub(super) const INTERFACE_POINTER: u32 = 2;
    pub(super) const INTERFACE_PARAMETER: u32 = 3;
}

fn has(flags: u32, bit: u32) -> bool {
    flags >> bit & 1 != 0
}

fn flag(is_set: bool, bit: u32) -> u32 {
    u32::from(is_set) << bit
}

/// The first slot of a variable that has none.
const NO_SLOT: u32 = u32::MAX;
