//! A hull shader as Vulkan and OpenGL run it: one function, once for each output control point.

use dxshade_base::Result;
use dxshade_base::d3d::Stage;

use super::rewrite::rewrite;
use super::{Pipeline, change_outputs};
use crate::{Barrier, Builder, Builtin, Element, Function, Hint, Io, Op, Type};

/// Makes the control point, waits for the others, and then has the first invocation compute the patch constants.
pub(super) fn merge_hull_functions(b: &mut Builder) -> Result<()> {
    if b.interface.stage != Stage::Hull {
        return Ok(());
    }
    b.compact();
    let reads_outputs =
        b.code().iter().any(|inst| inst.op == Op::Input && b.interface.elements[inst.element()].io == Io::Output);
    rewrite(b, |rewriter| {
        rewriter.builder.begin_function(Function::Main);
        match rewriter.source.function(Function::Main) {
            Some(_) => rewriter.inline(Function::Main),
            None => pass_control_point_through(rewriter.builder),
        }
        if reads_outputs {
            rewriter.builder.barrier(Barrier::CONTROL_POINTS);
        }
        let point = rewriter.builder.builtin(Builtin::ControlPointId);
        let is_first = rewriter.builder.op_int(Op::IEq, point, 0);
        rewriter.builder.begin_if(is_first, Hint::None);
        rewriter.inline(Function::Patch);
        rewriter.builder.end();
        rewriter.builder.end();
    })
}

/// Each output is the input in the same register and lanes.
fn pass_control_point_through(b: &mut Builder) {
    let point = b.builtin(Builtin::ControlPointId);
    for id in b.interface.elements.indices() {
        let output = b.interface.elements[id];
        let is_same =
            |input: &Element| (input.register, input.mask.lowest()) == (output.register, output.mask.lowest());
        let input = b.interface.signature(Io::Input).find(|(_, input)| is_same(input)).map(|(input, _)| input);
        if let Some(input) = input.filter(|_| output.io == Io::Output && !output.dropped) {
            let value = b.input(input, point);
            b.output_fitted(id, value);
        }
    }
}

pub(super) fn apply_tessellator_state(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    if !matches!(b.interface.stage, Stage::Hull | Stage::Domain) {
        return Ok(());
    }
    let state = &mut b.interface_mut().state;
    let given = pipeline.parameters;
    state.domain = given.tessellator_domain.or(state.domain);
    state.partitioning = given.tessellator_partitioning.or(state.partitioning);
    state.tess_primitive = given.tessellator_primitive.or(state.tess_primitive);
    if let Some(limit) = pipeline.device.max_tess_factor {
        // Not `fmin`: a NaN culls the patch, and must stay one.
        let is_factor = |_, element: &Element| element.is_tess_factor() && element.ty() == Type::F32;
        change_outputs(b, is_factor, |b, _, factor| {
            let limit = b.f32(limit);
            let is_above = b.op(Op::FLt, [limit, factor]);
            b.select(is_above, limit, factor)
        });
    }
    Ok(())
}
