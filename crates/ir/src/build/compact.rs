//! Puts the code in order, and drops all that is dead: unused values, phis that only feed each other, and regions in
//! which nothing happens.
//!
//! Writes are alive. An instruction that is alive keeps its operands and the part around it; a region keeps its
//! markers and every exit to it; a phi keeps its own value on each edge.

use dxshade_base::IndexVec;

use super::Builder;
use super::edit::Splice;
use crate::{Effect, Inst, Module, Op, Value};

#[derive(Clone, Default)]
pub(super) struct Scratch {
    alive: Vec<bool>,
    /// Which entries of the pool an exit or a loop still has to carry.
    carried: Vec<bool>,
    /// Chains each region's opening marker to its other markers and its exits.
    chain: IndexVec<Value, Value>,
    pending: Vec<Value>,
    constants: Vec<Value>,
    renamed: Vec<u32>,
    /// The latest marker of each region that is open in the copy.
    markers: Vec<Value>,
    by_anchor: Vec<Splice>,
    code: IndexVec<Value, Inst>,
    pool: Vec<Value>,
}

fn belongs_to_region(op: Op) -> bool {
    op.is_marker() && !op.opens_region() || op.is_exit() && op != Op::Return
}

/// Whether its list feeds phis.
fn carries(op: Op) -> bool {
    matches!(op, Op::Loop | Op::Break | Op::Continue | Op::Repeat)
}

/// Whether each of its slots is an operand or [`Value::NONE`], as with nearly all instructions.
#[inline(always)]
fn is_plain(inst: &Inst) -> bool {
    let info = inst.op.info();
    info.effect != Effect::Structure && !info.has_list && inst.op != Op::Const
}

/// The instructions known to be alive, and those of them whose needs are still to be followed.
struct Marking<'a> {
    alive: &'a mut [bool],
    pending: &'a mut Vec<Value>,
}

impl Marking<'_> {
    #[inline(always)]
    fn keep(&mut self, value: Value) {
        let alive = &mut self.alive[value.0 as usize];
        if !*alive {
            *alive = true;
            self.pending.push(value);
        }
    }
}

impl Builder {
    /// Makes the module fit to be verified, printed or written. Every region must be closed.
    pub fn compact(&mut self) {
        let scratch = &mut self.compacting;
        scratch.mark(&self.module);
        scratch.copy(&self.module, &self.splices);
        std::mem::swap(&mut self.module.code, &mut scratch.code);
        std::mem::swap(&mut self.module.pool, &mut scratch.pool);
        self.splices.clear();
        self.table.forget_small_numbers();
    }

    /// Lets the code be edited again after [`compact`](Self::compact).
    pub fn reopen(&mut self) {
        self.remember_only_constants();
    }
}

impl Scratch {
    fn mark(&mut self, module: &Module) {
        let Self { alive, carried, chain, pending, constants, .. } = self;
        for (flags, length) in [(&mut *alive, module.code.len()), (carried, module.pool.len())] {
            flags.clear();
            flags.resize(length, false);
        }
        alive[0] = true;
        chain.reset(module.code.len(), Value::NONE);
        constants.clear();
        let mut marking = Marking { alive, pending };
        for (value, inst) in module.code.enumerate() {
            match inst.op.info().effect {
                Effect::Writes => marking.keep(value),
                Effect::Structure if inst.op == Op::Function => marking.keep(value),
                Effect::Structure if belongs_to_region(inst.op) => {
                    chain[value] = std::mem::replace(&mut chain[inst.operand(0)], value)
                }
                _ if inst.is_constant() => constants.push(value),
                _ => {}
            }
        }
        let code = module.code.as_slice();
        while let Some(value) = marking.pending.pop() {
            let inst = &code[value.0 as usize];
            if !inst.is_constant() {
                marking.keep(inst.scope);
            }
            if is_plain(inst) {
                let [a, b, c, d] = inst.padded_operands();
                marking.keep(a);
                marking.keep(b);
                if inst.operand_count > 2 {
                    marking.keep(c);
                    marking.keep(d);
                }
            } else if inst.op != Op::Const {
                inst.operands().for_each(|operand| marking.keep(operand));
                marking.keep(chain[value]);
                if inst.op == Op::Phi {
                    for entry in inputs_of_phi(module, chain, value) {
                        carried[entry] = true;
                        marking.keep(module.pool[entry]);
                    }
                } else if inst.op.info().has_list && !carries(inst.op) {
                    module.list(inst).iter().for_each(|&operand| marking.keep(operand));
                }
            }
        }
    }

    fn copy(&mut self, module: &Module, splices: &[Splice]) {
        // What is left of an earlier module is never read.
        self.renamed.resize(self.renamed.len().max(module.code.len()), 0);
        self.code.reset(1, module[Value::NONE]);
        self.code.reserve(module.code.len());
        self.pool.clear();
        for &value in &self.constants {
            if std::mem::take(&mut self.alive[value.0 as usize]) {
                let mut inst = Inst { scope: Value::NONE, ..module[value] };
                if inst.op == Op::Compose {
                    inst.slots = inst.slots.map(|lane| self.renamed[lane as usize]);
                }
                self.renamed[value.0 as usize] = self.code.add(inst).0;
            }
        }
        self.by_anchor.clear();
        self.by_anchor.extend_from_slice(splices);
        self.by_anchor.sort_unstable_by_key(|splice| (splice.before, splice.start));
        let mut start = Value(1);
        for splice in splices {
            self.copy_range(module, start, splice.start);
            start = splice.end;
        }
        self.copy_range(module, start, module.code.next_index());
    }

    /// A pass can splice into what an earlier pass spliced, so this recurses once for each pass at most.
    fn copy_range(&mut self, module: &Module, mut start: Value, end: Value) {
        let mut next = self.by_anchor.partition_point(|splice| splice.before < start);
        while let Some(&splice) = self.by_anchor.get(next).filter(|splice| splice.before < end) {
            self.copy_run(module, start, splice.before);
            self.copy_range(module, splice.start, splice.end);
            (start, next) = (splice.before, next + 1);
        }
        self.copy_run(module, start, end);
    }

    fn copy_run(&mut self, module: &Module, mut next: Value, end: Value) {
        while next < end {
            next = copy_plain(
                &module.code.as_slice()[..end.0 as usize],
                next,
                &self.alive,
                &mut self.renamed,
                &mut self.code,
            );
            if next < end {
                self.renamed[next.0 as usize] = self.copy_other(module, module[next]).0;
                next.0 += 1;
            }
        }
    }

    fn copy_other(&mut self, module: &Module, mut inst: Inst) -> Value {
        let rename = |value: Value| Value(self.renamed[value.0 as usize]);
        inst.map_operands(rename);
        inst.scope = rename(inst.scope);
        if inst.op.info().has_list {
            let (start, all) = (self.pool.len(), !carries(inst.op));
            let kept = inst.list_range().filter(|&entry| all || self.carried[entry]);
            self.pool.extend(kept.map(|entry| rename(module.pool[entry])));
            inst.set_list_range(start..self.pool.len());
        }
        self.add_structure(inst)
    }

    fn add_structure(&mut self, inst: Inst) -> Value {
        match inst.op {
            Op::Copy => return inst.operand(0),
            Op::Unreachable if self.code.last().is_some_and(|last| last.op.is_exit()) => return Value::NONE,
            _ => {}
        }
        let value = self.code.add(inst);
        if inst.op.is_marker() {
            if !inst.op.opens_region()
                && let Some(previous) = self.markers.pop()
            {
                self.code[previous].slots[1] = value.0;
            }
            if inst.op != Op::End {
                self.markers.push(value);
            }
        }
        value
    }
}

/// The entries of the pool from which a phi gets its value.
fn inputs_of_phi(module: &Module, chain: &IndexVec<Value, Value>, phi: Value) -> impl Iterator<Item = usize> {
    let landing = module[phi].operand(0);
    let (region, exit) = match module[landing].op {
        Op::Loop => (landing, Op::Repeat),
        Op::Continuing => (module[landing].operand(0), Op::Continue),
        _ => (module[landing].operand(0), Op::Break),
    };
    std::iter::successors(Some(region), |&member| Some(chain[member]).filter(|next| next.is_some()))
        .filter(move |&member| module[member].op == exit || member == landing && exit == Op::Repeat)
        .map(move |member| module[member].list_range().start + (phi.0 - landing.0 - 1) as usize)
}

/// Copies what is alive from `start` on, and returns the first that is not plain, or else the end.
#[inline(never)]
fn copy_plain(code: &[Inst], start: Value, alive: &[bool], renamed: &mut [u32], copy: &mut Vec<Inst>) -> Value {
    let alive = &alive[..code.len()];
    for index in (start.0 as usize..code.len()).filter(|&index| alive[index]) {
        let inst = &code[index];
        if !is_plain(inst) {
            return Value(index as u32);
        }
        let (slots, scope) =
            (inst.slots.map(|operand| renamed[operand as usize]), Value(renamed[inst.scope.0 as usize]));
        renamed[index] = copy.len() as u32;
        copy.push(Inst { slots, scope, ..*inst });
    }
    Value(code.len() as u32)
}
