//! Selects accesses to inputs, outputs and constants, which are the machine's [`Fixed`] registers.

use dxshade_base::Mask;
use dxshade_base::d3d::SystemValue;
use dxshade_ir::{ElementId, Op as Ir, Value};
use dxshade_machine::{File as Held, Fixed, Lanes, Operation, Source, Traits};

use super::logic::Sign;
use super::selection::{Context, operation};
use super::signature::Port;
use crate::opcode::Opcode;
use crate::register::{File, Register};

// The files of fixed registers, by what their index is.

/// An element of the interface.
pub(super) const PORT: u8 = 0;
/// A `c` register.
pub(super) const CONSTANT: u8 = 1;
/// An `s` register.
pub(super) const SAMPLER: u8 = 2;
/// A variable that is a table. A second index is its row.
const TABLE: u8 = 3;
/// A `b` register.
pub(super) const BOOLEAN: u8 = 4;
/// An `i` register. Testing it stands for the test that ends a counted loop.
pub(super) const COUNT: u8 = 5;

/// The `detail` of a [`COUNT`] whose indices are the count itself, the counter's start and its step.
pub(super) const KNOWN_COUNT: u8 = 1;
/// The `detail` of a constant to whose number `aL` is added.
pub(super) const BY_LOOP_COUNTER: u8 = 1;

pub(super) fn fixed(file: u8, index: u32) -> Fixed {
    Fixed { file, indices: [index, 0, 0], ..Fixed::default() }
}

impl Context<'_, '_> {
    pub(super) fn load_constant(&mut self) -> Lanes {
        let buffer = self.module.resource(self.inst.operand(0));
        let (first, rows) = buffer.map_or((0, 0), |buffer| (buffer.register, buffer.size.div_ceil(16)));
        self.indexed(fixed(CONSTANT, first), 0, self.inst.operand(1), rows)
    }

    pub(super) fn load_table(&mut self) -> Lanes {
        let id = self.inst.variable();
        let row = self.indexed(fixed(TABLE, id.0), 1, self.inst.operand(0), self.module.variables[id].length);
        row.only(Mask::first(self.inst.ty.lanes))
    }

    /// One of so many rows: a register, with `index` added to one of its dimensions.
    fn indexed(&mut self, mut register: Fixed, dimension: usize, index: Value, rows: u32) -> Lanes {
        let (varying, known) = self.split_index(index);
        // Optimising can reveal a constant index that is out of range, and it need not name any register.
        if !varying.is_some() && known >= rows {
            return Lanes::splat(Source::immediate(0), Mask::ALL);
        }
        register.indices[dimension] = register.indices[dimension].wrapping_add(known);
        if self.selection.is_loop_counter(varying, self.value) {
            register.detail = BY_LOOP_COUNTER;
        } else if varying.is_some() {
            register.relative[0] = self.machine.in_temp(self.machine.lanes(varying)[0]);
        }
        self.machine.fixed(register)
    }

    /// An index as what varies, if anything does, and a constant that is added.
    fn split_index(&self, index: Value) -> (Value, u32) {
        let sum = &self.module[index];
        if let Some(known) = self.module.as_u32(index) {
            (Value::NONE, known)
        } else if sum.op == Ir::IAdd
            && let Some(addend) = self.module.as_u32(sum.operand(1))
            && addend < self.profile.constants
        {
            (sum.operand(0), addend)
        } else {
            (index, 0)
        }
    }

    pub(super) fn input(&mut self) -> Lanes {
        let element = self.inst.element();
        let lanes = self.machine.fixed(fixed(PORT, element.0)).only(Mask::first(self.inst.ty.lanes));
        match self.selection.ports[element].register {
            Register::FACE => self.has_sign(lanes, Sign::NotNegative),
            _ => lanes,
        }
    }

    pub(super) fn output(&mut self) -> Lanes {
        let id = self.inst.element();
        let element = &self.module.interface.elements[id];
        let Port { register, is_scalar, .. } = self.selection.ports[id];
        let needs_all_lanes =
            matches!((element.system_value, element.index), (SystemValue::Position, 0) | (SystemValue::Target, _));
        let value = self.machine.lanes(self.inst.operand(0));
        let lanes = if needs_all_lanes {
            value.or(Lanes::splat(Source::immediate(0), Mask::ALL))
        } else {
            value.only(Mask::new(element.used.bits() >> element.mask.lowest()))
        };
        if is_scalar {
            self.move_to_output(id, Lanes::splat(lanes[0], Mask::ALL));
        } else if register.file == File::Target && !self.profile.is_model_3() {
            let lanes = if is_in_place(lanes) || lanes.is_immediate() { lanes } else { self.copy_in_place(lanes) };
            self.move_to_output(id, lanes);
        } else {
            self.machine.output(fixed(PORT, id.0), lanes);
        }
        Lanes::NONE
    }

    /// For an output that must be written whole, by a `mov` of its own. The `control` of that is the element.
    fn move_to_output(&mut self, id: ElementId, lanes: Lanes) {
        self.machine.write(Operation { control: id.0, ..operation(Opcode::Mov, Traits::empty()) }, &[lanes]);
    }

    /// Coordinates as a texture read of ps_2_0 needs them: in a `t` register or a temporary, in place.
    pub(super) fn coordinates_in_place(&mut self, lanes: Lanes) -> Lanes {
        if is_in_place(lanes) && self.is_texcoord(lanes.first()) { lanes } else { self.copy_in_place(lanes) }
    }

    fn is_texcoord(&self, source: Source) -> bool {
        let register = self.machine.register(source);
        register.file == PORT && self.selection.ports[ElementId(register.indices[0])].register.file == File::Texture
    }

    /// A copy that an operand can name with no swizzle and no modifier.
    fn copy_in_place(&mut self, lanes: Lanes) -> Lanes {
        // Several textures are often read at one place. The profiles that come here have no branches.
        if let Some((copied, copy)) = self.selection.placed
            && copied == lanes
            && lanes.first().file != Held::Temp
        {
            return copy;
        }
        let copy = self.machine.pinned(lanes);
        self.selection.placed = Some((lanes, copy));
        copy
    }
}

/// Whether the lanes are those of a fixed register, with no swizzle and no modifier.
fn is_in_place(lanes: Lanes) -> bool {
    let first = lanes.first().unmodified();
    first.file == Held::Fixed && lanes.mask().lanes().all(|lane| lanes[lane] == Source { lane, ..first })
}
