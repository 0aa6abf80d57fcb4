//! Gives a shader's interface without lifting its code: only declarations and resource accesses are decoded.

use dxshade_base::Result;
use dxshade_container::Container;
use dxshade_ir::{Interface, Module, Read, ResourceId, Usage};

use super::{Lifter, errors};
use crate::{Declaration, Flags, Instruction, Kind, Opcode, Operand, Program, Role};

fn usage(opcode: Opcode, role: Role) -> Usage {
    match opcode {
        Opcode::ImmAtomicAlloc | Opcode::ImmAtomicConsume => Usage::COUNTER,
        Opcode::ResInfo | Opcode::BufInfo | Opcode::SampleInfo | Opcode::SamplePos => Usage::QUERY,
        _ if opcode.is(Flags::ATOMIC) => Usage::READ | Usage::WRITE | Usage::ATOMIC,
        _ if opcode.is(Flags::COMPARES) => Usage::READ | Usage::COMPARISON,
        _ if role == Role::Memory => Usage::WRITE,
        _ => Usage::READ,
    }
}

impl Lifter {
    /// Replaces `interface` with that of the container's shader. A constant buffer that is declared counts as read.
    pub fn scan(&mut self, interface: &mut Interface, container: &Container<'_>) -> Result<()> {
        let mut module = Module::default();
        module.interface = std::mem::take(interface);
        module.interface.clear();
        let scanned = self.scan_into(&mut module, container);
        *interface = module.interface;
        interface.sort_sampled_pairs();
        scanned
    }

    fn scan_into(&mut self, module: &mut Module, container: &Container<'_>) -> Result<()> {
        let program = Program::of(container)?;
        let mut instruction = Instruction::default();
        self.declared.begin(&mut module.interface, container, &program)?;
        let mut breakable = 0_u32;
        for encoded in program.instructions() {
            let encoded = encoded?;
            match encoded.opcode {
                Opcode::Loop | Opcode::Switch => breakable += 1,
                Opcode::EndLoop | Opcode::EndSwitch => breakable = breakable.saturating_sub(1),
                Opcode::Break | Opcode::BreakC | Opcode::Continue | Opcode::ContinueC if breakable == 0 => {
                    return Err(encoded.locate(errors::outside("loop")));
                }
                _ => {}
            }
            let row = encoded.opcode.row();
            if row.flags.contains(Flags::PHASE) {
                self.declared.begin_phase(encoded.opcode);
            } else if encoded.is_declaration() {
                let declaration = encoded.declaration(&program)?;
                self.declared.declare(module, declaration).map_err(|error| encoded.locate(error))?;
                if let (Declaration::ConstantBuffer { dynamically_indexed, .. }, Some(buffer)) =
                    (declaration, module.interface.resources.last_mut())
                {
                    buffer.usage = if dynamically_indexed { Usage::READ | Usage::DYNAMIC_ROW } else { Usage::READ };
                }
            } else if let Some(position) =
                row.operands.iter().position(|slot| matches!(slot.role, Role::Resource | Role::Memory))
            {
                encoded.decode(&mut instruction)?;
                self.note_access(&mut module.interface, &instruction, position)
                    .map_err(|error| encoded.locate(error))?;
            }
        }
        Ok(())
    }

    fn note_access(&mut self, interface: &mut Interface, instruction: &Instruction, position: usize) -> Result<()> {
        let row = instruction.opcode.row();
        if matches!(instruction[position].kind(), Kind::Shared | Kind::Rasterizer) {
            return Ok(());
        }
        let view = self.declared.resource(interface, instruction, &instruction[position])?;
        let sampler = row
            .position(Role::Sampler)
            .map(|position| self.declared.resource(interface, instruction, &instruction[position]));
        let sampler = sampler.transpose()?;
        interface.note_use(view, sampler, usage(instruction.opcode, row.operands[position].role));
        if instruction[position].kind() == Kind::Resource {
            let element = |id: ResourceId, operand: &Operand| {
                let register = operand.indices().last().filter(|_| !operand.is_relative());
                (id, register.map(|register| register.wrapping_sub(interface.resources[id].register)))
            };
            let sampler = sampler.zip(row.position(Role::Sampler)).map(|(id, at)| element(id, &instruction[at]));
            let view = element(view, &instruction[position]);
            let feedback = instruction.opcode.is(Flags::STATUS);
            interface.reads.push(Read { view, sampler, feedback });
        }
        Ok(())
    }
}
