//! Opening a device with every feature that it has, and the few services that all other files here need of it.

use std::ffi::CStr;
use std::ops::Deref;
use std::rc::Rc;

use anyhow::{Context, Result};
use ash::{ext, khr, vk};

use crate::tools;

/// Enabled where present, for the code that the translator may write.
const EXTENSIONS: &[&CStr] = &[
    ext::conservative_rasterization::NAME,
    ext::fragment_shader_interlock::NAME,
    ext::robustness2::NAME,
    ext::shader_demote_to_helper_invocation::NAME,
    ext::shader_stencil_export::NAME,
    ext::shader_viewport_index_layer::NAME,
    ext::transform_feedback::NAME,
    khr::maintenance5::NAME,
];

pub(super) struct Device {
    handle: ash::Device,
    pub transform_feedback: ext::transform_feedback::Device,
    /// The driver's name and version.
    pub description: String,
    /// The requirements of `[require]` that it does not meet.
    pub missing: Vec<&'static str>,
    pub nanoseconds_in_a_tick: f32,
    memory: vk::PhysicalDeviceMemoryProperties,
    queue: vk::Queue,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    instance: ash::Instance,
    _loader: ash::Entry,
}

impl Deref for Device {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.handle
    }
}

impl Device {
    pub(super) unsafe fn open() -> Result<Rc<Self>> {
        let loader = tools::installed("lib/libvulkan.so.1")
            .map_or_else(|| ash::Entry::load(), |path| ash::Entry::load_from(path))?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let instance =
            loader.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let physical = choose_device(&instance)?;

        let offered = instance.enumerate_device_extension_properties(physical)?;
        let has = |name: &CStr| offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
        let extensions: Vec<_> = EXTENSIONS.iter().filter(|name| has(name)).map(|name| name.as_ptr()).collect();

        let mut vulkan_1_1 = vk::PhysicalDeviceVulkan11Features::default();
        let mut vulkan_1_2 = vk::PhysicalDeviceVulkan12Features::default();
        let mut vulkan_1_3 = vk::PhysicalDeviceVulkan13Features::default();
        let mut interlock = vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT::default();
        let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
        let mut feedback = vk::PhysicalDeviceTransformFeedbackFeaturesEXT::default();
        let mut maintenance = vk::PhysicalDeviceMaintenance5FeaturesKHR::default();
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut vulkan_1_1)
            .push_next(&mut vulkan_1_2)
            .push_next(&mut vulkan_1_3);
        let optional: [(_, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 4] = [
            (ext::fragment_shader_interlock::NAME, &mut interlock),
            (ext::robustness2::NAME, &mut robustness),
            (ext::transform_feedback::NAME, &mut feedback),
            (khr::maintenance5::NAME, &mut maintenance),
        ];
        for (_, structure) in optional.into_iter().filter(|(name, _)| has(name)) {
            features = features.push_next(structure);
        }
        instance.get_physical_device_features2(physical, &mut features);
        let core = features.features;

        let families = instance.get_physical_device_queue_family_properties(physical);
        let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS));
        let family = family.context("the device cannot draw")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
        let handle = instance.create_device(physical, &info.push_next(&mut features), None)?;

        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut streams = vk::PhysicalDeviceTransformFeedbackPropertiesEXT::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver).push_next(&mut streams);
        instance.get_physical_device_properties2(physical, &mut properties);
        let mut colour = vk::FormatProperties3::default();
        let properties = &mut vk::FormatProperties2::default().push_next(&mut colour);
        instance.get_physical_device_format_properties2(physical, vk::Format::R32G32B32A32_SFLOAT, properties);
        let loads_without_format =
            colour.optimal_tiling_features.contains(vk::FormatFeatureFlags2::STORAGE_READ_WITHOUT_FORMAT);

        let requirements = [
            ("clip-planes", core.shader_clip_distance),
            ("depth-bounds", core.depth_bounds),
            ("descriptor-indexing", vulkan_1_2.descriptor_indexing),
            ("float64", core.shader_float64),
            ("geometry-shader", core.geometry_shader),
            ("int64", core.shader_int64),
            ("native-16-bit", core.shader_int16 & vulkan_1_2.shader_float16),
            ("point-size", core.large_points),
            ("rov", interlock.fragment_shader_pixel_interlock),
            ("rt-vp-array-index", vulkan_1_2.shader_output_layer & vulkan_1_2.shader_output_viewport_index),
            (
                "sparse-feedback",
                core.shader_resource_residency & core.shader_resource_min_lod & core.sparse_residency_image2_d,
            ),
            ("stencil-export", has(ext::shader_stencil_export::NAME).into()),
            ("stream-output", feedback.transform_feedback & feedback.geometry_streams),
            ("stream-rasterization", streams.transform_feedback_rasterization_stream_select),
            ("tessellation-shader", core.tessellation_shader),
            ("uav-load-without-format", core.shader_storage_image_read_without_format | loads_without_format as u32),
        ];

        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        let pool = handle.create_command_pool(&pool, None)?;
        let commands = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let [name, version] =
            [driver.driver_name_as_c_str()?, driver.driver_info_as_c_str()?].map(CStr::to_string_lossy);
        Ok(Rc::new(Self {
            transform_feedback: ext::transform_feedback::Device::new(&instance, &handle),
            description: format!("{name}, {version}"),
            missing: requirements.iter().filter(|(_, met)| *met == vk::FALSE).map(|&(name, _)| name).collect(),
            nanoseconds_in_a_tick: instance.get_physical_device_properties(physical).limits.timestamp_period,
            memory: instance.get_physical_device_memory_properties(physical),
            queue: handle.get_device_queue(family, 0),
            commands: handle.allocate_command_buffers(&commands)?[0],
            pool,
            handle,
            instance,
            _loader: loader,
        }))
    }

    /// Records commands between two full barriers, runs them and waits.
    pub(super) unsafe fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        self.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
        self.begin_command_buffer(self.commands, &vk::CommandBufferBeginInfo::default())?;
        self.barrier(&[]);
        record(self.commands);
        self.barrier(&[]);
        self.end_command_buffer(self.commands)?;
        self.queue_submit(
            self.queue,
            &[vk::SubmitInfo::default().command_buffers(&[self.commands])],
            vk::Fence::null(),
        )?;
        Ok(self.queue_wait_idle(self.queue)?)
    }

    /// Puts `memory` behind all the tiles of a sparse image.
    pub(super) unsafe fn map_tiles(&self, image: vk::Image, memory: vk::DeviceMemory, size: u64) -> Result<()> {
        let whole = [vk::SparseMemoryBind::default().memory(memory).size(size)];
        let images = [vk::SparseImageOpaqueMemoryBindInfo::default().image(image).binds(&whole)];
        let info = vk::BindSparseInfo::default().image_opaque_binds(&images);
        self.queue_bind_sparse(self.queue, &[info], vk::Fence::null())?;
        Ok(self.queue_wait_idle(self.queue)?)
    }

    /// Orders everything before with everything after, the host included.
    pub(super) unsafe fn barrier(&self, images: &[vk::ImageMemoryBarrier]) {
        let stages = vk::PipelineStageFlags::ALL_COMMANDS | vk::PipelineStageFlags::HOST;
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        self.cmd_pipeline_barrier(self.commands, stages, stages, vk::DependencyFlags::empty(), &[memory], &[], images);
    }

    pub(super) unsafe fn allocate(
        self: &Rc<Self>,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<Owned<vk::DeviceMemory>> {
        let mut types = (0..).zip(self.memory.memory_types_as_slice());
        let found =
            types.find(|(index, kind)| needs.memory_type_bits >> index & 1 != 0 && kind.property_flags.contains(flags));
        let index = found.context("no memory of the kind needed")?.0;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        Ok(self.own(self.allocate_memory(&info, None)?, ash::Device::free_memory))
    }

    pub(super) fn own<T: Copy>(self: &Rc<Self>, handle: T, destroy: Destructor<T>) -> Owned<T> {
        Owned { handle, destroy, device: Rc::clone(self) }
    }
}

/// Prefers a software device: the list of known failures is lavapipe's.
unsafe fn choose_device(instance: &ash::Instance) -> Result<vk::PhysicalDevice> {
    let devices = instance.enumerate_physical_devices()?.into_iter();
    devices
        .map(|device| (device, instance.get_physical_device_properties(device)))
        .filter(|(_, properties)| properties.api_version >= vk::API_VERSION_1_3)
        .min_by_key(|(_, properties)| properties.device_type != vk::PhysicalDeviceType::CPU)
        .map(|(device, _)| device)
        .context("no device has Vulkan 1.3")
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: every other object holds the device alive, and each submission was waited for.
        unsafe {
            self.destroy_command_pool(self.pool, None);
            self.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

type Destructor<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>);

/// A handle that is destroyed when dropped.
pub(super) struct Owned<T: Copy> {
    handle: T,
    destroy: Destructor<T>,
    device: Rc<Device>,
}

impl<T: Copy> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the handle is this device's, has one owner, and is in no work that is still running.
        unsafe { (self.destroy)(&self.device, self.handle, None) }
    }
}
