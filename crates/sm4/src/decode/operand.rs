//! Operands from tokens. Nine in ten are a register with one or two constant indices, or an immediate, without
//! modifiers: those are recognised by one comparison and copied.

use dxshade_base::Result;
use dxshade_base::d3d::MinPrecision;

use super::Tokens;
use crate::operand::{
    DIMENSIONS_SHIFT, EXTENDED, INDEX_IMMEDIATE, INDEX_RELATIVE, INDEX_SUM, KIND_SHIFT, PRECISION_SHIFT,
};
use crate::{Instruction, Kind, Operand, errors};

/// The tokens of `l(x)` and `l(x, y, z, w)`.
const SCALAR_IMMEDIATE: u32 = Operand::scalar(0).token;
const VECTOR_IMMEDIATE: u32 = Operand::vector([0; 4]).token;

/// By number, the kinds that may have indices.
static REGISTERS: [Option<Kind>; Kind::ALL.len()] = {
    let (mut kinds, mut number) = ([None; _], 0);
    while let Some(kind) = Kind::from_number(number) {
        kinds[number as usize] = if kind.is_immediate() { None } else { Some(kind) };
        number += 1;
    }
    kinds
};

impl Tokens<'_> {
    /// Reads an operand into `instruction.operands[place]`, and any inside its indices after the others.
    #[inline(always)]
    pub(crate) fn operand(&mut self, instruction: &mut Instruction, place: usize) -> Result<()> {
        if !self.plain_operand(&mut instruction.operands[place]) {
            *self = self.after_any_operand(instruction, place)?;
        }
        Ok(())
    }

    /// An operand of a declaration.
    #[inline]
    pub(super) fn constant_operand(&mut self) -> Result<Operand> {
        let mut operand = Operand::NULL;
        if self.plain_operand(&mut operand) {
            return Ok(operand);
        }
        operand = self.operand_head()?;
        for dimension in 0..operand.dimensions() {
            if operand.index_form(dimension) != INDEX_IMMEDIATE {
                return Err(errors::relative_index_in_declaration());
            }
            operand.values[dimension] = self.word()?;
        }
        Ok(operand)
    }

    /// Reads the operand if it is one of the common forms, and returns whether it was.
    #[inline(always)]
    fn plain_operand(&mut self, operand: &mut Operand) -> bool {
        let word = u32::from_le_bytes;
        let [token, first, rest @ ..] = self.0 else { return false };
        let (token, first) = (word(*token), word(*first));
        let mut take = |kind, values, rest| {
            *operand = Operand { values, token, extension: 0, kind, relative: 0 };
            self.0 = rest;
            true
        };
        // The bits above the number of indices are zero if all are constants and nothing extends the token.
        let register = |indices: u32| {
            let number = (token >> KIND_SHIFT).wrapping_sub(indices << (DIMENSIONS_SHIFT - KIND_SHIFT));
            *REGISTERS.get(number as usize)?
        };
        if let Some(kind) = register(1) {
            take(kind, [first, 0, 0, 0], rest)
        } else if token == SCALAR_IMMEDIATE {
            take(Kind::Immediate32, [first; 4], rest)
        } else if let (VECTOR_IMMEDIATE, [y, z, w, rest @ ..]) = (token, rest) {
            take(Kind::Immediate32, [first, word(*y), word(*z), word(*w)], rest)
        } else if let (Some(kind), [second, rest @ ..]) = (register(2), rest) {
            take(kind, [first, word(*second), 0, 0], rest)
        } else {
            false
        }
    }

    // By value, so that the caller's position can stay in registers.
    #[inline(never)]
    fn after_any_operand(mut self, instruction: &mut Instruction, place: usize) -> Result<Self> {
        let head = self.operand_head()?;
        instruction.operands[place] = head;
        for dimension in 0..head.dimensions() {
            let form = head.index_form(dimension);
            match form {
                INDEX_IMMEDIATE | INDEX_SUM => instruction.operands[place].values[dimension] = self.word()?,
                INDEX_RELATIVE => {}
                _ => return Err(errors::unknown("32-bit index of form", form)),
            }
            if form != INDEX_IMMEDIATE {
                let nested = instruction.reserve_nested()?;
                instruction.operands[place].set_nested(dimension, nested);
                self.operand(instruction, nested.0.get().into())?;
            }
        }
        Ok(self)
    }

    /// All of an operand but its indices.
    #[inline(always)]
    fn operand_head(&mut self) -> Result<Operand> {
        let token = self.word()?;
        let number = token >> KIND_SHIFT & 0xff;
        let kind = Kind::from_number(number).ok_or_else(|| errors::unknown("operand type", number))?;
        let extension = if token & EXTENDED != 0 { self.modifiers()? } else { 0 };
        let mut operand = Operand { values: [0; 4], token, extension, kind, relative: 0 };
        let unused_index_forms = (token & !EXTENDED) >> DIMENSIONS_SHIFT >> (2 + 3 * operand.dimensions());
        if unused_index_forms != 0 {
            return Err(errors::malformed_operand(token));
        }
        if kind.is_immediate() {
            let stored = self.list(operand.immediate_words() as u32)?;
            if stored.is_empty() || operand.dimensions() != 0 {
                return Err(errors::malformed_operand(token));
            }
            operand.values = std::array::from_fn(|lane| u32::from_le_bytes(stored[lane % stored.len()]));
        }
        Ok(operand)
    }

    #[inline(always)]
    fn modifiers(&mut self) -> Result<u32> {
        let token = self.word()?;
        // Only the empty token and the modifier token are defined, and neither is extended again.
        let undefined = EXTENDED | 0x3f00 | 0x3e;
        if token & undefined != 0 || MinPrecision::from_number(token >> PRECISION_SHIFT & 7).is_none() {
            return Err(errors::unknown("operand modifier", token));
        }
        Ok(token)
    }
}
