//! An entry point's parameters, cut into ports: one for each vector, tied to a signature element or a built-in input.

use dxshade_base::Mask;
use dxshade_base::d3d::{Interpolation, Stage, SystemValue, Topology};
use dxshade_ir::{self as ir, Builtin, ElementId, Io, Lane, Op, Value};

use super::expression::numeric;
use super::semantics::{self, Edges, Meaning};
use super::{Lowerer, messages};
use crate::diagnostics::{At, Result};
use crate::program::{Expr, Semantic, Variable};
use crate::syntax::Modifiers;
use crate::types::{Numeric, Scalar, Type};

/// More than any signature has.
const MOST_PORTS: usize = 1024;

#[derive(Clone, Copy)]
pub(super) struct Port<'a> {
    pub at: At,
    pub io: Io,
    pub stream: u8,
    pub semantic: Semantic<'a>,
    pub meaning: Meaning,
    pub scalar: Scalar,
    pub lanes: u8,
    pub interpolation: Interpolation,
    /// For the first vector of an array or matrix, how many it has; for its others 0. `None` for a lone vector.
    pub span: Option<u32>,
    /// It is the first of an array or a structure, or in a structure whose semantic is given from outside.
    pub starts_register: bool,
    pub is_row_of_matrix: bool,
    pub element: ElementId,
    /// Direct3D 9's `VFACE`, which is 1 or -1.
    is_signed_face: bool,
}

/// One of a geometry shader's output streams.
pub(super) struct Stream {
    pub first_port: u32,
    pub topology: Topology,
    pub is_used: bool,
}

/// What a parameter, or the part of it that is being cut up, hands down to its fields.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub io: Io,
    pub stream: u8,
    pub is_per_vertex: bool,
    pub is_result: bool,
    pub name: &'a str,
    pub at: At,
    pub modifiers: Modifiers,
}

impl<'a> Side<'a> {
    pub(super) fn of(variable: &Variable<'a>, io: Io) -> Self {
        let Variable { name, at, modifiers, .. } = *variable;
        Self { io, stream: 0, is_per_vertex: false, is_result: false, name, at, modifiers }
    }
}

impl<'a> Lowerer<'a, '_> {
    /// Adds the ports of a value. Returns the number of the first.
    pub(super) fn add_ports(
        &mut self,
        ty: Type<'a>,
        side: Side<'a>,
        mut semantic: Option<Semantic<'a>>,
    ) -> Result<u32> {
        let first = self.ports.len() as u32;
        self.cut(ty, side, &mut semantic).map(|()| first)
    }

    /// A semantic from outside takes the place of those inside, and counts on through them.
    fn cut(&mut self, ty: Type<'a>, side: Side<'a>, semantic: &mut Option<Semantic<'a>>) -> Result<()> {
        let first = self.ports.len();
        match ty {
            _ if first > MOST_PORTS => return Err(messages::signature_too_large(side.at)),
            _ if ty.components() == 0 => return Ok(()),
            Type::Array(array) => {
                (0..array.length).try_for_each(|_| self.cut(array.element, side, semantic))?;
                self.ports[first].starts_register = true;
            }
            Type::Struct(structure) if ty.interface().is_none() => {
                for field in structure.fields {
                    let inner = Side { name: field.text, modifiers: side.modifiers | field.modifiers, ..side };
                    let mut own = field.semantic;
                    self.cut(field.ty, inner, if semantic.is_some() { semantic } else { &mut own })?;
                }
                let count = if semantic.is_some() { usize::MAX } else { 1 };
                self.ports[first..].iter_mut().take(count).for_each(|port| port.starts_register = true);
            }
            Type::Numeric(numeric) => {
                (0..numeric.stored().0).try_for_each(|_| self.add_port(numeric, side, semantic))?
            }
            _ if side.io == Io::Output => return Err(messages::object_as_output(side.at, side.name)),
            _ => self
                .ports
                .push(Port { meaning: Meaning::Object, ..self.plain_port(side, Numeric::scalar(Scalar::Uint)) }),
        }
        let is_run =
            ty.innermost().0.numeric().is_some() && (self.ports.len() > first + 1 || matches!(ty, Type::Array(_)));
        if is_run {
            let count = (self.ports.len() - first) as u32;
            self.ports[first..].iter_mut().for_each(|port| port.span = Some(0));
            self.ports[first].span = Some(count);
        }
        Ok(())
    }

    fn plain_port(&self, side: Side<'a>, ty: Numeric) -> Port<'a> {
        Port {
            at: side.at,
            io: side.io,
            stream: side.stream,
            semantic: Semantic::default(),
            meaning: Meaning::Object,
            scalar: ty.scalar,
            lanes: ty.stored().1,
            interpolation: Interpolation::Undefined,
            span: None,
            starts_register: false,
            is_row_of_matrix: ty.is_matrix() && !ty.is_column_major(),
            element: ElementId(0),
            is_signed_face: false,
        }
    }

    fn add_port(&mut self, ty: Numeric, side: Side<'a>, counter: &mut Option<Semantic<'a>>) -> Result<()> {
        let (stage, at) = (self.stage(), side.at);
        let Some(counter) = counter else {
            let is_output = side.io == Io::Output || side.io == Io::Patch && stage == Stage::Hull;
            return Err(match is_output {
                true if side.is_result => messages::result_without_semantic(at, side.name),
                true => messages::output_without_semantic(at, side.name),
                false => messages::input_without_semantic(at, side.name),
            });
        };
        let modern = semantics::modern_name(counter.name, stage, side.io)
            .filter(|_| self.settings.backwards_compatible || self.settings.profile.is_direct3d9())
            .filter(|_| {
                !(self.settings.profile.is_direct3d9()
                    && stage == Stage::Pixel
                    && counter.name.eq_ignore_ascii_case("POSITION"))
            });
        let semantic = Semantic { name: modern.unwrap_or(counter.name), ..*counter };
        counter.index = counter.index.wrapping_add(1);

        let mut port = Port { semantic, is_signed_face: modern == Some("SV_IsFrontFace"), ..self.plain_port(side, ty) };
        let found = semantics::meaning(semantic.name, Edges::of(stage, side.io, side.is_per_vertex));
        let (meaning, most_lanes) =
            found.ok_or_else(|| messages::misplaced_semantic(semantic.at, semantic.name, self.settings.profile))?;
        if ty.scalar == Scalar::Double {
            return Err(messages::double_in_signature(at, side.name));
        } else if port.lanes > most_lanes {
            return Err(messages::system_value_type(at, semantic.name));
        }
        port.meaning = match (meaning, self.b.interface.state.domain) {
            (Meaning::Packed(value), Some(domain)) => {
                Meaning::Packed(semantics::factor_in(domain, value, semantic.index))
            }
            _ => meaning,
        };
        self.check_system_value(&port)?;
        let suffix = if semantic.is_centroid { Modifiers::CENTROID } else { Modifiers::empty() };
        port.interpolation = interpolation(&port, side.modifiers | suffix);
        if stage == Stage::Pixel
            && side.io == Io::Input
            && !ty.scalar.is_float()
            && port.meaning == Meaning::Packed(SystemValue::None)
        {
            let interpolates = side.modifiers.intersects(Modifiers::INTERPOLATION - Modifiers::NOINTERPOLATION);
            if interpolates {
                return Err(messages::interpolated_integer(at, side.name));
            }
        }
        self.ports.push(port);
        Ok(())
    }

    fn check_system_value(&mut self, port: &Port) -> Result<()> {
        use SystemValue::*;
        self.b.place = port.at.0;
        let (name, is_float) = (port.semantic.name, port.scalar.is_float());
        let fits = match port.meaning {
            Meaning::Packed(Position) => {
                is_float
                    && (port.lanes == 4
                        || port.io != Io::Output
                        || self.stage() == Stage::Hull
                        || self.settings.profile.is_direct3d9() && self.settings.profile.at_least(3, 0))
            }
            Meaning::Packed(ClipDistance | CullDistance) | Meaning::Builtin(Builtin::DomainLocation) => is_float,
            Meaning::Packed(IsFrontFace) => !is_float || port.is_signed_face,
            Meaning::Packed(SampleIndex) | Meaning::Unpacked(Coverage) => {
                self.require_model(4, 1, name).map(|()| !is_float)?
            }
            Meaning::Packed(VertexId | InstanceId | PrimitiveId | RenderTargetArrayIndex | ViewportArrayIndex) => {
                !is_float
            }
            Meaning::Unpacked(Target) if port.semantic.index > 7 => {
                return Err(messages::target_index(port.at, port.semantic.index));
            }
            Meaning::Unpacked(Depth) => is_float,
            Meaning::Unpacked(DepthGreaterEqual | DepthLessEqual) => {
                self.require_model(5, 0, name).map(|()| is_float)?
            }
            // FXC allows it before gs_5_0 too.
            Meaning::Builtin(Builtin::GeometryInstanceId) => !is_float,
            Meaning::Unpacked(StencilRef) | Meaning::Builtin(Builtin::Coverage | Builtin::InnerCoverage) => {
                self.require_model(5, 0, name).map(|()| !is_float)?
            }
            _ => true,
        };
        if fits { Ok(()) } else { Err(messages::system_value_type(port.at, name)) }
    }

    /// The value of a port, with the bits that a variable of its type would hold.
    pub(super) fn read_port(&mut self, number: u32, vertex: Value) -> Result<Value> {
        let port = self.ports[number as usize];
        let value = match port.meaning {
            Meaning::Builtin(builtin) => self.b.builtin(builtin),
            Meaning::Unpacked(SystemValue::PrimitiveId) => self.b.builtin(Builtin::PrimitiveId),
            _ => self.b.input(port.element, vertex),
        };
        Ok(match self.b.ty(value).scalar {
            _ if port.is_signed_face => {
                let is_front = self.b.reinterpret(value, ir::Scalar::Bool);
                let front = self.b.f32(1.0);
                let back = self.b.f32(-1.0);
                let face = self.b.select(is_front, front, back);
                self.cast(face, Scalar::Float, port.scalar)
            }
            ir::Scalar::Bool => self.cast(value, Scalar::Bool, port.scalar),
            ir::Scalar::I32 if port.scalar.is_float() => self.cast(value, Scalar::Uint, port.scalar),
            _ => value,
        })
    }

    /// Takes a value off the stack and writes it to the ports from `first` on. Lanes that were never set are left out.
    pub(super) fn write_ports(&mut self, first: u32, ty: Type<'a>, name: &str, at: At) -> Result<()> {
        let start = self.stack.len() - ty.components() as usize;
        let mut number = first as usize;
        let mut position = start;
        let mut is_complete = true;
        let mut unset = None;
        ty.for_each_leaf(&mut |leaf| {
            let leaf = numeric(leaf);
            let (vectors, count) = leaf.stored();
            for vector in 0..vectors {
                let lanes = [0, 1, 2, 3].map(|lane| {
                    let source = self.stack[position + usize::from(leaf.stored_component(vector, lane.min(count - 1)))];
                    if self.undefined_source(source).is_some() { Lane::UNDEFINED } else { source }
                });
                is_complete &= !lanes.contains(&Lane::UNDEFINED);
                let port = self.ports[number];
                let is_needed = matches!(
                    port.meaning,
                    Meaning::Packed(SystemValue::Position) | Meaning::Unpacked(SystemValue::Depth)
                );
                unset = unset.or((is_needed && lanes == [Lane::UNDEFINED; 4]).then_some(port.semantic.name));
                self.write_port(port, &lanes[..count.into()]);
                number += 1;
            }
            position += usize::from(leaf.count());
        });
        if !is_complete && self.b.is_reachable() {
            // Before Shader Model 4, only an output itself may be left unwritten, and not a variable that it copies.
            let mut sources = self.stack[start..].iter().filter_map(|&lane| Some(self.undefined_source(lane)?.1));
            if let Some(copied) =
                sources.find(|&it| self.settings.profile.is_direct3d9() && it != name && !it.is_empty())
            {
                return Err(messages::never_written(at, copied));
            }
            if let Some(semantic) = unset.filter(|_| matches!(self.stage(), Stage::Vertex | Stage::Pixel)) {
                return Err(messages::system_value_unset(at, name, semantic));
            }
            self.log.warn(messages::incomplete_output(at, name));
        }
        self.stack.truncate(start);
        Ok(())
    }

    fn write_port(&mut self, port: Port, lanes: &[Lane]) {
        let written = lanes
            .iter()
            .zip(0..)
            .filter(|&(&lane, _)| lane != Lane::UNDEFINED)
            .fold(0, |bits, (_, lane)| bits | 1 << lane);
        if written == 0 || !self.b.is_reachable() {
            return;
        }
        let element = &mut self.b.interface_mut().elements[port.element];
        element.used |= Mask::new(written << element.mask.lowest());
        let scalar = element.ty().scalar;
        let is_factor = element.is_tess_factor();
        let value = self.b.gather(lanes, port.scalar.lowered());
        let mut value = self.b.reinterpret(value, scalar);
        if let Some(most) = self.b.interface.state.max_tess_factor.filter(|_| is_factor) {
            value = self.b.op_float(Op::FMin, value, most.into());
        }
        self.b.output(port.element, value);
    }

    pub(super) fn most_streams(&self) -> u8 {
        if self.settings.profile.at_least(5, 0) { 4 } else { 1 }
    }

    /// Only the streams that are used must fit the profile and each other.
    pub(super) fn use_stream(&mut self, number: u8) -> Result<u8> {
        if number >= self.most_streams() {
            return Err(messages::too_many_streams(self.at(), self.most_streams()));
        }
        let stream = &mut self.streams[usize::from(number)];
        stream.is_used = true;
        self.b.interface_mut().state.output_topology = Some(stream.topology);
        let used = || self.streams.iter().filter(|stream| stream.is_used);
        if used().count() > 1 && used().any(|stream| stream.topology != Topology::PointList) {
            return Err(messages::streams_need_points(self.at()));
        }
        Ok(number)
    }

    /// A stream that the code never touches has no signature.
    pub(super) fn drop_unused_streams(&mut self) {
        for element in self.b.interface_mut().elements.iter_mut().filter(|element| element.io == Io::Output) {
            element.dropped = self.streams.get(usize::from(element.stream)).is_some_and(|stream| !stream.is_used);
        }
    }

    pub(super) fn emit(&mut self, stream: u8, vertex: &'a Expr<'a>) -> Result<()> {
        self.expression(vertex)?;
        self.write_ports(self.streams[usize::from(stream)].first_port, vertex.ty, "the vertex", vertex.at)?;
        self.b.stream(Op::Emit, stream);
        Ok(())
    }
}

/// How a port would be interpolated. In every stage that decides what may share its register.
fn interpolation(port: &Port, modifiers: Modifiers) -> Interpolation {
    let is_position = port.meaning == Meaning::Packed(SystemValue::Position);
    let is_flat = !port.scalar.is_float()
        || port.is_signed_face
        || modifiers.contains(Modifiers::NOINTERPOLATION) && !is_position;
    let ignores_depth = is_position || modifiers.contains(Modifiers::NOPERSPECTIVE);
    match (ignores_depth, modifiers.contains(Modifiers::SAMPLE), modifiers.contains(Modifiers::CENTROID)) {
        _ if port.io == Io::Patch => Interpolation::Undefined,
        _ if is_flat => Interpolation::Constant,
        (false, true, _) => Interpolation::LinearSample,
        (false, _, true) => Interpolation::LinearCentroid,
        (false, ..) => Interpolation::Linear,
        (true, true, _) => Interpolation::NoPerspectiveSample,
        (true, _, true) => Interpolation::NoPerspectiveCentroid,
        (true, ..) => Interpolation::NoPerspective,
    }
}
