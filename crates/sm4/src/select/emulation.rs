//! The operations on bits and halves that Shader Model 5 brought, in the instructions of Shader Model 4.

use dxshade_ir::Op as Ir;
use dxshade_machine::{Lanes, Traits};

use super::selection::{Context, lanewise, splat};
use crate::Opcode::*;

/// Each width, and the lower of every two neighbouring groups of that many bits.
const GROUPS: [(u32, u32); 5] = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];

/// The difference between the exponent biases of a float and a half, in a float's exponent.
const REBIAS: u32 = (127 - 15) << 23;
const INFINITY: u32 = 0x7f80_0000;
const HALF_INFINITY: u32 = 0x7c00;
/// The bits of a float's fraction that a half lacks.
const DROPPED_BITS: u32 = 13;
/// How many of the smallest halves make 1.
const HALF_UNITS: f32 = (1 << 24) as f32;

impl Context<'_> {
    /// `None` if the instruction is not one of these.
    pub(super) fn emulate(&mut self, value: Lanes) -> Option<Lanes> {
        Some(match self.inst.op {
            Ir::HalfToFloat => self.emulate_half_to_float(value),
            Ir::ReverseBits => GROUPS.into_iter().fold(value, |value, (width, lower)| {
                let [low, high] = self.split_groups(value, width, lower);
                let raised = self.compute_with(IShl, low, width);
                self.compute(Or, [raised, high])
            }),
            Ir::CountBits => {
                let in_bytes = GROUPS[..3].iter().fold(value, |value, &(width, lower)| {
                    let halves = self.split_groups(value, width, lower);
                    self.compute(IAdd, halves)
                });
                let every_byte = splat(0x0101_0101, value);
                let summed = self.machine.lanewise(lanewise(IMul).with(Traits::SECOND), &[in_bytes, every_byte]);
                self.compute_with(UShr, summed, 24)
            }
            Ir::LowestBit => {
                let negative = self.compute(INeg, [value]);
                let lowest = self.compute(And, [value, negative]);
                self.exponent(lowest)
            }
            Ir::HighestBit => self.highest_bit(value),
            Ir::HighestSignedBit => {
                let sign = self.compute_with(IShr, value, 31);
                let differing = self.compute(Xor, [value, sign]);
                self.highest_bit(differing)
            }
            _ => return None,
        })
    }

    fn split_groups(&mut self, value: Lanes, width: u32, lower: u32) -> [Lanes; 2] {
        [value, self.compute_with(UShr, value, width)].map(|groups| self.compute_with(And, groups, lower))
    }

    fn highest_bit(&mut self, value: Lanes) -> Lanes {
        // Without the bit below the highest, converting to a float cannot round up to the next power of two.
        let below = self.compute_with(UShr, value, 1);
        let others = self.compute(Not, [below]);
        let sparse = self.compute(And, [value, others]);
        self.exponent(sparse)
    }

    /// The exponent of an integer as a float, or all ones for 0.
    fn exponent(&mut self, value: Lanes) -> Lanes {
        let float = self.compute(UtoF, [value]);
        let biased = self.compute_with(UShr, float, 23);
        let exponent = self.compute_with(IAdd, biased, 127u32.wrapping_neg());
        self.compute_with(IMax, exponent, !0)
    }

    fn emulate_half_to_float(&mut self, half: Lanes) -> Lanes {
        let magnitude = self.compute_with(And, half, 0x7fff);
        let normal = self.compute(IMad, [magnitude, splat(1 << DROPPED_BITS, half), splat(REBIAS, half)]);
        let special = self.compute_with(Or, normal, INFINITY);
        let units = self.compute(UtoF, [magnitude]);
        let denormal = self.compute_with(Mul, units, HALF_UNITS.recip().to_bits());
        let unsigned = self.by_range(magnitude, [0x0400, HALF_INFINITY], [denormal, normal, special]);
        let sign = self.compute_with(And, half, 0x8000);
        self.compute(IMad, [sign, splat(1 << 16, half), unsigned])
    }

    pub(super) fn emulate_float_to_half(&mut self, float: Lanes) -> Lanes {
        let magnitude = self.compute_with(And, float, !0 >> 1);
        let rebiased = self.compute_with(IAdd, magnitude, REBIAS.wrapping_neg());
        let truncated = self.compute_with(UShr, rebiased, DROPPED_BITS);
        let normal = self.compute_with(UMin, truncated, HALF_INFINITY - 1);
        let units = self.compute_with(Mul, magnitude, HALF_UNITS.to_bits());
        let denormal = self.compute(FtoU, [units]);
        let is_infinite = self.compute_with(IEq, magnitude, INFINITY);
        let special = self.compute(MovC, [is_infinite, splat(HALF_INFINITY, float), splat(0x7fff, float)]);
        let unsigned = self.by_range(magnitude, [REBIAS + (1 << 23), INFINITY], [denormal, normal, special]);
        let sign = self.compute_with(UShr, float, 31);
        self.compute(IMad, [sign, splat(0x8000, float), unsigned])
    }

    /// The first choice below the first bound, the second below the second, and otherwise the third.
    fn by_range(&mut self, value: Lanes, bounds: [u32; 2], [low, middle, high]: [Lanes; 3]) -> Lanes {
        let [is_low, is_not_high] = bounds.map(|bound| self.compute_with(ULt, value, bound));
        let rest = self.compute(MovC, [is_not_high, middle, high]);
        self.compute(MovC, [is_low, low, rest])
    }
}
