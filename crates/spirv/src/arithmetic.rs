//! Instructions that compute a value from their operands alone.

use dxshade_ir::{Fineness, Flags, Inst, Op, Scalar, Type, Value};
use spirv::{Capability, Decoration, GlslStd450Op as Glsl, Op as Spv};

use crate::Writer;
use crate::assembly::Id;

enum Encoding {
    Core(Spv),
    /// For integers, and for booleans.
    Bitwise(Spv, Spv),
    Extended(Glsl),
}

/// The operations that are one instruction with the same operands.
#[inline(always)]
fn encoding(op: Op) -> Option<Encoding> {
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

impl Writer<'_> {
    /// `None` if the instruction is of another kind.
    #[inline(always)]
    pub(crate) fn arithmetic(&mut self, inst: &Inst) -> Option<Id> {
        if inst.op == Op::Compose {
            return Some(self.compose(inst));
        }
        let count = inst.operands().len();
        let id = match encoding(inst.op) {
            Some(Encoding::Core(op)) => self.core(op, inst),
            Some(Encoding::Bitwise(on_integers, on_booleans)) => self.core(
                if self.module.ty(inst.operand(0)).scalar == Scalar::Bool { on_booleans } else { on_integers },
                inst,
            ),
            Some(Encoding::Extended(op)) => self.out.extended(op, inst.ty, self.operands(inst), count),
            None => self.other_arithmetic(inst)?,
        };
        if !inst.flags.is_empty() {
            self.decorate_precision(id, inst);
        }
        Some(id)
    }

    #[inline(always)]
    fn core(&mut self, op: Spv, inst: &Inst) -> Id {
        self.out.core(op, inst.ty, self.operands(inst), inst.operands().len())
    }

    #[inline(never)]
    fn other_arithmetic(&mut self, inst: &Inst) -> Option<Id> {
        Some(match inst.op {
            Op::Saturate => {
                let ([value], [zero, one]) = (self.operands(inst), self.out.unit_range(inst.ty));
                self.out.extended(Glsl::NClamp, inst.ty, [value, zero, one, 0], 3)
            }
            Op::SMulHigh | Op::UMulHigh => {
                let (operands, half) = (self.operands::<2>(inst), self.out.ty(inst.ty));
                let halves = self.out.shared_type(Spv::TypeStruct, &[half, half]);
                let op = if inst.op == Op::SMulHigh { Spv::SMulExtended } else { Spv::UMulExtended };
                let product = self.out.op(op, halves, &operands);
                self.out.op(Spv::CompositeExtract, half, &[product, 1])
            }
            Op::DerivativeX | Op::DerivativeY => {
                const BY_FINENESS: [[Spv; 2]; 3] =
                    [[Spv::DPdx, Spv::DPdy], [Spv::DPdxCoarse, Spv::DPdyCoarse], [Spv::DPdxFine, Spv::DPdyFine]];
                if inst.aux != Fineness::Any as u8 {
                    self.out.require(Capability::DerivativeControl);
                }
                self.core(BY_FINENESS[usize::from(inst.aux)][usize::from(inst.op == Op::DerivativeY)], inst)
            }
            _ => return None,
        })
    }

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
    fn compose(&mut self, inst: &Inst) -> Id {
        let [first, others @ ..] = inst.padded_operands();
        let (id, ty) = (self.id(first), self.module.ty(first));
        let positions = [0, 1, 2, 3].map(|lane| inst.source(lane).position());
        if inst.ty.lanes == 1 {
            return self.extract(id, ty, positions[0]);
        }
        match others.into_iter().find(|&source| source != first && source.is_some()) {
            None if ty.lanes > 1 => self.out.shuffle(inst.ty, [id; 2], positions.map(u32::from)),
            second => self.compose_several(inst, second.unwrap_or(first)),
        }
    }

    #[inline(never)]
    fn compose_several(&mut self, inst: &Inst, second: Value) -> Id {
        let first = inst.operand(0);
        let (first_lanes, second_lanes) = (self.module.ty(first).lanes, self.module.ty(second).lanes);
        if first_lanes == 1 || second_lanes == 1 || inst.operands().any(|source| source != first && source != second) {
            return self.construct(inst);
        }
        let positions = [0, 1, 2, 3]
            .map(|lane| inst.source(lane))
            .map(|source| u32::from(source.position() + if source.value() == first { 0 } else { first_lanes }));
        self.out.shuffle(inst.ty, [self.id(first), self.id(second)], positions)
    }

    fn construct(&mut self, inst: &Inst) -> Id {
        let (mut parts, mut count, mut lane) = ([0; 4], 0, 0);
        while lane < inst.ty.lanes {
            let source = inst.source(lane).value();
            let width = self.module.ty(source).lanes;
            let is_whole =
                lane + width <= inst.ty.lanes && (0..width).all(|each| inst.source(lane + each) == source.lane(each));
            let repeats = lane > 0 && count == usize::from(lane) && inst.source(lane - 1) == inst.source(lane);
            parts[count] = match (is_whole, repeats) {
                (true, _) => self.id(source),
                (false, true) => parts[count - 1],
                (false, false) => self.lane(inst, lane),
            };
            lane += if is_whole { width } else { 1 };
            count += 1;
        }
        if count == 1 { parts[0] } else { self.out.core(Spv::CompositeConstruct, inst.ty, parts, count) }
    }

    fn lane(&mut self, compose: &Inst, lane: u8) -> Id {
        let source = compose.source(lane);
        let id = self.id(source.value());
        self.extract(id, self.module.ty(source.value()), source.position())
    }

    #[inline(always)]
    pub(crate) fn extract(&mut self, id: Id, ty: Type, lane: u8) -> Id {
        if ty.lanes == 1 { id } else { self.out.typed(Spv::CompositeExtract, ty.lane(), &[id, lane.into()]) }
    }
}
