//! An instruction from its line: what follows the opcode's name, and then the operands of its row.

use dxshade_base::d3d::{Dimension, ReturnType};
use dxshade_base::{Mask, Result};

use super::errors;
use super::literal::Integers;
use super::operand::Usage;
use super::scanner::{Scanner, variant_named};
use crate::syntax::{Literals, SYNC_SUFFIXES, value_of};
use crate::{Flags, InfoType, Instruction, Opcode, Role, Slot, Type};

/// The extended opcode token has twelve bits for it.
const MAX_STRIDE: u32 = 0xfff;

impl<'a> Scanner<'a> {
    /// Reads on from the end of the name of `instruction`'s opcode.
    pub(super) fn instruction(&mut self, instruction: &mut Instruction) -> Result<()> {
        self.controls(instruction)?;
        let opcode = instruction.opcode;
        let slots = opcode.row().operands;
        for (position, &slot) in slots.iter().enumerate() {
            if self.peek().is_none() {
                return Err(errors::operand_count(opcode.name(), slots.len(), position));
            }
            if position != 0 {
                self.require(",")?;
            }
            let operand = self.operand(usage(opcode, slot), instruction)?;
            instruction.push(operand);
        }
        if opcode == Opcode::FCall {
            instruction.call_site = self.bracketed()?;
        }
        if self.accept("[stray") {
            let [word] = self.array(["(", ")]"], Scanner::number)?;
            instruction.stray = Some(word);
        }
        let mut extra = *self;
        if extra.accept(",") && extra.operand(Usage::Read(Integers::Bits), instruction).is_ok() {
            return Err(errors::operand_count(opcode.name(), slots.len(), slots.len() + 1));
        }
        Ok(())
    }

    /// An underscore and a word, if they come next.
    pub(super) fn suffix(&mut self) -> Option<&'a str> {
        let start = self.rest();
        if !self.accept_adjacent("_") {
            return None;
        }
        let word = self.adjacent(|byte| byte.is_ascii_alphanumeric());
        Some(&start[..1 + word.len()])
    }

    /// Suffixes, `[precise]` and groups in parentheses, in any order.
    fn controls(&mut self, instruction: &mut Instruction) -> Result<()> {
        let (opcode, mut tested) = (instruction.opcode, false);
        loop {
            if let Some(suffix) = self.suffix() {
                tested |= opcode.is(Flags::TEST);
                apply_suffix(instruction, suffix).ok_or_else(|| errors::misplaced_suffix(opcode.name(), suffix))?;
            } else if self.accept("[precise") {
                self.precise(instruction)?;
            } else if self.next_is("(") {
                self.group(instruction)?;
            } else if opcode.is(Flags::TEST) && !tested {
                return Err(errors::missing_suffix(opcode.name(), "`_z` or `_nz`"));
            } else {
                return Ok(());
            }
        }
    }

    fn precise(&mut self, instruction: &mut Instruction) -> Result<()> {
        let mut lanes = Mask::ALL;
        if self.accept("(") {
            lanes = self.lane_set();
            self.require(")")?;
        }
        instruction.set_precise(lanes);
        self.require("]")
    }

    /// Lanes in order, with or without blanks between them. There may be none.
    pub(super) fn lane_set(&mut self) -> Mask {
        let named = (0..4).zip(["x", "y", "z", "w"]).filter(|(_, name)| self.accept(name));
        named.fold(Mask::NONE, |mask, (lane, _)| mask | Mask::lane(lane))
    }

    /// Texel offsets, a dimension or return types: the first item tells which.
    fn group(&mut self, instruction: &mut Instruction) -> Result<()> {
        let (name, mut inside) = (instruction.opcode.name(), *self);
        inside.require("(")?;
        if inside.peek().is_some_and(|byte| byte.is_ascii_digit() || byte == b'-') {
            if !instruction.opcode.is(Flags::OFFSETS) {
                return Err(errors::misplaced_suffix(name, "_aoffimmi"));
            }
            instruction.set_offsets(self.array(["(", ")"], Self::texel_offset)?);
        } else if instruction.opcode.row().position(Role::Resource).is_none() {
            return Err(errors::misplaced_suffix(name, "_indexable"));
        } else if let Some(dimension) = variant_named(Dimension::ALL, Dimension::name, inside.word("").unwrap_or("")) {
            *self = inside;
            let stride = if self.accept(",") { self.assigned("stride")? } else { 0 };
            if stride > MAX_STRIDE {
                return Err(self.out_of_range(&stride.to_string(), "the 12 bits of a stride"));
            }
            instruction.set_dimension(dimension, stride);
            self.require(")")?;
        } else {
            instruction.set_return_types(self.return_types()?);
        }
        Ok(())
    }

    fn texel_offset(&mut self) -> Result<i8> {
        match self.number()? {
            offset @ -8..=7 => Ok(offset),
            offset => Err(self.out_of_range(&offset.to_string(), "a texel offset, which is from -8 to 7")),
        }
    }

    /// `name=number`.
    pub(super) fn assigned(&mut self, name: &str) -> Result<u32> {
        self.require(name)?;
        self.numbered("=")
    }

    pub(super) fn return_types(&mut self) -> Result<[ReturnType; 4]> {
        self.array(["(", ")"], |text| text.variant("dimension or return type", ReturnType::ALL, ReturnType::name))
    }
}

/// `None` if the opcode does not take this suffix.
fn apply_suffix(instruction: &mut Instruction, suffix: &str) -> Option<()> {
    let opcode = instruction.opcode;
    let is = |name| suffix.eq_ignore_ascii_case(name);
    match opcode {
        // FXC prints `_sat` for the bit of `_ugroup`.
        Opcode::Sync if is("_sat") => instruction.set_saturate(),
        Opcode::Sync => instruction.set_sync_flags(value_of(&SYNC_SUFFIXES, suffix)?),
        _ if is("_sat") && opcode.is(Flags::SAT) => instruction.set_saturate(),
        _ if is("_nz") && opcode.is(Flags::TEST) => instruction.set_tests_nonzero(),
        _ if is("_z") && opcode.is(Flags::TEST) => {}
        // These only announce the groups in parentheses.
        _ if is("_aoffimmi") && opcode.is(Flags::OFFSETS) => {}
        _ if is("_indexable") && opcode.row().position(Role::Resource).is_some() => {}
        Opcode::ResInfo => instruction.set_info_type(variant_named(InfoType::ALL, InfoType::name, suffix)?),
        Opcode::SampleInfo if is(InfoType::Uint.name()) => instruction.set_info_type(InfoType::Uint),
        _ => return None,
    }
    Some(())
}

fn usage(opcode: Opcode, slot: Slot) -> Usage {
    match slot.role {
        Role::Destination => Usage::Written,
        Role::Source | Role::Scalar | Role::Vector => {
            let floats = slot.ty == Type::Float && Literals::of(opcode) == Literals::Float;
            Usage::Read(if floats { Integers::Floats } else { Integers::Bits })
        }
        Role::Resource => Usage::Swizzled,
        Role::Memory => Usage::Stored,
        Role::Sampler | Role::Label | Role::Stream | Role::Interface => Usage::Named,
    }
}
