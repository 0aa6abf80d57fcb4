//! The crate's tests, in one binary.

mod assembler;
mod corpus;
mod decoder;
mod listing;
mod mutation;
mod validator;

use dxshade_base::Result;
use dxshade_container::Container;
use dxshade_sm4::{LegacyCode, ListingOptions};

const PLAIN: ListingOptions = ListingOptions { exact: false, numbers: false, offsets: false, hexadecimal: false };
const EXACT: ListingOptions = ListingOptions { exact: true, ..PLAIN };

struct Sm1;

impl LegacyCode for Sm1 {
    fn write_listing(&self, out: &mut String, code: &[u8], origin: usize, options: ListingOptions) -> Result<()> {
        dxshade_sm1::write_listing(out, code, origin, dxshade_sm1::ListingOptions { exact: options.exact })
    }

    fn assemble(&self, text: &str) -> Result<Vec<u8>> {
        dxshade_sm1::assemble(text.as_bytes())
    }
}

fn disassemble(bytes: &[u8], options: ListingOptions) -> Result<String> {
    let container = Container::parse(bytes)?;
    dxshade_sm4::disassemble(&container, container.checksum(), options, &Sm1)
}

fn assemble(text: &str) -> Result<Vec<u8>> {
    dxshade_sm4::assemble(text, &Sm1)
}

/// Listings that FXC wrote for shaders of our own, which between them have each section and most kinds of statement.
const LISTINGS: [(&str, &str); 6] = [
    ("pixel", include_str!("listings/pixel.asm")),
    ("geometry", include_str!("listings/geometry.asm")),
    ("hull", include_str!("listings/hull.asm")),
    ("compute", include_str!("listings/compute.asm")),
    ("classes", include_str!("listings/classes.asm")),
    ("level 9", include_str!("listings/level9.asm")),
];
