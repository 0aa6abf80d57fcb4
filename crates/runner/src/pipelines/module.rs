//! What a module of SPIR-V from any translator needs around it: its descriptors, and a reader for its outputs.

use std::collections::HashMap;

use anyhow::{Context, Result};
use dxshade::ComponentType;
use dxshade::options::DescriptorType;
use dxshade::reflection::SystemValue;
use spirv::{Decoration, Dim, Op, StorageClass};

use crate::executor::Descriptor;
use crate::rig::Port;
use crate::script::{Slot, SlotKind};

const HEADER_WORDS: usize = 5;
/// The `Sampled` operand of an image type that is written.
const STORAGE: u32 = 2;

#[derive(Default)]
pub(super) struct Module {
    /// The opcode of each type and constant, and its operands but for the result.
    definitions: HashMap<u32, (Op, Vec<u32>)>,
    /// The first operand of each, or 0.
    decorations: HashMap<(u32, Decoration), u32>,
    variables: Vec<Variable>,
}

struct Variable {
    id: u32,
    pointer: u32,
    class: Option<StorageClass>,
}

impl Module {
    pub(super) fn read(code: &[u8]) -> Result<Self> {
        let words: Vec<u32> = code.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let mut module = Self::default();
        let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
        while let Some(first) = rest.first() {
            let instruction = rest.split_off(..(first >> 16).max(1) as usize).context("the module is cut short")?;
            match (Op::from_u32(first & 0xffff).unwrap_or(Op::Nop), &instruction[1..]) {
                (Op::Function, _) => break,
                (Op::Decorate, [target, kind, operands @ ..]) => {
                    let operand = operands.first().copied().unwrap_or(0);
                    module.decorations.extend(Decoration::from_u32(*kind).map(|kind| ((*target, kind), operand)));
                }
                (Op::Variable, &[pointer, id, class, ..]) => {
                    module.variables.push(Variable { id, pointer, class: StorageClass::from_u32(class) });
                }
                (op @ Op::Constant, [_, id, operands @ ..]) => module.define(*id, op, operands),
                (op, [id, operands @ ..]) if op.is_type() => module.define(*id, op, operands),
                _ => {}
            }
        }
        Ok(module)
    }

    fn define(&mut self, id: u32, op: Op, operands: &[u32]) {
        self.definitions.insert(id, (op, operands.into()));
    }

    fn definition(&self, id: u32) -> (Op, &[u32]) {
        self.definitions.get(&id).map_or((Op::Nop, &[]), |(op, operands)| (*op, operands))
    }

    fn decoration(&self, id: u32, kind: Decoration) -> Option<u32> {
        self.decorations.get(&(id, kind)).copied()
    }

    /// What a pointer or an array holds, and how many of them. An array with no end counts as one.
    fn elements(&self, ty: u32) -> (u32, u32) {
        match self.definition(ty) {
            (Op::TypePointer, &[_, inner]) | (Op::TypeRuntimeArray, &[inner]) => self.elements(inner),
            (Op::TypeArray, &[inner, length]) => (inner, self.definition(length).1.first().copied().unwrap_or(1)),
            _ => (ty, 1),
        }
    }

    /// The last element of each binding, which is all that a layout needs. Their slots mean nothing.
    pub(super) fn descriptors(&self) -> Vec<Descriptor> {
        let describe = |variable: &Variable| {
            let set = self.decoration(variable.id, Decoration::DescriptorSet)?;
            let binding = self.decoration(variable.id, Decoration::Binding)?;
            let (ty, count) = self.elements(variable.pointer);
            let kind = self.descriptor_type(ty, variable.class);
            let slot = Slot::new(SlotKind::Srv, 0);
            Some(Descriptor { set, binding, element: count - 1, kind, slot, sampler: Default::default() })
        };
        self.variables.iter().filter_map(describe).collect()
    }

    fn descriptor_type(&self, ty: u32, class: Option<StorageClass>) -> DescriptorType {
        match self.definition(ty) {
            (Op::TypeSampler, _) => DescriptorType::Sampler,
            (Op::TypeSampledImage, _) => DescriptorType::CombinedImageSampler,
            (Op::TypeImage, &[_, dimension, _, _, _, sampled, ..]) => {
                match (dimension == Dim::DimBuffer as u32, sampled == STORAGE) {
                    (true, true) => DescriptorType::StorageTexelBuffer,
                    (true, false) => DescriptorType::UniformTexelBuffer,
                    (false, true) => DescriptorType::StorageImage,
                    (false, false) => DescriptorType::SampledImage,
                }
            }
            _ if class == Some(StorageClass::StorageBuffer) => DescriptorType::StorageBuffer,
            _ if self.decoration(ty, Decoration::BufferBlock).is_some() => DescriptorType::StorageBuffer,
            _ => DescriptorType::UniformBuffer,
        }
    }

    /// Those that a pixel shader can read.
    pub(super) fn outputs(&self) -> Vec<Port> {
        let mut ports = Vec::new();
        for variable in self.variables.iter().filter(|variable| variable.class == Some(StorageClass::Output)) {
            let is_rasterized = self.decoration(variable.id, Decoration::Stream).unwrap_or(0) == 0;
            let Some(first) = self.decoration(variable.id, Decoration::Location).filter(|_| is_rasterized) else {
                continue;
            };
            let (ty, count) = self.elements(variable.pointer);
            let (scalar, lanes) = match self.definition(ty) {
                (Op::TypeVector, &[scalar, lanes]) => (scalar, lanes),
                _ => (ty, 1),
            };
            let component = match self.definition(scalar) {
                (Op::TypeInt, [_, 0]) => ComponentType::Uint,
                (Op::TypeInt, _) => ComponentType::Int,
                _ => ComponentType::Float,
            };
            let mask = ((1 << lanes) - 1) << self.decoration(variable.id, Decoration::Component).unwrap_or(0);
            for register in first..first + count {
                let semantic = "READ".into();
                let index = ports.len() as u32;
                let system_value = SystemValue::None;
                ports.push(Port { semantic, index, register, mask, component, system_value, home: 0 });
            }
        }
        ports
    }
}
