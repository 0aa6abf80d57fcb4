//! The state of a draw.

use anyhow::{Context, Error, Result, ensure};
use dxshade::Stage;
use glow::HasContext;

use super::memory::formats;
use super::{OpenGl, compare_function};
use crate::executor::{Attribute, Program, Raster};
use crate::script::{BlendFactor, Draw, Encoding, Slot, SlotKind, Topology};

const ATTRIBUTES: u32 = 16;
const CLIP_DISTANCES: u32 = 8;

impl OpenGl {
    pub(super) unsafe fn draw(&mut self, program: &Program, raster: &Raster, draw: Draw) -> Result<()> {
        self.bind(program)?;
        let gl = &self.gl;
        let framebuffer = gl.create_framebuffer().map_err(Error::msg)?;
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
        let extent = self.attach()?;
        self.set_raster(raster, extent);
        (0..ATTRIBUTES).for_each(|location| gl.disable_vertex_attrib_array(location));
        program.attributes.iter().for_each(|attribute| self.feed(attribute));

        // OpenGL must be told two things that only the last stage before the rasterizer knows.
        let last =
            program.modules.iter().rfind(|(stage, _)| *stage != Stage::Pixel).context("there is no vertex shader")?;
        let text = String::from_utf8_lossy(&last.1);
        let mode = self.mode(draw.topology);
        for index in 0..CLIP_DISTANCES {
            self.switch(glow::CLIP_DISTANCE0 + index, text.contains(&format!("gl_ClipDistance[{index}]")));
        }
        let captures = text.contains("xfb_buffer");
        if captures {
            for slot in self.resources.keys().filter(|slot| slot.kind == SlotKind::StreamOutput) {
                gl.bind_buffer_base(glow::TRANSFORM_FEEDBACK_BUFFER, slot.index, Some(self.buffer(*slot)?));
            }
            gl.begin_transform_feedback(captured_primitive(last.0, &text, draw.topology));
        }
        self.switch(glow::RASTERIZER_DISCARD, raster.stream.is_none());
        let Draw { first_vertex, vertices, instances, first_instance, .. } = draw;
        gl.draw_arrays_instanced_base_instance(
            mode,
            first_vertex as i32,
            vertices as i32,
            instances as i32,
            first_instance,
        );
        if captures {
            gl.end_transform_feedback();
        }
        gl.disable(glow::RASTERIZER_DISCARD);
        gl.delete_framebuffer(framebuffer);
        Ok(())
    }

    unsafe fn switch(&self, state: u32, is_on: bool) {
        if is_on { self.gl.enable(state) } else { self.gl.disable(state) }
    }

    /// Attaches the render targets and the depth buffer, and gives the size that they have in common.
    unsafe fn attach(&self) -> Result<[u32; 2]> {
        let gl = &self.gl;
        let mut colours = Vec::new();
        let mut extent = [u32::MAX; 2];
        for (slot, memory) in
            self.resources.iter().filter(|(slot, _)| matches!(slot.kind, SlotKind::Rtv | SlotKind::Dsv))
        {
            gl.framebuffer_texture(glow::FRAMEBUFFER, memory.attachment(slot.index), Some(memory.texture), 0);
            extent = [0, 1].map(|axis| extent[axis].min(memory.shape.extent[axis]));
            if slot.kind == SlotKind::Rtv {
                colours.resize(slot.index as usize, glow::NONE);
                colours.push(memory.attachment(slot.index));
            }
        }
        gl.draw_buffers(&colours);
        let status = gl.check_framebuffer_status(glow::FRAMEBUFFER);
        ensure!(status == glow::FRAMEBUFFER_COMPLETE, "the framebuffer is incomplete ({status:#x})");
        Ok(extent)
    }

    /// Stencil always passes and stores the reference, which is 0 unless the shader gives one.
    unsafe fn set_raster(&self, raster: &Raster, extent: [u32; 2]) {
        let gl = &self.gl;
        gl.viewport_f32_slice(0, 4, &[0, 1, 2, 3].map(|index| raster.viewport(index, extent)));
        (gl.sample_mask)(0, raster.sample_mask);
        [glow::DEPTH_TEST, glow::STENCIL_TEST].into_iter().for_each(|test| gl.enable(test));
        gl.depth_func(compare_function(raster.depth));
        gl.stencil_op(glow::KEEP, glow::KEEP, glow::REPLACE);
        let [source, destination] = raster.blend.map(|factor| match factor {
            BlendFactor::Zero => glow::ZERO,
            BlendFactor::One => glow::ONE,
            BlendFactor::Source1Colour => glow::SRC1_COLOR,
        });
        gl.blend_func(source, destination);
        self.switch(glow::BLEND, raster.blend != Raster::default().blend);
    }

    unsafe fn feed(&self, &Attribute { location, buffer, offset, stride, format }: &Attribute) {
        let gl = &self.gl;
        let [channels, stride, offset] = [format.channels, stride, offset].map(|it| it as i32);
        let Ok(buffer) = self.buffer(Slot::new(SlotKind::VertexBuffer, buffer)) else {
            return gl.vertex_attrib_4_f32(location, 0.0, 0.0, 0.0, 0.0);
        };
        gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
        gl.enable_vertex_attrib_array(location);
        match (format.encoding, formats(format).ty) {
            (Encoding::Sint | Encoding::Uint, ty) => {
                gl.vertex_attrib_pointer_i32(location, channels, ty, stride, offset)
            }
            (_, ty) => gl.vertex_attrib_pointer_f32(location, channels, ty, true, stride, offset),
        }
    }

    unsafe fn mode(&self, topology: Topology) -> u32 {
        match topology {
            Topology::PointList => glow::POINTS,
            Topology::LineList => glow::LINES,
            Topology::LineStrip => glow::LINE_STRIP,
            Topology::TriangleList => glow::TRIANGLES,
            Topology::TriangleStrip => glow::TRIANGLE_STRIP,
            Topology::LineListAdjacency => glow::LINES_ADJACENCY,
            Topology::TriangleListAdjacency => glow::TRIANGLES_ADJACENCY,
            Topology::Patches(points) => {
                self.gl.patch_parameter_i32(glow::PATCH_VERTICES, points as i32);
                glow::PATCHES
            }
        }
    }
}

fn captured_primitive(stage: Stage, text: &str, topology: Topology) -> u32 {
    let (is_points, is_lines) = match stage {
        Stage::Geometry => (text.contains("points, max_vertices"), text.contains("line_strip")),
        Stage::Domain => (text.contains("point_mode"), text.contains("isolines")),
        _ => (
            topology == Topology::PointList,
            matches!(topology, Topology::LineList | Topology::LineStrip | Topology::LineListAdjacency),
        ),
    };
    match (is_points, is_lines) {
        (true, _) => glow::POINTS,
        (_, true) => glow::LINES,
        _ => glow::TRIANGLES,
    }
}
