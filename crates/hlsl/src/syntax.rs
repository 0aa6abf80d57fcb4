//! The syntax tree: what the source says, before any name or type is resolved. It lives in the compile's arena.

use std::cmp::Ordering;

use crate::diagnostics::At;
use crate::names::Name;
use crate::objects::ObjectKind;
use crate::token::{Kind, Sign};
use crate::types::{Majority, Scalar};

/// A name, and where it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Word {
    pub name: Name,
    pub at: At,
}

/// What a file, namespace, buffer or structure holds.
#[derive(Clone, Copy)]
pub(crate) enum Item<'a> {
    Declaration(&'a Declaration<'a>),
    Function(&'a Function<'a>),
    Buffer(&'a Buffer<'a>),
    Namespace(Word, &'a [Item<'a>]),
    Technique(&'a Technique<'a>),
    /// An `fxgroup`.
    Group(&'a Group<'a, Technique<'a>>),
}

/// A type and the variables, fields or type names that are declared with it.
#[derive(Clone, Copy)]
pub(crate) struct Declaration<'a> {
    pub is_typedef: bool,
    pub ty: &'a TypeName<'a>,
    pub declarators: &'a [Declarator<'a>],
}

/// One name of a declaration, with all that follows it.
#[derive(Clone, Copy)]
pub(crate) struct Declarator<'a> {
    pub name: Word,
    /// Outermost first; `None` for `[]`.
    pub dimensions: &'a [Option<&'a Expr<'a>>],
    pub labels: &'a [Label<'a>],
    pub annotations: &'a [Declaration<'a>],
    pub initializer: Option<&'a Expr<'a>>,
    /// One block, or one for each element.
    pub state_blocks: &'a [&'a [State<'a>]],
}

/// What may follow a name and a colon.
#[derive(Clone, Copy)]
pub(crate) enum Label<'a> {
    Semantic(Word),
    /// `register(profile, slot[offset], space)`.
    Register {
        profile: Option<Word>,
        slot: Word,
        offset: Option<&'a Expr<'a>>,
        space: Option<Word>,
    },
    /// `packoffset(row.lane)`.
    PackOffset {
        row: Word,
        lane: Option<Word>,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct TypeName<'a> {
    pub at: At,
    pub modifiers: Modifiers,
    /// What `#pragma pack_matrix` says at this point.
    pub default_majority: Majority,
    pub kind: TypeKind<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum TypeKind<'a> {
    Void,
    Named(Name),
    /// `vector<T, N>`, or `vector` alone.
    Vector(Option<(&'a TypeName<'a>, &'a Expr<'a>)>),
    /// `matrix<T, R, C>`, or `matrix` alone.
    Matrix(Option<(&'a TypeName<'a>, [&'a Expr<'a>; 2])>),
    Object {
        kind: ObjectKind,
        element: Option<&'a TypeName<'a>>,
        count: Option<&'a Expr<'a>>,
    },
    /// `struct S`, with no body.
    StructNamed(Name),
    Struct {
        kind: StructKind,
        name: Word,
        bases: &'a [Word],
        members: &'a [Item<'a>],
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StructKind {
    Struct,
    Class,
    Interface,
}

bitflags::bitflags! {
    /// The words before a type.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Modifiers: u32 {
        const CONST = 1;
        const STATIC = 1 << 1;
        const UNIFORM = 1 << 2;
        const EXTERN = 1 << 3;
        const VOLATILE = 1 << 4;
        const SHARED = 1 << 5;
        const GROUPSHARED = 1 << 6;
        const INLINE = 1 << 7;
        const EXPORT = 1 << 8;
        const PRECISE = 1 << 9;
        const IN = 1 << 10;
        const OUT = 1 << 11;
        const ROW_MAJOR = 1 << 12;
        const COLUMN_MAJOR = 1 << 13;
        const SNORM = 1 << 14;
        const UNORM = 1 << 15;
        const UNSIGNED = 1 << 16;
        const GLOBALLYCOHERENT = 1 << 17;
        const LINEAR = 1 << 18;
        const NOINTERPOLATION = 1 << 19;
        const NOPERSPECTIVE = 1 << 20;
        const CENTROID = 1 << 21;
        const SAMPLE = 1 << 22;
        const POINT = 1 << 23;
        const LINE = 1 << 24;
        const TRIANGLE = 1 << 25;
        const LINEADJ = 1 << 26;
        const TRIANGLEADJ = 1 << 27;
        /// It says what is so anyway.
        const CENTER = 1 << 28;
    }
}

impl Modifiers {
    pub(crate) const INOUT: Self = Self::IN.union(Self::OUT);
    pub(crate) const PRIMITIVE: Self =
        Self::POINT.union(Self::LINE).union(Self::TRIANGLE).union(Self::LINEADJ).union(Self::TRIANGLEADJ);
    pub(crate) const INTERPOLATION: Self =
        Self::LINEAR.union(Self::NOINTERPOLATION).union(Self::NOPERSPECTIVE).union(Self::CENTROID).union(Self::SAMPLE);

    /// The first of them, as the source spells it.
    pub(crate) fn spelling(self) -> String {
        self.iter_names().next().map(|(name, _)| name.to_lowercase()).unwrap_or_default()
    }
}

pub(crate) struct Function<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub result: &'a TypeName<'a>,
    pub name: Word,
    pub parameters: &'a [Parameter<'a>],
    pub labels: &'a [Label<'a>],
    pub body: Option<&'a [Statement<'a>]>,
    /// Its last token.
    pub end: At,
}

#[derive(Clone, Copy)]
pub(crate) struct Parameter<'a> {
    pub ty: &'a TypeName<'a>,
    pub declarator: Declarator<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct Attribute<'a> {
    pub name: Word,
    pub arguments: &'a [&'a Expr<'a>],
}

/// A `cbuffer` or `tbuffer`.
pub(crate) struct Buffer<'a> {
    /// `shared` or `single`, which matter only to effects.
    pub sharing: Option<Name>,
    pub is_texture: bool,
    pub name: Word,
    pub labels: &'a [Label<'a>],
    pub annotations: &'a [Declaration<'a>],
    pub items: &'a [Item<'a>],
}

/// A named and annotated list in an effect: of techniques, passes or states.
#[derive(Clone, Copy)]
pub(crate) struct Group<'a, T> {
    /// The keyword that opens it, which tells `technique` from `technique10` and `technique11`.
    pub keyword: Word,
    pub name: Option<Word>,
    pub annotations: &'a [Declaration<'a>],
    pub members: &'a [T],
}

pub(crate) type Technique<'a> = Group<'a, Pass<'a>>;
pub(crate) type Pass<'a> = Group<'a, State<'a>>;

#[derive(Clone, Copy)]
pub(crate) enum State<'a> {
    /// `name[index] = value;`
    Assign { name: Word, index: Option<u32>, value: &'a Expr<'a> },
    /// `SetBlendState(…);` and its like.
    Call { name: Word, arguments: &'a [&'a Expr<'a>] },
}

#[derive(Clone, Copy)]
pub(crate) struct Statement<'a> {
    pub at: At,
    pub attributes: &'a [Attribute<'a>],
    pub kind: StatementKind<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum StatementKind<'a> {
    Expr(&'a Expr<'a>),
    Declaration(&'a Declaration<'a>),
    Block(&'a [Statement<'a>]),
    If { condition: &'a Expr<'a>, then: &'a Statement<'a>, otherwise: Option<&'a Statement<'a>> },
    Loop(&'a Loop<'a>),
    Switch(&'a Expr<'a>, &'a [Case<'a>]),
    Break,
    Continue,
    Discard,
    Return(Option<&'a Expr<'a>>),
}

/// `for`, `while` or `do`.
pub(crate) struct Loop<'a> {
    pub start: Option<Statement<'a>>,
    pub condition: Option<&'a Expr<'a>>,
    pub step: Option<&'a Expr<'a>>,
    pub body: Statement<'a>,
    pub tests_first: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub at: At,
    /// `None` for `default`.
    pub value: Option<&'a Expr<'a>>,
    pub body: &'a [Statement<'a>],
}

pub(crate) struct Expr<'a> {
    pub at: At,
    pub kind: ExprKind<'a>,
}

pub(crate) enum ExprKind<'a> {
    /// Booleans too.
    Integer(i64, Scalar),
    Float(f64, Scalar),
    String(&'a str),
    Null,
    Name(Name),
    Unary(UnaryOp, &'a Expr<'a>),
    /// `++` or `--`.
    Step {
        op: BinaryOp,
        target: &'a Expr<'a>,
        is_postfix: bool,
    },
    Binary(BinaryOp, &'a Expr<'a>, &'a Expr<'a>),
    Assign(Option<BinaryOp>, &'a Expr<'a>, &'a Expr<'a>),
    Conditional([&'a Expr<'a>; 3]),
    Comma(&'a [&'a Expr<'a>]),
    Cast {
        ty: &'a TypeName<'a>,
        dimensions: &'a [Option<&'a Expr<'a>>],
        value: &'a Expr<'a>,
    },
    Construct(&'a TypeName<'a>, &'a [&'a Expr<'a>]),
    Call(Name, &'a [&'a Expr<'a>]),
    Method(&'a Expr<'a>, Name, &'a [&'a Expr<'a>]),
    Member(&'a Expr<'a>, Name),
    Index(&'a Expr<'a>, &'a Expr<'a>),
    /// `{ a, b }`, as an initialiser.
    List(&'a [&'a Expr<'a>]),
    /// `compile ps_2_0 f(…)` or `CompileShader(ps_4_0, f(…))`.
    Compile {
        profile: Word,
        function: Word,
        arguments: &'a [&'a Expr<'a>],
    },
    /// `asm { … }`: the tokens between the braces.
    Asm(std::ops::Range<At>),
    /// `sampler_state { … }` or `stateblock_state { … }`.
    States(&'a [State<'a>]),
}

impl Expr<'_> {
    /// The values in an initialiser's nested braces, which mean nothing. Any other expression is its own only leaf.
    pub(crate) fn leaves(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Self { kind: ExprKind::List(items), .. } => pending.extend(items.iter().rev()),
                    leaf => return Some(leaf),
                }
            }
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Plus,
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

impl BinaryOp {
    #[inline]
    pub(crate) fn of(token: Kind) -> Option<Self> {
        let Kind::Sign(sign) = token else { return None };
        Some(match sign {
            Sign::Star => Self::Multiply,
            Sign::Slash => Self::Divide,
            Sign::Percent => Self::Remainder,
            Sign::Plus => Self::Add,
            Sign::Minus => Self::Subtract,
            Sign::ShiftLeft => Self::ShiftLeft,
            Sign::ShiftRight => Self::ShiftRight,
            Sign::Less => Self::Less,
            Sign::Greater => Self::Greater,
            Sign::LessEqual => Self::LessEqual,
            Sign::GreaterEqual => Self::GreaterEqual,
            Sign::EqualEqual => Self::Equal,
            Sign::NotEqual => Self::NotEqual,
            Sign::And => Self::BitAnd,
            Sign::Caret => Self::BitXor,
            Sign::Or => Self::BitOr,
            Sign::AndAnd => Self::And,
            Sign::OrOr => Self::Or,
            _ => return None,
        })
    }

    /// The operation of `+=` and its like.
    #[inline]
    pub(crate) fn of_assignment(token: Kind) -> Option<Self> {
        let Kind::Sign(sign) = token else { return None };
        Some(match sign {
            Sign::StarEqual => Self::Multiply,
            Sign::SlashEqual => Self::Divide,
            Sign::PercentEqual => Self::Remainder,
            Sign::PlusEqual => Self::Add,
            Sign::MinusEqual => Self::Subtract,
            Sign::ShiftLeftEqual => Self::ShiftLeft,
            Sign::ShiftRightEqual => Self::ShiftRight,
            Sign::AndEqual => Self::BitAnd,
            Sign::CaretEqual => Self::BitXor,
            Sign::OrEqual => Self::BitOr,
            _ => return None,
        })
    }

    /// Higher binds tighter; the lowest is 1.
    pub(crate) fn precedence(self) -> u8 {
        match self {
            Self::Multiply | Self::Divide | Self::Remainder => 10,
            Self::Add | Self::Subtract => 9,
            Self::ShiftLeft | Self::ShiftRight => 8,
            Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual => 7,
            Self::Equal | Self::NotEqual => 6,
            Self::BitAnd => 5,
            Self::BitXor => 4,
            Self::BitOr => 3,
            Self::And => 2,
            Self::Or => 1,
        }
    }

    pub(crate) fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }

    pub(crate) fn is_ordering(self) -> bool {
        matches!(self, Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual)
    }

    pub(crate) fn is_comparison(self) -> bool {
        self.is_equality() || self.is_ordering()
    }

    pub(crate) fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    pub(crate) fn needs_integers(self) -> bool {
        self.is_shift() || matches!(self, Self::BitAnd | Self::BitXor | Self::BitOr)
    }

    /// Whether a comparison holds for operands in this order; `None` if one is NaN.
    pub(crate) fn holds(self, order: Option<Ordering>) -> bool {
        order.map_or(self == Self::NotEqual, |order| match self {
            Self::Less => order.is_lt(),
            Self::Greater => order.is_gt(),
            Self::LessEqual => order.is_le(),
            Self::GreaterEqual => order.is_ge(),
            Self::Equal => order.is_eq(),
            _ => order.is_ne(),
        })
    }
}
