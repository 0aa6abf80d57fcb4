//! The syntax tree to a [`Program`]: names are resolved, types worked out and conversions written down, once for each
//! function. A statement or declaration that fails is reported and left out; what it declared stays known, so that
//! one fault gives one message.
//!
//! | Subject | Files |
//! |---|---|
//! | Names and types | `scope`, `type_name`, `structure`, `convert` |
//! | Declarations | `variable`, `initializer`, `labels`, `function` |
//! | Code | `statement`, `expression`, `member`, `operator`, `constant` |
//! | Calls | `call`, `intrinsic`, `method` |
//! | Effects | `effect`, `resolve` |

mod call;
mod constant;
mod convert;
mod effect;
mod expression;
mod function;
mod initializer;
mod intrinsic;
mod labels;
mod member;
pub(crate) mod messages;
mod method;
mod operator;
mod resolve;
mod scope;
mod statement;
mod structure;
mod type_name;
mod variable;

use bumpalo::Bump;
use dxshade_base::d3d::RegisterClass;

use self::scope::Scopes;
use crate::diagnostics::{At, Log, Result};
use crate::names::{Name, Names};
use crate::objects::{Object, ObjectKind};
use crate::preprocess::{Pragma, Preprocessed};
use crate::program::{Buffer, Expr, ExprKind, Function, Program, Statement, Usage, Variable};
use crate::syntax::{self, Item};
use crate::types::{Struct, Type};
use crate::{Profile, Settings};

/// What a list starts with, so that it seldom grows.
const ROOM: usize = 32;

pub(crate) struct Checker<'a, 'c> {
    arena: &'a Bump,
    names: &'c mut Names<'a>,
    settings: &'c Settings,
    log: &'c mut Log,
    program: Program<'a>,
    scopes: Scopes<'a>,
    /// The namespaces and structures around this point, each with those around it.
    namespaces: Vec<&'a str>,
    buffer: Option<&'a Buffer<'a>>,
    body: Option<Body<'a>>,
    /// Inside the value of an effect's state, where an unknown name is an enumerant.
    in_state: bool,
    /// Those of the state whose value is being compiled.
    enumerants: dxshade_effect::states::Enumerants,
    /// The statements of the open blocks.
    statements: Vec<Statement<'a>>,
    /// The operators and right operands of the chains that are being checked.
    spine: Vec<(At, syntax::BinaryOp, &'a syntax::Expr<'a>)>,
    /// Logs from which each [`Usage`] is cut.
    statics_used: Vec<&'a Variable<'a>>,
    written: Vec<&'a Variable<'a>>,
    calls: Vec<&'a Function<'a>>,
    /// The steps that working out constants has taken.
    work: usize,
}

/// The function whose statements are being checked.
#[derive(Clone, Copy)]
struct Body<'a> {
    function: &'a Function<'a>,
    owner: Option<&'a Struct<'a>>,
    this: Option<&'a Variable<'a>>,
    /// What a `break` would leave.
    innermost: Option<statement::Breakable>,
    in_loop: bool,
}

pub(crate) type Checked<'a> = Result<&'a Expr<'a>>;

pub(crate) fn check<'a>(
    items: &'a [Item<'a>],
    source: &mut Preprocessed<'a>,
    settings: &Settings,
    log: &mut Log,
) -> Program<'a> {
    let mut program = Checker::of(items, &mut source.names, settings, log).program;
    for &(at, pragma) in &source.pragmas {
        let Pragma::Def { profile, register, .. } = pragma else { continue };
        if !settings.profile.is_direct3d9() && !settings.backwards_compatible {
            log.error(messages::defined_constant(at));
        } else if Profile::from_name(profile) == Some(settings.profile) {
            let number = register.strip_prefix(['c', 'C']).and_then(|digits| digits.parse::<u16>().ok());
            program.defined_constants.extend(number.map(u32::from));
        }
    }
    program
}

impl<'a, 'c> Checker<'a, 'c> {
    /// A checker that has been through these items.
    pub(crate) fn of(
        items: &'a [Item<'a>],
        names: &'c mut Names<'a>,
        settings: &'c Settings,
        log: &'c mut Log,
    ) -> Self {
        let mut checker = Checker {
            arena: names.arena,
            scopes: Scopes::new(names),
            names,
            settings,
            log,
            program: Program {
                globals: Vec::with_capacity(ROOM),
                functions: Vec::with_capacity(ROOM),
                ..Program::default()
            },
            namespaces: Vec::new(),
            buffer: None,
            body: None,
            in_state: false,
            enumerants: &[],
            statements: Vec::with_capacity(ROOM),
            spine: Vec::with_capacity(ROOM),
            statics_used: Vec::with_capacity(ROOM),
            written: Vec::with_capacity(ROOM),
            calls: Vec::with_capacity(ROOM),
            work: 0,
        };
        checker.items(items);
        checker
    }

    fn items(&mut self, items: &'a [Item<'a>]) {
        for item in items {
            let result = match *item {
                Item::Declaration(declaration) => self.declaration(declaration),
                Item::Function(function) => self.function(function),
                Item::Buffer(buffer) => self.buffer(buffer),
                Item::Namespace(name, items) => {
                    let name = self.qualified_text(name.name);
                    self.within(name, |this| this.items(items));
                    Ok(())
                }
                Item::Technique(technique) => self.technique(technique),
                Item::Group(group) => self.group(group, Self::technique),
            };
            self.report(result);
        }
    }

    fn buffer(&mut self, syntax: &'a syntax::Buffer<'a>) -> Result<()> {
        let labels = self.labels(syntax.labels, None)?;
        let class = if syntax.is_texture { RegisterClass::Srv } else { RegisterClass::Cbv };
        self.check_binding(syntax.name.at, labels, class)?;
        let reservations = labels.reservations;
        self.annotations(syntax.annotations)?;
        let name = self.qualified_text(syntax.name.name);
        let at = syntax.name.at;
        let buffer = &*self.arena.alloc(Buffer { name, at, is_texture: syntax.is_texture, reservations });
        self.program.buffers.push(buffer);
        let outer = self.buffer.replace(buffer);
        let first = self.program.globals.len();
        self.items(syntax.items);
        self.buffer = outer;
        self.check_placement(buffer, first)
    }

    /// Logs a fault, so that checking can go on.
    fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|fault| self.log.error(fault)).ok()
    }

    fn text(&self, name: Name) -> &'a str {
        self.names.text(name)
    }

    #[inline]
    fn node(&self, at: At, ty: impl Into<Type<'a>>, kind: ExprKind<'a>) -> &'a Expr<'a> {
        self.arena.alloc(Expr { ty: ty.into(), at, kind })
    }

    /// The type of an object that takes no template argument.
    fn plain_object(&self, kind: ObjectKind) -> Type<'a> {
        Type::Object(self.arena.alloc(Object { kind, element: Type::Void, samples: 0 }))
    }

    /// Maps a list into the arena.
    #[inline]
    fn map<T, U>(&mut self, items: &[T], mut each: impl FnMut(&mut Self, &T) -> Result<U>) -> Result<&'a [U]> {
        let arena = self.arena;
        Ok(arena.alloc_slice_try_fill_with(items.len(), |index| each(self, &items[index]))?)
    }

    /// Checks some code, and tells what it uses.
    fn recording<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, Usage<'a>) {
        let statics = self.statics_used.len();
        let written = self.written.len();
        let calls = self.calls.len();
        let result = check(self);
        let usage = Usage {
            statics: self.arena.alloc_slice_copy(&self.statics_used[statics..]),
            written: self.arena.alloc_slice_copy(&self.written[written..]),
            calls: self.arena.alloc_slice_copy(&self.calls[calls..]),
        };
        (result, usage)
    }
}
