//! Buffers and textures.

use anyhow::{Error, Result, bail, ensure};
use dxshade::Dimension;
use glow::{HasContext, PixelPackData, PixelUnpackData};

use super::context::Context;
use crate::script::{Encoding, Format, Region, Resource};

/// A format as OpenGL stores it, and the layout and type of its data.
#[derive(Clone, Copy)]
pub(super) struct Formats {
    pub internal: u32,
    layout: u32,
    pub ty: u32,
}

pub(super) fn formats(format: Format) -> Formats {
    use glow::*;
    let column = format.channels as usize - 1;
    let floats = [RED, RG, RGB, RGBA][column];
    let integers = [RED_INTEGER, RG_INTEGER, RGB_INTEGER, RGBA_INTEGER][column];
    let (internal, layout, ty) = match format.encoding {
        Encoding::Float => ([R32F, RG32F, RGB32F, RGBA32F][column], floats, FLOAT),
        Encoding::Sint => ([R32I, RG32I, RGB32I, RGBA32I][column], integers, INT),
        Encoding::Uint => ([R32UI, RG32UI, RGB32UI, RGBA32UI][column], integers, UNSIGNED_INT),
        Encoding::Unorm => (RGBA8, RGBA, UNSIGNED_BYTE),
        Encoding::Depth if format.bits == 16 => (DEPTH_COMPONENT16, DEPTH_COMPONENT, UNSIGNED_SHORT),
        Encoding::Depth => (DEPTH_COMPONENT32F, DEPTH_COMPONENT, FLOAT),
        Encoding::DepthStencil => (DEPTH32F_STENCIL8, DEPTH_COMPONENT, FLOAT),
    };
    Formats { internal, layout, ty }
}

/// A texture, or a buffer with the texture that views it.
pub(super) struct Memory {
    pub buffer: Option<glow::Buffer>,
    pub texture: glow::Texture,
    pub target: u32,
    pub shape: Resource,
}

impl Memory {
    pub(super) unsafe fn new(gl: &Context, resource: &Resource) -> Result<Self> {
        let target = match resource.dimension {
            Dimension::Texture1d => glow::TEXTURE_1D,
            Dimension::Texture1dArray => glow::TEXTURE_1D_ARRAY,
            Dimension::Texture2d => glow::TEXTURE_2D,
            Dimension::Texture2dArray => glow::TEXTURE_2D_ARRAY,
            Dimension::Texture2dMs if resource.samples == 1 => glow::TEXTURE_2D,
            Dimension::Texture2dMs => glow::TEXTURE_2D_MULTISAMPLE,
            Dimension::Texture2dMsArray if resource.samples == 1 => glow::TEXTURE_2D_ARRAY,
            Dimension::Texture2dMsArray => glow::TEXTURE_2D_MULTISAMPLE_ARRAY,
            Dimension::Texture3d => glow::TEXTURE_3D,
            Dimension::TextureCube => glow::TEXTURE_CUBE_MAP,
            Dimension::TextureCubeArray => glow::TEXTURE_CUBE_MAP_ARRAY,
            _ => glow::TEXTURE_BUFFER,
        };
        let texture = gl.create_texture().map_err(Error::msg)?;
        gl.bind_texture(target, Some(texture));
        let mut memory = Self { buffer: None, texture, target, shape: resource.clone() };
        if target == glow::TEXTURE_BUFFER {
            memory.shape.data.resize(resource.row_bytes().max(4), 0);
            memory.buffer = Some(gl.create_buffer().map_err(Error::msg)?);
            gl.bind_buffer(glow::ARRAY_BUFFER, memory.buffer);
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, &memory.shape.data, glow::DYNAMIC_COPY);
            gl.tex_buffer(target, formats(resource.format).internal, memory.buffer);
            return Ok(memory);
        }
        memory.allocate(gl);
        if resource.data.is_empty() || resource.samples > 1 {
            memory.clear(gl, [0.0; 4])?;
        } else {
            memory.upload(gl);
        }
        Ok(memory)
    }

    /// The size of a level, with layers along the last axis.
    fn size(&self, level: u32) -> [i32; 3] {
        let [width, height, depth] = self.shape.level_extent(level);
        let layers = self.shape.layers;
        let size =
            if self.target == glow::TEXTURE_1D_ARRAY { [width, layers, 1] } else { [width, height, depth * layers] };
        size.map(|size| size as i32)
    }

    unsafe fn allocate(&self, gl: &Context) {
        let target = self.target;
        let [width, height, depth] = self.size(0);
        let format = formats(self.shape.format).internal;
        let levels = self.shape.levels as i32;
        let samples = self.shape.samples as i32;
        match target {
            glow::TEXTURE_1D => gl.tex_storage_1d(target, levels, format, width),
            glow::TEXTURE_1D_ARRAY | glow::TEXTURE_2D | glow::TEXTURE_CUBE_MAP => {
                gl.tex_storage_2d(target, levels, format, width, height)
            }
            glow::TEXTURE_2D_MULTISAMPLE => gl.tex_storage_2d_multisample(target, samples, format, width, height, true),
            glow::TEXTURE_2D_MULTISAMPLE_ARRAY => {
                (gl.tex_storage_3d_multisample)(target, samples, format, width, height, depth, 1)
            }
            _ => gl.tex_storage_3d(target, levels, format, width, height, depth),
        }
        if samples == 1 {
            // As an image, a texture of integers is incomplete unless its own filters are these.
            gl.tex_parameter_i32(target, glow::TEXTURE_MIN_FILTER, glow::NEAREST_MIPMAP_NEAREST as i32);
            gl.tex_parameter_i32(target, glow::TEXTURE_MAG_FILTER, glow::NEAREST as i32);
        }
    }

    unsafe fn upload(&self, gl: &Context) {
        let target = self.target;
        let Formats { layout, ty, .. } = formats(self.shape.format);
        for (level, bytes) in (0..).zip(self.shape.levels()) {
            let [width, height, depth] = self.size(level as u32);
            let data = |bytes| PixelUnpackData::Slice(Some(bytes));
            match target {
                glow::TEXTURE_1D => (gl.tex_sub_image_1d)(target, level, 0, width, layout, ty, bytes.as_ptr()),
                glow::TEXTURE_1D_ARRAY | glow::TEXTURE_2D => {
                    gl.tex_sub_image_2d(target, level, 0, 0, width, height, layout, ty, data(&bytes[..]))
                }
                glow::TEXTURE_CUBE_MAP => {
                    for (face, bytes) in (glow::TEXTURE_CUBE_MAP_POSITIVE_X..).zip(bytes.chunks(bytes.len() / 6)) {
                        gl.tex_sub_image_2d(face, level, 0, 0, width, height, layout, ty, data(bytes));
                    }
                }
                _ => gl.tex_sub_image_3d(target, level, 0, 0, 0, width, height, depth, layout, ty, data(&bytes[..])),
            }
        }
    }

    pub(super) unsafe fn delete(&self, gl: &Context) {
        gl.delete_texture(self.texture);
        self.buffer.inspect(|&buffer| gl.delete_buffer(buffer));
    }

    pub(super) fn attachment(&self, colour: u32) -> u32 {
        match self.shape.format.encoding {
            Encoding::Depth => glow::DEPTH_ATTACHMENT,
            Encoding::DepthStencil => glow::DEPTH_STENCIL_ATTACHMENT,
            _ => glow::COLOR_ATTACHMENT0 + colour,
        }
    }

    /// Runs `work` with this as the only attachment of a framebuffer: one layer of it, or all.
    unsafe fn attached<T>(&self, gl: &Context, side: u32, layer: Option<u32>, work: impl FnOnce() -> T) -> Result<T> {
        let framebuffer = gl.create_framebuffer().map_err(Error::msg)?;
        gl.bind_framebuffer(side, Some(framebuffer));
        match layer.filter(|_| self.size(0)[2] > 1 || self.shape.dimension.is_array()) {
            Some(layer) => gl.framebuffer_texture_layer(side, self.attachment(0), Some(self.texture), 0, layer as i32),
            None => gl.framebuffer_texture(side, self.attachment(0), Some(self.texture), 0),
        }
        let result = work();
        gl.delete_framebuffer(framebuffer);
        Ok(result)
    }

    pub(super) unsafe fn clear(&self, gl: &Context, value: [f32; 4]) -> Result<()> {
        self.attached(gl, glow::DRAW_FRAMEBUFFER, None, || match self.shape.format.encoding {
            Encoding::Depth | Encoding::DepthStencil => {
                gl.clear_buffer_depth_stencil(glow::DEPTH_STENCIL, 0, value[0], 0)
            }
            Encoding::Sint => gl.clear_buffer_i32_slice(glow::COLOR, 0, &value.map(|lane| lane as i32)),
            Encoding::Uint => gl.clear_buffer_u32_slice(glow::COLOR, 0, &value.map(|lane| lane as u32)),
            _ => gl.clear_buffer_f32_slice(glow::COLOR, 0, &value),
        })
    }

    pub(super) unsafe fn copy_to(&self, gl: &Context, to: &Self) -> Result<()> {
        match (self.buffer, to.buffer) {
            (Some(_), Some(_)) => {
                gl.bind_buffer(glow::COPY_READ_BUFFER, self.buffer);
                gl.bind_buffer(glow::COPY_WRITE_BUFFER, to.buffer);
                let size = self.shape.data.len().min(to.shape.data.len()) as i32;
                gl.copy_buffer_sub_data(glow::COPY_READ_BUFFER, glow::COPY_WRITE_BUFFER, 0, 0, size);
            }
            (None, None) => {
                let [width, height, depth] = self.size(0);
                gl.copy_image_sub_data(
                    self.texture,
                    self.target,
                    0,
                    0,
                    0,
                    0,
                    to.texture,
                    to.target,
                    0,
                    0,
                    0,
                    0,
                    width,
                    height,
                    depth,
                );
            }
            _ => bail!("a buffer and a texture cannot be copied to each other"),
        }
        Ok(())
    }

    pub(super) unsafe fn read(&self, gl: &Context, region: &Region) -> Result<Vec<u8>> {
        if self.buffer.is_some() {
            let mut bytes = vec![0; self.shape.data.len()];
            gl.bind_buffer(glow::COPY_READ_BUFFER, self.buffer);
            gl.get_buffer_sub_data(glow::COPY_READ_BUFFER, 0, &mut bytes);
            return Ok(bytes);
        }
        ensure!(self.shape.contains(region), "the place is outside {}", region.slot);
        if self.shape.samples > 1 {
            return self.read_resolved(gl, region);
        }
        let Formats { layout, ty, .. } = formats(self.shape.format);
        let (layout, ty) = if region.stencil { (glow::STENCIL_INDEX, glow::UNSIGNED_INT) } else { (layout, ty) };
        let mut bytes = vec![0; self.shape.row_bytes() * region.rows.len()];
        let top = region.rows.start as i32;
        let rows = region.rows.len() as i32;
        let pixels = PixelPackData::Slice(Some(&mut bytes));
        self.attached(gl, glow::READ_FRAMEBUFFER, Some(region.layer), || {
            gl.read_pixels(0, top, self.size(0)[0], rows, layout, ty, pixels)
        })?;
        Ok(bytes)
    }

    unsafe fn read_resolved(&self, gl: &Context, region: &Region) -> Result<Vec<u8>> {
        let flat = Self::new(gl, &Resource::new(Dimension::Texture2d, self.shape.format, self.shape.extent))?;
        let [width, height, _] = self.size(0);
        let planes = if self.shape.format.is_depth() {
            glow::DEPTH_BUFFER_BIT | glow::STENCIL_BUFFER_BIT
        } else {
            glow::COLOR_BUFFER_BIT
        };
        let resolve = || gl.blit_framebuffer(0, 0, width, height, 0, 0, width, height, planes, glow::NEAREST);
        self.attached(gl, glow::READ_FRAMEBUFFER, Some(region.layer), || {
            flat.attached(gl, glow::DRAW_FRAMEBUFFER, None, resolve)
        })??;
        let bytes = flat.read(gl, &Region { layer: 0, ..region.clone() });
        flat.delete(gl);
        bytes
    }
}
