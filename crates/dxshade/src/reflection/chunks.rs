//! What a reflection takes from the chunks beside the code.

use std::collections::HashMap;

use dxshade_container::classes::Linkage;
use dxshade_container::rdef::{Binding, BindingKind, Rdef};
use dxshade_container::signature::Kind;
use dxshade_container::{Container, Tag};

use super::{
    BindPoint, BufferKind, Class, ClassInstance, ClassLinkage, FunctionTable, InterfaceSlots, Reflection, Statistics,
    SystemValue,
};
use crate::bind_points::BindPoints;
use crate::root_signature::RootSignature;
use crate::{Result, Stage};

/// Declarations only approximate the lanes in use: a geometry shader declares inputs that it never reads, and a hull
/// shader that passes its control points through declares none. The signatures have what the compiler knew.
pub(super) fn follow_signatures(reflection: &mut Reflection, container: &Container<'_>) -> Result<()> {
    let signatures = [
        (Kind::Input, &mut reflection.inputs, false),
        (Kind::Output, &mut reflection.outputs, true),
        (Kind::PatchConstant, &mut reflection.patch_constants, reflection.stage == Stage::Hull),
    ];
    for (kind, elements, is_written) in signatures {
        for (element, stored) in elements.iter_mut().zip(container.signature(kind)?.elements()) {
            let stored = stored?;
            // For an output, the chunk has the lanes that are never written.
            let used = if is_written { !stored.read_write_mask } else { stored.read_write_mask };
            element.used_mask = element.mask & used.bits();
            // Its register has one type, but old compilers let the source call it a float.
            if element.system_value == SystemValue::StencilRef {
                element.component = stored.component_type;
            }
        }
    }
    Ok(())
}

pub(super) fn add_details(reflection: &mut Reflection, container: &Container<'_>) -> Result<()> {
    if let Some(chunk) = container.find(Tag::RDEF) {
        let rdef = Rdef::parse(chunk)?;
        reflection.creator = Some(rdef.header.creator.to_owned());
        reflection.constant_buffers = rdef.constant_buffers()?;
        reflection.compile_flags = rdef.header.flags;
        let bindings = rdef.bindings()?;
        reflection.bind_points = bindings.iter().map(bind_point).collect();
        name_resources(reflection, &BindPoints::new(bindings));
    }
    reflection.statistics = container.find(Tag::STAT).map(|chunk| Statistics::parse(chunk.data));
    reflection.class_linkage = container.find(Tag::IFCE).map(Linkage::parse).transpose()?.map(class_linkage);
    reflection.root_signature = container.find(Tag::RTS0).map(RootSignature::from_chunk).transpose()?;
    Ok(())
}

fn bind_point(binding: &Binding<'_>) -> BindPoint {
    let &Binding { name, kind, space, register, count, id, dimension, return_type, samples_or_stride, .. } = binding;
    let name = name.to_owned();
    let input_type = kind as u32;
    let flags = binding.flags();
    BindPoint { name, input_type, flags, space, register, count, id, dimension, return_type, samples_or_stride }
}

/// Finds each declared resource among RDEF's bindings by register, and its variables by name.
fn name_resources(reflection: &mut Reflection, bind_points: &BindPoints<'_>) {
    let buffers: HashMap<_, _> = reflection
        .constant_buffers
        .iter()
        .zip(0..)
        .map(|(buffer, index)| ((&*buffer.name, buffer.kind), index))
        .collect();

    for resource in &mut reflection.resources {
        let Some(binding) = bind_points.covering(resource.class, resource.space, resource.register, resource.count)
        else {
            continue;
        };
        // Before Shader Model 5.1 the code declares each element of an array alone.
        let is_element = resource.count == 1 && binding.count != 1;
        let element = resource.register - binding.register;
        resource.name = Some(if is_element { format!("{}[{element}]", binding.name) } else { binding.name.to_owned() });
        resource.channels =
            matches!(binding.kind, BindingKind::Texture | BindingKind::RwTyped).then_some(binding.components.into());

        let kind = match binding.kind {
            BindingKind::ConstantBuffer => BufferKind::Constant,
            BindingKind::TextureBuffer => BufferKind::Texture,
            _ => BufferKind::ResourceElement,
        };
        // The layout of an array of structured buffers is named after its first element.
        let find = |name: &str| buffers.get(&(name, kind)).copied();
        resource.variables = find(binding.name).or_else(|| find(&format!("{}[0]", binding.name)));
    }
}

fn class_linkage(linkage: Linkage<'_>) -> ClassLinkage {
    let classes = linkage.classes.iter().map(|class| Class {
        name: class.name.to_owned(),
        rows: class.constant_registers.into(),
        textures: class.textures.into(),
        samplers: class.samplers.into(),
    });
    let instances = linkage.instances.iter().map(|instance| ClassInstance {
        name: instance.name.to_owned(),
        class: instance.class.into(),
        elements: instance.elements.into(),
        constant_buffer: instance.constant_buffer.map(u32::from),
        row: instance.constant_offset.map(u32::from),
        texture: instance.texture.map(u32::from),
        sampler: instance.sampler.map(u32::from),
    });
    let slots = linkage.slots.iter().map(|range| InterfaceSlots {
        count: range.count,
        tables: range
            .choices
            .iter()
            .map(|choice| FunctionTable { class: choice.class.into(), number: choice.table })
            .collect(),
    });
    ClassLinkage { classes: classes.collect(), instances: instances.collect(), slots: slots.collect() }
}
