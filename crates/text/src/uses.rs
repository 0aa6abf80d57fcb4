//! What the printer must know of the code ahead of it.
//!
//! A value is written inside its user if it has only one, and that is in the same straight stretch of code. Moving it
//! there must not change what it computes, so each use also bars the traits that could not survive the move.

use dxshade_base::{IndexVec, Order};
use dxshade_ir::{Barrier, Effect, ElementId, Flags, Immediate, Inst, Module, Op, Scalar, Value};

use crate::expression::Traits;

#[derive(Clone, Copy, Default)]
pub(crate) struct Use {
    /// How many users it has; of a `continuing` marker, how many `continue`s lead to it. It stops at 255.
    pub(crate) count: u8,
    /// It needs a variable if it has one of these.
    pub(crate) barred: Traits,
    /// Of a loop's phi, whether its variable also serves a phi after the loop.
    pub(crate) is_result: bool,
    /// Of a `loop` marker its first `break`, and of a `continuing` marker its first `continue`.
    pub(crate) first_exit: Value,
}

#[derive(Default)]
pub(crate) struct Uses {
    pub(crate) values: IndexVec<Value, Use>,
    /// Whether each element is read or written.
    pub(crate) elements: IndexVec<ElementId, bool>,
    /// The inputs that are interpolated at a place that the code chooses.
    pub(crate) pulled: Vec<ElementId>,
    pub(crate) fences_uavs: bool,
    /// The last instruction that depends on the threads around it.
    pub(crate) last_convergent: Value,
    /// A bit for each scalar type.
    scalars: u16,
}

impl Uses {
    pub(crate) fn has(&self, scalar: Scalar) -> bool {
        self.scalars >> scalar as u8 & 1 != 0
    }

    fn reset(&mut self, module: &Module) {
        self.values.reset(module.code().len(), Use::default());
        self.elements.reset(module.interface.elements.len(), false);
        self.pulled.clear();
        self.fences_uavs = false;
        self.last_convergent = Value::NONE;
        self.scalars = 0;
    }

    #[inline(never)]
    pub(crate) fn count(&mut self, module: &Module) {
        self.reset(module);
        let (mut last_marker, mut last_write) = (Value::NONE, Value::NONE);
        for (value, inst) in module.code().enumerate() {
            self.scalars |= 1 << inst.ty.scalar as u8;
            if inst.is_constant() {
                continue;
            }
            let (info, barred) = (inst.op.info(), barred_by(inst));
            let mut note = |operand: Value| {
                let entry = &mut self.values[operand];
                entry.count = entry.count.saturating_add(1);
                // To be written here, it would have to move into another part, or past a write.
                entry.barred |= if operand < last_marker {
                    Traits::all()
                } else if operand < last_write {
                    barred | Traits::VOLATILE
                } else {
                    barred
                };
            };
            if inst.op == Op::Compose {
                // Neighbouring lanes of one value are one swizzle.
                let mut previous = Value::NONE;
                inst.operands().filter(|&source| std::mem::replace(&mut previous, source) != source).for_each(note);
                continue;
            }
            if inst.op != Op::Phi {
                inst.operands().for_each(&mut note);
            }
            if info.has_list {
                module.list(inst).iter().copied().for_each(note);
            }
            match info.effect {
                Effect::Structure => {
                    last_marker = if inst.op.is_marker() { value } else { last_marker };
                    self.note_exit(module, value, inst);
                }
                Effect::Writes if inst.op != Op::Output => {
                    last_write = value;
                    self.fences_uavs |= inst.op == Op::Barrier
                        && inst.barrier().intersects(Barrier::UAV_IN_GROUP | Barrier::UAV_IN_DEVICE);
                }
                Effect::Convergent => self.last_convergent = value,
                _ if info.immediate == Immediate::Element => {
                    self.elements[inst.element()] = true;
                    if !matches!(inst.op, Op::Input | Op::Output) {
                        self.pulled.push(inst.element());
                    }
                }
                _ => {}
            }
        }
        self.pulled.order();
    }

    fn note_exit(&mut self, module: &Module, value: Value, inst: &Inst) {
        let landing = match inst.op {
            Op::Break => inst.operand(0),
            Op::Continue => module[inst.operand(0)].next_marker(),
            _ => return,
        };
        let entry = &mut self.values[landing];
        entry.count = entry.count.saturating_add(1);
        if !entry.first_exit.is_some() {
            entry.first_exit = value;
        }
    }
}

/// The traits with which an operand cannot be written inside this user.
#[inline(always)]
fn barred_by(user: &Inst) -> Traits {
    match user.op {
        // It is written at each access.
        Op::Handle => Traits::all(),
        // `?:`, `&&` and `||` may skip an operand, and a derivative must be taken by all.
        Op::Select | Op::And | Op::Or => Traits::VOLATILE | Traits::PRECISE,
        // GLSL has `precise` on variables alone, and it covers all that computes them.
        Op::Compose => Traits::empty(),
        _ if user.flags.contains(Flags::PRECISE) => Traits::empty(),
        _ => Traits::PRECISE,
    }
}
