//! A caller lists the extensions and features that its device has, and a shader that needs another must fail here and
//! not in the driver. A module's own capabilities, which are its first instructions, say what it needs.

use crate::abi::{SpirvTargetInfo, api, extension, feature, option};
use crate::messages::{Failure, Result, Status};
use crate::request::Request;

const HEADER_WORDS: usize = 5;
/// `OpCapability`, two words long.
const DECLARATION: u32 = 2 << 16 | 17;

enum Need {
    Feature(u32),
    Extension(u32),
}

/// By SPIR-V's number for the capability.
const NEEDS: [(u32, Need, &str); 10] = [
    (10, Need::Feature(feature::FLOAT64), "the feature FLOAT64"),
    (11, Need::Feature(feature::INT64), "the feature INT64"),
    (61, Need::Feature(feature::WAVE_OPS), "the feature WAVE_OPS"),
    (4464, Need::Extension(extension::FLOAT_CONTROLS), "KHR_FLOAT_CONTROLS"),
    (4465, Need::Extension(extension::FLOAT_CONTROLS), "KHR_FLOAT_CONTROLS"),
    (5013, Need::Extension(extension::STENCIL_EXPORT), "EXT_STENCIL_EXPORT"),
    (5254, Need::Extension(extension::VIEWPORT_INDEX_LAYER), "EXT_VIEWPORT_INDEX_LAYER"),
    (5302, Need::Extension(extension::DESCRIPTOR_INDEXING), "EXT_DESCRIPTOR_INDEXING"),
    (5363, Need::Extension(extension::FRAGMENT_SHADER_INTERLOCK), "EXT_FRAGMENT_SHADER_INTERLOCK"),
    (5378, Need::Extension(extension::FRAGMENT_SHADER_INTERLOCK), "EXT_FRAGMENT_SHADER_INTERLOCK"),
];

pub(super) fn check(request: &Request<'_>, module: &[u8]) -> Result {
    let is_met = |need: &Need| match *need {
        Need::Feature(feature::FLOAT64) if request.api_version() < api::V1_11 => true,
        Need::Feature(flag) => request.has_flag(option::FEATURE, flag),
        Need::Extension(name) => request.get::<SpirvTargetInfo>().is_some_and(|info| info.extensions.contains(&name)),
    };
    let instructions =
        module.as_chunks().0[HEADER_WORDS..].as_chunks().0.iter().map(|pair| pair.map(u32::from_le_bytes));
    for [_, capability] in instructions.take_while(|&[first, _]| first == DECLARATION) {
        if let Some((.., name)) = NEEDS.iter().find(|(number, need, _)| *number == capability && !is_met(need)) {
            return Err(Failure::new(
                Status::InvalidShader,
                format_args!("the shader needs {name}, which the target lacks"),
            ));
        }
    }
    Ok(())
}
