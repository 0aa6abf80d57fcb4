//! GLSL's built-in variables.

use dxshade_base::d3d::{Stage, SystemValue};
use dxshade_ir::{Builtin, Element, ElementId, Io, Scalar, Type};

use super::Writer;
use super::features::*;
use crate::expression::Expr;
use crate::expression::Sign::{self, Signed, Unsigned};
use crate::varyings::{Place, has_perspective};

/// The variable of a system value in a stage, and what that needs.
fn variable(element: &Element, stage: Stage) -> Option<(&'static str, Option<&'static Feature>)> {
    use SystemValue as Sv;
    Some(match (element.system_value, stage) {
        (Sv::Position, _) => ("gl_FragCoord", None),
        (Sv::ClipDistance, _) => ("gl_ClipDistance", Some(&CLIP_DISTANCES)),
        (Sv::CullDistance, _) => ("gl_CullDistance", Some(&CULL_DISTANCES)),
        (Sv::Coverage, _) => ("gl_SampleMask", Some(&SAMPLE_VARIABLES)),
        (Sv::QuadInsideTessFactor | Sv::TriInsideTessFactor, _) => ("gl_TessLevelInner", None),
        _ if element.is_tess_factor() => ("gl_TessLevelOuter", None),
        (Sv::PointSize, Stage::Geometry) => ("gl_PointSize", Some(&GEOMETRY_POINT_SIZE)),
        (Sv::PointSize, Stage::Domain) => ("gl_PointSize", Some(&DOMAIN_POINT_SIZE)),
        (Sv::PointSize, _) => ("gl_PointSize", None),
        (Sv::RenderTargetArrayIndex, Stage::Geometry) => ("gl_Layer", None),
        (Sv::RenderTargetArrayIndex, Stage::Pixel) => ("gl_Layer", Some(&PIXEL_LAYER)),
        (Sv::RenderTargetArrayIndex, _) => ("gl_Layer", Some(&EARLY_LAYER)),
        (Sv::ViewportArrayIndex, Stage::Geometry) => ("gl_ViewportIndex", Some(&VIEWPORTS)),
        (Sv::ViewportArrayIndex, Stage::Pixel) => ("gl_ViewportIndex", Some(&PIXEL_VIEWPORT)),
        (Sv::ViewportArrayIndex, _) => ("gl_ViewportIndex", Some(&EARLY_LAYER)),
        (Sv::PrimitiveId, _) => ("gl_PrimitiveID", Some(&PRIMITIVE_ID)),
        (Sv::VertexId, _) => ("gl_VertexID", None),
        (Sv::InstanceId, _) => ("gl_InstanceID", None),
        (Sv::SampleIndex, _) => ("gl_SampleID", Some(&SAMPLE_VARIABLES)),
        (Sv::Depth | Sv::DepthGreaterEqual | Sv::DepthLessEqual, _) => ("gl_FragDepth", None),
        (Sv::StencilRef, _) => ("gl_FragStencilRefARB", Some(&STENCIL_EXPORT)),
        (Sv::ShadingRate, Stage::Pixel) => ("gl_ShadingRateEXT", Some(&SHADING_RATE)),
        (Sv::ShadingRate, _) => ("gl_PrimitiveShadingRateEXT", Some(&SHADING_RATE)),
        (Sv::Barycentrics, _) if has_perspective(element.interpolation) => ("gl_BaryCoordEXT", Some(&BARYCENTRICS)),
        (Sv::Barycentrics, _) => ("gl_BaryCoordNoPerspEXT", Some(&BARYCENTRICS)),
        _ => return None,
    })
}

impl Writer<'_, '_> {
    pub(super) fn system_value(&mut self, id: ElementId) -> Option<Place> {
        let interface = &self.module.interface;
        let element = &interface.elements[id];
        let (lanes, entry) = match element.system_value {
            SystemValue::Position if interface.stage != Stage::Pixel => {
                return Some(self.position(id));
            }
            SystemValue::Position => (4, None),
            SystemValue::Barycentrics => (3, None),
            SystemValue::ClipDistance | SystemValue::CullDistance => (1, Some(interface.distance_entry(id).0)),
            SystemValue::QuadEdgeTessFactor | SystemValue::TriEdgeTessFactor => (1, Some(element.index.min(3))),
            SystemValue::QuadInsideTessFactor | SystemValue::TriInsideTessFactor => (1, Some(element.index.min(1))),
            SystemValue::Coverage | SystemValue::LineDensityTessFactor => (1, Some(0)),
            SystemValue::LineDetailTessFactor => (1, Some(1)),
            _ => (1, None),
        };
        let (name, feature) = variable(element, interface.stage)?;
        let scalar = element.ty().scalar;
        self.need_any(feature);
        self.promise_depth(element.system_value);
        Some(Place {
            entry,
            ..Place::new(self.text(name).of(scalar.times(lanes)).with_sign(Sign::signed_if(scalar.is_int())))
        })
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
    fn promise_depth(&mut self, system_value: SystemValue) {
        let promise = match system_value {
            SystemValue::DepthLessEqual => "less",
            SystemValue::DepthGreaterEqual => "greater",
            _ => return,
        };
        if self.has(&CONSERVATIVE_DEPTH) {
            self.declare(|it| &mut it.varyings, ("layout(depth_", promise, ") out float gl_FragDepth;\n"));
        }
    }

    pub(super) fn builtin(&mut self, builtin: Builtin) -> Expr {
        let stage = self.module.interface.stage;
        let (name, sign, feature) = match builtin {
            Builtin::DispatchThreadId => ("gl_GlobalInvocationID", Unsigned, None),
            Builtin::GroupId => ("gl_WorkGroupID", Unsigned, None),
            Builtin::GroupThreadId => ("gl_LocalInvocationID", Unsigned, None),
            Builtin::GroupIndex => ("gl_LocalInvocationIndex", Unsigned, None),
            Builtin::PrimitiveId if stage == Stage::Geometry => ("gl_PrimitiveIDIn", Signed, None),
            Builtin::PrimitiveId => ("gl_PrimitiveID", Signed, Some(&PRIMITIVE_ID)),
            Builtin::GeometryInstanceId => ("gl_InvocationID", Signed, Some(&GEOMETRY_INSTANCES)),
            Builtin::ControlPointId => ("gl_InvocationID", Signed, None),
            Builtin::DomainLocation => ("gl_TessCoord", Unsigned, None),
            Builtin::Coverage => ("gl_SampleMaskIn[0]", Signed, Some(&SAMPLE_VARIABLES)),
            Builtin::InnerCoverage => ("gl_FragFullyCoveredNV", Unsigned, Some(&INNER_COVERAGE)),
            Builtin::PointCoord => ("gl_PointCoord", Unsigned, None),
            Builtin::BaseVertex if self.can_have(&DRAW_PARAMETERS) => {
                ("gl_BaseVertexARB", Signed, Some(&DRAW_PARAMETERS))
            }
            // OpenGL's instance number already leaves out the base.
            Builtin::BaseVertex | Builtin::BaseInstance => ("0u", Unsigned, None),
            Builtin::FrontFacing => ("gl_FrontFacing", Unsigned, None),
            Builtin::ViewId if !matches!(stage, Stage::Vertex | Stage::Pixel) => {
                return self.lacks("view index in this stage");
            }
            Builtin::ViewId => ("gl_ViewID_OVR", Unsigned, Some(&MULTIVIEW)),
            Builtin::LaneIndex => ("gl_SubgroupInvocationID", Unsigned, Some(&WAVES)),
            Builtin::LaneCount => ("gl_SubgroupSize", Unsigned, Some(&WAVES)),
            Builtin::RasterizerSampleCount => return self.not_spelled_out(builtin.name()),
        };
        self.need_any(feature);
        self.text(name).with_sign(if builtin.ty() == Type::I32 { sign } else { Unsigned })
    }
}
