//! Joining translated shaders to a test's resources, as a Direct3D runtime would: registers become descriptors, and
//! semantics become vertex attributes.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use dxshade::options::{Binding, BindingKind, DescriptorType, UNBOUNDED};
use dxshade::{Options, Output};

use crate::executor::{Attribute, Descriptor, Executor, Program};
use crate::script::{Encoding, Format, InputElement, Resource, Sampler, Slot, SlotKind};

/// What a test has declared, beside the executor that holds the contents.
pub(crate) struct Bound {
    pub executor: Box<dyn Executor>,
    pub resources: BTreeMap<Slot, Resource>,
    pub samplers: BTreeMap<Slot, Sampler>,
    pub layout: Vec<InputElement>,
    /// The slots that `bind` has put at a set, binding and element.
    pub placed: BTreeMap<[u32; 3], Slot>,
}

impl Bound {
    pub(crate) fn new(executor: Box<dyn Executor>) -> Self {
        let (resources, samplers, placed) = Default::default();
        Self { executor, resources, samplers, layout: Vec::new(), placed }
    }

    pub(crate) fn create(&mut self, slot: Slot, resource: Resource) -> Result<()> {
        self.executor.create(slot, &resource)?;
        self.resources.insert(slot, resource);
        Ok(())
    }

    /// Adds a stage, which was compiled with `options`, to `program`.
    pub(crate) fn link(&mut self, program: &mut Program, output: Output, options: &Options) -> Result<()> {
        if !output.immediate_constants.is_empty() {
            let slot = Slot::new(SlotKind::ImmediateConstants, output.stage as u32);
            self.create(slot, Resource::buffer(output.immediate_constants.iter().copied()))?;
        }
        for binding in &output.bindings {
            program.descriptors.extend(self.descriptors(binding, &output)?);
        }
        program.names.extend(output.binding_names.iter().cloned().zip(output.bindings.iter().map(|it| it.binding)));
        if output.stage == dxshade::Stage::Vertex {
            program.attributes = output.inputs.iter().map(|input| self.attribute(input)).collect();
        }
        self.push_constants(program, options);
        program.thread_group = output.thread_group.unwrap_or_default();
        program.modules.push((output.stage, output.code.into()));
        Ok(())
    }

    fn descriptors(&self, binding: &Binding, output: &Output) -> Result<Vec<Descriptor>> {
        let sampler_in = |slot| self.samplers.get(&slot).copied().unwrap_or_default();
        let combined = binding.sampler.map(|at| Slot { kind: SlotKind::Sampler, space: at.space, index: at.register });
        let describe = |element, slot| {
            let sampler =
                sampler_in(if binding.descriptor == DescriptorType::Sampler { slot } else { combined.unwrap_or(slot) });
            Descriptor { set: binding.set, binding: binding.binding, element, kind: binding.descriptor, slot, sampler }
        };
        let placed = self.placed.range([binding.set, binding.binding, 0]..=[binding.set, binding.binding, u32::MAX]);
        let placed: Vec<_> = placed.map(|(&[.., element], &slot)| describe(element, slot)).collect();
        if !placed.is_empty() {
            return Ok(placed);
        }

        let (kind, first) = match binding.kind {
            BindingKind::ConstantBuffer => (SlotKind::Cbv, binding.register),
            BindingKind::Sampler => (SlotKind::Sampler, binding.register),
            BindingKind::Srv => (SlotKind::Srv, binding.register),
            BindingKind::Uav => (SlotKind::Uav, binding.register),
            BindingKind::UavCounter => (SlotKind::Counter, binding.register),
            BindingKind::ClassInstances => (SlotKind::ClassInstances, 0),
            BindingKind::ImmediateConstants => (SlotKind::ImmediateConstants, output.stage as u32),
            _ => bail!("`bind` must fill set {}, binding {}", binding.set, binding.binding),
        };
        let slot_at = |index| {
            // A counter that the test does not give is the first word of its UAV.
            let slot = Slot { kind, space: binding.space, index };
            if kind == SlotKind::Counter && !self.resources.contains_key(&slot) {
                Slot { kind: SlotKind::Uav, ..slot }
            } else {
                slot
            }
        };
        // A range with no end reaches the last register that is filled.
        let filled = self.resources.keys().chain(self.samplers.keys()).filter(|&&slot| slot == slot_at(slot.index));
        let count = match binding.count {
            UNBOUNDED => filled.map(|slot| slot.index.saturating_sub(first)).max().unwrap_or(0) + 1,
            count => count,
        };
        Ok((0..count).map(|offset| describe(binding.array_offset + offset, slot_at(first + offset))).collect())
    }

    fn attribute(&self, input: &dxshade::options::Varying) -> Attribute {
        // Before Shader Model 4, `SV_Position` is another name for `POSITION`.
        let plain = |semantic: &str| semantic.to_ascii_lowercase().replace("sv_position", "position");
        let is_it =
            |element: &InputElement| plain(&element.semantic) == plain(&input.semantic) && element.index == input.index;
        let Some(found) = self.layout.iter().position(is_it) else {
            let format = Format::new(4, 32, Encoding::of(input.component));
            return Attribute { location: input.location, buffer: u32::MAX, offset: 0, stride: 0, format };
        };
        let InputElement { buffer, format, .. } = self.layout[found];
        let bytes = |elements: &[InputElement]| {
            elements.iter().filter(|element| element.buffer == buffer).map(|element| element.format.bytes()).sum()
        };
        Attribute {
            location: input.location,
            buffer,
            offset: bytes(&self.layout[..found]),
            stride: bytes(&self.layout),
            format,
        }
    }

    /// `[push-constants]`, then over it the constant buffers that the options move there.
    fn push_constants(&self, program: &mut Program, options: &Options) {
        let data = |slot| self.resources.get(&slot).map_or(&[][..], |resource| &resource.data);
        let bytes = &mut program.push_constants;
        if bytes.is_empty() {
            bytes.extend(data(Slot::new(SlotKind::PushConstants, 0)));
        }
        for range in &options.bindings.push_constants {
            let start = range.offset as usize;
            let end = (range.offset + range.size) as usize;
            bytes.resize(end.max(bytes.len()), 0);
            let source = data(Slot { kind: SlotKind::Cbv, space: range.space, index: range.register });
            bytes[start..end].iter_mut().zip(source).for_each(|(to, from)| *to = *from);
        }
    }
}
