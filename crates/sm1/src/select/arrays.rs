//! Direct3D 9 has no memory, and can index only a vertex shader's constants. Every other array becomes a value for each
//! element, and an index chooses among those.

use dxshade_base::{IndexVec, Mask, Result};
use dxshade_ir::passes::rewrite::{Rewriter, rewrite};
use dxshade_ir::passes::{Optimization, optimize};
use dxshade_ir::{Builder, Inst, Op, Reg, Storage, Value, VariableId};

use super::errors;

/// Takes and leaves compacted code.
pub(super) fn remove_arrays(builder: &mut Builder, can_index_constants: bool) -> Result<()> {
    if !has_arrays_to_remove(builder, can_index_constants)? {
        return Ok(());
    }
    rewrite(builder, |rewriter| {
        // The register of each array's first element.
        let mut elements: IndexVec<VariableId, Reg> = IndexVec::default();
        for (value, inst) in rewriter.source.code().enumerate() {
            match inst.op {
                // Past a limit, only the structure is finished.
                _ if rewriter.builder.check_limits().is_err() && !inst.op.is_marker() => {}
                Op::Function => {
                    rewriter.copy(value);
                    let lengths: Vec<u32> = rewriter.builder.variables.iter().map(|variable| variable.length).collect();
                    elements = lengths.into_iter().map(|length| rewriter.builder.new_registers(length)).collect();
                }
                Op::Store => store(rewriter, inst, elements[inst.variable()]),
                Op::Load if is_local(rewriter.builder, inst) => load_local(rewriter, value, elements[inst.variable()]),
                Op::Load if !can_index_constants => load_table(rewriter, value),
                Op::LoadConstant if !can_index_constants => load_constant(rewriter, value),
                _ => rewriter.copy(value),
            }
        }
    })?;
    // Branches that held stores can now be flattened.
    builder.reopen();
    optimize(builder, Optimization::default())
}

fn is_local(builder: &Builder, access: &Inst) -> bool {
    builder.variables[access.variable()].storage == Storage::Local
}

/// Fails if there is one that cannot be removed.
fn has_arrays_to_remove(builder: &Builder, can_index_constants: bool) -> Result<bool> {
    let (mut loops, mut is_needed) = (0, false);
    for inst in builder.code().iter() {
        match inst.op {
            Op::Loop => loops += 1,
            Op::Repeat => loops -= 1,
            Op::Store if loops > 0 => return Err(errors::store_in_loop().at_offset(inst.place as usize)),
            Op::Load | Op::Store => is_needed |= is_local(builder, inst) || !can_index_constants,
            Op::LoadConstant => is_needed |= !can_index_constants && !builder[inst.operand(1)].is_constant(),
            _ => {}
        }
    }
    Ok(is_needed)
}

fn load_local(rewriter: &mut Rewriter<'_>, load: Value, first: Reg) {
    let inst = rewriter.source[load];
    let length = rewriter.builder.variables[inst.variable()].length;
    choose(rewriter, load, inst.operand(0), length, |b, element| {
        b.read(Reg(first.0 + element), Mask::first(inst.ty.lanes), inst.ty.scalar)
    });
}

fn load_table(rewriter: &mut Rewriter<'_>, load: Value) {
    let inst = rewriter.source[load];
    let length = rewriter.builder.variables[inst.variable()].length;
    choose(rewriter, load, inst.operand(0), length, |b, element| {
        b.constant(inst.ty, b.variables[inst.variable()].entry(element))
    });
}

fn load_constant(rewriter: &mut Rewriter<'_>, load: Value) {
    let inst = rewriter.source[load];
    let handle = rewriter.copy_of(inst.operand(0));
    let rows = rewriter.builder.resource(handle).map_or(1, |buffer| buffer.size.div_ceil(16));
    choose(rewriter, load, inst.operand(1), rows, |b, row| {
        let row = b.u32(row);
        b.load_constant(handle, row)
    });
}

/// Makes `read` stand for the element that `index` names.
fn choose(
    rewriter: &mut Rewriter<'_>,
    read: Value,
    index: Value,
    length: u32,
    element: impl Fn(&mut Builder, u32) -> Value,
) {
    let (index, b) = (rewriter.copy_of(index), &mut *rewriter.builder);
    let chosen = match b.as_u32(index) {
        Some(known) => element(b, known.min(length.saturating_sub(1))),
        // Testing for "at least" takes one instruction less than for "equal", and out of range anything will do.
        None => (1..length).fold(element(b, 0), |lower, candidate| {
            let is_reached = b.op_int(Op::SGe, index, candidate.into());
            let value = element(b, candidate);
            b.select(is_reached, value, lower)
        }),
    };
    rewriter.set_copy(read, chosen);
}

/// Each element that the index may name becomes a choice between the new value and its old one.
fn store(rewriter: &mut Rewriter<'_>, inst: &Inst, first: Reg) {
    let index = rewriter.copy_of(inst.operand(0));
    let value = rewriter.copy_of(inst.operand(1));
    let b = &mut *rewriter.builder;
    let length = b.variables[inst.variable()].length;
    // Optimising can reveal a constant index that is out of range. It names no element.
    let reach = b.as_u32(index).map_or(0..length, |known| known..known.saturating_add(1).min(length));
    for element in reach {
        let reg = Reg(first.0 + element);
        let is_it = b.op_int(Op::IEq, index, element.into());
        let old = b.read(reg, inst.mask(), b.ty(value).scalar);
        let new = b.select(is_it, value, old);
        b.write(reg, inst.mask(), new);
    }
}
