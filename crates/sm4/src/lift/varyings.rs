//! Inputs and outputs.
//!
//! Outputs are registers like any other, stored when the shader returns or emits. A dynamic index into inputs or
//! outputs chooses among the few registers of its range, which is also what a driver would make of an array.

use dxshade_base::d3d::{Interpolation, Stage};
use dxshade_base::{Mask, Result};
use dxshade_ir::{Builtin, Element, Io, Lane, Op, Reg, Scalar, Value};

use super::signatures::{REGISTERS, STREAMS, in_range, lone_output_slot, output_slot};
use super::{Lift, errors};
use crate::{Instruction, Kind, Opcode, Operand};

/// Where an input operand reads, but for its register.
#[derive(Clone, Copy)]
struct Reading {
    io: Io,
    needed: Mask,
    /// `input`, or one of the `input_at` operations.
    op: Op,
    /// That operation's operand: the vertex, the sample or the offset.
    place: Value,
}

impl Lift<'_> {
    pub(super) fn read_inputs(&mut self) {
        if !matches!(self.program.stage, Stage::Vertex | Stage::Pixel) {
            return;
        }
        self.inputs = self.b.new_registers(REGISTERS);
        self.input_count = REGISTERS;
        for id in self.b.interface.elements.indices() {
            let Element { io, register, mask, used, .. } = self.b.interface.elements[id];
            if io == Io::Input && !used.is_empty() {
                let input = self.b.input(id, Value::NONE);
                self.b.write(Reg(self.inputs.0 + register), mask, input);
            }
        }
    }

    /// The lanes of an input register, read with `op`. Only those in `needed` are meaningful.
    pub(super) fn input_lanes(
        &mut self,
        instruction: &Instruction,
        operand: &Operand,
        needed: Mask,
        op: Op,
        place: Value,
    ) -> Result<[Lane; 4]> {
        let kind = operand.kind();
        let io = match kind {
            // Without a control point phase, the outputs are the inputs.
            Kind::OutputControlPoint if self.declared.outputs == Io::Patch && !self.makes_control_points => Io::Input,
            Kind::OutputControlPoint if self.declared.outputs == Io::Patch => Io::Output,
            Kind::Input | Kind::InputControlPoint => Io::Input,
            Kind::PatchConstant if self.program.stage == Stage::Domain || self.declared.outputs == Io::Patch => {
                Io::Patch
            }
            _ => return self.lone_input(kind),
        };
        let has_vertices = self.b.interface.vertices(io).is_some();
        if operand.dimensions() != 1 + usize::from(has_vertices) {
            return Err(errors::wrong_operand(kind, "read with that many indices"));
        }
        let place = if has_vertices { self.index(instruction, operand, 0)? } else { place };
        let reading = Reading { io, needed, op, place };
        let dimension = usize::from(has_vertices);
        if operand.relative(dimension).is_none() {
            let register = in_range("an input register", operand.values[dimension], 0, REGISTERS - 1)?;
            return Ok(self.input_register(reading, register));
        }
        let index = self.index(instruction, operand, dimension)?;
        let mut chosen = [Lane::UNDEFINED; 4];
        for register in self.declared.indexed_registers(io, needed) {
            let lanes = self.input_register(reading, register);
            chosen = self.if_index_is(index, register, needed, [lanes, chosen]);
        }
        Ok(chosen)
    }

    fn if_index_is(&mut self, index: Value, register: u32, mask: Mask, choices: [[Lane; 4]; 2]) -> [Lane; 4] {
        match self.b.as_u32(index) {
            Some(known) => choices[usize::from(known != register)],
            None if mask.is_empty() => choices[1],
            None => {
                let is_this = self.b.op_int(Op::IEq, index, register.into());
                self.choose(is_this, mask, choices).spread(mask)
            }
        }
    }

    fn input_register(&mut self, Reading { io, needed, op, place }: Reading, register: u32) -> [Lane; 4] {
        if io == Io::Patch && self.program.stage == Stage::Hull {
            return self.b.lanes_of(Reg(self.outputs.0 + register));
        }
        let (mut lanes, mut rest) = ([Lane::UNDEFINED; 4], needed);
        while !rest.is_empty() {
            let Some(id) = self.declared.signatures.element(io, 0, register, rest.lowest()) else {
                rest = rest & !Mask::lane(rest.lowest());
                continue;
            };
            let mask = self.b.interface.elements[id].mask;
            let interpolation = self.b.interface.elements[id].interpolation;
            let value = if interpolation == Interpolation::Constant {
                self.b.input(id, Value::NONE)
            } else {
                self.b.input_at(op, id, place)
            };
            for lane in mask.lanes() {
                lanes[usize::from(lane)] = value.lane(lane - mask.lowest());
            }
            rest &= !mask;
        }
        lanes
    }

    /// An input that is an operand of its own.
    fn lone_input(&mut self, kind: Kind) -> Result<[Lane; 4]> {
        let builtin = match (kind, self.program.stage) {
            (Kind::ThreadId, Stage::Compute) => Builtin::DispatchThreadId,
            (Kind::ThreadGroupId, Stage::Compute) => Builtin::GroupId,
            (Kind::ThreadIdInGroup, Stage::Compute) => Builtin::GroupThreadId,
            (Kind::ThreadIndexInGroup, Stage::Compute) => Builtin::GroupIndex,
            (Kind::PrimitiveId, Stage::Geometry | Stage::Hull | Stage::Domain) => Builtin::PrimitiveId,
            (Kind::GsInstanceId, Stage::Geometry) => Builtin::GeometryInstanceId,
            (Kind::OutputControlPointId, _) if self.phase == Some(Opcode::HsControlPointPhase) => {
                Builtin::ControlPointId
            }
            (Kind::DomainPoint, Stage::Domain) => Builtin::DomainLocation,
            (Kind::InputCoverage, Stage::Pixel) => Builtin::Coverage,
            (Kind::InnerCoverage, Stage::Pixel) => {
                let is_covered = self.b.builtin(Builtin::InnerCoverage);
                let one = self.b.u32(1);
                let zero = self.b.u32(0);
                return Ok([self.b.select(is_covered, one, zero).lane(0); 4]);
            }
            (Kind::ForkInstanceId | Kind::JoinInstanceId, _) if self.instance.is_some() => {
                return Ok([self.instance.lane(0); 4]);
            }
            // Only a debugging device counts cycles.
            (Kind::CycleCounter, _) => return Ok([Lane::UNDEFINED; 4]),
            _ => return Err(errors::wrong_operand(kind, "read")),
        };
        let value = self.b.builtin(builtin);
        Ok(if builtin.ty().lanes == 1 { [value.lane(0); 4] } else { self.b.padded_lanes(value) })
    }

    /// `eval_centroid`, `eval_sample_index` and `eval_snapped`.
    pub(super) fn evaluate(&mut self, instruction: &Instruction) -> Result<()> {
        let (op, place) = match instruction.opcode {
            Opcode::EvalCentroid => (Op::InputAtCentroid, Value::NONE),
            Opcode::EvalSampleIndex => (Op::InputAtSample, self.scalar(instruction, &instruction[2], Scalar::I32)?),
            _ => (Op::InputAtOffset, self.vector(instruction, &instruction[2], 2, Scalar::I32)?),
        };
        let input = &instruction[1];
        let lanes = self.input_lanes(instruction, input, input.swizzle().reads(instruction[0].mask()), op, place)?;
        self.write_swizzled(instruction, input, lanes)
    }

    /// The builder's register for an output whose number is constant.
    pub(super) fn output_register(&self, output: &Operand) -> Result<Reg> {
        let slot = match output.kind() {
            Kind::Output => in_range("an output register", output.values[0], 0, REGISTERS - 1)?,
            kind => lone_output_slot(kind).ok_or_else(|| errors::wrong_operand(kind, "written"))?,
        };
        Ok(Reg(self.outputs.0 + slot))
    }

    pub(super) fn write_output(&mut self, instruction: &Instruction, output: &Operand, lanes: [Lane; 4]) -> Result<()> {
        let mask = output.mask();
        if output.kind() != Kind::Output || !output.is_relative() {
            self.b.write_lanes(self.output_register(output)?, mask, lanes);
            return Ok(());
        }
        let index = self.index(instruction, output, 0)?;
        for register in self.declared.indexed_registers(self.declared.outputs, mask) {
            let reg = Reg(self.outputs.0 + register);
            let chosen = self.if_index_is(index, register, mask, [lanes, self.b.lanes_of(reg)]);
            self.b.write_lanes(reg, mask, chosen);
        }
        Ok(())
    }

    /// Stores the output registers to the elements of one stream. A render target that was not written stays so.
    pub(super) fn store_outputs(&mut self, stream: u8) {
        for id in self.b.interface.elements.indices() {
            let element = self.b.interface.elements[id];
            let is_stored = (element.io, element.stream) == (self.declared.outputs, stream) && !element.dropped;
            let Some(slot) = output_slot(&element).filter(|_| is_stored) else { continue };
            let lanes = self.b.lanes_of(Reg(self.outputs.0 + slot));
            if self.program.stage != Stage::Pixel
                || element.mask.lanes().any(|lane| lanes[usize::from(lane)] != Lane::UNDEFINED)
            {
                let value = self.b.gather_masked(lanes, element.mask, element.ty().scalar);
                self.b.output(id, value);
            }
        }
    }

    /// `emit`, `cut` and `emit_then_cut`, with a stream or without.
    pub(super) fn emit(&mut self, instruction: &Instruction) -> Result<()> {
        let stream = instruction.operands().first().map_or(0, |stream| stream.values[0]);
        let stream = in_range("a stream", stream, 0, STREAMS - 1)? as u8;
        if !matches!(instruction.opcode, Opcode::Cut | Opcode::CutStream) {
            self.store_outputs(stream);
            self.b.stream(Op::Emit, stream);
        }
        if !matches!(instruction.opcode, Opcode::Emit | Opcode::EmitStream) {
            self.b.stream(Op::Cut, stream);
        }
        Ok(())
    }
}
