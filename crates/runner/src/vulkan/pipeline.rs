//! Building pipelines, with Direct3D's conventions: row 0 at the top, and clockwise in front.

use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ash::vk;
use cpu_time::ProcessTime;
use dxshade::Stage;

use super::descriptors::{self, Layout};
use super::device::{Device, Owned};
use super::memory::format;
use crate::executor::{Attribute, Program, Raster};
use crate::script::{BlendFactor, Encoding, Format, Topology};

/// All that a pipeline depends on. Compiling one is most of a test's time, and the next draw often wants the same.
#[derive(PartialEq)]
pub(super) struct Key {
    modules: Vec<(Stage, Rc<[u8]>)>,
    specialization: Vec<(u32, u32)>,
    shape: descriptors::Shape,
    graphics: Option<Graphics>,
}

#[derive(PartialEq)]
pub(super) struct Graphics {
    pub attributes: Vec<Attribute>,
    pub topology: Topology,
    pub raster: Raster,
    pub targets: Targets,
}

/// What the attachments have in common, and their formats.
#[derive(Clone, PartialEq)]
pub(super) struct Targets {
    pub extent: vk::Extent2D,
    pub layers: u32,
    pub samples: u32,
    pub colours: Vec<Option<Format>>,
    pub depth: Option<Format>,
}

impl Key {
    pub(super) fn new(program: &Program, graphics: Option<Graphics>) -> Result<Self> {
        let modules = program.modules.clone();
        let specialization = program.specialization.clone();
        Ok(Self { modules, specialization, shape: descriptors::shape(program)?, graphics })
    }
}

pub(super) struct Pipeline {
    pub key: Key,
    pub handle: Owned<vk::Pipeline>,
    pub layout: Layout,
    /// How long the driver took over it and its modules.
    pub creation: Duration,
}

impl Pipeline {
    pub(super) unsafe fn new(device: &Rc<Device>, key: Key) -> Result<Self> {
        let layout = Layout::new(device, key.shape.clone())?;
        let entry =
            |(index, &(id, _)): (u32, _)| vk::SpecializationMapEntry { constant_id: id, offset: 4 * index, size: 4 };
        let entries: Vec<_> = (0..).zip(&key.specialization).map(entry).collect();
        let values: Vec<u8> = key.specialization.iter().flat_map(|(_, bits)| bits.to_ne_bytes()).collect();
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&values);

        let words = key.modules.iter().map(|(_, code)| ash::util::read_spv(&mut std::io::Cursor::new(code)));
        let words = words.collect::<Result<Vec<_>, _>>()?;
        let (mut modules, mut stages) = (Vec::new(), Vec::new());
        let (start, cpu_start) = (Instant::now(), ProcessTime::now());
        for ((stage, _), words) in key.modules.iter().zip(&words) {
            let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)?;
            modules.push(device.own(module, ash::Device::destroy_shader_module));
            let info = vk::PipelineShaderStageCreateInfo::default().stage(stage_flag(*stage)).module(module);
            stages.push(info.name(c"main").specialization_info(&specialization));
        }
        let handle = match &key.graphics {
            Some(graphics) => create_graphics(device, *layout.pipeline, &stages, graphics),
            None => {
                let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(*layout.pipeline);
                device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
            }
        };
        let handle = handle.map_err(|(_, error)| error).context("the driver refuses the pipeline")?[0];
        // On a busy machine the wall's clock also counts other programs.
        let creation = start.elapsed().min(cpu_start.elapsed());
        Ok(Self { key, handle: device.own(handle, ash::Device::destroy_pipeline), layout, creation })
    }
}

fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    match stage {
        Stage::Vertex => vk::ShaderStageFlags::VERTEX,
        Stage::Hull => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        Stage::Domain => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
        Stage::Pixel => vk::ShaderStageFlags::FRAGMENT,
        _ => vk::ShaderStageFlags::COMPUTE,
    }
}

unsafe fn create_graphics(
    device: &Device,
    layout: vk::PipelineLayout,
    stages: &[vk::PipelineShaderStageCreateInfo],
    Graphics { attributes, topology, raster, targets }: &Graphics,
) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)> {
    // Each attribute has a binding of its own, numbered by its place in the list.
    let describe = |(binding, attribute): (u32, &Attribute)| {
        let Attribute { location, offset, stride, .. } = *attribute;
        (
            vk::VertexInputBindingDescription { binding, stride, input_rate: vk::VertexInputRate::VERTEX },
            vk::VertexInputAttributeDescription { location, binding, format: format(attribute.format), offset },
        )
    };
    let (bindings, attributes): (Vec<_>, Vec<_>) = (0..).zip(attributes).map(describe).unzip();
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);

    let (topology, control_points) = primitive_topology(*topology);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
    let tessellation = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(control_points);

    let viewports = viewports(raster, targets.extent);
    let scissors = vec![targets.extent.into(); viewports.len()];
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);

    let mut stream = vk::PipelineRasterizationStateStreamCreateInfoEXT::default();
    let mut rasterization = vk::PipelineRasterizationStateCreateInfo::default()
        .rasterizer_discard_enable(raster.stream.is_none())
        .front_face(vk::FrontFace::CLOCKWISE)
        .line_width(1.0);
    if let Some(number @ 1..) = raster.stream {
        stream.rasterization_stream = number;
        rasterization = rasterization.push_next(&mut stream);
    }

    let sample_mask = [raster.sample_mask];
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(targets.samples))
        .sample_mask(&sample_mask);

    let stencil_format = targets.depth.filter(|format| format.encoding == Encoding::DepthStencil);
    let depth_stencil = depth_stencil(raster, targets.depth.is_some(), stencil_format.is_some());
    let blends = vec![blend(raster.blend); targets.colours.len()];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);

    let format_or_none = |attachment: Option<Format>| attachment.map_or(vk::Format::UNDEFINED, format);
    let colours: Vec<_> = targets.colours.iter().copied().map(format_or_none).collect();
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&colours)
        .depth_attachment_format(format_or_none(targets.depth))
        .stencil_attachment_format(format_or_none(stencil_format));

    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .tessellation_state(&tessellation)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth_stencil)
        .color_blend_state(&blend)
        .layout(layout)
        .push_next(&mut rendering);
    device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
}

/// The topology, and the control points of a patch.
fn primitive_topology(topology: Topology) -> (vk::PrimitiveTopology, u32) {
    use vk::PrimitiveTopology as Vk;
    match topology {
        Topology::PointList => (Vk::POINT_LIST, 0),
        Topology::LineList => (Vk::LINE_LIST, 0),
        Topology::LineStrip => (Vk::LINE_STRIP, 0),
        Topology::TriangleList => (Vk::TRIANGLE_LIST, 0),
        Topology::TriangleStrip => (Vk::TRIANGLE_STRIP, 0),
        Topology::LineListAdjacency => (Vk::LINE_LIST_WITH_ADJACENCY, 0),
        Topology::TriangleListAdjacency => (Vk::TRIANGLE_LIST_WITH_ADJACENCY, 0),
        Topology::Patches(points) => (Vk::PATCH_LIST, points),
    }
}

/// The translator leaves Y pointing up, as in Direct3D, so each viewport has a negative height.
fn viewports(raster: &Raster, extent: vk::Extent2D) -> Vec<vk::Viewport> {
    let last = raster.viewports.iter().rposition(Option::is_some).unwrap_or(0);
    let flipped = |index| {
        let [x, y, width, height] = raster.viewport(index, [extent.width, extent.height]);
        vk::Viewport { x, y: y + height, width, height: -height, min_depth: 0.0, max_depth: 1.0 }
    };
    (0..=last).map(flipped).collect()
}

/// Stencil always passes and stores the reference, which is 0 unless the shader gives one.
fn depth_stencil(raster: &Raster, depth: bool, stencil: bool) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let store =
        vk::StencilOpState::default().compare_op(vk::CompareOp::ALWAYS).pass_op(vk::StencilOp::REPLACE).write_mask(!0);
    let [least, greatest] = raster.depth_bounds.unwrap_or([0.0, 1.0]);
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(depth)
        .depth_write_enable(depth)
        .depth_compare_op(super::compare_op(raster.depth))
        .depth_bounds_test_enable(depth && raster.depth_bounds.is_some())
        .min_depth_bounds(least)
        .max_depth_bounds(greatest)
        .stencil_test_enable(stencil)
        .front(store)
        .back(store)
}

fn blend(factors: [BlendFactor; 2]) -> vk::PipelineColorBlendAttachmentState {
    let [source, destination] = factors.map(|factor| match factor {
        BlendFactor::Zero => vk::BlendFactor::ZERO,
        BlendFactor::One => vk::BlendFactor::ONE,
        BlendFactor::Source1Colour => vk::BlendFactor::SRC1_COLOR,
    });
    vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(factors != Raster::default().blend)
        .src_color_blend_factor(source)
        .src_alpha_blend_factor(source)
        .dst_color_blend_factor(destination)
        .dst_alpha_blend_factor(destination)
        .color_write_mask(vk::ColorComponentFlags::RGBA)
}
