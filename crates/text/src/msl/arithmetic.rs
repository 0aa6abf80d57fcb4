//! The operations that Metal writes in its own way.

use dxshade_base::d3d::Stage;
use dxshade_ir::{Builtin, Flags, Inst, Op, Reduction, Scalar, Type};

use super::Writer;
use crate::expression::Sign::Unsigned;
use crate::expression::{Expr, Level, Operand};
use crate::operations::{Form, call, operator, reduction_sign};

const LOWEST_BIT: &str = "{T} _lowest_bit({T} a)
{
    return select(ctz(a), {T}(~0u), a == {T}(0u));
}";
const HIGHEST_SIGNED_BIT: &str = "{T} _highest_signed_bit({sT} a)
{
    return {T}(31u) - clz({T}(a ^ (a >> 31)));
}";
const BALLOT: &str = "uint4 _ballot(bool a)
{
    return uint4(as_type<uint2>(simd_vote::vote_t(simd_ballot(a))), 0u, 0u);
}";
const BALLOT_COUNT: &str = "uint _ballot_count(uint4 ballot, uint lanes)
{
    uint low = min(lanes, 32u);
    return popcount(extract_bits(ballot.x, 0u, low)) + popcount(extract_bits(ballot.y, 0u, lanes - low));
}";
const BALLOT_FIRST: &str = "uint _ballot_first(uint4 ballot)
{
    return ballot.x != 0u ? ctz(ballot.x) : 32u + ctz(ballot.y);
}";

#[inline(always)]
pub(super) fn form(inst: &Inst) -> Option<Form> {
    Some(match inst.op {
        Op::Select if inst.ty.lanes > 1 => call("select({2}, {1}, {0})"),
        Op::PackHalves => call("as_type<uint>(half2({0}))"),
        Op::UnpackHalves => call("float2(as_type<half2>({0}))"),
        Op::FMad if inst.flags.contains(Flags::PRECISE) => call("fma({0}, {1}, {2})"),
        Op::FRem => call("fmod({0}, {1})"),
        Op::FMin => call("fmin({0}, {1})"),
        Op::FMax => call("fmax({0}, {1})"),
        Op::Saturate => call("saturate({0})"),
        Op::Rsqrt => call("rsqrt({0})"),
        Op::RoundEven => call("rint({0})"),
        Op::SMulHigh => call("mulhi({s0}, {s1})").signed(),
        Op::UMulHigh => call("mulhi({0}, {1})"),
        Op::SBitField => call("extract_bits({s0}, {1}, {2})").signed(),
        Op::UBitField => call("extract_bits({0}, {1}, {2})"),
        Op::InsertBits => call("insert_bits({0}, {1}, {2}, {3})"),
        Op::ReverseBits => call("reverse_bits({0})"),
        Op::CountBits => call("popcount({0})"),
        Op::LowestBit => call("_lowest_bit({0})").with_helper(LOWEST_BIT),
        Op::HighestBit => operator(Level::Sum, "31u - clz({0})"),
        Op::HighestSignedBit => call("_highest_signed_bit({s0})").with_helper(HIGHEST_SIGNED_BIT),
        _ => return None,
    })
}

impl Writer<'_, '_> {
    /// Refuses a stage that has no neighbours to take derivatives from.
    pub(super) fn need_derivatives(&mut self) {
        if self.module.interface.stage != Stage::Pixel {
            self.refuse_feature("derivatives outside fragment functions");
        }
    }

    pub(super) fn derivative(&mut self, inst: &Inst) -> Expr {
        self.need_derivatives();
        self.computed((if inst.op == Op::DerivativeX { "dfdx(" } else { "dfdy(" }, inst.operand(0), ")"))
    }

    pub(super) fn wave(&mut self, inst: &Inst) -> Expr {
        if self.module.interface.stage == Stage::Vertex {
            return self.lacks("SIMD-group operations in vertex functions");
        }
        let form = match (inst.op, inst.aux) {
            (Op::IsHelper, _) => {
                self.need(230, "test for helper pixels");
                call("simd_is_helper_thread()")
            }
            (Op::WaveIsFirst, _) => call("simd_is_first()"),
            (Op::Ballot, _) => call("_ballot({0})").with_helper(BALLOT),
            (Op::BallotCount, 0) => call("_ballot_count({0}, 64u)").with_helper(BALLOT_COUNT),
            (Op::BallotCount, _) => {
                self.builtin(Builtin::LaneIndex);
                call("_ballot_count({0}, thread_index_in_simdgroup)").with_helper(BALLOT_COUNT)
            }
            (Op::BallotFirst, _) => call("_ballot_first({0})").with_helper(BALLOT_FIRST),
            (Op::WaveReduce, kind) if inst.ty == Type::BOOL => {
                call(if kind == Reduction::And as u8 { "simd_all({0})" } else { "simd_any({0})" })
            }
            (Op::WaveReduce | Op::WavePrefix | Op::WaveRead | Op::QuadRead | Op::QuadSwap, _) => {
                return self.exchange(inst);
            }
            (op, _) => return self.not_spelled_out(op.info().name),
        };
        self.apply(form, inst)
    }

    /// The operations that take values from other threads. They know neither booleans nor 64 bits.
    fn exchange(&mut self, inst: &Inst) -> Expr {
        /// By [`Reduction`].
        const REDUCTIONS: [&str; 9] = ["sum", "product", "min", "max", "min", "max", "and", "or", "xor"];
        let kind = usize::from(inst.aux);
        let other = inst.operands().nth(1).filter(|lane| lane.is_some());
        let function = match inst.op {
            Op::WaveReduce => ("simd_", REDUCTIONS[kind]),
            Op::WavePrefix if inst.aux > Reduction::Product as u8 => {
                return self.lacks("prefix but of sums and products");
            }
            Op::WavePrefix => ("simd_prefix_exclusive_", REDUCTIONS[kind]),
            Op::WaveRead => ("simd_", if other.is_some() { "shuffle" } else { "broadcast_first" }),
            Op::QuadRead => ("quad_", "broadcast"),
            _ => ("quad_", "shuffle_xor"),
        };
        let mask = (inst.op == Op::QuadSwap).then_some((", ", u32::from(inst.aux) + 1));
        let rest = (other.map(|lane| (", ushort(", lane, ")")), mask, ")");
        let sign = if inst.op == Op::WaveReduce { reduction_sign(inst) } else { Unsigned };
        let operand = Operand(inst.operand(0), sign, Level::Choice);
        match inst.ty.scalar {
            Scalar::I64 if inst.ty.lanes == 1 && !matches!(inst.op, Op::WaveReduce | Op::WavePrefix) => {
                self.computed(("as_type<ulong>(", function, "(as_type<uint2>(", operand, ")", rest, ")"))
            }
            Scalar::I64 => self.lacks("SIMD-group arithmetic on 64 bits"),
            Scalar::Bool => {
                self.computed((inst.ty, "(", function, "(", inst.ty.of(Scalar::I32), "(", operand, ")", rest, ")"))
            }
            _ => self.computed((function, "(", operand, rest)).with_sign(sign),
        }
    }
}
