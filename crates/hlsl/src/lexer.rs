//! Bytes to tokens. Comments may hold any bytes, so a file's code page does not matter.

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

const IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

fn in_word(byte: u8) -> bool {
    IN_WORD[usize::from(byte)]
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
        self.offset += self.rest().iter().take_while(|&&byte| wanted(byte)).count();
    }

    /// Skips blanks, comments and spliced line ends, and returns the next byte: 0 at the end.
    #[inline]
    pub(crate) fn peek_on_line(&mut self) -> u8 {
        loop {
            match self.peek(0) {
                b' ' | b'\t' | b'\r' | 0x0b | 0x0c | 0x1a => self.offset += 1,
                byte @ (b'/' | b'\\') => {
                    if !self.skip_comment_or_splice() {
                        return byte;
                    }
                }
                byte => return byte,
            }
            self.flags |= Flags::AFTER_SPACE;
        }
    }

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

    #[inline]
    pub(crate) fn next(&mut self, names: &mut Names<'a>) -> Token {
        while self.peek_on_line() == b'\n' {
            self.offset += 1;
            self.flags = Flags::STARTS_LINE | Flags::AFTER_SPACE;
        }
        self.token(names)
    }

    /// The next token of a directive. The end of the line is not consumed.
    pub(crate) fn next_on_line(&mut self, names: &mut Names<'a>) -> Token {
        match self.peek_on_line() {
            0 | b'\n' => self.finish(self.offset, Kind::EndOfLine, Name::EMPTY),
            b'/' if self.at_open_comment() => self.finish(self.offset, Kind::EndOfLine, Name::EMPTY),
            _ => self.token(names),
        }
    }

    /// After blanks have been skipped, a comment that is still there has no end.
    fn at_open_comment(&self) -> bool {
        self.rest().starts_with(b"/*")
    }

    /// Skips the rest of the line, and returns it.
    pub(crate) fn rest_of_line(&mut self) -> &'a [u8] {
        self.peek_on_line();
        let (start, mut end) = (self.offset, self.offset);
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

    #[inline]
    fn token(&mut self, names: &mut Names<'a>) -> Token {
        let start = self.offset;
        let kind = match self.peek(0) {
            0 => return self.finish(start, Kind::End, Name::EMPTY),
            b'0'..=b'9' => self.number(),
            b'.' if self.peek(1).is_ascii_digit() => self.number(),
            byte if in_word(byte) || self.at_scope_sign() => {
                self.skip_while(in_word);
                while self.at_scope_sign() {
                    self.offset += 2;
                    self.skip_while(in_word);
                }
                let (name, kind) = names.word(&self.text[start..self.offset]);
                return self.finish(start, kind, name);
            }
            b'/' if self.at_open_comment() => {
                self.offset = self.text.len();
                return self.finish(start, Kind::OpenComment, Name::EMPTY);
            }
            b'"' => self.quoted(b'"').map_or(Kind::OpenString, |()| Kind::String),
            b'\'' => self.quoted(b'\'').map_or(Kind::OpenString, |()| Kind::Character),
            _ => match sign(self.rest()) {
                Some(sign) => {
                    self.offset += sign.text().len();
                    return self.finish(start, sign.into(), Name::EMPTY);
                }
                None => {
                    self.offset += 1;
                    self.skip_while(|byte| byte & 0xc0 == 0x80);
                    Kind::Stray
                }
            },
        };
        let name = names.word(&self.text[start..self.offset]).0;
        self.finish(start, kind, name)
    }

    #[inline]
    fn finish(&mut self, start: usize, kind: Kind, name: Name) -> Token {
        let flags = std::mem::replace(&mut self.flags, Flags::empty());
        Token { kind, flags, length: (self.offset - start).min(255) as u8, name, position: self.origin + start as u32 }
    }

    #[inline]
    fn at_scope_sign(&self) -> bool {
        self.peek(0) == b':' && self.peek(1) == b':' && in_word(self.peek(2))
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
        if self.peek(0) == b'0' && self.peek(1) | 32 == b'x' && self.peek(2).is_ascii_hexdigit() {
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
            if self.peek(0) | 32 == b'e' && is_digit(self.peek(digits)) {
                kind = Kind::Float;
                self.offset += digits;
                self.skip_while(is_digit);
            }
        }
        match kind {
            Kind::Float => self.offset += usize::from(matches!(self.peek(0) | 32, b'f' | b'h' | b'l')),
            _ => self.skip_while(|byte| matches!(byte | 32, b'u' | b'l')),
        }
        kind
    }
}

/// Whether a `//` comment goes on to the next line. After a byte above 127, a backslash is half of a Shift-JIS character.
fn continues(line: &[u8]) -> bool {
    matches!(line, [.., 0..128, b'\\'] | [.., 0..128, b'\\', b'\r'])
}

#[inline]
fn sign(text: &[u8]) -> Option<Sign> {
    use Sign::*;
    let or_equal = |plain, with_equal| if text.get(1) == Some(&b'=') { with_equal } else { plain };
    Some(match text {
        [b'(', ..] => OpenParen,
        [b')', ..] => CloseParen,
        [b'[', ..] => OpenBracket,
        [b']', ..] => CloseBracket,
        [b'{', ..] => OpenBrace,
        [b'}', ..] => CloseBrace,
        [b',', ..] => Comma,
        [b';', ..] => Semicolon,
        [b':', ..] => Colon,
        [b'?', ..] => Question,
        [b'.', ..] => Dot,
        [b'~', ..] => Tilde,
        [b'#', b'#', ..] => Paste,
        [b'#', b'@', ..] => Charize,
        [b'#', ..] => Hash,
        [b'+', b'+', ..] => Increment,
        [b'-', b'-', ..] => Decrement,
        [b'&', b'&', ..] => AndAnd,
        [b'|', b'|', ..] => OrOr,
        [b'<', b'<', b'=', ..] => ShiftLeftEqual,
        [b'>', b'>', b'=', ..] => ShiftRightEqual,
        [b'<', b'<', ..] => ShiftLeft,
        [b'>', b'>', ..] => ShiftRight,
        [b'+', ..] => or_equal(Plus, PlusEqual),
        [b'-', ..] => or_equal(Minus, MinusEqual),
        [b'*', ..] => or_equal(Star, StarEqual),
        [b'/', ..] => or_equal(Slash, SlashEqual),
        [b'%', ..] => or_equal(Percent, PercentEqual),
        [b'&', ..] => or_equal(And, AndEqual),
        [b'|', ..] => or_equal(Or, OrEqual),
        [b'^', ..] => or_equal(Caret, CaretEqual),
        [b'<', ..] => or_equal(Less, LessEqual),
        [b'>', ..] => or_equal(Greater, GreaterEqual),
        [b'!', ..] => or_equal(Bang, NotEqual),
        [b'=', ..] => or_equal(Equal, EqualEqual),
        _ => return None,
    })
}

/// The value of an integer token, wrapped to 64 bits, and its suffix.
pub(crate) fn integer_value(text: &str) -> (u64, &str) {
    let number = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (radix, digits) = match number.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &number[2..]),
        [b'0', ..] => (8, number),
        _ => (10, number),
    };
    let digits = digits.chars().filter_map(|digit| digit.to_digit(16));
    (digits.fold(0, |value: u64, digit| value.wrapping_mul(radix).wrapping_add(digit.into())), &text[number.len()..])
}

/// What may follow `1.`, as Microsoft's C library prints it.
const NAMED_FLOATS: [(&str, f64); 4] =
    [("#INF", f64::INFINITY), ("#IND", -f64::NAN), ("#QNAN", f64::NAN), ("#SNAN", f64::NAN)];

/// The value of a floating-point token, and its suffix.
pub(crate) fn float_value(text: &str) -> (f64, &str) {
    for (name, value) in NAMED_FLOATS.into_iter().filter(|_| text.contains('#')) {
        if let Some((_, suffix)) = text.split_once(name) {
            return (value, suffix.trim_start_matches(|letter: char| letter.is_ascii_digit()));
        }
    }
    let number = text.trim_end_matches(['f', 'F', 'h', 'H', 'l', 'L']);
    (number.parse().unwrap_or_default(), &text[number.len()..])
}

/// Appends what a quoted token stands for.
pub(crate) fn unescape(token: &str, text: &mut String) {
    let mut characters = token[1..token.len() - 1].chars().peekable();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        let (radix, most_digits) = if characters.next_if_eq(&'x').is_some() { (16, 2) } else { (8, 3) };
        let digits = std::iter::from_fn(|| characters.next_if(|digit| digit.is_digit(radix))?.to_digit(radix));
        if let Some(code) = digits.take(most_digits).reduce(|code, digit| code * radix + digit) {
            text.push(char::from(code as u8));
            continue;
        }
        characters.next_if_eq(&'\r');
        text.extend(
            characters
                .next()
                .filter(|&escaped| escaped != '\n')
                .map(|escaped| "abtnvfr".find(escaped).map_or(escaped, |index| char::from(7 + index as u8))),
        );
    }
}
