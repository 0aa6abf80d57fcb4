//! Runs the HLSL front end for what the profile asks: a shader, an effect or a root signature.

use dxshade_container::Format;
use dxshade_container::root_signature::Version;
use dxshade_hlsl::{FrontEnd, Outcome, Source, is_utf16};
use dxshade_ir::{Builder, Interface};

use super::{Diagnostic, Hlsl, Include, Route, settings};
use crate::writers::Writers;
use crate::{Options, Output, Result, Target};

dxshade_base::errors! {
    Unsupported 6202 only_bytecode(what: &str) "{what} can only be compiled to bytecode";
    Invalid 6203 wide_characters() "the source is UTF-16 or UTF-32: convert it to UTF-8 first";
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
            name if let Some(upgraded) = settings::upgraded_profile(name, hlsl) => {
                let mut options = options.clone();
                options.hlsl.profile = upgraded.into();
                return self.compile(input, &options, builder, writers);
            }
            name => settings::for_front_end(hlsl, settings::profile(name)?),
        };
        let route = &mut Route { options, writers };
        self.run(input, hlsl, |front_end, source| front_end.compile(source, &hlsl.entry, &settings, builder, route))
    }

    fn root_signature(&mut self, input: &[u8], options: &Options, version: Version) -> Result<Output> {
        let hlsl = &options.hlsl;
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
        require_source(text)?;
        let defines: Vec<_> = options.defines.iter().map(|(name, body)| (name.as_str(), body.as_str())).collect();
        let include = options.includes.as_ref().map(|includes| &*includes.0 as &dyn Include);
        let source = Source {
            name: &options.name,
            text,
            defines: &defines,
            include,
            warnings_are_errors: options.warnings_are_errors,
        };
        let (result, diagnostics) = job(&mut self.front_end, &source);
        self.diagnostics = diagnostics;
        result
    }
}

/// A zero ends the source, so these would otherwise fail only for a missing entry point, or for their first letter.
fn require_source(text: &[u8]) -> Result<()> {
    match Format::of(text) {
        // Source may start with `DXBC`, but has no zeros where a header has them.
        Format::Container if !text.iter().take(32).any(|&byte| byte == 0) => Ok(()),
        Format::Text | Format::Unknown if is_utf16(text) => Err(wide_characters()),
        Format::Text | Format::Unknown | Format::Empty => Ok(()),
        compiled => Err(compiled.instead_of("source code")),
    }
}

fn require_bytecode(options: &Options, what: &str) -> Result<()> {
    if options.target == Target::Bytecode { Ok(()) } else { Err(only_bytecode(what)) }
}

/// The output for what is no single shader.
fn without_interface(code: Vec<u8>) -> Output {
    Output::new(code, &Interface::default(), &Options::default())
}
