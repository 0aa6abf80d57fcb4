//! Immediates from text.

use dxshade_base::Result;

use super::scanner::{Scanner, integer};
use crate::syntax::{INDEFINITE, INFINITY, NAN};

const QUIET_NAN: u64 = 0x7ff8 << 48;

/// What a decimal integer among immediates means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Integers {
    /// Its bits, as in every listing.
    Bits,
    /// Its value as a float. No listing has one where the operand is a float, and a person who writes one means that.
    Floats,
}

impl<'a> Scanner<'a> {
    fn literal_token(&mut self) -> Result<&'a str> {
        self.token("a number", |byte| byte.is_ascii_alphanumeric() || b".#+-".contains(&byte))
    }

    /// The bits of a 32-bit immediate.
    pub(super) fn literal(&mut self, integers: Integers) -> Result<u32> {
        let word = self.literal_token()?;
        if let Some(value) = integer(word).filter(|_| integers == Integers::Bits || is_hexadecimal(word)) {
            let bits = u32::try_from(value).or(i32::try_from(value).map(i32::cast_unsigned));
            return bits.map_err(|_| self.out_of_range(word, "32 bits"));
        }
        if let Some(bits) = not_a_number(word) {
            // The double's sign, the low 8 bits of its exponent, and the high 23 of its fraction.
            let sign = (bits >> 63) as u32;
            let rest = (bits >> 29) as u32 & 0x7fff_ffff;
            return Ok(sign << 31 | rest);
        }
        let value: f32 =
            word.parse().or(word.trim_end_matches('f').parse()).map_err(|_| self.unknown("number", word))?;
        Ok(value.to_bits())
    }

    /// The bits of a 64-bit immediate.
    pub(super) fn double_literal(&mut self) -> Result<u64> {
        let word = self.literal_token()?;
        let digits = word.trim_end_matches(['l', 'L']);
        let hexadecimal = integer(word).filter(|_| is_hexadecimal(word)).and_then(|bits| u64::try_from(bits).ok());
        let decimal = digits.parse().map(f64::to_bits).ok();
        hexadecimal.or(not_a_number(digits)).or(decimal).ok_or_else(|| self.unknown("number", word))
    }
}

fn is_hexadecimal(word: &str) -> bool {
    word.contains(['x', 'X'])
}

/// The double for one of the C runtime's names. It is built from bits, since a cast may change a NaN.
fn not_a_number(word: &str) -> Option<u64> {
    let (sign, name) = word.strip_prefix('-').map_or((0, word), |name| (1 << 63, name));
    let is = |known: &str| known.trim_end_matches('0') == name.trim_end_matches('0');
    if is(INFINITY) {
        Some(sign | f64::INFINITY.to_bits())
    } else if is(NAN) && sign != 0 {
        // A negative NaN that is not the indefinite one is nearly always the true of a comparison.
        Some(u64::MAX)
    } else {
        (is(NAN) || is(INDEFINITE)).then_some(sign | QUIET_NAN)
    }
}
