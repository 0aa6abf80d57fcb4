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

/// The two answers that a number can give: every test is of a sign.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    Negative,
    NotNegative,
}

/// Whether every lane is the constant 0 or -0.
fn is_zero(lanes: Lanes) -> bool {
    lanes.sources().all(|lane| lane.bits().is_some_and(|bits| bits << 1 == 0))
}

impl Context<'_, '_> {
    /// `None` if the instruction is not one of these.
    pub(super) fn logic(&mut self, [a, b, c]: [Lanes; 3]) -> Option<Lanes> {
        Some(match self.inst.op {
            Ir::FLt | Ir::SLt | Ir::ULt => self.compare(a, b, Sign::Negative),
            Ir::FGe | Ir::SGe | Ir::UGe => self.compare(a, b, Sign::NotNegative),
            Ir::FEq | Ir::IEq => self.compare_equality(a, b, Sign::NotNegative),
            Ir::FNe | Ir::INe | Ir::Xor => self.compare_equality(a, b, Sign::Negative),
            Ir::And => self.choose(a, b, splat(0.0, a)),
            Ir::Or if self.profile.is_pixel() => self.choose(a, splat(1.0, a), b),
            Ir::Or => self.compute(Opcode::Max, &[a, b]),
            Ir::Not => self.not(a),
            Ir::Any => {
                let count = match a.mask().count() {
                    2 => self.add(a[0].into(), a[1].into()),
                    _ => self.machine.vector(Operation::DOT, 1, &[a, a]),
                };
                self.has_sign(negated(count), Sign::Negative)
            }
            Ir::Select => self.choose(a, b, c),
            _ => return None,
        })
    }

    /// Whether `a - b` has a sign.
    fn compare(&mut self, a: Lanes, b: Lanes, sign: Sign) -> Lanes {
        if !self.profile.is_pixel() {
            // A number's opposite serves as zero, and takes no constant.
            let operands = [if is_zero(a) { negated(b) } else { a }, if is_zero(b) { negated(a) } else { b }];
            return self.compute(if sign == Sign::Negative { Opcode::Slt } else { Opcode::Sge }, &operands);
        }
        let difference =
            if is_zero(a) || is_zero(b) { self.difference(a, b) } else { self.sum(a, b, Modifiers::NEGATE) };
        self.has_sign(difference, sign)
    }

    pub(super) fn has_sign(&mut self, value: Lanes, sign: Sign) -> Lanes {
        if !self.profile.is_pixel() {
            return self.compare(value, splat(0.0, value), sign);
        }
        let [otherwise, if_negative] = if sign == Sign::Negative { [0.0, 1.0] } else { [1.0, 0.0] };
        self.compute(Opcode::Cmp, &[value, splat(otherwise, value), splat(if_negative, value)])
    }

    /// Whether `-|a - b|` has a sign. It is negative just if the two differ.
    fn compare_equality(&mut self, a: Lanes, b: Lanes, sign: Sign) -> Lanes {
        let tested = self.inst.operand(0);
        if is_zero(b) && a.mask().lanes().all(|lane| self.is_boolean(tested.lane(lane), a[lane])) {
            return if sign == Sign::Negative { a } else { self.not(a) };
        }
        let difference = self.difference(a, b);
        let distance = if is_zero(b) && self.is_not_below_zero(0) {
            difference
        } else if self.profile.is_model_3() {
            self.magnitude(difference)
        } else {
            // FXC squares, so numbers less than 1e-19 apart are equal.
            self.mul(difference, difference)
        };
        if self.profile.is_pixel() {
            self.has_sign(negated(distance), sign)
        } else {
            self.compare(negated(distance), distance, sign)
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

    /// A number, and the sign that it has just if a boolean is true.
    pub(super) fn sign_test(&mut self, boolean: Source) -> (Source, Sign) {
        match self.machine.computation(boolean) {
            Some((Op::Other(CMP), [tested, a, b, _])) if are_truths(a, b) => {
                (tested, if a == ZERO { Sign::Negative } else { Sign::NotNegative })
            }
            Some((Op::Other(opcode @ (SLT | SGE)), [a, b, ..])) => {
                let is_against_zero = a == b.modified(Modifiers::NEGATE);
                let tested = if is_against_zero { a } else { self.difference(a.into(), b.into())[0] };
                (tested, if opcode == SLT { Sign::Negative } else { Sign::NotNegative })
            }
            _ => (boolean.modified(Modifiers::NEGATE), Sign::Negative),
        }
    }

    pub(super) fn choose(&mut self, condition: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes {
        if !self.profile.is_pixel() {
            return self.blend(condition, if_true, if_false);
        }
        let mut operands = [Lanes::NONE; 3];
        for lane in condition.mask().lanes() {
            let (tested, sign) = self.sign_test(condition[lane]);
            let choices = if sign == Sign::Negative { [if_false, if_true] } else { [if_true, if_false] };
            operands[0][lane] = tested;
            operands[1][lane] = choices[0][lane];
            operands[2][lane] = choices[1][lane];
        }
        self.compute(Opcode::Cmp, &operands)
    }

    /// A choice as arithmetic on a condition that is 0 or 1.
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
            (tested, Sign::Negative) => tested,
            (tested, Sign::NotNegative) => {
                self.compute(Opcode::Cmp, &[tested, ONE.modified(Modifiers::NEGATE), ZERO].map(Lanes::from))[0]
            }
        })
    }
}

/// Whether one of two lanes is zero and the other one.
fn are_truths(a: Source, b: Source) -> bool {
    [a, b] == [ONE, ZERO] || [a, b] == [ZERO, ONE]
}
