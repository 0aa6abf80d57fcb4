//! What every format's listing shares in vkd3d's dialect.

use std::fmt::{self, Write};

/// Deeper code is not indented further, or its listing would be quadratic.
const DEEPEST_INDENT: usize = 64;

/// Starts a line that is `depth` regions deep.
pub fn indent(out: &mut String, depth: usize) {
    (0..depth.min(DEEPEST_INDENT)).for_each(|_| out.push_str("    "));
}

/// A number as C's `%.8e` prints a float, or `%.16e` a double.
#[derive(Clone, Copy)]
pub enum Scientific {
    Single(f32),
    Double(f64),
}

impl Scientific {
    pub fn append_to(self, out: &mut String) {
        let (value, is_negative, decimals) = match self {
            Self::Single(value) => (f64::from(value.abs()), value.is_sign_negative(), 8),
            Self::Double(value) => (value.abs(), value.is_sign_negative(), 16),
        };
        out.extend(is_negative.then_some('-'));
        if !value.is_finite() {
            return out.push_str(if value.is_nan() { "nan" } else { "inf" });
        }
        // Rust's exponent has no plus and no leading zero.
        let start = out.len();
        let _ = write!(out, "{value:.decimals$e}");
        let sign = start + "0.".len() + decimals + "e".len();
        if !out[sign..].starts_with('-') {
            out.insert(sign, '+');
        }
        if out.len() == sign + 2 {
            out.insert(sign + 1, '0');
        }
    }
}

impl fmt::Display for Scientific {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.append_to(&mut text);
        f.write_str(&text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_those_that_c_prints() {
        let singles = [0.1, -0.0, 3e38, f32::NEG_INFINITY].map(|value| Scientific::Single(value).to_string());
        assert_eq!(singles, ["1.00000001e-01", "-0.00000000e+00", "3.00000001e+38", "-inf"]);
        assert_eq!(Scientific::Double(1e-300).to_string(), "1.0000000000000000e-300");
    }
}
