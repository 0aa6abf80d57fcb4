//! Rasterizer-ordered views.
//!
//! Direct3D orders each access by itself. Elsewhere there is one critical section, which every pixel must enter and
//! leave exactly once: so it begins outside all control flow, before the first access, and the shader has one return.

use dxshade_base::Result;
use dxshade_base::d3d::Stage;

use super::rewrite::rewrite;
use crate::{Builder, Function, Inst, Module, Op, Resource, ResourceFlags, Type, Value};

fn is_ordered(resource: &Resource) -> bool {
    resource.flags.contains(ResourceFlags::RASTERIZER_ORDERED)
}

fn first_access(module: &Module) -> Option<Value> {
    let accesses =
        |inst: &Inst| inst.operands().take(1).any(|operand| module.resource(operand).is_some_and(is_ordered));
    module.code().indices().find(|&value| accesses(&module[value]))
}

pub(super) fn order_pixels(builder: &mut Builder) -> Result<()> {
    if builder.interface.stage != Stage::Pixel || !builder.interface.resources.iter().any(is_ordered) {
        return Ok(());
    }
    rewrite(builder, |rewriter| {
        rewriter.builder.begin_function(Function::Main);
        rewriter.inline(Function::Main);
        rewriter.builder.end();
    })?;
    let Some(mut first) = first_access(builder) else { return Ok(()) };
    while builder[builder[first].scope].op != Op::Function {
        let part = builder[first].scope;
        first = if builder[part].op.opens_region() { part } else { builder[part].operand(0) };
    }
    builder.reopen();
    let mark = |builder: &mut Builder, before, end| {
        builder.before(before, |builder| builder.append(Inst::new(Op::Interlock, Type::VOID, []).with_aux(end)));
    };
    mark(builder, first, 0);
    builder.for_each(|inst| inst.op == Op::Return, |builder, end, _| mark(builder, end, 1));
    builder.compact();
    Ok(())
}
