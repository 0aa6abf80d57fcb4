//! Drops the lanes that nothing reads, and counts the readers of the rest. The IR drops only whole values.

use dxshade_base::{IndexVec, Mask};

use crate::code::{Code, InstId};
use crate::{Op, Temp, Traits};

#[derive(Clone, Default)]
pub(crate) struct Pruner {
    /// See [`TempInfo::uses`](crate::code::TempInfo::uses).
    uses: IndexVec<Temp, u32>,
    /// The temps that have a reader, but whose own reads are still to be counted.
    pending: Vec<Temp>,
    /// Whether the operands of each instruction that is not lanewise have been counted.
    counted: IndexVec<InstId, bool>,
}

impl Pruner {
    pub(crate) fn prune(&mut self, code: &mut Code) {
        self.count_uses(code);
        code.rebuild(|code, id| {
            let inst = &code.insts[id];
            let is_used = |temp: Temp| self.uses[temp] != 0;
            let temps =
                if inst.op() == Op::Keep { code.operands(inst)[0].0.map(|kept| Temp(kept.id)) } else { inst.results };
            let used = (0..4).fold(0, |bits, lane| bits | u8::from(is_used(temps[lane])) << lane);
            let used = Mask::new(used) & inst.lanes;
            if used == inst.lanes && !used.is_empty() && !inst.status.is_some() {
                return code.order.push(id);
            }
            let writes = inst.is(Traits::WRITES);
            let has_status = is_used(inst.status);
            if !writes && !has_status && used.is_empty() {
                return;
            }
            // An instruction that stays for another reason may still need a register to write.
            let kept = match () {
                () if writes && inst.is(Traits::LANEWISE) || inst.is(Traits::PINNED) => inst.lanes,
                () if used.is_empty() && !inst.is(Traits::OPTIONAL_RESULT) => Mask::X,
                () => used,
            };
            if kept != inst.lanes {
                code.keep_lanes(id, kept);
            }
            if !has_status {
                code.insts[id].status = Temp::NONE;
            }
            code.order.push(id);
        });
    }

    fn count_uses(&mut self, code: &mut Code) {
        self.uses.reset(code.temps.len(), 0);
        self.counted.reset(code.insts.len(), false);
        for &id in code.order.iter().filter(|&&id| code.insts[id].is(Traits::WRITES)) {
            self.counted[id] = true;
            code.for_each_read(&code.insts[id], |temp| self.count(temp));
        }
        while let Some(temp) = self.pending.pop() {
            let info = &code.temps[temp];
            let inst = &code.insts[info.def];
            if inst.is(Traits::LANEWISE) && !inst.is(Traits::PINNED) {
                for operand in code.operands(inst) {
                    code.for_each_temp(operand[info.lane], &mut |temp| self.count(temp));
                }
            } else if inst.op() == Op::Phi {
                let next = |&edge: &Temp| Some(code.temps[edge].next_edge).filter(|next| next.is_some());
                std::iter::successors(next(&temp), next).for_each(|edge| self.count(edge));
            } else if !std::mem::replace(&mut self.counted[info.def], true) {
                code.for_each_read(inst, |temp| self.count(temp));
            }
        }
        code.temps.iter_mut().zip(self.uses.iter()).for_each(|(temp, &uses)| temp.uses = uses);
    }

    #[inline]
    fn count(&mut self, temp: Temp) {
        self.uses[temp] += 1;
        if self.uses[temp] == 1 {
            self.pending.push(temp);
        }
    }
}
