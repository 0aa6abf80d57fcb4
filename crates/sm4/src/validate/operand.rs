//! Whether an operand fits its place in the opcode's row, and is within what was declared.

use dxshade_base::d3d::MinPrecision;
use dxshade_base::{Mask, Result};

use super::declaration::Resource;
use super::registers::{Access, Register, access};
use super::{Validator, ensure, errors};
use crate::opcode::V5_1;
use crate::{GlobalFlags, Instruction, Kind, Opcode, Operand, Role, Selection, Slot, Type};

impl Validator<'_> {
    /// `lanes` are those of the register that the instruction is certain to read or write.
    pub(super) fn operand(&self, instruction: &Instruction, position: usize, lanes: Mask) -> Result<()> {
        let operand = &instruction[position];
        let slot = instruction.opcode.row().operands[position];
        require_kind(operand, slot)?;
        self.shape(operand)?;
        require_selection(operand, slot)?;
        require_modifiers(operand, slot, instruction.opcode)?;
        self.precision(operand)?;
        self.register(operand, lanes)
    }

    /// An operand inside an index.
    pub(super) fn index(&self, operand: &Operand) -> Result<()> {
        let register = Register::of(operand);
        ensure(access(register.kind) == Access::Temporary, || errors::wrong_kind(register, "an index"))?;
        ensure(matches!(operand.selection(), Selection::Lane(_)), || errors::wrong_lanes(register, "one lane"))?;
        ensure(!operand.has_modifier(), || errors::wrong_modifier(register, "a sign"))?;
        self.shape(operand)?;
        self.register(operand, operand.mask())
    }

    pub(super) fn precision(&self, operand: &Operand) -> Result<()> {
        if operand.precision() != MinPrecision::Full {
            self.require_flag("minimum precision", GlobalFlags::MINIMUM_PRECISION)?;
        }
        if operand.non_uniform() { self.require_model("a non-uniform index", V5_1) } else { Ok(()) }
    }

    fn register(&self, operand: &Operand, lanes: Mask) -> Result<()> {
        let register = Register::of(operand);
        let has_lanes = |declared: Mask| {
            ensure((lanes & !declared).is_empty(), || errors::undeclared_lanes(register, lanes & !declared))
        };
        let undeclared = || errors::undeclared(register);
        match register.kind {
            Kind::Temp => {
                require_constant(operand, 0)?;
                ensure(Some(register.number) < self.registers.temps, undeclared)
            }
            Kind::IndexableTemp => {
                let &(length, width) = self.registers.arrays.get(&register.number).ok_or_else(undeclared)?;
                require_constant(operand, 0)?;
                require_below(operand, 1, length)?;
                has_lanes(Mask::first(width))
            }
            Kind::ImmediateConstantBuffer => {
                require_below(operand, 0, self.declared.immediate_rows.ok_or_else(undeclared)?)
            }
            Kind::This => ensure(self.declared.has_interfaces, undeclared),
            Kind::Label => require_constant(operand, 0),
            kind if matches!(access(kind), Access::Input | Access::Output) => {
                if operand.dimensions() == 2 {
                    require_below(operand, 0, self.vertices(kind).unwrap_or(u32::MAX))?;
                }
                if operand.dimensions().checked_sub(1).and_then(|last| operand.relative(last)).is_none() {
                    return has_lanes(self.registers.lanes(register).ok_or_else(undeclared)?);
                }
                let in_range =
                    self.registers.indexable(register) || register.number == 0 && self.registers.has_index_range(kind);
                ensure(in_range, || errors::not_indexable(register))
            }
            // The resources of a class instance are found at run time, and have no declarations.
            Kind::ConstantBuffer | Kind::Resource | Kind::Sampler
                if self.declared.has_interfaces && operand.relative(0).is_some() =>
            {
                Ok(())
            }
            kind if kind.is_numbered() => self.resource(operand),
            _ => Ok(()),
        }
    }

    fn resource(&self, operand: &Operand) -> Result<()> {
        require_constant(operand, 0)?;
        let register = Register::of(operand);
        let (range, resource) = self.look_up(register)?;
        if self.program.has_ranges() && register.kind.class().is_some() && operand.relative(1).is_none() {
            let index = operand.values[1];
            // FXC lets a constant index pass the end of its range.
            ensure(index >= range.first, || errors::past_the_end(register, index))?;
        }
        let (length, is_dynamic) = match resource {
            // No rows means that the size is not stated.
            Resource::ConstantBuffer { rows: 0, dynamically_indexed } => (u32::MAX, dynamically_indexed),
            Resource::ConstantBuffer { rows, dynamically_indexed } => (rows, dynamically_indexed),
            Resource::Interface { length, dynamically_indexed, .. } => (length, dynamically_indexed),
            _ => return Ok(()),
        };
        let last = operand.dimensions() - 1;
        if !is_dynamic && !self.program.has_ranges() {
            require_constant(operand, last)?;
        }
        require_below(operand, last, length)
    }
}

fn require_constant(operand: &Operand, dimension: usize) -> Result<()> {
    ensure(operand.relative(dimension).is_none(), || errors::not_indexable(Register::of(operand)))
}

/// The constant part of a relative index may be anything, even negative.
fn require_below(operand: &Operand, dimension: usize, count: u32) -> Result<()> {
    let index = operand.values[dimension];
    let fits = operand.relative(dimension).is_some() || index < count;
    ensure(fits, || errors::past_the_end(Register::of(operand), index))
}

fn require_kind(operand: &Operand, slot: Slot) -> Result<()> {
    let kind = operand.kind();
    let (fits, role) = match slot.role {
        Role::Destination => {
            (matches!(access(kind), Access::Temporary | Access::Output) || kind == Kind::Null, "written")
        }
        Role::Source | Role::Scalar | Role::Vector if kind.is_immediate() => {
            ((kind == Kind::Immediate64) == (slot.ty == Type::Double), "of this size here")
        }
        Role::Source | Role::Scalar | Role::Vector => {
            (matches!(access(kind), Access::Temporary | Access::Input | Access::Constant), "read as a value")
        }
        Role::Resource => (matches!(kind, Kind::Resource | Kind::Uav | Kind::Shared | Kind::Rasterizer), "a resource"),
        Role::Memory => (matches!(kind, Kind::Uav | Kind::Shared), "stored to"),
        Role::Sampler => (kind == Kind::Sampler, "a sampler"),
        Role::Label => (matches!(kind, Kind::Label | Kind::FunctionBody), "a label"),
        Role::Stream => (kind == Kind::Stream, "a stream"),
        Role::Interface => (kind == Kind::Interface, "an interface"),
    };
    ensure(fits, || errors::wrong_kind(Register::of(operand), role))
}

fn require_selection(operand: &Operand, slot: Slot) -> Result<()> {
    let is_pair = |low: u8, high: u8| low.is_multiple_of(2) && high == low + 1;
    let (kind, is_double) = (operand.kind(), slot.ty == Type::Double);
    let (fits, wanted) = match (slot.role, operand.selection()) {
        (Role::Destination, Selection::Mask(mask)) if is_double => {
            (matches!(mask.bits(), 0b0011 | 0b1100 | 0b1111), "the mask xy, zw or xyzw")
        }
        (Role::Destination, Selection::Mask(mask)) => (!mask.is_empty(), "a mask"),
        (Role::Destination, Selection::None | Selection::Scalar) => (!kind.is_numbered(), "a mask"),
        (Role::Destination, _) => (false, "a mask"),
        (Role::Scalar, Selection::Mask(_) | Selection::Swizzle(_)) => (false, "one lane"),
        (Role::Source | Role::Scalar | Role::Vector, _) if kind.is_immediate() => (true, ""),
        (Role::Source, _) if is_double => {
            let lane = |position| operand.swizzle().lane(position);
            (is_pair(lane(0), lane(1)) && is_pair(lane(2), lane(3)), "a swizzle of the pairs xy and zw")
        }
        (Role::Source | Role::Scalar | Role::Vector | Role::Resource, selection) => match selection {
            Selection::None | Selection::Scalar => (!kind.is_numbered(), "a swizzle"),
            _ => (!matches!(selection, Selection::Mask(_)), "a swizzle"),
        },
        _ => (true, ""),
    };
    ensure(fits, || errors::wrong_lanes(Register::of(operand), wanted))
}

fn require_modifiers(operand: &Operand, slot: Slot, opcode: Opcode) -> Result<()> {
    let is_value = matches!(slot.role, Role::Source | Role::Scalar | Role::Vector);
    let is_moved = matches!(opcode, Opcode::Mov | Opcode::MovC) && slot.ty == Type::Bits;
    let is_float = is_value && (is_moved || matches!(slot.ty, Type::Float | Type::Double));
    let is_number = is_float || is_value && matches!(slot.ty, Type::Int | Type::Uint);
    let register = Register::of(operand);
    ensure(is_float || !operand.absolute(), || errors::wrong_modifier(register, "an absolute value"))?;
    ensure(is_number || !operand.negate(), || errors::wrong_modifier(register, "a negation"))
}
