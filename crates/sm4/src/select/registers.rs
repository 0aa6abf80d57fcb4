//! Selects accesses to registers that are not temporary: inputs, outputs, constants and arrays. All but arrays are
//! read in place, so reading one selects no instruction.
//!
//! A [`Fixed`] register has a [`Kind`] as its file. A resource or an array is known by its index in the module, until
//! `emit` gives it a number.

use dxshade_base::d3d::{RegisterClass, Stage, SystemValue};
use dxshade_base::{Mask, Result};
use dxshade_ir::{Builtin, Element, Flags, Function, Io, Op as Ir, ResourceFlags, Scalar, Storage, Value};
use dxshade_machine::{Fixed, Lanes, Op, Operation, Source, Temp, Traits};

use super::errors;
use super::selection::{Context, condition, lanewise, operation};
use crate::opcode::{V5_0, V5_1};
use crate::varyings::SPECIAL_OUTPUTS;
use crate::{InfoType, Kind, Opcode};

/// A larger constant in an index is more likely a negative one, which not every driver adds rightly.
const LARGEST_OFFSET: u32 = 1 << 16;

/// The inputs that have a register of their own.
pub(super) const BUILTINS: [(Builtin, Kind); 10] = [
    (Builtin::GroupIndex, Kind::ThreadIndexInGroup),
    (Builtin::GroupId, Kind::ThreadGroupId),
    (Builtin::GroupThreadId, Kind::ThreadIdInGroup),
    (Builtin::DispatchThreadId, Kind::ThreadId),
    (Builtin::ControlPointId, Kind::OutputControlPointId),
    (Builtin::DomainLocation, Kind::DomainPoint),
    (Builtin::PrimitiveId, Kind::PrimitiveId),
    (Builtin::GeometryInstanceId, Kind::GsInstanceId),
    (Builtin::Coverage, Kind::InputCoverage),
    (Builtin::InnerCoverage, Kind::InnerCoverage),
];

/// The register file to which an element is written.
pub(super) fn output_file(element: &Element, stage: Stage) -> Kind {
    let special = SPECIAL_OUTPUTS.iter().find(|row| row.1 == element.system_value).map(|row| row.0);
    special.filter(|_| stage == Stage::Pixel).unwrap_or(Kind::Output)
}

/// The register file in which a function reads an element.
pub(super) fn input_file(element: &Element, stage: Stage, function: Function) -> Kind {
    match element.io {
        _ if element.register == Element::NO_REGISTER => match element.system_value {
            SystemValue::Coverage => Kind::InputCoverage,
            SystemValue::InnerCoverage => Kind::InnerCoverage,
            _ => Kind::PrimitiveId,
        },
        Io::Input if stage == Stage::Domain || function == Function::Patch => Kind::InputControlPoint,
        Io::Input => Kind::Input,
        Io::Output => Kind::OutputControlPoint,
        Io::Patch => Kind::PatchConstant,
    }
}

/// One index of a register: a constant, and what is added to it at run time, if anything is.
#[derive(Clone, Copy)]
pub(super) struct Index {
    offset: u32,
    relative: Temp,
}

impl Index {
    pub(super) fn constant(offset: u32) -> Self {
        Self { offset, relative: Temp::NONE }
    }

    pub(super) fn plus(self, offset: u32) -> Self {
        Self { offset: self.offset.wrapping_add(offset), ..self }
    }
}

pub(super) fn fixed(kind: Kind, indices: &[Index]) -> Fixed {
    indices.iter().copied().fold(Fixed { file: kind as u8, ..Fixed::default() }, with_index)
}

/// The register with one more dimension.
fn with_index(mut register: Fixed, index: Index) -> Fixed {
    register.indices[usize::from(register.dimensions)] = index.offset;
    register.relative[usize::from(register.dimensions)] = index.relative;
    register.dimensions += 1;
    register
}

/// The register of an element in a file, of one vertex if there are several.
fn varying(element: &Element, kind: Kind, vertex: Option<Index>) -> Fixed {
    let number = Index::constant(element.register);
    let register = match vertex {
        _ if !kind.is_numbered() => fixed(kind, &[]),
        Some(vertex) => fixed(kind, &[vertex, number]),
        None => fixed(kind, &[number]),
    };
    Fixed { detail: element.precision as u8, ..register }
}

impl Context<'_> {
    /// A source as a constant and what is added to it, if anything is.
    pub(super) fn constant_part(&self, source: Source) -> (u32, Source) {
        let sum = self.with_constant(Opcode::IAdd, source);
        match sum.filter(|&(base, offset)| offset < LARGEST_OFFSET && base.modifiers.is_empty()) {
            Some((base, offset)) => (offset, base),
            None => source.bits().map_or((0, source), |bits| (bits, Source::NONE)),
        }
    }

    pub(super) fn index(&mut self, value: Value) -> Index {
        let (offset, base) = self.constant_part(self.machine.lanes(value)[0]);
        Index { offset, relative: if base.is_some() { self.machine.in_temp(base) } else { Temp::NONE } }
    }

    pub(super) fn input(&mut self) -> Lanes {
        let (inst, interface) = (self.inst, &self.module.interface);
        let element = &interface.elements[inst.element()];
        let kind = input_file(element, interface.stage, self.function);
        let has_vertices = kind.is_numbered() && interface.vertices(element.io).is_some();
        let vertex = has_vertices.then(|| self.index(if inst.op == Ir::Input { inst.operand(0) } else { Value::NONE }));
        let all = self.machine.fixed(varying(element, kind, vertex));
        let first = element.mask.lowest();
        let lanes = Lanes::from_fn(Mask::first(inst.ty.lanes), |lane| all[first + lane]);
        let opcode = match inst.op {
            Ir::InputAtCentroid => {
                return self.machine.vector(operation(Opcode::EvalCentroid), inst.ty.lanes, &[lanes]);
            }
            Ir::InputAtSample => Opcode::EvalSampleIndex,
            Ir::InputAtOffset => Opcode::EvalSnapped,
            _ => return lanes,
        };
        self.machine.vector(operation(opcode), inst.ty.lanes, &[lanes, self.bits(0)])
    }

    pub(super) fn builtin(&mut self) -> Result<Lanes> {
        if self.inst.builtin() == Builtin::RasterizerSampleCount {
            return Ok(self.query(self.value, InfoType::Uint));
        }
        let &(_, kind) = BUILTINS.iter().find(|row| row.0 == self.inst.builtin()).ok_or_else(|| self.unsupported())?;
        let lanes = self.machine.fixed(fixed(kind, &[])).only(Mask::first(self.inst.ty.lanes));
        Ok(if self.inst.ty.scalar == Scalar::Bool { self.compute_with(Opcode::INe, lanes, 0) } else { lanes })
    }

    pub(super) fn stage_effect(&mut self) {
        let inst = self.inst;
        match inst.op {
            Ir::Output => self.output(),
            Ir::Return => self.machine.flow(Operation::new(Op::Return, Traits::empty()), &[]),
            Ir::Discard => {
                let condition = condition(self.machine, inst.operand(0));
                self.machine.write(operation(Opcode::Discard).with(condition.traits()), &[condition.tested]);
            }
            Ir::Barrier => self.machine.write(Operation { control: inst.aux.into(), ..operation(Opcode::Sync) }, &[]),
            _ => self.emit_or_cut(),
        }
    }

    fn emit_or_cut(&mut self) {
        let stream = [self.machine.fixed(fixed(Kind::Stream, &[Index::constant(self.inst.aux.into())]))];
        let (emit, cut, operands) = if self.has_model(V5_0) {
            (Opcode::EmitStream, Opcode::CutStream, &stream[..])
        } else {
            (Opcode::Emit, Opcode::Cut, &[][..])
        };
        match self.inst.op {
            Ir::Emit => self.machine.flow(operation(emit).with(Traits::CLEARS_OUTPUTS), operands),
            _ => self.machine.write(operation(cut), operands),
        }
    }

    /// Elements that share a register are written together, after the last.
    fn output(&mut self) {
        let element = &self.module.interface.elements[self.inst.element()];
        let register = varying(element, output_file(element, self.module.interface.stage), None);
        let lanes = self.bits(0).spread(element.mask).only(element.used);
        let outputs = &mut self.pending.outputs;
        match outputs.iter_mut().find(|output| output.0 == register) {
            Some((_, written)) => lanes.mask().lanes().for_each(|lane| written[lane] = lanes[lane]),
            None => outputs.push((register, lanes)),
        }
        if self.next_effect().is_none_or(|next| next.op != Ir::Output) {
            self.pending.outputs.drain(..).for_each(|(register, lanes)| self.machine.output(register, lanes));
        }
    }

    pub(super) fn load(&mut self) -> Result<()> {
        let id = self.inst.variable();
        let index = self.index(self.inst.operand(0));
        let row = match self.tables.corners[id] {
            Some(corner) => {
                let row = self.machine.fixed(fixed(Kind::ImmediateConstantBuffer, &[index.plus(corner.row)]));
                Lanes::from_fn(Mask::ALL, |lane| row[corner.lane + lane])
            }
            None => {
                let row = self.array_row(index)?;
                self.machine.lanewise(array_move(), &[row])
            }
        };
        self.bind_row(row)
    }

    pub(super) fn store(&mut self) -> Result<Lanes> {
        let lanes = self.in_row(self.inst.operand(1), self.inst.mask())?;
        let index = self.index(self.inst.operand(0));
        let row = self.array_row(index)?;
        self.machine.write(array_move(), &[row.only(lanes.mask()), lanes]);
        Ok(Lanes::NONE)
    }

    fn array_row(&mut self, index: Index) -> Result<Lanes> {
        let id = self.inst.variable();
        if self.module.variables[id].storage != Storage::Local {
            return Err(self.unsupported());
        }
        Ok(self.machine.fixed(fixed(Kind::IndexableTemp, &[Index::constant(id.0), index])))
    }

    pub(super) fn handle(&mut self) -> Result<Lanes> {
        let inst = self.inst;
        let Some(resource) = self.module.resource(self.value) else {
            return Ok(self.machine.fixed(fixed(Kind::Shared, &[Index::constant(inst.variable().0)]))[0].into());
        };
        let index = self.index(inst.operand(0));
        if index.relative.is_some() && !self.has_model(V5_1) && !resource.flags.contains(ResourceFlags::CLASS_RANGE) {
            return Err(errors::dynamic_resource_index(self.module.interface.name(resource.name)));
        }
        let kind = match resource.class {
            RegisterClass::Srv => Kind::Resource,
            RegisterClass::Uav => Kind::Uav,
            RegisterClass::Cbv => Kind::ConstantBuffer,
            RegisterClass::Sampler => Kind::Sampler,
        };
        let detail = inst.flags.contains(Flags::NON_UNIFORM).into();
        let register = Fixed { detail, ..fixed(kind, &[Index::constant(inst.resource().0), index]) };
        Ok(self.machine.fixed(register)[0].into())
    }

    pub(super) fn load_constant(&mut self) -> Lanes {
        let buffer = *self.machine.register(self.bits(0)[0]);
        if buffer.file != Kind::ConstantBuffer as u8 {
            // A `tbuffer`.
            return self.machine.vector(operation(Opcode::Ld), 4, &[self.bits(1), self.bits(0)]);
        }
        let row = self.index(self.inst.operand(1));
        self.machine.fixed(with_index(buffer, row))
    }
}

/// To or from an indexable temporary. A store has the row as its first operand.
fn array_move() -> Operation {
    lanewise(Opcode::Mov).with(Traits::READS | Traits::UNPACKED)
}
