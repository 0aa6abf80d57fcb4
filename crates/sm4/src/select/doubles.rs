//! Selects computations on doubles, one double to an instruction. Each is two words, which moves and choices treat as
//! any others; only arithmetic needs them side by side, in `xy`.

use dxshade_base::{Mask, Result};
use dxshade_ir::{Inst, Op as Ir, Scalar, Value};
use dxshade_machine::{File, Lanes, Modifiers, Source, Traits};

use super::selection::{Context, operation};
use crate::Opcode;

impl Context<'_> {
    pub(super) fn double(&mut self) -> Result<()> {
        use Opcode::*;
        let (inst, none) = (self.inst, Modifiers::empty());
        let (opcode, modifiers) = match inst.op {
            Ir::Select => {
                let low = self.choose(self.bits(1), self.bits(2));
                let [if_true, if_false] = [1, 2].map(|index| self.machine.high_words(inst.operand(index)));
                let high = self.choose(if_true, if_false);
                self.bind_words([low, high]);
                return Ok(());
            }
            Ir::FAdd => (DAdd, none),
            Ir::FSub => (DAdd, Modifiers::NEGATE),
            Ir::FMul => (DMul, none),
            Ir::FDiv => (DDiv, none),
            Ir::FMad => (DFma, none),
            Ir::FMin => (DMin, none),
            Ir::FMax => (DMax, none),
            Ir::FNeg => (DMov, Modifiers::NEGATE),
            Ir::FAbs => (DMov, Modifiers::ABSOLUTE),
            Ir::Saturate => (DMov, none),
            Ir::Rcp => (DRcp, none),
            Ir::FEq => (DEq, none),
            Ir::FNe => (DNe, none),
            Ir::FLt => (DLt, none),
            Ir::FGe => (DGe, none),
            Ir::FResize if inst.ty.scalar == Scalar::F64 => (FtoD, none),
            Ir::FResize => (DtoF, none),
            Ir::FToS => (DtoI, none),
            Ir::FToU => (DtoU, none),
            Ir::SToF => (ItoD, none),
            Ir::UToF => (UtoD, none),
            _ => return Err(self.unsupported()),
        };
        self.each_double(opcode, modifiers);
        Ok(())
    }

    /// One instruction for each lane. The modifiers are those of its last operand.
    fn each_double(&mut self, opcode: Opcode, modifiers: Modifiers) {
        let (inst, none) = (self.inst, Modifiers::empty());
        let gives_doubles = inst.ty.scalar == Scalar::F64;
        let mut operation = operation(opcode).with(self.precision() | Traits::UNPACKED);
        operation.traits.set(Traits::SATURATED, inst.op == Ir::Saturate);
        if gives_doubles {
            // Saturating a word as a float is not saturating the double.
            operation.traits = (operation.traits - Traits::CAN_SATURATE) | Traits::PINNED;
        }

        let mut low = Lanes::NONE;
        let mut high = Lanes::NONE;
        let count = inst.operands().len();
        for lane in 0..inst.ty.lanes {
            let mut operands = [Lanes::NONE; 3];
            for (index, operand) in inst.operands().enumerate() {
                operands[index] = self.pair(operand, lane, if index + 1 == count { modifiers } else { none });
            }
            let result = self.machine.vector(operation, 1 + u8::from(gives_doubles), &operands[..count]);
            (low[lane], high[lane]) = (result[0], result[1]);
        }
        self.bind_words([low, high]);
    }

    /// One lane of a value as an operand: for a double, its two words where an instruction can read them.
    fn pair(&mut self, value: Value, lane: u8, modifiers: Modifiers) -> Lanes {
        let low = self.machine.lanes(value)[lane];
        if self.module.ty(value).scalar != Scalar::F64 {
            return low.into();
        }
        let origin = self.module.origin(value.lane(lane));
        if let inner @ Inst { op: Ir::FNeg | Ir::FAbs, .. } = &self.module[origin.value()]
            && modifiers.is_empty()
        {
            let applied = if inner.op == Ir::FNeg { Modifiers::NEGATE } else { Modifiers::ABSOLUTE };
            return self.pair(inner.operand(0), origin.position(), applied);
        }
        let high = self.machine.high_words(value)[lane];
        let mut pair = Lanes([low, high, Source::NONE, Source::NONE]);
        if pair.is_immediate() {
            pair[1] = high.modified(modifiers);
            return pair;
        }
        let is_aligned =
            low.file == File::Fixed && low.lane.is_multiple_of(2) && high == Source { lane: low.lane + 1, ..low };
        let pair = if is_aligned { pair } else { self.machine.pinned(pair) };
        pair.map(|word| Source { modifiers, ..word })
    }

    fn bind_words(&mut self, [low, high]: [Lanes; 2]) {
        self.machine.bind(self.value, low);
        if self.inst.ty.scalar == Scalar::F64 {
            self.machine.bind_high_words(self.value, high);
        }
    }

    /// A value as it lies in one row of memory, if it fits.
    pub(super) fn in_row(&self, value: Value, mask: Mask) -> Result<Lanes> {
        let low = self.machine.lanes(value).spread(mask);
        match self.module.ty(value).scalar {
            Scalar::F64 if mask.end() > 2 => Err(self.unsupported()),
            Scalar::F64 => {
                let high = self.machine.high_words(value).spread(mask);
                Ok(Lanes([low[0], high[0], low[1], high[1]]))
            }
            _ => Ok(low),
        }
    }

    /// The inverse, for the instruction's own result.
    pub(super) fn bind_row(&mut self, row: Lanes) -> Result<()> {
        let mask = Mask::first(self.inst.ty.lanes);
        match self.inst.ty.scalar {
            Scalar::F64 if mask.end() > 2 => return Err(self.unsupported()),
            Scalar::F64 => self.bind_words([0, 1].map(|word| Lanes::from_fn(mask, |lane| row[2 * lane + word]))),
            _ => self.machine.bind(self.value, row.only(mask)),
        }
        Ok(())
    }
}
