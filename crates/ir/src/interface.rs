//! Everything about a shader but its code: signatures, resources and the state of its stage.

use dxshade_base::d3d::{
    ComponentType, Dimension, Interpolation, MinPrecision, Model, Primitive, RegisterClass, ReturnType, Stage,
    SystemValue, TessDomain, TessPartitioning, TessPrimitive, Topology,
};
use dxshade_base::variables::ConstantBuffer;
use dxshade_base::{IndexVec, Mask, Order, Result, index_type};

use crate::options::{Denormals, Register, TypedUavReads};
use crate::{Scalar, Type, errors};

index_type!(pub struct ElementId, "e");
index_type!(pub struct ResourceId, "r");
index_type!(pub struct ParameterId, "p");

/// How many elements, resources or variables a shader may have: what an instruction's `id` can number, less room
/// for those that passes add.
pub(crate) const MAX_ENTRIES: usize = 60_000;

#[derive(Clone, Debug, Default)]
pub struct Interface {
    pub stage: Stage,
    pub model: Model,
    pub state: StageState,
    /// All signatures, each in its own order.
    pub elements: IndexVec<ElementId, Element>,
    pub resources: IndexVec<ResourceId, Resource>,
    /// Each texture with each sampler that samples it, or with `None` if it is also read or queried without one.
    pub sampled_pairs: Vec<(ResourceId, Option<ResourceId>)>,
    /// Each access of an SRV, in the order of the code. Only a scan lists them.
    pub reads: Vec<Read>,
    pub parameters: IndexVec<ParameterId, LateValue>,
    names: String,
}

/// A view and a sampler, each with its element in its range unless that is chosen at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    pub view: (ResourceId, Option<u32>),
    pub sampler: Option<(ResourceId, Option<u32>)>,
    /// The instruction also asks whether a tile is mapped.
    pub feedback: bool,
}

/// A string that the interface holds. They share one buffer, so that reading a signature allocates nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Name {
    start: u32,
    end: u32,
}

impl Interface {
    pub fn clear(&mut self) {
        self.state = StageState::default();
        self.elements.clear();
        self.resources.clear();
        self.sampled_pairs.clear();
        self.reads.clear();
        self.parameters.clear();
        self.names.clear();
    }

    pub fn add_name(&mut self, name: &str) -> Name {
        let start = self.names.len() as u32;
        self.names.push_str(name);
        Name { start, end: self.names.len() as u32 }
    }

    pub fn name(&self, name: Name) -> &str {
        &self.names[name.start as usize..name.end as usize]
    }

    pub fn add_element(&mut self, element: Element) -> Result<ElementId> {
        check_room(self.elements.len(), "signature elements").map(|()| self.elements.add(element))
    }

    pub fn add_resource(&mut self, resource: Resource) -> Result<ResourceId> {
        check_room(self.resources.len(), "resources").map(|()| self.resources.add(resource))
    }

    pub fn signature(&self, io: Io) -> impl Iterator<Item = (ElementId, &Element)> {
        self.elements.enumerate().filter(move |(_, element)| element.io == io)
    }

    /// Semantics match in any letter case.
    pub(crate) fn has_semantic(&self, element: &Element, semantic: &str, index: u32) -> bool {
        element.index == index && self.name(element.semantic).eq_ignore_ascii_case(semantic)
    }

    /// The first output of a stream with a semantic.
    pub(crate) fn find_output(&self, semantic: &str, index: u32, stream: u32) -> Option<ElementId> {
        let is_named =
            |output: &Element| u32::from(output.stream) == stream && self.has_semantic(output, semantic, index);
        self.signature(Io::Output).find(|(_, output)| is_named(output)).map(|(id, _)| id)
    }

    /// How many vertices an element has, if it has one for each.
    pub fn vertices(&self, io: Io) -> Option<u32> {
        match (self.stage, io) {
            (Stage::Geometry, Io::Input) => Some(self.state.input_primitive.map_or(1, Primitive::vertices)),
            (Stage::Hull | Stage::Domain, Io::Input) => Some(self.state.input_control_points),
            (Stage::Hull, Io::Output) => Some(self.state.output_control_points),
            _ => None,
        }
    }

    /// Where an element is for Vulkan and OpenGL, which number patch constants after the control points' registers.
    pub fn location(&self, element: &Element) -> u32 {
        if element.io != Io::Patch {
            return element.register;
        }
        let control_points = self.signature(if self.stage == Stage::Hull { Io::Output } else { Io::Input });
        let registers = control_points.map(|(_, point)| point.register.wrapping_add(1)).max().unwrap_or(0);
        registers.saturating_add(element.register)
    }

    /// Where a clip or cull distance starts in the array of its kind, and the length of that array.
    pub fn distance_entry(&self, id: ElementId) -> (u32, u32) {
        let element = &self.elements[id];
        let kin = self
            .signature(element.io)
            .filter(|(_, other)| other.system_value == element.system_value && !other.dropped);
        kin.fold((0, 0), |(entry, length), (other_id, other)| {
            let lanes = u32::from(other.mask.count());
            (entry + if (other.index, other_id) < (element.index, id) { lanes } else { 0 }, length + lanes)
        })
    }

    /// Whether Vulkan, OpenGL and Metal have a variable of their own for an element, so that it needs no location.
    pub fn is_builtin(&self, element: &Element) -> bool {
        use SystemValue::*;
        let stage = self.stage;
        let ty = element.ty();
        let is_input = element.io == Io::Input;
        let from_assembler = stage == Stage::Vertex && is_input;
        let into_pixel = stage == Stage::Pixel && is_input;
        let to_rasterizer = self.feeds_rasterizer() && element.io == Io::Output;
        match element.system_value {
            _ if element.io == Io::Patch => element.is_tess_factor() && ty == Type::F32,
            Position if stage == Stage::Pixel => is_input && ty.scalar == Scalar::F32,
            Position => !from_assembler && ty == Scalar::F32.times(4),
            ClipDistance | CullDistance => to_rasterizer && ty.scalar == Scalar::F32,
            PointSize => to_rasterizer && ty == Type::F32,
            RenderTargetArrayIndex | ViewportArrayIndex => (to_rasterizer || into_pixel) && ty == Type::I32,
            PrimitiveId => (into_pixel || to_rasterizer && stage == Stage::Geometry) && ty == Type::I32,
            VertexId | InstanceId => from_assembler && ty == Type::I32,
            Barycentrics => into_pixel && ty.scalar == Scalar::F32 && ty.lanes <= 3,
            ShadingRate => (into_pixel || to_rasterizer && stage != Stage::Domain) && ty == Type::I32,
            IsFrontFace => into_pixel,
            SampleIndex => into_pixel && ty == Type::I32,
            Depth | DepthGreaterEqual | DepthLessEqual => stage == Stage::Pixel && !is_input && ty == Type::F32,
            Coverage | StencilRef => stage == Stage::Pixel && !is_input && ty == Type::I32,
            _ => false,
        }
    }

    /// Adds to the usage of a view and of the sampler with it, and notes the pair. Pairs must be sorted afterwards.
    #[inline]
    pub fn note_use(&mut self, view: ResourceId, sampler: Option<ResourceId>, usage: Usage) {
        self.resources[view].usage |= usage;
        if self.resources[view].is_texture() && self.sampled_pairs.last() != Some(&(view, sampler)) {
            self.sampled_pairs.push((view, sampler));
        }
        if let Some(sampler) = sampler {
            self.resources[sampler].usage |= usage;
        }
    }

    /// Call this once every use has been noted.
    pub fn sort_sampled_pairs(&mut self) {
        self.sampled_pairs.order();
        self.sampled_pairs.dedup();
    }

    /// Whether a typed UAV is declared with a format of one 32-bit channel.
    pub fn is_r32(&self, uav: &Resource, reads: TypedUavReads) -> bool {
        let reads_r32 = match reads {
            TypedUavReads::WithoutFormat => false,
            TypedUavReads::R32 => true,
            TypedUavReads::AsDeclared => {
                !self.state.loads_any_uav_format && !matches!(uav.return_type, ReturnType::Unorm | ReturnType::Snorm)
            }
        };
        uav.usage.contains(Usage::ATOMIC) || uav.usage.contains(Usage::READ) && reads_r32
    }

    /// Whether the stage can be the last before the rasterizer.
    pub fn feeds_rasterizer(&self) -> bool {
        matches!(self.stage, Stage::Vertex | Stage::Domain | Stage::Geometry)
    }
}

pub(crate) fn check_room(count: usize, what: &str) -> Result<()> {
    if count < MAX_ENTRIES { Ok(()) } else { Err(errors::too_many(what, MAX_ENTRIES)) }
}

/// What a stage declares about itself. Fields of other stages keep their defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StageState {
    pub thread_group: [u32; 3],
    pub early_depth_stencil: bool,
    /// The pixel shader runs for each sample, whether or not its code still shows why.
    pub per_sample: bool,
    /// Typed UAVs that are read may have other formats than `R32`.
    pub loads_any_uav_format: bool,
    pub input_primitive: Option<Primitive>,
    pub output_topology: Option<Topology>,
    pub max_output_vertices: u32,
    /// A geometry shader's instances; 0 if it declares none.
    pub instances: u32,
    /// The stream to which the position and other system values belong.
    pub rasterized_stream: u8,
    pub input_control_points: u32,
    pub output_control_points: u32,
    pub domain: Option<TessDomain>,
    pub partitioning: Option<TessPartitioning>,
    pub tess_primitive: Option<TessPrimitive>,
    pub max_tess_factor: Option<f32>,
    /// What the shader asks of 32-bit denormals. It overrides the device's choice.
    pub denormals: Denormals,
    /// The only size of wave with which a compute shader works.
    pub wave_size: Option<u32>,
    /// Which threads of a compute shader are a quad, if it needs quads.
    pub quads: Option<Quads>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quads {
    /// Two by two, in `x` and `y`.
    Squares,
    /// Four in a row.
    Runs,
}

/// Which signature an element is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Io {
    #[default]
    Input,
    Output,
    /// Patch constants: a hull shader writes them, and a domain shader reads them.
    Patch,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Element {
    pub io: Io,
    pub semantic: Name,
    /// The semantic's index. Of a tessellation factor, it is also the edge; of a target, the render target.
    pub index: u32,
    /// Direct3D's register, and the location unless linking changes it. [`Element::NO_REGISTER`] for depth, coverage
    /// and their kin.
    pub register: u32,
    /// Its lanes in that register, without gaps.
    pub mask: Mask,
    /// Those of them that the shader reads or writes.
    pub used: Mask,
    pub component: ComponentType,
    pub precision: MinPrecision,
    pub system_value: SystemValue,
    pub interpolation: Interpolation,
    pub stream: u8,
    /// Linking found no use for it, so it is not declared.
    pub dropped: bool,
    /// It is the second source of dual-source blending.
    pub second_source: bool,
    /// A pixel shader reads it at each of the primitive's three vertices, which `input` then names.
    pub per_vertex: bool,
    pub capture: Option<Capture>,
}

impl Element {
    pub const NO_REGISTER: u32 = u32::MAX;

    /// The type in which `input` and `output` take it.
    pub fn ty(&self) -> Type {
        let scalar = match self.component {
            ComponentType::Uint | ComponentType::Int => Scalar::I32,
            ComponentType::Uint16 | ComponentType::Int16 => Scalar::I16,
            ComponentType::Uint64 | ComponentType::Int64 => Scalar::I64,
            ComponentType::Float16 => Scalar::F16,
            ComponentType::Float64 => Scalar::F64,
            _ => Scalar::F32,
        };
        scalar.times(self.mask.count().max(1))
    }

    pub fn is_tess_factor(&self) -> bool {
        (SystemValue::QuadEdgeTessFactor..=SystemValue::LineDensityTessFactor).contains(&self.system_value)
    }
}

/// Where transform feedback writes an output. In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capture {
    pub buffer: u32,
    pub offset: u32,
    pub stride: u32,
}

/// A range of registers.
#[derive(Clone, Debug)]
pub struct Resource {
    pub class: RegisterClass,
    pub role: Role,
    /// Empty if the source gives none.
    pub name: Name,
    pub space: u32,
    pub register: u32,
    /// How many registers, or [`UNBOUNDED`](crate::options::UNBOUNDED).
    pub count: u32,
    pub dimension: Dimension,
    pub return_type: ReturnType,
    /// How many channels the source declares.
    pub channels: u8,
    /// The bytes of a constant buffer, or of one structure.
    pub size: u32,
    /// The samples that the source declares, or 0.
    pub samples: u32,
    pub flags: ResourceFlags,
    pub usage: Usage,
    /// The variables of a constant, texture or structured buffer, where the source has them.
    pub layout: Option<Box<ConstantBuffer>>,
}

impl Resource {
    pub fn new(class: RegisterClass, Register { space, register }: Register) -> Self {
        Self {
            class,
            role: Role::Declared,
            name: Name::default(),
            space,
            register,
            count: 1,
            dimension: Dimension::Unknown,
            return_type: ReturnType::Float,
            channels: 4,
            size: 0,
            samples: 0,
            flags: ResourceFlags::empty(),
            usage: Usage::empty(),
            layout: None,
        }
    }

    pub fn first_register(&self) -> Register {
        Register { space: self.space, register: self.register }
    }

    pub fn is_raw_or_structured(&self) -> bool {
        matches!(self.dimension, Dimension::RawBuffer | Dimension::StructuredBuffer)
    }

    pub fn is_texture(&self) -> bool {
        self.class == RegisterClass::Srv && !self.dimension.is_buffer()
    }

    pub fn has_levels(&self) -> bool {
        self.is_texture() && !self.dimension.is_multisampled()
    }

    /// The scalar in which texels are read and written. Doubles are stored as pairs of words.
    pub fn texel(&self) -> Scalar {
        let is_float = matches!(self.return_type, ReturnType::Float | ReturnType::Unorm | ReturnType::Snorm);
        if is_float && !self.is_raw_or_structured() { Scalar::F32 } else { Scalar::I32 }
    }
}

/// Who asked for a resource. All but the first are constant buffers that translation adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Declared,
    ClassInstances,
    ImmediateConstants,
    /// Its `space` and `register` are the set and the binding that the caller chose.
    Parameters,
}

bitflags::bitflags! {
    /// What the source says of a resource.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ResourceFlags: u16 {
        const GLOBALLY_COHERENT = 1;
        const RASTERIZER_ORDERED = 1 << 1;
        const COMPARISON_SAMPLER = 1 << 2;
        /// The source chose its register.
        const RESERVED = 1 << 3;
        const APPEND = 1 << 4;
        const CONSUME = 1 << 5;
        /// A `tbuffer`.
        const TEXTURE_BUFFER = 1 << 6;
        /// It stands for a whole register file, in which the runtime finds the resources of class instances.
        const CLASS_RANGE = 1 << 10;
        /// It belongs to a class instance, so it is declared although no instruction may name it.
        const IN_CLASS_INSTANCE = 1 << 11;
        /// It has accesses of 16 bits, or atomics of 64. A raw or structured buffer must then be a storage buffer,
        /// and a typed view must have a format of 64 bits.
        const NOT_ONLY_WORDS = 1 << 15;
    }

    /// What the code does with a resource.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Usage: u8 {
        const READ = 1;
        const WRITE = 1 << 1;
        const ATOMIC = 1 << 2;
        const COUNTER = 1 << 3;
        const COMPARISON = 1 << 4;
        const QUERY = 1 << 5;
        /// A constant buffer's row is chosen at run time.
        const DYNAMIC_ROW = 1 << 6;
    }
}

/// One word of pipeline state that is not known until the pipeline is made or used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LateValue {
    Specialization { id: u32, default: u32, scalar: Scalar },
    PushConstant { offset: u32 },
}
