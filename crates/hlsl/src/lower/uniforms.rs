//! Which buffer each uniform is in, and where.

use dxshade_base::d3d::RegisterClass;
use dxshade_ir::Value;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::parameters::is_uniform;
use super::resources::Origin;
use super::{Lowerer, messages};
use crate::diagnostics::{At, Result};
use crate::layout::{Packing, ROW, lane_in_row};
use crate::program::{Program, Reservation, Storage, Variable};
use crate::types::{Contents, Type};

#[derive(Default)]
pub(super) struct Uniforms<'a> {
    /// `$Globals`, `$Params`, and then those of the source in its order.
    pub buffers: Vec<UniformBuffer<'a>>,
    /// By variable.
    positions: FxHashMap<u32, Position>,
    /// The variables that hold objects, in the order in which those get registers.
    pub holders: Vec<&'a Variable<'a>>,
    /// See [`Program::defined_constants`].
    pub defined_constants: Vec<u32>,
    /// With [`Packing::Registers`], as in Direct3D 9, each variable is a buffer of its own.
    pub packing: Packing,
}

#[derive(Default)]
pub(super) struct UniformBuffer<'a> {
    pub name: &'a str,
    pub at: At,
    pub is_texture: bool,
    pub reservations: &'a [Reservation],
    /// The `ConstantBuffer<T>` or array of them that this is.
    pub variable: Option<&'a Variable<'a>>,
    pub members: SmallVec<[Member<'a>; 1]>,
    /// What the next member's `starts_row` will be.
    is_row_closed: bool,
}

pub(super) struct Member<'a> {
    pub variable: &'a Variable<'a>,
    pub offset: u32,
    pub size: u32,
    /// The source chose its offset.
    pub is_placed: bool,
    /// It follows a structure or an array that holds no numbers, but starts a row all the same.
    starts_row: bool,
    /// It is read in a way that the rows of the code's reads do not show.
    pub is_indexed: bool,
}

/// A uniform's buffer, and its index among the members of that.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub buffer: usize,
    member: usize,
}

const GLOBALS: usize = 0;
const PARAMETERS: usize = 1;
const FIRST_DECLARED: usize = 2;

/// A higher `c` register does not place a variable.
const REGISTER_LIMIT: u32 = 1 << 16;
/// Offsets grow no further. A buffer this large is refused if it is used.
const OFFSET_LIMIT: u32 = 1 << 30;

impl<'a> Uniforms<'a> {
    /// `parameters` are those of the entry point.
    pub(super) fn new(program: &Program<'a>, parameters: &[&'a Variable<'a>], packing: Packing) -> Self {
        let named = |name| UniformBuffer { name, ..UniformBuffer::default() };
        let mut this = Self { packing, ..Self::default() };
        this.positions.reserve(program.globals.len());
        let own_buffers = if packing == Packing::Registers { program.globals.len() } else { 0 };
        this.buffers.reserve(FIRST_DECLARED + program.buffers.len() + own_buffers);
        this.buffers.extend([named("$Globals"), named("$Params")]);
        this.defined_constants.clone_from(&program.defined_constants);
        this.buffers.extend(program.buffers.iter().map(|buffer| UniformBuffer {
            at: buffer.at,
            is_texture: buffer.is_texture,
            reservations: buffer.reservations,
            ..named(buffer.name)
        }));
        for &variable in &program.globals {
            match variable.storage {
                Storage::Uniform(None) => this.add(GLOBALS, variable),
                Storage::Uniform(Some(buffer)) => {
                    this.add(FIRST_DECLARED + program.buffers.partition_point(|it| it.at < buffer.at), variable)
                }
                Storage::Buffer { is_texture } => {
                    let at = variable.at;
                    let reservations = variable.labels.reservations;
                    this.buffers.push(UniformBuffer {
                        at,
                        is_texture,
                        reservations,
                        variable: Some(variable),
                        ..named(variable.name)
                    });
                    this.add(this.buffers.len() - 1, variable);
                }
                _ => {}
            }
        }
        for &parameter in parameters {
            if is_uniform(parameter) {
                this.add(PARAMETERS, parameter);
            } else if parameter.ty.contents().contains(Contents::OBJECTS) {
                this.holders.push(parameter);
            }
        }
        this.buffers.iter_mut().for_each(UniformBuffer::lay_out);
        this
    }

    pub(super) fn position(&self, variable: &Variable) -> Option<Position> {
        self.positions.get(&variable.number).copied()
    }

    pub(super) fn member(&self, position: Position) -> &Member<'a> {
        &self.buffers[position.buffer].members[position.member]
    }

    pub(super) fn member_mut(&mut self, position: Position) -> &mut Member<'a> {
        &mut self.buffers[position.buffer].members[position.member]
    }

    /// The uniform that each resource is, where each has a buffer of its own.
    pub(super) fn variables_of(&self, origins: &[Origin]) -> Vec<Option<&'a Variable<'a>>> {
        let variable = |origin: &Origin| match *origin {
            Origin::Buffer(number) => Some(self.buffers[number].members[0].variable),
            _ => None,
        };
        origins.iter().map(variable).collect()
    }

    fn add(&mut self, buffer: usize, variable: &'a Variable<'a>) {
        let contents = variable.ty.contents();
        if contents.contains(Contents::OBJECTS) {
            self.holders.push(variable);
        }
        if contents.contains(Contents::NUMBERS) && self.packing == Packing::Registers {
            self.add_own_buffer(variable);
        } else if contents.contains(Contents::NUMBERS) {
            self.add_member(buffer, variable);
        } else if matches!(variable.ty, Type::Array(_) | Type::Struct(_)) && !contents.contains(Contents::INTERFACES) {
            self.buffers[buffer].is_row_closed = true;
        }
    }

    fn add_own_buffer(&mut self, variable: &'a Variable<'a>) {
        let Variable { name, at, ty, .. } = *variable;
        let size = self.packing.size(ty);
        let member = Member { variable, offset: 0, size, is_placed: true, starts_row: false, is_indexed: false };
        self.positions.insert(variable.number, Position { buffer: self.buffers.len(), member: 0 });
        self.buffers.push(UniformBuffer { name, at, members: [member].into(), ..Default::default() });
    }

    fn add_member(&mut self, buffer: usize, variable: &'a Variable<'a>) {
        // Outside `$Globals`, a `c` register places nothing.
        let register = variable.labels.reservations.iter().rfind(|it| it.letter == b'c' && it.index < REGISTER_LIMIT);
        let chosen = variable.labels.pack_offset.or(register.filter(|_| buffer == GLOBALS).map(|it| it.index * ROW));
        let UniformBuffer { members, is_row_closed, .. } = &mut self.buffers[buffer];
        self.positions.insert(variable.number, Position { buffer, member: members.len() });
        members.push(Member {
            variable,
            offset: chosen.unwrap_or(0),
            size: Packing::Rows.size(variable.member_type()),
            is_placed: chosen.is_some(),
            starts_row: std::mem::take(is_row_closed),
            is_indexed: false,
        });
    }
}

impl UniformBuffer<'_> {
    /// What the source does not place follows all that it does.
    fn lay_out(&mut self) {
        let placed = self.members.iter().filter(|member| member.is_placed);
        let mut end = placed.map(|member| member.offset + member.size).max().unwrap_or(0);
        let mut previous = None;
        for member in self.members.iter_mut().filter(|member| !member.is_placed) {
            let free = if member.starts_row { end.next_multiple_of(ROW) } else { end };
            let ty = member.variable.ty;
            member.offset = Packing::Rows.place_after(previous.replace(ty), free, ty);
            end = (member.offset + member.size).min(OFFSET_LIMIT);
        }
    }

    pub(super) fn size(&self) -> u32 {
        self.members.iter().map(|member| member.offset + member.size).max().unwrap_or(0).next_multiple_of(ROW)
    }

    pub(super) fn class(&self) -> RegisterClass {
        if self.is_texture { RegisterClass::Srv } else { RegisterClass::Cbv }
    }
}

impl<'a> Lowerer<'a, '_> {
    /// Row `index + row` of a uniform, with the uniform's first lane where it would be if it began a row.
    pub(super) fn load_uniform_row(
        &mut self,
        variable: &'a Variable<'a>,
        slot: Value,
        index: Value,
        row: u32,
    ) -> Result<Value> {
        let position = self.uniforms.position(variable).ok_or_else(|| messages::read_only(self.at()))?;
        let class = self.uniforms.buffers[position.buffer].class();
        let member = self.uniforms.member_mut(position);
        member.is_indexed |= index.is_some() || class == RegisterClass::Srv;
        let offset = member.offset;
        let id = self.buffer_resource(position.buffer)?;
        let handle = self.handle_in_range(id, slot);
        let row = self.add_constant(index, offset / ROW + row);
        let whole = match class {
            RegisterClass::Srv => self.b.load_texel(handle, row, Value::NONE, Value::NONE),
            _ => self.b.load_constant(handle, row),
        };
        let first = lane_in_row(offset);
        Ok(if first == 0 { whole } else { self.b.compose(&whole.lanes()[first.into()..]) })
    }
}
