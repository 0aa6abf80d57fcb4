//! Subroutines and class interfaces, which are inlined at each call.

use dxshade_base::Result;
use dxshade_base::d3d::Stage;
use dxshade_ir::{Hint, Op, Scalar};

use super::declarations::Numbered;
use super::{Lift, errors};
use crate::{Cursor, Flags, Instruction, Kind, Opcode, Operand};

/// Direct3D allows 32.
const MAX_DEPTH: usize = 64;

/// Where the subroutines of the main program, or of one phase, begin.
#[derive(Default)]
pub(super) struct Subroutines<'a> {
    /// The code that has not been searched for labels: most programs call nothing.
    unsearched: Cursor<'a>,
    labels: Numbered<Cursor<'a>>,
    bodies: Numbered<Cursor<'a>>,
    depth: usize,
}

impl<'a> Subroutines<'a> {
    pub(super) fn after(code: Cursor<'a>) -> Self {
        Self { unsearched: code, ..Self::default() }
    }

    fn find(&mut self, kind: Kind, number: u32) -> Result<Cursor<'a>> {
        let mut cursor = std::mem::take(&mut self.unsearched);
        let mut label = Instruction::default();
        while let Some(encoded) = cursor.next().transpose()?.filter(|encoded| !encoded.opcode.is(Flags::PHASE)) {
            if encoded.opcode == Opcode::Label {
                encoded.decode(&mut label)?;
                let kind = label[0].kind();
                self.of_kind(kind)
                    .and_then(|known| known.insert(kind, label[0].values[0], cursor))
                    .map_err(|error| encoded.locate(error))?;
            }
        }
        self.of_kind(kind)?.get(kind, number).copied()
    }

    fn of_kind(&mut self, kind: Kind) -> Result<&mut Numbered<Cursor<'a>>> {
        match kind {
            Kind::Label => Ok(&mut self.labels),
            Kind::FunctionBody => Ok(&mut self.bodies),
            _ => Err(errors::wrong_operand(kind, "a label")),
        }
    }
}

impl<'a> Lift<'a> {
    pub(super) fn ret(&mut self) {
        match self.returns_to {
            Some(block) => self.b.break_to(block),
            None => {
                if self.program.stage != Stage::Geometry {
                    self.store_outputs(0);
                }
                self.b.ret();
            }
        }
    }

    pub(super) fn call(&mut self, label: &Operand) -> Result<()> {
        let body = self.subroutines.find(label.kind(), label.values[0])?;
        self.inline(body)
    }

    /// Lifts a body as a block, which its `ret` leaves.
    pub(super) fn inline(&mut self, body: Cursor<'a>) -> Result<()> {
        if self.subroutines.depth == MAX_DEPTH {
            return Err(errors::calls_too_deep(MAX_DEPTH));
        }
        self.subroutines.depth += 1;
        let caller = self.returns_to.replace(self.b.begin_block());
        self.body(body)?;
        self.b.end();
        self.returns_to = caller;
        self.subroutines.depth -= 1;
        Ok(())
    }

    /// What a `call`, `callc` or `fcall` may run; for the last, each with its function table.
    pub(super) fn callees(&mut self, instruction: &Instruction) -> Result<Vec<(u32, Cursor<'a>)>> {
        let target = &instruction[instruction.operands().len() - 1];
        if instruction.opcode != Opcode::FCall {
            return Ok(vec![(0, self.subroutines.find(target.kind(), target.values[0])?)]);
        }
        let tables = self.declared.interfaces.get(Kind::Interface, target.values[0])?;
        let callee = |&table: &u32| {
            let bodies = self.declared.function_tables.get(Kind::FunctionTable, table)?;
            let body = bodies.get(instruction.call_site as usize);
            let body = body.ok_or_else(|| {
                errors::out_of_range("the call site", instruction.call_site, 0, bodies.len().saturating_sub(1) as u32)
            })?;
            Ok((table, self.subroutines.find(Kind::FunctionBody, *body)?))
        };
        tables.iter().map(callee).collect()
    }

    /// A switch on the function table that the runtime gives for the slot.
    pub(super) fn call_interface(&mut self, instruction: &Instruction) -> Result<()> {
        let callees = self.callees(instruction)?;
        if callees.len() < 2 {
            return callees.into_iter().try_for_each(|(_, body)| self.inline(body));
        }
        let element = self.index(instruction, &instruction[0], 1)?;
        let slot = self.b.op_int(Op::IAdd, element, instruction[0].values[0].into());
        let row = self.b.class_instance_row(0, slot, true);
        let table = self.b.gather(&[row.lane(0)], Scalar::I32);
        self.b.begin_switch(table, Hint::None);
        for (index, &(table, body)) in callees.iter().enumerate() {
            self.b.begin_case(&[table.into()], index + 1 == callees.len());
            self.inline(body)?;
        }
        self.b.end();
        Ok(())
    }
}
