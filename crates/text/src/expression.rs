//! Text, and how it is put together.
//!
//! Everything is first written to the end of one scratch buffer, where it stays. An [`Expr`] is a stretch of that
//! buffer, with what its user must know: whether to put it in parentheses, and how far it may be moved. A [`Piece`] is
//! anything that can be written, and a tuple of pieces is one too.
//!
//! Integers have no sign in the IR. They are unsigned here, where overflow is defined in both languages; a result
//! that comes out signed stays so until a user wants it otherwise.

use std::ops::Range;

use dxshade_ir::{Scalar, Type, Value};

use self::Sign::{Signed, Unsigned};
use crate::buffer::Word;
use crate::dialect::Dialect;
use crate::printer::Printer;

/// How tightly the outermost operator of an expression binds, tightest first. All bitwise and logical operators are
/// one level, as few readers know their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Postfix,
    Unary,
    Product,
    Sum,
    Comparison,
    Bitwise,
    Choice,
}

/// Which of its two types an integer is written as. For any other scalar it makes no difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Unsigned,
    Signed,
}

impl Sign {
    #[inline(always)]
    pub(crate) fn signed_if(is_signed: bool) -> Self {
        if is_signed { Signed } else { Unsigned }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u8 {
        /// Some part of it reads memory that changes, or depends on the threads around it.
        const VOLATILE = 1;
        /// Some part of it may not be fused or reordered.
        const PRECISE = 2;
        /// It is more than a name or a part of one, and so is not to be written twice.
        const COMPUTED = 4;
        const SIGNED = 8;
        /// It is a row of a constant buffer whose lanes have names of their own.
        const SPLIT = 16;
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expr {
    start: u32,
    end: u32,
    /// A bit for each variable of a loop that it reads. Variables may share a bit.
    pub(crate) loop_variables: u32,
    pub(crate) ty: Type,
    pub(crate) level: Level,
    pub(crate) traits: Traits,
}

impl Expr {
    pub(crate) const NONE: Self =
        Self { start: 0, end: 0, loop_variables: 0, ty: Type::VOID, level: Level::Postfix, traits: Traits::empty() };

    #[inline(always)]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline(always)]
    pub(crate) fn is_none(self) -> bool {
        self.start == self.end
    }

    #[inline(always)]
    pub(crate) fn sign(self) -> Sign {
        Sign::signed_if(self.traits.contains(Traits::SIGNED))
    }

    /// The same text, known to have this type. Like the next two, it converts nothing.
    #[inline(always)]
    pub(crate) fn of(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    #[inline(always)]
    pub(crate) fn at(self, level: Level) -> Self {
        Self { level, ..self }
    }

    #[inline(always)]
    pub(crate) fn with_sign(mut self, sign: Sign) -> Self {
        self.traits.set(Traits::SIGNED, sign == Signed);
        self
    }
}

impl Default for Expr {
    fn default() -> Self {
        Self::NONE
    }
}

impl<D: Dialect> Printer<'_, D> {
    /// A name, or a part of what one names.
    #[inline(always)]
    pub(crate) fn text(&mut self, piece: impl Piece) -> Expr {
        self.begin();
        piece.write(self);
        self.end()
    }

    /// Anything else.
    #[inline(always)]
    pub(crate) fn computed(&mut self, piece: impl Piece) -> Expr {
        let mut expr = self.text(piece);
        expr.traits |= Traits::COMPUTED;
        expr
    }

    /// Starts an expression that is then written by [`put`](Self::put). Nothing else may be made until its `end`.
    #[inline(always)]
    pub(crate) fn begin(&mut self) {
        self.open = Expr { start: self.scratch.len() as u32, ..Expr::NONE };
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, piece: impl Piece) {
        piece.write(self);
    }

    #[inline(always)]
    pub(crate) fn end(&mut self) -> Expr {
        Expr { end: self.scratch.len() as u32, traits: self.open.traits - Traits::SIGNED - Traits::SPLIT, ..self.open }
    }

    /// The text of a value, signed or not as it came.
    #[inline(always)]
    pub(crate) fn expr(&mut self, value: Value) -> Expr {
        match self.exprs[value] {
            unwritten if unwritten.is_none() => self.constant(value),
            expr => expr,
        }
    }

    /// Writes an expression with the sign that is wanted, for a place that takes operators of `level` or tighter.
    #[inline(always)]
    fn put_fitted(&mut self, expr: Expr, sign: Sign, level: Level) {
        if expr.level <= level && (expr.sign() == sign || !expr.ty.scalar.is_int()) {
            self.put(expr);
        } else {
            self.put_wrapped(expr, sign);
        }
    }

    #[inline(never)]
    fn put_wrapped(&mut self, expr: Expr, sign: Sign) {
        if expr.sign() != sign && expr.ty.scalar.is_int() {
            self.put(TypeName(expr.ty, sign));
        }
        self.put(("(", expr, ")"));
    }

    /// Some lanes of an expression, from `first` on.
    pub(crate) fn lanes(&mut self, expr: Expr, first: u8, count: u8) -> Expr {
        if count >= expr.ty.lanes {
            return expr;
        }
        let swizzle = Lanes([first, first + 1, first + 2, first + 3], count);
        self.text((Tight(expr), swizzle)).of(expr.ty.scalar.times(count)).with_sign(expr.sign())
    }
}

pub(crate) trait Piece: Copy {
    fn write<D: Dialect>(self, printer: &mut Printer<'_, D>);
}

/// A value with a chosen sign, for a place that takes operators of this level or tighter.
#[derive(Clone, Copy)]
pub(crate) struct Operand(pub(crate) Value, pub(crate) Sign, pub(crate) Level);

/// A value as a signed integer. A plain [`Value`] is written unsigned.
#[derive(Clone, Copy)]
pub(crate) struct Int(pub(crate) Value);

/// An expression that is made signed, or unsigned. A plain [`Expr`] is written as it is.
#[derive(Clone, Copy)]
pub(crate) struct WithSign(pub(crate) Expr, pub(crate) Sign);

/// An expression before a `.` or beside any operator.
#[derive(Clone, Copy)]
pub(crate) struct Tight(pub(crate) Expr);

/// A type with a sign. A plain [`Type`] is unsigned.
#[derive(Clone, Copy)]
pub(crate) struct TypeName(pub(crate) Type, pub(crate) Sign);

/// A swizzle of so many lanes, with its dot.
#[derive(Clone, Copy)]
pub(crate) struct Lanes(pub(crate) [u8; 4], pub(crate) u8);

/// A value in brackets, where either sign will do.
#[derive(Clone, Copy)]
pub(crate) struct Subscript(pub(crate) Value);

/// Implements [`Piece`] for each type, by rows of `Type => |pattern, printer| body;`.
macro_rules! pieces {
    ($($(#[$attribute:meta])* $type:ty => |$piece:pat_param, $printer:ident| $body:expr;)*) => {$(
        impl Piece for $type {
            $(#[$attribute])*
            fn write<D: Dialect>(self, $printer: &mut Printer<'_, D>) {
                let $piece = self;
                $body
            }
        }
    )*};
}
pub(crate) use pieces;

pieces! {
    #[inline(always)]
    &str => |text, printer| printer.scratch.push(text.as_bytes());
    #[inline(always)]
    &Word => |word, printer| printer.scratch.push_part(&word.bytes, word.length.into());
    #[inline(always)]
    u32 => |number, printer| printer.scratch.push_number(number);
    #[inline(always)]
    Expr => |expr, printer| {
        printer.open.traits |= expr.traits;
        printer.open.loop_variables |= expr.loop_variables;
        printer.scratch.repeat(expr.range())
    };
    #[inline(always)]
    Value => |value, printer| printer.put(Operand(value, Unsigned, Level::Choice));
    #[inline(always)]
    Int => |Int(value), printer| printer.put(Operand(value, Signed, Level::Choice));
    Operand => |Operand(value, sign, level), printer| match printer.exprs[value] {
        unwritten if unwritten.is_none() => printer.put_constant(value, sign, level),
        expr => printer.put_fitted(expr, sign, level),
    };
    WithSign => |WithSign(expr, sign), printer| printer.put_fitted(expr, sign, Level::Choice);
    #[inline]
    Tight => |Tight(expr), printer| printer.put_fitted(expr, expr.sign(), Level::Postfix);
    #[inline(always)]
    Type => |ty, printer| printer.put(TypeName(ty, Unsigned));
    #[inline]
    TypeName => |TypeName(ty, sign), printer| printer.put(&D::SYNTAX.types[sign as usize][ty.index()]);
    #[inline]
    Lanes => |Lanes(lanes, count), printer| {
        let [x, y, z, w] = lanes.map(|lane| b"xyzw"[usize::from(lane & 3)]);
        printer.scratch.push_part(&[b'.', x, y, z, w], 1 + usize::from(count))
    };
    Subscript => |Subscript(index), printer| match printer.module.as_u32(index) {
        // Nothing is so long, and GLSL refuses a constant that it takes for negative.
        Some(constant) => printer.put(("[", constant.min(0x0fff_ffff), "]")),
        None => printer.put(("[", Operand(index, printer.exprs[index].sign(), Level::Choice), "]")),
    };
}

impl<P: Piece> Piece for Option<P> {
    #[inline(always)]
    fn write<D: Dialect>(self, printer: &mut Printer<'_, D>) {
        if let Some(piece) = self {
            piece.write(printer);
        }
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Piece, $($rest: Piece),*> Piece for ($first, $($rest),*) {
            #[inline(always)]
            #[allow(non_snake_case, reason = "each piece is named after its type")]
            fn write<D: Dialect>(self, printer: &mut Printer<'_, D>) {
                let ($first, $($rest),*) = self;
                $first.write(printer);
                $($rest.write(printer);)*
            }
        }
        tuples!($($rest)*);
    };
}
tuples!(P0 P1 P2 P3 P4 P5 P6 P7 P8 P9 P10 P11);

/// The names of all types, by [`Sign`] and by [`Type::index`].
pub(crate) type TypeNames = [[Word; Type::COUNT]; 2];

/// From rows of a scalar, its sign, its name, and the start of the names of its vectors.
pub(crate) const fn type_names(mut rows: &[(Scalar, Sign, &str, &str)]) -> TypeNames {
    let mut names = [[Word::new("void"); Type::COUNT]; 2];
    while let [(scalar, sign, single, vector), rest @ ..] = rows {
        let mut lanes = 1;
        while lanes <= 4 {
            let mut name = Word::new(if lanes == 1 { single } else { vector });
            if lanes > 1 {
                name.bytes[name.length as usize] = b'0' + lanes;
                name.length += 1;
            }
            let index = scalar.times(lanes).index();
            names[*sign as usize][index] = name;
            if !scalar.is_int() {
                names[Signed as usize][index] = name;
            }
            lanes += 1;
        }
        rows = rest;
    }
    names
}
