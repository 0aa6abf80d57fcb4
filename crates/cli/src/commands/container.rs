//! `dxshade container`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use dxshade::container::{self, Checksum, Container, Part, Tag};

use crate::output::{self, Content, Destination};
use crate::{effect, input};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Action {
    /// Show the checksum and the chunks, or the shaders of an effect
    List {
        #[arg(value_name = "IN")]
        input: PathBuf,
    },
    /// Write the contents of one chunk, or the shaders of an effect
    Extract {
        #[command(flatten)]
        source: Source,
        /// A tag such as RDEF, a number from `list`, or `shaders` for all of an effect's, into the folder OUT
        #[arg(value_parser = selector)]
        chunk: Selector,
        #[command(flatten)]
        output: Destination,
    },
    /// Remove chunks: by default debug information, reflection and private data
    Strip {
        #[command(flatten)]
        source: Source,
        /// Tags, or any of debug, reflection, private and root-signature
        #[arg(value_parser = tags_of)]
        chunks: Vec<Vec<Tag>>,
        #[command(flatten)]
        output: Destination,
    },
    /// Add a chunk, or replace the one with its tag
    Add {
        #[command(flatten)]
        source: Source,
        /// Four characters, such as PRIV
        tag: Tag,
        /// The chunk's contents; for RTS0, also a serialised root signature
        file: PathBuf,
        #[command(flatten)]
        output: Destination,
    },
    /// Give the container the right checksum
    Sign {
        #[arg(value_name = "IN")]
        input: PathBuf,
        #[command(flatten)]
        output: Destination,
    },
}

#[derive(clap::Args)]
pub(crate) struct Source {
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Accept a container whose checksum is wrong
    #[arg(long)]
    ignore_checksum: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Selector {
    Index(usize),
    Tag(Tag),
    Shaders,
}

const PARTS: [(&str, Part); 4] = [
    ("debug", Part::Debug),
    ("reflection", Part::Reflection),
    ("private", Part::Private),
    ("root-signature", Part::RootSignature),
];

fn selector(text: &str) -> dxshade::Result<Selector> {
    if text == "shaders" {
        return Ok(Selector::Shaders);
    }
    text.parse().map(Selector::Index).or_else(|_| text.parse().map(Selector::Tag))
}

fn tags_of(text: &str) -> dxshade::Result<Vec<Tag>> {
    match PARTS.iter().find(|(name, _)| *name == text) {
        Some((_, part)) => Ok(part.tags().to_vec()),
        None => Ok(vec![text.parse()?]),
    }
}

impl Source {
    /// Signing a corrupt file afresh would hide the fault, so the checksum is checked first.
    fn parse<'a>(&self, bytes: &'a [u8]) -> Result<Container<'a>> {
        let container = Container::parse(bytes)?;
        if !self.ignore_checksum {
            container.verify_checksum()?;
        }
        Ok(container)
    }

    fn with(&self, work: impl FnOnce(Container<'_>) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        input::with(&self.input, |bytes| work(self.parse(bytes)?))
    }
}

pub(crate) fn run(action: Action) -> Result<()> {
    match action {
        Action::List { input } => output::print(input::with(&input, list)?),
        Action::Extract { source, chunk: Selector::Shaders, output } => {
            let read = |bytes: &[u8]| effect::read(bytes, source.ignore_checksum)?.context("it is no effect");
            effect::write_shaders(&input::with(&source.input, read)?, output.folder()?)
        }
        Action::Extract { source, chunk, output } => {
            let data = input::with(&source.input, |bytes| match chunk {
                Selector::Index(index) if let Some(effect) = effect::read(bytes, source.ignore_checksum)? => {
                    effect::shader(&effect, index)
                }
                _ => extract(&source.parse(bytes)?, chunk),
            })?;
            output.write_beside(&source.input, &data, Content::Binary)
        }
        Action::Strip { source, chunks, output } => output.write_edit(&source.with(|mut container| {
            if chunks.is_empty() {
                [Part::Debug, Part::Reflection, Part::Private].into_iter().for_each(|part| container.strip(part));
            }
            chunks.into_iter().flatten().for_each(|tag| container.remove(tag));
            Ok(container.to_bytes())
        })?),
        Action::Add { source, tag, file, output } => {
            output.keep(&file)?;
            let data = input::with(&file, |bytes| match tag {
                Tag::RTS0 if bytes.starts_with(b"DXBC") => extract(&Container::parse(bytes)?, Selector::Tag(tag)),
                _ => Ok(bytes.to_vec()),
            })?;
            output.write_edit(&source.with(|container| {
                let mut container: Container<'_> = container;
                container.insert(tag, &data);
                Ok(container.to_bytes())
            })?)
        }
        Action::Sign { input, output } => output.write_edit(&input::with(&input, |bytes| {
            let mut bytes = bytes.to_vec();
            container::sign(&mut bytes)?;
            Ok(bytes)
        })?),
    }
}

fn list(bytes: &[u8]) -> Result<String> {
    if let Some(effect) = effect::read(bytes, false)? {
        return effect::list(&effect);
    }
    let container = Container::parse(bytes)?;
    let checksum = match container.checksum() {
        Checksum::Signed => "right",
        Checksum::SignedForDebugging => "right, in its debug form",
        Checksum::Unsigned => "none",
        _ => "wrong",
    };
    let mut text = format!("checksum: {checksum}\n  #  tag     offset      size\n");
    for (index, chunk) in container.chunks().iter().enumerate() {
        let offset = chunk.offset.unwrap_or_default();
        let size = chunk.data.len();
        let description = chunk.tag.description().unwrap_or("unknown");
        writeln!(text, "{index:3}  {}{offset:10}{size:10}  {description}", chunk.tag)?;
    }
    Ok(text)
}

fn extract(container: &Container<'_>, selector: Selector) -> Result<Vec<u8>> {
    let chunk = match selector {
        Selector::Index(index) => {
            container.chunks().get(index).copied().with_context(|| format!("it has no chunk {index}"))
        }
        Selector::Tag(tag) => container.find(tag).with_context(|| format!("it has no {tag} chunk")),
        Selector::Shaders => None.context("it is no effect"),
    };
    Ok(chunk?.data.to_vec())
}
