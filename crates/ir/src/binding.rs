//! Decides where each resource is bound. Every writer works from the one [`Layout`] that this gives.

use std::fmt;

use dxshade_base::d3d::{Dimension, RegisterClass, Stage};
use dxshade_base::{IndexVec, Order, Result};

use crate::options::{
    Binding, BindingKind, Bindings, BufferStyle, DESCRIPTOR_HEAP, DescriptorType, Mapping, Register, UNBOUNDED,
};
use crate::{Interface, Resource, ResourceFlags, ResourceId, Role, Usage, errors};

/// Which raw and structured buffers are storage buffers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BufferStyles {
    srvs: BufferStyle,
    uavs: BufferStyle,
    alignment: u32,
}

impl BufferStyles {
    pub(crate) fn new(bindings: &Bindings) -> Self {
        Self { srvs: bindings.raw_srvs, uavs: bindings.raw_uavs, alignment: bindings.storage_buffer_alignment }
    }

    pub(crate) fn of(&self, buffer: &Resource) -> BufferStyle {
        // A raw view starts at any multiple of 16 bytes, and a structured one at any structure.
        let granularity = if buffer.dimension == Dimension::RawBuffer { 16 } else { buffer.size };
        match buffer.class {
            _ if buffer.flags.contains(ResourceFlags::NOT_ONLY_WORDS) => BufferStyle::Storage,
            _ if !granularity.is_multiple_of(self.alignment.max(1)) => BufferStyle::Texel,
            RegisterClass::Uav => self.uavs,
            _ => self.srvs,
        }
    }
}

/// A descriptor, or an array of them, that backs a resource.
#[derive(Clone, Debug)]
pub struct Descriptor {
    pub resource: ResourceId,
    pub binding: Binding,
    /// The length of the array, or [`UNBOUNDED`]; `None` if it is a single descriptor.
    pub array: Option<u32>,
    /// The entry of the caller's map that placed it.
    pub mapping: Option<usize>,
}

impl Descriptor {
    /// A name for debuggers: the source's if it has one, else the register's.
    pub fn name(&self, interface: &Interface) -> String {
        let resource = &interface.resources[self.resource];
        let name = match (interface.name(resource.name), self.binding.kind) {
            (_, BindingKind::ClassInstances) => "class_instances".to_owned(),
            (_, BindingKind::ImmediateConstants) => "immediate_constants".to_owned(),
            (_, BindingKind::Parameters) => format!("parameters{}_{}", resource.space, resource.register),
            ("", _) if resource.space == DESCRIPTOR_HEAP => format!("heap_{}", resource.class),
            ("", _) if resource.space == 0 => format!("{}{}", resource.class, resource.register),
            ("", _) => format!("{}{}_space{}", resource.class, resource.register, resource.space),
            (name, _) => name.to_owned(),
        };
        match (self.binding.kind, self.binding.sampler) {
            (BindingKind::UavCounter, _) => name + "_counter",
            (_, Some(sampler)) => format!("{name}_s{}", sampler.register),
            _ => name,
        }
    }
}

/// Where one resource is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    /// Its index among the descriptors.
    pub descriptor: Option<usize>,
    /// That of its counter.
    pub counter: Option<usize>,
    /// Its offset and size in the push constants, in bytes.
    pub push_constants: Option<(u32, u32)>,
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub descriptors: Vec<Descriptor>,
    pub placements: IndexVec<ResourceId, Placement>,
    /// With combined samplers, the descriptor of each of the interface's sampled pairs; else empty.
    pub pairs: Vec<usize>,
    order: Vec<ResourceId>,
    next_binding: u32,
    heap_bindings: Vec<(HeapKey, u32)>,
}

type HeapKey = (BindingKind, DescriptorType, Option<Register>);

impl Layout {
    /// Places every resource of the interface, whose usage must have been noted.
    pub fn assign(&mut self, interface: &Interface, bindings: &Bindings, combine_samplers: bool) -> Result<()> {
        self.descriptors.clear();
        self.pairs.clear();
        self.heap_bindings.clear();
        self.placements.reset(interface.resources.len(), Placement::default());
        self.next_binding = bindings.first_binding;
        let mut order = std::mem::take(&mut self.order);
        order.clear();
        order.extend(interface.resources.indices());
        let resources = &interface.resources;
        match (bindings.declaration_order, interface.model.major) {
            (false, _) => order.order_by_key(|&id| (kind(&resources[id]), resources[id].first_register(), id)),
            (true, 4..) => order.order_by_key(|&id| (resources[id].role, id)),
            (true, _) => order.order_by_key(|&id| {
                let Resource { role, class, register, .. } = resources[id];
                (role, class == RegisterClass::Cbv, register, class, id)
            }),
        }
        let declared = order.partition_point(|&id| interface.resources[id].role == Role::Declared);

        for &id in &order[..declared] {
            let resource = &interface.resources[id];
            if !(combine_samplers && (resource.is_texture() || resource.class == RegisterClass::Sampler)) {
                self.place_resource(interface, bindings, id)?;
            }
        }
        for &(texture, sampler) in interface.sampled_pairs.iter().filter(|_| combine_samplers) {
            let sampler = sampler.map(|sampler| &interface.resources[sampler]);
            if let Some(sampler) = sampler.filter(|sampler| sampler.count != 1) {
                return Err(errors::combined_sampler_array(&Described(interface, sampler, BindingKind::Sampler)));
            }
            let wanted = Binding {
                sampler: sampler.map(Resource::first_register),
                descriptor: DescriptorType::CombinedImageSampler,
                ..unplaced(&interface.resources[texture], bindings)
            };
            let descriptor = self.place(interface, bindings, texture, wanted)?;
            self.pairs.extend(descriptor);
        }
        order[declared..].iter().try_for_each(|&id| self.place_resource(interface, bindings, id))?;
        self.order = order;
        Ok(())
    }

    fn place_resource(&mut self, interface: &Interface, bindings: &Bindings, id: ResourceId) -> Result<()> {
        let resource = &interface.resources[id];
        let wanted = unplaced(resource, bindings);
        let pushed = bindings.push_constants.iter().find(|pushed| {
            (wanted.kind, wanted.count) == (BindingKind::ConstantBuffer, 1)
                && (pushed.space, pushed.register) == (wanted.space, wanted.register)
                && sees(interface.stage, pushed.stage)
        });
        if let Some(pushed) = pushed {
            self.placements[id].push_constants = Some((pushed.offset, pushed.size));
            return Ok(());
        }
        self.placements[id].descriptor = self.place(interface, bindings, id, wanted.clone())?;
        if resource.usage.contains(Usage::COUNTER) {
            let descriptor = buffer_descriptor(bindings.counters, RegisterClass::Uav);
            let counter = Binding { kind: BindingKind::UavCounter, descriptor, ..wanted };
            self.placements[id].counter = self.place(interface, bindings, id, counter)?;
        }
        Ok(())
    }

    /// Fills in the set and binding of `binding`. Only a descriptor that the code never touches may go without.
    fn place(
        &mut self,
        interface: &Interface,
        bindings: &Bindings,
        id: ResourceId,
        mut binding: Binding,
    ) -> Result<Option<usize>> {
        let resource = &interface.resources[id];
        let mut array = (binding.count != 1).then_some(binding.count);
        let mut mapping = None;
        let map = bindings.map.as_ref().filter(|_| !bindings.unmapped.contains(&binding.kind));
        let found = match (map, &bindings.shifts) {
            _ if binding.kind == BindingKind::Parameters => Some((binding.space, binding.register)),
            (Some(map), _) => map.iter().position(|entry| covers(entry, &binding, interface.stage)).map(|index| {
                let entry = &map[index];
                binding.array_offset = entry.array_offset.saturating_add(binding.register - entry.register);
                array = array_length(entry);
                mapping = Some(index);
                (entry.set, entry.binding)
            }),
            (None, _) if binding.space == DESCRIPTOR_HEAP => Some((bindings.set, self.heap_binding(&binding))),
            (None, Some(shifts)) => {
                let applies =
                    |kind, space: Option<u32>| kind == binding.kind && space.is_none_or(|space| space == binding.space);
                let shift = shifts.iter().find(|shift| applies(shift.kind, shift.space)).map(|shift| shift.shift);
                let shift = shift.or((binding.kind <= BindingKind::Uav).then_some(0));
                shift.and_then(|shift| Some((binding.space, binding.register.checked_add(shift)?)))
            }
            // A Direct3D 9 texture whose shape is not known yet is declared in each shape, on one binding.
            (None, None)
                if let Some(Descriptor { binding: last, .. }) = self.descriptors.last()
                    && *last == (Binding { set: last.set, binding: last.binding, ..binding }) =>
            {
                Some((last.set, last.binding))
            }
            (None, None) => {
                self.next_binding = self.next_binding.wrapping_add(1);
                Some((bindings.set, self.next_binding.wrapping_sub(1)))
            }
        };
        let is_needed = binding.kind == BindingKind::UavCounter || !(resource.usage - Usage::COUNTER).is_empty();
        match found {
            Some(found) => (binding.set, binding.binding) = found,
            None if is_needed => return Err(errors::no_binding(&Described(interface, resource, binding.kind))),
            None => return Ok(None),
        }
        self.descriptors.push(Descriptor { resource: id, binding, array, mapping });
        Ok(Some(self.descriptors.len() - 1))
    }

    /// All views of a heap that take the same type of descriptor share one automatic binding.
    fn heap_binding(&mut self, wanted: &Binding) -> u32 {
        let key = (wanted.kind, wanted.descriptor, wanted.sampler);
        if let Some(&(_, binding)) = self.heap_bindings.iter().find(|&&(known, _)| known == key) {
            return binding;
        }
        self.heap_bindings.push((key, self.next_binding));
        self.next_binding = self.next_binding.wrapping_add(1);
        self.next_binding.wrapping_sub(1)
    }

    /// The descriptor through which a texture is read with this sampler, or with none.
    pub fn descriptor_of_pair(
        &self,
        interface: &Interface,
        texture: ResourceId,
        sampler: Option<ResourceId>,
    ) -> Option<usize> {
        interface.sampled_pairs.binary_search(&(texture, sampler)).ok().and_then(|pair| self.pairs.get(pair).copied())
    }
}

fn kind(resource: &Resource) -> BindingKind {
    match (resource.role, resource.class) {
        (Role::ClassInstances, _) => BindingKind::ClassInstances,
        (Role::ImmediateConstants, _) => BindingKind::ImmediateConstants,
        (Role::Parameters, _) => BindingKind::Parameters,
        (Role::Declared, RegisterClass::Cbv) => BindingKind::ConstantBuffer,
        (Role::Declared, RegisterClass::Sampler) => BindingKind::Sampler,
        (Role::Declared, RegisterClass::Srv) => BindingKind::Srv,
        (Role::Declared, RegisterClass::Uav) => BindingKind::Uav,
    }
}

fn buffer_descriptor(style: BufferStyle, class: RegisterClass) -> DescriptorType {
    match (style, class) {
        (BufferStyle::Storage, _) => DescriptorType::StorageBuffer,
        (BufferStyle::Texel, RegisterClass::Uav) => DescriptorType::StorageTexelBuffer,
        (BufferStyle::Texel, _) => DescriptorType::UniformTexelBuffer,
    }
}

/// What a resource needs, without where it is.
fn unplaced(resource: &Resource, bindings: &Bindings) -> Binding {
    let descriptor = match resource.class {
        RegisterClass::Cbv => DescriptorType::UniformBuffer,
        RegisterClass::Sampler => DescriptorType::Sampler,
        class if resource.is_raw_or_structured() => buffer_descriptor(BufferStyles::new(bindings).of(resource), class),
        class if resource.dimension == Dimension::Buffer => buffer_descriptor(BufferStyle::Texel, class),
        RegisterClass::Srv => DescriptorType::SampledImage,
        RegisterClass::Uav => DescriptorType::StorageImage,
    };
    let Resource { space, register, count, .. } = *resource;
    Binding { kind: kind(resource), space, register, count, descriptor, ..Binding::default() }
}

fn sees(stage: Stage, visibility: Option<Stage>) -> bool {
    visibility.is_none_or(|visible| visible == stage)
}

/// An unbounded range is covered by whatever holds its first register: Direct3D 12 lets a table end it.
fn covers(entry: &Mapping, wanted: &Binding, stage: Stage) -> bool {
    let needed = if wanted.count == UNBOUNDED { 1 } else { u64::from(wanted.count) };
    let fits = |skipped: u32| entry.count == UNBOUNDED || u64::from(skipped) + needed <= u64::from(entry.count);
    (entry.kind, entry.space) == (wanted.kind, wanted.space)
        && wanted.register.checked_sub(entry.register).is_some_and(fits)
        && sees(stage, entry.stage)
        && entry.descriptor.is_none_or(|descriptor| descriptor == wanted.descriptor)
        && (entry.sampler.is_none() || entry.sampler == wanted.sampler)
}

fn array_length(entry: &Mapping) -> Option<u32> {
    match (entry.count.saturating_add(entry.array_offset), entry.dynamic_offset) {
        (_, Some(_)) => Some(UNBOUNDED),
        (1, None) => None,
        (length, None) => Some(length),
    }
}

/// A resource as a message names it.
struct Described<'a>(&'a Interface, &'a Resource, BindingKind);

impl fmt::Display for Described<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(interface, resource, kind) = *self;
        match kind {
            BindingKind::ClassInstances => return f.write_str("the buffer of class instances"),
            BindingKind::ImmediateConstants => return f.write_str("the buffer of immediate constants"),
            BindingKind::UavCounter => f.write_str("the counter of ")?,
            _ => {}
        }
        let Register { space, register } = resource.first_register();
        if space == DESCRIPTOR_HEAP {
            return write!(f, "`{}` descriptors from the heap, whose space is {space}", resource.class);
        }
        write!(f, "{}{register}", resource.class)?;
        match resource.count {
            1 => {}
            UNBOUNDED => f.write_str(" onwards")?,
            count => write!(f, " to {}{}", resource.class, register.saturating_add(count - 1))?,
        }
        write!(f, " in space {space}")?;
        match interface.name(resource.name) {
            "" => Ok(()),
            name => write!(f, " (`{name}`)"),
        }
    }
}
