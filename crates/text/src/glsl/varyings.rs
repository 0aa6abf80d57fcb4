//! GLSL's `in` and `out` variables.

use dxshade_base::d3d::{Interpolation, Stage, SystemValue};
use dxshade_ir::{Element, Inst, Interface, Io, Op, Scalar};

use super::Writer;
use super::features::*;
use crate::expression::{Expr, Int};
use crate::varyings::{Location, Place, has_perspective};

/// Whether it is an input that is interpolated at each sample.
pub(super) fn is_by_sample(interface: &Interface, element: &Element) -> bool {
    element.interpolation >= Interpolation::LinearSample
        && (interface.stage, element.io, element.ty().scalar) == (Stage::Pixel, Io::Input, Scalar::F32)
        && !(element.per_vertex || interface.is_builtin(element))
}

/// OpenGL may leave `gl_FragCoord` anywhere in the pixel, even while it shades each sample.
fn is_position_by_sample(interface: &Interface, element: &Element) -> bool {
    element.interpolation >= Interpolation::LinearSample
        && (interface.stage, element.system_value) == (Stage::Pixel, SystemValue::Position)
        && interface.is_builtin(element)
}

impl Writer<'_, '_> {
    pub(super) fn declare_varying(&mut self, location: &Location) -> Place {
        let &Location { number, is_output, ty, ref element, .. } = location;
        let interface = &self.module.interface;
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
            self.need_if(is_between_stages, &VARYING_LOCATIONS);
            self.need_if(stream, &STREAMS);
            self.need_if(second, &DUAL_SOURCE);
            let stream = stream.then_some((", stream = ", u32::from(element.stream)));
            let layout = ("layout(location = ", number, stream, second.then_some(", index = 1"), ") ");
            self.declare(|it| &mut it.varyings, (layout, declaration, name, has_vertices.then_some("[]"), ";\n"));
        }
        Place { has_vertices, ..Place::new(name) }
    }

    /// There is no `sample`, since Mesa wants it on both sides: such an input is interpolated where it is read.
    fn interpolation(&mut self, interpolation: Interpolation) -> &'static str {
        self.need_if(!has_perspective(interpolation), &NO_PERSPECTIVE);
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
            let Some(capture) = element.capture else {
                continue;
            };
            self.need(&CAPTURE);
            let name = self.text(("captured", id.0)).of(element.ty());
            let stream = (element.stream != 0).then_some((", stream = ", u32::from(element.stream)));
            let place =
                ("xfb_buffer = ", capture.buffer, ", xfb_offset = ", capture.offset, ", xfb_stride = ", capture.stride);
            self.declare(|it| &mut it.varyings, ("layout(", place, stream, ") out ", name.ty, " ", name, ";\n"));
            self.dialect.state.captures.push((id, name));
        }
    }

    pub(super) fn input(&mut self, inst: &Inst) -> Expr {
        let place = self.place(inst.element());
        let mut whole = self.input_variable(&place, inst);
        let interface = &self.module.interface;
        if inst.op != Op::Input && place.is_pulled || is_by_sample(interface, &interface.elements[inst.element()]) {
            self.need(&INTERPOLATION);
            let interpolated = match inst.op {
                Op::Input => {
                    self.need(&SAMPLE_VARIABLES);
                    self.computed(("interpolateAtSample(", whole, ", gl_SampleID)"))
                }
                Op::InputAtCentroid => self.computed(("interpolateAtCentroid(", whole, ")")),
                Op::InputAtSample => self.computed(("interpolateAtSample(", whole, ", ", Int(inst.operand(0)), ")")),
                _ => self.computed(("interpolateAtOffset(", whole, ", ", inst.operand(0), ")")),
            };
            whole = interpolated.of(whole.ty);
        } else if is_position_by_sample(interface, &interface.elements[inst.element()]) {
            self.need(&SAMPLE_VARIABLES);
            whole = self.computed("vec4(floor(gl_FragCoord.xy) + gl_SamplePosition, gl_FragCoord.zw)").of(whole.ty);
        }
        self.element_from(whole, &place, inst.ty)
    }

    pub(super) fn output(&mut self, inst: &Inst) -> Expr {
        let interface = &self.module.interface;
        let captures = &self.dialect.state.captures;
        let element = &interface.elements[inst.element()];
        if let Ok(index) = captures.binary_search_by_key(&inst.element(), |capture| capture.0) {
            let captured = captures[index].1;
            let value = self.reusable(inst.operand(0));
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
}
