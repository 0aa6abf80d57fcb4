//! What it costs that a format has only a few swizzles: an instruction whose operands need others is written in pieces.
//!
//! A *position* is a place in a swizzle, and so a lane of the destination. A *lane* is what is read there. Allocation
//! asks for the pieces of one instruction under many arrangements, so that is worked out for all 16 masks at once, in
//! a [`MaskSet`].

use dxshade_base::{Mask, Swizzle};

use crate::Lanes;

/// The lane that an operand reads at each position that matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    /// It has lane 0 at the other positions.
    swizzle: Swizzle,
    positions: Mask,
}

/// For each mask, the bits of a swizzle at its positions.
const fn fields(mask: Mask) -> u8 {
    [0x00, 0x03, 0x0c, 0x0f, 0x30, 0x33, 0x3c, 0x3f, 0xc0, 0xc3, 0xcc, 0xcf, 0xf0, 0xf3, 0xfc, 0xff]
        [(mask.bits() & 15) as usize]
}

/// Bit `n` stands for the mask whose bits are `n`.
type MaskSet = u16;

/// By the exclusive or of two swizzles, the masks at all of whose positions they agree.
static AGREEMENTS: [MaskSet; 256] = {
    let (mut agreements, mut pair) = ([0; 256], 0);
    while pair < 256 * 16 {
        let (difference, mask) = (pair / 16, pair as u8 % 16);
        agreements[difference] |= ((difference as u8 & fields(Mask::new(mask)) == 0) as u16) << mask;
        pair += 1;
    }
    agreements
};

impl Reading {
    pub const NONE: Self = Self::new(Swizzle(0), Mask::NONE);

    #[inline]
    pub const fn new(swizzle: Swizzle, positions: Mask) -> Self {
        Self { swizzle: Swizzle(swizzle.0 & fields(positions)), positions }
    }

    /// Of an operand of allocated code.
    #[inline]
    pub fn of(lanes: &Lanes) -> Self {
        Self::new(Swizzle::new([lanes[0].lane, lanes[1].lane, lanes[2].lane, lanes[3].lane]), lanes.mask())
    }

    #[inline]
    pub fn positions(self) -> Mask {
        self.positions
    }

    /// The lanes that it reads.
    #[inline]
    pub fn reads(self) -> Mask {
        self.swizzle.reads(self.positions)
    }

    #[inline]
    pub fn get(self, position: u8) -> Option<u8> {
        self.positions.has(position).then(|| self.swizzle.lane(position))
    }

    #[inline]
    pub fn set(&mut self, position: u8, lane: u8) {
        self.swizzle.0 = self.swizzle.0 & !(3 << (2 * position)) | lane << (2 * position);
        self.positions |= Mask::lane(position);
    }

    #[inline]
    pub fn only(self, mask: Mask) -> Self {
        Self::new(self.swizzle, self.positions & mask)
    }

    /// The bits in which a swizzle is not what is wanted.
    #[inline]
    fn difference(self, swizzle: Swizzle) -> u8 {
        (self.swizzle.0 ^ swizzle.0) & fields(self.positions)
    }

    /// Whether a swizzle reads the right lane at each position that matters.
    #[inline]
    pub fn fits(self, swizzle: Swizzle) -> bool {
        self.difference(swizzle) == 0
    }

    /// A swizzle that fits, and reads no other lanes.
    pub fn any_swizzle(self) -> Swizzle {
        Swizzle(self.swizzle.0 | Swizzle::splat(self.reads().lowest()).0 & fields(!self.positions))
    }

    /// With what is at position `order[n]` at position `n`.
    fn reordered(self, order: [u8; 4]) -> Self {
        let mut reordered = Self::NONE;
        for (to, from) in (0..).zip(order) {
            if let Some(lane) = self.get(from) {
                reordered.set(to, lane);
            }
        }
        reordered
    }
}

/// The swizzles that a format has, beside those that repeat one lane.
#[derive(Clone, Copy, Debug)]
pub struct Swizzles(pub &'static [Swizzle]);

/// The orders of four things. The first `n!` of them move only the first `n`.
pub(crate) const ORDERS: [[u8; 4]; 24] = {
    let mut orders = [[0; 4]; 24];
    let mut count = 0;
    let mut code = 256;
    while code > 0 {
        code -= 1;
        let order = [code as u8 & 3, code as u8 >> 2 & 3, code as u8 >> 4 & 3, code as u8 >> 6];
        let has_every_lane = 1 << order[0] | 1 << order[1] | 1 << order[2] | 1 << order[3] == Mask::ALL.bits();
        if has_every_lane {
            orders[count] = order;
            count += 1;
        }
    }
    orders
};

const SPLATS: [Swizzle; 4] = [Swizzle::splat(0), Swizzle::splat(1), Swizzle::splat(2), Swizzle::splat(3)];

impl Swizzles {
    /// A swizzle of the format that fits a reading.
    #[inline]
    pub fn find(self, reading: Reading) -> Option<Swizzle> {
        let splat = Swizzle::splat(reading.swizzle.lane(reading.positions.lowest()));
        if reading.fits(splat) { Some(splat) } else { self.0.iter().copied().find(|&swizzle| reading.fits(swizzle)) }
    }

    /// The pieces in which a lanewise instruction can write `mask`, the largest first. For each piece, every operand
    /// has a swizzle.
    pub fn pieces(self, mut mask: Mask, operands: &[Reading]) -> impl Iterator<Item = Mask> + Clone + use<> {
        const LARGEST_FIRST: [u8; 15] = [
            0b1111, 0b0111, 0b1011, 0b1101, 0b1110, 0b0011, 0b1100, 0b0101, 0b1010, 0b0110, 0b1001, 0b0001, 0b0010,
            0b0100, 0b1000,
        ];
        let writable = operands.iter().fold(MaskSet::MAX, |masks, &reading| masks & self.masks_served(reading));
        std::iter::from_fn(move || {
            if mask.is_empty() {
                return None;
            }
            let subsets = AGREEMENTS[usize::from(fields(!mask))];
            let piece = Mask::new(LARGEST_FIRST.into_iter().find(|bits| (writable & subsets) >> bits & 1 != 0)?);
            mask &= !piece;
            Some(piece)
        })
    }

    /// The masks at whose positions some one swizzle fits a reading.
    #[inline]
    fn masks_served(self, reading: Reading) -> MaskSet {
        let swizzles = SPLATS.iter().chain(self.0);
        swizzles.fold(0, |masks, &swizzle| masks | AGREEMENTS[usize::from(reading.difference(swizzle))])
    }

    /// The terms of a dot product, in an order in which the fewest operands lack a swizzle, and how many still do.
    pub fn order_terms(self, operands: [Reading; 2], terms: u8) -> ([Reading; 2], usize) {
        let mut best = (operands, usize::MAX);
        let factorial = (1..=usize::from(terms)).product();
        for order in &ORDERS[..factorial] {
            let ordered = [operands[0].reordered(*order), operands[1].reordered(*order)];
            let lacking = ordered.iter().filter(|&&reading| self.find(reading).is_none()).count();
            if lacking < best.1 {
                best = (ordered, lacking);
            }
            if lacking == 0 {
                break;
            }
        }
        best
    }
}
