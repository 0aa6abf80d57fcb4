//! `dxshade validate`.

use std::path::PathBuf;

use anyhow::Result;

use crate::files::{self, Jobs};
use crate::input;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Files, or folders to search
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let jobs = Jobs::find(&arguments.inputs, files::is_bytecode);
    jobs.run(|(), job| input::with(&job.input, |bytes| Ok(dxshade::validate(bytes)?)))
}
