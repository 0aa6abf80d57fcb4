//! Selects computations on floats, and choices.

use dxshade_ir::{Fineness, Flags, Op as Ir, Scalar};
use dxshade_machine::{Condition, Lanes, Modifiers, Operation, Traits};

use super::selection::{Context, condition, lanewise, splat};
use crate::Opcode;
use crate::opcode::V5_0;

impl Context<'_> {
    /// `None` if the instruction is not one of these.
    pub(super) fn arithmetic(&mut self) -> Option<Lanes> {
        use Opcode::*;
        let inst = self.inst;
        let opcode = match inst.op {
            Ir::FAdd => Add,
            Ir::FMul => Mul,
            Ir::FDiv => Div,
            Ir::FMad => Mad,
            Ir::FMin => Min,
            Ir::FMax => Max,
            Ir::Rcp if self.has_model(V5_0) => Rcp,
            Ir::Sqrt => Sqrt,
            Ir::Rsqrt => Rsq,
            Ir::Exp2 => Exp,
            Ir::Log2 => Log,
            Ir::Sin => SinCos,
            Ir::Fract => Frc,
            Ir::Floor => RoundNi,
            Ir::Ceil => RoundPi,
            Ir::Trunc => RoundZ,
            Ir::RoundEven => RoundNe,
            Ir::FEq => Eq,
            Ir::FNe => Ne,
            Ir::FLt => Lt,
            Ir::FGe => Ge,
            Ir::FToS => FtoI,
            Ir::FToU => FtoU,
            Ir::FloatToHalf if self.has_model(V5_0) => F32toF16,
            Ir::DerivativeX | Ir::DerivativeY => self.derivative(),
            _ => return self.composite(),
        };
        let mut operands = [Lanes::NONE; 3];
        operands.iter_mut().zip(inst.operands()).for_each(|(lanes, operand)| *lanes = self.machine.float(operand));
        Some(self.exactly(lanewise(opcode).with(Traits::CONVERTS), &operands[..inst.operands().len()]))
    }

    /// What is more than one opcode on the instruction's own operands.
    fn composite(&mut self) -> Option<Lanes> {
        Some(match self.inst.op {
            Ir::FSub => self.exactly(Operation::ADD, &[self.float(0), self.float(1).modified(Modifiers::NEGATE)]),
            Ir::FNeg => self.machine.modify(self.inst.operand(0), Modifiers::NEGATE),
            Ir::FAbs => self.machine.modify(self.inst.operand(0), Modifiers::ABSOLUTE),
            Ir::Saturate => self.exactly(Operation::MOV.with(Traits::SATURATED), &[self.float(0)]),
            Ir::Rcp => self.exactly(lanewise(Opcode::Div), &[splat(1f32.to_bits(), self.bits(0)), self.float(0)]),
            Ir::Cos => self.exactly(lanewise(Opcode::SinCos).with(Traits::SECOND), &[self.float(0)]),
            Ir::Dot => self.machine.vector(Operation::DOT.with(self.precision()), 1, &[self.float(0), self.float(1)]),
            Ir::FloatToHalf => self.emulate_float_to_half(self.bits(0)),
            Ir::Select => self.choose(self.bits(1), self.bits(2)),
            _ => return None,
        })
    }

    pub(super) fn precision(&self) -> Traits {
        let mut traits = Traits::empty();
        traits.set(Traits::PRECISE, self.inst.flags.contains(Flags::PRECISE));
        traits.set(Traits::RELAXED, self.inst.flags.contains(Flags::RELAXED) && self.inst.ty.scalar == Scalar::F32);
        traits
    }

    /// Computes, as precisely as the instruction asks.
    #[inline]
    fn exactly(&mut self, operation: Operation, operands: &[Lanes]) -> Lanes {
        self.machine.lanewise(operation.with(self.precision()), operands)
    }

    fn derivative(&self) -> Opcode {
        use Opcode::*;
        let (x, y) = if self.inst.aux == Fineness::Fine as u8 {
            (DerivRtxFine, DerivRtyFine)
        } else if self.has_model(V5_0) {
            (DerivRtxCoarse, DerivRtyCoarse)
        } else {
            (DerivRtx, DerivRty)
        };
        if self.inst.op == Ir::DerivativeX { x } else { y }
    }

    /// A `select` between these bits. A true condition is a mask, so choosing zero takes only an `and`.
    pub(super) fn choose(&mut self, if_true: Lanes, if_false: Lanes) -> Lanes {
        let mask = self.bits(0);
        let Condition { tested, on_zero } = condition(self.machine, self.inst.operand(0));
        if if_false.is_all(0) && if_true.is_all(!0) {
            return mask;
        }
        let [first, second] = match self.inst.ty.scalar.bits() {
            32 => [self.float(1), self.float(2)],
            _ => [if_true, if_false],
        };
        if if_false.is_all(0) && tested == mask && first == if_true {
            return self.compute(Opcode::And, [mask, if_true]);
        }
        self.compute(Opcode::MovC, if on_zero { [tested, second, first] } else { [tested, first, second] })
    }
}
