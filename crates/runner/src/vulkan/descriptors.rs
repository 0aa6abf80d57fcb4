//! From a program's list of descriptors to a pipeline layout and filled sets.

use std::any::Any;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use ash::vk;
use dxshade::options::DescriptorType;

use super::device::{Device, Owned};
use super::memory::LAYOUT;
use super::{Vulkan, compare_op};
use crate::executor::{Descriptor, Program};
use crate::script::Sampler;

/// The least that Vulkan guarantees.
const PUSH_CONSTANT_BYTES: u32 = 128;

/// The kind and the length of each binding, by set and number.
pub(super) type Shape = BTreeMap<(u32, u32), (DescriptorType, u32)>;

pub(super) fn shape(program: &Program) -> Result<Shape> {
    let mut shape = Shape::new();
    for &Descriptor { set, binding, element, kind, .. } in &program.descriptors {
        let (first_kind, count) = shape.entry((set, binding)).or_insert((kind, 0));
        ensure!(*first_kind == kind, "set {set}, binding {binding} is both {first_kind:?} and {kind:?}");
        *count = (element + 1).max(*count);
    }
    Ok(shape)
}

fn descriptor_type(kind: DescriptorType) -> vk::DescriptorType {
    vk::DescriptorType::from_raw(kind as i32)
}

pub(super) struct Layout {
    pub pipeline: Owned<vk::PipelineLayout>,
    sets: Vec<Owned<vk::DescriptorSetLayout>>,
    shape: Shape,
}

impl Layout {
    pub(super) unsafe fn new(device: &Rc<Device>, shape: Shape) -> Result<Self> {
        let mut sets = Vec::new();
        for set in 0..=shape.keys().last().map_or(0, |&(set, _)| set) {
            let describe = |(&(_, number), &(kind, count)): (&(u32, u32), &(DescriptorType, u32))| {
                let binding = vk::DescriptorSetLayoutBinding::default().binding(number).descriptor_count(count);
                binding.descriptor_type(descriptor_type(kind)).stage_flags(vk::ShaderStageFlags::ALL)
            };
            let bindings: Vec<_> = shape.range((set, 0)..(set + 1, 0)).map(describe).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            sets.push(
                device
                    .own(device.create_descriptor_set_layout(&info, None)?, ash::Device::destroy_descriptor_set_layout),
            );
        }
        let handles: Vec<_> = sets.iter().map(|set| **set).collect();
        let push = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL).size(PUSH_CONSTANT_BYTES)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&handles).push_constant_ranges(&push);
        let pipeline = device.own(device.create_pipeline_layout(&info, None)?, ash::Device::destroy_pipeline_layout);
        Ok(Self { pipeline, sets, shape })
    }
}

/// Filled descriptor sets, and the push constants.
pub(super) struct Sets {
    handles: Vec<vk::DescriptorSet>,
    layout: vk::PipelineLayout,
    push_constants: Vec<u8>,
    /// The pool, views and samplers, which must outlive the work.
    kept: Vec<Box<dyn Any>>,
}

impl Sets {
    pub(super) unsafe fn new(vulkan: &Vulkan, layout: &Layout, program: &Program) -> Result<Self> {
        let device = &vulkan.device;
        let size = |&(kind, count)| vk::DescriptorPoolSize::default().ty(descriptor_type(kind)).descriptor_count(count);
        let sizes: Vec<_> = layout.shape.values().chain([&(DescriptorType::Sampler, 1)]).map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(layout.sets.len() as u32).pool_sizes(&sizes);
        let pool = device.own(device.create_descriptor_pool(&info, None)?, ash::Device::destroy_descriptor_pool);
        let layouts: Vec<_> = layout.sets.iter().map(|set| **set).collect();
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&layouts);
        let handles = device.allocate_descriptor_sets(&info)?;

        let mut push_constants = program.push_constants.clone();
        ensure!(push_constants.len() <= PUSH_CONSTANT_BYTES as usize, "too many push constants");
        push_constants.resize(PUSH_CONSTANT_BYTES as usize, 0);
        let mut sets = Self { handles, layout: *layout.pipeline, push_constants, kept: vec![Box::new(pool)] };
        for descriptor in &program.descriptors {
            sets.write(vulkan, descriptor).with_context(|| format!("binding {}", descriptor.slot))?;
        }
        Ok(sets)
    }

    fn keep<T: Copy + 'static>(&mut self, object: Owned<T>) -> T {
        let handle = *object;
        self.kept.push(Box::new(object));
        handle
    }

    unsafe fn write(&mut self, vulkan: &Vulkan, descriptor: &Descriptor) -> Result<()> {
        use DescriptorType::*;
        let Descriptor { set, binding, element, kind, slot, sampler } = *descriptor;
        let device = &vulkan.device;
        let mut image = vk::DescriptorImageInfo::default();
        let mut buffer = vk::Buffer::null();
        let mut view = vk::BufferView::null();
        if matches!(kind, Sampler | CombinedImageSampler) {
            image.sampler = self.keep(create_sampler(device, sampler)?);
        }
        if vulkan.resources.contains_key(&slot) {
            match kind {
                Sampler => {}
                UniformBuffer | StorageBuffer => buffer = *vulkan.buffer(slot)?.handle,
                UniformTexelBuffer | StorageTexelBuffer => view = self.keep(vulkan.buffer(slot)?.view(device)?),
                _ => image.image_view = self.keep(vulkan.image(slot)?.view(device)?),
            }
        }
        let (images, views) = ([image.image_layout(LAYOUT)], [view]);
        let buffers = [vk::DescriptorBufferInfo::default().buffer(buffer).range(vk::WHOLE_SIZE)];
        // Vulkan reads the one list that suits the type.
        let write =
            vk::WriteDescriptorSet::default().image_info(&images).buffer_info(&buffers).texel_buffer_view(&views);
        let write = write.dst_set(self.handles[set as usize]).dst_binding(binding).dst_array_element(element);
        device.update_descriptor_sets(&[write.descriptor_type(descriptor_type(kind))], &[]);
        Ok(())
    }

    pub(super) unsafe fn bind(&self, device: &Device, commands: vk::CommandBuffer, point: vk::PipelineBindPoint) {
        device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &self.handles, &[]);
        device.cmd_push_constants(commands, self.layout, vk::ShaderStageFlags::ALL, 0, &self.push_constants);
    }
}

unsafe fn create_sampler(device: &Rc<Device>, sampler: Sampler) -> Result<Owned<vk::Sampler>> {
    let [minify, magnify, mip] = sampler.linear.map(i32::from);
    let [u, v, w] = sampler.address.map(|mode| vk::SamplerAddressMode::from_raw(mode as i32));
    let info = vk::SamplerCreateInfo::default()
        .min_filter(vk::Filter::from_raw(minify))
        .mag_filter(vk::Filter::from_raw(magnify))
        .mipmap_mode(vk::SamplerMipmapMode::from_raw(mip))
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .compare_enable(sampler.comparison.is_some())
        .compare_op(compare_op(sampler.comparison.unwrap_or_default()))
        .max_lod(vk::LOD_CLAMP_NONE);
    Ok(device.own(device.create_sampler(&info, None)?, ash::Device::destroy_sampler))
}
