//! Direct3D 12 root signatures of versions 1.0 to 1.2, as bytes and in the text grammar of HLSL.
//!
//! ```
//! use dxshade::root_signature::{RootSignature, Version};
//!
//! let signature = RootSignature::from_text("CBV(b0), StaticSampler(s0)", Version::V1_0)?;
//! let bytes = signature.convert(Version::V1_1)?.to_bytes()?;
//! assert_eq!(
//!     RootSignature::from_bytes(&bytes)?.to_string(),
//!     "RootFlags(0),\nCBV(b0, flags = DATA_VOLATILE),\nStaticSampler(s0)"
//! );
//! # Ok::<(), dxshade::Error>(())
//! ```

pub use dxshade_base::d3d::RegisterClass;
pub use dxshade_container::root_signature::{
    AddressMode, BorderColor, Comparison, DescriptorFlags, DescriptorRange, Filter, Parameter, ParameterKind,
    Reduction, RootFlags, RootSignature, SamplerFlags, StaticSampler, Version, Visibility,
};
