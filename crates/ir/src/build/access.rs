//! Verbs for what lies outside the code: inputs and outputs, memory, resources.

use dxshade_base::Mask;
use dxshade_base::d3d::RegisterClass;

use super::Builder;
use crate::{
    AtomicOp, Barrier, Builtin, ElementId, Flags, Inst, Op, ResourceId, Sampling, Scalar, Storage, Type, Value,
    VariableId,
};

/// The most rows that a constant buffer has, in Direct3D 9's software vertex processing.
pub const MAX_CONSTANT_ROWS: u32 = 8192;

impl Builder {
    /// Appends an access, with its edge cases spelled out if the target needs that.
    fn access(&mut self, inst: Inst) -> Value {
        if self.portable.is_some()
            && let Some(value) = self.spell_out_access(&inst)
        {
            return value;
        }
        self.append_access(inst)
    }

    #[inline(always)]
    pub(super) fn append_access(&mut self, inst: Inst) -> Value {
        let is_immutable = match inst.op {
            Op::LoadWords | Op::LoadWord | Op::LoadTexel => {
                self.resource(inst.operand(0)).is_some_and(|resource| resource.class == RegisterClass::Srv)
            }
            _ => false,
        };
        if is_immutable { self.intern(inst, Value::NONE) } else { self.append(inst) }
    }

    /// A whole element. `vertex` is [`Value::NONE`] unless the element has one for each vertex.
    pub fn input(&mut self, element: ElementId, vertex: Value) -> Value {
        self.input_at(Op::Input, element, vertex)
    }

    /// `input`, or one of the `input_at` operations. For the centroid, `place` is [`Value::NONE`].
    pub fn input_at(&mut self, op: Op, element: ElementId, place: Value) -> Value {
        let mut inst = Inst::new(op, self.interface.elements[element].ty(), [place]).with_id(element.0);
        inst.operand_count = op.info().operands.len() as u8;
        self.access(inst)
    }

    pub fn output(&mut self, element: ElementId, value: Value) {
        self.append_write(Inst::new(Op::Output, Type::VOID, [value]).with_id(element.0));
    }

    /// [`output`](Self::output) of a value that may have other lanes or another type than the element. Its bits are
    /// kept, unless the width differs too.
    pub(crate) fn output_fitted(&mut self, element: ElementId, value: Value) {
        let from = self.ty(value).scalar;
        let to = self.interface.elements[element].ty();
        let mut value = self.resize(value, to.lanes);
        if from.bits() != to.scalar.bits() {
            let is_like = |scalar: &&Scalar| (scalar.is_float(), scalar.bits()) == (from.is_float(), to.scalar.bits());
            let scalar = Scalar::ALL.iter().find(is_like).copied().unwrap_or(from);
            value = self.convert(if from.is_float() { Op::FResize } else { Op::UResize }, value, scalar);
        }
        let value = self.reinterpret(value, to.scalar);
        self.output(element, value);
    }

    pub fn builtin(&mut self, builtin: Builtin) -> Value {
        self.access(Inst::new(Op::Builtin, builtin.ty(), []).with_aux(builtin as u8))
    }

    /// The four registers of the class instance in a slot, or the number of its function table.
    pub fn class_instance(&mut self, first_slot: u32, element: Value, wants_table: bool) -> Value {
        let first = self.u32(first_slot);
        let ty = Scalar::I32.times(if wants_table { 1 } else { 4 });
        if self.portable.is_none() {
            return self.append(Inst::new(Op::ClassInstance, ty, [first, element]).with_aux(wants_table.into()));
        }
        let words = self.class_instance_row(first_slot, element, wants_table).lanes();
        self.gather(&words[..ty.lanes.into()], Scalar::I32)
    }

    /// The row that holds it, of the two that the runtime gives for each slot.
    pub fn class_instance_row(&mut self, first_slot: u32, element: Value, wants_table: bool) -> Value {
        let buffer = self.added_buffer(crate::Role::ClassInstances, Default::default());
        let buffer = self.handle(buffer, Value::NONE, false);
        let rows = self.op_int(Op::IMul, element, 2);
        let row = self.op_int(Op::IAdd, rows, (2 * first_slot + u32::from(wants_table)).into());
        self.load_constant(buffer, row)
    }

    /// `emit` or `cut`.
    pub fn stream(&mut self, op: Op, stream: u8) {
        self.append(Inst::new(op, Type::VOID, []).with_aux(stream));
    }

    pub fn discard(&mut self, condition: Value) {
        if self.as_u32(condition) != Some(0) {
            self.append(Inst::new(Op::Discard, Type::VOID, [condition]));
        }
    }

    pub fn barrier(&mut self, barrier: Barrier) {
        self.append(Inst::new(Op::Barrier, Type::VOID, []).with_aux(barrier.bits()));
    }

    pub fn load(&mut self, id: VariableId, index: Value) -> Value {
        let variable = &self.variables[id];
        match self.as_u32(index) {
            Some(index) if index >= variable.length => self.zero(variable.element),
            Some(index) if variable.storage == Storage::Table => self.constant(variable.element, variable.entry(index)),
            _ => {
                let element = variable.element;
                let since = if variable.storage == Storage::Table { Value::NONE } else { self.fence };
                let index = self.clamped_index(id, index);
                self.intern_inline(Inst::new(Op::Load, element, [index]).with_id(id.0), since)
            }
        }
    }

    /// `value` has one lane for each in `mask`.
    pub fn store(&mut self, id: VariableId, index: Value, mask: Mask, value: Value) {
        if self.as_u32(index).is_none_or(|index| index < self.variables[id].length) {
            let index = self.clamped_index(id, index);
            self.append_write(Inst::new(Op::Store, Type::VOID, [index, value]).with_id(id.0).with_aux(mask.bits()));
        }
    }

    /// A groupshared variable of `i32` words, to use as a raw or structured buffer.
    pub fn shared_handle(&mut self, id: VariableId) -> Value {
        self.intern_inline(Inst::new(Op::SharedHandle, Type::HANDLE, []).with_id(id.0), Value::NONE)
    }

    /// `index` counts from the first register of the range. [`Value::NONE`] is 0, and a range of one ignores it.
    pub fn handle(&mut self, id: ResourceId, index: Value, non_uniform: bool) -> Value {
        let count = self.interface.resources[id].count;
        let index = match self.as_u32(index) {
            _ if count == 1 => Value::NONE,
            Some(constant) => self.u32(constant.min(count - 1)),
            None if index.is_some() => index,
            None => self.u32(0),
        };
        let varies = non_uniform && index.is_some() && !self[index].is_constant();
        let flags = if varies { Flags::NON_UNIFORM } else { Flags::empty() };
        self.intern(Inst::new(Op::Handle, Type::HANDLE, [index]).with_id(id.0).with_flags(flags), Value::NONE)
    }

    #[inline]
    pub fn load_constant(&mut self, handle: Value, row: Value) -> Value {
        let ty = Scalar::F32.times(4);
        if self.as_u32(row).is_some_and(|row| row >= MAX_CONSTANT_ROWS) {
            return self.zero(ty);
        }
        self.intern_inline(Inst::new(Op::LoadConstant, ty, [handle, row]), Value::NONE)
    }

    /// `count` words. `address` is a byte offset, or for a structured buffer an index and a byte offset.
    pub fn load_words(&mut self, handle: Value, address: Value, count: u8) -> Value {
        self.access(Inst::new(Op::LoadWords, Scalar::I32.times(count), [handle, address]).with_flags(self.feedback()))
    }

    pub fn store_words(&mut self, handle: Value, address: Value, words: Value) {
        self.access(Inst::new(Op::StoreWords, Type::VOID, [handle, address, words]));
    }

    /// `comparand` is [`Value::NONE`] unless the operation is a compare-exchange.
    pub fn atomic(&mut self, op: AtomicOp, handle: Value, address: Value, value: Value, comparand: Value) -> Value {
        self.access(Inst::new(Op::Atomic, self.ty(value), [handle, address, value, comparand]).with_aux(op as u8))
    }

    /// `increment_counter`, `decrement_counter`, `level_count` or `sample_count`.
    pub fn count(&mut self, op: Op, handle: Value) -> Value {
        self.access(Inst::new(op, Type::I32, [handle]))
    }

    pub fn load_texel(&mut self, handle: Value, coordinates: Value, level_or_sample: Value, offset: Value) -> Value {
        let inst =
            Inst::new(Op::LoadTexel, self.texel(handle).times(4), [handle, coordinates, level_or_sample, offset]);
        self.access(inst.with_flags(self.feedback()))
    }

    pub fn store_texel(&mut self, handle: Value, coordinates: Value, texel: Value) {
        self.append(Inst::new(Op::StoreTexel, Type::VOID, [handle, coordinates, texel]));
    }

    /// `sample`, `sample_level` or `sample_gradient`.
    pub fn sample(&mut self, op: Op, texture: Value, sampler: Value, sampling: Sampling) -> Value {
        let ty = self.texel(texture).times(if sampling.reference.is_some() { 1 } else { 4 });
        self.append_with_list(Inst::new(op, ty, [texture, sampler]).with_flags(self.feedback()), &sampling.to_list())
    }

    pub fn gather_texels(&mut self, texture: Value, sampler: Value, channel: u8, mut sampling: Sampling) -> Value {
        if self.portable.is_some() && sampling.offset.is_some() {
            sampling.offset = self.sign_extend(sampling.offset, 6);
        }
        let inst = Inst::new(Op::Gather, self.texel(texture).times(4), [texture, sampler]).with_aux(channel);
        self.append_with_list(inst.with_flags(self.feedback()), &sampling.to_list())
    }

    pub fn level_of_detail(&mut self, texture: Value, sampler: Value, coordinates: Value) -> Value {
        self.append(Inst::new(Op::LevelOfDetail, Scalar::F32.times(2), [texture, sampler, coordinates]))
    }

    /// Whether all that a read touched was mapped. The read was built while [`flags`](Self::flags) had `FEEDBACK`.
    pub fn resident(&mut self, read: Value) -> Value {
        let read = self.origin(read.lane(0)).value();
        if !self[read].flags.contains(Flags::FEEDBACK) {
            return self.bool(true);
        }
        self.append(Inst::new(Op::Resident, Type::BOOL, [read]))
    }

    /// `level` is [`Value::NONE`] unless the resource has levels.
    pub fn size(&mut self, handle: Value, level: Value) -> Value {
        let extents = self.resource(handle).map_or(1, |resource| resource.dimension.extents());
        self.access(Inst::new(Op::Size, Scalar::I32.times(extents), [handle, level]))
    }

    pub fn sample_position(&mut self, count: Value, index: Value) -> Value {
        self.access(Inst::new(Op::SamplePosition, Scalar::F32.times(2), [count, index]))
    }

    fn texel(&self, handle: Value) -> Scalar {
        self.resource(handle).map_or(Scalar::I32, |resource| resource.texel())
    }

    pub(super) fn feedback(&self) -> Flags {
        self.flags & Flags::FEEDBACK
    }
}
