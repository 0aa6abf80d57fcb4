//! The enumerations that signatures, bytecode, the IR and reflection share. Numbers are those of Direct3D's binary
//! formats, and names those of FXC's listings. The `dxshade` crate exports them, so one that Direct3D may extend is
//! `#[non_exhaustive]`.

use std::fmt;

/// A `named_enum` that is also part of the JSON that dxshade reads and writes.
macro_rules! d3d_enum {
    ($($(#[$attribute:meta])* pub enum $name:ident $variants:tt)*) => {$(
        crate::named_enum! {
            $(#[$attribute])*
            #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
            #[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
            pub enum $name $variants
        }
    )*};
}

pub(crate) use d3d_enum;

/// A shader model, such as 5.1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Model {
    /// The 5 of 5.1.
    pub major: u8,
    /// The 1 of 5.1.
    pub minor: u8,
}

impl Model {
    /// The model `major.minor`.
    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

d3d_enum! {
    /// A programmable stage of the pipeline.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Stage {
        #[default]
        Pixel = 0 => "ps",
        Vertex = 1 => "vs",
        Geometry = 2 => "gs",
        Hull = 3 => "hs",
        Domain = 4 => "ds",
        Compute = 5 => "cs",
    }

    /// What a signature element means to the pipeline (`D3D_NAME`).
    #[derive(Default)]
    #[non_exhaustive]
    pub enum SystemValue {
        #[default]
        None = 0 => "NONE",
        Position = 1 => "POS",
        ClipDistance = 2 => "CLIPDST",
        CullDistance = 3 => "CULLDST",
        RenderTargetArrayIndex = 4 => "RTINDEX",
        ViewportArrayIndex = 5 => "VPINDEX",
        VertexId = 6 => "VERTID",
        PrimitiveId = 7 => "PRIMID",
        InstanceId = 8 => "INSTID",
        IsFrontFace = 9 => "FFACE",
        SampleIndex = 10 => "SAMPLE",
        QuadEdgeTessFactor = 11 => "QUADEDGE",
        QuadInsideTessFactor = 12 => "QUADINT",
        TriEdgeTessFactor = 13 => "TRIEDGE",
        TriInsideTessFactor = 14 => "TRIINT",
        LineDetailTessFactor = 15 => "LINEDET",
        LineDensityTessFactor = 16 => "LINEDEN",
        Barycentrics = 23 => "BARYCEN",
        ShadingRate = 24 => "SHDINGRATE",
        CullPrimitive = 25 => "CULLPRIM",
        Target = 64 => "TARGET",
        Depth = 65 => "DEPTH",
        Coverage = 66 => "COVERAGE",
        DepthGreaterEqual = 67 => "DEPTHGE",
        DepthLessEqual = 68 => "DEPTHLE",
        StencilRef = 69 => "STENCILREF",
        InnerCoverage = 70 => "INNERCOV",
        /// Direct3D 9 alone has it, and gives it no number.
        PointSize = 0x100 => "PSIZE",
    }

    /// The type of a signature element's lanes (`D3D_REGISTER_COMPONENT_TYPE`).
    #[derive(Default)]
    #[non_exhaustive]
    pub enum ComponentType {
        Unknown = 0 => "unknown",
        Uint = 1 => "uint",
        Int = 2 => "int",
        #[default]
        Float = 3 => "float",
        Uint16 = 4 => "uint16",
        Int16 = 5 => "int16",
        Float16 = 6 => "fp16",
        Uint64 = 7 => "uint64",
        Int64 = 8 => "int64",
        Float64 = 9 => "double",
    }

    /// The least precision at which a value may be computed (`D3D_MIN_PRECISION`).
    #[derive(Default)]
    #[non_exhaustive]
    pub enum MinPrecision {
        #[default]
        Full = 0 => "def32",
        Float16 = 1 => "min16f",
        Float10 = 2 => "min2_8f",
        Int16 = 4 => "min16i",
        Uint16 = 5 => "min16u",
        Any16 = 0xf0 => "any16",
        Any10 = 0xf1 => "any10",
    }

    /// How a pixel shader's input varies over the primitive.
    #[derive(Default)]
    pub enum Interpolation {
        #[default]
        Undefined = 0 => "undefined",
        Constant = 1 => "constant",
        Linear = 2 => "linear",
        LinearCentroid = 3 => "linear centroid",
        NoPerspective = 4 => "linear noperspective",
        NoPerspectiveCentroid = 5 => "linear noperspective centroid",
        LinearSample = 6 => "linear sample",
        NoPerspectiveSample = 7 => "linear noperspective sample",
    }

    /// Which of the four register files a resource is bound to (`D3D12_DESCRIPTOR_RANGE_TYPE`).
    pub enum RegisterClass {
        Srv = 0 => "t",
        Uav = 1 => "u",
        Cbv = 2 => "cb",
        Sampler = 3 => "s",
    }

    /// The shape of a view, numbered as in SM4 tokens. RDEF numbers them differently.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Dimension {
        #[default]
        Unknown = 0 => "unknown",
        Buffer = 1 => "buffer",
        Texture1d = 2 => "texture1d",
        Texture2d = 3 => "texture2d",
        Texture2dMs = 4 => "texture2dms",
        Texture3d = 5 => "texture3d",
        TextureCube = 6 => "texturecube",
        Texture1dArray = 7 => "texture1darray",
        Texture2dArray = 8 => "texture2darray",
        Texture2dMsArray = 9 => "texture2dmsarray",
        TextureCubeArray = 10 => "texturecubearray",
        RawBuffer = 11 => "raw_buffer",
        StructuredBuffer = 12 => "structured_buffer",
    }

    /// The type of a view's channels (`D3D_RESOURCE_RETURN_TYPE`).
    #[derive(Default)]
    #[non_exhaustive]
    pub enum ReturnType {
        Unorm = 1 => "unorm",
        Snorm = 2 => "snorm",
        Sint = 3 => "sint",
        Uint = 4 => "uint",
        #[default]
        Float = 5 => "float",
        Mixed = 6 => "mixed",
        Double = 7 => "double",
        Continued = 8 => "<continued>",
        Unused = 9 => "<unused>",
    }

    /// The shape that the tessellator divides.
    pub enum TessDomain {
        Isoline = 1 => "domain_isoline",
        Triangle = 2 => "domain_tri",
        Quad = 3 => "domain_quad",
    }

    /// How the tessellator rounds its factors.
    pub enum TessPartitioning {
        Integer = 1 => "partitioning_integer",
        Pow2 = 2 => "partitioning_pow2",
        FractionalOdd = 3 => "partitioning_fractional_odd",
        FractionalEven = 4 => "partitioning_fractional_even",
    }

    /// What the tessellator produces.
    pub enum TessPrimitive {
        Point = 1 => "output_point",
        Line = 2 => "output_line",
        TriangleCw = 3 => "output_triangle_cw",
        TriangleCcw = 4 => "output_triangle_ccw",
    }

    /// What a geometry shader emits.
    #[non_exhaustive]
    pub enum Topology {
        PointList = 1 => "pointlist",
        LineList = 2 => "linelist",
        LineStrip = 3 => "linestrip",
        TriangleList = 4 => "trianglelist",
        TriangleStrip = 5 => "trianglestrip",
    }
}

impl Dimension {
    /// Whether it is a buffer of any kind.
    pub const fn is_buffer(self) -> bool {
        matches!(self, Self::Buffer | Self::RawBuffer | Self::StructuredBuffer)
    }

    /// Whether it has layers.
    pub const fn is_array(self) -> bool {
        matches!(self, Self::Texture1dArray | Self::Texture2dArray | Self::Texture2dMsArray | Self::TextureCubeArray)
    }

    /// Whether it is a cube map, or an array of them.
    pub const fn is_cube(self) -> bool {
        matches!(self, Self::TextureCube | Self::TextureCubeArray)
    }

    /// Whether a texel has several samples.
    pub const fn is_multisampled(self) -> bool {
        matches!(self, Self::Texture2dMs | Self::Texture2dMsArray)
    }

    /// The lanes of a gradient: the coordinates, less the layer.
    #[doc(hidden)]
    pub const fn axes(self) -> u8 {
        match self {
            Self::Texture2d | Self::Texture2dArray | Self::Texture2dMs | Self::Texture2dMsArray => 2,
            Self::Texture3d | Self::TextureCube | Self::TextureCubeArray => 3,
            _ => 1,
        }
    }

    /// The lanes of a coordinate, the layer included.
    #[doc(hidden)]
    pub const fn coordinates(self) -> u8 {
        self.axes() + self.is_array() as u8
    }

    /// The lanes of a size, the layer count included.
    #[doc(hidden)]
    pub const fn extents(self) -> u8 {
        self.coordinates() - self.is_cube() as u8
    }
}

/// What a geometry shader takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Primitive {
    /// One vertex.
    Point,
    /// Two vertices.
    Line,
    /// Three vertices.
    Triangle,
    /// A line and its two neighbours.
    LineAdjacency,
    /// A triangle and its three neighbours.
    TriangleAdjacency,
    /// A patch of 1 to 32 control points.
    Patch(u8),
}

impl Primitive {
    /// The primitive that Direct3D's formats store as `number` (`D3D_PRIMITIVE`).
    pub const fn from_number(number: u32) -> Option<Self> {
        Some(match number {
            1 => Self::Point,
            2 => Self::Line,
            3 => Self::Triangle,
            6 => Self::LineAdjacency,
            7 => Self::TriangleAdjacency,
            8..=39 => Self::Patch(number as u8 - 7),
            _ => return None,
        })
    }

    /// The inverse of [`from_number`](Self::from_number).
    pub const fn number(self) -> u32 {
        match self {
            Self::Point | Self::Line | Self::Triangle => self.vertices(),
            Self::LineAdjacency => 6,
            Self::TriangleAdjacency => 7,
            Self::Patch(points) => points as u32 + 7,
        }
    }

    /// How many vertices the shader receives.
    pub const fn vertices(self) -> u32 {
        match self {
            Self::Point => 1,
            Self::Line => 2,
            Self::Triangle => 3,
            Self::LineAdjacency => 4,
            Self::TriangleAdjacency => 6,
            Self::Patch(points) => points as u32,
        }
    }
}
