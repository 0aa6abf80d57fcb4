//! The executor for SPIR-V: a Vulkan 1.3 driver, through `ash`.
//!
//! It trades speed for plainness: each piece of work is its own submission, between full barriers, and is waited for.
//! So nothing is ever destroyed while in use. An `unsafe fn` here asks one thing of its caller: that every object
//! passed comes from the same device.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn, reason = "nearly every line is a call into the driver")]

mod descriptors;
mod device;
mod memory;
mod pipeline;
mod timer;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use anyhow::{Context, Result, bail};
use ash::vk;
use dxshade::options::Comparison;

use crate::executor::{Executor, Program, Raster, Timer, Work};
use crate::script::{Draw, Format, Region, Resource, Slot, SlotKind};
use descriptors::Sets;
use device::Device;
use memory::{Buffer, Image, LAYOUT};
use pipeline::{Graphics, Key, Pipeline, Targets};

/// Direct3D lists the same comparisons in the same order, from 1.
fn compare_op(comparison: Comparison) -> vk::CompareOp {
    vk::CompareOp::from_raw(comparison as i32 - 1)
}

enum Memory {
    Buffer(Buffer),
    Image(Image),
}

pub(crate) struct Vulkan {
    device: Rc<Device>,
    resources: BTreeMap<Slot, Memory>,
    last_pipeline: Option<Rc<Pipeline>>,
}

impl Vulkan {
    /// Shares the device of another that is still open, since some drivers take a second to make one.
    pub(crate) fn open() -> Result<Self> {
        thread_local!(static IN_USE: RefCell<Weak<Device>> = RefCell::default());
        let device = match IN_USE.with_borrow(Weak::upgrade) {
            Some(device) => device,
            // SAFETY: the library that is loaded is a Vulkan loader.
            None => unsafe { Device::open() }.context("no Vulkan driver; `cargo xtask tools` installs one")?,
        };
        IN_USE.set(Rc::downgrade(&device));
        Ok(Self { device, resources: BTreeMap::new(), last_pipeline: None })
    }

    fn buffer(&self, slot: Slot) -> Result<&Buffer> {
        let Some(Memory::Buffer(buffer)) = self.resources.get(&slot) else { bail!("{slot} holds no buffer") };
        Ok(buffer)
    }

    fn image(&self, slot: Slot) -> Result<&Image> {
        let Some(Memory::Image(image)) = self.resources.get(&slot) else { bail!("{slot} holds no texture") };
        Ok(image)
    }

    fn filled(&self, kind: SlotKind) -> impl Iterator<Item = Slot> {
        self.resources.keys().copied().filter(move |slot| slot.kind == kind)
    }

    unsafe fn prepare(&mut self, program: &Program, graphics: Option<Graphics>) -> Result<(Rc<Pipeline>, Sets)> {
        let key = Key::new(program, graphics)?;
        let pipeline = match self.last_pipeline.take() {
            Some(last) if last.key == key => last,
            _ => Rc::new(Pipeline::new(&self.device, key)?),
        };
        self.last_pipeline = Some(Rc::clone(&pipeline));
        let sets = Sets::new(self, &pipeline.layout, program)?;
        Ok((pipeline, sets))
    }

    /// `stamps` is a pool of two timestamps, for the start and the end.
    unsafe fn dispatch(&mut self, program: &Program, [x, y, z]: [u32; 3], stamps: Option<vk::QueryPool>) -> Result<()> {
        let (pipeline, sets) = self.prepare(program, None)?;
        let device = &self.device;
        device.submit(|commands| {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, *pipeline.handle);
            sets.bind(device, commands, vk::PipelineBindPoint::COMPUTE);
            let stamp = |index| {
                if let Some(pool) = stamps {
                    device.cmd_write_timestamp(commands, vk::PipelineStageFlags::BOTTOM_OF_PIPE, pool, index);
                }
            };
            stamp(0);
            device.cmd_dispatch(commands, x, y, z);
            stamp(1);
        })
    }

    /// The colour attachments by number, and the depth buffer.
    fn attachments(&self) -> (Vec<Option<&Image>>, Option<&Image>) {
        let count = self.filled(SlotKind::Rtv).last().map_or(0, |slot| slot.index + 1);
        let colours = (0..count).map(|index| self.image(Slot::new(SlotKind::Rtv, index)).ok());
        (colours.collect(), self.image(Slot::new(SlotKind::Dsv, 0)).ok())
    }

    fn targets(&self) -> Result<Targets> {
        let (colours, depth) = self.attachments();
        let shapes = || colours.iter().flatten().chain(&depth).map(|image| &image.shape);
        let least = |measure: fn(&Resource) -> u32| shapes().map(measure).min().context("nothing to draw to");
        Ok(Targets {
            extent: vk::Extent2D { width: least(|shape| shape.extent[0])?, height: least(|shape| shape.extent[1])? },
            layers: least(|shape| shape.layers)?,
            samples: least(|shape| shape.samples)?,
            colours: colours.iter().map(|image| image.map(|image| image.shape.format)).collect(),
            depth: depth.map(|image| image.shape.format),
        })
    }

    fn graphics(&self, program: &Program, raster: &Raster, draw: Draw) -> Result<Graphics> {
        let attributes = program.attributes.clone();
        let targets = self.targets()?;
        Ok(Graphics { attributes, topology: draw.topology, raster: raster.clone(), targets })
    }

    unsafe fn draw(&mut self, program: &Program, raster: &Raster, draw: Draw) -> Result<()> {
        let graphics = self.graphics(program, raster, draw)?;
        let Targets { extent, layers, .. } = graphics.targets;
        let area = vk::RenderingInfo::default().render_area(extent.into()).layer_count(layers);
        let (pipeline, sets) = self.prepare(program, Some(graphics))?;
        let device = &self.device;

        let mut views = Vec::new();
        let mut attach = |image: Option<&Image>| -> Result<_> {
            let attachment = vk::RenderingAttachmentInfo::default().image_layout(LAYOUT);
            let Some(image) = image else { return Ok(attachment) };
            Ok(attachment.image_view(**views.push_mut(image.view(device)?)))
        };
        let (colours, depth) = self.attachments();
        let colours = colours.into_iter().map(&mut attach).collect::<Result<Vec<_>>>()?;
        let depth_attachment = attach(depth)?;
        let mut rendering = area.color_attachments(&colours).depth_attachment(&depth_attachment);
        if depth.is_some_and(Image::has_stencil) {
            rendering = rendering.stencil_attachment(&depth_attachment);
        }

        let zeros = Buffer::new(device, 16, Format::WORD, &[])?;
        let vertex_buffer = |number| *self.buffer(Slot::new(SlotKind::VertexBuffer, number)).unwrap_or(&zeros).handle;
        let outputs = self.filled(SlotKind::StreamOutput).map(|slot| Ok((slot.index, self.buffer(slot)?)));
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        let feedback = device.transform_feedback.fp();
        device.submit(|commands| {
            device.cmd_begin_rendering(commands, &rendering);
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, *pipeline.handle);
            sets.bind(device, commands, vk::PipelineBindPoint::GRAPHICS);
            for (binding, attribute) in (0..).zip(&program.attributes) {
                device.cmd_bind_vertex_buffers(commands, binding, &[vertex_buffer(attribute.buffer)], &[0]);
            }
            for (index, buffer) in &outputs {
                (feedback.cmd_bind_transform_feedback_buffers_ext)(
                    commands,
                    *index,
                    1,
                    &*buffer.handle,
                    &0,
                    &(buffer.size as u64),
                );
            }
            let capture = |switch: vk::PFN_vkCmdBeginTransformFeedbackEXT| {
                if !outputs.is_empty() {
                    switch(commands, 0, 0, std::ptr::null(), std::ptr::null());
                }
            };
            capture(feedback.cmd_begin_transform_feedback_ext);
            device.cmd_draw(commands, draw.vertices, draw.instances, draw.first_vertex, draw.first_instance);
            capture(feedback.cmd_end_transform_feedback_ext);
            device.cmd_end_rendering(commands);
        })
    }

    unsafe fn copy(&self, from: Slot, to: Slot) -> Result<()> {
        let Ok(source) = self.buffer(from) else { return self.image(from)?.copy_to(&self.device, self.image(to)?) };
        let target = self.buffer(to)?;
        let region = [vk::BufferCopy::default().size(source.size.min(target.size) as u64)];
        self.device.submit(|commands| self.device.cmd_copy_buffer(commands, *source.handle, *target.handle, &region))
    }
}

// SAFETY, for every method: all the objects in `self` were made by `self.device`.
impl Executor for Vulkan {
    fn description(&self) -> String {
        self.device.description.clone()
    }

    fn supports(&self, feature: &str) -> bool {
        !self.device.missing.contains(&feature)
    }

    fn create(&mut self, slot: Slot, resource: &Resource) -> Result<()> {
        let memory = if resource.dimension.is_buffer() {
            Memory::Buffer(unsafe { Buffer::new(&self.device, resource.row_bytes(), resource.format, &resource.data) }?)
        } else {
            Memory::Image(unsafe { Image::new(&self.device, slot.kind, resource) }?)
        };
        self.resources.insert(slot, memory);
        Ok(())
    }

    fn execute(&mut self, work: Work) -> Result<()> {
        unsafe {
            match work {
                Work::Clear(slot, value) => self.image(slot)?.clear(&self.device, value),
                Work::Copy { from, to } => self.copy(from, to),
                Work::Dispatch(program, groups) => self.dispatch(program, groups, None),
                Work::Draw(program, raster, draw) => self.draw(program, raster, draw),
            }
        }
    }

    fn read(&mut self, region: &Region) -> Result<Vec<u8>> {
        match self.resources.get(&region.slot).with_context(|| format!("{} is empty", region.slot))? {
            Memory::Buffer(buffer) => Ok(unsafe { buffer.bytes() }.to_vec()),
            Memory::Image(image) => unsafe { image.read(&self.device, region) },
        }
    }

    fn timer(&mut self) -> Result<&mut dyn Timer> {
        Ok(self)
    }
}
