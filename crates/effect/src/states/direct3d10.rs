//! The states of `fx_4_0` and later. Enumerants are the constants of `d3d10.h` without their prefixes.

use dxshade_base::variables::BaseType;

use super::Takes::{self, *};

/// How many indices a state has, and the block that it may stand in.
pub(super) fn place(number: u32) -> (Option<u32>, BaseType) {
    match number {
        3 => (Some(8), BaseType::Void),
        4 => (Some(1), BaseType::Void),
        12..=21 => (None, BaseType::RasterizerState),
        22..=35 => (None, BaseType::DepthStencilState),
        36 => (None, BaseType::BlendState),
        37..=44 => (Some(8), BaseType::BlendState),
        45..=55 => (None, BaseType::Sampler),
        _ => (None, BaseType::Void),
    }
}

#[rustfmt::skip]
pub(super) const STATES: &[(&str, Takes)] = &[
    // From 0: passes.
    ("RasterizerState", Object(BaseType::RasterizerState)), ("DepthStencilState", Object(BaseType::DepthStencilState)),
    ("BlendState", Object(BaseType::BlendState)), ("RenderTargetView", Object(BaseType::RenderTargetView)),
    ("DepthStencilView", Object(BaseType::DepthStencilView)), ("GenerateMips", Object(BaseType::Texture)),
    ("VertexShader", Object(BaseType::VertexShader)), ("PixelShader", Object(BaseType::PixelShader)),
    ("GeometryShader", Object(BaseType::GeometryShader)), ("DS_StencilRef", NUMBER), ("AB_BlendFactor", Floats(4)),
    ("AB_SampleMask", NUMBER),
    // From 12: the rasterizer.
    ("FillMode", FILL), ("CullMode", CULL), ("FrontCounterClockwise", Bool), ("DepthBias", NUMBER),
    ("DepthBiasClamp", Float), ("SlopeScaledDepthBias", Float), ("DepthClipEnable", Bool), ("ScissorEnable", Bool),
    ("MultisampleEnable", Bool), ("AntialiasedLineEnable", Bool),
    // From 22: depth and stencil.
    ("DepthEnable", Bool), ("DepthWriteMask", DEPTH_WRITE), ("DepthFunc", COMPARISON), ("StencilEnable", Bool),
    ("StencilReadMask", Byte), ("StencilWriteMask", Byte), ("FrontFaceStencilFail", STENCIL),
    ("FrontFaceStencilDepthFail", STENCIL), ("FrontFaceStencilPass", STENCIL), ("FrontFaceStencilFunc", COMPARISON),
    ("BackFaceStencilFail", STENCIL), ("BackFaceStencilDepthFail", STENCIL), ("BackFaceStencilPass", STENCIL),
    ("BackFaceStencilFunc", COMPARISON),
    // From 36: blending.
    ("AlphaToCoverageEnable", Bool), ("BlendEnable", Bool), ("SrcBlend", BLEND), ("DestBlend", BLEND),
    ("BlendOp", BLEND_OP), ("SrcBlendAlpha", BLEND), ("DestBlendAlpha", BLEND), ("BlendOpAlpha", BLEND_OP),
    ("RenderTargetWriteMask", Byte),
    // From 45: samplers.
    ("Filter", FILTER), ("AddressU", ADDRESS), ("AddressV", ADDRESS), ("AddressW", ADDRESS), ("MipLODBias", Float),
    ("MaxAnisotropy", NUMBER), ("ComparisonFunc", COMPARISON), ("BorderColor", Floats(4)), ("MinLOD", Float),
    ("MaxLOD", Float), ("Texture", Object(BaseType::Texture)),
    // From 56: passes of `fx_5_0`.
    ("HullShader", Object(BaseType::HullShader)), ("DomainShader", Object(BaseType::DomainShader)),
    ("ComputeShader", Object(BaseType::ComputeShader)),
];

const NUMBER: Takes = Integer(&[]);
const FILL: Takes = Integer(&[("WIREFRAME", 2), ("SOLID", 3)]);
const CULL: Takes = Integer(&[("NONE", 1), ("FRONT", 2), ("BACK", 3)]);
const DEPTH_WRITE: Takes = Integer(&[("ZERO", 0), ("ALL", 1)]);
#[rustfmt::skip]
const COMPARISON: Takes = Integer(&[
    ("NEVER", 1), ("LESS", 2), ("EQUAL", 3), ("LESS_EQUAL", 4), ("GREATER", 5), ("NOT_EQUAL", 6), ("GREATER_EQUAL", 7),
    ("ALWAYS", 8),
]);
#[rustfmt::skip]
const STENCIL: Takes = Integer(&[
    ("KEEP", 1), ("ZERO", 2), ("REPLACE", 3), ("INCR_SAT", 4), ("DECR_SAT", 5), ("INVERT", 6), ("INCR", 7), ("DECR", 8),
]);
#[rustfmt::skip]
const BLEND: Takes = Integer(&[
    ("ZERO", 1), ("ONE", 2), ("SRC_COLOR", 3), ("INV_SRC_COLOR", 4), ("SRC_ALPHA", 5), ("INV_SRC_ALPHA", 6),
    ("DEST_ALPHA", 7), ("INV_DEST_ALPHA", 8), ("DEST_COLOR", 9), ("INV_DEST_COLOR", 10), ("SRC_ALPHA_SAT", 11),
    ("BLEND_FACTOR", 14), ("INV_BLEND_FACTOR", 15), ("SRC1_COLOR", 16), ("INV_SRC1_COLOR", 17), ("SRC1_ALPHA", 18),
    ("INV_SRC1_ALPHA", 19),
]);
#[rustfmt::skip]
const BLEND_OP: Takes = Integer(&[("ADD", 1), ("SUBTRACT", 2), ("REV_SUBTRACT", 3), ("MIN", 4), ("MAX", 5)]);
#[rustfmt::skip]
const ADDRESS: Takes = Integer(&[("WRAP", 1), ("MIRROR", 2), ("CLAMP", 3), ("BORDER", 4), ("MIRROR_ONCE", 5)]);
#[rustfmt::skip]
const FILTER: Takes = Integer(&[
    ("MIN_MAG_MIP_POINT", 0), ("MIN_MAG_POINT_MIP_LINEAR", 1), ("MIN_POINT_MAG_LINEAR_MIP_POINT", 4),
    ("MIN_POINT_MAG_MIP_LINEAR", 5), ("MIN_LINEAR_MAG_MIP_POINT", 16), ("MIN_LINEAR_MAG_POINT_MIP_LINEAR", 17),
    ("MIN_MAG_LINEAR_MIP_POINT", 20), ("MIN_MAG_MIP_LINEAR", 21), ("ANISOTROPIC", 85),
    ("COMPARISON_MIN_MAG_MIP_POINT", 128), ("COMPARISON_MIN_MAG_POINT_MIP_LINEAR", 129),
    ("COMPARISON_MIN_POINT_MAG_LINEAR_MIP_POINT", 132), ("COMPARISON_MIN_POINT_MAG_MIP_LINEAR", 133),
    ("COMPARISON_MIN_LINEAR_MAG_MIP_POINT", 144), ("COMPARISON_MIN_LINEAR_MAG_POINT_MIP_LINEAR", 145),
    ("COMPARISON_MIN_MAG_LINEAR_MIP_POINT", 148), ("COMPARISON_MIN_MAG_MIP_LINEAR", 149),
    ("COMPARISON_ANISOTROPIC", 213), ("TEXT_1BIT", 0x80000000),
]);
