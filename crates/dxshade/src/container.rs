//! Looking into a DXBC container, and changing its chunks. This holds for Shader Model 4 to 6, root signatures and
//! effects alike.
//!
//! ```
//! use dxshade::container::{Container, Part, Tag};
//!
//! # let bytes = include_bytes!("../../../examples/tint.dxbc");
//! let mut container = Container::parse(bytes)?;
//! container.verify_checksum()?;
//! container.strip(Part::Reflection);
//! container.insert(Tag::PRIV, b"build 1234");
//! let smaller = container.to_bytes();
//! assert!(Container::parse(&smaller)?.find(Tag::RDEF).is_none());
//! # Ok::<(), dxshade::Error>(())
//! ```

use dxshade_container::signature::Kind;
pub use dxshade_container::{Checksum, ChecksumForm, Tag};

use crate::reflection::{MinPrecision, SystemValue};
use crate::{ComponentType, Result};

/// The chunks of a container, borrowed from its bytes.
#[derive(Clone, Debug)]
pub struct Container<'a> {
    original: dxshade_container::Container<'a>,
    chunks: Vec<Chunk<'a>>,
}

/// One part of a [`Container`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chunk<'a> {
    /// Its name.
    pub tag: Tag,
    /// Its contents, without tag and size.
    pub data: &'a [u8],
    /// Where `data` starts in the parsed bytes; `None` for a chunk that was inserted.
    pub offset: Option<usize>,
}

/// One entry of a signature chunk, as it is stored. [`reflect`](crate::reflect) adds what the code says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SignatureEntry<'a> {
    /// Without its index.
    pub semantic: &'a str,
    /// The semantic's index.
    pub index: u32,
    /// All ones for depth, coverage and their kin.
    pub register: u32,
    /// Its lanes in the register, `x` in the lowest bit.
    pub mask: u8,
    /// Of an input, the lanes that are read; of an output, the lanes of the register that are never written.
    pub read_write_mask: u8,
    /// The type of the lanes.
    pub component: ComponentType,
    /// Their least precision.
    pub precision: MinPrecision,
    /// What it means to the pipeline.
    pub system_value: SystemValue,
    /// Of a geometry shader's output.
    pub stream: u32,
}

/// Chunks that a shader runs without, grouped as `D3DStripShader` groups them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Names and layouts of resources, and statistics.
    Reflection,
    /// Source code and line numbers.
    Debug,
    /// The application's own data.
    Private,
    /// The embedded root signature.
    RootSignature,
}

impl Part {
    /// The chunks that belong to it.
    pub const fn tags(self) -> &'static [Tag] {
        match self {
            Self::Reflection => &[Tag::RDEF, Tag::STAT],
            Self::Debug => &[Tag::SDBG, Tag::SPDB, Tag::ILDB, Tag::ILDN, Tag::SRCI, Tag::PDBI],
            Self::Private => &[Tag::PRIV],
            Self::RootSignature => &[Tag::RTS0],
        }
    }
}

impl<'a> Container<'a> {
    /// Checks that every chunk lies inside the container. It does not look at the checksum.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let original = dxshade_container::Container::parse(bytes)?;
        let chunks =
            original.chunks().map(|chunk| Chunk { tag: chunk.tag, data: chunk.data, offset: Some(chunk.offset) });
        Ok(Self { original, chunks: chunks.collect() })
    }

    /// What the checksum of the parsed bytes is.
    pub fn checksum(&self) -> Checksum {
        self.original.checksum()
    }

    /// Fails if the checksum of the parsed bytes is [`Checksum::Wrong`].
    pub fn verify_checksum(&self) -> Result<()> {
        self.original.verify_checksum()
    }

    /// In order.
    pub fn chunks(&self) -> &[Chunk<'a>] {
        &self.chunks
    }

    /// The first chunk with this tag.
    pub fn find(&self, tag: Tag) -> Option<Chunk<'a>> {
        self.chunks.iter().copied().find(|chunk| chunk.tag == tag)
    }

    /// The input, output and patch constant signatures of the parsed bytes, which need hold no code.
    pub fn signatures(&self) -> Result<[Vec<SignatureEntry<'a>>; 3]> {
        let entry = |stored: dxshade_container::signature::Element<'a>| SignatureEntry {
            semantic: stored.semantic,
            index: stored.semantic_index,
            register: stored.register,
            mask: stored.mask.bits(),
            read_write_mask: stored.read_write_mask.bits(),
            component: stored.component_type,
            precision: stored.min_precision,
            system_value: stored.system_value,
            stream: stored.stream,
        };
        let [inputs, outputs, patch_constants] = Kind::ALL.map(|kind| {
            self.original.signature(kind)?.elements().map(|stored| stored.map(entry)).collect::<Result<_>>()
        });
        Ok([inputs?, outputs?, patch_constants?])
    }

    /// Replaces the first chunk with this tag, or adds one at the end.
    pub fn insert(&mut self, tag: Tag, data: &'a [u8]) {
        let new = Chunk { tag, data, offset: None };
        match self.chunks.iter_mut().find(|chunk| chunk.tag == tag) {
            Some(old) => *old = new,
            None => self.chunks.push(new),
        }
    }

    /// Removes every chunk with this tag.
    pub fn remove(&mut self, tag: Tag) {
        self.chunks.retain(|chunk| chunk.tag != tag);
    }

    /// Removes every chunk of this part.
    pub fn strip(&mut self, part: Part) {
        part.tags().iter().for_each(|&tag| self.remove(tag));
    }

    /// A signed container of the chunks as they are now.
    pub fn to_bytes(&self) -> Vec<u8> {
        let chunks: Vec<_> = self.chunks.iter().map(|chunk| (chunk.tag, chunk.data)).collect();
        dxshade_container::write_container_as(&chunks, form_to_keep(self.checksum()))
    }
}

/// A signed container of these chunks, in this order.
pub fn build(chunks: &[(Tag, &[u8])]) -> Vec<u8> {
    dxshade_container::write_container(chunks)
}

/// Gives a container the right checksum, and changes nothing else.
pub fn sign(bytes: &mut [u8]) -> Result<()> {
    let form = form_to_keep(dxshade_container::Container::parse(bytes)?.checksum());
    dxshade_container::sign(bytes, form)
}

fn form_to_keep(checksum: Checksum) -> ChecksumForm {
    match checksum {
        Checksum::Signed(form) => form,
        Checksum::Unsigned | Checksum::Wrong => ChecksumForm::Usual,
    }
}

/// Parses a container for one of the library's verbs.
pub(crate) fn open(bytes: &[u8], ignore_checksum: bool) -> Result<dxshade_container::Container<'_>> {
    let container = dxshade_container::Container::parse(bytes)?;
    if ignore_checksum { Ok(container) } else { container.verify_checksum().map(|()| container) }
}
