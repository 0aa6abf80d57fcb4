//! Taking a DXBC container apart, and putting one together.

use std::ffi::c_int;

use dxshade::container::{self, Container, Tag};

use crate::ffi::{self, Code, Out};
use crate::messages::{Failure, Result, call, required};

const IGNORE_CHECKSUM: u32 = 0x1;

#[repr(C)]
struct Section {
    tag: u32,
    data: Code,
}

#[repr(C)]
struct Description {
    tag: u32,
    checksum: [u32; 4],
    version: u32,
    size: usize,
    section_count: usize,
    sections: *const Section,
}

/// Parses a container whose checksum must not be wrong.
pub(crate) fn open(bytes: &[u8]) -> Result<Container<'_>> {
    let container = Container::parse(bytes).map_err(Failure::of_container)?;
    container.verify_checksum().map_err(Failure::of_container)?;
    Ok(container)
}

#[unsafe(no_mangle)]
extern "C" fn vkd3d_shader_parse_dxbc(
    dxbc: Option<&Code>,
    flags: u32,
    out: Out<Description>,
    messages: Out<*const u8>,
) -> c_int {
    call(messages, |_| {
        let bytes = required(dxbc, "dxbc")?.bytes();
        let out = required(out, "desc")?;
        let container = match flags & IGNORE_CHECKSUM {
            0 => open(bytes)?,
            _ => Container::parse(bytes).map_err(Failure::of_container)?,
        };
        let sections = container.chunks().iter().map(|chunk| Section {
            tag: u32::from_le_bytes(chunk.tag.0),
            // SAFETY: sections point into the caller's blob, which the ABI makes it keep.
            data: unsafe { Code::new(chunk.data.as_ptr(), chunk.data.len()) },
        });
        let [tag, checksum @ .., version, size]: [u32; 7] =
            std::array::from_fn(|word| u32::from_le_bytes(bytes.as_chunks().0[word]));
        let section_count = sections.len();
        let sections = ffi::hand_over(sections.collect());
        out.write(Description { tag, checksum, version, size: size as usize, section_count, sections });
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vkd3d_shader_free_dxbc(description: Option<&Description>) {
    if let Some(description) = description {
        unsafe { ffi::free(description.sections) }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vkd3d_shader_serialize_dxbc(
    count: usize,
    sections: *const Section,
    out: Out<Code>,
    messages: Out<*const u8>,
) -> c_int {
    call(messages, |_| {
        let out = required(out, "dxbc")?;
        // SAFETY: the caller gives so many sections.
        let sections = unsafe { ffi::items(sections, count) };
        let chunks: Vec<_> =
            sections.iter().map(|section| (Tag(section.tag.to_le_bytes()), section.data.bytes())).collect();
        if chunks.iter().map(|(_, data)| data.len()).sum::<usize>() > dxshade::MAX_INPUT_BYTES {
            return Err(Failure::argument(format_args!("the sections pass {} bytes", dxshade::MAX_INPUT_BYTES)));
        }
        out.write(Code::binary(container::build(&chunks)));
        Ok(())
    })
}
