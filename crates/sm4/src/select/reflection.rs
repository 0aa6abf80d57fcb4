//! Describes the resources that the code uses, and the variables of their buffers, for RDEF.

use dxshade_base::Order;
use dxshade_base::d3d::{Dimension, RegisterClass};
use dxshade_base::variables::{BufferKind, ConstantBuffer};
use dxshade_container::rdef::{Binding, BindingKind};
use dxshade_ir::ResourceFlags;
use dxshade_ir::options::UNBOUNDED;

use super::bindings::{Bindings, Entry, compares, kind, view_types};
use crate::Range;
use crate::opcode::V5_1;

impl Bindings<'_> {
    /// The name of each binding, for [`describe`](Self::describe).
    pub(super) fn names(&self) -> Vec<String> {
        let name = |entry: Entry<'_>| match (self.interface.name(entry.resource.name), entry.element) {
            (name, Some(element)) => format!("{name}[{element}]"),
            (name, None) => name.to_owned(),
        };
        self.entries().map(name).collect()
    }

    pub(super) fn describe<'n>(&self, names: &'n [String]) -> Vec<Binding<'n>> {
        self.entries().zip(names).map(|(entry, name)| self.binding(entry, name)).collect()
    }

    fn binding<'n>(&self, Entry { resource, range, .. }: Entry<'_>, name: &'n str) -> Binding<'n> {
        let kind = kind(resource);
        let count = match range.last {
            Range::UNBOUNDED if matches!(kind, BindingKind::ConstantBuffer | BindingKind::TextureBuffer) => UNBOUNDED,
            Range::UNBOUNDED => 0,
            last => (last - range.first).wrapping_add(1),
        };
        let common = Binding {
            name,
            kind,
            register: range.first,
            count,
            space: range.space,
            id: range.id,
            components: 1,
            user_packed: resource.flags.contains(ResourceFlags::RESERVED)
                && (self.interface.model < V5_1 || resource.class == RegisterClass::Cbv),
            ..Binding::default()
        };
        let (dimension, [return_type, ..]) = view_types(resource);
        let view = Binding { return_type: Some(return_type), dimension, ..common };
        match kind {
            BindingKind::ConstantBuffer | BindingKind::TextureBuffer => common,
            BindingKind::Sampler => Binding { comparison_sampler: compares(resource), ..common },
            BindingKind::Texture | BindingKind::RwTyped => {
                let samples_or_stride = if dimension.is_multisampled() { resource.samples } else { u32::MAX };
                Binding { samples_or_stride, components: resource.channels, ..view }
            }
            BindingKind::ByteAddress | BindingKind::RwByteAddress => Binding { dimension: Dimension::Buffer, ..view },
            _ => Binding { dimension: Dimension::Buffer, samples_or_stride: resource.size, ..view },
        }
    }

    /// Constant and texture buffers in the order of the source, then the elements of structured buffers in that of
    /// their bindings.
    pub(super) fn buffers(&self, names: &[String]) -> Vec<ConstantBuffer> {
        let layouts = self
            .entries()
            .zip(names)
            .filter_map(|(entry, name)| Some((entry, name, entry.resource.layout.as_deref()?)));
        let mut layouts: Vec<_> = layouts.collect();
        layouts.order_by_key(|(entry, _, layout)| {
            let is_element = layout.kind == BufferKind::ResourceElement;
            (is_element, layout.name != "$Globals", layout.name != "$Params", (!is_element).then_some(entry.id))
        });
        let describe = |(entry, name, layout): (Entry<'_>, &String, &ConstantBuffer)| {
            let mut buffer = layout.clone();
            if entry.element.is_some() {
                buffer.name.clone_from(name);
            }
            let rows = self.lanes_read(entry.id);
            let is_read = |word: u32| rows[word as usize / 4].has(word as u8 % 4);
            for variable in &mut buffer.variables {
                let end = (variable.offset.saturating_add(variable.size) / 4).min(4 * rows.len() as u32);
                variable.used |= layout.kind == BufferKind::ResourceElement || (variable.offset / 4..end).any(is_read);
            }
            buffer
        };
        layouts.into_iter().map(describe).collect()
    }
}
