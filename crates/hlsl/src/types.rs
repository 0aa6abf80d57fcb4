//! HLSL's types. Every value is a list of components, each a scalar or an object; a matrix lists its by rows.

use std::cell::Cell;
use std::fmt;

use dxshade_base::d3d::RegisterClass;

use crate::layout::Packing;
use crate::names::Name;
use crate::objects::Object;
use crate::program::{Function, Semantic};
use crate::syntax::{Modifiers, StructKind};
use crate::token::spelled;

spelled! {
    /// In rising rank: an operator works in the higher of its operands' types.
    #[derive(PartialOrd, Ord)]
    enum Scalar {
        Bool = "bool",
        /// An integer with no suffix, which adapts to the other operand.
        LiteralInt = "literal int",
        Min12Int = "min12int",
        Min16Int = "min16int",
        Min16Uint = "min16uint",
        Int = "int",
        Uint = "uint",
        LiteralFloat = "literal float",
        Min10Float = "min10float",
        Min16Float = "min16float",
        Half = "half",
        Float = "float",
        Double = "double",
    }
}

impl Scalar {
    pub(crate) fn is_float(self) -> bool {
        self >= Self::LiteralFloat
    }

    pub(crate) fn is_integer(self) -> bool {
        self != Self::Bool && !self.is_float()
    }

    pub(crate) fn is_unsigned(self) -> bool {
        matches!(self, Self::Uint | Self::Min16Uint)
    }

    pub(crate) fn is_literal(self) -> bool {
        matches!(self, Self::LiteralInt | Self::LiteralFloat)
    }

    pub(crate) fn is_minimum_precision(self) -> bool {
        self.bits() < 32
    }

    /// The least precision that it promises.
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Min10Float => 10,
            Self::Min12Int => 12,
            Self::Min16Int | Self::Min16Uint | Self::Min16Float => 16,
            Self::Double => 64,
            _ => 32,
        }
    }

    pub(crate) fn bytes(self) -> u32 {
        self.bits().max(32) / 8
    }

    /// What a literal is when nothing makes it adapt.
    pub(crate) fn concrete(self) -> Self {
        match self {
            Self::LiteralInt => Self::Int,
            Self::LiteralFloat => Self::Float,
            other => other,
        }
    }

    /// The type in which an operator on the two works.
    pub(crate) fn common(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (low, high) if low == high || low.is_literal() => high,
            (Self::Min16Uint, Self::Int) => Self::Uint,
            (_, Self::Half) => Self::Float,
            (_, high) => high.concrete(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Scalar,
    Vector,
    Matrix,
}

/// How a matrix is stored. It never changes what an expression means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Majority {
    Unstated,
    Row,
    Column,
}

/// `snorm` or `unorm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Norm {
    None,
    Signed,
    Unsigned,
}

/// A scalar, vector or matrix. A vector is one row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numeric {
    pub scalar: Scalar,
    pub shape: Shape,
    pub rows: u8,
    pub columns: u8,
    pub majority: Majority,
    pub norm: Norm,
}

impl Numeric {
    pub(crate) const fn scalar(scalar: Scalar) -> Self {
        Self { scalar, shape: Shape::Scalar, rows: 1, columns: 1, majority: Majority::Unstated, norm: Norm::None }
    }

    pub(crate) const fn vector(scalar: Scalar, columns: u8) -> Self {
        Self { shape: Shape::Vector, columns, ..Self::scalar(scalar) }
    }

    /// A vector, or a scalar if there is one lane.
    pub(crate) const fn lanes(scalar: Scalar, count: u8) -> Self {
        if count == 1 { Self::scalar(scalar) } else { Self::vector(scalar, count) }
    }

    pub(crate) const fn matrix(scalar: Scalar, rows: u8, columns: u8) -> Self {
        Self { shape: Shape::Matrix, rows, columns, ..Self::scalar(scalar) }
    }

    /// The type with a name such as `half`, `uint2` or `float4x3`.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        let scalar = |suffix: usize| Scalar::from_text(&name[..name.len() - suffix]);
        match *name.as_bytes() {
            [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
                Some(Self::matrix(scalar(3)?, rows - b'0', columns - b'0'))
            }
            [.., columns @ b'1'..=b'4'] => Some(Self::vector(scalar(1)?, columns - b'0')),
            _ if name == "dword" || name == "DWORD" => Some(Self::scalar(Scalar::Uint)),
            _ => scalar(0).map(Self::scalar),
        }
    }

    /// The same shape, of another scalar.
    pub(crate) const fn of(self, scalar: Scalar) -> Self {
        Self { scalar, norm: Norm::None, ..self }
    }

    pub(crate) const fn count(self) -> u8 {
        self.rows * self.columns
    }

    /// Whether it has one component, whatever its shape.
    pub(crate) fn is_single(self) -> bool {
        self.count() == 1
    }

    pub(crate) fn is_matrix(self) -> bool {
        self.shape == Shape::Matrix
    }

    /// Whether all its components lie in one row or one column.
    pub(crate) fn is_line(self) -> bool {
        self.rows == 1 || self.columns == 1
    }

    /// The shape in which an operator on the two works: a single value spreads, and a larger one is cut down.
    pub(crate) fn common_shape(self, other: Self) -> Option<Self> {
        let fits = |small: Self, large: Self| small.rows <= large.rows && small.columns <= large.columns;
        match (self.count(), other.count()) {
            (1, 1) if self.shape != other.shape && other.shape == Shape::Scalar => Some(other),
            (_, 1) => Some(self),
            (1, _) => Some(other),
            _ if self.shape == other.shape && fits(self, other) => Some(self),
            _ if self.shape == other.shape => fits(other, self).then_some(other),
            // One is a vector and the other a matrix.
            (left, right) if left == right => Some(if self.is_matrix() { other } else { self }),
            (left, right) if self.is_line() && other.is_line() => Some(if left < right { self } else { other }),
            _ => None,
        }
    }
}

/// Majority and `snorm` do not tell types apart.
impl PartialEq for Numeric {
    fn eq(&self, other: &Self) -> bool {
        (self.scalar, self.shape, self.rows, self.columns) == (other.scalar, other.shape, other.rows, other.columns)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Type<'a> {
    Void,
    /// That of `NULL`.
    Null,
    Numeric(Numeric),
    Array(&'a Array<'a>),
    Struct(&'a Struct<'a>),
    Object(&'a Object<'a>),
}

#[derive(PartialEq)]
pub(crate) struct Array<'a> {
    pub element: Type<'a>,
    /// 0 for an unbounded array of resources.
    pub length: u32,
    pub patch: Option<Patch>,
}

/// An array that was declared as `InputPatch` or `OutputPatch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patch {
    Input,
    Output,
}

pub(crate) struct Struct<'a> {
    /// With its namespace. It is `<unnamed>` if the source gives none.
    pub name: &'a str,
    pub kind: StructKind,
    pub base: Option<&'a Struct<'a>>,
    pub interfaces: &'a [&'a Struct<'a>],
    /// Those of the base come first.
    pub fields: &'a [Field<'a>],
    pub methods: Cell<&'a [&'a Function<'a>]>,
    pub summary: Summary,
}

/// What would otherwise take a walk over a structure's fields.
#[derive(Clone, Copy, Default)]
pub(crate) struct Summary {
    pub components: u32,
    pub contents: Contents,
    pub depth: u8,
    /// By [`Packing`].
    pub sizes: [u32; Packing::COUNT],
}

bitflags::bitflags! {
    /// The kinds of component in a type.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Contents: u8 {
        const NUMBERS = 1;
        const DOUBLES = 2;
        const HALVES = 4;
        const MINIMUM_PRECISION = 8;
        const OBJECTS = 16;
        const INTERFACES = 32;
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub name: Name,
    pub text: &'a str,
    pub ty: Type<'a>,
    /// See [`Variable::alias`](crate::program::Variable::alias).
    pub alias: Option<&'a str>,
    pub modifiers: Modifiers,
    pub semantic: Option<Semantic<'a>>,
    /// The index of its first component in the structure.
    pub component: u32,
    /// By [`Packing`].
    pub offsets: [u32; Packing::COUNT],
}

impl PartialEq for Struct<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl<'a> Struct<'a> {
    /// This, its base, the base of that, and so on.
    pub(crate) fn lineage(&'a self) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |derived| derived.base)
    }

    pub(crate) fn is_a(&'a self, other: &Self) -> bool {
        self.lineage().any(|ancestor| ancestor == other || ancestor.interfaces.contains(&other))
    }

    /// Its own version of an interface's method.
    pub(crate) fn implementation(&'a self, method: &Function<'a>) -> Option<&'a Function<'a>> {
        let mut methods = self.lineage().flat_map(|ancestor| ancestor.methods.get()).copied();
        methods.find(|own| (own.name, own.result) == (method.name, method.result) && own.takes(method.parameters))
    }

    /// The fields that it does not inherit.
    pub(crate) fn own_fields(&self) -> &'a [Field<'a>] {
        &self.fields[self.base.map_or(0, |base| base.fields.len())..]
    }

    /// A field of its own hides one of its base.
    pub(crate) fn field(&self, name: Name) -> Option<&'a Field<'a>> {
        self.fields.iter().rfind(|field| field.name == name)
    }
}

impl From<Numeric> for Type<'_> {
    fn from(numeric: Numeric) -> Self {
        Self::Numeric(numeric)
    }
}

impl From<Scalar> for Type<'_> {
    fn from(scalar: Scalar) -> Self {
        Self::Numeric(Numeric::scalar(scalar))
    }
}

impl<'a> Type<'a> {
    pub(crate) fn numeric(self) -> Option<Numeric> {
        if let Self::Numeric(numeric) = self { Some(numeric) } else { None }
    }

    /// For a type that the checker has found to be numeric. An object counts as the `uint` that stands for it in a lane.
    pub(crate) fn as_numeric(self) -> Numeric {
        self.numeric().unwrap_or(Numeric::scalar(Scalar::Uint))
    }

    pub(crate) fn object(self) -> Option<&'a Object<'a>> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    pub(crate) fn interface(self) -> Option<&'a Struct<'a>> {
        if let Self::Struct(it @ Struct { kind: StructKind::Interface, .. }) = self { Some(it) } else { None }
    }

    pub(crate) fn patch(self) -> Option<Patch> {
        if let Self::Array(array) = self { array.patch } else { None }
    }

    pub(crate) fn is_array(self) -> bool {
        matches!(self, Self::Array(_))
    }

    /// What its arrays, if it has any, finally hold.
    pub(crate) fn innermost(self) -> Self {
        if let Self::Array(array) = self { array.element.innermost() } else { self }
    }

    /// The product of its array dimensions: 1 if it has none, and 0 if it is unbounded.
    pub(crate) fn element_count(self) -> u32 {
        if let Self::Array(array) = self { array.length * array.element.element_count() } else { 1 }
    }

    pub(crate) fn is_unbounded(self) -> bool {
        self.element_count() == 0
    }

    /// The count that reflection gives, which is 0 for what is no array.
    pub(crate) fn reflected_elements(self) -> u32 {
        if self.is_array() { self.element_count() } else { 0 }
    }

    pub(crate) fn components(self) -> u32 {
        match self {
            Self::Void => 0,
            Self::Null | Self::Object(_) => 1,
            Self::Numeric(numeric) => numeric.count().into(),
            Self::Array(array) => array.element.components() * array.length,
            Self::Struct(structure) => structure.summary.components,
        }
    }

    pub(crate) fn depth(self) -> u8 {
        match self {
            Self::Array(array) => 1 + array.element.depth(),
            Self::Struct(structure) => structure.summary.depth,
            _ => 0,
        }
    }

    pub(crate) fn contents(self) -> Contents {
        match self {
            Self::Void => Contents::empty(),
            Self::Null | Self::Object(_) => Contents::OBJECTS,
            Self::Array(array) => array.element.contents(),
            Self::Struct(structure) => structure.summary.contents,
            Self::Numeric(numeric) => Contents::NUMBERS.union(match numeric.scalar {
                Scalar::Double => Contents::DOUBLES,
                Scalar::Half => Contents::HALVES,
                scalar if scalar.is_minimum_precision() => Contents::MINIMUM_PRECISION,
                _ => Contents::empty(),
            }),
        }
    }

    pub(crate) fn has_objects(self) -> bool {
        self.contents().intersects(Contents::OBJECTS | Contents::INTERFACES)
    }

    /// How many registers of a class its objects take.
    pub(crate) fn object_count(self, class: RegisterClass) -> u32 {
        self.objects_before(class, self.components())
    }

    /// The same, for its first `end` components.
    pub(crate) fn objects_before(self, class: RegisterClass, end: u32) -> u32 {
        let end = end.min(self.components());
        match self {
            _ if end == 0 || !self.has_objects() => 0,
            Self::Object(object) => (object.kind.class() == Some(class)).into(),
            Self::Array(&Array { element, .. }) => {
                let each = element.components();
                end / each * element.object_count(class) + element.objects_before(class, end % each)
            }
            Self::Struct(structure) => {
                let in_field = |field: &Field| field.ty.objects_before(class, end.saturating_sub(field.component));
                structure.fields.iter().map(in_field).sum()
            }
            _ => 0,
        }
    }

    /// Before Shader Model 5, nothing of such a type can be bound.
    pub(crate) fn is_structure_with_objects(self) -> bool {
        matches!(self.innermost(), Self::Struct(_)) && self.contents().contains(Contents::OBJECTS)
    }

    /// Whether it is a geometry shader's stream, or holds nothing else.
    pub(crate) fn is_all_streams(self) -> bool {
        match self.innermost() {
            Self::Object(object) => object.kind.is_stream(),
            Self::Struct(it) => {
                self.has_objects() && !it.fields.is_empty() && it.fields.iter().all(|field| field.ty.is_all_streams())
            }
            _ => false,
        }
    }

    /// Visits each number, vector, matrix, object and interface in it, in order.
    pub(crate) fn for_each_leaf(self, visit: &mut impl FnMut(Self)) {
        match self {
            _ if self.components() == 0 => {}
            Self::Array(array) => (0..array.length).for_each(|_| array.element.for_each_leaf(visit)),
            Self::Struct(structure) if self.interface().is_none() => {
                structure.fields.iter().for_each(|field| field.ty.for_each_leaf(visit));
            }
            leaf => visit(leaf),
        }
    }

    /// The type of each component.
    pub(crate) fn flattened(self) -> Vec<Self> {
        let mut components = Vec::new();
        self.for_each_leaf(&mut |leaf| match leaf {
            Self::Numeric(numeric) => components.extend((0..numeric.count()).map(|_| Self::from(numeric.scalar))),
            object => components.push(object),
        });
        components
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalar = self.scalar.concrete().text();
        match self.shape {
            Shape::Scalar => f.write_str(scalar),
            Shape::Vector => write!(f, "{scalar}{}", self.columns),
            Shape::Matrix => write!(f, "{scalar}{}x{}", self.rows, self.columns),
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Void => f.write_str("void"),
            Self::Null => f.write_str("NULL"),
            Self::Numeric(numeric) => numeric.fmt(f),
            Self::Struct(structure) => f.write_str(structure.name),
            Self::Object(object) => object.fmt(f),
            Self::Array(Array { element, length, patch: Some(patch) }) => {
                write!(f, "{patch:?}Patch<{element}, {length}>")
            }
            Self::Array(_) => {
                let mut rest = *self;
                self.innermost().fmt(f)?;
                while let Self::Array(array) = rest {
                    match array.length {
                        0 => f.write_str("[]")?,
                        length => write!(f, "[{length}]")?,
                    }
                    rest = array.element;
                }
                Ok(())
            }
        }
    }
}
