//! The part of a reflection that every format's scan gives, as the IR's interface.

use std::collections::BTreeSet;

use dxshade_base::Idx;
use dxshade_ir::{self as ir, Interface, Io, ResourceFlags};

use super::{
    Element, Geometry, Pixel, Read, Reflection, RegisterClass, Resource, SampledPair, Selected, Tessellation, Usage,
};
use crate::{Dimension, Stage};

pub(super) fn describe(interface: &Interface) -> Reflection {
    let Interface { stage, model, ref state, .. } = *interface;
    let signature = |io| interface.signature(io).map(|(_, found)| element(interface, found)).collect();
    // Translation adds buffers of its own, which are no part of the shader.
    let declared = || interface.resources.enumerate().filter(|(_, resource)| resource.role == ir::Role::Declared);
    let ids: Vec<usize> = declared().map(|(id, _)| id.index()).collect();
    let index_of = |id: ir::ResourceId| ids.partition_point(|&earlier| earlier < id.index());
    let select = |(id, element)| Selected { resource: index_of(id), element };
    let pair = |&(texture, sampler): &(_, Option<_>)| SampledPair {
        texture: index_of(texture),
        sampler: sampler.map(index_of),
    };
    let read =
        |&ir::Read { view, sampler, feedback }| Read { view: select(view), sampler: sampler.map(select), feedback };
    let mut seen = BTreeSet::new();
    let distinct_reads = interface.reads.iter().filter(|&read| seen.insert(read));
    Reflection {
        stage,
        model,
        thread_group: (stage == Stage::Compute).then_some(state.thread_group),
        wave_size: state.wave_size,
        denormals: state.denormals,
        tessellation: matches!(stage, Stage::Hull | Stage::Domain).then(|| Tessellation {
            input_control_points: state.input_control_points,
            output_control_points: (stage == Stage::Hull).then_some(state.output_control_points),
            domain: state.domain,
            partitioning: state.partitioning,
            primitive: state.tess_primitive,
            max_factor: state.max_tess_factor,
        }),
        geometry: (stage == Stage::Geometry).then(|| Geometry {
            input: state.input_primitive,
            output: state.output_topology,
            max_output_vertices: state.max_output_vertices,
            instances: state.instances.max(1),
        }),
        pixel: (stage == Stage::Pixel)
            .then_some(Pixel { early_depth_stencil: state.early_depth_stencil, per_sample: state.per_sample }),
        inputs: signature(Io::Input),
        outputs: signature(Io::Output),
        patch_constants: signature(Io::Patch),
        resources: declared().map(|(_, found)| resource(interface, found)).collect(),
        sampled_pairs: interface.sampled_pairs.iter().map(pair).collect(),
        reads: distinct_reads.map(read).collect(),
        ..Reflection::default()
    }
}

fn element(interface: &Interface, element: &ir::Element) -> Element {
    Element {
        semantic: interface.name(element.semantic).to_owned(),
        index: element.index,
        register: (element.register != ir::Element::NO_REGISTER).then_some(element.register),
        mask: element.mask.bits(),
        used_mask: element.used.bits(),
        named_mask: None,
        component: element.component,
        precision: element.precision,
        system_value: element.system_value,
        interpolation: element.interpolation,
        stream: element.stream.into(),
    }
}

fn resource(interface: &Interface, resource: &ir::Resource) -> Resource {
    let name = interface.name(resource.name);
    let is_view = matches!(resource.class, RegisterClass::Srv | RegisterClass::Uav);
    let has_size = resource.class == RegisterClass::Cbv || resource.dimension == Dimension::StructuredBuffer;
    let does = |usage| resource.usage.contains(usage);
    Resource {
        name: (!name.is_empty()).then(|| name.to_owned()),
        class: resource.class,
        space: resource.space,
        register: resource.register,
        count: resource.count,
        dimension: is_view.then_some(resource.dimension),
        return_type: (is_view && !resource.is_raw_or_structured()).then_some(resource.return_type),
        channels: None,
        size: has_size.then_some(resource.size),
        samples: (resource.samples != 0).then_some(resource.samples),
        globally_coherent: resource.flags.contains(ResourceFlags::GLOBALLY_COHERENT),
        rasterizer_ordered: resource.flags.contains(ResourceFlags::RASTERIZER_ORDERED),
        usage: Usage {
            read: does(ir::Usage::READ),
            write: does(ir::Usage::WRITE),
            atomic: does(ir::Usage::ATOMIC),
            counter: does(ir::Usage::COUNTER),
            comparison: does(ir::Usage::COMPARISON) || resource.flags.contains(ResourceFlags::COMPARISON_SAMPLER),
            query: does(ir::Usage::QUERY),
            dynamic_row: does(ir::Usage::DYNAMIC_ROW),
        },
        variables: None,
    }
}
