//! The declarations of inputs and outputs.

use dxshade_base::d3d::{Interpolation, Stage, SystemValue, TessDomain};
use dxshade_base::{Mask, Result};

use super::registers::{Access, Register, access};
use super::{Validator, ensure, errors, rule, within};
use crate::opcode::{V4_0, V4_1};
use crate::{Kind, Opcode, Operand, Selection, SystemName, Varying};

const VARYING_REGISTERS: u32 = 32;
/// Between the input assembler, the vertex shader and the geometry shader of Direct3D 10.0.
const EARLY_VARYING_REGISTERS: u32 = 16;
const RENDER_TARGETS: u32 = 8;
const DISTANCES: u32 = 8;

impl Validator<'_> {
    pub(super) fn varying(&mut self, varying: &Varying, wanted: Access) -> Result<()> {
        let operand = &varying.operand;
        let register = Register::of(operand);
        let is_output = wanted == Access::Output;
        let role = if is_output { "an output" } else { "an input" };
        ensure(access(register.kind) == wanted, || errors::wrong_kind(register, role))?;
        ensure(self.phase != Some(Opcode::HsDecls), || errors::outside("a phase"))?;
        self.declared_operand(operand)?;
        self.interpolation(varying, register)?;
        if let Some(name) = varying.name {
            self.system_value(name, varying, is_output)?;
        }
        if matches!(register.kind, Kind::Depth | Kind::DepthGreaterEqual | Kind::DepthLessEqual) {
            ensure(!self.registers.writes_depth, || errors::repeated(&"a depth output"))?;
            self.registers.writes_depth = true;
        }
        self.conservative_depth(varying, register)?;

        let lanes = if register.kind.is_numbered() || !operand.mask().is_empty() { operand.mask() } else { Mask::X };
        let stream = self.declared.stream.filter(|_| is_output).unwrap_or(0);
        let declared = &mut self.registers.lanes.entry(register).or_default()[stream as usize];
        ensure((*declared & lanes).is_empty(), || errors::overlap(register))?;
        *declared |= lanes;
        if let Some(fault) = self.signatures.require(varying, self.phase, stream)? {
            self.registers.unlisted.insert(register, self.current.locate(fault));
        }
        Ok(())
    }

    pub(super) fn index_range(&mut self, first: &Operand, count: u32) -> Result<()> {
        let register = Register::of(first);
        let is_varying = register.kind.is_numbered() && matches!(access(register.kind), Access::Input | Access::Output);
        ensure(is_varying, || errors::wrong_kind(register, "part of an index range"))?;
        self.declared_operand(first)?;
        within("the number of registers", count, 1, self.register_count(register.kind) - register.number)?;
        // Each stream declares its own ranges.
        let may_repeat = self.declared.stream.is_some();
        for number in register.number..register.number + count {
            let register = Register { number, ..register };
            let covered = self.registers.indexable.entry(register).or_default();
            ensure((*covered & first.mask()).is_empty() || may_repeat, || errors::overlap(register))?;
            *covered |= first.mask();
            self.registers.unlisted.remove(&register);
        }
        Ok(())
    }

    fn register_count(&self, kind: Kind) -> u32 {
        match (self.program.stage, kind) {
            (Stage::Pixel, Kind::Output) => RENDER_TARGETS,
            (Stage::Vertex, _) | (Stage::Geometry, Kind::Input) if self.program.model == V4_0 => {
                EARLY_VARYING_REGISTERS
            }
            _ => VARYING_REGISTERS,
        }
    }

    fn declared_operand(&mut self, operand: &Operand) -> Result<()> {
        let register = Register::of(operand);
        self.shape(operand)?;
        self.precision(operand)?;
        ensure(!operand.has_modifier(), || errors::wrong_modifier(register, "a sign"))?;
        let has_mask = match operand.selection() {
            Selection::Mask(mask) => !mask.is_empty(),
            Selection::None | Selection::Scalar => !register.kind.is_numbered(),
            Selection::Swizzle(_) | Selection::Lane(_) => false,
        };
        ensure(has_mask, || errors::wrong_lanes(register, "a mask"))?;
        within("the register", register.number, 0, self.register_count(register.kind) - 1)?;
        match (operand.indices(), self.vertices(register.kind)) {
            (&[count, _], Some(vertices)) => within("the number of vertices", count, vertices, vertices),
            (&[count, _], None) => self.registers.require_vertices(count),
            _ => Ok(()),
        }
    }

    /// The extent of the first index of a two-dimensional input.
    pub(super) fn vertices(&self, kind: Kind) -> Option<u32> {
        if kind == Kind::OutputControlPoint { self.declared.output_points } else { self.declared.input_vertices }
    }

    /// Inputs are declared first, so all is known of them at the depth's declaration.
    fn conservative_depth(&mut self, varying: &Varying, register: Register) -> Result<()> {
        let phase = &mut self.registers;
        phase.reads_centre |=
            varying.name == Some(SystemName::Position) && varying.interpolation == Some(Interpolation::NoPerspective);
        phase.is_per_sample |= varying.name == Some(SystemName::SampleIndex)
            || matches!(varying.interpolation, Some(Interpolation::LinearSample | Interpolation::NoPerspectiveSample));
        let is_conservative = matches!(register.kind, Kind::DepthGreaterEqual | Kind::DepthLessEqual);
        let fits = !is_conservative || !phase.reads_centre || phase.is_per_sample;
        rule(fits, "with a conservative depth, the position is read at the centroid or at each sample")
    }

    fn interpolation(&mut self, varying: &Varying, register: Register) -> Result<()> {
        let is_interpolated = self.program.stage == Stage::Pixel && register.kind == Kind::Input;
        let Some(mode) = varying.interpolation else {
            return rule(!is_interpolated, "a pixel shader declares its v registers with dcl_input_ps");
        };
        ensure(is_interpolated, || errors::wrong_kind(register, "interpolated"))?;
        if mode == Interpolation::Undefined {
            return rule(varying.generated, "an input needs an interpolation mode");
        }
        if matches!(mode, Interpolation::LinearSample | Interpolation::NoPerspectiveSample) {
            self.require_model("interpolation at a sample", V4_1)?;
        }
        // Generated values are never interpolated, and may fill up any register.
        let agrees = varying.generated || *self.registers.interpolations.entry(register.number).or_insert(mode) == mode;
        rule(agrees, "all lanes of a register have one interpolation mode")
    }

    fn system_value(&mut self, name: SystemName, varying: &Varying, is_output: bool) -> Result<()> {
        use SystemValue::*;
        let (stage, lanes) = (self.program.stage, varying.operand.mask());
        let is_patch_constant = varying.operand.kind() == Kind::PatchConstant || is_output && stage == Stage::Hull;
        let has_domain = |domain| is_patch_constant && self.declared.domain == Some(domain);
        let is_pixel_input = stage == Stage::Pixel && !is_output;
        let (value, _) = name.system_value();
        let (may_stand_here, is_generated) = match value {
            Position | ClipDistance | CullDistance | RenderTargetArrayIndex | ViewportArrayIndex => {
                (if is_output { stage != Stage::Pixel } else { stage != Stage::Vertex }, false)
            }
            VertexId | InstanceId => (stage == Stage::Vertex && !is_output, true),
            PrimitiveId | IsFrontFace => (is_pixel_input || stage == Stage::Geometry && is_output, true),
            SampleIndex => (is_pixel_input && self.program.model >= V4_1, true),
            QuadEdgeTessFactor | QuadInsideTessFactor => (has_domain(TessDomain::Quad), false),
            TriEdgeTessFactor | TriInsideTessFactor => (has_domain(TessDomain::Triangle), false),
            LineDetailTessFactor | LineDensityTessFactor => (has_domain(TessDomain::Isoline), false),
            _ => (false, false),
        };
        let is_right = may_stand_here && is_generated == varying.generated && varying.operand.kind().is_numbered();
        ensure(is_right, || errors::wrong_system_value(name))?;
        match value {
            Position => Ok(()),
            ClipDistance | CullDistance => {
                let stream = self.declared.stream.unwrap_or(0) as usize;
                let phase = &mut self.registers;
                let count = if is_output { &mut phase.output_distances[stream] } else { &mut phase.input_distances };
                *count += u32::from(lanes.count());
                within("the number of clip and cull distances", *count, 0, DISTANCES)
            }
            _ => ensure(lanes.count() == 1, || errors::wrong_lanes(Register::of(&varying.operand), "one lane")),
        }
    }
}
