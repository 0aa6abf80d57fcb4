//! The end of an exact listing: directives for whatever of the container the text before them does not give back.

use dxshade_base::Result;
use dxshade_container::{Container, Tag};

use super::text::{Hex, Joined, Piece, Put, With};
use crate::LegacyCode;
use crate::assemble::chunks::Overrides;
use crate::assemble::{described_chunks, errors};

const BYTES_PER_LINE: usize = 32;

pub(super) fn write_directives(out: &mut String, container: &Container<'_>, legacy: &dyn LegacyCode) -> Result<()> {
    let described = described_chunks(out, legacy).map_err(|error| errors::inexact(&error))?;
    let original: Vec<_> = container.chunks().map(|chunk| (chunk.tag, chunk.data)).collect();
    let Overrides { order, chunks } = Overrides::between(&described, &original);
    out.put(order.map(|order| (".order ", Joined(" ", order.into_iter().map(tag)), '\n')));
    for chunk in chunks {
        let replaces = chunk.replaces.map(|fingerprint| (", replaces=", Hex(fingerprint)));
        out.put((".chunk ", tag(chunk.tag), ", size=", chunk.bytes.len() as u32, replaces, " = {\n"));
        for line in chunk.bytes.chunks(BYTES_PER_LINE) {
            let word = |bytes: &[u8]| Hex(bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
            out.put(("    ", Joined(", ", line.chunks(4).map(word)), ",\n"));
        }
        out.put("}\n");
    }
    Ok(())
}

fn tag(tag: Tag) -> impl Piece {
    With(move |out: &mut String| {
        if tag.0.iter().all(u8::is_ascii_alphanumeric) {
            out.extend(tag.0.map(char::from));
        } else {
            out.put(Hex(u32::from_le_bytes(tag.0)));
        }
    })
}
