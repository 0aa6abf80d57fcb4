//! Picks the route from an input to its target.

use crate::options::{Binding, Options};
use crate::{Result, Stage};

/// A compiled shader, and what a runtime must bind for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Output {
    /// The shader in the target's format. Text is UTF-8.
    pub code: Vec<u8>,
    /// The stage that it is for.
    pub stage: Stage,
    /// The descriptors that it expects.
    pub bindings: Vec<Binding>,
    /// Its inputs that are not system values: the attributes of a vertex shader, or what to give the stage before
    /// as [`Linking::varyings`](crate::options::Linking).
    pub inputs: Vec<crate::options::Varying>,
    /// What to put in the buffer of [`BindingKind::ImmediateConstants`](crate::options::BindingKind), if there is one.
    pub immediate_constants: Vec<u32>,
}

/// Compiles one shader after another in the same buffers. Keep one for each thread.
#[derive(Default)]
pub struct Compiler {}

impl Compiler {
    /// A compiler that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Does what [`compile`] does. The result never depends on earlier calls.
    pub fn compile(&mut self, input: &[u8], options: &Options) -> Result<Output> {
        match &options.capture {
            Some(capture) => capture.record(input, options, || self.route(input, options)),
            None => self.route(input, options),
        }
    }

    fn route(&mut self, _input: &[u8], _options: &Options) -> Result<Output> {
        Err(no_route())
    }
}

dxshade_base::errors! {
    Unsupported 6000 no_route() "there is no route from this input to this target";
}

/// Compiles a shader. The format of `input` is found from its content.
pub fn compile(input: &[u8], options: &Options) -> Result<Output> {
    Compiler::new().compile(input, options)
}
