//! Immediates as text. FXC prints floats with C's `%f`, which keeps six decimals and so loses bits; an exact listing
//! departs from that only where it would.

use std::fmt::{Debug, Write};

use super::ListingOptions;
use super::text::{Hex, Piece, Put, digit};
use crate::syntax::{INDEFINITE, INFINITY, Literals, NAN};

/// Integers of greater magnitude are printed in hexadecimal.
const LARGEST_DECIMAL: u32 = 10_000;

/// The quiet NaN with only its sign set, which the C runtime calls "indefinite".
const INDEFINITE_SINGLE: u32 = 0xffc0 << 16;
const INDEFINITE_DOUBLE: u64 = 0xfff8 << 48;

pub(super) struct Literal {
    pub bits: u32,
    pub style: Literals,
    pub options: ListingOptions,
}

impl Piece for Literal {
    fn append_to(self, out: &mut String) {
        let Self { bits, style, options } = self;
        let value = f32::from_bits(bits);
        let is_float = match style {
            Literals::Float => value.is_finite() || !options.exact,
            Literals::Integer => false,
            // What would print as zero is likely an integer.
            Literals::Guessed if options.exact && value != 0.0 && value.abs() < 1e-20 => false,
            Literals::Guessed => value.is_normal() || bits == (-0.0f32).to_bits(),
        };
        if is_float && !options.hexadecimal {
            let start = out.len();
            single(out, value);
            if options.exact && out[start..].parse().map(f32::to_bits) != Ok(bits) {
                rewrite_shortest(out, start, value);
            }
        } else if (bits as i32).unsigned_abs() <= LARGEST_DECIMAL && style != Literals::Float && !options.hexadecimal {
            out.put(bits as i32);
        } else {
            out.put(Hex(bits));
        }
    }
}

pub(super) struct DoubleLiteral {
    pub bits: u64,
    pub options: ListingOptions,
}

impl Piece for DoubleLiteral {
    fn append_to(self, out: &mut String) {
        let Self { bits, options } = self;
        let (value, start) = (f64::from_bits(bits), out.len());
        if options.hexadecimal || options.exact && !value.is_finite() {
            let _ = write!(out, "{bits:#018x}");
            return;
        }
        general(out, value, bits == INDEFINITE_DOUBLE);
        if options.exact && out[start..].parse().map(f64::to_bits) != Ok(bits) {
            rewrite_shortest(out, start, value);
        }
        out.put('l');
    }
}

/// Replaces the text from `start` on by the shortest that reads back as `value`. It has a point or an exponent.
fn rewrite_shortest(out: &mut String, start: usize, value: impl Debug) {
    out.truncate(start);
    let _ = write!(out, "{value:?}");
}

/// `%f`, by integer arithmetic where the value allows, which is quicker.
fn single(out: &mut String, value: f32) {
    // A float has 24 significant bits and a million 14, so their product is exact and is rounded only here.
    let millionths = (f64::from(value.abs()) * 1e6).round_ties_even();
    if millionths < u64::MAX as f64 {
        let whole = millionths as u64 / 1_000_000;
        let fraction = millionths as u64 % 1_000_000;
        out.put((value.is_sign_negative().then_some('-'), whole, '.'));
        out.extend([100_000, 10_000, 1000, 100, 10, 1].map(|unit| digit(fraction / unit)));
    } else {
        // A cast may change the sign of a NaN.
        let widened = f64::from(value).copysign(if value.is_sign_negative() { -1.0 } else { 1.0 });
        general(out, widened, value.to_bits() == INDEFINITE_SINGLE);
    }
}

/// `%f`, for any value.
fn general(out: &mut String, value: f64, indefinite: bool) {
    if value.is_finite() {
        let _ = write!(out, "{value:.6}");
        return;
    }
    let not_a_number = if indefinite { INDEFINITE } else { NAN };
    out.put((value.is_sign_negative().then_some('-'), if value.is_nan() { not_a_number } else { INFINITY }));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(bits: u32, style: Literals, exact: bool) -> String {
        let mut out = String::new();
        out.put(Literal { bits, style, options: ListingOptions { exact, ..ListingOptions::default() } });
        out
    }

    #[test]
    fn literals_are_those_that_fxc_prints() {
        let rows = [
            (0x0000_2710, "0.000000", "10000", "10000"),
            (0x0000_2711, "0.000000", "0x00002711", "0x00002711"),
            (0x3c00_0000, "0.007812", "0x3c000000", "0.007812"),
            (0x5f00_0000, "9223372036854775808.000000", "0x5f000000", "9223372036854775808.000000"),
            (0x7f80_0000, "1.#INF00", "0x7f800000", "0x7f800000"),
            (0x8000_0000, "-0.000000", "0x80000000", "-0.000000"),
            (0x8000_0001, "-0.000000", "0x80000001", "0x80000001"),
            (0xffc0_0000, "-1.#IND00", "0xffc00000", "0xffc00000"),
            (0xffff_d8f0, "-1.#QNAN0", "-10000", "-10000"),
        ];
        for (bits, float, integer, guessed) in rows {
            let styles = [Literals::Float, Literals::Integer, Literals::Guessed];
            assert_eq!(styles.map(|style| text(bits, style, false)), [float, integer, guessed]);
        }
    }

    #[test]
    fn the_quick_way_to_six_decimals_agrees_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        for value in (0..20_000).map(|_| f32::from_bits(random.u32(..))).filter(|value| value.is_finite()) {
            assert_eq!(text(value.to_bits(), Literals::Float, false), format!("{value:.6}"));
        }
    }

    #[test]
    fn exact_floats_keep_six_decimals_where_those_are_enough() {
        let exact = |value: f32| text(value.to_bits(), Literals::Float, true);
        assert_eq!([0.5, 1.0 / 3.0, 1e-10, f32::NAN].map(exact), ["0.500000", "0.33333334", "1e-10", "0x7fc00000"]);
    }
}
