//! Branches and loops.
//!
//! The machine's loops are endless, and left by `break`. Direct3D 9's count, so one whose first test only counts
//! becomes that count, and any other counts as far as it can.

use std::ops::Range;

use dxshade_base::{Mask, Result};
use dxshade_ir::{BOOLEAN_SPACE, INTEGER_SPACE, Interface, MOST_TRIPS};
use dxshade_machine::{Fixed, Op};

use super::errors;
use super::profile::Profile;
use super::registers::KNOWN_COUNT;
use super::steps::{Operand, Step};
use crate::instruction::Instruction;
use crate::opcode::{Comparison, Opcode};
use crate::register::{File, Register};

const MAX_BRANCHES: u32 = 24;
/// Of `i` registers, of `b` registers, and before Shader Model 3 of instructions that read them.
const STATIC_LIMIT: u32 = 16;

/// What an `if` or a `break` tests: whether a `b` register is true, or whether a number is not negative.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub tested: Operand,
    /// Whether the instruction acts if that is not so.
    pub is_inverted: bool,
}

impl Test {
    /// Whether it is of a number, which the shader may have computed.
    fn is_dynamic(&self) -> bool {
        self.tested.register.file != File::BoolConstant
    }

    /// Comparing a number with its own opposite tests its sign, and needs no zero.
    fn step(&self, opcode: Opcode) -> Step {
        let tested = self.tested.spread(self.tested.positions().lowest());
        let comparison = Some(if self.is_inverted { Comparison::Less } else { Comparison::GreaterEqual });
        Step { comparison, ..Step::new(opcode, &[tested, tested.negated()]) }
    }
}

/// What an `i` register holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Integers {
    Unused,
    /// The application sets it.
    Uniform,
    /// A count, and a counter's start and step.
    Defined([u32; 3]),
}

/// A branch or a loop that has begun.
struct Open {
    /// Its first step.
    start: usize,
    is_loop: bool,
    /// Whether neighbouring pixels may take different ways through it.
    is_divergent: bool,
    /// A `b` register can only be tested for truth. To test for the opposite, the two sides change places.
    is_inverted: bool,
    /// Where its `else` is.
    otherwise: Option<usize>,
    /// What counts it, and the steps that came before that test.
    count: Option<(Fixed, Range<usize>)>,
}

pub(super) struct Flow<'a> {
    profile: &'a Profile,
    pub steps: Vec<Step>,
    open: Vec<Open>,
    integers: [Integers; STATIC_LIMIT as usize],
}

impl<'a> Flow<'a> {
    pub(super) fn new(interface: &Interface, profile: &'a Profile) -> Result<Self> {
        let mut integers = [Integers::Unused; STATIC_LIMIT as usize];
        for (space, what) in [(INTEGER_SPACE, "integer registers"), (BOOLEAN_SPACE, "boolean registers")] {
            for buffer in interface.resources.iter().filter(|buffer| buffer.space == space) {
                let registers = buffer.register..buffer.register + buffer.size / 16;
                profile.check(what, registers.end, STATIC_LIMIT)?;
                if space == INTEGER_SPACE {
                    registers.for_each(|number| integers[number as usize] = Integers::Uniform);
                }
            }
        }
        Ok(Self { profile, steps: Vec::new(), open: Vec::new(), integers })
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = Instruction> {
        (0..).zip(&self.integers).filter_map(|(number, held)| {
            let Integers::Defined([count, start, step]) = *held else { return None };
            let mut defi = Instruction::new(Opcode::DefI);
            defi.destination.register = Register::new(File::IntConstant, number);
            defi.literals = [count, start, step, 0];
            Some(defi)
        })
    }

    /// Takes the test that counts the innermost loop. The copies before it run once more than the body does, so they
    /// go before the loop, and again to the end of each iteration.
    pub(super) fn count(&mut self, count: &Fixed) -> Result<()> {
        if let Some(open) = self.open.last_mut() {
            self.steps[open.start..].rotate_left(1);
            let copies = open.start..self.steps.len() - 1;
            open.start = copies.end;
            open.count = Some((*count, copies));
        }
        match count.indices[0] {
            trips if count.detail == KNOWN_COUNT && trips > MOST_TRIPS => Err(errors::long_loop(MOST_TRIPS)),
            _ => Ok(()),
        }
    }

    /// Takes a flow instruction of the machine, if the profile has a way to write it.
    pub(super) fn steer(&mut self, op: Op, test: Option<Test>) -> Result<()> {
        let profile = self.profile;
        let lacks = |what: &str| Err(errors::lacks(profile.name, &what));
        let is_dynamic = test.is_some_and(|test| test.is_dynamic());
        match op {
            Op::Return if self.open.is_empty() && test.is_none() => self.check_static_flow()?,
            Op::Loop if profile.loops == 0 => return lacks("loops, and this one cannot be unrolled"),
            Op::Break if !profile.has_dynamic_flow => {
                return lacks("loops but those that count, and this one cannot be unrolled");
            }
            Op::If if profile.loops == 0 || is_dynamic && !profile.has_dynamic_flow => {
                return lacks("such branches, and this one cannot be flattened");
            }
            Op::Loop | Op::If => self.begin(test),
            Op::Else => {
                if let Some(open) = self.open.last_mut() {
                    open.otherwise = Some(self.steps.len());
                }
                self.steps.push(Step::new(Opcode::Else, &[]));
            }
            Op::EndIf | Op::EndLoop => self.end()?,
            Op::Break => self.break_out(test)?,
            _ => return lacks("way to leave early, and this one cannot be flattened"),
        }
        let loops = self.open.iter().filter(|open| open.is_loop).count() as u32;
        profile.check("loops inside one another", loops, profile.loops)?;
        profile.check("branches inside one another", self.open.len() as u32 - loops, MAX_BRANCHES)
    }

    fn check_static_flow(&self) -> Result<()> {
        if !self.profile.is_vs_2() {
            return Ok(());
        }
        let is_counted = |step: &&Step| matches!(step.opcode, Opcode::If | Opcode::Else | Opcode::Rep | Opcode::Loop);
        let count = self.steps.iter().filter(is_counted).count() as u32;
        self.profile.check("uses of `if`, `else`, `rep` and `loop`", count, STATIC_LIMIT)
    }

    /// A branch, or without a test a loop.
    fn begin(&mut self, test: Option<Test>) {
        let is_divergent = test.is_some_and(|test| test.is_dynamic());
        self.open.push(Open {
            start: self.steps.len(),
            is_loop: test.is_none(),
            is_divergent,
            is_inverted: !is_divergent && test.is_some_and(|test| test.is_inverted),
            otherwise: None,
            count: None,
        });
        self.steps.push(match test {
            Some(test) if is_divergent => test.step(Opcode::IfC),
            Some(test) => Step::new(Opcode::If, &[Operand::new(test.tested.register, Mask::ALL)]),
            // Its operands are known when it ends.
            None => Step::new(Opcode::Rep, &[]),
        });
    }

    fn break_out(&mut self, test: Option<Test>) -> Result<()> {
        if let Some(innermost) = self.open.iter_mut().rfind(|open| open.is_loop) {
            innermost.is_divergent = true;
        }
        match test {
            None => self.steps.push(Step::new(Opcode::Break, &[])),
            Some(test) if test.is_dynamic() => self.steps.push(test.step(Opcode::BreakC)),
            // No `break` tests a `b` register.
            Some(_) => {
                self.steer(Op::If, test)?;
                self.steer(Op::Break, None)?;
                self.steer(Op::EndIf, None)?;
            }
        }
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        let needs_neighbours = |step: &&Step| {
            matches!(step.opcode, Opcode::TexLd | Opcode::TexLdP | Opcode::TexLdB | Opcode::Dsx | Opcode::Dsy)
                && step.sources[0].register.file == File::Temp
        };
        if open.is_divergent
            && let Some(step) = self.steps[open.start..].iter().find(needs_neighbours)
        {
            return Err(errors::gradient_in_flow().at_offset(step.place as usize));
        }
        if open.is_loop {
            return self.end_loop(open);
        }
        if open.is_inverted {
            self.swap_sides(&open);
        }
        self.steps.push(Step::new(Opcode::EndIf, &[]));
        Ok(())
    }

    /// Makes `if A else B` of the latest steps `if B else A`.
    fn swap_sides(&mut self, open: &Open) {
        let otherwise = open.otherwise.unwrap_or_else(|| {
            self.steps.push(Step::new(Opcode::Else, &[]));
            self.steps.len() - 1
        });
        let second = self.steps.len() - otherwise - 1;
        self.steps[open.start + 1..].rotate_right(second);
        self.steps[open.start + 1 + second..].rotate_right(1);
    }

    /// It is a `loop` if its body indexes by the counter, and otherwise a `rep`.
    fn end_loop(&mut self, open: Open) -> Result<()> {
        // Only an innermost loop lends its counter.
        let inner =
            self.steps[open.start + 1..].iter().take_while(|step| !matches!(step.opcode, Opcode::Rep | Opcode::Loop));
        let lends_counter = inner.flat_map(Step::operands).any(|it| it.index == Some((Register::LOOP_COUNTER, 0)));
        let number = match open.count {
            Some((count, _)) if count.detail != KNOWN_COUNT => count.indices[0] as u16,
            Some((count, _)) => self.define(if lends_counter { count.indices } else { [count.indices[0], 0, 0] })?,
            None => self.define([MOST_TRIPS, 0, 0])?,
        };
        let [counter, count] =
            [Register::LOOP_COUNTER, Register::new(File::IntConstant, number)].map(|it| Operand::new(it, Mask::ALL));
        self.steps[open.start] =
            if lends_counter { Step::new(Opcode::Loop, &[counter, count]) } else { Step::new(Opcode::Rep, &[count]) };
        self.steps.extend_from_within(open.count.map_or(0..0, |(_, copies)| copies));
        self.steps.push(Step::new(if lends_counter { Opcode::EndLoop } else { Opcode::EndRep }, &[]));
        Ok(())
    }

    /// The number of an `i` register that holds these.
    fn define(&mut self, wanted: [u32; 3]) -> Result<u16> {
        let find = |held| self.integers.iter().position(|&it| it == held);
        let number = find(Integers::Defined(wanted)).or(find(Integers::Unused)).unwrap_or(self.integers.len());
        self.profile.check("integer registers", number as u32 + 1, STATIC_LIMIT)?;
        self.integers[number] = Integers::Defined(wanted);
        Ok(number as u16)
    }
}
