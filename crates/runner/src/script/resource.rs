//! What shaders read and write: buffers, textures, samplers and the input layout, described for any executor.

use std::fmt;

use anyhow::{Result, bail};
use dxshade::options::Comparison;
use dxshade::{ComponentType, Dimension};

use super::cursor::Cursor;
use super::probe::Region;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SlotKind {
    Srv,
    Uav,
    /// The hidden counter of the UAV with the same register.
    Counter,
    Cbv,
    Rtv,
    Dsv,
    VertexBuffer,
    StreamOutput,
    Sampler,
    ClassInstances,
    PushConstants,
    /// What the translator moved out of the shader of the stage with this number.
    ImmediateConstants,
}

const SLOT_KINDS: &[(&str, SlotKind)] = &[
    ("srv", SlotKind::Srv),
    ("uav", SlotKind::Uav),
    ("counter", SlotKind::Counter),
    ("cbv", SlotKind::Cbv),
    ("rtv", SlotKind::Rtv),
    ("dsv", SlotKind::Dsv),
    ("vb", SlotKind::VertexBuffer),
    ("so", SlotKind::StreamOutput),
    ("sampler", SlotKind::Sampler),
    ("class-instances", SlotKind::ClassInstances),
    ("push-constants", SlotKind::PushConstants),
    ("immediate-constants", SlotKind::ImmediateConstants),
];

/// Where a resource is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot {
    pub kind: SlotKind,
    pub space: u32,
    pub index: u32,
}

impl Slot {
    pub(crate) const fn new(kind: SlotKind, index: u32) -> Self {
        Self { kind, space: 0, index }
    }

    /// `KIND N [space S]`, or a kind of which there is only one.
    pub(super) fn parse(line: &mut Cursor) -> Result<Self> {
        let kind = line.choose(SLOT_KINDS)?;
        let is_alone = matches!(kind, SlotKind::Dsv | SlotKind::ClassInstances | SlotKind::PushConstants);
        let index = if is_alone { 0 } else { line.word()? };
        let space = if line.accept("space") { line.word()? } else { 0 };
        Ok(Self { kind, space, index })
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", SLOT_KINDS[self.kind as usize].0, self.index)?;
        if self.space == 0 { Ok(()) } else { write!(f, " space {}", self.space) }
    }
}

/// What the bits of a channel mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Float,
    Sint,
    Uint,
    Unorm,
    /// A float or, at 16 bits, a normalised integer, for depth tests and comparison sampling.
    Depth,
    DepthStencil,
}

impl Encoding {
    pub(crate) fn of(component: ComponentType) -> Self {
        match component {
            ComponentType::Int | ComponentType::Int16 => Self::Sint,
            ComponentType::Uint | ComponentType::Uint16 => Self::Uint,
            _ => Self::Float,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    pub channels: u32,
    pub bits: u32,
    pub encoding: Encoding,
}

const FORMATS: &[(&str, Format)] = &[
    ("r32-float", Format::new(1, 32, Encoding::Float)),
    ("r32-sint", Format::new(1, 32, Encoding::Sint)),
    ("r32-uint", Format::WORD),
    ("r32g32-float", Format::new(2, 32, Encoding::Float)),
    ("r32g32-sint", Format::new(2, 32, Encoding::Sint)),
    ("r32g32-uint", Format::new(2, 32, Encoding::Uint)),
    ("r32g32b32a32-float", Format::COLOUR),
    ("r32g32b32a32-sint", Format::new(4, 32, Encoding::Sint)),
    ("r32g32b32a32-uint", Format::new(4, 32, Encoding::Uint)),
    ("r8g8b8a8-unorm", Format::new(4, 8, Encoding::Unorm)),
    ("r32-float-shadow", Format::DEPTH),
    ("r16-unorm-shadow", Format::new(1, 16, Encoding::Depth)),
    ("d32-float-s8-uint", Format::new(1, 32, Encoding::DepthStencil)),
    ("r32-typeless", Format::WORD),
    ("unknown", Format::WORD),
];

impl Format {
    pub(crate) const COLOUR: Self = Self::new(4, 32, Encoding::Float);
    pub(crate) const DEPTH: Self = Self::new(1, 32, Encoding::Depth);
    /// How raw and structured buffers are viewed.
    pub(crate) const WORD: Self = Self::new(1, 32, Encoding::Uint);

    pub(crate) const fn new(channels: u32, bits: u32, encoding: Encoding) -> Self {
        Self { channels, bits, encoding }
    }

    pub(super) fn parse(line: &mut Cursor) -> Result<Self> {
        line.choose(FORMATS)
    }

    pub(crate) const fn bytes(self) -> u32 {
        self.channels * self.bits / 8
    }

    pub(crate) const fn is_depth(self) -> bool {
        matches!(self.encoding, Encoding::Depth | Encoding::DepthStencil)
    }
}

/// What memory is behind a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Backing {
    Whole,
    /// It is a tiled resource, and every tile is mapped.
    Tiles,
    /// It is a tiled resource, and no tile is.
    NoTiles,
}

/// A buffer or a texture, with its first contents.
#[derive(Clone, Debug)]
pub(crate) struct Resource {
    /// All buffers are `Buffer`.
    pub dimension: Dimension,
    pub format: Format,
    /// Of a structured buffer, in bytes.
    pub stride: Option<u32>,
    /// Width, height and depth. A buffer of no width is as long as its data.
    pub extent: [u32; 3],
    /// Six for each cube.
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
    pub backing: Backing,
    /// By level, layer, slice and row. What is missing is zero.
    pub data: Vec<u8>,
}

impl Resource {
    pub(crate) fn new(dimension: Dimension, format: Format, extent: [u32; 3]) -> Self {
        Self {
            dimension,
            format,
            stride: None,
            extent,
            layers: 1,
            levels: 1,
            samples: 1,
            backing: Backing::Whole,
            data: Vec::new(),
        }
    }

    pub(crate) fn buffer(words: impl IntoIterator<Item = u32>) -> Self {
        let data = words.into_iter().flat_map(u32::to_le_bytes).collect();
        Self { data, ..Self::new(Dimension::Buffer, Format::WORD, [0, 1, 1]) }
    }

    /// What a section describes before its first line.
    pub(super) fn unspecified(kind: SlotKind) -> Self {
        let format = match kind {
            SlotKind::Srv | SlotKind::Uav | SlotKind::Rtv => Format::COLOUR,
            SlotKind::Dsv => Format::DEPTH,
            _ => Format::WORD,
        };
        Self::new(Dimension::Buffer, format, [0, 1, 1])
    }

    pub(crate) fn level_extent(&self, level: u32) -> [u32; 3] {
        self.extent.map(|size| (size >> level).max(1))
    }

    /// The bytes of one row of the first level; all of a buffer.
    pub(crate) fn row_bytes(&self) -> usize {
        match self.extent[0] {
            0 => self.data.len(),
            width => (width * self.stride.unwrap_or(self.format.bytes())) as usize,
        }
    }

    /// The bytes of a texture's level, with all its layers.
    pub(crate) fn level_bytes(&self, level: u32) -> usize {
        (self.level_extent(level).iter().product::<u32>() * self.layers * self.format.bytes()) as usize
    }

    /// The data of each level of a texture, filled up with zeros.
    pub(crate) fn levels(&self) -> impl Iterator<Item = Vec<u8>> {
        let mut data = self.data.iter().copied().chain(std::iter::repeat(0));
        (0..self.levels).map(move |level| data.by_ref().take(self.level_bytes(level)).collect())
    }

    /// The whole of a layer, when this is in `slot`.
    pub(crate) fn region(&self, slot: Slot, layer: u32) -> Region {
        Region { slot, stencil: false, layer, rows: 0..self.extent[1], bytes: 0..self.row_bytes() }
    }

    /// Whether a texture has the rows and the layer of a region.
    pub(crate) fn contains(&self, region: &Region) -> bool {
        region.rows.end <= self.extent[1] && region.layer < self.extent[2] * self.layers
    }

    pub(super) fn add(&mut self, line: &mut Cursor) -> Result<()> {
        if line.accept("format") {
            self.format = Format::parse(line)?;
        } else if line.accept("stride") {
            (self.stride, self.format) = (Some(line.word()?), Format::WORD);
        } else if line.accept("levels") {
            self.levels = line.word()?;
        } else if line.accept("tiles") {
            self.backing = line.choose(&[("mapped", Backing::Tiles), ("unmapped", Backing::NoTiles)])?;
        } else if line.accept("size") {
            self.parse_size(line)?;
        } else {
            while !line.rest().is_empty() {
                self.data.extend(line.datum()?.to_le_bytes());
            }
        }
        Ok(())
    }

    fn parse_size(&mut self, line: &mut Cursor) -> Result<()> {
        use Dimension::*;
        line.require("(")?;
        let kind = line.token();
        line.require(",")?;
        (self.dimension, self.extent, self.layers, self.samples) = match (kind, &line.list_tail(Cursor::word)?[..]) {
            ("buffer" | "raw_buffer" | "counter_buffer", &[count]) => (Buffer, [count, 1, 1], 1, 1),
            ("1d", &[width]) => (Texture1d, [width, 1, 1], 1, 1),
            ("1darray", &[width, layers]) => (Texture1dArray, [width, 1, 1], layers, 1),
            ("2d", &[width, height]) => (Texture2d, [width, height, 1], 1, 1),
            ("2darray", &[width, height, layers]) => (Texture2dArray, [width, height, 1], layers, 1),
            ("2dms", &[samples, width, height]) => (Texture2dMs, [width, height, 1], 1, samples),
            ("2dmsarray", &[samples, width, height, layers]) => (Texture2dMsArray, [width, height, 1], layers, samples),
            ("3d", &[width, height, depth]) => (Texture3d, [width, height, depth], 1, 1),
            ("cube", &[width]) => (TextureCube, [width, width, 1], 6, 1),
            ("cubearray", &[width, cubes]) => (TextureCubeArray, [width, width, 1], 6 * cubes, 1),
            (_, numbers) => bail!("`{kind}` with {} numbers is no size", numbers.len()),
        };
        if kind.ends_with("_buffer") {
            self.format = Format::WORD;
        }
        Ok(())
    }
}

pub(super) fn parse_comparison(line: &mut Cursor) -> Result<Comparison> {
    use Comparison::*;
    line.choose(&[
        ("never", Never),
        ("less equal", LessEqual),
        ("less", Less),
        ("equal", Equal),
        ("greater equal", GreaterEqual),
        ("greater", Greater),
        ("not equal", NotEqual),
        ("always", Always),
    ])
}

/// Numbered as in Vulkan.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Address {
    Wrap,
    Mirror,
    #[default]
    Clamp,
    Border,
    MirrorOnce,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sampler {
    /// For minification, for magnification and between levels.
    pub linear: [bool; 3],
    pub address: [Address; 3],
    pub comparison: Option<Comparison>,
}

impl Sampler {
    pub(super) fn add(&mut self, line: &mut Cursor) -> Result<()> {
        use Address::*;
        if line.accept("filter") {
            self.linear = line.repeat(|line| line.choose(&[("point", false), ("linear", true)]))?;
        } else if line.accept("address") {
            let modes =
                [("wrap", Wrap), ("mirror", Mirror), ("clamp", Clamp), ("border", Border), ("mirror_once", MirrorOnce)];
            self.address = line.repeat(|line| line.choose(&modes))?;
        } else {
            line.require("comparison")?;
            self.comparison = Some(parse_comparison(line)?);
        }
        Ok(())
    }
}

/// A line of `[input layout]`.
#[derive(Clone, Debug)]
pub(crate) struct InputElement {
    pub buffer: u32,
    pub format: Format,
    pub semantic: String,
    pub index: u32,
}

impl InputElement {
    pub(super) fn parse(line: &mut Cursor) -> Result<Self> {
        let buffer = line.word()?;
        let format = Format::parse(line)?;
        let semantic = line.token().into();
        Ok(Self { buffer, format, semantic, index: line.optional(Cursor::word).unwrap_or(0) })
    }
}
