//! Reading sources and writing destinations.

use dxshade_base::d3d::MinPrecision;
use dxshade_base::{Mask, Result, Swizzle};
use dxshade_ir::{Lane, Op, Reg, ResourceId, Scalar, Value};

use super::{Lift, errors};
use crate::{Flags, Instruction, Kind, Operand};

pub(super) fn is_relaxed(operand: &Operand) -> bool {
    matches!(operand.precision(), MinPrecision::Float16 | MinPrecision::Float10)
}

impl Lift<'_> {
    #[inline]
    pub(super) fn temp(&self, operand: &Operand) -> Result<Reg> {
        let number = operand.values[0];
        self.temp_or_input(false, number).ok_or_else(|| errors::undeclared(Kind::Temp, number))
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
        let constant = operand.values[dimension].wrapping_sub(base);
        let Some(nested) = operand.relative(dimension) else { return Ok(self.b.u32(constant)) };
        self.scalar(instruction, &instruction[nested], Scalar::I32)
            .map(|relative| self.b.op_int(Op::IAdd, relative, constant.into()))
    }

    #[inline]
    pub(super) fn index(&mut self, instruction: &Instruction, operand: &Operand, dimension: usize) -> Result<Value> {
        self.index_from(instruction, operand, dimension, 0)
    }

    /// What each position of the swizzle reads, before modifiers. Only those in `positions` are meaningful.
    pub(super) fn lanes(&mut self, instruction: &Instruction, operand: &Operand, positions: Mask) -> Result<[Lane; 4]> {
        let register = self.register(instruction, operand, positions)?;
        let swizzle = operand.swizzle();
        Ok(swizzle.pick(Mask::ALL, &register))
    }

    /// The lanes of an operand's register. Only those that `positions` read are meaningful.
    #[inline(always)]
    fn register(&mut self, instruction: &Instruction, operand: &Operand, positions: Mask) -> Result<[Lane; 4]> {
        match (self.held_in(operand), operand.kind()) {
            (Some(reg), _) => Ok(self.b.lanes_of(reg)),
            (None, Kind::ConstantBuffer) => self.constant_row(instruction, operand).map(Value::lanes),
            (None, _) => self.other_register(instruction, operand, operand.swizzle().reads(positions)),
        }
    }

    /// The builder's register for one that takes no instruction to read.
    #[inline(always)]
    fn held_in(&self, operand: &Operand) -> Option<Reg> {
        match operand.kind() {
            Kind::Temp => self.temp_or_input(false, operand.values[0]),
            Kind::Input if !operand.is_relative() => self.temp_or_input(true, operand.values[0]),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn temp_or_input(&self, is_input: bool, number: u32) -> Option<Reg> {
        let (first, count) = if is_input { (self.inputs, self.input_count) } else { (self.temps, self.declared.temps) };
        (number < count).then(|| Reg(first.0 + number))
    }

    /// The lanes in `needed`. They have no type until they are read.
    #[inline]
    pub(super) fn immediate_lanes(&mut self, bits: [u32; 4], needed: Mask) -> [Lane; 4] {
        let mut lanes = [Lane::UNDEFINED; 4];
        needed.lanes().map(usize::from).for_each(|lane| lanes[lane] = self.b.u32(bits[lane]).lane(0));
        lanes
    }

    #[inline(always)]
    pub(super) fn immediate(&mut self, bits: [u32; 4], mask: Mask, scalar: Scalar) -> Value {
        self.b.constant(scalar.times(mask.count()), Swizzle::IDENTITY.pick(mask, &bits).map(u64::from))
    }

    #[inline(always)]
    fn constant_row(&mut self, instruction: &Instruction, operand: &Operand) -> Result<Value> {
        let buffer = self.handle(instruction, operand)?;
        let row = self.index(instruction, operand, 1 + usize::from(self.program.has_ranges()))?;
        Ok(self.b.load_constant(buffer, row))
    }

    #[inline(never)]
    fn other_register(&mut self, instruction: &Instruction, operand: &Operand, needed: Mask) -> Result<[Lane; 4]> {
        let value = match operand.kind() {
            Kind::Immediate32 | Kind::Immediate64 => return Ok(self.immediate_lanes(operand.values, needed)),
            Kind::Temp => return Err(errors::undeclared(Kind::Temp, operand.values[0])),
            Kind::IndexableTemp => {
                let array = *self.declared.arrays.get(Kind::IndexableTemp, operand.values[0])?;
                let index = self.index(instruction, operand, 1)?;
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
                self.b.class_instance_row(0, slot, false)
            }
            _ => return self.input_lanes(instruction, operand, needed, Op::Input, Value::NONE),
        };
        Ok(self.b.padded_lanes(value))
    }

    /// The positions in `mask` as one value. For doubles, `mask` has two positions for each.
    pub(super) fn source(
        &mut self,
        instruction: &Instruction,
        operand: &Operand,
        mask: Mask,
        scalar: Scalar,
    ) -> Result<Value> {
        let value = match self.held_in(operand) {
            _ if scalar == Scalar::F64 => self.doubles(instruction, operand, mask)?,
            Some(reg) => self.b.read_swizzled(reg, operand.swizzle(), mask, scalar),
            None if operand.kind() == Kind::Immediate32 && scalar != Scalar::Bool => {
                self.immediate(operand.swizzle().pick(Mask::ALL, &operand.values), mask, scalar)
            }
            None => self.loaded_source(instruction, operand, mask, scalar)?,
        };
        Ok(if operand.has_modifier() { self.modify(value, operand.absolute(), operand.negate()) } else { value })
    }

    #[inline(never)]
    fn loaded_source(
        &mut self,
        instruction: &Instruction,
        operand: &Operand,
        mask: Mask,
        scalar: Scalar,
    ) -> Result<Value> {
        let register = self.register(instruction, operand, mask)?;
        Ok(self.b.gather_swizzled(&register, operand.swizzle(), mask, scalar))
    }

    #[cold]
    fn doubles(&mut self, instruction: &Instruction, operand: &Operand, mask: Mask) -> Result<Value> {
        let words = self.lanes(instruction, operand, mask)?;
        let words = self.b.gather_masked(words, mask, Scalar::I32);
        Ok(self.b.bitcast(words, Scalar::F64.times(mask.count() / 2)))
    }

    #[inline(never)]
    pub(super) fn modify(&mut self, mut value: Value, absolute: bool, negate: bool) -> Value {
        let scalar = self.b.ty(value).scalar;
        if absolute && scalar.is_float() {
            value = self.b.op(Op::FAbs, [value]);
        }
        match scalar {
            Scalar::Bool => value,
            _ if !negate => value,
            _ => self.b.op(if scalar.is_float() { Op::FNeg } else { Op::INeg }, [value]),
        }
    }

    /// The first position of a source.
    #[inline(always)]
    pub(super) fn scalar(&mut self, instruction: &Instruction, operand: &Operand, scalar: Scalar) -> Result<Value> {
        match self.held_in(operand).filter(|_| !operand.has_modifier()) {
            Some(reg) => Ok(self.b.read_swizzled(reg, operand.swizzle(), Mask::X, scalar)),
            None if operand.kind() == Kind::Immediate32 && scalar == Scalar::I32 && !operand.has_modifier() => {
                Ok(self.b.u32(operand.values[usize::from(operand.swizzle().lane(0))]))
            }
            None => self.source(instruction, operand, Mask::X, scalar),
        }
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
    #[inline(always)]
    pub(super) fn handle(&mut self, instruction: &Instruction, operand: &Operand) -> Result<Value> {
        if operand.kind() == Kind::Shared {
            return Ok(self.b.shared_handle(*self.declared.shared.get(Kind::Shared, operand.values[0])?));
        }
        let id = self.declared.resource(&mut self.b.module.interface, instruction, operand)?;
        match self.handles.get(id.0 as usize) {
            Some(&handle) if handle.is_some() => Ok(handle),
            _ => self.handle_in_range(instruction, operand, id),
        }
    }

    fn handle_in_range(&mut self, instruction: &Instruction, operand: &Operand, id: ResourceId) -> Result<Value> {
        let first = self.b.interface.resources[id].register;
        let index = self.index_from(instruction, operand, usize::from(self.program.has_ranges()), first)?;
        Ok(self.b.handle(id, index, operand.non_uniform()))
    }

    /// Writes a value that has one lane for each of the destination's, or one double for each two.
    #[inline(always)]
    pub(super) fn write(&mut self, instruction: &Instruction, destination: &Operand, value: Value) -> Result<()> {
        if destination.kind() != Kind::Temp || instruction.saturate() || instruction.opcode.is(Flags::DOUBLES) {
            return self.convert_and_write(instruction, destination, value);
        }
        self.temp(destination).map(|reg| self.b.write(reg, destination.mask(), value))
    }

    fn convert_and_write(&mut self, instruction: &Instruction, destination: &Operand, mut value: Value) -> Result<()> {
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
        let lanes = swizzle.pick(Mask::ALL, &result);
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
            let index = self.index(instruction, destination, 1)?;
            let value = self.b.gather_masked(lanes, mask, Scalar::I32);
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
