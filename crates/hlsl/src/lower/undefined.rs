//! Reads of what was never written. FXC refuses one only if a result depends on it, lane by lane. So such a read gives
//! a placeholder, which is looked for once dead code is gone, and then becomes 0.

use dxshade_base::{IndexVec, Mask};
use dxshade_ir::{Effect, Inst, Lane, Op, UNWRITTEN, Value, Yields};

use super::{Lowerer, messages};
use crate::diagnostics::{At, Result};
use crate::types::Scalar;

/// A placeholder is a `parameter` with this `aux`, which no true one has.
const MARK: u8 = u8::MAX;

fn is_placeholder(inst: &Inst) -> bool {
    (inst.op, inst.aux) == (Op::Parameter, MARK)
}

/// The lanes of a value that come from a placeholder, and one such placeholder's number.
type Taint = (Mask, u16);

impl<'a> Lowerer<'a, '_> {
    #[cold]
    pub(super) fn undefined(&mut self, name: &'a str, scalar: Scalar) -> Lane {
        let read = (self.at(), name);
        if self.undefined_reads.last() != Some(&read) && self.undefined_reads.len() < usize::from(u16::MAX) {
            self.undefined_reads.push(read);
        }
        let number = self.undefined_reads.len() as u32 - 1;
        self.b.append(Inst::new(Op::Parameter, scalar.lowered().times(1), []).with_aux(MARK).with_id(number)).lane(0)
    }

    /// If this is a copy of an unwritten lane: where that was read, and the name of its variable.
    pub(super) fn undefined_source(&self, lane: Lane) -> Option<(At, &'a str)> {
        let inst = &self.b[self.b.origin(lane).value()];
        match inst.op {
            Op::Nop => Some((self.at(), "")),
            Op::Const if self.settings.profile.is_direct3d9() && inst.bits() == UNWRITTEN.into() => {
                Some((self.at(), ""))
            }
            _ if is_placeholder(inst) => Some(self.undefined_reads[usize::from(inst.id)]),
            _ => None,
        }
    }

    pub(super) fn check_undefined_reads(&mut self) -> Result<()> {
        if self.undefined_reads.is_empty() {
            return Ok(());
        }
        self.b.compact();
        let mut taints = IndexVec::<Value, Taint>::default();
        for inst in self.b.code().iter() {
            let taint = self.taint(inst, &taints).map_err(|number| {
                let (at, name) = self.undefined_reads[usize::from(number)];
                messages::never_written(at, name)
            })?;
            taints.push(taint);
        }
        self.b.reopen();
        let placeholders: Vec<Value> =
            self.b.code().indices().filter(|&value| is_placeholder(&self.b[value])).collect();
        for value in placeholders {
            let zero = self.b.zero(self.b.ty(value));
            self.b.replace(value, zero);
        }
        Ok(())
    }

    /// Fails with a placeholder's number if the instruction lets that out of the shader.
    fn taint(&self, inst: &Inst, taints: &IndexVec<Value, Taint>) -> Result<Taint, u16> {
        const CLEAN: Taint = (Mask::NONE, 0);
        let info = inst.op.info();
        let all = Mask::first(inst.ty.lanes);
        let merge = |sum: Taint, next: Taint| if next.0.is_empty() { sum } else { (sum.0 | next.0, next.1) };
        let of_operands = || self.b.uses(inst).map(|operand| taints[operand]).fold(CLEAN, merge);
        Ok(match inst.op {
            _ if is_placeholder(inst) => (all, inst.id),
            Op::Compose => (0..inst.ty.lanes).fold(CLEAN, |sum, lane| {
                let (mask, number) = taints[inst.source(lane).value()];
                merge(sum, (if mask.has(inst.source(lane).position()) { Mask::lane(lane) } else { Mask::NONE }, number))
            }),
            // What is written on some paths only passes, as do copies to memory that may never be read.
            Op::Select => taints[inst.operand(0)],
            Op::Store => CLEAN,
            Op::StoreWords | Op::StoreWord if self.b[inst.operand(0)].op == Op::SharedHandle => CLEAN,
            Op::Output
            | Op::StoreWords
            | Op::StoreWord
            | Op::StoreTexel
            | Op::Atomic
            | Op::Discard
            | Op::If
            | Op::Switch => match of_operands() {
                (Mask::NONE, _) => CLEAN,
                (_, number) => return Err(number),
            },
            _ if info.effect == Effect::Structure => CLEAN,
            _ => match of_operands() {
                (mask, number) if !mask.is_empty() && matches!(info.yields, Yields::OneLane) | info.has_list => {
                    (all, number)
                }
                (mask, number) => (mask & all, number),
            },
        })
    }
}
