//! What a number can be, as far as a few instructions before it tell. Direct3D 9 has no integers and few constant
//! registers, so it pays to know that a number is whole, is not negative, or indexes only the start of an array.

use crate::{Lane, Module, Op, Trips, Value};

/// How many instructions back a value is traced.
const TRACED: u8 = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub least: f32,
    pub most: f32,
    pub is_whole: bool,
}

impl Range {
    pub const ANY: Self = Self { least: f32::NEG_INFINITY, most: f32::INFINITY, is_whole: false };
    const POSITIVE: Self = Self { least: 0.0, ..Self::ANY };
    const UNIT: Self = Self { most: 1.0, ..Self::POSITIVE };

    /// The one number in it, if it has no other.
    pub fn constant(self) -> Option<f32> {
        (self.least == self.most).then_some(self.least)
    }

    /// All that an operation gives, if it has its extremes where its operands have theirs.
    fn combined(self, other: Self, operation: fn(f32, f32) -> f32) -> Self {
        let corners = [self.least, self.most].map(|one| [other.least, other.most].map(|other| operation(one, other)));
        // Zero times infinity is NaN, which `min` and `max` pass over.
        let extreme = |pick: fn(f32, f32) -> f32| corners.into_iter().flatten().fold(f32::NAN, pick);
        let (least, most) = (extreme(f32::min).max(f32::NEG_INFINITY), extreme(f32::max).min(f32::INFINITY));
        Self { least, most, is_whole: self.is_whole && other.is_whole }
    }

    fn joined(self, other: Self) -> Self {
        let is_whole = self.is_whole && other.is_whole;
        Self { least: self.least.min(other.least), most: self.most.max(other.most), is_whole }
    }

    fn rounded(self, round: fn(f32) -> f32) -> Self {
        Self { least: round(self.least), most: round(self.most), is_whole: true }
    }

    fn exactly(number: f32) -> Self {
        Self { least: number, most: number, is_whole: number.fract() == 0.0 }
    }
}

impl Module {
    /// The range of a lane of compacted code.
    pub fn range(&self, lane: Lane) -> Range {
        self.range_with(lane, &|phi| self.counter_range(phi).unwrap_or(Range::ANY))
    }

    /// The same for any code, given the range of each phi.
    pub fn range_with(&self, lane: Lane, of_phi: &dyn Fn(Value) -> Range) -> Range {
        self.trace(lane, of_phi, TRACED)
    }

    fn counter_range(&self, phi: Value) -> Option<Range> {
        let region = Some(self[phi].operand(0)).filter(|&marker| self[marker].op == Op::Loop)?;
        let counted = self.counted_loop(region).filter(|counted| counted.counter == phi)?;
        match counted.trips {
            Trips::Known(trips @ 1..=crate::MOST_TRIPS) => {
                let last = Range::exactly(counted.start + counted.step * (trips - 1) as f32);
                Some(Range { is_whole: false, ..Range::exactly(counted.start).joined(last) })
            }
            Trips::Known(_) => None,
            Trips::Uniform(_) => Some(Range::POSITIVE),
        }
    }

    fn trace(&self, lane: Lane, of_phi: &dyn Fn(Value) -> Range, depth: u8) -> Range {
        if let Some(number) = self.number(lane) {
            return Range::exactly(number);
        }
        let lane = self.origin(lane);
        let inst = &self[lane.value()];
        let operand = |index| self.trace(inst.operand(index).lane(lane.position()), of_phi, depth - 1);
        let range = match inst.op {
            _ if depth == 0 => Range::ANY,
            Op::Phi => of_phi(lane.value()),
            Op::SToF | Op::UToF => operand(0),
            Op::FToS | Op::Trunc => operand(0).rounded(f32::trunc),
            Op::FToU | Op::Floor => operand(0).rounded(f32::floor),
            Op::Ceil => operand(0).rounded(f32::ceil),
            Op::RoundEven => operand(0).rounded(|number| (number + 0.5).floor()),
            Op::Saturate | Op::Fract => Range::UNIT,
            Op::FAbs | Op::Sqrt | Op::Rsqrt | Op::Exp2 => Range::POSITIVE,
            Op::FMul | Op::Dot if inst.operand(0) == inst.operand(1) => Range::POSITIVE,
            Op::FAdd | Op::IAdd => operand(0).combined(operand(1), |one, other| one + other),
            Op::FSub | Op::ISub => operand(0).combined(operand(1), |one, other| one - other),
            Op::FMul | Op::IMul => operand(0).combined(operand(1), |one, other| one * other),
            Op::FMin | Op::SMin | Op::UMin => operand(0).combined(operand(1), f32::min),
            Op::FMax | Op::SMax | Op::UMax => operand(0).combined(operand(1), f32::max),
            Op::Select => operand(1).joined(operand(2)),
            Op::URem => Range { most: operand(1).most - 1.0, ..Range::POSITIVE },
            Op::SRem if operand(1).least > 0.0 => {
                let most = operand(1).most - 1.0;
                Range { least: if operand(0).least < 0.0 { -most } else { 0.0 }, most, is_whole: true }
            }
            Op::UDiv | Op::SDiv if operand(0).least >= 0.0 && operand(1).least > 0.0 => {
                Range { most: (operand(0).most / operand(1).least).floor(), ..Range::POSITIVE }
            }
            _ => Range::ANY,
        };
        Range { is_whole: range.is_whole || !inst.ty.scalar.is_float(), ..range }
    }
}
