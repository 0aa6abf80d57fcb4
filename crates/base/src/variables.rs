//! The variables of a constant buffer and their types, as RDEF, CTAB, the IR and reflection all describe them.
//!
//! A file may name one type from many places, so types are shared, never copied. Whatever walks a type still visits a
//! shared one each time that it is named; readers therefore refuse a file that would spell out to more than
//! [`EXPANDED_BYTES`], and walkers need no guard of their own.

use std::sync::Arc;

use crate::d3d::d3d_enum;

/// What the variables of one shader may come to, with every shared type, name and default written out in each place.
pub const EXPANDED_BYTES: usize = 64 << 20;

d3d_enum! {
    /// What a list of variables describes (`D3D_CBUFFER_TYPE`).
    #[derive(Default)]
    #[non_exhaustive]
    pub enum BufferKind {
        #[default]
        Constant = 0 => "cbuffer",
        Texture = 1 => "tbuffer",
        /// The shader's interface slots, named `$ThisPointer`.
        InterfacePointers = 2 => "interfaces",
        /// The element of a structured buffer, as the one variable `$Element`.
        ResourceElement = 3 => "Resource bind info for",
    }

    /// The shape of a type (`D3D_SHADER_VARIABLE_CLASS`, and `D3DXPARAMETER_CLASS`).
    #[derive(Default)]
    #[non_exhaustive]
    pub enum TypeClass {
        #[default]
        Scalar = 0 => "scalar",
        Vector = 1 => "vector",
        RowMajorMatrix = 2 => "row_major",
        ColumnMajorMatrix = 3 => "column_major",
        Object = 4 => "object",
        Struct = 5 => "struct",
        InterfaceClass = 6 => "class",
        InterfacePointer = 7 => "interface",
    }

    /// What a type is made of (`D3D_SHADER_VARIABLE_TYPE`, and `D3DXPARAMETER_TYPE` up to 18).
    #[derive(Default)]
    #[non_exhaustive]
    pub enum BaseType {
        /// Also that of a structure.
        #[default]
        Void = 0 => "void",
        Bool = 1 => "bool",
        Int = 2 => "int",
        Float = 3 => "float",
        String = 4 => "string",
        Texture = 5 => "texture",
        Texture1d = 6 => "Texture1D",
        Texture2d = 7 => "Texture2D",
        Texture3d = 8 => "Texture3D",
        TextureCube = 9 => "TextureCube",
        Sampler = 10 => "sampler",
        Sampler1d = 11 => "sampler1D",
        Sampler2d = 12 => "sampler2D",
        Sampler3d = 13 => "sampler3D",
        SamplerCube = 14 => "samplerCUBE",
        PixelShader = 15 => "PixelShader",
        VertexShader = 16 => "VertexShader",
        PixelFragment = 17 => "PixelFragment",
        VertexFragment = 18 => "VertexFragment",
        Uint = 19 => "uint",
        Uint8 = 20 => "uint8",
        GeometryShader = 21 => "GeometryShader",
        RasterizerState = 22 => "RasterizerState",
        DepthStencilState = 23 => "DepthStencilState",
        BlendState = 24 => "BlendState",
        Buffer = 25 => "Buffer",
        Cbuffer = 26 => "cbuffer",
        Tbuffer = 27 => "tbuffer",
        Texture1dArray = 28 => "Texture1DArray",
        Texture2dArray = 29 => "Texture2DArray",
        RenderTargetView = 30 => "RenderTargetView",
        DepthStencilView = 31 => "DepthStencilView",
        Texture2dMs = 32 => "Texture2DMS",
        Texture2dMsArray = 33 => "Texture2DMSArray",
        TextureCubeArray = 34 => "TextureCubeArray",
        HullShader = 35 => "HullShader",
        DomainShader = 36 => "DomainShader",
        InterfacePointer = 37 => "interface",
        ComputeShader = 38 => "ComputeShader",
        Double = 39 => "double",
        RwTexture1d = 40 => "RWTexture1D",
        RwTexture1dArray = 41 => "RWTexture1DArray",
        RwTexture2d = 42 => "RWTexture2D",
        RwTexture2dArray = 43 => "RWTexture2DArray",
        RwTexture3d = 44 => "RWTexture3D",
        RwBuffer = 45 => "RWBuffer",
        ByteAddressBuffer = 46 => "ByteAddressBuffer",
        RwByteAddressBuffer = 47 => "RWByteAddressBuffer",
        StructuredBuffer = 48 => "StructuredBuffer",
        RwStructuredBuffer = 49 => "RWStructuredBuffer",
        AppendStructuredBuffer = 50 => "AppendStructuredBuffer",
        ConsumeStructuredBuffer = 51 => "ConsumeStructuredBuffer",
        Min8Float = 52 => "min8float",
        Min10Float = 53 => "min10float",
        Min16Float = 54 => "min16float",
        Min12Int = 55 => "min12int",
        Min16Int = 56 => "min16int",
        Min16Uint = 57 => "min16uint",
        Int16 = 58 => "int16_t",
        Uint16 = 59 => "uint16_t",
        Float16 = 60 => "float16_t",
        Int64 = 61 => "int64_t",
        Uint64 = 62 => "uint64_t",
    }
}

/// Gives plain records the same traits, a JSON form, and room to grow.
///
/// Several of our crates build them, which `#[non_exhaustive]` would forbid. A hidden field asks the same of users: a
/// pattern must end in `..`, and a literal in `..Default::default()`.
macro_rules! records {
    ($($(#[$attribute:meta])* pub struct $name:ident { $($fields:tt)* })*) => {$(
        $(#[$attribute])*
        ///
        /// Later releases may add fields.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize))]
        pub struct $name {
            $($fields)*
            #[doc(hidden)]
            #[cfg_attr(feature = "serde", serde(skip))]
            pub non_exhaustive: (),
        }
    )*};
}

/// A run of registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Slots {
    /// The first register.
    pub first: u32,
    /// How many.
    pub count: u32,
}

records! {
    /// A named list of variables: most often a `cbuffer`.
    pub struct ConstantBuffer {
        /// `$Globals` for loose uniforms, `$Params` for those of the entry point.
        pub name: String,
        /// What the list describes.
        pub kind: BufferKind,
        /// In bytes; for interface pointers, in slots.
        pub size: u32,
        /// The source placed the variables with `packoffset`.
        pub user_packed: bool,
        /// In the order of the file.
        pub variables: Vec<Variable>,
    }

    /// One variable of a [`ConstantBuffer`].
    pub struct Variable {
        /// As in the source.
        pub name: String,
        /// Its type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Arc<Type>,
        /// In bytes from the start of the buffer; for an interface pointer, its first slot.
        pub offset: u32,
        /// In bytes, without padding at the end; for an interface pointer, in slots.
        pub size: u32,
        /// The code reads it.
        pub used: bool,
        /// The source placed it with `packoffset` or `register`.
        pub user_packed: bool,
        /// It is an interface pointer.
        pub interface_pointer: bool,
        /// It is an interface pointer that the entry point takes as a parameter.
        pub interface_parameter: bool,
        /// The initial value as 32-bit words, laid out as in the buffer.
        pub default: Option<Vec<u32>>,
        /// The `t` registers of the textures inside it.
        pub textures: Option<Slots>,
        /// The `s` registers of the samplers inside it.
        pub samplers: Option<Slots>,
    }

    /// The type of a variable or member.
    pub struct Type {
        /// Such as `float4x4`, or a structure's name. Only Shader Model 5 and later store it.
        pub name: Option<String>,
        /// Its shape.
        pub class: TypeClass,
        /// What it is made of.
        pub base: BaseType,
        /// 1 for a scalar, vector or structure.
        pub rows: u16,
        /// For a structure, the number of scalars in it.
        pub columns: u16,
        /// The product of its array sizes; 0 if it is no array.
        pub elements: u32,
        /// The fields of a structure or class.
        pub members: Vec<Member>,
        /// Where a class or interface stands among the others.
        pub inheritance: Option<Box<Inheritance>>,
    }

    /// A field of a structure.
    pub struct Member {
        /// As in the source.
        pub name: String,
        /// Its type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Arc<Type>,
        /// In bytes from the start of the structure.
        pub offset: u32,
    }

    /// What a runtime needs in order to tell whether a class instance fits an interface slot.
    pub struct Inheritance {
        /// The class or interface that the variable is an instance of, apart from its layout.
        pub subtype: Option<Arc<Type>>,
        /// The class that it derives from.
        pub base_class: Option<Arc<Type>>,
        /// The interfaces that it implements.
        pub interfaces: Vec<Arc<Type>>,
    }
}

impl Member {
    #[doc(hidden)]
    pub fn new(name: String, ty: Arc<Type>, offset: u32) -> Self {
        Self { name, ty, offset, non_exhaustive: () }
    }
}

impl Type {
    /// A nameless scalar, vector or matrix that is no array.
    #[doc(hidden)]
    pub fn numeric(class: TypeClass, base: BaseType, rows: u16, columns: u16) -> Self {
        Self { class, base, rows, columns, ..Self::default() }
    }

    /// Whether it is a matrix of either majority.
    pub fn is_matrix(&self) -> bool {
        matches!(self.class, TypeClass::RowMajorMatrix | TypeClass::ColumnMajorMatrix)
    }
}
