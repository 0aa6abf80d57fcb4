//! Stream output as transform feedback.
//!
//! Vulkan captures whole variables, each once. An entry that is a whole varying marks it; any other gets an output of
//! its own, at a location that is free.

use dxshade_base::d3d::{ComponentType, SystemValue};
use dxshade_base::{Mask, Result};

use super::varyings::{MAX_LOCATIONS, Taken};
use super::{Pipeline, before_outputs};
use crate::options::{StreamOutput, StreamOutputEntry};
use crate::{Builder, Capture, Element, ElementId, Scalar, Value, errors};

const BUFFERS: usize = 4;

pub(super) fn capture(b: &mut Builder, pipeline: &Pipeline<'_>) -> Result<()> {
    let Some(declaration) = pipeline.linking.stream_output.as_ref().filter(|_| b.interface.feeds_rasterizer()) else {
        return Ok(());
    };
    let strides = strides(declaration)?;
    let mut locations = Locations { taken: Taken::by(&b.interface), filling: [None; 4] };
    let own = b.interface.elements.len() as u32;
    let mut offsets = [0; BUFFERS];
    for (position, entry) in declaration.entries.iter().enumerate() {
        let refuse = |why| errors::bad_option(&format_args!("linking.stream_output.entries[{position}]"), why);
        let offset = &mut offsets[entry.buffer as usize];
        let capture = Capture { buffer: entry.buffer, offset: *offset, stride: strides[entry.buffer as usize] };
        *offset += 4 * u32::from(entry.lanes);
        let Some(semantic) = &entry.semantic else { continue };

        let id = b.interface.find_output(semantic, entry.index, entry.stream).filter(|id| id.0 < own);
        let id = id.ok_or_else(|| errors::no_such_output(position, semantic, entry.index, entry.stream))?;
        let source = b.interface.elements[id];
        let is_inside = entry.lanes != 0 && entry.first_lane.saturating_add(entry.lanes) <= source.mask.count();
        if !is_inside || source.ty().scalar.bits() != 32 {
            return Err(refuse("names lanes that its output does not have"));
        }
        let is_varying = source.system_value == SystemValue::None && !source.dropped;
        if is_varying && entry.lanes == source.mask.count() && source.capture.is_none() {
            b.interface_mut().elements[id].capture = Some(capture);
        } else {
            let (register, mask) = locations.find(entry).ok_or_else(|| refuse("finds no free location"))?;
            let copy = Element { register, mask, used: mask, capture: Some(capture), ..source };
            add_copy(b, id, copy, entry)?;
        }
    }
    Ok(())
}

/// Also checks each entry's buffer and stream.
fn strides(declaration: &StreamOutput) -> Result<[u32; BUFFERS]> {
    let (mut strides, mut streams) = ([0u32; BUFFERS], [None; BUFFERS]);
    for (position, entry) in declaration.entries.iter().enumerate() {
        let refuse = |why| errors::bad_option(&format_args!("linking.stream_output.entries[{position}]"), why);
        let stream = streams
            .get_mut(entry.buffer as usize)
            .filter(|_| entry.stream < 4)
            .ok_or_else(|| refuse("has a buffer or a stream past 3"))?;
        if *stream.get_or_insert(entry.stream) != entry.stream {
            return Err(refuse("writes to a buffer that another stream writes to"));
        }
        let stride = &mut strides[entry.buffer as usize];
        *stride = stride.checked_add(4 * u32::from(entry.lanes)).ok_or_else(|| refuse("makes its vertex too large"))?;
    }
    for (buffer, (stride, &given)) in strides.iter_mut().zip(&declaration.strides).enumerate() {
        if given < *stride || !given.is_multiple_of(4) {
            let why = "must be a multiple of 4, and hold the buffer's entries";
            return Err(errors::bad_option(&format_args!("linking.stream_output.strides[{buffer}]"), why));
        }
        *stride = given;
    }
    Ok(strides)
}

/// Packs copies into free locations, each of which serves one stream.
struct Locations {
    taken: Taken,
    /// For each stream, its latest location and the first free lane there.
    filling: [Option<(u32, u8)>; 4],
}

impl Locations {
    fn find(&mut self, entry: &StreamOutputEntry) -> Option<(u32, Mask)> {
        let filling = &mut self.filling[entry.stream as usize];
        let (location, first) = match *filling {
            Some((location, first)) if first + entry.lanes <= 4 => (location, first),
            _ => ((0..MAX_LOCATIONS).find(|&location| self.taken.take(location, Mask::ALL))?, 0),
        };
        *filling = Some((location, first + entry.lanes));
        Some((location, Mask::first(first + entry.lanes) & !Mask::first(first)))
    }
}

/// Copies are integers, so that any two can share a location, and so that they keep their bits.
fn add_copy(b: &mut Builder, source: ElementId, like: Element, entry: &StreamOutputEntry) -> Result<()> {
    let copy = Element { component: ComponentType::Uint, system_value: SystemValue::None, dropped: false, ..like };
    let copy = b.interface_mut().add_element(copy)?;
    let copy_lanes = |b: &mut Builder, _, value: Value| {
        let words = b.gather(&value.lanes()[entry.first_lane.into()..][..entry.lanes.into()], Scalar::I32);
        b.output(copy, words);
    };
    before_outputs(b, |id, _| id == source, copy_lanes);
    Ok(())
}
