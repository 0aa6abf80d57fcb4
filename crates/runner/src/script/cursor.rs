//! The few verbs in which the grammar of one line is written.

use anyhow::{Context, Result, anyhow, ensure};

/// What is left of a line.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(&'a str);

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

impl<'a> Cursor<'a> {
    pub(super) fn new(line: &'a str) -> Self {
        Self(line)
    }

    pub(super) fn rest(&self) -> &'a str {
        self.0.trim()
    }

    /// Steps over `phrase`, unless the line goes on otherwise or its last word is only the start of a longer one.
    pub(super) fn accept(&mut self, phrase: &str) -> bool {
        let after = self.rest().strip_prefix(phrase);
        let after = after.filter(|after| !(phrase.ends_with(is_word) && after.starts_with(is_word)));
        after.map(|after| self.0 = after).is_some()
    }

    pub(super) fn require(&mut self, phrase: &str) -> Result<()> {
        ensure!(self.accept(phrase), "expected `{phrase}` before `{}`", self.rest());
        Ok(())
    }

    pub(super) fn finish(&self) -> Result<()> {
        ensure!(self.rest().is_empty(), "unexpected `{}`", self.rest());
        Ok(())
    }

    /// The value of the first row whose name comes next.
    pub(super) fn choose<T: Copy>(&mut self, rows: &[(&str, T)]) -> Result<T> {
        rows.iter().find(|(name, _)| self.accept(name)).map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<&str> = rows.iter().map(|&(name, _)| name).collect();
            anyhow!("expected one of {} before `{}`", names.join(", "), self.rest())
        })
    }

    /// The text up to `end`, which is stepped over.
    pub(super) fn until(&mut self, end: char) -> Result<&'a str> {
        let (before, after) = self.0.split_once(end).with_context(|| format!("missing `{end}`"))?;
        self.0 = after;
        Ok(before)
    }

    pub(super) fn token(&mut self) -> &'a str {
        let rest = self.rest();
        let (token, after) = rest.split_at(rest.find([' ', '\t', ',', '(', ')', ';']).unwrap_or(rest.len()));
        self.0 = after;
        token
    }

    /// Runs `rule`, and steps back if it fails.
    pub(super) fn optional<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let mut ahead = *self;
        let value = rule(&mut ahead).ok()?;
        *self = ahead;
        Some(value)
    }

    /// A C integer; a negative one in two's complement.
    pub(super) fn integer(&mut self) -> Result<u64> {
        let token = self.token();
        let digits = token.trim_start_matches(['-', '+']).trim_end_matches(['u', 'l']);
        let magnitude = match digits.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16),
            None => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
        };
        let magnitude = magnitude.map_err(|_| anyhow!("`{token}` is no integer"))?;
        Ok(if token.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
    }

    pub(super) fn word(&mut self) -> Result<u32> {
        self.integer().map(|value| value as u32)
    }

    /// A float of either width, `INF`, `NAN` and whole numbers in hexadecimal included.
    pub(super) fn real<T: std::str::FromStr>(&mut self) -> Result<T> {
        let whole = self.rest().starts_with("0x").then(|| self.integer()).transpose()?;
        let token = whole.map_or_else(|| self.token().into(), |value| value.to_string());
        token.parse().or_else(|_| token.trim_end_matches('f').parse()).map_err(|_| anyhow!("`{token}` is no number"))
    }

    /// The bits of a float if it is written with a point, else of an integer.
    pub(super) fn datum(&mut self) -> Result<u32> {
        if self.clone().token().contains('.') { self.real().map(f32::to_bits) } else { self.word() }
    }

    pub(super) fn repeat<T: Copy + Default, const N: usize>(
        &mut self,
        rule: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<[T; N]> {
        let mut values = [T::default(); N];
        for value in &mut values {
            *value = rule(self)?;
        }
        Ok(values)
    }

    /// `A, B, ...)`: a list whose opening parenthesis has been read.
    pub(super) fn list_tail<T>(&mut self, rule: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut values = Vec::new();
        while !self.accept(")") {
            values.push(rule(self)?);
            self.accept(",");
        }
        Ok(values)
    }

    pub(super) fn list<T>(&mut self, rule: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.require("(")?;
        self.list_tail(rule)
    }

    pub(super) fn switch(&mut self) -> Result<bool> {
        self.choose(&[("on", true), ("off", false)])
    }
}
