//! Workarounds for memory: zeroing what a game forgot to write, and tables that a driver would copy for each thread.

use dxshade_base::{Mask, Result};

use super::Pipeline;
use super::rewrite::rewrite;
use crate::options::{Device, Register};
use crate::{Barrier, Builder, Builtin, Carried, Function, Hint, Op, Role, Scalar, Storage, Value, VariableId};

/// The rows of the largest uniform buffer that every Direct3D device has.
const MAX_ROWS: usize = 4096;

pub(super) fn zero_groupshared(builder: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let is_shared = |builder: &Builder, id: VariableId| builder.variables[id].storage == Storage::Groupshared;
    if !pipeline.device.zero_groupshared || !builder.variables.indices().any(|id| is_shared(builder, id)) {
        return Ok(());
    }
    rewrite(builder, |rewriter| {
        rewriter.builder.begin_function(Function::Main);
        for id in rewriter.builder.variables.indices() {
            if is_shared(rewriter.builder, id) {
                zero_together(rewriter.builder, id);
            }
        }
        rewriter.builder.barrier(Barrier::WAIT | Barrier::GROUPSHARED);
        rewriter.inline(Function::Main);
        rewriter.builder.end();
    })
}

/// Each thread takes every n-th element.
fn zero_together(builder: &mut Builder, id: VariableId) {
    let (element, length) = (builder.variables[id].element, builder.variables[id].length);
    let threads: u64 = builder.interface.state.thread_group.iter().map(|&threads| u64::from(threads)).product();
    let (reg, first) = (builder.new_registers(1), builder.builtin(Builtin::GroupIndex));
    builder.write(reg, Mask::X, first);
    let each = builder.begin_loop(&[Carried { reg, mask: Mask::X, scalar: Scalar::I32 }], Hint::None, 0);
    let index = builder.read(reg, Mask::X, Scalar::I32);
    let is_done = builder.op_int(Op::UGe, index, length.into());
    builder.when(is_done, |builder| builder.break_to(each));
    let (zero, next) = (builder.zero(element), builder.op_int(Op::IAdd, index, threads));
    builder.store(id, index, Mask::first(element.lanes), zero);
    builder.write(reg, Mask::X, next);
    builder.end();
}

/// Moves large tables to a uniform buffer, one element to a row, and returns its contents. A table that does not fit
/// stays where it is.
pub(super) fn move_large_tables(builder: &mut Builder, device: &Device) -> Vec<u32> {
    let mut contents = Vec::new();
    let Some(limit) = device.max_immediate_constant_bytes else { return contents };
    for id in builder.variables.indices() {
        let (table, first_row) = (&builder.variables[id], contents.len() / 4);
        let fits = table.element.scalar.bits() == 32 && first_row + table.padded_length() as usize <= MAX_ROWS;
        if table.storage != Storage::Table || 4 * table.contents.len() <= limit as usize || !fits {
            continue;
        }
        let lanes = usize::from(table.element.lanes);
        let row = |index| {
            table
                .entry(index)
                .into_iter()
                .enumerate()
                .map(move |(lane, bits)| if lane < lanes { bits as u32 } else { 0 })
        };
        contents.extend((0..table.padded_length()).flat_map(row));
        let buffer = builder.added_buffer(Role::ImmediateConstants, Register::default());
        builder.for_each(
            |inst| inst.op == Op::Load && inst.variable() == id,
            |builder, load, inst| {
                let value = builder.before(load, |builder| {
                    let (buffer, row) = (
                        builder.handle(buffer, Value::NONE, false),
                        builder.op_int(Op::IAdd, inst.operand(0), first_row as u64),
                    );
                    let row = builder.load_constant(buffer, row);
                    builder.gather(&row.lanes()[..lanes], inst.ty.scalar)
                });
                builder.replace(load, value);
            },
        );
    }
    contents
}
