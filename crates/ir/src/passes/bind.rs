//! Binds the resources, and turns the parts of a binding model that need code into code: constant buffers that are
//! push constants, and descriptor tables that start somewhere in a heap.

use dxshade_base::Result;

use super::Pipeline;
use crate::binding::Layout;
use crate::options::{Bindings, Parameter};
use crate::{Builder, Inst, Op, Operand, Scalar, Type, Value, errors};

/// Far more than any device has.
const MAX_PUSHED_BYTES: u32 = 4096;

pub(super) fn bind(b: &mut Builder, layout: &mut Layout, pipeline: &Pipeline<'_>) -> Result<()> {
    let bindings = pipeline.bindings;
    check(bindings)?;
    b.make_schedule();
    b.note_scheduled_usage();
    layout.assign(&b.interface, bindings, pipeline.combine_samplers)?;
    let is_pushed = layout.placements.iter().any(|placement| placement.push_constants.is_some());
    let is_offset = (0..layout.descriptors.len()).any(|index| dynamic_offset(layout, bindings, index).is_some());
    if !is_pushed && !is_offset {
        return Ok(());
    }
    b.compact_as_scheduled();
    b.reopen();
    let takes_handle = |inst: &Inst| inst.op.info().operands.first() == Some(&Operand::Handle);
    for (access, inst) in b.find_all(|inst| takes_handle(inst) && b[inst.operand(0)].op == Op::Handle) {
        b.check_limits()?;
        if let Some(range) = layout.placements[b[inst.operand(0)].resource()].push_constants {
            b.replace_with(access, |b| pushed_row(b, range, inst.operand(1)));
        } else {
            let moved = b.before(access, |b| offset_handles(b, layout, bindings, inst));
            b.overwrite(access, moved);
        }
    }
    b.check_limits()?;
    b.make_schedule();
    // An offset may have come from a uniform buffer that is new.
    b.note_scheduled_usage();
    layout.assign(&b.interface, bindings, pipeline.combine_samplers)
}

fn check(bindings: &Bindings) -> Result<()> {
    if let Some(position) = bindings.map.iter().flatten().position(|entry| entry.count == 0) {
        return Err(errors::bad_option(&format_args!("bindings.map[{position}]"), "has a count of 0"));
    }
    let fits =
        |offset: u32, size: u32| (offset | size).is_multiple_of(4) && offset.saturating_add(size) <= MAX_PUSHED_BYTES;
    match bindings.push_constants.iter().position(|pushed| !fits(pushed.offset, pushed.size)) {
        Some(position) => Err(errors::bad_option(
            &format_args!("bindings.push_constants[{position}]"),
            "must be whole words within the first 4096 bytes",
        )),
        None => Ok(()),
    }
}

fn dynamic_offset(layout: &Layout, bindings: &Bindings, descriptor: usize) -> Option<Parameter<u32>> {
    bindings.map.as_ref()?[layout.descriptors[descriptor].mapping?].dynamic_offset
}

/// Push constants cannot be indexed freely, and there are few: a dynamic row chooses among all of them.
fn pushed_row(b: &mut Builder, (offset, size): (u32, u32), row: Value) -> Value {
    let known = b.as_u32(row);
    let mut chosen = b.zero(Scalar::F32.times(4));
    for candidate in (0..size.div_ceil(16)).filter(|&candidate| known.is_none_or(|known| known == candidate)) {
        let words = b.per_lane(4, |b, lane| match 16 * candidate + 4 * u32::from(lane) {
            word if word < size => b.parameter(&Parameter::<u32>::PushConstant { offset: offset + word }),
            _ => b.u32(0),
        });
        let is_this = b.op_int(Op::IEq, row, candidate.into());
        let floats = b.reinterpret(words, Scalar::F32);
        chosen = b.select(is_this, floats, chosen);
    }
    chosen
}

/// The access, with handles whose indices include the offsets of their tables.
fn offset_handles(b: &mut Builder, layout: &Layout, bindings: &Bindings, access: Inst) -> Inst {
    let resource_of = |b: &Builder, handle: Value| (b[handle].op == Op::Handle).then(|| b[handle].resource());
    let sampler = access.operands().nth(1).and_then(|operand| resource_of(b, operand));
    let mut moved = access;
    moved.map_operands(|operand| {
        let Some(resource) = resource_of(b, operand) else { return operand };
        let descriptor = match access.op {
            Op::IncrementCounter | Op::DecrementCounter => layout.placements[resource].counter,
            _ => layout.placements[resource]
                .descriptor
                .or_else(|| layout.descriptor_of_pair(&b.interface, resource, sampler)),
        };
        let Some(offset) = descriptor.and_then(|descriptor| dynamic_offset(layout, bindings, descriptor)) else {
            return operand;
        };
        let (handle, mut index) = (b[operand], b.parameter(&offset));
        if handle.operand(0).is_some() {
            index = b.op(Op::IAdd, [index, handle.operand(0)]);
        }
        b.append(Inst::new(Op::Handle, Type::HANDLE, [index]).with_id(resource.0).with_flags(handle.flags))
    });
    moved
}
