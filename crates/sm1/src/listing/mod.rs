//! The listing that `D3DDisassemble` prints.
//!
//! It departs from FXC's where that is wrong: FXC lists `breakp` as if its source were a destination, and the
//! predicate of an instruction with an indexed destination as the index.

mod debug;
mod float;
mod header;
mod instruction;
mod preshader;
mod vkd3d;

use std::fmt::{self, Write};

use dxshade_base::Result;
use dxshade_container::ctab;

use self::debug::DebugInfo;
pub use self::float::Float;
pub(crate) use self::float::SPECIAL_FLOATS;
use self::header::{OneLine, write_header};
use self::instruction::Line;
pub use self::vkd3d::write_vkd3d_listing;
use crate::assemble::{RAW_TOKENS, assemble};
use crate::decode::{Comment, Decoder, Item};
use crate::errors;
use crate::instruction::Instruction;
use crate::opcode::Opcode;
use crate::preshader::{Program, TEXTURE_SHADER};
use crate::version::Version;

/// Deeper code is indented no further, so that the listing's size stays in proportion to the shader's.
const DEEPEST_INDENT: usize = 64;

/// Of a comment block in an exact listing.
const BYTES_PER_LINE: usize = 32;

#[derive(Clone, Copy, Debug, Default)]
pub struct ListingOptions {
    /// Lose nothing: assembling the listing gives back the same bytes, comment blocks included.
    pub exact: bool,
}

/// Appends the listing of a shader, or of a texture shader. `origin` is where `bytes` starts in the whole input.
pub fn write_listing(out: &mut String, bytes: &[u8], origin: usize, options: ListingOptions) -> Result<()> {
    if bytes.get(2..4) == Some(TEXTURE_SHADER) {
        return preshader::write_program(out, &Program::read(bytes, origin)?).map_err(|_| errors::formatting());
    }
    let mut decoder = Decoder::new(bytes, origin)?;
    let preshader =
        decoder.leading_comment(b"PRES")?.map(|block| Program::read(block.bytes, block.origin)).transpose()?;
    // Like the constant table, broken debug information is no reason to refuse a shader.
    let debug = decoder.leading_comment(b"DBUG")?.and_then(|block| DebugInfo::read(block).ok()).unwrap_or_default();
    let mut listing = Listing { out, version: decoder.version(), options, debug, depth: 0, counts: Counts::default() };
    listing.opening(preshader, decoder.leading_comment(ctab::TAG)?).map_err(|_| errors::formatting())?;
    let mut start = decoder.offset() - origin;
    while let Some(item) = decoder.next_item()? {
        let end = decoder.offset() - origin;
        let written = match item {
            Item::Instruction(instruction) => listing.instruction(&instruction, &bytes[start..end]),
            Item::Comment(comment) => listing.comment(comment, &bytes[start..end]),
        };
        written.map_err(|_| errors::formatting())?;
        start = end;
    }
    listing.closing().map_err(|_| errors::formatting())
}

#[derive(Default)]
struct Counts {
    instructions: usize,
    slots: usize,
    texture_slots: usize,
}

struct Listing<'a> {
    out: &'a mut String,
    version: Version,
    options: ListingOptions,
    debug: DebugInfo<'a>,
    depth: usize,
    counts: Counts,
}

impl Listing<'_> {
    fn opening(&mut self, preshader: Option<Program<'_>>, constants: Option<Comment<'_>>) -> fmt::Result {
        if let Some(program) = preshader {
            let mut text = String::new();
            preshader::write_program(&mut text, &program)?;
            for line in text.lines() {
                // No assembler reads a preshader; its block follows as tokens.
                let hide = self.options.exact && line.starts_with(' ');
                writeln!(self.out, "{}{line}", if hide { "//" } else { "" })?;
            }
        }
        if let Some(block) = constants {
            write_header(self.out, block)?;
        }
        // The assembler would write a version 1.0 as 1.1.
        if self.options.exact && self.version.model().minor == 0 && self.version.major() == 1 {
            return writeln!(self.out, "    {RAW_TOKENS} {:#010x}  // {}", self.version.token(), self.version);
        }
        writeln!(self.out, "    {}", self.version)
    }

    fn comment(&mut self, comment: Comment<'_>, tokens: &[u8]) -> fmt::Result {
        if let Some(text) = comment.tagged(b"TEXT") {
            let text = text.bytes.split(|&byte| byte == 0).next().unwrap_or_default();
            writeln!(self.out, "    // {}", OneLine(text))?;
        }
        if self.options.exact {
            tokens.chunks(BYTES_PER_LINE).try_for_each(|row| writeln!(self.out, "    {}", RawTokens(row)))?;
        }
        Ok(())
    }

    fn instruction(&mut self, instruction: &Instruction, tokens: &[u8]) -> fmt::Result {
        use Opcode::*;
        let slots = instruction.opcode.slots(self.version);
        if !instruction.coissue {
            self.counts.slots += usize::from(slots.total) + usize::from(instruction.predicate.is_some());
            self.counts.texture_slots += usize::from(slots.texture);
        }
        if matches!(instruction.opcode, Else | EndIf | EndLoop | EndRep) {
            self.depth = self.depth.saturating_sub(1);
        }
        if instruction.opcode != Else {
            self.debug.write_place(self.out, self.counts.instructions)?;
        }
        let indent = 2 + 2 * self.depth.min(DEEPEST_INDENT);
        if matches!(instruction.opcode, If | IfC | Else | Loop | Rep) {
            self.depth += 1;
        }

        let line = format!("{} {}", if instruction.coissue { '+' } else { ' ' }, Line(instruction, self.version));
        if self.options.exact && !self.assembles_to(&line, tokens) {
            write!(self.out, "{:indent$}  {}  // {}", "", RawTokens(tokens), line.trim_start())?;
        } else {
            write!(self.out, "{:indent$}{line}", "")?;
        }
        self.debug.write_stores(self.out, self.counts.instructions)?;
        self.counts.instructions += 1;
        self.out.write_char('\n')
    }

    fn assembles_to(&self, line: &str, tokens: &[u8]) -> bool {
        let shader = assemble(format!("{} {line}", self.version).as_bytes());
        // Between the version token and the end token.
        shader.is_ok_and(|shader| shader[4..shader.len() - 4] == *tokens)
    }

    fn closing(&mut self) -> fmt::Result {
        let Counts { slots: total, texture_slots: texture, .. } = self.counts;
        write!(self.out, "\n// approximately {total} instruction slot{} used", plural(total))?;
        if texture > 0 {
            write!(self.out, " ({texture} texture, {} arithmetic)", total - texture)?;
        }
        self.out.write_char('\n')
    }
}

struct RawTokens<'a>(&'a [u8]);

impl fmt::Display for RawTokens<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(RAW_TOKENS)?;
        for (position, &token) in self.0.as_chunks().0.iter().enumerate() {
            write!(f, "{} {:#010x}", if position > 0 { "," } else { "" }, u32::from_le_bytes(token))?;
        }
        Ok(())
    }
}

fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}
