//! Branches, loops and calls. `subroutines` has checked that they nest.

use dxshade_base::{Mask, Result};
use dxshade_ir::{Carried, Hint, Op, Reg, Region, Scalar, Value};

use super::Lifting;
use super::operands::{ADDRESS_SLOT, PREDICATE_SLOT, swizzle};
use super::program::Located;
use crate::instruction::Instruction;
use crate::opcode::Opcode;

/// The most times that a loop runs, whatever its constant says.
const MAX_ITERATIONS: u64 = 255;

/// The lanes of a loop's own register.
const REMAINING: Mask = Mask::X;
const COUNTER: Mask = Mask::lane(1);

#[derive(Clone, Copy)]
pub(super) struct OpenLoop {
    region: Region,
    state: Reg,
    remaining: Value,
    /// `aL` and its step. A `rep` has neither.
    counter: Option<(Value, Value)>,
}

impl Lifting<'_> {
    /// `rest` is the code after the instruction.
    pub(super) fn flow(&mut self, instruction: &Instruction, rest: &[Located]) -> Result<()> {
        use Opcode::*;
        let [first, second, ..] = &instruction.sources;
        let condition = match instruction.opcode {
            If | BreakP => Some(self.read_condition(first, Mask::X)?),
            CallNz => Some(self.read_condition(second, Mask::X)?),
            IfC | BreakC => Some(self.compare(instruction, Mask::X)?),
            _ => None,
        };
        if let Some(condition) = condition {
            self.b.begin_if(condition, Hint::None);
        }
        match instruction.opcode {
            If | IfC => return Ok(()),
            Else => self.b.begin_else(),
            EndIf => self.b.end(),
            Rep | Loop => self.begin_loop(instruction, rest)?,
            EndRep | EndLoop => self.end_loop(),
            Break | BreakC | BreakP => {
                if let Some(open) = self.loops.last() {
                    self.b.break_to(open.region);
                }
            }
            Call | CallNz => self.lift_code(self.subroutines.body(first.register))?,
            _ => {}
        }
        if condition.is_some() {
            self.b.end();
        }
        Ok(())
    }

    /// `aL`: that of the innermost `loop`, which may be in a caller.
    pub(super) fn loop_counter(&self) -> Option<Value> {
        self.loops.iter().rev().find_map(|open| Some(open.counter?.0))
    }

    fn begin_loop(&mut self, instruction: &Instruction, rest: &[Located]) -> Result<()> {
        let has_counter = instruction.opcode == Opcode::Loop;
        let control = &instruction.sources[usize::from(has_counter)];
        let [count, start, step, _] = swizzle(self.int_constant(control.register)?, control);
        let [count, start, step] = [count, start, step].map(|lane| self.b.gather(&[lane], Scalar::I32));
        let count = self.b.op_int(Op::SMin, count, MAX_ITERATIONS);
        let state = self.b.new_registers(1);
        self.b.write(state, REMAINING, count);
        self.b.write(state, COUNTER, start);

        self.carried.clear();
        self.carried.extend([REMAINING, COUNTER].map(|mask| Carried { reg: state, mask, scalar: Scalar::I32 }));
        let writes = self.subroutines.writes(loop_body(rest));
        for (slot, mask) in writes.into_iter().enumerate().filter(|(_, mask)| !mask.is_empty()) {
            let scalar = match slot {
                ADDRESS_SLOT => Scalar::I32,
                PREDICATE_SLOT => Scalar::Bool,
                _ => Scalar::F32,
            };
            self.carried.push(Carried { reg: self.reg(slot), mask, scalar });
        }

        let b = &mut *self.b;
        let region = b.begin_loop(self.carried, Hint::None, 0);
        let remaining = b.read(state, REMAINING, Scalar::I32);
        let is_done = b.op_int(Op::SLt, remaining, 1);
        b.when(is_done, |b| b.break_to(region));
        let counter = has_counter.then(|| (b.read(state, COUNTER, Scalar::I32), step));
        self.loops.push(OpenLoop { region, state, remaining, counter });
        Ok(())
    }

    fn end_loop(&mut self) {
        let Some(OpenLoop { state, remaining, counter, .. }) = self.loops.pop() else { return };
        let b = &mut *self.b;
        b.begin_continuing();
        let remaining = b.op_int(Op::ISub, remaining, 1);
        b.write(state, REMAINING, remaining);
        if let Some((counter, step)) = counter {
            let counter = b.op(Op::IAdd, [counter, step]);
            b.write(state, COUNTER, counter);
        }
        b.end();
    }
}

/// The start of `code`, up to the end of the loop that it is in.
fn loop_body(code: &[Located]) -> &[Located] {
    let mut depth = 1;
    let length = code.iter().position(|located| {
        match located.instruction.opcode {
            Opcode::Loop | Opcode::Rep => depth += 1,
            Opcode::EndLoop | Opcode::EndRep => depth -= 1,
            _ => {}
        }
        depth == 0
    });
    &code[..length.unwrap_or(code.len())]
}
