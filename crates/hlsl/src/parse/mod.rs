//! Tokens to a syntax tree, by recursive descent. After an error the parser skips to the end of the statement or
//! declaration, so that one run reports several.

mod declaration;
mod effect;
mod expression;
mod messages;
mod statement;
mod type_name;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use crate::diagnostics::{At, Fault, Log, Result};
use crate::limits;
use crate::names::{Name, NameMap, Names, split_scope};
use crate::preprocess::{Pragma, Preprocessed};
use crate::syntax::{Item, Word};
use crate::token::{Keyword, Kind, Sign, Token};
use crate::types::{Majority, Numeric};

struct Parser<'a, 'p> {
    arena: &'a Bump,
    tokens: &'p [Token],
    names: &'p Names<'a>,
    /// Each change of `#pragma pack_matrix`.
    majorities: Vec<(At, Majority)>,
    log: &'p mut Log,
    next: usize,
    depth: usize,
    /// Whether each name is that of a type here, which tells `(a) - b` from a cast. `None` until it is asked or
    /// declared.
    is_type: NameMap<Option<bool>>,
    /// What the declarations of open blocks have hidden.
    hidden: Vec<(Name, Option<bool>)>,
    /// Inside the value of an effect's state, where `linear` and `point` are names.
    in_state: bool,
}

pub(crate) fn parse<'a>(source: &Preprocessed<'a>, log: &mut Log) -> &'a [Item<'a>] {
    let majorities = source.pragmas.iter().filter_map(|&(at, pragma)| match pragma {
        Pragma::PackMatrix(majority) => Some((at, majority)),
        _ => None,
    });
    let mut parser = Parser {
        arena: source.names.arena,
        tokens: &source.tokens,
        names: &source.names,
        majorities: majorities.collect(),
        log,
        next: 0,
        depth: 0,
        is_type: NameMap::new(&source.names),
        hidden: Vec::with_capacity(64),
        in_state: false,
    };
    parser.recovering(|_| false, Parser::item)
}

impl<'a> Parser<'a, '_> {
    fn at(&self) -> At {
        At(self.next as u32)
    }

    #[inline]
    fn token(&self) -> Token {
        self.tokens[self.next]
    }

    #[inline]
    fn peek(&self) -> Kind {
        self.token().kind
    }

    fn peek_second(&self) -> Token {
        *self.tokens.get(self.next + 1).unwrap_or(&self.token())
    }

    #[inline]
    fn sees(&self, kind: impl Into<Kind>) -> bool {
        self.peek() == kind.into()
    }

    /// Consumes a token that is not the last.
    #[inline]
    fn advance(&mut self) -> Word {
        let word = Word { name: self.token().name, at: self.at() };
        self.next += 1;
        word
    }

    #[inline]
    fn accept(&mut self, kind: impl Into<Kind>) -> bool {
        let found = self.sees(kind);
        self.next += usize::from(found);
        found
    }

    #[inline]
    fn require(&mut self, sign: Sign) -> Result<()> {
        if self.accept(sign) { Ok(()) } else { Err(self.missing(sign)) }
    }

    fn identifier(&mut self) -> Result<Word> {
        if self.sees(Kind::Identifier) { Ok(self.advance()) } else { Err(self.unexpected("a name")) }
    }

    /// A name where keywords have no meaning.
    fn any_word(&mut self) -> Result<Word> {
        if self.token().is_word() { Ok(self.advance()) } else { Err(self.unexpected("a name")) }
    }

    #[cold]
    fn missing(&self, sign: Sign) -> Fault {
        self.unexpected(&format!("`{}`", sign.text()))
    }

    #[cold]
    fn unexpected(&self, wanted: &str) -> Fault {
        match self.peek() {
            Kind::OpenString => messages::open_string(self.at()),
            _ => messages::unexpected(self.at(), wanted, &self.token().describe(self.names)),
        }
    }

    /// What follows `opener`, if that comes next.
    fn after<T>(&mut self, opener: impl Into<Kind>, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.accept(opener).then(|| rule(self)).transpose()
    }

    /// Applies a rule that may lead back to itself.
    #[inline]
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::NESTING {
            return Err(messages::too_deep(self.at()));
        }
        let depth = self.depth;
        self.depth += 1;
        let result = rule(self);
        self.depth = depth;
        result
    }

    /// Applies `rule` until it gives `None`.
    #[inline]
    fn repeat<T>(&mut self, mut rule: impl FnMut(&mut Self) -> Result<Option<T>>) -> Result<&'a [T]> {
        let Some(first) = rule(self)? else { return Ok(&[]) };
        // References, such as arguments, come several at a time. Larger items mostly come alone.
        let room = if size_of::<T>() <= size_of::<usize>() { 4 } else { 1 };
        let mut items = ArenaVec::with_capacity_in(room, self.arena);
        items.push(first);
        while let Some(item) = rule(self)? {
            items.push(item);
        }
        Ok(items.into_bump_slice())
    }

    /// Items up to `closer`, which is consumed.
    fn until<T>(&mut self, closer: Sign, mut rule: impl FnMut(&mut Self) -> Result<T>) -> Result<&'a [T]> {
        self.repeat(|this| (!this.accept(closer)).then(|| rule(this)).transpose())
    }

    /// One or more items with commas between.
    #[inline]
    fn separated<T>(&mut self, mut rule: impl FnMut(&mut Self) -> Result<T>) -> Result<&'a [T]> {
        let mut is_first = true;
        self.repeat(|this| (std::mem::take(&mut is_first) || this.accept(Sign::Comma)).then(|| rule(this)).transpose())
    }

    /// Items up to a token that `ends` them or the end of the file. One that fails is reported and skipped.
    fn recovering<T>(&mut self, ends: fn(Kind) -> bool, rule: fn(&mut Self) -> Result<T>) -> &'a [T] {
        let mut items = ArenaVec::new_in(self.arena);
        while !ends(self.peek()) && !self.sees(Kind::End) {
            let start = self.next;
            if self.accept(Sign::Semicolon) {
                continue;
            }
            match rule(self) {
                Ok(item) => items.push(item),
                Err(fault) => self.recover(fault, start),
            }
        }
        items.into_bump_slice()
    }

    /// Skips to the end of the statement or declaration that starts at token `start`.
    #[cold]
    fn recover(&mut self, fault: Fault, start: usize) {
        let failed = self.next;
        let is_limit = fault.is_limit();
        let follows_another = self.sees(Kind::End) && self.log.has_errors();
        if !follows_another {
            self.log.error(fault);
        }
        self.next = if is_limit { self.tokens.len() - 1 } else { start };
        let mut braces = 0usize;
        // The semicolons in the head of a `for` end nothing.
        let mut in_for = self.sees(Keyword::For);
        loop {
            let kind = self.peek();
            match kind {
                Kind::End => return,
                Kind::Sign(Sign::CloseBrace) if braces == 0 && self.next > start => return,
                Kind::Sign(Sign::CloseBrace) => braces = braces.saturating_sub(1),
                Kind::Sign(Sign::OpenBrace) => braces += 1,
                Kind::Sign(Sign::CloseParen) if self.next >= failed => in_for = false,
                _ => {}
            }
            self.next += 1;
            let ends = matches!(kind, Kind::Sign(Sign::Semicolon | Sign::CloseBrace)) && braces == 0 && !in_for;
            if ends && self.next > failed && !self.sees(Keyword::Else) {
                return;
            }
        }
    }

    fn names_type(&mut self, name: Name) -> bool {
        if let Some(known) = self.is_type[name] {
            return known;
        }
        let text = self.names.text(name);
        match split_scope(text) {
            Some((_, last)) => self.names.find(last).is_some_and(|last| self.names_type(last)),
            None => *self.is_type.slot(name).insert(Numeric::from_name(text).is_some()),
        }
    }

    fn declare(&mut self, name: Name, is_type: bool) {
        let hidden = self.is_type.slot(name).replace(is_type);
        self.hidden.push((name, hidden));
    }

    /// Applies a rule whose declarations end with it.
    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.hidden.len();
        let result = rule(self);
        for (name, hidden) in self.hidden.drain(outer..).rev() {
            *self.is_type.slot(name) = hidden;
        }
        result
    }
}
