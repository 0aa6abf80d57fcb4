//! Opening, leaving and closing regions.
//!
//! A front end never passes values to an exit or reads a phi: it writes registers, and finds them joined after the
//! region. So no phi can lack an input.

use super::join::Edges;
use super::registers::Mark;
use super::{Builder, Carried};
use crate::{Flags, Function, Hint, Inst, Op, Type, Value};

/// A region that is still open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region(u32);

#[derive(Clone, Default)]
pub(super) struct Frame {
    pub(super) marker: Value,
    /// The marker of the part being filled.
    part: Value,
    /// Whether that part has had its exit.
    pub(super) is_left: bool,
    pub(super) last_exit: Value,
    entered: bool,
    /// The registers as the region found them.
    entry: Mark,
    /// In a loop's body, the registers as an iteration finds them.
    pub(super) iteration: Option<Mark>,
    has_default: bool,
    pub(super) breaks: Edges,
    pub(super) continues: Edges,
    pub(super) carried: Vec<Carried>,
}

/// The open regions, outermost first. Closed frames stay, for their buffers.
#[derive(Clone, Default)]
pub(super) struct Frames {
    pub(super) all: Vec<Frame>,
    pub(super) depth: usize,
}

impl Frames {
    pub(super) fn clear(&mut self) {
        self.depth = 0;
    }

    pub(super) fn top(&mut self) -> &mut Frame {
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
        let scalar = self.ty(self[marker].operand(0)).scalar;
        let start = self.pool.len();
        for &label in labels {
            let label = self.scalar(scalar, label);
            self.module.pool.push(label);
        }
        let mut case = Inst::new(Op::Case, Type::VOID, [marker]).with_aux(is_default.into());
        case.set_list_range(start..self.pool.len());
        self.frames.top().has_default |= is_default;
        self.next_part(case);
    }

    /// Closes the innermost region.
    pub fn end(&mut self) {
        let frame = self.frames.top();
        let marker = frame.marker;
        let part = frame.part;
        let has_default = frame.has_default;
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
        let entry = self.frames.top().entry;
        let mut breaks = std::mem::take(&mut self.frames.top().breaks);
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

    pub(super) fn open(&mut self, marker: Inst) -> Region {
        if self.frames.depth == self.frames.all.len() {
            self.frames.all.push(Frame::default());
        }
        self.frames.depth += 1;
        self.scope = self.push(marker.with_flags(Flags::OPEN));
        self.fence = self.scope;
        let entry = self.registers.mark();
        let frame = self.frames.top();
        frame.marker = self.scope;
        frame.entered = self.reachable;
        frame.entry = entry;
        frame.part = self.scope;
        frame.is_left = false;
        frame.last_exit = Value::NONE;
        (frame.iteration, frame.has_default) = (None, false);
        frame.breaks.clear();
        frame.continues.clear();
        frame.carried.clear();
        self.region()
    }

    #[inline]
    pub(super) fn begin_part(&mut self, marker: Inst) {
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
    pub(super) fn push_exit(&mut self, mut exit: Inst, region: Region) -> Value {
        let frame = &mut self.frames.all[region.0 as usize];
        let value = self.module.code.next_index();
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
    pub(super) fn seal_part(&mut self) {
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
