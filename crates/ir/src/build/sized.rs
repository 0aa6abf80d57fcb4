//! Accesses of 16 and 64 bits, which Shader Model 6 has and words cannot stand for: half a word cannot be stored
//! without its neighbour, and an atomic cannot be split. Their index counts in their own size.

use super::Builder;
use crate::{AtomicOp, Inst, Op, ResourceFlags, Scalar, Type, Value, VariableId};

impl Builder {
    /// `address` is as for [`load_words`](Self::load_words), as in the next.
    pub fn load_half_word(&mut self, handle: Value, address: Value) -> Value {
        let index = self.sized_index(handle, address, 2);
        self.append_access(Inst::new(Op::LoadWord, Scalar::I16.times(1), [handle, index]))
    }

    pub fn store_half_word(&mut self, handle: Value, address: Value, half: Value) {
        let index = self.sized_index(handle, address, 2);
        self.append(Inst::new(Op::StoreWord, Type::VOID, [handle, index, half]));
    }

    /// [`atomic`](Self::atomic) on 64 bits of a UAV.
    pub fn wide_atomic(
        &mut self,
        op: AtomicOp,
        handle: Value,
        address: Value,
        value: Value,
        comparand: Value,
    ) -> Value {
        let (kind, address) = if self.mark_sized(handle).is_some() {
            (Op::AtomicWord, self.sized_index(handle, address, 8))
        } else {
            (Op::Atomic, address)
        };
        self.append(Inst::new(kind, self.ty(value), [handle, address, value, comparand]).with_aux(op as u8))
    }

    /// An atomic on one element of a groupshared array of integers of any width.
    pub fn shared_atomic(
        &mut self,
        op: AtomicOp,
        id: VariableId,
        index: Value,
        value: Value,
        comparand: Value,
    ) -> Value {
        let handle = self.shared_handle(id);
        self.append(Inst::new(Op::AtomicWord, self.ty(value), [handle, index, value, comparand]).with_aux(op as u8))
    }

    /// Gives the size of a structure, or 0, if the resource is a raw or structured buffer.
    fn mark_sized(&mut self, handle: Value) -> Option<u32> {
        let id = self[handle].resource();
        let resource = &mut self.module.interface.resources[id];
        resource.flags |= ResourceFlags::NOT_ONLY_WORDS;
        resource.is_raw_or_structured().then_some(resource.size)
    }

    fn sized_index(&mut self, handle: Value, address: Value, bytes: u32) -> Value {
        let stride = self.mark_sized(handle).unwrap_or(0);
        let address = self.split_address(address);
        let (base, offset) = self.unit_index(address, stride, bytes);
        self.op_int(Op::IAdd, base, offset.into())
    }
}
