//! The inputs and outputs of a stage: a built-in variable where Vulkan has one for the system value, and otherwise
//! a variable at the element's register and lane.

use dxshade_base::d3d::{ComponentType, Interpolation, Stage, SystemValue};
use dxshade_base::{IndexVec, Result};
use dxshade_ir::{Builtin, Element, ElementId, Inst, Io, Op, Scalar, Type};
use spirv::{BuiltIn, Capability, Decoration, GlslStd450Op as Glsl, Op as Spv, StorageClass};

use crate::assembly::{Id, V1_5};
use crate::{Environment, Job, Writer, errors};

#[derive(Default)]
pub(crate) struct State {
    elements: IndexVec<ElementId, Option<Varying>>,
    builtins: Vec<(BuiltIn, StorageClass, Id)>,
    uses_streams: bool,
}

impl State {
    pub(crate) fn reset(&mut self, job: Job<'_>) {
        let module = job.module;
        self.elements.reset(module.interface.elements.len(), None);
        self.builtins.clear();
        self.uses_streams = module.interface.stage == Stage::Geometry
            && job.code().any(|inst| matches!(inst.op, Op::Emit | Op::Cut) && inst.aux != 0);
    }

    pub(crate) fn writes(&self, builtin: BuiltIn) -> bool {
        self.builtins.iter().any(|&(known, class, _)| (known, class) == (builtin, StorageClass::Output))
    }
}

/// Where an element is.
#[derive(Clone, Copy)]
struct Varying {
    variable: Id,
    class: StorageClass,
    /// The type of the variable, or of each entry if it is an array.
    ty: Type,
    signed: bool,
    /// In a built-in array, the entry of the element's first lane.
    entry: Option<u32>,
    is_builtin: bool,
}

/// A built-in variable.
#[derive(Clone, Copy)]
struct Shape {
    builtin: BuiltIn,
    ty: Type,
    length: Option<u32>,
}

impl Shape {
    fn single(builtin: BuiltIn, ty: Type) -> Self {
        Self { builtin, ty, length: None }
    }
}

impl Writer<'_> {
    pub(crate) fn input(&mut self, inst: &Inst) -> Result<Id> {
        let varying = self.varying(inst.element())?;
        let element = &self.module.interface.elements[inst.element()];
        let can_move =
            !varying.is_builtin || element.system_value == SystemValue::Barycentrics && inst.ty == varying.ty;
        if inst.op != Op::Input && can_move && !element.per_vertex && varying.ty.scalar == Scalar::F32 {
            self.out.require(Capability::InterpolationFunction);
            return Ok(match inst.op {
                Op::InputAtCentroid => {
                    self.out.extended(Glsl::InterpolateAtCentroid, inst.ty, [varying.variable; 4], 1)
                }
                op => {
                    let function =
                        if op == Op::InputAtSample { Glsl::InterpolateAtSample } else { Glsl::InterpolateAtOffset };
                    let [place] = self.operands(inst);
                    self.out.extended(function, inst.ty, [varying.variable, place, 0, 0], 2)
                }
            });
        }
        let vertex = Some(inst.operand(0))
            .filter(|vertex| inst.op == Op::Input && vertex.is_some())
            .filter(|_| !varying.is_builtin || !element.per_vertex)
            .map(|vertex| self.id(vertex))
            // Without interpolation, the value is the first vertex's.
            .or_else(|| (element.per_vertex && !varying.is_builtin).then(|| self.out.u32(0)));
        let loaded = self.load_varying(varying, vertex);
        // A pixel shader may take part of the position.
        Ok(match inst.ty.lanes {
            _ if inst.ty == varying.ty => loaded,
            1 => self.extract(loaded, varying.ty, 0),
            _ => self.out.shuffle(inst.ty, [loaded; 2], [0, 1, 2, 3]),
        })
    }

    fn load_varying(&mut self, varying: Varying, vertex: Option<Id>) -> Id {
        let (pointer, ty) = self.point_at(varying, vertex, 0);
        let loaded = self.out.op(Spv::Load, ty, &[pointer]);
        self.out.drop_sign(loaded, varying.ty, varying.signed)
    }

    fn point_at(&mut self, varying: Varying, vertex: Option<Id>, lane: u8) -> (Id, Id) {
        let entry = varying.entry.map(|entry| self.out.u32(entry + u32::from(lane)));
        let indices: &[Id] = match (vertex, entry) {
            (Some(vertex), Some(entry)) => &[vertex, entry],
            (Some(index), None) | (None, Some(index)) => &[index],
            (None, None) => &[],
        };
        let ty = self.out.type_with_sign(varying.ty, varying.signed);
        (self.out.chain(varying.class, ty, varying.variable, indices), ty)
    }

    pub(crate) fn output(&mut self, inst: &Inst) -> Result<Id> {
        let interface = &self.module.interface;
        let varying = self.varying(inst.element())?;
        let ty = self.module.ty(inst.operand(0));
        let [value] = self.operands(inst);
        let is_control_point = interface.vertices(interface.elements[inst.element()].io).is_some();
        let vertex = is_control_point.then(|| self.builtin(Builtin::ControlPointId)).transpose()?;
        for lane in 0..ty.lanes / varying.ty.lanes {
            let part = if ty == varying.ty { value } else { self.extract(value, ty, lane) };
            let part = self.out.add_sign(part, varying.ty, varying.signed);
            let (pointer, _) = self.point_at(varying, vertex, lane);
            self.out.code.put(Spv::Store, &[pointer, part]);
        }
        Ok(0)
    }

    pub(crate) fn builtin(&mut self, builtin: Builtin) -> Result<Id> {
        let variable = match builtin {
            // OpenGL's instance number already leaves out the base.
            Builtin::BaseInstance if self.is_opengl() => return Ok(self.out.u32(0)),
            Builtin::DispatchThreadId => BuiltIn::GlobalInvocationId,
            Builtin::GroupId => BuiltIn::WorkgroupId,
            Builtin::GroupThreadId => BuiltIn::LocalInvocationId,
            Builtin::GroupIndex => BuiltIn::LocalInvocationIndex,
            Builtin::PrimitiveId => BuiltIn::PrimitiveId,
            Builtin::GeometryInstanceId | Builtin::ControlPointId => BuiltIn::InvocationId,
            Builtin::DomainLocation => BuiltIn::TessCoord,
            Builtin::Coverage => BuiltIn::SampleMask,
            Builtin::InnerCoverage => BuiltIn::FullyCoveredEXT,
            Builtin::PointCoord => BuiltIn::PointCoord,
            Builtin::BaseVertex => BuiltIn::BaseVertex,
            Builtin::BaseInstance => BuiltIn::BaseInstance,
            Builtin::FrontFacing => BuiltIn::FrontFacing,
            Builtin::ViewId => BuiltIn::ViewIndex,
            Builtin::LaneIndex => {
                self.require_waves(Capability::GroupNonUniform).map(|()| BuiltIn::SubgroupLocalInvocationId)?
            }
            Builtin::LaneCount => self.require_waves(Capability::GroupNonUniform).map(|()| BuiltIn::SubgroupSize)?,
            Builtin::RasterizerSampleCount => return Err(errors::not_spelled_out(builtin.name())),
        };
        let length = (builtin == Builtin::Coverage).then_some(1);
        Ok(self.load_builtin(Shape { builtin: variable, ty: builtin.ty(), length }))
    }

    fn load_builtin(&mut self, shape: Shape) -> Id {
        let class = StorageClass::Input;
        let variable = self.builtin_variable(shape, class, None);
        let varying =
            Varying { variable, class, ty: shape.ty, signed: false, entry: shape.length.map(|_| 0), is_builtin: true };
        self.load_varying(varying, None)
    }

    /// Reading the sample's number is what makes Vulkan shade each sample.
    pub(crate) fn force_sample_rate(&mut self) {
        if self.module.interface.state.per_sample {
            self.load_builtin(Shape::single(BuiltIn::SampleId, Type::I32));
        }
    }

    pub(crate) fn emit_or_cut(&mut self, inst: &Inst) -> Id {
        let is_emit = inst.op == Op::Emit;
        if self.varyings.uses_streams {
            self.out.require(Capability::GeometryStreams);
            let stream = self.out.u32(inst.aux.into());
            self.out.code.put(if is_emit { Spv::EmitStreamVertex } else { Spv::EndStreamPrimitive }, &[stream]);
        } else {
            self.out.code.put(if is_emit { Spv::EmitVertex } else { Spv::EndPrimitive }, &[]);
        }
        0
    }

    /// Vulkan wants an output for each input of the next stage, written or not.
    pub(crate) fn declare_remaining_varyings(&mut self) -> Result<()> {
        let interface = &self.module.interface;
        for (id, element) in interface.elements.enumerate().filter(|(_, element)| !element.dropped) {
            let is_plain = element.system_value == SystemValue::None && interface.stage != Stage::Pixel;
            if self.class_of(element) == StorageClass::Output && (is_plain || element.capture.is_some()) {
                self.varying(id)?;
            }
        }
        Ok(())
    }

    pub(crate) fn is_opengl(&self) -> bool {
        self.job.options.environment == Environment::OpenGl4_5
    }

    fn class_of(&self, element: &Element) -> StorageClass {
        match (element.io, self.module.interface.stage) {
            (Io::Output, _) | (Io::Patch, Stage::Hull) => StorageClass::Output,
            _ => StorageClass::Input,
        }
    }

    fn varying(&mut self, id: ElementId) -> Result<Varying> {
        if let Some(varying) = self.varyings.elements[id] {
            return Ok(varying);
        }
        let interface = &self.module.interface;
        let element = &interface.elements[id];
        let class = self.class_of(element);
        let vertices = interface.vertices(element.io);
        let varying = match self.builtin_for(id) {
            Some((shape, entry)) => {
                let known = self.varyings.builtins.len();
                let variable = self.builtin_variable(shape, class, vertices);
                if element.system_value == SystemValue::Barycentrics && self.varyings.builtins.len() > known {
                    self.decorate_interpolation(variable, element);
                }
                Varying { variable, class, ty: shape.ty, signed: false, entry, is_builtin: true }
            }
            None if element.register == Element::NO_REGISTER => {
                return Err(errors::system_value(interface.name(element.semantic)));
            }
            None => self.declare_plain(element, class, vertices),
        };
        self.varyings.elements[id] = Some(varying);
        Ok(varying)
    }

    /// The built-in variable of an element, and its first entry there if that is an array.
    fn builtin_for(&self, id: ElementId) -> Option<(Shape, Option<u32>)> {
        let interface = &self.module.interface;
        let element = Some(&interface.elements[id]).filter(|element| interface.is_builtin(element))?;
        let (builtin, entry) = match element.system_value {
            SystemValue::Position if interface.stage == Stage::Pixel => {
                return Some((Shape::single(BuiltIn::FragCoord, Scalar::F32.times(4)), None));
            }
            SystemValue::Barycentrics => {
                use Interpolation::{NoPerspective, NoPerspectiveCentroid, NoPerspectiveSample};
                let is_flat_on_screen =
                    matches!(element.interpolation, NoPerspective | NoPerspectiveCentroid | NoPerspectiveSample);
                let builtin = if is_flat_on_screen { BuiltIn::BaryCoordNoPerspKHR } else { BuiltIn::BaryCoordKHR };
                return Some((Shape::single(builtin, Scalar::F32.times(3)), None));
            }
            SystemValue::ShadingRate if element.io == Io::Input => (BuiltIn::ShadingRateKHR, None),
            SystemValue::ShadingRate => (BuiltIn::PrimitiveShadingRateKHR, None),
            SystemValue::Position => (BuiltIn::Position, None),
            SystemValue::ClipDistance => (BuiltIn::ClipDistance, Some(interface.distance_entry(id))),
            SystemValue::CullDistance => (BuiltIn::CullDistance, Some(interface.distance_entry(id))),
            SystemValue::PointSize => (BuiltIn::PointSize, None),
            SystemValue::RenderTargetArrayIndex => (BuiltIn::Layer, None),
            SystemValue::ViewportArrayIndex => (BuiltIn::ViewportIndex, None),
            SystemValue::PrimitiveId => (BuiltIn::PrimitiveId, None),
            SystemValue::VertexId => (if self.is_opengl() { BuiltIn::VertexId } else { BuiltIn::VertexIndex }, None),
            SystemValue::InstanceId => {
                (if self.is_opengl() { BuiltIn::InstanceId } else { BuiltIn::InstanceIndex }, None)
            }
            SystemValue::SampleIndex => (BuiltIn::SampleId, None),
            SystemValue::Depth | SystemValue::DepthGreaterEqual | SystemValue::DepthLessEqual => {
                (BuiltIn::FragDepth, None)
            }
            SystemValue::Coverage => (BuiltIn::SampleMask, Some((0, 1))),
            SystemValue::StencilRef => (BuiltIn::FragStencilRefEXT, None),
            SystemValue::QuadEdgeTessFactor | SystemValue::TriEdgeTessFactor => {
                (BuiltIn::TessLevelOuter, Some((element.index.min(3), 4)))
            }
            SystemValue::QuadInsideTessFactor | SystemValue::TriInsideTessFactor => {
                (BuiltIn::TessLevelInner, Some((element.index.min(1), 2)))
            }
            SystemValue::LineDensityTessFactor => (BuiltIn::TessLevelOuter, Some((0, 4))),
            SystemValue::LineDetailTessFactor => (BuiltIn::TessLevelOuter, Some((1, 4))),
            _ => return None,
        };
        Some(match entry {
            Some((entry, length)) => (Shape { builtin, ty: element.ty().lane(), length: Some(length) }, Some(entry)),
            None => (Shape::single(builtin, element.ty()), None),
        })
    }

    fn builtin_variable(&mut self, shape: Shape, class: StorageClass, vertices: Option<u32>) -> Id {
        let known = self.varyings.builtins.iter().find(|known| (known.0, known.1) == (shape.builtin, class));
        if let Some(&(_, _, variable)) = known {
            return variable;
        }
        let lane = self.out.ty(shape.ty);
        let ty =
            [shape.length, vertices].into_iter().flatten().fold(lane, |ty, length| self.out.array(ty, length.max(1)));
        let variable = self.out.variable(class, ty, None);
        self.varyings.builtins.push((shape.builtin, class, variable));
        self.out.decorate(variable, Decoration::BuiltIn, &[shape.builtin as u32]);
        self.require_for(shape.builtin);

        let stage = self.module.interface.stage;
        let decoration = match shape.builtin {
            BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner => Some(Decoration::Patch),
            BuiltIn::Position if class == StorageClass::Output && self.job.device.invariant_position => {
                Some(Decoration::Invariant)
            }
            BuiltIn::SampleMask => None,
            _ => (stage == Stage::Pixel && class == StorageClass::Input && shape.ty == Type::I32)
                .then_some(Decoration::Flat),
        };
        if let Some(decoration) = decoration {
            self.out.decorate(variable, decoration, &[]);
        }
        if let stream @ 1.. = self.module.interface.state.rasterized_stream
            && class == StorageClass::Output
        {
            self.put_in_stream(variable, stream);
        }
        variable
    }

    fn require_for(&mut self, builtin: BuiltIn) {
        let stage = self.module.interface.stage;
        let before_geometry = matches!(stage, Stage::Vertex | Stage::Domain);
        let capability = match builtin {
            BuiltIn::Layer | BuiltIn::ViewportIndex if before_geometry && self.out.version < V1_5 => {
                Capability::ShaderViewportIndexLayerEXT
            }
            BuiltIn::Layer if before_geometry => Capability::ShaderLayer,
            BuiltIn::ViewportIndex if before_geometry => Capability::ShaderViewportIndex,
            BuiltIn::ViewportIndex => Capability::MultiViewport,
            BuiltIn::Layer | BuiltIn::PrimitiveId if stage == Stage::Pixel => Capability::Geometry,
            BuiltIn::PointSize if stage == Stage::Geometry => Capability::GeometryPointSize,
            BuiltIn::PointSize if stage == Stage::Domain => Capability::TessellationPointSize,
            BuiltIn::ClipDistance => Capability::ClipDistance,
            BuiltIn::CullDistance => Capability::CullDistance,
            BuiltIn::SampleId => Capability::SampleRateShading,
            BuiltIn::BaseVertex | BuiltIn::BaseInstance => Capability::DrawParameters,
            BuiltIn::FragStencilRefEXT => Capability::StencilExportEXT,
            BuiltIn::ViewIndex => Capability::MultiView,
            BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR => Capability::FragmentBarycentricKHR,
            BuiltIn::ShadingRateKHR | BuiltIn::PrimitiveShadingRateKHR => Capability::FragmentShadingRateKHR,
            BuiltIn::FullyCoveredEXT => Capability::FragmentFullyCoveredEXT,
            _ => return,
        };
        self.out.require(capability);
    }

    fn declare_plain(&mut self, element: &Element, class: StorageClass, vertices: Option<u32>) -> Varying {
        let interface = &self.module.interface;
        let ty = element.ty();
        let signed = matches!(element.component, ComponentType::Int | ComponentType::Int16 | ComponentType::Int64);
        let single = self.out.type_with_sign(ty, signed);
        let whole = vertices
            .or(element.per_vertex.then_some(3))
            .map_or(single, |vertices| self.out.array(single, vertices.max(1)));
        let variable = self.out.variable(class, whole, None);
        self.out.decorate(variable, Decoration::Location, &[interface.location(element)]);
        if element.mask.lowest() != 0 {
            self.out.decorate(variable, Decoration::Component, &[element.mask.lowest().into()]);
        }
        if ty.scalar.bits() == 16 {
            self.out.require(Capability::StorageInputOutput16);
        }
        if element.io == Io::Patch {
            self.out.decorate(variable, Decoration::Patch, &[]);
        }
        if element.second_source {
            self.out.decorate(variable, Decoration::Index, &[1]);
        }
        if interface.stage == Stage::Pixel && class == StorageClass::Input {
            self.decorate_interpolation(variable, element);
        }
        if element.stream != 0 {
            self.put_in_stream(variable, element.stream);
        }
        if let Some(capture) = element.capture {
            self.out.decorate(variable, Decoration::XfbBuffer, &[capture.buffer]);
            self.out.decorate(variable, Decoration::XfbStride, &[capture.stride]);
            self.out.decorate(variable, Decoration::Offset, &[capture.offset]);
        }
        if self.job.debug_names {
            let prefix = if class == StorageClass::Input { "in" } else { "out" };
            self.out.name(variable, &format!("{prefix}.{}{}", interface.name(element.semantic), element.index));
        }
        Varying { variable, class, ty, signed, entry: None, is_builtin: false }
    }

    fn put_in_stream(&mut self, variable: Id, stream: u8) {
        self.out.require(Capability::GeometryStreams);
        self.out.decorate(variable, Decoration::Stream, &[stream.into()]);
    }

    fn decorate_interpolation(&mut self, variable: Id, element: &Element) {
        let is_barycentric = element.system_value == SystemValue::Barycentrics;
        let decorations: &[Decoration] = match element.interpolation {
            // The variable itself says whether there is perspective.
            Interpolation::NoPerspective | Interpolation::Constant if is_barycentric => &[],
            Interpolation::NoPerspectiveCentroid if is_barycentric => &[Decoration::Centroid],
            Interpolation::NoPerspectiveSample if is_barycentric => &[Decoration::Sample],
            _ if element.per_vertex && !is_barycentric => {
                self.out.require(Capability::FragmentBarycentricKHR);
                &[Decoration::PerVertexKHR]
            }
            _ if !matches!(element.ty().scalar, Scalar::F16 | Scalar::F32) => &[Decoration::Flat],
            Interpolation::Constant => &[Decoration::Flat],
            Interpolation::Undefined | Interpolation::Linear => &[],
            Interpolation::LinearCentroid => &[Decoration::Centroid],
            Interpolation::LinearSample => &[Decoration::Sample],
            Interpolation::NoPerspective => &[Decoration::NoPerspective],
            Interpolation::NoPerspectiveCentroid => &[Decoration::NoPerspective, Decoration::Centroid],
            Interpolation::NoPerspectiveSample => &[Decoration::NoPerspective, Decoration::Sample],
        };
        if decorations.contains(&Decoration::Sample) {
            self.out.require(Capability::SampleRateShading);
        }
        decorations.iter().for_each(|&decoration| self.out.decorate(variable, decoration, &[]));
    }
}
