//! `dxshade container`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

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

    /// Writes the container again, as `change` leaves it.
    fn edit(&self, output: &Destination, change: impl FnOnce(Container<'_>) -> Vec<u8>) -> Result<()> {
        output.write_edit(&input::with(&self.input, |bytes| Ok(change(self.parse(bytes)?)))?)
    }
}

pub(crate) fn run(action: Action) -> Result<()> {
    match action {
        Action::List { input } => output::print(input::with(&input, list)?),
        Action::Extract { source, chunk, output } => extract(&source, chunk, &output),
        Action::Strip { source, chunks, output } => strip(&source, &chunks.concat(), &output),
        Action::Add { source, tag, file, output } => add(&source, tag, &file, &output),
        Action::Sign { input, output } => sign(&input, &output),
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

fn extract(source: &Source, selector: Selector, output: &Destination) -> Result<()> {
    let read_effect = |bytes: &[u8]| effect::read(bytes, source.ignore_checksum);
    let data = match selector {
        Selector::Shaders => {
            let effect = input::with(&source.input, |bytes| read_effect(bytes)?.context("it is no effect"))?;
            return effect::write_shaders(&effect, &source.input, output.folder()?);
        }
        Selector::Index(index) => input::with(&source.input, |bytes| match read_effect(bytes)? {
            Some(effect) => effect::shader(&effect, index),
            None => chunk_at(&source.parse(bytes)?, index),
        })?,
        Selector::Tag(tag) => input::with(&source.input, |bytes| chunk_with(&source.parse(bytes)?, tag))?,
    };
    output.write_result(&source.input, &data, Content::Binary)
}

fn chunk_at(container: &Container<'_>, index: usize) -> Result<Vec<u8>> {
    Ok(container.chunks().get(index).with_context(|| format!("it has no chunk {index}"))?.data.to_vec())
}

fn chunk_with(container: &Container<'_>, tag: Tag) -> Result<Vec<u8>> {
    Ok(container.find(tag).with_context(|| format!("it has no {tag} chunk"))?.data.to_vec())
}

fn strip(source: &Source, tags: &[Tag], output: &Destination) -> Result<()> {
    let usual = [Part::Debug, Part::Reflection, Part::Private].map(Part::tags).concat();
    source.edit(output, |mut container| {
        for &tag in if tags.is_empty() { &usual } else { tags } {
            container.remove(tag);
        }
        container.to_bytes()
    })
}

fn add(source: &Source, tag: Tag, file: &Path, output: &Destination) -> Result<()> {
    output.protect(file)?;
    let data = input::with(file, |bytes| match tag {
        Tag::RTS0 if bytes.starts_with(b"DXBC") => chunk_with(&Container::parse(bytes)?, tag),
        _ => Ok(bytes.to_vec()),
    })?;
    source.edit(output, |container| {
        // Bound again, so that it may borrow from `data` too.
        let mut container: Container<'_> = container;
        container.insert(tag, &data);
        container.to_bytes()
    })
}

fn sign(path: &Path, output: &Destination) -> Result<()> {
    let mut bytes = input::read(path)?;
    container::sign(&mut bytes).with_context(|| input::name(path))?;
    output.write_edit(&bytes)
}
