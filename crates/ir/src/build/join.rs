//! Where exits meet, lanes that differ between them become phis.
//!
//! Only then is it known what each exit must carry, and in which type. The code that gathers those values is spliced
//! in before each exit.

use dxshade_base::{IndexVec, Mask, Swizzle, limits};

use super::lanes::Meeting;
use super::{Builder, Reg};
use crate::{Inst, Lane, Op, Scalar, Value};

/// The exits that lead to one place, each with the registers that had changed by then.
#[derive(Clone, Default)]
pub(super) struct Edges {
    /// Each exit, and where its changes start.
    exits: Vec<(Value, usize)>,
    changes: Vec<(Reg, [Lane; 4])>,
}

impl Edges {
    pub(super) fn clear(&mut self) {
        self.exits.clear();
        self.changes.clear();
    }

    /// Returns how many words that took.
    pub(super) fn add(&mut self, exit: Value, changes: impl Iterator<Item = (Reg, [Lane; 4])>) -> usize {
        let start = self.changes.len();
        self.exits.push((exit, start));
        self.changes.extend(changes);
        (self.changes.len() - start) * 5
    }

    pub(super) fn any(&self) -> bool {
        !self.exits.is_empty()
    }

    pub(super) fn only_exit(&self) -> Option<Value> {
        (self.exits.len() == 1).then(|| self.exits[0].0)
    }

    pub(super) fn forget_from(&mut self, first: Value) {
        while let Some((_, start)) = self.exits.pop_if(|&mut (exit, _)| exit >= first) {
            self.changes.truncate(start);
        }
    }

    fn changes_of(&self, edge: usize) -> &[(Reg, [Lane; 4])] {
        let end = self.exits.get(edge + 1).map_or(self.changes.len(), |&(_, start)| start);
        &self.changes[self.exits[edge].1..end]
    }
}

#[derive(Clone, Default)]
pub(super) struct Scratch {
    /// The registers that changed on some edge.
    changed: Vec<Reg>,
    /// Each register's place in `changed`, if it is there; else anything.
    row_of: IndexVec<Reg, u32>,
    /// For each changed register, its lanes on each edge.
    rows: Vec<[Lane; 4]>,
    /// For each phi, the start of its row, its lanes and their type.
    phis: Vec<(usize, Mask, Scalar)>,
}

impl Builder {
    /// Appends the phis of `landing`, and gives the registers their joined values. The registers must be as the edges
    /// started from; values up to `last_visible` can be used after the join as they are.
    pub(super) fn join(&mut self, edges: &Edges, landing: Value, last_visible: Value) {
        self.reachable = edges.any();
        if edges.changes.is_empty() {
            return;
        }
        let mut scratch = self.joining.take().unwrap_or_default();
        self.tabulate(edges, &mut scratch);
        let Scratch { changed, rows, phis, .. } = &mut *scratch;
        phis.clear();
        let edge_count = edges.exits.len();
        for (index, &reg) in changed.iter().enumerate() {
            let row = &mut rows[index * edge_count..][..edge_count];
            let (mut rest, scalars) = self.differing_lanes(row, last_visible);
            let mut joined = row[0];
            while !rest.is_empty() {
                let mask = self.related_lanes(row, rest, scalars);
                let scalar = scalars[usize::from(rest.lowest())];
                let phi = self.push(Inst::new(Op::Phi, scalar.times(mask.count()), [landing]));
                joined = Lane::blend(mask, phi.spread(mask), joined);
                rest &= !mask;
                phis.push((index * edge_count, mask, scalar));
            }
            *self.registers.lanes_mut(reg) = joined;
        }
        for (edge, &(exit, _)) in edges.exits.iter().enumerate().filter(|_| !phis.is_empty()) {
            let start = self.pool.len();
            self.before(exit, |builder| {
                for &(row, mask, scalar) in phis.iter() {
                    let value = builder.gather_swizzled(&rows[row + edge], Swizzle::IDENTITY, mask, scalar);
                    builder.module.pool.push(value);
                }
            });
            let end = self.pool.len();
            self.module.code[exit].set_list_range(start..end);
        }
        self.joining = Some(scratch);
    }

    /// The lanes of a register that need a phi, and the type of each. The first edge is left with what the others are.
    #[inline(always)]
    fn differing_lanes(&self, row: &mut [[Lane; 4]], last_visible: Value) -> (Mask, [Scalar; 4]) {
        let mut differing = Mask::NONE;
        let mut scalars = [Scalar::Void; 4];
        let untraced = row[0];
        let mut is_suspect = untraced.map(|lane| lane.value() > last_visible);
        for lanes in &row[1..] {
            is_suspect = std::array::from_fn(|lane| is_suspect[lane] | (lanes[lane] != untraced[lane]));
        }
        for lane in (0..4).filter(|&lane| is_suspect[lane]) {
            let first = self.origin(untraced[lane]);
            let origin = &self[first.value()];
            let mut differs = first.value() > last_visible && !origin.is_constant();
            let mut meeting = Meeting::default().with(origin);
            for lanes in &row[1..] {
                let other = self.origin(lanes[lane]);
                differs |= other != first;
                meeting = meeting.with(&self[other.value()]);
            }
            if differs {
                differing |= Mask::lane(lane as u8);
                scalars[lane] = meeting.scalar();
            } else {
                row[0][lane] = first;
            }
        }
        (differing, scalars)
    }

    /// The lanes for one phi: the lowest of `rest`, and those of its type that some edge computed together with it.
    /// Unrelated scalars that only share a register stay apart, so that one does not keep the other alive.
    #[inline(always)]
    fn related_lanes(&self, row: &[[Lane; 4]], rest: Mask, scalars: [Scalar; 4]) -> Mask {
        let first = usize::from(rest.lowest());
        let mut related = Mask::lane(rest.lowest());
        if rest == related {
            return related;
        }
        for lanes in row.iter().filter(|lanes| self.ty(lanes[first].value()).lanes > 1) {
            for lane in 1..4 {
                let is_related = lanes[lane].value() == lanes[first].value() && scalars[lane] == scalars[first];
                related |= Mask::new(u8::from(is_related) << lane);
            }
        }
        related & rest
    }

    fn tabulate(&mut self, edges: &Edges, Scratch { changed, row_of, rows, .. }: &mut Scratch) {
        let edge_count = edges.exits.len();
        changed.clear();
        rows.clear();
        if row_of.len() < self.registers.states.len() {
            row_of.resize(self.registers.states.len(), 0);
        }
        for edge in 0..edge_count {
            for &(reg, lanes) in edges.changes_of(edge) {
                if changed.get(row_of[reg] as usize) != Some(&reg) {
                    self.hidden_work += edge_count * 4;
                    if self.hidden_work / 8 > limits::IR_INSTRUCTIONS {
                        // `check_limits` now fails, so the phis no longer matter.
                        return changed.clear();
                    }
                    row_of[reg] = changed.len() as u32;
                    changed.push(reg);
                    rows.extend(std::iter::repeat_n(self.lanes_of(reg), edge_count));
                }
                rows[row_of[reg] as usize * edge_count + edge] = lanes;
            }
        }
    }
}
