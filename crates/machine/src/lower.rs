//! Walks one function of the IR. Structure, phis and the moving of lanes are the same for every format, and are
//! lowered here; the [`Target`] selects all else.
//!
//! Each edge into a phi becomes a copy. A loop's readers take their own copy of its phis, so no copy on an edge reads
//! what another writes. The formats have no continuing part, so it is lowered anew at each `continue`.

use dxshade_base::{Mask, Result};
use dxshade_ir::{Inst, Module, Op as Ir, Value};

use crate::code::{InstId, Site};
use crate::{Lanes, Machine, Op, Operation, Purpose, Source, Swizzles, Temp, Traits, errors};

/// Instructions of one function as it is selected, with the copies that are still to be removed.
const MOST_INSTRUCTIONS: usize = 1_000_000;

/// What the passes must know of a format. The default is Shader Model 4.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// `None` if it has all.
    pub swizzles: Option<Swizzles>,
    /// Whether a dot product of two lanes is one instruction.
    pub has_dot2: bool,
    /// Whether a [pinned](Traits::PINNED) register is much like an output: a value is computed straight into one, and
    /// an output can be one.
    pub pins_like_outputs: bool,
    /// Whether like instructions are joined, which may take more registers.
    pub packs: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self { swizzles: None, has_dot2: true, pins_like_outputs: false, packs: true }
    }
}

/// What is particular to one format.
pub trait Target {
    fn rules(&self) -> Rules {
        Rules::default()
    }

    /// Selects an instruction that computes, accesses or returns, and [binds](Machine::bind) its result.
    fn select(&mut self, machine: &mut Machine, value: Value) -> Result<()>;

    /// What to test for a boolean, and whether that is true when the lanes are zero.
    fn condition(&mut self, machine: &mut Machine, value: Value) -> (Lanes, bool);

    /// The same for an `if`.
    #[inline]
    fn branch(&mut self, machine: &mut Machine, module: &Module, branch: Value) -> (Lanes, bool) {
        self.condition(machine, module[branch].operand(0))
    }

    /// The bits of a `const` that fits a lane. A boolean is a mask, unless the format says otherwise.
    #[inline]
    fn constant(&self, inst: &Inst) -> u32 {
        if inst.ty.scalar.bits() == 1 { (inst.bits() as u32).wrapping_neg() } else { inst.bits() as u32 }
    }
}

pub(crate) struct Lowering<'a, T> {
    pub(crate) machine: &'a mut Machine,
    pub(crate) module: &'a Module,
    pub(crate) target: &'a mut T,
    /// The markers that exits from here may lead to, each with the first instruction of its phis.
    pub(crate) landings: Vec<(Value, InstId)>,
}

/// How many words each lane of a value has.
#[inline]
fn words(inst: &Inst) -> usize {
    if inst.ty.scalar.bits() == 64 { 2 } else { 1 }
}

impl<T: Target> Lowering<'_, T> {
    pub(crate) fn function(&mut self, function: Value) -> Result<()> {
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
                Ir::Loop | Ir::Block => self.repetition(value)?,
                Ir::Switch => self.switch(value)?,
                Ir::Continue => self.next_iteration(inst)?,
                Ir::Break => self.leave(inst),
                Ir::Repeat => self.pass(Purpose::Repeat, inst.operand(0), inst),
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
        let end = module.end_of(region);
        let exit = |part: Value| &module[Value(module[part].next_marker().0 - 1)];
        let rejoins = |part| exit(part).op == Ir::Break && exit(part).operand(0) == region;
        // A part that leaves needs no `else` after it. Of two, the one that can end a loop's body goes last.
        let weight = |part| (rejoins(part), exit(part).op == Ir::Continue, module[part].next_marker().0 - part.0);
        let both_rejoin = rejoins(region) && rejoins(otherwise);
        let swap = !both_rejoin && weight(otherwise) < weight(region);
        let (first, second) = if swap { (otherwise, region) } else { (region, otherwise) };

        self.test(region, swap);
        if both_rejoin {
            self.expect(end, |_, _| true);
            self.nested_part(first)?;
            self.mark(Op::Else);
            self.nested_part(second)?;
            self.mark(Op::EndIf);
            self.arrive();
            return Ok(());
        }
        self.nested_part(first)?;
        self.mark(Op::EndIf);
        self.part(second)
    }

    #[inline(never)]
    fn test(&mut self, branch: Value, inverted: bool) {
        let (lanes, on_zero) = self.target.branch(self.machine, self.module, branch);
        let traits = if on_zero != inverted { Traits::ON_ZERO } else { Traits::empty() };
        self.machine.flow(Operation::new(Op::If, traits), &[lanes]);
    }

    /// A loop, or a block as a loop that runs once.
    fn repetition(&mut self, region: Value) -> Result<()> {
        self.expect(self.module.end_of(region), |_, _| true);
        self.enter(region);
        self.nested_part(region)?;
        self.landings.pop();
        self.mark(Op::EndLoop);
        self.arrive();
        Ok(())
    }

    #[inline(never)]
    fn enter(&mut self, region: Value) {
        let module = self.module;
        let marker = &module[region];
        let repeat = &module[Value(module.end_of(region).0 - 1)];
        let index = |phi: Value| (phi.0 - region.0 - 1) as usize;
        self.expect(region, |phi, lane| module.origin(module.list(repeat)[index(phi)].lane(lane)) != phi.lane(lane));
        if marker.op == Ir::Loop {
            self.pass(Purpose::Enter, region, marker);
        }
        self.mark(Op::Loop);
        let landing = self.landings[self.landings.len() - 1];
        self.arrive();
        self.landings.push(landing);
        for phi in module.phis(region) {
            for word in 0..words(&module[phi]) {
                let values = &self.machine.building.values[word];
                let carried = values[phi];
                let first = values[module.list(marker)[index(phi)]];
                let copy = self.machine.append(Operation::copy(Purpose::Operand), carried.mask(), &[carried]);
                let copy = self.machine.code.results(copy);
                self.machine.building.values[word][phi] =
                    Lanes::from_fn(first.mask(), |lane| if copy[lane].is_some() { copy[lane] } else { first[lane] });
            }
        }
    }

    fn switch(&mut self, region: Value) -> Result<()> {
        let module = self.module;
        self.expect(module.end_of(region), |_, _| true);
        self.machine
            .flow(Operation::new(Op::Switch, Traits::empty()), &[self.machine.lanes(module[region].operand(0))]);
        for case in module.later_markers(region).filter(|&marker| module[marker].op == Ir::Case) {
            for &label in module.list(&module[case]) {
                let control = module[label].bits() as u32;
                self.machine.flow(Operation { op: Op::Case, traits: Traits::empty(), control }, &[]);
            }
            if module[case].aux != 0 {
                self.mark(Op::Default);
            }
            self.nested_part(case)?;
            self.close_with(Op::Break);
        }
        self.mark(Op::EndSwitch);
        self.arrive();
        Ok(())
    }

    fn next_iteration(&mut self, exit: &Inst) -> Result<()> {
        let continuing = self.module[exit.operand(0)].next_marker();
        self.hand_over(continuing, exit);
        self.nested_part(continuing)?;
        self.mark(Op::Continue);
        Ok(())
    }

    #[inline(never)]
    fn leave(&mut self, exit: &Inst) {
        let region = exit.operand(0);
        // A switch may have too many cases to walk along for each.
        let is_its_end =
            |landing: &Value| self.module[*landing].op == Ir::End && self.module[*landing].operand(0) == region;
        let expected = self.landings.iter().rev().map(|landing| landing.0).find(is_its_end);
        let end = expected.unwrap_or_else(|| self.module.end_of(region));
        if self.module[region].op != Ir::If {
            self.pass(Purpose::Join, end, exit);
            self.mark(Op::Break);
        } else if expected.is_some() {
            self.pass(Purpose::Join, end, exit);
        } else {
            self.hand_over(end, exit);
        }
    }

    /// Makes the phis of a landing for exits to write, with the lanes for which `varies` holds.
    fn expect(&mut self, landing: Value, varies: impl Fn(Value, u8) -> bool) {
        self.landings.push((landing, self.machine.code.insts.next_index()));
        for phi in self.module.phis(landing) {
            let lanes = (0..self.module.ty(phi).lanes).filter(|&lane| varies(phi, lane));
            let lanes = lanes.fold(Mask::NONE, |mask, lane| mask | Mask::lane(lane));
            for _ in 0..words(&self.module[phi]) {
                self.machine.code.add(Operation::new(Op::Phi, Traits::empty()), lanes, &[], Site::default());
            }
        }
    }

    /// Copies what an exit carries into the phis that expect it.
    #[inline(never)]
    fn pass(&mut self, purpose: Purpose, landing: Value, exit: &Inst) {
        let Some(&(_, mut id)) = self.landings.iter().rfind(|expected| expected.0 == landing) else { return };
        for &value in self.module.list(exit) {
            for word in 0..words(&self.module[value]) {
                let variables: [Temp; 4] = self.machine.code.insts[id].results;
                self.machine.assign(purpose, variables, self.machine.building.values[word][value]);
                id.0 += 1;
            }
        }
    }

    /// Puts the phis that were expected last in the code.
    #[inline(never)]
    fn arrive(&mut self) {
        let Some((landing, mut id)) = self.landings.pop() else { return };
        let Machine { code, building, .. } = &mut *self.machine;
        for phi in self.module.phis(landing) {
            for word in 0..words(&self.module[phi]) {
                code.order.push(id);
                code.insts[id].block = building.block;
                building.values[word][phi] = code.results(id);
                id.0 += 1;
            }
        }
    }

    /// Where only one exit leads to the code that follows, the phis are what it carries.
    #[inline(never)]
    fn hand_over(&mut self, landing: Value, exit: &Inst) {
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

    #[inline(never)]
    fn mark(&mut self, op: Op) {
        self.machine.flow(Operation::new(op, Traits::empty()), &[]);
    }
}
