//! GLSL's `in` and `out` variables, and its built-in ones.

use dxshade_base::d3d::{Interpolation, Stage, SystemValue};
use dxshade_ir::{Builtin, Element, ElementId, Inst, Interface, Io, Op, Scalar, Type};

use super::Writer;
use super::features::*;
use crate::expression::{Expr, Int};
use crate::varyings::{Location, Place, has_perspective};

pub(super) fn is_by_sample(interface: &Interface, element: &Element) -> bool {
    element.interpolation >= Interpolation::LinearSample
        && (interface.stage, element.io, element.ty().scalar) == (Stage::Pixel, Io::Input, Scalar::F32)
        && !(element.per_vertex || interface.is_builtin(element))
}

impl Writer<'_, '_> {
    pub(super) fn declare_varying(&mut self, location: &Location) -> Place {
        let (&Location { number, is_output, ty, ref element, .. }, interface) = (location, &self.module.interface);
        let is_between_stages = interface.stage != if is_output { Stage::Pixel } else { Stage::Vertex };
        let has_vertices = interface.vertices(element.io).is_some() || element.per_vertex;
        // Before 4.30 and in ES, both sides of a varying must say that it is flat.
        let is_interpolated =
            is_between_stages && (interface.stage == Stage::Pixel || is_output && interface.feeds_rasterizer());
        let qualifiers = match element.io {
            Io::Patch => "patch ",
            _ if element.per_vertex => {
                self.need(&BARYCENTRICS);
                "pervertexEXT "
            }
            _ if is_interpolated => self.interpolation(location.interpolation()),
            _ => "",
        };
        let declaration = (qualifiers, if is_output { "out " } else { "in " }, ty, " ");
        let mut name = location.name;
        if is_between_stages && !self.can_have(&VARYING_LOCATIONS) {
            // The stages can only meet by name.
            name = self.text(("varying", number));
            self.declare(|it| &mut it.varyings, (declaration, name, "; // ", location.name, "\n"));
        } else {
            let (stream, second) = (element.stream != 0, element.second_source);
            for (is_needed, feature) in
                [(is_between_stages, &VARYING_LOCATIONS), (stream, &STREAMS), (second, &DUAL_SOURCE)]
            {
                is_needed.then(|| self.need(feature));
            }
            let stream = stream.then_some((", stream = ", u32::from(element.stream)));
            let layout = ("layout(location = ", number, stream, second.then_some(", index = 1"), ") ");
            self.declare(|it| &mut it.varyings, (layout, declaration, name, has_vertices.then_some("[]"), ";\n"));
        }
        Place { has_vertices, ..Place::new(name) }
    }

    /// There is no `sample`, since Mesa wants it on both sides: such an input is interpolated where it is read.
    fn interpolation(&mut self, interpolation: Interpolation) -> &'static str {
        if !has_perspective(interpolation) {
            self.need(&NO_PERSPECTIVE);
        }
        match interpolation {
            Interpolation::Undefined | Interpolation::Linear | Interpolation::LinearSample => "",
            Interpolation::Constant => "flat ",
            Interpolation::LinearCentroid => "centroid ",
            Interpolation::NoPerspective | Interpolation::NoPerspectiveSample => "noperspective ",
            Interpolation::NoPerspectiveCentroid => "noperspective centroid ",
        }
    }

    /// Transform feedback takes whole variables, so what it captures gets one of just its own lanes.
    pub(super) fn declare_captures(&mut self) {
        for (id, element) in self.module.interface.elements.enumerate() {
            let Some(capture) = element.capture else { continue };
            self.need(&CAPTURE);
            let name = self.text(("captured", id.0)).of(element.ty());
            let stream = (element.stream != 0).then_some((", stream = ", u32::from(element.stream)));
            let place =
                ("xfb_buffer = ", capture.buffer, ", xfb_offset = ", capture.offset, ", xfb_stride = ", capture.stride);
            self.declare(|it| &mut it.varyings, ("layout(", place, stream, ") out ", name.ty, " ", name, ";\n"));
            self.dialect.state.captures.push((id, name));
        }
    }

    pub(super) fn system_value(&mut self, id: ElementId) -> Option<Place> {
        use SystemValue::{
            Barycentrics, ClipDistance, Coverage, CullDistance, Depth, DepthGreaterEqual, DepthLessEqual, InstanceId,
            LineDensityTessFactor, LineDetailTessFactor, PointSize, Position, PrimitiveId, QuadEdgeTessFactor,
            QuadInsideTessFactor, RenderTargetArrayIndex, SampleIndex, ShadingRate, StencilRef, TriEdgeTessFactor,
            TriInsideTessFactor, VertexId, ViewportArrayIndex,
        };
        let interface = &self.module.interface;
        let (element, stage) = (&interface.elements[id], interface.stage);
        let (in_pixel, in_geometry) = (stage == Stage::Pixel, stage == Stage::Geometry);
        let (name, feature, entry) = match element.system_value {
            Position if in_pixel => ("gl_FragCoord", None, None),
            Position => return Some(self.position(id)),
            ClipDistance => ("gl_ClipDistance", Some(&CLIP_DISTANCES), Some(interface.distance_entry(id).0)),
            CullDistance => ("gl_CullDistance", Some(&CULL_DISTANCES), Some(interface.distance_entry(id).0)),
            Coverage => ("gl_SampleMask", Some(&SAMPLE_VARIABLES), Some(0)),
            QuadEdgeTessFactor | TriEdgeTessFactor => ("gl_TessLevelOuter", None, Some(element.index.min(3))),
            QuadInsideTessFactor | TriInsideTessFactor => ("gl_TessLevelInner", None, Some(element.index.min(1))),
            LineDensityTessFactor => ("gl_TessLevelOuter", None, Some(0)),
            LineDetailTessFactor => ("gl_TessLevelOuter", None, Some(1)),
            single => {
                let (name, feature) = match single {
                    PointSize if stage == Stage::Vertex => ("gl_PointSize", None),
                    PointSize => {
                        ("gl_PointSize", Some(if in_geometry { &GEOMETRY_POINT_SIZE } else { &DOMAIN_POINT_SIZE }))
                    }
                    RenderTargetArrayIndex if in_geometry => ("gl_Layer", None),
                    RenderTargetArrayIndex => ("gl_Layer", Some(if in_pixel { &PIXEL_LAYER } else { &EARLY_LAYER })),
                    ViewportArrayIndex if in_geometry => ("gl_ViewportIndex", Some(&VIEWPORTS)),
                    ViewportArrayIndex => {
                        ("gl_ViewportIndex", Some(if in_pixel { &PIXEL_VIEWPORT } else { &EARLY_LAYER }))
                    }
                    PrimitiveId => ("gl_PrimitiveID", Some(&PRIMITIVE_ID)),
                    VertexId => ("gl_VertexID", None),
                    InstanceId => ("gl_InstanceID", None),
                    SampleIndex => ("gl_SampleID", Some(&SAMPLE_VARIABLES)),
                    Depth | DepthGreaterEqual | DepthLessEqual => (self.depth(single), None),
                    StencilRef => ("gl_FragStencilRefARB", Some(&STENCIL_EXPORT)),
                    ShadingRate if in_pixel => ("gl_ShadingRateEXT", Some(&SHADING_RATE)),
                    ShadingRate => ("gl_PrimitiveShadingRateEXT", Some(&SHADING_RATE)),
                    Barycentrics if has_perspective(element.interpolation) => ("gl_BaryCoordEXT", Some(&BARYCENTRICS)),
                    Barycentrics => ("gl_BaryCoordNoPerspEXT", Some(&BARYCENTRICS)),
                    _ => return None,
                };
                (name, feature, None)
            }
        };
        feature.inspect(|feature| self.need(feature));
        let lanes = match element.system_value {
            Position => 4,
            Barycentrics => 3,
            _ => 1,
        };
        let scalar = element.ty().scalar;
        Some(Place { entry, ..Place::new(self.text(name).of(scalar.times(lanes)).signed(scalar.is_int())) })
    }

    fn position(&mut self, id: ElementId) -> Place {
        let (interface, ty) = (&self.module.interface, Scalar::F32.times(4));
        let io = interface.elements[id].io;
        if interface.vertices(io).is_some() {
            let array = self.text(if io == Io::Input { "gl_in" } else { "gl_out" }).of(ty);
            return Place { has_vertices: true, member: ".gl_Position", ..Place::new(array) };
        }
        if self.job.device.invariant_position {
            self.declare(|it| &mut it.varyings, "invariant gl_Position;\n");
        }
        Place::new(self.text("gl_Position").of(ty))
    }

    /// A promise about depth only helps the driver, so a version without them goes without.
    fn depth(&mut self, system_value: SystemValue) -> &'static str {
        if system_value != SystemValue::Depth && self.has(&CONSERVATIVE_DEPTH) {
            let promise = if system_value == SystemValue::DepthLessEqual { "less" } else { "greater" };
            self.declare(|it| &mut it.varyings, ("layout(depth_", promise, ") out float gl_FragDepth;\n"));
        }
        "gl_FragDepth"
    }

    pub(super) fn input(&mut self, inst: &Inst) -> Expr {
        let place = self.place(inst.element());
        let mut whole = self.input_variable(&place, inst);
        let interface = &self.module.interface;
        if inst.op != Op::Input && place.is_pulled || is_by_sample(interface, &interface.elements[inst.element()]) {
            self.need(&INTERPOLATION);
            whole = match inst.op {
                Op::Input => {
                    self.need(&SAMPLE_VARIABLES);
                    self.computed(("interpolateAtSample(", whole, ", gl_SampleID)"))
                }
                Op::InputAtCentroid => self.computed(("interpolateAtCentroid(", whole, ")")),
                Op::InputAtSample => self.computed(("interpolateAtSample(", whole, ", ", Int(inst.operand(0)), ")")),
                _ => self.computed(("interpolateAtOffset(", whole, ", ", inst.operand(0), ")")),
            }
            .of(whole.ty);
        }
        self.element_from(whole, &place, inst.ty)
    }

    pub(super) fn output(&mut self, inst: &Inst) -> Expr {
        let (interface, captures) = (&self.module.interface, &self.dialect.state.captures);
        let element = &interface.elements[inst.element()];
        if let Ok(index) = captures.binary_search_by_key(&inst.element(), |capture| capture.0) {
            let (captured, value) = (captures[index].1, self.pinned(inst.operand(0)));
            self.assign(captured, value);
        }
        self.write_output(inst, "[gl_InvocationID]");
        if element.system_value == SystemValue::Position
            && interface.feeds_rasterizer()
            && interface.is_builtin(element)
        {
            if self.dialect.options.flip_y {
                self.line("gl_Position.y = -gl_Position.y;");
            }
            if self.dialect.options.map_depth {
                self.line("gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;");
            }
        }
        Expr::NONE
    }

    pub(super) fn builtin(&mut self, builtin: Builtin) -> Expr {
        let stage = self.module.interface.stage;
        let (name, signed, feature) = match builtin {
            Builtin::DispatchThreadId => ("gl_GlobalInvocationID", false, None),
            Builtin::GroupId => ("gl_WorkGroupID", false, None),
            Builtin::GroupThreadId => ("gl_LocalInvocationID", false, None),
            Builtin::GroupIndex => ("gl_LocalInvocationIndex", false, None),
            Builtin::PrimitiveId if stage == Stage::Geometry => ("gl_PrimitiveIDIn", true, None),
            Builtin::PrimitiveId => ("gl_PrimitiveID", true, Some(&PRIMITIVE_ID)),
            Builtin::GeometryInstanceId => ("gl_InvocationID", true, Some(&GEOMETRY_INSTANCES)),
            Builtin::ControlPointId => ("gl_InvocationID", true, None),
            Builtin::DomainLocation => ("gl_TessCoord", false, None),
            Builtin::Coverage => ("gl_SampleMaskIn[0]", true, Some(&SAMPLE_VARIABLES)),
            Builtin::InnerCoverage => ("gl_FragFullyCoveredNV", false, Some(&INNER_COVERAGE)),
            Builtin::PointCoord => ("gl_PointCoord", false, None),
            Builtin::BaseVertex if self.can_have(&DRAW_PARAMETERS) => {
                ("gl_BaseVertexARB", true, Some(&DRAW_PARAMETERS))
            }
            // OpenGL's instance number already leaves out the base.
            Builtin::BaseVertex | Builtin::BaseInstance => ("0u", false, None),
            Builtin::FrontFacing => ("gl_FrontFacing", false, None),
            Builtin::ViewId if !matches!(stage, Stage::Vertex | Stage::Pixel) => {
                return self.lacks("view index in this stage");
            }
            Builtin::ViewId => ("gl_ViewID_OVR", false, Some(&MULTIVIEW)),
            Builtin::LaneIndex => ("gl_SubgroupInvocationID", false, Some(&WAVES)),
            Builtin::LaneCount => ("gl_SubgroupSize", false, Some(&WAVES)),
            Builtin::RasterizerSampleCount => return self.not_spelled_out(builtin.name()),
        };
        feature.inspect(|feature| self.need(feature));
        self.text(name).signed(signed && builtin.ty() == Type::I32)
    }
}
