//! Picks the route from an input to its target.

use std::fmt;

use dxshade_base::Order;
use dxshade_container::Format;
use dxshade_ir::binding::Layout;
use dxshade_ir::passes::{self, Pipeline};
use dxshade_ir::{Builder, Element, Interface, Io, Portable};
use dxshade_text::Language;

use crate::options::{Binding, DESCRIPTOR_HEAP, Environment, Varying};
use crate::{MAX_INPUT_BYTES, Options, Result, Stage, Target, TessPartitioning, TessPrimitive, names};

dxshade_base::errors! {
    Unsupported 9650 dxil_to_bytecode() "DXIL cannot be converted to the bytecode of an earlier model";
    Limit 6001 input_too_large(limit: usize) "the input is larger than {limit} bytes";
}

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
    dxil: dxshade_dxil::Lifter,
    hlsl: crate::hlsl::Reader,
    sm1: dxshade_sm1::Lifter,
    sm4: dxshade_sm4::Lifter,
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
        if options.target == Target::Bytecode {
            return self.route_to_bytecode(input, options);
        }
        self.read(input, options)?;
        self.writers.portable(&mut self.builder, input, options)
    }

    /// Direct3D binds by register and has the pipeline's state itself, so no option for those applies.
    fn route_to_bytecode(&mut self, input: &[u8], options: &Options) -> Result<Output> {
        self.read(input, options)?;
        let code = self.writers.bytecode.rewrite(&mut self.builder, input, options.verify || cfg!(debug_assertions))?;
        Ok(bytecode_output(code, &self.builder.interface))
    }

    /// Runs the front end for the input's format.
    fn read(&mut self, input: &[u8], options: &Options) -> Result<()> {
        match Format::of(input) {
            Format::Container => {
                let container = crate::container::open(input, options.ignore_checksum)?;
                match dxshade_dxil::is_dxil(&container) {
                    true if options.target == Target::Bytecode => Err(dxil_to_bytecode()),
                    true => self.dxil.lift(&mut self.builder, &container, &options.dxil),
                    false => self.sm4.lift(&mut self.builder, &container),
                }
            }
            Format::Sm1 => self.sm1.lift(&mut self.builder, input, &options.direct3d9),
            other => Err(other.instead_of("a shader")),
        }
    }
}

/// Empties the builder, for a module that is meant for the target.
pub(crate) fn reset(builder: &mut Builder, options: &Options) {
    let is_portable = options.target != Target::Bytecode;
    let mut device = options.device.clone();
    device.raw_access_chains &= !matches!(options.target, Target::Glsl | Target::Msl);
    // OpenGL's instance number already leaves out the base.
    device.base_instance.take_if(|_| options.target == Target::Glsl);
    builder.reset(is_portable.then(|| Portable::new(&options.bindings, &options.parameters, &device)));
}

pub(crate) fn bytecode_output(code: Vec<u8>, interface: &Interface) -> Output {
    Output {
        code,
        stage: interface.stage,
        bindings: Vec::new(),
        binding_names: Vec::new(),
        inputs: inputs(interface),
        immediate_constants: Vec::new(),
        thread_group: (interface.stage == Stage::Compute).then_some(interface.state.thread_group),
        tessellator_partitioning: interface.state.partitioning,
        tessellator_primitive: interface.state.tess_primitive,
    }
}

/// The buffers of the back ends.
#[derive(Default)]
pub(crate) struct Writers {
    layout: Layout,
    spirv: dxshade_spirv::Buffers,
    text: dxshade_text::Buffers,
    pub(crate) bytecode: crate::bytecode::Writer,
}

impl Writers {
    /// Takes a module to any target but bytecode. `bytecode` is what it was read from, if anything.
    pub(crate) fn portable(&mut self, builder: &mut Builder, bytecode: &[u8], options: &Options) -> Result<Output> {
        let immediate_constants = passes::prepare(builder, &mut self.layout, &pipeline(options))?;
        if matches!(options.target, Target::Ir | Target::Glsl | Target::Msl) {
            builder.compact_as_scheduled();
        }
        let (code, binding_names) = match options.target {
            Target::Glsl => self.write_text(builder, bytecode, options, Language::Glsl(&options.glsl))?,
            Target::Msl => self.write_text(builder, bytecode, options, Language::Msl(&options.msl))?,
            _ => (self.write(builder, options)?, Vec::new()),
        };

        let interface = &builder.interface;
        let mut bindings: Vec<Binding> =
            self.layout.descriptors.iter().map(|descriptor| descriptor.binding.clone()).collect();
        if binding_names.is_empty() {
            merge_aliases(&mut bindings);
        }
        Ok(Output { bindings, binding_names, immediate_constants, ..bytecode_output(code, interface) })
    }

    /// Gives the text, and the name of each descriptor in it.
    fn write_text(
        &mut self,
        builder: &mut Builder,
        bytecode: &[u8],
        options: &Options,
        language: Language<'_>,
    ) -> Result<(Vec<u8>, Vec<String>)> {
        dxshade_text::number_bindings(&mut self.layout, &options.bindings, language);
        let mut constants = names::from_bytecode(bytecode, builder.interface_mut());
        constants.extend(names::from_source(&builder.interface));
        constants.order();
        let (layout, device) = (&self.layout, &options.device);
        let job = dxshade_text::Job { module: builder, layout, device, language, constants: &constants };
        let text = dxshade_text::write(job, &mut self.text)?;
        Ok((text, (0..layout.descriptors.len()).map(|index| self.text.descriptor_name(index)).collect()))
    }

    /// Gives SPIR-V, or the intermediate code.
    fn write(&mut self, builder: &Builder, options: &Options) -> Result<Vec<u8>> {
        let Options { spirv, device, debug_names, .. } = options;
        let job = dxshade_spirv::Job {
            module: builder,
            schedule: builder.schedule(),
            layout: &self.layout,
            options: spirv,
            device,
            debug_names: *debug_names || !options.hlsl.profile.is_empty() && !options.hlsl.strip_names,
        };
        match options.target {
            Target::Spirv => dxshade_spirv::write(job, &mut self.spirv),
            Target::SpirvText => Ok(dxshade_spirv::to_text(&dxshade_spirv::write(job, &mut self.spirv)?).into_bytes()),
            _ => Ok(builder.to_string().into_bytes()),
        }
    }
}

fn merge_aliases(bindings: &mut Vec<Binding>) {
    // A Direct3D 9 texture whose dimension is not known yet has several variables at one binding.
    bindings.dedup();
    // So have the views of a heap that take one type of descriptor.
    let mut heaps = Vec::new();
    bindings.retain(|binding| {
        let is_new = binding.space != DESCRIPTOR_HEAP || !heaps.contains(binding);
        heaps.extend((is_new && binding.space == DESCRIPTOR_HEAP).then(|| binding.clone()));
        is_new
    });
}

fn pipeline(options: &Options) -> Pipeline<'_> {
    let Options { bindings, linking, parameters, direct3d9, device, .. } = options;
    let combine_samplers = match options.target {
        Target::Glsl => true,
        Target::Msl => false,
        _ => bindings.combine_samplers || options.spirv.environment == Environment::OpenGl4_5,
    };
    Pipeline {
        bindings,
        linking,
        parameters,
        direct3d9,
        device,
        combine_samplers,
        verify: options.verify || cfg!(debug_assertions),
    }
}

fn inputs(interface: &Interface) -> Vec<Varying> {
    let is_plain =
        |input: &&Element| !interface.is_builtin(input) && input.register != Element::NO_REGISTER && !input.dropped;
    let varying = |input: &Element| {
        let mut varying = Varying::default();
        varying.semantic.push_str(interface.name(input.semantic));
        (varying.index, varying.location, varying.component) = (input.index, input.register, input.component);
        (varying.first_lane, varying.lanes) = (input.mask.lowest(), input.mask.count());
        varying
    };
    interface.signature(Io::Input).map(|(_, input)| input).filter(is_plain).map(varying).collect()
}

/// Compiles a shader. The format of `input` is found from its content.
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
