//! The flags for HLSL source, and its messages with their excerpts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anyhow::{Context, Result};
use dxshade::Place;
use dxshade::hlsl::{Diagnostic, Hlsl, Severity};

use crate::failure::note;
use crate::files::Job;
use crate::include::Sources;
use crate::input;
use crate::options::{Entry, switch};
use crate::output::Content;
use crate::paths::has_extension;
use crate::products::Products;

#[derive(clap::Args)]
#[command(next_help_heading = "HLSL")]
pub(crate) struct SourceFlags {
    /// Define a macro; its body is 1 unless one is given
    #[arg(short = 'D', long, value_name = "NAME[=BODY]")]
    define: Vec<String>,
    /// Look for includes in this folder too
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Fail on any warning
    #[arg(long)]
    warnings_are_errors: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "HLSL")]
pub(crate) struct HlslFlags {
    /// Read the input as HLSL, for a profile such as ps_5_0
    #[arg(short = 'T', long)]
    profile: Option<String>,
    /// The function to compile [default: main]
    #[arg(short = 'E', long)]
    entry: Option<String>,
    /// Store matrices by rows unless the source says otherwise
    #[arg(long)]
    row_major: bool,
    /// Accept Direct3D 9's texture functions and semantics
    #[arg(long)]
    backwards_compatible: bool,
    #[command(flatten)]
    pub(crate) source: SourceFlags,
}

impl SourceFlags {
    pub(crate) fn defines(&self) -> impl Iterator<Item = (String, String)> {
        self.define.iter().map(|text| define(text))
    }

    pub(crate) fn sources(&self) -> Arc<Sources> {
        Sources::new(self.include.clone())
    }

    /// Runs a job whose `work` takes its text through the preprocessor.
    pub(crate) fn convert(
        &self,
        job: &Job,
        content: Content,
        work: impl FnOnce(&[u8], Hlsl) -> dxshade::Result<Vec<u8>>,
    ) -> Result<()> {
        let sources = self.sources();
        let mut options = Hlsl::default();
        options.name = input::name(&job.input);
        options.defines = self.defines().collect();
        options.includes = Some(sources.includes());
        options.warnings_are_errors = self.warnings_are_errors;
        let output = work(&sources.read(&job.input)?.text, options).with_context(|| input::name(&job.input))?;

        let mut products = Products::default();
        products.add(&job.output, output, content);
        products.depend_on_all(&sources);
        products.write()
    }
}

impl HlslFlags {
    /// All but the macros and folders, which add to those of the options file.
    pub(crate) fn entries(&self) -> [Entry; 5] {
        [
            ("hlsl.profile", self.profile.as_deref().map(Into::into)),
            ("hlsl.entry", self.entry.as_deref().map(Into::into)),
            switch("hlsl.row_major", self.row_major),
            switch("hlsl.backwards_compatible", self.backwards_compatible),
            switch("hlsl.warnings_are_errors", self.source.warnings_are_errors),
        ]
    }
}

/// The name and the body of `NAME[=BODY]`.
pub(crate) fn define(text: &str) -> (String, String) {
    let (name, body) = text.split_once('=').unwrap_or((text, "1"));
    (name.into(), body.into())
}

pub(crate) fn is_source(path: &Path) -> bool {
    has_extension(path, &["hlsl", "fx", "vsh", "psh"])
}

pub(crate) fn count_errors(diagnostics: &[Diagnostic]) -> usize {
    diagnostics.iter().filter(|diagnostic| diagnostic.severity() == Severity::Error).count()
}

/// Prints all at once, so that those of other files do not come between.
pub(crate) fn show(diagnostics: &[Diagnostic]) {
    if !diagnostics.is_empty() {
        note(diagnostics.iter().map(render).collect::<Vec<_>>().join("\n"));
    }
}

fn render(diagnostic: &Diagnostic) -> String {
    let title = match diagnostic.severity() {
        Severity::Error => Level::ERROR.primary_title(diagnostic.message()).id(diagnostic.code().to_string()),
        Severity::Warning => Level::WARNING.primary_title(diagnostic.message()).id(diagnostic.code().to_string()),
        _ => Level::NOTE.primary_title(diagnostic.message()),
    };
    let mut group = Group::with_title(title);
    if let Some(Place::Text { file, line, .. }) = diagnostic.place()
        && let Some((text, columns)) = diagnostic.excerpt()
    {
        let snippet = Snippet::source(text).path(file).line_start(*line as usize);
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(columns)));
    }
    Renderer::plain().render(&[group])
}
