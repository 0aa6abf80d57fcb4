//! Selects computations on integers and booleans. Shifts, masks and sums that make or take a field of bits become
//! one instruction, which needs to know what bits a value can have.

use dxshade_base::Mask;
use dxshade_ir::Op as Ir;
use dxshade_machine::{File, Lanes, Modifiers, Op, Source, Traits};

use super::selection::{Context, lanewise, op, splat};
use crate::opcode::V5_0;
use crate::{Kind, Opcode};

/// How many instructions back the bits of a value are traced.
const TRACED: u8 = 4;
const SIGN: u32 = 1 << 31;

/// The low `width` bits of `source`, moved up by `offset`.
#[derive(Clone, Copy)]
struct Field {
    width: u32,
    offset: u32,
    source: Source,
}

impl Field {
    /// The bits in `mask`, if they are a run from bit 0 that is neither empty nor the whole word.
    fn new(mask: u32, offset: u32, source: Source) -> Option<Self> {
        let is_run = mask != 0 && mask.checked_add(1)?.is_power_of_two();
        (is_run && offset < 32 && source.modifiers.is_empty()).then(|| Self {
            width: mask.count_ones(),
            offset,
            source,
        })
    }

    fn mask(self) -> u32 {
        ((1 << self.width) - 1) << self.offset
    }

    fn operands(self, base: u32) -> [Source; 4] {
        [Source::immediate(self.width), Source::immediate(self.offset), self.source, Source::immediate(base)]
    }
}

/// The operands that `each` finds for every lane, if it does.
fn in_every_lane(mask: Mask, mut each: impl FnMut(u8) -> Option<[Source; 4]>) -> Option<[Lanes; 4]> {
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
            Ir::INeg => match self.signed(a) {
                lanes if lanes != a => lanes.map(Source::unmodified),
                _ => self.compute(INeg, [a]),
            },
            Ir::SMulHigh => self.compute(IMul, [a, b]),
            Ir::UMulHigh => self.compute(UMul, [a, b]),
            Ir::UDiv | Ir::URem => self.divide(a, b, inst.op == Ir::URem),
            Ir::SDiv | Ir::SRem => self.divide_signed(a, b, inst.op == Ir::SRem),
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
        let gives_bools = |opcode: Opcode| opcode.row().operands[0].ty == crate::Type::Bool;
        self.opcode_of(source).is_some_and(|(opcode, _)| gives_bools(opcode))
    }

    fn opcode_of(&self, source: Source) -> Option<(Opcode, [Source; 4])> {
        let (Op::Other(number), operands) = self.machine.computation(source)? else { return None };
        Some((Opcode::from_number(number.into())?, operands))
    }

    /// The first operand and the constant second of the instruction that computes a source.
    pub(super) fn with_constant(&self, opcode: Opcode, source: Source) -> Option<(Source, u32)> {
        let (_, [operand, constant, ..]) = self.machine.computation(source).filter(|found| found.0 == op(opcode))?;
        Some((operand, constant.bits()?))
    }

    /// The bits that a value may have set.
    fn possible_bits(&self, source: Source, depth: u8) -> u32 {
        use Opcode::*;
        let up_to = |most: u32| u32::MAX.checked_shr(most.leading_zeros()).unwrap_or(0);
        if source.file == File::Fixed && source.modifiers.is_empty() {
            let group = self.module.interface.state.thread_group;
            return match Kind::from_number(self.machine.register(source).file.into()) {
                Some(Kind::ThreadIdInGroup) => up_to(group[usize::from(source.lane) % 3].wrapping_sub(1)),
                Some(Kind::ThreadIndexInGroup) => up_to(group.into_iter().fold(1, u32::saturating_mul).wrapping_sub(1)),
                _ => !0,
            };
        }
        let Some((opcode, operands)) = self.opcode_of(source).filter(|_| depth > 0) else {
            return source.bits().unwrap_or(!0);
        };
        let bits = |index: usize| self.possible_bits(operands[index], depth - 1);
        match (opcode, operands[0].bits(), operands[1].bits()) {
            (And, ..) => bits(0) & bits(1),
            (Or | Xor, ..) => bits(0) | bits(1),
            (MovC, ..) => bits(1) | bits(2),
            (UMin, ..) => up_to(bits(0).min(bits(1))),
            (IAdd, ..) => {
                let [a, b] = [bits(0), bits(1)];
                up_to(a.saturating_add(b)) & u32::MAX.wrapping_shl((a | b).trailing_zeros())
            }
            (IShl, _, Some(count)) => bits(0).wrapping_shl(count),
            (UShr, _, Some(count)) => bits(0).wrapping_shr(count),
            (UBfe, Some(width), _) => (1 << (width & 31)) - 1,
            (Bfi, Some(width), Some(offset)) => ((1u32 << (width & 31)) - 1).wrapping_shl(offset) | bits(3),
            (F32toF16, ..) => 0xffff,
            _ => !0,
        }
    }

    fn add(&mut self, a: Lanes, b: Lanes) -> Lanes {
        if let Some(inserted) = self.insert(a, b) {
            return inserted;
        }
        // A constant may still go into an index, which costs nothing.
        for (term, addend) in [(a, b), (b, a)].into_iter().filter(|_| !self.is_only_an_index(b)) {
            let factors = in_every_lane(term.mask(), |lane| {
                let (opcode, mut operands) = self.opcode_of(term[lane].unmodified())?;
                match opcode {
                    Opcode::IShl => operands[1] = Source::immediate(1u32.wrapping_shl(operands[1].bits()?)),
                    Opcode::IMul if self.machine.is_second(term[lane]) => {}
                    _ => return None,
                }
                if term[lane].modifiers.contains(Modifiers::NEGATE) {
                    operands[1] = negated(operands[1].into())[0];
                }
                Some(operands)
            });
            if let Some([first, second, ..]) = factors.filter(|factors| factors.iter().all(Lanes::is_uniform)) {
                return self.compute(Opcode::IMad, [first, second, addend]);
            }
        }
        self.compute(Opcode::IAdd, [a, b])
    }

    /// Whether this sum with a constant is at once used as the row of a constant buffer or an array.
    fn is_only_an_index(&self, addend: Lanes) -> bool {
        let mut following = self.module.code().iter().skip(self.value.0 as usize + 1).take(3);
        addend.is_immediate()
            && following.any(|next| match next.op {
                Ir::LoadConstant => next.operand(1) == self.value,
                Ir::Load | Ir::Store => next.operand(0) == self.value,
                _ => false,
            })
    }

    /// `a | b` as a `bfi`, if one is a field where the other has no bits.
    fn insert(&mut self, a: Lanes, b: Lanes) -> Option<Lanes> {
        if !self.has_model(V5_0) || self.is_only_an_index(b) {
            return None;
        }
        let insertion = |base: Source, inserted: Source| {
            let field = self.as_field(inserted)?;
            let mut operands = field.operands(0);
            let cleared = self.with_constant(Opcode::And, base).filter(|&(_, kept)| kept == !field.mask());
            operands[3] = cleared.map_or(base, |(whole, _)| whole);
            (base.modifiers.is_empty() && self.possible_bits(base, TRACED) & field.mask() == 0).then_some(operands)
        };
        let operands = [(a, b), (b, a)].into_iter().find_map(|(base, inserted)| {
            let operands = in_every_lane(a.mask(), |lane| insertion(base[lane], inserted[lane]));
            operands.filter(|operands| operands.iter().all(Lanes::is_uniform))
        })?;
        Some(self.compute(Opcode::Bfi, operands))
    }

    fn as_field(&self, source: Source) -> Option<Field> {
        match self.opcode_of(source)? {
            (Opcode::And, [whole, mask, ..]) => Field::new(mask.bits()?, 0, whole),
            (Opcode::IShl, [whole, count, ..]) => {
                let count = count.bits()? & 31;
                let unused = self.possible_bits(whole, TRACED).leading_zeros().clamp(count, 31);
                Field::new(u32::MAX >> unused, count, whole)
            }
            (Opcode::Bfi, [width, offset, whole, base]) if base.bits() == Some(0) => {
                Field::new((1 << (width.bits()? & 31)) - 1, offset.bits()?, whole)
            }
            _ => None,
        }
    }

    /// One instruction for a field in every lane, if `find` gives one.
    fn field(&mut self, opcode: Opcode, lanes: Mask, find: impl Fn(&Self, u8) -> Option<Field>) -> Option<Lanes> {
        let operands = in_every_lane(lanes, |lane| Some(find(self, lane)?.operands(0)));
        let operands = operands.filter(|operands| self.has_model(V5_0) && operands[2].is_uniform())?;
        Some(self.machine.lanewise(lanewise(opcode), &operands[..opcode.row().operands.len() - 1]))
    }

    fn and(&mut self, a: Lanes, b: Lanes) -> Lanes {
        if !b.is_immediate() {
            return self.compute(Opcode::And, [a, b]);
        }
        if a.mask().lanes().all(|lane| self.possible_bits(a[lane], TRACED) & !b[lane].id == 0) {
            return a;
        }
        let extracted = self.field(Opcode::UBfe, a.mask(), |context, lane| {
            let mask = b[lane].id;
            let shifted = |opcode| context.with_constant(opcode, a[lane]);
            let stays_below_sign = |&(_, count): &(Source, u32)| count <= mask.leading_zeros();
            let (whole, count) = shifted(Opcode::UShr).or(shifted(Opcode::IShr).filter(stays_below_sign))?;
            Field::new(mask, count, whole)
        });
        let placed = |context: &Self, lane: u8| {
            let (whole, count) = context.with_constant(Opcode::IShl, a[lane])?;
            Field::new(b[lane].id.wrapping_shr(count), count, whole)
        };
        extracted
            .or_else(|| self.field(Opcode::Bfi, a.mask(), placed))
            .unwrap_or_else(|| self.compute(Opcode::And, [a, b]))
    }

    /// A shift reads only five bits of its count.
    fn shift_count(&self, count: Lanes) -> Lanes {
        let masked = self.machine.operands_of(op(Opcode::And), count);
        masked.filter(|[_, mask]| mask.is_all(31)).map_or(count, |[count, _]| count)
    }

    fn shift_left(&mut self, a: Lanes, counts: Lanes) -> Lanes {
        let placed = self.field(Opcode::Bfi, a.mask(), |context, lane| {
            let (whole, mask) = context.with_constant(Opcode::And, a[lane])?;
            Field::new(mask, counts[lane].bits()?, whole)
        });
        placed.unwrap_or_else(|| self.compute(Opcode::IShl, [a, counts]))
    }

    fn shift_right(&mut self, a: Lanes, counts: Lanes) -> Lanes {
        let extracted = self.field(Opcode::UBfe, a.mask(), |context, lane| {
            let (whole, mask) = context.with_constant(Opcode::And, a[lane])?;
            let count = counts[lane].bits()?;
            Field::new(mask.wrapping_shr(count), count, whole)
        });
        extracted.unwrap_or_else(|| self.compute(Opcode::UShr, [a, counts]))
    }

    fn divide(&mut self, a: Lanes, b: Lanes, remainder: bool) -> Lanes {
        match exponents(b) {
            Some(_) if remainder => self.and(a, b.map(|power| Source::immediate(power.id - 1))),
            Some(counts) => self.shift_right(a, counts),
            None if remainder => self.machine.lanewise(lanewise(Opcode::UDiv).with(Traits::SECOND), &[a, b]),
            None => self.compute(Opcode::UDiv, [a, b]),
        }
    }

    fn divide_signed(&mut self, a: Lanes, b: Lanes, remainder: bool) -> Lanes {
        let may_be_negative =
            |lanes: Lanes| lanes.sources().any(|source| self.possible_bits(source, TRACED) & SIGN != 0);
        let [a_has_sign, b_has_sign] = [a, b].map(may_be_negative);
        let [dividend, divisor] = [(a, a_has_sign), (b, b_has_sign)].map(|(lanes, has_sign)| match has_sign {
            true if lanes.is_immediate() => lanes.map(|it| Source::immediate(it.id.cast_signed().unsigned_abs())),
            true => self.compute(Opcode::IMax, [lanes, negated(lanes)]),
            false => lanes,
        });
        let magnitude = self.divide(dividend, divisor, remainder);
        let signs = match (a_has_sign, b_has_sign && !remainder) {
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
            lanes = Lanes::from_fn(Mask::first(count.div_ceil(2)), |lane| {
                if half.has(lane) { combined[lane] } else { lanes[lane] }
            });
        }
        lanes
    }
}
