//! The methods of textures, buffers and streams. A signature is a list of roles; the object gives each role its type.

use dxshade_base::d3d::Dimension;

use crate::intrinsics::Atomic;
use crate::objects::{Object, ObjectKind};
use crate::program::{Direction, Parameter};
use crate::types::{Numeric, Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// Its roles say which kind.
    Sample,
    SampleLevelZero,
    Gather {
        channel: u8,
    },
    LevelOfDetail {
        is_clamped: bool,
    },
    Load,
    LoadWords(u8),
    StoreWords,
    Atomic(Atomic),
    GetDimensions,
    /// `.Length`
    Length,
    SamplePosition,
    IncrementCounter,
    DecrementCounter,
    Append,
    Consume,
    Emit,
    RestartStrip,
}

/// What an argument is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    Sampler,
    ComparisonSampler,
    Coordinate,
    /// A coordinate without its layer.
    Direction,
    /// Whole numbers, and last the mip if there are mips.
    Location,
    Offset,
    Clamp,
    Bias,
    Level,
    Reference,
    Gradient,
    SampleIndex,
    Status,
    Mip,
    /// One number that `GetDimensions` gives.
    Extent,
    ByteOffset,
    Words(u8),
    /// The operand of an atomic operation, signed or not as it is given.
    Operand,
    Original,
    Element,
}

pub(crate) struct Signature {
    pub method: Method,
    pub applies: fn(ObjectKind) -> bool,
    pub required: &'static [Role],
    pub optional: &'static [Role],
}

fn can_gather(kind: ObjectKind) -> bool {
    kind.has_mips() && (kind.dimension().axes() == 2 || kind.dimension().is_cube())
}

fn can_gather_offsets(kind: ObjectKind) -> bool {
    can_gather(kind) && !kind.dimension().is_cube()
}

fn can_compare(kind: ObjectKind) -> bool {
    kind.has_mips() && kind != ObjectKind::Texture3d
}

fn is_raw(kind: ObjectKind) -> bool {
    kind.dimension() == Dimension::RawBuffer
}

fn is_writable_raw(kind: ObjectKind) -> bool {
    is_raw(kind) && kind.is_writable()
}

fn has_counter(kind: ObjectKind) -> bool {
    matches!(kind, ObjectKind::RwStructuredBuffer | ObjectKind::OrderedStructuredBuffer)
}

macro_rules! signatures {
    ($($method:expr, $applies:expr, $required:expr, $optional:expr);*) => {
        const { &[$(Signature { method: $method, applies: $applies, required: &$required, optional: &$optional }),*] }
    };
}

macro_rules! gather {
    ($channel:literal, $($role:ident),*) => {
        signatures! {
            Method::Gather { channel: $channel }, can_gather, [$($role),*], [Offset, Status];
            Method::Gather { channel: $channel }, can_gather_offsets, [$($role,)* Offset, Offset, Offset, Offset], [Status]
        }
    };
}

/// The signatures of the method with this name, on any object.
#[rustfmt::skip]
pub(crate) fn signatures(name: &str) -> &'static [Signature] {
    use self::Atomic as A;
    use Method::*;
    use Role::*;
    const FILTERED: fn(ObjectKind) -> bool = ObjectKind::has_mips;
    const TAIL: [Role; 3] = [Offset, Clamp, Status];
    match name {
        "Sample" => signatures!(Sample, FILTERED, [Sampler, Coordinate], TAIL),
        "SampleBias" => signatures!(Sample, FILTERED, [Sampler, Coordinate, Bias], TAIL),
        "SampleGrad" => signatures!(Sample, FILTERED, [Sampler, Coordinate, Gradient, Gradient], TAIL),
        "SampleLevel" => signatures!(Sample, FILTERED, [Sampler, Coordinate, Level], [Offset, Status]),
        "SampleCmp" => signatures!(Sample, can_compare, [ComparisonSampler, Coordinate, Reference], TAIL),
        "SampleCmpLevelZero" => signatures!(SampleLevelZero, can_compare, [ComparisonSampler, Coordinate, Reference], [Offset, Status]),
        "Gather" => signatures!(Gather { channel: 0 }, can_gather, [Sampler, Coordinate], [Offset, Status]),
        "GatherRed" => gather!(0, Sampler, Coordinate),
        "GatherGreen" => gather!(1, Sampler, Coordinate),
        "GatherBlue" => gather!(2, Sampler, Coordinate),
        "GatherAlpha" => gather!(3, Sampler, Coordinate),
        "GatherCmp" => signatures!(Gather { channel: 0 }, can_gather, [ComparisonSampler, Coordinate, Reference], [Offset, Status]),
        "GatherCmpRed" => gather!(0, ComparisonSampler, Coordinate, Reference),
        "GatherCmpGreen" => gather!(1, ComparisonSampler, Coordinate, Reference),
        "GatherCmpBlue" => gather!(2, ComparisonSampler, Coordinate, Reference),
        "GatherCmpAlpha" => gather!(3, ComparisonSampler, Coordinate, Reference),
        "CalculateLevelOfDetail" => signatures!(LevelOfDetail { is_clamped: true }, FILTERED, [Sampler, Direction], []),
        "CalculateLevelOfDetailUnclamped" => signatures!(LevelOfDetail { is_clamped: false }, FILTERED, [Sampler, Direction], []),
        "GetSamplePosition" => signatures!(SamplePosition, |kind| kind.dimension().is_multisampled(), [SampleIndex], []),
        "GetDimensions" => signatures! {
            GetDimensions, ObjectKind::is_view, [Extent], [];
            GetDimensions, ObjectKind::has_mips, [Mip, Extent, Level], []
        },
        "Load" => signatures! {
            Load, ObjectKind::is_indexable, [Location, SampleIndex], [Offset, Status];
            LoadWords(1), is_raw, [ByteOffset], [Status]
        },
        "Load2" => signatures!(LoadWords(2), is_raw, [ByteOffset], [Status]),
        "Load3" => signatures!(LoadWords(3), is_raw, [ByteOffset], [Status]),
        "Load4" => signatures!(LoadWords(4), is_raw, [ByteOffset], [Status]),
        "Store" => signatures!(StoreWords, is_writable_raw, [ByteOffset, Words(1)], []),
        "Store2" => signatures!(StoreWords, is_writable_raw, [ByteOffset, Words(2)], []),
        "Store3" => signatures!(StoreWords, is_writable_raw, [ByteOffset, Words(3)], []),
        "Store4" => signatures!(StoreWords, is_writable_raw, [ByteOffset, Words(4)], []),
        "InterlockedAdd" => signatures!(Atomic(A::Add), is_writable_raw, [ByteOffset, Operand], [Original]),
        "InterlockedAnd" => signatures!(Atomic(A::And), is_writable_raw, [ByteOffset, Operand], [Original]),
        "InterlockedOr" => signatures!(Atomic(A::Or), is_writable_raw, [ByteOffset, Operand], [Original]),
        "InterlockedXor" => signatures!(Atomic(A::Xor), is_writable_raw, [ByteOffset, Operand], [Original]),
        "InterlockedMin" => signatures!(Atomic(A::Min), is_writable_raw, [ByteOffset, Operand], [Original]),
        "InterlockedMax" => signatures!(Atomic(A::Max), is_writable_raw, [ByteOffset, Operand], [Original]),
        "InterlockedExchange" => signatures!(Atomic(A::Exchange), is_writable_raw, [ByteOffset, Operand, Original], []),
        "InterlockedCompareStore" => signatures!(Atomic(A::CompareExchange), is_writable_raw, [ByteOffset, Operand, Operand], []),
        "InterlockedCompareExchange" => signatures!(Atomic(A::CompareExchange), is_writable_raw, [ByteOffset, Operand, Operand, Original], []),
        "IncrementCounter" => signatures!(IncrementCounter, has_counter, [], []),
        "DecrementCounter" => signatures!(DecrementCounter, has_counter, [], []),
        "Consume" => signatures!(Consume, |kind| kind == ObjectKind::ConsumeStructuredBuffer, [], []),
        "Append" => signatures! {
            Append, |kind| kind == ObjectKind::AppendStructuredBuffer, [Element], [];
            Emit, ObjectKind::is_stream, [Element], []
        },
        "RestartStrip" => signatures!(RestartStrip, ObjectKind::is_stream, [], []),
        _ => &[],
    }
}

impl Role {
    /// How many arguments this role takes on such an object.
    pub(crate) fn count(self, kind: ObjectKind) -> u8 {
        let dimension = kind.dimension();
        match self {
            Self::Offset => (!dimension.is_cube() && !dimension.is_buffer() && !kind.is_writable()).into(),
            Self::SampleIndex => dimension.is_multisampled().into(),
            Self::Extent => {
                dimension.extents() + u8::from(dimension.is_multisampled() || dimension == Dimension::StructuredBuffer)
            }
            _ => 1,
        }
    }

    /// What `method` of `object` wants for this role, where an argument of type `given` stands. Samplers stay as given.
    pub(crate) fn parameter<'a>(self, method: Method, object: &Object<'a>, given: Type<'a>) -> Parameter<'a> {
        use Scalar::{Float, Int, Uint};
        let dimension = object.kind.dimension();
        let given_scalar = given.numeric().map_or(Uint, |numeric| numeric.scalar);
        let is_size = method == Method::GetDimensions && self != Self::Mip;
        let lanes = |scalar, count| Type::from(Numeric::lanes(scalar, count));
        let ty = match self {
            _ if is_size => lanes(if given_scalar.is_float() { Float } else { Uint }, 1),
            Self::Plain | Self::Sampler | Self::ComparisonSampler => given,
            Self::Coordinate => lanes(Float, dimension.coordinates()),
            Self::Direction | Self::Gradient => lanes(Float, dimension.axes()),
            Self::Location => lanes(Int, dimension.coordinates() + u8::from(object.kind.has_mips())),
            Self::Offset => lanes(Int, dimension.axes()),
            Self::Clamp | Self::Bias | Self::Level | Self::Reference => Float.into(),
            Self::SampleIndex => Int.into(),
            Self::Operand if given_scalar.is_integer() && !given_scalar.is_unsigned() => Int.into(),
            Self::Words(count) => lanes(Uint, count),
            Self::Element => object.element,
            _ => Uint.into(),
        };
        let goes_out = is_size || matches!(self, Self::Status | Self::Original);
        Parameter { ty, direction: if goes_out { Direction::Out } else { Direction::In }, role: self }
    }
}

impl Signature {
    pub(crate) fn result<'a>(&self, object: &Object<'a>) -> Type<'a> {
        let compares = self.required.contains(&Role::Reference);
        let channel = if compares { Scalar::Float } else { object.channel().scalar };
        match self.method {
            Method::Gather { .. } => Numeric::vector(channel, 4).into(),
            _ if compares => Scalar::Float.into(),
            Method::Sample | Method::Load | Method::Consume => object.element,
            Method::LevelOfDetail { .. } => Scalar::Float.into(),
            Method::LoadWords(count) => Numeric::lanes(Scalar::Uint, count).into(),
            Method::SamplePosition => Numeric::vector(Scalar::Float, 2).into(),
            Method::IncrementCounter | Method::DecrementCounter => Scalar::Uint.into(),
            _ => Type::Void,
        }
    }
}
