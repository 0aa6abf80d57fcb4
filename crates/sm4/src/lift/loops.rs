//! Looks ahead through a loop for the lanes that it writes, since the builder needs their phis before the body.
//!
//! A lane is carried in the type of its last write, and together with the lanes that that write also had. A wrong
//! guess only costs a bitcast.

use dxshade_base::{IndexVec, Mask, Result};
use dxshade_ir::{Carried, Hint, Reg, Region, Scalar};

use super::Lift;
use crate::decode::simple::Destination;
use crate::{Cursor, Encoded, Flags, InfoType, Instruction, Kind, Opcode, Operand, Role, Type};

#[derive(Clone, Copy, Default)]
struct Written {
    lanes: Mask,
    floats: Mask,
    /// For each lane, the mask of its last write.
    together: [Mask; 4],
}

#[derive(Default)]
pub(super) struct Writes {
    /// Empty for every register, between loops.
    by_register: IndexVec<Reg, Written>,
    registers: Vec<Reg>,
    carried: Vec<Carried>,
}

impl Writes {
    pub(super) fn clear(&mut self) {
        self.registers.drain(..).for_each(|reg| self.by_register[reg] = Written::default());
    }

    #[inline(always)]
    fn note(&mut self, reg: Reg, mask: Mask, floats: Mask) {
        if self.by_register.len() <= reg.0 as usize {
            self.by_register.resize(reg.0 as usize + 1, Written::default());
        }
        let written = &mut self.by_register[reg];
        if written.lanes.is_empty() {
            self.registers.push(reg);
        }
        written.lanes |= mask;
        written.floats = written.floats & !mask | floats & mask;
        written.together = std::array::from_fn(|lane| if mask.has(lane as u8) { mask } else { written.together[lane] });
    }
}

impl<'a> Lift<'a> {
    /// Opens the loop whose body is at `cursor`. It carries `also` besides what that body writes.
    pub(super) fn begin_loop(&mut self, cursor: Cursor<'a>, also: &[Carried]) -> Result<Region> {
        let mut bodies = Vec::new();
        let mut visited = Vec::new();
        let mut instruction = Instruction::default();
        self.note_writes(cursor, &mut bodies, &mut instruction)?;
        while let Some(body) = bodies.pop() {
            self.steps += visited.len() / 8;
            if !visited.contains(&body.offset()) {
                visited.push(body.offset());
                self.note_writes(body, &mut bodies, &mut instruction)?;
            }
        }
        let Writes { by_register, registers, carried } = self.writes;
        carried.clear();
        carried.extend_from_slice(also);
        for reg in registers.drain(..) {
            let Written { lanes: mut rest, floats, together } = std::mem::take(&mut by_register[reg]);
            while !rest.is_empty() {
                let is_float = floats.has(rest.lowest());
                let mask = rest & together[usize::from(rest.lowest())] & if is_float { floats } else { !floats };
                let enters_as_number = mask.lanes().any(|lane| {
                    let entry = &self.b[self.b.lanes_of(reg)[usize::from(lane)].value()];
                    matches!(entry.ty.scalar, Scalar::I32 | Scalar::Bool) && !entry.is_constant()
                });
                let scalar = if is_float && !enters_as_number { Scalar::F32 } else { Scalar::I32 };
                carried.push(Carried { reg, mask, scalar });
                rest &= !mask;
            }
        }
        Ok(self.b.begin_loop(carried, Hint::None, 0))
    }

    /// Walks to the end of a loop, a phase or a subroutine, and adds the subroutines that it calls to `bodies`.
    fn note_writes(
        &mut self,
        mut cursor: Cursor<'a>,
        bodies: &mut Vec<Cursor<'a>>,
        instruction: &mut Instruction,
    ) -> Result<()> {
        let mut depth = 0;
        while let Some(encoded) = self.step(&mut cursor)? {
            match encoded.opcode {
                Opcode::Loop => depth += 1,
                Opcode::EndLoop if depth > 0 => depth -= 1,
                Opcode::EndLoop | Opcode::Label => break,
                opcode if opcode.is(Flags::PHASE) => break,
                Opcode::Call | Opcode::CallC | Opcode::FCall => {
                    encoded.decode(instruction)?;
                    let callees = self.callees(instruction).map_err(|error| super::locate(&encoded, error))?;
                    self.steps += callees.len();
                    bodies.extend(callees.into_iter().map(|(_, body)| body));
                }
                opcode if opcode.row().destinations != 0 => self.note_destinations(&encoded, instruction)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// What is wrong with an operand is reported when it is lifted.
    #[inline(always)]
    fn note_destinations(&mut self, encoded: &Encoded<'a>, instruction: &mut Instruction) -> Result<()> {
        let row = encoded.opcode.row();
        if let (1, ty @ (Type::Float | Type::Int | Type::Uint | Type::Bool)) = (row.destinations, row.operands[0].ty)
            && let Some((Destination { is_output: false, number, mask, .. }, _)) = encoded.simple()
            && number < self.declared.temps
        {
            self.writes.note(Reg(self.temps.0 + number), mask, if ty == Type::Float { Mask::ALL } else { Mask::NONE });
            return Ok(());
        }
        self.note_any_destinations(encoded, instruction)
    }

    #[inline(never)]
    fn note_any_destinations(&mut self, encoded: &Encoded<'a>, instruction: &mut Instruction) -> Result<()> {
        let slots = encoded.opcode.row().operands;
        match slots[0].ty {
            Type::Bits | Type::Texel => encoded.decode(instruction)?,
            _ => encoded.decode_destinations(instruction)?,
        }
        for (destination, slot) in
            instruction.destinations().iter().zip(slots).filter(|(destination, _)| !destination.mask().is_empty())
        {
            let mask = destination.mask();
            let floats = self.float_results(instruction, slot.ty);
            match destination.kind() {
                Kind::Output if destination.is_relative() => {
                    let registers = self.declared.indexed_registers(self.declared.outputs, mask);
                    registers.for_each(|register| self.writes.note(Reg(self.outputs.0 + register), mask, floats));
                }
                Kind::IndexableTemp | Kind::Null => {}
                Kind::Temp => self.temp(destination).into_iter().for_each(|reg| self.writes.note(reg, mask, floats)),
                _ => self.output_register(destination).into_iter().for_each(|reg| self.writes.note(reg, mask, floats)),
            }
        }
        Ok(())
    }

    /// Which lanes of a destination of this type get floats.
    fn float_results(&mut self, instruction: &Instruction, ty: Type) -> Mask {
        let all_if = |holds: bool| if holds { Mask::ALL } else { Mask::NONE };
        match (ty, instruction.opcode) {
            (Type::Float, _) => Mask::ALL,
            (Type::Texel, opcode) => all_if(opcode.row().position(Role::Resource).is_some_and(|position| {
                let view = self.declared.resource(&mut self.b.module.interface, instruction, &instruction[position]);
                view.is_ok_and(|view| self.b.interface.resources[view].texel() == Scalar::F32)
            })),
            (Type::Bits, Opcode::ResInfo | Opcode::SampleInfo) => all_if(instruction.info_type() != InfoType::Uint),
            (Type::Bits, Opcode::Mov | Opcode::MovC | Opcode::SwapC) => {
                let moved = &instruction.sources()[usize::from(instruction.opcode != Opcode::Mov)..];
                let opinions = moved.iter().filter_map(|source| self.float_lanes(source, source.swizzle()));
                // Constants take the type that the destination has had.
                let known =
                    opinions.reduce(|a, b| a & b).or_else(|| self.float_lanes(&instruction[0], Default::default()));
                known.unwrap_or_default() | all_if(instruction.saturate())
            }
            _ => Mask::NONE,
        }
    }

    /// Which positions of an operand are floats at this point of the walk, if that can be told.
    fn float_lanes(&self, operand: &Operand, swizzle: dxshade_base::Swizzle) -> Option<Mask> {
        if operand.has_modifier() {
            return Some(Mask::ALL);
        }
        let reg = (operand.kind() == Kind::Temp).then(|| self.temp(operand).ok()).flatten()?;
        let written = self.writes.by_register.get(reg.0 as usize).copied().unwrap_or_default();
        let before = self.b.lanes_of(reg);
        let is_float = |lane: u8| match written.lanes.has(lane) {
            true => written.floats.has(lane),
            false => self.b.ty(before[usize::from(lane)].value()).scalar == Scalar::F32,
        };
        let floats = (0..4).filter(|&position| is_float(swizzle.lane(position)));
        Some(floats.fold(Mask::NONE, |floats, position| floats | Mask::lane(position)))
    }
}
