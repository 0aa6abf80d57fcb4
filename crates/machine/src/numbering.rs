//! Value numbering: finds a lane that has already computed the same thing. The IR merges only whole values, and so
//! misses `a.x * b.x` after `a * b`, and the equal lanes of `a.xxx * b.xxx`.
//!
//! A hash of the opcode and of one lane of the operands leads to the latest temp that had that hash. The temp is
//! visible as long as the part that computed it is open.

use crate::code::{Code, InstId};
use crate::{Inst, Lanes, Temp, Traits};

/// The table forgets on a collision. What is computed again so much later is not worth a register meanwhile.
const SLOT_BITS: u32 = 11;

/// 2⁶⁴ over the golden ratio, the multiplier of Fibonacci hashing.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Default)]
pub(crate) struct Numbering {
    slots: Vec<Temp>,
    /// Whether each part is still being selected.
    is_open: Vec<bool>,
    open_parts: Vec<u32>,
}

impl Numbering {
    pub(crate) fn clear(&mut self) {
        self.slots.clear();
        self.slots.resize(1 << SLOT_BITS, Temp::NONE);
        self.is_open.clear();
        // Part 0 holds nothing, and the function is part 1.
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

    /// For each lane of the newest instruction, the earliest temp that is visible and equals it.
    pub(crate) fn find_or_add(&mut self, code: &Code, id: InstId) -> Lanes {
        let inst = &code.insts[id];
        let operands = code.operands(inst);
        let op = inst.op().table_index() as u64;
        Lanes::from_fn(inst.lanes, |lane| {
            let wanted = keys(inst, operands, lane);
            let hash = wanted.iter().fold(op, |hash, key| (hash.rotate_left(23) ^ key).wrapping_mul(GOLDEN));
            let slot = &mut self.slots[(hash >> (64 - SLOT_BITS)) as usize];
            let is_equal = |(earlier, at): (&Inst, u8)| {
                self.is_open[earlier.part as usize]
                    && earlier.operation == inst.operation
                    && earlier.second.has(at) == inst.second.has(lane)
                    && keys(earlier, code.operands(earlier), at) == wanted
            };
            if !code.definition((*slot).into()).is_some_and(is_equal) {
                *slot = inst.result(lane);
            }
            (*slot).into()
        })
    }
}

/// What one lane reads, in an order that does not depend on how commuting operands were written.
#[inline]
fn keys(inst: &Inst, operands: &[Lanes], lane: u8) -> [u64; 4] {
    let key = |index: usize| operands.get(index).map_or(0, |operand| operand[lane].key());
    let mut keys = [key(0), key(1), key(2), key(3)];
    if inst.is(Traits::COMMUTES) && keys[0] > keys[1] {
        keys.swap(0, 1);
    }
    keys
}
