//! The outline of a program: one body, or a hull shader's phases.
//!
//! The control point phase is the main function. All fork and join phases together are the patch function, and its
//! output registers hold the patch constants from one phase to the next.

use dxshade_base::d3d::Stage;
use dxshade_base::{Mask, Result, ResultExt};
use dxshade_ir::{Carried, Function, Io, Op, Scalar, Value};

use super::calls::Subroutines;
use super::declarations::Declarations;
use super::signatures::{OUTPUT_SLOTS, in_range};
use super::{Lift, errors};
use crate::{Cursor, Flags, GlobalFlags, Opcode};

/// Instances of a phase are written out if that gives no more than about this many tokens. Most are a `mov` or two
/// to an indexed output, whose index then folds.
const MAX_UNROLLED_TOKENS: usize = 512;
/// Twice the lanes that patch constants have.
const MAX_PHASES: u32 = 256;

impl<'a> Lift<'a> {
    pub(super) fn program(&mut self) -> Result<()> {
        let mut cursor = self.program.instructions();
        if self.program.stage == Stage::Hull
            && let Some((Opcode::HsDecls, after)) = self.next_phase(cursor)?
        {
            cursor = after;
        }
        self.declared.read(&mut self.b.module, &mut cursor, &self.program)?;
        Declarations::check_stage(&self.b.interface).at_offset(cursor.offset())?;
        if self.program.stage == Stage::Hull { self.phases(cursor) } else { self.main(cursor) }
    }

    fn main(&mut self, code: Cursor<'a>) -> Result<()> {
        self.begin_function(Function::Main);
        self.temps = self.b.new_registers(self.declared.temps);
        self.subroutines = Subroutines::after(code);
        self.body(code)?;
        self.end_function()
    }

    fn begin_function(&mut self, function: Function) {
        self.b.begin_function(function);
        let may_refactor = self.declared.flags.contains(GlobalFlags::REFACTORING_ALLOWED);
        self.usual_flags.set(dxshade_ir::Flags::PRECISE, !may_refactor);
        self.outputs = self.b.new_registers(OUTPUT_SLOTS);
        // Operands then only look these up. Those that nothing reads are dead code.
        self.handles.clear();
        for id in self.b.interface.resources.indices() {
            let is_single = self.b.interface.resources[id].count == 1;
            self.handles.push(if is_single { self.b.handle(id, Value::NONE, false) } else { Value::NONE });
        }
        self.read_inputs();
    }

    fn end_function(&mut self) -> Result<()> {
        self.ret();
        self.b.end();
        self.b.check_limits()
    }

    /// The next opcode that begins a phase, and what follows it.
    fn next_phase(&mut self, mut cursor: Cursor<'a>) -> Result<Option<(Opcode, Cursor<'a>)>> {
        while let Some(encoded) = self.step(&mut cursor)? {
            if encoded.opcode.is(Flags::PHASE) {
                return Ok(Some((encoded.opcode, cursor)));
            }
        }
        Ok(None)
    }

    fn phases(&mut self, cursor: Cursor<'a>) -> Result<()> {
        let (mut next, mut count) = (self.next_phase(cursor)?, 0);
        while let Some((phase, mut code)) = next {
            count = in_range("the number of phases", count + 1, 0, MAX_PHASES).at_offset(code.offset() - 4)?;
            self.b.check_limits().at_offset(code.offset() - 4)?;
            let is_first = self.phase.is_none();
            let in_patch = self.declared.outputs == Io::Patch;
            if phase == Opcode::HsDecls || phase == Opcode::HsControlPointPhase && !is_first {
                return Err(errors::misplaced_phase().at_offset(code.offset() - 4));
            }
            self.phase = Some(phase);
            self.declared.begin_phase(phase);
            self.declared.read(&mut self.b.module, &mut code, &self.program)?;
            next = self.next_phase(code)?;
            if phase == Opcode::HsControlPointPhase {
                self.makes_control_points = true;
                self.main(code)?;
                continue;
            }
            if !in_patch {
                self.begin_function(Function::Patch);
            }
            let tokens = code.rest().len() - next.map_or(0, |(_, after)| after.rest().len());
            self.instances(code, tokens)?;
        }
        if self.declared.outputs == Io::Patch { self.end_function() } else { Ok(()) }
    }

    /// Each instance of a fork or join phase in turn.
    fn instances(&mut self, code: Cursor<'a>, tokens: usize) -> Result<()> {
        let count = self.declared.instances;
        self.subroutines = Subroutines::after(code);
        self.temps = self.b.new_registers(self.declared.temps);
        if count == 1 || count as usize * tokens <= MAX_UNROLLED_TOKENS {
            return (0..count).try_for_each(|instance| {
                self.instance = self.b.u32(instance);
                self.inline(code)
            });
        }
        let counter = self.b.new_registers(1);
        let all = self.begin_loop(code, &[Carried { reg: counter, mask: Mask::X, scalar: Scalar::I32 }])?;
        self.instance = self.b.read(counter, Mask::X, Scalar::I32);
        let is_done = self.b.op_int(Op::UGe, self.instance, count.into());
        self.b.when(is_done, |b| b.break_to(all));
        self.inline(code)?;
        let next = self.b.op_int(Op::IAdd, self.instance, 1);
        self.b.write(counter, Mask::X, next);
        self.b.end();
        Ok(())
    }
}
