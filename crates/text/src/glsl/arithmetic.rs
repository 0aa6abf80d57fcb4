//! The operations that GLSL writes in its own way.

use dxshade_ir::{Fineness, Flags, Inst, Op, Reduction, Scalar, Type};

use super::Writer;
use super::features::*;
use crate::expression::Sign::{Signed, Unsigned};
use crate::expression::{Expr, Level, Operand, WithSign};
use crate::operations::{Form, call, operator, reduction_sign};

const REMAINDER: &str = "{T} _remainder({T} a, {T} b)
{
    return a - b * trunc(a / b);
}";
const SIGNED_HIGH: &str = "{sT} _multiply_high({sT} a, {sT} b)
{
    {sT} high, low;
    imulExtended(a, b, high, low);
    return high;
}";
const UNSIGNED_HIGH: &str = "{T} _multiply_high({T} a, {T} b)
{
    {T} high, low;
    umulExtended(a, b, high, low);
    return high;
}";
const SELECT: &str = "{T} _mix({T} a, {T} b, {B} c)
{
    return {T}({U}(a) ^ (({U}(a) ^ {U}(b)) & -{U}(c)));
}";

/// GLSL's comparisons and logical operators take only scalars.
#[inline(always)]
fn of_vectors(op: Op) -> Option<Form> {
    Some(match op {
        Op::FEq | Op::IEq => call("equal({0}, {1})"),
        Op::FNe | Op::INe | Op::Xor => call("notEqual({0}, {1})"),
        Op::FLt | Op::ULt => call("lessThan({0}, {1})"),
        Op::FGe | Op::UGe => call("greaterThanEqual({0}, {1})"),
        Op::SLt => call("lessThan({s0}, {s1})"),
        Op::SGe => call("greaterThanEqual({s0}, {s1})"),
        Op::And => call("{T}({U}({0}) & {U}({1}))"),
        Op::Or => call("{T}({U}({0}) | {U}({1}))"),
        Op::Not => call("not({0})"),
        _ => return None,
    })
}

/// NVIDIA's driver 580 picks the wrong lanes if the condition is built from several values and repeats a lane, as
/// `bvec4(p, q, p, q)` does. It is right once the condition has been through integers.
fn mix(condition: &Inst) -> Form {
    let is_repeat = |lane: u8| (0..lane).any(|earlier| condition.source(earlier) == condition.source(lane));
    let is_misread = condition.op == Op::Compose
        && condition.operands().any(|source| source != condition.operand(0))
        && (1..condition.ty.lanes).any(is_repeat);
    call(if is_misread { "mix({2}, {1}, {B}({U}({0})))" } else { "mix({2}, {1}, {0})" })
}

impl Writer<'_, '_> {
    #[inline(always)]
    pub(super) fn form(&mut self, inst: &Inst) -> Option<Form> {
        let Type { scalar, lanes } = inst.ty;
        if scalar == Scalar::Bool && lanes > 1 && inst.op != Op::Select {
            return of_vectors(inst.op);
        }
        Some(match inst.op {
            Op::PackHalves => self.needing(&HALF_PACKING, call("packHalf2x16({0})")),
            Op::UnpackHalves => self.needing(&HALF_PACKING, call("unpackHalf2x16({0})")),
            Op::SMulHigh => self.bit_function("_multiply_high({s0}, {s1})").with_helper(SIGNED_HIGH).signed(),
            Op::UMulHigh => self.bit_function("_multiply_high({0}, {1})").with_helper(UNSIGNED_HIGH),
            Op::SBitField => self.bit_function("bitfieldExtract({s0}, {s1}, {s2})").signed(),
            Op::UBitField => self.bit_function("bitfieldExtract({0}, {s1}, {s2})"),
            Op::InsertBits => self.bit_function("bitfieldInsert({0}, {1}, {s2}, {s3})"),
            Op::ReverseBits => self.bit_function("bitfieldReverse({0})"),
            Op::CountBits => self.bit_function("bitCount({0})").signed(),
            Op::LowestBit => self.bit_function("findLSB({0})").signed(),
            Op::HighestBit => self.bit_function("findMSB({0})").signed(),
            Op::HighestSignedBit => self.bit_function("findMSB({s0})").signed(),
            Op::Select if lanes > 1 && (scalar.is_float() || self.has(&INTEGER_MIX)) => {
                mix(&self.module[inst.operand(0)])
            }
            // Integers of other widths come only with versions that can mix them.
            Op::Select if lanes > 1 => call("_mix({2}, {1}, {0})").with_helper(SELECT),
            Op::FMad if inst.flags.contains(Flags::PRECISE) && self.has_precise => call("fma({0}, {1}, {2})"),
            // Mesa takes no count of 64 bits.
            Op::Shl if scalar == Scalar::I64 => operator(Level::Bitwise, "{0-} << {U}({1})"),
            Op::UShr if scalar == Scalar::I64 => operator(Level::Bitwise, "{0-} >> {U}({1})"),
            Op::SShr if scalar == Scalar::I64 => operator(Level::Bitwise, "{s0-} >> {U}({1})").signed(),
            Op::FRem => call("_remainder({0}, {1})").with_helper(REMAINDER),
            Op::FMin => call("min({0}, {1})"),
            Op::FMax => call("max({0}, {1})"),
            Op::Saturate if scalar == Scalar::F32 => call("clamp({0}, 0.0, 1.0)"),
            Op::Saturate => call("clamp({0}, {T}(0), {T}(1))"),
            Op::Rsqrt => call("inversesqrt({0})"),
            Op::RoundEven => call("roundEven({0})"),
            _ => return None,
        })
    }

    fn needing(&mut self, feature: &Feature, form: Form) -> Form {
        self.need(feature);
        form
    }

    fn bit_function(&mut self, text: &'static str) -> Form {
        self.needing(&BIT_FUNCTIONS, call(text))
    }

    /// A coarse derivative may be a fine one, so the plain function stands in for it.
    pub(super) fn derivative(&mut self, inst: &Inst) -> Expr {
        let fineness = match Fineness::ALL[usize::from(inst.aux)] {
            Fineness::Coarse if self.has(&DERIVATIVE_CONTROL) => "Coarse(",
            Fineness::Fine => {
                self.need(&DERIVATIVE_CONTROL);
                "Fine("
            }
            _ => "(",
        };
        let function = if inst.op == Op::DerivativeX { "dFdx" } else { "dFdy" };
        if inst.ty.scalar == Scalar::F32 {
            return self.computed((function, fineness, inst.operand(0), ")"));
        }
        self.computed((inst.ty, "(", function, fineness, inst.ty.of(Scalar::F32), "(", inst.operand(0), ")))"))
    }

    /// GLSL has one function for each pair of types, and none that takes more than one wide lane apart.
    pub(super) fn bitcast(&mut self, expr: Expr, ty: Type) -> Expr {
        use Scalar::*;
        let from = expr.ty;
        let function = match (from.scalar, ty.scalar) {
            _ if from == ty => return expr,
            (F32, I32) => "floatBitsToUint(",
            (I32, F32) if expr.sign() == Signed => {
                return self.computed(("intBitsToFloat(", expr, ")")).of(ty);
            }
            (I32, F32) => "uintBitsToFloat(",
            (F16, I16) => "float16BitsToUint16(",
            (I16, F16) => "uint16BitsToFloat16(",
            (F64, I64) => "doubleBitsToUint64(",
            (I64, F64) => "uint64BitsToDouble(",
            _ if from.lanes.min(ty.lanes) > 1 => {
                let (expr, half) = (self.make_reusable(expr), from.lanes / 2);
                let [low, high] = [0, half].map(|first| {
                    let part = self.lanes(expr, first, half);
                    self.bitcast(part, ty.scalar.times(ty.lanes / 2))
                });
                return self.computed((ty, "(", low, ", ", high, ")")).of(ty);
            }
            (I32, F64) => "packDouble2x32(",
            (F64, I32) => "unpackDouble2x32(",
            (I32, I64) => "packUint2x32(",
            (I64, I32) => "unpackUint2x32(",
            (I16, I32) => "packUint2x16(",
            (I32, I16) => "unpackUint2x16(",
            (I16, I64) => "packUint4x16(",
            (I64, I16) => "unpackUint4x16(",
            (F16, I32) => "packFloat2x16(",
            (I32, F16) => "unpackFloat2x16(",
            _ => {
                let words = self.bitcast(expr, I32.times((ty.bits() / 32) as u8));
                return self.bitcast(words, ty);
            }
        };
        self.computed((function, WithSign(expr, Unsigned), ")")).of(ty)
    }

    pub(super) fn wave(&mut self, inst: &Inst) -> Expr {
        let (feature, text) = match (inst.op, inst.aux) {
            (Op::IsHelper, _) => (&HELPERS, "gl_HelperInvocation"),
            (Op::WaveIsFirst, _) => (&WAVES, "subgroupElect()"),
            (Op::Ballot, _) => (&WAVE_BALLOT, "subgroupBallot({0})"),
            (Op::BallotCount, 0) => (&WAVE_BALLOT, "subgroupBallotBitCount({0})"),
            (Op::BallotCount, _) => (&WAVE_BALLOT, "subgroupBallotExclusiveBitCount({0})"),
            (Op::BallotFirst, _) => (&WAVE_BALLOT, "subgroupBallotFindLSB({0})"),
            (Op::WaveRead, _) if inst.operand(1).is_some() => (&WAVE_SHUFFLE, "subgroupShuffle({0}, {1})"),
            (Op::WaveRead, _) => (&WAVE_BALLOT, "subgroupBroadcastFirst({0})"),
            (Op::QuadRead, _) => (&WAVE_QUADS, "subgroupQuadBroadcast({0}, {1})"),
            (Op::QuadSwap, 0) => (&WAVE_QUADS, "subgroupQuadSwapHorizontal({0})"),
            (Op::QuadSwap, 1) => (&WAVE_QUADS, "subgroupQuadSwapVertical({0})"),
            (Op::QuadSwap, _) => (&WAVE_QUADS, "subgroupQuadSwapDiagonal({0})"),
            (Op::WaveReduce, kind) if inst.ty == Type::BOOL => {
                (&WAVE_VOTE, if kind == Reduction::And as u8 { "subgroupAll({0})" } else { "subgroupAny({0})" })
            }
            (Op::WaveReduce | Op::WavePrefix, _) => return self.wave_arithmetic(inst),
            (op, _) => return self.not_spelled_out(op.info().name),
        };
        self.need_wave(feature, inst.ty.scalar);
        self.apply(call(text), inst)
    }

    fn need_wave(&mut self, feature: &Feature, scalar: Scalar) {
        self.need(feature);
        match scalar {
            Scalar::I16 => self.need(&WAVE_INT16),
            Scalar::I64 => self.need(&WAVE_INT64),
            Scalar::F16 => self.need(&WAVE_FLOAT16),
            _ => {}
        }
    }

    fn wave_arithmetic(&mut self, inst: &Inst) -> Expr {
        /// By [`Reduction`].
        const REDUCTIONS: [&str; 9] = ["Add", "Mul", "Min", "Max", "Min", "Max", "And", "Or", "Xor"];
        self.need_wave(&WAVE_ARITHMETIC, inst.ty.scalar);
        let sign = reduction_sign(inst);
        let extent = (inst.op == Op::WavePrefix).then_some("Exclusive");
        let operand = Operand(inst.operand(0), sign, Level::Choice);
        self.computed(("subgroup", extent, REDUCTIONS[usize::from(inst.aux)], "(", operand, ")")).with_sign(sign)
    }
}
