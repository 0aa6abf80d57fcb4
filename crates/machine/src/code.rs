//! Instructions, and the arenas that hold them.

use std::ops::Range;

use dxshade_base::{IndexVec, Mask, Swizzle, index_type};

use crate::{File, Fixed, FixedId, Lanes, Op, Operation, Purpose, Rules, Source, Temp, Traits};

index_type!(pub(crate) struct InstId, "i");

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub operation: Operation,
    /// The results that are wanted; of a lanewise write, its lanes. In allocated code, the lanes of `destination`.
    pub lanes: Mask,
    /// Those of `lanes` that take the opcode's [second](Traits::SECOND) result.
    pub second: Mask,
    /// In allocated code, which result each lane of `destination` takes. A lanewise instruction needs none: the lanes
    /// of its operands have been moved to match.
    pub result_order: Swizzle,
    /// In allocated code, the register that it writes, if any.
    pub destination: Source,
    /// One more result, in a register of its own: whether the memory that it read was resident.
    pub status: Temp,
    /// The [`place`](dxshade_ir::Inst::place) of what it was selected for.
    pub place: u32,
    /// The temp that each lane computes, or [`Temp::NONE`].
    pub(crate) results: [Temp; 4],
    /// Where its operands are in [`Code::pool`].
    pub(crate) first_operand: u32,
    pub(crate) operand_count: u8,
    /// The number of its block. Blocks are numbered in order.
    pub(crate) block: u32,
    /// The number of the innermost part in which it stands.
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

    /// That of its lowest lane.
    #[inline]
    pub(crate) fn first_result(&self) -> Temp {
        self.result(self.lanes.lowest())
    }

    #[inline]
    pub(crate) fn results_and_status(&self) -> impl Iterator<Item = Temp> + use<> {
        let [x, y, z, w] = self.results;
        [x, y, z, w, self.status].into_iter().filter(|temp| temp.is_some())
    }

    #[inline]
    pub(crate) fn is_copy(&self) -> bool {
        matches!(self.op(), Op::Copy(_))
    }

    #[inline]
    pub(crate) fn site(&self) -> Site {
        Site { block: self.block, part: self.part, place: self.place }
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
    /// The instruction that computes it.
    pub(crate) def: InstId,
    /// Which of that instruction's results it is.
    pub(crate) lane: u8,
    /// The lane in which it must be allocated.
    pub(crate) pin: Option<u8>,
    /// How many lanes of operands read it. Exact after pruning.
    pub(crate) uses: u32,
    /// Of the result of a copy into a variable, that variable, whose lane it shares. Of any other temp, itself.
    pub(crate) variable: Temp,
    /// A linked list, from a phi through the results of all copies into it.
    pub(crate) next_incoming: Temp,
    /// Where a [delivery](Code::is_delivery) takes it, if one does. Known from `gather` on.
    pub(crate) copied_to: Temp,
    /// Of a variable that stands for a lane of an output, that register.
    pub(crate) output: Option<FixedId>,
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
    /// Every instruction that was ever made. Passes move and drop them by changing `order` alone.
    pub(crate) insts: IndexVec<InstId, Inst>,
    /// The instructions that run, in order.
    pub(crate) order: Vec<InstId>,
    /// The order before a pass that rebuilds it.
    spare_order: Vec<InstId>,
    /// The operands of all instructions.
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
        // The first is `Temp::NONE`.
        self.new_temp();
    }

    /// A temp that no instruction defines yet.
    #[inline]
    pub(crate) fn new_temp(&mut self) -> Temp {
        self.add_temp(InstId(0), 0, None)
    }

    #[inline]
    fn add_temp(&mut self, def: InstId, lane: u8, pin: Option<u8>) -> Temp {
        self.temps.add(TempInfo {
            def,
            lane,
            pin,
            uses: 0,
            variable: self.temps.next_index(),
            next_incoming: Temp::NONE,
            copied_to: Temp::NONE,
            output: None,
        })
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
            result_order: Swizzle::IDENTITY,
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

    /// Makes a temp the result of one lane of an instruction.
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

    /// The instructions that run.
    #[inline]
    pub(crate) fn in_order(&self) -> impl ExactSizeIterator<Item = &Inst> + DoubleEndedIterator {
        self.order.iter().map(|&id| &self.insts[id])
    }

    /// The instruction at a position of the order.
    #[inline]
    pub(crate) fn at(&self, position: usize) -> &Inst {
        &self.insts[self.order[position]]
    }

    /// What a copy or a move reads.
    #[inline]
    pub(crate) fn copied(&self, copy: &Inst) -> &Lanes {
        &self.pool[copy.first_operand as usize]
    }

    /// Whether it is a copy into given lanes: of a variable, or of a pinned register if the format treats that alike.
    /// Such a copy is saved if its value is computed there in the first place.
    #[inline]
    pub(crate) fn is_delivery(&self, inst: &Inst) -> bool {
        let Op::Copy(purpose) = inst.op() else { return false };
        purpose != Purpose::Operand || self.rules.pins_like_outputs && inst.is(Traits::PINNED)
    }

    /// The output register to which a temp is copied, if nothing else reads the temp.
    #[inline]
    pub(crate) fn sole_output(&self, temp: Temp) -> Option<FixedId> {
        let info = &self.temps[temp];
        self.temps[info.copied_to].output.filter(|_| info.uses == 1)
    }

    /// The instruction that computes a temp.
    #[inline]
    pub(crate) fn def(&self, temp: Temp) -> &Inst {
        &self.insts[self.temps[temp].def]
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

    /// Empties the order, and calls `visit` for each instruction that was in it, to push back what is to stay.
    #[inline]
    pub(crate) fn rebuild(&mut self, mut visit: impl FnMut(&mut Self, InstId)) {
        let mut old = std::mem::replace(&mut self.order, std::mem::take(&mut self.spare_order));
        old.drain(..).for_each(|id| visit(self, id));
        self.spare_order = old;
    }
}
