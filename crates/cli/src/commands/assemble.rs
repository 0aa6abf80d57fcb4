//! `dxshade assemble`.

use anyhow::Result;

use crate::batch::{self, Files};
use crate::input;
use crate::output::{self, Content};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    files: Files,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    // `.cso` is what Microsoft's tools call bytecode of any model.
    arguments.files.convert(
        |path| batch::has_extension(path, &["asm", "vsh", "psh"]),
        "cso",
        |(), job| {
            let code = input::with(&job.input, |bytes| Ok(dxshade::assemble(&input::text(bytes))?))?;
            output::write(&job.output, &code, Content::Binary)
        },
    )
}
