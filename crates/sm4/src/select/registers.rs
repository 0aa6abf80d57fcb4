//! Selects accesses to registers that are not temporary: inputs, outputs, constants and arrays. All but arrays are
//! read in place, so reading one selects no instruction.
//!
//! A [`Fixed`] register has a [`Kind`] as its file. A resource or an array is known by its index in the module, until
//! `emit` gives it a number.

use dxshade_base::d3d::{RegisterClass, Stage, SystemValue};
use dxshade_base::{IndexVec, Mask, Result};
use dxshade_ir::{Builtin, Element, Function, Io, Module, Op as Ir, ResourceFlags, Scalar, Storage, Value, VariableId};
use dxshade_machine::{Fixed, Lanes, Op, Operation, Source, Temp, Traits};

use super::errors;
use super::selection::{Context, condition, lanewise, operation};
use crate::opcode::{V5_0, V5_1};
use crate::varyings::SPECIAL_OUTPUTS;
use crate::{Kind, Opcode, Token};

const TABLE_ROWS: usize = 4096;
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

/// The constant tables, side by side in the immediate constant buffer.
#[derive(Default)]
pub(super) struct Tables {
    pub(super) rows: Vec<[Token; 4]>,
    /// The first row and the first lane of each.
    places: IndexVec<VariableId, Option<(u32, u8)>>,
}

impl Tables {
    pub(super) fn lay_out(module: &Module) -> Result<Self> {
        let mut tables = Self { rows: Vec::new(), places: module.variables.iter().map(|_| None).collect() };
        let mut heights = [0; 4];
        for id in module.code().iter().filter(|inst| inst.op == Ir::Load).map(|load| load.variable()) {
            let table = &module.variables[id];
            if table.storage != Storage::Table || tables.places[id].is_some() {
                continue;
            }
            let words = table.element.scalar.bits().div_ceil(32) as usize;
            let width = (words * usize::from(table.element.lanes)).min(4);
            let top = |lane: &usize| heights[*lane..*lane + width].iter().copied().max().unwrap_or(0);
            let lane = (0..=4 - width).step_by(words).min_by_key(top).unwrap_or(0);
            let (start, end) = (top(&lane), top(&lane) + table.length as usize);
            if end > TABLE_ROWS {
                return Err(errors::too_many_table_rows(TABLE_ROWS));
            }
            heights[lane..lane + width].fill(end);
            tables.places[id] = Some((start as u32, lane as u8));
            tables.rows.resize(tables.rows.len().max(end), Default::default());
            for (row, entry) in tables.rows[start..end].iter_mut().zip(table.contents.chunks(width)) {
                for (token, &word) in row[lane..].iter_mut().zip(entry) {
                    *token =
                        if table.element.scalar == Scalar::Bool { word.wrapping_neg() } else { word }.to_le_bytes();
                }
            }
        }
        Ok(tables)
    }
}

/// The register file in which a function finds an element.
pub(super) fn file_of(element: &Element, stage: Stage, function: Function, is_written: bool) -> Kind {
    let special = SPECIAL_OUTPUTS.iter().find(|row| row.1 == element.system_value).map(|row| row.0);
    match element.io {
        _ if is_written => special.filter(|_| stage == Stage::Pixel).unwrap_or(Kind::Output),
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

/// A register whose indices are each a constant and what is added to it at run time.
pub(super) fn fixed(kind: Kind, indices: &[(u32, Temp)]) -> Fixed {
    let mut register = Fixed { file: kind as u8, dimensions: indices.len() as u8, ..Fixed::default() };
    for (dimension, &index) in indices.iter().enumerate() {
        (register.indices[dimension], register.relative[dimension]) = index;
    }
    register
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

    pub(super) fn index(&mut self, value: Value) -> (u32, Temp) {
        let (offset, base) = self.constant_part(self.machine.lanes(value)[0]);
        (offset, if base.is_some() { self.machine.in_temp(base) } else { Temp::NONE })
    }

    fn varying(&mut self, vertex: Value, is_written: bool) -> Fixed {
        let interface = &self.module.interface;
        let element = &interface.elements[self.inst.element()];
        let kind = file_of(element, interface.stage, self.function, is_written);
        let number = (element.register, Temp::NONE);
        let register = match () {
            () if !kind.is_numbered() => fixed(kind, &[]),
            () if !is_written && interface.vertices(element.io).is_some() => fixed(kind, &[self.index(vertex), number]),
            () => fixed(kind, &[number]),
        };
        Fixed { detail: element.precision as u8, ..register }
    }

    pub(super) fn input(&mut self) -> Lanes {
        let inst = self.inst;
        let register = self.varying(if inst.op == Ir::Input { inst.operand(0) } else { Value::NONE }, false);
        let all = self.machine.fixed(register);
        let first = self.module.interface.elements[inst.element()].mask.lowest();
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
            return Ok(self.query(self.value, false));
        }
        let &(_, kind) = BUILTINS.iter().find(|row| row.0 == self.inst.builtin()).ok_or_else(|| self.unsupported())?;
        let lanes = self.machine.fixed(fixed(kind, &[])).only(Mask::first(self.inst.ty.lanes));
        Ok(if self.inst.ty.scalar == Scalar::Bool { self.compute_with(Opcode::INe, lanes, 0) } else { lanes })
    }

    pub(super) fn stage_effect(&mut self) -> Lanes {
        let inst = self.inst;
        match inst.op {
            Ir::Output => self.output(),
            Ir::Return => self.machine.flow(Operation::new(Op::Return, Traits::empty()), &[]),
            Ir::Discard => {
                let condition = condition(self.machine, inst.operand(0));
                self.machine.write(operation(Opcode::Discard).with(condition.traits()), &[condition.tested]);
            }
            Ir::Barrier => self.machine.write(Operation { control: inst.aux.into(), ..operation(Opcode::Sync) }, &[]),
            _ => {
                let stream = [self.machine.fixed(fixed(Kind::Stream, &[(inst.aux.into(), Temp::NONE)]))];
                let ([emit, cut], operands) = match self.has_model(V5_0) {
                    true => ([Opcode::EmitStream, Opcode::CutStream], &stream[..]),
                    false => ([Opcode::Emit, Opcode::Cut], &[][..]),
                };
                match inst.op {
                    Ir::Emit => self.machine.flow(operation(emit).with(Traits::CLEARS_OUTPUTS), operands),
                    _ => self.machine.write(operation(cut), operands),
                }
            }
        }
        Lanes::NONE
    }

    /// Elements that share a register are written together, after the last.
    fn output(&mut self) {
        let element = &self.module.interface.elements[self.inst.element()];
        let register = self.varying(Value::NONE, true);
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
        let (offset, relative) = self.index(self.inst.operand(0));
        let row = match self.tables.places[id] {
            Some((start, first)) => {
                let row = self.machine.fixed(fixed(Kind::ImmediateConstantBuffer, &[(start + offset, relative)]));
                Lanes::from_fn(Mask::ALL, |lane| row[first + lane])
            }
            None => {
                let row = self.array_row((offset, relative))?;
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

    fn array_row(&mut self, index: (u32, Temp)) -> Result<Lanes> {
        let id = self.inst.variable();
        if self.module.variables[id].storage != Storage::Local {
            return Err(self.unsupported());
        }
        Ok(self.machine.fixed(fixed(Kind::IndexableTemp, &[(id.0, Temp::NONE), index])))
    }

    pub(super) fn handle(&mut self) -> Result<Lanes> {
        let inst = self.inst;
        let Some(resource) = self.module.resource(self.value) else {
            return Ok(self.machine.fixed(fixed(Kind::Shared, &[(inst.variable().0, Temp::NONE)]))[0].into());
        };
        let index = self.index(inst.operand(0));
        if index.1.is_some() && !self.has_model(V5_1) && !resource.flags.contains(ResourceFlags::CLASS_RANGE) {
            return Err(errors::dynamic_resource_index(self.module.interface.name(resource.name)));
        }
        let kind = match resource.class {
            RegisterClass::Srv => Kind::Resource,
            RegisterClass::Uav => Kind::Uav,
            RegisterClass::Cbv => Kind::ConstantBuffer,
            RegisterClass::Sampler => Kind::Sampler,
        };
        let detail = inst.flags.contains(dxshade_ir::Flags::NON_UNIFORM).into();
        Ok(self.machine.fixed(Fixed { detail, ..fixed(kind, &[(inst.resource().0, Temp::NONE), index]) })[0].into())
    }

    pub(super) fn load_constant(&mut self) -> Lanes {
        let mut register = *self.machine.register(self.bits(0)[0]);
        if register.file != Kind::ConstantBuffer as u8 {
            return self.machine.vector(operation(Opcode::Ld), 4, &[self.bits(1), self.bits(0)]);
        }
        (register.indices[2], register.relative[2]) = self.index(self.inst.operand(1));
        self.machine.fixed(Fixed { dimensions: 3, ..register })
    }
}

/// To or from an indexable temporary. A store has the row as its first operand.
fn array_move() -> Operation {
    lanewise(Opcode::Mov).with(Traits::READS | Traits::UNPACKED)
}
