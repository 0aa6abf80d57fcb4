//! The tables of classes, their instances and the interface slots.

use std::collections::HashMap;

use dxshade_base::Result;
use dxshade_container::classes::{Choice, Class, Instance, Linkage, SlotRange};

use crate::assemble::scanner::Scanner;
use crate::{Declaration, Opcode, Program, words};

pub(super) fn class<'a>(text: &mut Scanner<'a>) -> Result<Class<'a>> {
    let (name, _id) = (text.field("a name")?, text.number::<u16>()?);
    Ok(Class { name, constant_registers: text.number()?, textures: text.number()?, samplers: text.number()? })
}

pub(super) fn instance<'a>(text: &mut Scanner<'a>) -> Result<Instance<'a>> {
    let (name, elements) = super::split_array(text.field("a name")?);
    let class = text.number()?;
    let mut register = || if text.accept("-") { Ok(None) } else { text.number().map(Some) };
    Ok(Instance {
        name,
        class,
        elements: elements.unwrap_or(1),
        constant_buffer: register()?,
        constant_offset: register()?,
        texture: register()?,
        sampler: register()?,
    })
}

/// Reads the grid of slots, in which a row of classes stands over a row of their function tables.
pub(super) fn slots(text: &mut Scanner<'_>) -> Result<Vec<SlotRange>> {
    let mut ranges = Vec::<SlotRange>::new();
    let mut classes = Vec::new();
    loop {
        let mut ahead = *text;
        let Some(mut line) = ahead.comment() else { return Ok(ranges) };
        if line.accept("| Type ID") {
            line.require("|")?;
            if !line.accept("|") {
                let first: u16 = line.number()?;
                let last: u16 = if line.accept("-") { line.number()? } else { first };
                ranges.push(SlotRange { count: u32::from(last.saturating_sub(first)) + 1, choices: Vec::new() });
                line.require("|")?;
            }
            classes = std::iter::from_fn(|| line.peek().map(|_| line.number())).collect::<Result<_>>()?;
        } else if let Some(range) = ranges.last_mut().filter(|_| line.accept("| Table ID")) {
            line.require("|")?;
            line.require("|")?;
            for class in classes.drain(..) {
                range.choices.push(Choice { class, table: line.number()? });
            }
            line.end_of_line()?;
        } else if !ranges.is_empty() && !line.accept("+") {
            return Ok(ranges);
        }
        *text = ahead;
    }
}

/// FXC's grid leaves out every ninth class of a slot. The code has all the tables, and classes are numbered in order.
pub(crate) fn complete(linkage: &mut Linkage<'_>, program: &Program<'_>) -> Result<()> {
    let interfaces = program.instructions().flatten().filter(|encoded| encoded.opcode == Opcode::DclInterface);
    for (range, encoded) in linkage.slots.iter_mut().zip(interfaces) {
        if let Declaration::Interface(interface) = encoded.declaration(program)?
            && interface.tables.len() > range.choices.len()
        {
            let listed: HashMap<_, _> = range.choices.drain(..).map(|choice| (choice.table, choice.class)).collect();
            let mut class = 0_u16;
            for table in words(interface.tables) {
                class = listed.get(&table).copied().unwrap_or(class.wrapping_add(1));
                range.choices.push(Choice { class, table });
            }
        }
    }
    Ok(())
}
