//! The resources that the code uses, and their declarations.
//!
//! Before Shader Model 5.1 there are no ranges, and each element of an array that is used is a resource of its own.

use dxshade_base::d3d::{Dimension, RegisterClass, ReturnType};
use dxshade_base::{IndexVec, Mask, Order};
use dxshade_container::rdef::BindingKind;
use dxshade_ir::options::UNBOUNDED;
use dxshade_ir::{Interface, Resource, ResourceFlags, ResourceId, Usage};

use crate::opcode::V5_1;
use crate::{Declaration, Encoder, Range, SamplerMode, UavFlags, View};

const RDEF_ORDER: [RegisterClass; 4] =
    [RegisterClass::Sampler, RegisterClass::Srv, RegisterClass::Uav, RegisterClass::Cbv];

#[derive(Clone, Default)]
struct Use {
    range_id: u32,
    /// The elements that are used, in order, if there are no ranges.
    elements: Vec<u32>,
    /// Of a constant buffer, the lanes that are read in each row.
    rows: Vec<Mask>,
    is_dynamic: bool,
}

pub(super) struct Bindings<'a> {
    pub(super) interface: &'a Interface,
    uses: IndexVec<ResourceId, Use>,
    /// The resources that the intermediate code uses, in the order of RDEF.
    order: Vec<ResourceId>,
}

/// What one declaration covers: a range, or one element of an array.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub(super) id: ResourceId,
    pub(super) resource: &'a Resource,
    pub(super) element: Option<u32>,
    pub(super) range: Range,
}

/// A view's dimension and the types of its channels, as the code declares them.
pub(super) fn view_types(resource: &Resource) -> (Dimension, [ReturnType; 4]) {
    use ReturnType::{Continued, Double, Mixed, Unused};
    match resource.return_type {
        _ if resource.flags.contains(ResourceFlags::TEXTURE_BUFFER) => (Dimension::Buffer, [Mixed; 4]),
        _ if resource.is_raw_or_structured() => (resource.dimension, [Mixed; 4]),
        Double if resource.channels > 2 => (resource.dimension, [Double, Continued, Double, Continued]),
        Double => (resource.dimension, [Double, Continued, Unused, Unused]),
        return_type => (resource.dimension, [return_type; 4]),
    }
}

impl<'a> Bindings<'a> {
    pub(super) fn new(interface: &'a Interface) -> Self {
        let resources = &interface.resources;
        let is_declared = |it: &Resource| {
            is_in_instance(it) || !it.usage.is_empty() && !it.flags.contains(ResourceFlags::CLASS_RANGE)
        };
        let mut order: Vec<_> = resources.indices().filter(|&id| is_declared(&resources[id])).collect();
        order.order_by_key(|&id| {
            let Resource { class, space, register, .. } = resources[id];
            (RDEF_ORDER.iter().position(|&other| other == class), space, register)
        });
        let mut uses: IndexVec<_, _> = resources.iter().map(|_| Use::default()).collect();
        for class in order.chunk_by(|&one, &other| resources[one].class == resources[other].class) {
            (0..).zip(class).for_each(|(range_id, &id)| uses[id].range_id = range_id);
        }
        Self { interface, uses, order }
    }

    /// The range and the register of an element, which is now in use.
    pub(super) fn register(&mut self, id: ResourceId, element: u32) -> (u32, u32) {
        let used = &mut self.uses[id];
        if let Err(place) = used.elements.binary_search(&element) {
            used.elements.insert(place, element);
        }
        (used.range_id, self.interface.resources[id].register.wrapping_add(element))
    }

    pub(super) fn read_row(&mut self, id: ResourceId, row: u32, lanes: Mask, is_dynamic: bool) {
        let (used, row) = (&mut self.uses[id], row as usize);
        used.is_dynamic |= is_dynamic;
        if !is_dynamic {
            used.rows.resize(used.rows.len().max(row + 1), Mask::NONE);
            used.rows[row] |= lanes;
        }
    }

    /// The lanes that are read in each row of a constant buffer, other than by a computed index.
    pub(super) fn lanes_read(&self, id: ResourceId) -> &[Mask] {
        &self.uses[id].rows
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Entry<'a>> + Clone {
        let has_ranges = self.interface.model >= V5_1;
        self.order.iter().flat_map(move |&id| {
            let resource = &self.interface.resources[id];
            let used = &self.uses[id];
            let Resource { register: first, space, count, .. } = *resource;
            let last = if count == UNBOUNDED { Range::UNBOUNDED } else { first.wrapping_add(count).wrapping_sub(1) };
            let elements = if has_ranges || is_in_instance(resource) { &[0][..] } else { &used.elements };
            elements.iter().map(move |&element| match has_ranges {
                true => Entry { id, resource, element: None, range: Range { id: used.range_id, first, last, space } },
                false => {
                    let range = Range::single(first.wrapping_add(element));
                    Entry { id, resource, element: (count != 1).then_some(element), range }
                }
            })
        })
    }

    pub(super) fn declare(&self, out: &mut Encoder) {
        let is_constant = |entry: &Entry<'_>| entry.resource.class == RegisterClass::Cbv;
        let entries = self.entries().filter(is_constant).chain(self.entries().filter(|entry| !is_constant(entry)));
        for Entry { id, resource, range, .. } in entries {
            out.declaration(&match resource.class {
                RegisterClass::Cbv => Declaration::ConstantBuffer {
                    range,
                    rows: self.rows(id),
                    dynamically_indexed: self.uses[id].is_dynamic,
                },
                RegisterClass::Sampler if compares(resource) => {
                    Declaration::Sampler { range, mode: SamplerMode::Comparison }
                }
                RegisterClass::Sampler => Declaration::Sampler { range, mode: SamplerMode::Default },
                _ => Declaration::View(view(resource, range)),
            });
        }
    }

    /// A constant buffer is declared as far as it is read. An index may reach the end of any variable in use.
    fn rows(&self, id: ResourceId) -> u32 {
        let resource = &self.interface.resources[id];
        let used = &self.uses[id];
        let indexed_end = resource.layout.as_ref().and_then(|layout| {
            layout.variables.iter().filter(|variable| variable.used).map(|it| it.offset.saturating_add(it.size)).max()
        });
        let indexed_rows = if used.is_dynamic || is_in_instance(resource) {
            indexed_end.unwrap_or(resource.size).div_ceil(16)
        } else {
            1
        };
        indexed_rows.max(used.rows.len() as u32)
    }
}

fn view(resource: &Resource, range: Range) -> View {
    let mut flags = UavFlags::empty();
    flags.set(UavFlags::GLOBALLY_COHERENT, resource.flags.contains(ResourceFlags::GLOBALLY_COHERENT));
    flags.set(UavFlags::RASTERIZER_ORDERED, resource.flags.contains(ResourceFlags::RASTERIZER_ORDERED));
    flags.set(UavFlags::COUNTER, kind(resource) == BindingKind::RwStructuredWithCounter);
    let (dimension, return_types) = view_types(resource);
    let stride = if dimension == Dimension::StructuredBuffer { resource.size } else { 0 };
    let uav = resource.class == RegisterClass::Uav;
    View { uav, range, dimension, return_types, samples: resource.samples, stride, flags }
}

fn is_in_instance(resource: &Resource) -> bool {
    resource.flags.contains(ResourceFlags::IN_CLASS_INSTANCE)
}

pub(super) fn compares(sampler: &Resource) -> bool {
    sampler.flags.contains(ResourceFlags::COMPARISON_SAMPLER)
}

pub(super) fn kind(resource: &Resource) -> BindingKind {
    let has = |flag| resource.flags.contains(flag);
    match (resource.class, resource.dimension) {
        (RegisterClass::Cbv, _) => BindingKind::ConstantBuffer,
        (RegisterClass::Sampler, _) => BindingKind::Sampler,
        (RegisterClass::Srv, _) if has(ResourceFlags::TEXTURE_BUFFER) => BindingKind::TextureBuffer,
        (RegisterClass::Srv, Dimension::RawBuffer) => BindingKind::ByteAddress,
        (RegisterClass::Srv, Dimension::StructuredBuffer) => BindingKind::Structured,
        (RegisterClass::Srv, _) => BindingKind::Texture,
        (_, Dimension::RawBuffer) => BindingKind::RwByteAddress,
        _ if has(ResourceFlags::APPEND) => BindingKind::Append,
        _ if has(ResourceFlags::CONSUME) => BindingKind::Consume,
        _ if resource.usage.contains(Usage::COUNTER) => BindingKind::RwStructuredWithCounter,
        (_, Dimension::StructuredBuffer) => BindingKind::RwStructured,
        _ => BindingKind::RwTyped,
    }
}
