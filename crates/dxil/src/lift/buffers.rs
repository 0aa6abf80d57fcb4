//! Constant, raw and structured buffers, and atomics on any UAV. Numbers of 64 bits are loaded and stored as words.

use dxshade_base::d3d::{Dimension, RegisterClass};
use dxshade_base::{Mask, Result};
use dxshade_ir::{AtomicOp, Lane, Op, Resource, Scalar, Value};

use super::handles::{View, is_uav};
use super::values::{Def, Form, with_width};
use super::{Call, Lift};
use crate::bitcode::{Type, TypeId};
use crate::errors::{self, in_range};
use crate::opcode::Opcode;

impl Lift<'_> {
    pub(super) fn load_constants(&mut self, call: &Call<'_>) -> Result<Def> {
        let buffer = self.view(call, 1, |resource| resource.class == RegisterClass::Cbv)?.handle;
        let place = self.word(call, 2)?;
        if call.opcode == Opcode::CBufferLoadLegacy {
            return Ok(Def::new(Form::Row, self.b.load_constant(buffer, place)));
        }
        let row = self.b.op_int(Op::UShr, place, 4);
        let bytes = self.result_scalar(call.ty)?.bits().div_ceil(8).max(2);
        let row = self.b.load_constant(buffer, row);
        let offset = self.b.op_int(Op::And, place, (16 - bytes).into());
        let mut chosen = self.row_member(row, 0, call.ty)?;
        for member in 1..16 / bytes {
            let is_this = self.b.op_int(Op::IEq, offset, (member * bytes).into());
            let value = self.row_member(row, member, call.ty)?;
            chosen = self.b.select(is_this, value, chosen);
        }
        Ok(Def::number(chosen))
    }

    /// The n-th number of this type in a row of a constant buffer.
    #[inline]
    pub(super) fn row_member(&mut self, row: Value, member: u32, ty: TypeId) -> Result<Value> {
        let scalar = self.result_scalar(ty)?;
        let member = in_range("the member of a row", member, 0, 128 / scalar.bits().max(16) - 1)? as u8;
        Ok(match scalar.bits() {
            16 => {
                let word = self.b.gather(&[row.lane(member / 2)], Scalar::I32);
                let halves = self.b.bitcast(word, scalar.times(2));
                self.b.extract(halves, member % 2)
            }
            64 => {
                let words = self.b.gather(&[row.lane(2 * member), row.lane(2 * member + 1)], Scalar::I32);
                self.b.bitcast(words, scalar.times(1))
            }
            _ if self.module.types[ty] == Type::Float(16) && !self.options.whole_min_float_constants => {
                let word = self.b.gather(&[row.lane(member)], Scalar::I32);
                self.b.convert(Op::HalfToFloat, word, scalar)
            }
            _ => self.fit(row, member, ty)?,
        })
    }

    /// The address `bytes` past the one that starts at this argument.
    fn buffer_address(&mut self, call: &Call<'_>, first: usize, buffer: View, bytes: u32) -> Result<Value> {
        let is_structured = buffer.dimension == Dimension::StructuredBuffer;
        let offset = self.word(call, first + usize::from(is_structured))?;
        let offset = self.b.op_int(Op::IAdd, offset, bytes.into());
        if is_structured { self.word(call, first).map(|index| self.b.concat(&[index, offset])) } else { Ok(offset) }
    }

    pub(super) fn load_buffer(&mut self, call: &Call<'_>) -> Result<Def> {
        let buffer = self.view(call, 1, |resource| resource.dimension.is_buffer())?;
        self.ask_for_status(call);
        if buffer.dimension == Dimension::Buffer {
            let index = self.word(call, 2)?;
            let texel = self.b.load_texel(buffer.handle, index, Value::NONE, Value::NONE);
            return Ok(self.with_status(call, texel, texel));
        }
        let scalar =
            self.module.part(call.ty, Some(0)).and_then(|ty| self.holder(ty)).ok_or_else(errors::wrong_result)?;
        let count = Mask::new(call.extracted & 15).end().max(1);
        let (mut lanes, mut read) = ([Lane::UNDEFINED; 4], Value::NONE);
        if scalar.bits() == 32 || scalar == Scalar::Bool {
            let address = self.buffer_address(call, 2, buffer, 0)?;
            read = self.b.load_words(buffer.handle, address, count);
            lanes = self.b.padded_lanes(read);
        } else {
            for lane in 0..count {
                let address = self.buffer_address(call, 2, buffer, u32::from(lane) * scalar.bits() / 8)?;
                read = match scalar.bits() {
                    16 => self.b.load_half_word(buffer.handle, address),
                    _ => self.b.load_words(buffer.handle, address, 2),
                };
                lanes[usize::from(lane)] = self.b.bitcast(read, scalar.times(1)).lane(0);
            }
        }
        let numbers = self.b.gather(&lanes, self.b.ty(lanes[0].value()).scalar);
        Ok(self.with_status(call, numbers, read))
    }

    pub(super) fn store_buffer(&mut self, call: &Call<'_>) -> Result<()> {
        let buffer = self.view(call, 1, |resource| is_uav(resource) && resource.dimension.is_buffer())?;
        if buffer.dimension == Dimension::Buffer {
            let index = self.word(call, 2)?;
            let texel = self.texel(call, 4, buffer)?;
            self.b.store_texel(buffer.handle, index, texel);
            return Ok(());
        }
        let mask = Mask::new(self.literal(call, 8)? as u8 & 15);
        let bits = self.result_scalar(self.module[call.argument(4)?].ty)?.bits();
        let scalar = with_width(Scalar::I32, bits);
        let mut numbers = [Value::NONE; 4];
        for lane in mask.lanes().map(usize::from) {
            numbers[lane] = self.stored(call.argument(4 + lane)?, scalar, false)?;
        }
        if scalar == Scalar::I32 && mask == Mask::first(mask.count().max(1)) {
            let address = self.buffer_address(call, 2, buffer, 0)?;
            let words = self.b.concat(&numbers[..mask.count().into()]);
            self.b.store_words(buffer.handle, address, words);
            return Ok(());
        }
        for lane in mask.lanes() {
            let address = self.buffer_address(call, 2, buffer, u32::from(lane) * scalar.bits() / 8)?;
            match (numbers[usize::from(lane)], scalar.bits() / 32) {
                (half, 0) => self.b.store_half_word(buffer.handle, address, half),
                (number, words) => {
                    let words = self.b.bitcast(number, Scalar::I32.times(words as u8));
                    self.b.store_words(buffer.handle, address, words);
                }
            }
        }
        Ok(())
    }

    pub(super) fn atomic(&mut self, call: &Call<'_>) -> Result<Value> {
        let (op, first) = if call.opcode == Opcode::AtomicCompareExchange {
            (AtomicOp::CompareExchange, 2)
        } else {
            // DXIL numbers the operations as the IR does.
            let number = in_range("the operation", self.literal(call, 2)?, 0, AtomicOp::Exchange as u32)?;
            (AtomicOp::ALL[number as usize], 3)
        };
        let scalar = Some(self.result_scalar(call.ty)?).filter(|scalar| matches!(scalar, Scalar::I32 | Scalar::I64));
        let scalar = scalar.ok_or_else(errors::wrong_result)?;
        let moves_bits = scalar == Scalar::I32 && op >= AtomicOp::Exchange;
        let view = self.view(call, 1, |view: &Resource| is_uav(view) && (view.texel() == Scalar::I32 || moves_bits))?;
        let address = match view.dimension {
            Dimension::RawBuffer | Dimension::StructuredBuffer => self.buffer_address(call, first, view, 0)?,
            dimension => self.vector(call, first, Scalar::I32.times(dimension.coordinates()))?,
        };
        let value = self.typed(call.argument(6)?, scalar)?;
        let comparand =
            if op == AtomicOp::CompareExchange { self.typed(call.argument(5)?, scalar)? } else { Value::NONE };
        Ok(match scalar {
            Scalar::I64 => self.b.wide_atomic(op, view.handle, address, value, comparand),
            _ => self.b.atomic(op, view.handle, address, value, comparand),
        })
    }

    pub(super) fn update_counter(&mut self, call: &Call<'_>) -> Result<Value> {
        let op = if self.literal(call, 2)? == 1 { Op::IncrementCounter } else { Op::DecrementCounter };
        self.view(call, 1, is_uav).map(|buffer| self.b.count(op, buffer.handle))
    }
}
