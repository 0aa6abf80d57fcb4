//! The checked program: every name resolved, every expression typed, every conversion written out.

use std::cell::Cell;

use dxshade_base::d3d::RegisterClass;

use crate::diagnostics::At;
use crate::intrinsics::Intrinsic;
use crate::methods::{Method, Role};
use crate::names::Name;
use crate::syntax::{BinaryOp, Modifiers, UnaryOp};
use crate::types::{Field, Numeric, Scalar, Struct, Type};

#[derive(Default)]
pub(crate) struct Program<'a> {
    /// Uniforms, resources, statics and groupshared variables, in the order of the source. Local statics too.
    pub globals: Vec<&'a Variable<'a>>,
    pub buffers: Vec<&'a Buffer<'a>>,
    /// Those that are no methods.
    pub functions: Vec<&'a Function<'a>>,
    pub structures: Vec<&'a Struct<'a>>,
    pub shaders: Vec<Compile<'a>>,
    /// The `c` registers that `#pragma def` keeps from the uniforms.
    pub defined_constants: Vec<u32>,
    /// One more than the highest [`Variable::number`].
    pub variable_count: u32,
}

/// A `compile` or `CompileShader`.
pub(crate) struct Compile<'a> {
    /// That of its profile.
    pub at: At,
    pub target: &'a str,
    pub function: &'a Function<'a>,
    /// One for each uniform parameter.
    pub arguments: &'a [&'a Expr<'a>],
}

/// A `cbuffer` or `tbuffer`.
pub(crate) struct Buffer<'a> {
    pub name: &'a str,
    pub at: At,
    pub is_texture: bool,
    pub reservations: &'a [Reservation],
}

#[derive(Clone, Copy)]
pub(crate) enum Storage<'a> {
    /// A parameter too.
    Local,
    Static,
    GroupShared,
    /// A global that the application sets, with the buffer that it is declared in.
    Uniform(Option<&'a Buffer<'a>>),
    /// A `ConstantBuffer<T>` or `TextureBuffer<T>`, or an array of them.
    Buffer {
        is_texture: bool,
    },
}

pub(crate) struct Variable<'a> {
    pub number: u32,
    /// With its namespace.
    pub name: &'a str,
    pub at: At,
    pub ty: Type<'a>,
    /// What reflection calls its type, or the element of its arrays or its buffer, if the source gave that a name.
    pub alias: Option<&'a str>,
    pub modifiers: Modifiers,
    pub storage: Storage<'a>,
    pub labels: Labels<'a>,
    /// Of its type. For a uniform or a parameter, the default.
    pub initializer: Cell<Option<&'a Expr<'a>>>,
    /// What a static's initialiser uses.
    pub usage: Cell<Usage<'a>>,
    /// Some statement assigns to it.
    pub is_written: Cell<bool>,
}

/// What follows a declaration's colons: a semantic, `register(…)` and `packoffset(…)`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Labels<'a> {
    pub semantic: Option<Semantic<'a>>,
    /// Those that apply to the profile.
    pub reservations: &'a [Reservation],
    /// In bytes.
    pub pack_offset: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Semantic<'a> {
    pub at: At,
    /// All of it, as an effect keeps it.
    pub text: &'a str,
    /// As written, less the index.
    pub name: &'a str,
    pub index: u32,
    /// It was written with `_centroid` after it.
    pub is_centroid: bool,
}

/// A `register(…)`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reservation {
    /// In lower case.
    pub letter: u8,
    pub index: u32,
    pub space: u32,
}

impl<'a> Variable<'a> {
    /// Its type as a member of a buffer. An array of `ConstantBuffer<T>` is several buffers, each of one `T`.
    pub(crate) fn member_type(&self) -> Type<'a> {
        if let Storage::Buffer { .. } = self.storage { self.ty.innermost() } else { self.ty }
    }

    /// Whether the source gives it a register with this letter.
    pub(crate) fn reserves(&self, letter: u8) -> bool {
        self.labels.reservations.iter().any(|reservation| reservation.letter == letter)
    }
}

impl Storage<'_> {
    pub(crate) fn is_local(self) -> bool {
        matches!(self, Self::Local)
    }

    pub(crate) fn is_static(self) -> bool {
        matches!(self, Self::Static)
    }

    pub(crate) fn is_uniform(self) -> bool {
        matches!(self, Self::Uniform(_))
    }
}

impl Reservation {
    /// The index, if what follows the letter is no number.
    pub(crate) const NO_NUMBER: u32 = u32::MAX;

    pub(crate) fn letter_of(class: RegisterClass) -> u8 {
        match class {
            RegisterClass::Srv => b't',
            RegisterClass::Uav => b'u',
            RegisterClass::Cbv => b'b',
            RegisterClass::Sampler => b's',
        }
    }
}

/// What a stretch of code refers to, with repeats.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage<'a> {
    /// Groupshared variables too.
    pub statics: &'a [&'a Variable<'a>],
    pub written: &'a [&'a Variable<'a>],
    pub calls: &'a [&'a Function<'a>],
}

pub(crate) struct Function<'a> {
    pub name: Name,
    /// With its namespace or structure.
    pub text: &'a str,
    pub at: At,
    pub result: Type<'a>,
    /// A method that is not static has one more, before these.
    pub parameters: &'a [&'a Variable<'a>],
    pub is_method: bool,
    /// Those of the first declaration.
    pub attributes: &'a [Attribute<'a>],
    pub definition: Cell<Option<&'a Definition<'a>>>,
}

impl<'a> Function<'a> {
    /// Whether a declaration with these parameters would be of this very function.
    pub(crate) fn takes(&self, parameters: &[&Variable<'a>]) -> bool {
        let key = |parameter: &&Variable<'a>| (parameter.ty, Direction::of(parameter.modifiers));
        self.parameters.iter().map(key).eq(parameters.iter().map(key))
    }
}

pub(crate) struct Definition<'a> {
    pub this: Option<&'a Variable<'a>>,
    pub parameters: &'a [&'a Variable<'a>],
    /// Holds what is returned, and has the function's semantic and modifiers.
    pub result: &'a Variable<'a>,
    pub body: &'a [Statement<'a>],
    pub usage: Usage<'a>,
    pub end: At,
}

#[derive(Clone, Copy)]
pub(crate) struct Attribute<'a> {
    pub name: &'a str,
    pub at: At,
    pub arguments: &'a [&'a Expr<'a>],
    pub has_side_effects: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Statement<'a> {
    Expr(&'a Expr<'a>),
    Declare(&'a Variable<'a>),
    If(&'a If<'a>),
    Loop(&'a Loop<'a>),
    Switch(&'a Switch<'a>),
    Break,
    Continue,
    Discard(At),
    Return(At, Option<&'a Expr<'a>>),
}

/// What a statement's attributes ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Hint {
    #[default]
    None,
    /// `[branch]`, `[forcecase]`, `[call]`, `[loop]` or `[fastopt]`.
    Keep,
    Flatten,
    Unroll,
}

pub(crate) struct If<'a> {
    pub hint: Hint,
    pub condition: &'a Expr<'a>,
    pub then: &'a [Statement<'a>],
    pub otherwise: &'a [Statement<'a>],
}

pub(crate) struct Loop<'a> {
    pub at: At,
    pub hint: Hint,
    /// The `N` of `[unroll(N)]`, an `int`. It need be constant only once calls are inlined.
    pub unroll_count: Option<&'a Expr<'a>>,
    pub condition: Option<&'a Expr<'a>>,
    pub step: Option<&'a Expr<'a>>,
    pub body: &'a [Statement<'a>],
    pub tests_first: bool,
    /// The number of the first variable that is declared inside it.
    pub first_inner: u32,
    pub usage: Usage<'a>,
}

pub(crate) struct Switch<'a> {
    pub hint: Hint,
    pub selector: &'a Expr<'a>,
    pub cases: &'a [Case<'a>],
}

/// Labels that share a body.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub at: At,
    pub values: &'a [u32],
    pub is_default: bool,
    pub body: &'a [Statement<'a>],
}

#[derive(Clone, Copy)]
pub(crate) struct Expr<'a> {
    pub ty: Type<'a>,
    pub at: At,
    pub kind: ExprKind<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum ExprKind<'a> {
    /// A scalar.
    Constant(Constant),
    String(&'a str),
    /// `NULL`, or a shader or state of an effect: nothing that a shader can use.
    Opaque,
    Variable(&'a Variable<'a>),
    /// The operand, as the type of this expression.
    Convert(&'a Expr<'a>),
    /// The components of all operands in a row, each converted to its place in this expression's type.
    Compose(&'a [&'a Expr<'a>]),
    Unary(UnaryOp, &'a Expr<'a>),
    /// Both operands have one shape and, but for shifts, one type.
    Binary(BinaryOp, &'a Expr<'a>, &'a Expr<'a>),
    Assign(&'a Expr<'a>, &'a Expr<'a>),
    /// `target op= value`, worked out in `ty`. `++` and `--` too.
    Update {
        op: BinaryOp,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
        ty: Numeric,
        gives_old: bool,
    },
    /// All three operands are evaluated.
    Conditional(&'a [&'a Expr<'a>; 3]),
    Comma(&'a [&'a Expr<'a>]),
    /// These components of a scalar, vector or matrix.
    Swizzle(&'a Expr<'a>, [u8; 4]),
    Field(&'a Expr<'a>, &'a Field<'a>),
    /// An element of an array, a row of a matrix or a lane of a vector.
    Index(&'a Expr<'a>, &'a Expr<'a>),
    /// `view[address]`, `view.mips[layer][address]` or `view.sample[layer][address]`.
    Element {
        view: &'a Expr<'a>,
        address: &'a Expr<'a>,
        layer: Option<&'a Expr<'a>>,
    },
    /// The object of a method is the first argument.
    Call(&'a Function<'a>, &'a [Argument<'a>]),
    Intrinsic(Intrinsic, &'a [Argument<'a>]),
    Method(Method, &'a [Argument<'a>]),
}

impl<'a> Expr<'a> {
    /// The variable that this is a part of.
    pub(crate) fn root(&self) -> Option<&'a Variable<'a>> {
        match self.kind {
            ExprKind::Variable(variable) => Some(variable),
            ExprKind::Field(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => base.root(),
            _ => None,
        }
    }

    /// Whether it names storage, which can be read or written in part.
    pub(crate) fn is_place(&self) -> bool {
        match self.kind {
            ExprKind::Variable(_) | ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Element { .. } => true,
            ExprKind::Swizzle(base, _) => base.is_place(),
            _ => false,
        }
    }

    /// Its scalar, if it has one number and no more.
    pub(crate) fn single_scalar(&self) -> Option<Scalar> {
        self.ty.numeric().filter(|numeric| numeric.is_single()).map(|numeric| numeric.scalar)
    }

    pub(crate) fn for_each_operand(&self, mut visit: impl FnMut(&'a Self)) {
        match self.kind {
            ExprKind::Constant(_) | ExprKind::String(_) | ExprKind::Opaque | ExprKind::Variable(_) => {}
            ExprKind::Convert(only)
            | ExprKind::Unary(_, only)
            | ExprKind::Swizzle(only, _)
            | ExprKind::Field(only, _) => visit(only),
            ExprKind::Binary(_, first, second)
            | ExprKind::Assign(first, second)
            | ExprKind::Update { target: first, value: second, .. }
            | ExprKind::Index(first, second) => [first, second].into_iter().for_each(visit),
            ExprKind::Element { view, address, layer } => [view, address].into_iter().chain(layer).for_each(visit),
            ExprKind::Conditional(operands) => operands.iter().copied().for_each(visit),
            ExprKind::Compose(operands) | ExprKind::Comma(operands) => operands.iter().copied().for_each(visit),
            ExprKind::Call(_, arguments) | ExprKind::Intrinsic(_, arguments) | ExprKind::Method(_, arguments) => {
                arguments.iter().map(|argument| argument.value).for_each(visit);
            }
        }
    }
}

/// How many components these values have in all.
pub(crate) fn total_components(values: &[&Expr]) -> u64 {
    values.iter().map(|value| u64::from(value.ty.components())).sum()
}

/// A number before it has a width: FXC folds literals at double precision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Constant {
    Integer(i64),
    Float(f64),
}

impl Constant {
    pub(crate) fn integer(self) -> i64 {
        match self {
            Self::Integer(value) => value,
            Self::Float(value) => value as i64,
        }
    }

    pub(crate) fn float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    In,
    Out,
    InOut,
}

impl Direction {
    pub(crate) fn of(modifiers: Modifiers) -> Self {
        match modifiers & Modifiers::INOUT {
            Modifiers::INOUT => Self::InOut,
            Modifiers::OUT => Self::Out,
            _ => Self::In,
        }
    }
}

/// What a callee wants in one position.
#[derive(Clone, Copy)]
pub(crate) struct Parameter<'a> {
    pub ty: Type<'a>,
    pub direction: Direction,
    pub role: Role,
}

impl<'a> Parameter<'a> {
    pub(crate) fn input(ty: Type<'a>) -> Self {
        Self { ty, direction: Direction::In, role: Role::Plain }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Argument<'a> {
    pub parameter: Parameter<'a>,
    /// Of the parameter's type if it only goes in. Otherwise a place, which the call converts from and to.
    pub value: &'a Expr<'a>,
}
