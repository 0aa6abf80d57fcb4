//! The states of `fx_2_0`. Enumerants are the constants of `d3d9types.h` without their prefixes.

use dxshade_base::variables::BaseType;

use super::Takes::{self, *};
use super::{PASS, Run};

#[rustfmt::skip]
pub(super) const RUNS: &[Run] = &[
    // Render states.
    Run { first: 0, block: PASS, indices: None, states: &[
        ("ZEnable", Z_BUFFER), ("FillMode", FILL), ("ShadeMode", SHADE), ("ZWriteEnable", Bool),
        ("AlphaTestEnable", Bool), ("LastPixel", Bool), ("SrcBlend", BLEND), ("DestBlend", BLEND), ("CullMode", CULL),
        ("ZFunc", COMPARISON), ("AlphaRef", NUMBER), ("AlphaFunc", COMPARISON), ("DitherEnable", Bool),
        ("AlphaBlendEnable", Bool), ("FogEnable", Bool), ("SpecularEnable", Bool), ("FogColor", Colour),
        ("FogTableMode", FOG), ("FogStart", Float), ("FogEnd", Float), ("FogDensity", Float), ("RangeFogEnable", Bool),
        ("StencilEnable", Bool), ("StencilFail", STENCIL), ("StencilZFail", STENCIL), ("StencilPass", STENCIL),
        ("StencilFunc", COMPARISON), ("StencilRef", NUMBER), ("StencilMask", NUMBER), ("StencilWriteMask", NUMBER),
        ("TextureFactor", Colour), ("Wrap0", WRAP), ("Wrap1", WRAP), ("Wrap2", WRAP), ("Wrap3", WRAP), ("Wrap4", WRAP),
        ("Wrap5", WRAP), ("Wrap6", WRAP), ("Wrap7", WRAP), ("Wrap8", WRAP), ("Wrap9", WRAP), ("Wrap10", WRAP),
        ("Wrap11", WRAP), ("Wrap12", WRAP), ("Wrap13", WRAP), ("Wrap14", WRAP), ("Wrap15", WRAP), ("Clipping", Bool),
        ("Lighting", Bool), ("Ambient", Colour), ("FogVertexMode", FOG), ("ColorVertex", Bool), ("LocalViewer", Bool),
        ("NormalizeNormals", Bool), ("DiffuseMaterialSource", MATERIAL), ("SpecularMaterialSource", MATERIAL),
        ("AmbientMaterialSource", MATERIAL), ("EmissiveMaterialSource", MATERIAL), ("VertexBlend", VERTEX_BLEND),
        ("ClipPlaneEnable", CLIP_PLANES), ("PointSize", Float), ("PointSize_Min", Float), ("PointSize_Max", Float),
        ("PointSpriteEnable", Bool), ("PointScaleEnable", Bool), ("PointScale_A", Float), ("PointScale_B", Float),
        ("PointScale_C", Float), ("MultiSampleAntialias", Bool), ("MultiSampleMask", NUMBER),
        ("PatchEdgeStyle", PATCH_EDGE), ("DebugMonitorToken", NUMBER), ("IndexedVertexBlendEnable", Bool),
        ("ColorWriteEnable", CHANNELS), ("TweenFactor", Float), ("BlendOp", BLEND_OP), ("PositionDegree", DEGREE),
        ("NormalDegree", DEGREE), ("ScissorTestEnable", Bool), ("SlopeScaleDepthBias", Float),
        ("AntialiasedLineEnable", Bool), ("MinTessellationLevel", Float), ("MaxTessellationLevel", Float),
        ("AdaptiveTess_X", Float), ("AdaptiveTess_Y", Float), ("AdaptiveTess_Z", Float), ("AdaptiveTess_W", Float),
        ("EnableAdaptiveTessellation", Bool), ("TwoSidedStencilMode", Bool), ("CCW_StencilFail", STENCIL),
        ("CCW_StencilZFail", STENCIL), ("CCW_StencilPass", STENCIL), ("CCW_StencilFunc", COMPARISON),
        ("ColorWriteEnable1", CHANNELS), ("ColorWriteEnable2", CHANNELS), ("ColorWriteEnable3", CHANNELS),
        ("BlendFactor", Colour), ("SRGBWriteEnable", Bool), ("DepthBias", Float), ("SeparateAlphaBlendEnable", Bool),
        ("SrcBlendAlpha", BLEND), ("DestBlendAlpha", BLEND), ("BlendOpAlpha", BLEND_OP),
    ] },
    // Texture stages.
    Run { first: 103, block: PASS, indices: Some(8), states: &[
        ("ColorOp", TEXTURE_OP), ("ColorArg0", ARGUMENT), ("ColorArg1", ARGUMENT), ("ColorArg2", ARGUMENT),
        ("AlphaOp", TEXTURE_OP), ("AlphaArg0", ARGUMENT), ("AlphaArg1", ARGUMENT), ("AlphaArg2", ARGUMENT),
        ("ResultArg", ARGUMENT), ("BumpEnvMat00", Float), ("BumpEnvMat01", Float), ("BumpEnvMat10", Float),
        ("BumpEnvMat11", Float), ("TexCoordIndex", COORDINATES), ("BumpEnvLScale", Float), ("BumpEnvLOffset", Float),
        ("TextureTransformFlags", TRANSFORM), ("Constant", Colour),
    ] },
    // Vertices.
    Run { first: 121, block: PASS, indices: None, states: &[
        ("PatchSegments", Float), ("FVF", VERTEX_FORMAT), ("ProjectionTransform", Floats(16)),
        ("ViewTransform", Floats(16)),
    ] },
    Run { first: 125, block: PASS, indices: Some(256), states: &[("WorldTransform", Floats(16))] },
    Run { first: 126, block: PASS, indices: Some(8), states: &[("TextureTransform", Floats(16))] },
    // The material.
    Run { first: 127, block: PASS, indices: None, states: &[
        ("MaterialDiffuse", Floats(4)), ("MaterialAmbient", Floats(4)), ("MaterialSpecular", Floats(4)),
        ("MaterialEmissive", Floats(4)), ("MaterialPower", Float),
    ] },
    // Lights.
    Run { first: 132, block: PASS, indices: Some(u32::MAX), states: &[
        ("LightType", LIGHT), ("LightDiffuse", Floats(4)), ("LightSpecular", Floats(4)), ("LightAmbient", Floats(4)),
        ("LightPosition", Floats(3)), ("LightDirection", Floats(3)), ("LightRange", Float), ("LightFalloff", Float),
        ("LightAttenuation0", Float), ("LightAttenuation1", Float), ("LightAttenuation2", Float), ("LightTheta", Float),
        ("LightPhi", Float), ("LightEnable", Bool),
    ] },
    // Shaders, and their constants.
    Run { first: 146, block: PASS, indices: None, states: &[
        ("VertexShader", Object(BaseType::VertexShader)), ("PixelShader", Object(BaseType::PixelShader)),
    ] },
    Run { first: 148, block: PASS, indices: Some(u32::MAX), states: &[
        ("VertexShaderConstantF", Registers(BaseType::Float)), ("VertexShaderConstantB", Registers(BaseType::Bool)),
        ("VertexShaderConstantI", Registers(BaseType::Int)), ("VertexShaderConstant", Registers(BaseType::Float)),
        ("VertexShaderConstant1", Registers(BaseType::Float)), ("VertexShaderConstant2", Registers(BaseType::Float)),
        ("VertexShaderConstant3", Registers(BaseType::Float)), ("VertexShaderConstant4", Registers(BaseType::Float)),
        ("PixelShaderConstantF", Registers(BaseType::Float)), ("PixelShaderConstantB", Registers(BaseType::Bool)),
        ("PixelShaderConstantI", Registers(BaseType::Int)), ("PixelShaderConstant", Registers(BaseType::Float)),
        ("PixelShaderConstant1", Registers(BaseType::Float)), ("PixelShaderConstant2", Registers(BaseType::Float)),
        ("PixelShaderConstant3", Registers(BaseType::Float)), ("PixelShaderConstant4", Registers(BaseType::Float)),
    ] },
    // Samplers. Those from 256 on are for the displacement map and the vertex shader.
    Run { first: 164, block: BaseType::Sampler, indices: Some(261), states: &[
        ("Texture", Object(BaseType::Texture)), ("AddressU", ADDRESS), ("AddressV", ADDRESS), ("AddressW", ADDRESS),
        ("BorderColor", Colour), ("MagFilter", FILTER), ("MinFilter", FILTER), ("MipFilter", FILTER),
        ("MipMapLodBias", Float), ("MaxMipLevel", NUMBER), ("MaxAnisotropy", NUMBER), ("SRGBTexture", Bool),
        ("ElementIndex", NUMBER), ("DMapOffset", NUMBER),
    ] },
    Run { first: 178, block: PASS, indices: Some(261), states: &[("Sampler", Object(BaseType::Sampler))] },
];

const NUMBER: Takes = Integer(&[]);
const Z_BUFFER: Takes = Integer(&[("FALSE", 0), ("TRUE", 1), ("USEW", 2)]);
const FILL: Takes = Integer(&[("POINT", 1), ("WIREFRAME", 2), ("SOLID", 3)]);
const SHADE: Takes = Integer(&[("FLAT", 1), ("GOURAUD", 2), ("PHONG", 3)]);
#[rustfmt::skip]
const BLEND: Takes = Integer(&[
    ("ZERO", 1), ("ONE", 2), ("SRCCOLOR", 3), ("INVSRCCOLOR", 4), ("SRCALPHA", 5), ("INVSRCALPHA", 6), ("DESTALPHA", 7),
    ("INVDESTALPHA", 8), ("DESTCOLOR", 9), ("INVDESTCOLOR", 10), ("SRCALPHASAT", 11), ("BOTHSRCALPHA", 12),
    ("BOTHINVSRCALPHA", 13), ("BLENDFACTOR", 14), ("INVBLENDFACTOR", 15),
]);
const CULL: Takes = Integer(&[("NONE", 1), ("CW", 2), ("CCW", 3)]);
#[rustfmt::skip]
const COMPARISON: Takes = Integer(&[
    ("NEVER", 1), ("LESS", 2), ("EQUAL", 3), ("LESSEQUAL", 4), ("GREATER", 5), ("NOTEQUAL", 6), ("GREATEREQUAL", 7),
    ("ALWAYS", 8),
]);
const FOG: Takes = Integer(&[("NONE", 0), ("EXP", 1), ("EXP2", 2), ("LINEAR", 3)]);
#[rustfmt::skip]
const STENCIL: Takes = Integer(&[
    ("KEEP", 1), ("ZERO", 2), ("REPLACE", 3), ("INCRSAT", 4), ("DECRSAT", 5), ("INVERT", 6), ("INCR", 7), ("DECR", 8),
]);
#[rustfmt::skip]
const WRAP: Takes = Integer(&[
    ("U", 1), ("V", 2), ("W", 4), ("COORD0", 1), ("COORD1", 2), ("COORD2", 4), ("COORD3", 8),
]);
const MATERIAL: Takes = Integer(&[("MATERIAL", 0), ("COLOR1", 1), ("COLOR2", 2)]);
#[rustfmt::skip]
const VERTEX_BLEND: Takes = Integer(&[
    ("DISABLE", 0), ("1WEIGHTS", 1), ("2WEIGHTS", 2), ("3WEIGHTS", 3), ("TWEENING", 255), ("0WEIGHTS", 0x100),
]);
#[rustfmt::skip]
const CLIP_PLANES: Takes = Integer(&[
    ("CLIPPLANE0", 1), ("CLIPPLANE1", 2), ("CLIPPLANE2", 4), ("CLIPPLANE3", 8), ("CLIPPLANE4", 16), ("CLIPPLANE5", 32),
]);
const PATCH_EDGE: Takes = Integer(&[("DISCRETE", 0), ("CONTINUOUS", 1)]);
const CHANNELS: Takes = Integer(&[("RED", 1), ("GREEN", 2), ("BLUE", 4), ("ALPHA", 8)]);
#[rustfmt::skip]
const BLEND_OP: Takes = Integer(&[("ADD", 1), ("SUBTRACT", 2), ("REVSUBTRACT", 3), ("MIN", 4), ("MAX", 5)]);
const DEGREE: Takes = Integer(&[("LINEAR", 1), ("QUADRATIC", 2), ("CUBIC", 3), ("QUINTIC", 5)]);
#[rustfmt::skip]
const TEXTURE_OP: Takes = Integer(&[
    ("DISABLE", 1), ("SELECTARG1", 2), ("SELECTARG2", 3), ("MODULATE", 4), ("MODULATE2X", 5), ("MODULATE4X", 6),
    ("ADD", 7), ("ADDSIGNED", 8), ("ADDSIGNED2X", 9), ("SUBTRACT", 10), ("ADDSMOOTH", 11), ("BLENDDIFFUSEALPHA", 12),
    ("BLENDTEXTUREALPHA", 13), ("BLENDFACTORALPHA", 14), ("BLENDTEXTUREALPHAPM", 15), ("BLENDCURRENTALPHA", 16),
    ("PREMODULATE", 17), ("MODULATEALPHA_ADDCOLOR", 18), ("MODULATECOLOR_ADDALPHA", 19),
    ("MODULATEINVALPHA_ADDCOLOR", 20), ("MODULATEINVCOLOR_ADDALPHA", 21), ("BUMPENVMAP", 22),
    ("BUMPENVMAPLUMINANCE", 23), ("DOTPRODUCT3", 24), ("MULTIPLYADD", 25), ("LERP", 26),
]);
#[rustfmt::skip]
const ARGUMENT: Takes = Integer(&[
    ("DIFFUSE", 0), ("CURRENT", 1), ("TEXTURE", 2), ("TFACTOR", 3), ("SPECULAR", 4), ("TEMP", 5), ("CONSTANT", 6),
    ("COMPLEMENT", 16), ("ALPHAREPLICATE", 32),
]);
#[rustfmt::skip]
const COORDINATES: Takes = Integer(&[
    ("PASSTHRU", 0), ("CAMERASPACENORMAL", 0x10000), ("CAMERASPACEPOSITION", 0x20000),
    ("CAMERASPACEREFLECTIONVECTOR", 0x30000), ("SPHEREMAP", 0x40000),
]);
#[rustfmt::skip]
const TRANSFORM: Takes = Integer(&[
    ("DISABLE", 0), ("COUNT1", 1), ("COUNT2", 2), ("COUNT3", 3), ("COUNT4", 4), ("PROJECTED", 0x100),
]);
#[rustfmt::skip]
const VERTEX_FORMAT: Takes = Integer(&[
    ("XYZ", 2), ("XYZRHW", 4), ("XYZB1", 6), ("XYZB2", 8), ("XYZB3", 10), ("XYZB4", 12), ("XYZB5", 14),
    ("XYZW", 0x4002), ("NORMAL", 16), ("PSIZE", 32), ("DIFFUSE", 64), ("SPECULAR", 128), ("TEX0", 0), ("TEX1", 0x100),
    ("TEX2", 0x200), ("TEX3", 0x300), ("TEX4", 0x400), ("TEX5", 0x500), ("TEX6", 0x600), ("TEX7", 0x700),
    ("TEX8", 0x800), ("LASTBETA_UBYTE4", 0x1000), ("LASTBETA_D3DCOLOR", 0x8000),
    ("TEXCOORDSIZE1_0", 0x30000), ("TEXCOORDSIZE2_0", 0x0), ("TEXCOORDSIZE3_0", 0x10000),
    ("TEXCOORDSIZE4_0", 0x20000), ("TEXCOORDSIZE1_1", 0xc0000), ("TEXCOORDSIZE2_1", 0x0),
    ("TEXCOORDSIZE3_1", 0x40000), ("TEXCOORDSIZE4_1", 0x80000), ("TEXCOORDSIZE1_2", 0x300000),
    ("TEXCOORDSIZE2_2", 0x0), ("TEXCOORDSIZE3_2", 0x100000), ("TEXCOORDSIZE4_2", 0x200000),
    ("TEXCOORDSIZE1_3", 0xc00000), ("TEXCOORDSIZE2_3", 0x0), ("TEXCOORDSIZE3_3", 0x400000),
    ("TEXCOORDSIZE4_3", 0x800000), ("TEXCOORDSIZE1_4", 0x3000000), ("TEXCOORDSIZE2_4", 0x0),
    ("TEXCOORDSIZE3_4", 0x1000000), ("TEXCOORDSIZE4_4", 0x2000000), ("TEXCOORDSIZE1_5", 0xc000000),
    ("TEXCOORDSIZE2_5", 0x0), ("TEXCOORDSIZE3_5", 0x4000000), ("TEXCOORDSIZE4_5", 0x8000000),
    ("TEXCOORDSIZE1_6", 0x30000000), ("TEXCOORDSIZE2_6", 0x0), ("TEXCOORDSIZE3_6", 0x10000000),
    ("TEXCOORDSIZE4_6", 0x20000000), ("TEXCOORDSIZE1_7", 0xc0000000), ("TEXCOORDSIZE2_7", 0x0),
    ("TEXCOORDSIZE3_7", 0x40000000), ("TEXCOORDSIZE4_7", 0x80000000),
]);
const LIGHT: Takes = Integer(&[("POINT", 1), ("SPOT", 2), ("DIRECTIONAL", 3)]);
#[rustfmt::skip]
const ADDRESS: Takes = Integer(&[("WRAP", 1), ("MIRROR", 2), ("CLAMP", 3), ("BORDER", 4), ("MIRRORONCE", 5)]);
#[rustfmt::skip]
const FILTER: Takes = Integer(&[
    ("NONE", 0), ("POINT", 1), ("LINEAR", 2), ("ANISOTROPIC", 3), ("PYRAMIDALQUAD", 6), ("GAUSSIANQUAD", 7),
]);
