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

/// The lanes of a value that come from a placeholder.
#[derive(Clone, Copy)]
struct Taint {
    lanes: Mask,
    /// The number of one such placeholder.
    read: u16,
}

impl Taint {
    const CLEAN: Self = Self { lanes: Mask::NONE, read: 0 };

    fn is_clean(self) -> bool {
        self.lanes.is_empty()
    }

    fn merge(self, other: Self) -> Self {
        if other.is_clean() { self } else { Self { lanes: self.lanes | other.lanes, ..other } }
    }
}

/// Whether it lets its operands out of the shader, or steers it by them.
fn has_consequences(op: Op) -> bool {
    use Op::*;
    matches!(op, Output | StoreWords | StoreWord | StoreTexel | Atomic | Discard | If | Switch)
}

impl<'a> Lowerer<'a, '_> {
    /// The placeholder for a read of a lane of `name`.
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

    /// Whether the value from `start` on the stack has a lane that was never written, in code that can run.
    pub(super) fn is_partly_unwritten(&self, start: usize) -> bool {
        self.b.is_reachable() && self.stack[start..].iter().any(|&lane| self.undefined_source(lane).is_some())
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

    /// Fails with a placeholder's number if the instruction gives that consequences.
    fn taint(&self, inst: &Inst, taints: &IndexVec<Value, Taint>) -> Result<Taint, u16> {
        let info = inst.op.info();
        let all = Mask::first(inst.ty.lanes);
        let of_operands = || self.b.uses(inst).map(|operand| taints[operand]).fold(Taint::CLEAN, Taint::merge);
        let of_composed_lane = |lane| {
            let source = inst.source(lane);
            let taint = taints[source.value()];
            if taint.lanes.has(source.position()) { Taint { lanes: Mask::lane(lane), ..taint } } else { Taint::CLEAN }
        };
        Ok(match inst.op {
            _ if is_placeholder(inst) => Taint { lanes: all, read: inst.id },
            Op::Compose => (0..inst.ty.lanes).map(of_composed_lane).fold(Taint::CLEAN, Taint::merge),
            // What is written on some paths only passes, as do copies to memory that may never be read.
            Op::Select => taints[inst.operand(0)],
            Op::Store => Taint::CLEAN,
            Op::StoreWords | Op::StoreWord if self.b[inst.operand(0)].op == Op::SharedHandle => Taint::CLEAN,
            op if has_consequences(op) => match of_operands() {
                taint if taint.is_clean() => Taint::CLEAN,
                taint => return Err(taint.read),
            },
            _ if info.effect == Effect::Structure => Taint::CLEAN,
            _ => {
                let taint = of_operands();
                let mixes_lanes = matches!(info.yields, Yields::OneLane) || info.has_list;
                Taint { lanes: if mixes_lanes && !taint.is_clean() { all } else { taint.lanes & all }, ..taint }
            }
        })
    }
}
