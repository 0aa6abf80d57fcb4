//! A preshader: FXLC inside a shader, which fills some of its constant registers before it runs.

use std::ops::Range;

use dxshade_base::Result;
use dxshade_ir::{Inst, Module, Op};
use dxshade_sm1::preshader::Table;

use super::encode::{bytes, comment};
use super::select::select;
use super::{Input, PRESHADER_2_1, recipes};
use crate::errors;
use crate::model::Version;

/// Whether a preshader can do what an instruction does to its operands.
pub fn can_compute(inst: &Inst) -> bool {
    let recipe = recipes::on_doubles(inst.op, inst.ty.scalar).or(recipes::common(inst.op));
    recipe.is_some() || matches!(inst.op, Op::Dot | Op::Any)
}

/// The shader, which begins with its constant table, with a preshader after that. `module` and `inputs` are as
/// [`compile`](super::compile) takes them, and the outputs count from the first of the registers in `results`.
pub fn add_preshader(
    mut shader: Vec<u8>,
    module: &Module,
    inputs: &[Option<Input<'_>>],
    results: Range<u32>,
) -> Result<Vec<u8>> {
    let mut program = select(module, inputs, Version::Fx2_0)?;
    program.inputs.version = PRESHADER_2_1;
    let written = program.steps.iter_mut().map(|step| &mut step.result.location);
    for location in written.filter(|location| location.table == Table::FloatResult) {
        location.lane += 4 * results.start;
    }
    let block = program.to_bytes(Some(written_registers(results))).and_then(|code| comment(b"PRES", &code));
    let place = end_of_constant_table(&shader);
    shader.splice(place..place, block.ok_or_else(errors::expression_too_long)?);
    Ok(shader)
}

/// The contents of the `PRSI` block, for a preshader that writes only these `c` registers.
fn written_registers(floats: Range<u32>) -> Vec<u8> {
    let (first, count) = (floats.start, floats.len() as u32);
    // Each part has the `c`, the `b` and the `i` registers in turn. A set's runs come after their number.
    let firsts = [first, 0, 0];
    let counts = [count, 0, 0];
    let runs = [1, first, count, 0, 0];
    bytes(&[&firsts[..], &counts, &runs].concat())
}

/// The table follows the version token and its own comment token, whose upper half counts its words.
fn end_of_constant_table(shader: &[u8]) -> usize {
    let words = u16::from_le_bytes([shader[6], shader[7]]);
    4 * (2 + usize::from(words))
}
