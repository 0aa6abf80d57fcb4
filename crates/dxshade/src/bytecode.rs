//! The end of the route to Direct3D's bytecode.

use dxshade_base::Result;
use dxshade_container::{Container, Tag};
use dxshade_ir::{Builder, Role, passes};
use dxshade_sm4::select::{Selector, Settings};

dxshade_base::errors! {
    Unsupported 6100 class_linkage() "a shader that calls through interfaces cannot be written as bytecode again";
}

/// The buffers that writing needs, to be reused.
#[derive(Default)]
pub(crate) struct Writer {
    pub(crate) sm1: dxshade_sm1::select::Selector,
    sm4: Selector,
}

impl Writer {
    /// Writes a module that is compacted, with its exits reduced.
    pub(crate) fn write(&mut self, builder: &mut Builder, settings: Settings<'_>, verify: bool) -> Result<Vec<u8>> {
        if verify {
            builder.verify("optimization")?;
        }
        builder.module.note_usage();
        self.sm4.compile(builder, settings)
    }

    /// Adds to the container that was written for a module its copy for Direct3D 9's hardware.
    pub(crate) fn add_level9(&mut self, module: &Builder, container: &[u8], level: u8) -> Result<Vec<u8>> {
        let copy = self.sm1.level9(module, level)?;
        let container = Container::parse(container)?;
        let mut chunks = vec![(Tag::AON9, &copy[..])];
        chunks.extend(container.chunks().map(|chunk| (chunk.tag, chunk.data)));
        Ok(dxshade_container::write_container(&chunks))
    }

    /// Writes a shader that was lifted from a container. It keeps its reflection data and its root signature, and its
    /// arithmetic is not refactored beyond what its flags allow a driver.
    pub(crate) fn rewrite(&mut self, builder: &mut Builder, input: &[u8], verify: bool) -> Result<Vec<u8>> {
        let container = Container::parse(input)?;
        if builder.interface.resources.iter().any(|resource| resource.role != Role::Declared) {
            return Err(class_linkage());
        }
        builder.compact();
        passes::reduce_exits(builder)?;
        passes::remove_blocks(builder)?;
        let [reflection, root_signature] =
            [Tag::RDEF, Tag::RTS0].map(|tag| container.find(tag).map(|chunk| chunk.data));
        self.write(builder, Settings { root_signature, reflection, ..Settings::default() }, verify)
    }
}
