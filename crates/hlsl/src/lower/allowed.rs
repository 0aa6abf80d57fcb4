//! What a profile cannot do. FXC refuses it only if a result depends on it, and engines count on that: a function that
//! samples a texture is shared with a vertex shader that ignores the colour. So these rules see the optimised code.

use dxshade_base::d3d::{Dimension, Model, Stage};
use dxshade_ir::{Fineness, Inst, Module, Op, Scalar};

use super::method::is_immediate_offset;
use super::resources::Origin;
use super::{Lowered, messages};
use crate::diagnostics::{At, Result};
use crate::objects::{Family, Object};
use crate::profile::Profile;

const ANY: Model = Model::new(1, 0);
const V4_1: Model = Model::new(4, 1);
const V5_0: Model = Model::new(5, 0);

/// What an instruction asks of a profile.
struct Need {
    /// The instruction, in the user's terms.
    what: &'static str,
    is_for_pixels: bool,
    since: Model,
}

fn any_stage(what: &'static str, since: Model) -> Need {
    Need { what, is_for_pixels: false, since }
}

fn pixels(what: &'static str, since: Model) -> Need {
    Need { what, is_for_pixels: true, since }
}

impl Lowered<'_> {
    pub(super) fn check_allowed(&self, module: &Module, profile: Profile) -> Result<()> {
        for inst in module.code().iter() {
            let need = match inst.op {
                Op::Handle
                    if let Some(Origin::Object { object, .. }) = self.origins.get(inst.resource().0 as usize) =>
                {
                    need_of_object(object, profile.stage)
                }
                _ => need_of(module, inst),
            };
            if let Some(Need { what, is_for_pixels, since }) = need
                && (is_for_pixels && profile.stage != Stage::Pixel || profile.model < since)
            {
                let fault = if inst.op == Op::Handle { messages::not_in_profile } else { messages::no_instruction };
                return Err(fault(At(inst.place), what, profile));
            }
            if matches!(inst.op, Op::Sample | Op::SampleLevel | Op::SampleGradient) && inst.ty.scalar != Scalar::F32 {
                return Err(messages::sampled_integers(At(inst.place)));
            }
        }
        Ok(())
    }
}

fn need_of(module: &Module, inst: &Inst) -> Option<Need> {
    Some(match inst.op {
        Op::Sample => pixels("sampling without a level", ANY),
        Op::LevelOfDetail => pixels("working out a level of detail", V4_1),
        Op::DerivativeX | Op::DerivativeY if inst.aux == Fineness::Any as u8 => pixels("a derivative", ANY),
        Op::DerivativeX | Op::DerivativeY => pixels("a coarse or fine derivative", V5_0),
        Op::Discard if module.as_u32(inst.operand(0)) != Some(0) => pixels("discarding a pixel", ANY),
        Op::Gather => {
            let sampling = module.sampling(inst);
            let fits =
                !sampling.offset.is_some() || module.constant_bits(sampling.offset).is_some_and(is_immediate_offset);
            let is_plain = inst.aux == 0 && !sampling.reference.is_some() && fits;
            any_stage("this form of `Gather`", if is_plain { V4_1 } else { V5_0 })
        }
        Op::Size if module.resource(inst.operand(0))?.dimension.is_buffer() => {
            any_stage("asking for a buffer's size", V5_0)
        }
        _ => return None,
    })
}

fn need_of_object(object: &Object, stage: Stage) -> Option<Need> {
    let kind = object.kind;
    let name = object.kind.text();
    let is_compute_buffer = stage == Stage::Compute && kind.dimension().is_buffer() && !kind.is_typed();
    Some(match kind.dimension() {
        _ if kind.family() == Family::Ordered => pixels(name, V5_0),
        _ if kind.is_writable() && !is_compute_buffer => any_stage(name, V5_0),
        Dimension::TextureCubeArray => any_stage(name, V4_1),
        Dimension::Texture2dMs | Dimension::Texture2dMsArray if object.samples == 0 => {
            any_stage("a multisampled texture without a count", V4_1)
        }
        _ => return None,
    })
}
