//! `dxshade preprocess`.

use anyhow::Result;
use dxshade::hlsl::Hlsl;

use crate::batch::Files;
use crate::hlsl::{self, SourceFlags};
use crate::input;
use crate::output::{self, Content};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    source: SourceFlags,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let mut options = Hlsl::default();
    arguments.source.apply(&mut options);
    arguments.files.convert(hlsl::is_source, "i", |(), job| {
        let options = hlsl::named(&options, &job.input);
        let result =
            input::with(&job.input, |bytes| Ok(dxshade::preprocess(input::text(bytes).as_bytes(), &options)?))?;
        hlsl::show(&result.diagnostics);
        output::write(&job.output, result.text.as_bytes(), Content::Text)
    })
}
