//! Variables of four lanes, kept in SSA form as they are written.
//!
//! Each lane names a lane of some value, so a move or a swizzle only renames. A write is logged the first time that
//! a part of a region makes it. Closing the part undoes the log, and an exit copies what the log names: so a join
//! costs what its region wrote, and not the size of the register file.

use dxshade_base::{IndexVec, Mask, Swizzle, index_type};

use super::Builder;
use crate::{Lane, Scalar, Value};

index_type! {
    /// A variable. It lives until the end of the part in which it was made, and is not read after that.
    pub struct Reg, "reg"
}

#[derive(Clone, Copy, Default)]
pub(super) struct State {
    pub(super) lanes: [Lane; 4],
    /// The epoch in which it was last logged or made.
    epoch: u32,
}

#[derive(Clone, Default)]
pub(super) struct Registers {
    pub(super) states: IndexVec<Reg, State>,
    log: Vec<(Reg, State)>,
    /// Numbers the stretch of code whose writes can be undone together.
    epoch: u32,
    epochs: u32,
}

/// The start of a stretch of code whose writes can be undone.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    log_length: usize,
    register_count: u32,
    outer_epoch: u32,
}

impl Registers {
    pub(super) fn clear(&mut self) {
        self.states.clear();
        self.log.clear();
        self.states.reserve(96);
        self.log.reserve(48);
        (self.epoch, self.epochs) = (0, 0);
    }

    pub(super) fn mark(&mut self) -> Mark {
        let mark =
            Mark { log_length: self.log.len(), register_count: self.states.len() as u32, outer_epoch: self.epoch };
        self.epochs += 1;
        self.epoch = self.epochs;
        mark
    }

    pub(super) fn undo(&mut self, mark: Mark) {
        for (reg, state) in self.log.drain(mark.log_length..).rev() {
            self.states[reg] = state;
        }
        self.epoch = mark.outer_epoch;
    }

    /// Makes the writes since `mark` part of the stretch around it.
    pub(super) fn keep(&mut self, mark: Mark) {
        let mut kept = mark.log_length;
        for index in mark.log_length..self.log.len() {
            let (reg, before) = self.log[index];
            if reg.0 < mark.register_count && before.epoch != mark.outer_epoch {
                self.log[kept] = (reg, before);
                kept += 1;
            }
            self.states[reg].epoch = mark.outer_epoch;
        }
        self.log.truncate(kept);
        self.states.iter_mut().skip(mark.register_count as usize).for_each(|state| state.epoch = mark.outer_epoch);
        self.epoch = mark.outer_epoch;
    }

    /// The registers that outlive `mark` and have been written since, some more than once, with what they hold now.
    pub(super) fn changes(&self, mark: Mark) -> impl Iterator<Item = (Reg, [Lane; 4])> {
        let written = self.log[mark.log_length..].iter().map(|&(reg, _)| reg);
        written.filter(move |reg| reg.0 < mark.register_count).map(|reg| (reg, self.states[reg].lanes))
    }

    #[inline(always)]
    pub(super) fn lanes_mut(&mut self, reg: Reg) -> &mut [Lane; 4] {
        let state = &mut self.states[reg];
        if state.epoch != self.epoch {
            self.log.push((reg, *state));
            state.epoch = self.epoch;
        }
        &mut state.lanes
    }
}

impl Builder {
    /// The first of `count` new registers with consecutive numbers.
    pub fn new_registers(&mut self, count: u32) -> Reg {
        let Registers { states, epoch, .. } = &mut self.registers;
        let first = states.next_index();
        states.resize((first.0 + count) as usize, State { lanes: [Lane::UNDEFINED; 4], epoch: *epoch });
        self.hidden_work += count as usize * 5;
        first
    }

    #[inline]
    pub fn lanes_of(&self, reg: Reg) -> [Lane; 4] {
        self.registers.states[reg].lanes
    }

    /// The lanes in `mask`, as `scalar`.
    pub fn read(&mut self, reg: Reg, mask: Mask, scalar: Scalar) -> Value {
        self.read_swizzled(reg, Swizzle::IDENTITY, mask, scalar)
    }

    /// Likewise, the positions of a swizzle that `mask` selects.
    #[inline(always)]
    pub fn read_swizzled(&mut self, reg: Reg, swizzle: Swizzle, mask: Mask, scalar: Scalar) -> Value {
        self.gather_picked(swizzle.pick(mask, &self.registers.states[reg].lanes), scalar.times(mask.count()))
    }

    /// Gives each lane in `mask` the same lane of `lanes`.
    #[inline(always)]
    pub fn write_lanes(&mut self, reg: Reg, mask: Mask, lanes: [Lane; 4]) {
        if self.reachable {
            let held = self.registers.lanes_mut(reg);
            *held = Lane::blend(mask, lanes, *held);
        }
    }

    /// Gives the lanes in `mask` those of `value`, in order.
    #[inline]
    pub fn write(&mut self, reg: Reg, mask: Mask, value: Value) {
        self.write_lanes(reg, mask, value.spread(mask));
    }
}
