//! Encodes allocated code by the rows of the opcode table, and notes what it touches, for the declarations.

use dxshade_base::d3d::{Dimension, MinPrecision};
use dxshade_base::{Mask, Result, Swizzle};
use dxshade_ir::{Module, ResourceId, VariableId};
use dxshade_machine::{File, Fixed, Inst, Lanes, Machine, Modifiers, Op, Source, Temp, Traits};

use super::bindings::{Bindings, view_types};
use super::linkage::CallSite;
use super::memory::without_result;
use super::textures::DETAIL_SHIFT;
use super::usage::Usage;
use crate::opcode::{V5_0, V5_1};
use crate::{
    Encoder, Flags, GlobalFlags, InfoType, Instruction, Kind, Opcode, Operand, Role, Selection, Slot, SyncFlags, Type,
};

/// Where an instruction came from, so that the validator's refusal can name a line.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    /// Of its tokens, in bytes.
    pub(super) offset: usize,
    pub(super) place: u32,
}

pub(super) struct Emitter<'a, 'm> {
    module: &'a Module,
    machine: &'a Machine,
    usage: &'a mut Usage,
    bindings: &'a mut Bindings<'m>,
    instruction: Instruction,
}

impl<'a, 'm> Emitter<'a, 'm> {
    pub(super) fn new(
        module: &'a Module,
        machine: &'a Machine,
        usage: &'a mut Usage,
        bindings: &'a mut Bindings<'m>,
    ) -> Self {
        Self { module, machine, usage, bindings, instruction: Instruction::default() }
    }

    pub(super) fn emit(&mut self, out: &mut Encoder, origins: &mut Vec<Origin>) -> Result<()> {
        for (inst, operands) in self.machine.instructions() {
            self.translate(inst, operands)?;
            origins.push(Origin { offset: 4 * out.tokens().len(), place: inst.place });
            out.instruction(&self.instruction)?;
        }
        Ok(())
    }

    fn translate(&mut self, inst: &Inst, mut operands: &[Lanes]) -> Result<()> {
        let opcode = opcode(inst, operands);
        self.instruction.reset(opcode);
        self.controls(inst);
        let (destinations, sources) = opcode.row().operands.split_at(opcode.row().destinations.into());
        let modifiers = if inst.is(Traits::RELAXED) { Modifiers::RELAXED } else { Modifiers::empty() };
        let relaxed = |register: Source| Source { modifiers, ..register };
        if !destinations.is_empty() {
            let mut register = inst.destination;
            // A store to an indexable temporary has its destination as its first operand.
            if inst.is(Traits::LANEWISE) && inst.is(Traits::WRITES) {
                (register, operands) = (operands[0].first(), &operands[1..]);
            }
            self.destination(relaxed(register), inst.lanes & !inst.second)?;
        }
        if opcode.is(Flags::STATUS) && inst.status.is_some() {
            let status = self.machine.location(inst.status);
            self.destination(status, Mask::lane(status.lane))?;
        } else if destinations.len() == 2 {
            self.destination(relaxed(inst.destination), inst.second)?;
        }
        if opcode == Opcode::Case {
            self.instruction.push(Operand::scalar(inst.operation.control));
        }
        for (&slot, lanes) in sources.iter().zip(operands) {
            let operand = self.source(inst, slot, lanes)?;
            self.instruction.push(operand);
        }
        if opcode == Opcode::FCall {
            self.note_call_site(inst);
        }
        Ok(())
    }

    fn note_call_site(&mut self, inst: &Inst) {
        let slot = self.instruction[0];
        let sites = &mut self.usage.call_sites;
        let result = Operand::register(Kind::Temp, &[inst.destination.id]).select(Selection::Mask(inst.lanes));
        self.instruction.call_site = sites.iter().filter(|site| site.first_slot == slot.values[0]).count() as u32;
        sites.push(CallSite { first_slot: slot.values[0], is_indexed: slot.relative(1).is_some(), result });
    }

    fn controls(&mut self, inst: &Inst) {
        let instruction = &mut self.instruction;
        let control = inst.operation.control;
        let opcode = instruction.opcode;
        if inst.is(Traits::SATURATED) {
            instruction.set_saturate();
        }
        if inst.is(Traits::PRECISE) {
            instruction.set_precise(inst.lanes);
        }
        if opcode.is(Flags::TEST) && !inst.is(Traits::ON_ZERO) {
            instruction.set_tests_nonzero();
        }
        let [u, v, w, detail] = control.to_le_bytes();
        match opcode {
            Opcode::Sync => instruction.set_sync_flags(SyncFlags::from_bits_truncate(control)),
            Opcode::ResInfo | Opcode::SampleInfo => {
                instruction.set_info_type(InfoType::from_number(detail.into()).unwrap_or(InfoType::Float));
            }
            _ if opcode.is(Flags::OFFSETS) && [u, v, w] != [0; 3] => {
                instruction.set_offsets([u, v, w].map(u8::cast_signed))
            }
            _ => {}
        }
        self.usage.flags |= match (opcode.is(Flags::DOUBLES), opcode.is(Flags::EXTENSION)) {
            (true, true) => GlobalFlags::DOUBLES | GlobalFlags::DOUBLE_EXTENSIONS,
            (true, false) => GlobalFlags::DOUBLES,
            (false, true) => GlobalFlags::SHADER_EXTENSIONS,
            (false, false) => GlobalFlags::empty(),
        };
    }

    fn destination(&mut self, register: Source, lanes: Mask) -> Result<()> {
        let operand = if lanes.is_empty() { Operand::NULL } else { self.register(register, Mask::NONE)? };
        self.instruction.push(match operand.kind() {
            Kind::Null => operand,
            kind if kind.is_numbered() => operand.select(Selection::Mask(lanes)),
            _ => operand.select(Selection::Scalar),
        });
        Ok(())
    }

    fn source(&mut self, inst: &Inst, slot: Slot, lanes: &Lanes) -> Result<Operand> {
        let opcode = self.instruction.opcode;
        let lanes = match slot {
            Slot { ty: Type::Double, .. } => Lanes([lanes[0], lanes[1], lanes[0], lanes[1]]),
            // The input of an `eval` is swizzled as a resource is.
            Slot { role: Role::Source, ty: Type::Float }
                if !inst.is(Traits::LANEWISE) && !opcode.is(Flags::DOUBLES) =>
            {
                lanes.swizzled(inst.result_order, inst.lanes)
            }
            _ => *lanes,
        };
        let (first, mask) = (lanes.first(), lanes.mask());
        let is_single = slot.role == Role::Scalar || slot.role == Role::Source && mask.count() == 1;
        if first.file == File::Immediate {
            let words = lanes.0.map(|source| source.id);
            return Ok(match slot.ty {
                Type::Double => Operand::doubles([u64::from(words[0]) | u64::from(words[1]) << 32; 2]),
                _ if is_single => Operand::scalar(first.id),
                _ => Operand::vector(words),
            });
        }

        let swizzle = Swizzle::new(filled(&lanes).map(|source| source.lane));
        let operand = self.register(first, swizzle.reads(mask))?;
        let selection = match (slot.role, operand.kind()) {
            (_, Kind::PrimitiveId | Kind::OutputControlPointId) => Selection::Scalar,
            (Role::Resource, kind) => {
                self.describe_view(kind, first);
                Selection::Swizzle(inst.result_order)
            }
            (Role::Memory, _) if !opcode.is(Flags::ATOMIC) => Selection::Mask(mask),
            (Role::Sampler, _) if is_gather(opcode) => Selection::Lane((inst.operation.control >> DETAIL_SHIFT) as u8),
            (Role::Memory | Role::Sampler | Role::Stream | Role::Interface, _) => Selection::None,
            _ if is_single => Selection::Lane(first.lane),
            _ => Selection::Swizzle(swizzle),
        };
        let operand = operand.select(selection);
        Ok(if first.modifiers.is_empty() {
            operand
        } else {
            let [negate, absolute] = [Modifiers::NEGATE, Modifiers::ABSOLUTE].map(|it| first.modifiers.contains(it));
            operand.with_negate(negate).with_absolute(absolute)
        })
    }

    /// Shader Model 5.0 repeats a view's declaration in most instructions that read it.
    fn describe_view(&mut self, kind: Kind, view: Source) {
        let is_exempt = matches!(self.instruction.opcode, Opcode::Lod | Opcode::SampleInfo | Opcode::SamplePos);
        if self.module.interface.model == V5_0 && kind.class().is_some() && !is_exempt {
            let resource = &self.module.interface.resources[ResourceId(self.machine.register(view).indices[0])];
            let stride = if resource.dimension == Dimension::StructuredBuffer { resource.size } else { 0 };
            let (dimension, return_types) = view_types(resource);
            self.instruction.set_dimension(dimension, stride);
            self.instruction.set_return_types(return_types);
        }
    }

    /// A register without its lanes. `read` are those that the instruction reads.
    fn register(&mut self, source: Source, read: Mask) -> Result<Operand> {
        if source.file == File::Temp {
            let temp = Operand::register(Kind::Temp, &[source.id]);
            if !source.modifiers.contains(Modifiers::RELAXED) {
                return Ok(temp);
            }
            self.usage.flags |= GlobalFlags::MINIMUM_PRECISION;
            return Ok(temp.with_precision(MinPrecision::Float16));
        }
        let Fixed { file, detail, dimensions, mut indices, relative } = *self.machine.register(source);
        let kind = Kind::from_number(file.into()).unwrap_or(Kind::Null);
        // The dimensions that are encoded.
        let (mut first, end) = (0, usize::from(dimensions));
        let (mut precision, mut non_uniform) = (MinPrecision::Full, false);
        match kind {
            Kind::IndexableTemp | Kind::Shared => indices[0] = self.usage.number(kind, VariableId(indices[0])),
            Kind::ImmediateConstantBuffer | Kind::Stream | Kind::This | Kind::Interface => {}
            _ if kind.class().is_some() => {
                let id = ResourceId(indices[0]);
                if kind == Kind::ConstantBuffer {
                    self.bindings.read_row(id, indices[2], read, relative[2].is_some());
                }
                (indices[0], indices[1]) = self.bindings.register(id, indices[1]);
                // Only Shader Model 5.1 names the range.
                first = usize::from(self.module.interface.model < V5_1);
                non_uniform = detail != 0;
            }
            _ => {
                self.usage.note_read(kind, indices[..end].last().copied().unwrap_or(0), read);
                precision = MinPrecision::from_number(detail.into()).unwrap_or_default();
            }
        }
        let mut operand = Operand::register(kind, &indices[first..end]);
        for (dimension, &temp) in relative[first..end].iter().enumerate().filter(|(_, temp)| **temp != Temp::NONE) {
            let Source { id, lane, .. } = self.machine.location(temp);
            let nested = self.instruction.nest(Operand::register(Kind::Temp, &[id]).select(Selection::Lane(lane)))?;
            operand = operand.with_relative(dimension, nested);
        }
        Ok(if detail == 0 { operand } else { operand.with_precision(precision).with_non_uniform(non_uniform) })
    }
}

/// The lanes, with the first that matters in place of each that does not.
fn filled(lanes: &Lanes) -> [Source; 4] {
    lanes.0.map(|source| if source.is_some() { source } else { lanes.first() })
}

fn is_gather(opcode: Opcode) -> bool {
    matches!(opcode.without_status(), Opcode::Gather4 | Opcode::Gather4C | Opcode::Gather4Po | Opcode::Gather4PoC)
}

fn opcode(inst: &Inst, operands: &[Lanes]) -> Opcode {
    let is_conditional = !operands.is_empty();
    match inst.op() {
        Op::Mov | Op::Copy(_) => Opcode::Mov,
        Op::Add => Opcode::Add,
        Op::Mul => Opcode::Mul,
        Op::Mad => Opcode::Mad,
        Op::Dot => [Opcode::Dp2, Opcode::Dp3, Opcode::Dp4][usize::from(operands[0].mask().count()) - 2],
        Op::If => Opcode::If,
        Op::Else => Opcode::Else,
        Op::EndIf => Opcode::EndIf,
        Op::Loop => Opcode::Loop,
        Op::EndLoop => Opcode::EndLoop,
        Op::Switch => Opcode::Switch,
        Op::Case => Opcode::Case,
        Op::Default => Opcode::Default,
        Op::EndSwitch => Opcode::EndSwitch,
        Op::Break if is_conditional => Opcode::BreakC,
        Op::Break => Opcode::Break,
        Op::Continue if is_conditional => Opcode::ContinueC,
        Op::Continue => Opcode::Continue,
        Op::Return if is_conditional => Opcode::RetC,
        Op::Return => Opcode::Ret,
        Op::Phi | Op::Keep => Opcode::Nop,
        Op::Other(number) => match Opcode::from_number(number.into()).unwrap_or(Opcode::Nop) {
            opcode if inst.lanes.is_empty() => without_result(opcode).unwrap_or(opcode),
            opcode if !inst.status.is_some() && !opcode.is(Flags::CLAMP) => opcode.without_status(),
            opcode => opcode,
        },
    }
}
