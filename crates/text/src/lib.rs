//! The writer of source text: GLSL, and the Metal Shading Language.
//!
//! Both are C with vectors, so one printer serves both, and a dialect supplies only its words and the way to what lies
//! outside the code. Like the SPIR-V writer, it only encodes a module that the passes have prepared.
//!
//! One walk over the code makes each value's text from that of its operands (`expression`). A value that is used once
//! stays text, to be copied into its user, and any other gets a variable (`uses`). Declarations are written when an
//! instruction first needs them.
//!
//! Text is written as tuples of pieces, in place of `format!`: `self.line((target, " = ", value, ";"))`. Start with
//! `expression`, which defines those, and then `printer`.

mod buffer;
mod compose;
mod constants;
mod dialect;
mod errors;
mod expression;
mod flow;
mod glsl;
mod literal;
mod loops;
mod memory;
mod msl;
mod names;
mod operations;
mod options;
mod printer;
mod refusals;
mod resources;
mod uses;
mod varyings;

use dxshade_base::Result;
use dxshade_ir::binding::Layout;
use dxshade_ir::options::Device;
use dxshade_ir::{Module, ResourceId};

pub use crate::options::{GlslOptions, MslOptions};
pub use crate::resources::number_bindings;

/// A language, with its options.
#[derive(Clone, Copy)]
pub enum Language<'a> {
    Glsl(&'a GlslOptions),
    Msl(&'a MslOptions),
}

/// All that the output depends on.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// Built as portable, prepared by the passes, and compacted.
    pub module: &'a Module,
    /// With combined samplers for GLSL, and without for Metal.
    pub layout: &'a Layout,
    pub device: &'a Device,
    pub language: Language<'a>,
    /// Sorted.
    pub constants: &'a [Constant<'a>],
}

/// A variable of a constant buffer, which lends its name to the rows that hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Constant<'a> {
    pub buffer: ResourceId,
    /// In bytes, as is the next.
    pub offset: u32,
    pub size: u32,
    pub name: &'a str,
}

/// The buffers that writing needs, to be reused.
#[derive(Default)]
pub struct Buffers {
    shared: printer::Buffers,
    glsl: glsl::State,
    msl: msl::State,
}

impl Buffers {
    /// The name by which the API knows a descriptor of the last layout; empty if the text does not declare it.
    pub fn descriptor_name(&self, descriptor: usize) -> String {
        self.shared.descriptor_name(descriptor)
    }
}

/// Writes a module as ASCII text.
pub fn write(job: Job<'_>, buffers: &mut Buffers) -> Result<Vec<u8>> {
    let Buffers { shared, glsl, msl } = buffers;
    match job.language {
        Language::Glsl(options) => printer::print(job, glsl::Glsl::new(options, glsl)?, shared),
        Language::Msl(options) => printer::print(job, msl::Msl::new(options, msl)?, shared),
    }
}
