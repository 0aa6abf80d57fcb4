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
use super::selection::KNOWN_COUNT;
use super::steps::{Operand, Step};
use crate::instruction::Instruction;
use crate::opcode::{Comparison, Opcode};
use crate::register::{File, Register};

const MAX_BRANCHES: u32 = 24;
/// Of `i` registers, of `b` registers, and before Shader Model 3 of instructions that read them.
const STATIC_LIMIT: u32 = 16;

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
    /// What each `i` register holds, if it is in use: nothing that we know if the application sets it.
    integers: Vec<Option<Option<[u32; 3]>>>,
}

impl<'a> Flow<'a> {
    pub(super) fn new(interface: &Interface, profile: &'a Profile) -> Result<Self> {
        let mut integers = vec![None; STATIC_LIMIT as usize];
        for (space, what) in [(INTEGER_SPACE, "integer registers"), (BOOLEAN_SPACE, "boolean registers")] {
            for buffer in interface.resources.iter().filter(|buffer| buffer.space == space) {
                let registers = buffer.register..buffer.register + buffer.size / 16;
                profile.check(what, registers.end, STATIC_LIMIT)?;
                registers.filter(|_| space == INTEGER_SPACE).for_each(|number| integers[number as usize] = Some(None));
            }
        }
        Ok(Self { profile, steps: Vec::new(), open: Vec::new(), integers })
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = Instruction> {
        (0..).zip(&self.integers).filter_map(|(number, held)| {
            let mut defi = Instruction::new(Opcode::DefI);
            let [count, start, step] = held.flatten()?;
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
            (open.start, open.count) = (copies.end, Some((*count, copies)));
        }
        match count.indices[0] {
            trips if count.detail == KNOWN_COUNT && trips > MOST_TRIPS => Err(errors::long_loop(MOST_TRIPS)),
            _ => Ok(()),
        }
    }

    /// A condition is a `b` register or a number, and whether it holds when that is false or negative.
    pub(super) fn steer(&mut self, op: Op, condition: Option<(Operand, bool)>) -> Result<()> {
        let profile = self.profile;
        let is_dynamic = condition.is_some_and(|(tested, _)| tested.register.file != File::BoolConstant);
        match op {
            Op::Return if self.open.is_empty() && condition.is_none() => {
                let is_counted =
                    |step: &&Step| matches!(step.opcode, Opcode::If | Opcode::Else | Opcode::Rep | Opcode::Loop);
                let count = self.steps.iter().filter(is_counted).count() as u32;
                profile.check(
                    "uses of `if`, `else`, `rep` and `loop`",
                    count,
                    if profile.is_vs_2() { STATIC_LIMIT } else { count },
                )?;
            }
            Op::Loop if profile.loops == 0 => {
                return Err(errors::lacks(profile.name, &"loops, and this one cannot be unrolled"));
            }
            Op::Break if !profile.has_dynamic_flow => {
                return Err(errors::lacks(
                    profile.name,
                    &"loops but those that count, and this one cannot be unrolled",
                ));
            }
            Op::If if profile.loops == 0 || is_dynamic && !profile.has_dynamic_flow => {
                return Err(errors::lacks(profile.name, &"such branches, and this one cannot be flattened"));
            }
            Op::Loop | Op::If => self.begin(condition, is_dynamic),
            Op::Else => {
                self.open.last_mut().into_iter().for_each(|open| open.otherwise = Some(self.steps.len()));
                self.steps.push(Step::new(Opcode::Else, &[]));
            }
            Op::EndIf | Op::EndLoop => self.end()?,
            Op::Break => {
                self.open
                    .iter_mut()
                    .filter(|open| open.is_loop)
                    .last()
                    .into_iter()
                    .for_each(|open| open.is_divergent = true);
                match condition {
                    Some(condition) if is_dynamic => self.steps.push(comparison(Opcode::BreakC, condition)),
                    Some(_) => [Op::If, Op::Break, Op::EndIf]
                        .into_iter()
                        .try_for_each(|op| self.steer(op, condition.filter(|_| op == Op::If)))?,
                    None => self.steps.push(Step::new(Opcode::Break, &[])),
                }
            }
            _ => return Err(errors::lacks(profile.name, &"way to leave early, and this one cannot be flattened")),
        }
        let loops = self.open.iter().filter(|open| open.is_loop).count() as u32;
        profile.check("loops inside one another", loops, profile.loops)?;
        profile.check("branches inside one another", self.open.len() as u32 - loops, MAX_BRANCHES)
    }

    /// A branch, or without a condition a loop.
    fn begin(&mut self, condition: Option<(Operand, bool)>, is_divergent: bool) {
        let (start, is_loop) = (self.steps.len(), condition.is_none());
        let is_inverted = !is_divergent && condition.is_some_and(|(_, if_false)| if_false);
        self.open.push(Open { start, is_loop, is_divergent, is_inverted, otherwise: None, count: None });
        self.steps.push(match condition {
            Some(condition) if is_divergent => comparison(Opcode::IfC, condition),
            Some((tested, _)) => Step::new(Opcode::If, &[Operand::new(tested.register, Mask::ALL)]),
            None => Step::new(Opcode::Rep, &[]),
        });
    }

    fn end(&mut self) -> Result<()> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        let needs_neighbours = |step: &&Step| {
            matches!(step.opcode, Opcode::TexLd | Opcode::TexLdP | Opcode::TexLdB | Opcode::Dsx | Opcode::Dsy)
                && step.sources[0].register.file == File::Temp
        };
        if let Some(step) = self.steps[open.start..].iter().filter(|_| open.is_divergent).find(needs_neighbours) {
            return Err(errors::gradient_in_flow().at_offset(step.place as usize));
        }
        if open.is_loop {
            return self.end_loop(open);
        }
        if open.is_inverted {
            let otherwise = open.otherwise.unwrap_or(self.steps.len());
            self.steps.extend(open.otherwise.is_none().then(|| Step::new(Opcode::Else, &[])));
            let second = self.steps.len() - otherwise - 1;
            self.steps[open.start + 1..].rotate_right(second);
            self.steps[open.start + 1 + second..].rotate_right(1);
        }
        self.steps.push(Step::new(Opcode::EndIf, &[]));
        Ok(())
    }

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
        let number = find(Some(Some(wanted))).or(find(None)).unwrap_or(self.integers.len());
        self.profile.check("integer registers", number as u32 + 1, STATIC_LIMIT)?;
        self.integers[number] = Some(Some(wanted));
        Ok(number as u16)
    }
}

/// Comparing a number with its own opposite tests its sign, and needs no zero.
fn comparison(opcode: Opcode, (tested, if_negative): (Operand, bool)) -> Step {
    let tested = tested.spread(tested.positions().lowest());
    let comparison = Some(if if_negative { Comparison::Less } else { Comparison::GreaterEqual });
    Step { comparison, ..Step::new(opcode, &[tested, tested.negated()]) }
}
