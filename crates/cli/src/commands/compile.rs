//! `dxshade compile`.

use std::path::Path;

use anyhow::{Result, anyhow};
use dxshade::hlsl::Severity;
use dxshade::{Compiler, Options, Output, Target};
use serde_json::json;

use crate::batch::{self, Files};
use crate::failure::usage;
use crate::hlsl::{self, HlslFlags};
use crate::input;
use crate::options::OptionFlags;
use crate::output::{self, Content};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    options: OptionFlags,
    /// Also write OUT.json, which says what to bind where
    #[arg(long)]
    emit_bindings: bool,
    #[command(flatten)]
    hlsl: HlslFlags,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    if arguments.emit_bindings && arguments.files.prints() {
        return Err(usage("--emit-bindings needs a file for -o, or --out-dir"));
    }
    let mut options = arguments.options.to_options()?;
    arguments.hlsl.apply(&mut options.hlsl);
    let is_hlsl = !options.hlsl.profile.is_empty();
    if is_hlsl && !arguments.options.names_target() && !arguments.files.output_has_extension("spv") {
        options.target = Target::Bytecode;
    }
    let filter = if is_hlsl { hlsl::is_source } else { batch::is_bytecode };
    let content = if options.target.is_binary() { Content::Binary } else { Content::Text };
    arguments.files.convert(filter, options.target.extension(), |compiler: &mut Compiler, job| {
        let compiled = input::with(&job.input, |bytes| match is_hlsl {
            true => compile_source(compiler, &job.input, bytes, &options),
            false => Ok(compiler.compile(bytes, &options)?),
        })?;
        output::write(&job.output, &compiled.code, content)?;
        if arguments.emit_bindings {
            let path = job.output.with_added_extension("json");
            let description = json!({
                "stage": compiled.stage,
                "bindings": compiled.bindings,
                "immediate_constants": compiled.immediate_constants,
            });
            output::keep_input(&job.input, &path)?;
            output::write(&path, format!("{description:#}\n").as_bytes(), Content::Text)?;
        }
        Ok(())
    })
}

fn compile_source(compiler: &mut Compiler, path: &Path, bytes: &[u8], options: &Options) -> Result<Output> {
    let mut options = options.clone();
    options.hlsl = hlsl::named(&options.hlsl, path);
    let result = compiler.compile(input::text(bytes).as_bytes(), &options);
    hlsl::show(compiler.diagnostics());
    match compiler.diagnostics().iter().filter(|it| it.severity() == Severity::Error).count() {
        0 => Ok(result?),
        1 => Err(anyhow!("1 error, and no output")),
        errors => Err(anyhow!("{errors} errors, and no output")),
    }
}
