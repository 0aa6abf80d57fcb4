//! Selects comparisons and choices. A boolean is 0 or 1.
//!
//! A pixel shader has `cmp`, which chooses by a sign; a vertex shader has `slt` and `sge`, and must blend to choose.
//! Every boolean is computed as a number, but what tests it looks back to the sign that it came from, so most of those
//! numbers are never read, and go.

use dxshade_ir::{Op as Ir, Value};
use dxshade_machine::{Lanes, Modifiers, Op, Source};

use super::arithmetic::negated;
use super::selection::{Context, splat};
use crate::opcode::Opcode;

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
            Ir::Not => self.choose(a, splat(0.0, a), splat(1.0, a)),
            Ir::Any => {
                let count = self.machine.vector(dxshade_machine::Operation::DOT, 1, &[a, a]);
                self.is_not_negative(negated(count), true)
            }
            Ir::Select => self.choose(a, b, c),
            _ => return None,
        })
    }

    /// `a >= b`, or if `inverted`, `a < b`.
    fn is_at_least(&mut self, a: Lanes, b: Lanes, inverted: bool) -> Lanes {
        if !self.profile.is_pixel() {
            return self.compute(if inverted { Opcode::Slt } else { Opcode::Sge }, &[a, b]);
        }
        let difference = self.difference(a, b);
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
        let difference = self.difference(a, b);
        let distance = self.magnitude(difference);
        if self.profile.is_pixel() {
            self.is_not_negative(negated(distance), inverted)
        } else {
            self.is_at_least(negated(distance), distance, inverted)
        }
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
        const CMP: u8 = Opcode::Cmp as u8;
        const SLT: u8 = Opcode::Slt as u8;
        const SGE: u8 = Opcode::Sge as u8;
        match self.machine.computation(boolean) {
            Some((Op::Other(CMP), [tested, ONE, ZERO, _])) => (tested, false),
            Some((Op::Other(CMP), [tested, ZERO, ONE, _])) => (tested, true),
            Some((Op::Other(opcode @ (SLT | SGE)), [a, b, ..])) if a == b.modified(Modifiers::NEGATE) => {
                (a, opcode == SLT)
            }
            Some((Op::Other(opcode @ (SLT | SGE)), [a, b, ..])) => {
                (self.difference(a.into(), b.into())[0], opcode == SLT)
            }
            _ => (boolean.modified(Modifiers::NEGATE), true),
        }
    }

    fn choose(&mut self, condition: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes {
        if !self.profile.is_pixel() {
            return self.blend(condition, if_true, if_false);
        }
        let mut operands = [Lanes::NONE; 3];
        for lane in condition.mask().lanes() {
            let (tested, if_negative) = self.sign_test(condition[lane]);
            let choices = if if_negative { [if_false, if_true] } else { [if_true, if_false] };
            (operands[0][lane], operands[1][lane], operands[2][lane]) = (tested, choices[0][lane], choices[1][lane]);
        }
        self.compute(Opcode::Cmp, &operands)
    }

    fn blend(&mut self, condition: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes {
        if is_zero(if_false) {
            return if if_true.is_all(ONE.id) && condition.sources().all(|lane| lane.modifiers.is_empty()) {
                condition
            } else {
                self.mul(condition, if_true)
            };
        }
        let step = match if_true.is_immediate() && if_false.is_immediate() {
            true => Lanes::from_fn(condition.mask(), |lane| {
                Source::immediate((f32::from_bits(if_true[lane].id) - f32::from_bits(if_false[lane].id)).to_bits())
            }),
            false => self.difference(if_true, if_false),
        };
        self.mad(condition, step, if_false)
    }

    /// Numbers of which one is negative just if a boolean is true: what `texkill` takes.
    pub(super) fn negative_where(&mut self, condition: Value) -> Lanes {
        let inst = &self.module[condition];
        let booleans = self.machine.lanes(if inst.op == Ir::Any { inst.operand(0) } else { condition });
        booleans.map(|boolean| match self.sign_test(boolean) {
            (tested, true) => tested,
            _ => boolean.modified(Modifiers::NEGATE),
        })
    }
}
