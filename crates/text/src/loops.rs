//! Loops as a person would write them.
//!
//! The IR has one kind: a body, then a continuing part, for ever. A first test that only leaves becomes the condition
//! of a `while`, and a variable that moves by a constant makes that a `for`. C has no place for a continuing part, so
//! a [`Shape`] says where it goes.

use dxshade_ir::{Inst, Op, Type, Value};

use crate::dialect::Dialect;
use crate::expression::{Expr, Traits};
use crate::printer::Printer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// The only `continue` ends the body, so the continuing part simply follows.
    RunsThrough,
    /// The continuing part only moves values, which each `continue` does itself.
    Direct,
    /// The body is a `do` that runs once, and a flag tells whether it was left to continue.
    Wrapped,
}

#[derive(Clone, Copy)]
pub(crate) struct Loop {
    pub(crate) shape: Shape,
    /// The phi that the header of a `for` steps, if any, and the addition that this stands for.
    counter: Value,
    step: Value,
    /// The header's declaration of the counter, unless that is read after the loop.
    declaration: Expr,
    /// The flag of a [`Wrapped`](Shape::Wrapped) loop.
    goes_on: Expr,
}

impl<D: Dialect> Printer<'_, D> {
    pub(crate) fn begin_loop(&mut self, marker: Value, inst: &Inst) {
        let module = self.module;
        let end = self.top().end;
        let continuing = inst.next_marker();
        let (counter, step) = self.find_counter(marker, end).unwrap_or_default();
        let leaving = self.uses.values[marker].first_exit;
        let results = if leaving.is_some() { module.list(&module[leaving]) } else { &[] };

        let mut declaration = Expr::NONE;
        for (phi, &first) in module.phis(marker).zip(module.list(inst)) {
            if phi == counter && !results.contains(&phi) {
                let name = self.new_name(module.ty(phi));
                declaration = self.text((name.ty, " ", name, " = ", first));
                self.exprs[phi] = name;
            } else {
                self.initialise_phi(phi, first);
            }
            self.exprs[phi].loop_variables = 1 << (phi.0 % 32);
        }
        self.declare_results(marker, end, results);
        // The header does the step, so if nothing else reads that, it must not become a variable.
        if step.is_some() && self.uses.values[step].count == 1 {
            self.uses.values[step].barred = Traits::empty();
        }

        let shape = self.shape(continuing, end, step);
        let mut this = Loop { shape, counter, step, declaration, goes_on: Expr::NONE };
        self.open_loop(this, Expr::NONE);
        if shape == Shape::Wrapped {
            self.declare_phis(continuing);
            let unset = self.text("false").of(Type::BOOL);
            this.goes_on = self.variable(unset);
            self.line("do {");
            self.depth += 1;
        }
        self.top().as_loop = Some(this);
    }

    /// Declares the phis after a loop, given what its first `break` carries to them. That `break` is left with nothing
    /// to assign, where possible, so that it can be the loop's condition: a phi shares the variable of one of the
    /// loop's own, or starts with a value from before the loop.
    fn declare_results(&mut self, marker: Value, end: Value, results: &[Value]) {
        let module = self.module;
        for (phi, &result) in module.phis(end).zip(results) {
            let is_own = module[result].op == Op::Phi && module[result].operand(0) == marker;
            if is_own && !self.uses.values[result].is_result {
                self.uses.values[result].is_result = true;
                self.exprs[phi] = self.exprs[result];
            } else if result < marker {
                self.initialise_phi(phi, result);
            }
        }
        self.declare_phis(end);
    }

    fn shape(&self, continuing: Value, end: Value, step: Value) -> Shape {
        let continues = self.uses.values[continuing];
        let only_moves = |value: Value| self.module[value].op == Op::Phi || value == step;
        match continues.count {
            1 if continues.first_exit.0 + 1 == continuing.0 => Shape::RunsThrough,
            0 => Shape::Direct,
            _ if (continuing.0 + 1..end.0 - 1).map(Value).all(only_moves) => Shape::Direct,
            _ => Shape::Wrapped,
        }
    }

    /// What a value of the `repeat` is, when the loop is continued by this exit.
    fn through(&self, next: Value, exit: &Inst) -> Value {
        let inst = &self.module[next];
        let continuing = self.module[exit.operand(0)].next_marker();
        let is_carried = inst.op == Op::Phi && inst.operand(0) == continuing;
        if is_carried { self.module.list(exit)[(next.0 - continuing.0 - 1) as usize] } else { next }
    }

    /// The first phi to which every iteration adds the same constant, and the addition.
    fn find_counter(&self, marker: Value, end: Value) -> Option<(Value, Value)> {
        let module = self.module;
        let continues = self.uses.values[module[marker].next_marker()];
        let steps = module.list(&module[Value(end.0 - 1)]).iter().map(|&next| match continues.count {
            1 => self.through(next, &module[continues.first_exit]),
            _ => next,
        });
        module.phis(marker).zip(steps).find(|&(phi, step)| {
            let step = &module[step];
            matches!(step.op, Op::IAdd | Op::ISub | Op::FAdd)
                && step.ty.lanes == 1
                && step.operand(0) == phi
                && module[step.operand(1)].is_constant()
        })
    }

    fn open_loop(&mut self, this: Loop, condition: Expr) {
        let condition = (!condition.is_none()).then_some(condition);
        let header = if this.counter.is_some() {
            let step = &self.module[this.step];
            let step = (self.exprs[this.counter], if step.op == Op::ISub { " -= " } else { " += " }, step.operand(1));
            self.text(("for (", this.declaration, ";", condition.map(|it| (" ", it)), "; ", step, ")"))
        } else {
            self.text(("while (", condition, condition.is_none().then_some("true"), ")"))
        };
        self.open_part(header);
    }

    /// Whether a phi holds what an exit carries to it already.
    pub(crate) fn is_in_place(&self, exit: Value, phi: Value, carried: Value) -> bool {
        let op = self.module[exit].op;
        let region = self.module[exit].operand(0);
        let is_first_break =
            (op, self.module[region].op) == (Op::Break, Op::Loop) && self.uses.values[region].first_exit == exit;
        is_first_break && carried < region || self.exprs[phi].range() == self.exprs[carried].range()
    }

    /// If this `if` is the first statement of a loop and only leaves it, moves it into the header.
    pub(crate) fn take_as_loop_condition(&mut self, marker: Value, inst: &Inst) -> bool {
        let (module, around) = (self.module, self.frame_of(inst.scope));
        let Some(this) = around.as_loop.filter(|_| around.part_start == self.sections.body.len()) else {
            return false;
        };
        let end = self.top().end;
        let leaves_if_true = self.is_bare(inst.next_marker(), marker);
        let (staying, leaving) =
            if leaves_if_true { (inst.next_marker(), marker) } else { (marker, inst.next_marker()) };
        let first = Value(leaving.0 + 1);
        let exit = &module[first];
        let assigns_nothing = || {
            module.phis(around.end).zip(module.list(exit)).all(|(phi, &result)| self.is_in_place(first, phi, result))
        };
        let is_plain = self.is_bare(staying, marker)
            && (exit.op, exit.operand(0)) == (Op::Break, around.region)
            && module.phis(end).next().is_none()
            && assigns_nothing();
        if is_plain {
            self.state.flow.frames.pop();
            self.take_back_part();
            let condition = if leaves_if_true { self.negated(inst.operand(0)) } else { self.expr(inst.operand(0)) };
            self.open_loop(this, condition);
            // The header has room for one test only.
            self.top().part_start = usize::MAX;
            self.current = end;
        }
        is_plain
    }

    pub(crate) fn continue_loop(&mut self, value: Value, inst: &Inst) {
        let (module, frame) = (self.module, self.frame_of(inst.operand(0)));
        let (Some(this), continuing) = (frame.as_loop, module[frame.region].next_marker()) else {
            return;
        };
        match this.shape {
            Shape::RunsThrough => {
                for (phi, &source) in module.phis(continuing).zip(module.list(inst)) {
                    let source = self.expr(source);
                    self.define(phi, &module[phi], source);
                }
            }
            Shape::Direct => {
                for (phi, &next) in module.phis(frame.region).zip(module.list(&module[Value(frame.end.0 - 1)])) {
                    if phi != this.counter {
                        self.add_copy(phi, self.through(next, inst));
                    }
                }
            }
            Shape::Wrapped => {
                self.carry(inst, continuing);
                self.line((this.goes_on, " = true;"));
            }
        }
        self.write_copies();
        if value.0 + 1 != continuing.0 {
            self.line("continue;");
        }
    }

    pub(crate) fn begin_continuing(&mut self) {
        let frame = *self.top();
        match frame.as_loop {
            Some(Loop { shape: Shape::Direct, .. }) => self.current = Value(frame.end.0 - 1),
            Some(Loop { shape: Shape::Wrapped, goes_on, .. }) => {
                self.close_part("} while (false);");
                self.line(("if (!", goes_on, ") break;"));
            }
            _ => {}
        }
    }

    pub(crate) fn repeat(&mut self, inst: &Inst) {
        let module = self.module;
        let counter = self.top().as_loop.map(|this| this.counter);
        for (phi, &next) in module.phis(inst.operand(0)).zip(module.list(inst)) {
            if Some(phi) != counter {
                self.add_copy(phi, next);
            }
        }
        self.write_copies();
    }
}
