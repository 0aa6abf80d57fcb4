//! Finds a lane that has already computed the same thing. The IR merges only whole values, and so misses `a.x * b.x`
//! after `a * b`, and the equal lanes of `a.xxx * b.xxx`.

use crate::code::{Code, InstId};
use crate::{Temp, Traits};

/// The table forgets on a collision. What is computed again so much later is not worth a register meanwhile.
const SLOT_BITS: u32 = 11;

#[derive(Clone, Default)]
pub(crate) struct Numbering {
    /// A temp, and the part of the code in which it was computed.
    slots: Vec<(Temp, u32)>,
    /// Whether each part is still being selected.
    is_open: Vec<bool>,
    open_parts: Vec<u32>,
}

impl Numbering {
    pub(crate) fn clear(&mut self) {
        self.slots.clear();
        self.slots.resize(1 << SLOT_BITS, (Temp::NONE, 0));
        self.is_open.clear();
        self.is_open.push(false);
        self.open_parts.clear();
        self.open_part();
    }

    #[inline]
    pub(crate) fn part(&self) -> u32 {
        self.open_parts.last().copied().unwrap_or(0)
    }

    pub(crate) fn open_part(&mut self) {
        self.open_parts.push(self.is_open.len() as u32);
        self.is_open.push(true);
    }

    pub(crate) fn close_part(&mut self) {
        if let Some(part) = self.open_parts.pop() {
            self.is_open[part as usize] = false;
        }
    }

    /// The earliest temp that is visible and equals a lane of the newest instruction.
    #[inline]
    pub(crate) fn find_or_add(&mut self, code: &Code, id: InstId, lane: u8) -> Temp {
        let inst = &code.insts[id];
        let wanted = keys(code, id, lane);
        let op = inst.op().number() as u64;
        let hash = wanted.iter().fold(op, |hash, key| (hash.rotate_left(23) ^ key).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let slot = &mut self.slots[(hash >> (64 - SLOT_BITS)) as usize];
        let (earlier, known) = (slot.0, &code.temps[slot.0]);
        if self.is_open[slot.1 as usize]
            && code.insts[known.def].operation == inst.operation
            && code.insts[known.def].second.has(known.lane) == inst.second.has(lane)
            && keys(code, known.def, known.lane) == wanted
        {
            return earlier;
        }
        *slot = (inst.result(lane), inst.part);
        slot.0
    }
}

/// What one lane reads, in an order that does not depend on how commuting operands were written.
#[inline]
fn keys(code: &Code, id: InstId, lane: u8) -> [u64; 4] {
    let inst = &code.insts[id];
    let mut keys = [0; 4];
    keys.iter_mut().zip(code.operands(inst)).for_each(|(key, operand)| *key = operand[lane].key());
    if inst.is(Traits::COMMUTES) && keys[0] > keys[1] {
        keys.swap(0, 1);
    }
    keys
}
