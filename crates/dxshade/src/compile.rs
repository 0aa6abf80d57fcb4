//! Picks the route from an input to its target.

use std::fmt;

use dxshade_container::Format;
use dxshade_ir::{Builder, Interface, Portable};

use crate::writers::Writers;
use crate::{MAX_INPUT_BYTES, Options, Output, ReflectOptions, Reflection, Result, Target};

dxshade_base::errors! {
    Unsupported 9650 dxil_to_bytecode() "DXIL cannot be converted to the bytecode of an earlier model";
    Limit 6001 input_too_large(limit: usize) "the input is larger than {limit} bytes";
    Invalid 6003 no_profile() "this is text, not bytecode: to compile it as HLSL, name a profile such as ps_5_0";
}

/// Compiles one shader after another in the same buffers, which saves allocating them. Keep one for each thread.
///
/// ```
/// use dxshade::{Compiler, Options, options::Environment};
///
/// let mut options = Options::default();
/// options.spirv.environment = Environment::Vulkan1_3;
/// let mut compiler = Compiler::new();
/// for colour in ["l(1, 0, 0, 1)", "l(0, 1, 0, 1)"] {
///     let bytecode = dxshade::assemble(&format!("ps_5_0\ndcl_output o0.xyzw\nmov o0.xyzw, {colour}\nret"))?;
///     let output = compiler.compile(&bytecode, &options)?;
///     assert_eq!(output.code[4..8], 0x0001_0600_u32.to_le_bytes()); // SPIR-V 1.6
/// }
/// # Ok::<(), dxshade::Error>(())
/// ```
#[derive(Default)]
pub struct Compiler {
    builder: Builder,
    hlsl: crate::hlsl::Reader,
    lifters: Lifters,
    writers: Writers,
}

impl fmt::Debug for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Compiler")
    }
}

impl Compiler {
    /// A compiler that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Does what [`compile`] does. The result never depends on earlier calls.
    pub fn compile(&mut self, input: &[u8], options: &Options) -> Result<Output> {
        match &options.capture {
            Some(capture) => capture.record(input, options, &mut || self.route(input, options)),
            None => self.route(input, options),
        }
    }

    /// Does what [`reflect`](crate::reflect) does.
    pub fn reflect(&mut self, input: &[u8], options: &ReflectOptions) -> Result<Reflection> {
        self.lifters.reflect(input, options)
    }

    /// What the last compile had to say about its HLSL source: its warnings and, if it failed, all its errors.
    pub fn diagnostics(&self) -> &[crate::hlsl::Diagnostic] {
        &self.hlsl.diagnostics
    }

    fn route(&mut self, input: &[u8], options: &Options) -> Result<Output> {
        self.hlsl.diagnostics.clear();
        if input.len() > MAX_INPUT_BYTES {
            return Err(input_too_large(MAX_INPUT_BYTES));
        }
        if !options.hlsl.profile.is_empty() {
            return self.hlsl.compile(input, options, &mut self.builder, &mut self.writers);
        }
        reset(&mut self.builder, options);
        self.lifters.lift(&mut self.builder, input, options)?;
        if options.target != Target::Bytecode {
            return self.writers.portable(&mut self.builder, input, options);
        }
        // Direct3D binds by register and has the pipeline's state itself, so no option for those applies.
        let code = self.writers.bytecode.rewrite(&mut self.builder, input, options.verifies())?;
        Ok(Output::new(code, &self.builder.interface, options))
    }
}

/// The buffers of the front ends for bytecode.
#[derive(Default)]
pub(crate) struct Lifters {
    pub(crate) dxil: dxshade_dxil::Lifter,
    pub(crate) sm1: dxshade_sm1::Lifter,
    pub(crate) sm4: dxshade_sm4::Lifter,
    /// What a scan finds.
    pub(crate) scanned: Interface,
}

impl Lifters {
    /// Runs the front end for the input's format.
    fn lift(&mut self, builder: &mut Builder, input: &[u8], options: &Options) -> Result<()> {
        match Format::of(input) {
            Format::Container => {
                let container = crate::container::open_shader(input, options.ignore_checksum)?;
                if !dxshade_dxil::is_dxil(&container) {
                    self.sm4.lift(builder, &container)
                } else if options.target == Target::Bytecode {
                    Err(dxil_to_bytecode())
                } else {
                    self.dxil.lift(builder, &container, &options.dxil)
                }
            }
            Format::Sm1 => self.sm1.lift(builder, input, &options.direct3d9),
            Format::Text => Err(no_profile().at_offset(0)),
            other => Err(other.instead_of("a shader")),
        }
    }
}

/// Empties the builder, for a module that is meant for the target.
pub(crate) fn reset(builder: &mut Builder, options: &Options) {
    let is_portable = options.target != Target::Bytecode;
    let mut device = options.device.clone();
    if matches!(options.target, Target::Glsl | Target::Msl) {
        device.raw_access_chains = false;
    }
    if options.target == Target::Glsl {
        // OpenGL's instance number already leaves out the base.
        device.base_instance = None;
    }
    builder.reset(is_portable.then(|| Portable::new(&options.bindings, &options.parameters, &device)));
}

/// Compiles a shader. `input` is HLSL if the options name a [profile](crate::hlsl::Hlsl::profile), and otherwise
/// bytecode of any model.
///
/// ```
/// use dxshade::options::{BindingKind, DescriptorType};
///
/// let bytecode = dxshade::assemble(
///     "ps_5_0
///      dcl_constantbuffer cb2[1], immediateIndexed
///      dcl_output o0.xyzw
///      mov o0.xyzw, cb2[0].xyzw
///      ret",
/// )?;
/// let output = dxshade::compile(&bytecode, &dxshade::Options::default())?;
/// assert_eq!(output.code[..4], 0x0723_0203_u32.to_le_bytes()); // SPIR-V's magic number
///
/// let buffer = &output.bindings[0];
/// assert_eq!((buffer.kind, buffer.register), (BindingKind::ConstantBuffer, 2));
/// assert_eq!((buffer.descriptor, buffer.set, buffer.binding), (DescriptorType::UniformBuffer, 0, 0));
/// # Ok::<(), dxshade::Error>(())
/// ```
pub fn compile(input: &[u8], options: &Options) -> Result<Output> {
    Compiler::new().compile(input, options)
}
