//! `if`, `loop` and `switch`, and the instructions that leave them.

use dxshade_base::{Order, Result};
use dxshade_ir::{Hint, Region, Scalar};

use super::{Lift, errors};
use crate::{Cursor, Flags, Instruction, Kind, Opcode};

/// The regions that are open, outermost first.
#[derive(Default)]
pub(super) struct Stack {
    open: Vec<Open>,
    /// How many of them belong to the callers of this subroutine, which cannot leave them.
    outer: usize,
    /// The labels of the open switches.
    labels: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Open {
    /// `if`, `else`, `loop` or `switch`; `default` once a switch has had that.
    opcode: Opcode,
    region: Region,
    /// Where a switch's labels start.
    labels: usize,
    /// While a case runs on through the cases after it, the offset of the next, which is still to be lifted.
    resume: Option<usize>,
}

impl Open {
    fn is_switch(&self) -> bool {
        matches!(self.opcode, Opcode::Switch | Opcode::Default)
    }
}

impl Stack {
    pub(super) fn clear(&mut self) {
        self.open.clear();
        self.labels.clear();
        self.outer = 0;
    }

    /// Hides the open regions from a body that is about to be lifted. Give the result to [`leave`](Self::leave).
    pub(super) fn enter(&mut self) -> usize {
        std::mem::replace(&mut self.outer, self.open.len())
    }

    pub(super) fn leave(&mut self, outer: usize) -> Result<()> {
        let unclosed = self.visible().last().map(|open| if open.is_switch() { Opcode::Switch } else { open.opcode });
        self.outer = outer;
        unclosed.map_or(Ok(()), |opcode| Err(errors::unclosed(opcode.name())))
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.open.len() == self.outer
    }

    fn visible(&mut self) -> &mut [Open] {
        &mut self.open[self.outer..]
    }

    fn push(&mut self, opcode: Opcode, region: Region) {
        self.open.push(Open { opcode, region, labels: self.labels.len(), resume: None });
    }

    /// The innermost region, which must be of the kind called `name`.
    fn top(&mut self, name: &str, fits: impl Fn(&Open) -> bool) -> Result<&mut Open> {
        self.visible().last_mut().filter(|open| fits(open)).ok_or_else(|| errors::outside(name))
    }

    fn enclosing(&mut self, name: &str, fits: impl Fn(&Open) -> bool) -> Result<Region> {
        self.visible().iter().rfind(|open| fits(open)).map(|open| open.region).ok_or_else(|| errors::outside(name))
    }
}

fn is_label(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Case | Opcode::Default)
}

impl<'a> Lift<'a> {
    /// `cursor` is after the instruction, and may be moved.
    pub(super) fn flow(&mut self, instruction: &Instruction, cursor: &mut Cursor<'a>) -> Result<()> {
        use Opcode::*;
        let is_conditional = instruction.opcode.is(Flags::TEST);
        if is_conditional {
            let condition = self.condition(instruction)?;
            self.b.begin_if(condition, Hint::None);
        }
        match instruction.opcode {
            If => {
                self.open.push(If, self.b.region());
                return Ok(());
            }
            Else => {
                self.open.top("`if`", |open| open.opcode == If)?.opcode = Else;
                self.b.begin_else();
            }
            EndIf => self.close("`if`", |open| matches!(open.opcode, If | Else))?,
            Loop => {
                let region = self.begin_loop(*cursor, &[])?;
                self.open.push(Loop, region);
            }
            EndLoop => self.close("`loop`", |open| open.opcode == Loop)?,
            Break | BreakC => {
                let left = self.open.enclosing("`loop` or `switch`", |open| open.opcode == Loop || open.is_switch())?;
                self.b.break_to(left);
            }
            Continue | ContinueC => self.b.continue_to(self.open.enclosing("`loop`", |open| open.opcode == Loop)?),
            Switch => {
                let selector = self.scalar(instruction, &instruction[0], Scalar::I32)?;
                self.open.push(Switch, self.b.begin_switch(selector, Hint::None));
                self.begin_case(cursor)?;
            }
            Case | Default | EndSwitch => self.end_case(instruction.opcode, cursor)?,
            Ret | RetC => self.ret(),
            FCall => self.call_interface(instruction)?,
            _ => self.call(&instruction[usize::from(is_conditional)])?,
        }
        if is_conditional {
            self.b.end();
        }
        Ok(())
    }

    fn close(&mut self, name: &str, fits: impl Fn(&Open) -> bool) -> Result<()> {
        self.open.top(name, fits)?;
        self.open.open.pop();
        self.b.end();
        Ok(())
    }

    /// Takes the labels that `cursor` is at, and begins their case.
    fn begin_case(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let first = self.open.labels.len();
        let mut is_default = false;
        let mut ahead = *cursor;
        let mut label = Instruction::default();
        let after = loop {
            let Some(encoded) = self.step(&mut ahead)? else { break None };
            if !is_label(encoded.opcode) {
                break Some(encoded.opcode);
            }
            encoded.decode(&mut label)?;
            match label.operands() {
                [value] if value.kind() == Kind::Immediate32 => self.open.labels.push(value.values[0].into()),
                [value] => return Err(encoded.locate(errors::wrong_operand(value.kind(), "a label"))),
                _ => {
                    let switch = self.open.top("`switch`", Open::is_switch)?;
                    if switch.opcode == Opcode::Default {
                        return Err(encoded.locate(errors::repeated_default()));
                    }
                    (switch.opcode, is_default) = (Opcode::Default, true);
                }
            }
            *cursor = ahead;
        };
        match &self.open.labels[first..] {
            [] if !is_default && after != Some(Opcode::EndSwitch) => return Err(errors::expected_case()),
            [] if !is_default => {}
            labels => self.b.begin_case(labels, is_default),
        }
        Ok(())
    }

    /// Cases of the IR never fall through. One that does here gets its own copy of the code that it runs on into.
    fn end_case(&mut self, opcode: Opcode, cursor: &mut Cursor<'a>) -> Result<()> {
        let here = self.b.place as usize;
        let falls_through = self.b.is_reachable();
        let switch = self.open.top("`switch`", Open::is_switch)?;
        if is_label(opcode) && falls_through {
            switch.resume.get_or_insert(here);
            return Ok(());
        }
        if let Some(next) = switch.resume.take().or(is_label(opcode).then_some(here)) {
            *cursor = self.program.instructions_from(next);
            return self.begin_case(cursor);
        }
        let first = switch.labels;
        let labels = &mut self.open.labels[first..];
        labels.order();
        if let Some(pair) = labels.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(errors::repeated_case(pair[0] as i32));
        }
        self.open.labels.truncate(first);
        self.close("`switch`", Open::is_switch)
    }
}
