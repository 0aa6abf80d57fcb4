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
                } else if code.insts[id].is(Traits::LANEWISE) {
                    code.append_lanewise(id, locations);
                } else {
                    code.order.push(id);
                }
            }
        });
    }

    /// Replaces an instruction's temps by their registers, and moves each result to the lane that it was given.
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
        let mut order = [inst.result_order.lane(inst.lanes.lowest()); 4];
        let mut lanes = Mask::NONE;
        let mut second = Mask::NONE;
        let is_copy = inst.is_copy();
        for from in inst.lanes.lanes() {
            let to = locations[inst.result(from)];
            inst.destination = to;
            let is_already_there = is_copy && operands[0][from] == to;
            if !is_already_there {
                order[usize::from(to.lane)] = inst.result_order.lane(from);
                lanes |= Mask::lane(to.lane);
                second |= if inst.second.has(from) { Mask::lane(to.lane) } else { Mask::NONE };
            }
        }
        inst.result_order = Swizzle::new(order);
        inst.lanes = lanes;
        inst.second = second;
        if inst.is(Traits::LANEWISE) {
            operands.iter_mut().for_each(|operand| *operand = operand.swizzled(inst.result_order, lanes));
            inst.result_order = Swizzle::IDENTITY;
        }
        // From here on all copies are alike, and can merge.
        if is_copy {
            inst.operation = Operation::new(Op::Copy(Purpose::Operand), Traits::LANEWISE);
        }
    }

    /// Drops it if it has no lanes left, and merges it into a recent instruction if it can.
    fn append_lanewise(&mut self, id: InstId, locations: &Locations) {
        let inst = self.insts[id];
        if inst.lanes.is_empty() {
            return;
        }
        let Some(host) = self.find_host(&inst, locations) else { return self.order.push(id) };
        for (from, to) in inst.operand_range().zip(self.insts[host].operand_range()) {
            inst.lanes.lanes().for_each(|lane| self.pool[to][lane] = self.pool[from][lane]);
        }
        self.insts[host].lanes |= inst.lanes;
        self.insts[host].second |= inst.second;
    }

    /// The latest instruction that is like this one, if this one can run as early as that.
    fn find_host(&self, inst: &Inst, locations: &Locations) -> Option<InstId> {
        if inst.lanes == Mask::ALL || inst.is(Traits::UNPACKED | Traits::WRITES | Traits::READS) {
            return None;
        }
        let recent = || self.in_order().rev().take(WINDOW);
        let distance = recent().position(|other| self.are_alike(inst, other))?;
        let host = self.order[self.order.len() - 1 - distance];
        let can_pass = |other: &Inst| {
            !other.op().is_flow()
                && !other.is(Traits::CLEARS_OUTPUTS)
                && !other.status.is_some()
                && !self.reads_result(other, inst, locations)
                && !self.reads_result(inst, other, locations)
                && (!other.destination.shares_register(inst.destination) || (other.lanes & inst.lanes).is_empty())
        };
        let can_move = recent().take(distance).all(can_pass) && !self.reads_result(inst, &self.insts[host], locations);
        can_move.then_some(host)
    }

    /// Whether both do the same to the same registers, for different lanes of their destination.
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

    /// Appends a flow instruction, or makes one shorter form of it and the one or two before it.
    fn append_flow(&mut self, id: InstId) {
        const CONDITIONAL: bool = true;
        const PLAIN: bool = false;
        let count = self.order.len();
        let shape = |inst: &Inst| (inst.op(), inst.operand_count != 0);
        let [before_last, last] = [1, 0].map(|back| self.in_order().nth_back(back).map(shape));
        match (before_last, last, self.insts[id].op()) {
            // `if c; else` is `if !c`.
            (_, Some((Op::If, _)), Op::Else) => self.insts[self.order[count - 1]].operation.traits ^= Traits::ON_ZERO,
            // `if c; endif` is nothing.
            (_, Some((Op::If, _)), Op::EndIf) => self.order.truncate(count - 1),
            // `else; endif` is `endif`, and `continue; endloop` is `endloop`.
            (_, Some((Op::Else, _)), Op::EndIf) | (_, Some((Op::Continue, PLAIN)), Op::EndLoop) => {
                self.order.pop();
                self.append_flow(id);
            }
            // `if c; break; endif` is `breakc c`, and likewise for `continue` and `ret`.
            (Some((Op::If, _)), Some((exit, PLAIN)), Op::EndIf) if exit.is_exit() => {
                self.order.pop();
                self.insts[self.order[count - 2]].operation.op = exit;
            }
            // `continuec c; break; endloop` is `breakc !c; endloop`.
            (Some((Op::Continue, CONDITIONAL)), Some((Op::Break, PLAIN)), Op::EndLoop) => {
                let test = &mut self.insts[self.order[count - 2]].operation;
                test.op = Op::Break;
                test.traits ^= Traits::ON_ZERO;
                self.order[count - 1] = id;
            }
            _ => self.order.push(id),
        }
    }
}
