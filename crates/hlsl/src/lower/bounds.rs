//! The least and the most that a value can be. FXC unrolls a loop such as `i < lerp(8, 4, saturate(x))` because it
//! sees that it ends, and refuses an index that can never be in range. Like FXC, this takes it that nothing overflows.

use dxshade_ir::{Lane, Op, Scalar, Value};

use super::Lowerer;

/// How many instructions one question may look at.
const BUDGET: u32 = 96;

/// Integers are read as signed.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub least: f64,
    pub most: f64,
}

impl Bounds {
    const ANY: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    const fn new(least: f64, most: f64) -> Self {
        Self { least, most }
    }

    /// By a function that never falls.
    fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self::new(function(self.least), function(self.most))
    }

    fn zip(self, other: Self, function: fn(f64, f64) -> f64) -> Self {
        Self::new(function(self.least, other.least), function(self.most, other.most))
    }

    fn negated(self) -> Self {
        Self::new(-self.most, -self.least)
    }

    fn times(self, other: Self) -> Self {
        let corners = [self.least, self.most].map(|side| [side * other.least, side * other.most]);
        // Zero times no bound is zero.
        let corners = corners.as_flattened().iter().map(|&corner| if corner.is_nan() { 0.0 } else { corner });
        Self::new(corners.clone().fold(f64::INFINITY, f64::min), corners.fold(f64::NEG_INFINITY, f64::max))
    }

    /// Of the same bits, read as unsigned.
    fn unsigned(self) -> Self {
        if self.least >= 0.0 { self } else { Self::new(0.0, u32::MAX.into()) }
    }

    /// The inverse.
    fn signed(self) -> Self {
        if self.most <= i32::MAX.into() { self } else { Self::ANY }
    }

    /// Whether every value is below every one of `other`, or none is.
    fn is_below(self, other: Self) -> Option<bool> {
        (self.most < other.least || self.least >= other.most).then_some(self.most < other.least)
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn bounds(&self, value: Value) -> Bounds {
        self.bounds_of(value.lane(0), &mut { BUDGET })
    }

    /// A condition, as a constant if the bounds of what it compares decide it.
    pub(super) fn decided(&mut self, condition: Value) -> Value {
        let verdict =
            if self.b[condition].is_constant() { None } else { self.decide(condition.lane(0), &mut { BUDGET }) };
        verdict.map_or(condition, |holds| self.b.bool(holds))
    }

    fn decide(&self, lane: Lane, budget: &mut u32) -> Option<bool> {
        *budget = budget.checked_sub(1)?;
        let lane = self.b.origin(lane);
        let inst = &self.b[lane.value()];
        let operands = [0, 1].map(|index| inst.operand(index).lane(lane.position()));
        let mut sides = || operands.map(|side| self.bounds_of(side, budget));
        match inst.op {
            Op::Const => Some(inst.bits() != 0),
            Op::Not => self.decide(operands[0], budget).map(|holds| !holds),
            Op::And | Op::Or => {
                let (verdicts, decisive) = (operands.map(|side| self.decide(side, budget)), Some(inst.op == Op::Or));
                if verdicts.contains(&decisive) { decisive } else { verdicts[0].and(verdicts[1]) }
            }
            Op::SLt | Op::FLt | Op::SGe | Op::FGe | Op::ULt | Op::UGe => {
                let is_unsigned = matches!(inst.op, Op::ULt | Op::UGe);
                let [left, right] = sides().map(|side| if is_unsigned { side.unsigned() } else { side });
                left.is_below(right).map(|is_below| is_below == matches!(inst.op, Op::SLt | Op::FLt | Op::ULt))
            }
            Op::IEq | Op::INe => {
                let [left, right] = sides();
                let is_same = left.least == right.most && left.most == right.least;
                let is_apart = left.most < right.least || right.most < left.least;
                (is_same || is_apart).then_some(is_same == (inst.op == Op::IEq))
            }
            _ => None,
        }
    }

    fn bounds_of(&self, lane: Lane, budget: &mut u32) -> Bounds {
        let lane = self.b.origin(lane);
        let inst = &self.b[lane.value()];
        if *budget == 0 || !matches!(inst.ty.scalar, Scalar::I32 | Scalar::F32) {
            return Bounds::ANY;
        }
        *budget -= 1;
        let constant = |index| self.b.lane_bits(inst.operand(index).lane(lane.position())).map(|bits| bits as u32);
        let mut of = |index| self.bounds_of(inst.operand(index).lane(lane.position()), budget);
        let sum = |left: f64, right: f64| left + right;
        let bounds = match inst.op {
            Op::Const if inst.ty.scalar == Scalar::F32 => {
                Bounds::ANY.map(|_| f32::from_bits(inst.bits() as u32).into())
            }
            Op::Const => Bounds::ANY.map(|_| (inst.bits() as i32).into()),
            Op::Phi => self.exits.counter.filter(|it| it.0 == lane.value()).map_or(Bounds::ANY, |(_, bounds)| bounds),
            Op::Builtin if inst.builtin() != dxshade_ir::Builtin::Coverage => Bounds::new(0.0, f64::INFINITY),
            Op::Select => match ([of(1), of(2)], self.decide(inst.operand(0).lane(lane.position()), budget)) {
                ([chosen, _], Some(true)) | ([_, chosen], Some(false)) => chosen,
                ([yes, no], None) => Bounds::new(yes.least.min(no.least), yes.most.max(no.most)),
            },
            Op::IAdd | Op::FAdd => of(0).zip(of(1), sum),
            Op::ISub | Op::FSub => of(0).zip(of(1).negated(), sum),
            Op::IMul | Op::FMul => of(0).times(of(1)),
            Op::FMad => of(0).times(of(1)).zip(of(2), sum),
            Op::INeg | Op::FNeg => of(0).negated(),
            Op::SMin | Op::FMin => of(0).zip(of(1), f64::min),
            Op::SMax | Op::FMax => of(0).zip(of(1), f64::max),
            Op::UMin => of(0).unsigned().zip(of(1).unsigned(), f64::min).signed(),
            Op::UMax => of(0).unsigned().zip(of(1).unsigned(), f64::max).signed(),
            Op::And => Bounds::new(0.0, of(0).unsigned().most.min(of(1).unsigned().most)).signed(),
            Op::Or => {
                let [left, right] = [of(0).unsigned(), of(1).unsigned()];
                Bounds::new(left.least.max(right.least), left.most + right.most).signed()
            }
            Op::UShr if let Some(count) = constant(1) => {
                of(0).unsigned().map(|side| (side / f64::from(1u32 << (count & 31))).floor()).signed()
            }
            Op::UDiv if let Some(divisor @ 1..) = constant(1) => {
                of(0).unsigned().map(|side| (side / f64::from(divisor)).floor()).signed()
            }
            Op::URem if let Some(divisor @ 1..) = constant(1) => Bounds::new(0.0, (divisor - 1).into()).signed(),
            Op::SRem if let Some(divisor @ 1..0x8000_0000) = constant(1) => {
                Bounds::new(-f64::from(divisor - 1), (divisor - 1).into())
            }
            Op::Saturate => of(0).map(|side| side.clamp(0.0, 1.0)),
            Op::Fract => Bounds::new(0.0, 1.0),
            Op::Sin | Op::Cos => Bounds::new(-1.0, 1.0),
            Op::FAbs => {
                let signed = of(0);
                Bounds::new(0.0, signed.most.max(-signed.least))
            }
            Op::Floor => of(0).map(f64::floor),
            Op::Ceil => of(0).map(f64::ceil),
            Op::RoundEven => of(0).map(f64::round_ties_even),
            Op::Trunc | Op::FToS => of(0).map(f64::trunc),
            Op::FToU => of(0).map(|side| side.max(0.0).trunc()).signed(),
            Op::SToF => of(0),
            Op::UToF => of(0).unsigned(),
            _ => Bounds::ANY,
        };
        // Floats round at each step, and an integer that has surely wrapped could be anything.
        let has_wrapped = [bounds.least, bounds.most].iter().any(|side| side.is_finite() && side.abs() > 2f64.powi(31));
        match inst.ty.scalar {
            _ if bounds.least.is_nan() || bounds.most.is_nan() => Bounds::ANY,
            Scalar::F32 => bounds.map(|side| (side as f32).into()),
            _ if has_wrapped => Bounds::ANY,
            _ => bounds,
        }
    }

    /// The counter that a loop's condition tests, and what it can be in the body.
    pub(super) fn counter_of(&self, condition: Value) -> Option<(Value, Bounds)> {
        let test = &self.b[condition];
        let least = match test.op {
            Op::SLt => f64::NEG_INFINITY,
            Op::ULt => 0.0,
            _ => return None,
        };
        let end = self.b.as_u32(test.operand(1))?.cast_signed();
        (end > 0).then(|| (test.operand(0), Bounds::new(least, f64::from(end - 1))))
    }

    /// Whether `is_source` holds for a value, or for one of the few from which it is computed.
    pub(super) fn comes_from(&self, value: Value, is_source: impl Fn(Value, &dxshade_ir::Inst) -> bool) -> bool {
        let (mut pending, mut budget) = (vec![value], BUDGET);
        while let Some(value) = pending.pop().filter(|_| budget > 0) {
            let inst = &self.b[value];
            if is_source(value, inst) {
                return true;
            } else if !inst.is_constant() && inst.op.info().effect == dxshade_ir::Effect::Pure {
                pending.extend(inst.operands().filter(|operand| operand.is_some()));
            }
            budget -= 1;
        }
        false
    }

    /// Whether a value is computed from uniforms and constants alone, by at most `depth` instructions in a row.
    pub(super) fn is_uniform(&self, value: Value, depth: u8) -> bool {
        let inst = &self.b[value];
        match inst.op {
            Op::Const | Op::Nop => true,
            Op::Input | Op::InputAtCentroid | Op::InputAtSample | Op::InputAtOffset | Op::Builtin | Op::Parameter => {
                false
            }
            op => {
                let info = op.info();
                (info.effect == dxshade_ir::Effect::Pure && !info.has_list && depth > 0)
                    && inst.operands().all(|operand| self.is_uniform(operand, depth - 1))
            }
        }
    }
}
