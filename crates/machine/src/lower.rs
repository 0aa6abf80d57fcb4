//! Walks one function of the IR. Structure, phis and the moving of lanes are the same for every format, and are
//! lowered here; the [`Target`] selects all else.
//!
//! The bytecode has no phis, so each lane of one becomes a variable, and each exit copies into it. A *landing* is a
//! marker of the IR that has phis. Its variables are [declared](Lowering::declare_phis) before the first exit that
//! leads there, and [defined](Lowering::define_phis) where it stands.
//!
//! The body of a loop reads a copy of its phis, made at the top, so that the copies at the bottom cannot overwrite what
//! one of them still has to read, as in a swap. Coalescing removes those that were not needed. The formats have no
//! continuing part, so it is lowered anew at each `continue`.
//!
//! The walk recurses into regions. Steps that do not are `#[inline(never)]`, which keeps its stack frames small.

use dxshade_base::{Mask, Result};
use dxshade_ir::{Inst, Module, Op as Ir, Value};

use crate::code::{InstId, Site};
use crate::source::lanes_where;
use crate::{Lanes, Machine, Op, Operation, Purpose, Source, Target, Temp, Traits, errors};

/// Instructions of one function as it is selected, with the copies that are still to be removed.
const MOST_INSTRUCTIONS: usize = 1_000_000;

pub(crate) fn lower(machine: &mut Machine, module: &Module, function: Value, target: &mut impl Target) -> Result<()> {
    Lowering { machine, module, target, landings: Vec::new() }.function(function)
}

struct Lowering<'a, T> {
    machine: &'a mut Machine,
    module: &'a Module,
    target: &'a mut T,
    /// Those that exits from here may lead to, the innermost last.
    landings: Vec<Landing>,
}

#[derive(Clone, Copy)]
struct Landing {
    marker: Value,
    /// Each word of each of its phis has one [`Phi`](Op::Phi), from this one on.
    first_phi: InstId,
}

/// How many words each lane of a value has.
#[inline]
fn words(inst: &Inst) -> usize {
    if inst.ty.scalar.bits() == 64 { 2 } else { 1 }
}

impl<T: Target> Lowering<'_, T> {
    fn function(&mut self, function: Value) -> Result<()> {
        let module = self.module;
        let has_wide_values = module.code().iter().any(|inst| words(inst) == 2);
        let [low, high] = &mut self.machine.building.values;
        low.reset(module.code().len(), Lanes::NONE);
        high.reset(if has_wide_values { low.len() } else { 0 }, Lanes::NONE);
        for (value, inst) in module.code().enumerate().skip(1).take_while(|(_, inst)| inst.is_constant()) {
            self.rename(value, inst);
        }
        self.part(function)?;
        self.close_with(Op::Return);
        Ok(())
    }

    /// Lowers the part that a marker begins.
    fn part(&mut self, marker: Value) -> Result<()> {
        let module = self.module;
        let mut value = Value(marker.0 + 1);
        let end = module[marker].next_marker();
        while value < end {
            let inst = &module[value];
            self.machine.building.place = inst.place;
            match inst.op {
                Ir::If => self.branch(value)?,
                Ir::Loop | Ir::Block => self.loop_or_block(value)?,
                Ir::Switch => self.switch(value)?,
                Ir::Continue => self.next_iteration(inst)?,
                Ir::Break => self.leave(inst),
                Ir::Repeat => self.copy_to_phis(Purpose::Repeat, inst.operand(0), inst),
                Ir::Compose | Ir::Bitcast => self.rename(value, inst),
                Ir::Phi | Ir::Unreachable => {}
                _ => self.target.select(self.machine, value)?,
            }
            value = Value(if inst.op.opens_region() { module.end_of(value).0 } else { value.0 } + 1);
            if self.machine.code.insts.len() > MOST_INSTRUCTIONS {
                return Err(errors::too_long(MOST_INSTRUCTIONS));
            }
        }
        Ok(())
    }

    /// Lowers a part whose temps are not visible after it.
    fn nested_part(&mut self, marker: Value) -> Result<()> {
        self.machine.building.numbering.open_part();
        self.part(marker)?;
        self.machine.building.numbering.close_part();
        Ok(())
    }

    /// Binds a value that only names other lanes, or bits.
    #[inline(never)]
    fn rename(&mut self, value: Value, inst: &Inst) {
        let values = &mut self.machine.building.values;
        let (mask, width) = (Mask::first(inst.ty.lanes), words(inst));
        for word in 0..width {
            values[word][value] = match inst.op {
                Ir::Const if width == 1 => Source::immediate(self.target.constant(inst)).into(),
                Ir::Const => Source::immediate((inst.bits() >> (32 * word)) as u32).into(),
                Ir::Compose => {
                    Lanes::from_fn(mask, |lane| values[word][inst.operand(lane.into())][inst.source(lane).position()])
                }
                // A bitcast keeps the words in their order, and may regroup them into lanes of another width.
                _ => Lanes::from_fn(mask, |lane| {
                    let index = usize::from(lane) * width + word;
                    let from = words(&self.module[inst.operand(0)]);
                    values[index % from][inst.operand(0)][(index / from) as u8]
                }),
            };
        }
    }

    fn branch(&mut self, region: Value) -> Result<()> {
        let module = self.module;
        let otherwise = module[region].next_marker();
        let exit = |part: Value| &module[Value(module[part].next_marker().0 - 1)];
        let rejoins = |part| exit(part).op == Ir::Break && exit(part).operand(0) == region;
        if rejoins(region) && rejoins(otherwise) {
            self.begin_if(region, region);
            self.declare_all_phis(module.end_of(region));
            self.nested_part(region)?;
            self.mark(Op::Else);
            self.nested_part(otherwise)?;
            self.mark(Op::EndIf);
            self.define_phis();
            return Ok(());
        }
        // A part that leaves needs no `else`: it goes inside the `if`, and the other follows the `endif`. If both
        // leave, the one that follows is the one that can end a loop's body, or else the longer.
        let length = |part: Value| module[part].next_marker().0 - part.0;
        let lateness = |part| (rejoins(part), exit(part).op == Ir::Continue, length(part));
        let (inside, after) =
            if lateness(otherwise) < lateness(region) { (otherwise, region) } else { (region, otherwise) };
        self.begin_if(region, inside);
        self.nested_part(inside)?;
        self.mark(Op::EndIf);
        self.part(after)
    }

    /// Opens an `if` that is entered when the branch takes `part`, which may be either of its two.
    #[inline(never)]
    fn begin_if(&mut self, branch: Value, part: Value) {
        let mut condition = self.target.condition(self.machine, branch);
        condition.on_zero ^= part != branch;
        self.machine.flow(Operation::new(Op::If, condition.traits()), &[condition.tested]);
    }

    /// A block becomes a loop that runs once.
    fn loop_or_block(&mut self, region: Value) -> Result<()> {
        self.declare_all_phis(self.module.end_of(region));
        self.begin_loop(region);
        self.nested_part(region)?;
        // The top of the loop.
        self.landings.pop();
        self.mark(Op::EndLoop);
        self.define_phis();
        Ok(())
    }

    #[inline(never)]
    fn begin_loop(&mut self, region: Value) {
        let module = self.module;
        let marker = &module[region];
        let repeat = &module[Value(module.end_of(region).0 - 1)];
        let carried_by = |exit: &Inst, phi: Value| module.list(exit)[(phi.0 - region.0 - 1) as usize];
        // A lane that no iteration changes needs no variable.
        let changes = |phi, lane| module.origin(carried_by(repeat, phi).lane(lane)) != phi.lane(lane);
        let top = self.declare_phis(region, changes);
        if marker.op == Ir::Loop {
            self.copy_to_phis(Purpose::Enter, region, marker);
        }
        self.mark(Op::Loop);
        self.define_phis();
        // Unlike any other landing, it is still the goal of an exit that follows it.
        self.landings.push(top);
        for phi in module.phis(region) {
            for word in 0..words(&module[phi]) {
                let values = &self.machine.building.values[word];
                let (variables, initial) = (values[phi], values[carried_by(marker, phi)]);
                let copy = self.machine.append(Operation::copy(Purpose::Operand), variables.mask(), &[variables]);
                let lanes = self.machine.code.results(copy).or(initial);
                self.machine.building.values[word][phi] = lanes.only(initial.mask());
            }
        }
    }

    fn switch(&mut self, region: Value) -> Result<()> {
        let module = self.module;
        self.declare_all_phis(module.end_of(region));
        let selector = self.machine.lanes(module[region].operand(0));
        self.machine.flow(Operation::new(Op::Switch, Traits::empty()), &[selector]);
        for case in module.later_markers(region).filter(|&marker| module[marker].op == Ir::Case) {
            for &label in module.list(&module[case]) {
                let control = module[label].bits() as u32;
                self.machine.flow(Operation { op: Op::Case, traits: Traits::empty(), control }, &[]);
            }
            let is_default = module[case].aux != 0;
            if is_default {
                self.mark(Op::Default);
            }
            self.nested_part(case)?;
            self.close_with(Op::Break);
        }
        self.mark(Op::EndSwitch);
        self.define_phis();
        Ok(())
    }

    fn next_iteration(&mut self, exit: &Inst) -> Result<()> {
        let continuing = self.module[exit.operand(0)].next_marker();
        self.bind_phis(continuing, exit);
        self.nested_part(continuing)?;
        self.mark(Op::Continue);
        Ok(())
    }

    #[inline(never)]
    fn leave(&mut self, exit: &Inst) {
        let region = exit.operand(0);
        // `end_of` would walk along the cases of a switch, once for each of them.
        let is_its_end =
            |marker: &Value| self.module[*marker].op == Ir::End && self.module[*marker].operand(0) == region;
        let declared = self.landings.iter().rev().map(|landing| landing.marker).find(is_its_end);
        let end = declared.unwrap_or_else(|| self.module.end_of(region));
        if self.module[region].op != Ir::If {
            self.copy_to_phis(Purpose::Join, end, exit);
            self.mark(Op::Break);
        } else if declared.is_some() {
            self.copy_to_phis(Purpose::Join, end, exit);
        } else {
            self.bind_phis(end, exit);
        }
    }

    fn declare_all_phis(&mut self, marker: Value) {
        self.declare_phis(marker, |_, _| true);
    }

    /// Makes a variable for exits to write, for each lane of the marker's phis for which `is_needed` holds.
    fn declare_phis(&mut self, marker: Value, is_needed: impl Fn(Value, u8) -> bool) -> Landing {
        let landing = Landing { marker, first_phi: self.machine.code.insts.next_index() };
        self.landings.push(landing);
        for phi in self.module.phis(marker) {
            let lanes = lanes_where(Mask::first(self.module.ty(phi).lanes), |lane| is_needed(phi, lane));
            for _ in 0..words(&self.module[phi]) {
                self.machine.code.add(Operation::new(Op::Phi, Traits::empty()), lanes, &[], Site::default());
            }
        }
        landing
    }

    /// Copies what an exit carries into the variables that were declared for a marker.
    #[inline(never)]
    fn copy_to_phis(&mut self, purpose: Purpose, marker: Value, exit: &Inst) {
        let Some(landing) = self.landings.iter().rfind(|landing| landing.marker == marker) else { return };
        let mut id = landing.first_phi;
        for &value in self.module.list(exit) {
            for word in 0..words(&self.module[value]) {
                let variables: [Temp; 4] = self.machine.code.insts[id].results;
                self.machine.assign(purpose, variables, self.machine.building.values[word][value]);
                id.0 += 1;
            }
        }
    }

    /// Puts the phis of the innermost landing in the code, and binds the IR's phis to them.
    #[inline(never)]
    fn define_phis(&mut self) {
        let Some(Landing { marker, first_phi: mut id }) = self.landings.pop() else { return };
        let Machine { code, building, .. } = &mut *self.machine;
        for phi in self.module.phis(marker) {
            for word in 0..words(&self.module[phi]) {
                code.order.push(id);
                code.insts[id].block = building.block;
                building.values[word][phi] = code.results(id);
                id.0 += 1;
            }
        }
    }

    /// Where only one exit leads to a landing, its phis need no variables: they are what that exit carries.
    #[inline(never)]
    fn bind_phis(&mut self, landing: Value, exit: &Inst) {
        for (phi, &value) in self.module.phis(landing).zip(self.module.list(exit)) {
            for values in &mut self.machine.building.values[..words(&self.module[phi])] {
                values[phi] = values[value];
            }
        }
    }

    /// A function and a case must end in an exit, even if nothing can reach it.
    fn close_with(&mut self, exit: Op) {
        let code = &self.machine.code;
        if !code.order.last().is_some_and(|&last| code.insts[last].op().is_exit()) {
            self.mark(exit);
        }
    }

    /// Appends a flow instruction that has no operands.
    #[inline(never)]
    fn mark(&mut self, op: Op) {
        self.machine.flow(Operation::new(op, Traits::empty()), &[]);
    }
}
