//! Opening, leaving and closing regions.
//!
//! A front end never passes values to an exit or reads a phi: it writes registers, and finds them joined after the
//! region. So no phi can lack an input.

use dxshade_base::Mask;

use super::join::Edges;
use super::registers::Mark;
use super::{Builder, Reg};
use crate::{Flags, Function, Hint, Inst, Op, Scalar, Type, Value};

/// A region that is still open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region(u32);

/// Lanes that a loop may write and then read in a later iteration, and the type in which it carries them.
#[derive(Clone, Copy, Debug)]
pub struct Carried {
    pub reg: Reg,
    pub mask: Mask,
    pub scalar: Scalar,
}

/// A point to which the builder can return, for code that may turn out too costly to keep.
#[derive(Debug)]
#[must_use = "pass it to `keep` or `roll_back`"]
pub struct Checkpoint {
    code: Value,
    pool: usize,
    variables: usize,
    splices: usize,
    depth: usize,
    registers: Mark,
    scope: Value,
    fence: Value,
    was_left: bool,
    reachable: bool,
}

#[derive(Clone, Default)]
struct Frame {
    marker: Value,
    /// The marker of the part being filled.
    part: Value,
    /// Whether that part has had its exit.
    is_left: bool,
    last_exit: Value,
    entered: bool,
    /// The registers as the region found them.
    entry: Mark,
    /// In a loop's body, the registers as an iteration finds them.
    iteration: Option<Mark>,
    has_default: bool,
    breaks: Edges,
    continues: Edges,
    carried: Vec<Carried>,
}

/// The open regions, outermost first. Closed frames stay, for their buffers.
#[derive(Clone, Default)]
pub(super) struct Frames {
    all: Vec<Frame>,
    depth: usize,
}

impl Frames {
    pub(super) fn clear(&mut self) {
        self.depth = 0;
    }

    #[inline]
    pub(super) fn depth(&self) -> usize {
        self.depth
    }

    fn top(&mut self) -> &mut Frame {
        &mut self.all[self.depth - 1]
    }
}

impl Builder {
    #[inline]
    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    /// The innermost open region.
    pub fn region(&self) -> Region {
        Region(self.frames.depth as u32 - 1)
    }

    pub fn begin_function(&mut self, function: Function) -> Region {
        self.reachable = true;
        self.open(Inst::new(Op::Function, Type::VOID, []).with_aux(function as u8))
    }

    /// A region to break out of. If nothing leaves it early, it dissolves, and its values stay visible.
    pub fn begin_block(&mut self) -> Region {
        let fence = self.fence;
        let region = self.open(Inst::new(Op::Block, Type::VOID, []));
        self.fence = fence;
        region
    }

    /// Only the `if`'s own two parts may break to it; from deeper in, break to a block.
    pub fn begin_if(&mut self, condition: Value, hint: Hint) -> Region {
        let region = self.open(Inst::new(Op::If, Type::VOID, [condition]).with_aux(hint as u8));
        self.reachable &= self.as_u32(condition) != Some(0);
        region
    }

    pub fn begin_else(&mut self) {
        let marker = self.frames.top().marker;
        self.next_part(Inst::new(Op::Else, Type::VOID, [marker]));
        self.reachable &= self.as_u32(self[marker].operand(0)) != Some(1);
    }

    /// Follow it with [`begin_case`](Self::begin_case) at once.
    pub fn begin_switch(&mut self, selector: Value, hint: Hint) -> Region {
        self.open(Inst::new(Op::Switch, Type::VOID, [selector]).with_aux(hint as u8))
    }

    /// Ends the case before, which does not fall through. No label may occur twice in a switch.
    pub fn begin_case(&mut self, labels: &[u64], is_default: bool) {
        let marker = self.frames.top().marker;
        let (scalar, start) = (self.ty(self[marker].operand(0)).scalar, self.pool.len());
        for &label in labels {
            let label = self.scalar(scalar, label);
            self.module.pool.push(label);
        }
        let mut case = Inst::new(Op::Case, Type::VOID, [marker]).with_aux(is_default.into());
        case.set_list_range(start..self.pool.len());
        self.frames.top().has_default |= is_default;
        self.next_part(case);
    }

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

    /// Closes the innermost region.
    pub fn end(&mut self) {
        let frame = self.frames.top();
        let (marker, part, has_default) = (frame.marker, frame.part, frame.has_default);
        match self[marker].op {
            Op::Function => self.ret(),
            Op::If if part == marker => self.begin_else(),
            Op::Switch if !has_default => self.begin_case(&[], true),
            Op::Loop => self.close_loop(),
            _ => {}
        }
        self.break_to(self.region());
        if self[marker].op == Op::Block && self.dissolve_block() {
            return;
        }
        self.seal_part();
        let (entry, mut breaks) = (self.frames.top().entry, std::mem::take(&mut self.frames.top().breaks));
        self.registers.undo(entry);
        let slots = [marker.0, 0, self.frames.top().last_exit.0, 0];
        let end = self.push_marker(Inst { slots, ..Inst::new(Op::End, Type::VOID, [marker]) });
        if self[marker].op != Op::Loop {
            self.module.code[marker].slots[2] = end.0;
        }
        self.fence = end;
        self.join(&breaks, end, marker);
        std::mem::swap(&mut self.frames.top().breaks, &mut breaks);
        self.frames.depth -= 1;
    }

    pub fn break_to(&mut self, region: Region) {
        if let Some(exit) = self.exit(Op::Break, region) {
            let frame = &mut self.frames.all[region.0 as usize];
            self.hidden_work += frame.breaks.add(exit, self.registers.changes(frame.entry));
        }
    }

    pub fn continue_to(&mut self, region: Region) {
        if let Some(exit) = self.exit(Op::Continue, region) {
            let frame = &mut self.frames.all[region.0 as usize];
            self.hidden_work +=
                frame.continues.add(exit, self.registers.changes(frame.iteration.unwrap_or(frame.entry)));
        }
    }

    /// Leaves the function. Its outputs must have been stored.
    pub fn ret(&mut self) {
        if self.reachable {
            self.append_write(Inst::new(Op::Return, Type::VOID, []));
            (self.reachable, self.frames.top().is_left) = (false, true);
        }
    }

    /// Runs `then` in an `if`.
    pub fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        self.begin_if(condition, Hint::None);
        then(self);
        self.end();
    }

    pub fn checkpoint(&mut self) -> Checkpoint {
        Checkpoint {
            code: self.code.next_index(),
            pool: self.pool.len(),
            variables: self.variables.len(),
            splices: self.splices.len(),
            depth: self.frames.depth,
            registers: self.registers.mark(),
            scope: self.scope,
            fence: self.fence,
            was_left: self.frames.all[..self.frames.depth].last().is_some_and(|frame| frame.is_left),
            reachable: self.reachable,
        }
    }

    /// Keeps what was built since the checkpoint. Regions opened since must be closed.
    pub fn keep(&mut self, checkpoint: Checkpoint) {
        self.registers.keep(checkpoint.registers);
    }

    /// Forgets the code, variables and writes since the checkpoint, whose part must still be open.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        for frame in &mut self.frames.all[..checkpoint.depth] {
            frame.breaks.forget_from(checkpoint.code);
            frame.continues.forget_from(checkpoint.code);
            while frame.last_exit >= checkpoint.code {
                frame.last_exit = self.module[frame.last_exit].earlier_exit();
            }
        }
        self.module.code.truncate(checkpoint.code.0 as usize);
        self.module.pool.truncate(checkpoint.pool);
        self.module.variables.truncate(checkpoint.variables);
        self.splices.truncate(checkpoint.splices);
        self.table.forget_common();
        self.registers.undo(checkpoint.registers);
        self.frames.depth = checkpoint.depth;
        if checkpoint.depth > 0 {
            self.frames.top().is_left = checkpoint.was_left;
        }
        (self.scope, self.fence, self.reachable) = (checkpoint.scope, checkpoint.fence, checkpoint.reachable);
    }

    fn open(&mut self, marker: Inst) -> Region {
        if self.frames.depth == self.frames.all.len() {
            self.frames.all.push(Frame::default());
        }
        self.frames.depth += 1;
        self.scope = self.push(marker.with_flags(Flags::OPEN));
        self.fence = self.scope;
        let entry = self.registers.mark();
        let frame = self.frames.top();
        (frame.marker, frame.entered, frame.entry) = (self.scope, self.reachable, entry);
        (frame.part, frame.is_left, frame.last_exit) = (self.scope, false, Value::NONE);
        (frame.iteration, frame.has_default) = (None, false);
        frame.breaks.clear();
        frame.continues.clear();
        frame.carried.clear();
        self.region()
    }

    #[inline]
    fn begin_part(&mut self, marker: Inst) {
        self.scope = self.push_marker(marker.with_flags(Flags::OPEN));
        self.fence = self.scope;
        self.frames.top().is_left = false;
    }

    /// Appends the next marker of the innermost region.
    #[inline(always)]
    fn push_marker(&mut self, marker: Inst) -> Value {
        let marker = self.push(marker);
        let previous = std::mem::replace(&mut self.frames.top().part, marker);
        self.module.code[previous].slots[1] = marker.0;
        marker
    }

    /// Ends the current part with an exit that names `region`.
    #[inline(always)]
    fn push_exit(&mut self, mut exit: Inst, region: Region) -> Value {
        let (frame, value) = (&mut self.frames.all[region.0 as usize], self.module.code.next_index());
        [exit.slots[0], exit.slots[1]] = [frame.marker.0, std::mem::replace(&mut frame.last_exit, value).0];
        self.frames.top().is_left = true;
        self.push(exit)
    }

    /// Ends a part of an `if` or a `switch`, and begins the next with the registers as the region found them.
    fn next_part(&mut self, marker: Inst) {
        if self[self.scope].op == Op::Switch {
            self.leave_scope();
        } else {
            self.break_to(self.region());
            self.seal_part();
        }
        self.registers.undo(self.frames.top().entry);
        self.frames.top().entry = self.registers.mark();
        self.reachable = self.frames.top().entered;
        self.begin_part(marker);
    }

    /// Ends a part that is no longer reachable.
    #[inline]
    fn seal_part(&mut self) {
        if !self.frames.top().is_left {
            self.push_exit(Inst::new(Op::Unreachable, Type::VOID, [Value::NONE]), self.region());
        }
        self.leave_scope();
    }

    fn leave_scope(&mut self) {
        let part = &mut self.module.code[self.scope];
        part.flags.remove(Flags::OPEN);
        self.scope = part.scope;
    }

    fn exit(&mut self, op: Op, region: Region) -> Option<Value> {
        if !std::mem::take(&mut self.reachable) {
            return None;
        }
        let passed = &self.frames.all[region.0 as usize + 1..self.frames.depth];
        self.may_have_far_exits = self.may_have_far_exits || passed.iter().any(|frame| self[frame.marker].op != Op::If);
        Some(self.push_exit(Inst::new(op, Type::VOID, [Value::NONE]), region))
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

    fn close_loop(&mut self) {
        let (marker, carried) = (self.frames.top().marker, std::mem::take(&mut self.frames.top().carried));
        let (mut repeat, frame) = (Inst::new(Op::Repeat, Type::VOID, [marker]), self.frames.top());
        let (is_in_body, is_continued) = (frame.iteration.is_some(), frame.continues.any());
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

    /// Merges the innermost block into the part around it, if all that leaves it is one exit at its own level.
    fn dissolve_block(&mut self) -> bool {
        let frame = self.frames.top();
        let (marker, entry) = (frame.marker, frame.entry);
        let Some(exit) = frame.breaks.only_exit().filter(|&exit| self[exit].scope == marker) else { return false };
        self.remove(exit);
        self.leave_scope();
        self.replace(marker, self.scope);
        self.registers.keep(entry);
        self.frames.depth -= 1;
        self.reachable = true;
        true
    }
}
