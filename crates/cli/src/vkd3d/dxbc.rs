//! `vkd3d-dxbc`.

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{ArgAction, ArgMatches};
use dxshade::container::{self, Container};

use crate::input;
use crate::output::Content;
use crate::products::Products;
use crate::terminal::{self, printable};

#[derive(clap::Args)]
#[command(version, args_override_self = true, infer_long_args = true)]
pub(crate) struct Arguments {
    /// The container
    #[arg(default_value = "-")]
    file: PathBuf,
    /// List the sections
    #[arg(short = 't', long)]
    list: bool,
    /// List the sections, with their data
    #[arg(long)]
    list_data: bool,
    /// Where the following --emit and --extract write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Write the container, with the right checksum
    // It has a value only so that each use has a position.
    #[arg(short, long, action = ArgAction::Append, num_args = 0, default_missing_value = "true")]
    emit: Vec<bool>,
    /// Write the data of a section: i:INDEX, or t:TAG with four characters or eight hexadecimal digits
    #[arg(short = 'x', long, value_name = "SECTION", value_parser = section)]
    extract: Vec<Section>,
    /// Accept a container whose checksum is wrong
    #[arg(long)]
    ignore_checksum: bool,
    /// Colour the list, even if it does not go to a terminal
    #[arg(long, overrides_with = "no_colour")]
    colour: bool,
    /// Do not colour it
    #[arg(long)]
    no_colour: bool,
}

#[derive(Clone, Copy)]
enum Section {
    Index(usize),
    Tag([u8; 4]),
}

#[derive(Clone, Copy)]
enum Action {
    Emit,
    Extract(Section),
}

fn section(text: &str) -> Result<Section> {
    let section = match text.split_once(':') {
        Some(("i", index)) => index.parse().ok().map(Section::Index),
        Some(("t", tag)) if tag.len() == 8 => u32::from_str_radix(tag, 16).ok().map(u32::to_le_bytes).map(Section::Tag),
        Some(("t", tag)) => tag.as_bytes().try_into().ok().map(Section::Tag),
        _ => None,
    };
    section.context("expected a form such as i:2, t:SHDR or t:52444853")
}

pub(crate) fn run(arguments: Arguments, matches: &ArgMatches) -> Result<()> {
    let mut products = Products::default();
    input::with(&arguments.file, |bytes| {
        let container = Container::parse(bytes)?;
        if !arguments.ignore_checksum {
            container.verify_checksum()?;
        }
        if arguments.list || arguments.list_data {
            let has_colour = arguments.colour || !arguments.no_colour && terminal::wants_colour();
            products.add("-", list(bytes, &container, arguments.list_data, has_colour)?, Content::Text);
        }
        for (action, output) in actions(&arguments, matches) {
            let data = match action {
                Action::Emit => emit(&container),
                Action::Extract(section) => extract(&container, section)?,
            };
            products.add(output, data, Content::Binary);
        }
        Ok(())
    })?;
    // A container may be replaced by itself with the right checksum, but not by a part of it.
    if !arguments.extract.is_empty() {
        products.depend_on(&arguments.file);
    }
    products.write()
}

/// In the order of the command line, each with the last `--output` before it.
fn actions<'a>(arguments: &'a Arguments, matches: &ArgMatches) -> Vec<(Action, &'a Path)> {
    let positions = |flag: &str| matches.indices_of(flag).into_iter().flatten();
    let output_at = |position| {
        let earlier = positions("output").zip(&arguments.output).take_while(|&(at, _)| at < position);
        earlier.last().map_or(Path::new("-"), |(_, path)| path)
    };
    let emits = positions("emit").map(|position| (position, Action::Emit));
    let extracts = positions("extract").zip(arguments.extract.iter().copied().map(Action::Extract));
    let mut actions: Vec<_> = emits.chain(extracts).collect();
    actions.sort_by_key(|&(position, _)| position);
    actions.into_iter().map(|(position, action)| (action, output_at(position))).collect()
}

fn emit(container: &Container<'_>) -> Vec<u8> {
    container::build(&container.chunks().iter().map(|chunk| (chunk.tag, chunk.data)).collect::<Vec<_>>())
}

fn extract(container: &Container<'_>, section: Section) -> Result<Vec<u8>> {
    let chunks = container.chunks();
    let chunk = match section {
        Section::Index(index) => chunks.get(index).with_context(|| format!("it has no section {index}")),
        Section::Tag(tag) => (chunks.iter().find(|chunk| chunk.tag.0 == tag))
            .with_context(|| format!("it has no section {}", tag.escape_ascii())),
    };
    Ok(chunk?.data.to_vec())
}

fn list(bytes: &[u8], container: &Container<'_>, with_data: bool, has_colour: bool) -> Result<String> {
    let label = |text: &str| if has_colour { format!("\x1b[93m{text}\x1b[m") } else { text.into() };
    let word = |index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]);
    let header = [
        ("tag", format!("{:08x} (DXBC)", word(0))),
        ("checksum", [1, 2, 3, 4].map(|index| format!("{:08x}", word(index))).join(" ")),
        ("version", word(5).to_string()),
        ("size", format!("{0:#x} ({0}) bytes", word(6))),
        ("sections", container.chunks().len().to_string()),
    ];
    let mut text: String =
        header.iter().map(|(name, value)| format!("{}: {value}\n", label(&format!("{name:>12}")))).collect();
    writeln!(text, "\n{}", label(" #  tag              size (bytes)             offset (bytes)"))?;
    for (index, chunk) in container.chunks().iter().enumerate() {
        let [size, offset] =
            [chunk.data.len(), chunk.offset.unwrap_or_default()].map(|it| format!("{it:#010x} ({it})"));
        let number = u32::from_le_bytes(chunk.tag.0);
        let tag = printable(&chunk.tag.0);
        writeln!(text, "{index:2}  {number:08x} ({tag})  {size:24} {offset}")?;
        if with_data && !chunk.data.is_empty() {
            hex_dump(&mut text, chunk.data)?;
        }
    }
    Ok(text)
}

fn hex_dump(text: &mut String, data: &[u8]) -> fmt::Result {
    let half_row = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x} ")).collect::<String>();
    writeln!(text)?;
    for (offset, row) in (0..).step_by(16).zip(data.chunks(16)) {
        let digits = row.chunks(8).map(half_row).collect::<Vec<_>>().join(" ");
        writeln!(text, "  {offset:08x}  {digits:49} |{}|", printable(row))?;
    }
    writeln!(text, "  {:08x}\n", data.len())
}
