//! Selects comparisons and choices. A boolean is 0 or 1.
//!
//! A pixel shader has `cmp`, which chooses by a sign; a vertex shader has `slt` and `sge`, and must blend to choose.
//! Every boolean is computed as a number, but what tests it looks back to the sign that it came from, so most of those
//! numbers are never read, and go.

use dxshade_base::variables::BaseType;
use dxshade_ir::{Lane, Op as Ir, Value};
use dxshade_machine::{Lanes, Modifiers, Op, Operation, Source};

use super::arithmetic::negated;
use super::selection::{Context, splat};
use crate::opcode::Opcode;

const CMP: u8 = Opcode::Cmp as u8;
const SLT: u8 = Opcode::Slt as u8;
const SGE: u8 = Opcode::Sge as u8;

const ONE: Source = Source::immediate(1f32.to_bits());
const ZERO: Source = Source::immediate(0);

fn is_zero(lanes: Lanes) -> bool {
    lanes.sources().all(|lane| lane.bits().is_some_and(|bits| bits << 1 == 0))
}

impl Context<'_, '_> {
    /// `None` if the instruction is not one of these.
    pub(super) fn logic(&mut self, [a, b, c]: [Lanes; 3]) -> Option<Lanes> {
        Some(match self.inst.op {
            Ir::FLt | Ir::SLt | Ir::ULt => self.is_at_least(a, b, true),
            Ir::FGe | Ir::SGe | Ir::UGe => self.is_at_least(a, b, false),
            Ir::FEq | Ir::IEq => self.is_equal(a, b, false),
            Ir::FNe | Ir::INe | Ir::Xor => self.is_equal(a, b, true),
            Ir::And => self.choose(a, b, splat(0.0, a)),
            Ir::Or if self.profile.is_pixel() => self.choose(a, splat(1.0, a), b),
            Ir::Or => self.compute(Opcode::Max, &[a, b]),
            Ir::Not => self.not(a),
            Ir::Any => {
                let count = match a.mask().count() {
                    2 => self.add(a[0].into(), a[1].into()),
                    _ => self.machine.vector(Operation::DOT, 1, &[a, a]),
                };
                self.is_not_negative(negated(count), true)
            }
            Ir::Select => self.choose(a, b, c),
            _ => return None,
        })
    }

    /// `a >= b`, or if `inverted`, `a < b`.
    fn is_at_least(&mut self, a: Lanes, b: Lanes, inverted: bool) -> Lanes {
        if !self.profile.is_pixel() {
            // A number's opposite serves as zero, and takes no constant.
            let operands = [if is_zero(a) { negated(b) } else { a }, if is_zero(b) { negated(a) } else { b }];
            return self.compute(if inverted { Opcode::Slt } else { Opcode::Sge }, &operands);
        }
        let difference = if is_zero(a) || is_zero(b) { self.difference(a, b) } else { self.sum(a, b, true) };
        self.is_not_negative(difference, inverted)
    }

    pub(super) fn is_not_negative(&mut self, value: Lanes, inverted: bool) -> Lanes {
        if !self.profile.is_pixel() {
            return self.is_at_least(value, splat(0.0, value), inverted);
        }
        let [first, second] = if inverted { [0.0, 1.0] } else { [1.0, 0.0] };
        self.compute(Opcode::Cmp, &[value, splat(first, value), splat(second, value)])
    }

    fn is_equal(&mut self, a: Lanes, b: Lanes, inverted: bool) -> Lanes {
        let tested = self.inst.operand(0);
        if is_zero(b) && a.mask().lanes().all(|lane| self.is_boolean(tested.lane(lane), a[lane])) {
            return if inverted { a } else { self.not(a) };
        }
        let difference = self.difference(a, b);
        let is_positive = is_zero(b) && self.is_not_below_zero(0);
        let distance = match is_positive {
            true => difference,
            false if self.profile.is_model_3() => self.magnitude(difference),
            // FXC squares, so numbers less than 1e-19 apart are equal.
            false => self.mul(difference, difference),
        };
        if self.profile.is_pixel() {
            self.is_not_negative(negated(distance), inverted)
        } else {
            self.is_at_least(negated(distance), distance, inverted)
        }
    }

    /// Whether a number is 0 or 1. As FXC does, this trusts an application to set a uniform `bool` so.
    fn is_boolean(&self, lane: Lane, source: Source) -> bool {
        let layout =
            self.module.uniform(lane).and_then(|it| self.module.interface.resources[it.buffer].layout.as_ref());
        layout.is_some_and(|layout| layout.variables.iter().all(|variable| variable.ty.base == BaseType::Bool))
            || self.is_comparison(source)
    }

    pub(super) fn is_comparison(&self, source: Source) -> bool {
        match self.machine.computation(source) {
            Some((Op::Other(CMP), [_, a, b, _])) => are_truths(a, b),
            other => matches!(other, Some((Op::Other(SLT | SGE), _))),
        }
    }

    fn not(&mut self, boolean: Lanes) -> Lanes {
        self.choose(boolean, splat(0.0, boolean), splat(1.0, boolean))
    }

    fn difference(&mut self, a: Lanes, b: Lanes) -> Lanes {
        match (is_zero(a), is_zero(b)) {
            (_, true) => a,
            (true, _) => negated(b),
            _ => self.add(a, negated(b)),
        }
    }

    /// A number whose sign decides a boolean, and whether that is true when the number is negative.
    pub(super) fn sign_test(&mut self, boolean: Source) -> (Source, bool) {
        match self.machine.computation(boolean) {
            Some((Op::Other(CMP), [tested, a, b, _])) if are_truths(a, b) => (tested, a == ZERO),
            Some((Op::Other(opcode @ (SLT | SGE)), [a, b, ..])) if a == b.modified(Modifiers::NEGATE) => {
                (a, opcode == SLT)
            }
            Some((Op::Other(opcode @ (SLT | SGE)), [a, b, ..])) => {
                (self.difference(a.into(), b.into())[0], opcode == SLT)
            }
            _ => (boolean.modified(Modifiers::NEGATE), true),
        }
    }

    pub(super) fn choose(&mut self, condition: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes {
        if !self.profile.is_pixel() {
            return self.blend(condition, if_true, if_false);
        }
        let mut operands = [Lanes::NONE; 3];
        for lane in condition.mask().lanes() {
            let (tested, if_negative) = self.sign_test(condition[lane]);
            let choices = if if_negative { [if_false, if_true] } else { [if_true, if_false] };
            operands[0][lane] = tested;
            operands[1][lane] = choices[0][lane];
            operands[2][lane] = choices[1][lane];
        }
        self.compute(Opcode::Cmp, &operands)
    }

    fn blend(&mut self, condition: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes {
        if is_zero(if_false) {
            return match if_true.is_immediate() && condition.sources().all(|lane| lane.modifiers.is_empty()) {
                true if if_true.is_all(ONE.id) => condition,
                true if negated(if_true).is_all(ONE.id) => self.machine.lanewise(Operation::MOV, &[negated(condition)]),
                _ => self.mul(condition, if_true),
            };
        }
        if is_zero(if_true) {
            return self.mad(condition, negated(if_false), if_false);
        }
        if !if_true.is_immediate() || !if_false.is_immediate() {
            return self.interpolate(condition, if_true, if_false);
        }
        let step = Lanes::from_fn(condition.mask(), |lane| {
            Source::immediate((f32::from_bits(if_true[lane].id) - f32::from_bits(if_false[lane].id)).to_bits())
        });
        self.mad(condition, step, if_false)
    }

    /// Numbers of which one is negative just if a boolean is true: what `texkill` takes.
    pub(super) fn negative_where(&mut self, condition: Value) -> Lanes {
        let inst = &self.module[condition];
        let booleans = self.machine.lanes(if inst.op == Ir::Any { inst.operand(0) } else { condition });
        booleans.map(|boolean| match self.sign_test(boolean) {
            (tested, true) => tested,
            (tested, false) => {
                self.compute(Opcode::Cmp, &[tested, ONE.modified(Modifiers::NEGATE), ZERO].map(Lanes::from))[0]
            }
        })
    }
}

/// Whether one of two lanes is zero and the other one.
fn are_truths(a: Source, b: Source) -> bool {
    [a, b] == [ONE, ZERO] || [a, b] == [ZERO, ONE]
}
