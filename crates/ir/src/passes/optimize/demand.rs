//! Follows values backwards, lane by lane, to find what the shader's effects depend on, and what a `precise` value
//! depends on.
//!
//! Compaction keeps a whole value if one lane of anything made from it is alive. FXC does not, and a resource that
//! only dead lanes read must not take a register.

use dxshade_base::{IndexVec, Mask};

use crate::{Effect, Flags, Inst, Module, Op, Storage, Value, VariableId, Yields};

/// What is asked of a value: a bit for each lane that is needed, and [`PRECISE`].
type Need = u8;
const ALL_LANES: Need = Mask::ALL.bits();
const PRECISE: Need = 1 << 4;

pub(super) struct Demand(IndexVec<Value, Need>);

struct Tracer<'a> {
    module: &'a Module,
    demand: IndexVec<Value, Need>,
    /// One sweep goes backwards, since operands come before their users. It has reached this value.
    swept: Value,
    /// The values that it had passed when more was asked of them, through a loop or an array.
    pending: Vec<Value>,
    /// Linked lists: from a marker through the exits that carry values to its phis, and from each store to the next
    /// store to its array.
    next: IndexVec<Value, Value>,
    /// The `end` of each region.
    ends: IndexVec<Value, Value>,
    arrays: IndexVec<VariableId, Array>,
}

/// A store to a local array is needed only if some load is.
#[derive(Clone, Copy, Default)]
struct Array {
    first_store: Value,
    /// What has been asked of all its stores.
    demand: Need,
}

impl Demand {
    pub(super) fn of(module: &Module) -> Self {
        let mut tracer = Tracer {
            module,
            demand: module.code().iter().map(|_| 0).collect(),
            pending: Vec::new(),
            swept: module.code().next_index(),
            next: module.code().iter().map(|_| Value::NONE).collect(),
            ends: module.code().iter().map(|_| Value::NONE).collect(),
            arrays: module.variables.iter().map(|_| Array::default()).collect(),
        };
        for (value, inst) in module.code().enumerate().rev() {
            tracer.link_exit(value, inst);
            tracer.seed(value, inst);
        }
        for (value, inst) in module.code().enumerate().rev() {
            tracer.swept = value;
            if tracer.demand[value] != 0 && !inst.is_constant() {
                tracer.follow(value);
                while let Some(passed) = tracer.pending.pop() {
                    tracer.follow(passed);
                }
            }
        }
        Self(tracer.demand)
    }

    pub(super) fn is_needed(&self, value: Value) -> bool {
        self.0[value] & ALL_LANES != 0
    }

    pub(super) fn is_precise(&self, value: Value) -> bool {
        self.0[value] & PRECISE != 0
    }
}

impl Tracer<'_> {
    /// Is called from the last instruction to the first, so it sees an `end` before the exits that lead there.
    fn link_exit(&mut self, value: Value, inst: &Inst) {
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
            self.next[value] = std::mem::replace(&mut self.next[landing], value);
        }
    }

    /// Asks for what is needed, or precise, for its own sake.
    fn seed(&mut self, value: Value, inst: &Inst) {
        if inst.op == Op::Store && self.module.variables[inst.variable()].storage == Storage::Local {
            self.next[value] = std::mem::replace(&mut self.arrays[inst.variable()].first_store, value);
        } else if matches!(inst.op.info().effect, Effect::Writes | Effect::Structure) && inst.op != Op::Phi {
            self.ask(value, ALL_LANES);
        } else if inst.is_constant() {
            self.demand[value] = ALL_LANES | PRECISE;
        }
        if inst.flags.contains(Flags::PRECISE) {
            self.ask(value, PRECISE);
        }
    }

    #[inline]
    fn ask(&mut self, value: Value, demand: Need) {
        if demand & !self.demand[value] != 0 {
            self.demand[value] |= demand;
            if value >= self.swept {
                self.pending.push(value);
            }
        }
    }

    /// Passes what is asked of a value on to what it is made from.
    fn follow(&mut self, value: Value) {
        let module = self.module;
        let (inst, demand) = (&module[value], self.demand[value]);
        let precise = demand & PRECISE;
        // For an operand of which any lane may matter to any lane of the result.
        let whole = if demand & ALL_LANES != 0 { precise | ALL_LANES } else { precise };
        match inst.op {
            Op::Compose => {
                for lane in 0..inst.ty.lanes {
                    let source = inst.source(lane);
                    let is_needed = demand >> lane & 1;
                    self.ask(source.value(), precise | is_needed << source.position());
                }
            }
            Op::Phi => {
                let landing = inst.operand(0);
                let index = (value.0 - landing.0 - 1) as usize;
                // A loop's marker carries the first values itself.
                let mut exit = if module[landing].op == Op::Loop { landing } else { self.next[landing] };
                while exit.is_some() {
                    self.ask(module.list(&module[exit])[index], demand);
                    exit = self.next[exit];
                }
            }
            Op::If | Op::Switch => self.ask(inst.operand(0), ALL_LANES),
            op if op.info().effect == Effect::Structure => {}
            // These work lane by lane.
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
        if inst.op == Op::Load && whole & !self.arrays[inst.variable()].demand != 0 {
            self.arrays[inst.variable()].demand |= whole;
            let mut store = self.arrays[inst.variable()].first_store;
            while store.is_some() {
                self.ask(store, whole);
                store = self.next[store];
            }
        }
    }
}
