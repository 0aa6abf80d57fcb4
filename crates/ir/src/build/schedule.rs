//! Puts what is alive in the order in which it runs, without moving it: the constants, and then the code with its
//! splices in place.

use dxshade_base::Order;

use super::edit::Splice;
use super::liveness::Liveness;
use crate::{Module, Value};

/// The order of a module's code. It holds until the code changes.
#[derive(Clone, Default)]
pub struct Schedule {
    /// Starts with the `nop`. What is past `length` is left from an earlier module, as in the next.
    order: Vec<Value>,
    length: usize,
    /// Where each value that is alive is in the order. A `copy` is where its original is.
    positions: Vec<u32>,
    constant_count: usize,
    pub(super) liveness: Liveness,
    by_anchor: Vec<Splice>,
}

impl Schedule {
    /// Scalars come before vectors.
    #[inline]
    pub fn constants(&self) -> &[Value] {
        &self.order[1..][..self.constant_count]
    }

    /// All but the constants.
    #[inline]
    pub fn code(&self) -> &[Value] {
        &self.order[1 + self.constant_count..self.length]
    }

    /// The code that follows an instruction.
    #[inline]
    pub fn after(&self, value: Value) -> &[Value] {
        &self.order[self.positions[value.0 as usize] as usize + 1..self.length]
    }

    #[inline]
    pub(super) fn positions(&self) -> &[u32] {
        &self.positions
    }

    pub(super) fn make(&mut self, module: &Module, splices: &[Splice]) {
        self.liveness.find(module);
        let room = self.order.len().max(module.code.len() + 1);
        self.order.resize(room, Value::NONE);
        self.positions.resize(room, 0);
        let Liveness { alive, constants: [scalars, vectors], copies, .. } = &mut self.liveness;
        [&*scalars, vectors, copies].into_iter().flatten().for_each(|value| alive[value.0 as usize] = false);
        self.constant_count = scalars.len() + vectors.len();
        self.length = 1 + self.constant_count;

        self.by_anchor.clear();
        self.by_anchor.extend_from_slice(splices);
        self.by_anchor.order_by_key(|splice| (splice.before, splice.start));
        let mut start = Value(1);
        for splice in splices {
            self.add_with_splices(start, splice.start);
            start = splice.end;
        }
        self.add_with_splices(start, module.code.next_index());

        let Liveness { constants, copies, .. } = &self.liveness;
        let mut position = 1;
        for constants in constants {
            for &constant in constants.iter().rev() {
                self.order[position] = constant;
                self.positions[constant.0 as usize] = position as u32;
                position += 1;
            }
        }
        // Most chains of copies run backwards, and the sweep met them last first: so each link is followed once.
        const UNKNOWN: u32 = u32::MAX;
        copies.iter().for_each(|copy| self.positions[copy.0 as usize] = UNKNOWN);
        for &copy in copies.iter().rev() {
            let mut original = copy;
            while self.positions[original.0 as usize] == UNKNOWN {
                original = module[original].operand(0);
            }
            self.positions[copy.0 as usize] = self.positions[original.0 as usize];
        }
    }

    /// A pass can splice into what an earlier pass spliced, so this recurses once for each pass at most.
    fn add_with_splices(&mut self, mut start: Value, end: Value) {
        if start == end {
            return;
        }
        let mut next = self.by_anchor.partition_point(|splice| splice.before < start);
        while let Some(&splice) = self.by_anchor.get(next).filter(|splice| splice.before < end) {
            self.add(start, splice.before);
            self.add_with_splices(splice.start, splice.end);
            (start, next) = (splice.before, next + 1);
        }
        self.add(start, end);
    }

    /// What is dead is added too, and then overwritten, which is quicker than a branch.
    #[inline]
    fn add(&mut self, start: Value, end: Value) {
        let range = start.0 as usize..end.0 as usize;
        let order = self.order.as_mut_slice();
        let mut length = self.length;
        let alive = &self.liveness.alive[..range.end];
        let positions = &mut self.positions[..range.end];
        for index in range {
            order[length] = Value(index as u32);
            positions[index] = length as u32;
            length += usize::from(alive[index]);
        }
        self.length = length;
    }
}
