//! The short way for half of all instructions: a `mov`, a dot product or one operation of the IR, on operands with
//! constant indices. It skips the decoded form, and gives the same code as the general way.
//!
//! It may give up at any operand. What it has built by then has no effect, so the general way can start again.

use dxshade_base::{Mask, Swizzle};
use dxshade_ir::{Lane, Op, Reg, Scalar, Value};

use super::Lift;
use super::arithmetic::{operation, scalar_of};
use super::signatures::REGISTERS;
use crate::decode::simple::{Destination, Source, Sources};
use crate::{Cursor, Encoded, Flags, Opcode};

const LONGEST_RUN: usize = 1000;

#[derive(Clone, Copy)]
#[repr(align(4))]
pub(super) struct Simple {
    /// `copy` for a `mov`.
    op: Op,
    /// How the sources are read, and how many there are.
    scalar: Scalar,
    count: u8,
    /// The positions that a dot product reads. Others read those that they write.
    factors: Mask,
}

impl Simple {
    const fn new(opcode: Opcode) -> Option<Self> {
        let (op, factors) = match (opcode, operation(opcode)) {
            _ if opcode.row().flags.contains(Flags::DOUBLES) => return None,
            (Opcode::Mov, _) => return Some(Self { op: Op::Copy, scalar: Scalar::F32, count: 1, factors: Mask::NONE }),
            (Opcode::Dp2 | Opcode::Dp3 | Opcode::Dp4, _) => {
                (Op::Dot, Mask::first(2 + (opcode as u8 - Opcode::Dp2 as u8)))
            }
            (_, Some(op)) => (op, Mask::NONE),
            (_, None) => return None,
        };
        let operands = opcode.row().operands;
        Some(Self { op, scalar: scalar_of(operands[1].ty), count: operands.len() as u8 - 1, factors })
    }

    #[inline(always)]
    pub(super) fn of(opcode: Opcode) -> Option<Self> {
        static TABLE: [Option<Simple>; 256] = {
            let (mut table, mut index) = ([None; _], 0);
            while index < Opcode::ALL.len() {
                table[Opcode::ALL[index] as usize] = Simple::new(Opcode::ALL[index]);
                index += 1;
            }
            table
        };
        TABLE[opcode as usize]
    }
}

impl Lift<'_> {
    /// Moves the cursor over the instructions that it lifts, and returns how many those were.
    #[inline(never)]
    pub(super) fn simple_run(&mut self, cursor: &mut Cursor<'_>) -> usize {
        self.b.flags = self.usual_flags;
        let mut count = 0;
        while let Some(encoded) = cursor.peek().filter(|_| count < LONGEST_RUN)
            && let Some(simple) = Simple::of(encoded.opcode)
        {
            self.b.place = encoded.offset as u32;
            if self.simple(&encoded, simple).is_none() {
                break;
            }
            cursor.pass(&encoded);
            count += 1;
        }
        count
    }

    /// `None` if it gave up.
    #[inline(always)]
    fn simple(&mut self, encoded: &Encoded<'_>, simple: Simple) -> Option<()> {
        let (Destination { is_output, number, mask, saturate }, mut sources) = encoded.simple()?;
        let (first, count) = if is_output { (self.outputs, REGISTERS) } else { (self.temps, self.declared.temps) };
        let reg = (number < count).then(|| Reg(first.0 + number))?;
        if simple.op == Op::Copy {
            return if saturate { None } else { self.simple_move(reg, mask, sources) };
        }
        let read = if simple.op == Op::Dot { simple.factors } else { mask };
        let mut operands = [Value::NONE; 3];
        for operand in operands.iter_mut().take(simple.count.into()) {
            let (source, modifiers) = sources.next()?;
            *operand = match source {
                Source::Register { is_input, number, swizzle } => {
                    let reg = self.temp_or_input(is_input, number)?;
                    self.b.read_swizzled(reg, swizzle, read, simple.scalar)
                }
                Source::Row { buffer, row, swizzle } => {
                    self.simple_row_source(buffer, row, swizzle, read, simple.scalar)?
                }
                Source::Immediate(lanes) => self.immediate(lanes, read, simple.scalar),
            };
            if !modifiers.is_empty() {
                *operand = self.modify(*operand, modifiers.absolute(), modifiers.negate());
            }
        }
        let mut result = self.b.compiled_op(simple.op, operands);
        if saturate && self.b.ty(result).scalar.is_float() {
            result = self.b.op(Op::Saturate, [result]);
        }
        self.b.write_lanes(reg, mask, result.spread(if simple.op == Op::Dot { Mask::NONE } else { mask }));
        Some(())
    }

    #[inline(never)]
    fn simple_move(&mut self, reg: Reg, mask: Mask, mut sources: Sources<'_>) -> Option<()> {
        let (source, _) = sources.next().filter(|(_, modifiers)| modifiers.is_empty())?;
        let lanes = match source {
            Source::Register { is_input, number, swizzle } => {
                swizzle.pick(Mask::ALL, &self.b.lanes_of(self.temp_or_input(is_input, number)?))
            }
            Source::Row { buffer, row, swizzle } => swizzle.pick(Mask::ALL, &self.simple_row(buffer, row)?.lanes()),
            Source::Immediate(bits) => self.immediate_lanes(bits, mask),
        };
        self.b.write_lanes(reg, mask, lanes);
        Some(())
    }

    #[inline(always)]
    fn simple_row(&mut self, buffer: u32, row: u32) -> Option<Value> {
        let id = self.declared.constant_buffer(buffer).filter(|_| !self.program.has_ranges())?;
        let handle = *self.handles.get(id.0 as usize)?;
        let row = self.b.u32(row);
        Some(self.b.load_constant(handle, row))
    }

    #[inline(never)]
    fn simple_row_source(
        &mut self,
        buffer: u32,
        row: u32,
        swizzle: Swizzle,
        mask: Mask,
        scalar: Scalar,
    ) -> Option<Value> {
        let lanes: [Lane; 4] = self.simple_row(buffer, row)?.lanes();
        Some(self.b.gather_swizzled(&lanes, swizzle, mask, scalar))
    }
}
