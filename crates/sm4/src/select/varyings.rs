//! The declarations of inputs and outputs.

use dxshade_base::Mask;
use dxshade_base::d3d::{Interpolation, Stage, SystemValue};
use dxshade_ir::{Element, Function, Interface, Io};

use super::registers::{BUILTINS, input_file, output_file};
use super::usage::Usage;
use crate::{Declaration, Encoder, Kind, Operand, Selection, SystemName, Varying};

/// Declares what a function reads, and notes that for the signatures.
pub(super) fn inputs(out: &mut Encoder, interface: &Interface, function: Function, usage: &mut Usage) {
    for (builtin, kind) in BUILTINS {
        let selection = match (kind, usage.reads(kind, 0)) {
            (_, Mask::NONE) => continue,
            (Kind::InputCoverage | Kind::InnerCoverage, _) => Selection::Scalar,
            (_, lanes) if builtin.ty().lanes > 1 => Selection::Mask(lanes),
            _ => Selection::None,
        };
        let operand = Operand::register(kind, &[]).select(selection);
        out.declaration(&Declaration::Input(Varying { operand, interpolation: None, name: None, generated: false }));
    }
    for (id, element) in interface.elements.enumerate() {
        let kind = input_file(element, interface.stage, function);
        let mut lanes = usage.reads(kind, element.register) & element.mask;
        let is_per_sample = element.system_value == SystemValue::SampleIndex
            || matches!(element.interpolation, Interpolation::LinearSample | Interpolation::NoPerspectiveSample);
        // Only its declaration says that the shader runs for each sample, so it stays even if it is not read.
        if lanes.is_empty() && interface.state.per_sample && is_per_sample && element.io == Io::Input {
            lanes = element.used & element.mask;
        }
        usage.elements[id] |= lanes;
        if kind.is_numbered() && !lanes.is_empty() {
            let operand = match interface.vertices(element.io) {
                Some(vertices) => Operand::register(kind, &[vertices, element.register]),
                None => Operand::register(kind, &[element.register]),
            };
            let mut input = varying(interface, element, operand.select(Selection::Mask(lanes)));
            input.interpolation = (interface.stage == Stage::Pixel).then_some(match element.interpolation {
                Interpolation::Undefined if element.ty().scalar.is_int() => Interpolation::Constant,
                Interpolation::Undefined => Interpolation::Linear,
                interpolation => interpolation,
            });
            out.declaration(&Declaration::Input(input));
        }
    }
}

pub(super) fn outputs(out: &mut Encoder, interface: &Interface, io: Io, stream: u8) {
    for (_, element) in interface.signature(io).filter(|(_, it)| it.stream == stream && !it.used.is_empty()) {
        let operand = match output_file(element, interface.stage) {
            Kind::Output => Operand::register(Kind::Output, &[element.register]).select(Selection::Mask(element.used)),
            Kind::OutputCoverage => Operand::register(Kind::OutputCoverage, &[]),
            kind => Operand::register(kind, &[]).select(Selection::Scalar),
        };
        out.declaration(&Declaration::Output(varying(interface, element, operand)));
    }
}

fn varying(interface: &Interface, element: &Element, operand: Operand) -> Varying {
    use SystemValue::*;
    let (value, stage) = (element.system_value, interface.stage);
    let is_generated = matches!(value, VertexId | InstanceId | PrimitiveId | IsFrontFace | SampleIndex);
    // A stage declares a system value as such only if the pipeline gives or takes it there.
    let is_named = match (stage, element.io) {
        (_, Io::Patch) => element.is_tess_factor(),
        (Stage::Hull, _) | (Stage::Domain, Io::Input) => false,
        (Stage::Vertex, Io::Input) => matches!(value, VertexId | InstanceId),
        (Stage::Pixel, Io::Input) | (Stage::Geometry, Io::Output) => !matches!(value, VertexId | InstanceId),
        _ => !is_generated,
    };
    let is_edge = matches!(value, QuadEdgeTessFactor | QuadInsideTessFactor | TriEdgeTessFactor);
    let names_it =
        |name: &SystemName| name.system_value().0 == value && (!is_edge || name.system_value().1 == element.index);
    let name = if is_named && value != None { SystemName::ALL.iter().copied().find(names_it) } else { Option::None };
    let operand = operand.with_precision(element.precision);
    Varying { operand, interpolation: Option::None, name, generated: is_generated && name.is_some() }
}
