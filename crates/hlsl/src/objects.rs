//! The built-in object types: textures, buffers, samplers, streams, and the shaders and states of effects.

use std::fmt;

use dxshade_base::d3d::{Dimension, RegisterClass, Topology};

use crate::token::spelled;
use crate::types::{Norm, Numeric, Scalar, Struct, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// A view that is only read.
    View,
    /// An unordered access view.
    Unordered,
    /// One whose accesses are in the order of the primitives.
    Ordered,
    Sampler,
    Stream(Topology),
    /// A template that makes no object, but says how its argument is bound.
    Wrapper,
    /// It means something only to an effect.
    Effect,
}

macro_rules! object_kinds {
    ($($variant:ident = $text:literal $(| $alias:literal)*, $family:expr, $dimension:ident;)*) => {
        spelled! { enum ObjectKind { $($variant = $text $(| $alias)*,)* } }

        impl ObjectKind {
            pub(crate) fn family(self) -> Family {
                use Family::*;
                match self { $(Self::$variant => $family,)* }
            }

            pub(crate) fn dimension(self) -> Dimension {
                match self { $(Self::$variant => Dimension::$dimension,)* }
            }
        }
    };
}

object_kinds! {
    Texture = "texture", View, Unknown;
    Buffer = "Buffer", View, Buffer;
    Texture1d = "Texture1D" | "texture1D", View, Texture1d;
    Texture1dArray = "Texture1DArray", View, Texture1dArray;
    Texture2d = "Texture2D" | "texture2D", View, Texture2d;
    Texture2dArray = "Texture2DArray", View, Texture2dArray;
    Texture2dMs = "Texture2DMS", View, Texture2dMs;
    Texture2dMsArray = "Texture2DMSArray", View, Texture2dMsArray;
    Texture3d = "Texture3D" | "texture3D", View, Texture3d;
    TextureCube = "TextureCube" | "textureCUBE", View, TextureCube;
    TextureCubeArray = "TextureCubeArray", View, TextureCubeArray;
    ByteAddressBuffer = "ByteAddressBuffer", View, RawBuffer;
    StructuredBuffer = "StructuredBuffer", View, StructuredBuffer;

    RwBuffer = "RWBuffer", Unordered, Buffer;
    RwTexture1d = "RWTexture1D", Unordered, Texture1d;
    RwTexture1dArray = "RWTexture1DArray", Unordered, Texture1dArray;
    RwTexture2d = "RWTexture2D", Unordered, Texture2d;
    RwTexture2dArray = "RWTexture2DArray", Unordered, Texture2dArray;
    RwTexture3d = "RWTexture3D", Unordered, Texture3d;
    RwByteAddressBuffer = "RWByteAddressBuffer", Unordered, RawBuffer;
    RwStructuredBuffer = "RWStructuredBuffer", Unordered, StructuredBuffer;
    AppendStructuredBuffer = "AppendStructuredBuffer", Unordered, StructuredBuffer;
    ConsumeStructuredBuffer = "ConsumeStructuredBuffer", Unordered, StructuredBuffer;

    OrderedBuffer = "RasterizerOrderedBuffer", Ordered, Buffer;
    OrderedTexture1d = "RasterizerOrderedTexture1D", Ordered, Texture1d;
    OrderedTexture1dArray = "RasterizerOrderedTexture1DArray", Ordered, Texture1dArray;
    OrderedTexture2d = "RasterizerOrderedTexture2D", Ordered, Texture2d;
    OrderedTexture2dArray = "RasterizerOrderedTexture2DArray", Ordered, Texture2dArray;
    OrderedTexture3d = "RasterizerOrderedTexture3D", Ordered, Texture3d;
    OrderedByteAddressBuffer = "RasterizerOrderedByteAddressBuffer", Ordered, RawBuffer;
    OrderedStructuredBuffer = "RasterizerOrderedStructuredBuffer", Ordered, StructuredBuffer;

    Sampler = "SamplerState" | "sampler", Sampler, Unknown;
    ComparisonSampler = "SamplerComparisonState", Sampler, Unknown;
    Sampler1d = "sampler1D", Sampler, Texture1d;
    Sampler2d = "sampler2D", Sampler, Texture2d;
    Sampler3d = "sampler3D", Sampler, Texture3d;
    SamplerCube = "samplerCUBE", Sampler, TextureCube;

    PointStream = "PointStream", Stream(Topology::PointList), Unknown;
    LineStream = "LineStream", Stream(Topology::LineStrip), Unknown;
    TriangleStream = "TriangleStream", Stream(Topology::TriangleStrip), Unknown;

    InputPatch = "InputPatch", Wrapper, Unknown;
    OutputPatch = "OutputPatch", Wrapper, Unknown;
    ConstantBuffer = "ConstantBuffer", Wrapper, Unknown;
    TextureBuffer = "TextureBuffer", Wrapper, Unknown;

    String = "string" | "String", Effect, Unknown;
    VertexShader = "VertexShader" | "vertexshader", Effect, Unknown;
    PixelShader = "PixelShader" | "pixelshader", Effect, Unknown;
    GeometryShader = "GeometryShader", Effect, Unknown;
    HullShader = "HullShader", Effect, Unknown;
    DomainShader = "DomainShader", Effect, Unknown;
    ComputeShader = "ComputeShader", Effect, Unknown;
    BlendState = "BlendState", Effect, Unknown;
    DepthStencilState = "DepthStencilState", Effect, Unknown;
    RasterizerState = "RasterizerState", Effect, Unknown;
    RenderTargetView = "RenderTargetView", Effect, Unknown;
    DepthStencilView = "DepthStencilView", Effect, Unknown;
    Stateblock = "stateblock", Effect, Unknown;
}

impl ObjectKind {
    pub(crate) fn class(self) -> Option<RegisterClass> {
        match self.family() {
            Family::View => Some(RegisterClass::Srv),
            Family::Unordered | Family::Ordered => Some(RegisterClass::Uav),
            Family::Sampler => Some(RegisterClass::Sampler),
            _ => None,
        }
    }

    pub(crate) fn is_writable(self) -> bool {
        self.class() == Some(RegisterClass::Uav)
    }

    pub(crate) fn is_stream(self) -> bool {
        matches!(self.family(), Family::Stream(_))
    }

    pub(crate) fn is_view(self) -> bool {
        matches!(self.family(), Family::View | Family::Unordered | Family::Ordered) && self != Self::Texture
    }

    /// Whether it is a view whose elements have a format.
    pub(crate) fn is_typed(self) -> bool {
        self.is_view() && !matches!(self.dimension(), Dimension::RawBuffer | Dimension::StructuredBuffer)
    }

    /// Whether a template argument may follow it.
    pub(crate) fn takes_element(self) -> bool {
        self.is_view() && self.dimension() != Dimension::RawBuffer
            || matches!(self.family(), Family::Stream(_) | Family::Wrapper)
    }

    /// Whether one must.
    pub(crate) fn needs_element(self) -> bool {
        self.takes_element() && !self.has_mips() && self != Self::Buffer
    }

    /// Whether it is a sampler, and does not compare.
    pub(crate) fn is_plain_sampler(self) -> bool {
        self.family() == Family::Sampler && self != Self::ComparisonSampler
    }

    pub(crate) fn has_mips(self) -> bool {
        let dimension = self.dimension();
        self.is_view() && !self.is_writable() && !dimension.is_buffer() && !dimension.is_multisampled()
    }

    /// Whether its elements can be reached by `[]` and `Load`.
    pub(crate) fn is_indexable(self) -> bool {
        let is_queue = matches!(self, Self::AppendStructuredBuffer | Self::ConsumeStructuredBuffer);
        self.is_view() && !is_queue && !self.dimension().is_cube() && self.dimension() != Dimension::RawBuffer
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Object<'a> {
    pub kind: ObjectKind,
    /// Void if it takes no template argument.
    pub element: Type<'a>,
    /// 0 unless the type states how many.
    pub samples: u32,
}

impl Object<'_> {
    /// The first number in an element.
    pub(crate) fn channel(&self) -> Numeric {
        let mut ty = self.element;
        while let Type::Struct(Struct { fields: [first, ..], .. }) = ty {
            ty = first.ty.innermost();
        }
        ty.numeric().unwrap_or(Numeric::scalar(Scalar::Float))
    }

    fn norm(&self) -> Norm {
        self.channel().norm
    }
}

impl PartialEq for Object<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, self.samples, self.norm()) == (other.kind, other.samples, other.norm())
            && self.element == other.element
    }
}

impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind.text())?;
        match (self.element, self.norm()) {
            (Type::Void, _) => Ok(()),
            (element, Norm::None) => write!(f, "<{element}>"),
            (element, Norm::Signed) => write!(f, "<snorm {element}>"),
            (element, Norm::Unsigned) => write!(f, "<unorm {element}>"),
        }
    }
}
