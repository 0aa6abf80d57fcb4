//! The steps of an expression. `fx_2_0` names its inputs by register, and later versions by parameter.

use dxshade_base::Result;
use dxshade_base::vkd3d::Scientific;
use dxshade_sm1::preshader::{Location, Operand, Table};

use super::{Lines, joined};
use crate::expression::{Literals, Program};
use crate::listing::Text;

pub(super) fn write(out: &mut Lines<'_>, code: &[u8]) -> Result<()> {
    let program = Program::for_listing(code)?;
    out.nested(|out| {
        for step in &program.steps {
            let operands = step.listed_operands().map(|(each, width)| operand(&program, each, step.lanes, width));
            out.start(format_args!("{} {}\n", step.operation, joined(operands)));
        }
        Ok(())
    })
}

/// `width` is how many lanes the operand has: `lanes`, or one that is repeated.
fn operand(program: &Program, Operand { location, index }: Operand, lanes: u8, width: u8) -> String {
    let index = index.map_or(String::new(), |index| format!("[{}{}]", register(program, index), swizzle(index, width)));
    if location.table != Table::Literal {
        return register(program, location) + &index + &swizzle(location, width);
    }
    let literal = |lane: usize| match &program.literals {
        Literals::Doubles(values) => Scientific::Double(values.get(lane).copied().unwrap_or_default()).to_string(),
        Literals::Words(words) => Scientific::Single(f32::from_bits(words.get(lane).copied().unwrap_or(0))).to_string(),
    };
    format!("({}){index}", joined((0..lanes).map(|lane| literal(location.lane as usize + usize::from(lane % width)))))
}

fn register(program: &Program, Location { table, lane }: Location) -> String {
    let number = lane / 4;
    match (table, program.input_at(number), &program.literals) {
        (Table::Constant, Some(input), Literals::Words(_)) if input.count > 1 => {
            format!("{}[{}]", Text(&input.name), number - u32::from(input.register))
        }
        (Table::Constant, Some(input), Literals::Words(_)) => Text(&input.name).to_string(),
        (Table::FloatResult, ..) => "expr".into(),
        _ => format!("{table}{number}"),
    }
}

fn swizzle(location: Location, lanes: u8) -> String {
    let letters = "xyzw".chars().skip(location.lane as usize % 4).take(lanes.into());
    if lanes < 4 { ['.'].into_iter().chain(letters).collect() } else { String::new() }
}
