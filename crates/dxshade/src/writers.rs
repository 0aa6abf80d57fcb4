//! The end of the route to SPIR-V, GLSL and MSL: the passes that they share, and then the target's writer.

use dxshade_base::Order;
use dxshade_ir::Builder;
use dxshade_ir::binding::Layout;
use dxshade_ir::passes::{self, Pipeline};
use dxshade_text::Language;

use crate::options::{Binding, DESCRIPTOR_HEAP, Environment};
use crate::{Options, Output, Result, Target, names};

/// The buffers of the back ends.
#[derive(Default)]
pub(crate) struct Writers {
    layout: Layout,
    spirv: dxshade_spirv::Buffers,
    text: dxshade_text::Buffers,
    pub(crate) bytecode: crate::bytecode::Writer,
}

impl Writers {
    /// Takes a module to any target but bytecode. `bytecode` is what it was read from, if anything.
    pub(crate) fn portable(&mut self, builder: &mut Builder, bytecode: &[u8], options: &Options) -> Result<Output> {
        let immediate_constants = passes::prepare(builder, &mut self.layout, &pipeline(options))?;
        if matches!(options.target, Target::Ir | Target::Glsl | Target::Msl) {
            builder.compact_as_scheduled();
        }
        let language = match options.target {
            Target::Glsl => Some(Language::Glsl(&options.glsl)),
            Target::Msl => Some(Language::Msl(&options.msl)),
            _ => None,
        };
        let code = match language {
            Some(language) => self.write_text(builder, bytecode, options, language)?,
            None => self.write(builder, options)?,
        };

        let mut output = Output { immediate_constants, ..Output::new(code, &builder.interface, options) };
        if !options.code_only {
            output.bindings = self.layout.descriptors.iter().map(|descriptor| descriptor.binding.clone()).collect();
            let name = |descriptor| self.text.descriptor_name(descriptor);
            match language {
                Some(_) => output.binding_names = (0..output.bindings.len()).map(name).collect(),
                None => merge_aliases(&mut output.bindings),
            }
        }
        Ok(output)
    }

    fn write_text(
        &mut self,
        builder: &mut Builder,
        bytecode: &[u8],
        options: &Options,
        language: Language<'_>,
    ) -> Result<Vec<u8>> {
        dxshade_text::number_bindings(&mut self.layout, &options.bindings, language);
        let mut constants = names::from_bytecode(bytecode, builder.interface_mut());
        constants.extend(names::from_source(&builder.interface));
        constants.order();
        let (layout, device) = (&self.layout, &options.device);
        let job = dxshade_text::Job { module: builder, layout, device, language, constants: &constants };
        dxshade_text::write(job, &mut self.text)
    }

    /// Gives SPIR-V, or the intermediate code.
    fn write(&mut self, builder: &Builder, options: &Options) -> Result<Vec<u8>> {
        let Options { spirv, device, debug_names, .. } = options;
        let keeps_source_names = !options.hlsl.profile.is_empty() && !options.hlsl.strip_names;
        let job = dxshade_spirv::Job {
            module: builder,
            schedule: builder.schedule(),
            layout: &self.layout,
            options: spirv,
            device,
            debug_names: *debug_names || keeps_source_names,
        };
        match options.target {
            Target::Spirv => dxshade_spirv::write(job, &mut self.spirv),
            Target::SpirvText => Ok(dxshade_spirv::to_text(&dxshade_spirv::write(job, &mut self.spirv)?).into_bytes()),
            _ => Ok(builder.to_string().into_bytes()),
        }
    }
}

fn pipeline(options: &Options) -> Pipeline<'_> {
    let Options { bindings, linking, parameters, direct3d9, device, .. } = options;
    let combine_samplers = match options.target {
        Target::Glsl => true,
        Target::Msl => false,
        _ => bindings.combine_samplers || options.spirv.environment == Environment::OpenGl4_5,
    };
    Pipeline { bindings, linking, parameters, direct3d9, device, combine_samplers, verify: options.verifies() }
}

fn merge_aliases(bindings: &mut Vec<Binding>) {
    // A Direct3D 9 texture whose dimension is not known yet has several variables at one binding.
    bindings.dedup();
    // So have the views of a heap that take one type of descriptor.
    let mut heaps = Vec::new();
    bindings.retain(|binding| {
        if binding.space == DESCRIPTOR_HEAP {
            if heaps.contains(binding) {
                return false;
            }
            heaps.push(binding.clone());
        }
        true
    });
}
