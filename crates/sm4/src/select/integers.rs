//! Selects computations on integers and booleans. A boolean is a *mask*: all ones, or zero.

use dxshade_base::Mask;
use dxshade_ir::Op as Ir;
use dxshade_machine::{Lanes, Modifiers, Op, Source, Traits};

use super::selection::{Context, lanewise, op, splat};
use crate::opcode::V5_0;
use crate::{Opcode, Type};

const SIGN: u32 = 1 << 31;

/// The operands that `each` finds for every lane, if it does.
pub(super) fn in_every_lane(mask: Mask, mut each: impl FnMut(u8) -> Option<[Source; 4]>) -> Option<[Lanes; 4]> {
    let mut operands = [Lanes::NONE; 4];
    for lane in mask.lanes() {
        operands.iter_mut().zip(each(lane)?).for_each(|(operand, source)| operand[lane] = source);
    }
    Some(operands)
}

fn negated(lanes: Lanes) -> Lanes {
    lanes.map(|source| match source.bits() {
        Some(bits) => Source::immediate(bits.wrapping_neg()),
        None => Source { modifiers: source.modifiers ^ Modifiers::NEGATE, ..source },
    })
}

/// The exponents, if every lane is a constant power of two.
fn exponents(lanes: Lanes) -> Option<Lanes> {
    let are_powers = lanes.sources().all(|source| source.bits().is_some_and(u32::is_power_of_two));
    are_powers.then(|| lanes.map(|source| Source::immediate(source.id.ilog2())))
}

impl Context<'_> {
    /// `None` if the instruction is not one of these.
    pub(super) fn integer(&mut self) -> Option<Lanes> {
        use Opcode::*;
        let (inst, has_bit_opcodes) = (self.inst, self.has_model(V5_0));
        let [a, b] = [0, 1].map(|index| self.bits(index));
        let signed = |context: &Self| [context.signed(a), context.signed(b)];
        Some(match inst.op {
            Ir::IAdd => self.add(self.signed(a), self.signed(b)),
            Ir::ISub => self.add(self.signed(a), negated(self.signed(b))),
            Ir::IMul => match exponents(b) {
                Some(counts) => self.shift_left(a, counts),
                None => self.machine.lanewise(lanewise(IMul).with(Traits::SECOND), &signed(self)),
            },
            // Negating a negation takes no instruction.
            Ir::INeg => match self.signed(a) {
                lanes if lanes != a => lanes.map(Source::unmodified),
                _ => self.compute(INeg, [a]),
            },
            Ir::SMulHigh => self.compute(IMul, [a, b]),
            Ir::UMulHigh => self.compute(UMul, [a, b]),
            Ir::UDiv | Ir::URem => self.divide(a, b),
            Ir::SDiv | Ir::SRem => self.divide_signed(a, b),
            Ir::SMin => self.compute(IMin, signed(self)),
            Ir::SMax => self.compute(IMax, signed(self)),
            Ir::UMin => self.compute(UMin, [a, b]),
            Ir::UMax => self.compute(UMax, [a, b]),
            Ir::IEq => self.compute(IEq, signed(self)),
            Ir::INe if b.is_all(0) && a.sources().all(|source| self.is_mask(source)) => a,
            Ir::INe => self.compute(INe, signed(self)),
            Ir::SLt => self.compute(ILt, signed(self)),
            Ir::SGe => self.compute(IGe, signed(self)),
            Ir::ULt if a.is_all(0) => self.compute(INe, [b, a]),
            Ir::ULt => self.compute(ULt, [a, b]),
            Ir::UGe => self.compute(UGe, [a, b]),
            Ir::And => self.and(a, b),
            Ir::Or => self.insert(a, b).unwrap_or_else(|| self.compute(Or, [a, b])),
            Ir::Xor => self.compute(Xor, [a, b]),
            Ir::Not => self.compute(Not, [a]),
            Ir::Any => self.any(a),
            Ir::Shl => self.shift_left(a, self.shift_count(b)),
            Ir::SShr => self.compute(IShr, [a, self.shift_count(b)]),
            Ir::UShr => self.shift_right(a, self.shift_count(b)),
            Ir::SToF | Ir::UToF if let Some(sizes) = self.query_as_floats() => sizes,
            Ir::SToF => self.compute(ItoF, [self.signed(a)]),
            Ir::UToF => self.compute(UtoF, [a]),
            Ir::HalfToFloat if has_bit_opcodes => self.compute(F16toF32, [a]),
            Ir::SBitField => self.compute(IBfe, [self.bits(2), b, a]),
            Ir::UBitField => self.compute(UBfe, [self.bits(2), b, a]),
            Ir::InsertBits => self.compute(Bfi, [self.bits(3), self.bits(2), b, a]),
            Ir::Msad => self.compute(Msad, [a, b, self.bits(2)]),
            Ir::ReverseBits if has_bit_opcodes => self.compute(BfRev, [a]),
            Ir::CountBits if has_bit_opcodes => self.compute(CountBits, [a]),
            Ir::LowestBit if has_bit_opcodes => self.compute(FirstBitLo, [a]),
            Ir::HighestBit | Ir::HighestSignedBit if has_bit_opcodes => {
                // The opcodes count from the top, and all ones must stay all ones.
                let from_top = self.compute(if inst.op == Ir::HighestBit { FirstBitHi } else { FirstBitShi }, [a]);
                let from_bottom = self.compute_with(Xor, from_top, 31);
                self.compute_with(IMax, from_bottom, !0)
            }
            _ => return self.emulate(a),
        })
    }

    /// An operand for an instruction that can negate an integer.
    fn signed(&self, lanes: Lanes) -> Lanes {
        let negation = in_every_lane(lanes.mask(), |lane| match self.machine.computation(lanes[lane])? {
            (found, operands) if found == op(Opcode::INeg) => Some(operands),
            // A boolean as a number is minus its mask.
            (found, operands @ [mask, one, ..]) if found == op(Opcode::And) && one.bits() == Some(1) => {
                self.is_mask(mask).then_some(operands)
            }
            _ => None,
        });
        negation.map_or(lanes, |[operand, ..]| negated(operand))
    }

    fn is_mask(&self, source: Source) -> bool {
        let gives_bools = |opcode: Opcode| opcode.row().operands[0].ty == Type::Bool;
        self.opcode_of(source).is_some_and(|(opcode, _)| gives_bools(opcode))
    }

    pub(super) fn opcode_of(&self, source: Source) -> Option<(Opcode, [Source; 4])> {
        let (Op::Other(number), operands) = self.machine.computation(source)? else { return None };
        Some((Opcode::from_number(number.into())?, operands))
    }

    /// The first operand and the constant second of the instruction that computes a source.
    pub(super) fn with_constant(&self, opcode: Opcode, source: Source) -> Option<(Source, u32)> {
        let (_, [operand, constant, ..]) = self.machine.computation(source).filter(|found| found.0 == op(opcode))?;
        Some((operand, constant.bits()?))
    }

    fn add(&mut self, a: Lanes, b: Lanes) -> Lanes {
        // A constant may still go into an index, which costs nothing.
        if self.is_only_an_index(b) {
            return self.compute(Opcode::IAdd, [a, b]);
        }
        if let Some(inserted) = self.insert(a, b) {
            return inserted;
        }
        for (term, addend) in [(a, b), (b, a)] {
            let factors = in_every_lane(term.mask(), |lane| self.factors(term[lane]));
            if let Some([first, second, ..]) = factors.filter(|factors| factors.iter().all(Lanes::is_uniform)) {
                return self.compute(Opcode::IMad, [first, second, addend]);
            }
        }
        self.compute(Opcode::IAdd, [a, b])
    }

    /// The operands of which a source is the product, if it is one or is a shift by a constant.
    fn factors(&self, source: Source) -> Option<[Source; 4]> {
        let (opcode, mut operands) = self.opcode_of(source.unmodified())?;
        match opcode {
            Opcode::IShl => operands[1] = Source::immediate(1u32.wrapping_shl(operands[1].bits()?)),
            // Its first result is the high word.
            Opcode::IMul if self.machine.is_second(source) => {}
            _ => return None,
        }
        if source.modifiers.contains(Modifiers::NEGATE) {
            operands[1] = negated(operands[1].into())[0];
        }
        Some(operands)
    }

    /// Whether this sum with a constant is at once used as the row of a constant buffer or an array.
    pub(super) fn is_only_an_index(&self, addend: Lanes) -> bool {
        let mut following = self.module.code().iter().skip(self.value.0 as usize + 1).take(3);
        addend.is_immediate()
            && following.any(|next| match next.op {
                Ir::LoadConstant => next.operand(1) == self.value,
                Ir::Load | Ir::Store => next.operand(0) == self.value,
                _ => false,
            })
    }

    fn wants_remainder(&self) -> bool {
        matches!(self.inst.op, Ir::URem | Ir::SRem)
    }

    /// The unsigned quotient or remainder.
    fn divide(&mut self, a: Lanes, b: Lanes) -> Lanes {
        let remainder = self.wants_remainder();
        match exponents(b) {
            Some(_) if remainder => self.and(a, b.map(|power| Source::immediate(power.id - 1))),
            Some(counts) => self.shift_right(a, counts),
            None if remainder => self.machine.lanewise(lanewise(Opcode::UDiv).with(Traits::SECOND), &[a, b]),
            None => self.compute(Opcode::UDiv, [a, b]),
        }
    }

    /// There is only `udiv`, so this divides the magnitudes. A remainder has the sign of the dividend.
    fn divide_signed(&mut self, a: Lanes, b: Lanes) -> Lanes {
        let may_be_negative = |lanes: Lanes| lanes.sources().any(|source| self.possible_bits(source) & SIGN != 0);
        let [a_has_sign, b_has_sign] = [a, b].map(may_be_negative);
        let [dividend, divisor] = [(a, a_has_sign), (b, b_has_sign)].map(|(lanes, has_sign)| match has_sign {
            true if lanes.is_immediate() => lanes.map(|it| Source::immediate(it.id.cast_signed().unsigned_abs())),
            true => self.compute(Opcode::IMax, [lanes, negated(lanes)]),
            false => lanes,
        });
        let magnitude = self.divide(dividend, divisor);
        let signs = match (a_has_sign, b_has_sign && !self.wants_remainder()) {
            (false, false) => return magnitude,
            (true, false) => a,
            (false, true) => b,
            (true, true) => self.compute(Opcode::Xor, [a, b]),
        };
        let is_negative = self.compute(Opcode::ILt, [signs, splat(0, signs)]);
        let negative = self.compute(Opcode::INeg, [magnitude]);
        self.compute(Opcode::MovC, [is_negative, negative, magnitude])
    }

    /// Halves the lanes until one is left.
    fn any(&mut self, mut lanes: Lanes) -> Lanes {
        while let count @ 2.. = lanes.mask().count() {
            let half = Mask::first(count / 2);
            let upper = Lanes::from_fn(half, |lane| lanes[count - 1 - lane]);
            let combined = self.compute(Opcode::Or, [lanes.only(half), upper]);
            lanes = combined.or(lanes).only(Mask::first(count.div_ceil(2)));
        }
        lanes
    }
}
