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

/// How many loops and switches are open.
fn breakable_after(opcode: Opcode, before: u32) -> Result<u32> {
    match opcode {
        Opcode::Loop | Opcode::Switch => Ok(before + 1),
        Opcode::EndLoop | Opcode::EndSwitch => Ok(before.saturating_sub(1)),
        Opcode::Break | Opcode::BreakC | Opcode::Continue | Opcode::ContinueC if before == 0 => {
            Err(errors::outside("loop"))
        }
        _ => Ok(before),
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
        let mut breakable = 0;
        for encoded in program.instructions() {
            let encoded = encoded?;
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
            } else if row.flags.contains(Flags::FLOW) {
                breakable = breakable_after(encoded.opcode, breakable).map_err(|error| encoded.locate(error))?;
            } else if let Some(position) = row.accessed {
                encoded.decode(&mut instruction)?;
                self.note_access(&mut module.interface, &instruction, position.into())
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
