//! The file of an `fx_4_0`, `fx_4_1` or `fx_5_0` effect, in three parts:
//!
//! 1. A header of counts, from which a loader sizes its allocations.
//! 2. Data: strings, types, values and shaders, which everything else names by offset. Offset 0 is nothing.
//! 3. Records, one after another: buffers, objects, the same for those that are shared, interfaces, and techniques.

mod read;
mod write;

use dxshade_base::variables::{BaseType, TypeClass};
pub(crate) use read::read;
pub(crate) use write::write;

const NONE: u32 = u32::MAX;

// Flags of a buffer, and of a variable.
const TEXTURE_BUFFER: u32 = 1;
const SINGLE: u32 = 2;
const USER_PACKED: u32 = 4;

// The kinds of type.
const NUMERIC: u32 = 1;
const OBJECT: u32 = 2;
const STRUCTURE: u32 = 3;
const INTERFACE: u32 = 4;

// The kinds of state value.
const CONSTANT: u32 = 1;
const VARIABLE: u32 = 2;
const CONSTANT_INDEX: u32 = 3;
const VARIABLE_INDEX: u32 = 4;
const EXPRESSION_INDEX: u32 = 5;
const EXPRESSION: u32 = 6;
const INLINE_SHADER: u32 = 7;
const INLINE_FULL_SHADER: u32 = 8;

/// Scalar types and shapes, numbered from 1.
const SCALARS: [BaseType; 4] = [BaseType::Float, BaseType::Int, BaseType::Uint, BaseType::Bool];
const SHAPES: [TypeClass; 3] = [TypeClass::Scalar, TypeClass::Vector, TypeClass::RowMajorMatrix];

// The fields of a numeric type's word. The shape has the lowest three bits.
const SCALAR_SHIFT: u32 = 3;
const ROWS_SHIFT: u32 = 8;
const COLUMNS_SHIFT: u32 = 11;
const COLUMN_MAJOR: u32 = 1 << 14;

/// How much is stored with a shader.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Plain,
    /// One stream's declaration.
    Streaming,
    /// Four streams' declarations, and interfaces.
    Full,
}

/// The types of object, by number. A kind of shader may have one for each form, the least first.
#[rustfmt::skip]
const OBJECTS: &[(u32, BaseType, Form)] = {
    use {BaseType::*, Form::*};
    &[
        (1, String, Plain), (2, BlendState, Plain), (3, DepthStencilState, Plain), (4, RasterizerState, Plain),
        (5, PixelShader, Plain), (6, VertexShader, Plain), (7, GeometryShader, Plain), (8, GeometryShader, Streaming),
        (9, Texture, Plain), (10, Texture1d, Plain), (11, Texture1dArray, Plain), (12, Texture2d, Plain),
        (13, Texture2dArray, Plain), (14, Texture2dMs, Plain), (15, Texture2dMsArray, Plain), (16, Texture3d, Plain),
        (17, TextureCube, Plain), (19, RenderTargetView, Plain), (20, DepthStencilView, Plain), (21, Sampler, Plain),
        (22, Buffer, Plain), (23, TextureCubeArray, Plain),
        (25, PixelShader, Full), (26, VertexShader, Full), (27, GeometryShader, Full), (28, ComputeShader, Full),
        (29, HullShader, Full), (30, DomainShader, Full),
        (31, RwTexture1d, Plain), (32, RwTexture1dArray, Plain), (33, RwTexture2d, Plain), (34, RwTexture2dArray, Plain),
        (35, RwTexture3d, Plain), (36, RwBuffer, Plain), (37, ByteAddressBuffer, Plain), (38, RwByteAddressBuffer, Plain),
        (39, StructuredBuffer, Plain), (40, RwStructuredBuffer, Plain), (43, AppendStructuredBuffer, Plain),
        (44, ConsumeStructuredBuffer, Plain),
    ]
};
