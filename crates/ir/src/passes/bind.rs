//! Binds the resources, and turns the parts of a binding model that need code into code: constant buffers that are
//! push constants, and descriptor tables that start somewhere in a heap.

use dxshade_base::Result;

use super::Pipeline;
use crate::binding::Layout;
use crate::options::{Bindings, Parameter};
use crate::{Builder, Inst, Op, Scalar, Type, Value, errors};

/// Far more than any device has.
const MAX_PUSHED_BYTES: u32 = 4096;

pub(super) fn bind(builder: &mut Builder, layout: &mut Layout, pipeline: &Pipeline<'_>) -> Result<()> {
    let bindings = pipeline.bindings;
    check(bindings)?;
    builder.make_schedule();
    builder.note_scheduled_usage();
    layout.assign(&builder.interface, bindings, pipeline.combine_samplers)?;
    let is_pushed = layout.placements.iter().any(|placement| placement.push_constants.is_some());
    if !is_pushed
        && !(0..layout.descriptors.len()).any(|descriptor| dynamic_offset(layout, bindings, descriptor).is_some())
    {
        return Ok(());
    }
    builder.compact_as_scheduled();
    builder.reopen();
    builder.for_each(
        |inst| inst.op.info().operands.first() == Some(&crate::Operand::Handle),
        |builder, access, inst| {
            let Some(resource) = builder.resource(inst.operand(0)).map(|_| builder[inst.operand(0)].resource()) else {
                return;
            };
            match layout.placements[resource].push_constants {
                Some(_) if builder.check_limits().is_err() => {}
                Some(range) => {
                    let row = builder.before(access, |builder| pushed_row(builder, range, inst.operand(1)));
                    builder.replace(access, row);
                }
                None => {
                    let moved = builder.before(access, |builder| offset_handles(builder, layout, bindings, inst));
                    builder.overwrite(access, moved);
                }
            }
        },
    );
    builder.check_limits()?;
    builder.make_schedule();
    // An offset may have come from a uniform buffer that is new.
    builder.note_scheduled_usage();
    layout.assign(&builder.interface, bindings, pipeline.combine_samplers)
}

fn check(bindings: &Bindings) -> Result<()> {
    if let Some(position) = bindings.map.iter().flatten().position(|entry| entry.count == 0) {
        return Err(errors::bad_option(format_args!("bindings.map[{position}]"), "has a count of 0"));
    }
    let fits =
        |offset: u32, size: u32| (offset | size).is_multiple_of(4) && offset.saturating_add(size) <= MAX_PUSHED_BYTES;
    match bindings.push_constants.iter().position(|pushed| !fits(pushed.offset, pushed.size)) {
        Some(position) => Err(errors::bad_option(
            format_args!("bindings.push_constants[{position}]"),
            "must be whole words within the first 4096 bytes",
        )),
        None => Ok(()),
    }
}

fn dynamic_offset(layout: &Layout, bindings: &Bindings, descriptor: usize) -> Option<Parameter<u32>> {
    bindings.map.as_ref()?[layout.descriptors[descriptor].mapping?].dynamic_offset
}

/// Push constants cannot be indexed freely, and there are few: a dynamic row chooses among all of them.
fn pushed_row(builder: &mut Builder, (offset, size): (u32, u32), row: Value) -> Value {
    let known = builder.as_u32(row);
    let zero = builder.zero(Scalar::F32.times(4));
    (0..size.div_ceil(16)).filter(|&candidate| known.is_none_or(|known| known == candidate)).fold(
        zero,
        |others, candidate| {
            let words = builder.per_lane(4, |builder, lane| match 16 * candidate + 4 * u32::from(lane) {
                word if word < size => builder.parameter(&Parameter::<u32>::PushConstant { offset: offset + word }),
                _ => builder.u32(0),
            });
            let (is_this, floats) =
                (builder.op_int(Op::IEq, row, candidate.into()), builder.reinterpret(words, Scalar::F32));
            builder.select(is_this, floats, others)
        },
    )
}

/// The access, with handles whose indices include the offsets of their tables.
fn offset_handles(builder: &mut Builder, layout: &Layout, bindings: &Bindings, access: Inst) -> Inst {
    let resource_of =
        |builder: &Builder, handle: Value| (builder[handle].op == Op::Handle).then(|| builder[handle].resource());
    let sampler = access.operands().nth(1).and_then(|operand| resource_of(builder, operand));
    let mut moved = access;
    moved.map_operands(|operand| {
        let Some(resource) = resource_of(builder, operand) else { return operand };
        let descriptor = match access.op {
            Op::IncrementCounter | Op::DecrementCounter => layout.placements[resource].counter,
            _ => layout.placements[resource]
                .descriptor
                .or_else(|| layout.descriptor_of_pair(&builder.interface, resource, sampler)),
        };
        let Some(offset) = descriptor.and_then(|descriptor| dynamic_offset(layout, bindings, descriptor)) else {
            return operand;
        };
        let (handle, mut index) = (builder[operand], builder.parameter(&offset));
        if handle.operand(0).is_some() {
            index = builder.op(Op::IAdd, [index, handle.operand(0)]);
        }
        builder.append(Inst::new(Op::Handle, Type::HANDLE, [index]).with_id(resource.0).with_flags(handle.flags))
    });
    moved
}
