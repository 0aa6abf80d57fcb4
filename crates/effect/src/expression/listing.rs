//! An expression as FXC lists it: `eval(…)`, with operands named after parameters.

use std::fmt::{self, Write};

use dxshade_sm1::preshader::{Float, Location, Operand, Table};

use super::{Literals, Program};
use crate::listing::Text;
use crate::model::Expression;

/// FXC indents every further step this far, wherever the expression stands.
const STEP_INDENT: usize = 24;

const NEGATIVE_ZERO: u32 = (-0.0f32).to_bits();

pub(crate) fn write_expression(out: &mut String, expression: &Expression) -> fmt::Result {
    let program = Program::for_listing(&expression.code).map_err(|_| fmt::Error)?;
    out.push_str("eval(");
    for (position, step) in program.steps.iter().enumerate() {
        if position > 0 {
            write!(out, "\n{:STEP_INDENT$}", "")?;
        }
        write!(out, "{}", step.operation)?;
        for (position, (operand, width)) in step.listed_operands().enumerate() {
            out.push_str(if position == 0 { " " } else { ", " });
            write_operand(out, &program, operand, step.lanes, width)?;
        }
    }
    out.write_char(')')
}

/// `width` is how many lanes the operand has: `lanes`, or one that is repeated.
fn write_operand(out: &mut String, program: &Program, operand: Operand, lanes: u8, width: u8) -> fmt::Result {
    let Location { table, lane } = operand.location;
    let register = lane / 4;
    match (table, program.input_at(register)) {
        (Table::Literal, _) if operand.index.is_none() => {
            for position in 0..lanes {
                out.push_str(if position == 0 { "(" } else { ", " });
                write_literal(out, &program.literals, lane as usize + usize::from(position % width))?;
            }
            return out.write_char(')');
        }
        (Table::Constant, Some(input)) => {
            write!(out, "{}", Text(&input.name))?;
            let row = register - u32::from(input.register);
            if operand.index.is_none() && input.count > 1 || row > 0 {
                write!(out, "[{row}]")?;
            }
        }
        (Table::Literal, _) => write!(out, "l{register}")?,
        (Table::FloatResult, _) if lane == 0 => out.push_str("expr"),
        (Table::FloatResult, _) => write!(out, "expr{register}")?,
        _ => write!(out, "{table}{register}")?,
    }
    if let Some(location) = operand.index {
        out.push('[');
        write_operand(out, program, Operand { location, index: None }, 1, 1)?;
        out.push(']');
    }
    if width < 4 {
        out.push('.');
        out.extend("xyzw".chars().cycle().skip(lane as usize % 4).take(width.into()));
    }
    Ok(())
}

fn write_literal(out: &mut String, literals: &Literals, lane: usize) -> fmt::Result {
    match literals {
        Literals::Doubles(values) => {
            write!(out, "{}", Float(values.get(lane).copied().unwrap_or(f64::NAN)))
        }
        // A literal has no type, so what would be an odd float is taken for an integer.
        Literals::Words(words) => match words.get(lane).copied().unwrap_or_default() {
            bits if f32::from_bits(bits).is_normal() || bits == NEGATIVE_ZERO => {
                write!(out, "{:.6}", f32::from_bits(bits))
            }
            bits => write!(out, "{}", bits.cast_signed()),
        },
    }
}
