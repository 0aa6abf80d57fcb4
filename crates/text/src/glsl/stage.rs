//! The layout qualifiers that carry a stage's state.

use dxshade_base::d3d::{Primitive, Stage, SystemValue, TessDomain, TessPartitioning, TessPrimitive, Topology};
use dxshade_ir::{Element, Inst, Op, Quads};

use super::Writer;
use super::features::*;
use super::varyings::is_by_sample;
use crate::expression::{Expr, Piece};

impl Writer<'_, '_> {
    fn layout(&mut self, qualifiers: impl Piece, side: &str) {
        self.declare(|it| &mut it.varyings, ("layout(", qualifiers, ") ", side, ";\n"));
    }

    pub(super) fn declare_stage(&mut self) {
        let state = &self.module.interface.state;
        match self.module.interface.stage {
            Stage::Pixel => self.declare_pixel_stage(),
            Stage::Geometry => self.declare_geometry_stage(),
            Stage::Hull => {
                self.need(&TESSELLATION);
                self.layout(("vertices = ", state.output_control_points.max(1)), "out");
            }
            Stage::Domain => self.declare_domain_stage(),
            Stage::Compute => {
                self.need(&COMPUTE);
                let [x, y, z] = state.thread_group.map(|size| size.max(1));
                self.layout(("local_size_x = ", x, ", local_size_y = ", y, ", local_size_z = ", z), "in");
                if let Some(quads) = state.quads {
                    self.need(&COMPUTE_DERIVATIVES);
                    let grouping = if quads == Quads::Squares { "quadsNV" } else { "linearNV" };
                    self.layout(("derivative_group_", grouping), "in");
                }
            }
            _ => {}
        }
        self.declare_captures();
    }

    fn declare_pixel_stage(&mut self) {
        let state = &self.module.interface.state;
        if state.early_depth_stencil {
            self.need(&EARLY_TESTS);
            self.layout("early_fragment_tests", "in");
        }
        let interface = &self.module.interface;
        let forces_sample_shading =
            |element: &Element| element.system_value == SystemValue::SampleIndex || is_by_sample(interface, element);
        // Drivers drop a use of the sample's number that has no effect.
        if state.per_sample
            && !interface.elements.enumerate().any(|(id, it)| self.uses.elements[id] && forces_sample_shading(it))
        {
            self.need(&SAMPLE_VARIABLES);
            self.declare(
                |it| &mut it.locals,
                "    if (gl_SampleID < 0) discard; // Never holds, but shades each sample.\n",
            );
        }
    }

    fn declare_geometry_stage(&mut self) {
        let state = &self.module.interface.state;
        self.need(&GEOMETRY);
        // A runtime draws a patch list without tessellation as the primitive of that size.
        let input = match state.input_primitive.map_or(1, Primitive::vertices) {
            1 => "points",
            2 => "lines",
            3 => "triangles",
            4 => "lines_adjacency",
            6 => "triangles_adjacency",
            _ => return self.refuse_feature("patches as the input of a geometry shader"),
        };
        let output = match state.output_topology {
            Some(Topology::LineStrip | Topology::LineList) => "line_strip",
            Some(Topology::TriangleStrip | Topology::TriangleList) => "triangle_strip",
            _ => "points",
        };
        let instances = (state.instances > 1).then_some((", invocations = ", state.instances));
        self.need_if(instances.is_some(), &GEOMETRY_INSTANCES);
        self.layout((input, instances), "in");
        self.layout((output, ", max_vertices = ", state.max_output_vertices.max(1)), "out");
        if state.rasterized_stream != 0 {
            self.refuse_feature("way to rasterize a stream other than the first");
        }
        self.dialect.uses_streams =
            self.module.code().iter().any(|inst| matches!(inst.op, Op::Emit | Op::Cut) && inst.aux != 0);
    }

    fn declare_domain_stage(&mut self) {
        let state = &self.module.interface.state;
        self.need(&TESSELLATION);
        let domain = match state.domain {
            Some(TessDomain::Isoline) => "isolines",
            Some(TessDomain::Quad) => "quads",
            _ => "triangles",
        };
        let spacing = state.partitioning.map(|partitioning| match partitioning {
            TessPartitioning::Integer | TessPartitioning::Pow2 => ", equal_spacing",
            TessPartitioning::FractionalOdd => ", fractional_odd_spacing",
            TessPartitioning::FractionalEven => ", fractional_even_spacing",
        });
        // OpenGL's domain has its origin at the lower left, which reverses the winding.
        let primitive = state.tess_primitive.map(|primitive| match primitive {
            TessPrimitive::Point => ", point_mode",
            TessPrimitive::Line => "",
            TessPrimitive::TriangleCw => ", ccw",
            TessPrimitive::TriangleCcw => ", cw",
        });
        self.layout((domain, spacing, primitive), "in");
    }

    pub(super) fn emit_or_cut(&mut self, inst: &Inst) -> Expr {
        let is_emit = inst.op == Op::Emit;
        if !self.dialect.uses_streams {
            return self.line(if is_emit { "EmitVertex();" } else { "EndPrimitive();" });
        }
        self.need(&STREAMS);
        self.line((if is_emit { "EmitStreamVertex(" } else { "EndStreamPrimitive(" }, u32::from(inst.aux), ");"))
    }
}
