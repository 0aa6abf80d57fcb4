//! The intrinsic functions, and how each takes its arguments.

use dxshade_base::d3d::Dimension;

use crate::program::Direction;
use crate::types::Scalar;

/// Which scalars a signature's generic type may be, and what becomes of the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Domain {
    /// Floats up to 32 bits; the rest become `float`.
    Floats,
    /// Doubles too.
    Reals,
    /// Integers too.
    Numbers,
    Anything,
    /// Integers; the rest become `uint`.
    Integers,
    /// 32-bit numbers, and nothing else.
    Words,
    /// Doubles, and nothing else.
    Doubles,
}

/// The shape of a parameter or result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// The shape that all such arguments have in common.
    Shared,
    /// The same, but a vector.
    Vector,
    /// The same, but a square matrix.
    Square,
    /// The shared matrix, turned over.
    Transposed,
    Lanes(u8),
    Sampler(Dimension),
    Void,
}

/// A parameter or result.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    /// `None` for the generic type.
    pub scalar: Option<Scalar>,
    pub form: Form,
    pub direction: Direction,
}

pub(crate) struct Signature {
    pub intrinsic: Intrinsic,
    pub name: &'static str,
    pub domain: Domain,
    pub parameters: &'static [Slot],
    pub result: Slot,
}

const fn generic(form: Form) -> Slot {
    Slot { scalar: None, form, direction: Direction::In }
}

const fn of(scalar: Scalar, slot: Slot) -> Slot {
    Slot { scalar: Some(scalar), ..slot }
}

const fn out(slot: Slot) -> Slot {
    Slot { direction: Direction::Out, ..slot }
}

const fn float(lanes: u8) -> Slot {
    of(Scalar::Float, generic(Form::Lanes(lanes)))
}

const fn int(lanes: u8) -> Slot {
    of(Scalar::Int, generic(Form::Lanes(lanes)))
}

const fn uint(lanes: u8) -> Slot {
    of(Scalar::Uint, generic(Form::Lanes(lanes)))
}

// The generic type in the table's shorthand: in any shape, as a vector, as a scalar, and with three or four lanes.
const T: Slot = generic(Form::Shared);
const V: Slot = generic(Form::Vector);
const S: Slot = generic(Form::Lanes(1));
const V3: Slot = generic(Form::Lanes(3));
const V4: Slot = generic(Form::Lanes(4));
const VOID: Slot = generic(Form::Void);
const BOOL: Slot = of(Scalar::Bool, S);
const BOOLS: Slot = of(Scalar::Bool, T);
const INTS: Slot = of(Scalar::Int, T);
const UINTS: Slot = of(Scalar::Uint, T);
const FLOATS: Slot = of(Scalar::Float, T);
/// Groupshared memory or an element of a UAV.
const TARGET: Slot = Slot { direction: Direction::InOut, ..T };
const SAMPLER_1D: Slot = generic(Form::Sampler(Dimension::Texture1d));
const SAMPLER_2D: Slot = generic(Form::Sampler(Dimension::Texture2d));
const SAMPLER_3D: Slot = generic(Form::Sampler(Dimension::Texture3d));
const SAMPLER_CUBE: Slot = generic(Form::Sampler(Dimension::TextureCube));
const QUAD_FACTORS: &[Slot] = &[float(4), float(1), out(float(4)), out(float(2)), out(float(2))];
const AXIS_FACTORS: &[Slot] = &[float(4), float(2), out(float(4)), out(float(2)), out(float(2))];
const TRIANGLE_FACTORS: &[Slot] = &[float(3), float(1), out(float(3)), out(float(1)), out(float(1))];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    /// Works on each component alone.
    Each(Lanewise),
    All,
    Any,
    Cross,
    Determinant,
    Distance,
    Dot,
    Dst,
    FaceForward,
    Length,
    Lit,
    Mul,
    /// `mul` with a scalar.
    Scale,
    Normalize,
    Reflect,
    Refract,
    Transpose,
    ColorToBytes,
    Msad4,
    AddUint64,
    Noise,
    Frexp,
    Modf,
    SinCos,
    SplitDouble,
    Clip,
    Abort,
    /// `printf` or `errorf`.
    Message,
    Barrier {
        group: bool,
        device: bool,
        waits: bool,
    },
    Atomic(Atomic),
    NonUniform,
    CheckAccess,
    Evaluate(Evaluation),
    SampleCount,
    SamplePosition,
    /// A Direct3D 9 texture function.
    Tex(Dimension, Lookup),
    IsolineFactors,
    /// `Process…TessFactors…`, with inside factors for each axis or for both together.
    Factors {
        reduction: Reduction,
        per_axis: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum Lanewise {
    Abs, Acos, Asin, Atan, Atan2, Bitcast, Ceil, Clamp, Cos, Cosh, CountBits, Ddx, DdxCoarse, DdxFine, Ddy, DdyCoarse,
    DdyFine, Degrees, Exp, Exp2, FirstBitHigh, FirstBitLow, Floor, Fma, Fmod, Frac, FromHalf, Fwidth, IsFinite, IsInf,
    IsNan, Ldexp, Lerp, Log, Log10, Log2, Mad, MakeDouble, Max, Min, Pow, Radians, Rcp, ReverseBits, Round,
    RoundHalvesUp, Rsqrt, Saturate, Sign, Sin, Sinh, Smoothstep, Sqrt, Step, Tan, Tanh, ToHalf, Trunc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Atomic {
    Add,
    And,
    Or,
    Xor,
    Min,
    Max,
    Exchange,
    CompareExchange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Evaluation {
    Centroid,
    Sample,
    Snapped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lookup {
    Plain,
    Bias,
    Level,
    Projected,
    Gradient,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reduction {
    Average,
    Max,
    Min,
}

/// The signatures of the intrinsic with this name; none if there is none.
pub(crate) fn signatures(name: &str) -> &'static [Signature] {
    let letter = usize::from(name.bytes().next().unwrap_or(0) & 127);
    let rows = &TABLE[ROWS_BEFORE[letter].into()..ROWS_BEFORE[letter + 1].into()];
    let rest = &rows[rows.iter().position(|signature| signature.name == name).unwrap_or(rows.len())..];
    &rest[..rest.iter().take_while(|signature| signature.name == name).count()]
}

/// For each character, how many names in the table start with an earlier one.
static ROWS_BEFORE: [u8; 129] = {
    let mut counts = [0; 129];
    let mut letter = 0;
    let mut row = 0;
    while letter < counts.len() {
        while row < TABLE.len() && (TABLE[row].name.as_bytes()[0] as usize) < letter {
            row += 1;
        }
        counts[letter] = row as u8;
        letter += 1;
    }
    counts
};

macro_rules! table {
    ($($name:literal $domain:ident $parameters:expr => $result:expr, $intrinsic:expr;)*) => {
        &[$(Signature {
            intrinsic: $intrinsic, name: $name, domain: Domain::$domain, parameters: $parameters, result: $result
        }),*]
    };
}

/// Sorted by name. `mul`, `printf` and `errorf` have rules of their own.
const TABLE: &[Signature] = {
    use self::Atomic as A;
    use Dimension::{Texture1d, Texture2d, Texture3d, TextureCube};
    use Intrinsic::*;
    use Lanewise::*;
    table! {
        "AddUint64" Anything &[of(Scalar::Uint, V), of(Scalar::Uint, V)] => of(Scalar::Uint, V), AddUint64;
        "AllMemoryBarrier" Anything &[] => VOID, Barrier { group: true, device: true, waits: false };
        "AllMemoryBarrierWithGroupSync" Anything &[] => VOID, Barrier { group: true, device: true, waits: true };
        "CheckAccessFullyMapped" Anything &[uint(1)] => BOOL, CheckAccess;
        "D3DCOLORtoUBYTE4" Floats &[V4] => int(4), ColorToBytes;
        "DeviceMemoryBarrier" Anything &[] => VOID, Barrier { group: false, device: true, waits: false };
        "DeviceMemoryBarrierWithGroupSync" Anything &[] => VOID, Barrier { group: false, device: true, waits: true };
        "EvaluateAttributeAtSample" Numbers &[T, uint(1)] => T, Evaluate(Evaluation::Sample);
        "EvaluateAttributeCentroid" Numbers &[T] => T, Evaluate(Evaluation::Centroid);
        "EvaluateAttributeSnapped" Numbers &[T, int(2)] => T, Evaluate(Evaluation::Snapped);
        "GetRenderTargetSampleCount" Anything &[] => of(Scalar::Uint, V), SampleCount;
        "GetRenderTargetSamplePosition" Anything &[int(1)] => float(2), SamplePosition;
        "GroupMemoryBarrier" Anything &[] => VOID, Barrier { group: true, device: false, waits: false };
        "GroupMemoryBarrierWithGroupSync" Anything &[] => VOID, Barrier { group: true, device: false, waits: true };
        "InterlockedAdd" Anything &[TARGET, T] => VOID, Atomic(A::Add);
        "InterlockedAdd" Anything &[TARGET, T, out(T)] => VOID, Atomic(A::Add);
        "InterlockedAnd" Anything &[TARGET, T] => VOID, Atomic(A::And);
        "InterlockedAnd" Anything &[TARGET, T, out(T)] => VOID, Atomic(A::And);
        "InterlockedCompareExchange" Anything &[TARGET, T, T, out(T)] => VOID, Atomic(A::CompareExchange);
        "InterlockedCompareStore" Anything &[TARGET, T, T] => VOID, Atomic(A::CompareExchange);
        "InterlockedExchange" Anything &[TARGET, T, out(T)] => VOID, Atomic(A::Exchange);
        "InterlockedMax" Anything &[TARGET, T] => VOID, Atomic(A::Max);
        "InterlockedMax" Anything &[TARGET, T, out(T)] => VOID, Atomic(A::Max);
        "InterlockedMin" Anything &[TARGET, T] => VOID, Atomic(A::Min);
        "InterlockedMin" Anything &[TARGET, T, out(T)] => VOID, Atomic(A::Min);
        "InterlockedOr" Anything &[TARGET, T] => VOID, Atomic(A::Or);
        "InterlockedOr" Anything &[TARGET, T, out(T)] => VOID, Atomic(A::Or);
        "InterlockedXor" Anything &[TARGET, T] => VOID, Atomic(A::Xor);
        "InterlockedXor" Anything &[TARGET, T, out(T)] => VOID, Atomic(A::Xor);
        "NonUniformResourceIndex" Anything &[T] => T, NonUniform;
        "Process2DQuadTessFactorsAvg" Floats AXIS_FACTORS => VOID, Factors { reduction: Reduction::Average, per_axis: true };
        "Process2DQuadTessFactorsMax" Floats AXIS_FACTORS => VOID, Factors { reduction: Reduction::Max, per_axis: true };
        "Process2DQuadTessFactorsMin" Floats AXIS_FACTORS => VOID, Factors { reduction: Reduction::Min, per_axis: true };
        "ProcessIsolineTessFactors" Floats &[float(1), float(1), out(float(1)), out(float(1))] => VOID, IsolineFactors;
        "ProcessQuadTessFactorsAvg" Floats QUAD_FACTORS => VOID, Factors { reduction: Reduction::Average, per_axis: false };
        "ProcessQuadTessFactorsMax" Floats QUAD_FACTORS => VOID, Factors { reduction: Reduction::Max, per_axis: false };
        "ProcessQuadTessFactorsMin" Floats QUAD_FACTORS => VOID, Factors { reduction: Reduction::Min, per_axis: false };
        "ProcessTriTessFactorsAvg" Floats TRIANGLE_FACTORS => VOID, Factors { reduction: Reduction::Average, per_axis: false };
        "ProcessTriTessFactorsMax" Floats TRIANGLE_FACTORS => VOID, Factors { reduction: Reduction::Max, per_axis: false };
        "ProcessTriTessFactorsMin" Floats TRIANGLE_FACTORS => VOID, Factors { reduction: Reduction::Min, per_axis: false };
        "abort" Anything &[] => VOID, Abort;
        "abs" Numbers &[T] => T, Each(Abs);
        "acos" Floats &[T] => T, Each(Acos);
        "all" Anything &[BOOLS] => BOOL, All;
        "any" Anything &[BOOLS] => BOOL, Any;
        "asdouble" Anything &[UINTS, UINTS] => of(Scalar::Double, T), Each(MakeDouble);
        "asfloat" Words &[T] => FLOATS, Each(Bitcast);
        "asin" Floats &[T] => T, Each(Asin);
        "asint" Words &[T] => INTS, Each(Bitcast);
        "asuint" Words &[T] => UINTS, Each(Bitcast);
        "asuint" Anything &[of(Scalar::Double, T), out(UINTS), out(UINTS)] => VOID, SplitDouble;
        "atan" Floats &[T] => T, Each(Atan);
        "atan2" Floats &[T, T] => T, Each(Atan2);
        "ceil" Floats &[T] => T, Each(Ceil);
        "clamp" Numbers &[T, T, T] => T, Each(Clamp);
        "clip" Floats &[T] => VOID, Clip;
        "cos" Floats &[T] => T, Each(Cos);
        "cosh" Floats &[T] => T, Each(Cosh);
        "countbits" Anything &[UINTS] => UINTS, Each(CountBits);
        "cross" Floats &[V3, V3] => V3, Cross;
        "ddx" Floats &[T] => T, Each(Ddx);
        "ddx_coarse" Floats &[T] => T, Each(DdxCoarse);
        "ddx_fine" Floats &[T] => T, Each(DdxFine);
        "ddy" Floats &[T] => T, Each(Ddy);
        "ddy_coarse" Floats &[T] => T, Each(DdyCoarse);
        "ddy_fine" Floats &[T] => T, Each(DdyFine);
        "degrees" Floats &[T] => T, Each(Degrees);
        "determinant" Floats &[generic(Form::Square)] => S, Determinant;
        "distance" Floats &[V, V] => S, Distance;
        "dot" Numbers &[V, V] => S, Dot;
        "dst" Numbers &[V4, V4] => V4, Dst;
        "errorf" Anything &[] => VOID, Message;
        "exp" Floats &[T] => T, Each(Exp);
        "exp2" Floats &[T] => T, Each(Exp2);
        "f16tof32" Anything &[UINTS] => FLOATS, Each(FromHalf);
        "f32tof16" Anything &[FLOATS] => UINTS, Each(ToHalf);
        "faceforward" Floats &[V, V, V] => V, FaceForward;
        "firstbithigh" Integers &[T] => UINTS, Each(FirstBitHigh);
        "firstbitlow" Integers &[T] => UINTS, Each(FirstBitLow);
        "floor" Floats &[T] => T, Each(Floor);
        "fma" Doubles &[T, T, T] => T, Each(Fma);
        "fmod" Floats &[T, T] => T, Each(Fmod);
        "frac" Floats &[T] => T, Each(Frac);
        "frexp" Floats &[T, out(T)] => T, Frexp;
        "fwidth" Floats &[T] => T, Each(Fwidth);
        "isfinite" Floats &[T] => BOOLS, Each(IsFinite);
        "isinf" Floats &[T] => BOOLS, Each(IsInf);
        "isnan" Floats &[T] => BOOLS, Each(IsNan);
        "ldexp" Floats &[T, T] => T, Each(Ldexp);
        "length" Floats &[V] => S, Length;
        "lerp" Floats &[T, T, T] => T, Each(Lerp);
        "lit" Floats &[S, S, S] => V4, Lit;
        "log" Floats &[T] => T, Each(Log);
        "log10" Floats &[T] => T, Each(Log10);
        "log2" Floats &[T] => T, Each(Log2);
        "mad" Numbers &[T, T, T] => T, Each(Mad);
        "max" Numbers &[T, T] => T, Each(Max);
        "min" Numbers &[T, T] => T, Each(Min);
        "modf" Floats &[T, out(T)] => T, Modf;
        "msad4" Anything &[uint(1), uint(2), uint(4)] => uint(4), Msad4;
        "mul" Numbers &[T, T] => T, Mul;
        "noise" Floats &[V] => S, Noise;
        "normalize" Floats &[V] => V, Normalize;
        "pow" Floats &[T, T] => T, Each(Pow);
        "printf" Anything &[] => VOID, Message;
        "radians" Floats &[T] => T, Each(Radians);
        "rcp" Reals &[T] => T, Each(Rcp);
        "reflect" Floats &[V, V] => V, Reflect;
        "refract" Floats &[V, V, S] => V, Refract;
        "reversebits" Anything &[UINTS] => UINTS, Each(ReverseBits);
        "round" Floats &[T] => T, Each(Round);
        "rsqrt" Floats &[T] => T, Each(Rsqrt);
        "saturate" Reals &[T] => T, Each(Saturate);
        "sign" Numbers &[T] => INTS, Each(Sign);
        "sin" Floats &[T] => T, Each(Sin);
        "sincos" Floats &[T, out(T), out(T)] => VOID, SinCos;
        "sinh" Floats &[T] => T, Each(Sinh);
        "smoothstep" Floats &[T, T, T] => T, Each(Smoothstep);
        "sqrt" Floats &[T] => T, Each(Sqrt);
        "step" Floats &[T, T] => T, Each(Step);
        "tan" Floats &[T] => T, Each(Tan);
        "tanh" Floats &[T] => T, Each(Tanh);
        "tex1D" Floats &[SAMPLER_1D, float(1)] => float(4), Tex(Texture1d, Lookup::Plain);
        "tex1D" Floats &[SAMPLER_1D, float(1), float(1), float(1)] => float(4), Tex(Texture1d, Lookup::Gradient);
        "tex1Dbias" Floats &[SAMPLER_1D, float(4)] => float(4), Tex(Texture1d, Lookup::Bias);
        "tex1Dgrad" Floats &[SAMPLER_1D, float(1), float(1), float(1)] => float(4), Tex(Texture1d, Lookup::Gradient);
        "tex1Dlod" Floats &[SAMPLER_1D, float(4)] => float(4), Tex(Texture1d, Lookup::Level);
        "tex1Dproj" Floats &[SAMPLER_1D, float(4)] => float(4), Tex(Texture1d, Lookup::Projected);
        "tex2D" Floats &[SAMPLER_2D, float(2)] => float(4), Tex(Texture2d, Lookup::Plain);
        "tex2D" Floats &[SAMPLER_2D, float(2), float(2), float(2)] => float(4), Tex(Texture2d, Lookup::Gradient);
        "tex2Dbias" Floats &[SAMPLER_2D, float(4)] => float(4), Tex(Texture2d, Lookup::Bias);
        "tex2Dgrad" Floats &[SAMPLER_2D, float(2), float(2), float(2)] => float(4), Tex(Texture2d, Lookup::Gradient);
        "tex2Dlod" Floats &[SAMPLER_2D, float(4)] => float(4), Tex(Texture2d, Lookup::Level);
        "tex2Dproj" Floats &[SAMPLER_2D, float(4)] => float(4), Tex(Texture2d, Lookup::Projected);
        "tex3D" Floats &[SAMPLER_3D, float(3)] => float(4), Tex(Texture3d, Lookup::Plain);
        "tex3D" Floats &[SAMPLER_3D, float(3), float(3), float(3)] => float(4), Tex(Texture3d, Lookup::Gradient);
        "tex3Dbias" Floats &[SAMPLER_3D, float(4)] => float(4), Tex(Texture3d, Lookup::Bias);
        "tex3Dgrad" Floats &[SAMPLER_3D, float(3), float(3), float(3)] => float(4), Tex(Texture3d, Lookup::Gradient);
        "tex3Dlod" Floats &[SAMPLER_3D, float(4)] => float(4), Tex(Texture3d, Lookup::Level);
        "tex3Dproj" Floats &[SAMPLER_3D, float(4)] => float(4), Tex(Texture3d, Lookup::Projected);
        "texCUBE" Floats &[SAMPLER_CUBE, float(3)] => float(4), Tex(TextureCube, Lookup::Plain);
        "texCUBE" Floats &[SAMPLER_CUBE, float(3), float(3), float(3)] => float(4), Tex(TextureCube, Lookup::Gradient);
        "texCUBEbias" Floats &[SAMPLER_CUBE, float(4)] => float(4), Tex(TextureCube, Lookup::Bias);
        "texCUBEgrad" Floats &[SAMPLER_CUBE, float(3), float(3), float(3)] => float(4), Tex(TextureCube, Lookup::Gradient);
        "texCUBElod" Floats &[SAMPLER_CUBE, float(4)] => float(4), Tex(TextureCube, Lookup::Level);
        "texCUBEproj" Floats &[SAMPLER_CUBE, float(4)] => float(4), Tex(TextureCube, Lookup::Projected);
        "transpose" Anything &[T] => generic(Form::Transposed), Transpose;
        "trunc" Floats &[T] => T, Each(Trunc);
    }
};

#[cfg(test)]
mod tests {
    #[test]
    fn every_row_is_found_by_its_name() {
        for rows in super::TABLE.chunk_by(|one, other| one.name == other.name) {
            assert_eq!(super::signatures(rows[0].name).len(), rows.len(), "{}", rows[0].name);
        }
    }
}
