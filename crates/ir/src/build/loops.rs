//! Loops. Their phis come before their body, so a front end says beforehand which lanes they carry.

use dxshade_base::Mask;

use super::{Builder, Reg, Region};
use crate::{Hint, Inst, Op, Scalar, Type, Value};

/// Lanes that a loop may write and then read in a later iteration, and the type in which it carries them.
#[derive(Clone, Copy, Debug)]
pub struct Carried {
    pub reg: Reg,
    pub mask: Mask,
    pub scalar: Scalar,
}

impl Builder {
    /// A loop that runs until something breaks out. Lanes that are not `carried` start each iteration as they were
    /// before the loop. `trips` is how often it runs, or 0 if that is not known.
    pub fn begin_loop(&mut self, carried: &[Carried], hint: Hint, trips: u16) -> Region {
        let mut marker = Inst::new(Op::Loop, Type::VOID, []).with_aux(hint as u8).with_id(trips.into());
        self.pass_carried(&mut marker, carried);
        let region = self.open(marker);
        for &Carried { reg, mask, scalar } in carried {
            let phi = self.push(Inst::new(Op::Phi, scalar.times(mask.count()), [self.scope]));
            self.write(reg, mask, phi);
        }
        let iteration = self.registers.mark();
        let frame = self.frames.top();
        frame.iteration = Some(iteration);
        frame.carried.extend_from_slice(carried);
        region
    }

    /// Ends a loop's body, and begins what runs between iterations. Nothing in it may break or continue out of it.
    pub fn begin_continuing(&mut self) {
        let frame = self.frames.top();
        let last_phi = Value(frame.marker.0 + frame.carried.len() as u32);
        self.continue_after(last_phi);
    }

    /// `last_phi` is the last value that the continuing part can see.
    fn continue_after(&mut self, last_phi: Value) {
        self.continue_to(self.region());
        self.begin_continuing_part();
        let mut continues = std::mem::take(&mut self.frames.top().continues);
        self.join(&continues, self.scope, last_phi);
        std::mem::swap(&mut self.frames.top().continues, &mut continues);
    }

    fn begin_continuing_part(&mut self) {
        self.seal_part();
        let frame = self.frames.top();
        let marker = frame.marker;
        if let Some(iteration) = frame.iteration.take() {
            self.registers.undo(iteration);
        }
        self.begin_part(Inst::new(Op::Continuing, Type::VOID, [marker]));
    }

    pub(super) fn close_loop(&mut self) {
        let marker = self.frames.top().marker;
        let carried = std::mem::take(&mut self.frames.top().carried);
        let mut repeat = Inst::new(Op::Repeat, Type::VOID, [marker]);
        let frame = self.frames.top();
        let is_in_body = frame.iteration.is_some();
        let is_continued = frame.continues.any();
        let last_values = if is_in_body && !is_continued && self.reachable {
            self.continue_only_here(&carried, &mut repeat)
        } else {
            if is_in_body {
                self.continue_after(Value(marker.0 + carried.len() as u32));
            }
            self.pass_carried(&mut repeat, &carried);
            repeat.list_range().start
        };
        let repeats = std::mem::take(&mut self.reachable);
        // Even a loop that never repeats has its `repeat`, so that writers meet one shape.
        self.push_exit(repeat, self.region());
        for index in 0..carried.len() {
            let phi = Value(marker.0 + 1 + index as u32);
            if !repeats || self.pool[last_values + index] == phi {
                self.replace(phi, self.list(&self[marker])[index]);
            }
        }
        self.frames.top().carried = carried;
    }

    /// Most loops have no continuing part of their own, and only the end of the body leads there. What they carry then
    /// needs no join. Returns where in the pool the body's last values are.
    fn continue_only_here(&mut self, carried: &[Carried], repeat: &mut Inst) -> usize {
        let mut exit = Inst::new(Op::Continue, Type::VOID, [Value::NONE]);
        self.pass_carried(&mut exit, carried);
        self.push_exit(exit, self.region());
        self.begin_continuing_part();
        let start = self.pool.len();
        for &Carried { mask, scalar, .. } in carried {
            let phi = self.push(Inst::new(Op::Phi, scalar.times(mask.count()), [self.scope]));
            self.module.pool.push(phi);
        }
        repeat.set_list_range(start..self.pool.len());
        exit.list_range().start
    }

    /// Gives a `loop` or a `repeat` the values for the loop's phis.
    fn pass_carried(&mut self, inst: &mut Inst, carried: &[Carried]) {
        let start = self.pool.len();
        for &Carried { reg, mask, scalar } in carried {
            let value = self.read(reg, mask, scalar);
            self.module.pool.push(value);
        }
        inst.set_list_range(start..self.pool.len());
    }
}
