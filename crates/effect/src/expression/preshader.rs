//! A preshader: FXLC inside a shader, which fills some of its constant registers before it runs.

use std::ops::Range;

use dxshade_base::Result;
use dxshade_ir::{Inst, Module, Op, Scalar};
use dxshade_sm1::preshader::Table;

use super::encode::{bytes, comment};
use super::select::select;
use super::{Input, recipes};
use crate::errors;
use crate::model::Version;

const VERSION: u32 = 0x4658_0201;

/// Whether a preshader can do what an instruction does to its operands.
pub fn can_compute(inst: &Inst) -> bool {
    let recipe = recipes::on_doubles(inst.op, inst.ty.scalar == Scalar::Bool).or(recipes::common(inst.op));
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
    program.inputs.version = VERSION;
    for result in
        program.steps.iter_mut().map(|step| &mut step.result.location).filter(|it| it.table == Table::FloatResult)
    {
        result.lane += 4 * results.start;
    }
    // The first `c`, `b` and `i` register that it writes and how many of each, then for each set its runs of them.
    let count = results.len() as u32;
    let written = bytes(&[results.start, 0, 0, count, 0, 0, 1, results.start, count, 0, 0]);
    let block = program.blocks(Some(written)).and_then(|blocks| comment(b"PRES", &blocks));
    let after_table = 8 + 4 * usize::from(u16::from_le_bytes([shader[6], shader[7]]));
    shader.splice(after_table..after_table, block.ok_or_else(errors::expression_too_long)?);
    Ok(shader)
}
