//! The declarations of a stage's state and of its memory, and the order of all declarations, which is FXC's.

use dxshade_base::d3d::{MinPrecision, Stage};
use dxshade_base::{Mask, Result};
use dxshade_ir::{Builtin, Function, Interface, Io, Module, Op as Ir, Value};

use super::tables::Tables;
use super::usage::Usage;
use super::varyings::{inputs, outputs};
use crate::opcode::{V4_0, V5_0};
use crate::{Declaration, Encoder, GlobalFlags, Instruction, Opcode};

/// The `D3DCOMPILE_*` bits that show in the code.
const SKIP_OPTIMIZATION: u32 = 1 << 2;
const IEEE_STRICTNESS: u32 = 1 << 13;
const ALL_RESOURCES_BOUND: u32 = 1 << 21;

/// Whether a hull shader's control points are its inputs, so that it needs no phase to make them.
pub(super) fn passes_control_points_through(module: &Module) -> bool {
    let interface = &module.interface;
    if interface.stage != Stage::Hull {
        return false;
    }
    let Some(main) = module.function(Function::Main) else { return true };
    let [inputs, outputs] = [Io::Input, Io::Output].map(|io| interface.signature(io).count());
    let keeps_count = interface.state.input_control_points == interface.state.output_control_points;
    copied_elements(module, main)
        .is_some_and(|copied| outputs == 0 || keeps_count && inputs == copied && outputs == copied)
}

/// How many inputs a function copies whole to the same lanes of an output. `None` if it does anything else.
fn copied_elements(module: &Module, function: Value) -> Option<usize> {
    let mut copied = 0;
    for inst in (function.0 + 1..module[function].next_marker().0).map(|value| &module[Value(value)]) {
        let source = &module[inst.operand(0)];
        let is_copying = match inst.op {
            Ir::Builtin => inst.builtin() == Builtin::ControlPointId,
            Ir::Input => source.op == Ir::Builtin,
            Ir::Output if source.op == Ir::Input => {
                let [from, to] = [source, inst].map(|inst| &module.interface.elements[inst.element()]);
                copied += 1;
                (from.register, from.mask) == (to.register, to.mask) && to.used == to.mask
            }
            op => op == Ir::Return,
        };
        if !is_copying {
            return None;
        }
    }
    Some(copied)
}

fn marker(out: &mut Encoder, opcode: Opcode) -> Result<()> {
    let mut instruction = Instruction::default();
    instruction.reset(opcode);
    out.instruction(&instruction)
}

fn declare(out: &mut Encoder, declaration: Option<Declaration<'_>>) {
    if let Some(declaration) = declaration {
        out.declaration(&declaration);
    }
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
    if *stage == Stage::Hull {
        marker(out, Opcode::HsDecls)?;
        out.declaration(&Declaration::InputControlPoints(state.input_control_points));
        out.declaration(&Declaration::OutputControlPoints(state.output_control_points));
        declare(out, state.domain.map(Declaration::TessDomain));
        declare(out, state.partitioning.map(Declaration::TessPartitioning));
        declare(out, state.tess_primitive.map(Declaration::TessPrimitive));
        declare(out, state.max_tess_factor.map(Declaration::MaxTessFactor));
    } else if *stage == Stage::Domain {
        out.declaration(&Declaration::InputControlPoints(state.input_control_points));
        declare(out, state.domain.map(Declaration::TessDomain));
    }

    let flags = usage.flags | global_flags(&module.interface, compile_flags);
    // The first drivers do not know this declaration, so 4.0 has it only for a reason.
    let is_implied = *model == V4_0 && *stage != Stage::Compute && flags == GlobalFlags::REFACTORING_ALLOWED;
    if !flags.is_empty() && !is_implied {
        out.declaration(&Declaration::GlobalFlags(flags));
    }
    if !tables.rows.is_empty() {
        out.declaration(&Declaration::ImmediateConstants(tables.rows.as_flattened()));
    }
    Ok(())
}

/// Those that do not follow from the instructions.
fn global_flags(interface: &Interface, compile_flags: u32) -> GlobalFlags {
    let (stage, model) = (interface.stage, interface.model);
    let has_buffers = interface.resources.iter().any(|it| it.is_raw_or_structured() && !it.usage.is_empty());
    let has_minimum_precision = interface.elements.iter().any(|it| it.precision != MinPrecision::Full);
    let mut flags = GlobalFlags::empty();
    flags.set(GlobalFlags::REFACTORING_ALLOWED, compile_flags & IEEE_STRICTNESS == 0);
    flags.set(GlobalFlags::EARLY_DEPTH_STENCIL, interface.state.early_depth_stencil);
    flags.set(GlobalFlags::RAW_AND_STRUCTURED_BUFFERS, has_buffers && model < V5_0 && stage != Stage::Compute);
    flags.set(GlobalFlags::SKIP_OPTIMIZATION, compile_flags & SKIP_OPTIMIZATION != 0 && model >= V5_0);
    flags.set(GlobalFlags::MINIMUM_PRECISION, has_minimum_precision);
    flags.set(GlobalFlags::ALL_RESOURCES_BOUND, compile_flags & ALL_RESOURCES_BOUND != 0 && model > V5_0);
    flags
}

/// All that belongs to one function. In a hull shader, that starts with the opcode of its phase.
pub(super) fn phase(
    out: &mut Encoder,
    module: &Module,
    function: Function,
    usage: &mut Usage,
    temps: u32,
) -> Result<()> {
    let interface = &module.interface;
    let (stage, state) = (interface.stage, &interface.state);
    if stage == Stage::Hull {
        marker(out, if function == Function::Patch { Opcode::HsForkPhase } else { Opcode::HsControlPointPhase })?;
    }
    inputs(out, interface, function, usage);
    let written = if function == Function::Patch { Io::Patch } else { Io::Output };
    if stage != Stage::Geometry {
        outputs(out, interface, written, 0);
    }

    declare(out, (temps != 0).then_some(Declaration::Temps(temps)));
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
    declare(out, (state.instances != 0).then_some(Declaration::GsInstances(state.instances)));
    declare(out, state.input_primitive.map(Declaration::InputPrimitive));
    let emitted = module.code().iter().filter(|inst| matches!(inst.op, Ir::Emit | Ir::Cut)).map(|inst| inst.aux);
    let outputs_of = interface.signature(Io::Output).filter(|(_, element)| !element.dropped);
    let streams = outputs_of.map(|(_, element)| element.stream).chain(emitted);
    let streams = streams.fold(Mask::NONE, |streams, stream| streams | Mask::lane(stream & 3));
    let streams = if streams.is_empty() { Mask::X } else { streams };
    for stream in streams.lanes() {
        declare(out, (interface.model >= V5_0).then_some(Declaration::Stream(stream.into())));
        declare(out, state.output_topology.map(Declaration::OutputTopology));
        outputs(out, interface, Io::Output, stream);
    }
    out.declaration(&Declaration::MaxOutputVertices(state.max_output_vertices));
}
