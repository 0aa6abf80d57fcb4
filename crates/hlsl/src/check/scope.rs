//! What each name means at the point that is being checked. A member of a namespace goes by its whole name, `a::b`.

use super::type_name::Declared;
use super::{Checker, ROOM, messages};
use crate::diagnostics::Result;
use crate::intrinsics::{self, Signature};
use crate::names::{Name, NameMap, Names, split_scope};
use crate::objects::ObjectKind;
use crate::program::{Function, Variable};
use crate::syntax::Word;
use crate::types::{Numeric, Scalar, Struct, Type};

#[derive(Clone, Copy)]
pub(super) enum Symbol<'a> {
    Variable(&'a Variable<'a>),
    Type(&'a Declared<'a>),
    /// The source's own overloads, and the intrinsic ones.
    Functions(&'a [&'a Function<'a>], &'static [Signature]),
    /// Its declaration failed.
    Broken,
}

#[derive(Clone, Copy)]
struct Binding<'a> {
    symbol: Symbol<'a>,
    /// 0 for a global.
    depth: u32,
}

pub(super) struct Scopes<'a> {
    bindings: NameMap<Option<Binding<'a>>>,
    /// What the declarations of open scopes have hidden.
    hidden: Vec<(Name, Option<Binding<'a>>)>,
    depth: u32,
}

impl Scopes<'_> {
    pub(super) fn new(names: &Names) -> Self {
        Self { bindings: NameMap::new(names), hidden: Vec::with_capacity(ROOM), depth: 0 }
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scopes.hidden.len();
        self.scopes.depth += 1;
        let result = check(self);
        self.scopes.depth -= 1;
        for (name, hidden) in self.scopes.hidden.drain(outer..).rev() {
            *self.scopes.bindings.slot(name) = hidden;
        }
        result
    }

    pub(super) fn within<T>(&mut self, namespace: &'a str, check: impl FnOnce(&mut Self) -> T) -> T {
        self.namespaces.push(namespace);
        let result = check(self);
        self.namespaces.pop();
        result
    }

    /// The name under which `name` is declared here.
    pub(super) fn qualify(&mut self, name: Name) -> Name {
        match self.namespaces.last() {
            Some(namespace) if self.scopes.depth == 0 => {
                self.names.intern(&format!("{namespace}::{}", self.text(name)))
            }
            _ => name,
        }
    }

    pub(super) fn qualified_text(&mut self, name: Name) -> &'a str {
        let name = self.qualify(name);
        self.text(name)
    }

    /// What a qualified name means in the innermost scope alone.
    pub(super) fn declared_here(&mut self, name: Name) -> Option<Symbol<'a>> {
        let symbol = self.binding(name)?.symbol;
        (self.scopes.bindings[name]?.depth == self.scopes.depth).then_some(symbol)
    }

    pub(super) fn bind(&mut self, name: Name, symbol: Symbol<'a>) {
        let hidden = self.scopes.bindings.slot(name).replace(Binding { symbol, depth: self.scopes.depth });
        if self.scopes.depth > 0 {
            self.scopes.hidden.push((name, hidden));
        }
    }

    /// Binds a qualified name that must be new to the innermost scope.
    pub(super) fn declare(&mut self, word: Word, symbol: Symbol<'a>) -> Result<()> {
        match self.declared_here(word.name) {
            None | Some(Symbol::Broken | Symbol::Functions([], _)) => self.bind(word.name, symbol),
            Some(_) => return Err(messages::redefined(word.at, self.text(word.name))),
        }
        Ok(())
    }

    #[inline]
    fn binding(&mut self, name: Name) -> Option<Binding<'a>> {
        self.scopes.bindings[name].or_else(|| {
            let symbol = self.builtin(self.text(name))?;
            Some(*self.scopes.bindings.slot(name).insert(Binding { symbol, depth: 0 }))
        })
    }

    fn builtin(&self, text: &str) -> Option<Symbol<'a>> {
        match (Numeric::from_name(text), intrinsics::signatures(text)) {
            (Some(numeric), _) => Some(Symbol::Type(self.arena.alloc(Declared::plain(numeric.into())))),
            (None, []) => None,
            (None, signatures) => Some(Symbol::Functions(&[], signatures)),
        }
    }

    /// What `name` means in the function that is being checked, apart from globals.
    #[inline]
    fn local(&self, name: Name) -> Option<Symbol<'a>> {
        self.scopes.bindings[name].filter(|binding| binding.depth > 0).map(|binding| binding.symbol)
    }

    #[inline]
    pub(super) fn lookup(&mut self, name: Name) -> Option<Symbol<'a>> {
        match self.scopes.bindings[name] {
            Some(binding) if binding.depth > 0 || self.namespaces.is_empty() => Some(binding.symbol),
            _ => self.search(name),
        }
    }

    /// Looks in the namespaces around this point, from the inside out, and then among what is built in.
    fn search(&mut self, name: Name) -> Option<Symbol<'a>> {
        let text = self.text(name);
        if let Some(global) = text.strip_prefix("::") {
            let global = self.names.intern(global);
            // What the outermost of the open scopes has hidden is the global.
            let outermost =
                self.scopes.hidden.iter().find(|(hidden, _)| *hidden == global).map(|&(_, binding)| binding);
            return outermost.unwrap_or_else(|| self.binding(global)).map(|binding| binding.symbol);
        }
        let mut namespace = self.namespaces.last().copied();
        while let Some(prefix) = namespace {
            if let Some(binding) =
                self.names.find(&format!("{prefix}::{text}")).and_then(|name| self.scopes.bindings[name])
            {
                return Some(binding.symbol);
            }
            namespace = split_scope(prefix).map(|(outer, _)| outer);
        }
        self.binding(name).map(|binding| binding.symbol).or_else(|| self.type_in_any_case(text))
    }

    /// Direct3D 9's type names, which ignore case unless the source gives that spelling a meaning.
    fn type_in_any_case(&self, text: &str) -> Option<Symbol<'a>> {
        let ty = match text.to_ascii_lowercase().as_str() {
            "dword" => Scalar::Uint.into(),
            "float" => Scalar::Float.into(),
            "vector" => Numeric::vector(Scalar::Float, 4).into(),
            "matrix" => Numeric::matrix(Scalar::Float, 4, 4).into(),
            word @ ("string" | "texture" | "pixelshader" | "vertexshader") => {
                self.plain_object(ObjectKind::from_text(word)?)
            }
            _ => return None,
        };
        Some(Symbol::Type(self.arena.alloc(Declared::plain(ty))))
    }

    /// The structure whose members `name` may be among: that of the current method, unless a local has that name.
    #[inline]
    pub(super) fn enclosing_structure(&self, name: Name) -> Option<&'a Struct<'a>> {
        self.body?.owner.filter(|_| self.local(name).is_none())
    }

    /// The structure in which to look for a member of `owner`, and the member. `Base::f` is looked for in the base.
    pub(super) fn member_scope(&mut self, owner: &'a Struct<'a>, name: Name) -> (&'a Struct<'a>, Name) {
        self.split_member(name).filter(|(base, _)| owner.is_a(base)).unwrap_or((owner, name))
    }

    /// The structure and the member that a name such as `S::f` stands for.
    pub(super) fn split_member(&mut self, name: Name) -> Option<(&'a Struct<'a>, Name)> {
        let (owner, member) = split_scope(self.text(name))?;
        let owner = self.names.intern(owner);
        let member = self.names.intern(member);
        match self.lookup(owner)? {
            Symbol::Type(Declared { ty: Type::Struct(owner), .. }) => Some((owner, member)),
            _ => None,
        }
    }
}
