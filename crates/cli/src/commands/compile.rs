//! `dxshade compile`.

use anyhow::Result;
use dxshade::Compiler;
use serde_json::json;

use crate::batch::{self, Files};
use crate::failure::usage;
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
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    if arguments.emit_bindings && arguments.files.prints() {
        return Err(usage("--emit-bindings needs a file for -o, or --out-dir"));
    }
    let options = arguments.options.to_options()?;
    let content = if options.target.is_binary() { Content::Binary } else { Content::Text };
    arguments.files.convert(batch::is_bytecode, options.target.extension(), |compiler: &mut Compiler, job| {
        let compiled = input::with(&job.input, |bytes| Ok(compiler.compile(bytes, &options)?))?;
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
