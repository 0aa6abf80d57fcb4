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

/// The kinds that may have indices, by number.
static REGISTERS: [Option<Kind>; 256] = {
    let (mut kinds, mut number) = ([None; 256], 0);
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
        match self.plain_operand() {
            Some(operand) => instruction.operands[place] = operand,
            None => *self = self.after_any_operand(instruction, place)?,
        }
        Ok(())
    }

    /// An operand of a declaration.
    #[inline]
    pub(super) fn constant_operand(&mut self) -> Result<Operand> {
        if let Some(operand) = self.plain_operand() {
            return Ok(operand);
        }
        let mut operand = self.operand_head()?;
        for dimension in 0..operand.dimensions() {
            if operand.index_form(dimension) != INDEX_IMMEDIATE {
                return Err(errors::relative_index_in_declaration());
            }
            operand.values[dimension] = self.word()?;
        }
        Ok(operand)
    }

    #[inline(always)]
    fn plain_operand(&mut self) -> Option<Operand> {
        let word = u32::from_le_bytes;
        let [token, first, rest @ ..] = self.0 else { return None };
        let (token, first) = (word(*token), word(*first));
        let register = REGISTERS[usize::from((token >> KIND_SHIFT) as u8)];
        // The bits above the number of indices are zero if all are constants and nothing extends the token.
        let (kind, values, rest) = match (token >> DIMENSIONS_SHIFT, rest) {
            (1, rest) => (register?, [first, 0, 0, 0], rest),
            (2, [second, rest @ ..]) => (register?, [first, word(*second), 0, 0], rest),
            (_, rest) if token == SCALAR_IMMEDIATE => (Kind::Immediate32, [first; 4], rest),
            (_, [y, z, w, rest @ ..]) if token == VECTOR_IMMEDIATE => {
                (Kind::Immediate32, [first, word(*y), word(*z), word(*w)], rest)
            }
            _ => return None,
        };
        self.0 = rest;
        Some(Operand { values, token, extension: 0, kind, relative: [None; 3] })
    }

    // By value, so that the caller's position can stay in registers.
    #[inline(never)]
    fn after_any_operand(mut self, instruction: &mut Instruction, place: usize) -> Result<Self> {
        let mut operand = self.operand_head()?;
        for dimension in 0..operand.dimensions() {
            let form = operand.index_form(dimension);
            match form {
                INDEX_IMMEDIATE | INDEX_SUM => operand.values[dimension] = self.word()?,
                INDEX_RELATIVE => {}
                _ => return Err(errors::unknown("32-bit index of form", form)),
            }
            if form != INDEX_IMMEDIATE {
                let nested = instruction.reserve_nested()?;
                operand.relative[dimension] = Some(nested);
                self.operand(instruction, nested.0.get().into())?;
            }
        }
        instruction.operands[place] = operand;
        Ok(self)
    }

    /// All of an operand but its indices.
    #[inline(always)]
    fn operand_head(&mut self) -> Result<Operand> {
        let token = self.word()?;
        let number = token >> KIND_SHIFT & 0xff;
        let kind = Kind::from_number(number).ok_or_else(|| errors::unknown("operand type", number))?;
        let extension = if token & EXTENDED != 0 { self.modifiers()? } else { 0 };
        let mut operand = Operand { values: [0; 4], token, extension, kind, relative: [None; 3] };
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
