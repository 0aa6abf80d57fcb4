//! Instructions, and the arenas that hold them.

use std::ops::Range;

use dxshade_base::{IndexVec, Mask, Swizzle, index_type};

use crate::{File, Fixed, FixedId, Lanes, Rules, Source, Temp};

index_type!(pub(crate) struct InstId, "i");

/// The operations that every format has, and that the passes know. All others are the target's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// Moves a float through modifiers or saturation.
    Mov,
    /// Moves bits. Coalescing removes most.
    Copy(Purpose),
    Add,
    Mul,
    Mad,
    /// Of as many lanes as its operands have.
    Dot,
    /// An opcode of the target.
    Other(u8),

    If,
    Else,
    EndIf,
    Loop,
    EndLoop,
    Switch,
    /// Its `control` is the label.
    Case,
    Default,
    EndSwitch,
    /// In allocated code it may have a condition, as may the next two.
    Break,
    Continue,
    Return,

    /// Defines the temps that several edges write. Allocated code has none, nor of the next.
    Phi,
    /// Keeps what copies have put in phis or outputs until control leaves.
    Keep,
}

impl Op {
    pub(crate) const NUMBERS: usize = 260;

    /// Tells computations apart, for tables.
    #[inline]
    pub(crate) fn number(self) -> usize {
        match self {
            Self::Other(number) => usize::from(number) + 4,
            Self::Add => 1,
            Self::Mul => 2,
            Self::Mad => 3,
            _ => 0,
        }
    }

    #[inline]
    pub fn is_flow(self) -> bool {
        use Op::*;
        self.is_exit() || matches!(self, If | Else | EndIf | Loop | EndLoop | Switch | Case | Default | EndSwitch)
    }

    #[inline]
    pub fn is_exit(self) -> bool {
        matches!(self, Self::Break | Self::Continue | Self::Return)
    }
}

/// Why a copy was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// To bring an operand's lanes where its instruction needs them, or a loop's phi to its readers.
    Operand,
    /// Into a phi after a region.
    Join,
    /// Into a loop's phi, for the next iteration.
    Repeat,
    /// Into a loop's phi, for the first.
    Enter,
    Output,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u16 {
        /// Each lane of the result depends on the same lane of the operands alone. So it can be split, and unless it
        /// is `UNPACKED`, packed with its like.
        const LANEWISE = 1;
        /// Never gains lanes.
        const UNPACKED = 1 << 1;
        /// Its first two operands can change places.
        const COMMUTES = 1 << 2;
        const CAN_SATURATE = 1 << 3;
        /// Depends on memory or on neighbouring pixels, so it stays on its side of whatever `WRITES`.
        const READS = 1 << 4;
        /// Is never dropped or moved.
        const WRITES = 1 << 5;
        /// Leaves all outputs undefined.
        const CLEARS_OUTPUTS = 1 << 6;
        /// Result `n` must be in lane `n` of a temporary register.
        const PINNED = 1 << 7;
        const SATURATED = 1 << 8;
        const PRECISE = 1 << 9;
        /// Its condition holds when the operand is zero.
        const ON_ZERO = 1 << 10;
        /// Takes the second of the two things that the opcode computes, as the cosine of `sincos`.
        const SECOND = 1 << 11;
        /// Can do without a destination, if nothing reads its result.
        const OPTIONAL_RESULT = 1 << 12;
        /// Its result may be kept at minimum precision. In allocated code, it is.
        const RELAXED = 1 << 13;
        /// Can read any operand at minimum precision, as all of the machine's own arithmetic can.
        const CONVERTS = 1 << 14;
        /// Is best not written to the register of its first or its last operand.
        const APART = 1 << 15;
    }
}

/// What an instruction does, apart from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub op: Op,
    pub traits: Traits,
    /// Whatever else the target needs in order to encode it.
    pub control: u32,
}

impl Operation {
    const ARITHMETIC: Traits = Traits::LANEWISE.union(Traits::CAN_SATURATE);
    pub const MOV: Self = Self::new(Op::Mov, Self::ARITHMETIC);
    pub const ADD: Self = Self::new(Op::Add, Self::ARITHMETIC.union(Traits::COMMUTES));
    pub const MUL: Self = Self { op: Op::Mul, ..Self::ADD };
    pub const MAD: Self = Self { op: Op::Mad, ..Self::ADD };
    pub const DOT: Self = Self::new(Op::Dot, Traits::CAN_SATURATE);

    #[inline]
    pub const fn new(op: Op, traits: Traits) -> Self {
        Self { op, traits, control: 0 }
    }

    #[inline]
    pub const fn with(self, traits: Traits) -> Self {
        Self { traits: self.traits.union(traits), ..self }
    }

    /// Whether it has any of these traits.
    #[inline]
    pub const fn is(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    pub(crate) const fn copy(purpose: Purpose) -> Self {
        Self::new(Op::Copy(purpose), Traits::LANEWISE.union(Traits::UNPACKED))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub operation: Operation,
    /// The results that are wanted; of a lanewise write, its lanes. In allocated code, the lanes of `destination`.
    pub lanes: Mask,
    /// Those of `lanes` that take the opcode's [second](Traits::SECOND) result.
    pub second: Mask,
    /// In allocated code, which result each lane of `destination` takes. A lanewise instruction needs none: the lanes
    /// of its operands have been moved to match.
    pub order: Swizzle,
    /// In allocated code, the register that it writes, if any.
    pub destination: Source,
    /// One more result, in a register of its own.
    pub status: Temp,
    /// The [`place`](dxshade_ir::Inst::place) of what it was selected for.
    pub place: u32,
    pub(crate) results: [Temp; 4],
    pub(crate) first_operand: u32,
    pub(crate) operand_count: u8,
    /// Numbers the stretch of straight code in which it stands. Flow instructions end one.
    pub(crate) block: u32,
    /// Numbers the function, the body of a loop or the part of a branch in which it stands.
    pub(crate) part: u32,
}

impl Inst {
    #[inline]
    pub fn op(&self) -> Op {
        self.operation.op
    }

    /// Whether it has any of these traits.
    #[inline]
    pub fn is(&self, traits: Traits) -> bool {
        self.operation.is(traits)
    }

    #[inline]
    pub(crate) fn result(&self, lane: u8) -> Temp {
        self.results[usize::from(lane & 3)]
    }

    /// With the status. Those that it lacks are [`Temp::NONE`].
    #[inline]
    pub(crate) fn all_results(&self) -> [Temp; 5] {
        let [x, y, z, w] = self.results;
        [x, y, z, w, self.status]
    }

    /// Without the status.
    #[inline]
    pub(crate) fn results(&self) -> impl Iterator<Item = Temp> + Clone + use<> {
        self.results.into_iter().filter(|temp| temp.is_some())
    }

    #[inline]
    pub(crate) fn operand_range(&self) -> Range<usize> {
        self.first_operand as usize..self.first_operand as usize + usize::from(self.operand_count)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TempInfo {
    pub(crate) def: InstId,
    /// Which of that instruction's results it is.
    pub(crate) lane: u8,
    /// The lane in which it must be allocated.
    pub(crate) pin: Option<u8>,
    /// How many lanes of operands read it. Exact after pruning.
    pub(crate) uses: u32,
    /// Of a copy into a phi or an output, that phi or output. Any other temp is its own.
    pub(crate) variable: Temp,
    /// Chains a phi to the copies into it.
    pub(crate) next_edge: Temp,
    /// The phi or output that it is copied into, if any.
    pub(crate) destiny: Temp,
    /// The register that it is a lane of, if it stands for an output.
    pub(crate) home: Option<FixedId>,
}

/// Where an instruction stands: see [`Inst`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Site {
    pub(crate) block: u32,
    pub(crate) part: u32,
    pub(crate) place: u32,
}

/// One function.
#[derive(Clone, Default)]
pub(crate) struct Code {
    pub(crate) rules: Rules,
    pub(crate) insts: IndexVec<InstId, Inst>,
    /// The instructions that run, in order.
    pub(crate) order: Vec<InstId>,
    /// The order before a pass that rebuilds it.
    spare_order: Vec<InstId>,
    pub(crate) pool: Vec<Lanes>,
    pub(crate) temps: IndexVec<Temp, TempInfo>,
    pub(crate) fixed: IndexVec<FixedId, Fixed>,
    /// Whether any of those has a relative index.
    pub(crate) has_indices: bool,
}

impl Code {
    pub(crate) fn clear(&mut self) {
        self.insts.clear();
        self.order.clear();
        self.pool.clear();
        self.temps.clear();
        self.fixed.clear();
        self.has_indices = false;
        self.new_temp();
    }

    /// A temp that no instruction defines yet.
    #[inline]
    pub(crate) fn new_temp(&mut self) -> Temp {
        self.add_temp(InstId(0), 0, None)
    }

    #[inline]
    fn add_temp(&mut self, def: InstId, lane: u8, pin: Option<u8>) -> Temp {
        let (variable, none) = (self.temps.next_index(), Temp::NONE);
        self.temps.add(TempInfo { def, lane, pin, uses: 0, variable, next_edge: none, destiny: none, home: None })
    }

    /// An instruction with a new temp for each lane in `results`. It is not yet in the order.
    #[inline]
    pub(crate) fn add(&mut self, operation: Operation, results: Mask, operands: &[Lanes], at: Site) -> InstId {
        let (id, mut temps) = (self.insts.next_index(), [Temp::NONE; 4]);
        for lane in results.lanes() {
            temps[usize::from(lane)] = self.add_temp(id, lane, operation.is(Traits::PINNED).then_some(lane));
        }
        self.insts.push(Inst {
            operation,
            lanes: results,
            second: Mask::NONE,
            order: Swizzle::IDENTITY,
            destination: Source::NONE,
            status: Temp::NONE,
            results: temps,
            first_operand: self.pool.len() as u32,
            operand_count: operands.len() as u8,
            block: at.block,
            part: at.part,
            place: at.place,
        });
        self.pool.extend_from_slice(operands);
        id
    }

    #[inline]
    pub(crate) fn define(&mut self, id: InstId, lane: u8, temp: Temp) {
        self.insts[id].results[usize::from(lane & 3)] = temp;
        (self.temps[temp].def, self.temps[temp].lane) = (id, lane);
    }

    /// Gives an instruction one more result.
    pub(crate) fn add_lane(&mut self, id: InstId, lane: u8, temp: Temp, is_second: bool) {
        self.define(id, lane, temp);
        self.insts[id].lanes |= Mask::lane(lane);
        self.insts[id].second |= if is_second { Mask::lane(lane) } else { Mask::NONE };
    }

    #[inline]
    pub(crate) fn operands(&self, inst: &Inst) -> &[Lanes] {
        &self.pool[inst.operand_range()]
    }

    #[inline]
    pub(crate) fn results(&self, id: InstId) -> Lanes {
        Lanes(self.insts[id].results.map(Source::from))
    }

    /// Whether it is a copy into a phi, an output or the like, which is saved if its value is computed there.
    #[inline]
    pub(crate) fn delivers(&self, inst: &Inst) -> bool {
        let Op::Copy(purpose) = inst.op() else { return false };
        purpose != Purpose::Operand || self.rules.pins_like_outputs && inst.is(Traits::PINNED)
    }

    /// The instruction that computes a source, and in which lane.
    #[inline]
    pub(crate) fn definition(&self, source: Source) -> Option<(&Inst, u8)> {
        let info = &self.temps[source.temp()?];
        Some((&self.insts[info.def], info.lane))
    }

    /// The temps that reading a source reads: itself, or the indices of its register.
    #[inline]
    pub(crate) fn for_each_temp(&self, source: Source, visit: &mut impl FnMut(Temp)) {
        if source.file == File::Temp {
            visit(Temp(source.id));
        } else if self.has_indices && source.file == File::Fixed {
            self.for_each_index(FixedId(source.id), visit);
        }
    }

    #[inline(never)]
    fn for_each_index(&self, register: FixedId, visit: &mut dyn FnMut(Temp)) {
        self.fixed[register].relative.into_iter().filter(|temp| temp.is_some()).for_each(visit);
    }

    #[inline]
    pub(crate) fn for_each_read(&self, inst: &Inst, mut visit: impl FnMut(Temp)) {
        for operand in self.operands(inst) {
            operand.0.iter().for_each(|&source| self.for_each_temp(source, &mut visit));
        }
    }

    /// Drops the other lanes of an instruction's results, and of a lanewise one's operands.
    pub(crate) fn keep_lanes(&mut self, id: InstId, kept: Mask) {
        let inst = &mut self.insts[id];
        for lane in (inst.lanes & !kept).lanes() {
            inst.results[usize::from(lane)] = Temp::NONE;
            if inst.is(Traits::LANEWISE) {
                self.pool[inst.operand_range()].iter_mut().for_each(|operand| operand[lane] = Source::NONE);
            }
        }
        inst.lanes &= kept;
        inst.second &= kept;
    }

    /// Empties the order, and calls `visit` for each instruction that was in it.
    #[inline]
    pub(crate) fn rebuild(&mut self, mut visit: impl FnMut(&mut Self, InstId)) {
        let mut old = std::mem::replace(&mut self.order, std::mem::take(&mut self.spare_order));
        old.drain(..).for_each(|id| visit(self, id));
        self.spare_order = old;
    }
}
