//! `dxshade preprocess`.

use anyhow::Result;

use crate::files::Files;
use crate::hlsl::{self, SourceFlags};
use crate::output::Content;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    source: SourceFlags,
}

pub(crate) fn run(Arguments { files, source }: Arguments) -> Result<()> {
    let preprocess = |text: &[u8], options| {
        let output = dxshade::preprocess(text, &options)?;
        hlsl::show(&output.diagnostics);
        Ok(output.text.into_bytes())
    };
    files.convert(hlsl::is_source, "i", |(), job| source.convert(job, Content::Text, preprocess))
}
