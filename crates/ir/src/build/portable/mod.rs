//! Direct3D defines what SPIR-V, GLSL and Metal leave undefined: dividing by zero, shifting too far, converting a NaN.
//! For those targets the builder writes such an operation as plain ones that all of them agree on, so that their
//! writers only encode. Doing it while building, and not in a pass, lets constant operands fold the guards away.

mod access;
mod arithmetic;

use crate::binding::BufferStyles;
use crate::options::{Bindings, Device, Parameter, Parameters};

/// The options that decide how things are spelled out.
#[derive(Clone, Copy, Debug)]
pub struct Portable {
    sample_count: Parameter<u32>,
    base_vertex: Option<Parameter<u32>>,
    base_instance: Option<Parameter<u32>>,
    /// If storage buffers take byte addresses, which buffers those are.
    pub(super) byte_addressed: Option<BufferStyles>,
}

impl Portable {
    pub fn new(bindings: &Bindings, parameters: &Parameters, device: &Device) -> Self {
        Self {
            sample_count: if device.disable_multisampling { Parameter::Value(1) } else { parameters.sample_count },
            base_vertex: device.base_vertex,
            base_instance: device.base_instance,
            byte_addressed: device.raw_access_chains.then(|| BufferStyles::new(bindings)),
        }
    }
}

impl Default for Portable {
    fn default() -> Self {
        Self::new(&Bindings::default(), &Parameters::default(), &Device::default())
    }
}
