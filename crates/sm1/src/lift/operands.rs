//! Reading sources and writing destinations, with their swizzles, modifiers, indices and predicates.

use dxshade_base::{Mask, Result};
use dxshade_ir::{Lane, Op, Reg, Scalar, Value};

use super::Lifting;
use super::program::SMALL_FILE;
use crate::errors;
use crate::instruction::{Destination, Index, Instruction, Modifier, ResultModifiers, Source};
use crate::register::{File, Register};
use crate::version::profiles::ONLY_PS_13;

pub(super) const ADDRESS_SLOT: usize = 52;
pub(super) const PREDICATE_SLOT: usize = 53;
pub(super) const SLOT_COUNT: usize = 54;

/// `v#`, `t#`, then `vPos` and `vFace`.
pub(super) const INPUT_COUNT: usize = SMALL_FILE + 8 + 2;

/// The number of a register that can be written, among those of all files. Files that no profile has together overlap.
#[inline]
pub(super) fn slot(register: Register) -> Option<usize> {
    let (first, count) = match register.file {
        File::Temp => (0, 32),
        File::Texture => (32, 4),
        File::Output => (36, 16),
        File::Rasterizer | File::Target => (36, 4),
        File::ColorVarying | File::Depth => (40, 2),
        File::TexcoordVarying => (42, 8),
        File::Address => (ADDRESS_SLOT, 1),
        File::Predicate => (PREDICATE_SLOT, 1),
        _ => return None,
    };
    (register.number < count).then_some(first + usize::from(register.number))
}

/// A write that waits for the instruction that is co-issued with its own.
#[derive(Clone, Copy)]
pub(super) struct Write {
    reg: Reg,
    mask: Mask,
    lanes: [Lane; 4],
}

impl Lifting<'_> {
    #[inline]
    pub(super) fn reg(&self, slot: usize) -> Reg {
        Reg(self.first_reg.0 + slot as u32)
    }

    /// What an input register holds. For `t#`, that is the stage's coordinates.
    #[inline]
    pub(super) fn input_mut(&mut self, register: Register) -> &mut [Lane; 4] {
        let first = match register.file {
            File::Input => 0,
            File::Texture => SMALL_FILE,
            _ => INPUT_COUNT - 2,
        };
        &mut self.inputs[first + usize::from(register.number)]
    }

    /// The positions in `mask` of a float source, as one value.
    pub(super) fn read(&mut self, source: &Source, mask: Mask) -> Result<Value> {
        let lanes = self.unswizzled(source)?;
        let value = self.b.gather_swizzled(&lanes, source.swizzle, mask, Scalar::F32);
        if source.modifier == Modifier::None { Ok(value) } else { self.modify(source, value, swizzle(lanes, source)) }
    }

    /// The operand of a scalar instruction. Its swizzle should repeat one lane; where it does not, the last counts.
    pub(super) fn read_scalar(&mut self, source: &Source) -> Result<Value> {
        self.read(source, Mask::lane(3))
    }

    /// All four positions of a float source.
    pub(super) fn read_lanes(&mut self, source: &Source) -> Result<[Lane; 4]> {
        if source.modifier == Modifier::None {
            self.unswizzled(source).map(|lanes| swizzle(lanes, source))
        } else {
            Ok(self.read(source, Mask::ALL)?.lanes())
        }
    }

    /// The positions in `mask` of a predicate, or a boolean constant.
    pub(super) fn read_condition(&mut self, source: &Source, mask: Mask) -> Result<Value> {
        let value = match source.register.file {
            File::BoolConstant => self.bool_constant(source.register.number),
            File::Predicate => {
                let lanes = swizzle(self.b.lanes_of(self.reg(PREDICATE_SLOT)), source);
                self.b.gather_masked(lanes, mask, Scalar::Bool)
            }
            _ => return Err(errors::wrong_register(source.register, "be a condition")),
        };
        Ok(if source.modifier == Modifier::Not { self.b.op(Op::Not, [value]) } else { value })
    }

    #[inline(always)]
    fn unswizzled(&mut self, source: &Source) -> Result<[Lane; 4]> {
        match source.register.file {
            File::Temp => Ok(self.b.lanes_of(self.reg(source.register.number.into()))),
            File::Constant if source.index.is_none() => Ok(self.float_constant(source.register.number)),
            _ => self.other_register(source),
        }
    }

    #[inline(never)]
    fn other_register(&mut self, source: &Source) -> Result<[Lane; 4]> {
        let register = source.register;
        Ok(match (register.file, source.index) {
            (File::Constant, Some(index)) => {
                let row = self.indexed_number(register, index)?;
                self.indexed_constant(row).lanes()
            }
            (File::Input, Some(index)) => self.indexed_input(register, index)?,
            (File::Texture, _) if self.version.is(ONLY_PS_13) => self.b.lanes_of(self.reg(slot(register).unwrap_or(0))),
            (File::Input | File::Texture | File::Misc, _) => *self.input_mut(register),
            _ => return Err(errors::wrong_register(register, "be read as numbers")),
        })
    }

    #[inline(never)]
    fn modify(&mut self, source: &Source, value: Value, lanes: [Lane; 4]) -> Result<Value> {
        use Modifier::*;
        let b = &mut *self.b;
        let modified = match source.modifier {
            None => value,
            Negate => return Ok(b.op(Op::FNeg, [value])),
            Abs | NegateAbs => b.op(Op::FAbs, [value]),
            Bias | NegateBias => b.op_float(Op::FSub, value, 0.5),
            Double | NegateDouble => b.op_float(Op::FMul, value, 2.0),
            Sign | NegateSign => {
                let doubled = b.op_float(Op::FMul, value, 2.0);
                b.op_float(Op::FSub, doubled, 1.0)
            }
            Complement => {
                let one = b.float(b.ty(value), 1.0);
                b.op(Op::FSub, [one, value])
            }
            DivideZ => self.quotient_or_one(value, lanes[2]),
            DivideW => self.quotient_or_one(value, lanes[3]),
            Not => return Err(errors::wrong_register(source.register, "take `!`")),
        };
        let is_negated = matches!(source.modifier, NegateAbs | NegateBias | NegateDouble | NegateSign);
        Ok(if is_negated { self.b.op(Op::FNeg, [modified]) } else { modified })
    }

    /// The division of ps_1_x, which gives 1 where the divisor is 0.
    pub(super) fn quotient_or_one(&mut self, dividend: Value, divisor: Lane) -> Value {
        let b = &mut *self.b;
        let divisor = b.gather(&[divisor; 4][..b.ty(dividend).lanes.into()], Scalar::F32);
        let quotient = b.op(Op::FDiv, [dividend, divisor]);
        let one = b.float(b.ty(dividend), 1.0);
        let is_zero = b.op_float(Op::FEq, divisor, 0.0);
        b.select(is_zero, one, quotient)
    }

    /// The number of the register that an indexed operand names.
    fn indexed_number(&mut self, base: Register, index: Index) -> Result<Value> {
        let offset = match index.register {
            Register::ADDRESS => self.b.read(self.reg(ADDRESS_SLOT), Mask::lane(index.swizzle.lane(0)), Scalar::I32),
            Register::LOOP_COUNTER => self.loop_counter().ok_or_else(|| errors::outside_loop("`aL`"))?,
            _ => return Err(errors::bad_index(self.version, index)),
        };
        Ok(self.b.op_int(Op::IAdd, offset, base.number.into()))
    }

    // There are few inputs and outputs, and drivers unroll the loops that index them. So an index selects among
    // values, which keeps these registers out of memory.

    fn indexed_input(&mut self, base: Register, index: Index) -> Result<[Lane; 4]> {
        let number = self.indexed_number(base, index)?;
        let mut chosen = self.b.zero(Scalar::F32.times(4));
        for register in self.declared(File::Input) {
            let lanes = *self.input_mut(register);
            let is_it = self.b.op_int(Op::IEq, number, register.number.into());
            let value = self.b.gather(&lanes, Scalar::F32);
            chosen = self.b.select(is_it, value, chosen);
        }
        Ok(chosen.lanes())
    }

    fn write_indexed(
        &mut self,
        to: &Destination,
        index: Index,
        lanes: [Lane; 4],
        predicate: Option<Value>,
    ) -> Result<()> {
        let number = self.indexed_number(to.register, index)?;
        for register in self.declared(File::Output) {
            let is_it = self.b.op_int(Op::IEq, number, register.number.into());
            let mut condition = self.b.splat(is_it, to.mask.count());
            if let Some(predicate) = predicate {
                condition = self.b.op(Op::And, [condition, predicate]);
            }
            let reg = self.reg(slot(register).unwrap_or(0));
            let lanes = self.where_true(condition, reg, to.mask, lanes, Scalar::F32);
            self.b.write_lanes(reg, to.mask, lanes);
        }
        Ok(())
    }

    /// The registers of a file that are in a signature.
    fn declared(&self, file: File) -> impl Iterator<Item = Register> + use<> {
        let in_file = self.ports.iter().filter(|port| port.register.file == file);
        let numbers = in_file.fold(0u32, |numbers, port| numbers | 1 << port.register.number);
        (0..SMALL_FILE as u16)
            .filter(move |number| numbers >> number & 1 != 0)
            .map(move |number| Register::new(file, number))
    }

    /// Writes a float result that has a lane for each in the mask, or one for all.
    #[inline]
    pub(super) fn write(&mut self, instruction: &Instruction, mut value: Value) -> Result<()> {
        let to = &instruction.destination;
        if to.shift != 0 {
            value = self.b.op_float(Op::FMul, value, 2f64.powi(to.shift.into()));
        }
        if to.modifiers.contains(ResultModifiers::SATURATE) {
            value = self.b.op(Op::Saturate, [value]);
        }
        let lanes = if self.b.ty(value).lanes == 1 { [value.lane(0); 4] } else { value.spread(to.mask) };
        self.write_unmodified(instruction, lanes, Scalar::F32)
    }

    /// Writes a float result that is given for all four positions.
    pub(super) fn write_lanes(&mut self, instruction: &Instruction, lanes: [Lane; 4]) -> Result<()> {
        let to = &instruction.destination;
        if to.shift == 0 && !to.modifiers.contains(ResultModifiers::SATURATE) {
            return self.write_unmodified(instruction, lanes, Scalar::F32);
        }
        let value = self.b.gather_masked(lanes, to.mask, Scalar::F32);
        self.write(instruction, value)
    }

    #[inline(always)]
    pub(super) fn write_unmodified(
        &mut self,
        instruction: &Instruction,
        lanes: [Lane; 4],
        scalar: Scalar,
    ) -> Result<()> {
        let to = &instruction.destination;
        if to.register.file == File::Temp
            && scalar == Scalar::F32
            && instruction.predicate.is_none()
            && !self.can_coissue
        {
            self.b.write_lanes(self.reg(to.register.number.into()), to.mask, lanes);
            return Ok(());
        }
        self.write_other(instruction, lanes, scalar)
    }

    fn write_other(&mut self, instruction: &Instruction, mut lanes: [Lane; 4], scalar: Scalar) -> Result<()> {
        let to = &instruction.destination;
        let holds = match to.register.file {
            File::Address => Some(Scalar::I32),
            File::Predicate => Some(Scalar::Bool),
            File::Texture if !self.version.is(ONLY_PS_13) => None,
            _ => Some(Scalar::F32),
        };
        let slot = slot(to.register).filter(|_| holds == Some(scalar));
        let predicate = instruction.predicate.map(|predicate| self.read_condition(&predicate, to.mask)).transpose()?;
        if let Some(index) = to.index.filter(|_| to.register.file == File::Output && scalar == Scalar::F32) {
            return self.write_indexed(to, index, lanes, predicate);
        }
        let reg = self.reg(slot.ok_or_else(|| errors::wrong_register(to.register, "take this result"))?);
        if let Some(predicate) = predicate {
            lanes = self.where_true(predicate, reg, to.mask, lanes, scalar);
        }
        self.finish_write();
        self.waiting = Some(Write { reg, mask: to.mask, lanes });
        Ok(())
    }

    /// Makes the last write visible.
    #[inline]
    pub(super) fn finish_write(&mut self) {
        if let Some(Write { reg, mask, lanes }) = self.waiting.take() {
            self.b.write_lanes(reg, mask, lanes);
        }
    }

    /// `lanes` where the condition holds, and elsewhere what the register holds now.
    fn where_true(&mut self, condition: Value, reg: Reg, mask: Mask, lanes: [Lane; 4], scalar: Scalar) -> [Lane; 4] {
        let new = self.b.gather_masked(lanes, mask, scalar);
        let old = self.b.read(reg, mask, scalar);
        self.b.select(condition, new, old).spread(mask)
    }
}

#[inline]
pub(super) fn swizzle(lanes: [Lane; 4], source: &Source) -> [Lane; 4] {
    source.swizzle.pick(Mask::ALL, &lanes)
}
