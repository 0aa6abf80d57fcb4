//! A caller lists the extensions and features that its device has, and a shader that needs another must fail here and
//! not in the driver. A module's own capabilities, which are its first instructions, say what it needs.

use spirv::{Capability, Op};

use crate::abi::{SpirvTargetInfo, api, extension, feature, option};
use crate::messages::{Failure, Result, Status};
use crate::request::Request;

const HEADER_WORDS: usize = 5;
/// `OpCapability`, two words long.
const DECLARATION: u32 = 2 << 16 | Op::Capability as u32;

enum Need {
    Feature(u32),
    Extension(u32),
}

const NEEDS: [(Capability, Need, &str); 10] = {
    use Capability::*;
    [
        (Float64, Need::Feature(feature::FLOAT64), "the feature FLOAT64"),
        (Int64, Need::Feature(feature::INT64), "the feature INT64"),
        (GroupNonUniform, Need::Feature(feature::WAVE_OPS), "the feature WAVE_OPS"),
        (DenormPreserve, Need::Extension(extension::FLOAT_CONTROLS), "KHR_FLOAT_CONTROLS"),
        (DenormFlushToZero, Need::Extension(extension::FLOAT_CONTROLS), "KHR_FLOAT_CONTROLS"),
        (StencilExportEXT, Need::Extension(extension::STENCIL_EXPORT), "EXT_STENCIL_EXPORT"),
        (ShaderViewportIndexLayerEXT, Need::Extension(extension::VIEWPORT_INDEX_LAYER), "EXT_VIEWPORT_INDEX_LAYER"),
        (RuntimeDescriptorArray, Need::Extension(extension::DESCRIPTOR_INDEXING), "EXT_DESCRIPTOR_INDEXING"),
        (FragmentShaderSampleInterlockEXT, INTERLOCK, "EXT_FRAGMENT_SHADER_INTERLOCK"),
        (FragmentShaderPixelInterlockEXT, INTERLOCK, "EXT_FRAGMENT_SHADER_INTERLOCK"),
    ]
};
const INTERLOCK: Need = Need::Extension(extension::FRAGMENT_SHADER_INTERLOCK);

pub(super) fn check(request: &Request<'_>, module: &[u8]) -> Result {
    for declared in capabilities(module) {
        for (capability, need, name) in &NEEDS {
            if *capability as u32 == declared && !need.is_met(request) {
                let why = format!("the shader needs {name}, which the target lacks");
                return Err(Failure::new(Status::InvalidShader, why));
            }
        }
    }
    Ok(())
}

fn capabilities(module: &[u8]) -> impl Iterator<Item = u32> {
    let (words, _) = module.as_chunks();
    let (pairs, _) = words[HEADER_WORDS..].as_chunks();
    let instructions = pairs.iter().map(|pair| pair.map(u32::from_le_bytes));
    instructions.map_while(|[first, capability]| (first == DECLARATION).then_some(capability))
}

impl Need {
    fn is_met(&self, request: &Request<'_>) -> bool {
        match *self {
            // Before this version a caller had no way to list it.
            Self::Feature(feature::FLOAT64) if request.api_version() < api::V1_11 => true,
            Self::Feature(flag) => request.has_flag(option::FEATURE, flag),
            Self::Extension(name) => {
                request.get::<SpirvTargetInfo>().is_some_and(|info| info.extensions.contains(&name))
            }
        }
    }
}
