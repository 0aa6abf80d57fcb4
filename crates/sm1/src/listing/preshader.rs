//! The listing of a preshader or a texture shader.

use std::fmt::{self, Write};

use dxshade_base::Swizzle;

use super::float::Float;
use super::header::write_header;
use super::plural;
use crate::preshader::{Location, Operand, Program, Table};

pub(super) fn write_program(out: &mut String, program: &Program<'_>) -> fmt::Result {
    program.constants.map_or(Ok(()), |block| write_header(out, block))?;
    match program.version.to_le_bytes() {
        [minor, major, ..] if program.is_texture_shader() => writeln!(out, "    tx_{major}_{minor}"),
        _ => writeln!(out, "    preshader"),
    }?;
    for step in &program.steps {
        write!(out, "    {} ", step.operation)?;
        write_operand(out, program, step.result, step.lanes, step.lanes)?;
        for (position, &source) in step.sources.iter().enumerate() {
            out.push_str(", ");
            write_operand(
                out,
                program,
                source,
                step.lanes,
                if position == 0 && step.scalar_first { 1 } else { step.lanes },
            )?;
        }
        out.push('\n');
    }
    let count = program.steps.len();
    writeln!(out, "\n// approximately {count} instruction{} used", plural(count))
}

/// `read` is how many lanes the operand has: `lanes`, or one that is repeated.
fn write_operand(out: &mut String, program: &Program<'_>, operand: Operand, lanes: u8, read: u8) -> fmt::Result {
    let Location { table, lane } = operand.location;
    if table == Table::Literal && operand.index.is_none() {
        for position in 0..lanes {
            let value = program.literals.get(lane as usize + usize::from(position % read));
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
    if (swizzle, read) != (Swizzle::IDENTITY, 4) {
        write!(out, ".{:.*}", read.into(), swizzle.to_string())?;
    }
    Ok(())
}
