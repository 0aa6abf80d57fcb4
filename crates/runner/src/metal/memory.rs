//! Buffers and textures, as words that a shader can change from any thread.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use anyhow::{Result, ensure};

use crate::script::{Encoding, Format, Region, Resource};

/// The bytes of the largest constant buffer. Each buffer has this many more, as rows that are constant are not tested.
const PADDING: usize = 1 << 17;

pub(super) struct Memory {
    /// Without its data.
    pub shape: Resource,
    pub bytes: usize,
    /// By level, layer, slice and row. Its start is aligned for vectors, as all that `malloc` gives is.
    words: Box<[AtomicU32]>,
}

impl Memory {
    pub(super) fn new(resource: &Resource) -> Self {
        let is_buffer = resource.dimension.is_buffer();
        let bytes = if is_buffer {
            resource.row_bytes()
        } else {
            (0..resource.levels).map(|level| resource.level_bytes(level)).sum()
        };
        // SAFETY: zero is a valid `AtomicU32`.
        let words: Box<[AtomicU32]> = unsafe { Box::new_zeroed_slice((bytes + PADDING) / 4).assume_init() };
        let data = resource.data[..resource.data.len().min(bytes.next_multiple_of(4))].as_chunks().0;
        words.iter().zip(data).for_each(|(word, &bytes)| word.store(u32::from_le_bytes(bytes), Relaxed));
        let mut shape = Resource { data: Vec::new(), ..resource.clone() };
        if is_buffer {
            shape.extent[0] = bytes as u32 / resource.format.bytes();
        }
        Self { shape: Resource { stride: None, ..shape }, bytes, words }
    }

    pub(super) fn copied_as(&self, shape: &Resource) -> Self {
        Self::new(&Resource { data: self.slice(0, self.bytes), ..shape.clone() })
    }

    pub(super) fn address(&self) -> usize {
        self.words.as_ptr() as usize
    }

    pub(super) fn slice(&self, start: usize, length: usize) -> Vec<u8> {
        let words = self.words.iter().skip(start / 4).flat_map(|word| word.load(Relaxed).to_le_bytes());
        words.skip(start % 4).take(length).collect()
    }

    pub(super) fn rows(&self, region: &Region) -> Result<Vec<u8>> {
        if self.shape.dimension.is_buffer() {
            return Ok(self.slice(0, self.bytes));
        }
        ensure!(self.shape.contains(region), "the place is outside {}", region.slot);
        let first = (region.layer * self.shape.extent[1] + region.rows.start) as usize;
        let row = self.shape.row_bytes();
        Ok(self.slice(first * row, region.rows.len() * row))
    }

    /// Where a texel starts, in bytes. Layers count as slices.
    fn offset(&self, [x, y, z]: [u32; 3], level: u32) -> Option<usize> {
        let [width, height, depth] = self.shape.level_extent(level.min(31));
        let is_inside = level < self.shape.levels && x < width && y < height && z < depth * self.shape.layers;
        let before = || (0..level).map(|level| self.shape.level_bytes(level)).sum::<usize>();
        is_inside.then(|| before() + (((z * height + y) * width + x) * self.shape.format.bytes()) as usize)
    }

    pub(super) fn word(&self, place: [u32; 3], level: u32) -> Option<&AtomicU32> {
        self.offset(place, level).map(|offset| &self.words[offset / 4])
    }

    /// Channels that the format lacks are 0, but alpha is 1. A texel that is not there has 0 in the others.
    pub(super) fn read(&self, place: [u32; 3], level: u32) -> [u32; 4] {
        let bytes = self.offset(place, level).map_or(vec![0; 16], |offset| self.slice(offset, 16));
        decode(self.shape.format, &bytes)
    }

    pub(super) fn write(&self, place: [u32; 3], level: u32, texel: [u32; 4]) {
        let (Some(offset), format) = (self.offset(place, level), self.shape.format) else { return };
        if format.encoding == Encoding::Unorm {
            let bytes = texel.map(|bits| (f32::from_bits(bits).clamp(0.0, 1.0) * 255.0).round() as u8);
            return self.words[offset / 4].store(u32::from_le_bytes(bytes), Relaxed);
        }
        self.words[offset / 4..]
            .iter()
            .zip(texel)
            .take(format.channels as usize)
            .for_each(|(word, bits)| word.store(bits, Relaxed));
    }
}

/// The four lanes that a shader sees of a texel or an attribute.
pub(super) fn decode(format: Format, bytes: &[u8]) -> [u32; 4] {
    let one = if matches!(format.encoding, Encoding::Sint | Encoding::Uint) { 1 } else { 1f32.to_bits() };
    let mut lanes = [0, 0, 0, one];
    for (lane, bytes) in lanes.iter_mut().zip(bytes.chunks(format.bits as usize / 8)).take(format.channels as usize) {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
        *lane = if format.bits == 32 { bits } else { (bits as f32 / ((1 << format.bits) - 1) as f32).to_bits() };
    }
    lanes
}
