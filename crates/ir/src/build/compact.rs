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
    alive: IndexVec<Value, bool>,
    /// Which entries of the pool an exit or a loop still has to carry.
    carried: Vec<bool>,
    /// Chains each region's opening marker to its other markers and its exits.
    chain: IndexVec<Value, Value>,
    pending: Vec<Value>,
    renamed: IndexVec<Value, Value>,
    /// The latest marker of each region that is open in the copy.
    markers: Vec<Value>,
    by_anchor: Vec<Splice>,
    code: IndexVec<Value, Inst>,
    pool: Vec<Value>,
}

fn belongs_to_region(op: Op) -> bool {
    matches!(
        op,
        Op::Else | Op::Continuing | Op::Case | Op::End | Op::Break | Op::Continue | Op::Repeat | Op::Unreachable
    )
}

/// Whether its list feeds phis.
fn carries(op: Op) -> bool {
    matches!(op, Op::Loop | Op::Break | Op::Continue | Op::Repeat)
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
    }

    /// Lets the code be edited again after [`compact`](Self::compact).
    pub fn reopen(&mut self) {
        self.remember_only_constants();
    }
}

impl Scratch {
    #[inline]
    fn keep(&mut self, value: Value) {
        if !std::mem::replace(&mut self.alive[value], true) {
            self.pending.push(value);
        }
    }

    fn mark(&mut self, module: &Module) {
        self.alive.reset(module.code.len(), false);
        self.alive[Value::NONE] = true;
        self.chain.reset(module.code.len(), Value::NONE);
        self.carried.clear();
        self.carried.resize(module.pool.len(), false);
        for (value, inst) in module.code.enumerate() {
            if belongs_to_region(inst.op) {
                self.chain[value] = std::mem::replace(&mut self.chain[inst.operand(0)], value);
            } else if inst.op.info().effect == Effect::Writes || inst.op == Op::Function {
                self.keep(value);
            }
        }
        while let Some(value) = self.pending.pop() {
            let inst = &module[value];
            if inst.op == Op::Const {
                continue;
            }
            inst.operands().for_each(|operand| self.keep(operand));
            if inst.is_constant() {
                continue;
            }
            self.keep(inst.scope);
            self.keep(self.chain[value]);
            if inst.op == Op::Phi {
                self.keep_inputs(module, value, inst.operand(0));
            } else if inst.op.info().has_list && !carries(inst.op) {
                module.list(inst).iter().for_each(|&operand| self.keep(operand));
            }
        }
    }

    fn keep_inputs(&mut self, module: &Module, phi: Value, landing: Value) {
        let (region, exit) = match module[landing].op {
            Op::Loop => (landing, Op::Repeat),
            Op::Continuing => (module[landing].operand(0), Op::Continue),
            _ => (module[landing].operand(0), Op::Break),
        };
        let mut member = region;
        while member.is_some() {
            if module[member].op == exit || member == landing && exit == Op::Repeat {
                let entry = module[member].list_range().start + (phi.0 - landing.0 - 1) as usize;
                self.carried[entry] = true;
                self.keep(module.pool[entry]);
            }
            member = self.chain[member];
        }
    }

    fn copy(&mut self, module: &Module, splices: &[Splice]) {
        self.renamed.reset(module.code.len(), Value::NONE);
        self.code.reset(1, module[Value::NONE]);
        self.pool.clear();
        for (value, inst) in module.code.enumerate() {
            if inst.is_constant() && std::mem::take(&mut self.alive[value]) {
                let mut inst = Inst { scope: Value::NONE, ..*inst };
                inst.map_operands(|lane| self.renamed[lane]);
                self.renamed[value] = self.code.add(inst);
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

    fn copy_run(&mut self, module: &Module, start: Value, end: Value) {
        for value in (start.0..end.0).map(Value) {
            if !self.alive[value] {
                continue;
            }
            let mut inst = module[value];
            inst.map_operands(|operand| self.renamed[operand]);
            inst.scope = self.renamed[inst.scope];
            let info = inst.op.info();
            if info.has_list {
                let (start, all) = (self.pool.len(), !carries(inst.op));
                let kept = inst.list_range().filter(|&entry| all || self.carried[entry]);
                self.pool.extend(kept.map(|entry| self.renamed[module.pool[entry]]));
                inst.set_list_range(start..self.pool.len());
            }
            self.renamed[value] =
                if info.effect == Effect::Structure { self.add_structure(inst) } else { self.code.add(inst) };
        }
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
