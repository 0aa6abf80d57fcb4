//! Rewrites that give the same bits for every input, so that even precise code may have them.
//!
//! Most undo what bytecode must do for want of a `bool`: a comparison there is a mask, which is then tested, combined
//! with other masks, or used to keep or clear a value.

use super::Builder;
use crate::{Inst, Op, Scalar, Value};

/// When [`Builder::simplify`] may do something with an operation whose first operand is no constant.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trigger {
    Never,
    /// An operand is an `fneg`.
    Negation,
    /// The second operand is a constant that may be an identity, or that may combine with the first's.
    Constant,
    Choice,
    OneLane,
    Always,
}

const fn trigger(op: Op) -> Trigger {
    match op {
        Op::FAdd | Op::FNeg => Trigger::Negation,
        Op::IAdd | Op::IMul | Op::And | Op::Or | Op::Xor | Op::IEq | Op::INe => Trigger::Constant,
        Op::ISub | Op::Shl | Op::SShr | Op::UShr | Op::UDiv | Op::SDiv => Trigger::Constant,
        Op::Select => Trigger::Choice,
        Op::Dot | Op::LegacyDot => Trigger::OneLane,
        Op::INeg | Op::Not | Op::FAbs | Op::Saturate | Op::Bitcast | Op::Any => Trigger::Always,
        Op::FResize | Op::SResize | Op::UResize => Trigger::Always,
        _ => Trigger::Never,
    }
}

static TRIGGERS: [Trigger; Op::ALL.len()] = crate::table_by_op!(trigger);

impl Builder {
    /// A quick test that most instructions fail, for one whose first operand is no constant. It errs toward yes, and
    /// debug builds check that.
    #[inline(always)]
    pub(super) fn may_simplify(&self, inst: &Inst) -> bool {
        let trigger = TRIGGERS[inst.op as usize];
        if trigger == Trigger::Never {
            return false;
        }
        let first = &self[inst.operand(0)];
        let second = &self[inst.operand(1)];
        match trigger {
            Trigger::Negation => first.op == Op::FNeg || second.op == Op::FNeg,
            Trigger::Constant if second.op == Op::Const => may_absorb(inst.op, first, second.bits()),
            Trigger::Constant => first.op == Op::INeg || second.op == Op::INeg || second.is_constant(),
            Trigger::Choice => {
                first.op == Op::Not || inst.ty.scalar == Scalar::Bool || inst.operand(1) == inst.operand(2)
            }
            Trigger::OneLane => first.ty.lanes == 1,
            _ => true,
        }
    }

    /// A value that can stand for `inst`. Failing that, `inst` may be left in a more usual form.
    #[inline]
    pub(super) fn simplify(&mut self, inst: &mut Inst) -> Option<Value> {
        let (first, second) = (inst.operand(0), inst.operand(1));
        match inst.op {
            Op::FAdd if self[second].op == Op::FNeg => *inst = self.subtraction(inst, Op::FSub, first, second),
            Op::FAdd if self[first].op == Op::FNeg => *inst = self.subtraction(inst, Op::FSub, second, first),
            Op::IAdd if self[second].op == Op::INeg => *inst = self.subtraction(inst, Op::ISub, first, second),
            Op::IAdd if self[first].op == Op::INeg => *inst = self.subtraction(inst, Op::ISub, second, first),
            Op::FNeg | Op::INeg | Op::Not if self[first].op == inst.op => return Some(self[first].operand(0)),
            Op::FAbs if self[first].op == Op::FNeg => inst.slots[0] = self[first].slots[0],
            Op::FAbs | Op::Saturate if self[first].op == inst.op => return Some(first),
            Op::FResize | Op::SResize | Op::UResize | Op::Any if self.ty(first) == inst.ty => return Some(first),
            Op::Dot if self.ty(first).lanes == 1 => inst.op = Op::FMul,
            Op::LegacyDot if self.ty(first).lanes == 1 => inst.op = Op::LegacyMul,
            Op::Not => return self.invert_comparison(first),
            Op::Select => return self.simplify_select(inst),
            Op::Bitcast => return self.recast_choice(inst),
            Op::IAdd | Op::IMul | Op::And | Op::Or | Op::Xor | Op::IEq | Op::INe => {
                if self[first].is_constant() {
                    inst.slots.swap(0, 1);
                }
                return self.simplify_with_constant(inst);
            }
            Op::ISub | Op::Shl | Op::SShr | Op::UShr | Op::UDiv | Op::SDiv => return self.simplify_with_constant(inst),
            _ => {}
        }
        None
    }

    fn subtraction(&self, sum: &Inst, op: Op, minuend: Value, negated: Value) -> Inst {
        Inst::new(op, sum.ty, [minuend, self[negated].operand(0)]).with_flags(sum.flags)
    }

    fn invert_comparison(&mut self, comparison: Value) -> Option<Value> {
        // `flt` and `fge` are not each other's inverse: both are false for a NaN.
        const INVERSES: [[Op; 2]; 4] = [[Op::IEq, Op::INe], [Op::SLt, Op::SGe], [Op::ULt, Op::UGe], [Op::FEq, Op::FNe]];
        let inst = self[comparison];
        let [one, other] = INVERSES.into_iter().find(|pair| pair.contains(&inst.op))?;
        Some(self.intern(Inst { op: if inst.op == one { other } else { one }, ..inst }, Value::NONE))
    }

    fn simplify_select(&mut self, inst: &mut Inst) -> Option<Value> {
        if self[inst.operand(0)].op == Op::Not {
            inst.slots = [self[inst.operand(0)].slots[0], inst.slots[2], inst.slots[1], 0];
        }
        let [condition, if_true, if_false] = [0, 1, 2].map(|index| inst.operand(index));
        if let Some(bits) = self.constant_bits(condition) {
            let lanes =
                [0, 1, 2, 3].map(|lane| if bits[usize::from(lane)] != 0 { if_true } else { if_false }.lane(lane));
            return Some(self.compose(&lanes[..inst.ty.lanes.into()]));
        }
        if if_true == if_false {
            return Some(if_true);
        }
        match (inst.ty.scalar, self.splat_bits(if_true), self.splat_bits(if_false)) {
            (Scalar::Bool, Some(0), Some(1)) => Some(self.op(Op::Not, [condition])),
            (Scalar::Bool, Some(1), _) => Some(self.op(Op::Or, [condition, if_false])),
            (Scalar::Bool, _, Some(0)) => Some(self.op(Op::And, [condition, if_true])),
            _ => None,
        }
    }

    /// The condition of a `select` between two constants, and those.
    fn as_choice_of_constants(&self, value: Value) -> Option<[Value; 3]> {
        let inst = &self[value];
        (inst.op == Op::Select && inst.operands().skip(1).all(|choice| self[choice].is_constant()))
            .then(|| [0, 1, 2].map(|index| inst.operand(index)))
    }

    fn recast_choice(&mut self, bitcast: &Inst) -> Option<Value> {
        let [condition, if_true, if_false] = self.as_choice_of_constants(bitcast.operand(0))?;
        (self.ty(condition).lanes == bitcast.ty.lanes).then(|| {
            let choices = [condition, self.bitcast(if_true, bitcast.ty), self.bitcast(if_false, bitcast.ty)];
            self.op(Op::Select, choices)
        })
    }

    fn simplify_with_constant(&mut self, inst: &Inst) -> Option<Value> {
        let (value, constant) = (inst.operand(0), inst.operand(1));
        if !self[constant].is_constant() {
            return None;
        }
        if let Some([condition, if_true, if_false]) = self.as_choice_of_constants(value) {
            let choices = [condition, self.op(inst.op, [if_true, constant]), self.op(inst.op, [if_false, constant])];
            return Some(self.op(Op::Select, choices));
        }
        let inner = self[value];
        if matches!(inst.op, Op::IAdd | Op::And) && inner.op == inst.op && self[inner.operand(1)].is_constant() {
            let combined = match self.splat_bits(constant) {
                Some(bits) => self.op_int(inst.op, inner.operand(1), bits),
                None => self.op(inst.op, [inner.operand(1), constant]),
            };
            return Some(self.op(inst.op, [inner.operand(0), combined]));
        }
        let scalar = self.ty(value).scalar;
        let bits = self.splat_bits(constant)?;
        let is_bool = scalar == Scalar::Bool;
        let is_ones = bits == scalar.ones();
        match (inst.op, bits) {
            (Op::IAdd | Op::ISub | Op::Or | Op::Xor | Op::Shl | Op::SShr | Op::UShr, 0) => Some(value),
            (Op::IMul | Op::UDiv | Op::SDiv, 1) => Some(value),
            (Op::IMul | Op::And, 0) => Some(constant),
            (Op::And, _) if is_ones => Some(value),
            (Op::Or, _) if is_ones => Some(constant),
            (Op::Xor, _) if is_ones => Some(self.op(Op::Not, [value])),
            (Op::INe, 0) | (Op::IEq, 1) if is_bool => Some(value),
            (Op::INe, 1) | (Op::IEq, 0) if is_bool => Some(self.op(Op::Not, [value])),
            _ => None,
        }
    }
}

/// Whether an operation on `first` and a constant of these bits may be simpler than it looks.
#[inline(always)]
pub(super) fn may_absorb(op: Op, first: &Inst, bits: u64) -> bool {
    let is_identity = match op {
        Op::IAdd | Op::ISub | Op::Shl | Op::SShr | Op::UShr => bits == 0,
        _ => (bits as u8).wrapping_add(1) < 3,
    };
    is_identity || first.op == Op::Select || first.op == op || first.op == Op::INeg
}
