//! Write masks and swizzles over the four lanes of a register. Every Direct3D format packs them the same way.

use std::fmt::{self, Write};
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

const LANE_NAMES: [char; 4] = ['x', 'y', 'z', 'w'];

/// A set of lanes, `x` in the lowest bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mask(u8);

impl Mask {
    pub const NONE: Self = Self(0);
    pub const X: Self = Self(1);
    pub const ALL: Self = Self(15);

    /// The mask in the low four bits.
    #[inline]
    pub const fn new(bits: u8) -> Self {
        Self(bits & 15)
    }

    #[inline]
    pub const fn lane(lane: u8) -> Self {
        Self::new(1 << lane)
    }

    /// The first `count` lanes.
    #[inline]
    pub const fn first(count: u8) -> Self {
        Self::new(((1u32 << count) - 1) as u8)
    }

    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub const fn has(self, lane: u8) -> bool {
        self.0 >> lane & 1 != 0
    }

    #[inline]
    pub const fn count(self) -> u8 {
        // A nibble for each mask: baseline x86-64 has no instruction that counts bits.
        (0x4332_3221_3221_2110u64 >> (self.0 * 4) & 7) as u8
    }

    /// The lowest lane; 0 for an empty mask.
    #[inline]
    pub const fn lowest(self) -> u8 {
        self.0.trailing_zeros() as u8 & 3
    }

    /// One more than the highest lane.
    #[inline]
    pub const fn end(self) -> u8 {
        8 - self.0.leading_zeros() as u8
    }

    /// The lanes, lowest first, and then the lowest again to make four.
    #[inline]
    pub fn packed(self) -> [u8; 4] {
        LANE_TABLES[usize::from(self.0 & 15)].0
    }

    /// For each lane of the mask, how many come before it. Other entries are 0.
    #[inline]
    pub const fn ranks(self) -> [u8; 4] {
        LANE_TABLES[(self.0 & 15) as usize].1
    }

    /// The lanes, lowest first.
    #[inline]
    pub fn lanes(self) -> impl Iterator<Item = u8> + Clone {
        let mut rest = self;
        std::iter::from_fn(move || {
            let lane = (!rest.is_empty()).then(|| rest.lowest());
            rest.0 &= rest.0.wrapping_sub(1);
            lane
        })
    }
}

/// [`Mask::packed`] and [`Mask::ranks`] of each mask.
static LANE_TABLES: [([u8; 4], [u8; 4]); 16] = {
    let (mut tables, mut entry) = ([([0; 4], [0; 4]); 16], 0);
    while entry < 64 {
        let (mask, lane) = (Mask(entry / 4), entry % 4);
        let rank = Mask(mask.0 & Mask::first(lane).0).count();
        let (packed, ranks) = &mut tables[mask.0 as usize];
        if mask.has(lane) {
            if rank == 0 {
                *packed = [lane; 4];
            }
            (packed[rank as usize], ranks[lane as usize]) = (lane, rank);
        }
        entry += 1;
    }
    tables
};

impl BitOr for Mask {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Mask {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAndAssign for Mask {
    #[inline]
    fn bitand_assign(&mut self, other: Self) {
        self.0 &= other.0;
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Mask {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self::new(!self.0)
    }
}

impl fmt::Display for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lanes().try_for_each(|lane| f.write_char(LANE_NAMES[usize::from(lane)]))
    }
}

/// The source lane for each of four positions, two bits each, the first position lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle(pub u8);

impl Swizzle {
    pub const IDENTITY: Self = Self::new([0, 1, 2, 3]);

    #[inline]
    pub const fn new([x, y, z, w]: [u8; 4]) -> Self {
        Self(x & 3 | (y & 3) << 2 | (z & 3) << 4 | (w & 3) << 6)
    }

    #[inline]
    pub const fn splat(lane: u8) -> Self {
        Self((lane & 3) * 0b0101_0101)
    }

    #[inline]
    pub const fn lane(self, position: u8) -> u8 {
        self.0 >> (position * 2) & 3
    }

    /// What the positions in `mask` read of four lanes, and then the first of them again to make four.
    #[inline(always)]
    pub fn pick<T: Copy>(self, mask: Mask, lanes: &[T; 4]) -> [T; 4] {
        let [x, y, z, w] = &PICKS[usize::from(mask.0 & 15)][usize::from(self.0)];
        [lanes[*x as usize], lanes[*y as usize], lanes[*z as usize], lanes[*w as usize]]
    }

    /// The source lanes that the positions in `mask` read.
    #[inline]
    pub fn reads(self, mask: Mask) -> Mask {
        let [x, y, z, w] = self.pick(mask, &[1, 2, 4, 8]);
        if mask.is_empty() { mask } else { Mask(x | y | z | w) }
    }
}

/// A lane's number, of a type that needs no bounds check.
#[derive(Clone, Copy)]
enum Index {
    X,
    Y,
    Z,
    W,
}

/// By mask and swizzle, the lanes of [`Swizzle::pick`]. Every source operand looks here.
static PICKS: [[[Index; 4]; 256]; 16] = {
    let (mut picks, mut entry) = ([[[Index::X; 4]; 256]; 16], 0);
    while entry < 16 * 256 * 4 {
        let mask = entry / 1024;
        let swizzle = entry / 4 % 256;
        let rank = entry % 4;
        let lane = Swizzle(swizzle as u8).lane(LANE_TABLES[mask].0[rank]);
        picks[mask][swizzle][rank] = [Index::X, Index::Y, Index::Z, Index::W][lane as usize];
        entry += 1;
    }
    picks
};

impl Default for Swizzle {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl fmt::Display for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..4).try_for_each(|position| f.write_char(LANE_NAMES[usize::from(self.lane(position))]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mask_counts_and_bounds_its_own_lanes() {
        for mask in (0..16).map(Mask::new) {
            let lanes: Vec<u8> = (0..4).filter(|&lane| mask.has(lane)).collect();
            assert_eq!(mask.lanes().collect::<Vec<_>>(), lanes);
            assert_eq!(usize::from(mask.count()), lanes.len());
            assert_eq!(mask.packed()[..lanes.len()], lanes);
            assert!(mask.packed()[lanes.len()..].iter().all(|&lane| lane == mask.lowest()));
            assert!((0..).zip(&lanes).all(|(rank, &lane)| mask.ranks()[usize::from(lane)] == rank));
            assert_eq!(mask.end(), lanes.last().map_or(0, |last| last + 1));
        }
    }

    #[test]
    fn a_swizzle_reads_only_what_the_mask_selects() {
        assert_eq!(Swizzle::new([3, 3, 0, 1]).reads(Mask::new(0b0110)).to_string(), "xw");
    }
}
