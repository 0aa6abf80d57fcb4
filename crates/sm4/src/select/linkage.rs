//! Calls through interfaces. The IR has every method inlined, in a switch on the slot's function table, but only an
//! `fcall` can learn which table the runtime chose. So each function body just names its table in a register. A driver
//! that specializes the shader for its instances folds the switch away.

use dxshade_base::Result;
use dxshade_container::classes::{Linkage, SlotRange};
use dxshade_machine::Lanes;

use super::registers::{Index, fixed};
use super::selection::{Context, operation};
use crate::{Declaration, Encoder, Instruction, Interface, Kind, Opcode, Operand, Token};

/// One `fcall`.
pub(super) struct CallSite {
    pub(super) first_slot: u32,
    pub(super) is_indexed: bool,
    /// Where its bodies leave the number of their table.
    pub(super) result: Operand,
}

impl Context<'_> {
    pub(super) fn class_instance(&mut self) -> Lanes {
        let first = self.module.as_u32(self.inst.operand(0)).unwrap_or(0);
        let element = self.index(self.inst.operand(1));
        let wants_function_table = self.inst.aux != 0;
        if !wants_function_table {
            return self.machine.fixed(fixed(Kind::This, &[element.plus(first)]));
        }
        let slot = self.machine.fixed(fixed(Kind::Interface, &[Index::constant(first), element]));
        self.machine.vector(operation(Opcode::FCall), 1, &[slot[0].into()])
    }
}

/// Each interface variable, with its first slot.
fn variables<'a>(linkage: &'a Linkage<'_>) -> impl Iterator<Item = (u32, &'a SlotRange)> {
    linkage.slots.iter().scan(0, |next, slots| Some((std::mem::replace(next, *next + slots.count), slots)))
}

/// Each function body in the order of its number: the index of its call site, and its table.
fn bodies(linkage: &Linkage<'_>, sites: &[CallSite]) -> Vec<(usize, u32)> {
    let of_site = |(index, site): (usize, &CallSite)| {
        let slots = variables(linkage).find(|&(first, _)| first == site.first_slot);
        slots.into_iter().flat_map(|(_, slots)| &slots.choices).map(move |choice| (index, choice.table))
    };
    sites.iter().enumerate().flat_map(of_site).collect()
}

/// Writes the bodies of the call sites from `first_site` on, which are those of the phase that has just ended.
pub(super) fn define(out: &mut Encoder, linkage: &Linkage<'_>, sites: &[CallSite], first_site: usize) -> Result<()> {
    let mut instruction = Instruction::default();
    for (number, (site, table)) in (0..).zip(bodies(linkage, sites)).filter(|(_, (site, _))| *site >= first_site) {
        let body: [(_, &[_]); 3] = [
            (Opcode::Label, &[Operand::register(Kind::FunctionBody, &[number])]),
            (Opcode::Mov, &[sites[site].result, Operand::scalar(table)]),
            (Opcode::Ret, &[]),
        ];
        for (opcode, operands) in body {
            instruction.reset(opcode);
            operands.iter().for_each(|&operand| instruction.push(operand));
            out.instruction(&instruction)?;
        }
    }
    Ok(())
}

pub(super) fn declare(out: &mut Encoder, linkage: &Linkage<'_>, sites: &[CallSite]) {
    let bodies = bodies(linkage, sites);
    (0..bodies.len() as u32).for_each(|number| out.declaration(&Declaration::FunctionBody(number)));
    for table in linkage.slots.iter().flat_map(|slots| &slots.choices).map(|choice| choice.table) {
        let numbers = (0u32..).zip(&bodies).filter(|(_, body)| body.1 == table);
        let bodies: Vec<Token> = numbers.map(|(number, _)| number.to_le_bytes()).collect();
        out.declaration(&Declaration::FunctionTable { table, bodies: &bodies });
    }
    for (register, slots) in variables(linkage) {
        let own = || sites.iter().filter(|site| site.first_slot == register);
        let tables: Vec<Token> = slots.choices.iter().map(|choice| choice.table.to_le_bytes()).collect();
        out.declaration(&Declaration::Interface(Interface {
            register,
            length: slots.count as u16,
            call_sites: own().count() as u32,
            tables: &tables,
            dynamically_indexed: own().any(|site| site.is_indexed),
        }));
    }
}
