//! Inputs and outputs.
//!
//! DXIL reads and writes one lane at a time. Each output is a register, stored whole when the shader returns or
//! emits. A dynamic row chooses among the few that its element has.

use dxshade_base::d3d::{ComponentType, Interpolation, Stage, SystemValue};
use dxshade_base::{Mask, Result};
use dxshade_ir::{Builtin, Carried, Element, ElementId, Function, Io, Lane, Op, Reg, Scalar, Value};

use super::signatures::{Rows, STREAMS};
use super::{Call, Lift};
use crate::errors::in_range;
use crate::opcode::Opcode;

/// The tessellator itself clamps to this.
const MAX_TESS_FACTOR: f32 = 64.0;

impl Lift<'_> {
    /// The signature that the current function writes.
    fn written(&self) -> Io {
        if self.function == Function::Patch { Io::Patch } else { Io::Output }
    }

    fn register(&self, element: ElementId) -> Reg {
        Reg(self.outputs.0 + element.0)
    }

    /// The rows that the first three arguments may mean, the choice among those if there are several, and the lane.
    fn rows(&mut self, call: &Call<'_>, io: Io) -> Result<(Rows, Value, u8)> {
        let mut rows = self.signatures.rows(io, self.literal(call, 1)?)?;
        let row = self.word(call, 2)?;
        if let Some(known) = self.b.as_u32(row) {
            rows = Rows { first: ElementId(rows.first.0 + known.min(rows.count - 1)), count: 1 };
        }
        let mask = self.b.interface.elements[rows.first].mask;
        let lane = in_range("the lane", self.literal(call, 3)?, 0, u32::from(mask.count()) - 1)? as u8;
        for element in rows.first.0..rows.first.0 + rows.count {
            self.b.interface_mut().elements[ElementId(element)].used |= Mask::lane(mask.lowest() + lane);
        }
        Ok((rows, row, lane))
    }

    pub(super) fn load_varying(&mut self, call: &Call<'_>) -> Result<Value> {
        let io = match call.opcode {
            Opcode::LoadOutputControlPoint => Io::Output,
            Opcode::LoadPatchConstant => Io::Patch,
            _ => Io::Input,
        };
        let (rows, row, lane) = self.rows(call, io)?;
        let is_flat = self.b.interface.elements[rows.first].interpolation == Interpolation::Constant;
        let (op, place) = match call.opcode {
            Opcode::AttributeAtVertex => {
                (Op::Input, self.word(call, 4).map(|vertex| self.b.op_int(Op::UMin, vertex, 2))?)
            }
            _ if self.b.interface.vertices(io).is_some() => (Op::Input, self.word(call, 4)?),
            Opcode::EvalCentroid if !is_flat => (Op::InputAtCentroid, Value::NONE),
            Opcode::EvalSampleIndex if !is_flat => (Op::InputAtSample, self.word(call, 4)?),
            Opcode::EvalSnapped if !is_flat => (Op::InputAtOffset, self.vector(call, 4, Scalar::I32.times(2))?),
            _ => (Op::Input, Value::NONE),
        };
        let mut chosen = Value::NONE;
        for (index, id) in (0..rows.count).map(|index| (index, ElementId(rows.first.0 + index))) {
            let element = &mut self.b.module.interface.elements[id];
            element.per_vertex |= call.opcode == Opcode::AttributeAtVertex;
            let ty = element.ty();
            let whole = match io {
                Io::Patch if self.b.interface.stage == Stage::Hull => {
                    self.b.read(self.register(id), Mask::first(ty.lanes), ty.scalar)
                }
                _ => self.b.input_at(op, id, place),
            };
            let value = self.fit(whole, lane, call.ty)?;
            chosen = if index == 0 { value } else { self.if_row_is(row, index, [value, chosen]) };
        }
        Ok(chosen)
    }

    fn if_row_is(&mut self, row: Value, index: u32, [then, otherwise]: [Value; 2]) -> Value {
        let is_this = self.b.op_int(Op::IEq, row, index.into());
        self.b.select(is_this, then, otherwise)
    }

    pub(super) fn store_varying(&mut self, call: &Call<'_>) -> Result<()> {
        let (rows, row, lane) = self.rows(call, self.written())?;
        let element = &self.b.interface.elements[rows.first];
        let scalar = element.ty().scalar;
        let is_signed = matches!(element.component, ComponentType::Int | ComponentType::Int16);
        let value = self.stored(call.argument(4)?, scalar, is_signed)?;
        let mask = Mask::lane(lane);
        for index in 0..rows.count {
            let reg = self.register(ElementId(rows.first.0 + index));
            let mut value = value;
            if rows.count > 1 {
                let old = self.b.read(reg, mask, scalar);
                value = self.if_row_is(row, index, [value, old]);
            }
            self.b.write(reg, mask, value);
        }
        Ok(())
    }

    /// Each lane by itself, so that one that the loop leaves alone costs nothing.
    pub(super) fn carry_outputs(&self, carried: &mut Vec<Carried>) {
        for (id, element) in self.b.interface.signature(self.written()) {
            let (reg, ty) = (self.register(id), element.ty());
            carried.extend((0..ty.lanes).map(|lane| Carried { reg, mask: Mask::lane(lane), scalar: ty.scalar }));
        }
    }

    pub(super) fn store_outputs_at_return(&mut self) {
        if self.b.interface.stage != Stage::Geometry {
            self.store_outputs(0);
        }
    }

    /// A render target that was not written stays so.
    fn store_outputs(&mut self, stream: u8) {
        for id in self.b.interface.elements.indices() {
            let element = &self.b.interface.elements[id];
            let reg = self.register(id);
            if (element.io, element.stream) == (self.written(), stream)
                && (self.b.interface.stage != Stage::Pixel || self.b.lanes_of(reg) != [Lane::UNDEFINED; 4])
            {
                // FXC compiles `[maxtessfactor]` into the code, while DXC only declares it.
                let limit = self.b.interface.state.max_tess_factor.filter(|&limit| limit < MAX_TESS_FACTOR);
                let ty = element.ty();
                let limit = limit.filter(|_| element.is_tess_factor());
                let mut value = self.b.read(reg, Mask::first(ty.lanes), ty.scalar);
                if let Some(limit) = limit.filter(|_| ty.scalar.is_float()) {
                    value = self.b.op_float(Op::FMin, value, limit.into());
                }
                self.b.output(id, value);
            }
        }
    }

    pub(super) fn emit(&mut self, call: &Call<'_>) -> Result<()> {
        let stream = in_range("the stream", self.literal(call, 1)?, 0, STREAMS - 1)? as u8;
        if call.opcode != Opcode::CutStream {
            self.store_outputs(stream);
            self.b.stream(Op::Emit, stream);
        }
        if call.opcode != Opcode::EmitStream {
            self.b.stream(Op::Cut, stream);
        }
        self.b.check_limits()
    }

    /// An input that has an operation of its own.
    pub(super) fn system_value(&mut self, call: &Call<'_>) -> Result<Value> {
        let builtin = match call.opcode {
            Opcode::SampleIndex => return self.sample_index(),
            Opcode::InnerCoverage => {
                let is_covered = self.b.builtin(Builtin::InnerCoverage);
                return Ok(self.resize(is_covered, Scalar::I32, false));
            }
            Opcode::Coverage => Builtin::Coverage,
            Opcode::ThreadId => Builtin::DispatchThreadId,
            Opcode::GroupId => Builtin::GroupId,
            Opcode::ThreadIdInGroup => Builtin::GroupThreadId,
            Opcode::FlattenedThreadIdInGroup => Builtin::GroupIndex,
            Opcode::GsInstanceId => Builtin::GeometryInstanceId,
            Opcode::DomainLocation => Builtin::DomainLocation,
            Opcode::OutputControlPointId => Builtin::ControlPointId,
            Opcode::PrimitiveId => Builtin::PrimitiveId,
            Opcode::ViewId => Builtin::ViewId,
            Opcode::StartVertexLocation => Builtin::BaseVertex,
            Opcode::StartInstanceLocation => Builtin::BaseInstance,
            _ => Builtin::RasterizerSampleCount,
        };
        let lane = if builtin.ty().lanes == 1 { 0 } else { in_range("the lane", self.literal(call, 1)?, 0, 2)? };
        let value = self.b.builtin(builtin);
        Ok(self.b.extract(value, lane as u8))
    }

    fn sample_index(&mut self) -> Result<Value> {
        let interface = self.b.interface_mut();
        let system_value = SystemValue::SampleIndex;
        let known =
            interface.signature(Io::Input).find(|(_, input)| input.system_value == system_value).map(|(id, _)| id);
        let id = match known {
            Some(id) => id,
            None => {
                let semantic = interface.add_name("SV_SampleIndex");
                let register = Element::NO_REGISTER;
                let (mask, component) = (Mask::X, ComponentType::Uint);
                interface.add_element(Element {
                    semantic,
                    register,
                    mask,
                    component,
                    system_value,
                    ..Element::default()
                })?
            }
        };
        interface.elements[id].used = interface.elements[id].mask;
        interface.state.per_sample = true;
        Ok(self.b.input(id, Value::NONE))
    }
}
