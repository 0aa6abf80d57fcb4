//! `dxshade compile`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use dxshade::{Compiler, Options, Output, Target};
use serde_json::json;

use crate::failure::usage;
use crate::files::{self, Files, Job};
use crate::hlsl::{self, HlslFlags};
use crate::include::Sources;
use crate::options::OptionFlags;
use crate::output::Content;
use crate::products::Products;
use crate::{input, paths};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    options: OptionFlags,
    /// Also write OUT.json, which says what to bind where
    #[arg(long)]
    emit_bindings: bool,
    /// Also write which files OUT depends on, for Make or Ninja
    #[arg(long, value_name = "FILE", requires = "output", conflicts_with = "out_dir")]
    depfile: Option<PathBuf>,
    #[command(flatten)]
    hlsl: HlslFlags,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let options = arguments.to_options()?;
    let filter = if options.hlsl.profile.is_empty() { files::is_bytecode } else { hlsl::is_source };
    let work = |compiler: &mut Compiler, job: &Job| arguments.compile(compiler, job, options.clone());
    arguments.files.convert(filter, options.target.extension(), work)
}

impl Arguments {
    /// The input and the outputs, if there is one input and it has an output of its own.
    pub(crate) fn paths(&self) -> Option<(&Path, Vec<PathBuf>)> {
        let (input, output) = self.files.single()?;
        let bindings = self.emit_bindings.then(|| bindings_path(output));
        Some((input, [Some(output.to_owned()), bindings, self.depfile.clone()].into_iter().flatten().collect()))
    }

    /// Does what [`run`] does for one file, with a compiler that is there already.
    pub(crate) fn run_with(&self, compiler: &mut Compiler) -> Result<()> {
        let (input, output) = self.files.single().context("it needs one input and an output")?;
        self.compile(compiler, &Job { input: input.into(), output: output.into() }, self.to_options()?)
    }

    fn to_options(&self) -> Result<Options> {
        let is_stream = |path: &Path| paths::canonical_output(path).is_none();
        if self.emit_bindings && (self.files.prints() || self.files.output().is_some_and(is_stream)) {
            return Err(usage("--emit-bindings needs a file for -o, or --out-dir"));
        }
        let mut options = self.options.to_options(&self.hlsl.entries(), self.files.output())?;
        options.hlsl.defines.extend(self.hlsl.source.defines());
        Ok(options)
    }

    fn compile(&self, compiler: &mut Compiler, job: &Job, mut options: Options) -> Result<()> {
        let mut products = Products::default();
        let compiled = if options.hlsl.profile.is_empty() {
            products.depend_on(&job.input);
            input::with(&job.input, |bytes| Ok(compiler.compile(bytes, &options)?))?
        } else {
            let sources = self.hlsl.source.sources();
            let compiled = compile_source(compiler, &job.input, &sources, &mut options)?;
            products.depend_on_all(&sources);
            compiled
        };
        if let Some(file) = self.options.file() {
            products.depend_on(file);
        }

        let description = self.emit_bindings.then(|| describe(&compiled, options.target));
        let content = if options.target.is_binary() { Content::Binary } else { Content::Text };
        products.add(&job.output, compiled.code, content);
        if let Some(description) = description {
            products.add(bindings_path(&job.output), description, Content::Text);
        }
        if let Some(path) = &self.depfile {
            products.add_depfile(path)?;
        }
        products.write()
    }
}

/// The JSON of `--emit-bindings`.
fn describe(compiled: &Output, target: Target) -> String {
    let mut description = json!({
        "stage": compiled.stage,
        "bindings": compiled.bindings,
        "immediate_constants": compiled.immediate_constants,
    });
    for (index, name) in compiled.binding_names.iter().enumerate() {
        description["bindings"][index]["name"] = json!(name);
    }
    if target == Target::Msl && compiled.thread_group.is_some() {
        description["thread_group"] = json!(compiled.thread_group);
    }
    format!("{description:#}\n")
}

fn bindings_path(output: &Path) -> PathBuf {
    output.with_added_extension("json")
}

fn compile_source(
    compiler: &mut Compiler,
    path: &Path,
    sources: &Arc<Sources>,
    options: &mut Options,
) -> Result<Output> {
    options.hlsl.name = input::name(path);
    options.hlsl.includes = Some(sources.includes());
    let result = compiler.compile(&sources.read(path)?.text, options);
    hlsl::show(compiler.diagnostics());
    match hlsl::count_errors(compiler.diagnostics()) {
        0 => result.map_err(Into::into),
        1 => Err(anyhow!("1 error, and no output")),
        errors => Err(anyhow!("{errors} errors, and no output")),
    }
    .with_context(|| input::name(path))
}
