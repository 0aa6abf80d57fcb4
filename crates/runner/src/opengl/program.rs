//! Linking a program, and binding what it reads.

use anyhow::{Error, Result, bail, ensure};
use dxshade::Stage;
use dxshade::options::DescriptorType;
use glow::HasContext;

use super::context::Context;
use super::memory::formats;
use super::{OpenGl, compare_function};
use crate::executor::{CannotRun, Descriptor, Program};
use crate::script::Sampler;

/// Compiling is most of a test's time, and the next draw often wants the same program.
pub(super) struct Linked {
    sources: Vec<(Stage, String)>,
    handle: glow::Program,
}

fn shader_type(stage: Stage) -> u32 {
    match stage {
        Stage::Vertex => glow::VERTEX_SHADER,
        Stage::Hull => glow::TESS_CONTROL_SHADER,
        Stage::Domain => glow::TESS_EVALUATION_SHADER,
        Stage::Geometry => glow::GEOMETRY_SHADER,
        Stage::Pixel => glow::FRAGMENT_SHADER,
        _ => glow::COMPUTE_SHADER,
    }
}

/// The text of each stage, with its specialization constants defined after the first line.
fn sources(program: &Program) -> Vec<(Stage, String)> {
    let definitions = program.specialization.iter().map(|(id, bits)| format!("\n#define SPECIALIZATION_{id} {bits}u"));
    let definitions = definitions.collect::<String>() + "\n";
    let source = |text| String::from_utf8_lossy(text).replacen('\n', &definitions, 1);
    program.modules.iter().map(|(stage, text)| (*stage, source(text))).collect()
}

/// Whether the log complains of an extension that the source asks for and the driver does not list.
fn lacks_extension(gl: &Context, source: &str, log: &str) -> bool {
    let mut wanted = source.lines().filter_map(|line| line.strip_prefix("#extension GL_")?.split(' ').next());
    wanted.any(|name| log.contains(name) && !gl.supported_extensions().contains(&format!("GL_{name}")))
}

unsafe fn link(gl: &Context, sources: Vec<(Stage, String)>) -> Result<Linked> {
    let handle = gl.create_program().map_err(Error::msg)?;
    let one_line = |log: String| log.lines().take(2).collect::<Vec<_>>().join(" ");
    for (stage, source) in &sources {
        let shader = gl.create_shader(shader_type(*stage)).map_err(Error::msg)?;
        gl.shader_source(shader, source);
        gl.compile_shader(shader);
        if !gl.get_shader_compile_status(shader) {
            let log = one_line(gl.get_shader_info_log(shader));
            ensure!(!lacks_extension(gl, source, &log), CannotRun("a shader whose extension the driver lacks"));
            bail!("the driver refuses the {stage}: {log}");
        }
        gl.attach_shader(handle, shader);
    }
    gl.link_program(handle);
    ensure!(
        gl.get_program_link_status(handle),
        "the stages do not link: {}",
        one_line(gl.get_program_info_log(handle))
    );
    Ok(Linked { sources, handle })
}

impl OpenGl {
    pub(super) unsafe fn bind(&mut self, program: &Program) -> Result<()> {
        let sources = sources(program);
        let has_bindings = sources.iter().any(|(_, source)| source.contains("binding = "));
        let linked = match self.last_program.take() {
            Some(last) if last.sources == sources => last,
            _ => link(&self.gl, sources)?,
        };
        let gl = &self.gl;
        let handle = self.last_program.insert(linked).handle;
        gl.use_program(Some(handle));
        for (name, unit) in program.names.iter().filter(|(name, _)| !has_bindings && !name.is_empty()) {
            match gl.get_uniform_block_index(handle, name) {
                Some(block) => gl.uniform_block_binding(handle, block, *unit),
                None => gl.uniform_1_i32(gl.get_uniform_location(handle, name).as_ref(), *unit as i32),
            }
        }
        for (offset, &word) in (0..).step_by(4).zip(program.push_constants.as_chunks().0) {
            let uniform = gl.get_uniform_location(handle, &format!("push_constant_{offset}"));
            gl.uniform_1_u32(uniform.as_ref(), u32::from_le_bytes(word));
        }
        program.descriptors.iter().try_for_each(|descriptor| self.bind_descriptor(descriptor))
    }

    unsafe fn bind_descriptor(&self, descriptor: &Descriptor) -> Result<()> {
        let gl = &self.gl;
        let unit = descriptor.binding + descriptor.element;
        let memory = self.resources.get(&descriptor.slot);
        let buffer = memory.and_then(|it| it.buffer);
        let texture = memory.map(|it| it.texture);
        match descriptor.kind {
            DescriptorType::UniformBuffer => gl.bind_buffer_base(glow::UNIFORM_BUFFER, unit, buffer),
            DescriptorType::StorageBuffer => gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, unit, buffer),
            DescriptorType::StorageImage | DescriptorType::StorageTexelBuffer => {
                let format = memory.map_or(glow::R32UI, |it| formats(it.shape.format).internal);
                gl.bind_image_texture(unit, texture, 0, true, 0, glow::READ_WRITE, format);
            }
            _ => {
                gl.bind_texture_unit(unit, None);
                gl.bind_texture_unit(unit, texture);
                gl.bind_sampler(unit, Some(create_sampler(gl, descriptor.sampler)?));
            }
        }
        Ok(())
    }
}

unsafe fn create_sampler(gl: &Context, sampler: Sampler) -> Result<glow::Sampler> {
    use glow::*;
    let [minify, magnify, mip] = sampler.linear.map(u32::from);
    let [u, v, w] = sampler
        .address
        .map(|mode| [REPEAT, MIRRORED_REPEAT, CLAMP_TO_EDGE, CLAMP_TO_BORDER, MIRROR_CLAMP_TO_EDGE][mode as usize]);
    let handle = gl.create_sampler().map_err(Error::msg)?;
    let parameters = [
        (TEXTURE_MIN_FILTER, NEAREST_MIPMAP_NEAREST + minify + 2 * mip),
        (TEXTURE_MAG_FILTER, NEAREST + magnify),
        (TEXTURE_WRAP_S, u),
        (TEXTURE_WRAP_T, v),
        (TEXTURE_WRAP_R, w),
        (TEXTURE_COMPARE_MODE, sampler.comparison.map_or(NONE, |_| COMPARE_REF_TO_TEXTURE)),
        (TEXTURE_COMPARE_FUNC, compare_function(sampler.comparison.unwrap_or_default())),
    ];
    parameters.into_iter().for_each(|(name, value)| gl.sampler_parameter_i32(handle, name, value as i32));
    Ok(handle)
}
