//! Follows values backwards, lane by lane, to find what the shader's effects depend on, and what a `precise` value
//! depends on.
//!
//! Compaction keeps a whole value if one lane of anything made from it is alive. FXC does not, and a resource that
//! only dead lanes read must not take a register.

use dxshade_base::{IndexVec, Mask};

use crate::{Effect, Flags, Inst, Module, Op, Storage, Value, VariableId, Yields};

/// Beside the four bits of the lanes.
const PRECISE: u8 = 1 << 4;
const ALL: u8 = Mask::ALL.bits();

pub(super) struct Demand(IndexVec<Value, u8>);

struct Tracer<'a> {
    module: &'a Module,
    demand: IndexVec<Value, u8>,
    /// One sweep goes backwards, since operands come first. What it has passed when more is asked of it waits here.
    pending: Vec<Value>,
    swept: Value,
    /// Chains a landing to the exits that lead there, and each store to the next.
    chain: IndexVec<Value, Value>,
    /// The `end` of each region.
    ends: IndexVec<Value, Value>,
    /// A store to each local array, and what its loads demand.
    arrays: IndexVec<VariableId, (Value, u8)>,
}

impl Demand {
    pub(super) fn of(module: &Module) -> Self {
        let mut tracer = Tracer {
            module,
            demand: module.code().iter().map(|_| 0).collect(),
            pending: Vec::new(),
            swept: module.code().next_index(),
            chain: module.code().iter().map(|_| Value::NONE).collect(),
            ends: module.code().iter().map(|_| Value::NONE).collect(),
            arrays: module.variables.iter().map(|_| (Value::NONE, 0)).collect(),
        };
        for (value, inst) in module.code().enumerate().rev() {
            tracer.start(value, inst);
        }
        for (value, inst) in module.code().enumerate().rev() {
            tracer.swept = value;
            let mut next = (tracer.demand[value] != 0 && !inst.is_constant()).then_some(value);
            while let Some(value) = next {
                tracer.follow(value);
                next = tracer.pending.pop();
            }
        }
        Self(tracer.demand)
    }

    pub(super) fn is_needed(&self, value: Value) -> bool {
        self.0[value] & ALL != 0
    }

    pub(super) fn is_precise(&self, value: Value) -> bool {
        self.0[value] & PRECISE != 0
    }
}

impl Tracer<'_> {
    fn start(&mut self, value: Value, inst: &Inst) {
        if inst.op == Op::End {
            self.ends[inst.operand(0)] = value;
        }
        let landing = match inst.op {
            Op::Break => self.ends[inst.operand(0)],
            Op::Continue => self.module[inst.operand(0)].next_marker(),
            Op::Repeat => inst.operand(0),
            _ => Value::NONE,
        };
        if landing.is_some() && !self.module.list(inst).is_empty() {
            self.chain[value] = std::mem::replace(&mut self.chain[landing], value);
        }
        if inst.op == Op::Store && self.module.variables[inst.variable()].storage == Storage::Local {
            self.chain[value] = std::mem::replace(&mut self.arrays[inst.variable()].0, value);
        } else if matches!(inst.op.info().effect, Effect::Writes | Effect::Structure) && inst.op != Op::Phi {
            self.ask(value, ALL);
        } else if inst.is_constant() {
            self.demand[value] = ALL | PRECISE;
        }
        if inst.flags.contains(Flags::PRECISE) {
            self.ask(value, PRECISE);
        }
    }

    #[inline]
    fn ask(&mut self, value: Value, demand: u8) {
        if demand & !self.demand[value] != 0 {
            self.demand[value] |= demand;
            if value >= self.swept {
                self.pending.push(value);
            }
        }
    }

    fn follow(&mut self, value: Value) {
        let module = self.module;
        let (inst, demand) = (&module[value], self.demand[value]);
        let whole = demand & PRECISE | if demand & ALL != 0 { ALL } else { 0 };
        match inst.op {
            Op::Compose => {
                for lane in 0..inst.ty.lanes {
                    let source = inst.source(lane);
                    self.ask(source.value(), demand & PRECISE | (demand >> lane & 1) << source.position());
                }
            }
            Op::Phi => {
                let landing = inst.operand(0);
                let mut exit = if module[landing].op == Op::Loop { landing } else { self.chain[landing] };
                while exit.is_some() {
                    self.ask(module.list(&module[exit])[(value.0 - landing.0 - 1) as usize], demand);
                    exit = self.chain[exit];
                }
            }
            Op::If | Op::Switch => self.ask(inst.operand(0), ALL),
            op if op.info().effect == Effect::Structure => {}
            op if matches!(op.info().yields, Yields::First | Yields::Second | Yields::Bools | Yields::Counts) => {
                inst.operands().for_each(|operand| self.ask(operand, demand));
            }
            Op::FToS | Op::FToU | Op::SToF | Op::UToF | Op::Bitcast
                if module.ty(inst.operand(0)).lanes == inst.ty.lanes =>
            {
                self.ask(inst.operand(0), demand);
            }
            _ => module.uses(inst).for_each(|operand| self.ask(operand, whole)),
        }
        if inst.op == Op::Load && whole & !self.arrays[inst.variable()].1 != 0 {
            self.arrays[inst.variable()].1 |= whole;
            let mut store = self.arrays[inst.variable()].0;
            while store.is_some() {
                self.ask(store, whole);
                store = self.chain[store];
            }
        }
    }
}
