//! Raw and structured buffers, and groupshared memory that is used like them.
//!
//! Direct3D addresses them in bytes, and several words at a time. Portable code reaches one word at a time, by its
//! index, unless the device has byte addresses too.

use dxshade_base::Mask;

use super::Builder;
use crate::options::BufferStyle;
use crate::{Inst, Lane, Op, Scalar, Type, Value, VariableId};

/// A byte offset and [`Value::NONE`], or for a structured buffer an index and a byte offset.
pub type Address = [Value; 2];

/// Where an access starts, in words.
#[derive(Clone, Copy)]
struct Start {
    handle: Value,
    shared: Option<VariableId>,
    base: Value,
    offset: u32,
}

impl Builder {
    /// [`load_words`](Self::load_words) for a reader that takes lanes, and needs only some.
    pub fn load_word_lanes(&mut self, handle: Value, address: Address, needed: Mask) -> [Lane; 4] {
        let Some(start) = self.start(handle, address) else {
            let address = self.joined_address(address);
            let words = self.load_words(handle, address, needed.end());
            return self.padded_lanes(words);
        };
        let mut lanes = [Lane::UNDEFINED; 4];
        needed.lanes().for_each(|lane| lanes[usize::from(lane)] = self.load_word(start, lane).lane(0));
        lanes
    }

    /// [`store_words`](Self::store_words) of one to four lanes of any types.
    pub fn store_word_lanes(&mut self, handle: Value, address: Address, lanes: &[Lane]) {
        let Some(start) = self.start(handle, address) else {
            let address = self.joined_address(address);
            let words = self.gather(lanes, Scalar::I32);
            return self.store_words(handle, address, words);
        };
        (0..).zip(lanes).for_each(|(word, &lane)| self.store_word(start, word, lane));
    }

    /// What stands for `load_words`, `store_words` or `atomic` in portable code, unless that is `inst` itself.
    pub(super) fn access_by_word(&mut self, inst: &Inst) -> Option<Value> {
        let [handle, address, value, comparand] = inst.padded_operands();
        self.stride_if_by_word(handle)?;
        let address = self.split_address(address);
        let start = self.start(handle, address)?;
        Some(match inst.op {
            Op::LoadWords => self.per_lane(inst.ty.lanes, |builder, word| builder.load_word(start, word)),
            Op::StoreWords => {
                (0..self.ty(value).lanes).for_each(|word| self.store_word(start, word, value.lane(word)));
                Value::NONE
            }
            _ => {
                let index = self.word_index(start, 0);
                self.append(Inst::new(Op::AtomicWord, inst.ty, [handle, index, value, comparand]).with_aux(inst.aux))
            }
        })
    }

    fn joined_address(&mut self, address: Address) -> Value {
        self.concat(if address[1].is_some() { &address } else { &address[..1] })
    }

    pub(super) fn split_address(&mut self, address: Value) -> Address {
        [self.extract(address, 0), if self.ty(address).lanes > 1 { self.extract(address, 1) } else { Value::NONE }]
    }

    /// An address as a number of units of so many bytes: a value plus a constant.
    #[inline(always)]
    pub(super) fn unit_index(&mut self, [first, offset]: Address, stride: u32, bytes: u32) -> (Value, u32) {
        if !offset.is_some() {
            return (self.op_int(Op::UShr, first, bytes.ilog2().into()), 0);
        }
        let structure = if stride == bytes { first } else { self.op_int(Op::IMul, first, (stride / bytes).into()) };
        if let Some(offset) = self.as_u32(offset) {
            return (structure, offset / bytes);
        }
        let units = self.op_int(Op::UShr, offset, bytes.ilog2().into());
        (self.op(Op::IAdd, [structure, units]), 0)
    }

    /// The bytes of a structure, or 0, if the memory is reached by the index of a word.
    #[inline(always)]
    fn stride_if_by_word(&self, handle: Value) -> Option<u32> {
        let byte_addressed = &self.portable.as_ref()?.byte_addressed;
        let Some(buffer) = self.resource(handle) else { return Some(self.variables[self[handle].variable()].stride) };
        let has_byte_addresses = byte_addressed.is_some_and(|styles| styles.of(buffer) == BufferStyle::Storage);
        (buffer.is_raw_or_structured() && !has_byte_addresses).then_some(buffer.size)
    }

    #[inline(always)]
    fn start(&mut self, handle: Value, address: Address) -> Option<Start> {
        let stride = self.stride_if_by_word(handle)?;
        let shared = (self[handle].op == Op::SharedHandle).then(|| self[handle].variable());
        let (base, offset) = self.unit_index(address, stride, 4);
        Some(Start { handle, shared, base, offset })
    }

    #[inline(always)]
    fn word_index(&mut self, start: Start, word: u8) -> Value {
        match start.offset + u32::from(word) {
            0 => start.base,
            offset => self.op_int(Op::IAdd, start.base, offset.into()),
        }
    }

    #[inline(always)]
    fn load_word(&mut self, start: Start, word: u8) -> Value {
        let index = self.word_index(start, word);
        match start.shared {
            Some(variable) => self.load(variable, index),
            None => {
                let load = Inst::new(Op::LoadWord, Type::I32, [start.handle, index]);
                self.append_access(load.with_flags(self.feedback()))
            }
        }
    }

    #[inline(always)]
    fn store_word(&mut self, start: Start, word: u8, lane: Lane) {
        let index = self.word_index(start, word);
        let value = self.gather_picked([lane; 4], Type::I32);
        match start.shared {
            Some(variable) => self.store(variable, index, Mask::X, value),
            None => drop(self.append_write(Inst::new(Op::StoreWord, Type::VOID, [start.handle, index, value]))),
        }
    }
}
