//! The listing of a preshader or a texture shader.

use std::fmt::{self, Write};

use dxshade_base::Swizzle;

use super::float::Float;
use super::header::write_header;
use super::plural;
use crate::preshader::{Location, Operand, Program, Step, Table};

impl Step {
    /// The result and then the sources, as listings order them. Each comes with how many lanes it has: those of the
    /// step, or one that is repeated.
    pub fn listed_operands(&self) -> impl Iterator<Item = (Operand, u8)> {
        let width = |position| if position == 0 && self.scalar_first { 1 } else { self.lanes };
        let sources = self.sources.iter().enumerate().map(move |(position, &source)| (source, width(position)));
        std::iter::once((self.result, self.lanes)).chain(sources)
    }
}

pub(super) fn write_program(out: &mut String, program: &Program<'_>) -> fmt::Result {
    if let Some(block) = program.constants {
        write_header(out, block)?;
    }
    match program.version.to_le_bytes() {
        [minor, major, ..] if program.is_texture_shader() => writeln!(out, "    tx_{major}_{minor}"),
        _ => writeln!(out, "    preshader"),
    }?;
    for step in &program.steps {
        write!(out, "    {}", step.operation)?;
        for (position, (operand, width)) in step.listed_operands().enumerate() {
            out.push_str(if position == 0 { " " } else { ", " });
            write_operand(out, program, operand, step.lanes, width)?;
        }
        out.push('\n');
    }
    let count = program.steps.len();
    writeln!(out, "\n// approximately {count} instruction{} used", plural(count))
}

/// `width` is how many lanes the operand has: `lanes`, or one that is repeated.
fn write_operand(out: &mut String, program: &Program<'_>, operand: Operand, lanes: u8, width: u8) -> fmt::Result {
    let Location { table, lane } = operand.location;
    if table == Table::Literal && operand.index.is_none() {
        for position in 0..lanes {
            let value = program.literals.get(lane as usize + usize::from(position % width));
            write!(out, "{}{}", if position == 0 { "(" } else { ", " }, Float(value.copied().unwrap_or(f64::NAN)))?;
        }
        return out.write_char(')');
    }
    match (table, lane / 4) {
        (Table::Input, 0) => write!(out, "vPos"),
        (Table::Input, 1) => write!(out, "vPSize"),
        (Table::FloatResult, register) if program.is_texture_shader() => write!(out, "oC{register}"),
        (_, register) => write!(out, "{table}{register}"),
    }?;
    if let Some(location) = operand.index {
        out.push('[');
        write_operand(out, program, Operand { location, index: None }, 1, 1)?;
        out.push(']');
    }
    let swizzle = Swizzle::new([0, 1, 2, 3].map(|position| lane as u8 % 4 + position));
    if (swizzle, width) != (Swizzle::IDENTITY, 4) {
        write!(out, ".{:.*}", width.into(), swizzle.to_string())?;
    }
    Ok(())
}
