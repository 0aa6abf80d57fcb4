//! What an instruction reads: for each of four lanes, a scalar temp, a lane of a fixed register, or bits.

use std::hash::{Hash, Hasher};
use std::ops::{Index, IndexMut};

use dxshade_base::{Mask, Swizzle, index_type};

index_type! {
    /// One scalar that one instruction computes.
    pub struct Temp, "t"
}

index_type!(pub(crate) struct FixedId, "f");

impl Temp {
    pub const NONE: Self = Self(0);

    #[inline]
    pub const fn is_some(self) -> bool {
        self.0 != 0
    }
}

impl Default for Temp {
    #[inline]
    fn default() -> Self {
        Self::NONE
    }
}

/// A register that is not ours to allocate: an input, an output, a row of constants, a resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fixed {
    /// Which kind of register, in the target's numbering.
    pub file: u8,
    /// Whatever else the target needs in order to encode it.
    pub detail: u8,
    pub dimensions: u8,
    pub indices: [u32; 3],
    /// What is added to each index at run time. Whoever reads the register reads these too.
    pub relative: [Temp; 3],
}

/// Hashes in one step for each dimension, where a derived hash takes three times as many.
impl Hash for Fixed {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for (index, relative) in self.indices.into_iter().zip(self.relative) {
            state.write_u64(u64::from(index) << 32 ^ u64::from(relative.0) << 8 ^ u64::from(self.file));
        }
    }
}

/// Where a [`Source`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum File {
    /// A lane whose value does not matter.
    #[default]
    None,
    Temp,
    Fixed,
    Immediate,
}

bitflags::bitflags! {
    /// They apply in the type of the instruction that reads the lane, negation last.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Modifiers: u16 {
        const NEGATE = 1;
        const ABSOLUTE = 2;
        /// In allocated code, a temp that was written at minimum precision.
        const RELAXED = 4;
    }
}

const SIGN: u32 = 1 << 31;

/// Those lanes of a mask for which something holds.
#[inline]
pub(crate) fn lanes_where(mask: Mask, mut holds: impl FnMut(u8) -> bool) -> Mask {
    mask.lanes().filter(|&lane| holds(lane)).fold(Mask::NONE, |found, lane| found | Mask::lane(lane))
}

/// One lane of an operand. It is one word without padding, to be copied and compared as one.
#[derive(Clone, Copy, Debug, Default, Eq)]
#[repr(C, align(8))]
pub struct Source {
    /// A [`Temp`], the number of a [`Fixed`] register, or the bits of an immediate. In allocated code, a temp's is its register.
    pub id: u32,
    pub file: File,
    /// Of a fixed register, or of an allocated one.
    pub lane: u8,
    /// An immediate has none.
    pub modifiers: Modifiers,
}

impl Source {
    pub const NONE: Self = Self::new(File::None, 0, 0);

    #[inline]
    pub(crate) const fn new(file: File, id: u32, lane: u8) -> Self {
        Self { id, file, lane, modifiers: Modifiers::empty() }
    }

    #[inline]
    pub const fn immediate(bits: u32) -> Self {
        Self::new(File::Immediate, bits, 0)
    }

    #[inline]
    pub fn is_some(self) -> bool {
        self.file != File::None
    }

    #[inline]
    pub fn temp(self) -> Option<Temp> {
        (self.file == File::Temp).then_some(Temp(self.id))
    }

    /// The temp, if it is read without modifiers.
    #[inline]
    pub(crate) fn plain_temp(self) -> Option<Temp> {
        self.temp().filter(|_| self.modifiers.is_empty())
    }

    #[inline]
    pub fn bits(self) -> Option<u32> {
        (self.file == File::Immediate).then_some(self.id)
    }

    #[inline]
    pub fn unmodified(self) -> Self {
        Self { modifiers: Modifiers::empty(), ..self }
    }

    /// This float, with more modifiers applied to it.
    #[inline]
    pub fn modified(mut self, modifiers: Modifiers) -> Self {
        let absolute = modifiers.contains(Modifiers::ABSOLUTE);
        let negate = modifiers.contains(Modifiers::NEGATE);
        match self.file {
            File::None => {}
            File::Immediate => self.id = self.id & !(SIGN * u32::from(absolute)) ^ (SIGN * u32::from(negate)),
            _ if absolute => self.modifiers = modifiers,
            _ => self.modifiers ^= modifiers,
        }
        self
    }

    /// Whether one operand could hold both, if temps were in one register.
    #[inline]
    pub(crate) fn goes_with(self, other: Self) -> bool {
        self.file == other.file
            && self.modifiers == other.modifiers
            && (self.file != File::Fixed || self.id == other.id)
    }

    /// In allocated code, whether both name one register.
    #[inline]
    pub(crate) fn shares_register(self, other: Self) -> bool {
        self.file == other.file && self.id == other.id
    }

    /// All its fields as one number.
    #[inline]
    pub(crate) fn key(self) -> u64 {
        u64::from(self.id)
            | (self.file as u64) << 32
            | u64::from(self.lane) << 40
            | u64::from(self.modifiers.bits()) << 48
    }
}

impl PartialEq for Source {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl From<Temp> for Source {
    #[inline]
    fn from(temp: Temp) -> Self {
        Self::new(if temp.is_some() { File::Temp } else { File::None }, temp.0, 0)
    }
}

/// An operand, or a value. Its lanes may come from anywhere: they are brought into one register later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lanes(pub [Source; 4]);

impl Lanes {
    pub const NONE: Self = Self([Source::NONE; 4]);

    /// What `each` gives for the lanes in `mask`.
    #[inline]
    pub fn from_fn(mask: Mask, mut each: impl FnMut(u8) -> Source) -> Self {
        let mut lanes = Self::NONE;
        mask.lanes().for_each(|lane| lanes[lane] = each(lane));
        lanes
    }

    #[inline]
    pub fn splat(source: Source, mask: Mask) -> Self {
        Self::from_fn(mask, |_| source)
    }

    /// The lanes that matter.
    #[inline]
    pub fn mask(&self) -> Mask {
        Mask::new((0..4).fold(0, |bits, lane| bits | u8::from(self[lane].is_some()) << lane))
    }

    /// The lanes that matter, in order.
    #[inline]
    pub fn sources(&self) -> impl Iterator<Item = Source> + Clone + use<> {
        self.0.into_iter().filter(|source| source.is_some())
    }

    /// The first lane that matters.
    #[inline]
    pub fn first(&self) -> Source {
        let [x, y, z, w] = self.0;
        if x.is_some() {
            x
        } else if y.is_some() {
            y
        } else if z.is_some() {
            z
        } else {
            w
        }
    }

    #[inline]
    pub fn map(&self, mut each: impl FnMut(Source) -> Source) -> Self {
        let mut lanes = *self;
        for source in &mut lanes.0 {
            if source.is_some() {
                *source = each(*source);
            }
        }
        lanes
    }

    #[inline]
    pub fn only(&self, mask: Mask) -> Self {
        Self::from_fn(mask, |lane| self[lane])
    }

    /// With the lanes of `other` where it has none.
    #[inline]
    pub fn or(&self, other: Self) -> Self {
        Self::from_fn(Mask::ALL, |lane| if self[lane].is_some() { self[lane] } else { other[lane] })
    }

    /// For each lane in `mask`, the lane that `swizzle` names.
    #[inline]
    pub fn swizzled(&self, swizzle: Swizzle, mask: Mask) -> Self {
        Self::from_fn(mask, |lane| self[swizzle.lane(lane)])
    }

    /// Its first lanes, in order, at the positions in `mask`.
    #[inline]
    pub fn spread(&self, mask: Mask) -> Self {
        Self::from_fn(mask, |lane| self[(mask & Mask::first(lane)).count()])
    }

    #[inline]
    pub fn modified(&self, modifiers: Modifiers) -> Self {
        self.map(|source| source.modified(modifiers))
    }

    /// Whether the lanes are all temps, all immediates or all of one fixed register, and have the same modifiers.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        let first = self.first();
        self.sources().all(|source| source.goes_with(first))
    }

    /// Whether every lane is an immediate.
    #[inline]
    pub fn is_immediate(&self) -> bool {
        self.sources().all(|source| source.file == File::Immediate)
    }

    /// Whether every lane is an immediate with these bits.
    #[inline]
    pub fn is_all(&self, bits: u32) -> bool {
        self.sources().all(|source| source.bits() == Some(bits))
    }
}

impl From<Source> for Lanes {
    #[inline]
    fn from(source: Source) -> Self {
        Self([source, Source::NONE, Source::NONE, Source::NONE])
    }
}

impl Index<u8> for Lanes {
    type Output = Source;

    #[inline]
    fn index(&self, lane: u8) -> &Source {
        &self.0[usize::from(lane & 3)]
    }
}

impl IndexMut<u8> for Lanes {
    #[inline]
    fn index_mut(&mut self, lane: u8) -> &mut Source {
        &mut self.0[usize::from(lane & 3)]
    }
}
