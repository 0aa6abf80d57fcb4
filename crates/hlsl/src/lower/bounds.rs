//! What the bounds of values decide. FXC unrolls a loop such as `i < lerp(8, 4, saturate(x))` because it
//! sees that it ends, and refuses an index that can never be in range.

pub(super) use dxshade_ir::Bounds;
use dxshade_ir::{Effect, Inst, Op, Value};

use super::Lowerer;

impl Lowerer<'_, '_> {
    pub(super) fn bounds(&self, value: Value) -> Bounds {
        self.b.bounds_with(value.lane(0), &|phi| self.bounds_of_phi(phi), &mut { Bounds::BUDGET })
    }

    /// A condition, as a constant if the bounds of what it compares decide it.
    pub(super) fn decided(&mut self, condition: Value) -> Value {
        self.verdict(condition).map_or(condition, |holds| self.b.bool(holds))
    }

    fn verdict(&self, condition: Value) -> Option<bool> {
        if !condition.is_some() || self.b[condition].is_constant() {
            return None;
        }
        self.b.decide(condition.lane(0), &|phi| self.bounds_of_phi(phi), &mut { Bounds::BUDGET })
    }

    /// Whether bounds show that the innermost `if` around this point never leads here.
    pub(super) fn is_ruled_out(&self) -> bool {
        self.verdict(self.exits.assumed) == Some(false) || self.verdict(self.exits.refuted) == Some(true)
    }

    fn bounds_of_phi(&self, phi: Value) -> Bounds {
        match self.exits.counter {
            Some((counter, bounds)) if counter == phi => bounds,
            _ => Bounds::ANY,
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
    pub(super) fn comes_from(&self, value: Value, is_source: impl Fn(Value, &Inst) -> bool) -> bool {
        let mut pending = vec![value];
        let mut budget = Bounds::BUDGET;
        while let Some(value) = pending.pop().filter(|_| budget > 0) {
            let inst = &self.b[value];
            if is_source(value, inst) {
                return true;
            } else if !inst.is_constant() && inst.op.info().effect == Effect::Pure {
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
                (info.effect == Effect::Pure && !info.has_list && depth > 0)
                    && inst.operands().all(|operand| self.is_uniform(operand, depth - 1))
            }
        }
    }
}
