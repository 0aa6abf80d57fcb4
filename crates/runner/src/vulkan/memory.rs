//! Buffers and images: making them, viewing them and reading them back.
//!
//! Buffers stay mapped, and images stay in the general layout, so no state needs tracking.

use std::rc::Rc;
use std::slice;

use anyhow::{Result, ensure};
use ash::vk;
use dxshade::Dimension;

use super::device::{Device, Owned};
use crate::script::{Backing, Encoding, Format, Region, Resource, SlotKind};

pub(super) const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

pub(super) fn format(format: Format) -> vk::Format {
    use {Encoding::*, vk::Format as Vk};
    let by_channels = |formats: [Vk; 3]| formats[format.channels.ilog2() as usize];
    match format.encoding {
        Float => by_channels([Vk::R32_SFLOAT, Vk::R32G32_SFLOAT, Vk::R32G32B32A32_SFLOAT]),
        Sint => by_channels([Vk::R32_SINT, Vk::R32G32_SINT, Vk::R32G32B32A32_SINT]),
        Uint => by_channels([Vk::R32_UINT, Vk::R32G32_UINT, Vk::R32G32B32A32_UINT]),
        Unorm => Vk::R8G8B8A8_UNORM,
        Depth if format.bits == 16 => Vk::D16_UNORM,
        Depth => Vk::D32_SFLOAT,
        DepthStencil => Vk::D32_SFLOAT_S8_UINT,
    }
}

pub(super) struct Buffer {
    pub handle: Owned<vk::Buffer>,
    pub size: usize,
    format: Format,
    mapping: *mut u8,
    _memory: Owned<vk::DeviceMemory>,
}

impl Buffer {
    /// `size` bytes that start with `data`, and are zero after it.
    pub(super) unsafe fn new(device: &Rc<Device>, size: usize, format: Format, data: &[u8]) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let size = size.max(1).next_multiple_of(4);
        let mut usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::VERTEX_BUFFER;
        usage |=
            Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
        if !device.missing.contains(&"stream-output") {
            usage |= Usage::TRANSFORM_FEEDBACK_BUFFER_EXT;
        }
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        let handle = device.own(device.create_buffer(&info, None)?, ash::Device::destroy_buffer);
        let host = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // What a shader works on should be in the device's own memory, or the bus is all that is timed.
        let near = if data.is_empty() { host } else { host | vk::MemoryPropertyFlags::DEVICE_LOCAL };
        let needs = device.get_buffer_memory_requirements(*handle);
        let memory = device.allocate(needs, near).or_else(|_| device.allocate(needs, host))?;
        device.bind_buffer_memory(*handle, *memory, 0)?;
        let mapping = device.map_memory(*memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast::<u8>();
        mapping.write_bytes(0, size);
        mapping.copy_from_nonoverlapping(data.as_ptr(), data.len().min(size));
        Ok(Self { handle, size, format, mapping, _memory: memory })
    }

    pub(super) unsafe fn bytes(&self) -> &[u8] {
        slice::from_raw_parts(self.mapping, self.size)
    }

    pub(super) unsafe fn view(&self, device: &Rc<Device>) -> Result<Owned<vk::BufferView>> {
        let info = vk::BufferViewCreateInfo::default().buffer(*self.handle).format(format(self.format));
        Ok(device.own(device.create_buffer_view(&info.range(vk::WHOLE_SIZE), None)?, ash::Device::destroy_buffer_view))
    }
}

pub(super) struct Image {
    pub handle: Owned<vk::Image>,
    /// Without its data.
    pub shape: Resource,
    _memory: Owned<vk::DeviceMemory>,
}

impl Image {
    pub(super) unsafe fn new(device: &Rc<Device>, kind: SlotKind, resource: &Resource) -> Result<Self> {
        use {Dimension::*, vk::ImageUsageFlags as Usage};
        let usage = match kind {
            SlotKind::Uav => Usage::STORAGE,
            SlotKind::Rtv => Usage::COLOR_ATTACHMENT,
            SlotKind::Dsv => Usage::DEPTH_STENCIL_ATTACHMENT,
            _ => Usage::SAMPLED,
        };
        let image_type = match resource.dimension {
            Texture1d | Texture1dArray => vk::ImageType::TYPE_1D,
            Texture3d => vk::ImageType::TYPE_3D,
            _ => vk::ImageType::TYPE_2D,
        };
        let mut flags = vk::ImageCreateFlags::empty();
        if resource.dimension.is_cube() {
            flags |= vk::ImageCreateFlags::CUBE_COMPATIBLE;
        }
        if resource.backing != Backing::Whole {
            flags |= vk::ImageCreateFlags::SPARSE_BINDING | vk::ImageCreateFlags::SPARSE_RESIDENCY;
        }
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(image_type)
            .format(format(resource.format))
            .extent(extent(resource.extent))
            .mip_levels(resource.levels)
            .array_layers(resource.layers)
            .samples(vk::SampleCountFlags::from_raw(resource.samples))
            .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let handle = device.own(device.create_image(&info, None)?, ash::Device::destroy_image);
        let needs = device.get_image_memory_requirements(*handle);
        let memory = device.allocate(needs, Default::default())?;
        match resource.backing {
            Backing::Whole => device.bind_image_memory(*handle, *memory, 0)?,
            Backing::Tiles => device.map_tiles(*handle, *memory, needs.size)?,
            Backing::NoTiles => {}
        }

        let image = Self { handle, shape: Resource { data: Vec::new(), ..*resource }, _memory: memory };
        let transition = vk::ImageMemoryBarrier::default().image(*image.handle).new_layout(LAYOUT);
        device.submit(|_| device.barrier(&[transition.subresource_range(image.whole())]))?;
        if resource.data.is_empty() { image.clear(device, [0.0; 4]) } else { image.fill(device, &resource.data) }?;
        Ok(image)
    }

    unsafe fn fill(&self, device: &Rc<Device>, data: &[u8]) -> Result<()> {
        ensure!(self.shape.samples == 1, "a multisampled texture takes no data");
        let mut size = 0;
        let copy_level = |level| {
            let copy = vk::BufferImageCopy::default().buffer_offset(size as u64).image_subresource(self.level(level));
            size += self.shape.level_bytes(level);
            copy.image_extent(extent(self.shape.level_extent(level)))
        };
        let copies: Vec<_> = (0..self.shape.levels).map(copy_level).collect();
        let staging = Buffer::new(device, size, Format::WORD, data)?;
        device.submit(|commands| {
            device.cmd_copy_buffer_to_image(commands, *staging.handle, *self.handle, LAYOUT, &copies)
        })
    }

    /// The aspect that shaders and copies see.
    fn aspect(&self) -> vk::ImageAspectFlags {
        if self.shape.format.is_depth() { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }

    pub(super) fn has_stencil(&self) -> bool {
        self.shape.format.encoding == Encoding::DepthStencil
    }

    fn whole(&self) -> vk::ImageSubresourceRange {
        let stencil = if self.has_stencil() { vk::ImageAspectFlags::STENCIL } else { Default::default() };
        let range = vk::ImageSubresourceRange::default().aspect_mask(self.aspect() | stencil);
        range.level_count(self.shape.levels).layer_count(self.shape.layers)
    }

    fn level(&self, level: u32) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default().aspect_mask(self.aspect()).mip_level(level).layer_count(self.shape.layers)
    }

    pub(super) unsafe fn view(&self, device: &Rc<Device>) -> Result<Owned<vk::ImageView>> {
        use {Dimension::*, vk::ImageViewType as View};
        let view_type = match self.shape.dimension {
            Texture1d => View::TYPE_1D,
            Texture1dArray => View::TYPE_1D_ARRAY,
            Texture2dArray | Texture2dMsArray => View::TYPE_2D_ARRAY,
            Texture3d => View::TYPE_3D,
            TextureCube => View::CUBE,
            TextureCubeArray => View::CUBE_ARRAY,
            _ => View::TYPE_2D,
        };
        let info = vk::ImageViewCreateInfo::default()
            .image(*self.handle)
            .view_type(view_type)
            .format(format(self.shape.format))
            .subresource_range(self.whole());
        Ok(device.own(device.create_image_view(&info, None)?, ash::Device::destroy_image_view))
    }

    pub(super) unsafe fn clear(&self, device: &Device, value: [f32; 4]) -> Result<()> {
        let colour = match self.shape.format.encoding {
            Encoding::Sint | Encoding::Uint => vk::ClearColorValue { uint32: value.map(|lane| lane as i64 as u32) },
            _ => vk::ClearColorValue { float32: value },
        };
        let depth = vk::ClearDepthStencilValue { depth: value[0], stencil: 0 };
        device.submit(|commands| {
            if self.shape.format.is_depth() {
                device.cmd_clear_depth_stencil_image(commands, *self.handle, LAYOUT, &depth, &[self.whole()]);
            } else {
                device.cmd_clear_color_image(commands, *self.handle, LAYOUT, &colour, &[self.whole()]);
            }
        })
    }

    pub(super) unsafe fn copy_to(&self, device: &Device, to: &Self) -> Result<()> {
        let measures = |shape: &Resource| (shape.extent, shape.layers, shape.samples, shape.format.bytes());
        ensure!(measures(&self.shape) == measures(&to.shape), "the textures differ in size");
        let copy = vk::ImageCopy::default().src_subresource(self.level(0)).dst_subresource(to.level(0));
        let copy = copy.extent(extent(self.shape.extent));
        device.submit(|commands| device.cmd_copy_image(commands, *self.handle, LAYOUT, *to.handle, LAYOUT, &[copy]))
    }

    unsafe fn resolve(&self, device: &Rc<Device>) -> Result<Self> {
        ensure!(!self.shape.format.is_depth(), "multisampled depth cannot be read");
        let resolved = Self::new(device, SlotKind::Rtv, &Resource { samples: 1, ..self.shape.clone() })?;
        let region = vk::ImageResolve::default().src_subresource(self.level(0)).dst_subresource(self.level(0));
        let region = [region.extent(extent(self.shape.extent))];
        device.submit(|commands| {
            device.cmd_resolve_image(commands, *self.handle, LAYOUT, *resolved.handle, LAYOUT, &region)
        })?;
        Ok(resolved)
    }

    pub(super) unsafe fn read(&self, device: &Rc<Device>, region: &Region) -> Result<Vec<u8>> {
        let [width, _, depth] = self.shape.extent;
        ensure!(self.shape.contains(region), "the place is outside {}", region.slot);
        ensure!(!region.stencil || self.has_stencil(), "the depth buffer has no stencil");
        if self.shape.samples > 1 {
            return self.resolve(device)?.read(device, region);
        }
        let (slice, layer) = if depth > 1 { (region.layer, 0) } else { (0, region.layer) };
        let (aspect, row_bytes) = if region.stencil {
            (vk::ImageAspectFlags::STENCIL, width as usize)
        } else {
            (self.aspect(), self.shape.row_bytes())
        };
        let copy = vk::BufferImageCopy::default()
            .image_subresource(self.level(0).aspect_mask(aspect).base_array_layer(layer).layer_count(1))
            .image_offset(vk::Offset3D { x: 0, y: region.rows.start as i32, z: slice as i32 })
            .image_extent(extent([width, region.rows.len() as u32, 1]));
        let size = row_bytes * region.rows.len();
        let staging = Buffer::new(device, size, Format::WORD, &[])?;
        device.submit(|commands| {
            device.cmd_copy_image_to_buffer(commands, *self.handle, LAYOUT, *staging.handle, &[copy])
        })?;
        let bytes = &staging.bytes()[..size];
        Ok(if region.stencil { bytes.iter().flat_map(|&byte| [byte, 0, 0, 0]).collect() } else { bytes.to_vec() })
    }
}

fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}
