//! Changing a root signature's version. Version 1.0 promises nothing, while an empty set of flags in 1.1 promises
//! much, so going up must say "volatile" wherever it can be said.

use dxshade_base::Result;
use dxshade_base::d3d::RegisterClass;

use super::{BorderColor, DescriptorFlags, ParameterKind, RootSignature, SamplerFlags, Version};
use crate::errors;

impl RootSignature {
    /// The same root signature in another version. Going down to 1.0 drops the descriptor flags, which are only
    /// promises. Going below 1.2 fails for a sampler with non-normalised coordinates.
    pub fn convert(mut self, version: Version) -> Result<Self> {
        let crosses = |boundary| (self.version >= boundary) != (version >= boundary);
        if crosses(Version::V1_1) {
            let volatile = |flags| if version >= Version::V1_1 { flags } else { DescriptorFlags::empty() };
            for parameter in &mut self.parameters {
                match &mut parameter.kind {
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
        }
        if crosses(Version::V1_2) {
            for (index, sampler) in self.static_samplers.iter_mut().enumerate() {
                if sampler.flags.contains(SamplerFlags::NON_NORMALIZED_COORDINATES) {
                    return Err(errors::needs_version("NON_NORMALIZED_COORDINATES", Version::V1_2)
                        .within(format_args!("static sampler {index}")));
                }
                let integers =
                    matches!(sampler.border_color, BorderColor::OpaqueBlackUint | BorderColor::OpaqueWhiteUint);
                sampler.flags.set(SamplerFlags::UINT_BORDER_COLOR, integers && version >= Version::V1_2);
            }
        }
        self.version = version;
        Ok(self)
    }
}
