//! What a compile gives.

use dxshade_ir::{Element, Interface, Io};

use crate::options::{Binding, Varying};
use crate::{Options, Stage, TessPartitioning, TessPrimitive};

/// A compiled shader, and what a runtime must bind for it. Of an effect or a root signature, only `code` means
/// anything.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Output {
    /// The shader in the target's format. Text is UTF-8.
    pub code: Vec<u8>,
    /// The stage that it is for.
    pub stage: Stage,
    /// The descriptors that it expects.
    pub bindings: Vec<Binding>,
    /// For GLSL and MSL, the name of each of `bindings` in the text: that of its block, uniform or parameter. It is
    /// empty if the code does not use the binding.
    pub binding_names: Vec<String>,
    /// Its inputs that have a location: the attributes of a vertex shader, or what to give the stage before
    /// as [`Linking::varyings`](crate::options::Linking).
    pub inputs: Vec<Varying>,
    /// What to put in the buffer of [`BindingKind::ImmediateConstants`](crate::options::BindingKind), if there is one.
    pub immediate_constants: Vec<u32>,
    /// The threads in a group of a compute shader, which Metal wants with each dispatch.
    pub thread_group: Option<[u32; 3]>,
    /// A hull shader's partitioning, which OpenGL wants in the [`Parameters`](crate::options::Parameters) of the
    /// domain shader.
    pub tessellator_partitioning: Option<TessPartitioning>,
    /// Likewise its output primitive.
    pub tessellator_primitive: Option<TessPrimitive>,
}

impl Output {
    /// With what the interface tells, and nothing to bind.
    pub(crate) fn new(code: Vec<u8>, interface: &Interface, options: &Options) -> Self {
        Self {
            code,
            stage: interface.stage,
            bindings: Vec::new(),
            binding_names: Vec::new(),
            inputs: if options.code_only { Vec::new() } else { inputs(interface) },
            immediate_constants: Vec::new(),
            thread_group: (interface.stage == Stage::Compute).then_some(interface.state.thread_group),
            tessellator_partitioning: interface.state.partitioning,
            tessellator_primitive: interface.state.tess_primitive,
        }
    }
}

fn inputs(interface: &Interface) -> Vec<Varying> {
    let is_plain =
        |input: &&Element| !interface.is_builtin(input) && input.register != Element::NO_REGISTER && !input.dropped;
    let varying = |input: &Element| {
        let mut varying = Varying::default();
        varying.semantic = interface.name(input.semantic).to_owned();
        varying.index = input.index;
        varying.location = input.register;
        varying.component = input.component;
        varying.first_lane = input.mask.lowest();
        varying.lanes = input.mask.count();
        varying
    };
    interface.signature(Io::Input).map(|(_, input)| input).filter(is_plain).map(varying).collect()
}
