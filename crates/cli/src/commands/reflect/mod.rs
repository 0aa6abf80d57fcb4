//! `dxshade reflect`: JSON for programs, and the same facts as text for people.

mod text;

use std::path::PathBuf;

use anyhow::Result;
use dxshade::ReflectOptions;

use crate::output::{Content, Destination};
use crate::{effect, input};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(value_name = "IN")]
    input: PathBuf,
    #[command(flatten)]
    output: Destination,
    /// Write JSON
    #[arg(long)]
    json: bool,
    /// Accept a container whose checksum is wrong
    #[arg(long)]
    ignore_checksum: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let text = input::with(&arguments.input, |bytes| arguments.describe(bytes))?;
    arguments.output.write_result(&arguments.input, text.as_bytes(), Content::Text)
}

impl Arguments {
    fn describe(&self, bytes: &[u8]) -> Result<String> {
        if let Some(effect) = effect::read(bytes, self.ignore_checksum)? {
            return Ok(if self.json {
                serde_json::to_string_pretty(&effect)? + "\n"
            } else {
                dxshade::effect::outline(&effect)?
            });
        }
        let mut options = ReflectOptions::default();
        options.ignore_checksum = self.ignore_checksum;
        let shader = dxshade::reflect(bytes, &options)?;
        Ok(if self.json { serde_json::to_string_pretty(&shader)? + "\n" } else { text::describe(&shader) })
    }
}
