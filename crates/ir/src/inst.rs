//! One instruction, and the two ways to name what it computes: whole, or a lane at a time.

use dxshade_base::{Mask, Swizzle, index_type};

use crate::{AtomicOp, Barrier, Builtin, ElementId, Hint, Op, ParameterId, ResourceId, Type, VariableId};

index_type! {
    /// An instruction, and its result.
    pub struct Value, "%"
}

impl Value {
    /// A missing operand. Instruction 0 is always a `nop`, so this needs no special case.
    pub const NONE: Self = Self(0);

    #[inline]
    pub const fn is_some(self) -> bool {
        self.0 != 0
    }

    #[inline]
    pub const fn lane(self, lane: u8) -> Lane {
        Lane(self.0 << 2 | lane as u32 & 3)
    }

    /// For a phi of `landing`, which entry of each exit's list feeds it.
    #[inline]
    pub const fn position_after(self, landing: Self) -> usize {
        (self.0 - landing.0 - 1) as usize
    }

    /// Its first four lanes, whether or not it has so many.
    #[inline]
    pub const fn lanes(self) -> [Lane; 4] {
        [self.lane(0), self.lane(1), self.lane(2), self.lane(3)]
    }

    /// Its lanes, in order, at the positions in `mask`, and its first lane at the others.
    #[inline]
    pub fn spread(self, mask: Mask) -> [Lane; 4] {
        WIDE_MASKS[usize::from(mask.bits() & 15)].ranks.map(|rank| Lane(self.0 << 2 | rank))
    }
}

/// A mask in words, so that four lanes are handled at once and without a branch.
#[derive(Clone, Copy)]
#[repr(align(16))]
struct WideMask {
    ranks: [u32; 4],
    /// All ones for each lane that it has.
    lanes: [u32; 4],
}

static WIDE_MASKS: [WideMask; 16] = {
    let mut masks = [WideMask { ranks: [0; 4], lanes: [0; 4] }; 16];
    let mut entry = 0;
    while entry < 16 * 4 {
        let (mask, lane) = (Mask::new(entry as u8 / 4), entry % 4);
        masks[entry / 4].ranks[lane] = mask.ranks()[lane] as u32;
        masks[entry / 4].lanes[lane] = if mask.has(lane as u8) { !0 } else { 0 };
        entry += 1;
    }
    masks
};

impl Default for Value {
    fn default() -> Self {
        Self::NONE
    }
}

/// One lane of a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lane(u32);

impl Lane {
    /// A lane that nothing has written. It reads as 0.
    pub const UNDEFINED: Self = Self(0);

    #[inline]
    pub const fn value(self) -> Value {
        Value(self.0 >> 2)
    }

    /// If all four are lanes of one value, their positions as a swizzle.
    #[inline(always)]
    pub(crate) fn swizzle_of_one_value(lanes: [Self; 4]) -> Option<u8> {
        let [x, y, z, w] = lanes.map(|lane| lane.0 ^ lanes[0].0 & !3);
        (y | z | w < 4).then(|| (x + 4 * y + 16 * z + 64 * w) as u8)
    }

    /// `new` at the positions in `mask`, and `old` at the others.
    #[inline(always)]
    pub(crate) fn blend(mask: Mask, new: [Self; 4], old: [Self; 4]) -> [Self; 4] {
        let taken = &WIDE_MASKS[usize::from(mask.bits() & 15)].lanes;
        std::array::from_fn(|lane| Self(new[lane].0 & taken[lane] | old[lane].0 & !taken[lane]))
    }

    #[inline]
    pub const fn position(self) -> u8 {
        self.0 as u8 & 3
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u8 {
        /// May not be fused, split or reordered.
        const PRECISE = 1;
        /// May be computed at 16 bits.
        const RELAXED = 2;
        /// A handle whose index may differ between the invocations of a draw.
        const NON_UNIFORM = 4;
        /// A read whose residency is asked for.
        const FEEDBACK = 8;
        /// A `const`, or a `compose` of them. It is visible everywhere.
        const CONSTANT = 16;
        /// A marker whose part the builder is still filling.
        const OPEN = 32;
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub(crate) operand_count: u8,
    /// With `id`, the instruction's [`Immediate`](crate::Immediate).
    pub aux: u8,
    pub flags: Flags,
    pub id: u16,
    /// Operands come first. A list keeps its start and length in the last two slots, and a constant its bits in the
    /// first two. Markers and exits keep the links of their region after their operand.
    pub(crate) slots: [u32; 4],
    /// The marker that begins the part in which it stands. A region's own markers stand in the part around it.
    pub scope: Value,
    /// Where in the input it came from: a byte offset, or whatever the front end can turn into a line.
    pub place: u32,
}

const _: () = assert!(size_of::<Inst>() == 32);

impl Inst {
    #[inline]
    pub const fn new<const N: usize>(op: Op, ty: Type, operands: [Value; N]) -> Self {
        let mut slots = [0; 4];
        let mut index = 0;
        while index < N {
            slots[index] = operands[index].0;
            index += 1;
        }
        Self {
            op,
            ty,
            operand_count: N as u8,
            aux: 0,
            flags: Flags::empty(),
            id: 0,
            slots,
            scope: Value::NONE,
            place: 0,
        }
    }

    #[inline]
    pub const fn with_aux(self, aux: u8) -> Self {
        Self { aux, ..self }
    }

    /// The interface refuses more entries than `id` can number.
    #[inline]
    pub const fn with_id(self, id: u32) -> Self {
        Self { id: id as u16, ..self }
    }

    #[inline]
    pub const fn with_flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    #[inline]
    pub const fn operand(&self, index: usize) -> Value {
        Value(self.slots[index])
    }

    /// The operands, without the list.
    #[inline]
    pub fn operands(&self) -> impl ExactSizeIterator<Item = Value> + Clone + use<> {
        self.slots.into_iter().take(self.operand_count.into()).map(Value)
    }

    /// The operands of an operation that has no list, and [`Value::NONE`] after the last.
    #[inline]
    pub fn padded_operands(&self) -> [Value; 4] {
        self.slots.map(Value)
    }

    #[inline]
    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        for slot in self.slots.iter_mut().take(self.operand_count.into()) {
            *slot = map(Value(*slot)).0;
        }
    }

    #[inline]
    pub(crate) const fn list_range(&self) -> std::ops::Range<usize> {
        self.slots[2] as usize..self.slots[2] as usize + self.slots[3] as usize
    }

    #[inline]
    pub(crate) const fn set_list_range(&mut self, range: std::ops::Range<usize>) {
        self.slots[2] = range.start as u32;
        self.slots[3] = (range.end - range.start) as u32;
    }

    #[inline]
    pub const fn is_constant(&self) -> bool {
        self.flags.contains(Flags::CONSTANT)
    }

    /// The bits of a `const`.
    #[inline]
    pub const fn bits(&self) -> u64 {
        self.slots[0] as u64 | (self.slots[1] as u64) << 32
    }

    /// What lane `position` of a `compose` is.
    #[inline]
    pub const fn source(&self, position: u8) -> Lane {
        self.operand(position as usize & 3).lane(Swizzle(self.aux).lane(position))
    }

    /// The marker that follows this one in its region.
    #[inline]
    pub const fn next_marker(&self) -> Value {
        Value(self.slots[1])
    }

    /// For an `end`, the last exit that names its region.
    #[inline]
    pub(crate) const fn last_exit(&self) -> Value {
        Value(self.slots[2])
    }

    /// For an exit, the one before it that names the same region.
    #[inline]
    pub(crate) const fn earlier_exit(&self) -> Value {
        Value(self.slots[1])
    }

    #[inline]
    pub const fn element(&self) -> ElementId {
        ElementId(self.id as u32)
    }

    #[inline]
    pub const fn resource(&self) -> ResourceId {
        ResourceId(self.id as u32)
    }

    #[inline]
    pub const fn variable(&self) -> VariableId {
        VariableId(self.id as u32)
    }

    #[inline]
    pub const fn parameter(&self) -> ParameterId {
        ParameterId(self.id as u32)
    }

    #[inline]
    pub const fn mask(&self) -> Mask {
        Mask::new(self.aux)
    }

    pub const fn builtin(&self) -> Builtin {
        Builtin::ALL[self.aux as usize]
    }

    pub const fn atomic(&self) -> AtomicOp {
        AtomicOp::ALL[self.aux as usize]
    }

    pub const fn hint(&self) -> Hint {
        Hint::ALL[self.aux as usize]
    }

    pub const fn barrier(&self) -> Barrier {
        Barrier::from_bits_retain(self.aux)
    }

    /// Everything but the slots that tells one computation from another.
    #[inline]
    pub(crate) const fn header(&self) -> u64 {
        let [low, high] = self.id.to_le_bytes();
        let Self { op, ty, operand_count, aux, flags, .. } = *self;
        u64::from_le_bytes([op as u8, ty.scalar as u8, ty.lanes, operand_count, aux, flags.bits(), low, high])
    }
}

/// The list of a sampling operation. What does not apply is [`Value::NONE`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Sampling {
    /// With the layer last.
    pub coordinates: Value,
    /// In texels. Only `gather` takes one that is not constant.
    pub offset: Value,
    /// The bias of `sample`, or the level of `sample_level`.
    pub level: Value,
    pub gradient_x: Value,
    pub gradient_y: Value,
    /// What texels are compared with.
    pub reference: Value,
    pub min_level: Value,
}

impl Sampling {
    pub(crate) fn to_list(self) -> [Value; 7] {
        [self.coordinates, self.offset, self.level, self.gradient_x, self.gradient_y, self.reference, self.min_level]
    }

    pub(crate) fn from_list(list: &[Value]) -> Self {
        let [coordinates, offset, level, gradient_x, gradient_y, reference, min_level] =
            std::array::from_fn(|n| list[n]);
        Self { coordinates, offset, level, gradient_x, gradient_y, reference, min_level }
    }
}
