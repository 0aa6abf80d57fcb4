//! Changing code that is already there, without copying it.
//!
//! New instructions are appended as always, and noted as belonging elsewhere; compaction puts them in place. So any
//! number of small passes cost one copy of the code between them.

use super::Builder;
use crate::{Inst, Op, Type, Value};

/// The instructions from `start` to `end` belong right before `before`.
#[derive(Clone, Copy)]
pub(super) struct Splice {
    pub(super) before: Value,
    pub(super) start: Value,
    pub(super) end: Value,
}

impl Builder {
    /// Builds straight code that runs right before an instruction, after what was spliced there earlier. That
    /// instruction is no phi, and no marker but one that opens a region inside a function.
    #[inline]
    pub fn before<T>(&mut self, before: Value, build: impl FnOnce(&mut Self) -> T) -> T {
        let outside = (self.scope, self.place, self.reachable, self.fence);
        let start = self.code.next_index();
        (self.scope, self.place, self.reachable) = (self[before].scope, self[before].place, true);
        self.splice_start = start;
        let result = build(self);
        self.splice_start = Value::NONE;
        (self.scope, self.place, self.reachable, self.fence) = outside;
        if self.code.next_index() != start {
            self.splices.push(Splice { before, start, end: self.code.next_index() });
        }
        result
    }

    /// Makes every user of `old` use `new`, which has the same type and comes before it.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.overwrite(old, Inst::new(Op::Copy, self.ty(old), [new]));
    }

    /// Makes every user of `old` use what `build` computes in its place.
    pub fn replace_with(&mut self, old: Value, build: impl FnOnce(&mut Self) -> Value) {
        let new = self.before(old, build);
        self.replace(old, new);
    }

    /// Removes an instruction that has no result.
    pub fn remove(&mut self, value: Value) {
        self.overwrite(value, Inst::new(Op::Nop, Type::VOID, []));
    }

    /// Puts another instruction of the same type in the place of one.
    pub fn overwrite(&mut self, value: Value, inst: Inst) {
        let old = &mut self.module.code[value];
        *old = Inst { scope: old.scope, place: old.place, ..inst };
        self.compacted_length = 0;
    }

    /// The instructions for which `wanted` holds, in no particular order.
    pub fn find_all(&self, wanted: impl Fn(&Inst) -> bool) -> Vec<(Value, Inst)> {
        self.code.enumerate().filter(|(_, inst)| wanted(inst)).map(|(value, &inst)| (value, inst)).collect()
    }
}
