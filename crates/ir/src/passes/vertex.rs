//! Outputs that the rasterizer needs, and that Direct3D has as state or does not have at all.

use dxshade_base::d3d::{Stage, SystemValue};
use dxshade_base::{Mask, Result};

use super::{Pipeline, before_each_vertex, before_outputs, change_outputs};
use crate::options::{Parameter, PointSize};
use crate::{Builder, Element, ElementId, Io, Op, Scalar, Value, errors};

const MAX_PLANES: usize = 8;

fn add_system_output(builder: &mut Builder, system_value: SystemValue, index: u32) -> Result<ElementId> {
    let interface = builder.interface_mut();
    let (semantic, register, stream) =
        (interface.add_name(system_value.name()), Element::NO_REGISTER, interface.state.rasterized_stream);
    interface.add_element(Element {
        io: Io::Output,
        semantic,
        index,
        register,
        mask: Mask::X,
        used: Mask::X,
        system_value,
        stream,
        ..Element::default()
    })
}

pub(super) fn clip_to_planes(builder: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let Some(clip) = &pipeline.parameters.clip_planes else { return Ok(()) };
    if clip.planes.len() > MAX_PLANES {
        return Err(errors::bad_option(format_args!("parameters.clip_planes.planes"), "has more than 8 planes"));
    }
    let stream = builder.interface.state.rasterized_stream;
    let is_position = |_, element: &Element| {
        (element.io, element.system_value, element.stream, element.ty())
            == (Io::Output, SystemValue::Position, stream, Scalar::F32.times(4))
    };
    let interface = &builder.interface;
    let has_own = interface.signature(Io::Output).any(|(_, output)| output.system_value == SystemValue::ClipDistance);
    if !interface.feeds_rasterizer()
        || has_own
        || !interface.elements.enumerate().any(|(id, element)| is_position(id, element))
    {
        return Ok(());
    }
    for (index, plane) in (0..).zip(&clip.planes) {
        if matches!(clip.enabled, Parameter::Value(enabled) if enabled >> index & 1 == 0) {
            continue;
        }
        let output = add_system_output(builder, SystemValue::ClipDistance, index)?;
        before_outputs(builder, is_position, |builder, _, position| {
            let (plane, enabled) = (builder.parameter(plane), builder.parameter(&clip.enabled));
            let (distance, bit, inside) = (
                builder.op(Op::Dot, [position, plane]),
                builder.op_int(Op::And, enabled, 1 << index),
                builder.f32(0.0),
            );
            let is_enabled = builder.reinterpret(bit, Scalar::Bool);
            let distance = builder.select(is_enabled, distance, inside);
            builder.output(output, distance);
        });
    }
    Ok(())
}

pub(super) fn write_point_size(builder: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let Some(state) = pipeline.parameters.point_size.as_ref().filter(|_| builder.interface.feeds_rasterizer()) else {
        return Ok(());
    };
    let is_size = |_, element: &Element| element.system_value == SystemValue::PointSize;
    if builder.interface.elements.enumerate().any(|(id, element)| is_size(id, element)) {
        change_outputs(builder, is_size, |builder, _, size| clamp_point_size(builder, size, state));
        return Ok(());
    }
    let output = add_system_output(builder, SystemValue::PointSize, 0)?;
    before_each_vertex(builder, |builder| {
        let size = builder.parameter(&state.size);
        let size = clamp_point_size(builder, size, state);
        builder.output(output, size);
    });
    Ok(())
}

fn clamp_point_size(builder: &mut Builder, size: Value, state: &PointSize) -> Value {
    [(Op::FMax, &state.min), (Op::FMin, &state.max)].into_iter().fold(size, |size, (op, bound)| {
        bound.map_or(size, |bound| {
            let bound = builder.parameter(&bound);
            builder.op(op, [size, bound])
        })
    })
}

/// Built-in outputs are for the rasterizer. A later stage finds these in their registers, like any varying: it may
/// have no built-in input for them, or declare only some of the distances.
pub(super) fn copy_system_values(builder: &mut Builder, _: &Pipeline<'_>) -> Result<()> {
    for id in builder.interface.elements.indices() {
        let element = builder.interface.elements[id];
        let is_read_later = match element.system_value {
            SystemValue::ClipDistance | SystemValue::CullDistance => element.register != Element::NO_REGISTER,
            SystemValue::RenderTargetArrayIndex | SystemValue::ViewportArrayIndex => {
                builder.interface.stage != Stage::Geometry
            }
            _ => false,
        };
        if is_read_later && element.io == Io::Output && builder.interface.is_builtin(&element) {
            let copy = builder.interface_mut().add_element(Element { system_value: SystemValue::None, ..element })?;
            before_outputs(builder, |other, _| other == id, |builder, _, value| builder.output(copy, value));
        }
    }
    Ok(())
}
