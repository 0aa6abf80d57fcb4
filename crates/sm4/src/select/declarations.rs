//! The declarations of a stage's state, its inputs and outputs, and its memory, in FXC's order.

use dxshade_base::d3d::{Interpolation, MinPrecision, Stage, SystemValue};
use dxshade_base::{Mask, Result};
use dxshade_ir::{Builtin, Element, Function, Interface, Io, Module, Op as Ir};

use super::emit::Usage;
use super::registers::{BUILTINS, Tables, file_of};
use crate::opcode::V5_0;
use crate::{Declaration, Encoder, GlobalFlags, Instruction, Kind, Opcode, Operand, Selection, SystemName, Varying};

/// The `D3DCOMPILE_*` bits that show in the code.
const SKIP_OPTIMIZATION: u32 = 1 << 2;
const IEEE_STRICTNESS: u32 = 1 << 13;
const ALL_RESOURCES_BOUND: u32 = 1 << 21;

/// Whether a hull shader's control points are its inputs, so that it needs no phase to make them.
pub(super) fn passes_control_points_through(module: &Module) -> bool {
    let interface = &module.interface;
    let state = &module.interface.state;
    if interface.stage != Stage::Hull {
        return false;
    }
    let Some(main) = module.function(Function::Main) else { return true };
    let mut copied = 0;
    let only_copies =
        module.code().iter().take(module[main].next_marker().0 as usize).skip(main.0 as usize + 1).all(|inst| {
            let source = &module[inst.operand(0)];
            match inst.op {
                Ir::Builtin => inst.builtin() == Builtin::ControlPointId,
                Ir::Input => source.op == Ir::Builtin,
                Ir::Output if source.op == Ir::Input => {
                    let [from, to] = [source, inst].map(|inst| &interface.elements[inst.element()]);
                    copied += 1;
                    (from.register, from.mask, from.mask) == (to.register, to.mask, to.used)
                }
                op => op == Ir::Return,
            }
        });
    let counts = [Io::Input, Io::Output].map(|io| interface.signature(io).count());
    only_copies
        && (counts == [copied; 2] && state.input_control_points == state.output_control_points || counts[1] == 0)
}

fn marker(out: &mut Encoder, opcode: Opcode) -> Result<()> {
    let mut instruction = Instruction::default();
    instruction.reset(opcode);
    out.instruction(&instruction)
}

fn declare(out: &mut Encoder, declarations: impl IntoIterator<Item = Option<Declaration<'static>>>) {
    declarations.into_iter().flatten().for_each(|declaration| out.declaration(&declaration));
}

/// What comes before the resources. `compile_flags` are the `D3DCOMPILE_*` bits.
pub(super) fn globals(
    out: &mut Encoder,
    module: &Module,
    usage: &Usage,
    tables: &Tables,
    compile_flags: u32,
) -> Result<()> {
    let Interface { stage, model, state, .. } = &module.interface;
    let input_points = Some(Declaration::InputControlPoints(state.input_control_points));
    let domain = state.domain;
    if *stage == Stage::Hull {
        marker(out, Opcode::HsDecls)?;
        declare(
            out,
            [
                input_points,
                Some(Declaration::OutputControlPoints(state.output_control_points)),
                domain.map(Declaration::TessDomain),
                state.partitioning.map(Declaration::TessPartitioning),
                state.tess_primitive.map(Declaration::TessPrimitive),
                state.max_tess_factor.map(Declaration::MaxTessFactor),
            ],
        );
    } else if *stage == Stage::Domain {
        declare(out, [input_points, domain.map(Declaration::TessDomain)]);
    }

    let has_buffers = module.interface.resources.iter().any(|it| it.is_raw_or_structured() && !it.usage.is_empty());
    let mut flags = usage.flags;
    flags.set(GlobalFlags::REFACTORING_ALLOWED, compile_flags & IEEE_STRICTNESS == 0);
    flags.set(GlobalFlags::EARLY_DEPTH_STENCIL, state.early_depth_stencil);
    flags.set(GlobalFlags::RAW_AND_STRUCTURED_BUFFERS, has_buffers && *model < V5_0 && *stage != Stage::Compute);
    flags.set(GlobalFlags::SKIP_OPTIMIZATION, compile_flags & SKIP_OPTIMIZATION != 0 && *model >= V5_0);
    let has_minimum_precision = module.interface.elements.iter().any(|it| it.precision != MinPrecision::Full);
    flags.set(
        GlobalFlags::MINIMUM_PRECISION,
        has_minimum_precision || usage.flags.contains(GlobalFlags::MINIMUM_PRECISION),
    );
    flags.set(GlobalFlags::ALL_RESOURCES_BOUND, compile_flags & ALL_RESOURCES_BOUND != 0 && *model > V5_0);
    // The first drivers do not know this declaration, so 4.0 has it only for a reason.
    let is_implied =
        *model == crate::opcode::V4_0 && *stage != Stage::Compute && flags == GlobalFlags::REFACTORING_ALLOWED;
    declare(out, [(!flags.is_empty() && !is_implied).then_some(Declaration::GlobalFlags(flags))]);
    if !tables.rows.is_empty() {
        out.declaration(&Declaration::ImmediateConstants(tables.rows.as_flattened()));
    }
    Ok(())
}

/// All that belongs to one function. In a hull shader, that starts with the opcode of its phase.
pub(super) fn phase(
    out: &mut Encoder,
    module: &Module,
    (function, opcode): (Function, Opcode),
    usage: &mut Usage,
    temps: u32,
) -> Result<()> {
    let interface = &module.interface;
    let (stage, state) = (interface.stage, &interface.state);
    if stage == Stage::Hull {
        marker(out, opcode)?;
    }
    inputs(out, interface, function, usage);
    let written = if function == Function::Patch { Io::Patch } else { Io::Output };
    if stage != Stage::Geometry {
        outputs(out, interface, written, 0);
    }

    declare(out, [(temps != 0).then_some(Declaration::Temps(temps))]);
    for (register, array) in (0..).zip(usage.arrays.iter().map(|&id| &module.variables[id])) {
        out.declaration(&Declaration::IndexableTemp { register, length: array.length, lanes: 4 });
    }
    for (register, shared) in (0..).zip(usage.shared.iter().map(|&id| &module.variables[id])) {
        let bytes = shared.length.saturating_mul(shared.element.bits() / 8);
        out.declaration(&match shared.stride {
            0 => Declaration::SharedRaw { register, bytes },
            stride => Declaration::SharedStructured { register, stride, count: bytes / stride },
        });
    }
    match stage {
        Stage::Compute => out.declaration(&Declaration::ThreadGroup(state.thread_group)),
        Stage::Geometry => geometry(out, module),
        _ => {}
    }
    Ok(())
}

fn geometry(out: &mut Encoder, module: &Module) {
    let interface = &module.interface;
    let state = &module.interface.state;
    declare(
        out,
        [
            (state.instances != 0).then_some(Declaration::GsInstances(state.instances)),
            state.input_primitive.map(Declaration::InputPrimitive),
        ],
    );
    let emitted = module.code().iter().filter(|inst| matches!(inst.op, Ir::Emit | Ir::Cut)).map(|inst| inst.aux);
    let outputs_of = interface.signature(Io::Output).filter(|(_, element)| !element.dropped);
    let streams = outputs_of.map(|(_, element)| element.stream).chain(emitted);
    let streams = streams.fold(Mask::NONE, |streams, stream| streams | Mask::lane(stream & 3));
    for stream in if streams.is_empty() { Mask::X } else { streams }.lanes() {
        declare(
            out,
            [
                (interface.model >= V5_0).then_some(Declaration::Stream(stream.into())),
                state.output_topology.map(Declaration::OutputTopology),
            ],
        );
        outputs(out, interface, Io::Output, stream);
    }
    out.declaration(&Declaration::MaxOutputVertices(state.max_output_vertices));
}

fn inputs(out: &mut Encoder, interface: &Interface, function: Function, usage: &mut Usage) {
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
        let kind = file_of(element, interface.stage, function, false);
        let mut lanes = usage.reads(kind, element.register) & element.mask;
        let is_per_sample = element.system_value == SystemValue::SampleIndex
            || matches!(element.interpolation, Interpolation::LinearSample | Interpolation::NoPerspectiveSample);
        if lanes.is_empty() && interface.state.per_sample && is_per_sample && element.io == Io::Input {
            lanes = element.used & element.mask;
        }
        usage.elements[id] |= lanes;
        if kind.is_numbered() && !lanes.is_empty() {
            let indices = [interface.vertices(element.io).unwrap_or(0), element.register];
            let operand = Operand::register(kind, &indices[usize::from(interface.vertices(element.io).is_none())..]);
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

fn outputs(out: &mut Encoder, interface: &Interface, io: Io, stream: u8) {
    for (_, element) in interface.signature(io).filter(|(_, it)| it.stream == stream && !it.used.is_empty()) {
        let operand = match file_of(element, interface.stage, Function::Main, true) {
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
    let name = SystemName::ALL.iter().copied().skip(1).filter(|_| is_named && value != None).find(names_it);
    let operand = operand.with_precision(element.precision);
    Varying { operand, interpolation: Option::None, name, generated: is_generated && name.is_some() }
}
