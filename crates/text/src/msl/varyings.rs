//! The members of `in` and `out`, and the built-in parameters.

use dxshade_base::d3d::{Interpolation, Stage, SystemValue};
use dxshade_ir::{Builtin, ElementId, Inst, Op, Scalar, Type};

use super::Writer;
use crate::expression::Sign::Unsigned;
use crate::expression::{Expr, Level, Operand, Piece};
use crate::varyings::{Location, Place, has_perspective};

/// The attribute of an input, and the function that reads one which is an `interpolant`.
fn sampling(interpolation: Interpolation) -> (&'static str, &'static str) {
    match interpolation {
        Interpolation::Undefined | Interpolation::Linear => ("", "center"),
        Interpolation::Constant => (", flat", "center"),
        Interpolation::LinearCentroid => (", centroid_perspective", "centroid"),
        Interpolation::LinearSample => (", sample_perspective", "sample"),
        Interpolation::NoPerspective => (", center_no_perspective", "center"),
        Interpolation::NoPerspectiveCentroid => (", centroid_no_perspective", "centroid"),
        Interpolation::NoPerspectiveSample => (", sample_no_perspective", "sample"),
    }
}

impl Writer<'_, '_> {
    pub(super) fn declare_varying(&mut self, location: &Location) -> Place {
        let &Location { number, is_output, ty, name, ref element, .. } = location;
        if element.per_vertex {
            self.refuse_feature("inputs of each vertex in fragment functions");
        }
        let member = match (self.module.interface.stage == Stage::Pixel, is_output) {
            (false, false) => self.text((ty, " ", name, " [[attribute(", number, ")]]")),
            (false, true) => self.text((ty, " ", name, " [[user(locn", number, ")]]")),
            (true, false) if location.is_pulled => {
                self.need(230, "interpolation at a sample or an offset");
                let mode = if has_perspective(element.interpolation) { "perspective> " } else { "no_perspective> " };
                self.text(("interpolant<", ty, ", interpolation::", mode, name, " [[user(locn", number, ")]]"))
            }
            (true, false) => {
                self.text((ty, " ", name, " [[user(locn", number, ")", sampling(location.interpolation()).0, "]]"))
            }
            (true, true) => {
                let source = element.second_source.then_some(", index(1)");
                self.text((ty, " ", name, " [[color(", number, ")", source, "]]"))
            }
        };
        let members = if is_output { &mut self.dialect.state.outputs } else { &mut self.dialect.state.inputs };
        members.push(member);
        Place::new(self.text((if is_output { "out." } else { "in." }, name)))
    }

    /// A parameter that is named after its attribute.
    pub(super) fn builtin_input(&mut self, attribute: &'static str, ty: impl Piece) -> Expr {
        if self.is_first_need(attribute) {
            self.add_parameter((ty, " ", attribute, " [[", attribute, "]]"));
        }
        self.text(attribute)
    }

    /// `path` is `out.` and the member's name.
    fn builtin_output(&mut self, path: &'static str, ty: Type, attribute: impl Piece, length: Option<u32>) -> Place {
        if self.is_first_need(path) {
            let member = self.text((
                ty,
                " ",
                path.trim_start_matches("out."),
                " [[",
                attribute,
                "]]",
                length.map(|it| (" [", it, "]")),
            ));
            self.dialect.state.outputs.push(member);
        }
        Place::new(self.text(path).of(ty))
    }

    /// A vertex function that returns anything must return this.
    pub(super) fn declare_position(&mut self) -> Place {
        let invariant = self.job.device.invariant_position.then_some(", invariant");
        self.builtin_output("out.position", Scalar::F32.times(4), ("position", invariant), None)
    }

    pub(super) fn system_value(&mut self, id: ElementId) -> Option<Place> {
        let interface = &self.module.interface;
        let element = &interface.elements[id];
        let ty = element.ty();
        if !self.is_output(element) {
            let (attribute, ty, version) = match element.system_value {
                SystemValue::Position => ("position", Scalar::F32.times(4), 210),
                SystemValue::RenderTargetArrayIndex => ("render_target_array_index", ty, 210),
                SystemValue::ViewportArrayIndex => ("viewport_array_index", ty, 210),
                SystemValue::PrimitiveId => ("primitive_id", ty, 220),
                SystemValue::VertexId => ("vertex_id", ty, 210),
                SystemValue::InstanceId => ("instance_id", ty, 210),
                SystemValue::SampleIndex => ("sample_id", ty, 210),
                SystemValue::Barycentrics if has_perspective(element.interpolation) => {
                    ("barycentric_coord", Scalar::F32.times(3), 220)
                }
                _ => return None,
            };
            self.need(version, interface.name(element.semantic));
            return Some(Place::new(self.builtin_input(attribute, ty).of(ty)));
        }
        let (path, attribute) = match element.system_value {
            SystemValue::Position => return Some(self.declare_position()),
            SystemValue::ClipDistance => {
                let (entry, length) = interface.distance_entry(id);
                let array = self.builtin_output("out.clip_distance", Type::F32, "clip_distance", Some(length));
                return Some(Place { entry: Some(entry), ..array });
            }
            SystemValue::PointSize => ("out.point_size", "point_size"),
            SystemValue::RenderTargetArrayIndex => ("out.layer", "render_target_array_index"),
            SystemValue::ViewportArrayIndex => ("out.viewport", "viewport_array_index"),
            SystemValue::Depth => ("out.depth", "depth(any)"),
            SystemValue::DepthGreaterEqual => ("out.depth", "depth(greater)"),
            SystemValue::DepthLessEqual => ("out.depth", "depth(less)"),
            SystemValue::Coverage => ("out.sample_mask", "sample_mask"),
            SystemValue::StencilRef => ("out.stencil", "stencil"),
            _ => return None,
        };
        Some(self.builtin_output(path, ty, attribute, None))
    }

    pub(super) fn input(&mut self, inst: &Inst) -> Expr {
        let place = self.place(inst.element());
        let mut whole = place.variable;
        if place.is_pulled {
            let (_, declared) = sampling(self.module.interface.elements[inst.element()].interpolation);
            let (mode, argument) = match inst.op {
                Op::InputAtCentroid => ("centroid", Expr::NONE),
                Op::InputAtSample => ("sample", self.text(inst.operand(0))),
                // Metal counts from the pixel's corner.
                Op::InputAtOffset => ("offset", self.text((Operand(inst.operand(0), Unsigned, Level::Sum), " + 0.5f"))),
                _ if declared == "sample" => (declared, self.builtin_input("sample_id", "uint")),
                _ => (declared, Expr::NONE),
            };
            whole = self.computed((whole, ".interpolate_at_", mode, "(", argument, ")")).of(whole.ty);
        }
        self.element_from(whole, &place, inst.ty)
    }

    pub(super) fn builtin(&mut self, builtin: Builtin) -> Expr {
        let (attribute, version) = match builtin {
            Builtin::DispatchThreadId => ("thread_position_in_grid", 210),
            Builtin::GroupId => ("threadgroup_position_in_grid", 210),
            Builtin::GroupThreadId => ("thread_position_in_threadgroup", 210),
            Builtin::GroupIndex => ("thread_index_in_threadgroup", 210),
            Builtin::PrimitiveId => ("primitive_id", 220),
            Builtin::Coverage => ("sample_mask", 210),
            Builtin::PointCoord => ("point_coord", 210),
            Builtin::BaseVertex => ("base_vertex", 210),
            Builtin::BaseInstance => ("base_instance", 210),
            Builtin::FrontFacing => ("front_facing", 210),
            Builtin::ViewId => ("amplification_id", 220),
            Builtin::LaneIndex | Builtin::LaneCount if self.module.interface.stage == Stage::Vertex => {
                return self.lacks("SIMD-group operations in vertex functions");
            }
            Builtin::LaneIndex => ("thread_index_in_simdgroup", 220),
            Builtin::LaneCount => ("threads_per_simdgroup", 220),
            Builtin::InnerCoverage => return self.lacks("inner coverage"),
            _ => return self.not_spelled_out(builtin.name()),
        };
        self.need(version, attribute);
        self.builtin_input(attribute, builtin.ty())
    }
}
