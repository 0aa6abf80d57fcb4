//! Where outputs go: render targets, transform feedback and the varying map.

use dxshade::options::{Channel, Linking, RenderTarget, StreamOutput, StreamOutputEntry, Varying};
use dxshade::reflection::SystemValue;

use crate::abi::*;
use crate::messages::Result;
use crate::request::Request;
use crate::scan::Shader;
use crate::signature::{self, ALL_LANES, Entry};

pub(super) fn apply(request: &Request<'_>, shader: &Shader<'_>, linking: &mut Linking) -> Result {
    if let Some(target) = request.get::<SpirvTargetInfo>() {
        linking.dual_source_blending = target.dual_source_blending != 0;
        linking.render_targets = target.output_swizzles.iter().copied().map(render_target).collect();
    }
    if let Some(info) = request.get::<TransformFeedbackInfo>().filter(|info| !info.elements.is_empty()) {
        let output = linking.stream_output.insert(StreamOutput::default());
        output.entries = info.elements.iter().map(captured).collect();
        output.strides = info.buffer_strides.to_vec();
    }
    if let Some(info) = request.get::<VaryingMapInfo>() {
        let [_, outputs, _] = signature::scan(request, shader.reflection()?);
        linking.varyings = Some(varyings(&info.varying_map, &outputs, shader.is_direct3d9()));
    }
    Ok(())
}

fn render_target(swizzle: u32) -> RenderTarget {
    let mut target = RenderTarget::default();
    target.swizzle =
        swizzle.to_le_bytes().map(|lane| [Channel::R, Channel::G, Channel::B, Channel::A][usize::from(lane & 3)]);
    target
}

fn captured(element: &TransformFeedbackElement) -> StreamOutputEntry {
    let mut entry = StreamOutputEntry::default();
    entry.stream = element.stream;
    entry.semantic = element.semantic_name.owned();
    entry.index = element.semantic_index;
    entry.first_lane = element.component_index;
    entry.lanes = element.component_count;
    entry.buffer = element.output_slot.into();
    entry
}

fn varyings(map: &[VaryingMap], outputs: &[Entry<'_>], is_direct3d9: bool) -> Vec<Varying> {
    let mut varyings = Vec::with_capacity(map.len());
    for entry in map {
        let output = outputs.get(entry.output_signature_index as usize);
        let is_shared = map.iter().filter(|other| other.input_register == entry.input_register).count() > 1;
        // A Direct3D 9 input takes its whole register unless it shares it.
        let mask = match output {
            _ if is_direct3d9 && !is_shared => ALL_LANES,
            Some(output) if !is_direct3d9 => entry.input_mask as u8 | output.mask,
            _ => entry.input_mask as u8,
        };
        if mask & ALL_LANES != 0 {
            varyings.push(varying(output, entry.input_register, mask & ALL_LANES));
        }
    }
    // The next stage reads these at their registers too, but a map never lists a system value.
    use SystemValue::*;
    for output in outputs {
        let is_free =
            |other: &VaryingMap| other.input_register != output.register || other.input_mask as u8 & output.mask == 0;
        if matches!(output.system_value, ClipDistance | CullDistance | RenderTargetArrayIndex | ViewportArrayIndex)
            && map.iter().all(is_free)
        {
            varyings.push(varying(Some(output), output.register, output.mask));
        }
    }
    varyings
}

/// Without an output, the varying is 0.
fn varying(output: Option<&Entry<'_>>, location: u32, mask: u8) -> Varying {
    let mut varying = Varying::default();
    if let Some(output) = output {
        varying.semantic = output.semantic.into();
        varying.index = output.index;
        varying.component = output.component;
    }
    varying.location = location;
    varying.first_lane = mask.trailing_zeros() as u8;
    varying.lanes = signature::span(mask).count_ones() as u8;
    varying
}
