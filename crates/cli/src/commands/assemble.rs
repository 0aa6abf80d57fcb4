//! `dxshade assemble`.

use anyhow::Result;

use crate::batch::{self, Files};
use crate::input;
use crate::output::{self, Content};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    files: Files,
    /// Also check the result as `validate` does, and name a fault by its line
    #[arg(long)]
    validate: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let assemble = if arguments.validate { dxshade::assemble_validated } else { dxshade::assemble };
    // `.cso` is what Microsoft's tools call bytecode of any model.
    arguments.files.convert(
        |path| batch::has_extension(path, &["asm", "vsh", "psh"]),
        "cso",
        |(), job| {
            let code = input::with(&job.input, |bytes| Ok(assemble(&input::text(bytes))?))?;
            output::write(&job.output, &code, Content::Binary)
        },
    )
}
