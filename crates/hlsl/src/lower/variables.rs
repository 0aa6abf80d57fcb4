//! Where variables live: in registers, in indexable temporaries and tables, or in groupshared memory.

use dxshade_base::d3d::Stage;
use dxshade_ir::{self as ir, Lane, Reg, Storage as Memory, VariableId};

use super::place::{Access, Place, Root};
use super::{Lowerer, messages};
use crate::diagnostics::Result;
use crate::layout::{Packing, ROW};
use crate::program::{Storage, Variable};
use crate::syntax::Modifiers;
use crate::types::{Contents, Type};

const GROUPSHARED_BYTES: u32 = 32768;

fn rows(ty: Type) -> u32 {
    Packing::Registers.size(ty).div_ceil(ROW)
}

/// The narrowest element that holds any row of a type.
fn row_type(ty: Type) -> ir::Type {
    let mut words = 1;
    let mut all_floats = true;
    ty.innermost().for_each_leaf(&mut |leaf| {
        if let Type::Numeric(leaf) = leaf {
            words = words.max(leaf.stored_lanes() * (leaf.scalar.bytes() / 4) as u8);
            all_floats &= leaf.scalar.lowered() == ir::Scalar::F32;
        }
    });
    if all_floats { ir::Scalar::F32 } else { ir::Scalar::I32 }.times(words.min(4))
}

impl<'a> Lowerer<'a, '_> {
    /// Where a variable lives now.
    #[inline]
    pub(super) fn home(&mut self, variable: &'a Variable<'a>) -> Result<Place<'a>> {
        match (self.homes.get(&variable.number), variable.storage) {
            (Some(home), _) => Ok(*home),
            (None, Storage::Uniform(_) | Storage::Buffer { .. }) => Ok(uniform_place(variable, self.uniforms.packing)),
            // A constant expression is evaluated outside any function.
            (None, _) => self.nested(|this| this.declare(variable)),
        }
    }

    /// Gives a variable a new home, with nothing in it.
    pub(super) fn allocate(&mut self, variable: &'a Variable<'a>) -> Result<Place<'a>> {
        let ty = variable.ty;
        self.spend(rows(ty) as usize)?;
        let root = if self.in_memory.contains(&variable.number) {
            Root::Array(self.new_array(variable.name, Memory::Local, ty, Vec::new())?)
        } else {
            Root::Registers { first: self.b.new_registers(rows(ty)), whole: ty, owner: Some(variable) }
        };
        let is_precise = variable.modifiers.contains(Modifiers::PRECISE);
        if is_precise && ty.contents().contains(Contents::MINIMUM_PRECISION) {
            return Err(messages::precise_minimum_precision(variable.at, variable.name));
        }
        let home = Place { is_precise, ..Place::new(root, ty) };
        self.homes.insert(variable.number, home);
        Ok(home)
    }

    /// Gives a variable a new home that holds the value from `start` on the stack, and takes that off.
    pub(super) fn define(&mut self, variable: &'a Variable<'a>, start: usize) -> Result<Place<'a>> {
        let home = self.allocate(variable)?;
        self.write(&home, start)?;
        self.stack.truncate(start);
        Ok(home)
    }

    /// Carries out a declaration.
    pub(super) fn declare(&mut self, variable: &'a Variable<'a>) -> Result<Place<'a>> {
        let start = self.stack.len();
        self.locate(variable.at);
        if matches!(variable.storage, Storage::GroupShared) && self.stage() == Stage::Compute {
            return self.declare_groupshared(variable);
        }
        let home = self.allocate(variable)?;
        match (variable.storage, variable.initializer.get()) {
            (Storage::Uniform(_), _) => self.read(&uniform_place(variable, self.uniforms.packing))?,
            (_, Some(value)) => self.expression(value)?,
            (Storage::Local, None) => return Ok(home),
            (_, None) if variable.ty.has_objects() => return Ok(home),
            (_, None) => self.push_zeros(variable.ty),
        }
        self.write(&home, start)?;
        self.stack.truncate(start);
        Ok(home)
    }

    fn declare_groupshared(&mut self, variable: &'a Variable<'a>) -> Result<Place<'a>> {
        let size = Packing::Tight.size(variable.ty);
        let shared = self.b.variables.iter().filter(|other| other.storage == Memory::Groupshared);
        let total = size + shared.map(|other| other.length * 4).sum::<u32>();
        if total > GROUPSHARED_BYTES {
            self.log.warn(messages::too_much_groupshared(variable.at, total));
        }
        let stride = if let Type::Array(_) = variable.ty { Packing::Tight.size(variable.ty.innermost()) } else { 0 };
        let threads = self.b.interface.state.thread_group.iter().product();
        if !self.settings.profile.at_least(5, 0) && (stride == 0 || variable.ty.element_count() != threads) {
            return Err(messages::groupshared_not_per_thread(variable.at, variable.name, threads));
        }
        let name = self.b.interface_mut().add_name(variable.name);
        let memory =
            ir::Variable { name, stride, ..ir::Variable::new(Memory::Groupshared, ir::Type::I32, (size / 4).max(1)) };
        let id = self.b.module.add_variable(memory);
        let handle = self.b.shared_handle(self.located(id)?);
        let home = Place::new(Root::Words { handle, stride }, variable.ty);
        self.homes.insert(variable.number, home);
        Ok(home)
    }

    pub(super) fn new_temporary(&mut self, ty: Type<'a>) -> Place<'a> {
        Place::new(Root::Registers { first: self.b.new_registers(rows(ty)), whole: ty, owner: None }, ty)
    }

    /// Moves the value from `start` on the stack to registers of its own.
    pub(super) fn temporary(&mut self, ty: Type<'a>, start: usize) -> Result<Place<'a>> {
        let place = self.new_temporary(ty);
        self.write(&place, start)?;
        self.stack.truncate(start);
        Ok(place)
    }

    fn new_array(&mut self, name: &str, storage: Memory, ty: Type, contents: Vec<u32>) -> Result<VariableId> {
        let name = self.b.interface_mut().add_name(name);
        let id = self.b.module.add_variable(ir::Variable {
            name,
            contents,
            ..ir::Variable::new(storage, row_type(ty), rows(ty))
        });
        self.located(id)
    }

    /// A place in memory that stands for one whose row is chosen at run time. Constants become a table. For any other
    /// variable, lowering will start over; until then an empty array stands in.
    #[inline(never)]
    pub(super) fn addressable(&mut self, place: &Place<'a>, access: Access) -> Result<Place<'a>> {
        let is_written = access == Access::Write;
        if place.ty.has_objects() {
            return Err(if is_written {
                messages::not_addressable(self.at())
            } else {
                messages::object_index(self.at())
            });
        }
        let (whole, owner) = match place.root {
            Root::Registers { first, whole, owner } => {
                if !is_written && let Some(table) = self.table(first, whole, owner)? {
                    return Ok(Place { root: Root::Array(table), ..*place });
                }
                (whole, owner)
            }
            Root::Ports { owner, .. } => (owner.ty, Some(owner)),
            _ => return Ok(*place),
        };
        // FXC indexes only a variable that is an array itself. In a loop it may find a way round, by unrolling.
        if is_written && !whole.is_array() && self.exits.first_in_loop.is_none() {
            return Err(messages::not_addressable(self.at()));
        }
        self.indexed_writes += usize::from(is_written);
        let root = Root::Array(self.new_array("", Memory::Local, whole, Vec::new())?);
        match owner.filter(|_| !whole.has_objects()) {
            Some(owner) if self.in_memory.contains(&owner.number) => {}
            Some(owner) => self.in_memory.push(owner.number),
            None if is_written => return Err(messages::not_addressable(self.at())),
            None => self.copy_numbers(place.root, root, whole)?,
        }
        Ok(Place { root, ..*place })
    }

    /// Copies what cannot live in memory, to be read there once.
    fn copy_numbers(&mut self, from: Root<'a>, to: Root<'a>, ty: Type<'a>) -> Result<()> {
        self.spend(ty.components() as usize)?;
        self.for_each_leaf(&Place::new(from, ty), &mut |this, leaf| {
            let start = this.stack.len();
            if leaf.ty.numeric().is_some() {
                this.read(leaf)?;
                this.write(&Place { root: to, ..*leaf }, start)?;
            }
            this.stack.truncate(start);
            Ok(())
        })
    }

    /// The table that holds what these registers do, if that is constant.
    fn table(&mut self, first: Reg, ty: Type<'a>, owner: Option<&'a Variable<'a>>) -> Result<Option<VariableId>> {
        if let Some(&(_, known)) = self.tables.iter().rfind(|&&(register, _)| register == first) {
            return Ok(Some(known));
        }
        self.spend(rows(ty) as usize)?;
        let Some(contents) = self.constant_words(first, ty) else { return Ok(None) };
        let is_same = |table: &ir::Variable| {
            table.storage == Memory::Table && table.element == row_type(ty) && table.contents == contents
        };
        let known = self.b.variables.enumerate().find(|(_, table)| is_same(table)).map(|(id, _)| id);
        let id = match known {
            Some(id) => id,
            None => self.new_array(owner.map_or("", |owner| owner.name), Memory::Table, ty, contents)?,
        };
        if owner.is_some_and(|owner| !owner.is_written.get()) {
            self.tables.push((first, id));
        }
        Ok(Some(id))
    }

    /// The rows of a table, if the registers from `first` on hold some constants and nothing else.
    fn constant_words(&self, first: Reg, ty: Type) -> Option<Vec<u32>> {
        let mut words = Vec::new();
        let width = usize::from(row_type(ty).lanes);
        let mut has_constants = false;
        for row in 0..rows(ty) {
            // A lane also sets the next word, for the sake of doubles, so the last needs one to spare.
            let mut entry = [0; 5];
            for (position, lane) in self.b.lanes_of(Reg(first.0 + row)).into_iter().enumerate() {
                if lane == Lane::UNDEFINED {
                    continue;
                }
                let bits = self.b.lane_bits(lane)?;
                let is_true = self.b.ty(lane.value()).scalar == ir::Scalar::Bool && bits != 0;
                entry[position] = if is_true { u32::MAX } else { bits as u32 };
                entry[position + 1] = (bits >> 32) as u32;
                has_constants = true;
            }
            words.extend(&entry[..width]);
        }
        has_constants.then_some(words)
    }
}

pub(super) fn uniform_place<'a>(variable: &'a Variable<'a>, packing: Packing) -> Place<'a> {
    Place::new(Root::Uniform { variable, slot: ir::Value::NONE, packing }, variable.ty)
}
