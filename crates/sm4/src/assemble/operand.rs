//! Operands from text. The text leaves out how lanes are encoded, so the operand's role decides, as it does in FXC.

use dxshade_base::d3d::MinPrecision;
use dxshade_base::{Mask, Result, Swizzle};

use super::errors;
use super::literal::Integers;
use super::scanner::{Scanner, variant_named};
use crate::{Instruction, Kind, Nested, Operand, Selection};

/// Where an operand stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    Declared,
    Written,
    /// A value that is read.
    Read(Integers),
    /// A view whose swizzle orders the result.
    Swizzled,
    /// A sampler, label, stream or interface.
    Named,
    /// Memory that is written: with a mask by a store, and without by an atomic operation.
    Stored,
}

impl Scanner<'_> {
    /// `instruction` gets any operands inside its indices.
    pub(super) fn operand(&mut self, usage: Usage, instruction: &mut Instruction) -> Result<Operand> {
        let (negate, absolute) = (self.accept("-"), self.accept("|"));
        let name = self.token("an operand", |byte| byte.is_ascii_alphabetic())?;
        let mut operand = match variant_named(Kind::ALL, Kind::name, name) {
            None => return Err(self.unknown("register", name)),
            // Older versions of FXC call a label `l0`.
            Some(Kind::Immediate32) if usage == Usage::Named => self.register(Kind::Label, usage, instruction)?,
            Some(kind) if kind.is_immediate() => match usage {
                Usage::Read(integers) => self.immediate(kind, integers)?,
                Usage::Written => return Err(errors::immediate_destination()),
                _ => return Err(errors::expected("a register", "an immediate")),
            },
            Some(kind) => self.register(kind, usage, instruction)?,
        };
        while self.accept("{") {
            operand = self.annotation(operand)?;
        }
        if absolute {
            self.require("|")?;
        }
        Ok(operand.with_negate(negate).with_absolute(absolute))
    }

    /// `nonuniform }`, `min16f }` or `min16f as def32 }`. What follows `as` is only a remark.
    fn annotation(&mut self, operand: Operand) -> Result<Operand> {
        let operand = if self.accept("nonuniform") {
            operand.with_non_uniform(true)
        } else {
            let precision = self.precision()?;
            if self.accept("as") {
                self.precision()?;
            }
            operand.with_precision(precision)
        };
        self.require("}").map(|()| operand)
    }

    /// Only a signature has the precisions after `Uint16`.
    fn precision(&mut self) -> Result<MinPrecision> {
        let look_up = |word: &str| variant_named(MinPrecision::ALL, MinPrecision::name, word);
        self.named("precision", |word| look_up(word).filter(|&precision| precision <= MinPrecision::Uint16))
    }

    fn immediate(&mut self, kind: Kind, integers: Integers) -> Result<Operand> {
        let (mut values, mut count) = ([0; 4], 0);
        self.list("(", ")", |text| {
            let bits = if kind == Kind::Immediate32 { text.literal(integers)?.into() } else { text.double_literal()? };
            values[count % 4] = bits;
            count += 1;
            Ok(())
        })?;
        match (kind, count) {
            (Kind::Immediate32, 1) => Ok(Operand::scalar(values[0] as u32)),
            (Kind::Immediate32, 4) => Ok(Operand::vector(values.map(|bits| bits as u32))),
            (Kind::Immediate32, _) => Err(errors::immediate_count(count, 4)),
            (_, 1) => Ok(Operand::doubles([values[0]; 2]).select(Selection::Scalar)),
            (_, 2) => Ok(Operand::doubles([values[0], values[1]])),
            (_, _) => Err(errors::immediate_count(count, 2)),
        }
    }

    fn register(&mut self, kind: Kind, usage: Usage, instruction: &mut Instruction) -> Result<Operand> {
        let mut indices = [0; 3];
        let mut relative = [None; 3];
        let mut count = 0;
        if self.rest().starts_with(|letter: char| letter.is_ascii_digit()) {
            (indices[0], count) = (self.number()?, 1);
        }
        // The last brackets after an interface hold the call site, which is no index.
        while self.next_is("[") && !(kind == Kind::Interface && count == 2) {
            if count == 3 {
                return Err(errors::too_many_indices());
            }
            (indices[count], relative[count]) = self.index(usage, instruction)?;
            count += 1;
        }
        if count == 0 && kind.is_numbered() {
            return Err(self.expected(&format!("the number of the register `{kind}`")));
        }
        let selection = if self.accept_adjacent(".") { self.lanes(usage)? } else { implied_lanes(kind, usage) };
        let mut operand = Operand::register(kind, &indices[..count]).select(selection);
        for (dimension, nested) in relative.into_iter().enumerate() {
            if let Some(nested) = nested {
                operand = operand.with_relative(dimension, nested);
            }
        }
        Ok(operand)
    }

    /// `[3]`, `[r0.x]`, `[r0.x + 3]`, `[r0.x - 3]` or `[3 + r0.x]`.
    fn index(&mut self, usage: Usage, instruction: &mut Instruction) -> Result<(u32, Option<Nested>)> {
        let mut constant = 0_u32;
        let mut nested = None;
        let mut is_subtracted = false;
        self.require("[")?;
        loop {
            self.peek();
            if self.rest().trim_start_matches('-').starts_with(|letter: char| letter.is_ascii_digit()) {
                let term = self.number::<i64>()?;
                if term.unsigned_abs() > u32::MAX.into() {
                    return Err(self.out_of_range(&term.to_string(), "32 bits"));
                }
                constant = constant.wrapping_add(if is_subtracted { -term } else { term } as u32);
            } else if nested.is_none() && !is_subtracted && usage != Usage::Declared {
                // Reserved first, since the instruction's room is what bounds this recursion.
                let place = instruction.reserve_nested()?;
                instruction.operands[usize::from(place.0.get())] =
                    self.operand(Usage::Read(Integers::Bits), instruction)?;
                nested = Some(place);
            } else {
                return Err(self.expected("a number"));
            }
            is_subtracted = self.accept("-");
            if !is_subtracted && !self.accept("+") {
                return self.require("]").map(|()| (constant, nested));
            }
        }
    }

    /// The letters after the dot.
    fn lanes(&mut self, usage: Usage) -> Result<Selection> {
        let letters = self.adjacent(|byte| byte.is_ascii_alphanumeric());
        let lane = |letter| b"xyzwrgba".iter().position(|&name| name == letter).map(|lane| lane as u8 % 4);
        let lanes: Option<Vec<u8>> = letters.bytes().map(|letter| lane(letter.to_ascii_lowercase())).collect();
        let lanes = lanes.filter(|lanes| lanes.len() <= 4).ok_or_else(|| self.unknown("swizzle or mask", letters))?;
        if matches!(usage, Usage::Declared | Usage::Written | Usage::Stored) {
            if !lanes.is_sorted_by(|earlier, later| earlier < later) {
                return Err(errors::bad_mask(letters));
            }
            return Ok(Selection::Mask(lanes.iter().fold(Mask::NONE, |mask, &lane| mask | Mask::lane(lane))));
        }
        match lanes[..] {
            [] => Err(self.expected("a swizzle")),
            [lane] => Ok(Selection::Lane(lane)),
            // As in Direct3D 9, a short swizzle repeats its last lane.
            [.., last] => {
                let widened = std::array::from_fn(|position| lanes.get(position).copied().unwrap_or(last));
                Ok(Selection::Swizzle(Swizzle::new(widened)))
            }
        }
    }
}

/// The lanes of a register without a dot. FXC is not consistent about which registers have one lane and which none.
fn implied_lanes(kind: Kind, usage: Usage) -> Selection {
    use Kind::*;
    match (kind, usage) {
        (Depth | DepthGreaterEqual | DepthLessEqual | StencilRef | InputCoverage | InnerCoverage, _) => {
            Selection::Scalar
        }
        (PrimitiveId | OutputControlPointId | OutputCoverage, Usage::Read(_) | Usage::Written) => Selection::Scalar,
        (GsInstanceId | ThreadIndexInGroup | JoinInstanceId, Usage::Read(_)) => Selection::Lane(0),
        (PrimitiveId | OutputControlPointId | OutputCoverage | Null, _)
        | (GsInstanceId | ThreadIndexInGroup | ForkInstanceId | JoinInstanceId, _)
        | (_, Usage::Named | Usage::Stored) => Selection::None,
        (_, Usage::Declared | Usage::Written) => Selection::Mask(Mask::ALL),
        (_, Usage::Read(_) | Usage::Swizzled) => Selection::Swizzle(Swizzle::IDENTITY),
    }
}
