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

/// What the sweeps need to know of an operation. Its row says it all, but this is one byte.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// Each of its slots is an operand or [`Value::NONE`], as with nearly all instructions.
    Plain,
    /// Likewise, and it is always alive.
    PlainWrite,
    Const,
    /// A marker or an exit that is alive whenever its region is.
    Member,
    Root,
    Other,
}

#[inline(always)]
fn class(inst: &Inst) -> Class {
    static CLASSES: [Class; Op::ALL.len()] = {
        let (mut classes, mut index) = ([Class::Other; _], 0);
        while index < Op::ALL.len() {
            let op = Op::ALL[index];
            classes[index] = match (op, op.info().effect, op.info().has_list) {
                (Op::Const, ..) => Class::Const,
                (Op::Function | Op::Return, ..) | (_, Effect::Writes, true) => Class::Root,
                _ if op.is_exit() || op.is_marker() && !op.opens_region() => Class::Member,
                (_, Effect::Structure, _) | (.., true) => Class::Other,
                (_, Effect::Writes, _) => Class::PlainWrite,
                _ => Class::Plain,
            };
            index += 1;
        }
        classes
    };
    CLASSES[inst.op as usize]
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
        self.table.forget_small_numbers();
    }

    /// Lets the code be edited again after [`compact`](Self::compact).
    pub fn reopen(&mut self) {
        self.remember_only_constants();
    }
}

impl Scratch {
    /// One sweep backwards finds nearly all, since operands come first. What comes after its user, in a loop or a
    /// splice, has been passed by then, and waits in `pending` instead.
    fn mark(&mut self, module: &Module) {
        let code = module.code.as_slice();
        for (flags, length) in [(&mut self.alive, code.len()), (&mut self.carried, module.pool.len())] {
            flags.clear();
            flags.resize(length, false);
        }
        self.chain.reset(code.len(), Value::NONE);
        self.constants.clear();
        for (value, inst) in module.code.enumerate() {
            match class(inst) {
                Class::Plain if !inst.is_constant() => {}
                Class::Plain | Class::Const => self.constants.push(value),
                Class::PlainWrite | Class::Root => self.alive[value.0 as usize] = true,
                Class::Member => self.chain[value] = std::mem::replace(&mut self.chain[inst.operand(0)], value),
                Class::Other => {}
            }
        }
        let mut end = code.len();
        while let Some(swept) = sweep_plain(&code[..end], &mut self.alive[..end]) {
            end = swept.0 as usize;
            self.pending.push(swept);
            while let Some(value) = self.pending.pop() {
                self.keep_needs(module, value, swept);
            }
        }
    }

    fn keep_needs(&mut self, module: &Module, value: Value, swept: Value) {
        let mut keep = |needed: Value| {
            if !std::mem::replace(&mut self.alive[needed.0 as usize], true) && needed > swept {
                self.pending.push(needed);
            }
        };
        let inst = &module[value];
        inst.operands().for_each(&mut keep);
        if !inst.is_constant() {
            keep(inst.scope);
            keep(self.chain[value]);
        }
        if inst.op == Op::Phi {
            for entry in inputs_of_phi(module, &self.chain, value) {
                self.carried[entry] = true;
                keep(module.pool[entry]);
            }
        } else if inst.op.info().has_list && !carries(inst.op) {
            module.list(inst).iter().copied().for_each(keep);
        }
    }

    fn copy(&mut self, module: &Module, splices: &[Splice]) {
        // What is left of an earlier module is never read.
        self.renamed.resize(self.renamed.len().max(module.code.len().next_power_of_two()), 0);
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

/// Marks backwards from the end, and returns the first instruction alive that is not plain or has a later operand.
#[inline(never)]
fn sweep_plain(code: &[Inst], alive: &mut [bool]) -> Option<Value> {
    for index in (1..code.len().min(alive.len())).rev() {
        let inst = &code[index];
        if !alive[index] || inst.op == Op::Const {
            continue;
        }
        let scope = if inst.is_constant() { 0 } else { inst.scope.0 };
        let (earlier, [a, b, c, d]) = (&mut alive[..index], inst.slots);
        let mut keep = |needed: u32| earlier.get_mut(needed as usize).map(|alive| *alive = true).is_some();
        if !(is_plain(inst) && keep(a) && keep(b) && keep(c) && keep(d) && keep(scope)) {
            return Some(Value(index as u32));
        }
    }
    None
}

#[inline(always)]
fn is_plain(inst: &Inst) -> bool {
    matches!(class(inst), Class::Plain | Class::PlainWrite)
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
    // The length of `renamed` is a power of two, so that a mask can stand for five bounds checks.
    let (alive, wrap) = (&alive[..code.len()], renamed.len() - 1);
    let renamed = &mut renamed[..=wrap];
    for index in (start.0 as usize..code.len()).filter(|&index| alive[index]) {
        let inst = &code[index];
        if !is_plain(inst) {
            return Value(index as u32);
        }
        let (slots, scope) =
            (inst.slots.map(|operand| renamed[operand as usize & wrap]), Value(renamed[inst.scope.0 as usize & wrap]));
        renamed[index & wrap] = copy.len() as u32;
        copy.push(Inst { slots, scope, ..*inst });
    }
    Value(code.len() as u32)
}
