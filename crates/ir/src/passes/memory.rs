//! Workarounds for memory: zeroing what a game forgot to write, and tables that a driver would copy for each thread.

use dxshade_base::{Mask, Result};

use super::Pipeline;
use super::rewrite::rewrite;
use crate::options::{Device, Register};
use crate::{Barrier, Builder, Builtin, Carried, Function, Hint, Op, Role, Scalar, Storage, Value, VariableId};

/// The rows of the largest uniform buffer that every Direct3D device has.
const MAX_ROWS: usize = 4096;

pub(super) fn zero_groupshared(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let is_shared = |b: &Builder, id: VariableId| b.variables[id].storage == Storage::Groupshared;
    if !pipeline.device.zero_groupshared || !b.variables.indices().any(|id| is_shared(b, id)) {
        return Ok(());
    }
    rewrite(b, |rewriter| {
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
fn zero_together(b: &mut Builder, id: VariableId) {
    let element = b.variables[id].element;
    let length = b.variables[id].length;
    let threads: u64 = b.interface.state.thread_group.iter().map(|&threads| u64::from(threads)).product();
    let reg = b.new_registers(1);
    let first = b.builtin(Builtin::GroupIndex);
    b.write(reg, Mask::X, first);
    let each = b.begin_loop(&[Carried { reg, mask: Mask::X, scalar: Scalar::I32 }], Hint::None, 0);
    let index = b.read(reg, Mask::X, Scalar::I32);
    let is_done = b.op_int(Op::UGe, index, length.into());
    b.when(is_done, |b| b.break_to(each));
    let zero = b.zero(element);
    let next = b.op_int(Op::IAdd, index, threads);
    b.store(id, index, Mask::first(element.lanes), zero);
    b.write(reg, Mask::X, next);
    b.end();
}

/// Moves large tables to a uniform buffer, one element to a row, and returns its contents. A table that does not fit
/// stays where it is.
pub(super) fn move_large_tables(b: &mut Builder, device: &Device) -> Vec<u32> {
    let mut contents = Vec::new();
    let Some(limit) = device.max_immediate_constant_bytes else { return contents };
    for id in b.variables.indices() {
        let (table, first_row) = (&b.variables[id], contents.len() / 4);
        let fits = table.element.scalar.bits() == 32 && first_row + table.padded_length() as usize <= MAX_ROWS;
        if table.storage != Storage::Table || 4 * table.contents.len() <= limit as usize || !fits {
            continue;
        }
        let lanes = usize::from(table.element.lanes);
        for index in 0..table.padded_length() {
            contents.extend(table.entry(index)[..lanes].iter().map(|&bits| bits as u32));
            contents.resize(contents.len().next_multiple_of(4), 0);
        }
        let buffer = b.added_buffer(Role::ImmediateConstants, Register::default());
        for (load, inst) in b.find_all(|inst| inst.op == Op::Load && inst.variable() == id) {
            b.replace_with(load, |b| {
                let buffer = b.handle(buffer, Value::NONE, false);
                let index = b.op_int(Op::IAdd, inst.operand(0), first_row as u64);
                let row = b.load_constant(buffer, index);
                b.gather(&row.lanes()[..lanes], inst.ty.scalar)
            });
        }
    }
    contents
}
