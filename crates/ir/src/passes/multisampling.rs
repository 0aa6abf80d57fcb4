//! Multisampled textures that have one sample.
//!
//! Direct3D lets a shader load from such a texture as from any multisampled one. Elsewhere it is a plain texture, and
//! must be declared as one.

use dxshade_base::Result;
use dxshade_base::d3d::Dimension;

use super::Pipeline;
use crate::{Builder, Op, Resource};

pub(super) fn demote_single_sampled(builder: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let has_one_sample = |view: &Resource| {
        view.dimension.is_multisampled() && (view.samples == 1 || pipeline.device.disable_multisampling)
    };
    if !builder.interface.resources.iter().any(has_one_sample) {
        return Ok(());
    }
    builder.for_each(
        |inst| matches!(inst.op, Op::LoadTexel | Op::Size | Op::SampleCount),
        |builder, access, mut inst| {
            if !builder.resource(inst.operand(0)).is_some_and(has_one_sample) {
                return;
            }
            let [level, one] = [0, 1].map(|number| builder.u32(number));
            match inst.op {
                Op::SampleCount => return builder.replace(access, one),
                Op::LoadTexel => inst.slots[2] = level.0,
                _ => inst.slots[1] = level.0,
            }
            builder.overwrite(access, inst);
        },
    );
    for view in builder.interface_mut().resources.iter_mut().filter(|view| has_one_sample(view)) {
        view.dimension = if view.dimension.is_array() { Dimension::Texture2dArray } else { Dimension::Texture2d };
    }
    Ok(())
}
