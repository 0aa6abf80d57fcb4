//! The crate's tests, in one binary.

mod assembler;
mod decoder;
mod listing;
mod mutation;
mod selector;
mod validator;

use dxshade_base::Result;
use dxshade_container::Container;
use dxshade_sm4::{LegacyCode, ListingOptions};

const PLAIN: ListingOptions = ListingOptions { exact: false, numbers: false, offsets: false, hexadecimal: false };
const EXACT: ListingOptions = ListingOptions { exact: true, ..PLAIN };

/// Stands in for the Shader Model 2 format: the code of a level 9 section is its own text.
struct Verbatim;

impl LegacyCode for Verbatim {
    fn write_listing(&self, out: &mut String, code: &[u8], _: usize, _: ListingOptions) -> Result<()> {
        out.push_str(&String::from_utf8_lossy(code));
        Ok(())
    }

    fn assemble(&self, text: &str) -> Result<Vec<u8>> {
        let lines = text.lines().skip_while(|line| matches!(line.trim(), "" | "//"));
        Ok(lines.flat_map(|line| [line, "\n"]).collect::<String>().into_bytes())
    }
}

fn disassemble(bytes: &[u8], options: ListingOptions) -> Result<String> {
    let container = Container::parse(bytes)?;
    dxshade_sm4::disassemble(&container, container.checksum(), options, &Verbatim)
}

fn assemble(text: &str) -> Result<Vec<u8>> {
    dxshade_sm4::assemble(text, &Verbatim)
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
