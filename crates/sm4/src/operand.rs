//! An operand: a register or an immediate, with the lanes and modifiers through which it is read or written.
//!
//! It keeps its tokens as they came and takes fields from them when asked, so that decoding copies a few words and
//! encoding loses nothing.

use std::num::NonZeroU8;

use dxshade_base::d3d::{MinPrecision, RegisterClass};
use dxshade_base::{Mask, Swizzle, named_enum};

named_enum! {
    /// A register file, or a register that stands alone.
    pub enum Kind {
        Temp = 0 => "r",
        Input = 1 => "v",
        Output = 2 => "o",
        IndexableTemp = 3 => "x",
        Immediate32 = 4 => "l",
        Immediate64 = 5 => "d",
        Sampler = 6 => "s",
        Resource = 7 => "t",
        ConstantBuffer = 8 => "cb",
        ImmediateConstantBuffer = 9 => "icb",
        Label = 10 => "label",
        PrimitiveId = 11 => "vPrim",
        Depth = 12 => "oDepth",
        Null = 13 => "null",
        Rasterizer = 14 => "rasterizer",
        OutputCoverage = 15 => "oMask",
        Stream = 16 => "m",
        FunctionBody = 17 => "fb",
        FunctionTable = 18 => "ft",
        Interface = 19 => "fp",
        FunctionInput = 20 => "iv",
        FunctionOutput = 21 => "ov",
        OutputControlPointId = 22 => "vOutputControlPointID",
        ForkInstanceId = 23 => "vForkInstanceID",
        JoinInstanceId = 24 => "vJoinInstanceID",
        InputControlPoint = 25 => "vicp",
        OutputControlPoint = 26 => "vocp",
        PatchConstant = 27 => "vpc",
        DomainPoint = 28 => "vDomain",
        This = 29 => "this",
        Uav = 30 => "u",
        Shared = 31 => "g",
        ThreadId = 32 => "vThreadID",
        ThreadGroupId = 33 => "vThreadGroupID",
        ThreadIdInGroup = 34 => "vThreadIDInGroup",
        InputCoverage = 35 => "vCoverage",
        ThreadIndexInGroup = 36 => "vThreadIDInGroupFlattened",
        GsInstanceId = 37 => "vGSInstanceID",
        DepthGreaterEqual = 38 => "oDepthGE",
        DepthLessEqual = 39 => "oDepthLE",
        CycleCounter = 40 => "vCycleCounter",
        StencilRef = 41 => "oStencilRef",
        InnerCoverage = 42 => "vInnerCoverage",
    }
}

impl Kind {
    #[inline]
    pub const fn is_immediate(self) -> bool {
        matches!(self, Self::Immediate32 | Self::Immediate64)
    }

    /// Whether it is a file of registers, rather than one register or an immediate.
    pub(crate) const fn is_numbered(self) -> bool {
        use Kind::*;
        self.class().is_some()
            || matches!(self, Temp | IndexableTemp | ImmediateConstantBuffer | Shared | This | Label | Stream)
            || matches!(self, Input | Output | InputControlPoint | OutputControlPoint | PatchConstant)
            || matches!(self, FunctionBody | FunctionTable | Interface | FunctionInput | FunctionOutput)
    }

    /// The register file of the runtime that this kind is bound to, if any.
    #[inline]
    pub const fn class(self) -> Option<RegisterClass> {
        Some(match self {
            Self::Resource => RegisterClass::Srv,
            Self::Uav => RegisterClass::Uav,
            Self::ConstantBuffer => RegisterClass::Cbv,
            Self::Sampler => RegisterClass::Sampler,
            _ => return None,
        })
    }
}

/// How an operand names its lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// It has no lanes, as a sampler or `null`.
    None,
    /// It has one lane, as `oDepth` or `l(1)`.
    Scalar,
    Mask(Mask),
    Swizzle(Swizzle),
    /// One lane of four.
    Lane(u8),
}

/// Where an [`Instruction`](crate::Instruction) holds the operand that is added to an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nested(pub(crate) NonZeroU8);

/// A register or an immediate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// In this order, the fields that are mostly zero lie together, and are cleared by one store.
#[repr(C)]
pub struct Operand {
    pub(crate) token: u32,
    /// A register's indices, then zeros. Or an immediate's lanes; a scalar one is repeated to fill them.
    pub values: [u32; 4],
    /// The modifier token, or zero.
    pub(crate) extension: u32,
    /// A [`Nested`] in each of the three low bytes, or zero.
    pub(crate) relative: u32,
    pub(crate) kind: Kind,
}

const _: () = assert!(size_of::<Operand>() == 32);

/// Set in an opcode or operand token that another one extends.
pub(crate) const EXTENDED: u32 = 1 << 31;

// The fields of the operand token.
pub(crate) const SELECTION: u32 = 0xfff;
pub(crate) const KIND_SHIFT: u32 = 12;
pub(crate) const DIMENSIONS_SHIFT: u32 = 20;
const FORM_SHIFT: u32 = 22;

// The forms of an index.
pub(crate) const INDEX_IMMEDIATE: u32 = 0;
pub(crate) const INDEX_RELATIVE: u32 = 2;
pub(crate) const INDEX_SUM: u32 = 3;

// The fields of the modifier token.
pub(crate) const MODIFIER_TOKEN: u32 = 1;
pub(crate) const NEGATE: u32 = 1 << 6;
pub(crate) const ABSOLUTE: u32 = 1 << 7;
pub(crate) const PRECISION_SHIFT: u32 = 14;
const NON_UNIFORM: u32 = 1 << 17;

/// Reading.
impl Operand {
    #[inline]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// How many indices it has, from 0 to 3.
    #[inline]
    pub fn dimensions(&self) -> usize {
        (self.token >> DIMENSIONS_SHIFT & 3) as usize
    }

    /// The constant parts of its indices.
    #[inline]
    pub fn indices(&self) -> &[u32] {
        &self.values[..self.dimensions()]
    }

    /// What is added to index `dimension` at run time. The instruction holds it: `instruction[nested]`.
    #[inline]
    pub fn relative(&self, dimension: usize) -> Option<Nested> {
        NonZeroU8::new((self.relative >> (8 * dimension)) as u8).map(Nested)
    }

    /// Whether any index is known only at run time.
    #[inline]
    pub fn is_relative(&self) -> bool {
        self.relative != 0
    }

    #[inline]
    pub fn selection(&self) -> Selection {
        let lanes = (self.token >> 4) as u8;
        match (self.token & 3, self.token >> 2 & 3) {
            (0, _) => Selection::None,
            (1, _) => Selection::Scalar,
            (_, 0) => Selection::Mask(Mask::new(lanes)),
            (_, 1) => Selection::Swizzle(Swizzle(lanes)),
            _ => Selection::Lane(lanes & 3),
        }
    }

    /// The lanes that it writes or declares: `x` for a scalar register, none for `null`.
    #[inline]
    pub fn mask(&self) -> Mask {
        // Nearly every destination has a mask.
        if self.token & 15 == 0b0010 {
            return Mask::new((self.token >> 4) as u8);
        }
        match self.selection() {
            Selection::Mask(mask) => mask,
            Selection::None => Mask::NONE,
            Selection::Scalar => Mask::X,
            Selection::Swizzle(_) => Mask::ALL,
            Selection::Lane(lane) => Mask::lane(lane),
        }
    }

    /// The lanes that it reads, however it names them.
    #[inline]
    pub fn swizzle(&self) -> Swizzle {
        // Nearly every source has a swizzle or one lane of four.
        let lanes = (self.token >> 4) as u8;
        match self.token & 15 {
            0b0110 => Swizzle(lanes),
            0b1010 => Swizzle::splat(lanes),
            _ => self.implied_swizzle(),
        }
    }

    fn implied_swizzle(&self) -> Swizzle {
        match self.selection() {
            Selection::Swizzle(swizzle) => swizzle,
            Selection::Lane(lane) => Swizzle::splat(lane),
            Selection::Mask(_) => Swizzle::IDENTITY,
            Selection::Scalar if self.kind == Kind::Immediate64 => Swizzle::IDENTITY,
            Selection::None | Selection::Scalar => Swizzle::splat(0),
        }
    }

    /// Whether it is negated or has its sign cleared.
    #[inline]
    pub fn has_modifier(&self) -> bool {
        self.extension & (NEGATE | ABSOLUTE) != 0
    }

    /// Whether it is negated, after any [`absolute`](Self::absolute).
    #[inline]
    pub fn negate(&self) -> bool {
        self.extension & NEGATE != 0
    }

    #[inline]
    pub fn absolute(&self) -> bool {
        self.extension & ABSOLUTE != 0
    }

    #[inline]
    pub fn precision(&self) -> MinPrecision {
        MinPrecision::from_number(self.extension >> PRECISION_SHIFT & 7).unwrap_or_default()
    }

    /// Whether the resource's index may differ between invocations.
    #[inline]
    pub fn non_uniform(&self) -> bool {
        self.extension & NON_UNIFORM != 0
    }

    /// How index `dimension` is stored: one of the `INDEX_` constants, if it is valid.
    #[inline]
    pub(crate) fn index_form(&self, dimension: usize) -> u32 {
        self.token >> (FORM_SHIFT + 3 * dimension as u32) & 7
    }

    /// How many words an immediate stores.
    #[inline]
    pub(crate) fn immediate_words(&self) -> usize {
        match (self.kind, self.token & 3) {
            (Kind::Immediate32, 1) => 1,
            (Kind::Immediate64, 1) => 2,
            (Kind::Immediate32 | Kind::Immediate64, 2) => 4,
            _ => 0,
        }
    }
}

/// Building.
impl Operand {
    pub const NULL: Self = Self::register(Kind::Null, &[]);

    /// A register with up to three constant indices, and no lanes yet.
    pub const fn register(kind: Kind, indices: &[u32]) -> Self {
        assert!(indices.len() <= 3, "an operand has at most three indices");
        let mut values = [0; 4];
        values.split_at_mut(indices.len()).0.copy_from_slice(indices);
        let token = (kind as u32) << KIND_SHIFT | (indices.len() as u32) << DIMENSIONS_SHIFT;
        Self { values, token, extension: 0, kind, relative: 0 }
    }

    /// `l(bits)`.
    pub const fn scalar(bits: u32) -> Self {
        Self { values: [bits; 4], ..Self::register(Kind::Immediate32, &[]) }.select(Selection::Scalar)
    }

    /// `l(x, y, z, w)`.
    pub const fn vector(values: [u32; 4]) -> Self {
        Self { values, ..Self::register(Kind::Immediate32, &[]) }.select(Selection::Mask(Mask::NONE))
    }

    /// `d(xy, zw)`.
    pub const fn doubles([first, second]: [u64; 2]) -> Self {
        let values = [first as u32, (first >> 32) as u32, second as u32, (second >> 32) as u32];
        Self { values, ..Self::register(Kind::Immediate64, &[]) }.select(Selection::Mask(Mask::NONE))
    }

    pub const fn select(mut self, selection: Selection) -> Self {
        let bits = match selection {
            Selection::None => 0,
            Selection::Scalar => 1,
            Selection::Mask(mask) => 2 | (mask.bits() as u32) << 4,
            Selection::Swizzle(swizzle) => 2 | 1 << 2 | (swizzle.0 as u32) << 4,
            Selection::Lane(lane) => 2 | 2 << 2 | (lane as u32 & 3) << 4,
        };
        self.token = self.token & !SELECTION | bits;
        self
    }

    /// Adds `nested` to index `dimension`. As FXC does, a constant part of zero is left out.
    pub(crate) fn with_relative(mut self, dimension: usize, nested: Nested) -> Self {
        let form = if self.values[dimension] == 0 { INDEX_RELATIVE } else { INDEX_SUM };
        self.token |= form << (FORM_SHIFT + 3 * dimension as u32);
        self.set_nested(dimension, nested);
        self
    }

    pub(crate) fn set_nested(&mut self, dimension: usize, nested: Nested) {
        self.relative |= u32::from(nested.0.get()) << (8 * dimension);
    }

    pub(crate) fn with_negate(self, negate: bool) -> Self {
        self.with_modifier(NEGATE, u32::from(negate) * NEGATE)
    }

    pub(crate) fn with_absolute(self, absolute: bool) -> Self {
        self.with_modifier(ABSOLUTE, u32::from(absolute) * ABSOLUTE)
    }

    pub(crate) fn with_precision(self, precision: MinPrecision) -> Self {
        self.with_modifier(7 << PRECISION_SHIFT, (precision as u32 & 7) << PRECISION_SHIFT)
    }

    pub(crate) fn with_non_uniform(self, non_uniform: bool) -> Self {
        self.with_modifier(NON_UNIFORM, u32::from(non_uniform) * NON_UNIFORM)
    }

    fn with_modifier(mut self, field: u32, bits: u32) -> Self {
        let modifiers = self.extension & !(field | MODIFIER_TOKEN) | bits;
        (self.extension, self.token) = match modifiers {
            0 => (0, self.token & !EXTENDED),
            _ => (modifiers | MODIFIER_TOKEN, self.token | EXTENDED),
        };
        self
    }
}
