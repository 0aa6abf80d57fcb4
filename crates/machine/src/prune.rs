//! Drops the lanes that nothing reads, and counts the readers of the rest. The IR drops only whole values.

use dxshade_base::Mask;

use crate::code::Code;
use crate::{Op, Temp, Traits};

#[derive(Clone, Default)]
pub(crate) struct Pruner {
    /// Reads that are still to be counted.
    pending: Vec<Temp>,
    /// Whether the operands of each instruction that is not lanewise have been counted.
    counted: Vec<bool>,
}

impl Pruner {
    pub(crate) fn prune(&mut self, code: &mut Code) {
        self.count_uses(code);
        code.rebuild(|code, id| {
            let inst = &code.insts[id];
            let is_used = |temp: Temp| temp.is_some() && code.temps[temp].uses != 0;
            let temp_of = |lane| match inst.op() {
                Op::Keep => Temp(code.operands(inst)[0][lane].id),
                _ => inst.result(lane),
            };
            let used = inst.lanes.lanes().filter(|&lane| is_used(temp_of(lane)));
            let used = used.fold(Mask::NONE, |mask, lane| mask | Mask::lane(lane));
            let (writes, has_status) = (inst.is(Traits::WRITES), is_used(inst.status));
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
        let Self { pending, counted } = self;
        code.temps.iter_mut().for_each(|temp| temp.uses = 0);
        counted.clear();
        counted.resize(code.insts.len(), false);
        for &id in code.order.iter().filter(|&&id| code.insts[id].is(Traits::WRITES)) {
            counted[id.0 as usize] = true;
            code.for_each_read(&code.insts[id], |temp| pending.push(temp));
        }
        while let Some(temp) = pending.pop() {
            code.temps[temp].uses += 1;
            let info = &code.temps[temp];
            if info.uses > 1 {
                continue;
            }
            let inst = &code.insts[info.def];
            if inst.op() == Op::Phi {
                let next = |&edge: &Temp| Some(code.temps[edge].next_edge).filter(|next| next.is_some());
                pending.extend(std::iter::successors(next(&temp), next));
            } else if inst.is(Traits::LANEWISE) && !inst.is(Traits::PINNED) {
                for operand in code.operands(inst) {
                    code.for_each_temp(operand[info.lane], &mut |temp| pending.push(temp));
                }
            } else if !std::mem::replace(&mut counted[info.def.0 as usize], true) {
                code.for_each_read(inst, |temp| pending.push(temp));
            }
        }
    }
}
