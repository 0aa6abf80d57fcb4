//! The states of `fx_4_0` and later. Enumerants are the constants of `d3d10.h` without their prefixes.

use dxshade_base::variables::BaseType;

use super::Takes::{self, *};
use super::{PASS, Run};

#[rustfmt::skip]
pub(super) const RUNS: &[Run] = &[
    Run { first: 0, block: PASS, indices: None, states: &[
        ("RasterizerState", Object(BaseType::RasterizerState)),
        ("DepthStencilState", Object(BaseType::DepthStencilState)), ("BlendState", Object(BaseType::BlendState)),
    ] },
    Run { first: 3, block: PASS, indices: Some(8), states: &[
        ("RenderTargetView", Object(BaseType::RenderTargetView)),
    ] },
    Run { first: 4, block: PASS, indices: Some(1), states: &[
        ("DepthStencilView", Object(BaseType::DepthStencilView)),
    ] },
    Run { first: 5, block: PASS, indices: None, states: &[
        ("GenerateMips", Object(BaseType::Texture)), ("VertexShader", Object(BaseType::VertexShader)),
        ("PixelShader", Object(BaseType::PixelShader)), ("GeometryShader", Object(BaseType::GeometryShader)),
        ("DS_StencilRef", NUMBER), ("AB_BlendFactor", Floats(4)), ("AB_SampleMask", NUMBER),
    ] },
    Run { first: 12, block: BaseType::RasterizerState, indices: None, states: &[
        ("FillMode", FILL), ("CullMode", CULL), ("FrontCounterClockwise", Bool), ("DepthBias", NUMBER),
        ("DepthBiasClamp", Float), ("SlopeScaledDepthBias", Float), ("DepthClipEnable", Bool), ("ScissorEnable", Bool),
        ("MultisampleEnable", Bool), ("AntialiasedLineEnable", Bool),
    ] },
    Run { first: 22, block: BaseType::DepthStencilState, indices: None, states: &[
        ("DepthEnable", Bool), ("DepthWriteMask", DEPTH_WRITE), ("DepthFunc", COMPARISON), ("StencilEnable", Bool),
        ("StencilReadMask", Byte), ("StencilWriteMask", Byte), ("FrontFaceStencilFail", STENCIL),
        ("FrontFaceStencilDepthFail", STENCIL), ("FrontFaceStencilPass", STENCIL), ("FrontFaceStencilFunc", COMPARISON),
        ("BackFaceStencilFail", STENCIL), ("BackFaceStencilDepthFail", STENCIL), ("BackFaceStencilPass", STENCIL),
        ("BackFaceStencilFunc", COMPARISON),
    ] },
    Run { first: 36, block: BaseType::BlendState, indices: None, states: &[("AlphaToCoverageEnable", Bool)] },
    Run { first: 37, block: BaseType::BlendState, indices: Some(8), states: &[
        ("BlendEnable", Bool), ("SrcBlend", BLEND), ("DestBlend", BLEND), ("BlendOp", BLEND_OP),
        ("SrcBlendAlpha", BLEND), ("DestBlendAlpha", BLEND), ("BlendOpAlpha", BLEND_OP),
        ("RenderTargetWriteMask", Byte),
    ] },
    Run { first: 45, block: BaseType::Sampler, indices: None, states: &[
        ("Filter", FILTER), ("AddressU", ADDRESS), ("AddressV", ADDRESS), ("AddressW", ADDRESS), ("MipLODBias", Float),
        ("MaxAnisotropy", NUMBER), ("ComparisonFunc", COMPARISON), ("BorderColor", Floats(4)), ("MinLOD", Float),
        ("MaxLOD", Float), ("Texture", Object(BaseType::Texture)),
    ] },
    // From `fx_5_0` on.
    Run { first: 56, block: PASS, indices: None, states: &[
        ("HullShader", Object(BaseType::HullShader)), ("DomainShader", Object(BaseType::DomainShader)),
        ("ComputeShader", Object(BaseType::ComputeShader)),
    ] },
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
