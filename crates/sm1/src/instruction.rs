//! The decoded form of an instruction: a small `Copy` value that keeps every bit that Direct3D gives a meaning.

use bitflags::bitflags;
use dxshade_base::d3d::MinPrecision;
use dxshade_base::{Mask, Swizzle, named_enum};

use crate::opcode::{Comparison, Opcode};
use crate::register::{File, Register};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    /// The test of an opcode that has one.
    pub comparison: Option<Comparison>,
    /// It runs together with the instruction before it (`+`, ps_1_x).
    pub coissue: bool,
    /// The lanes where this is false keep their value.
    pub predicate: Option<Source>,
    /// Meaningless for an opcode that has none.
    pub destination: Destination,
    /// The opcode says how many count: see [`sources`](Self::sources()).
    pub sources: [Source; 4],
    /// The values of a `def`; for a `dcl`, the first is its [`Declaration`].
    pub literals: [u32; 4],
}

const _: () = assert!(size_of::<Instruction>() <= 104);

impl Instruction {
    /// An instruction whose operands are all `r0`.
    #[inline]
    pub fn new(opcode: Opcode) -> Self {
        let register = Register::new(File::Temp, 0);
        Self {
            opcode,
            comparison: None,
            coissue: false,
            predicate: None,
            destination: Destination::new(register),
            sources: [Source::new(register); 4],
            literals: [0; 4],
        }
    }

    #[inline]
    pub fn sources(&self) -> &[Source] {
        &self.sources[..self.opcode.info().sources.into()]
    }

    /// What a `dcl` says of its register.
    #[inline]
    pub fn declaration(&self) -> Declaration {
        Declaration(self.literals[0])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Destination {
    pub register: Register,
    pub index: Option<Index>,
    pub mask: Mask,
    pub modifiers: ResultModifiers,
    /// The result is multiplied by two to this power (ps_1_x).
    pub shift: i8,
    /// Only level 9 code has any but full precision.
    pub precision: MinPrecision,
}

impl Destination {
    #[inline]
    pub fn new(register: Register) -> Self {
        Self {
            register,
            index: None,
            mask: Mask::ALL,
            modifiers: ResultModifiers::empty(),
            shift: 0,
            precision: MinPrecision::Full,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    pub register: Register,
    pub index: Option<Index>,
    pub swizzle: Swizzle,
    pub modifier: Modifier,
    pub precision: MinPrecision,
}

impl Source {
    #[inline]
    pub fn new(register: Register) -> Self {
        Self {
            register,
            index: None,
            swizzle: Swizzle::IDENTITY,
            modifier: Modifier::None,
            precision: MinPrecision::Full,
        }
    }
}

/// The register that is added to an operand's number: the `a0.x` of `c3[a0.x]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Index {
    pub register: Register,
    pub swizzle: Swizzle,
}

impl Index {
    /// The one index that vs_1_1 has, and so does not store.
    pub(crate) const A0_X: Self = Self { register: Register::ADDRESS, swizzle: Swizzle::splat(0) };
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ResultModifiers: u8 {
        const SATURATE = 1;
        const PARTIAL_PRECISION = 2;
        const CENTROID = 4;
    }
}

impl ResultModifiers {
    /// The suffixes of a mnemonic, in the order of a listing.
    pub(crate) const NAMES: [(Self, &str); 3] =
        [(Self::SATURATE, "sat"), (Self::PARTIAL_PRECISION, "pp"), (Self::CENTROID, "centroid")];
}

/// By the two bits that an operand token has for them.
pub(crate) const PRECISIONS: [MinPrecision; 4] =
    [MinPrecision::Full, MinPrecision::Float16, MinPrecision::Float10, MinPrecision::Full];

/// The suffix of a mnemonic for each shift.
pub(crate) const SHIFT_NAMES: [(i8, &str); 6] = [(1, "x2"), (2, "x4"), (3, "x8"), (-1, "d2"), (-2, "d4"), (-3, "d8")];

named_enum! {
    /// What is done to a source before use. In a name, `#` stands for the register.
    pub enum Modifier {
        None = 0 => "#",
        Negate = 1 => "-#",
        /// x - 0.5
        Bias = 2 => "#_bias",
        NegateBias = 3 => "-#_bias",
        /// 2x - 1
        Sign = 4 => "#_bx2",
        NegateSign = 5 => "-#_bx2",
        Complement = 6 => "1-#",
        Double = 7 => "#_x2",
        NegateDouble = 8 => "-#_x2",
        DivideZ = 9 => "#_dz",
        DivideW = 10 => "#_dw",
        Abs = 11 => "#_abs",
        NegateAbs = 12 => "-#_abs",
        Not = 13 => "!#",
    }
}

impl Modifier {
    /// What a listing puts before and after the register.
    pub(crate) fn affixes(self) -> (&'static str, &'static str) {
        self.name().split_once('#').unwrap_or_default()
    }

    /// The modifier that gives the opposite value, if there is one.
    pub fn negated(self) -> Option<Self> {
        let (prefix, suffix) = self.affixes();
        let opposite = match prefix {
            "" => "-",
            "-" => "",
            _ => return None,
        };
        Self::ALL.iter().copied().find(|modifier| modifier.affixes() == (opposite, suffix))
    }
}

/// The token of a `dcl` that says what the register carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Declaration(pub u32);

impl Declaration {
    /// That of a register whose meaning is fixed, such as `t0` or `vPos`.
    pub const PLAIN: Self = Self(1 << 31);

    pub fn semantic(usage: Usage, index: u8) -> Self {
        Self(Self::PLAIN.0 | usage as u32 | u32::from(index & 15) << 16)
    }

    pub fn sampler(kind: SamplerKind) -> Self {
        Self(Self::PLAIN.0 | (kind as u32) << 27)
    }

    #[inline]
    pub fn usage(self) -> Option<Usage> {
        Usage::from_number(self.0 & 31)
    }

    #[inline]
    pub(crate) fn usage_index(self) -> u8 {
        (self.0 >> 16) as u8 & 15
    }

    #[inline]
    pub(crate) fn sampler_kind(self) -> Option<SamplerKind> {
        SamplerKind::from_number(self.0 >> 27 & 15)
    }
}

named_enum! {
    /// `D3DDECLUSAGE`.
    pub enum Usage {
        Position = 0 => "position",
        BlendWeight = 1 => "blendweight",
        BlendIndices = 2 => "blendindices",
        Normal = 3 => "normal",
        PointSize = 4 => "psize",
        Texcoord = 5 => "texcoord",
        Tangent = 6 => "tangent",
        Binormal = 7 => "binormal",
        TessFactor = 8 => "tessfactor",
        PositionT = 9 => "positiont",
        Color = 10 => "color",
        Fog = 11 => "fog",
        Depth = 12 => "depth",
        Sample = 13 => "sample",
    }
}

named_enum! {
    /// `D3DSAMPLER_TEXTURE_TYPE`.
    pub enum SamplerKind {
        Flat = 2 => "2d",
        Cube = 3 => "cube",
        Volume = 4 => "volume",
    }
}
