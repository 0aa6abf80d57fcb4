//! Computes a scalar in several lanes, where it would otherwise be computed once and then copied to several lanes of
//! an output or a phi. More lanes cost an instruction nothing, and the copy can then be coalesced away:
//!
//! ```text
//! t1 = mul a.x, b.x          t1, t2, t3 = mul a.xxx, b.xxx
//! o0.xyz = t1, t1, t1        o0.xyz = t1, t2, t3
//! ```

use dxshade_base::Swizzle;

use crate::code::Code;
use crate::{Op, Source, Temp, Traits};

impl Code {
    pub(crate) fn widen(&mut self) {
        for position in 0..self.order.len() {
            let copy = self.at(position);
            if !self.is_delivery(copy) {
                continue;
            }
            let index = copy.first_operand as usize;
            for lane in copy.lanes.lanes().skip(1) {
                let copied = self.pool[index];
                let Some(temp) = copied[lane].temp() else { continue };
                let readers = copied.sources().filter(|&source| source == copied[lane]).count() as u32;
                if readers > 1
                    && readers == self.temps[temp].uses
                    && let Some(twin) = self.twin(temp)
                {
                    self.pool[index][lane] = Source { id: twin.0, ..copied[lane] };
                }
            }
        }
    }

    /// Gives the instruction that computes a temp another result with the same value, to take over one reader.
    fn twin(&mut self, temp: Temp) -> Option<Temp> {
        let (id, from) = (self.temps[temp].def, self.temps[temp].lane);
        let inst = self.insts[id];
        if inst.is(Traits::UNPACKED | Traits::PINNED | Traits::WRITES) || inst.op() == Op::Phi {
            return None;
        }
        let to = (!inst.lanes).lanes().next()?;
        if inst.is(Traits::LANEWISE) {
            self.pool[inst.operand_range()].iter_mut().for_each(|operand| operand[to] = operand[from]);
        } else {
            self.insts[id].result_order =
                Swizzle::new([0, 1, 2, 3].map(|lane| inst.result_order.lane(if lane == to { from } else { lane })));
        }
        let twin = self.new_temp();
        self.add_lane(id, to, twin, inst.second.has(from));
        self.temps[twin].uses = 1;
        self.temps[temp].uses -= 1;
        Some(twin)
    }
}
