//! Reads the simplest instructions an operand at a time, into values that stay in the processor's registers.
//!
//! It declines whatever else it meets, valid or not. [`Encoded::decode`] then reads that, or says what is wrong.

use dxshade_base::{Mask, Swizzle};

use super::{Encoded, Token};
use crate::instruction::{CONTROLS, SATURATE};
use crate::operand::{ABSOLUTE, EXTENDED, KIND_SHIFT, MODIFIER_TOKEN, NEGATE, SELECTION};
use crate::{Kind, Operand};

const TEMP: u32 = Operand::register(Kind::Temp, &[0]).token;
const INPUT: u32 = Operand::register(Kind::Input, &[0]).token;
const OUTPUT: u32 = Operand::register(Kind::Output, &[0]).token;
const ROW: u32 = Operand::register(Kind::ConstantBuffer, &[0, 0]).token;
const SCALAR: u32 = Operand::scalar(0).token;
const VECTOR: u32 = Operand::vector([0; 4]).token;

// The low bits of an operand token.
const MASKED: u32 = 0b0010;
const SWIZZLED: u32 = 0b0110;
const ONE_LANE: u32 = 0b1010;

pub(crate) struct Destination {
    /// `o#` rather than `r#`.
    pub(crate) is_output: bool,
    pub(crate) number: u32,
    /// Never empty.
    pub(crate) mask: Mask,
    pub(crate) saturate: bool,
}

pub(crate) enum Source {
    /// `r#` or `v#`.
    Register {
        is_input: bool,
        number: u32,
        swizzle: Swizzle,
    },
    /// `cb#[#]`.
    Row {
        buffer: u32,
        row: u32,
        swizzle: Swizzle,
    },
    Immediate([u32; 4]),
}

#[derive(Clone, Copy)]
pub(crate) struct Modifiers(u32);

impl Modifiers {
    #[inline(always)]
    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn negate(self) -> bool {
        self.0 & NEGATE != 0
    }

    pub(crate) fn absolute(self) -> bool {
        self.0 & ABSOLUTE != 0
    }
}

/// The operands after the destination.
pub(crate) struct Sources<'a>(&'a [Token]);

impl<'a> Encoded<'a> {
    /// For an opcode that has one destination.
    #[inline(always)]
    pub(crate) fn simple(&self) -> Option<(Destination, Sources<'a>)> {
        let ([head, token, number], rest) = self.tokens.split_first_chunk()?;
        let [head, token, number] = [*head, *token, *number].map(u32::from_le_bytes);
        let mask = Mask::new((token >> 4) as u8);
        let unmasked = token & !0xf0;
        let is_simple = head & (EXTENDED | CONTROLS & !SATURATE) == 0
            && (unmasked == TEMP | MASKED || unmasked == OUTPUT | MASKED)
            && !mask.is_empty();
        let destination =
            Destination { is_output: unmasked != TEMP | MASKED, number, mask, saturate: head & SATURATE != 0 };
        is_simple.then_some((destination, Sources(rest)))
    }
}

impl Sources<'_> {
    #[inline(always)]
    fn word(&mut self) -> Option<u32> {
        self.0.split_off_first().map(|&token| u32::from_le_bytes(token))
    }

    #[inline(always)]
    pub(crate) fn next(&mut self) -> Option<(Source, Modifiers)> {
        let mut token = self.word()?;
        let mut first = self.word()?;
        let mut modifiers = 0;
        if token & EXTENDED != 0 {
            if first & !(NEGATE | ABSOLUTE) != MODIFIER_TOKEN {
                return None;
            }
            token &= !EXTENDED;
            modifiers = first & !MODIFIER_TOKEN;
            first = self.word()?;
        }
        let lanes = (token >> 4) as u8;
        let swizzle = match token & 15 {
            SWIZZLED => Swizzle(lanes),
            ONE_LANE => Swizzle::splat(lanes),
            _ if token == SCALAR => return Some((Source::Immediate([first; 4]), Modifiers(modifiers))),
            _ if token == VECTOR => {
                return Some((
                    Source::Immediate([first, self.word()?, self.word()?, self.word()?]),
                    Modifiers(modifiers),
                ));
            }
            _ => return None,
        };
        let source = match token & !SELECTION {
            TEMP | INPUT => Source::Register { is_input: token >> KIND_SHIFT & 1 != 0, number: first, swizzle },
            ROW => Source::Row { buffer: first, row: self.word()?, swizzle },
            _ => return None,
        };
        Some((source, Modifiers(modifiers)))
    }
}
