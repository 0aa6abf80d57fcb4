//! Finds an instruction that has already computed the same thing.
//!
//! The table holds only values, and each hit is checked against the code itself. So nothing has to be removed when a
//! part closes or the builder rolls back: a stale entry just fails the check.

use super::Builder;
use crate::{Flags, Inst, Op, Type, Value};

const INITIAL_SLOTS: usize = 1024;
/// A table that outgrows the cache makes each instruction of a huge shader several times as slow. A driver merges
/// again, so for it the table starts afresh at this size instead.
const MAX_PORTABLE_SLOTS: usize = 16_384;

const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A longer run of collisions evicts an entry, so that no input can make the search quadratic.
const MAX_PROBES: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Table {
    /// Their number is a power of two.
    slots: Vec<Value>,
    /// Leaves as many bits of a hash as number a slot.
    shift: u32,
    /// No less than the slots that are in use.
    filled: usize,
    pub(super) common: Common,
}

/// Constants that are needed too often to look up by hash; [`Value::NONE`] until they are.
#[derive(Clone)]
pub(super) struct Common {
    /// The first `i32` constants, which indices and offsets nearly always are.
    pub(super) small_numbers: [Value; 64],
    pub(super) zeros: [Value; Type::COUNT],
}

impl Default for Common {
    fn default() -> Self {
        Self { small_numbers: [Value::NONE; _], zeros: [Value::NONE; _] }
    }
}

impl Table {
    pub(super) fn clear(&mut self) {
        self.resize(INITIAL_SLOTS);
    }

    fn resize(&mut self, slots: usize) {
        self.slots.clear();
        self.slots.resize(slots, Value::NONE);
        (self.shift, self.filled) = (u64::BITS - slots.ilog2(), 0);
        self.forget_common();
    }

    /// From the high bits, which alone depend on all of what was multiplied.
    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        hash.wrapping_shr(self.shift) as usize
    }

    pub(super) fn forget_common(&mut self) {
        self.common = Common::default();
    }
}

#[inline(always)]
fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(26) ^ word).wrapping_mul(MULTIPLIER)
}

/// Leaves out the type and the flags, which seldom tell two instructions apart.
#[inline(always)]
fn hash(inst: &Inst) -> u64 {
    let [a, b, c, d] = inst.slots.map(u64::from);
    let operation = inst.op as u64 | u64::from(inst.aux) << 8 | u64::from(inst.id) << 16;
    ((a << 32 | operation) ^ (b << 13) ^ (c << 43) ^ (d << 23)).wrapping_mul(MULTIPLIER)
}

impl Builder {
    /// An equal instruction after `since` that is visible here, or else a new one.
    #[inline(never)]
    pub(super) fn intern(&mut self, inst: Inst, since: Value) -> Value {
        self.intern_inline(inst, since)
    }

    /// For the few callers that make most instructions, so that these never pass through memory on their way.
    #[inline(always)]
    pub(super) fn intern_inline(&mut self, inst: Inst, since: Value) -> Value {
        self.find_or_push(inst, since, hash(&inst), |_, other| other.slots == inst.slots)
    }

    pub(super) fn intern_with_list(&mut self, inst: Inst, since: Value) -> Value {
        self.find_or_push(inst, since, self.hash_with_list(&inst), |builder, other| {
            other.slots[..2] == inst.slots[..2] && builder.list(other) == builder.list(&inst)
        })
    }

    fn hash_with_list(&self, inst: &Inst) -> u64 {
        self.uses(inst).fold(inst.header(), |hash, value| mix(hash, value.0.into()))
    }

    #[inline(always)]
    fn find_or_push(&mut self, inst: Inst, since: Value, hash: u64, same: impl Fn(&Self, &Inst) -> bool) -> Value {
        let slots = self.table.slots.as_slice();
        let home = self.table.home(hash);
        let (mut probe, wrap) = (0, slots.len() - 1);
        loop {
            let candidate = slots[(home + probe) & wrap];
            if !candidate.is_some() || probe == MAX_PROBES {
                break;
            }
            if let Some(other) = self.code.get(candidate.0 as usize)
                && other.header() == inst.header()
                && same(self, other)
            {
                if other.is_constant() || candidate > since && self.is_visible(candidate, other.scope) {
                    return candidate;
                }
                break;
            }
            probe += 1;
        }
        self.table.slots[(home + probe) & wrap] = self.code.next_index();
        let value = self.push(inst);
        self.table.filled += 1;
        if self.table.filled * 2 > wrap {
            self.refill_table(self.table.slots.len() * 4);
        }
        value
    }

    #[inline]
    fn is_visible(&self, value: Value, mut scope: Value) -> bool {
        if self.splice_start.is_some() {
            return value >= self.splice_start;
        }
        // A block that dissolved has become a copy of the marker around it.
        while self[scope].op == Op::Copy {
            scope = self[scope].operand(0);
        }
        self[scope].flags.contains(Flags::OPEN)
    }

    #[cold]
    fn refill_table(&mut self, slots: usize) {
        if slots > MAX_PORTABLE_SLOTS && self.portable.is_some() {
            return self.table.resize(MAX_PORTABLE_SLOTS);
        }
        let old = std::mem::take(&mut self.table.slots);
        self.table.resize(slots);
        let length = self.code.next_index();
        old.into_iter().filter(|&value| value.is_some() && value < length).for_each(|value| self.remember(value));
    }

    /// Makes the table fit compacted code, in which only constants can be reused.
    pub(super) fn remember_only_constants(&mut self) {
        let count = self.code.iter().skip(1).take_while(|inst| inst.is_constant()).count();
        self.table.resize((count * 4).next_power_of_two().max(INITIAL_SLOTS));
        (1..=count as u32).for_each(|constant| self.remember(Value(constant)));
    }

    fn remember(&mut self, value: Value) {
        let inst = &self[value];
        let hash = if inst.op.info().has_list { self.hash_with_list(inst) } else { hash(inst) };
        let wrap = self.table.slots.len() - 1;
        let home = self.table.home(hash);
        let mut slots = (0..MAX_PROBES).map(|probe| (home + probe) & wrap);
        if let Some(slot) = slots.find(|&slot| !self.table.slots[slot].is_some()) {
            self.table.slots[slot] = value;
            self.table.filled += 1;
        }
    }
}
