//! Shifts, masks and sums that make or take a field of bits become one `bfi` or `ubfe`, from Shader Model 5 on. To see
//! that, and to drop masks that do nothing, this works out which bits a value can have.

use dxshade_base::Mask;
use dxshade_machine::{File, Lanes, Source};

use super::integers::in_every_lane;
use super::selection::{Context, lanewise, op};
use crate::opcode::V5_0;
use crate::{Kind, Opcode};

/// How many instructions back the bits of a value are traced.
const TRACED: u8 = 4;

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

    /// Those of a `bfi` into zero. `ubfe` takes the first three, and moves the field down from `offset` instead.
    fn operands(self) -> [Source; 4] {
        [Source::immediate(self.width), Source::immediate(self.offset), self.source, Source::immediate(0)]
    }
}

impl Context<'_> {
    /// The bits that a value may have set.
    pub(super) fn possible_bits(&self, source: Source) -> u32 {
        self.trace_bits(source, TRACED)
    }

    fn trace_bits(&self, source: Source, depth: u8) -> u32 {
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
        let bits = |index: usize| self.trace_bits(operands[index], depth - 1);
        match (opcode, operands[0].bits(), operands[1].bits()) {
            (And, ..) => bits(0) & bits(1),
            (Or | Xor, ..) => bits(0) | bits(1),
            (MovC, ..) => bits(1) | bits(2),
            (UMin, ..) => up_to(bits(0).min(bits(1))),
            (IAdd, ..) => {
                let [a, b] = [bits(0), bits(1)];
                // A sum is no more than that of the bounds, and keeps the low zeros that both terms have.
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

    /// `a | b` as a `bfi`, if one is a field where the other has no bits.
    pub(super) fn insert(&mut self, a: Lanes, b: Lanes) -> Option<Lanes> {
        if !self.has_model(V5_0) || self.is_only_an_index(b) {
            return None;
        }
        let insertion = |base: Source, inserted: Source| {
            let field = self.as_field(inserted)?;
            let mut operands = field.operands();
            // `bfi` clears the field by itself.
            let cleared = self.with_constant(Opcode::And, base).filter(|&(_, kept)| kept == !field.mask());
            operands[3] = cleared.map_or(base, |(whole, _)| whole);
            (base.modifiers.is_empty() && self.possible_bits(base) & field.mask() == 0).then_some(operands)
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
                let unused = self.possible_bits(whole).leading_zeros().clamp(count, 31);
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
        let operands = in_every_lane(lanes, |lane| Some(find(self, lane)?.operands()));
        let operands = operands.filter(|operands| self.has_model(V5_0) && operands[2].is_uniform())?;
        Some(self.machine.lanewise(lanewise(opcode), &operands[..opcode.row().operands.len() - 1]))
    }

    /// `(x >> n) & mask` is a `ubfe`, and `(x << n) & mask` a `bfi`.
    pub(super) fn and(&mut self, a: Lanes, b: Lanes) -> Lanes {
        if !b.is_immediate() {
            return self.compute(Opcode::And, [a, b]);
        }
        if a.mask().lanes().all(|lane| self.possible_bits(a[lane]) & !b[lane].id == 0) {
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
    pub(super) fn shift_count(&self, count: Lanes) -> Lanes {
        let masked = self.machine.operands_of(op(Opcode::And), count);
        masked.filter(|[_, mask]| mask.is_all(31)).map_or(count, |[count, _]| count)
    }

    /// `(x & mask) << n` is a `bfi`.
    pub(super) fn shift_left(&mut self, a: Lanes, counts: Lanes) -> Lanes {
        let placed = self.field(Opcode::Bfi, a.mask(), |context, lane| {
            let (whole, mask) = context.with_constant(Opcode::And, a[lane])?;
            Field::new(mask, counts[lane].bits()?, whole)
        });
        placed.unwrap_or_else(|| self.compute(Opcode::IShl, [a, counts]))
    }

    /// `(x & mask) >> n` is a `ubfe`.
    pub(super) fn shift_right(&mut self, a: Lanes, counts: Lanes) -> Lanes {
        let extracted = self.field(Opcode::UBfe, a.mask(), |context, lane| {
            let (whole, mask) = context.with_constant(Opcode::And, a[lane])?;
            let count = counts[lane].bits()?;
            Field::new(mask.wrapping_shr(count), count, whole)
        });
        extracted.unwrap_or_else(|| self.compute(Opcode::UShr, [a, counts]))
    }
}
