//! Bytes to tokens. Comments may hold any bytes, so a file's code page does not matter.

use crate::literal::NAMED_FLOATS;
use crate::names::{Name, Names};
use crate::token::{Flags, Kind, Sign, Token};

#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    text: &'a [u8],
    offset: usize,
    /// The position of `text` among the sources.
    origin: u32,
    /// What has been skipped since the last token.
    flags: Flags,
}

// The classes of bytes.
const IN_WORD: u8 = 1;
const BLANK: u8 = 2;
/// It may start a comment or a spliced line end.
const MAY_BE_SKIPPED: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' => IN_WORD,
            b' ' | b'\t' | b'\r' | 0x0b | 0x0c | 0x1a => BLANK,
            b'/' | b'\\' => MAY_BE_SKIPPED,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a [u8], origin: u32) -> Self {
        Self { text, offset: 0, origin, flags: Flags::STARTS_LINE }
    }

    pub(crate) fn position(&self) -> u32 {
        self.origin + self.offset as u32
    }

    /// The byte `ahead` of the next, or 0 past the end.
    #[inline]
    fn peek(&self, ahead: usize) -> u8 {
        self.text.get(self.offset + ahead).copied().unwrap_or(0)
    }

    fn rest(&self) -> &'a [u8] {
        &self.text[self.offset..]
    }

    #[inline]
    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        let mut offset = self.offset;
        while offset < self.text.len() && wanted(self.text[offset]) {
            offset += 1;
        }
        self.offset = offset;
    }

    /// Skips blanks, comments and spliced line ends, and returns the next byte: 0 at the end.
    #[inline(always)]
    pub(crate) fn peek_on_line(&mut self) -> u8 {
        loop {
            let byte = self.peek(0);
            if is(byte, BLANK) {
                self.offset += 1;
                self.skip_while(|byte| is(byte, BLANK));
            } else if !is(byte, MAY_BE_SKIPPED) || !self.skip_comment_or_splice() {
                return byte;
            }
            self.flags |= Flags::AFTER_SPACE;
        }
    }

    #[inline(never)]
    fn skip_comment_or_splice(&mut self) -> bool {
        self.offset += match self.rest() {
            [b'\\', b'\n', ..] => 2,
            [b'\\', b'\r', b'\n', ..] => 3,
            rest @ [b'/', b'/', ..] => {
                memchr::memchr_iter(b'\n', rest).find(|&end| !continues(&rest[..end])).unwrap_or(rest.len())
            }
            [b'/', b'*', body @ ..] => match memchr::memchr_iter(b'/', body).find(|&end| body[..end].ends_with(b"*")) {
                Some(end) => end + 3,
                None => return false,
            },
            _ => return false,
        };
        true
    }

    #[inline(never)]
    pub(crate) fn next(&mut self, names: &mut Names<'a>) -> Token {
        self.next_inline(names)
    }

    /// For the one loop that reads nearly all tokens.
    #[inline(always)]
    pub(crate) fn next_inline(&mut self, names: &mut Names<'a>) -> Token {
        let mut first = self.peek_on_line();
        while first == b'\n' {
            self.offset += 1;
            self.flags = Flags::STARTS_LINE | Flags::AFTER_SPACE;
            first = self.peek_on_line();
        }
        self.token(first, names)
    }

    /// The next token of a directive. The end of the line is not consumed.
    pub(crate) fn next_on_line(&mut self, names: &mut Names<'a>) -> Token {
        match self.peek_on_line() {
            0 | b'\n' => self.finish(self.offset, Kind::EndOfLine, Name::EMPTY),
            b'/' if self.at_open_comment() => self.finish(self.offset, Kind::EndOfLine, Name::EMPTY),
            _ => self.next(names),
        }
    }

    /// After blanks have been skipped, a comment that is still there has no end.
    fn at_open_comment(&self) -> bool {
        self.rest().starts_with(b"/*")
    }

    /// Skips the rest of the line, and returns it.
    pub(crate) fn rest_of_line(&mut self) -> &'a [u8] {
        self.peek_on_line();
        let start = self.offset;
        let mut end = self.offset;
        loop {
            match self.peek_on_line() {
                0 | b'\n' => return &self.text[start..end],
                b'"' => drop(self.quoted(b'"')),
                b'/' if self.at_open_comment() => return &self.text[start..end],
                _ => {
                    self.offset += 1;
                    self.skip_while(|byte| !matches!(byte, b'\n' | b'"' | b'/' | b'\\'));
                }
            }
            end = self.offset;
        }
    }

    /// Skips to just after the `#` of the next directive, if there is one.
    pub(crate) fn skip_to_directive(&mut self) -> bool {
        loop {
            self.rest_of_line();
            if self.peek(0) != b'\n' {
                return false;
            }
            self.offset += 1;
            if self.peek_on_line() == b'#' {
                self.offset += 1;
                return true;
            }
        }
    }

    #[inline(always)]
    fn token(&mut self, first: u8, names: &mut Names<'a>) -> Token {
        let start = self.offset;
        let other_kind = if is(first, IN_WORD) && !first.is_ascii_digit() {
            self.word();
            None
        } else if let Some(sign) = self.sign(first) {
            return self.finish(start, sign.into(), Name::EMPTY);
        } else {
            self.other(first)
        };
        if let Some(kind @ (Kind::End | Kind::OpenComment)) = other_kind {
            return self.finish(start, kind, Name::EMPTY);
        }
        let (name, kind) = names.word(&self.text[start..self.offset]);
        self.finish(start, other_kind.unwrap_or(kind), name)
    }

    #[inline(always)]
    fn word(&mut self) {
        self.skip_while(|byte| is(byte, IN_WORD));
        while self.at_scope_sign() {
            self.offset += 2;
            self.skip_while(|byte| is(byte, IN_WORD));
        }
    }

    /// Skips a token that is no sign, and does not start with a letter. `None` if it is a word all the same.
    #[inline(never)]
    fn other(&mut self, first: u8) -> Option<Kind> {
        Some(match first {
            0 => Kind::End,
            b'0'..=b'9' | b'.' => self.number(),
            b'"' => self.quoted(first).map_or(Kind::OpenString, |()| Kind::String),
            b'\'' => self.quoted(first).map_or(Kind::OpenString, |()| Kind::Character),
            b':' => {
                self.word();
                return None;
            }
            b'/' => {
                self.offset = self.text.len();
                Kind::OpenComment
            }
            _ => {
                self.offset += 1;
                // The rest of a character of UTF-8.
                self.skip_while(|byte| byte & 0xc0 == 0x80);
                Kind::Stray
            }
        })
    }

    /// Skips the sign that comes next, if one does.
    #[inline(always)]
    fn sign(&mut self, first: u8) -> Option<Sign> {
        use Sign::*;
        let second = self.peek(1);
        let or_equal = |plain, with_equal| if second == b'=' { (with_equal, 2) } else { (plain, 1) };
        let (sign, length) = match (first, second) {
            (b'.', b'0'..=b'9') | (b'/', b'*') => return None,
            (b':', _) if self.at_scope_sign() => return None,
            (b'(', _) => (OpenParen, 1),
            (b')', _) => (CloseParen, 1),
            (b'[', _) => (OpenBracket, 1),
            (b']', _) => (CloseBracket, 1),
            (b'{', _) => (OpenBrace, 1),
            (b'}', _) => (CloseBrace, 1),
            (b',', _) => (Comma, 1),
            (b';', _) => (Semicolon, 1),
            (b':', _) => (Colon, 1),
            (b'?', _) => (Question, 1),
            (b'.', _) => (Dot, 1),
            (b'~', _) => (Tilde, 1),
            (b'#', b'#') => (Paste, 2),
            (b'#', b'@') => (Charize, 2),
            (b'#', _) => (Hash, 1),
            (b'+', b'+') => (Increment, 2),
            (b'-', b'-') => (Decrement, 2),
            (b'&', b'&') => (AndAnd, 2),
            (b'|', b'|') => (OrOr, 2),
            (b'<', b'<') if self.peek(2) == b'=' => (ShiftLeftEqual, 3),
            (b'>', b'>') if self.peek(2) == b'=' => (ShiftRightEqual, 3),
            (b'<', b'<') => (ShiftLeft, 2),
            (b'>', b'>') => (ShiftRight, 2),
            (b'+', _) => or_equal(Plus, PlusEqual),
            (b'-', _) => or_equal(Minus, MinusEqual),
            (b'*', _) => or_equal(Star, StarEqual),
            (b'/', _) => or_equal(Slash, SlashEqual),
            (b'%', _) => or_equal(Percent, PercentEqual),
            (b'&', _) => or_equal(And, AndEqual),
            (b'|', _) => or_equal(Or, OrEqual),
            (b'^', _) => or_equal(Caret, CaretEqual),
            (b'<', _) => or_equal(Less, LessEqual),
            (b'>', _) => or_equal(Greater, GreaterEqual),
            (b'!', _) => or_equal(Bang, NotEqual),
            (b'=', _) => or_equal(Equal, EqualEqual),
            _ => return None,
        };
        self.offset += length;
        Some(sign)
    }

    #[inline]
    fn finish(&mut self, start: usize, kind: Kind, name: Name) -> Token {
        let flags = std::mem::replace(&mut self.flags, Flags::empty());
        Token { kind, flags, length: (self.offset - start).min(255) as u8, name, position: self.origin + start as u32 }
    }

    #[inline]
    fn at_scope_sign(&self) -> bool {
        self.peek(0) == b':' && self.peek(1) == b':' && is(self.peek(2), IN_WORD)
    }

    /// Skips a quoted literal. `None` if the line ends first.
    fn quoted(&mut self, quote: u8) -> Option<()> {
        self.offset += 1;
        loop {
            self.offset += match self.rest() {
                [] | [b'\n', ..] => return None,
                [b'\\', b'\r', b'\n', ..] => 3,
                [b'\\', _, ..] => 2,
                [byte, ..] if *byte == quote => {
                    self.offset += 1;
                    return Some(());
                }
                _ => 1,
            };
        }
    }

    fn number(&mut self) -> Kind {
        let is_digit = |byte: u8| byte.is_ascii_digit();
        let mut kind = Kind::Integer;
        if self.peek(0) == b'0' && matches!(self.peek(1), b'x' | b'X') && self.peek(2).is_ascii_hexdigit() {
            self.offset += 2;
            self.skip_while(|byte| byte.is_ascii_hexdigit());
        } else {
            self.skip_while(is_digit);
            // `1.xx` swizzles an integer.
            if self.peek(0) == b'.' && !matches!(self.peek(1), b'x' | b'r') {
                kind = Kind::Float;
                let named = NAMED_FLOATS.iter().find(|(name, _)| self.rest()[1..].starts_with(name.as_bytes()));
                self.offset += 1 + named.map_or(0, |(name, _)| name.len());
                self.skip_while(is_digit);
            }
            let digits = 1 + usize::from(matches!(self.peek(1), b'+' | b'-'));
            if matches!(self.peek(0), b'e' | b'E') && is_digit(self.peek(digits)) {
                kind = Kind::Float;
                self.offset += digits;
                self.skip_while(is_digit);
            }
        }
        match kind {
            Kind::Float => self.offset += usize::from(matches!(self.peek(0).to_ascii_lowercase(), b'f' | b'h' | b'l')),
            _ => self.skip_while(|byte| matches!(byte.to_ascii_lowercase(), b'u' | b'l')),
        }
        kind
    }
}

/// Whether a `//` comment goes on to the next line. After a byte above 127, a backslash is half of a Shift-JIS
/// character.
fn continues(line: &[u8]) -> bool {
    matches!(line, [.., 0..128, b'\\'] | [.., 0..128, b'\\', b'\r'])
}
