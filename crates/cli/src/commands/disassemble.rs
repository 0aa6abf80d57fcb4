//! `dxshade disassemble`.

use anyhow::Result;
use clap::ColorChoice;
use dxshade::ListingOptions;

use crate::files::{self, Files};
use crate::output::{self, Content};
use crate::{input, terminal};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    files: Files,
    /// Lose no bit, so that `assemble` gives back the same code
    #[arg(long)]
    exact: bool,
    /// By default, only on a terminal, and unless NO_COLOR is set
    #[arg(long, alias = "color", value_name = "WHEN", default_value_t)]
    colour: ColorChoice,
    /// Number the instructions, as FXC's /Ni
    #[arg(long)]
    numbers: bool,
    /// Show each instruction's offset, as FXC's /No
    #[arg(long)]
    offsets: bool,
    /// Print immediates in hexadecimal, as FXC's /Lx
    #[arg(long)]
    hex: bool,
    /// Accept a container whose checksum is wrong
    #[arg(long)]
    ignore_checksum: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    let mut options = ListingOptions::default();
    options.exact = arguments.exact;
    options.instruction_numbers = arguments.numbers;
    options.offsets = arguments.offsets;
    options.hexadecimal = arguments.hex;
    options.ignore_checksum = arguments.ignore_checksum;
    options.colour = match arguments.colour {
        ColorChoice::Auto => arguments.files.prints() && terminal::wants_colour(),
        choice => choice == ColorChoice::Always,
    };
    arguments.files.convert(files::is_bytecode, "asm", |(), job| {
        let listing = input::with(&job.input, |bytes| Ok(dxshade::disassemble(bytes, &options)?))?;
        output::write(&job.output, listing.as_bytes(), Content::Text)
    })
}
