//! Changing a root signature's version. Version 1.0 promises nothing, while an empty set of flags in 1.1 promises
//! much, so going up must say "volatile" wherever it can be said.

use dxshade_base::Result;
use dxshade_base::d3d::RegisterClass;

use super::{BorderColor, DescriptorFlags, ParameterKind, RootSignature, SamplerFlags, StaticSampler, Version};
use crate::errors;

impl RootSignature {
    /// The same root signature in another version. Going down to 1.0 drops the descriptor flags, which are only
    /// promises. Going below 1.2 fails for a sampler with non-normalised coordinates.
    pub fn convert(mut self, version: Version) -> Result<Self> {
        if self.version.has_descriptor_flags() != version.has_descriptor_flags() {
            for parameter in &mut self.parameters {
                promise_nothing(&mut parameter.kind, version);
            }
        }
        if self.version.has_sampler_flags() != version.has_sampler_flags() {
            for (index, sampler) in self.static_samplers.iter_mut().enumerate() {
                convert_sampler(sampler, version)
                    .map_err(|error| error.within(format_args!("static sampler {index}")))?;
            }
        }
        self.version = version;
        Ok(self)
    }
}

/// Gives each descriptor the flags that promise nothing in this version.
fn promise_nothing(parameter: &mut ParameterKind, version: Version) {
    let volatile = |flags| if version.has_descriptor_flags() { flags } else { DescriptorFlags::empty() };
    match parameter {
        ParameterKind::Table(ranges) => {
            for range in ranges {
                let mut flags = DescriptorFlags::DESCRIPTORS_VOLATILE;
                flags.set(DescriptorFlags::DATA_VOLATILE, range.class != RegisterClass::Sampler);
                range.flags = volatile(flags);
            }
        }
        ParameterKind::Descriptor { flags, .. } => *flags = volatile(DescriptorFlags::DATA_VOLATILE),
        ParameterKind::Constants { .. } => {}
    }
}

fn convert_sampler(sampler: &mut StaticSampler, version: Version) -> Result<()> {
    if sampler.flags.contains(SamplerFlags::NON_NORMALIZED_COORDINATES) {
        return Err(errors::needs_version("NON_NORMALIZED_COORDINATES", Version::V1_2));
    }
    let is_integer = matches!(sampler.border_color, BorderColor::OpaqueBlackUint | BorderColor::OpaqueWhiteUint);
    sampler.flags.set(SamplerFlags::UINT_BORDER_COLOR, is_integer && version.has_sampler_flags());
    Ok(())
}
