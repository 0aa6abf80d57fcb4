//! The declarations of resources: their limits, and a record for the instructions.

use std::collections::{BTreeMap, BTreeSet};

use dxshade_base::Result;
use dxshade_base::d3d::{Dimension, Stage, TessDomain, TessPrimitive};

use super::registers::{Access, Register};
use super::{Validator, ensure, errors, rule, within};
use crate::opcode::{V4_1, V5_0};
use crate::summary::UAV_SLOTS;
use crate::{Declaration, GlobalFlags, Interface, Kind, Opcode, Range, SamplerMode, UavFlags, View, words};

// The limits of `d3d11.h`.
const TEMP_REGISTERS: u32 = 4096;
const CONSTANT_ROWS: u32 = 4096;
const CONSTANT_BUFFER_SLOTS: u32 = 14;
const SAMPLER_SLOTS: u32 = 16;
const RESOURCE_SLOTS: u32 = 128;
const INTERFACE_SLOTS: u32 = 253;
const STREAMS: u32 = 4;
const STRUCTURE_BYTES: u32 = 2048;
const PATCH_CONSTANT_SCALARS: u32 = 128;
const SHARED_BYTES: u32 = 32 << 10;
const SM4_SHARED_BYTES: u32 = 16 << 10;

/// What a declared register holds.
#[derive(Clone, Copy)]
pub(super) enum Resource {
    ConstantBuffer {
        rows: u32,
        dynamically_indexed: bool,
    },
    Sampler(SamplerMode),
    /// Groupshared memory too.
    View(View),
    FunctionTable {
        length: u32,
    },
    Interface {
        length: u32,
        call_sites: u32,
        dynamically_indexed: bool,
    },
    /// A stream, or a function body.
    Plain,
}

/// What holds for the whole shader.
#[derive(Default)]
pub(super) struct Declared {
    pub flags: GlobalFlags,
    pub resources: BTreeMap<Register, (Range, Resource)>,
    /// The last register of each range, by kind, space and first register.
    extents: BTreeMap<(Kind, u32, u32), u32>,
    /// The declarations so far, of those that may come only once.
    pub seen: BTreeSet<Opcode>,
    pub immediate_rows: Option<u32>,
    pub input_vertices: Option<u32>,
    pub output_points: Option<u32>,
    pub domain: Option<TessDomain>,
    /// The last that was declared, to which further outputs belong.
    pub stream: Option<u32>,
    pub has_interfaces: bool,
    pub tess_primitive: Option<TessPrimitive>,
    pub max_output_vertices: u32,
    pub streams: u32,
    pub has_strips: bool,
    shared_bytes: u64,
}

impl Validator<'_> {
    pub(super) fn declaration(&mut self, declaration: &Declaration<'_>) -> Result<()> {
        use Declaration as D;
        let declared = &mut self.declared;
        match *declaration {
            D::Temps(_) | D::IndexableTemp { .. } | D::ForkInstances(_) | D::JoinInstances(_) => {
                self.phase_declaration(declaration)
            }
            D::Input(varying) => self.varying(&varying, Access::Input),
            D::Output(varying) => self.varying(&varying, Access::Output),
            D::IndexRange { first, count } => self.index_range(&first, count),
            D::ImmediateConstants(tokens) => {
                let rows = tokens.len() as u32 / 4;
                let is_first = declared.immediate_rows.replace(rows).is_none();
                ensure(is_first, || errors::repeated(&"the immediate constant buffer"))?;
                within("the number of rows", rows, 1, CONSTANT_ROWS)
            }
            D::ConstantBuffer { range, rows, dynamically_indexed } => {
                within("the number of rows", rows, 0, CONSTANT_ROWS)?;
                let buffer = Resource::ConstantBuffer { rows, dynamically_indexed };
                self.bind(Kind::ConstantBuffer, range, CONSTANT_BUFFER_SLOTS, buffer)
            }
            D::Sampler { range, mode } => self.bind(Kind::Sampler, range, SAMPLER_SLOTS, Resource::Sampler(mode)),
            D::View(view) => self.view(&view),
            D::SharedRaw { register, bytes } => self.shared(register, Dimension::RawBuffer, bytes, 1),
            D::SharedStructured { register, stride, count } => {
                self.shared(register, Dimension::StructuredBuffer, stride, count)
            }
            D::Stream(stream) => {
                within("the stream", stream, 0, STREAMS - 1)?;
                declared.stream = Some(stream);
                declared.streams += 1;
                // Each stream has its own.
                declared.seen.remove(&Opcode::DclOutputTopology);
                self.define(Kind::Stream, stream, Resource::Plain)
            }
            D::FunctionBody(body) => self.define(Kind::FunctionBody, body, Resource::Plain),
            D::FunctionTable { table, bodies } => {
                for number in words(bodies) {
                    self.look_up(Register { kind: Kind::FunctionBody, number })?;
                }
                self.define(Kind::FunctionTable, table, Resource::FunctionTable { length: bodies.len() as u32 })
            }
            D::Interface(interface) => self.interface(&interface),
            D::Message(_) | D::Data { .. } => Ok(()),
            _ => self.stage_state(declaration),
        }
    }

    pub(super) fn look_up(&self, register: Register) -> Result<(Range, Resource)> {
        self.declared.resources.get(&register).copied().ok_or_else(|| errors::undeclared(register))
    }

    /// Temporaries and instance counts, of which each phase has its own.
    fn phase_declaration(&mut self, declaration: &Declaration<'_>) -> Result<()> {
        let registers = &mut self.registers;
        match *declaration {
            Declaration::Temps(count) => {
                ensure(registers.temps.replace(count).is_none(), || errors::repeated(&"the count of temporaries"))?;
                registers.total_temps += u64::from(count);
            }
            Declaration::IndexableTemp { register: number, length, lanes } => {
                within("the length", length, 1, TEMP_REGISTERS)?;
                within("the number of lanes", lanes, 1, 4)?;
                let is_first = registers.arrays.insert(number, (length, lanes as u8)).is_none();
                ensure(is_first, || errors::repeated(&Register { kind: Kind::IndexableTemp, number }))?;
                registers.total_temps += u64::from(length);
            }
            Declaration::ForkInstances(count) | Declaration::JoinInstances(count) => {
                let is_fork = matches!(declaration, Declaration::ForkInstances(_));
                let phase = if is_fork { Opcode::HsForkPhase } else { Opcode::HsJoinPhase };
                ensure(self.phase == Some(phase), || errors::outside(phase.name()))?;
                within("the number of instances", count, 1, PATCH_CONSTANT_SCALARS)?;
            }
            _ => {}
        }
        within("the number of r and x registers", registers.total_temps, 0, TEMP_REGISTERS)
    }

    fn define(&mut self, kind: Kind, number: u32, resource: Resource) -> Result<()> {
        self.record(kind, Range::single(number), resource)
    }

    fn record(&mut self, kind: Kind, range: Range, resource: Resource) -> Result<()> {
        let register = Register { kind, number: range.id };
        ensure(self.declared.resources.insert(register, (range, resource)).is_none(), || errors::repeated(&register))?;
        // FXC writes such a range for an array that is a parameter of the entry point.
        if range.last < range.first {
            return Ok(());
        }
        // Earlier ranges are disjoint, so only the last that starts before this one's end can reach into it.
        let before = self.declared.extents.range((kind, range.space, 0)..=(kind, range.space, range.last)).next_back();
        ensure(before.is_none_or(|(_, &last)| last < range.first), || errors::overlap(register))?;
        self.declared.extents.insert((kind, range.space, range.first), range.last);
        Ok(())
    }

    /// Shader Model 5.1 has no limit of slots.
    fn bind(&mut self, kind: Kind, range: Range, slots: u32, resource: Resource) -> Result<()> {
        if !self.program.has_ranges() {
            within("the register", range.first, 0, slots - 1)?;
        }
        self.record(kind, range, resource)
    }

    fn view(&mut self, view: &View) -> Result<()> {
        let is_compute = self.program.stage == Stage::Compute;
        let is_sm4 = self.program.model < V5_0;
        if view.uav && !is_compute {
            self.require_model("a UAV outside a compute shader", V5_0)?;
        }
        match view.dimension {
            Dimension::Unknown => rule(false, "a view needs a dimension")?,
            Dimension::TextureCubeArray => self.require_model("an array of cubes", V4_1)?,
            Dimension::Texture2dMs | Dimension::Texture2dMsArray if view.samples == 0 => {
                self.require_model("a multisampled texture without a count of samples", V4_1)?;
            }
            Dimension::RawBuffer | Dimension::StructuredBuffer if is_sm4 && !is_compute => {
                self.require_flag("such a buffer", GlobalFlags::RAW_AND_STRUCTURED_BUFFERS)?;
            }
            _ => {}
        }
        if view.dimension == Dimension::StructuredBuffer {
            within("the stride", view.stride, 4, STRUCTURE_BYTES)?;
            ensure(view.stride.is_multiple_of(4), || errors::unaligned("the stride", view.stride))?;
        }
        if !view.uav {
            return self.bind(Kind::Resource, view.range, RESOURCE_SLOTS, Resource::View(*view));
        }
        rule(!view.dimension.is_cube() && !view.dimension.is_multisampled(), "a UAV is no cube, and has one sample")?;
        let ordered = view.flags.contains(UavFlags::RASTERIZER_ORDERED);
        let counted = view.flags.contains(UavFlags::COUNTER);
        rule(!ordered || self.program.stage == Stage::Pixel, "only a pixel shader has rasterizer-ordered views")?;
        rule(!counted || view.dimension == Dimension::StructuredBuffer, "only a structured buffer has a counter")?;
        self.bind(Kind::Uav, view.range, if is_sm4 { 1 } else { UAV_SLOTS }, Resource::View(*view))
    }

    fn shared(&mut self, register: u32, dimension: Dimension, stride: u32, count: u32) -> Result<()> {
        let limit = if self.program.model < V5_0 { SM4_SHARED_BYTES } else { SHARED_BYTES };
        let bytes = u64::from(stride) * u64::from(count);
        ensure(stride.is_multiple_of(4), || errors::unaligned("the size", stride))?;
        within("the size in bytes", bytes, 4, limit)?;
        self.declared.shared_bytes += bytes;
        within("the size of all groupshared memory", self.declared.shared_bytes, 0, limit)?;
        self.define(Kind::Shared, register, Resource::View(View { dimension, stride, ..View::default() }))
    }

    fn interface(&mut self, interface: &Interface<'_>) -> Result<()> {
        let &Interface { register, call_sites, dynamically_indexed, .. } = interface;
        let length = u32::from(interface.length);
        rule(!self.program.has_ranges(), "Shader Model 5.1 has no interfaces")?;
        within("the length", length, 1, INTERFACE_SLOTS)?;
        within("the last slot", u64::from(register) + u64::from(length) - 1, 0, INTERFACE_SLOTS - 1)?;
        for number in words(interface.tables) {
            let (_, table) = self.look_up(Register { kind: Kind::FunctionTable, number })?;
            let fits = matches!(table, Resource::FunctionTable { length } if length == call_sites);
            rule(fits, "each table of an interface needs one body for each call site")?;
        }
        self.declared.has_interfaces = true;
        let slots = Range { last: register + length - 1, ..Range::single(register) };
        self.record(Kind::Interface, slots, Resource::Interface { length, call_sites, dynamically_indexed })
    }
}
