//! The tokens of the text grammar. A token can work out its own line and column, which only an error needs.

use dxshade_base::{Error, Place, Result};

use crate::errors;

/// A word, a number or one other character; empty at the end of the text.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// The text up to the token's end.
    through: &'a str,
    start: usize,
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.+-".contains(character)
}

impl<'a> Token<'a> {
    pub(super) fn text(self) -> &'a str {
        &self.through[self.start..]
    }

    pub(super) fn is(self, word: &str) -> bool {
        self.text().eq_ignore_ascii_case(word)
    }

    pub(super) fn integer(self) -> Result<u32> {
        self.text().parse().map_err(|_| self.unexpected("a decimal number from 0 to 4294967295"))
    }

    pub(super) fn float(self) -> Result<f32> {
        let text = self.text();
        let without_suffix = text.strip_suffix(['f', 'F']).unwrap_or(text);
        text.parse().or_else(|_| without_suffix.parse()).map_err(|_| self.unexpected("a number"))
    }

    pub(super) fn quoted(self) -> String {
        if self.text().is_empty() {
            "the end".into()
        } else {
            format!("`{:.64}`", self.text().escape_debug().to_string())
        }
    }

    pub(super) fn unexpected(self, wanted: &str) -> Error {
        self.locate(errors::unexpected(wanted, &self.quoted()))
    }

    pub(super) fn locate(self, error: Error) -> Error {
        let lines = self.through[..self.start].split('\n');
        let column = lines.clone().next_back().map_or(0, |line| line.chars().count()) + 1;
        error.at(Place::in_text(String::new(), lines.count() as u32, column as u32))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, position: 0 }
    }

    pub(super) fn is_done(self) -> bool {
        self.peek().text().is_empty()
    }

    pub(super) fn next(&mut self) -> Token<'a> {
        let rest = self.text[self.position..].trim_start();
        let length = match rest.find(|character| !is_word_character(character)) {
            Some(0) => rest.ceil_char_boundary(1),
            end => end.unwrap_or(rest.len()),
        };
        let start = self.text.len() - rest.len();
        self.position = start + length;
        Token { through: &self.text[..self.position], start }
    }

    fn peek(mut self) -> Token<'a> {
        self.next()
    }

    pub(super) fn accept(&mut self, mark: &str) -> bool {
        let found = self.peek().is(mark);
        if found {
            self.next();
        }
        found
    }

    pub(super) fn require(&mut self, mark: &str) -> Result<()> {
        if self.accept(mark) { Ok(()) } else { Err(self.peek().unexpected(&format!("`{mark}`"))) }
    }

    pub(super) fn word(&mut self, wanted: &str) -> Result<Token<'a>> {
        let token = self.next();
        if token.text().starts_with(is_word_character) { Ok(token) } else { Err(token.unexpected(wanted)) }
    }

    /// Words that are joined by `|`.
    pub(super) fn value(&mut self) -> Result<Vec<Token<'a>>> {
        let mut words = vec![self.word("a value")?];
        while self.accept("|") {
            words.push(self.word("a flag")?);
        }
        Ok(words)
    }
}
