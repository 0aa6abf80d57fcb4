//! The small verbs in which the assembler is written. A statement is a line, so they stop at the end of one unless
//! they say otherwise. Letter case never matters: FXC's versions disagree about it.

use dxshade_base::{Error, Place, Result};

use super::errors;
use crate::syntax::value_of;

/// The most of a word that a message quotes.
const QUOTED_CHARACTERS: usize = 40;

/// To look ahead, read from a copy. The other modules add the rules of the grammar to this type.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    /// From the start of the file to the end of what this scanner may read.
    text: &'a str,
    position: usize,
    /// The start of what was last read or looked at, which is where an error points.
    mark: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let position = text.len() - text.trim_start_matches('\u{feff}').len();
        Self { text, position, mark: position }
    }

    pub(super) fn position(&self) -> usize {
        self.position
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    /// Gives an error the place of the last word.
    pub(super) fn locate(&self, error: Error) -> Error {
        error.at(self.place_of(self.mark))
    }

    pub(super) fn place_of(&self, position: usize) -> Place {
        let before = &self.text[..position];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        Place::in_text(String::new(), before.matches('\n').count() as u32 + 1, column as u32)
    }

    /// The error for finding anything but `wanted` here.
    pub(super) fn expected(&mut self, wanted: &str) -> Error {
        let found = match self.peek() {
            None if self.rest().is_empty() => "the end of the text".to_owned(),
            None => "the end of the line".to_owned(),
            Some(_) => format!("`{}`", quoted(self.rest().split_whitespace().next().unwrap_or(self.rest()))),
        };
        self.locate(errors::expected(wanted, &found))
    }

    pub(super) fn unknown(&self, what: &str, word: &str) -> Error {
        self.locate(errors::unknown(what, &quoted(word)))
    }

    pub(super) fn advance(&mut self, bytes: usize) -> &'a str {
        self.position += bytes;
        &self.text[self.position - bytes..self.position]
    }

    /// Reads on from the very next byte, while `accept` holds. It must hold for all bytes over 127, or for none.
    pub(super) fn adjacent(&mut self, accept: impl Fn(u8) -> bool) -> &'a str {
        self.advance(self.rest().bytes().take_while(|&byte| accept(byte)).count())
    }

    /// Passes nothing, not even blanks.
    pub(super) fn next_is(&self, text: &str) -> bool {
        self.rest().as_bytes().get(..text.len()).is_some_and(|next| next.eq_ignore_ascii_case(text.as_bytes()))
    }

    /// Passes blanks, and returns the next byte of this line unless that starts a comment.
    pub(super) fn peek(&mut self) -> Option<u8> {
        loop {
            self.adjacent(|byte| matches!(byte, b' ' | b'\t' | b'\r' | 0));
            self.mark = self.position;
            match self.rest().as_bytes() {
                [b'/', b'*', ..] => self.advance(self.rest()[2..].find("*/").map_or(self.rest().len(), |end| end + 4)),
                [] | [b'\n' | b';', ..] | [b'/', b'/', ..] => return None,
                &[byte, ..] => return Some(byte),
            };
        }
    }

    /// Passes blanks, comments and line ends, and returns whether anything is left.
    pub(super) fn skip_lines(&mut self) -> bool {
        while self.peek().is_none() && self.line().is_some() {}
        !self.rest().is_empty()
    }

    /// Passes the rest of the line, and returns a scanner of that alone.
    pub(super) fn line(&mut self) -> Option<Self> {
        let rest = Some(self.rest()).filter(|rest| !rest.is_empty())?;
        let length = rest.find('\n');
        let line = Self { text: &self.text[..self.position + length.unwrap_or(rest.len())], ..*self };
        self.advance(length.map_or(rest.len(), |length| length + 1));
        Some(line)
    }

    pub(super) fn end_of_line(&mut self) -> Result<()> {
        if self.peek().is_some() { Err(self.expected("the end of the line")) } else { Ok(()) }
    }

    pub(super) fn accept(&mut self, text: &str) -> bool {
        self.peek();
        self.accept_adjacent(text)
    }

    /// Like `accept`, with no blank before it.
    pub(super) fn accept_adjacent(&mut self, text: &str) -> bool {
        let found = self.next_is(text);
        if found {
            self.advance(text.len());
        }
        found
    }

    pub(super) fn require(&mut self, text: &str) -> Result<()> {
        if self.accept(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// After blanks, at least one byte for which `accept` holds.
    pub(super) fn token(&mut self, what: &str, accept: impl Fn(u8) -> bool) -> Result<&'a str> {
        match self.peek() {
            Some(byte) if accept(byte) => Ok(self.adjacent(accept)),
            _ => Err(self.expected(what)),
        }
    }

    pub(super) fn word(&mut self, what: &str) -> Result<&'a str> {
        self.token(what, |byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    /// A column of a table: everything up to a blank.
    pub(super) fn field(&mut self, what: &str) -> Result<&'a str> {
        self.token(what, |byte| !byte.is_ascii_whitespace())
    }

    /// The value that `look_up` has for the next word.
    pub(super) fn named<T>(&mut self, what: &str, look_up: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let word = self.token("a name", |byte| byte.is_ascii_alphanumeric() || b"_<>".contains(&byte))?;
        look_up(word).ok_or_else(|| self.unknown(what, word))
    }

    /// The value that a table of `syntax` has for the next word.
    pub(super) fn one_of<T: Copy>(&mut self, what: &str, table: &[(T, &str)]) -> Result<T> {
        self.named(what, |word| value_of(table, word))
    }

    /// The variant of an enumeration that the next word names.
    pub(super) fn variant<T: Copy>(&mut self, what: &str, all: &[T], name: fn(T) -> &'static str) -> Result<T> {
        self.named(what, |word| variant_named(all, name, word))
    }

    /// A decimal or hexadecimal integer that fits `T`.
    pub(super) fn number<T: TryFrom<i128>>(&mut self) -> Result<T> {
        if !self.peek().is_some_and(|byte| byte.is_ascii_digit() || byte == b'-') {
            return Err(self.expected("a number"));
        }
        let start = self.position;
        self.accept_adjacent("-");
        self.adjacent(|byte| byte.is_ascii_alphanumeric());
        let word = &self.text[start..self.position];
        let value = integer(word).ok_or_else(|| self.unknown("number", word))?;
        T::try_from(value).map_err(|_| self.out_of_range(word, "here"))
    }

    pub(super) fn out_of_range(&self, word: &str, what: &str) -> Error {
        self.locate(errors::out_of_range(&quoted(word), what))
    }

    /// A number after a prefix, as in `cb3`.
    pub(super) fn numbered<T: TryFrom<i128>>(&mut self, prefix: &str) -> Result<T> {
        self.require(prefix)?;
        self.number()
    }

    /// For looking ahead. It avoids making an error, which counts all the lines before it.
    pub(super) fn accept_numbered(&mut self, prefix: &str) -> Option<u32> {
        if self.accept(prefix) && self.peek()?.is_ascii_digit() { self.number().ok() } else { None }
    }

    /// `[number]`.
    pub(super) fn bracketed<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let number = self.numbered("[")?;
        self.require("]").map(|()| number)
    }

    /// Calls `item` for each item between `open` and `close`. They are parted by commas, and may take many lines.
    pub(super) fn list(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.require(open)?;
        while self.skip_lines() && !self.next_is(close) {
            item(self)?;
            let after_item = *self;
            if !(self.skip_lines() && (self.accept(",") || self.next_is(close))) {
                *self = after_item;
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        self.require(close)
    }

    /// Exactly `N` items between `open` and `close`.
    pub(super) fn array<T: Copy + Default, const N: usize>(
        &mut self,
        [open, close]: [&str; 2],
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<[T; N]> {
        let mut items = [T::default(); N];
        for (index, place) in items.iter_mut().enumerate() {
            self.require(if index == 0 { open } else { "," })?;
            *place = item(self)?;
        }
        self.require(close).map(|()| items)
    }
}

pub(super) fn variant_named<T: Copy>(all: &[T], name: fn(T) -> &'static str, word: &str) -> Option<T> {
    all.iter().copied().find(|&variant| name(variant).eq_ignore_ascii_case(word))
}

pub(super) fn integer(word: &str) -> Option<i128> {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    let hexadecimal = digits.strip_prefix("0x").or(digits.strip_prefix("0X"));
    let magnitude = u64::from_str_radix(hexadecimal.unwrap_or(digits), if hexadecimal.is_some() { 16 } else { 10 });
    magnitude.ok().map(|magnitude| sign * i128::from(magnitude))
}

fn quoted(word: &str) -> String {
    word.chars().take(QUOTED_CHARACTERS).flat_map(char::escape_debug).collect()
}
