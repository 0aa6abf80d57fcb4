//! The crate's tests, in one binary.

mod corpus;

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
