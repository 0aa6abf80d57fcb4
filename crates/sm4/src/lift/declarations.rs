//! Turns declarations into the module's interface and variables, and keeps what is needed to resolve operands.

use dxshade_base::d3d::{Dimension, RegisterClass, Stage};
use dxshade_base::{Mask, Order, Result};
use dxshade_container::{Container, Features};
use dxshade_ir::options::{Register, UNBOUNDED};
use dxshade_ir::{
    Interface, Io, Module, Resource, ResourceFlags, ResourceId, Scalar, Storage, Type, Variable, VariableId,
};

use super::errors;
use super::signatures::{REGISTERS, STREAMS, Signatures, declare_lone_output, in_range};
use crate::{
    Cursor, Declaration, Encoded, GlobalFlags, Instruction, Kind, Opcode, Operand, Program, Range, SamplerMode,
    UavFlags, Varying, View, words,
};

/// The most of any numbered thing, and the longest array. Direct3D stops at 4,096 temporaries, indexable or not.
const MAX_NUMBER: u32 = 0xffff;
const MAX_CONSTANT_ROWS: u32 = 4096;

/// What each number of one kind of operand stands for.
pub(super) struct Numbered<T>(Vec<Option<T>>);

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> Numbered<T> {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn insert(&mut self, kind: Kind, number: u32, item: T) -> Result<()> {
        let index = in_range("the number of a register", number, 0, MAX_NUMBER)? as usize;
        self.0.resize(self.0.len().max(index + 1), None);
        self.0[index].replace(item).map_or(Ok(()), |_| Err(errors::declared_twice(kind, number)))
    }

    #[inline]
    fn find(&self, number: u32) -> Option<&T> {
        self.0.get(number as usize)?.as_ref()
    }

    #[inline]
    pub(super) fn get(&self, kind: Kind, number: u32) -> Result<&T> {
        self.find(number).ok_or_else(|| errors::undeclared(kind, number))
    }
}

#[derive(Default)]
pub(super) struct Declarations {
    pub(super) flags: GlobalFlags,
    pub(super) signatures: Signatures,
    /// By register class.
    resources: [Numbered<ResourceId>; 4],
    /// The arrays through which class instances reach a whole register file.
    class_ranges: Vec<ResourceId>,
    pub(super) shared: Numbered<VariableId>,
    pub(super) immediate_constants: Option<VariableId>,
    /// Their offset if they stand among the code, where each call of a subroutine meets them again.
    late_constants: Option<usize>,
    /// The bodies of each function table, and the tables of each interface.
    pub(super) function_tables: Numbered<Vec<u32>>,
    pub(super) interfaces: Numbered<Vec<u32>>,
    stream: u8,

    // Each phase of a hull shader declares these anew.
    pub(super) temps: u32,
    pub(super) arrays: Numbered<VariableId>,
    /// For each lane of each signature, the registers that may be indexed, one bit each.
    indexed: [[u32; 4]; 3],
    pub(super) instances: u32,
    /// The signature that `o` registers are in.
    pub(super) outputs: Io,
}

impl Declarations {
    pub(super) fn begin(
        &mut self,
        interface: &mut Interface,
        container: &Container<'_>,
        program: &Program<'_>,
    ) -> Result<()> {
        interface.stage = program.stage;
        interface.model = program.model;
        interface.state.loads_any_uav_format = container.features()?.contains(Features::TYPED_UAV_LOAD_FORMATS);
        self.flags = GlobalFlags::empty();
        self.immediate_constants = None;
        self.stream = 0;
        self.late_constants = None;
        self.resources.iter_mut().for_each(Numbered::clear);
        self.class_ranges.clear();
        self.shared.clear();
        self.function_tables.clear();
        self.interfaces.clear();
        self.begin_phase(Opcode::HsDecls);
        self.signatures.read(interface, container)
    }

    pub(super) fn begin_phase(&mut self, phase: Opcode) {
        self.outputs = if matches!(phase, Opcode::HsForkPhase | Opcode::HsJoinPhase) { Io::Patch } else { Io::Output };
        self.temps = 0;
        self.instances = 1;
        self.indexed = Default::default();
        self.arrays.clear();
    }

    /// Reads the declarations that `cursor` is at, and leaves it after the last.
    pub(super) fn read<'a>(
        &mut self,
        module: &mut Module,
        cursor: &mut Cursor<'a>,
        program: &Program<'a>,
    ) -> Result<()> {
        let mut ahead = *cursor;
        while let Some(encoded) = ahead.next().transpose()?.filter(Encoded::is_declaration) {
            self.declare(module, encoded.declaration(program)?).map_err(|error| encoded.locate(error))?;
            *cursor = ahead;
        }
        Ok(())
    }

    /// Only custom data may follow the first instruction.
    #[cold]
    pub(super) fn declare_among_code<'a>(
        &mut self,
        module: &mut Module,
        encoded: &Encoded<'a>,
        program: &Program<'a>,
    ) -> Result<()> {
        match encoded.opcode {
            Opcode::CustomData if self.late_constants == Some(encoded.offset) => Ok(()),
            Opcode::CustomData => {
                let declaration = encoded.declaration(program)?;
                if let Declaration::ImmediateConstants(_) = declaration {
                    self.late_constants = Some(encoded.offset);
                }
                self.declare(module, declaration)
            }
            _ => Err(errors::late_declaration()),
        }
        .map_err(|error| encoded.locate(error))
    }

    #[inline(always)]
    pub(super) fn declare(&mut self, module: &mut Module, declaration: Declaration<'_>) -> Result<()> {
        let interface = &mut module.interface;
        if !declaration.opcode().row().stages.contains(interface.stage) {
            return Err(errors::wrong_stage(interface.stage.name()));
        }
        let state = &mut interface.state;
        match declaration {
            Declaration::GlobalFlags(flags) => {
                self.flags = flags;
                state.early_depth_stencil = flags.contains(GlobalFlags::EARLY_DEPTH_STENCIL);
            }
            Declaration::Temps(count) => self.temps = in_range("the number of temporaries", count, 0, MAX_NUMBER)?,
            Declaration::IndexableTemp { register, length, lanes } => {
                let element = Scalar::I32.times(in_range("the number of lanes", lanes, 1, 4)? as u8);
                let array = Variable::new(Storage::Local, element, in_range("the length", length, 1, MAX_NUMBER)?);
                self.arrays.insert(Kind::IndexableTemp, register, module.add_variable(array)?)?;
            }
            Declaration::ImmediateConstants(_) if self.immediate_constants.is_some() => {
                return Err(errors::declared_twice(Kind::ImmediateConstantBuffer, 0));
            }
            Declaration::ImmediateConstants(tokens) => {
                let rows = in_range("the number of rows", (tokens.len() / 4) as u32, 0, MAX_CONSTANT_ROWS)?;
                let table = Variable::new(Storage::Table, Scalar::I32.times(4), rows);
                let contents = words(&tokens[..4 * rows as usize]).collect();
                self.immediate_constants = Some(module.add_variable(Variable { contents, ..table })?);
            }
            Declaration::SharedRaw { register, bytes } => self.declare_shared(module, register, 0, bytes)?,
            Declaration::SharedStructured { register, stride, count } => {
                self.declare_shared(module, register, check_stride(stride)?, stride.saturating_mul(count))?;
            }
            Declaration::ConstantBuffer { range, rows, .. } => {
                let size = 16 * in_range("the number of rows", rows, 0, MAX_CONSTANT_ROWS)?;
                let buffer = Resource { size, ..resource(RegisterClass::Cbv, range) };
                self.add_resource(interface, Kind::ConstantBuffer, range, buffer)?;
            }
            Declaration::Sampler { range, mode } => {
                let mut sampler = resource(RegisterClass::Sampler, range);
                sampler.flags.set(ResourceFlags::COMPARISON_SAMPLER, mode == SamplerMode::Comparison);
                self.add_resource(interface, Kind::Sampler, range, sampler)?;
            }
            Declaration::View(view) => {
                let kind = if view.uav { Kind::Uav } else { Kind::Resource };
                self.add_resource(interface, kind, view.range, view_resource(&view)?)?;
            }
            Declaration::Input(input) => self.declare_varying(interface, &input, false)?,
            Declaration::Output(output) => self.declare_varying(interface, &output, true)?,
            Declaration::IndexRange { first, count } => self.declare_index_range(&first, count)?,
            Declaration::Stream(stream) => self.stream = in_range("a stream", stream, 0, STREAMS - 1)? as u8,
            Declaration::InputPrimitive(primitive) => state.input_primitive = Some(primitive),
            Declaration::OutputTopology(topology) => state.output_topology = Some(topology),
            Declaration::MaxOutputVertices(count) => state.max_output_vertices = count,
            Declaration::GsInstances(count) => state.instances = count,
            Declaration::InputControlPoints(count) => {
                state.input_control_points = in_range("the count", count, 0, REGISTERS)?
            }
            Declaration::OutputControlPoints(count) => {
                state.output_control_points = in_range("the count", count, 0, REGISTERS)?
            }
            Declaration::TessDomain(domain) => state.domain = Some(domain),
            Declaration::TessPartitioning(partitioning) => state.partitioning = Some(partitioning),
            Declaration::TessPrimitive(primitive) => state.tess_primitive = Some(primitive),
            Declaration::MaxTessFactor(factor) => state.max_tess_factor = Some(factor),
            Declaration::ForkInstances(count) | Declaration::JoinInstances(count) => {
                self.instances = in_range("the count", count, 1, 4 * REGISTERS)?;
            }
            Declaration::ThreadGroup(size) => {
                size.iter().try_for_each(|&threads| in_range("the size of a group", threads, 1, 1024).map(drop))?;
                state.thread_group = size;
            }
            Declaration::FunctionTable { table, bodies } => {
                self.function_tables.insert(Kind::FunctionTable, table, words(bodies).collect())?
            }
            Declaration::Interface(slots) => {
                let mut tables: Vec<u32> = words(slots.tables).collect();
                tables.order();
                tables.dedup();
                self.interfaces.insert(Kind::Interface, slots.register, tables)?;
            }
            Declaration::FunctionBody(_) | Declaration::Message(_) | Declaration::Data { .. } => {}
        }
        Ok(())
    }

    /// Checks, once the stage's own declarations are read, that none is missing.
    pub(super) fn check_stage(interface: &Interface) -> Result<()> {
        let state = &interface.state;
        let missing = match interface.stage {
            Stage::Compute if state.thread_group == [0; 3] => Opcode::DclThreadGroup,
            Stage::Geometry if state.input_primitive.is_none() => Opcode::DclInputPrimitive,
            Stage::Hull | Stage::Domain if state.domain.is_none() => Opcode::DclTessDomain,
            _ => return Ok(()),
        };
        Err(errors::missing_declaration(missing.name()))
    }

    fn declare_shared(&mut self, module: &mut Module, register: u32, stride: u32, bytes: u32) -> Result<()> {
        let length = in_range("the number of words", bytes.div_ceil(4), 1, MAX_NUMBER)?;
        let variable = Variable { stride, ..Variable::new(Storage::Groupshared, Type::I32, length) };
        self.shared.insert(Kind::Shared, register, module.add_variable(variable)?)
    }

    fn add_resource(&mut self, interface: &mut Interface, kind: Kind, range: Range, resource: Resource) -> Result<()> {
        self.resources[resource.class as usize].insert(kind, range.id, interface.add_resource(resource)?)
    }

    /// The signature in which a kind of numbered register is.
    #[inline]
    pub(super) fn signature_of(&self, kind: Kind) -> Option<Io> {
        match kind {
            Kind::Input | Kind::InputControlPoint => Some(Io::Input),
            Kind::Output => Some(self.outputs),
            Kind::OutputControlPoint => Some(Io::Output),
            Kind::PatchConstant => Some(Io::Patch),
            _ => None,
        }
    }

    fn declare_varying(&mut self, interface: &mut Interface, varying: &Varying, is_output: bool) -> Result<()> {
        let kind = varying.operand.kind();
        let belongs = match kind {
            Kind::OutputControlPoint => interface.stage == Stage::Hull,
            Kind::PatchConstant => matches!(interface.stage, Stage::Hull | Stage::Domain),
            _ => interface.stage != Stage::Compute,
        };
        match self.signature_of(kind) {
            Some(_) if !belongs => Err(errors::wrong_operand(kind, "declared")),
            Some(io) => {
                self.signatures.declare(interface, io, if kind == Kind::Output { self.stream } else { 0 }, varying)
            }
            None if is_output => declare_lone_output(interface, kind),
            None => Ok(()),
        }
    }

    fn declare_index_range(&mut self, first: &Operand, count: u32) -> Result<()> {
        let io = self.signature_of(first.kind()).ok_or_else(|| errors::wrong_operand(first.kind(), "indexed"))?;
        let start = in_range("the first register", first.indices().last().copied().unwrap_or(0), 0, REGISTERS - 1)?;
        let registers = (((1u64 << in_range("the count", count, 1, REGISTERS - start)?) - 1) << start) as u32;
        first.mask().lanes().for_each(|lane| self.indexed[io as usize][usize::from(lane)] |= registers);
        Ok(())
    }

    /// The registers that a dynamic index into these lanes of a signature may reach: all, if no range is declared.
    pub(super) fn indexed_registers(&self, io: Io, lanes: Mask) -> impl Iterator<Item = u32> + use<> {
        let declared = lanes.lanes().fold(0, |all, lane| all | self.indexed[io as usize][usize::from(lane)]);
        (0..REGISTERS).filter(move |register| declared == 0 || declared >> register & 1 != 0)
    }

    #[inline(always)]
    pub(super) fn constant_buffer(&self, number: u32) -> Option<ResourceId> {
        self.resources[RegisterClass::Cbv as usize].find(number).copied()
    }

    /// The range that a `t`, `u`, `s` or `cb` operand is in.
    #[inline(always)]
    pub(super) fn resource(
        &mut self,
        interface: &mut Interface,
        instruction: &Instruction,
        operand: &Operand,
    ) -> Result<ResourceId> {
        let kind = operand.kind();
        let class = kind.class().ok_or_else(|| errors::wrong_operand(kind, "a resource"))?;
        match operand.relative(0) {
            None => self.resources[class as usize].get(kind, operand.values[0]).copied(),
            Some(_) => self.class_range(interface, instruction, kind, class),
        }
    }

    /// The resources of a class instance have no declarations: the runtime chooses their registers. So each kind of
    /// them is an array over the whole register file.
    #[cold]
    fn class_range(
        &mut self,
        interface: &mut Interface,
        instruction: &Instruction,
        kind: Kind,
        class: RegisterClass,
    ) -> Result<ResourceId> {
        let whole = |count: u32| Range { last: count - 1, ..Range::default() };
        let wanted = match (class, instruction.dimension()) {
            _ if interface.model >= crate::opcode::V5_1 => {
                return Err(errors::wrong_operand(kind, "chosen at run time"));
            }
            (RegisterClass::Cbv, _) => resource(class, whole(14)),
            (RegisterClass::Sampler, _) => resource(class, whole(16)),
            (RegisterClass::Srv, Some((dimension, stride))) => {
                let return_types = instruction.return_types().unwrap_or_default();
                view_resource(&View { range: whole(128), dimension, stride, return_types, ..View::default() })?
            }
            _ => return Err(errors::wrong_operand(kind, "chosen at run time")),
        };
        let shape = |resource: &Resource| {
            let stride = (class == RegisterClass::Srv).then_some(resource.size);
            (resource.class, resource.dimension, resource.return_type, stride)
        };
        if let Some(&known) =
            self.class_ranges.iter().find(|&&known| shape(&interface.resources[known]) == shape(&wanted))
        {
            return Ok(known);
        }
        in_range("the number of kinds of resource in classes", self.class_ranges.len() as u32, 0, 255)?;
        let id = interface.add_resource(wanted)?;
        self.class_ranges.push(id);
        Ok(id)
    }
}

fn resource(class: RegisterClass, Range { first, last, space, .. }: Range) -> Resource {
    // For an array that is a parameter of the entry point, FXC writes a last register below the first.
    let count = if last == Range::UNBOUNDED || last < first { UNBOUNDED } else { last - first + 1 };
    Resource { count, ..Resource::new(class, Register { space, register: first }) }
}

fn view_resource(view: &View) -> Result<Resource> {
    let dimension = view.dimension;
    if dimension == Dimension::Unknown || view.uav && (dimension.is_cube() || dimension.is_multisampled()) {
        return Err(errors::wrong_view(&dimension));
    }
    let mut flags = ResourceFlags::empty();
    flags.set(ResourceFlags::GLOBALLY_COHERENT, view.flags.contains(UavFlags::GLOBALLY_COHERENT));
    flags.set(ResourceFlags::RASTERIZER_ORDERED, view.flags.contains(UavFlags::RASTERIZER_ORDERED));
    Ok(Resource {
        dimension,
        return_type: view.return_types[0],
        size: if dimension == Dimension::StructuredBuffer { check_stride(view.stride)? } else { 0 },
        samples: view.samples,
        flags,
        ..resource(if view.uav { RegisterClass::Uav } else { RegisterClass::Srv }, view.range)
    })
}

fn check_stride(stride: u32) -> Result<u32> {
    if stride != 0 && stride.is_multiple_of(4) { Ok(stride) } else { Err(errors::bad_stride(stride)) }
}
