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
    /// Those that the machine has not used, as far as they are worth taking, and those that are past the limit.
    unused: Set,
    forbidden: Set,
    /// Those that the current step can still take.
    free: Set,
    /// The constant that each register holds.
    constants: Vec<(Register, Register)>,
    /// One more than the highest in use.
    pub count: u32,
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
        let mut touched = 0;
        if let Some(to) = step.to.filter(|to| to.register.file == File::Temp) {
            let lanes = &mut live[usize::from(to.register.number)];
            (*lanes, touched) = (*lanes & !to.mask, 1 << to.register.number);
            busy &= if lanes.is_empty() { !touched } else { Set::MAX };
        }
        let mut read = |register: Register, lanes| {
            if register.file == File::Temp {
                live[usize::from(register.number)] |= lanes;
                busy |= 1 << register.number;
            }
        };
        for operand in step.operands() {
            read(operand.register, operand.reads());
            if let Some((register, lane)) = operand.index {
                read(register, Mask::lane(lane));
            }
        }
        *dead = below(count) & !busy & !touched;
    }
    dead
}

impl Scratch {
    pub(super) fn new(count: u32, limit: u32) -> Self {
        let allowed = limit.min(count + KEPT);
        Self {
            unused: below(allowed) & !below(count),
            forbidden: !below(allowed),
            free: 0,
            constants: Vec::new(),
            count,
        }
    }

    pub(super) fn begin_step(&mut self, dead: Set) {
        self.free = dead | self.unused | self.forbidden;
    }

    /// A register for this step alone.
    pub(super) fn take(&mut self) -> Register {
        self.take_first_of(Set::MAX)
    }

    /// A register that is unlikely to be written soon.
    pub(super) fn take_lasting(&mut self) -> Register {
        self.take_first_of(self.unused)
    }

    pub(super) fn remember(&mut self, register: Register, constant: Register) {
        self.constants.retain(|it| it.1 != constant);
        self.constants.push((register, constant));
    }

    fn take_first_of(&mut self, preferred: Set) -> Register {
        let holding = self.constants.iter().fold(0, |set, (register, _)| set | 1 << register.number);
        let oldest = self.constants.iter().map(|(register, _)| 1 << register.number).find(|bit| bit & self.free != 0);
        let idle = self.free & !holding & !self.forbidden;
        let set = [idle & preferred, idle, oldest.unwrap_or(0)].into_iter().find(|&set| set != 0).unwrap_or(self.free);
        let number = set.trailing_zeros();
        self.free &= !(1 << number);
        self.count = self.count.max(number + 1);
        Register::new(File::Temp, number as u16)
    }

    pub(super) fn holds(&self, constant: Register) -> bool {
        self.constants.iter().any(|it| it.1 == constant && self.free & 1 << it.0.number != 0)
    }

    /// The register that holds a constant. It is not given out again in this step.
    pub(super) fn reuse(&mut self, constant: Register) -> Option<Register> {
        let position = self.constants.iter().position(|it| it.1 == constant).filter(|_| self.holds(constant))?;
        self.constants[position..].rotate_left(1);
        let (register, _) = *self.constants.last()?;
        self.free &= !(1 << register.number);
        Some(register)
    }

    /// Notes that a register is written.
    pub(super) fn forget(&mut self, register: Register) {
        self.constants.retain(|it| it.0 != register);
    }

    pub(super) fn forget_all(&mut self) {
        self.constants.clear();
    }
}
