//! The least and the most that a number can be, as far as a few instructions before it tell. That may show that a loop
//! ends, or that an index reaches only the start of an array. Like FXC, this takes it that nothing overflows.

use crate::{Lane, MOST_TRIPS, Module, Op, Scalar, Trips, Value};

/// Integers are read as signed.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub least: f64,
    pub most: f64,
}

impl Bounds {
    /// How many instructions one question may look at.
    pub const BUDGET: u32 = 96;
    pub const ANY: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    pub const fn new(least: f64, most: f64) -> Self {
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

impl Module {
    /// The bounds of a lane of compacted code.
    pub fn bounds(&self, lane: Lane) -> Bounds {
        self.bounds_with(lane, &|phi| self.counter_bounds(phi).unwrap_or(Bounds::ANY), &mut { Bounds::BUDGET })
    }

    fn counter_bounds(&self, phi: Value) -> Option<Bounds> {
        let region = Some(self[phi].operand(0)).filter(|&marker| self[marker].op == Op::Loop)?;
        let counted = self.counted_loop(region).filter(|counted| counted.counter == phi)?;
        match counted.trips {
            Trips::Known(trips @ 1..=MOST_TRIPS) => {
                let [first, last] = [0, trips - 1].map(|trip| f64::from(counted.start + counted.step * trip as f32));
                Some(Bounds::new(first.min(last), first.max(last)))
            }
            Trips::Known(_) => None,
            Trips::Uniform(_) => Some(Bounds::new(0.0, f64::INFINITY)),
        }
    }

    /// The bounds of a lane of any code, given those of each phi. Each instruction that it looks at costs one of `budget`.
    pub fn bounds_with(&self, lane: Lane, of_phi: &dyn Fn(Value) -> Bounds, budget: &mut u32) -> Bounds {
        let lane = self.origin(lane);
        let inst = &self[lane.value()];
        if *budget == 0 || !matches!(inst.ty.scalar, Scalar::I32 | Scalar::F32) {
            return Bounds::ANY;
        }
        *budget -= 1;
        let constant = |index| self.lane_bits(inst.operand(index).lane(lane.position())).map(|bits| bits as u32);
        let mut of = |index| self.bounds_with(inst.operand(index).lane(lane.position()), of_phi, budget);
        let sum = |left: f64, right: f64| left + right;
        let bounds = match inst.op {
            Op::Const if inst.ty.scalar == Scalar::F32 => {
                Bounds::ANY.map(|_| f32::from_bits(inst.bits() as u32).into())
            }
            Op::Const => Bounds::ANY.map(|_| (inst.bits() as i32).into()),
            Op::Phi => of_phi(lane.value()),
            Op::Builtin if inst.builtin() != crate::Builtin::Coverage => Bounds::new(0.0, f64::INFINITY),
            Op::Select => match ([of(1), of(2)], self.decide(inst.operand(0).lane(lane.position()), of_phi, budget)) {
                ([chosen, _], Some(true)) | ([_, chosen], Some(false)) => chosen,
                ([yes, no], None) => Bounds::new(yes.least.min(no.least), yes.most.max(no.most)),
            },
            Op::IAdd | Op::FAdd => of(0).zip(of(1), sum),
            Op::ISub | Op::FSub => of(0).zip(of(1).negated(), sum),
            Op::FMul | Op::Dot if inst.operand(0) == inst.operand(1) => Bounds::new(0.0, f64::INFINITY),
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

    /// A condition's value, if the bounds of what it compares decide it.
    pub fn decide(&self, lane: Lane, of_phi: &dyn Fn(Value) -> Bounds, budget: &mut u32) -> Option<bool> {
        *budget = budget.checked_sub(1)?;
        let lane = self.origin(lane);
        let inst = &self[lane.value()];
        let operands = [0, 1].map(|index| inst.operand(index).lane(lane.position()));
        let mut sides = || operands.map(|side| self.bounds_with(side, of_phi, budget));
        match inst.op {
            Op::Const => Some(inst.bits() != 0),
            Op::Not => self.decide(operands[0], of_phi, budget).map(|holds| !holds),
            Op::And | Op::Or => {
                let verdicts = operands.map(|side| self.decide(side, of_phi, budget));
                let decisive = Some(inst.op == Op::Or);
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

    /// Whether a number is sure to be whole, by at most `depth` instructions in a row.
    pub fn is_whole(&self, lane: Lane, depth: u8) -> bool {
        let lane = self.origin(lane);
        let inst = &self[lane.value()];
        let are_whole = |first| {
            depth > 0 && inst.operands().skip(first).all(|it| self.is_whole(it.lane(lane.position()), depth - 1))
        };
        match inst.op {
            Op::Const => self.number(lane).is_some_and(|number| number.fract() == 0.0),
            Op::SToF | Op::UToF | Op::Floor | Op::Ceil | Op::Trunc | Op::RoundEven => true,
            Op::FAdd | Op::FSub | Op::FMul | Op::FMad | Op::FNeg | Op::FAbs | Op::FMin | Op::FMax => are_whole(0),
            Op::Select => are_whole(1),
            _ => false,
        }
    }
}
