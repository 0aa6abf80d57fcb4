//! Arrays, constant and storage buffers, push constants, atomics and barriers.

use dxshade_base::d3d::Stage;
use dxshade_base::{IndexVec, Order, Result};
use dxshade_ir::options::DescriptorType;
use dxshade_ir::{
    AtomicOp, Barrier, Inst, LateValue, Module, Op, ParameterId, Scalar, Storage, Type, Value, VariableId,
};
use spirv::{
    Capability, Decoration, MemoryAccess, MemorySemantics, Op as Spv, RawAccessChainOperands, Scope, StorageClass,
};

use crate::assembly::{Id, MAX_OPERANDS};
use crate::descriptors::Selected;
use crate::{Writer, errors};

#[derive(Default)]
pub(crate) struct State {
    /// 0 until declared, as in the next two.
    variables: IndexVec<VariableId, Array>,
    specializations: IndexVec<ParameterId, Id>,
    push_constants: Id,
    /// The offset of each member of the push constants.
    push_offsets: Vec<u32>,
    /// Each read that asked for feedback, with its residency code.
    pub(crate) feedback: Vec<(Value, Id)>,
    pub(crate) fences_uavs: bool,
    pub(crate) has_interlock: bool,
}

/// A variable, and the type of a pointer to one of its elements.
#[derive(Clone, Copy, Default)]
struct Array {
    variable: Id,
    element_pointer: Id,
}

impl State {
    pub(crate) fn reset(&mut self, module: &Module) {
        self.variables.reset(module.variables.len(), Array::default());
        self.specializations.reset(module.interface.parameters.len(), 0);
        self.push_offsets.clear();
        self.feedback.clear();
        self.push_constants = 0;
        self.fences_uavs = false;
        self.has_interlock = false;
    }
}

fn storage_class(storage: Storage) -> StorageClass {
    match storage {
        Storage::Local => StorageClass::Function,
        Storage::Groupshared => StorageClass::Workgroup,
        Storage::Table => StorageClass::Private,
    }
}

impl Writer<'_> {
    pub(crate) fn access_variable(&mut self, inst: &Inst) -> Result<Id> {
        let variable = &self.module.variables[inst.variable()];
        let is_volatile = variable.storage == Storage::Groupshared && self.job.device.volatile_groupshared;
        let access = is_volatile.then_some(MemoryAccess::VOLATILE.bits());
        let [index] = self.operands(inst);
        if inst.op == Op::Load {
            let pointer = self.point_at_element(inst.variable(), index)?;
            let operands = [pointer, access.unwrap_or(0), 0, 0];
            return Ok(self.out.core(Spv::Load, inst.ty, operands, 1 + usize::from(is_volatile)));
        }
        let value = self.id(inst.operand(1));
        let ty = self.module.ty(inst.operand(1));
        if ty == variable.element {
            let pointer = self.point_at_element(inst.variable(), index)?;
            self.out.code.put_two(Spv::Store, &[pointer, value], access.as_slice());
            return Ok(0);
        }
        for (source, lane) in (0..).zip(inst.mask().lanes()) {
            let value = self.extract(value, ty, source);
            let lane = self.out.u32(lane.into());
            let array = self.array(inst.variable())?;
            let lane_type = self.out.ty(ty.lane());
            let pointer = self.out.chain(storage_class(variable.storage), lane_type, array.variable, &[index, lane]);
            self.out.code.put_two(Spv::Store, &[pointer, value], access.as_slice());
        }
        Ok(0)
    }

    fn array(&mut self, id: VariableId) -> Result<Array> {
        if self.memory.variables[id].variable == 0 {
            self.memory.variables[id] = self.declare_variable(id)?;
        }
        Ok(self.memory.variables[id])
    }

    fn point_at_element(&mut self, id: VariableId, index: Id) -> Result<Id> {
        self.array(id).map(|array| self.out.op(Spv::AccessChain, array.element_pointer, &[array.variable, index]))
    }

    #[cold]
    fn declare_variable(&mut self, id: VariableId) -> Result<Array> {
        let variable = &self.module.variables[id];
        let element = self.out.ty(variable.element);
        let length = variable.padded_length();
        let array = self.out.array(element, length);
        let initializer = match variable.storage {
            Storage::Table if length as usize > MAX_OPERANDS => return Err(errors::too_large("entries in a table")),
            Storage::Table => {
                let entries: Vec<Id> =
                    (0..length).map(|index| self.out.constant(variable.element, variable.entry(index))).collect();
                Some(self.out.global(Spv::ConstantComposite, array, &entries))
            }
            Storage::Local if self.job.device.zero_temps => Some(self.out.null(array)),
            _ => None,
        };
        let declared = self.out.variable(storage_class(variable.storage), array, initializer);
        if self.job.debug_names {
            match self.module.interface.name(variable.name) {
                "" => self.out.name(declared, &id.to_string()),
                name => self.out.name(declared, name),
            }
        }
        Ok(Array { variable: declared, element_pointer: self.out.pointer(storage_class(variable.storage), element) })
    }

    pub(crate) fn load_constant(&mut self, inst: &Inst) -> Result<Id> {
        let buffer = self.select(inst.operand(0), Value::NONE)?;
        let row = self.id(inst.operand(1));
        if self.job.debug_names && self.descriptors.blocks.contains_key(&buffer.descriptor) {
            return self.load_named_row(&buffer, inst);
        }
        let pointer = self.point_into_block(&buffer, row);
        Ok(self.out.typed(Spv::Load, inst.ty, &[pointer]))
    }

    pub(crate) fn parameter(&mut self, parameter: ParameterId) -> Id {
        match self.module.interface.parameters[parameter] {
            LateValue::Specialization { id, default, scalar } => {
                if self.memory.specializations[parameter] == 0 {
                    let ty = self.out.ty(scalar.times(1));
                    self.memory.specializations[parameter] = self.out.global(Spv::SpecConstant, ty, &[default]);
                    self.out.decorate(self.memory.specializations[parameter], Decoration::SpecId, &[id]);
                }
                self.memory.specializations[parameter]
            }
            LateValue::PushConstant { offset } => {
                let block = self.push_constants();
                let member = self.out.u32(self.memory.push_offsets.partition_point(|&other| other < offset) as u32);
                let word = self.out.ty(Type::I32);
                let pointer = self.out.chain(StorageClass::PushConstant, word, block, &[member]);
                self.out.op(Spv::Load, word, &[pointer])
            }
        }
    }

    /// A block with one member for each word that the code reads, so that it claims no more than the caller gave.
    fn push_constants(&mut self) -> Id {
        if self.memory.push_constants == 0 {
            let read = self.job.code().filter(|inst| inst.op == Op::Parameter);
            let offsets = &mut self.memory.push_offsets;
            offsets.extend(read.filter_map(|inst| match self.module.interface.parameters[inst.parameter()] {
                LateValue::PushConstant { offset } => Some(offset),
                LateValue::Specialization { .. } => None,
            }));
            offsets.order();
            offsets.dedup();
            let members = vec![self.out.ty(Type::I32); offsets.len()];
            let block = self.out.new_type(Spv::TypeStruct, &members);
            self.out.decorate(block, Decoration::Block, &[]);
            (0..).zip(offsets).for_each(|(member, &mut offset)| self.out.set_offset(block, member, offset));
            self.memory.push_constants = self.out.variable(StorageClass::PushConstant, block, None);
        }
        self.memory.push_constants
    }

    pub(crate) fn access_word(&mut self, value: Value, inst: &Inst) -> Result<Id> {
        let ty = if inst.op == Op::StoreWord { self.module.ty(inst.operand(2)) } else { inst.ty };
        let buffer = self.select_as(inst.operand(0), ty.scalar)?;
        let index = self.id(inst.operand(1));
        let stored = (inst.op == Op::StoreWord).then(|| self.id(inst.operand(2)));
        if buffer.declared.kind != DescriptorType::StorageBuffer {
            return Ok(self.access_word_of_image(value, &buffer, index, stored));
        }
        let pointer = self.point_into_block(&buffer, index);
        Ok(self.load_or_store(inst.ty, pointer, stored, &[]))
    }

    #[inline(always)]
    fn load_or_store(&mut self, ty: Type, pointer: Id, stored: Option<Id>, access: &[u32]) -> Id {
        let id = self.out.new_id();
        match stored {
            Some(stored) => self.out.code.put_two(Spv::Store, &[pointer, stored], access),
            None => {
                let ty = self.out.ty(ty);
                self.out.code.put_two(Spv::Load, &[ty, id, pointer], access);
            }
        }
        id
    }

    /// Several words at once, which only a raw access chain can reach.
    pub(crate) fn access_bytes(&mut self, inst: &Inst) -> Result<Id> {
        let buffer = self.select(inst.operand(0), Value::NONE)?;
        let stored = (inst.op == Op::StoreWords).then(|| self.id(inst.operand(2)));
        let ty = if stored.is_some() { self.module.ty(inst.operand(2)) } else { inst.ty };
        let pointer = self.raw_access_chain(&buffer, inst, ty);
        Ok(self.load_or_store(ty, pointer, stored, &[MemoryAccess::ALIGNED.bits(), 4]))
    }

    fn raw_access_chain(&mut self, buffer: &Selected, inst: &Inst, ty: Type) -> Id {
        self.out.require(Capability::RawAccessChainsNV);
        let address = self.id(inst.operand(1));
        let address_type = self.module.ty(inst.operand(1));
        let (stride, index, robustness) =
            match self.module.resource(inst.operand(0)).filter(|_| address_type.lanes == 2) {
                Some(structured) => (
                    structured.size,
                    self.extract(address, address_type, 0),
                    RawAccessChainOperands::ROBUSTNESS_PER_ELEMENT_NV,
                ),
                None => (0, self.out.u32(0), RawAccessChainOperands::ROBUSTNESS_PER_COMPONENT_NV),
            };
        let base = self.point_at_descriptor(buffer);
        let stride = self.out.u32(stride);
        let offset = self.extract(address, address_type, address_type.lanes - 1);
        let pointee = self.out.ty(ty);
        let pointer = self.out.pointer(buffer.declared.class, pointee);
        let pointer = self.out.op(Spv::RawAccessChainNV, pointer, &[base, stride, index, offset, robustness.bits()]);
        self.mark_non_uniform(pointer, buffer.non_uniform)
    }

    pub(crate) fn atomic(&mut self, inst: &Inst) -> Result<Id> {
        let (handle, address) = (inst.operand(0), self.id(inst.operand(1)));
        let natural = self.out.ty(inst.ty);
        if inst.ty.scalar == Scalar::I64 {
            self.out.require(Capability::Int64Atomics);
        }
        let (pointer, ty, scope) = if self.module[handle].op == Op::SharedHandle {
            (self.point_at_element(self.module[handle].variable(), address)?, natural, Scope::Workgroup)
        } else {
            // Of all atomics, floats have only the exchange.
            let is_exchange = inst.atomic() == AtomicOp::Exchange;
            let view = match self.select(handle, Value::NONE)? {
                view if is_exchange && view.declared.scalar == Scalar::F32 && inst.ty == Type::I32 => view,
                _ => self.select_as(handle, inst.ty.scalar)?,
            };
            let is_byte_address = inst.op == Op::Atomic && view.declared.kind == DescriptorType::StorageBuffer;
            let (pointer, ty) = if is_byte_address {
                (self.raw_access_chain(&view, inst, inst.ty), natural)
            } else {
                self.point_for_atomic(&view, address)
            };
            (pointer, ty, Scope::Device)
        };
        let (scope, relaxed) = (self.out.u32(scope as u32), self.out.u32(0));
        let mut operand = |index| {
            let id = self.id(inst.operand(index));
            if ty == natural { id } else { self.out.op(Spv::Bitcast, ty, &[id]) }
        };
        let value = operand(2);
        let op = match inst.atomic() {
            AtomicOp::Add => Spv::AtomicIAdd,
            AtomicOp::And => Spv::AtomicAnd,
            AtomicOp::Or => Spv::AtomicOr,
            AtomicOp::Xor => Spv::AtomicXor,
            AtomicOp::SMin => Spv::AtomicSMin,
            AtomicOp::SMax => Spv::AtomicSMax,
            AtomicOp::UMin => Spv::AtomicUMin,
            AtomicOp::UMax => Spv::AtomicUMax,
            AtomicOp::Exchange => Spv::AtomicExchange,
            AtomicOp::CompareExchange => Spv::AtomicCompareExchange,
        };
        let operands: &[Id] = match op {
            Spv::AtomicCompareExchange => &[pointer, scope, relaxed, relaxed, value, operand(3)],
            _ => &[pointer, scope, relaxed, value],
        };
        let old = self.out.op(op, ty, operands);
        Ok(if ty == natural { old } else { self.out.op(Spv::Bitcast, natural, &[old]) })
    }

    /// A pointer to a word of a storage buffer or a texel of an image, and the type that it points to.
    fn point_for_atomic(&mut self, view: &Selected, address: Id) -> (Id, Id) {
        let ty = self.out.type_with_sign(view.declared.scalar.times(1), view.declared.signed);
        if view.declared.kind == DescriptorType::StorageBuffer {
            return (self.point_into_block(view, address), ty);
        }
        let image = self.point_at_descriptor(view);
        let sample = self.out.u32(0);
        let pointer = self.out.pointer(StorageClass::Image, ty);
        let pointer = self.out.op(Spv::ImageTexelPointer, pointer, &[image, address, sample]);
        (self.mark_non_uniform(pointer, view.non_uniform), ty)
    }

    pub(crate) fn counter(&mut self, inst: &Inst) -> Result<Id> {
        let counter = self.select_counter(inst.operand(0))?;
        let zero = self.out.u32(0);
        let scope = self.out.u32(Scope::Device as u32);
        let (pointer, ty) = self.point_for_atomic(&counter, zero);
        if inst.op == Op::IncrementCounter {
            return Ok(self.out.op(Spv::AtomicIIncrement, ty, &[pointer, scope, zero]));
        }
        let before = self.out.op(Spv::AtomicIDecrement, ty, &[pointer, scope, zero]);
        let one = self.out.u32(1);
        Ok(self.out.op(Spv::ISub, ty, &[before, one]))
    }

    pub(crate) fn barrier(&mut self, barrier: Barrier) -> Id {
        let in_compute = self.module.interface.stage == Stage::Compute;
        let fences_uavs = barrier.intersects(Barrier::UAV_IN_GROUP | Barrier::UAV_IN_DEVICE);
        self.memory.fences_uavs |= fences_uavs;
        let mut semantics = MemorySemantics::empty();
        semantics.set(MemorySemantics::WORKGROUP_MEMORY, in_compute && barrier.contains(Barrier::GROUPSHARED));
        semantics.set(MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY, fences_uavs);
        semantics.set(MemorySemantics::ACQUIRE_RELEASE, !semantics.is_empty());
        let scope = match in_compute {
            _ if semantics.is_empty() => Scope::Invocation,
            true if !barrier.contains(Barrier::UAV_IN_DEVICE) => Scope::Workgroup,
            _ => Scope::Device,
        };
        let waits = in_compute && barrier.contains(Barrier::WAIT) || barrier.contains(Barrier::CONTROL_POINTS);
        let [group, memory, order] =
            [Scope::Workgroup as u32, scope as u32, semantics.bits()].map(|word| self.out.u32(word));
        if waits {
            self.out.code.put(Spv::ControlBarrier, &[group, memory, order]);
        } else if !semantics.is_empty() {
            self.out.code.put(Spv::MemoryBarrier, &[memory, order]);
        }
        0
    }

    pub(crate) fn interlock(&mut self, inst: &Inst) -> Id {
        self.memory.has_interlock = true;
        let op = if inst.aux == 0 { Spv::BeginInvocationInterlockEXT } else { Spv::EndInvocationInterlockEXT };
        self.out.code.put(op, &[]);
        0
    }
}
