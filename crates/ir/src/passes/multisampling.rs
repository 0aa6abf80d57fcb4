//! Multisampled textures that have one sample.
//!
//! Direct3D lets a shader load from such a texture as from any multisampled one. Elsewhere it is a plain texture, and
//! must be declared as one.

use dxshade_base::Result;
use dxshade_base::d3d::Dimension;

use super::Pipeline;
use crate::{Builder, Inst, Op, Resource};

pub(super) fn demote_single_sampled(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let has_one_sample = |view: &Resource| {
        view.dimension.is_multisampled() && (view.samples == 1 || pipeline.device.disable_multisampling)
    };
    if !b.interface.resources.iter().any(has_one_sample) {
        return Ok(());
    }
    let is_access = |inst: &Inst| matches!(inst.op, Op::LoadTexel | Op::Size | Op::SampleCount);
    for (access, mut inst) in
        b.find_all(|inst| is_access(inst) && b.resource(inst.operand(0)).is_some_and(has_one_sample))
    {
        if inst.op == Op::SampleCount {
            b.replace_with(access, |b| b.u32(1));
        } else {
            let level = if inst.op == Op::LoadTexel { 2 } else { 1 };
            inst.slots[level] = b.u32(0).0;
            b.overwrite(access, inst);
        }
    }
    for view in b.interface_mut().resources.iter_mut().filter(|view| has_one_sample(view)) {
        view.dimension = if view.dimension.is_array() { Dimension::Texture2dArray } else { Dimension::Texture2d };
    }
    Ok(())
}
