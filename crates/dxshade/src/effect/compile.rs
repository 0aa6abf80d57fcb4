//! HLSL to an effect. Each of its shaders takes the route that it would take alone.

use dxshade_hlsl::{
    Attachments, BackEnd, EFFECT_PROFILE, EffectBackEnd, EffectSettings, FrontEnd, Outcome, Settings, Source,
};
use dxshade_ir::Builder;

use super::Version;
use crate::hlsl::{Hlsl, Route, settings};
use crate::writers::Writers;
use crate::{Options, Result};

pub(crate) fn compile(
    front_end: &mut FrontEnd,
    source: &Source,
    version: Version,
    options: &Options,
    builder: &mut Builder,
    writers: &mut Writers,
) -> Outcome<Vec<u8>> {
    let Hlsl { child_effect: is_child, slow_effect: slow_operations, keep_empty_buffers, .. } = options.hlsl;
    let effect = EffectSettings { version, is_child, slow_operations, keep_empty_buffers };
    let settings = settings::for_front_end(&options.hlsl, EFFECT_PROFILE);
    let back_end = &mut Shaders { options: options.clone(), writers };
    let (effect, diagnostics) = front_end.effect(source, effect, &settings, builder, back_end);
    (effect.map(|effect| dxshade_effect::write(&effect)), diagnostics)
}

struct Shaders<'a> {
    /// With the profile of the current shader.
    options: Options,
    writers: &'a mut Writers,
}

impl BackEnd for Shaders<'_> {
    type Output = Vec<u8>;

    fn start(&self, builder: &mut Builder) {
        crate::compile::reset(builder, &self.options);
    }

    fn finish(&mut self, builder: &mut Builder, attachments: Attachments) -> Result<Vec<u8>> {
        Route { options: &self.options, writers: self.writers }.finish(builder, attachments).map(|output| output.code)
    }
}

impl EffectBackEnd for Shaders<'_> {
    fn select(&mut self, profile: &str) -> Result<Settings> {
        let options = &mut self.options.hlsl;
        options.profile = settings::upgraded_profile(profile, options).unwrap_or(profile).into();
        Ok(settings::for_front_end(options, settings::profile(&options.profile)?))
    }

    fn assemble(&self, text: &str) -> Result<Vec<u8>> {
        dxshade_sm1::assemble(text.as_bytes())
    }
}
