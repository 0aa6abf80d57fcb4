//! The DXBC container: a header with a checksum, a table of offsets, and chunks that each have a tag and a size.

use dxshade_base::{Reader, Result, ResultExt, limits};

use crate::checksum::HashedBody;
use crate::fields::{at_most, join_halves};
use crate::{Checksum, ChecksumForm, Format, Tag, Writer, errors};

const MAGIC: &[u8] = b"DXBC";
const CHECKSUM_OFFSET: usize = 4;
/// The checksum covers everything from here on.
const VERSION_OFFSET: usize = 20;
const SIZE_OFFSET: usize = 24;
const COUNT_OFFSET: usize = 28;
const HEADER_SIZE: usize = 32;
const CHUNK_HEADER_SIZE: usize = 8;
/// A shader has about ten, and a library one for each function.
const MAX_CHUNKS: u32 = 1 << 16;

/// One part of a container.
#[derive(Clone, Copy, Debug)]
pub struct Chunk<'a> {
    /// Its name.
    pub tag: Tag,
    /// Its contents, without tag and size. They need not be aligned.
    pub data: &'a [u8],
    /// Where `data` starts in the container.
    pub offset: usize,
}

impl<'a> Chunk<'a> {
    /// A reader of the contents, whose errors name this chunk and count from the start of the container.
    #[doc(hidden)]
    #[inline]
    pub fn reader(&self) -> Reader<'a> {
        Reader::new(self.data, self.offset, self.tag.subject())
    }
}

/// A container whose chunks are all known to lie inside it.
#[derive(Clone, Copy, Debug)]
pub struct Container<'a> {
    bytes: &'a [u8],
    offsets: &'a [[u8; 4]],
}

impl<'a> Container<'a> {
    /// Checks the structure, but not the checksum. Bytes past the size that the header states are left out.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        if !bytes.starts_with(MAGIC) {
            return Err(Format::of(bytes).instead_of("a DXBC container"));
        }
        let mut header = Reader::new(bytes, 0, "the container's header");
        header.require(1, HEADER_SIZE as u32)?;
        header.bytes(VERSION_OFFSET as u32)?;
        let major = header.u16()?;
        let minor = header.u16()?;
        let size = header.u32()? as usize;
        let count = header.u32()?;
        if (major, minor) != (1, 0) {
            return Err(errors::container_version(major, minor).at_offset(VERSION_OFFSET));
        }
        let bytes = bytes.get(..size).ok_or_else(|| errors::container_cut(size, bytes.len()).at_offset(bytes.len()))?;
        if size > limits::INPUT_BYTES {
            return Err(errors::input_too_large(size, limits::INPUT_BYTES).at_offset(SIZE_OFFSET));
        }
        let body = bytes.get(HEADER_SIZE..).ok_or_else(|| errors::container_too_small(size).at_offset(SIZE_OFFSET))?;
        let count = Reader::new(body, HEADER_SIZE, "the container's table of chunks").require(count, 4)?;
        at_most(MAX_CHUNKS, count as u32, "chunks").at_offset(COUNT_OFFSET)?;
        let container = Self { bytes, offsets: &body.as_chunks().0[..count] };
        container.check_chunks().map(|()| container)
    }

    /// Chunks that share their bytes would let a small file stand for a vast one, so together they must fit too.
    #[inline]
    fn check_chunks(&self) -> Result<()> {
        let mut room = self.bytes.len();
        for index in 0..self.offsets.len() {
            let size = CHUNK_HEADER_SIZE + self.chunk(index)?.data.len();
            room = room.checked_sub(size).ok_or_else(|| errors::chunks_overlap().at_offset(table_entry(index)))?;
        }
        Ok(())
    }

    #[inline]
    fn chunk(&self, index: usize) -> Result<Chunk<'a>> {
        let start = u32::from_le_bytes(self.offsets[index]) as usize;
        let in_body = start >= table_entry(self.offsets.len());
        let Some((&[a, b, c, d, ref size @ ..], rest)) =
            self.bytes.get(start..).filter(|_| in_body).and_then(<[u8]>::split_first_chunk::<CHUNK_HEADER_SIZE>)
        else {
            return Err(errors::chunk_outside(index, start).at_offset(table_entry(index)));
        };
        let tag = Tag([a, b, c, d]);
        let size = u32::from_le_bytes(*size) as usize;
        let data = rest.get(..size).ok_or_else(|| errors::chunk_cut(tag, size, rest.len()).at_offset(start + 4))?;
        Ok(Chunk { tag, data, offset: start + CHUNK_HEADER_SIZE })
    }

    /// The whole container.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// In the order of the table.
    #[inline]
    pub fn chunks(&self) -> impl Iterator<Item = Chunk<'a>> + Clone + use<'a> {
        let container = *self;
        (0..self.offsets.len()).filter_map(move |index| container.chunk(index).ok())
    }

    /// The first chunk with this tag.
    #[inline]
    pub fn find(&self, tag: Tag) -> Option<Chunk<'a>> {
        self.find_any(&[tag])
    }

    /// The first chunk with one of these tags.
    #[inline]
    pub fn find_any(&self, tags: &[Tag]) -> Option<Chunk<'a>> {
        self.chunks().find(|chunk| tags.contains(&chunk.tag))
    }

    /// The chunk of Shader Model 4-5.1 tokens.
    pub fn code(&self) -> Option<Chunk<'a>> {
        self.find_any(&[Tag::SHEX, Tag::SHDR])
    }

    pub fn stored_checksum(&self) -> [u8; 16] {
        std::array::from_fn(|index| self.bytes[CHECKSUM_OFFSET + index])
    }

    /// Hashes the container, unless it is unsigned.
    pub fn checksum(&self) -> Checksum {
        Checksum::classify(self.stored_checksum(), &self.bytes[VERSION_OFFSET..])
    }

    /// Fails if the checksum is wrong. Its debug form, and the zero of an unsigned container, are not.
    pub fn verify_checksum(&self) -> Result<()> {
        match self.checksum() {
            Checksum::Wrong => Err(errors::wrong_checksum().at_offset(CHECKSUM_OFFSET)),
            Checksum::Signed(_) | Checksum::Unsigned => Ok(()),
        }
    }
}

/// Where the table of chunks has the offset of this one.
const fn table_entry(index: usize) -> usize {
    HEADER_SIZE + 4 * index
}

/// A signed container of these chunks, in this order.
pub fn write_container(chunks: &[(Tag, impl AsRef<[u8]>)]) -> Vec<u8> {
    write_container_as(chunks, ChecksumForm::Usual)
}

/// Like [`write_container`], with a choice of checksum.
pub fn write_container_as(chunks: &[(Tag, impl AsRef<[u8]>)], form: ChecksumForm) -> Vec<u8> {
    let mut out = Writer::default();
    out.bytes(MAGIC);
    out.reserve(HEADER_SIZE - MAGIC.len());
    out.patch(VERSION_OFFSET as u32, &[join_halves(1, 0)]);
    out.patch(COUNT_OFFSET as u32, &[chunks.len() as u32]);
    out.reserve(4 * chunks.len());
    for (index, (tag, data)) in chunks.iter().enumerate() {
        out.patch(table_entry(index) as u32, &[out.position()]);
        out.bytes(&tag.0);
        out.words(&[data.as_ref().len() as u32]);
        out.bytes(data.as_ref());
    }
    out.patch(SIZE_OFFSET as u32, &[out.position()]);
    let mut bytes = out.finish();
    store_checksum(&mut bytes, form);
    bytes
}

/// Replaces the checksum of a container, and changes nothing else.
pub fn sign(bytes: &mut [u8], form: ChecksumForm) -> Result<()> {
    let size = Container::parse(bytes)?.bytes.len();
    store_checksum(&mut bytes[..size], form);
    Ok(())
}

fn store_checksum(container: &mut [u8], form: ChecksumForm) {
    let checksum = HashedBody::new(&container[VERSION_OFFSET..]).finish(form);
    container[CHECKSUM_OFFSET..VERSION_OFFSET].copy_from_slice(&checksum);
}
