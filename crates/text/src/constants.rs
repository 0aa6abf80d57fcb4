//! Constant buffers.
//!
//! The code reads rows of four floats, whatever they hold, so a buffer is declared as floats too. Where reflection says
//! what is in the rows, they become members with those names: `cb0.world_c4[1]` is row 5, and `cb0.gloss_c8w` the last
//! lane of row 8. A buffer whose row is chosen at run time stays one array.

use std::ops::Range;

use dxshade_ir::binding::Layout;
use dxshade_ir::{Inst, Lane, ResourceId, Scalar, Type, Usage, Value};

use crate::Constant;
use crate::dialect::Dialect;
use crate::expression::{Expr, Subscript, Traits};
use crate::names::Prefix;
use crate::printer::Printer;
use crate::resources::Variant;

/// One lane of an expression.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) expr: Expr,
    pub(crate) lane: u8,
}

impl Part {
    /// A constant has no text of its own.
    pub(crate) const CONSTANT: Self = Self { expr: Expr::NONE, lane: 0 };
}

#[derive(Default)]
pub(crate) struct State {
    members: Vec<Member>,
    /// Which of them each descriptor has.
    ranges: Vec<Range<usize>>,
    /// Each value that is a row of several members, with where its lanes are.
    split: Vec<(Value, [Part; 4])>,
}

impl State {
    pub(crate) fn reset(&mut self, layout: &Layout) {
        self.members.clear();
        self.ranges.clear();
        self.ranges.resize(layout.descriptors.len(), 0..0);
        self.split.clear();
    }

    fn parts(&self, value: Value) -> Option<&[Part; 4]> {
        self.split.binary_search_by_key(&value, |entry| entry.0).ok().map(|index| &self.split[index].1)
    }
}

#[derive(Clone, Copy)]
struct Member {
    row: u32,
    /// `None` unless it is an array.
    rows: Option<u32>,
    /// With its type.
    name: Expr,
}

impl<D: Dialect> Printer<'_, D> {
    /// The lines between the braces of a buffer's declaration.
    pub(crate) fn constant_members(&mut self, descriptor: usize) -> Expr {
        let start = self.state.constants.members.len();
        self.find_members(self.job.layout.descriptors[descriptor].resource);
        let range = start..self.state.constants.members.len();
        self.state.constants.ranges[descriptor] = range.clone();
        self.begin();
        for index in range {
            let Member { rows, name, .. } = self.state.constants.members[index];
            let packed = is_packed::<D>(name.ty).then_some("packed_");
            self.put(("    ", packed, name.ty, " ", name, rows.map(|rows| ("[", rows, "]")), ";\n"));
        }
        self.end()
    }

    /// Makes members of a buffer's variables, and of the gaps between them.
    fn find_members(&mut self, id: ResourceId) {
        let buffer = &self.module.interface.resources[id];
        let all = self.job.constants;
        let total = buffer.size.div_ceil(16).max(1);
        let own = &all[all.partition_point(|it| it.buffer < id)..all.partition_point(|it| it.buffer <= id)];
        if own.is_empty() || buffer.usage.contains(Usage::DYNAMIC_ROW) {
            let name = self.text("c").of(Scalar::F32.times(4));
            return self.state.constants.members.push(Member { row: 0, rows: Some(total), name });
        }
        let mut next = 0;
        for sharing in own.chunk_by(|a, b| a.offset / 16 == b.offset / 16) {
            let first = sharing[0].offset / 16;
            let last = sharing[sharing.len() - 1];
            let end = last.offset.saturating_add(last.size).div_ceil(16).min(total);
            if first < next || end <= first {
                continue;
            }
            self.add_rows(next..first, "");
            match sharing {
                [_, _, ..] if end == first + 1 => self.split_row(first, sharing),
                _ => self.add_rows(first..end, last.name),
            }
            next = end;
        }
        self.add_rows(next..total, "");
    }

    fn add_rows(&mut self, rows: Range<u32>, name: &str) {
        if !rows.is_empty() {
            let name = self.text((Prefix(name), "c", rows.start));
            let count = rows.end - rows.start;
            let (name, row) = (name.of(Scalar::F32.times(4)), rows.start);
            self.state.constants.members.push(Member { row, rows: (count > 1).then_some(count), name });
        }
    }

    /// A vector that is not aligned as both languages want is split further, into scalars.
    fn split_row(&mut self, row: u32, sharing: &[Constant<'_>]) {
        let lanes_of = |it: &Constant<'_>| it.offset % 16 / 4..it.size.saturating_add(it.offset % 16).div_ceil(4);
        let mut lane = 0;
        while lane < 4 {
            let holder = sharing.iter().find(|it| lanes_of(it).contains(&lane));
            let count = match holder.map(lanes_of) {
                Some(Range { start: 0, end: 3 }) if lane == 0 => 3,
                Some(Range { start, end }) if start == lane && end == lane + 2 && lane % 2 == 0 => 2,
                _ => 1,
            };
            let name = (Prefix(holder.map_or("", |it| it.name)), "c", row, ["x", "y", "z", "w"][lane as usize]);
            let name = self.text(name).of(Scalar::F32.times(count));
            self.state.constants.members.push(Member { row, rows: None, name });
            lane += u32::from(count);
        }
    }

    pub(crate) fn load_constant(&mut self, inst: &Inst) -> Expr {
        let buffer = self.view(inst.operand(0), Value::NONE, Variant::Plain);
        let row = inst.operand(1);
        let Some(wanted) = self.module.as_u32(row) else {
            let test = D::bounds_test(self, &buffer, row, 16);
            let load = self.computed((buffer.expr, ".c", Subscript(row)));
            return self.checked(test, load, inst.ty);
        };
        let State { members, ranges, .. } = &self.state.constants;
        let range = ranges.get(buffer.descriptor).cloned().unwrap_or_default();
        let own = &members[range.clone()];
        let before = &own[..own.partition_point(|it| it.row <= wanted)];
        match before.last() {
            Some(&Member { row, rows, name }) if name.ty.lanes == 4 => {
                self.text((buffer.expr, ".", name, rows.map(|_| ("[", wanted - row, "]"))))
            }
            Some(_) => self.load_split_row(buffer.expr, range.start + before.partition_point(|it| it.row < wanted)),
            None => buffer.expr,
        }
    }

    fn load_split_row(&mut self, buffer: Expr, mut member: usize) -> Expr {
        let (mut parts, mut lane) = ([Part::CONSTANT; 4], 0);
        while lane < 4 {
            let name = self.state.constants.members[member].name;
            let cast = is_packed::<D>(name.ty).then_some((name.ty, "("));
            let expr = self.text((cast, buffer, ".", name, cast.map(|_| ")"))).of(name.ty);
            for position in 0..name.ty.lanes {
                parts[lane] = Part { expr, lane: position };
                lane += 1;
            }
            member += 1;
        }
        self.keep_parts(parts)
    }

    /// Notes where the lanes of the current value are. Returns the value as a whole, which few users want.
    fn keep_parts(&mut self, parts: [Part; 4]) -> Expr {
        self.state.constants.split.push((self.current, parts));
        self.begin();
        self.put((parts[0].expr.ty.scalar.times(4), "(", parts[0].expr));
        parts[1..].iter().filter(|part| part.lane == 0).for_each(|part| self.put((", ", part.expr)));
        self.put(")");
        let mut whole = self.end();
        whole.traits |= Traits::SPLIT;
        whole
    }

    /// A row of several members as integers, member by member, so that a user of one names just that.
    pub(crate) fn bitcast_split_row(&mut self, inst: &Inst) -> Option<Expr> {
        let mut parts = *self.state.constants.parts(inst.operand(0)).filter(|_| inst.ty == Scalar::I32.times(4))?;
        let mut cast = Expr::NONE;
        for Part { expr, lane } in &mut parts {
            if *lane == 0 {
                cast = D::bitcast(self, *expr, expr.ty.of(Scalar::I32));
                cast.traits -= Traits::COMPUTED;
            }
            *expr = cast;
        }
        Some(self.keep_parts(parts))
    }

    /// Where a lane of a value is.
    #[inline]
    pub(crate) fn part(&self, lane: Lane) -> Part {
        let whole = self.exprs[lane.value()];
        let parts = whole.traits.contains(Traits::SPLIT).then(|| self.state.constants.parts(lane.value())).flatten();
        parts.map_or(Part { expr: whole, lane: lane.position() }, |parts| parts[usize::from(lane.position())])
    }
}

/// Metal's vectors of three take the room of four, unless they are packed.
fn is_packed<D: Dialect>(ty: Type) -> bool {
    D::SYNTAX.is_cpp && ty.lanes == 3
}
