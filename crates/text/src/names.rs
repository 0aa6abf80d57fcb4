//! Names from the source, made safe.
//!
//! A name may be any bytes, a keyword of any version, a built-in, a macro of some driver, or the same as another. No
//! list could hold them all. So a name is only ever a prefix: what makes an identifier unique, and unlike anything
//! reserved, is the register that follows it, as in `diffuse_t0`.

use crate::dialect::Dialect;
use crate::expression::{Piece, pieces};
use crate::printer::Printer;

/// The most bytes of a name that are kept.
const LONGEST: usize = 64;

/// The letters and digits of a name, with one `_` after each run of them. It is empty if there are none.
#[derive(Clone, Copy)]
pub(crate) struct Prefix<'a>(pub(crate) &'a str);

pieces! {
    Prefix<'_> => |Prefix(name), printer| {
        let name = &name.as_bytes()[..name.len().min(LONGEST)];
        let words = name.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        for (position, word) in words.enumerate() {
            if position == 0 && matches!(word, b"gl" | b"GL" | b"webgl" | [b'0'..=b'9', ..]) {
                printer.put("x");
            }
            printer.scratch.push(word);
            printer.put("_");
        }
    };
}
