//! Finds where each subroutine is, checks that its control flow nests and that it does not recurse, and sums up what
//! it writes. Subroutines are inlined, so a loop that calls one must carry what that one writes.

use std::ops::Range;

use dxshade_base::{Mask, Result};

use super::MAX_INSTRUCTIONS;
use super::operands::{SLOT_COUNT, slot};
use super::program::{Located, Program};
use crate::errors;
use crate::opcode::Opcode;
use crate::register::{File, Register};

/// Direct3D 9 allows 4 calls, and 24 branches with 4 loops, inside one another.
const MAX_CALL_DEPTH: usize = 16;
const MAX_NESTING: usize = 48;

/// The lanes that some code may write, by slot.
pub(super) type Writes = [Mask; SLOT_COUNT];

#[derive(Clone, Debug)]
struct Subroutine {
    label: Register,
    body: Range<usize>,
    is_being_checked: bool,
    summary: Option<Summary>,
}

#[derive(Clone, Debug)]
struct Summary {
    writes: Writes,
    /// Its instructions, once its calls are inlined.
    size: usize,
    /// The longest chain of calls that starts in it.
    height: usize,
}

#[derive(Debug, Default)]
pub(super) struct Subroutines {
    /// By label.
    all: Vec<Subroutine>,
}

impl Subroutines {
    /// Gives the length of the main program.
    pub(super) fn find(&mut self, program: &Program) -> Result<usize> {
        let code = program.code();
        self.all.clear();
        if !program.has_flow {
            return Ok(code.len());
        }
        let body = |start: usize| {
            let ends = |located: &Located| matches!(located.instruction.opcode, Opcode::Ret | Opcode::Label);
            start..code[start..].iter().position(ends).map_or(code.len(), |length| start + length)
        };
        for (position, located) in
            code.iter().enumerate().filter(|(_, located)| located.instruction.opcode == Opcode::Label)
        {
            let label = located.instruction.sources[0].register;
            let place = match self.position(label) {
                _ if label.file != File::Label => Err(errors::wrong_register(label, "be a label")),
                Ok(_) => Err(errors::declared_twice(&label)),
                Err(place) => Ok(place),
            };
            let subroutine = Subroutine { label, body: body(position + 1), is_being_checked: false, summary: None };
            self.all.insert(place.map_err(|error| located.blame(error))?, subroutine);
        }
        check_nesting(&code[body(0)])?;
        self.summarize(code, body(0), 0)?;
        (0..self.all.len()).try_for_each(|index| self.check(code, index, 0).map(|_| ()))?;
        Ok(body(0).end)
    }

    /// The body of a subroutine that the code calls.
    pub(super) fn body(&self, label: Register) -> Range<usize> {
        self.position(label).map_or(0..0, |index| self.all[index].body.clone())
    }

    /// What `code` may write, its calls included.
    pub(super) fn writes(&self, code: &[Located]) -> Writes {
        let mut writes = [Mask::NONE; SLOT_COUNT];
        for Located { instruction, .. } in code {
            let to = &instruction.destination;
            if matches!(instruction.opcode, Opcode::Call | Opcode::CallNz) {
                let callee = self.position(instruction.sources[0].register).ok();
                let summary = callee.and_then(|index| self.all[index].summary.as_ref());
                summary
                    .iter()
                    .flat_map(|summary| summary.writes.iter().enumerate())
                    .for_each(|(slot, &mask)| writes[slot] |= mask);
            } else if instruction.opcode.info().head.has_destination() {
                // An index may reach any register of the file.
                let numbers = if to.index.is_some() {
                    0..super::program::SMALL_FILE as u16
                } else {
                    to.register.number..to.register.number + 1
                };
                numbers
                    .filter_map(|number| slot(Register { number, ..to.register }))
                    .for_each(|slot| writes[slot] |= to.mask);
            }
        }
        writes
    }

    fn position(&self, label: Register) -> Result<usize, usize> {
        self.all.binary_search_by_key(&(label.file as u8, label.number), |known| {
            (known.label.file as u8, known.label.number)
        })
    }

    /// Gives a subroutine's size and height.
    fn check(&mut self, code: &[Located], index: usize, depth: usize) -> Result<(usize, usize)> {
        let Subroutine { label, body, is_being_checked, summary } = &mut self.all[index];
        if let Some(summary) = summary {
            return Ok((summary.size, summary.height));
        }
        if std::mem::replace(is_being_checked, true) {
            return Err(errors::recursion(*label));
        }
        let body = body.clone();
        check_nesting(&code[body.clone()])?;
        let (size, height) = self.summarize(code, body.clone(), depth)?;
        self.all[index].summary = Some(Summary { writes: self.writes(&code[body]), size, height });
        Ok((size, height))
    }

    fn summarize(&mut self, code: &[Located], body: Range<usize>, depth: usize) -> Result<(usize, usize)> {
        let (mut size, mut height) = (body.len(), 0);
        for call in
            code[body].iter().filter(|located| matches!(located.instruction.opcode, Opcode::Call | Opcode::CallNz))
        {
            let too_deep = || call.blame(errors::too_many("calls inside one another", MAX_CALL_DEPTH));
            if depth == MAX_CALL_DEPTH {
                return Err(too_deep());
            }
            let label = call.instruction.sources[0].register;
            let callee = self.position(label).map_err(|_| errors::no_such_label(label));
            let (added, below) =
                callee.and_then(|index| self.check(code, index, depth + 1)).map_err(|error| call.blame(error))?;
            (size, height) = (size + added, height.max(below + 1));
            if height > MAX_CALL_DEPTH {
                return Err(too_deep());
            }
            if size > MAX_INSTRUCTIONS {
                return Err(call.blame(errors::too_many("instructions after inlining", MAX_INSTRUCTIONS)));
            }
        }
        Ok((size, height))
    }
}

fn check_nesting(body: &[Located]) -> Result<()> {
    use Opcode::*;
    let mut open = [None::<&Located>; MAX_NESTING];
    let mut depth = 0usize;
    for located in body {
        let opcode_of = |entry: &Option<&Located>| entry.map(|open| open.instruction.opcode);
        let innermost = open[..depth].last().and_then(opcode_of);
        match (located.instruction.opcode, innermost) {
            (If | IfC | Loop | Rep, _) => {
                let too_deep = || located.blame(errors::too_many("levels of nested control flow", MAX_NESTING));
                *open.get_mut(depth).ok_or_else(too_deep)? = Some(located);
                depth += 1;
            }
            (Else, Some(If | IfC)) => open[depth - 1] = Some(located),
            (EndIf, Some(If | IfC | Else)) | (EndLoop, Some(Loop)) | (EndRep, Some(Rep)) => depth -= 1,
            (Else | EndIf | EndLoop | EndRep, _) => return Err(located.blame(errors::nothing_to_close())),
            (Break | BreakC | BreakP, _)
                if !open[..depth].iter().any(|entry| matches!(opcode_of(entry), Some(Loop | Rep))) =>
            {
                return Err(located.blame(errors::outside_loop("it")));
            }
            _ => {}
        }
    }
    open[..depth].last().copied().flatten().map_or(Ok(()), |unclosed| Err(unclosed.blame(errors::never_closed())))
}
