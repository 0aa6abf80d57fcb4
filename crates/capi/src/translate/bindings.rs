//! `vkd3d_shader_interface_info` and its descriptor offsets, as a binding model.

use dxshade::options::{BindingKind, BufferStyle, DescriptorType, Mapping, Parameter, PushConstants, Register};
use dxshade::reflection::RegisterClass;
use dxshade::{Options, Stage};

use crate::abi::*;
use crate::ffi;
use crate::messages::{Failure, Result};
use crate::request::Request;

pub(super) fn apply(request: &Request<'_>, Options { bindings, .. }: &mut Options) -> Result {
    if request.is_on(option::BUFFER_UAV) {
        [bindings.raw_uavs, bindings.counters] = [BufferStyle::Storage; 2];
    }
    let Some(info) = request.get::<InterfaceInfo>() else { return Ok(()) };
    for buffer in info.push_constant_buffers.iter() {
        let register = Register { space: buffer.space, register: buffer.register };
        let mut pushed = PushConstants::new(register, buffer.offset, buffer.size);
        pushed.stage = stage(buffer.visibility)?;
        bindings.push_constants.push(pushed);
    }
    bindings.combine_samplers = !info.combined_samplers.is_empty();

    // Each list that is empty leaves its descriptors to be numbered from 0.
    if info.bindings.is_empty() {
        bindings.unmapped.extend([BindingKind::ConstantBuffer, BindingKind::Sampler, BindingKind::Uav]);
        bindings.unmapped.extend(info.combined_samplers.is_empty().then_some(BindingKind::Srv));
    }
    bindings.unmapped.extend(info.uav_counters.is_empty().then_some(BindingKind::UavCounter));

    let mut map = Vec::with_capacity(info.bindings.len() + info.uav_counters.len());
    add_combined_samplers(&mut map, &info.combined_samplers)?;
    let offsets = request.get::<DescriptorOffsetInfo>();
    for (index, given) in info.bindings.iter().enumerate() {
        let mut entry = mapping(kind(given.kind)?, given.space, given.register, given.visibility, &given.binding)?;
        if let Some(info) = offsets {
            add_offset(&mut entry, info, info.binding_offsets, index);
        }
        add_by_flags(&mut map, entry, given.flags);
    }
    for (index, given) in info.uav_counters.iter().enumerate() {
        let mut entry =
            mapping(BindingKind::UavCounter, given.space, given.register, given.visibility, &given.binding)?;
        if let Some(info) = offsets {
            add_offset(&mut entry, info, info.uav_counter_offsets, index);
        }
        map.push(entry);
    }
    bindings.map = Some(map);
    Ok(())
}

/// An entry that names no sampler covers a texture with any, so those come last.
fn add_combined_samplers(map: &mut Vec<Mapping>, pairs: &[CombinedResourceSampler]) -> Result {
    for given in pairs {
        let mut entry = mapping(BindingKind::Srv, given.space, given.register, given.visibility, &given.binding)?;
        let sampler = Register { space: given.sampler_space, register: given.sampler_register };
        entry.sampler = (sampler.register != DUMMY_SAMPLER_INDEX).then_some(sampler);
        add_by_flags(map, entry, given.flags);
    }
    map.sort_by_key(|entry| entry.sampler.is_none());
    Ok(())
}

/// A register may have one binding for buffers and another for images.
fn add_by_flags(map: &mut Vec<Mapping>, entry: Mapping, flags: u32) {
    use DescriptorType::*;
    let types: &[DescriptorType] = match (entry.kind, flags & (binding_flag::BUFFER | binding_flag::IMAGE)) {
        (BindingKind::Srv, binding_flag::BUFFER) => &[UniformTexelBuffer, StorageBuffer],
        (BindingKind::Srv, binding_flag::IMAGE) => &[SampledImage, CombinedImageSampler],
        (BindingKind::Uav, binding_flag::BUFFER) => &[StorageTexelBuffer, StorageBuffer],
        (BindingKind::Uav, binding_flag::IMAGE) => &[StorageImage],
        _ => return map.push(entry),
    };
    map.extend(types.iter().map(|&descriptor| {
        let mut typed = entry.clone();
        typed.descriptor = Some(descriptor);
        typed
    }));
}

fn mapping(kind: BindingKind, space: u32, register: u32, visibility: u32, to: &DescriptorBinding) -> Result<Mapping> {
    let mut entry = Mapping::new(kind, Register { space, register }, to.set, to.binding);
    entry.count = to.count.max(1);
    entry.stage = stage(visibility)?;
    Ok(entry)
}

fn add_offset(entry: &mut Mapping, info: &DescriptorOffsetInfo, offsets: *const DescriptorOffset, index: usize) {
    // SAFETY: `offsets` is null, or has an item for each binding of its list.
    let Some(offset) = unsafe { ffi::items(offsets, index + 1) }.last() else { return };
    entry.array_offset = offset.static_offset;
    if offset.dynamic_offset_index < info.descriptor_table_count {
        let offset = info.descriptor_table_offset.saturating_add(offset.dynamic_offset_index.saturating_mul(4));
        entry.dynamic_offset = Some(Parameter::PushConstant { offset });
    }
}

fn kind(descriptor_type: u32) -> Result<BindingKind> {
    Ok(match RegisterClass::from_number(descriptor_type) {
        Some(RegisterClass::Srv) => BindingKind::Srv,
        Some(RegisterClass::Uav) => BindingKind::Uav,
        Some(RegisterClass::Cbv) => BindingKind::ConstantBuffer,
        Some(RegisterClass::Sampler) => BindingKind::Sampler,
        None => return Err(Failure::argument(format_args!("there is no descriptor type {descriptor_type}"))),
    })
}

fn stage(visibility: u32) -> Result<Option<Stage>> {
    Ok(Some(match visibility {
        visibility::ALL => return Ok(None),
        visibility::VERTEX => Stage::Vertex,
        visibility::HULL => Stage::Hull,
        visibility::DOMAIN => Stage::Domain,
        visibility::GEOMETRY => Stage::Geometry,
        visibility::PIXEL => Stage::Pixel,
        visibility::COMPUTE => Stage::Compute,
        _ => return Err(Failure::argument(format_args!("there is no visibility {visibility}"))),
    }))
}
