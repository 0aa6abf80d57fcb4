//! Numbers as FXC's listings spell them: C's `%.9g` in Microsoft's old runtime. Nine digits identify every `f32`
//! except the NaNs.

use std::fmt;

const DIGITS: i32 = 9;

/// The words after `1.#` for what is no number, and the bits of each when positive.
pub(crate) const SPECIAL_FLOATS: [(&str, u32); 3] = [("INF", 0x7f80_0000), ("QNAN", 0x7fc0_0000), ("IND", 0x7fc0_0000)];

/// The quiet NaN with only its sign set.
const INDEFINITE: u64 = 0xfff8 << 48;

pub struct Float(pub f64);

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0.is_sign_negative() { "-" } else { "" };
        let value = self.0.abs();
        if !value.is_finite() {
            let [(infinite, _), (quiet, _), (indefinite, _)] = SPECIAL_FLOATS;
            let word = match self.0.to_bits() {
                INDEFINITE => indefinite,
                _ if value.is_nan() => quiet,
                _ => infinite,
            };
            return write!(f, "{sign}1.#{word}");
        }
        let scientific = format!("{value:.*e}", DIGITS as usize - 1);
        let (digits, exponent) = scientific.split_once('e').ok_or(fmt::Error)?;
        match exponent.parse::<i32>().map_err(|_| fmt::Error)? {
            exponent @ -4..DIGITS => {
                write!(f, "{sign}{}", trim(&format!("{value:.*}", (DIGITS - 1 - exponent) as usize)))
            }
            exponent => write!(f, "{sign}{}e{exponent:+04}", trim(digits)),
        }
    }
}

fn trim(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_spelt_as_fxc_spells_them() {
        for (bits, text) in [
            (0x8000_0000, "-0"),
            (0x0000_0001, "1.40129846e-045"),
            (0x38d1_b717, "9.99999975e-005"),
            (0x3900_0000, "0.000122070312"),
            (0x4e6e_6b27, "999999936"),
            (0x4e6e_6b28, "1e+009"),
            (0x4cbe_bc20, "100000000"),
            (0xff80_0000, "-1.#INF"),
            (0x7fc0_0000, "1.#QNAN"),
            (0xffc0_0000, "-1.#IND"),
        ] {
            assert_eq!(Float(f32::from_bits(bits).into()).to_string(), text);
        }
    }
}
