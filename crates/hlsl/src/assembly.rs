//! Assembly that has been through the preprocessor: a whole file, or an effect's `asm` block.
//!
//! An assembler reads text, so the tokens are written out again, and the place of a fault is traced back to a token.

use std::ops::Range;

use dxshade_base::Place;

use crate::diagnostics::{At, Fault, Result};
use crate::names::Names;
use crate::source::Sources;
use crate::token::{Flags, Token};

/// What `assembler` makes of the tokens in `range`.
pub(crate) fn assemble(
    tokens: &[Token],
    range: Range<At>,
    names: &Names,
    sources: &Sources,
    assembler: &dyn Fn(&str) -> dxshade_base::Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    // The line and column of each token in `text`.
    let mut text = String::new();
    let mut places = Vec::new();
    let mut line = 0;
    let mut line_start = 0;
    let mut source_line = None;
    for token in &tokens[range.start.0 as usize..range.end.0 as usize] {
        // A comment that begins with `;` is still there, and ends with its line.
        let location = sources.locate(token.span());
        if source_line.replace((location.file, location.line)) != Some((location.file, location.line)) {
            text.push_str(if line == 0 { "" } else { "\n" });
            (line, line_start) = (line + 1, text.len());
        } else if token.flags.contains(Flags::AFTER_SPACE) {
            text.push(' ');
        }
        places.push((line, (text.len() - line_start) as u32 + 1));
        text += token.text(names);
    }
    assembler(&text).map_err(|error| {
        let at = match error.place() {
            Some(&Place::Text { line, column, .. }) => {
                let reached = places.partition_point(|&place| place <= (line, column));
                At(range.start.0 + reached.saturating_sub(1) as u32)
            }
            _ => At::NOWHERE,
        };
        Fault { at, ..Fault::from_code(error) }
    })
}
