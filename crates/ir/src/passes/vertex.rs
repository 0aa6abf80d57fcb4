//! Outputs that the rasterizer needs, and that Direct3D has as state or does not have at all.

use dxshade_base::d3d::{Stage, SystemValue};
use dxshade_base::{Mask, Result};

use super::{Pipeline, before_each_vertex, before_outputs, change_outputs};
use crate::options::{Parameter, PointSize};
use crate::{Builder, Element, ElementId, Io, Op, Scalar, Value, errors};

const MAX_PLANES: usize = 8;

fn add_system_output(b: &mut Builder, system_value: SystemValue, index: u32) -> Result<ElementId> {
    let interface = b.interface_mut();
    let semantic = interface.add_name(system_value.name());
    let stream = interface.state.rasterized_stream;
    let output = Element { io: Io::Output, stream, mask: Mask::X, used: Mask::X, ..Element::default() };
    interface.add_element(Element { semantic, index, system_value, register: Element::NO_REGISTER, ..output })
}

pub(super) fn clip_to_planes(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let Some(clip) = &pipeline.parameters.clip_planes else { return Ok(()) };
    if clip.planes.len() > MAX_PLANES {
        return Err(errors::bad_option(&"parameters.clip_planes.planes", "has more than 8 planes"));
    }
    let stream = b.interface.state.rasterized_stream;
    let is_position = |_, element: &Element| {
        (element.io, element.system_value, element.stream, element.ty())
            == (Io::Output, SystemValue::Position, stream, Scalar::F32.times(4))
    };
    let interface = &b.interface;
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
        let output = add_system_output(b, SystemValue::ClipDistance, index)?;
        before_outputs(b, is_position, |b, _, position| {
            let plane = b.parameter(plane);
            let enabled = b.parameter(&clip.enabled);
            let distance = b.op(Op::Dot, [position, plane]);
            let bit = b.op_int(Op::And, enabled, 1 << index);
            let inside = b.f32(0.0);
            let is_enabled = b.reinterpret(bit, Scalar::Bool);
            let distance = b.select(is_enabled, distance, inside);
            b.output(output, distance);
        });
    }
    Ok(())
}

pub(super) fn write_point_size(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let Some(state) = pipeline.parameters.point_size.as_ref().filter(|_| b.interface.feeds_rasterizer()) else {
        return Ok(());
    };
    let is_size = |_, element: &Element| element.system_value == SystemValue::PointSize;
    if b.interface.elements.enumerate().any(|(id, element)| is_size(id, element)) {
        change_outputs(b, is_size, |b, _, size| clamp_point_size(b, size, state));
        return Ok(());
    }
    let output = add_system_output(b, SystemValue::PointSize, 0)?;
    before_each_vertex(b, |b| {
        let size = b.parameter(&state.size);
        let size = clamp_point_size(b, size, state);
        b.output(output, size);
    });
    Ok(())
}

fn clamp_point_size(b: &mut Builder, mut size: Value, state: &PointSize) -> Value {
    for (op, bound) in [(Op::FMax, &state.min), (Op::FMin, &state.max)] {
        if let Some(bound) = bound {
            let bound = b.parameter(bound);
            size = b.op(op, [size, bound]);
        }
    }
    size
}

/// Built-in outputs are for the rasterizer. A later stage finds these in their registers, like any varying: it may
/// have no built-in input for them, or declare only some of the distances.
pub(super) fn copy_system_values(b: &mut Builder, _: &Pipeline<'_>) -> Result<()> {
    for id in b.interface.elements.indices() {
        let element = b.interface.elements[id];
        let is_read_later = match element.system_value {
            SystemValue::ClipDistance | SystemValue::CullDistance => element.register != Element::NO_REGISTER,
            SystemValue::RenderTargetArrayIndex | SystemValue::ViewportArrayIndex => {
                b.interface.stage != Stage::Geometry
            }
            _ => false,
        };
        if is_read_later && element.io == Io::Output && b.interface.is_builtin(&element) {
            let copy = b.interface_mut().add_element(Element { system_value: SystemValue::None, ..element })?;
            before_outputs(b, |other, _| other == id, |b, _, value| b.output(copy, value));
        }
    }
    Ok(())
}
