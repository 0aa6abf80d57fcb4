//! Bytecode to SPIR-V, GLSL or MSL: the chain of structures becomes [`Options`].

mod bindings;
mod capabilities;
mod linking;
pub(crate) mod parameters;

use dxshade::options::{Denormals, Discard, Environment, TypedUavReads};
use dxshade::{Options, Target, TessPartitioning, TessPrimitive};

use self::parameters::Parameters;
use crate::abi::*;
use crate::compile::with_compiler;
use crate::environment::ENVIRONMENT;
use crate::messages::Result;
use crate::request::Request;
use crate::scan::{Shader, denormal_modes};

pub(crate) fn translate(request: &Request<'_>, shader: &Shader<'_>) -> Result<Vec<u8>> {
    let mut options = Options::vkd3d();
    options.ignore_checksum = true;
    options.code_only = true;
    options.verify = ENVIRONMENT.force_validation;
    options.debug_names = !request.is_on(option::STRIP_DEBUG);
    describe_device(request, &mut options);
    bindings::apply(request, &mut options)?;
    Parameters::of(request).apply(request, shader, &mut options)?;
    linking::apply(request, shader, &mut options.linking)?;

    match request.info.target_type {
        target::GLSL => {
            options.target = Target::Glsl;
            options.glsl.version = 440;
        }
        target::MSL => {
            options.target = Target::Msl;
            options.msl.entry_point = Some("shader_entry".into());
        }
        target::SPIRV => return checked_spirv(request, shader, &options),
        _ => {
            // Only the binary form can be checked.
            checked_spirv(request, shader, &options)?;
            options.target = Target::SpirvText;
        }
    }
    compile(shader, &options)
}

fn compile(shader: &Shader<'_>, options: &Options) -> Result<Vec<u8>> {
    with_compiler(|compiler| Ok(compiler.compile(shader.code, options)?.code))
}

fn checked_spirv(request: &Request<'_>, shader: &Shader<'_>, options: &Options) -> Result<Vec<u8>> {
    let module = compile(shader, options)?;
    capabilities::check(request, &module)?;
    Ok(module)
}

fn describe_device(request: &Request<'_>, Options { spirv, device, parameters, .. }: &mut Options) {
    if let Some(target) = request.get::<SpirvTargetInfo>() {
        spirv.entry_point = target.entry_point.owned();
        spirv.environment = match target.environment {
            environment::OPENGL_4_5 => Environment::OpenGl4_5,
            environment::VULKAN_1_1 => Environment::Vulkan1_1,
            _ => Environment::Vulkan1_0,
        };
        if target.extensions.contains(&extension::DEMOTE_TO_HELPER_INVOCATION) {
            device.discard = Discard::Demote;
        }
    }
    if let Some(domain) = request.get::<SpirvDomainShaderTargetInfo>() {
        parameters.tessellator_primitive = TessPrimitive::from_number(domain.output_primitive);
        parameters.tessellator_partitioning = TessPartitioning::from_number(domain.partitioning);
    }
    spirv.lower_left_origin = request.is_on(option::FRAGMENT_COORDINATE_ORIGIN);
    if request.is_on(option::TYPED_UAV) {
        device.typed_uav_reads = TypedUavReads::WithoutFormat;
    }
    // A mode is written only for a width that the shader uses.
    let modes = denormal_modes(request, [denormals::PRESERVE, denormals::FLUSH_TO_ZERO, denormals::PRESERVE]);
    let controls = &mut device.float_controls;
    [controls.denormals_16, controls.denormals_32, controls.denormals_64] = modes.map(|mode| match mode {
        denormals::PRESERVE => Denormals::Preserve,
        denormals::FLUSH_TO_ZERO => Denormals::Flush,
        _ => Denormals::Any,
    });
    controls.override_shader = request.api_version() < api::V2_0 || request.option(option::DENORMAL_MODE_F32).is_some();
}
