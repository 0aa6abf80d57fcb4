//! The PSV0 chunk, which repeats for Direct3D's runtime what the metadata says.
//!
//! The runtime checks a pipeline against this chunk, while a driver and dxshade go by the code. So a shader in which
//! the two disagree is one thing on Windows and another here. Translation needs nothing from the chunk.

use dxshade_base::d3d::{RegisterClass, Stage};
use dxshade_base::{Order, Result, ResultExt};
use dxshade_container::{Chunk, Container, Tag};
use dxshade_ir::Interface;
use dxshade_ir::options::{DESCRIPTOR_HEAP, UNBOUNDED};

use crate::{Lifter, errors};

/// Where later versions of the first record have these.
const STAGE: usize = 24;
const THREAD_GROUP: usize = 36;

/// Checks what translation does, and that any PSV0 chunk describes this code.
pub fn validate(container: &Container<'_>) -> Result<()> {
    let interface = Lifter::default().scan(container)?;
    container.find(Tag::PSV0).map_or(Ok(()), |chunk| compare(chunk, &interface).at_offset(chunk.offset))
}

fn compare(chunk: Chunk<'_>, interface: &Interface) -> Result<()> {
    let mut reader = chunk.reader();
    let size = reader.u32()?;
    let state = reader.bytes(size)?;
    if state.get(STAGE).is_some_and(|&stage| Stage::from_number(stage.into()) != Some(interface.stage)) {
        return Err(errors::other_pipeline_state("the stage"));
    }
    let threads = interface.state.thread_group.map(u32::to_le_bytes);
    let stated = state.get(THREAD_GROUP..THREAD_GROUP + 12).filter(|_| interface.stage == Stage::Compute);
    if stated.is_some_and(|stated| stated != threads.as_flattened()) {
        return Err(errors::other_pipeline_state("the size of a thread group"));
    }

    let count = reader.u32()?;
    let size = if count > 0 { reader.u32()? } else { 0 };
    let mut stated = Vec::new();
    for _ in 0..count {
        let [kind, space, first, last] = [reader.u32()?, reader.u32()?, reader.u32()?, reader.u32()?];
        reader.bytes(size.saturating_sub(16))?;
        let class = match kind {
            1 => RegisterClass::Sampler,
            2 => RegisterClass::Cbv,
            3..=5 => RegisterClass::Srv,
            _ => RegisterClass::Uav,
        };
        stated.push((class, space, first, last));
    }
    let declared = interface.resources.iter().filter(|range| range.space != DESCRIPTOR_HEAP).map(|range| {
        let last = if range.count == UNBOUNDED { UNBOUNDED } else { range.register.wrapping_add(range.count - 1) };
        (range.class, range.space, range.register, last)
    });
    let mut declared: Vec<_> = declared.collect();
    stated.order();
    declared.order();
    if stated == declared { Ok(()) } else { Err(errors::other_pipeline_state("the ranges of registers")) }
}
