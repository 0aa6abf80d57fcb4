//! `dxshade fxc`, and the program under the name `fxc`: the switches, outputs and messages of `fxc.exe`, so that a
//! script or project written for it needs no change.

mod parts;
mod switches;
mod syntax;
mod text;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use dxshade::container::{Container, Tag};
use dxshade::hlsl::{Diagnostic, FlowControl, Severity};
use dxshade::root_signature::{RootSignature, Version};
use dxshade::{Compiler, ListingOptions, Options, Place, Target};

pub(crate) use self::switches::Switches;
pub(crate) use self::syntax::switch_help;
use crate::failure::{note, report};
use crate::include::Sources;
use crate::output::{self, Content, print};
use crate::products::Products;
use crate::{hlsl, input};

const FAILED: &str = "compilation failed; no code produced";

/// Any failure has the status 1, as FXC's has.
pub(crate) fn main(words: Vec<OsString>) -> ExitCode {
    let result = Switches::parse(words).and_then(|switches| {
        if switches.help {
            return print(help()).map(|()| true);
        }
        ensure!(switches.input.is_some(), "no input file is given; /? lists the switches");
        // What is printed must not mix with an output.
        let is_quiet = switches.paths().is_some_and(|(_, outputs)| outputs.iter().any(|path| output::is_stream(path)));
        if !switches.nologo && !is_quiet && !switches.prints_listing() {
            print(concat!("dxshade ", env!("CARGO_PKG_VERSION"), ", in place of FXC\n\n"))?;
        }
        let Some(saved) = run(&switches, &mut Compiler::new())? else { return Ok(false) };
        if is_quiet { Ok(()) } else { print(saved) }.map(|()| true)
    });
    match result.inspect_err(report) {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => note(format_args!("\n{FAILED}")),
        Err(_) => {}
    }
    ExitCode::FAILURE
}

/// For a batch: prints only warnings and errors.
pub(crate) fn run_quietly(switches: &Switches, compiler: &mut Compiler) -> Result<()> {
    run(switches, compiler)?.map(drop).context(FAILED)
}

fn help() -> String {
    let rows: String = switch_help().iter().map(|(form, help)| format!("  {form:36} {help}\n")).collect();
    format!("Usage: fxc <switches> <file>\n\nSwitches start with / or -, in any letter case.\n\n{rows}")
}

/// What to say of the files that were written; nothing if the job failed, and its messages have said why.
fn run(switches: &Switches, compiler: &mut Compiler) -> Result<Option<String>> {
    let input = switches.input.as_deref().context("no input file is given")?;
    let mut job = Job { switches, input, products: Products::default(), log: Vec::new(), saved: String::new() };
    let result = job.make(compiler);
    let Job { mut products, mut log, saved, .. } = job;
    if let Err(error) = &result {
        log.extend((!error.is::<Reported>()).then(|| describe(error)));
        products.forget_outputs();
    }
    match &switches.log {
        Some(path) => products.add(path, log.iter().map(|line| format!("{line}\n")).collect::<String>(), Content::Text),
        None if log.is_empty() => {}
        None => note(log.join("\n")),
    }
    products.write(switches.depfile.as_deref().filter(|_| result.is_ok()))?;
    Ok(result.ok().map(|()| saved))
}

/// In the form that editors and MSBuild parse.
fn describe(error: &anyhow::Error) -> String {
    match error.downcast_ref::<dxshade::Error>().filter(|_| error.chain().len() == 1) {
        Some(error) => match error.place() {
            Some(Place::Text { file, line, column, .. }) => {
                format!("{file}({line},{column}): error {}: {}", error.code(), error.message())
            }
            _ => format!("error {error}"),
        },
        None => format!("error: {error:#}"),
    }
}

/// The log already holds the errors.
#[derive(Debug)]
struct Reported;

impl std::fmt::Display for Reported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(FAILED)
    }
}

struct Job<'a> {
    switches: &'a Switches,
    input: &'a Path,
    products: Products,
    log: Vec<String>,
    saved: String,
}

impl Job<'_> {
    fn make(&mut self, compiler: &mut Compiler) -> Result<()> {
        let switches = self.switches;
        switches.responses.iter().for_each(|path| self.products.depend_on(path));
        let code = if switches.dumpbin {
            ensure!(switches.preprocessed.is_none(), "/P takes source, and /dumpbin bytecode");
            // An edited copy may replace its original.
            let original = output::identity(self.input);
            if switches.extractrootsignature || switches.object.as_deref().and_then(output::identity) != original {
                self.products.depend_on(self.input);
            }
            input::with(self.input, |bytes| {
                let is_known = bytes.starts_with(b"DXBC") || dxshade::is_bytecode(bytes);
                ensure!(is_known || dxshade::effect::is_effect(bytes), "it is not bytecode");
                Ok(bytes.to_vec())
            })?
        } else {
            let sources = Sources::new(switches.folders.clone());
            let source = sources.read(self.input)?;
            let mut options = self.options();
            options.hlsl.includes = Some(sources.includes());
            let output = self.translate(compiler, source.text.as_bytes(), &options);
            self.products.depend_on_all(&sources);
            output?
        };
        if let Some(path) = &switches.preprocessed {
            ensure!(switches.object.is_none() && switches.header.is_none(), "/P makes no bytecode for /Fo or /Fh");
            self.products.add(path, code, Content::Text);
            return Ok(());
        }
        if let Some(path) = &switches.debug_database {
            self.log.push(format!("warning: dxshade makes no debug information, so {} is not written", path.display()));
        }
        let code = parts::edit(code, switches, &mut self.products)?;
        self.add_outputs(&code)
    }

    fn options(&self) -> Options {
        let (switches, mut options) = (self.switches, Options::default());
        options.target = Target::Bytecode;
        let hlsl = &mut options.hlsl;
        hlsl.name = input::name(self.input);
        hlsl.profile = switches.profile.as_deref().unwrap_or_default().to_ascii_lowercase();
        hlsl.entry.clone_from(&switches.entry);
        hlsl.defines = switches.defines.iter().map(|define| hlsl::define(define)).collect();
        hlsl.warnings_are_errors = switches.warnings_are_errors;
        hlsl.row_major = switches.row_major;
        hlsl.backwards_compatible = switches.backwards_compatible;
        hlsl.skip_optimization = switches.skip_optimization;
        hlsl.strict = switches.strict;
        hlsl.ieee_strict = switches.ieee_strict;
        hlsl.flow_control = match (switches.avoid_flow_control, switches.prefer_flow_control) {
            (true, _) => FlowControl::Avoid,
            (_, true) => FlowControl::Prefer,
            _ => FlowControl::Automatic,
        };
        hlsl.unbounded_tables = switches.enable_unbounded_descriptor_tables;
        if switches.force_rootsig_ver.as_deref() == Some("rootsig_1_0") {
            hlsl.root_signature_version = Version::V1_0;
        }
        hlsl.child_effect = switches.child_effect;
        hlsl.slow_effect = switches.slow_effect;
        options
    }

    /// Bytecode, or with `/P` text.
    fn translate(&mut self, compiler: &mut Compiler, source: &[u8], options: &Options) -> Result<Vec<u8>> {
        if self.switches.preprocessed.is_some() {
            let output = dxshade::preprocess(source, &options.hlsl)?;
            self.log.extend(output.diagnostics.iter().map(Diagnostic::to_string));
            return Ok(output.text.into_bytes());
        }
        ensure!(!options.hlsl.profile.is_empty(), "no profile is given: name one with /T, such as /T ps_5_0");
        let result = compiler.compile(source, options);
        self.log.extend(compiler.diagnostics().iter().map(Diagnostic::to_string));
        let is_reported = compiler.diagnostics().iter().any(|it| it.severity() == Severity::Error);
        result.map(|output| output.code).map_err(|error| if is_reported { anyhow!(Reported) } else { error.into() })
    }

    fn add_outputs(&mut self, code: &[u8]) -> Result<()> {
        let switches @ Switches { object, header, listing: code_listing, hex_listing, .. } = self.switches;
        let needs_listing =
            switches.prints_listing() || [header, code_listing, hex_listing].iter().any(|it| it.is_some());
        let listing = if needs_listing { self.listing(code)? } else { String::new() };
        if let Some(path) = object {
            self.save("object", path, code.into(), Content::Binary);
        }
        if let Some(path) = header {
            let variable = switches.variable.clone().unwrap_or_else(|| text::default_variable(code, &switches.entry));
            self.save("header", path, text::header(code, &listing, &variable)?.into(), Content::Text);
        }
        if let Some(path) = code_listing {
            self.save("code", path, listing.clone().into(), Content::Text);
        }
        if let Some(path) = hex_listing {
            self.save("hex", path, format!("{listing}\n{}", text::hex_dump(code)).into(), Content::Text);
        }
        if switches.prints_listing() {
            self.products.add("-", listing, Content::Text);
        }
        Ok(())
    }

    fn save(&mut self, what: &str, path: &Path, bytes: Vec<u8>, content: Content) {
        self.saved += &format!("compilation {what} save succeeded; see {}\n", path.display());
        self.products.add(path, bytes, content);
    }

    fn listing(&self, code: &[u8]) -> Result<String> {
        if Container::parse(code).is_ok_and(|container| matches!(container.chunks(), [only] if only.tag == Tag::RTS0)) {
            return Ok(format!("{}\n", RootSignature::from_bytes(code)?));
        }
        let mut options = ListingOptions::default();
        options.instruction_numbers = self.switches.numbers;
        options.offsets = self.switches.offsets;
        options.hexadecimal = self.switches.hexadecimal;
        Ok(dxshade::disassemble(code, &options)?)
    }
}
