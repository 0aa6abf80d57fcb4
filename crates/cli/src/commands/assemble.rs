//! `dxshade assemble`.

use anyhow::Result;

use crate::batch::{self, Files};
use crate::hlsl::{self, SourceFlags};
use crate::input;
use crate::output::{self, Content};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    files: Files,
    /// Also check the result as `validate` does, and name a fault by its line
    #[arg(long)]
    validate: bool,
    #[command(flatten)]
    source: SourceFlags,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let mut options = dxshade::AssemblyOptions::default();
    options.validate = arguments.validate;
    arguments.source.apply(&mut options.preprocessor);
    // `.cso` is what Microsoft's tools call bytecode of any model.
    arguments.files.convert(
        |path| batch::has_extension(path, &["asm", "vsh", "psh"]),
        "cso",
        |(), job| {
            let mut options = options.clone();
            options.preprocessor = hlsl::named(&options.preprocessor, &job.input);
            let code = input::with(&job.input, |bytes| Ok(dxshade::assemble_with(&input::text(bytes), &options)?))?;
            output::write(&job.output, &code, Content::Binary)
        },
    )
}
