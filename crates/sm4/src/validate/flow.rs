//! Control flow: regions that close in order, exits that have something to leave, and calls without cycles.

use std::collections::{BTreeMap, BTreeSet};

use dxshade_base::Result;

use super::registers::Register;
use super::{ensure, errors, within};
use crate::{Instruction, Opcode};

const NESTING: u32 = 64;

struct Region {
    /// `if`, `else`, `loop` or `switch`.
    opcode: Opcode,
    offset: usize,
    /// The values of a switch's cases; `None` for the default.
    cases: BTreeSet<Option<u32>>,
    /// For an `else`, whether the arm before it runs on past the `endif`.
    other_arm_runs_on: bool,
}

#[derive(Default)]
pub(super) struct Flow {
    open: Vec<Region>,
    previous: Option<Opcode>,
    /// Whether execution can plainly run on from an earlier instruction into the next.
    runs_on: bool,
    /// The subroutine that this is in.
    current: Option<Register>,
    /// The calls of each subroutine, and under `None` those of the main code, each with its offset.
    calls: BTreeMap<Option<Register>, Vec<(Register, usize)>>,
}

impl Flow {
    pub(super) fn step(&mut self, instruction: &Instruction, offset: usize) -> Result<()> {
        use Opcode::*;
        let opcode = instruction.opcode;
        let previous = self.previous.replace(opcode);
        let has_case = previous != Some(Switch) || matches!(opcode, Case | Default | EndSwitch);
        ensure(has_case, || errors::outside("a case of its switch"))?;
        // Whether a loop or a switch ever ends is not looked into.
        let stops = matches!(opcode, Switch | Case | Default | Break | Continue | Ret | EndLoop | EndSwitch);
        let ran_on = std::mem::replace(&mut self.runs_on, !stops);
        match opcode {
            If | Loop | Switch => {
                self.open.push(Region { opcode, offset, cases: BTreeSet::new(), other_arm_runs_on: true });
                within("the depth of nesting", self.open.len() as u64, 0, NESTING)?;
            }
            Else => {
                let region = self.innermost(&[If])?;
                (region.opcode, region.other_arm_runs_on) = (Else, ran_on);
            }
            EndIf => {
                self.runs_on = self.innermost(&[If, Else])?.other_arm_runs_on || ran_on;
                self.open.pop();
            }
            EndLoop => self.close(Loop)?,
            EndSwitch => self.close(Switch)?,
            Case | Default => {
                let value = instruction.operands().first().map(|operand| operand.values[0]);
                ensure(self.innermost(&[Switch])?.cases.insert(value), || errors::repeated(&"this case"))?;
                ensure(!ran_on, errors::falls_through)?;
            }
            Break | BreakC => ensure(self.is_in(&[Loop, Switch]), || errors::outside("a loop or a switch"))?,
            Continue | ContinueC => ensure(self.is_in(&[Loop]), || errors::outside("a loop"))?,
            Label => {
                let label = Register::of(&instruction[0]);
                ensure(previous == Some(Ret), || errors::misplaced("a label follows a ret"))?;
                self.current = Some(label);
                ensure(self.calls.insert(self.current, Vec::new()).is_none(), || errors::repeated(&label))?;
            }
            Call | CallC => {
                let callees = instruction.operands().last().map(|label| (Register::of(label), offset));
                self.calls.entry(self.current).or_default().extend(callees);
            }
            _ => {}
        }
        Ok(())
    }

    fn is_in(&self, opcodes: &[Opcode]) -> bool {
        self.open.iter().any(|region| opcodes.contains(&region.opcode))
    }

    fn innermost(&mut self, opcodes: &[Opcode]) -> Result<&mut Region> {
        let region = self.open.last_mut().filter(|region| opcodes.contains(&region.opcode));
        region.ok_or_else(|| errors::unmatched(opcodes[0]))
    }

    fn close(&mut self, opcode: Opcode) -> Result<()> {
        self.innermost(&[opcode])?;
        self.open.pop();
        Ok(())
    }

    pub(super) fn require_closed(&self) -> Result<()> {
        self.open.last().map_or(Ok(()), |region| Err(errors::unclosed(region.opcode).at_offset(region.offset)))
    }

    /// At the end of the program, or of a phase.
    pub(super) fn finish(&self) -> Result<()> {
        self.require_closed()?;
        self.check_calls()
    }

    /// Takes away the subroutines that nothing left calls, until none remains or a cycle does.
    fn check_calls(&self) -> Result<()> {
        let mut callers: BTreeMap<_, _> = self.calls.keys().map(|&routine| (routine, 0_usize)).collect();
        for &(callee, offset) in self.calls.values().flatten() {
            *callers.get_mut(&Some(callee)).ok_or_else(|| errors::undefined_label(callee).at_offset(offset))? += 1;
        }
        let mut uncalled: Vec<_> =
            callers.iter().filter(|&(_, &count)| count == 0).map(|(&routine, _)| routine).collect();
        while let Some(routine) = uncalled.pop() {
            for &(callee, _) in &self.calls[&routine] {
                let count = callers.entry(Some(callee)).or_default();
                *count -= 1;
                if *count == 0 {
                    uncalled.push(Some(callee));
                }
            }
        }
        let stuck = self.calls.values().flatten().find(|(callee, _)| callers[&Some(*callee)] != 0);
        stuck.map_or(Ok(()), |&(callee, offset)| Err(errors::recursion(callee).at_offset(offset)))
    }
}
