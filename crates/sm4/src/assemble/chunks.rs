//! What an exact listing adds so that it gives back its whole container.
//!
//! The comments lose some of a chunk (compiler flags, padding), and say nothing of others (a root signature). So a
//! `.chunk` directive holds a chunk's bytes, and `.order` names the chunks if they are not the usual ones in the usual
//! order. Bytes must not hide an edit to the text that describes the same chunk. They therefore come with a
//! fingerprint of what that text gave when it was written, and are dropped once it gives something else.

use std::collections::{HashMap, VecDeque};

use dxshade_base::Result;
use dxshade_container::signature::{Kind as SignatureKind, Layout};
use dxshade_container::{Tag, write_container};

use super::errors;
use super::scanner::{Scanner, integer};
use crate::Chunks;

#[derive(Default)]
pub(crate) struct Overrides {
    pub order: Option<Vec<Tag>>,
    pub chunks: Vec<RawChunk>,
}

pub(crate) struct RawChunk {
    pub tag: Tag,
    pub bytes: Vec<u8>,
    /// The fingerprint of the chunk that it stands in for.
    pub replaces: Option<u32>,
}

/// One tag for all that are forms of the same chunk.
fn family(tag: Tag) -> Tag {
    match SignatureKind::of(tag) {
        Some(kind) => kind.tag(Layout::Plain),
        None if tag == Tag::SHDR => Tag::SHEX,
        None => tag,
    }
}

/// A chunk as the text describes it.
#[derive(Clone, Copy)]
struct DescribedChunk<'a> {
    tag: Tag,
    bytes: &'a [u8],
    /// The first word of the checksum of a container that holds only this.
    fingerprint: u32,
}

struct Described<'a>(Vec<DescribedChunk<'a>>);

impl<'a> Described<'a> {
    fn new(chunks: &'a Chunks) -> Self {
        let describe = |(tag, bytes): &'a (Tag, Vec<u8>)| {
            let after_magic = write_container(&[(*tag, bytes)]).as_chunks().0[1];
            DescribedChunk { tag: *tag, bytes, fingerprint: u32::from_le_bytes(after_magic) }
        };
        Self(chunks.iter().map(describe).collect())
    }

    fn find(&self, tag: Tag) -> Option<&DescribedChunk<'a>> {
        self.0.iter().find(|chunk| family(chunk.tag) == family(tag))
    }

    /// Whether the text gives this very chunk. `.order` is enough to choose between the two tags of code.
    fn gives(&self, tag: Tag, bytes: &[u8]) -> bool {
        self.find(tag).is_some_and(|chunk| chunk.bytes == bytes && (chunk.tag == tag || is_code(tag)))
    }

    /// Debug information describes the code, and an edit to that outdates it.
    fn fingerprint(&self, tag: Tag) -> Option<u32> {
        self.find(if matches!(tag, Tag::SDBG | Tag::SPDB) { Tag::SHEX } else { tag }).map(|chunk| chunk.fingerprint)
    }
}

impl Overrides {
    /// What turns the chunks that a text describes into the `original` ones.
    pub(crate) fn between(described: &Chunks, original: &[(Tag, &[u8])]) -> Self {
        let described = Described::new(described);
        let mut overrides = Self::default();
        for &(tag, bytes) in original {
            if !described.gives(tag, bytes) {
                overrides.chunks.push(RawChunk { tag, bytes: bytes.to_vec(), replaces: described.fingerprint(tag) });
            }
        }
        let order: Vec<Tag> = original.iter().map(|&(tag, _)| tag).collect();
        overrides.order = (overrides.usual_order(&described) != order).then_some(order);
        overrides
    }

    fn usual_order(&self, described: &Described<'_>) -> Vec<Tag> {
        let others = self.chunks.iter().map(|chunk| chunk.tag).filter(|&tag| described.find(tag).is_none());
        described.0.iter().map(|chunk| chunk.tag).chain(others).collect()
    }

    pub(super) fn apply(self, described: &Chunks) -> Result<Chunks> {
        if self.order.is_none() && self.chunks.is_empty() {
            return Ok(described.clone());
        }
        let described = Described::new(described);
        let order = self.order.clone().unwrap_or_else(|| self.usual_order(&described));
        let mut raw = HashMap::<Tag, VecDeque<RawChunk>>::new();
        for chunk in self.chunks {
            raw.entry(chunk.tag).or_default().push_back(chunk);
        }

        let mut chunks = Chunks::new();
        let mut unused = described.0.clone();
        for tag in order {
            let raw = raw.get_mut(&tag).and_then(VecDeque::pop_front);
            let found = unused.iter().position(|chunk| family(chunk.tag) == family(tag)).map(|at| unused.remove(at));
            match (raw, found) {
                (Some(raw), _) if raw.replaces.is_none() || raw.replaces == described.fingerprint(tag) => {
                    chunks.push((tag, raw.bytes));
                }
                (_, Some(found)) => chunks.push((if is_code(tag) { tag } else { found.tag }, found.bytes.to_vec())),
                (Some(_outdated), None) => {}
                // An edit may have removed the last optional feature.
                (None, None) if tag == Tag::SFI0 => {}
                (None, None) => return Err(errors::chunk_missing(tag)),
            }
        }
        Ok(chunks)
    }

    /// Reads `.order TAG...` or `.chunk TAG, size=N[, replaces=N] = { WORDS }`.
    pub(super) fn directive(&mut self, text: &mut Scanner<'_>) -> Result<()> {
        if text.accept(".order") {
            let tags = std::iter::from_fn(|| text.peek().map(|_| text.tag()));
            self.order = Some(tags.collect::<Result<_>>()?);
            return Ok(());
        }
        text.require(".chunk")?;
        let tag = text.tag()?;
        text.require(",")?;
        let size = text.assigned("size")? as usize;
        let replaces = text.accept(",").then(|| text.assigned("replaces")).transpose()?;
        let mut words = Vec::new();
        text.words("", &mut words)?;
        if size.div_ceil(4) != words.len() {
            return Err(errors::chunk_size(size, words.len()));
        }
        self.chunks.push(RawChunk { tag, bytes: words.as_flattened()[..size].to_vec(), replaces });
        Ok(())
    }
}

fn is_code(tag: Tag) -> bool {
    family(tag) == Tag::SHEX
}

impl Scanner<'_> {
    /// Four letters or digits, or any tag as a hexadecimal word.
    fn tag(&mut self) -> Result<Tag> {
        let numbered = |word: &str| Some(Tag(u32::try_from(integer(word)?).ok()?.to_le_bytes()));
        self.named("chunk tag", |word| word.parse().ok().or_else(|| numbered(word)))
    }
}
