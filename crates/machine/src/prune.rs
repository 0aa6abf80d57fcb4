//! Drops the lanes that nothing reads, and counts the readers of the rest. The IR drops only whole values.
//!
//! This is mark and sweep. Counting starts at the instructions that write, and goes from each temp that is found to the
//! temps that it is computed from. So a cycle of phis that only feed one another is never found, and goes too.

use dxshade_base::{IndexVec, Mask};

use crate::code::{Code, InstId};
use crate::{Inst, Op, Temp, Traits};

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
        code.rebuild(|code, id| self.sweep(code, id));
    }

    /// Puts back what is needed of an instruction.
    #[inline]
    fn sweep(&self, code: &mut Code, id: InstId) {
        let inst = &code.insts[id];
        let used = self.used_lanes(code, inst);
        if used == inst.lanes && !used.is_empty() && !inst.status.is_some() {
            return code.order.push(id);
        }
        let writes = inst.is(Traits::WRITES);
        let is_status_used = self.uses[inst.status] != 0;
        if !writes && !is_status_used && used.is_empty() {
            return;
        }
        let kept = if writes && inst.is(Traits::LANEWISE) || inst.is(Traits::PINNED) {
            inst.lanes
        } else if used.is_empty() && !inst.is(Traits::OPTIONAL_RESULT) {
            // It stays for its effect or its status, and its encoding needs a destination.
            Mask::X
        } else {
            used
        };
        if kept != inst.lanes {
            code.keep_lanes(id, kept);
        }
        if !is_status_used {
            code.insts[id].status = Temp::NONE;
        }
        code.order.push(id);
    }

    /// A `Keep` has no results: a lane of it is needed as long as the copy that it keeps is.
    #[inline]
    fn used_lanes(&self, code: &Code, inst: &Inst) -> Mask {
        let temps = if inst.op() == Op::Keep { code.copied(inst).0.map(|kept| Temp(kept.id)) } else { inst.results };
        let used = (0..4).fold(0, |bits, lane| bits | u8::from(self.uses[temps[lane]] != 0) << lane);
        Mask::new(used) & inst.lanes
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
                let next = |&incoming: &Temp| Some(code.temps[incoming].next_incoming).filter(|next| next.is_some());
                std::iter::successors(next(&temp), next).for_each(|incoming| self.count(incoming));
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
