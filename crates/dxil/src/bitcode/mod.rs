//! An LLVM 3.7 module in flat arrays, and the reader that fills them.
//!
//! Values of all functions share one numbering, and every list is a [`Span`] of a pool. Once a module is read, each
//! index in it is in range, so its users need not check; whether the types agree is left to them.

mod bits;
mod constants;
mod function;
mod globals;
mod instruction;
mod metadata;
mod stream;
mod types;

use std::ops::{Index, Range};

use dxshade_base::{IndexVec, Result, index_type};

pub(crate) use self::globals::{Attribute, Function, Global};
pub(crate) use self::instruction::{Binary, Cast, Instruction, Modify, Operation, Predicate};
pub(crate) use self::metadata::{Attachment, Metadata, Node};
use self::stream::{Block, Entry, Stream};
pub(crate) use self::types::Type;
use crate::errors;
use crate::program::Program;

index_type!(pub(crate) struct TypeId, "type ");
index_type!(pub(crate) struct ValueId, "value ");
index_type!(pub(crate) struct NodeId, "!");

/// A list in one of the module's pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    #[inline]
    fn since(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// Appends `items` to a pool.
    #[inline]
    fn of<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = pool.len();
        pool.extend(items);
        Self::since(start, pool.len())
    }

    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Value {
    pub(crate) ty: TypeId,
    pub(crate) kind: Kind,
    /// Of a structure, one bit for each of its first members that an instruction extracts.
    pub(crate) extracted: u8,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Undefined,
    /// Zeros, of any type.
    Null,
    /// The bits of an integer, sign-extended, or of a float.
    Number(u64),
    /// Values, in `words`.
    Aggregate(Span),
    /// The bits of each element, in `numbers`.
    Data(Span),
    /// By its index in `expressions`, as the next two are by theirs.
    Expression(u32),
    Global(u32),
    Function(u32),
    /// The result of an instruction.
    Computed,
    Argument,
}

/// How much of a module is read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Detail {
    /// No names. The edges of each phi and the cases of each switch are sorted by block.
    #[default]
    Translation,
    Everything,
}

#[derive(Default)]
pub(crate) struct Module {
    pub(crate) types: IndexVec<TypeId, Type>,
    pub(crate) values: IndexVec<ValueId, Value>,
    pub(crate) globals: Vec<Global>,
    pub(crate) functions: Vec<Function>,
    /// The instructions of each block of each function.
    pub(crate) blocks: Vec<Span>,
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) expressions: Vec<Instruction>,
    pub(crate) nodes: IndexVec<NodeId, Node>,
    /// Each name, with the [`Node::Tuple`] list of its nodes.
    pub(crate) named_nodes: Vec<(Span, Span)>,
    pub(crate) attachments: Vec<Attachment>,
    /// The number and the name of each kind of attachment.
    pub(crate) attachment_kinds: Vec<(u32, Span)>,
    /// The attributes of functions, each with the number of its group.
    pub(crate) attributes: Vec<(u32, Attribute)>,
    /// The groups of each set that a function or a call can name, in `words`.
    pub(crate) attribute_sets: Vec<Span>,
    pub(crate) value_names: Vec<(ValueId, Span)>,
    /// By the index in `blocks`.
    pub(crate) block_names: Vec<(u32, Span)>,
    pub(crate) triple: Span,
    pub(crate) data_layout: Span,
    words: Vec<u32>,
    numbers: Vec<u64>,
    text: Vec<u8>,
    /// How many levels each type has.
    type_depths: Vec<u8>,
    stream: stream::Buffers,
}

impl Module {
    /// Replaces the module with that of a program.
    pub(crate) fn read(&mut self, program: &Program<'_>, detail: Detail) -> Result<()> {
        self.clear();
        let mut buffers = std::mem::take(&mut self.stream);
        let result = Stream::open(program.bitcode, program.origin, &mut buffers).and_then(|(mut stream, block)| {
            let mut reader = Reader { module: self, detail, scope: Scope::default(), bodies: 0, kinds: None };
            reader.module_block(&mut stream, block).map_err(|error| error.at_offset(stream.offset()))
        });
        self.stream = buffers;
        result
    }

    fn clear(&mut self) {
        macro_rules! clear {
            ($($list:ident)*) => { $(self.$list.clear();)* };
        }
        clear!(types values globals functions blocks instructions expressions nodes named_nodes attachments);
        clear!(attachment_kinds attributes attribute_sets value_names block_names words numbers text type_depths);
        (self.triple, self.data_layout) = Default::default();
    }

    #[inline]
    pub(crate) fn words(&self, span: Span) -> &[u32] {
        &self.words[span.range()]
    }

    pub(crate) fn numbers(&self, span: Span) -> &[u64] {
        &self.numbers[span.range()]
    }

    #[inline]
    pub(crate) fn text(&self, span: Span) -> &[u8] {
        &self.text[span.range()]
    }

    #[inline]
    pub(crate) fn type_of(&self, value: ValueId) -> &Type {
        &self.types[self[value].ty]
    }

    /// The bits of a constant number, zero-extended.
    #[inline]
    pub(crate) fn number(&self, value: ValueId) -> Option<u64> {
        match (self[value].kind, *self.type_of(value)) {
            (Kind::Number(bits), Type::Int(width)) => Some(bits & u64::MAX >> (64 - width)),
            (Kind::Number(bits), _) => Some(bits),
            (Kind::Null, Type::Int(_) | Type::Float(_)) => Some(0),
            _ => None,
        }
    }

    /// A member of a constant structure of numbers.
    pub(crate) fn member(&self, value: ValueId, index: usize) -> Option<u64> {
        match self[value].kind {
            Kind::Null => Some(0),
            Kind::Aggregate(members) => self.number(ValueId(*self.words(members).get(index)?)),
            _ => None,
        }
    }

    fn add_text(&mut self, characters: &[u64]) -> Span {
        Span::of(&mut self.text, characters.iter().map(|&character| character as u8))
    }

    #[inline]
    fn add_value(&mut self, ty: TypeId, kind: Kind) -> ValueId {
        self.values.add(Value { ty, kind, extracted: 0 })
    }
}

impl Index<ValueId> for Module {
    type Output = Value;

    #[inline]
    fn index(&self, value: ValueId) -> &Value {
        &self.values[value]
    }
}

/// How the numbers in records become indices. Each function numbers its own values from where the module's end.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// The first number that is a function's own.
    first_local: u32,
    /// How many values the functions before this one have.
    shift: u32,
    /// How many values there must be, for all that has been referred to.
    needed: u64,
}

impl Scope {
    /// The value with this number, which may be defined later.
    #[inline]
    fn value(&mut self, number: u64) -> ValueId {
        let index = if number < self.first_local.into() { number } else { number.saturating_add(self.shift.into()) };
        self.needed = index.saturating_add(1).max(self.needed);
        ValueId(index as u32)
    }

    /// The value that is `distance` before the number `next`.
    #[inline]
    fn relative(&mut self, next: u32, distance: u64) -> ValueId {
        match next.wrapping_sub(distance as u32) {
            later if later >= next => self.value(later.into()),
            number => ValueId(number + if number < self.first_local { 0 } else { self.shift }),
        }
    }
}

struct Reader<'a> {
    module: &'a mut Module,
    detail: Detail,
    scope: Scope,
    /// The first function whose body may still come.
    bodies: usize,
    /// The block that names the kinds of attachment. It is long, and few modules need it.
    kinds: Option<Block>,
}

mod block {
    pub(super) const ATTRIBUTE_SETS: u32 = 9;
    pub(super) const ATTRIBUTE_GROUPS: u32 = 10;
    pub(super) const CONSTANTS: u32 = 11;
    pub(super) const FUNCTION: u32 = 12;
    pub(super) const SYMBOLS: u32 = 14;
    pub(super) const METADATA: u32 = 15;
    pub(super) const ATTACHMENTS: u32 = 16;
    pub(super) const TYPES: u32 = 17;
}

impl Reader<'_> {
    fn module_block(&mut self, stream: &mut Stream<'_>, module: Block) -> Result<()> {
        loop {
            match stream.next(module)? {
                Entry::Record(code) => self.module_record(code, stream.record())?,
                Entry::Block(inner) => {
                    let inner = stream.enter(inner);
                    match inner.id {
                        block::ATTRIBUTE_SETS => self.attribute_sets(stream, inner)?,
                        block::ATTRIBUTE_GROUPS => self.attribute_groups(stream, inner)?,
                        block::TYPES => self.types(stream, inner)?,
                        block::CONSTANTS => self.constants(stream, inner)?,
                        block::METADATA => self.metadata(stream, inner)?,
                        block::FUNCTION => self.function(stream, inner)?,
                        block::SYMBOLS => self.symbols(stream, inner, 0)?,
                        _ => stream.skip(inner),
                    }
                }
                Entry::End => break,
            }
        }
        self.check_values()?;
        self.finish_metadata(stream)
    }

    /// The number that records give the next value.
    #[inline]
    fn next_number(&self) -> u32 {
        self.module.values.len() as u32 - self.scope.shift
    }

    /// Checks that each value that has been referred to is defined by now.
    fn check_values(&self) -> Result<()> {
        if self.scope.needed > self.module.values.len() as u64 {
            return Err(errors::undefined("value", self.scope.needed - 1 - u64::from(self.scope.shift)));
        }
        Ok(())
    }

    #[inline]
    fn ty(&self, number: u64) -> Result<TypeId> {
        if number < self.module.types.len() as u64 {
            Ok(TypeId(number as u32))
        } else {
            Err(errors::undefined("type", number))
        }
    }
}
