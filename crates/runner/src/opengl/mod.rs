//! The executor for GLSL: an OpenGL 4.5 driver, through surfaceless EGL and `glow`.
//!
//! The last stage before the rasterizer flips Y, so a framebuffer has its top row first, as in Direct3D. Objects are
//! not deleted, but for resources that are replaced: a process runs one file. An `unsafe fn` here asks one thing of
//! its caller: that the context is current, as it is on the thread that opened it.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn, reason = "nearly every line is a call into the driver")]

mod context;
mod draw;
mod glslang;
mod memory;
mod program;

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, bail, ensure};
use dxshade::options::Comparison;
use glow::HasContext;

use self::context::Context;
pub(crate) use self::glslang::validate;
use self::memory::Memory;
use self::program::Linked;
use crate::executor::{Executor, Work};
use crate::script::{Region, Resource, Slot};

/// The extension behind each requirement that core OpenGL does not meet. It has no way to meet those without one.
const EXTENSIONS: &[(&str, &str)] = &[
    ("depth-bounds", ""),
    ("descriptor-indexing", ""),
    ("descriptor-sets", ""),
    ("int64", "GL_ARB_gpu_shader_int64"),
    ("native-16-bit", "GL_EXT_shader_explicit_arithmetic_types"),
    ("rov", "GL_ARB_fragment_shader_interlock"),
    ("rt-vp-array-index", "GL_ARB_shader_viewport_layer_array"),
    ("sparse-feedback", ""),
    ("stencil-export", "GL_ARB_shader_stencil_export"),
    ("stream-rasterization", ""),
    ("uav-load-without-format", "GL_EXT_shader_image_load_formatted"),
    ("wave-ops", "GL_KHR_shader_subgroup"),
];

/// Direct3D lists the same comparisons in the same order, from 1.
fn compare_function(comparison: Comparison) -> u32 {
    glow::NEVER + comparison as u32 - 1
}

pub(crate) struct OpenGl {
    gl: Context,
    resources: BTreeMap<Slot, Memory>,
    last_program: Option<Linked>,
}

impl OpenGl {
    pub(crate) fn open() -> Result<Self> {
        // SAFETY: the library that is loaded is EGL.
        let gl = unsafe { Context::open() }.context("no OpenGL driver; `cargo xtask tools` installs one")?;
        Ok(Self { gl, resources: BTreeMap::new(), last_program: None })
    }

    fn memory(&self, slot: Slot) -> Result<&Memory> {
        self.resources.get(&slot).with_context(|| format!("{slot} is empty"))
    }

    fn buffer(&self, slot: Slot) -> Result<glow::Buffer> {
        let Some(buffer) = self.memory(slot)?.buffer else { bail!("{slot} holds no buffer") };
        Ok(buffer)
    }

    fn checked<T>(&self, result: Result<T>) -> Result<T> {
        // SAFETY: the context is current.
        let error = unsafe { self.gl.get_error() };
        let value = result?;
        ensure!(error == glow::NO_ERROR, "OpenGL reports error {error:#x}");
        Ok(value)
    }
}

// SAFETY, for every method: the context is current, since `Context` cannot leave its thread.
impl Executor for OpenGl {
    fn description(&self) -> String {
        let [renderer, version] = [glow::RENDERER, glow::VERSION].map(|it| unsafe { self.gl.get_parameter_string(it) });
        format!("{renderer}, OpenGL {version}")
    }

    fn supports(&self, feature: &str) -> bool {
        EXTENSIONS.iter().find(|row| row.0 == feature).is_none_or(|row| self.gl.supported_extensions().contains(row.1))
    }

    fn create(&mut self, slot: Slot, resource: &Resource) -> Result<()> {
        let memory = self.checked(unsafe { Memory::new(&self.gl, resource) })?;
        self.resources.insert(slot, memory).inspect(|old| unsafe { old.delete(&self.gl) });
        Ok(())
    }

    fn execute(&mut self, work: Work) -> Result<()> {
        unsafe {
            let result = match work {
                Work::Clear(slot, value) => self.memory(slot)?.clear(&self.gl, value),
                Work::Copy { from, to } => self.memory(from)?.copy_to(&self.gl, self.memory(to)?),
                Work::Dispatch(program, [x, y, z]) => self.bind(program).map(|()| self.gl.dispatch_compute(x, y, z)),
                Work::Draw(program, raster, draw) => self.draw(program, raster, draw),
            };
            self.gl.memory_barrier(glow::ALL_BARRIER_BITS);
            self.gl.finish();
            self.checked(result)
        }
    }

    fn read(&mut self, region: &Region) -> Result<Vec<u8>> {
        self.checked(unsafe { self.memory(region.slot)?.read(&self.gl, region) })
    }
}
