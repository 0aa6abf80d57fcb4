//! Copies the code in the order of its [`Schedule`], so that nothing is dead and each value is its own position.

use dxshade_base::IndexVec;

use super::{Builder, Schedule};
use crate::{Effect, Inst, Module, Op, Type, Value};

#[derive(Clone, Default)]
pub(super) struct Scratch {
    code: IndexVec<Value, Inst>,
    pool: Vec<Value>,
}

impl Builder {
    /// Makes the module fit to be verified, printed or copied by a pass. Every region must be closed.
    pub fn compact(&mut self) {
        if self.compacted_length != self.code.len() {
            self.schedule.make(&self.module, &self.splices);
            self.compact_as_scheduled();
        }
    }

    /// [`compact`](Self::compact) for code that has not changed since it got its [`schedule`](Self::schedule).
    pub fn compact_as_scheduled(&mut self) {
        if self.compacted_length == self.code.len() {
            return;
        }
        self.compacting.copy(&self.module, &self.schedule);
        std::mem::swap(&mut self.module.code, &mut self.compacting.code);
        std::mem::swap(&mut self.module.pool, &mut self.compacting.pool);
        self.compacted_length = self.code.len();
        self.splices.clear();
        self.table.forget_common();
    }

    /// Takes the code out, and starts it again in the buffers that compacting left over.
    pub(crate) fn take_code(&mut self) -> Module {
        let Scratch { code, pool } = std::mem::take(&mut self.compacting);
        let code = std::mem::replace(&mut self.module.code, code);
        let pool = std::mem::replace(&mut self.module.pool, pool);
        self.clear_code();
        Module { code, pool, ..Module::default() }
    }

    /// Keeps the buffers of code that was taken out, for compacting.
    pub(crate) fn reuse(&mut self, Module { code, pool, .. }: Module) {
        self.compacting = Scratch { code, pool };
    }

    /// Lets the code be edited again after [`compact`](Self::compact).
    pub fn reopen(&mut self) {
        self.remember_only_constants();
    }

    /// Brings [`schedule`](Self::schedule) up to date, which is all that a writer needs, and quicker than compacting.
    /// Operands are then never a `copy`, but an exit still carries a value for each phi that is dead.
    pub(crate) fn make_schedule(&mut self) {
        self.schedule.make(&self.module, &self.splices);
        if self.schedule.liveness.copies.iter().any(|&copy| self.ty(copy) != Type::VOID) {
            self.compact_as_scheduled();
            self.schedule.make(&self.module, &self.splices);
        }
    }

    /// The order of the code as [`prepare`](crate::passes::prepare) left it.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }
}

impl Scratch {
    fn copy(&mut self, module: &Module, schedule: &Schedule) {
        let (Self { code, pool }, positions) = (self, schedule.positions());
        let rename = |slot: u32| positions[slot as usize];
        code.reset(1, module[Value::NONE]);
        pool.clear();
        code.extend(schedule.constants().iter().map(|&constant| {
            let inst = &module[constant];
            Inst {
                slots: if inst.op == Op::Const { inst.slots } else { inst.slots.map(rename) },
                scope: Value::NONE,
                ..*inst
            }
        }));
        let mut scope = Value::NONE;
        code.extend(schedule.code().iter().map(|&value| {
            let (inst, info) = (&module[value], module[value].op.info());
            let mut copy = Inst { scope, ..*inst };
            if !info.has_list {
                copy.slots = inst.slots.map(rename);
            } else {
                let start = pool.len();
                let operands = module.list(inst).iter().map(|operand| Value(rename(operand.0)));
                match landing(module, value) {
                    Some(landing) => {
                        let is_alive = &schedule.liveness.alive[landing.0 as usize + 1..];
                        pool.extend(
                            operands.zip(is_alive).filter(|(_, is_alive)| **is_alive).map(|(operand, _)| operand),
                        );
                    }
                    None => pool.extend(operands),
                }
                copy.slots = [rename(inst.slots[0]), rename(inst.slots[1]), start as u32, (pool.len() - start) as u32];
            }
            if info.effect == Effect::Structure && inst.op.is_marker() {
                copy.scope =
                    Value(rename(module[if inst.op.opens_region() { value } else { inst.operand(0) }].scope.0));
                scope = if inst.op == Op::End { copy.scope } else { Value(rename(value.0)) };
            }
            copy
        }));
    }
}

/// The marker whose phis the list of an instruction feeds, if it does.
fn landing(module: &Module, value: Value) -> Option<Value> {
    let (inst, region) = (&module[value], module[value].operand(0));
    match inst.op {
        _ if inst.list_range().is_empty() => None,
        Op::Loop => Some(value),
        Op::Repeat => Some(region),
        Op::Continue => Some(module[region].next_marker()),
        Op::Break => Some(module.end_of(region)),
        _ => None,
    }
}
