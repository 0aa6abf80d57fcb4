//! Takes the module that the HLSL front end has built to its target.

use dxshade_container::root_signature::RootSignature;
use dxshade_hlsl::{Attachments, BackEnd, Profile};
use dxshade_ir::Builder;

use super::settings::recorded_flags;
use crate::writers::Writers;
use crate::{Options, Output, Result, Target};

pub(crate) struct Route<'a> {
    pub(crate) options: &'a Options,
    pub(crate) writers: &'a mut Writers,
}

impl Route<'_> {
    fn is_direct3d9(&self) -> bool {
        Profile::from_name(&self.options.hlsl.profile).is_some_and(Profile::is_direct3d9)
    }

    /// What such a shader means is what its bytecode means, so other targets are reached by way of that.
    fn finish_direct3d9(&mut self, builder: &mut Builder) -> Result<Output> {
        let Options { hlsl, target, direct3d9, .. } = self.options;
        let settings = dxshade_sm1::select::Settings { profile: &hlsl.profile, flags: Some(recorded_flags(hlsl)) };
        let code = self.writers.bytecode.sm1.compile(builder, settings)?;
        if *target == Target::Bytecode {
            return Ok(Output::new(code, &builder.interface, self.options));
        }
        crate::compile::reset(builder, self.options);
        dxshade_sm1::Lifter::default().lift(builder, &code, direct3d9)?;
        self.writers.portable(builder, &code, self.options)
    }
}

impl BackEnd for Route<'_> {
    type Output = Output;

    fn start(&self, builder: &mut Builder) {
        if self.is_direct3d9() { builder.reset(None) } else { crate::compile::reset(builder, self.options) }
    }

    fn finish(&mut self, builder: &mut Builder, attachments: Attachments) -> Result<Output> {
        if self.is_direct3d9() {
            return self.finish_direct3d9(builder);
        }
        if self.options.target != Target::Bytecode {
            builder.reopen();
            return self.writers.portable(builder, &[], self.options);
        }
        let Attachments { root_signature, interfaces } = attachments;
        let root_signature = root_signature.map(RootSignature::to_chunk).transpose()?;
        let flags = recorded_flags(&self.options.hlsl);
        let root_signature = root_signature.as_deref();
        let settings = dxshade_sm4::select::Settings { flags, root_signature, reflection: None, interfaces };
        let mut code = self.writers.bytecode.write(builder, settings, self.options.verifies())?;
        if let Some((_, level)) = self.options.hlsl.profile.split_once("_level_9_") {
            code = self.writers.bytecode.add_level9(builder, &code, level.parse().unwrap_or(1))?;
        }
        Ok(Output::new(code, &builder.interface, self.options))
    }
}
