//! Structures, classes and interfaces. Fields come first, then the methods' signatures, then their bodies, so that a
//! method sees every member.

use std::cell::Cell;

use bumpalo::collections::Vec as ArenaVec;
use rustc_hash::FxHashSet;

use super::scope::Symbol;
use super::type_name::Declared;
use super::variable::forbid;
use super::{Checker, messages};
use crate::diagnostics::Result;
use crate::layout::lay_out;
use crate::limits;
use crate::names::Name;
use crate::syntax::{Declaration, Item, Modifiers, StructKind, Word};
use crate::types::{Field, Struct, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn structure(
        &mut self,
        kind: StructKind,
        word: Word,
        bases: &[Word],
        members: &'a [Item<'a>],
    ) -> Result<&'a Struct<'a>> {
        let is_named = word.name != Name::EMPTY;
        let own_name = if is_named { word.name } else { self.names.intern("<unnamed>") };
        let word = Word { name: self.qualify(own_name), ..word };
        let name = self.text(word.name);
        let (base, interfaces) = self.bases(bases)?;

        if let Some(first) = bases.first().filter(|_| kind == StructKind::Interface) {
            return Err(messages::derived_interface(first.at));
        }
        let mut fields = self.within(name, |this| this.fields(kind, base, members));
        let components: u64 = fields.iter().map(|field| u64::from(field.ty.components().max(1))).sum();
        if components > limits::COMPONENTS || fields.iter().any(|field| field.ty.depth() >= limits::TYPE_NESTING) {
            return Err(messages::type_too_large(word.at));
        }
        let summary = lay_out(kind, &mut fields);
        let fields = fields.into_bump_slice();
        let structure =
            &*self.arena.alloc(Struct { name, kind, base, interfaces, fields, methods: Cell::new(&[]), summary });
        self.program.structures.push(structure);
        if is_named {
            self.declare(word, Symbol::Type(self.arena.alloc(Declared::plain(Type::Struct(structure)))))?;
        }
        self.within(name, |this| this.methods(structure, members));
        check_implemented(structure, word)?;
        Ok(structure)
    }

    fn bases(&mut self, bases: &[Word]) -> Result<(Option<&'a Struct<'a>>, &'a [&'a Struct<'a>])> {
        let mut base = None;
        let mut interfaces = Vec::new();
        for word in bases {
            match self.lookup(word.name) {
                Some(Symbol::Type(&Declared { ty: Type::Struct(parent), .. })) => {
                    if parent.kind == StructKind::Interface {
                        interfaces.push(parent);
                    } else if base.replace(parent).is_some() {
                        return Err(messages::two_bases(word.at));
                    } else if parent.lineage().count() >= limits::TYPE_NESTING.into() {
                        return Err(messages::type_too_large(word.at));
                    }
                }
                Some(Symbol::Type(_)) => return Err(messages::base_not_struct(word.at)),
                _ => return Err(messages::unknown_type(word.at, self.text(word.name))),
            }
        }
        Ok((base, self.arena.alloc_slice_copy(&interfaces)))
    }

    /// Those of the base, and then its own. They have no offsets yet.
    fn fields(
        &mut self,
        kind: StructKind,
        base: Option<&Struct<'a>>,
        members: &'a [Item<'a>],
    ) -> ArenaVec<'a, Field<'a>> {
        let mut fields = ArenaVec::with_capacity_in(members.len(), self.arena);
        fields.extend_from_slice(base.map_or(&[], |base| base.fields));
        let mut taken = FxHashSet::with_capacity_and_hasher(members.len(), Default::default());
        for member in members {
            if let Item::Declaration(declaration) = member {
                let result = self.member_declaration(kind, declaration, &mut fields, &mut taken);
                self.report(result);
            }
        }
        fields
    }

    fn member_declaration(
        &mut self,
        kind: StructKind,
        syntax: &'a Declaration<'a>,
        fields: &mut ArenaVec<'a, Field<'a>>,
        taken: &mut FxHashSet<Name>,
    ) -> Result<()> {
        if syntax.is_typedef || syntax.ty.modifiers.contains(Modifiers::STATIC) {
            return self.declaration(syntax);
        }
        let Declared { ty, modifiers, alias, .. } = self.type_name(syntax.ty)?;
        for declarator in syntax.declarators {
            let Word { name, at } = declarator.name;
            let text = self.text(name);
            let storage =
                Modifiers::CONST | Modifiers::UNIFORM | Modifiers::EXTERN | Modifiers::GROUPSHARED | Modifiers::INOUT;
            forbid(at, text, "a field", syntax.ty.modifiers & (storage | Modifiers::PRIMITIVE))?;
            self.check_modifiers(at, ty, modifiers)?;
            if kind == StructKind::Interface {
                return Err(messages::data_in_interface(at, text));
            } else if declarator.initializer.is_some() {
                return Err(messages::default_not_allowed(at, text));
            } else if ty.interface().is_some() {
                return Err(messages::interface_as_field(at, text));
            } else if ty == Type::Void {
                return Err(messages::void_variable(at, text));
            } else if !taken.insert(name) {
                return Err(messages::redefined(at, text));
            }
            let ty = self.sized_type(self.stored_type(ty), declarator)?;
            let semantic = self.labels(declarator.labels, None)?.semantic;
            fields.push(Field {
                name,
                text,
                ty,
                alias,
                modifiers,
                semantic,
                component: 0,
                offsets: Default::default(),
            });
        }
        Ok(())
    }

    fn methods(&mut self, owner: &'a Struct<'a>, members: &'a [Item<'a>]) {
        let mut declared = Vec::new();
        for member in members {
            if let Item::Function(syntax) = *member {
                let method = self.declare_method(owner, syntax.name.name, syntax);
                declared.extend(self.report(method).map(|method| (method, syntax)));
            }
        }
        for (method, syntax) in declared {
            let result = self.define(method, Some(owner), syntax);
            self.report(result);
        }
    }
}

fn check_implemented<'a>(class: &'a Struct<'a>, word: Word) -> Result<()> {
    let mut wanted = class.interfaces.iter().flat_map(|interface| interface.methods.get());
    match wanted.find(|method| class.implementation(method).is_none()) {
        Some(missing) => Err(messages::not_implemented(word.at, class.name, missing.text)),
        None => Ok(()),
    }
}
