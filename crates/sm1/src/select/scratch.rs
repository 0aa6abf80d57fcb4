//! Temporary registers for the instructions that the machine knows nothing of: those that are dead at the time, and
//! those past its own. A constant that was copied to one is remembered, since it is likely to be needed again.

use dxshade_base::Mask;

use super::steps::Step;
use crate::register::{File, Register};

/// How many registers past the machine's are taken only to keep constants in.
const KEPT: u32 = 3;

/// A bit for each temporary register.
type Set = u64;

pub(super) struct Scratch {
    /// Those that the machine has not used, as far as they are worth taking.
    unused: Set,
    /// Those after them, which are taken only if nothing else will do, and may be past the profile's limit.
    last_resort: Set,
    /// Those that the current step can still take.
    free: Set,
    /// The least recently used first.
    copies: Vec<ConstantCopy>,
    /// One more than the highest in use.
    pub count: u32,
}

#[derive(Clone, Copy)]
struct ConstantCopy {
    temp: Register,
    constant: Register,
}

fn bit(temp: Register) -> Set {
    1 << temp.number
}

fn below(count: u32) -> Set {
    (1 << count) - 1
}

/// For each step, the registers that it neither reads nor writes, and that hold nothing for a later one. Only straight
/// code is looked into.
pub(super) fn dead_registers(steps: &[Step], count: u32) -> Vec<Set> {
    let mut dead = vec![0; steps.len()];
    if steps.iter().any(Step::is_flow) {
        return dead;
    }
    let (mut live, mut busy) = ([Mask::NONE; 32], 0);
    for (step, dead) in steps.iter().zip(&mut dead).rev() {
        let mut written = 0;
        if let Some(to) = step.to.filter(|to| to.register.file == File::Temp) {
            let lanes = &mut live[usize::from(to.register.number)];
            *lanes &= !to.mask;
            written = bit(to.register);
            if lanes.is_empty() {
                busy &= !written;
            }
        }
        let mut read = |register: Register, lanes| {
            if register.file == File::Temp {
                live[usize::from(register.number)] |= lanes;
                busy |= bit(register);
            }
        };
        for operand in step.operands() {
            read(operand.register, operand.reads());
            if let Some((register, lane)) = operand.index {
                read(register, Mask::lane(lane));
            }
        }
        *dead = below(count) & !busy & !written;
    }
    dead
}

impl Scratch {
    pub(super) fn new(count: u32, limit: u32) -> Self {
        let allowed = limit.min(count + KEPT);
        Self {
            unused: below(allowed) & !below(count),
            last_resort: !below(allowed),
            free: 0,
            copies: Vec::new(),
            count,
        }
    }

    pub(super) fn begin_step(&mut self, dead: Set) {
        self.free = dead | self.unused | self.last_resort;
    }

    /// A register for this step alone.
    pub(super) fn take(&mut self) -> Register {
        self.take_first_of(Set::MAX)
    }

    /// A register that is unlikely to be written soon.
    pub(super) fn take_lasting(&mut self) -> Register {
        self.take_first_of(self.unused)
    }

    pub(super) fn remember(&mut self, temp: Register, constant: Register) {
        self.copies.retain(|copy| copy.constant != constant);
        self.copies.push(ConstantCopy { temp, constant });
    }

    /// A free register that holds no constant, a preferred one if it can. Otherwise it gives up the oldest constant.
    fn take_first_of(&mut self, preferred: Set) -> Register {
        let holding = self.copies.iter().fold(0, |set, copy| set | bit(copy.temp));
        let oldest = self.copies.iter().map(|copy| bit(copy.temp)).find(|bit| bit & self.free != 0);
        let idle = self.free & !holding & !self.last_resort;
        let set = [idle & preferred, idle, oldest.unwrap_or(0)].into_iter().find(|&set| set != 0).unwrap_or(self.free);
        let number = set.trailing_zeros();
        self.free &= !(1 << number);
        self.count = self.count.max(number + 1);
        Register::new(File::Temp, number as u16)
    }

    /// Where the copy of a constant is among the others, if this step can use it.
    fn find(&self, constant: Register) -> Option<usize> {
        self.copies.iter().position(|copy| copy.constant == constant && self.free & bit(copy.temp) != 0)
    }

    pub(super) fn holds(&self, constant: Register) -> bool {
        self.find(constant).is_some()
    }

    /// The register that holds a constant. It is not given out again in this step.
    pub(super) fn reuse(&mut self, constant: Register) -> Option<Register> {
        let copy = self.copies.remove(self.find(constant)?);
        self.copies.push(copy);
        self.free &= !bit(copy.temp);
        Some(copy.temp)
    }

    /// Notes that a register is written.
    pub(super) fn forget(&mut self, register: Register) {
        self.copies.retain(|copy| copy.temp != register);
    }

    pub(super) fn forget_all(&mut self) {
        self.copies.clear();
    }
}
