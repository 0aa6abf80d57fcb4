//! Reading sources and writing destinations.

use dxshade_base::d3d::MinPrecision;
use dxshade_base::{Mask, Result};
use dxshade_ir::options::Register;
use dxshade_ir::{Lane, Op, Reg, Role, Scalar, Value};

use super::{Lift, errors};
use crate::{Instruction, Kind, Operand};

pub(super) fn is_relaxed(operand: &Operand) -> bool {
    matches!(operand.precision(), MinPrecision::Float16 | MinPrecision::Float10)
}

impl Lift<'_> {
    #[inline]
    pub(super) fn temp(&self, operand: &Operand) -> Result<Reg> {
        let number = operand.values[0];
        if number < self.declared.temps {
            Ok(Reg(self.temps.0 + number))
        } else {
            Err(errors::undeclared(Kind::Temp, number))
        }
    }

    /// One of an operand's indices, less `base`.
    #[inline]
    pub(super) fn index_from(
        &mut self,
        instruction: &Instruction,
        operand: &Operand,
        dimension: usize,
        base: u32,
    ) -> Result<Value> {
        let constant = self.b.u32(operand.values[dimension].wrapping_sub(base));
        let Some(nested) = operand.relative(dimension) else { return Ok(constant) };
        let relative = self.scalar(instruction, &instruction[nested], Scalar::I32)?;
        Ok(self.b.op(Op::IAdd, [relative, constant]))
    }

    #[inline]
    pub(super) fn index(&mut self, instruction: &Instruction, operand: &Operand, dimension: usize) -> Result<Value> {
        self.index_from(instruction, operand, dimension, 0)
    }

    /// What each position of the swizzle reads, before modifiers. Only those in `positions` are meaningful.
    #[inline]
    pub(super) fn lanes(&mut self, instruction: &Instruction, operand: &Operand, positions: Mask) -> Result<[Lane; 4]> {
        let swizzle = operand.swizzle();
        let register = match operand.kind() {
            Kind::Temp => self.b.lanes_of(self.temp(operand)?),
            _ => self.register_lanes(instruction, operand, swizzle.reads(positions))?,
        };
        Ok([0, 1, 2, 3].map(|position| register[usize::from(swizzle.lane(position))]))
    }

    /// The lanes of any register but a temporary. Only those in `needed` are meaningful.
    fn register_lanes(&mut self, instruction: &Instruction, operand: &Operand, needed: Mask) -> Result<[Lane; 4]> {
        let value = match operand.kind() {
            Kind::ConstantBuffer => {
                let buffer = self.handle(instruction, operand)?;
                let row = self.index(instruction, operand, 1 + usize::from(self.program.has_ranges()))?;
                self.b.load_constant(buffer, row)
            }
            Kind::Immediate32 | Kind::Immediate64 => {
                let mut lanes = [Lane::UNDEFINED; 4];
                needed.lanes().map(usize::from).for_each(|lane| lanes[lane] = self.b.u32(operand.values[lane]).lane(0));
                return Ok(lanes);
            }
            Kind::IndexableTemp => {
                let (array, index) = (
                    *self.declared.arrays.get(Kind::IndexableTemp, operand.values[0])?,
                    self.index(instruction, operand, 1)?,
                );
                self.b.load(array, index)
            }
            Kind::ImmediateConstantBuffer => {
                let table = self
                    .declared
                    .immediate_constants
                    .ok_or_else(|| errors::missing_declaration("dcl_immediateConstantBuffer"))?;
                let index = self.index(instruction, operand, 0)?;
                self.b.load(table, index)
            }
            Kind::This => {
                let slot = self.index(instruction, operand, 0)?;
                self.class_instance(slot, 0)
            }
            _ => return self.input_lanes(instruction, operand, needed, Op::Input, Value::NONE),
        };
        Ok(self.b.padded_lanes(value))
    }

    /// One of the two rows that the runtime gives for an interface slot.
    pub(super) fn class_instance(&mut self, slot: Value, row: u64) -> Value {
        let buffer = self.b.added_buffer(Role::ClassInstances, Register::default());
        let (buffer, first) = (self.b.handle(buffer, Value::NONE, false), self.b.op_int(Op::IMul, slot, 2));
        let row = self.b.op_int(Op::IAdd, first, row);
        self.b.load_constant(buffer, row)
    }

    /// The positions in `mask` as one value. For doubles, `mask` has two positions for each.
    #[inline]
    pub(super) fn source(
        &mut self,
        instruction: &Instruction,
        operand: &Operand,
        mask: Mask,
        scalar: Scalar,
    ) -> Result<Value> {
        let value = match (operand.kind(), scalar) {
            (Kind::Immediate32, Scalar::F32 | Scalar::I32) => self.immediate(operand, mask, scalar),
            (_, Scalar::F64) => {
                let words = self.lanes(instruction, operand, mask)?;
                let words = self.b.gather_masked(words, mask, Scalar::I32);
                self.b.bitcast(words, Scalar::F64.times(mask.count() / 2))
            }
            _ => {
                let lanes = self.lanes(instruction, operand, mask)?;
                self.b.gather_masked(lanes, mask, scalar)
            }
        };
        Ok(if operand.has_modifier() { self.modify(value, operand) } else { value })
    }

    fn immediate(&mut self, operand: &Operand, mask: Mask, scalar: Scalar) -> Value {
        let (swizzle, mut bits) = (operand.swizzle(), [0; 4]);
        for (bits, position) in bits.iter_mut().zip(mask.lanes()) {
            *bits = operand.values[usize::from(swizzle.lane(position))].into();
        }
        self.b.constant(scalar.times(mask.count()), bits)
    }

    fn modify(&mut self, mut value: Value, operand: &Operand) -> Value {
        let scalar = self.b.ty(value).scalar;
        if operand.absolute() && scalar.is_float() {
            value = self.b.op(Op::FAbs, [value]);
        }
        match scalar {
            Scalar::Bool => value,
            _ if !operand.negate() => value,
            _ => self.b.op(if scalar.is_float() { Op::FNeg } else { Op::INeg }, [value]),
        }
    }

    /// The first position of a source.
    pub(super) fn scalar(&mut self, instruction: &Instruction, operand: &Operand, scalar: Scalar) -> Result<Value> {
        self.vector(instruction, operand, 1, scalar)
    }

    /// The first `count` positions of a source.
    pub(super) fn vector(
        &mut self,
        instruction: &Instruction,
        operand: &Operand,
        count: u8,
        scalar: Scalar,
    ) -> Result<Value> {
        self.source(instruction, operand, Mask::first(count), scalar)
    }

    /// Whether the first operand passes the instruction's `_z` or `_nz`.
    pub(super) fn condition(&mut self, instruction: &Instruction) -> Result<Value> {
        let nonzero = self.scalar(instruction, &instruction[0], Scalar::Bool)?;
        Ok(if instruction.tests_nonzero() { nonzero } else { self.b.op(Op::Not, [nonzero]) })
    }

    /// The handle of a `t`, `u`, `s`, `cb` or `g` operand.
    #[inline]
    pub(super) fn handle(&mut self, instruction: &Instruction, operand: &Operand) -> Result<Value> {
        if operand.kind() == Kind::Shared {
            return Ok(self.b.shared_handle(*self.declared.shared.get(Kind::Shared, operand.values[0])?));
        }
        let id = self.declared.resource(&mut self.b.module.interface, instruction, operand)?;
        let range = &self.b.interface.resources[id];
        let index = match range.count {
            1 => Value::NONE,
            _ => self.index_from(instruction, operand, usize::from(self.program.has_ranges()), range.register)?,
        };
        Ok(self.b.handle(id, index, operand.non_uniform()))
    }

    /// Writes a value that has one lane for each of the destination's, or one double for each two.
    #[inline]
    pub(super) fn write(&mut self, instruction: &Instruction, destination: &Operand, mut value: Value) -> Result<()> {
        let ty = self.b.ty(value);
        if instruction.saturate() && ty.scalar.is_float() {
            value = self.b.op(Op::Saturate, [value]);
        }
        if ty.scalar == Scalar::F64 {
            value = self.b.bitcast(value, Scalar::I32.times(2 * ty.lanes));
        }
        self.write_lanes(instruction, destination, value.spread(destination.mask()))
    }

    /// Writes to the first destination what the swizzle of `resource` picks from four lanes of a result.
    pub(super) fn write_swizzled(
        &mut self,
        instruction: &Instruction,
        resource: &Operand,
        result: [Lane; 4],
    ) -> Result<()> {
        let (destination, swizzle) = (&instruction[0], resource.swizzle());
        let lanes = [0, 1, 2, 3].map(|position| result[usize::from(swizzle.lane(position))]);
        if !instruction.saturate() || destination.mask().is_empty() {
            return self.write_lanes(instruction, destination, lanes);
        }
        let value = self.b.gather_masked(lanes, destination.mask(), Scalar::F32);
        self.write(instruction, destination, value)
    }

    /// Gives each lane of the destination's mask the same lane of `lanes`.
    #[inline]
    pub(super) fn write_lanes(
        &mut self,
        instruction: &Instruction,
        destination: &Operand,
        lanes: [Lane; 4],
    ) -> Result<()> {
        match destination.kind() {
            Kind::Temp => self.b.write_lanes(self.temp(destination)?, destination.mask(), lanes),
            Kind::Null => {}
            Kind::IndexableTemp => self.store_in_array(instruction, destination, lanes)?,
            _ => self.write_output(instruction, destination, lanes)?,
        }
        Ok(())
    }

    fn store_in_array(&mut self, instruction: &Instruction, destination: &Operand, lanes: [Lane; 4]) -> Result<()> {
        let array = *self.declared.arrays.get(Kind::IndexableTemp, destination.values[0])?;
        let mask = destination.mask() & Mask::first(self.b.variables[array].element.lanes);
        if !mask.is_empty() {
            let (index, value) =
                (self.index(instruction, destination, 1)?, self.b.gather_masked(lanes, mask, Scalar::I32));
            self.b.store(array, index, mask, value);
        }
        Ok(())
    }

    /// Per position in `mask`, one of two sets of lanes, in a type that keeps the bits of both.
    pub(super) fn choose(&mut self, condition: Value, mask: Mask, choices: [[Lane; 4]; 2]) -> Value {
        let scalar =
            self.b.common_scalar(choices.iter().flat_map(|lanes| mask.lanes().map(|lane| lanes[usize::from(lane)])));
        let [if_true, if_false] = choices.map(|lanes| self.b.gather_masked(lanes, mask, scalar));
        self.b.select(condition, if_true, if_false)
    }
}
