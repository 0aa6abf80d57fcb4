//! What the STAT and SFI0 chunks say of a program, worked out from its code.
//!
//! FXC counts before its last rewrites, so a few of its counts cannot be recovered from the code that it wrote: a `ne`
//! is a conversion to it if the source had a cast to `bool`. The counts that a runtime acts on are exact.

use std::collections::BTreeSet;

use dxshade_base::Result;
use dxshade_base::d3d::{Interpolation, Primitive, Stage, SystemValue};
use dxshade_container::rdef::{Binding, BindingKind};
use dxshade_container::signature::Element;
use dxshade_container::{Features, Statistics};

use crate::{
    Declaration, Flags, GlobalFlags, Instruction, Kind, Opcode, Program, Role, SystemName, Type, UavFlags, Varying,
};

/// Those of Direct3D 11.0, and of 11.1.
const BASIC_UAV_SLOTS: u32 = 8;
pub(crate) const UAV_SLOTS: u32 = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub statistics: Statistics,
    pub features: Features,
    /// It has `printf`, `errorf` or `abort`, so its container takes the debug form of the checksum.
    pub needs_debug_layer: bool,
}

/// Two features do not show in the code, so this also takes the `bindings` of the RDEF chunk, which say how many
/// channels a typed UAV has, and the elements of the input signature. Either may be empty.
pub fn summarize(program: &Program<'_>, bindings: &[Binding<'_>], inputs: &[Element<'_>]) -> Result<Summary> {
    let is_wide = |binding: &&Binding<'_>| binding.kind == BindingKind::RwTyped && binding.components > 1;
    let ids = |binding: &Binding<'_>| {
        (binding.id..=u32::MAX).take(if program.has_ranges() { 1 } else { binding.count.min(UAV_SLOTS) as usize })
    };
    let wide_uavs = bindings.iter().filter(is_wide).flat_map(ids).collect();
    let mut counter = Counter { program, summary: Summary::default(), wide_uavs, phase_declarations: 0 };
    let takes_layer = inputs.iter().any(|input| picks_layer(input.system_value));
    counter.require(Features::VIEWPORT_AND_LAYER_FROM_ANY_STAGE, takes_layer && program.stage != Stage::Pixel);

    let mut instruction = Instruction::default();
    for encoded in program.instructions() {
        let encoded = encoded?;
        if encoded.is_declaration() {
            counter.declaration(&encoded.declaration(program)?);
        } else {
            encoded.decode(&mut instruction)?;
            counter.instruction(&instruction);
        }
    }
    Ok(counter.summary)
}

struct Counter<'a> {
    program: &'a Program<'a>,
    summary: Summary,
    /// The typed UAVs that are known to have more than one channel.
    wide_uavs: BTreeSet<u32>,
    /// Of a hull shader's phases, FXC gives the one with the most declarations.
    phase_declarations: u32,
}

fn picks_layer(value: SystemValue) -> bool {
    matches!(value, SystemValue::RenderTargetArrayIndex | SystemValue::ViewportArrayIndex)
}

impl Counter<'_> {
    fn require(&mut self, feature: Features, condition: bool) {
        if condition {
            self.summary.features |= feature;
        }
    }

    fn declaration(&mut self, declaration: &Declaration<'_>) {
        use Declaration as D;
        let stage = self.program.stage;
        let counts = &mut self.summary.statistics;
        match *declaration {
            D::GlobalFlags(flags) => {
                for (flag, feature) in [
                    (GlobalFlags::DOUBLES, Features::DOUBLES),
                    (GlobalFlags::RAW_AND_STRUCTURED_BUFFERS, Features::RAW_AND_STRUCTURED_BUFFERS),
                    (GlobalFlags::MINIMUM_PRECISION, Features::MINIMUM_PRECISION),
                    (GlobalFlags::DOUBLE_EXTENSIONS, Features::DOUBLE_EXTENSIONS),
                    (GlobalFlags::SHADER_EXTENSIONS, Features::SHADER_EXTENSIONS),
                ] {
                    self.require(feature, flags.contains(flag));
                }
            }
            D::Temps(count) => counts.temp_registers = counts.temp_registers.max(count),
            D::IndexableTemp { length, .. } => {
                counts.temp_array_registers = counts.temp_array_registers.saturating_add(length);
            }
            D::ImmediateConstants(tokens) => counts.defines += tokens.len() as u32 / 4,
            D::Input(varying) | D::Output(varying) => self.varying(&varying),
            D::View(view) if view.uav => {
                self.require(Features::UAVS_AT_EVERY_STAGE, !matches!(stage, Stage::Pixel | Stage::Compute));
                self.require(Features::UAVS_64, view.range.id >= BASIC_UAV_SLOTS);
                self.require(Features::RASTERIZER_ORDERED_VIEWS, view.flags.contains(UavFlags::RASTERIZER_ORDERED));
            }
            D::InputPrimitive(primitive) => counts.input_primitive = primitive.number(),
            D::OutputTopology(topology) => counts.output_topology = topology as u32,
            D::MaxOutputVertices(count) => counts.max_output_vertices = count,
            D::GsInstances(count) => counts.geometry_instances = count,
            D::InputControlPoints(count) if stage == Stage::Hull => {
                counts.input_primitive = Primitive::Patch(count as u8).number();
            }
            D::InputControlPoints(count) | D::OutputControlPoints(count) => counts.control_points = count,
            D::TessDomain(domain) => counts.tessellator_domain = domain as u32,
            D::TessPartitioning(partitioning) => counts.tessellator_partitioning = partitioning as u32,
            D::TessPrimitive(primitive) => counts.tessellator_primitive = primitive as u32,
            D::Message(_) => {
                counts.instructions += 1;
                self.summary.needs_debug_layer = true;
            }
            _ => {}
        }
    }

    fn varying(&mut self, varying: &Varying) {
        let kind = varying.operand.kind();
        let counts = &mut self.summary.statistics;
        self.phase_declarations += 1;
        counts.declarations = counts.declarations.max(self.phase_declarations);
        if matches!(varying.interpolation, Some(Interpolation::LinearSample | Interpolation::NoPerspectiveSample))
            || varying.name == Some(SystemName::SampleIndex)
        {
            counts.sample_frequency = 1;
        }
        let picks_layer = varying.name.is_some_and(|name| picks_layer(name.system_value().0));
        let is_early = matches!(self.program.stage, Stage::Vertex | Stage::Domain);
        self.require(Features::VIEWPORT_AND_LAYER_FROM_ANY_STAGE, picks_layer && is_early && kind == Kind::Output);
        self.require(Features::STENCIL_REF, kind == Kind::StencilRef);
        self.require(Features::INNER_COVERAGE, kind == Kind::InnerCoverage);
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let opcode = instruction.opcode;
        let counts = &mut self.summary.statistics;
        if opcode.is(Flags::PHASE) {
            self.phase_declarations = 0;
        } else if !matches!(opcode, Opcode::Label | Opcode::Abort) {
            counts.instructions += 1;
        }
        if let Some(count) = category(counts, instruction) {
            *count += 1;
        }
        self.summary.needs_debug_layer |= opcode == Opcode::Abort;
        self.require(Features::TILED_RESOURCES, opcode.is(Flags::STATUS));
        if opcode.without_status() == Opcode::LdUavTyped
            && let [_, view] = instruction.sources()
        {
            let takes_later_lanes = view.swizzle().reads(instruction[0].mask()).end() > 1;
            let is_wide = takes_later_lanes || self.wide_uavs.contains(&view.values[0]);
            self.require(Features::TYPED_UAV_LOAD_FORMATS, is_wide);
        }
    }
}

/// The count, if any, to which an instruction adds besides that of all instructions.
fn category<'a>(counts: &'a mut Statistics, instruction: &Instruction) -> Option<&'a mut u32> {
    use Opcode::*;
    let opcode = instruction.opcode.without_status();
    let row = instruction.opcode.row();
    let has = |kind| instruction.operands().iter().any(|operand| operand.kind() == kind);
    Some(match opcode {
        Mov | DMov if has(Kind::IndexableTemp) => &mut counts.array_instructions,
        Mov if instruction[1].negate() && !instruction.saturate() => &mut counts.float_instructions,
        Mov => &mut counts.mov_instructions,
        Ne if instruction.sources().iter().any(|source| source.kind().is_immediate() && source.values == [0; 4]) => {
            &mut counts.conversion_instructions
        }
        MovC => &mut counts.movc_instructions,
        FtoI | FtoU | ItoF | UtoF | DtoF | FtoD | DtoI | DtoU | ItoD | UtoD => &mut counts.conversion_instructions,
        Break | Continue | Call | Else | Ret => &mut counts.static_flow_control,
        If | Switch if has(Kind::ConstantBuffer) || has(Kind::ImmediateConstantBuffer) => {
            &mut counts.static_flow_control
        }
        If | Switch | BreakC | ContinueC | CallC | RetC => &mut counts.dynamic_flow_control,
        Cut | CutStream => &mut counts.cut_instructions,
        Emit | EmitStream | EmitThenCut | EmitThenCutStream => &mut counts.emit_instructions,
        Sample => &mut counts.texture_samples,
        SampleC | SampleCLz => &mut counts.texture_comparisons,
        SampleB => &mut counts.texture_biased_samples,
        SampleD => &mut counts.texture_gradient_samples,
        Gather4C | Gather4PoC if opcode == instruction.opcode => return None,
        Rcp | EvalCentroid | EvalSampleIndex | EvalSnapped => return None,
        Gather4 | Gather4C | Gather4Po | Gather4PoC => &mut counts.gather_instructions,
        Lod => &mut counts.lod_instructions,
        Sync => &mut counts.barrier_instructions,
        SampleL | Ld | LdMs | LdUavTyped | LdRaw | LdStructured if !has(Kind::Shared) => &mut counts.texture_loads,
        StoreUavTyped | StoreRaw | StoreStructured if !has(Kind::Shared) => &mut counts.store_instructions,
        _ if opcode.is(Flags::ATOMIC) => &mut counts.atomic_instructions,
        And | Or | Xor | Not | UDiv | UMul | UMad | ULt | UGe | UMax | UMin | UShr => &mut counts.uint_instructions,
        IAdd | IEq | IGe | ILt | IMad | IMax | IMin | IMul | INe | INeg | IShl | IShr => &mut counts.int_instructions,
        _ if row.position(Role::Resource).is_none() && row.operands.last()?.ty == Type::Float => {
            &mut counts.float_instructions
        }
        _ => return None,
    })
}
