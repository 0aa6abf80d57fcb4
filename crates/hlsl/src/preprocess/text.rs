//! Preprocessed tokens as text that compiles to the same shader, with the same places in its messages.

use std::fmt::{self, Write};

use super::expand::quote;
use super::{Pragma, Preprocessed};
use crate::token::{Flags, Kind, Sign, Token};
use crate::types::Majority;

/// A longer run of empty lines becomes a `#line`.
const MOST_EMPTY_LINES: u32 = 8;

impl fmt::Display for Preprocessed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pragmas = self.pragmas.iter().peekable();
        // The file and line that the text has reached, and the last token on it.
        let mut open: Option<(&str, u32, Token)> = None;
        for (index, &token) in self.tokens.iter().enumerate() {
            while let Some((_, pragma)) = pragmas.next_if(|(at, _)| at.0 as usize <= index) {
                writeln!(f, "{}#pragma {pragma}", if open.take().is_some() { "\n" } else { "" })?;
            }
            if token.kind == Kind::End {
                break;
            }
            let place = self.sources.locate(token.span());
            let mut line = place.line;
            match open {
                // A macro's body stands at its name, which may be above its arguments.
                Some((file, last, previous))
                    if file == place.file && line <= last && last - line < MOST_EMPTY_LINES =>
                {
                    line = last;
                    if token.flags.contains(Flags::AFTER_SPACE) || could_merge(previous, token) {
                        f.write_char(' ')?;
                    }
                }
                Some((file, last, _)) if file == place.file && line > last && line - last <= MOST_EMPTY_LINES => {
                    (last..line).try_for_each(|_| f.write_char('\n'))?;
                }
                _ => writeln!(f, "{}#line {line} {}", if open.is_some() { "\n" } else { "" }, quote(place.file, '"'))?,
            }
            f.write_str(token.text(&self.names))?;
            open = Some((place.file, line, token));
        }
        open.map_or(Ok(()), |_| f.write_char('\n'))
    }
}

/// Whether two tokens might read as one if nothing stood between them.
fn could_merge(left: Token, right: Token) -> bool {
    use Sign::*;
    let stands_alone = |token: Token| {
        matches!(token.kind, Kind::Sign(OpenParen | CloseParen | OpenBracket | CloseBracket | Comma | Semicolon))
    };
    let is_member = |dot: Token, word: Token| dot.kind == Dot.into() && word.is_word();
    !(stands_alone(left) || stands_alone(right) || is_member(left, right) || is_member(right, left))
}

impl fmt::Display for Pragma<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PackMatrix(Majority::Row) => f.write_str("pack_matrix(row_major)"),
            Self::PackMatrix(Majority::Column) => f.write_str("pack_matrix(column_major)"),
            Self::PackMatrix(Majority::Unstated) => f.write_str("pack_matrix()"),
            Self::Warning(rule, number) => write!(f, "warning({} : {number})", rule.text()),
            Self::PushWarnings => f.write_str("warning(push)"),
            Self::PopWarnings => f.write_str("warning(pop)"),
            Self::Def { profile, register, value: [x, y, z, w] } => {
                write!(f, "def({profile}, {register}, {x:?}, {y:?}, {z:?}, {w:?})")
            }
        }
    }
}
