//! Words and literals, each stored once, so that later stages compare and index by number.

use std::ops::Index;

use bumpalo::Bump;
use dxshade_base::{Idx, IndexVec};

use crate::token::Kind;

dxshade_base::index_type!(pub(crate) struct Name, "name");

impl Name {
    /// The name of whatever has none.
    pub(crate) const EMPTY: Self = Self(0);
}

/// Room for the names of an ordinary shader.
const FIRST_SLOTS: usize = 1024;

pub(crate) struct Names<'a> {
    pub arena: &'a Bump,
    /// A hash table, at most half full, in which [`Name::EMPTY`] is a vacancy. Every word of the source is looked up
    /// here, and a general map takes three times as long.
    slots: Vec<Name>,
    entries: IndexVec<Name, Entry<'a>>,
}

struct Entry<'a> {
    text: &'a str,
    ends: Ends,
    kind: Kind,
}

/// The first and the last bytes of a text. With its length, they are the whole of one that is [`SHORT`].
type Ends = [u64; 2];
const SHORT: usize = size_of::<Ends>();

#[inline]
fn ends(text: &[u8]) -> Ends {
    if let (Some(&first), Some(&last)) = (text.first_chunk(), text.last_chunk()) {
        [u64::from_le_bytes(first), u64::from_le_bytes(last)]
    } else if let (Some(&first), Some(&last)) = (text.first_chunk(), text.last_chunk()) {
        [u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into()]
    } else if let (Some(&first), Some(&last)) = (text.first(), text.last()) {
        [u16::from_le_bytes([first, text[text.len() / 2]]).into(), last.into()]
    } else {
        [0; 2]
    }
}

#[inline]
fn hash(text: &[u8], [first, last]: Ends) -> usize {
    let mix = |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let middle = if text.len() > SHORT { text[8..].as_chunks().0 } else { &[] };
    let hash = middle.iter().fold(mix(text.len() as u64, first), |hash, &word| mix(hash, u64::from_le_bytes(word)));
    (mix(hash, last) >> 32) as usize
}

impl<'a> Names<'a> {
    pub(crate) fn new(arena: &'a Bump) -> Self {
        let mut entries = IndexVec::default();
        entries.reserve(FIRST_SLOTS / 4);
        entries.push(Entry { text: "", ends: ends(b""), kind: Kind::Identifier });
        Self { arena, slots: vec![Name::EMPTY; FIRST_SLOTS], entries }
    }

    /// The slot that holds the name of a text that is not empty, or else the vacancy for it.
    #[inline]
    fn slot(&self, text: &[u8]) -> usize {
        let ends = ends(text);
        let wrap = self.slots.len() - 1;
        let mut slot = hash(text, ends) & wrap;
        while self.slots[slot] != Name::EMPTY {
            let known = &self.entries[self.slots[slot]];
            if (known.ends, known.text.len()) == (ends, text.len())
                && (text.len() <= SHORT || known.text.as_bytes() == text)
            {
                break;
            }
            slot = (slot + 1) & wrap;
        }
        slot
    }

    /// The name of `text`, and the kind of token that it makes if it is a word.
    #[inline]
    pub(crate) fn word(&mut self, text: &'a [u8]) -> (Name, Kind) {
        let slot = self.slot(text);
        let name = if self.slots[slot] == Name::EMPTY { self.add(text, slot) } else { self.slots[slot] };
        (name, self.entries[name].kind)
    }

    #[inline(never)]
    fn add(&mut self, text: &'a [u8], slot: usize) -> Name {
        let Ok(text) = str::from_utf8(text) else { return self.intern(&String::from_utf8_lossy(text)) };
        let name = self.entries.add(Entry { text, ends: ends(text.as_bytes()), kind: Kind::of_word(text) });
        self.slots[slot] = name;
        if 2 * self.entries.len() > self.slots.len() {
            self.slots = vec![Name::EMPTY; 4 * self.slots.len()];
            for known in self.entries.indices().skip(1) {
                let slot = self.slot(self.text(known).as_bytes());
                self.slots[slot] = known;
            }
        }
        name
    }

    /// Makes an ordinary identifier of a word that is reserved only in later profiles.
    pub(crate) fn release(&mut self, word: &str) {
        let name = self.intern(word);
        self.entries[name].kind = Kind::Identifier;
    }

    pub(crate) fn intern(&mut self, text: &str) -> Name {
        self.find(text).unwrap_or_else(|| self.word(self.arena.alloc_str(text).as_bytes()).0)
    }

    pub(crate) fn find(&self, text: &str) -> Option<Name> {
        Some(self.slots[self.slot(text.as_bytes())]).filter(|&name| name != Name::EMPTY || text.is_empty())
    }

    #[inline]
    pub(crate) fn text(&self, name: Name) -> &'a str {
        self.entries[name].text
    }
}

/// A name such as `a::b::c` as `a::b` and `c`.
#[inline]
pub(crate) fn split_scope(name: &str) -> Option<(&str, &str)> {
    let colon = name.bytes().rposition(|byte| byte == b':')?;
    Some((name[..colon].strip_suffix(':')?, &name[colon + 1..]))
}

/// A value for every name, the default until it is set.
pub(crate) struct NameMap<T> {
    values: Vec<T>,
    default: T,
}

impl<T: Clone + Default> NameMap<T> {
    /// With room for the names so far.
    pub(crate) fn new(names: &Names) -> Self {
        Self { values: vec![T::default(); names.entries.len()], default: T::default() }
    }

    #[inline]
    pub(crate) fn slot(&mut self, name: Name) -> &mut T {
        if name.index() >= self.values.len() {
            self.values.resize(name.index() + 1, T::default());
        }
        &mut self.values[name.index()]
    }
}

impl<T> Index<Name> for NameMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, name: Name) -> &T {
        self.values.get(name.index()).unwrap_or(&self.default)
    }
}
