//! Regions as C's statements.
//!
//! The passes have reduced exits to `break` and `continue`. A phi is a variable, declared before its region, which
//! each exit assigns. `loops` has what is particular to loops.

use dxshade_ir::{Inst, Op, Type, Value};

use crate::dialect::Dialect;
use crate::expression::Sign::Unsigned;
use crate::expression::{Expr, WithSign};
use crate::loops::{Loop, Shape};
use crate::printer::Printer;

#[derive(Default)]
pub(crate) struct State {
    /// The open regions, outermost first.
    pub(crate) frames: Vec<Frame>,
    /// Variables and their new values, all to be assigned at once.
    pub(crate) copies: Vec<(Expr, Expr)>,
}

impl State {
    pub(crate) fn reset(&mut self) {
        self.frames.clear();
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Frame {
    pub(crate) region: Value,
    pub(crate) end: Value,
    /// Where in the body the line that opens the current part starts, so that it can be taken back.
    header_start: usize,
    /// Where the statements of that part start; 0 until a part is open.
    pub(crate) part_start: usize,
    /// Whether the current part is left out if it stays empty.
    is_optional: bool,
    /// Whether a block is written as a switch.
    is_switch: bool,
    pub(crate) as_loop: Option<Loop>,
}

impl<D: Dialect> Printer<'_, D> {
    /// A marker or an exit.
    pub(crate) fn structure(&mut self, value: Value, inst: &Inst) {
        if inst.op.opens_region() {
            self.state.flow.frames.push(Frame { region: value, end: self.module.end_of(value), ..Frame::default() });
        }
        match inst.op {
            Op::Function => self.depth = 1,
            Op::Block => self.begin_block(),
            Op::If if self.take_as_loop_condition(value, inst) => {}
            Op::If => self.begin_if(inst),
            Op::Else => self.begin_else(value, inst),
            Op::Loop => self.begin_loop(value, inst),
            Op::Continuing => self.begin_continuing(),
            Op::Switch => self.begin_switch(value, inst),
            Op::Case => self.begin_case(value, inst),
            Op::End => self.end_region(inst),
            Op::Break => self.break_out(inst),
            Op::Continue => self.continue_loop(value, inst),
            Op::Repeat => self.repeat(inst),
            Op::Return => D::leave(self, self.state.flow.frames.len() == 1),
            // The function ends in `unreachable`, but the language may want a result.
            _ if self.state.flow.frames.len() == 1 => D::leave(self, true),
            _ => {}
        }
    }

    pub(crate) fn top(&mut self) -> &mut Frame {
        let frames = &mut self.state.flow.frames;
        let depth = frames.len() - 1;
        &mut frames[depth]
    }

    pub(crate) fn frame_of(&self, region: Value) -> Frame {
        self.state.flow.frames.iter().rfind(|frame| frame.region == region).copied().unwrap_or_default()
    }

    /// Writes the line that opens a part, and indents what follows.
    pub(crate) fn open_part(&mut self, header: Expr) {
        self.top().header_start = self.sections.body.len();
        self.line((header, " {"));
        self.top().part_start = self.sections.body.len();
        self.depth += 1;
    }

    pub(crate) fn close_part(&mut self, closer: &str) {
        self.depth -= 1;
        self.line(closer);
    }

    /// Takes back the line that opened the current part, if nothing has followed it.
    pub(crate) fn take_back_part(&mut self) -> bool {
        let Frame { header_start, part_start, .. } = *self.top();
        let is_empty = part_start == self.sections.body.len();
        if is_empty {
            self.sections.body.truncate(header_start);
            self.depth -= 1;
        }
        is_empty
    }

    /// Gives a variable to each phi after a marker that has none yet.
    pub(crate) fn declare_phis(&mut self, marker: Value) {
        for phi in self.module.phis(marker) {
            if self.exprs[phi].is_none() {
                self.exprs[phi] = self.unset_variable(self.module.ty(phi), Unsigned);
            }
        }
    }

    /// Declares a variable for a phi, with its first value.
    pub(crate) fn initialise_phi(&mut self, phi: Value, first: Value) {
        let name = self.new_name(self.module.ty(phi));
        self.line((name.ty, " ", name, " = ", first, ";"));
        self.exprs[phi] = name;
    }

    /// Notes that a phi gets a value, unless it has it already.
    pub(crate) fn add_copy(&mut self, phi: Value, source: Value) {
        let (target, source) = (self.exprs[phi], self.expr(source));
        if target.range() != source.range() {
            self.state.flow.copies.push((target, source));
        }
    }

    /// Assigns the copies as if at once: a source that reads an earlier target is saved first.
    pub(crate) fn write_copies(&mut self) {
        let mut copies = std::mem::take(&mut self.state.flow.copies);
        let mut written = 0;
        for (target, source) in &mut copies {
            if source.loop_variables & written != 0 {
                *source = self.variable(*source);
            }
            written |= target.loop_variables;
        }
        for (target, source) in copies.drain(..) {
            self.assign(target, source);
        }
        self.state.flow.copies = copies;
    }

    /// Notes the copies from what an exit carries to the phis after a marker.
    pub(crate) fn carry(&mut self, exit: &Inst, landing: Value) {
        let module = self.module;
        for (phi, &source) in module.phis(landing).zip(module.list(exit)) {
            if !self.is_in_place(self.current, phi, source) {
                self.add_copy(phi, source);
            }
        }
    }

    /// `do` would catch a `continue` that is meant for a loop around it, and a switch does not.
    fn begin_block(&mut self) {
        let innermost = self.state.flow.frames.iter().rev().find_map(|frame| frame.as_loop);
        let is_switch = innermost.is_some_and(|it| it.shape != Shape::RunsThrough);
        let end = self.top().end;
        self.declare_phis(end);
        self.top().is_switch = is_switch;
        let header = self.text(if is_switch { "switch (0) { default:" } else { "do" });
        self.open_part(header);
    }

    /// Whether a part does nothing but leave its own `if`.
    pub(crate) fn is_bare(&self, part: Value, region: Value) -> bool {
        let first = &self.module[Value(part.0 + 1)];
        first.op == Op::Break && first.operand(0) == region
    }

    fn begin_if(&mut self, inst: &Inst) {
        let (module, Frame { region, end, .. }) = (self.module, *self.top());
        // What a bare `else` carries can be the variables' first value.
        if self.is_bare(inst.next_marker(), region) {
            let carried = module.list(&module[Value(inst.next_marker().0 + 1)]);
            module.phis(end).zip(carried).for_each(|(phi, &first)| self.initialise_phi(phi, first));
        }
        self.declare_phis(end);
        let header = self.text(("if (", inst.operand(0), ")"));
        self.open_part(header);
    }

    fn begin_else(&mut self, value: Value, inst: &Inst) {
        if self.is_bare(value, inst.operand(0)) {
            self.current.0 += 1;
            return;
        }
        let header = if self.take_back_part() {
            let condition = self.negated(self.module[inst.operand(0)].operand(0));
            self.text(("if (", condition, ")"))
        } else {
            self.depth -= 1;
            self.top().is_optional = true;
            self.text("} else")
        };
        self.open_part(header);
    }

    /// GLSL switches only on words, so any other selector first picks the number of its case.
    fn begin_switch(&mut self, marker: Value, inst: &Inst) {
        let module = self.module;
        let end = self.top().end;
        let mut selector = self.expr(inst.operand(0));
        self.declare_phis(end);
        if selector.ty != Type::I32 {
            let wide = self.make_reusable(selector);
            let none = self.text("0u").of(Type::I32);
            selector = self.variable(none);
            for case in module.later_markers(marker).filter(|&case| case != end) {
                for &constant in module.list(&module[case]) {
                    let test = ("if (", WithSign(wide, Unsigned), " == ", constant, ") ");
                    self.line((test, selector, " = ", case.0 - marker.0, "u;"));
                }
            }
        }
        self.line(("switch (", WithSign(selector, Unsigned), ") {"));
    }

    fn begin_case(&mut self, value: Value, inst: &Inst) {
        let number = value.0 - inst.operand(0).0;
        let is_default = inst.aux != 0;
        if !is_default && self.module.list(inst).is_empty() {
            // Nothing leads here.
            self.current = Value(inst.next_marker().0 - 1);
            return;
        }
        if self.top().part_start > 0 {
            self.close_part("}");
        }
        let label = match self.module.list(inst) {
            [others @ .., last] if !is_default && self.module.ty(*last) == Type::I32 => {
                for &other in others {
                    self.line(("case ", other, ":"));
                }
                self.text(("case ", *last, ":"))
            }
            [_, ..] if !is_default => self.text(("case ", number, "u:")),
            _ => self.text("default:"),
        };
        self.open_part(label);
    }

    fn end_region(&mut self, inst: &Inst) {
        let Frame { is_optional, is_switch, .. } = *self.top();
        match self.module[inst.operand(0)].op {
            Op::Function => {}
            Op::Block => self.close_part(if is_switch { "} }" } else { "} while (false);" }),
            Op::Switch => {
                self.close_part("}");
                self.line("}");
            }
            _ if is_optional && self.take_back_part() => {
                self.line("}");
            }
            _ => self.close_part("}"),
        }
        self.state.flow.frames.pop();
    }

    fn break_out(&mut self, inst: &Inst) {
        let region = inst.operand(0);
        self.carry(inst, self.frame_of(region).end);
        self.write_copies();
        let falls_out = match self.module[region].op {
            Op::If => true,
            Op::Block => inst.scope == region,
            _ => false,
        };
        if !falls_out {
            self.line("break;");
        }
    }
}
