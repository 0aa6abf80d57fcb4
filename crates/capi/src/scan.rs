//! The structures that a scan fills, from a [`Reflection`].

use std::cell::OnceCell;

use dxshade::container::{Chunk, Container, Tag};
use dxshade::options::Denormals;
use dxshade::reflection::{Features, RegisterClass, Resource, ReturnType, Selected};
use dxshade::{Dimension, ReflectOptions, Reflection};

use crate::abi::*;
use crate::compile::with_compiler;
use crate::messages::Result;
use crate::request::Request;
use crate::signature;

/// `vkd3d_shader_descriptor_info_flag`.
const UAV_COUNTER: u32 = 0x1;
const UAV_READ: u32 = 0x2;
const SAMPLER_COMPARISON_MODE: u32 = 0x4;
const UAV_ATOMICS: u32 = 0x8;
const RAW_BUFFER: u32 = 0x10;

/// Bytecode whose checksum is good. Most translations need no scan of it, so none is made until it is asked for.
pub(crate) struct Shader<'a> {
    request: &'a Request<'a>,
    pub(crate) code: &'a [u8],
    reflection: OnceCell<Reflection>,
}

impl<'a> Shader<'a> {
    pub(crate) fn new(request: &'a Request<'a>, code: &'a [u8]) -> Self {
        Self { request, code, reflection: OnceCell::new() }
    }

    pub(crate) fn is_direct3d9(&self) -> bool {
        !self.code.starts_with(b"DXBC")
    }

    /// Whether it is ps_1_x, which does not declare the shapes of its textures.
    pub(crate) fn has_texture_stages(&self) -> bool {
        matches!(self.code, [_, 1, 0xff, 0xff, ..])
    }

    /// The first word of the code tells, without a scan.
    pub(crate) fn is_vertex_shader(&self) -> bool {
        if self.is_direct3d9() {
            return matches!(self.code, [_, _, 0xfe, 0xff, ..]);
        }
        let is_vertex_code = |chunk: &Chunk<'_>| {
            matches!((chunk.tag, chunk.data), (Tag::SHDR | Tag::SHEX | Tag::DXIL, [_, _, 1, 0, ..]))
        };
        Container::parse(self.code).is_ok_and(|container| container.chunks().iter().any(is_vertex_code))
    }

    pub(crate) fn reflection(&self) -> Result<&Reflection> {
        if let Some(reflection) = self.reflection.get() {
            return Ok(reflection);
        }
        let mut options = ReflectOptions::default();
        options.details = false;
        options.ignore_checksum = true;
        let reflection = with_compiler(|compiler| compiler.reflect(self.code, &options))?;
        Ok(self.reflection.get_or_init(|| reflection))
    }

    /// Whether the chain has a structure that a scan fills.
    pub(crate) fn is_scan_wanted(&self) -> bool {
        let request = self.request;
        request.has::<ScanDescriptorInfo>()
            || request.has::<ScanSignatureInfo>()
            || request.has::<ScanCombinedResourceSamplerInfo>()
            || request.has::<ScanHullShaderTessellationInfo>()
            || request.has::<ScanThreadGroupSizeInfo>()
            || request.has::<ScanDenormalModeInfo>()
    }

    /// Fills those structures.
    pub(crate) fn answer(&self, reflection: &Reflection) {
        let request = self.request;
        request.fill(|info: &mut ScanDescriptorInfo| info.descriptors = self.descriptors(reflection).into());
        request.fill(|info: &mut ScanSignatureInfo| {
            info.signatures = signature::scan(request, reflection).map(|elements| signature::hand_over(&elements));
        });
        request.fill(|info: &mut ScanCombinedResourceSamplerInfo| info.combined_samplers = pairs(reflection).into());
        request.fill(|info: &mut ScanHullShaderTessellationInfo| {
            let state = reflection.tessellation.as_ref();
            info.output_primitive = state.and_then(|state| state.primitive).map_or(0, |it| it as u32);
            info.partitioning = state.and_then(|state| state.partitioning).map_or(0, |it| it as u32);
        });
        request.fill(|info: &mut ScanThreadGroupSizeInfo| info.size = reflection.thread_group.unwrap_or_default());
        request.fill(|info: &mut ScanDenormalModeInfo| {
            let mode = |is_preserved, otherwise| if is_preserved { denormals::PRESERVE } else { otherwise };
            let own = [
                mode(reflection.half_floats, denormals::ANY),
                mode(reflection.denormals == Denormals::Preserve, denormals::FLUSH_TO_ZERO),
                mode(reflection.features.contains(Features::DOUBLES), denormals::ANY),
            ];
            info.modes = denormal_modes(request, own);
        });
    }

    /// In the order in which they are bound by default.
    fn descriptors(&self, reflection: &Reflection) -> Vec<DescriptorInfo> {
        let version = self.request.api_version();
        let mut descriptors: Vec<_> = reflection.resources.iter().map(|it| descriptor(it, version)).collect();
        if !self.is_direct3d9() {
            return descriptors;
        }
        descriptors.sort_by_key(|it| (it.kind == RegisterClass::Cbv as u32, it.register, it.kind));
        let Some(source) = self.request.get::<D3dbcSourceInfo>() else { return descriptors };
        for descriptor in &mut descriptors {
            if descriptor.kind == RegisterClass::Sampler as u32
                && source.shadow_samplers >> descriptor.register & 1 != 0
            {
                descriptor.flags |= SAMPLER_COMPARISON_MODE;
            } else if descriptor.kind == RegisterClass::Srv as u32 && self.has_texture_stages() {
                descriptor.resource_type = source.texture_dimensions[descriptor.register as usize];
            }
        }
        descriptors
    }
}

/// The modes for 16, 32 and 64 bits, given those that the shader itself needs.
pub(crate) fn denormal_modes(request: &Request<'_>, own: [u32; 3]) -> [u32; 3] {
    let defaults = if request.api_version() >= api::V2_0 { own } else { [denormals::ANY; 3] };
    let options = [option::DENORMAL_MODE_F16, option::DENORMAL_MODE_F32, option::DENORMAL_MODE_F64];
    std::array::from_fn(|width| request.option(options[width]).unwrap_or(defaults[width]))
}

fn descriptor(resource: &Resource, api_version: u32) -> DescriptorInfo {
    let &Resource { class, space, register, count, dimension, usage, .. } = resource;
    let is_sampler = class == RegisterClass::Sampler;
    let is_uav = class == RegisterClass::Uav;
    // The ABI numbers shapes and types as Direct3D's tokens do, but has only one kind of buffer.
    let resource_type = match dimension {
        _ if is_sampler => 0,
        Some(dimension) if !dimension.is_buffer() => dimension as u32,
        _ => Dimension::Buffer as u32,
    };
    let data_type = match resource.return_type {
        _ if is_sampler && api_version >= api::V1_16 => 0,
        Some(ReturnType::Mixed | ReturnType::Double | ReturnType::Continued) if api_version < api::V1_3 => {
            ReturnType::Float as u32
        }
        return_type => return_type.unwrap_or(ReturnType::Uint) as u32,
    };
    let flags = [
        (usage.counter, UAV_COUNTER),
        (is_uav && (usage.read || usage.counter), UAV_READ),
        (is_sampler && usage.comparison, SAMPLER_COMPARISON_MODE),
        (usage.atomic, UAV_ATOMICS),
        (dimension == Some(Dimension::RawBuffer), RAW_BUFFER),
    ];
    let flags = flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).sum();
    DescriptorInfo { kind: class as u32, space, register, resource_type, data_type, flags, count }
}

/// As in vkd3d, reads of tiled resources with feedback are left out. OpenGL, which these pairs serve, has none.
fn pairs(reflection: &Reflection) -> Vec<CombinedResourceSamplerInfo> {
    let locate = |Selected { resource, element, .. }| {
        let &Resource { space, register, .. } = &reflection.resources[resource];
        Some([space, register.wrapping_add(element?)])
    };
    let pairs = reflection.reads.iter().filter(|read| !read.feedback).filter_map(|read| {
        let [space, register] = locate(read.view)?;
        let [sampler_space, sampler_register] = read.sampler.map_or(Some([0, DUMMY_SAMPLER_INDEX]), locate)?;
        Some(CombinedResourceSamplerInfo { space, register, sampler_space, sampler_register })
    });
    pairs.collect()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vkd3d_shader_free_scan_descriptor_info(info: Option<&mut ScanDescriptorInfo>) {
    if let Some(info) = info {
        unsafe { info.descriptors.free() }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vkd3d_shader_free_scan_signature_info(info: Option<&mut ScanSignatureInfo>) {
    let Some(info) = info else { return };
    for signature in &mut info.signatures {
        unsafe { signature.free() }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vkd3d_shader_free_scan_combined_resource_sampler_info(
    info: Option<&mut ScanCombinedResourceSamplerInfo>,
) {
    if let Some(info) = info {
        unsafe { info.combined_samplers.free() }
    }
}
