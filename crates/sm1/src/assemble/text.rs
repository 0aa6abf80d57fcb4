//! A cursor over assembly text. Line ends mean nothing in this language, so the cursor skips them with the comments,
//! and works out a line number only for an error.

use dxshade_base::{Error, Place, Result};

use crate::errors;
use crate::listing::SPECIAL_FLOATS;

#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    /// Bytes, since comments may be in any code page.
    bytes: &'a [u8],
    /// The start of the next token.
    position: usize,
    origin: Origin<'a>,
}

/// What the last `#line` said.
#[derive(Clone, Copy)]
struct Origin<'a> {
    /// Where lines are counted from, and the number of the line there.
    position: usize,
    line: u32,
    file: &'a [u8],
}

pub(super) enum Number {
    Integer(u32),
    Float(f32),
}

impl Number {
    fn parse(spelling: &str) -> Option<Self> {
        let whole = spelling.trim_end_matches(['u', 'U', 'l', 'L']);
        if is_hexadecimal(spelling) {
            u32::from_str_radix(&whole[2..], 16).ok().map(Self::Integer)
        } else if let Some(word) = spelling.strip_prefix("1.#") {
            SPECIAL_FLOATS.iter().find(|row| row.0 == word).map(|&(_, bits)| Self::Float(f32::from_bits(bits)))
        } else if let Ok(integer) = u32::from_str_radix(whole, if whole.starts_with('0') { 8 } else { 10 }) {
            Some(Self::Integer(integer))
        } else if spelling.starts_with(char::is_alphabetic) {
            // Rust would read `inf` and `nan`.
            None
        } else {
            // Through a double, as FXC reads it.
            let value: f64 = spelling.trim_end_matches(['f', 'F', 'h', 'H']).parse().ok()?;
            Some(Self::Float(value as f32))
        }
    }
}

fn is_hexadecimal(spelling: &str) -> bool {
    spelling.starts_with("0x") || spelling.starts_with("0X")
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl<'a> Text<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        // A C string's end, or the end-of-file mark of DOS.
        let bytes = bytes.strip_suffix(b"\0").or(bytes.strip_suffix(b"\x1a")).unwrap_or(bytes);
        let mut text = Self { bytes, position: 0, origin: Origin { position: 0, line: 1, file: b"" } };
        text.advance(0);
        text
    }

    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    /// The longest start of the rest whose bytes all pass `test`, which admits only ASCII.
    fn run(&self, test: impl Fn(u8) -> bool) -> &'a str {
        let length = self.rest().iter().take_while(|&&byte| test(byte)).count();
        str::from_utf8(&self.rest()[..length]).unwrap_or_default()
    }

    /// Moves past `length` bytes and the blanks and comments after them.
    fn advance(&mut self, length: usize) {
        self.position += length;
        loop {
            let rest = self.rest();
            let line = || rest.split(|&byte| byte == b'\n').next().unwrap_or_default();
            self.position += match rest {
                [byte, ..] if byte.is_ascii_whitespace() => 1,
                [b';', ..] | [b'/', b'/', ..] => line().len(),
                [b'/', b'*', inside @ ..] => match inside.windows(2).position(|pair| pair == b"*/") {
                    Some(end) => end + 4,
                    None => return,
                },
                [b'#', ..] if self.directive(line()).is_some() => line().len(),
                _ => return,
            };
        }
    }

    /// Takes in a directive that a preprocessor passes on. `None` for any other.
    fn directive(&mut self, line: &'a [u8]) -> Option<()> {
        let directive = line[1..].trim_ascii();
        if !directive.starts_with(b"pragma") {
            let mut parts = directive.strip_prefix(b"line")?.split(|&byte| byte == b'"');
            let number: u32 = str::from_utf8(parts.next()?).ok()?.trim().parse().ok()?;
            let file = parts.next().unwrap_or(self.origin.file);
            // The number is that of the next line.
            self.origin = Origin { position: self.position, line: number.saturating_sub(1), file };
        }
        Some(())
    }

    pub(super) fn is_done(&self) -> bool {
        self.rest().is_empty()
    }

    pub(super) fn accept(&mut self, symbol: u8) -> bool {
        let found = self.rest().first() == Some(&symbol);
        if found {
            self.advance(1);
        }
        found
    }

    pub(super) fn require(&mut self, symbol: u8) -> Result<()> {
        if self.accept(symbol) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(symbol)))) }
    }

    /// The next token if it is a name, else the empty string.
    pub(super) fn peek_word(&self) -> &'a str {
        if self.at_digit() { "" } else { self.run(is_word) }
    }

    pub(super) fn accept_word(&mut self, word: &str) -> bool {
        let found = self.peek_word() == word;
        if found {
            self.advance(word.len());
        }
        found
    }

    pub(super) fn word(&mut self, wanted: &str) -> Result<&'a str> {
        let word = self.peek_word();
        if word.is_empty() {
            return Err(self.expected(wanted));
        }
        self.advance(word.len());
        Ok(word)
    }

    /// A name whose parts may be joined by dots, as in `vs.1.1`, with underscores for them.
    pub(super) fn dotted_word(&mut self) -> String {
        let mut parts = Vec::new();
        while parts.is_empty() || self.accept(b'.') {
            let part = self.run(is_word);
            self.advance(part.len());
            parts.push(part);
        }
        parts.join("_")
    }

    pub(super) fn at_digit(&self) -> bool {
        self.rest().first().is_some_and(u8::is_ascii_digit)
    }

    /// An unsigned number, written as in C.
    pub(super) fn number(&mut self) -> Result<Number> {
        let spelling = self.number_token();
        let number = Number::parse(spelling).ok_or_else(|| self.expected("a number"))?;
        self.advance(spelling.len());
        Ok(number)
    }

    fn number_token(&self) -> &'a str {
        let start = self.run(|byte| is_word(byte) || b".#".contains(&byte));
        let has_signed_exponent = !is_hexadecimal(start)
            && start.ends_with(['e', 'E'])
            && matches!(self.rest().get(start.len()), Some(b'+' | b'-'));
        if !has_signed_exponent {
            return start;
        }
        let exponent = Self { position: self.position + start.len() + 1, ..*self }.run(is_word);
        str::from_utf8(&self.rest()[..start.len() + 1 + exponent.len()]).unwrap_or_default()
    }

    pub(super) fn integer(&mut self) -> Result<u32> {
        let start = *self;
        match self.number() {
            Ok(Number::Integer(value)) => Ok(value),
            _ => Err(start.expected("an integer")),
        }
    }

    /// The error for a next token that is not what the grammar wants.
    pub(super) fn expected(&self, wanted: &str) -> Error {
        let token = self.run(|byte| is_word(byte) || (byte == b'.' && self.at_digit()));
        self.place(match self.rest() {
            [] => errors::expected(wanted, "the end of the text"),
            [b'/', b'*', ..] => errors::expected(wanted, "a comment with no end"),
            [byte, ..] if token.is_empty() => errors::expected(wanted, &format!("`{}`", byte.escape_ascii())),
            _ => errors::expected(wanted, &format!("`{token:.40}`")),
        })
    }

    /// Gives `error` the place of the next token.
    pub(super) fn place(&self, error: Error) -> Error {
        let Origin { position: start, line: first_line, file } = self.origin;
        let mut lines = self.bytes[start..self.position].rsplit(|&byte| byte == b'\n');
        let column = lines.next().map_or(0, <[u8]>::len) as u32 + 1;
        let line = first_line.saturating_add(lines.count() as u32);
        error.at(Place::in_text(String::from_utf8_lossy(file).into_owned(), line, column))
    }
}
