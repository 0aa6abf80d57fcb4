//! Words and literals, each stored once, so that later stages compare and index by number.

use std::collections::hash_map::Entry;
use std::ops::Index;

use bumpalo::Bump;
use dxshade_base::{Idx, IndexVec};
use rustc_hash::FxHashMap;

use crate::token::Kind;

dxshade_base::index_type!(pub(crate) struct Name, "name");

impl Name {
    /// The name of whatever has none.
    pub(crate) const EMPTY: Self = Self(0);
}

pub(crate) struct Names<'a> {
    pub arena: &'a Bump,
    numbers: FxHashMap<&'a [u8], (Name, Kind)>,
    texts: IndexVec<Name, &'a str>,
}

impl<'a> Names<'a> {
    pub(crate) fn new(arena: &'a Bump) -> Self {
        let numbers = FxHashMap::with_capacity_and_hasher(400, Default::default());
        let mut names = Self { arena, numbers, texts: IndexVec::default() };
        names.texts.reserve(400);
        names.word(b"");
        names
    }

    /// The name of `text`, and the kind of token that it makes if it is a word.
    #[inline]
    pub(crate) fn word(&mut self, text: &'a [u8]) -> (Name, Kind) {
        match self.numbers.entry(text) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let text =
                    str::from_utf8(text).unwrap_or_else(|_| self.arena.alloc_str(&String::from_utf8_lossy(text)));
                *new.insert((self.texts.add(text), Kind::of_word(text)))
            }
        }
    }

    /// Makes an ordinary identifier of a word that is reserved only in later profiles.
    pub(crate) fn release(&mut self, word: &'static str) {
        let name = self.word(word.as_bytes()).0;
        self.numbers.insert(word.as_bytes(), (name, Kind::Identifier));
    }

    pub(crate) fn intern(&mut self, text: &str) -> Name {
        self.find(text).unwrap_or_else(|| self.word(self.arena.alloc_str(text).as_bytes()).0)
    }

    pub(crate) fn find(&self, text: &str) -> Option<Name> {
        self.numbers.get(text.as_bytes()).map(|&(name, _)| name)
    }

    pub(crate) fn text(&self, name: Name) -> &'a str {
        self.texts[name]
    }
}

/// A value for every name, the default until it is set.
pub(crate) struct NameMap<T> {
    values: Vec<T>,
    default: T,
}

impl<T: Default> Default for NameMap<T> {
    fn default() -> Self {
        Self { values: Vec::new(), default: T::default() }
    }
}

impl<T: Clone> NameMap<T> {
    #[inline]
    pub(crate) fn slot(&mut self, name: Name) -> &mut T {
        if name.index() >= self.values.len() {
            self.values.resize(name.index() + 128, self.default.clone());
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
