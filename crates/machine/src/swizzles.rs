//! What it costs that a format has only a few swizzles: an instruction whose operands need others is written in pieces.

use dxshade_base::{Mask, Swizzle};

/// The lane that an operand reads at each position that matters.
pub type Reading = [Option<u8>; 4];

/// The swizzles that a format has, beside those that repeat one lane.
#[derive(Clone, Copy, Debug)]
pub struct Swizzles(pub &'static [Swizzle]);

/// The orders of four things. The first `n!` of them move only the first `n`.
pub(crate) const ORDERS: [[u8; 4]; 24] = {
    let (mut orders, mut count, mut code) = ([[0; 4]; 24], 0, 256);
    while code > 0 {
        code -= 1;
        let order = [code as u8 & 3, code as u8 >> 2 & 3, code as u8 >> 4 & 3, code as u8 >> 6];
        if 1 << order[0] | 1 << order[1] | 1 << order[2] | 1 << order[3] == 15 {
            orders[count] = order;
            count += 1;
        }
    }
    orders
};

/// For each mask, a bit for every mask inside it.
const SUBSETS: [u16; 16] = {
    let (mut subsets, mut pair) = ([0; 16], 0);
    while pair < 256 {
        let (outer, inner) = (pair >> 4, pair & 15);
        subsets[outer] |= ((inner & !outer == 0) as u16) << inner;
        pair += 1;
    }
    subsets
};

/// The positions at which a swizzle gives what is wanted.
#[inline]
fn agreement(swizzle: Swizzle, reading: Reading) -> Mask {
    let agrees = |position: u8| reading[usize::from(position)].is_none_or(|lane| lane == swizzle.lane(position));
    Mask::new((0..4).fold(0, |bits, position| bits | u8::from(agrees(position)) << position))
}

impl Swizzles {
    fn all(self) -> impl Iterator<Item = Swizzle> {
        (0..4).map(Swizzle::splat).chain(self.0.iter().copied())
    }

    /// One that gives the whole reading.
    pub fn find(self, reading: Reading) -> Option<Swizzle> {
        self.all().find(|&swizzle| agreement(swizzle, reading) == Mask::ALL)
    }

    /// The parts in which a lanewise instruction can write `mask`, the largest first.
    pub fn pieces(self, mut mask: Mask, operands: &[Reading]) -> impl Iterator<Item = Mask> + Clone + use<> {
        let served = |&reading: &Reading| {
            self.all().fold(0, |served, swizzle| served | SUBSETS[usize::from(agreement(swizzle, reading).bits())])
        };
        let allowed = operands.iter().map(served).fold(u16::MAX, |all, one| all & one);
        std::iter::from_fn(move || {
            const LARGEST_FIRST: [u8; 15] = [15, 7, 11, 13, 14, 3, 12, 5, 10, 6, 9, 1, 2, 4, 8];
            let fitting = allowed & SUBSETS[usize::from(mask.bits())];
            let piece = Mask::new(LARGEST_FIRST.into_iter().find(|bits| fitting >> bits & 1 != 0)?);
            mask = mask & !piece;
            Some(piece)
        })
    }

    /// The terms of a dot product, in an order in which the fewest operands lack a swizzle, and how many still do.
    pub fn order_terms(self, operands: [Reading; 2], terms: u8) -> ([Reading; 2], usize) {
        let mut best = (operands, usize::MAX);
        for order in &ORDERS[..(1..=usize::from(terms)).product()] {
            let ordered = operands.map(|reading| order.map(|position| reading[usize::from(position)]));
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
