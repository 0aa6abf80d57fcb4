//! HLSL source: its options and includes, and its route to each target.

use std::fmt;
use std::sync::Arc;

use dxshade_container::Format;
use dxshade_container::root_signature::{RootSignature, Version};
use dxshade_hlsl::{Attachments, BackEnd, FrontEnd, Outcome, Profile, Settings, Source};
pub use dxshade_hlsl::{Diagnostic, Include, IncludeRequest, IncludedFile, Severity};
use dxshade_ir::{Builder, Hint, Interface, option_enums, option_structs};

use crate::writers::Writers;
use crate::{Options, Output, Result, Target};

dxshade_base::errors! {
    Invalid 6200 unknown_profile(name: &str) "there is no profile `{name}`";
    Unsupported 6201 unsupported_profile(name: &str) "profile `{name}` is not supported";
    Unsupported 6202 only_bytecode(what: &str) "{what} can only be compiled to bytecode";
    Invalid 6203 utf16() "the source is UTF-16: convert it to UTF-8 first";
}

option_structs! {
    /// How to read HLSL. The switches of FXC are given in brackets.
    pub struct Hlsl {
        /// Such as `ps_5_0` or `fx_4_0` (`/T`). The input is HLSL if this is not empty.
        pub profile: String,
        /// The function to compile, or the macro of a root signature (`/E`).
        pub entry: String = "main".into(),
        /// What messages and `__FILE__` call the input, and where its includes are looked for first.
        pub name: String,
        /// Macros, each with its body (`/D`).
        pub defines: Vec<(String, String)>,
        /// Finds included files. Without it, `#include` is an error.
        #[cfg_attr(feature = "serde", serde(skip))]
        pub includes: Option<Includes>,
        /// Fails on any warning (`/WX`).
        pub warnings_are_errors: bool,
        /// Stores matrices by rows unless the source says otherwise (`/Zpr`).
        pub row_major: bool,
        /// Accepts Direct3D 9's texture functions and semantics, and writes to uniforms (`/Gec`).
        pub backwards_compatible: bool,
        /// Accepts writes to uniforms, without the rest of `backwards_compatible`.
        pub writable_uniforms: bool,
        /// Refuses Direct3D 9's sampler and texture types and its effect syntax (`/Ges`).
        pub strict: bool,
        /// Takes no liberty with floating-point arithmetic (`/Gis`).
        pub ieee_strict: bool,
        /// What to do with branches and loops that have no attribute.
        pub flow_control: FlowControl,
        /// Unrolls a loop only if it must be, and says so in the bytecode (`/Od`). The code is optimised all the same.
        pub skip_optimization: bool,
        /// Leaves the source's names out of SPIR-V, unless `debug_names` asks for them. A constant buffer is then an
        /// array of rows.
        pub strip_names: bool,
        /// Accepts arrays of resources that have no bound (`/enable_unbounded_descriptor_tables`).
        pub unbounded_tables: bool,
        /// The version of a shader's `[RootSignature]` (`/force_rootsig_ver`). The default is 1.1.
        pub root_signature_version: Version,
        /// Compiles an `fx_4` effect for a pool, which holds what is `shared` (`/Gch`).
        pub child_effect: bool,
        /// Lets an effect's state blocks depend on its parameters (`/Gdp`).
        pub slow_effect: bool,
        /// Keeps the buffers of an `fx_4` effect that have no variable, as `d3dcompiler_39` and earlier did.
        pub keep_empty_buffers: bool,
    }
}

option_enums! {
    /// What to do with branches and loops that have no attribute.
    #[derive(Default)]
    pub enum FlowControl {
        /// Whatever costs least.
        #[default]
        Automatic,
        /// Flatten branches (`/Gfa`).
        Avoid,
        /// Keep branches and loops (`/Gfp`).
        Prefer,
    }
}

/// An [`Include`] that options can hold.
///
/// ```
/// use dxshade::hlsl::{Hlsl, IncludeRequest, IncludedFile, Includes};
///
/// let mut options = Hlsl::default();
/// options.includes = Some(Includes::new(|file: &IncludeRequest| Ok(IncludedFile::new(file.name, "#define N 4"))));
/// let output = dxshade::preprocess(b"#include <sizes.h>\nfloat weights[N];", &options)?;
/// assert!(output.text.ends_with("float weights[4];\n"));
/// # Ok::<(), dxshade::Error>(())
/// ```
#[derive(Clone)]
pub struct Includes(Arc<dyn Include + Send + Sync>);

impl Includes {
    /// It is called on the thread that compiles.
    pub fn new(include: impl Include + Send + Sync + 'static) -> Self {
        Self(Arc::new(include))
    }
}

impl fmt::Debug for Includes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Includes")
    }
}

impl PartialEq for Includes {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Source with its directives carried out and its macros expanded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Preprocessed {
    /// It keeps its places by `#line`, and the pragmas that later steps need.
    pub text: String,
    /// Its warnings and notes.
    pub diagnostics: Vec<Diagnostic>,
}

/// Preprocesses HLSL. As with FXC, a malformed directive is only a warning here.
pub fn preprocess(source: &[u8], options: &Hlsl) -> Result<Preprocessed> {
    let mut reader = Reader::default();
    let text = reader.run(source, options, FrontEnd::preprocess)?;
    Ok(Preprocessed { text, diagnostics: reader.diagnostics })
}

/// The front end, and what it said last.
#[derive(Default)]
pub(crate) struct Reader {
    front_end: FrontEnd,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Reader {
    pub(crate) fn compile(
        &mut self,
        input: &[u8],
        options: &Options,
        builder: &mut Builder,
        writers: &mut Writers,
    ) -> Result<Output> {
        let hlsl = &options.hlsl;
        let settings = match hlsl.profile.as_str() {
            "rootsig_1_0" => return self.root_signature(input, options, Version::V1_0),
            "rootsig_1_1" => return self.root_signature(input, options, Version::V1_1),
            name if let Some(version) = crate::effect::Version::from_name(name) => {
                require_bytecode(options, "an effect")?;
                let job = |front_end: &mut _, source: &Source| {
                    crate::effect::compile(front_end, source, version, options, builder, writers)
                };
                return self.run(input, hlsl, job).map(without_interface);
            }
            name if let Some(upgraded) = upgraded(name, hlsl) => {
                let mut options = options.clone();
                options.hlsl.profile = upgraded.into();
                return self.compile(input, &options, builder, writers);
            }
            name => settings(hlsl, profile(name)?),
        };
        let target = &mut Route { options, writers };
        self.run(input, hlsl, |front_end, source| front_end.compile(source, &hlsl.entry, &settings, builder, target))
    }

    fn root_signature(
        &mut self,
        input: &[u8],
        options @ Options { hlsl, .. }: &Options,
        version: Version,
    ) -> Result<Output> {
        require_bytecode(options, "a root signature")?;
        let signature =
            self.run(input, hlsl, |front_end, source| front_end.root_signature(source, &hlsl.entry, version))?;
        signature.to_bytes().map(without_interface)
    }

    /// Keeps all messages of a job, and fails with its first error.
    pub(crate) fn run<T>(
        &mut self,
        text: &[u8],
        options: &Hlsl,
        job: impl FnOnce(&mut FrontEnd, &Source) -> Outcome<T>,
    ) -> Result<T> {
        match Format::of(text) {
            _ if matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) => return Err(utf16()),
            // Source may start as a container does, but has no zeros.
            format @ Format::Container if text.iter().take(32).any(|&byte| byte == 0) => {
                return Err(format.instead_of("source code"));
            }
            _ => {}
        }
        let defines: Vec<_> = options.defines.iter().map(|(name, body)| (name.as_str(), body.as_str())).collect();
        let include = options.includes.as_ref().map(|includes| &*includes.0 as &dyn Include);
        let source = Source {
            name: &options.name,
            text,
            defines: &defines,
            include,
            warnings_are_errors: options.warnings_are_errors,
        };
        let result;
        (result, self.diagnostics) = job(&mut self.front_end, &source);
        result
    }
}

fn require_bytecode(options: &Options, what: &str) -> Result<()> {
    if options.target == Target::Bytecode { Ok(()) } else { Err(only_bytecode(what)) }
}

/// The output for what is no single shader.
fn without_interface(code: Vec<u8>) -> Output {
    Output::new(code, &Interface::default(), &Options::default())
}

/// The profile that FXC compiles for when it is asked for one that it no longer has.
pub(crate) fn upgraded(name: &str, options: &Hlsl) -> Option<&'static str> {
    match name {
        "vs_1_0" => Some("vs_1_1"),
        _ => (options.backwards_compatible && name.starts_with("ps_1_")).then_some("ps_2_0"),
    }
}

pub(crate) fn profile(name: &str) -> Result<Profile> {
    if name.starts_with("ps_1_") {
        return Err(dxshade_hlsl::obsolete_profile(name));
    }
    let is_of_another_kind = ["lib_4_", "lib_5_", "tx_1_0"].iter().any(|start| name.starts_with(start));
    match Profile::from_name(name) {
        Some(profile) => Ok(profile),
        None if !is_of_another_kind => Err(unknown_profile(name)),
        _ => Err(unsupported_profile(name)),
    }
}

pub(crate) fn settings(options: &Hlsl, profile: Profile) -> Settings {
    Settings {
        profile,
        row_major: options.row_major,
        // FXC ignores it from Shader Model 5.1 on.
        backwards_compatible: options.backwards_compatible && profile.model < crate::Model::new(5, 1),
        writable_uniforms: options.writable_uniforms,
        strict: options.strict,
        ieee_strict: options.ieee_strict,
        flow: match options.flow_control {
            FlowControl::Automatic => Hint::None,
            FlowControl::Avoid => Hint::Flatten,
            FlowControl::Prefer => Hint::Keep,
        },
        keep_loops: options.flow_control == FlowControl::Prefer || options.skip_optimization,
        unbounded_tables: options.unbounded_tables,
        root_signature_version: options.root_signature_version,
    }
}

/// The `D3DCOMPILE_` bits that bytecode records.
fn flags(options: &Hlsl) -> u32 {
    let bits = [
        (options.skip_optimization, 0x4),
        (options.row_major, 0x8),
        (options.flow_control == FlowControl::Avoid, 0x200),
        (options.flow_control == FlowControl::Prefer, 0x400),
        (options.strict, 0x800),
        (options.backwards_compatible, 0x1000),
        (options.ieee_strict, 0x2000),
        (options.warnings_are_errors, 0x4_0000),
        (options.unbounded_tables, 0x10_0000),
    ];
    bits.into_iter().filter_map(|(is_set, bit)| is_set.then_some(bit)).sum()
}

pub(crate) struct Route<'a> {
    pub(crate) options: &'a Options,
    pub(crate) writers: &'a mut Writers,
}

impl Route<'_> {
    fn is_direct3d9(&self) -> bool {
        Profile::from_name(&self.options.hlsl.profile).is_some_and(Profile::is_direct3d9)
    }

    /// What such a shader means is what its bytecode means, so other targets are reached by way of that.
    fn finish_direct3d9(&mut self, builder: &mut Builder) -> Result<Output> {
        let Options { hlsl, target, direct3d9, .. } = self.options;
        let settings = dxshade_sm1::select::Settings { profile: &hlsl.profile, flags: Some(flags(hlsl)) };
        let code = self.writers.bytecode.sm1.compile(builder, settings)?;
        if *target == Target::Bytecode {
            return Ok(Output::new(code, &builder.interface, self.options));
        }
        crate::compile::reset(builder, self.options);
        dxshade_sm1::Lifter::default().lift(builder, &code, direct3d9)?;
        self.writers.portable(builder, &code, self.options)
    }
}

impl BackEnd for Route<'_> {
    type Output = Output;

    fn start(&self, builder: &mut Builder) {
        if self.is_direct3d9() { builder.reset(None) } else { crate::compile::reset(builder, self.options) }
    }

    fn finish(
        &mut self,
        builder: &mut Builder,
        Attachments { root_signature, interfaces }: Attachments,
    ) -> Result<Output> {
        if self.is_direct3d9() {
            return self.finish_direct3d9(builder);
        }
        if self.options.target != Target::Bytecode {
            builder.reopen();
            return self.writers.portable(builder, &[], self.options);
        }
        let root_signature = root_signature.map(RootSignature::to_chunk).transpose()?;
        let flags = flags(&self.options.hlsl);
        let root_signature = root_signature.as_deref();
        let settings = dxshade_sm4::select::Settings { flags, root_signature, reflection: None, interfaces };
        let mut code = self.writers.bytecode.write(builder, settings, self.options.verifies())?;
        if let Some((_, level)) = self.options.hlsl.profile.split_once("_level_9_") {
            code = self.writers.bytecode.add_level9(builder, &code, level.parse().unwrap_or(1))?;
        }
        Ok(Output::new(code, &builder.interface, self.options))
    }
}
