//! Which buffer each uniform is in, and where.

use dxshade_base::d3d::{Dimension, RegisterClass, ReturnType};
use dxshade_ir::options::Register;
use dxshade_ir::{Resource, ResourceFlags, ResourceId, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::objects::Origin;
use super::{Lowerer, messages};
use crate::diagnostics::{At, Result};
use crate::layout::{Packing, ROW};
use crate::program::{Program, Reservation, Storage, Variable};
use crate::types::{Contents, Type};

#[derive(Default)]
pub(super) struct Uniforms<'a> {
    /// `$Globals`, `$Params`, and then those of the source in its order.
    pub buffers: Vec<UniformBuffer<'a>>,
    positions: FxHashMap<u32, (usize, usize)>,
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
    pub is_placed: bool,
    /// It follows a structure or an array that holds no numbers, but starts a row all the same.
    starts_row: bool,
    /// It is read in a way that the rows of the code's reads do not show.
    pub is_indexed: bool,
}

const GLOBALS: usize = 0;
const PARAMETERS: usize = 1;

impl<'a> Uniforms<'a> {
    /// `parameters` are those of the entry point that are uniform or hold objects.
    pub(super) fn new(
        program: &Program<'a>,
        parameters: &[&'a Variable<'a>],
        is_uniform: impl Fn(&Variable) -> bool,
        packing: Packing,
    ) -> Self {
        let named = |name| UniformBuffer { name, at: At::default(), ..UniformBuffer::default() };
        let mut this = Self { packing, ..Self::default() };
        this.positions.reserve(program.globals.len());
        this.buffers
            .reserve(2 + program.buffers.len() + if packing == Packing::Registers { program.globals.len() } else { 0 });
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
                    this.add(2 + program.buffers.partition_point(|it| it.at < buffer.at), variable)
                }
                Storage::Buffer { is_texture } => {
                    let (at, reservations) = (variable.at, variable.labels.reservations);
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

    /// A uniform's buffer, and its index among the members.
    pub(super) fn position(&self, variable: &Variable) -> Option<(usize, usize)> {
        self.positions.get(&variable.number).copied()
    }

    /// The uniform that each resource is, where each has a buffer of its own.
    pub(super) fn behind(&self, origins: &[Origin]) -> Vec<Option<&'a Variable<'a>>> {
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
            let member = Member {
                variable,
                offset: 0,
                size: self.packing.size(variable.ty),
                is_placed: true,
                starts_row: false,
                is_indexed: false,
            };
            self.positions.insert(variable.number, (self.buffers.len(), 0));
            self.buffers.push(UniformBuffer {
                name: variable.name,
                at: variable.at,
                members: [member].into(),
                ..Default::default()
            });
        } else if contents.contains(Contents::NUMBERS) {
            let register = variable.labels.reservations.iter().rfind(|it| it.letter == b'c' && it.index < 1 << 16);
            let chosen =
                variable.labels.pack_offset.or(register.filter(|_| buffer == GLOBALS).map(|it| it.index * ROW));
            let ty =
                if let Storage::Buffer { .. } = variable.storage { variable.ty.innermost().0 } else { variable.ty };
            let UniformBuffer { members, is_row_closed, .. } = &mut self.buffers[buffer];
            self.positions.insert(variable.number, (buffer, members.len()));
            let (offset, size) = (chosen.unwrap_or(0), Packing::Rows.size(ty));
            let is_placed = chosen.is_some();
            let starts_row = std::mem::take(is_row_closed);
            members.push(Member { variable, offset, size, is_placed, starts_row, is_indexed: false });
        } else if matches!(variable.ty, Type::Array(_) | Type::Struct(_)) && !contents.contains(Contents::INTERFACES) {
            self.buffers[buffer].is_row_closed = true;
        }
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
            // A buffer this large is refused if it is used.
            end = (member.offset + member.size).min(1 << 30);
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
    pub(super) fn buffer_resource(&mut self, number: usize) -> Result<ResourceId> {
        let class = self.uniforms.buffers[number].class();
        self.resource((u32::MAX, number as u32, class), Origin::Buffer(number), |this| {
            let buffer = &this.uniforms.buffers[number];
            let count = buffer.variable.map_or(Ok(1), |variable| this.range_length(variable))?;
            let resource = Resource { count, size: buffer.size(), ..Resource::new(class, Register::default()) };
            let dimension = Dimension::Buffer;
            let return_type = ReturnType::Mixed;
            let flags = ResourceFlags::TEXTURE_BUFFER;
            Ok(if buffer.is_texture { Resource { dimension, return_type, flags, ..resource } } else { resource })
        })
    }

    /// Row `index + row` of a uniform, with the uniform's first lane where it would be if it began a row.
    pub(super) fn load_uniform_row(
        &mut self,
        variable: &'a Variable<'a>,
        slot: Value,
        index: Value,
        row: u32,
    ) -> Result<Value> {
        let (number, member) = self.uniforms.position(variable).ok_or_else(|| messages::read_only(self.at()))?;
        let buffer = &mut self.uniforms.buffers[number];
        let (class, member) = (buffer.class(), &mut buffer.members[member]);
        member.is_indexed |= index.is_some() || class == RegisterClass::Srv;
        let offset = member.offset;
        let id = self.buffer_resource(number)?;
        let handle = self.handle_in_range(id, slot);
        let row = self.add_constant(index, offset / ROW + row);
        let whole = match class {
            RegisterClass::Srv => self.b.load_texel(handle, row, Value::NONE, Value::NONE),
            _ => self.b.load_constant(handle, row),
        };
        let first = (offset % ROW / 4) as u8;
        Ok(if first == 0 { whole } else { self.b.compose(&whole.lanes()[first.into()..]) })
    }
}
