//! An entry point's parameters, cut into ports: one for each vector, tied to a signature element or a built-in input.

use dxshade_base::d3d::{Interpolation, Stage, SystemValue};
use dxshade_ir::{Builtin, ElementId, Io};

use super::semantics::{self, Edges, Meaning};
use super::{Lowerer, messages};
use crate::diagnostics::{At, Fault, Result};
use crate::program::{Semantic, Variable};
use crate::syntax::Modifiers;
use crate::types::{Numeric, Scalar, Type};

/// More than any signature has.
const MOST_PORTS: usize = 1024;
const RENDER_TARGETS: u32 = 8;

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
    pub span: Span,
    /// It is the first of an array or a structure, or in a structure whose semantic is given from outside.
    pub starts_register: bool,
    pub is_row_of_matrix: bool,
    pub element: ElementId,
    /// Direct3D 9's `VFACE`, which is 1 or -1.
    pub is_signed_face: bool,
}

/// A port's part in an array or matrix, whose vectors must lie in one lane of neighbouring registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Span {
    Alone,
    /// With the number of them all.
    First(u32),
    Later,
}

/// The parameter, result or field that declares some ports, with what it hands down to its own fields.
#[derive(Clone, Copy)]
pub(super) struct Declarer<'a> {
    pub io: Io,
    pub stream: u8,
    pub is_per_vertex: bool,
    pub is_result: bool,
    pub name: &'a str,
    pub at: At,
    pub modifiers: Modifiers,
}

impl<'a> Declarer<'a> {
    pub(super) fn of(variable: &Variable<'a>, io: Io) -> Self {
        let Variable { name, at, modifiers, .. } = *variable;
        Self { io, stream: 0, is_per_vertex: false, is_result: false, name, at, modifiers }
    }
}

impl<'a> Port<'a> {
    /// One for a vector of `ty`, which has no semantic yet.
    fn new(declarer: Declarer<'a>, ty: Numeric) -> Self {
        Self {
            at: declarer.at,
            io: declarer.io,
            stream: declarer.stream,
            semantic: Semantic::default(),
            meaning: Meaning::Object,
            scalar: ty.scalar,
            lanes: ty.stored_lanes(),
            interpolation: Interpolation::Undefined,
            span: Span::Alone,
            starts_register: false,
            is_row_of_matrix: ty.is_matrix() && !ty.is_column_major(),
            element: ElementId(0),
            is_signed_face: false,
        }
    }
}

impl<'a> Lowerer<'a, '_> {
    /// Adds the ports of a value. Returns the number of the first.
    pub(super) fn add_ports(
        &mut self,
        ty: Type<'a>,
        declarer: Declarer<'a>,
        mut semantic: Option<Semantic<'a>>,
    ) -> Result<u32> {
        let first = self.ports.len() as u32;
        self.cut(ty, declarer, &mut semantic).map(|()| first)
    }

    /// A semantic from outside takes the place of those inside, and counts on through them.
    fn cut(&mut self, ty: Type<'a>, declarer: Declarer<'a>, semantic: &mut Option<Semantic<'a>>) -> Result<()> {
        let first = self.ports.len();
        match ty {
            _ if first > MOST_PORTS => return Err(messages::signature_too_large(declarer.at)),
            _ if ty.components() == 0 => return Ok(()),
            Type::Array(array) => {
                (0..array.length).try_for_each(|_| self.cut(array.element, declarer, semantic))?;
                self.ports[first].starts_register = true;
            }
            Type::Struct(structure) if ty.interface().is_none() => {
                for field in structure.fields {
                    let inner =
                        Declarer { name: field.text, modifiers: declarer.modifiers | field.modifiers, ..declarer };
                    let mut own = field.semantic;
                    self.cut(field.ty, inner, if semantic.is_some() { semantic } else { &mut own })?;
                }
                let count = if semantic.is_some() { usize::MAX } else { 1 };
                self.ports[first..].iter_mut().take(count).for_each(|port| port.starts_register = true);
            }
            Type::Numeric(numeric) => {
                (0..numeric.stored_vectors()).try_for_each(|_| self.add_port(numeric, declarer, semantic))?
            }
            _ if declarer.io == Io::Output => return Err(messages::object_as_output(declarer.at, declarer.name)),
            _ => self.ports.push(Port::new(declarer, Numeric::scalar(Scalar::Uint))),
        }
        let is_run = ty.innermost().numeric().is_some() && (self.ports.len() > first + 1 || ty.is_array());
        if is_run {
            let count = (self.ports.len() - first) as u32;
            self.ports[first..].iter_mut().for_each(|port| port.span = Span::Later);
            self.ports[first].span = Span::First(count);
        }
        Ok(())
    }

    pub(super) fn is_output(&self, io: Io) -> bool {
        io == Io::Output || io == Io::Patch && self.stage() == Stage::Hull
    }

    /// Adds the port of one vector of `ty`. It takes the `next` semantic, whose index then counts on.
    fn add_port(&mut self, ty: Numeric, declarer: Declarer<'a>, next: &mut Option<Semantic<'a>>) -> Result<()> {
        let next = next.as_mut().ok_or_else(|| self.missing_semantic(declarer))?;
        let modern = self.modern_name(next.name, declarer.io);
        let semantic = Semantic { name: modern.unwrap_or(next.name), ..*next };
        next.index = next.index.wrapping_add(1);

        let mut port = Port { semantic, is_signed_face: modern == Some("SV_IsFrontFace"), ..Port::new(declarer, ty) };
        port.meaning = self.meaning(&port, declarer)?;
        self.check_system_value(&port)?;
        let suffix = if semantic.is_centroid { Modifiers::CENTROID } else { Modifiers::empty() };
        port.interpolation = interpolation(&port, declarer.modifiers | suffix);

        let is_varying = (self.stage(), declarer.io) == (Stage::Pixel, Io::Input) && port.meaning == semantics::PLAIN;
        let interpolates = declarer.modifiers.intersects(Modifiers::INTERPOLATION - Modifiers::NOINTERPOLATION);
        if is_varying && interpolates && !ty.scalar.is_float() {
            return Err(messages::interpolated_integer(declarer.at, declarer.name));
        }
        self.ports.push(port);
        Ok(())
    }

    fn missing_semantic(&self, Declarer { io, is_result, at, name, .. }: Declarer) -> Fault {
        if !self.is_output(io) {
            messages::input_without_semantic(at, name)
        } else if is_result {
            messages::result_without_semantic(at, name)
        } else {
            messages::output_without_semantic(at, name)
        }
    }

    /// The system value that one of Direct3D 9's semantics stands for, where the profile or `/Gec` allows those.
    fn modern_name(&self, semantic: &str, io: Io) -> Option<&'static str> {
        let is_renamed = if self.settings.profile.is_direct3d9() {
            // There only `VPOS` is the pixel's position.
            self.stage() != Stage::Pixel || !semantic.eq_ignore_ascii_case("POSITION")
        } else {
            self.settings.backwards_compatible
        };
        semantics::modern_name(semantic, self.stage(), io).filter(|_| is_renamed)
    }

    fn meaning(&self, port: &Port, declarer: Declarer) -> Result<Meaning> {
        let Semantic { at, name, index, .. } = port.semantic;
        let found = semantics::meaning(name, Edges::of(self.stage(), declarer.io, declarer.is_per_vertex));
        let (meaning, most_lanes) =
            found.ok_or_else(|| messages::misplaced_semantic(at, name, self.settings.profile))?;
        if port.scalar == Scalar::Double {
            return Err(messages::double_in_signature(declarer.at, declarer.name));
        } else if port.lanes > most_lanes {
            return Err(messages::system_value_type(declarer.at, name));
        }
        Ok(match (meaning, self.b.interface.state.domain) {
            (Meaning::Packed(value), Some(domain)) => Meaning::Packed(semantics::factor_in(domain, value, index)),
            _ => meaning,
        })
    }

    fn check_system_value(&mut self, port: &Port) -> Result<()> {
        use SystemValue::*;
        self.locate(port.at);
        let name = port.semantic.name;
        let is_float = port.scalar.is_float();
        let fits = match port.meaning {
            Meaning::Packed(Position) => {
                let may_be_short =
                    port.io != Io::Output || self.stage() == Stage::Hull || self.settings.profile.model.major == 3;
                is_float && (port.lanes == 4 || may_be_short)
            }
            Meaning::Packed(ClipDistance | CullDistance) | Meaning::Builtin(Builtin::DomainLocation) => is_float,
            Meaning::Packed(IsFrontFace) => !is_float || port.is_signed_face,
            Meaning::Packed(SampleIndex) | Meaning::Unpacked(Coverage) => {
                self.require_model(4, 1, name).map(|()| !is_float)?
            }
            Meaning::Packed(VertexId | InstanceId | PrimitiveId | RenderTargetArrayIndex | ViewportArrayIndex) => {
                !is_float
            }
            Meaning::Unpacked(Target) if port.semantic.index >= RENDER_TARGETS => {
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
