//! One run of `fxc`: from its input to its outputs and its log, which is written even when the run fails.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use dxshade::container::{Container, Tag};
use dxshade::hlsl::Diagnostic;
use dxshade::root_signature::RootSignature;
use dxshade::{Compiler, ListingOptions, Options, Place};

use super::{Switches, parts, text};
use crate::failure::note;
use crate::include::Sources;
use crate::output::Content;
use crate::products::Products;
use crate::{hlsl, input, paths};

pub(super) enum Outcome {
    Done {
        /// What FXC says of the files that it has written.
        saved: String,
    },
    /// The log has said why.
    Failed,
}

/// Gives an error only if an output or the log cannot be written.
pub(super) fn run(switches: &Switches, compiler: &mut Compiler) -> Result<Outcome> {
    let input = switches.input.as_deref().context("no input file is given")?;
    let products = Products::default();
    let mut job = Job { switches, input, products, log: Vec::new(), has_logged_error: false, saved: String::new() };
    let result = job.make(compiler);
    if let Err(error) = &result {
        job.fail(error);
    }
    job.add_log();
    if let (Ok(()), Some(path)) = (&result, &switches.depfile) {
        job.products.add_depfile(path)?;
    }
    job.products.write()?;
    Ok(if result.is_ok() { Outcome::Done { saved: job.saved } } else { Outcome::Failed })
}

struct Job<'a> {
    switches: &'a Switches,
    input: &'a Path,
    products: Products,
    log: Vec<String>,
    has_logged_error: bool,
    saved: String,
}

impl Job<'_> {
    fn make(&mut self, compiler: &mut Compiler) -> Result<()> {
        let switches = self.switches;
        for path in switches.other_inputs() {
            self.products.depend_on(path);
        }
        if let Some(path) = &switches.preprocessed {
            return self.preprocess(path);
        }
        let code = if switches.dumpbin { self.read_bytecode()? } else { self.compile(compiler)? };
        if let Some(path) = &switches.debug_database {
            self.log.push(format!("warning: dxshade makes no debug information, so {} is not written", path.display()));
        }
        let code = parts::edit(code, switches, &mut self.products)?;
        self.add_outputs(&code)
    }

    /// Leaves the log as the only output.
    fn fail(&mut self, error: &anyhow::Error) {
        if !self.has_logged_error {
            self.log.push(describe(error, self.input));
        }
        self.products.forget_outputs();
        self.products.depend_on(self.input);
    }

    fn add_log(&mut self) {
        if let Some(path) = &self.switches.log {
            let text: String = self.log.iter().map(|line| format!("{line}\n")).collect();
            self.products.add(path, text, Content::Text);
        } else if !self.log.is_empty() {
            note(self.log.join("\n"));
        }
    }

    fn read_bytecode(&mut self) -> Result<Vec<u8>> {
        // An edited copy may replace its original.
        let object = self.switches.object.as_deref().and_then(paths::canonical);
        if self.switches.extractrootsignature || object != paths::canonical(self.input) {
            self.products.depend_on(self.input);
        }
        let code = input::read(self.input)?;
        let is_known = code.starts_with(b"DXBC") || dxshade::is_bytecode(&code) || dxshade::effect::is_effect(&code);
        ensure!(is_known, "{}: it is not bytecode", input::name(self.input));
        Ok(code)
    }

    fn preprocess(&mut self, path: &Path) -> Result<()> {
        ensure!(!self.switches.dumpbin, "/P takes source, and /dumpbin bytecode");
        let wants_code = self.switches.code_outputs().next().is_some();
        ensure!(!wants_code, "/P makes no bytecode for /Fo, /Fh, /Fc, /Fx or /getprivate");
        let output = self.with_source(|text, options| dxshade::preprocess(text, &options.hlsl))??;
        self.log.extend(output.diagnostics.iter().map(Diagnostic::to_string));
        self.products.add(path, output.text, Content::Text);
        Ok(())
    }

    fn compile(&mut self, compiler: &mut Compiler) -> Result<Vec<u8>> {
        let has_profile = self.switches.profile.as_ref().is_some_and(|profile| !profile.is_empty());
        ensure!(has_profile, "no profile is given: name one with /T, such as /T ps_5_0");
        let result = self.with_source(|text, options| compiler.compile(text, options))?;
        self.log.extend(compiler.diagnostics().iter().map(Diagnostic::to_string));
        self.has_logged_error = hlsl::count_errors(compiler.diagnostics()) > 0;
        Ok(result?.code)
    }

    /// Gives `work` the source and its options, and notes the files that it includes.
    fn with_source<T>(&mut self, work: impl FnOnce(&[u8], &Options) -> T) -> Result<T> {
        let sources = Sources::new(self.switches.folders.clone());
        let mut options = self.switches.options();
        options.hlsl.name = input::name(self.input);
        options.hlsl.includes = Some(sources.includes());
        let result = work(&sources.read(self.input)?.text, &options);
        self.products.depend_on_all(&sources);
        Ok(result)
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

/// In the form that editors and MSBuild parse.
fn describe(error: &anyhow::Error, input: &Path) -> String {
    // An error with a context has named its file there.
    let Some(error) = error.downcast_ref::<dxshade::Error>().filter(|_| error.chain().len() == 1) else {
        return format!("error: {error:#}");
    };
    match error.place() {
        Some(Place::Text { file, line, column, .. }) => {
            format!("{file}({line},{column}): error {}: {}", error.code(), error.message())
        }
        _ => format!("{}: error {error}", input::name(input)),
    }
}
