//! Decides which results really are kept at minimum precision.
//!
//! A lane must be read at the precision at which it was written, one operand has one precision, and only arithmetic on
//! floats converts. Any other result is computed at full precision, which is always allowed.

use crate::code::Code;
use crate::{Modifiers, Op, Traits};

impl Code {
    pub(crate) fn settle_precision(&mut self) {
        if self.in_order().any(|inst| inst.is(Traits::RELAXED)) {
            self.promote_to_full_precision();
            self.mark_relaxed_operands();
        }
    }

    /// Takes minimum precision from each result that a reader cannot convert, or reads together with the result of
    /// another instruction.
    fn promote_to_full_precision(&mut self) {
        for &id in &self.order {
            let reader = self.insts[id];
            let converts =
                reader.is(Traits::CONVERTS) || matches!(reader.op(), Op::Mov | Op::Add | Op::Mul | Op::Mad | Op::Dot);
            for operand in &self.pool[reader.operand_range()] {
                let defs = operand.sources().filter_map(|source| Some(self.temps[source.temp()?].def));
                let is_mixed = defs.clone().min() != defs.clone().max();
                if !converts || is_mixed {
                    defs.for_each(|def| self.insts[def].operation.traits -= Traits::RELAXED);
                }
            }
        }
    }

    fn mark_relaxed_operands(&mut self) {
        for reader in self.order.iter().map(|&id| &self.insts[id]) {
            for source in self.pool[reader.operand_range()].iter_mut().flat_map(|operand| &mut operand.0) {
                let is_relaxed = source.temp().is_some_and(|temp| self.insts[self.temps[temp].def].is(Traits::RELAXED));
                source.modifiers.set(Modifiers::RELAXED, is_relaxed);
            }
        }
    }
}
