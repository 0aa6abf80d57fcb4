//! Branches and loops, which only Shader Model 3 keeps.
//!
//! Every loop is a `rep` of the most iterations that there are, and is left by `break`. There is no `continue`: a loop
//! that needs one has its body in a `rep` of one iteration, and a flag says whether breaking from that leaves both.

use dxshade_base::{Mask, Result};
use dxshade_machine::{Inst, Lanes, Machine, Op, Source, Traits};

use super::emit::Emitter;
use super::errors;
use super::legal::Operand;
use crate::instruction::{Destination, Instruction};
use crate::opcode::{Comparison, Opcode};
use crate::register::{File, Register};

const MAX_LOOPS: u32 = 4;
const MAX_BRANCHES: u32 = 24;

/// The counts in `i0` and `i1`.
const ITERATIONS: [u32; 2] = [255, 1];

#[derive(Default)]
pub(super) struct Flow {
    /// For each loop in order, whether it has a `continue`.
    continues: Vec<bool>,
    /// How many of those have begun.
    begun: usize,
    /// The same, for the loops that are open.
    open: Vec<bool>,
    branches: u32,
}

impl Flow {
    pub(super) fn plan(machine: &Machine) -> Self {
        let (mut flow, mut open) = (Self::default(), Vec::new());
        for (inst, _) in machine.instructions() {
            match inst.op() {
                Op::Loop => {
                    open.push(flow.continues.len());
                    flow.continues.push(false);
                }
                Op::EndLoop => drop(open.pop()),
                Op::Continue => open.last().into_iter().for_each(|&innermost| flow.continues[innermost] = true),
                _ => {}
            }
        }
        flow
    }

    /// How many temporaries its flags take, after the machine's.
    pub(super) fn registers(&self) -> u16 {
        self.continues.contains(&true).into()
    }

    /// Whether neighbouring pixels may not all be here.
    pub(super) fn is_divergent(&self) -> bool {
        self.branches > 0 || !self.open.is_empty()
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = Instruction> {
        let needed = usize::from(!self.continues.is_empty()) + usize::from(self.registers());
        (0..).zip(&ITERATIONS[..needed]).map(|(number, &count)| {
            let mut defi = Instruction::new(Opcode::DefI);
            (defi.destination.register, defi.literals[0]) = (Register::new(File::IntConstant, number), count);
            defi
        })
    }
}

impl Emitter<'_> {
    pub(super) fn flow(&mut self, inst: &Inst, operands: &[Operand]) -> Result<()> {
        let (profile, condition) = (self.profile, operands.first().map(|&tested| (tested, inst.is(Traits::ON_ZERO))));
        match inst.op() {
            Op::Return if !self.flow.is_divergent() && condition.is_none() => return Ok(()),
            Op::Loop if !profile.is_model_3() => {
                return Err(errors::lacks(profile.name, &"loops, and this one cannot be unrolled"));
            }
            _ if !profile.is_model_3() => {
                return Err(errors::lacks(profile.name, &"branches, and this one cannot be flattened"));
            }
            Op::If => {
                self.flow.branches += 1;
                self.test(Opcode::IfC, condition);
            }
            Op::Else => self.bare(Opcode::Else),
            Op::EndIf => {
                self.flow.branches -= 1;
                self.bare(Opcode::EndIf);
            }
            Op::Loop => self.begin_loop(),
            Op::EndLoop => self.end_loop(),
            Op::Break if condition.is_some() => self.test(Opcode::BreakC, condition),
            Op::Break => self.bare(Opcode::Break),
            Op::Continue => {
                self.test(Opcode::IfC, condition);
                self.set_leaving(0.0);
                self.bare(Opcode::Break);
                if condition.is_some() {
                    self.bare(Opcode::EndIf);
                }
            }
            _ => {
                return Err(errors::lacks(profile.name, &"`switch` or early return, and this one cannot be flattened"));
            }
        }
        let loops = self.flow.open.iter().map(|&continues| 1 + u32::from(continues)).sum();
        profile.check("loops inside one another", loops, MAX_LOOPS)?;
        profile.check("branches inside one another", self.flow.branches, MAX_BRANCHES)
    }

    fn bare(&mut self, opcode: Opcode) {
        self.code.push(opcode, None, &[]);
    }

    /// Comparing a number with its own opposite tests its sign, and needs no zero.
    fn test(&mut self, opcode: Opcode, condition: Option<(Operand, bool)>) {
        let Some((tested, if_negative)) = condition else { return };
        let tested = tested.spread(tested.positions().lowest());
        let opposite = Operand { modifier: tested.modifier.negated().unwrap_or(tested.modifier), ..tested };
        self.code.push(opcode, None, &[tested, opposite]).comparison =
            Some(if if_negative { Comparison::Less } else { Comparison::GreaterEqual });
    }

    fn repeat(&mut self, count: u16) {
        self.code.push(Opcode::Rep, None, &[Operand::new(Register::new(File::IntConstant, count), Mask::ALL)]);
    }

    fn begin_loop(&mut self) {
        let continues = self.flow.continues[self.flow.begun];
        self.flow.begun += 1;
        self.flow.open.push(continues);
        self.repeat(0);
        if continues {
            self.set_leaving(-1.0);
            self.repeat(1);
        }
    }

    fn end_loop(&mut self) {
        if self.flow.open.last() == Some(&true) {
            self.set_leaving(0.0);
            self.bare(Opcode::EndRep);
            let (register, mask) = self.flag();
            self.test(Opcode::BreakC, Some((Operand::new(register, mask), true)));
        }
        self.flow.open.pop();
        self.bare(Opcode::EndRep);
    }

    /// That of the innermost loop. It is negative while breaking from the body is to leave the loop.
    fn flag(&self) -> (Register, Mask) {
        (Register::new(File::Temp, self.machine.register_count() as u16), Mask::lane(self.flow.open.len() as u8 % 4))
    }

    fn set_leaving(&mut self, value: f32) {
        let (register, mask) = self.flag();
        let [value, ..] = self.operands(&[Lanes::splat(Source::immediate(value.to_bits()), mask)]);
        self.code.lanewise(Opcode::Mov, Destination { mask, ..Destination::new(register) }, &mut [value]);
    }
}
