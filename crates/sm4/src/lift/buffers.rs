//! Raw and structured buffers, groupshared memory, and atomics on them and on typed UAVs.

use dxshade_base::d3d::{Dimension, RegisterClass};
use dxshade_base::{Mask, Result};
use dxshade_ir::{Address, AtomicOp, Op, Resource, Scalar, Value};

use super::{Lift, errors};
use crate::{Instruction, Kind, Opcode, Operand};

fn atomic_operation(opcode: Opcode) -> Option<AtomicOp> {
    use Opcode::*;
    Some(match opcode {
        AtomicIAdd | ImmAtomicIAdd => AtomicOp::Add,
        AtomicAnd | ImmAtomicAnd => AtomicOp::And,
        AtomicOr | ImmAtomicOr => AtomicOp::Or,
        AtomicXor | ImmAtomicXor => AtomicOp::Xor,
        AtomicIMin | ImmAtomicIMin => AtomicOp::SMin,
        AtomicIMax | ImmAtomicIMax => AtomicOp::SMax,
        AtomicUMin | ImmAtomicUMin => AtomicOp::UMin,
        AtomicUMax | ImmAtomicUMax => AtomicOp::UMax,
        ImmAtomicExch => AtomicOp::Exchange,
        AtomicCmpStore | ImmAtomicCmpExch => AtomicOp::CompareExchange,
        _ => return None,
    })
}

fn is_uav(view: &Resource) -> bool {
    view.class == RegisterClass::Uav
}

impl Lift<'_> {
    /// Like [`view`](Self::view), but groupshared memory will do too.
    fn memory(
        &mut self,
        instruction: &Instruction,
        operand: &Operand,
        fits: impl Fn(&Resource) -> bool,
    ) -> Result<(Value, Dimension)> {
        if operand.kind() != Kind::Shared {
            return self.view(instruction, operand, fits);
        }
        let handle = self.handle(instruction, operand)?;
        let is_raw = self.b.variables[self.b[handle].variable()].stride == 0;
        Ok((handle, if is_raw { Dimension::RawBuffer } else { Dimension::StructuredBuffer }))
    }

    /// From one operand for a byte offset, or from two for a structure and an offset in it.
    fn address(&mut self, instruction: &Instruction, operands: &[Operand], dimension: Dimension) -> Result<Address> {
        match operands {
            [offset] => Ok([self.source(instruction, offset, Mask::X, Scalar::I32)?, Value::NONE]),
            _ if dimension == Dimension::RawBuffer => Err(errors::wrong_view(&dimension)),
            _ => Ok([
                self.scalar(instruction, &operands[0], Scalar::I32)?,
                self.scalar(instruction, &operands[1], Scalar::I32)?,
            ]),
        }
    }

    /// `ld_raw` and `ld_structured`.
    pub(super) fn load_words(&mut self, instruction: &Instruction) -> Result<()> {
        let (address, view) = instruction.sources().split_at(instruction.sources().len() - 1);
        let (buffer, dimension) = self.memory(instruction, &view[0], Resource::is_raw_or_structured)?;
        let address = self.address(instruction, address, dimension)?;
        let read = view[0].swizzle().reads(instruction[0].mask());
        let needed = if read.is_empty() { Mask::X } else { read };
        let words = self.b.load_word_lanes(buffer, address, needed);
        self.write_read(instruction, &view[0], words[usize::from(needed.lowest())].value(), words)
    }

    /// `store_raw` and `store_structured`.
    pub(super) fn store_words(&mut self, instruction: &Instruction) -> Result<()> {
        let operands = instruction.operands();
        let mask = instruction[0].mask();
        if mask != Mask::first(mask.count().max(1)) {
            return Err(errors::bad_mask(mask));
        }
        let (buffer, dimension) =
            self.memory(instruction, &operands[0], |view| is_uav(view) && view.is_raw_or_structured())?;
        let address = self.address(instruction, &operands[1..operands.len() - 1], dimension)?;
        let words = match &operands[operands.len() - 1] {
            source if source.has_modifier() => self.source(instruction, source, mask, Scalar::I32)?.lanes(),
            source => self.lanes(instruction, source, mask)?,
        };
        self.b.store_word_lanes(buffer, address, &words[..mask.count().into()]);
        Ok(())
    }

    pub(super) fn buffer_size(&mut self, instruction: &Instruction) -> Result<()> {
        let (buffer, _) = self.view(instruction, &instruction[1], |view| view.dimension.is_buffer())?;
        let size = self.b.size(buffer, Value::NONE);
        self.write_lanes(instruction, &instruction[0], [size.lane(0); 4])
    }

    /// Every atomic, and the two that count.
    pub(super) fn atomic(&mut self, instruction: &Instruction) -> Result<()> {
        let sources = instruction.sources();
        let result = match atomic_operation(instruction.opcode) {
            Some(op) => {
                let fits = |view: &Resource| is_uav(view) && (view.texel() == Scalar::I32 || op == AtomicOp::Exchange);
                let (memory, dimension) = self.memory(instruction, &sources[0], fits)?;
                let lanes = if dimension == Dimension::StructuredBuffer { 2 } else { dimension.coordinates() };
                let address = self.vector(instruction, &sources[1], lanes, Scalar::I32)?;
                let value = self.scalar(instruction, &sources[sources.len() - 1], Scalar::I32)?;
                let compares = op == AtomicOp::CompareExchange;
                let comparand =
                    if compares { self.scalar(instruction, &sources[2], Scalar::I32)? } else { Value::NONE };
                self.b.atomic(op, memory, address, value, comparand)
            }
            None => {
                let (buffer, _) = self.view(instruction, &sources[0], is_uav)?;
                let counts_up = instruction.opcode == Opcode::ImmAtomicAlloc;
                self.b.count(if counts_up { Op::IncrementCounter } else { Op::DecrementCounter }, buffer)
            }
        };
        match instruction.destinations() {
            [destination] => self.write_lanes(instruction, destination, [result.lane(0); 4]),
            _ => Ok(()),
        }
    }
}
