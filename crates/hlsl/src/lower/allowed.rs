//! What a profile cannot do. FXC refuses it only if a result depends on it, and engines count on that: a function that
//! samples a texture is shared with a vertex shader that ignores the colour. So these rules see the optimised code.

use dxshade_base::d3d::{Dimension, Model, Stage};
use dxshade_ir::{Fineness, Inst, Module, Op, Scalar};

use super::objects::Origin;
use super::{Lowered, messages};
use crate::diagnostics::{At, Result};
use crate::objects::{Family, Object};
use crate::profile::Profile;

const ANY: Model = Model::new(1, 0);
const V4_1: Model = Model::new(4, 1);
const V5_0: Model = Model::new(5, 0);

/// What an instruction is to the user, whether only pixel shaders have it, and the first model that does.
type Need = (&'static str, bool, Model);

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
            if let Some((what, is_for_pixels, model)) = need
                && (is_for_pixels && profile.stage != Stage::Pixel || profile.model < model)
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
        Op::Sample => ("sampling without a level", true, ANY),
        Op::LevelOfDetail => ("working out a level of detail", true, V4_1),
        Op::DerivativeX | Op::DerivativeY if inst.aux == Fineness::Any as u8 => ("a derivative", true, ANY),
        Op::DerivativeX | Op::DerivativeY => ("a coarse or fine derivative", true, V5_0),
        Op::Discard if module.as_u32(inst.operand(0)) != Some(0) => ("discarding a pixel", true, ANY),
        Op::Gather => {
            let sampling = module.sampling(inst);
            let is_immediate = |lanes: [u64; 4]| lanes.iter().all(|&lane| (-8..8).contains(&(lane as i32)));
            let fits = !sampling.offset.is_some() || module.constant_bits(sampling.offset).is_some_and(is_immediate);
            let is_plain = inst.aux == 0 && !sampling.reference.is_some() && fits;
            ("this form of `Gather`", false, if is_plain { V4_1 } else { V5_0 })
        }
        Op::Size if module.resource(inst.operand(0))?.dimension.is_buffer() => {
            ("asking for a buffer's size", false, V5_0)
        }
        _ => return None,
    })
}

fn need_of_object(object: &Object, stage: Stage) -> Option<Need> {
    let (kind, name) = (object.kind, object.kind.text());
    let is_compute_buffer = stage == Stage::Compute && kind.dimension().is_buffer() && !kind.is_typed();
    Some(match kind.dimension() {
        _ if kind.is_writable() && !is_compute_buffer => (name, kind.family() == Family::Ordered, V5_0),
        _ if kind.family() == Family::Ordered => (name, true, V5_0),
        Dimension::TextureCubeArray => (name, false, V4_1),
        Dimension::Texture2dMs | Dimension::Texture2dMsArray if object.samples == 0 => {
            ("a multisampled texture without a count", false, V4_1)
        }
        _ => return None,
    })
}
