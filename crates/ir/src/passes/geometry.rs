//! Geometry shaders: the one that Direct3D implies for stream output, and their several streams.

use dxshade_base::Result;
use dxshade_base::d3d::{Primitive, Stage, SystemValue, Topology};

use super::Pipeline;
use crate::{Builder, Element, Function, Io, Op, StageState, errors};

/// Replaces a shader with a geometry shader that takes its outputs and emits them unchanged.
pub(super) fn pass_through(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let Some(primitive) = pipeline.linking.pass_through_geometry else { return Ok(()) };
    let refuse = |why| Err(errors::bad_option(&"linking.pass_through_geometry", why));
    let (vertices, topology): (&[u32], _) = match primitive {
        _ if !matches!(b.interface.stage, Stage::Vertex | Stage::Domain) => {
            return refuse("needs a vertex or domain shader");
        }
        Primitive::Point => (&[0], Topology::PointList),
        Primitive::Line => (&[0, 1], Topology::LineStrip),
        Primitive::LineAdjacency => (&[1, 2], Topology::LineStrip),
        Primitive::Triangle => (&[0, 1, 2], Topology::TriangleStrip),
        Primitive::TriangleAdjacency => (&[0, 2, 4], Topology::TriangleStrip),
        _ => return refuse("cannot be a patch"),
    };
    b.clear_code();
    b.module.variables.clear();
    let interface = b.interface_mut();
    interface.stage = Stage::Geometry;
    interface.state = StageState {
        input_primitive: Some(primitive),
        output_topology: Some(topology),
        max_output_vertices: vertices.len() as u32,
        ..StageState::default()
    };
    interface.resources.clear();
    interface.sampled_pairs.clear();
    interface
        .elements
        .retain(|element| element.io == Io::Output && !element.dropped && element.register != Element::NO_REGISTER);
    let mut copies = Vec::new();
    for output in interface.elements.indices() {
        copies.push((interface.add_element(Element { io: Io::Input, ..interface.elements[output] })?, output));
    }

    b.begin_function(Function::Main);
    for &vertex in vertices {
        let vertex = b.u32(vertex);
        for &(input, output) in &copies {
            let value = b.input(input, vertex);
            b.output(output, value);
        }
        b.stream(Op::Emit, 0);
    }
    b.end();
    Ok(())
}

/// In Direct3D each stream has all the output registers to itself; in Vulkan they share the locations and the built-in
/// variables. So only the stream that is drawn keeps its outputs. Stream output adds back what it captures.
pub(super) fn choose_rasterized_stream(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let interface = b.interface_mut();
    if !interface.feeds_rasterizer() {
        return Ok(());
    }
    let rasterized = pipeline.linking.stream_output.as_ref().map_or(Some(0), |output| output.rasterized_stream);
    if rasterized > Some(if interface.stage == Stage::Geometry { 3 } else { 0 }) {
        return Err(errors::bad_option(&"linking.stream_output.rasterized_stream", "is not a stream of this stage"));
    }
    interface.state.rasterized_stream = rasterized.unwrap_or(0) as u8;
    for output in interface.elements.iter_mut().filter(|element| element.io == Io::Output) {
        output.dropped |= output.stream != interface.state.rasterized_stream
            || rasterized.is_none() && output.system_value == SystemValue::None;
    }
    Ok(())
}
