//! The HLSL front end of dxshade. It accepts what FXC accepts, with the same meaning and the same interface.
//!
//! | Step | Takes | Gives |
//! |---|---|---|
//! | `preprocess` | bytes, through `lexer` | tokens |
//! | `parse` | tokens | a `syntax` tree |
//! | `check` | that tree, with `intrinsics` and `methods` | a typed `program` |
//! | `lower` | the program's entry point | IR, with signatures, registers and buffer layouts |
//! | `effect` | the tree and the program | an effect, each of whose shaders is lowered in turn |
//!
//! Names, trees and types all live in one arena, which the next compile reuses. A place is a token's index until a
//! message is printed.

mod assembly;
mod check;
mod diagnostics;
mod effect;
mod include;
mod intrinsics;
mod layout;
mod lexer;
mod limits;
mod literal;
mod lower;
mod methods;
mod names;
mod objects;
mod parse;
mod preprocess;
mod profile;
mod program;
mod root_signature;
mod source;
mod strict;
mod syntax;
mod token;
mod types;

use bumpalo::Bump;
use dxshade_container::classes::Interfaces;
use dxshade_container::root_signature::{RootSignature, Version};
use dxshade_ir::passes::{self, Optimization};
use dxshade_ir::{Builder, Hint};

use self::diagnostics::{At, Fault, Log, Result};
pub use self::diagnostics::{Diagnostic, Severity};
pub use self::effect::{EFFECT_PROFILE, EffectBackEnd, EffectSettings, obsolete_profile};
pub use self::include::{Include, IncludeRequest, IncludedFile};
use self::names::Names;
use self::preprocess::Preprocessed;
pub use self::profile::Profile;
pub use self::source::is_utf16;

/// Before Shader Model 5.1 these are ordinary names.
const KEYWORDS_OF_5_1: &[&str] = &["ConstantBuffer", "TextureBuffer"];

/// A file to compile, and what the preprocessor needs for it.
#[derive(Clone, Copy)]
pub struct Source<'s> {
    pub name: &'s str,
    pub text: &'s [u8],
    /// Each macro's name, with its parameters if it has any, and its body.
    pub defines: &'s [(&'s str, &'s str)],
    pub include: Option<&'s dyn Include>,
    pub warnings_are_errors: bool,
}

/// What FXC's switches choose.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub profile: Profile,
    /// `/Zpr`
    pub row_major: bool,
    /// `/Gec`
    pub backwards_compatible: bool,
    /// That part of `/Gec` alone.
    pub writable_uniforms: bool,
    /// `/Ges`
    pub strict: bool,
    /// `/Gis`
    pub ieee_strict: bool,
    /// `/Gfa` flattens, and `/Gfp` keeps.
    pub flow: Hint,
    /// `/Gfp` or `/Od`: a loop is unrolled only if it must be.
    pub keep_loops: bool,
    /// `/enable_unbounded_descriptor_tables`
    pub unbounded_tables: bool,
    pub root_signature_version: Version,
}

/// What a shader's container holds that its module does not.
#[derive(Clone, Copy, Default)]
pub struct Attachments<'a> {
    pub root_signature: Option<&'a RootSignature>,
    pub interfaces: Option<&'a Interfaces<'a>>,
}

/// The target's side of a compile.
pub trait BackEnd {
    type Output;

    /// Empties the builder. It may be called again, if lowering starts over.
    fn start(&self, builder: &mut Builder);

    /// Writes a module that is optimised and compacted. A `Place::Offset` in an error is an instruction's place.
    fn finish(&mut self, builder: &mut Builder, attachments: Attachments) -> dxshade_base::Result<Self::Output>;
}

/// Holds the largest buffers, to be reused.
#[derive(Default)]
pub struct FrontEnd {
    arena: Bump,
    tokens: Vec<token::Token>,
}

/// A job's result or its first error, and all its messages.
pub type Outcome<T> = (dxshade_base::Result<T>, Vec<Diagnostic>);

impl FrontEnd {
    /// The source as text with no macros. As with FXC, only `#error`, a missing include or a limit makes this fail.
    pub fn preprocess(&mut self, source: &Source) -> Outcome<String> {
        self.run(source, &[], |tokens, log| {
            log.forgive();
            Ok(Some(tokens.to_string()))
        })
    }

    /// What `assembler` makes of the source once it is preprocessed.
    pub fn assemble(
        &mut self,
        source: &Source,
        assembler: &dyn Fn(&str) -> dxshade_base::Result<Vec<u8>>,
    ) -> Outcome<Vec<u8>> {
        self.run(source, &[], |Preprocessed { tokens, names, sources, .. }, _| {
            let all = At(0)..At(tokens.len() as u32 - 1);
            assembly::assemble(tokens, all, names, sources, assembler).map(Some)
        })
    }

    /// Compiles the function named `entry`, by way of `builder`.
    pub fn compile<B: BackEnd>(
        &mut self,
        source: &Source,
        entry: &str,
        settings: &Settings,
        builder: &mut Builder,
        back_end: &mut B,
    ) -> Outcome<B::Output> {
        let plain_words = if settings.profile.at_least(5, 1) { &[] } else { KEYWORDS_OF_5_1 };
        self.run(source, plain_words, |tokens, log| {
            if settings.strict {
                strict::check(tokens, log);
            }
            let Some(program) = analyse(tokens, settings, log) else { return Ok(None) };
            shader(&program, entry, settings, builder, back_end, log).map(Some)
        })
    }

    /// Compiles a whole effect. `settings` are for [`EFFECT_PROFILE`].
    pub fn effect(
        &mut self,
        source: &Source,
        effect: EffectSettings,
        settings: &Settings,
        builder: &mut Builder,
        back_end: &mut impl EffectBackEnd,
    ) -> Outcome<dxshade_effect::model::Effect> {
        self.run(source, KEYWORDS_OF_5_1, |tokens, log| {
            if settings.strict {
                strict::check(tokens, log);
            }
            effect::compile(tokens, effect, settings, builder, back_end, log)
        })
    }

    /// The root signature that the macro `name` spells out, as for the profiles `rootsig_1_0` and `rootsig_1_1`.
    pub fn root_signature(&mut self, source: &Source, name: &str, version: Version) -> Outcome<RootSignature> {
        // The name goes at the end of the source, to be expanded there.
        let text =
            [source.text.split(|&byte| byte == 0).next().unwrap_or_default(), b"\n\n;", name.as_bytes()].concat();
        self.run(&Source { text: &text, ..*source }, &[], |tokens, _| {
            root_signature::at_end(tokens, name, version).map(Some)
        })
    }

    /// Preprocesses, and unless that is cut short goes on with `job`, which gives `None` if it has logged errors.
    /// `plain_words` are keywords that are to be read as names.
    fn run<T>(
        &mut self,
        source: &Source,
        plain_words: &[&'static str],
        job: impl FnOnce(&mut Preprocessed, &mut Log) -> Result<Option<T>>,
    ) -> Outcome<T> {
        self.arena.reset();
        let mut log = Log::default();
        let mut names = Names::new(&self.arena);
        plain_words.iter().for_each(|word| names.release(word));
        let mut tokens = preprocess::preprocess(source, names, std::mem::take(&mut self.tokens), &mut log);
        let result = match tokens.stopped.take() {
            Some((fault, token)) => {
                log.add(Severity::Error, fault, Some(token.span()));
                None
            }
            None => job(&mut tokens, &mut log).map_err(|fault| log.error(fault)).ok().flatten(),
        };
        let diagnostics = log.finish(&tokens, source.warnings_are_errors);
        self.tokens = tokens.tokens;
        self.tokens.clear();
        let result = match diagnostics.iter().find(|diagnostic| diagnostic.severity() == Severity::Error) {
            Some(error) => Err(error.to_error()),
            None => result.ok_or_else(diagnostics::unexplained),
        };
        (result, diagnostics)
    }
}

/// Parses and checks. What follows a syntax error is only parsed, since its names may have been declared in what was
/// skipped.
fn analyse<'a>(tokens: &mut Preprocessed<'a>, settings: &Settings, log: &mut Log) -> Option<program::Program<'a>> {
    let items = parse::parse(tokens, log);
    let mut checked = Log::default();
    let program = check::check(items, tokens, settings, &mut checked);
    log.merge(checked, log.first_error());
    (!log.has_errors()).then_some(program)
}

/// Takes one entry point of a checked program to its target.
fn shader<B: BackEnd>(
    program: &program::Program,
    entry: &str,
    settings: &Settings,
    builder: &mut Builder,
    back_end: &mut B,
    log: &mut Log,
) -> Result<B::Output> {
    let lowered = lower::lower(program, entry, settings, builder, &|builder| back_end.start(builder), log)?;
    optimize(builder, settings).map_err(Fault::from_code)?;
    let text = lowered.root_signature;
    let interfaces = lowered.bind(builder, settings)?;
    let root_signature = text.map(|text| root_signature::for_shader(text, settings, &builder.interface)).transpose()?;
    let attachments = Attachments { root_signature: root_signature.as_ref(), interfaces: interfaces.as_ref() };
    back_end.finish(builder, attachments).map_err(Fault::from_code)
}

fn optimize(builder: &mut Builder, settings: &Settings) -> dxshade_base::Result<()> {
    if cfg!(debug_assertions) {
        let mut copy = builder.clone();
        copy.compact();
        copy.verify("lowering")?;
    }
    let flow = if settings.profile.lacks_flow() { Hint::Flatten } else { settings.flow };
    passes::optimize(builder, Optimization { ieee_strict: settings.ieee_strict, flow })
}
