//! A shader as text, byte for byte as `D3DDisassemble` prints it, oddities included: modders' tools and people's
//! habits depend on that text.

mod code;
mod declaration;
mod exact;
mod header;
mod literal;
mod text;
mod vkd3d;

use dxshade_base::Result;
use dxshade_container::{Checksum, Container, Statistics, Tag};

use self::code::Dialect;
use self::text::Put;
use crate::{LegacyCode, Program, syntax};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ListingOptions {
    /// Departs from FXC wherever that would lose a bit, so that the text assembles to the same container.
    pub exact: bool,
    /// Numbers the instructions, as `/Ni`.
    pub numbers: bool,
    /// Shows where each instruction starts in its chunk, as `/No`.
    pub offsets: bool,
    /// Prints every immediate in hexadecimal, as `/Lx`.
    pub hexadecimal: bool,
}

/// Appends the listing of a container's code in vkd3d's dialect.
pub fn write_vkd3d_listing(out: &mut String, container: &Container<'_>, indents: bool) -> Result<()> {
    code::write(out, &Program::of(container)?, ListingOptions::default(), Dialect::Vkd3d { indents })
}

/// The listing of a container. `checksum` is the container's own, whose form the text mentions.
pub fn disassemble(
    container: &Container<'_>,
    checksum: Checksum,
    options: ListingOptions,
    legacy: &dyn LegacyCode,
) -> Result<String> {
    let program = Program::of(container)?;
    // A word of code comes to about five characters.
    let mut out = String::with_capacity(1024 + 2 * container.bytes().len().min(1 << 20));
    let statistics = container.find(Tag::STAT).map(|chunk| Statistics::parse(chunk.data)).unwrap_or_default();
    let has_comments = header::is_shown(container);
    if has_comments {
        header::write(&mut out, container, checksum, &program, &statistics)?;
        header::write_level9(&mut out, container, options, legacy)?;
    }
    code::write(&mut out, &program, options, Dialect::Fxc)?;
    if has_comments {
        out.comment((syntax::INSTRUCTION_COUNT, statistics.instructions, " instruction slots used"));
    }
    if options.exact {
        exact::write_directives(&mut out, container, legacy)?;
    }
    Ok(out)
}
