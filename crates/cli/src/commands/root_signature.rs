//! `dxshade root-signature`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use dxshade::root_signature::{RootSignature, Version};

use crate::input;
use crate::output::{Content, Destination};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Action {
    /// Write it in the text grammar of HLSL
    Print {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        output: Destination,
    },
    /// Write it as the bytes that Direct3D 12 takes
    #[command(visible_alias = "convert")]
    Compile {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        output: Destination,
    },
    /// Check it against Direct3D 12's rules
    Validate {
        #[command(flatten)]
        source: Source,
    },
}

#[derive(clap::Args)]
pub(crate) struct Source {
    /// Text, a serialised root signature, or a shader that holds one
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// 1.0, 1.1 or 1.2: the version to read text as, or to convert bytes to [default: 1.1 for text]
    #[arg(long, value_parser = |name: &str| Version::from_name(name).context("expected 1.0, 1.1 or 1.2"))]
    version: Option<Version>,
}

impl Source {
    fn with<T>(&self, work: impl FnOnce(RootSignature) -> dxshade::Result<T>) -> Result<T> {
        input::with(&self.input, |bytes| {
            let text = input::text(bytes);
            // A container's header has zeros in it, and text has none.
            let signature = if text.chars().take(32).any(|character| character == '\0') {
                let signature = RootSignature::from_bytes(bytes)?;
                let version = self.version.unwrap_or(signature.version);
                signature.convert(version)?
            } else {
                RootSignature::from_text(&text, self.version.unwrap_or_default())?
            };
            Ok(work(signature)?)
        })
    }
}

pub(crate) fn run(action: Action) -> Result<()> {
    match action {
        Action::Print { source, output } => {
            let text = source.with(|signature| Ok(format!("{signature}\n")))?;
            output.write_result(&source.input, text.as_bytes(), Content::Text)
        }
        Action::Compile { source, output } => {
            output.write_result(&source.input, &source.with(|signature| signature.to_bytes())?, Content::Binary)
        }
        Action::Validate { source } => source.with(|signature| signature.validate()),
    }
}
