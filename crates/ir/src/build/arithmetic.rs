//! The road of every computation: fold it, else simplify it, else spell it out, else find or append it.

use super::Builder;
use super::fold::fold_int;
use super::simplify::may_absorb;
use crate::{Fineness, Flags, Inst, Op, Scalar, Type, Value, Yields};

impl Builder {
    /// An operation whose type follows from its operands.
    #[inline]
    pub fn op<const N: usize>(&mut self, op: Op, operands: [Value; N]) -> Value {
        let [a, b, c, d] = Inst::new(op, Type::VOID, operands).padded_operands();
        self.op_in_registers(op, a, b, c, d)
    }

    /// The operands come one by one, since an array would come through memory.
    #[inline(never)]
    fn op_in_registers(&mut self, op: Op, a: Value, b: Value, c: Value, d: Value) -> Value {
        self.compute_inline(self.typed_op(op, [a, b, c, d]))
    }

    /// [`op`](Self::op) for an instruction of compiled code, whose compiler has already merged it with its equals.
    #[inline]
    pub fn compiled_op<const N: usize>(&mut self, op: Op, operands: [Value; N]) -> Value {
        let [a, b, c, d] = Inst::new(op, Type::VOID, operands).padded_operands();
        self.compiled_op_in_registers(op, a, b, c, d)
    }

    #[inline(never)]
    fn compiled_op_in_registers(&mut self, op: Op, a: Value, b: Value, c: Value, d: Value) -> Value {
        let operands = [a, b, c, d];
        let inst = self.typed_op(op, operands);
        if self.may_rewrite(&inst) { self.compute_with_rewrites(inst) } else { self.push(inst) }
    }

    #[inline(always)]
    fn typed_op(&self, op: Op, operands: [Value; 4]) -> Inst {
        self.typed(Inst { operand_count: op.info().operands.len() as u8, ..Inst::new(op, Type::VOID, operands) })
    }

    /// An operation whose second operand is a constant: `bits` in every lane of the first's type.
    pub fn op_int(&mut self, op: Op, value: Value, bits: u64) -> Value {
        let first = &self[value];
        let bits = bits & self.ty(value).scalar.ones();
        // Addresses are worked out with these, mostly from constants and zeros. Neither needs the operand made.
        if bits == 0 && op == Op::IAdd {
            return value;
        }
        if first.ty == Type::I32 && matches!(op, Op::IAdd | Op::IMul | Op::UShr) {
            if first.op == Op::Const
                && let Some(result) = fold_int(op, Scalar::I32, Scalar::I32, [first.bits(), bits, 0, 0])
            {
                return self.u32(result as u32);
            }
            if !may_absorb(op, first, bits) && (op != Op::UShr || bits < 32) {
                let operand = self.u32(bits as u32);
                return self.intern_inline(Inst::new(op, Type::I32, [value, operand]), Value::NONE);
            }
        }
        let constant = self.int(self.ty(value), bits);
        self.op(op, [value, constant])
    }

    /// Likewise, with a float.
    pub fn op_float(&mut self, op: Op, value: Value, float: f64) -> Value {
        let constant = self.float(self.ty(value), float);
        self.op(op, [value, constant])
    }

    /// A conversion of each lane.
    pub fn convert(&mut self, op: Op, value: Value, scalar: Scalar) -> Value {
        self.convert_to(op, value, self.ty(value).of(scalar))
    }

    pub(super) fn convert_to(&mut self, op: Op, value: Value, ty: Type) -> Value {
        self.compute(Inst::new(op, ty, [value]))
    }

    /// `select`, with a condition for each lane or one for all.
    pub fn select(&mut self, mut condition: Value, if_true: Value, if_false: Value) -> Value {
        let lanes = self.ty(if_true).lanes;
        if self.ty(condition).lanes != lanes {
            condition = self.splat(condition, lanes);
        }
        self.op(Op::Select, [condition, if_true, if_false])
    }

    /// `derivative_x` or `derivative_y`.
    pub fn derivative(&mut self, op: Op, value: Value, fineness: Fineness) -> Value {
        self.append(Inst::new(op, self.ty(value), [value]).with_aux(fineness as u8))
    }

    /// Gives an instruction its type, and the flags that apply to it.
    #[inline(always)]
    pub(crate) fn typed(&self, mut inst: Inst) -> Inst {
        let first = self.ty(inst.operand(0));
        let yields = inst.op.info().yields;
        inst.ty = match yields {
            Yields::First => first,
            Yields::Second => self.ty(inst.operand(1)),
            Yields::Bools => first.of(Scalar::Bool),
            Yields::OneLane => first.lane(),
            Yields::Counts => first.of(Scalar::I32),
            Yields::Nothing | Yields::Given => inst.ty,
        };
        if first.scalar.is_float() && inst.ty.scalar.is_float() {
            inst.flags = self.flags & (Flags::PRECISE | Flags::RELAXED);
        }
        inst
    }

    /// [`compute`](Self::compute) for a pass, whose instructions have been spelled out already.
    pub(crate) fn recompute(&mut self, mut inst: Inst) -> Value {
        self.rewritten(&mut inst).unwrap_or_else(|| self.intern(inst, Value::NONE))
    }

    /// [`op`](Self::op), for an instruction that has its type.
    pub fn compute(&mut self, inst: Inst) -> Value {
        self.compute_inline(inst)
    }

    #[inline(always)]
    fn compute_inline(&mut self, inst: Inst) -> Value {
        if self.may_rewrite(&inst) { self.compute_with_rewrites(inst) } else { self.intern_inline(inst, Value::NONE) }
    }

    #[inline(always)]
    fn may_rewrite(&mut self, inst: &Inst) -> bool {
        let is_spelled_out = inst.op.info().is_spelled_out && self.portable.is_some();
        let may_rewrite = is_spelled_out || self[inst.operand(0)].is_constant() || self.may_simplify(inst);
        if cfg!(debug_assertions) && !may_rewrite {
            let mut copy = *inst;
            let is_kept = self.rewritten(&mut copy).is_none() && (copy.op, copy.slots) == (inst.op, inst.slots);
            assert!(is_kept, "`may_simplify` misses a rewrite of {}", inst.op.info().name);
        }
        may_rewrite
    }

    #[inline(always)]
    fn rewritten(&mut self, inst: &mut Inst) -> Option<Value> {
        self.fold(inst).or_else(|| self.simplify(inst))
    }

    #[inline(never)]
    fn compute_with_rewrites(&mut self, mut inst: Inst) -> Value {
        if let Some(value) = self.rewritten(&mut inst) {
            return value;
        }
        let spelled_out = (self.portable.is_some() && inst.op.info().is_spelled_out).then(|| self.spell_out(&inst));
        spelled_out.flatten().unwrap_or_else(|| self.intern_inline(inst, Value::NONE))
    }
}
