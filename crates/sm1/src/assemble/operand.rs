//! The grammar of operands: `-c3_abs[a0.x + 2].xy`.

use dxshade_base::d3d::MinPrecision;
use dxshade_base::{Mask, Result, Swizzle};

use super::Assembler;
use crate::errors;
use crate::instruction::{Destination, Index, Modifier, PRECISIONS, Source};
use crate::register::{FILES, File, Register};
use crate::version::profiles::{ALL, ONLY_PS_1, PS_3, VS_3};

/// A token has 11 bits for the number of a register.
const REGISTER_NUMBERS: u16 = 2048;

#[derive(Clone, Copy, PartialEq)]
enum Brackets {
    Allowed,
    /// Inside other brackets.
    Refused,
}

/// A register as written, up to its mask or swizzle.
struct Reference<'a> {
    register: Register,
    index: Option<Index>,
    /// Such as `_bx2`, or empty.
    suffix: &'a str,
}

impl<'a> Assembler<'a> {
    pub(super) fn destination(&mut self) -> Result<Destination> {
        let start = self.text;
        let Reference { register, index, suffix } = self.reference(Brackets::Allowed)?;
        if !suffix.is_empty() {
            return Err(start.place(errors::modified_destination(suffix)));
        }
        let lanes = self.lanes(register, "mask", |lanes| lanes.is_sorted_by(|left, right| left < right))?;
        let mask =
            lanes.map_or(Mask::ALL, |lanes| lanes.into_iter().fold(Mask::NONE, |mask, lane| mask | Mask::lane(lane)));
        Ok(Destination { index, mask, precision: self.precision()?, ..Destination::new(register) })
    }

    pub(super) fn source(&mut self) -> Result<Source> {
        let start = self.text;
        let prefix = self.prefix()?;
        let Reference { register, index, suffix } = self.reference(Brackets::Allowed)?;
        let unknown = || start.place(errors::no_such_modifier(self.version, prefix, register, suffix));
        let modifier = self.modifier(prefix, suffix).ok_or_else(unknown)?;
        Ok(Source { register, index, swizzle: self.swizzle(register)?, modifier, precision: self.precision()? })
    }

    /// `1-`, `-`, `!` or nothing.
    fn prefix(&mut self) -> Result<&'static str> {
        let start = self.text;
        if !self.text.at_digit() {
            return Ok(["-", "!"].into_iter().find(|sign| self.text.accept(sign.as_bytes()[0])).unwrap_or_default());
        }
        if self.text.integer()? != 1 {
            return Err(start.expected("a register, or `1 -` before one"));
        }
        self.text.require(b'-').map(|()| "1-")
    }

    /// `None` if the profile has no such modifier.
    fn modifier(&self, prefix: &str, suffix: &str) -> Option<Modifier> {
        let suffix = match suffix {
            "_db" => "_dz",
            "_da" => "_dw",
            other => other,
        };
        let modifier = Modifier::ALL.iter().copied().find(|modifier| modifier.affixes() == (prefix, suffix))?;
        let profiles = match modifier {
            Modifier::None | Modifier::Negate | Modifier::Not => ALL,
            Modifier::Abs | Modifier::NegateAbs => VS_3 | PS_3,
            _ => ONLY_PS_1,
        };
        self.version.is(profiles).then_some(modifier)
    }

    fn precision(&mut self) -> Result<MinPrecision> {
        if !self.text.accept(b'{') {
            return Ok(MinPrecision::Full);
        }
        let precision = PRECISIONS.into_iter().find(|precision| self.text.accept_word(precision.name()));
        let precision = precision.ok_or_else(|| self.text.expected("`min16f` or `min2_8f`"))?;
        self.text.require(b'}').map(|()| precision)
    }

    fn swizzle(&mut self, register: Register) -> Result<Swizzle> {
        // A short swizzle repeats its last lane.
        let widen = |lanes: Vec<u8>| Swizzle::new(std::array::from_fn(|position| lanes[position.min(lanes.len() - 1)]));
        Ok(self.lanes(register, "swizzle", |_| true)?.map_or(Swizzle::IDENTITY, widen))
    }

    /// The one to four lanes after a dot, if there is a dot.
    fn lanes(&mut self, register: Register, what: &str, is_valid: fn(&[u8]) -> bool) -> Result<Option<Vec<u8>>> {
        if !self.text.accept(b'.') {
            return Ok(None);
        }
        let start = self.text;
        let letters = self.text.word(&format!("a {what}"))?;
        if register.is_scalar() {
            return Err(start.place(errors::scalar_register(register, what)));
        }
        let lanes: Option<Vec<u8>> = letters.chars().map(|letter| Some("xyzwrgba".find(letter)? as u8 % 4)).collect();
        let lanes = lanes.filter(|lanes| lanes.len() <= 4 && is_valid(lanes));
        lanes.map(Some).ok_or_else(|| start.place(errors::bad_lanes(letters, what)))
    }

    fn reference(&mut self, brackets: Brackets) -> Result<Reference<'a>> {
        let start = self.text;
        let word = self.text.word("a register")?;
        let (name, mut suffix) = word.split_at(word.find('_').unwrap_or(word.len()));
        let has_brackets = brackets == Brackets::Allowed && self.text.accept(b'[');
        let (file, number) = self
            .register(name, has_brackets)
            .ok_or_else(|| start.place(errors::no_such_register(self.version, &name)))?;
        let (mut number, mut index) = (u64::from(number), None);
        if has_brackets {
            index = self.brackets(&mut number)?;
            // A pixel shader may write `c[2]`, though it may add no register.
            if (index.is_some() || file != File::Constant) && !file.is_indexable(self.version) {
                return Err(start.place(errors::not_indexable(self.version, &name)));
            }
            // FXC reads the suffix before the brackets, and lists it after them.
            if suffix.is_empty() && self.text.peek_word().starts_with('_') {
                suffix = self.text.word("a modifier")?;
            }
        }
        // An index may be negative, so only the token's width bounds the number that it is added to.
        let size = file.size(self.version);
        let size = if index.is_some() { size.max(REGISTER_NUMBERS) } else { size };
        if number >= size.into() {
            let name = format!("{}{number}", file.info().prefix);
            return Err(start.place(errors::no_such_register(self.version, &name)));
        }
        Ok(Reference { register: Register::new(file, number as u16), index, suffix })
    }

    /// The file and number that `name` stands for. Before brackets, it needs no number.
    fn register(&self, name: &str, has_brackets: bool) -> Option<(File, u32)> {
        let (prefix, digits) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
        FILES.iter().filter(|row| row.file.size(self.version) > 0).find_map(|row| {
            let number = match row.names.iter().position(|&known| known == name) {
                Some(number) => number as u32,
                None if prefix != row.prefix => return None,
                None if digits.is_empty() && has_brackets => 0,
                None => digits.parse().ok()?,
            };
            Some((row.file, number))
        })
    }

    /// A sum of integers, which go to `number`, and at most one register.
    fn brackets(&mut self, number: &mut u64) -> Result<Option<Index>> {
        let mut index = None;
        loop {
            let start = self.text;
            if self.text.at_digit() {
                *number += u64::from(self.text.integer()?);
            } else {
                let Reference { register, suffix, .. } = self.reference(Brackets::Refused)?;
                let term = Index { register, swizzle: self.swizzle(register)? };
                let is_allowed = self.version.major() > 1 || term == Index::A0_X;
                if !is_allowed || !suffix.is_empty() || index.replace(term).is_some() {
                    return Err(start.place(errors::bad_index(self.version, term)));
                }
            }
            if !self.text.accept(b'+') {
                return self.text.require(b']').map(|()| index);
            }
        }
    }
}
