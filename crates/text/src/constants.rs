//! Constant buffers.
//!
//! The code reads rows of four floats, whatever they hold, so a buffer is declared as rows too. Where reflection says
//! what is in them, they are split into members with those names: `cb0.world_c4[1]` is row 5. A buffer whose row is
//! chosen at run time stays one array.

use std::ops::Range;

use dxshade_ir::binding::Layout;
use dxshade_ir::{Inst, ResourceId, Scalar, Usage, Value};

use crate::expression::{Expr, Level, Subscript};
use crate::literal::Literal;
use crate::names::Prefix;
use crate::printer::{Dialect, Printer};
use crate::resources::Variant;

#[derive(Default)]
pub(crate) struct State {
    members: Vec<Member>,
    /// Which of them each descriptor has.
    ranges: Vec<Range<usize>>,
}

impl State {
    pub(crate) fn reset(&mut self, layout: &Layout) {
        self.members.clear();
        self.ranges.clear();
        self.ranges.resize(layout.descriptors.len(), 0..0);
    }
}

#[derive(Clone, Copy)]
struct Member {
    first_row: u32,
    /// `None` if it is one row, and no array.
    rows: Option<u32>,
    name: Expr,
}

impl<D: Dialect> Printer<'_, D> {
    /// The lines between the braces of a buffer's declaration.
    pub(crate) fn constant_members(&mut self, descriptor: usize) -> Expr {
        let start = self.lists.constants.members.len();
        self.find_members(self.job.layout.descriptors[descriptor].resource);
        let range = start..self.lists.constants.members.len();
        self.lists.constants.ranges[descriptor] = range.clone();
        self.begin();
        for index in range {
            let Member { rows, name, .. } = self.lists.constants.members[index];
            self.put(("    ", Scalar::F32.times(4), " ", name, rows.map(|rows| ("[", rows, "]")), ";\n"));
        }
        self.end()
    }

    fn find_members(&mut self, id: ResourceId) {
        let (buffer, all) = (&self.module.interface.resources[id], self.job.constants);
        let total = buffer.size.div_ceil(16).max(1);
        let own = &all[all.partition_point(|it| it.buffer < id)..all.partition_point(|it| it.buffer <= id)];
        if own.is_empty() || buffer.usage.contains(Usage::DYNAMIC_ROW) {
            let name = self.text("c");
            return self.lists.constants.members.push(Member { first_row: 0, rows: Some(total), name });
        }
        let mut next = 0;
        for sharing in own.chunk_by(|a, b| a.offset / 16 == b.offset / 16) {
            let (first, last) = (sharing[0].offset / 16, sharing[sharing.len() - 1]);
            let end = last.offset.saturating_add(last.size).div_ceil(16).min(total);
            if first >= next && end > first {
                self.add_member(next..first, &[]);
                self.add_member(first..end, sharing);
                next = end;
            }
        }
        self.add_member(next..total, &[]);
    }

    fn add_member(&mut self, rows: Range<u32>, constants: &[crate::Constant<'_>]) {
        if !rows.is_empty() {
            self.begin();
            constants.iter().take(4).for_each(|constant| self.put(Prefix(constant.name)));
            self.put(("c", rows.start));
            let (name, count) = (self.end(), rows.end - rows.start);
            self.lists.constants.members.push(Member {
                first_row: rows.start,
                rows: (count > 1).then_some(count),
                name,
            });
        }
    }

    pub(crate) fn load_constant(&mut self, inst: &Inst) -> Expr {
        let (buffer, row) = (self.view(inst.operand(0), Value::NONE, Variant::Plain), inst.operand(1));
        let Some(row) = self.module.as_u32(row) else {
            let test = D::bounds_test(self, &buffer, row, 16);
            let load = self.computed((buffer.expr, ".c", Subscript(row)));
            let checked = |test| self.computed((test, " ? ", load, " : ", Literal::zero(inst.ty))).at(Level::Choice);
            return test.map_or(load, checked);
        };
        let State { members, ranges } = &self.lists.constants;
        let members = ranges.get(buffer.descriptor).map_or(&[][..], |range| &members[range.clone()]);
        let Some(&Member { first_row, rows, name }) =
            members[..members.partition_point(|it| it.first_row <= row)].last()
        else {
            return buffer.expr;
        };
        self.text((buffer.expr, ".", name, rows.map(|_| ("[", row - first_row, "]"))))
    }
}
