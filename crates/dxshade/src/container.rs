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

pub use dxshade_container::Tag;
use dxshade_container::signature::{Element, Kind};
use dxshade_container::{self as stored, ChecksumForm};

use crate::reflection::{MinPrecision, SystemValue};
use crate::{ComponentType, Result};

/// The chunks of a container, borrowed from its bytes.
#[derive(Clone, Debug)]
pub struct Container<'a> {
    original: stored::Container<'a>,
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

/// What a container's checksum turns out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Checksum {
    /// It is right.
    Signed,
    /// It is right, in the form that FXC gives a shader with `printf` so that only a debug runtime takes it.
    SignedForDebugging,
    /// It is all zero.
    Unsigned,
    /// It does not fit the contents.
    Wrong,
}

/// One of a shader's signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Signature {
    /// What it reads.
    Input,
    /// What it writes.
    Output,
    /// What a hull shader writes, and a domain shader reads, once for each patch.
    PatchConstant,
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
        let original = stored::Container::parse(bytes)?;
        let mut chunks = Vec::with_capacity(original.chunks().size_hint().1.unwrap_or(0));
        chunks.extend(original.chunks().map(|it| Chunk { tag: it.tag, data: it.data, offset: Some(it.offset) }));
        Ok(Self { original, chunks })
    }

    /// What the checksum of the parsed bytes is.
    pub fn checksum(&self) -> Checksum {
        match self.original.checksum() {
            stored::Checksum::Signed(ChecksumForm::Usual) => Checksum::Signed,
            stored::Checksum::Signed(ChecksumForm::Debug) => Checksum::SignedForDebugging,
            stored::Checksum::Unsigned => Checksum::Unsigned,
            stored::Checksum::Wrong => Checksum::Wrong,
        }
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

    /// A signature of the parsed bytes, which need hold no code. It is empty if they lack its chunk.
    pub fn signature(&self, which: Signature) -> Result<Vec<SignatureEntry<'a>>> {
        let kind = match which {
            Signature::Input => Kind::Input,
            Signature::Output => Kind::Output,
            Signature::PatchConstant => Kind::PatchConstant,
        };
        let entry = |stored: Element<'a>| SignatureEntry {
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
        self.original.signature(kind)?.elements().map(|stored| stored.map(entry)).collect()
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
        self.chunks.retain(|chunk| !part.tags().contains(&chunk.tag));
    }

    /// A signed container of the chunks as they are now.
    pub fn to_bytes(&self) -> Vec<u8> {
        let chunks: Vec<_> = self.chunks.iter().map(|chunk| (chunk.tag, chunk.data)).collect();
        stored::write_container_as(&chunks, form_to_keep(&self.original))
    }
}

/// A signed container of these chunks, in this order. dxshade reads none that is larger than
/// [`MAX_INPUT_BYTES`](crate::MAX_INPUT_BYTES).
pub fn build(chunks: &[(Tag, &[u8])]) -> Vec<u8> {
    stored::write_container(chunks)
}

/// Gives a container the right checksum, and changes nothing else.
pub fn sign(bytes: &mut [u8]) -> Result<()> {
    let form = form_to_keep(&stored::Container::parse(bytes)?);
    stored::sign(bytes, form)
}

fn form_to_keep(container: &stored::Container<'_>) -> ChecksumForm {
    match container.checksum() {
        stored::Checksum::Signed(form) => form,
        _ => ChecksumForm::Usual,
    }
}

/// Parses a container, and checks its checksum unless that is to be ignored.
pub(crate) fn open(bytes: &[u8], ignore_checksum: bool) -> Result<stored::Container<'_>> {
    let container = stored::Container::parse(bytes)?;
    if !ignore_checksum {
        container.verify_checksum()?;
    }
    Ok(container)
}

/// As [`open`], for a container that must hold a shader.
pub(crate) fn open_shader(bytes: &[u8], ignore_checksum: bool) -> Result<stored::Container<'_>> {
    let container = open(bytes, ignore_checksum)?;
    require_shader(bytes)?;
    Ok(container)
}

/// An effect or a serialised root signature is a container too. Its start tells: a count of one chunk, that chunk's
/// offset, and its tag.
pub(crate) fn require_shader(start: &[u8]) -> Result<()> {
    match start.get(28..40) {
        Some(b"\x01\0\0\0\x24\0\0\0FX10") => Err(no_shader("an effect")),
        Some(b"\x01\0\0\0\x24\0\0\0RTS0") => Err(no_shader("a root signature")),
        _ => Ok(()),
    }
}

dxshade_base::errors! {
    Invalid 6004 no_shader(found: &str) "this is {found}, not a shader";
}
