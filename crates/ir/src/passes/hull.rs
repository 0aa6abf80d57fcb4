//! A hull shader as Vulkan and OpenGL run it: one function, once for each output control point.

use dxshade_base::Result;
use dxshade_base::d3d::Stage;

use super::rewrite::rewrite;
use super::{Pipeline, change_outputs};
use crate::{Barrier, Builder, Builtin, Element, Function, Hint, Io, Op, Type};

/// Makes the control point, waits for the others, and then has the first invocation compute the patch constants.
pub(super) fn merge_hull_functions(builder: &mut Builder) -> Result<()> {
    if builder.interface.stage != Stage::Hull {
        return Ok(());
    }
    builder.compact();
    let reads_outputs = builder
        .code()
        .iter()
        .any(|inst| inst.op == Op::Input && builder.interface.elements[inst.element()].io == Io::Output);
    rewrite(builder, |rewriter| {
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
fn pass_control_point_through(builder: &mut Builder) {
    let point = builder.builtin(Builtin::ControlPointId);
    for id in builder.interface.elements.indices() {
        let output = builder.interface.elements[id];
        let is_same =
            |input: &Element| (input.register, input.mask.lowest()) == (output.register, output.mask.lowest());
        let input = builder.interface.signature(Io::Input).find(|(_, input)| is_same(input)).map(|(input, _)| input);
        if let Some(input) = input.filter(|_| output.io == Io::Output && !output.dropped) {
            let value = builder.input(input, point);
            builder.output_fitted(id, value);
        }
    }
}

pub(super) fn apply_tessellator_state(builder: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    if !matches!(builder.interface.stage, Stage::Hull | Stage::Domain) {
        return Ok(());
    }
    let (state, given) = (&mut builder.interface_mut().state, pipeline.parameters);
    state.domain = given.tessellator_domain.or(state.domain);
    state.partitioning = given.tessellator_partitioning.or(state.partitioning);
    state.tess_primitive = given.tessellator_primitive.or(state.tess_primitive);
    if let Some(limit) = pipeline.device.max_tess_factor {
        // Not `fmin`: a NaN culls the patch, and must stay one.
        change_outputs(
            builder,
            |_, element| element.is_tess_factor() && element.ty() == Type::F32,
            |builder, _, factor| {
                let limit = builder.f32(limit);
                let is_above = builder.op(Op::FLt, [limit, factor]);
                builder.select(is_above, limit, factor)
            },
        );
    }
    Ok(())
}
