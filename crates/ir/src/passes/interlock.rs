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

pub(super) fn order_pixels(b: &mut Builder) -> Result<()> {
    if b.interface.stage != Stage::Pixel || !b.interface.resources.iter().any(is_ordered) {
        return Ok(());
    }
    rewrite(b, |rewriter| {
        rewriter.builder.begin_function(Function::Main);
        rewriter.inline(Function::Main);
        rewriter.builder.end();
    })?;
    let Some(mut first) = first_access(b) else { return Ok(()) };
    while b[b[first].scope].op != Op::Function {
        let part = b[first].scope;
        first = if b[part].op.opens_region() { part } else { b[part].operand(0) };
    }
    b.reopen();
    let mark = |b: &mut Builder, before, end| {
        b.before(before, |b| b.append(Inst::new(Op::Interlock, Type::VOID, []).with_aux(end)));
    };
    mark(b, first, 0);
    for (end, _) in b.find_all(|inst| inst.op == Op::Return) {
        mark(b, end, 1);
    }
    b.compact();
    Ok(())
}
