//! Finds what is alive, and so what is dead: unused values, phis that only feed each other, and regions in which
//! nothing happens.
//!
//! Writes are alive, and keep the part around them. An instruction that is alive keeps its operands; a region keeps
//! the part around it, its markers and every exit to it; a phi keeps its region, and its own value on each edge.

use crate::{Effect, Inst, Module, Op, Value};

#[derive(Clone, Default)]
pub(super) struct Liveness {
    pub(super) alive: Vec<bool>,
    /// The constants that are alive, in no particular order: scalars, then vectors.
    pub(super) constants: [Vec<Value>; 2],
    /// Likewise the `copy` instructions.
    pub(super) copies: Vec<Value>,
    pending: Vec<Value>,
}

/// What the sweep needs to know of an operation. Its row says it all, but this is one byte.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    /// Each of its slots is an operand or [`Value::NONE`], as with nearly all instructions.
    Plain,
    Const,
    Other,
    /// Like `Plain`. From here on they are always alive.
    Write,
    Function,
}

const fn class(op: Op) -> Class {
    match (op, op.info().effect, op.info().has_list) {
        (Op::Const, ..) => Class::Const,
        (Op::Function, ..) => Class::Function,
        (_, Effect::Writes, true) => panic!("a write with a list needs a class"),
        (_, Effect::Writes, false) => Class::Write,
        (_, Effect::Structure, _) | (.., true) => Class::Other,
        _ => Class::Plain,
    }
}

static CLASSES: [Class; Op::ALL.len()] = crate::table_by_op!(class);

impl Liveness {
    /// One sweep backwards finds nearly all, since operands come first. What comes after its user, in a loop or a
    /// splice, has been passed by then, and waits in `pending` instead.
    #[inline(never)]
    pub(super) fn find(&mut self, module: &Module) {
        let code = module.code.as_slice();
        let mut alive = std::mem::take(&mut self.alive);
        alive.clear();
        alive.resize(code.len(), false);
        for constants in &mut self.constants {
            constants.clear();
            constants.reserve(code.len() / 4);
        }
        self.copies.clear();
        let flags = &mut alive[..code.len()];
        for (index, inst) in (1..code.len()).rev().map(|index| (index, &code[index])) {
            let class = CLASSES[inst.op as usize];
            let value = Value(index as u32);
            if class >= Class::Write {
                flags[index] = true;
            } else if !flags[index] {
                continue;
            }
            let earlier = &mut flags[..index];
            let is_done = if class == Class::Plain {
                !inst.is_constant() && keep_earlier(earlier, inst.slots)
            } else if class == Class::Const {
                self.constants[0].push(value);
                true
            } else {
                class == Class::Write && keep_earlier(earlier, inst.slots) && keep_earlier(earlier, [inst.scope.0])
            };
            if !is_done {
                self.keep_all_needs(module, flags, value);
            }
        }
        self.alive = alive;
    }

    #[inline(never)]
    fn keep_all_needs(&mut self, module: &Module, alive: &mut [bool], swept: Value) {
        let mut next = Some(swept);
        while let Some(value) = next {
            let inst = &module[value];
            if inst.is_constant() {
                self.constants[usize::from(inst.op != Op::Const)].push(value);
            } else if inst.op == Op::Copy {
                self.copies.push(value);
            }
            keep_needs(module, alive, value, |alive, needed| {
                if !std::mem::replace(&mut alive[needed.0 as usize], true) && needed > swept {
                    self.pending.push(needed);
                }
            });
            next = self.pending.pop();
        }
    }
}

/// Whether all of them were earlier.
#[inline(always)]
fn keep_earlier<const N: usize>(earlier: &mut [bool], needed: [u32; N]) -> bool {
    needed.into_iter().all(|needed| earlier.get_mut(needed as usize).map(|alive| *alive = true).is_some())
}

#[inline(always)]
fn keep_needs(module: &Module, alive: &mut [bool], value: Value, mut keep: impl FnMut(&mut [bool], Value)) {
    let inst = &module[value];
    match inst.op {
        Op::Phi => {
            let landing = inst.operand(0);
            let input = |edge: &Inst| module.pool[edge.list_range().start + value.position_after(landing)];
            let (region, end, op) = match module[landing].op {
                Op::Loop => (landing, module.end_of(landing), Op::Repeat),
                Op::Continuing => (module[landing].operand(0), module[landing].next_marker(), Op::Continue),
                _ => (module[landing].operand(0), landing, Op::Break),
            };
            keep(alive, region);
            if op == Op::Repeat {
                keep(alive, input(&module[region]));
            }
            exits(module, end).filter(|(_, exit)| exit.op == op).for_each(|(_, exit)| keep(alive, input(exit)));
        }
        op if op.opens_region() => {
            keep(alive, inst.scope);
            keep(alive, inst.operand(0));
            let mut end = value;
            for marker in module.later_markers(value) {
                (alive[marker.0 as usize], end) = (true, marker);
                if op == Op::Switch && module[marker].op == Op::Case {
                    module.list(&module[marker]).iter().for_each(|&label| keep(alive, label));
                }
            }
            for (exit, Inst { scope, .. }) in exits(module, end) {
                alive[exit.0 as usize] = true;
                keep(alive, *scope);
            }
        }
        op => {
            inst.operands().for_each(|operand| keep(alive, operand));
            match op.info().effect {
                Effect::Writes => keep(alive, inst.scope),
                Effect::Structure => {}
                _ if op.info().has_list => module.list(inst).iter().for_each(|&operand| keep(alive, operand)),
                _ => {}
            }
        }
    }
}

/// The exits to the region that `end` closes, the last first.
#[inline(always)]
fn exits(module: &Module, end: Value) -> impl Iterator<Item = (Value, &Inst)> {
    let mut next = module[end].last_exit();
    std::iter::from_fn(move || {
        let (value, exit) = next.is_some().then(|| (next, &module[next]))?;
        next = exit.earlier_exit();
        Some((value, exit))
    })
}
