//! Loops that only count, and conditions that only read a uniform. Direct3D 9 has instructions and registers of their
//! own for those, and before Shader Model 3 little else.

use crate::{Builder, Inst, Lane, Module, Op, ResourceId, Scalar, Value};

/// The most iterations that a loop of Direct3D 9 can count.
pub const MOST_TRIPS: u32 = 255;

/// The `space` of a constant buffer that stands for `i` registers, one in each row, and of one for `b` registers.
pub const INTEGER_SPACE: u32 = 1;
pub const BOOLEAN_SPACE: u32 = 2;

/// Before Shader Model 4, the bits of a float that an output holds until it is written. A flattened branch chooses any
/// other value instead. It is a NaN, which such a shader cannot have as a literal.
pub const UNWRITTEN: u32 = 0x7fc0_0001;

/// One word of a constant buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uniform {
    pub buffer: ResourceId,
    pub row: u32,
    pub lane: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trips {
    /// One more than [`MOST_TRIPS`] stands for any larger number.
    Known(u32),
    /// As many as this integer says. The counter goes from 0 in steps of 1.
    Uniform(Uniform),
}

/// A loop that begins by comparing a counter with a limit.
#[derive(Clone, Copy, Debug)]
pub struct CountedLoop {
    /// The `if` that leaves when the count is over, and does nothing else.
    pub test: Value,
    pub counter: Value,
    pub limit: Value,
    pub start: f32,
    pub step: f32,
    pub trips: Trips,
}

impl Module {
    /// The word that a lane is, or is converted from as an integer.
    pub fn uniform(&self, lane: Lane) -> Option<Uniform> {
        let lane = self.origin(lane);
        let inst = &self[lane.value()];
        match inst.op {
            Op::Bitcast | Op::SToF | Op::UToF => self.uniform(inst.operand(0).lane(lane.position())),
            Op::LoadConstant => {
                let buffer = self[inst.operand(0)].resource();
                let row = self.as_u32(inst.operand(1))?;
                Some(Uniform { buffer, row, lane: lane.position() })
            }
            _ => None,
        }
    }

    /// The word that a boolean compares with zero, and whether it holds when they differ.
    pub fn tested_uniform(&self, condition: Lane) -> Option<(Uniform, bool)> {
        let condition = self.origin(condition);
        let inst = &self[condition.value()];
        let [tested, other] = [0, 1].map(|index| inst.operand(index).lane(condition.position()));
        match inst.op {
            Op::Not => self.tested_uniform(tested).map(|(uniform, if_set)| (uniform, !if_set)),
            Op::IEq | Op::INe if self.lane_bits(other) == Some(0) => Some((self.uniform(tested)?, inst.op == Op::INe)),
            _ => None,
        }
    }

    /// A constant as Direct3D 9 holds it.
    pub fn number(&self, lane: Lane) -> Option<f32> {
        let bits = self.lane_bits(lane)? as u32;
        match self.ty(lane.value()).scalar {
            Scalar::F32 => Some(f32::from_bits(bits)),
            Scalar::I32 | Scalar::Bool => Some(bits.cast_signed() as f32),
            _ => None,
        }
    }

    /// How a loop of compacted code counts, if it does.
    pub fn counted_loop(&self, region: Value) -> Option<CountedLoop> {
        let is_free = |inst: &Inst| matches!(inst.op, Op::Compose | Op::Bitcast | Op::Handle | Op::LoadConstant);
        let values = |first: u32| (first..).map(Value);
        let test = values(region.0 + 1).find(|&value| self[value].op.is_marker() || self[value].op.is_exit())?;
        if self[region].op != Op::Loop || self[test].op != Op::If {
            return None;
        }
        let condition = self[test].operand(0);
        let exit = values(test.0 + 1).find(|&value| !is_free(&self[value]))?;
        let prepares = |value: Value| {
            value == condition || is_free(&self[value]) || matches!(self[value].op, Op::Phi | Op::SToF | Op::UToF)
        };
        if (self[exit].op, self[exit].operand(0)) != (Op::Break, region)
            || !(region.0 + 1..test.0).map(Value).all(prepares)
        {
            return None;
        }

        let comparison = &self[condition];
        let ends: fn(f32, f32) -> bool = match comparison.op {
            Op::SGe | Op::UGe | Op::FGe => |left, right| left >= right,
            Op::SLt | Op::ULt | Op::FLt => |left, right| left < right,
            Op::IEq | Op::FEq => |left, right| left == right,
            _ => return None,
        };
        let (index, counter) =
            self.phis(region).enumerate().find(|&(_, phi)| comparison.operands().any(|it| it == phi))?;
        let is_left = comparison.operand(0) == counter;
        let limit = comparison.operand(is_left.into());
        let start = self.number(self.list(&self[region])[index].lane(0))?;
        let step = self.step(region, index, counter)?;
        let trips = match self.number(limit.lane(0)) {
            Some(end) => {
                let counts =
                    std::iter::successors(Some(start), |count| Some(count + step)).take(MOST_TRIPS as usize + 1);
                let goes_on = |&count: &f32| !if is_left { ends(count, end) } else { ends(end, count) };
                Trips::Known(counts.take_while(goes_on).count() as u32)
            }
            None => {
                let is_plain = is_left && (start, step) == (0.0, 1.0) && ends(1.0, 0.0);
                let is_integer = !self.ty(limit).scalar.is_float() || matches!(self[limit].op, Op::SToF | Op::UToF);
                Trips::Uniform(self.uniform(limit.lane(0)).filter(|_| is_plain && is_integer)?)
            }
        };
        Some(CountedLoop { test, counter, limit, start, step, trips })
    }

    /// The constant that each iteration adds to the phi at `index`.
    fn step(&self, region: Value, index: usize, counter: Value) -> Option<f32> {
        let continuing = self[region].next_marker();
        let mut next = self.list(&self[Value(self[continuing].next_marker().0 - 1)])[index];
        if let Some(position) = self.phis(continuing).position(|phi| phi == next) {
            let body = (region.0..continuing.0).map(|value| &self[Value(value)]);
            let exits = body.filter(|inst| inst.op == Op::Continue && inst.operand(0) == region);
            next = exits
                .map(|exit| self.list(exit)[position])
                .reduce(|one, other| if one == other { one } else { Value::NONE })?;
        }
        let sum = Some(&self[next]).filter(|sum| sum.operands().any(|operand| operand == counter))?;
        let is_left = sum.operand(0) == counter;
        let constant = self.number(sum.operand(is_left.into()).lane(0))?;
        match sum.op {
            Op::IAdd | Op::FAdd => Some(constant),
            Op::ISub | Op::FSub if is_left => Some(-constant),
            _ => None,
        }
    }
}

impl Builder {
    /// Makes a loop that a uniform counts take its limit from a row of another buffer. The code is reopened.
    pub fn count_by(&mut self, counted: &CountedLoop, buffer: ResourceId, row: u32) {
        self.branch_on(counted.test, buffer, row, |b, limit| {
            let is_float = b.ty(counted.limit).scalar.is_float();
            let limit = if is_float { b.convert(Op::SToF, limit, Scalar::F32) } else { limit };
            b.op(if is_float { Op::FGe } else { Op::SGe }, [counted.counter, limit])
        });
    }

    /// Gives an `if` the condition that is made of the integer in a row. The code is reopened.
    pub fn branch_on(
        &mut self,
        branch: Value,
        buffer: ResourceId,
        row: u32,
        condition: impl FnOnce(&mut Self, Value) -> Value,
    ) {
        let condition = self.before(branch, |b| {
            let handle = b.handle(buffer, Value::NONE, false);
            let row = b.u32(row);
            let words = b.load_constant(handle, row);
            let word = b.gather(&[words.lane(0)], Scalar::I32);
            condition(b, word)
        });
        let mut inst = self[branch];
        inst.slots[0] = condition.0;
        self.overwrite(branch, inst);
    }
}
