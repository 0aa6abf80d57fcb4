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
    SignatureKind::of(tag).map_or(if tag == Tag::SHDR { Tag::SHEX } else { tag }, |kind| kind.tag(Layout::Plain))
}

/// The chunks that the text describes, with their fingerprints.
struct Described<'a>(Vec<(&'a (Tag, Vec<u8>), u32)>);

impl<'a> Described<'a> {
    fn new(chunks: &'a Chunks) -> Self {
        let fingerprint = |chunk| write_container(std::slice::from_ref(chunk)).as_chunks().0[1];
        Self(chunks.iter().map(|chunk| (chunk, u32::from_le_bytes(fingerprint(chunk)))).collect())
    }

    fn find(&self, tag: Tag) -> Option<(&'a (Tag, Vec<u8>), u32)> {
        self.0.iter().copied().find(|((described, _), _)| family(*described) == family(tag))
    }

    /// Debug information describes the code, and an edit to that outdates it.
    fn fingerprint(&self, tag: Tag) -> Option<u32> {
        self.find(if matches!(tag, Tag::SDBG | Tag::SPDB) { Tag::SHEX } else { tag }).map(|found| found.1)
    }
}

impl Overrides {
    /// What turns the chunks that a text describes into the `original` ones.
    pub(crate) fn between(described: &Chunks, original: &[(Tag, &[u8])]) -> Self {
        let known = Described::new(described);
        let differs = |&&(tag, bytes): &&(Tag, &[u8])| {
            known.find(tag).is_none_or(|((found, described), _)| described != bytes || *found != tag && !is_code(tag))
        };
        let raw =
            |&(tag, bytes): &(Tag, &[u8])| RawChunk { tag, bytes: bytes.to_vec(), replaces: known.fingerprint(tag) };
        let mut overrides = Self { order: None, chunks: original.iter().filter(differs).map(raw).collect() };
        let order: Vec<Tag> = original.iter().map(|chunk| chunk.0).collect();
        overrides.order = (overrides.usual_order(&known) != order).then_some(order);
        overrides
    }

    fn usual_order(&self, described: &Described<'_>) -> Vec<Tag> {
        let others = self.chunks.iter().map(|chunk| chunk.tag).filter(|&tag| described.find(tag).is_none());
        described.0.iter().map(|(chunk, _)| chunk.0).chain(others).collect()
    }

    pub(super) fn apply(self, described: &Chunks) -> Result<Chunks> {
        if self.order.is_none() && self.chunks.is_empty() {
            return Ok(described.clone());
        }
        let described = Described::new(described);
        let order = self.order.clone().unwrap_or_else(|| self.usual_order(&described));
        let mut raw = HashMap::<Tag, VecDeque<RawChunk>>::new();
        self.chunks.into_iter().for_each(|chunk| raw.entry(chunk.tag).or_default().push_back(chunk));

        let mut chunks = Chunks::new();
        let mut unused = described.0.iter().map(|found| found.0).collect::<Vec<_>>();
        for tag in order {
            let raw = raw.get_mut(&tag).and_then(VecDeque::pop_front);
            let found = unused.iter().position(|chunk| family(chunk.0) == family(tag)).map(|at| unused.remove(at));
            match (raw, found) {
                (Some(raw), _) if raw.replaces.is_none() || raw.replaces == described.fingerprint(tag) => {
                    chunks.push((tag, raw.bytes));
                }
                (_, Some((found, bytes))) => chunks.push((if is_code(tag) { tag } else { *found }, bytes.clone())),
                (Some(_outdated), None) => {}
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
