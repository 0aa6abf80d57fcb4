//! `dxshade assemble`.

use std::path::Path;

use anyhow::Result;

use crate::files::Files;
use crate::hlsl::SourceFlags;
use crate::output::Content;
use crate::paths::has_extension;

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

pub(crate) fn run(Arguments { files, validate, source }: Arguments) -> Result<()> {
    let assemble = |text: &[u8], preprocessor| {
        let mut options = dxshade::AssemblyOptions::default();
        options.validate = validate;
        options.preprocessor = preprocessor;
        dxshade::assemble_with(&String::from_utf8_lossy(text), &options)
    };
    let is_listing = |path: &Path| has_extension(path, &["asm", "vsh", "psh"]);
    // `.cso` is what Microsoft's tools call bytecode of any model.
    files.convert(is_listing, "cso", |(), job| source.convert(job, Content::Binary, assemble))
}
