//! Instructions that compute a value from their operands alone.

use dxshade_ir::{Fineness, Flags, Inst, Op, Scalar, Type};
use spirv::{Capability, Decoration, GlslStd450Op as Glsl, Op as Spv};

use crate::Writer;
use crate::assembly::Id;
use crate::section::head;

enum Encoding {
    Core(Spv),
    /// For integers, and for booleans.
    Bitwise(Spv, Spv),
    Extended(Glsl),
}

/// The operations that are one instruction with the same operands.
const fn encoding(op: Op) -> Option<Encoding> {
    use Encoding::{Bitwise, Core, Extended};
    Some(match op {
        Op::Select => Core(Spv::Select),
        Op::Bitcast => Core(Spv::Bitcast),
        Op::FToS => Core(Spv::ConvertFToS),
        Op::FToU => Core(Spv::ConvertFToU),
        Op::SToF => Core(Spv::ConvertSToF),
        Op::UToF => Core(Spv::ConvertUToF),
        Op::FResize => Core(Spv::FConvert),
        Op::SResize => Core(Spv::SConvert),
        Op::UResize => Core(Spv::UConvert),
        Op::PackHalves => Extended(Glsl::PackHalf2x16),
        Op::UnpackHalves => Extended(Glsl::UnpackHalf2x16),
        Op::FAdd => Core(Spv::FAdd),
        Op::FSub => Core(Spv::FSub),
        Op::FMul => Core(Spv::FMul),
        Op::FDiv => Core(Spv::FDiv),
        Op::FRem => Core(Spv::FRem),
        Op::FMad => Extended(Glsl::Fma),
        Op::FMin => Extended(Glsl::NMin),
        Op::FMax => Extended(Glsl::NMax),
        Op::FNeg => Core(Spv::FNegate),
        Op::FAbs => Extended(Glsl::FAbs),
        Op::Sqrt => Extended(Glsl::Sqrt),
        Op::Rsqrt => Extended(Glsl::InverseSqrt),
        Op::Exp2 => Extended(Glsl::Exp2),
        Op::Log2 => Extended(Glsl::Log2),
        Op::Sin => Extended(Glsl::Sin),
        Op::Cos => Extended(Glsl::Cos),
        Op::Tan => Extended(Glsl::Tan),
        Op::Asin => Extended(Glsl::Asin),
        Op::Acos => Extended(Glsl::Acos),
        Op::Atan => Extended(Glsl::Atan),
        Op::Sinh => Extended(Glsl::Sinh),
        Op::Cosh => Extended(Glsl::Cosh),
        Op::Tanh => Extended(Glsl::Tanh),
        Op::Fract => Extended(Glsl::Fract),
        Op::Floor => Extended(Glsl::Floor),
        Op::Ceil => Extended(Glsl::Ceil),
        Op::Trunc => Extended(Glsl::Trunc),
        Op::RoundEven => Extended(Glsl::RoundEven),
        Op::Dot => Core(Spv::Dot),
        Op::FEq => Core(Spv::FOrdEqual),
        Op::FNe => Core(Spv::FUnordNotEqual),
        Op::FLt => Core(Spv::FOrdLessThan),
        Op::FGe => Core(Spv::FOrdGreaterThanEqual),
        Op::IAdd => Core(Spv::IAdd),
        Op::ISub => Core(Spv::ISub),
        Op::IMul => Core(Spv::IMul),
        Op::INeg => Core(Spv::SNegate),
        Op::UDiv => Core(Spv::UDiv),
        Op::URem => Core(Spv::UMod),
        Op::SMin => Extended(Glsl::SMin),
        Op::SMax => Extended(Glsl::SMax),
        Op::UMin => Extended(Glsl::UMin),
        Op::UMax => Extended(Glsl::UMax),
        Op::And => Bitwise(Spv::BitwiseAnd, Spv::LogicalAnd),
        Op::Or => Bitwise(Spv::BitwiseOr, Spv::LogicalOr),
        Op::Xor => Bitwise(Spv::BitwiseXor, Spv::LogicalNotEqual),
        Op::Not => Bitwise(Spv::Not, Spv::LogicalNot),
        Op::Shl => Core(Spv::ShiftLeftLogical),
        Op::SShr => Core(Spv::ShiftRightArithmetic),
        Op::UShr => Core(Spv::ShiftRightLogical),
        Op::SBitField => Core(Spv::BitFieldSExtract),
        Op::UBitField => Core(Spv::BitFieldUExtract),
        Op::InsertBits => Core(Spv::BitFieldInsert),
        Op::ReverseBits => Core(Spv::BitReverse),
        Op::CountBits => Core(Spv::BitCount),
        Op::LowestBit => Extended(Glsl::FindILsb),
        Op::HighestBit => Extended(Glsl::FindUMsb),
        Op::HighestSignedBit => Extended(Glsl::FindSMsb),
        Op::IEq => Bitwise(Spv::IEqual, Spv::LogicalEqual),
        Op::INe => Bitwise(Spv::INotEqual, Spv::LogicalNotEqual),
        Op::SLt => Core(Spv::SLessThan),
        Op::SGe => Core(Spv::SGreaterThanEqual),
        Op::ULt => Core(Spv::ULessThan),
        Op::UGe => Core(Spv::UGreaterThanEqual),
        Op::Any => Core(Spv::Any),
        _ => return None,
    })
}

/// An [`Encoding`] as the words that it gives.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub(crate) struct Prepared {
    head: u32,
    /// The first word where the operands are booleans, if that is another; else 0.
    head_on_booleans: u32,
    /// The number in the extended set, or 0.
    extended: u32,
}

impl Prepared {
    const fn new(op: Op) -> Self {
        let none = Self { head: 0, head_on_booleans: 0, extended: 0 };
        let length = 3 + op.info().operands.len();
        match encoding(op) {
            Some(Encoding::Core(op)) => Self { head: head(op, length), ..none },
            Some(Encoding::Bitwise(op, other)) => {
                Self { head: head(op, length), head_on_booleans: head(other, length), ..none }
            }
            Some(Encoding::Extended(op)) => Self { head: head(Spv::ExtInst, length + 2), extended: op as u32, ..none },
            None => none,
        }
    }

    #[inline(always)]
    pub(crate) fn of(op: Op) -> Option<&'static Self> {
        static TABLE: [Prepared; Op::ALL.len()] = dxshade_ir::table_by_op!(Prepared::new);
        Some(&TABLE[op as usize]).filter(|prepared| prepared.head != 0)
    }
}

impl Writer<'_> {
    #[inline(always)]
    pub(crate) fn arithmetic(&mut self, inst: &Inst, prepared: &Prepared) -> Id {
        let on_booleans = prepared.head_on_booleans != 0 && self.module.ty(inst.operand(0)).scalar == Scalar::Bool;
        let head = if on_booleans { prepared.head_on_booleans } else { prepared.head };
        let id = self.out.prepared(head, prepared.extended, inst.ty, self.operands(inst));
        if !inst.flags.is_empty() {
            self.decorate_precision(id, inst);
        }
        id
    }

    /// Arithmetic that has no [`Encoding`].
    pub(crate) fn other_arithmetic(&mut self, inst: &Inst) -> Id {
        let id = match inst.op {
            Op::Saturate => {
                let [value] = self.operands(inst);
                let [zero, one] = self.out.unit_range(inst.ty);
                self.out.extended(Glsl::NClamp, inst.ty, [value, zero, one, 0], 3)
            }
            Op::SMulHigh | Op::UMulHigh => {
                let operands = self.operands::<2>(inst);
                let half = self.out.ty(inst.ty);
                let halves = self.out.shared_type(Spv::TypeStruct, &[half, half]);
                let op = if inst.op == Op::SMulHigh { Spv::SMulExtended } else { Spv::UMulExtended };
                let product = self.out.op(op, halves, &operands);
                self.out.op(Spv::CompositeExtract, half, &[product, 1])
            }
            _ => {
                const BY_FINENESS: [[Spv; 2]; 3] =
                    [[Spv::DPdx, Spv::DPdy], [Spv::DPdxCoarse, Spv::DPdyCoarse], [Spv::DPdxFine, Spv::DPdyFine]];
                if inst.aux != Fineness::Any as u8 {
                    self.out.require(Capability::DerivativeControl);
                }
                let op = BY_FINENESS[usize::from(inst.aux)][usize::from(inst.op == Op::DerivativeY)];
                self.out.typed(op, inst.ty, &self.operands::<1>(inst))
            }
        };
        self.decorate_precision(id, inst);
        id
    }

    #[inline(never)]
    fn decorate_precision(&mut self, id: Id, inst: &Inst) {
        let can_contract = matches!(inst.op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FMad | Op::Dot);
        if inst.flags.contains(Flags::PRECISE) && can_contract {
            self.out.decorate(id, Decoration::NoContraction, &[]);
        }
        if inst.flags.contains(Flags::RELAXED) && self.job.device.relaxed_precision && inst.ty.scalar == Scalar::F32 {
            self.out.decorate(id, Decoration::RelaxedPrecision, &[]);
        }
    }

    /// The shortest of an extraction, a shuffle of two vectors, and a construction.
    #[inline(always)]
    pub(crate) fn compose(&mut self, inst: &Inst) -> Id {
        let [first, second, third, fourth] = inst.padded_operands();
        let (id, ty) = (self.id(first), self.module.ty(first));
        if inst.ty.lanes == 1 {
            return self.extract(id, ty, inst.aux & 3);
        }
        if second != first || third != first && third.is_some() || fourth != first && fourth.is_some() {
            self.compose_several(inst)
        } else if ty.lanes == 1 {
            self.out.core(Spv::CompositeConstruct, inst.ty, [id; 4], inst.ty.lanes.into())
        } else {
            self.out.shuffle(inst.ty, [id; 2], positions(inst))
        }
    }

    #[inline(never)]
    fn compose_several(&mut self, inst: &Inst) -> Id {
        // A missing operand is one lane wide.
        let sources = inst.padded_operands();
        let count = usize::from(inst.ty.lanes);
        let widths = sources.map(|source| self.module.ty(source).lanes);
        if widths == [1; 4] {
            return self.out.core(Spv::CompositeConstruct, inst.ty, self.operands(inst), count);
        }
        let other = (1..4).find(|&lane| sources[lane] != sources[0]).unwrap_or(0);
        let pair = [sources[0], sources[other]];
        if widths[0] == 1
            || widths[other] == 1
            || sources[2..].iter().any(|source| source.is_some() && !pair.contains(source))
        {
            return self.construct(inst, widths);
        }
        let mut positions = positions(inst);
        for (position, source) in positions.iter_mut().zip(sources) {
            *position += if source == pair[0] { 0 } else { u32::from(widths[0]) };
        }
        self.out.shuffle(inst.ty, pair.map(|source| self.id(source)), positions)
    }

    fn construct(&mut self, inst: &Inst, widths: [u8; 4]) -> Id {
        let (mut parts, mut count, mut lane) = ([0; 4], 0, 0);
        while lane < inst.ty.lanes {
            let source = inst.source(lane);
            let width = widths[usize::from(lane & 3)];
            let is_whole = source.position() == 0
                && lane + width <= inst.ty.lanes
                && (1..width).all(|each| inst.source(lane + each) == source.value().lane(each));
            parts[count & 3] = if is_whole {
                self.id(source.value())
            } else if lane > 0 && count == usize::from(lane) && inst.source(lane - 1) == source {
                parts[count - 1]
            } else {
                self.extract(self.id(source.value()), inst.ty.scalar.times(width), source.position())
            };
            lane += if is_whole { width } else { 1 };
            count += 1;
        }
        if count == 1 { parts[0] } else { self.out.core(Spv::CompositeConstruct, inst.ty, parts, count) }
    }

    #[inline(always)]
    pub(crate) fn extract(&mut self, id: Id, ty: Type, lane: u8) -> Id {
        if ty.lanes == 1 { id } else { self.out.typed(Spv::CompositeExtract, ty.lane(), &[id, lane.into()]) }
    }
}

/// Where each lane of a `compose` is in its source.
#[inline(always)]
fn positions(compose: &Inst) -> [u32; 4] {
    [0, 2, 4, 6].map(|shift| u32::from(compose.aux) >> shift & 3)
}
