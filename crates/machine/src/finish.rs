//! Writes the registers into the code, and takes the savings that only show then: copies that go nowhere, neighbours
//! that happen to use the same registers, and branches that have become empty.

use dxshade_base::{IndexVec, Mask, Swizzle};

use crate::code::{Code, InstId};
use crate::{File, FixedId, Inst, Lanes, Op, Operation, Purpose, Source, Temp, Traits};

/// How far back an instruction looks for one to merge with.
const WINDOW: usize = 8;

type Locations = IndexVec<Temp, Source>;

impl Code {
    pub(crate) fn finish(&mut self, locations: &Locations) {
        self.rebuild(|code, id| match code.insts[id].op() {
            Op::Phi | Op::Keep => {}
            op => {
                code.locate(id, locations);
                if op.is_flow() {
                    code.append_flow(id);
                } else if !code.insts[id].is(Traits::LANEWISE) || !code.absorbs(id, locations) {
                    code.order.push(id);
                }
            }
        });
    }

    fn locate(&mut self, id: InstId, locations: &Locations) {
        let inst = &mut self.insts[id];
        let operands = &mut self.pool[inst.operand_range()];
        for operand in operands.iter_mut() {
            for source in &mut operand.0 {
                if source.file == File::Temp {
                    *source = Source { modifiers: source.modifiers, ..locations[Temp(source.id)] };
                }
            }
        }
        if inst.results == [Temp::NONE; 4] {
            return;
        }
        let mut order = [inst.order.lane(inst.lanes.lowest()); 4];
        let mut lanes = Mask::NONE;
        let mut second = Mask::NONE;
        let is_copy = matches!(inst.op(), Op::Copy(_));
        for from in inst.lanes.lanes() {
            let to = locations[inst.result(from)];
            inst.destination = to;
            if !is_copy || operands[0][from] != to {
                order[usize::from(to.lane)] = inst.order.lane(from);
                lanes |= Mask::lane(to.lane);
                second |= if inst.second.has(from) { Mask::lane(to.lane) } else { Mask::NONE };
            }
        }
        inst.order = Swizzle::new(order);
        inst.lanes = lanes;
        inst.second = second;
        if inst.is(Traits::LANEWISE) {
            operands.iter_mut().for_each(|operand| *operand = operand.swizzled(inst.order, lanes));
            inst.order = Swizzle::IDENTITY;
        }
        if is_copy {
            inst.operation = Operation::new(Op::Copy(Purpose::Operand), Traits::LANEWISE);
        }
    }

    /// Whether a lanewise instruction has nothing left to do, or has been merged into a recent one.
    fn absorbs(&mut self, id: InstId, locations: &Locations) -> bool {
        let inst = self.insts[id];
        if inst.lanes.is_empty()
            || inst.lanes == Mask::ALL
            || inst.is(Traits::UNPACKED | Traits::WRITES | Traits::READS)
        {
            return inst.lanes.is_empty();
        }
        let recent = || self.order.iter().rev().take(WINDOW).map(|&id| &self.insts[id]);
        let Some(distance) = recent().position(|other| self.are_alike(&inst, other)) else { return false };
        let host = self.order[self.order.len() - 1 - distance];
        let can_pass = |other: &Inst| {
            !other.op().is_flow()
                && !other.is(Traits::CLEARS_OUTPUTS)
                && !other.status.is_some()
                && !self.reads_result(other, &inst, locations)
                && !self.reads_result(&inst, other, locations)
                && (!other.destination.shares_register(inst.destination) || (other.lanes & inst.lanes).is_empty())
        };
        if !recent().take(distance).all(can_pass) || self.reads_result(&inst, &self.insts[host], locations) {
            return false;
        }
        for (from, to) in inst.operand_range().zip(self.insts[host].operand_range()) {
            inst.lanes.lanes().for_each(|lane| self.pool[to][lane] = self.pool[from][lane]);
        }
        self.insts[host].lanes |= inst.lanes;
        self.insts[host].second |= inst.second;
        true
    }

    #[inline]
    fn are_alike(&self, inst: &Inst, other: &Inst) -> bool {
        let is_same_register = |(a, b): (&Lanes, &Lanes)| {
            let (a, b) = (a.first(), b.first());
            a.goes_with(b) && (a.file == File::Immediate || a.id == b.id)
        };
        (other.lanes & inst.lanes).is_empty()
            && other.destination.shares_register(inst.destination)
            && other.operation == inst.operation
            && self.operands(inst).iter().zip(self.operands(other)).all(is_same_register)
    }

    fn reads_result(&self, reader: &Inst, writer: &Inst, locations: &Locations) -> bool {
        let is_written = |source: Source| source.shares_register(writer.destination) && writer.lanes.has(source.lane);
        self.operands(reader).iter().flat_map(Lanes::sources).any(|source| match source.file {
            File::Fixed => self.fixed[FixedId(source.id)]
                .relative
                .iter()
                .any(|&temp| temp.is_some() && is_written(locations[temp])),
            _ => is_written(source),
        })
    }

    fn append_flow(&mut self, id: InstId) {
        // An operation and whether it has a condition, counting back from the end.
        let recent = |code: &Self, back: usize| {
            code.order.iter().rev().nth(back).map(|&id| (code.insts[id].op(), code.insts[id].operand_count != 0))
        };
        let count = self.order.len();
        match (recent(self, 1), recent(self, 0), self.insts[id].op()) {
            (_, Some((Op::If, _)), Op::Else) => self.insts[self.order[count - 1]].operation.traits ^= Traits::ON_ZERO,
            (_, Some((Op::If, _)), Op::EndIf) => self.order.truncate(count - 1),
            (_, Some((Op::Else, _)), Op::EndIf) | (_, Some((Op::Continue, false)), Op::EndLoop) => {
                self.order.pop();
                self.append_flow(id);
            }
            (Some((Op::If, _)), Some((exit, false)), Op::EndIf) if exit.is_exit() => {
                self.order.pop();
                self.insts[self.order[count - 2]].operation.op = exit;
            }
            (Some((Op::Continue, true)), Some((Op::Break, false)), Op::EndLoop) => {
                let test = &mut self.insts[self.order[count - 2]].operation;
                test.op = Op::Break;
                test.traits ^= Traits::ON_ZERO;
                self.order[count - 1] = id;
            }
            _ => self.order.push(id),
        }
    }
}
