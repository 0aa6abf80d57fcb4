//! Where exits meet, lanes that differ between them become phis.
//!
//! Only then is it known what each exit must carry, and in which type. The code that gathers those values is spliced
//! in before each exit.

use dxshade_base::{IndexVec, Mask, Swizzle, limits};

use super::{Builder, Picked, Reg};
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
    /// For each phi, its row, its lanes and their type.
    phis: Vec<(usize, Mask, Scalar)>,
}

impl Builder {
    /// Appends the phis of `landing`, and gives the registers their joined values. The registers must be as the edges
    /// started from; values up to `last_visible` can be used after the join as they are.
    pub(super) fn join(&mut self, edges: &Edges, landing: Value, last_visible: Value) {
        self.reachable = !edges.exits.is_empty();
        if edges.changes.is_empty() {
            return;
        }
        let mut scratch = std::mem::take(&mut self.joining);
        self.tabulate(edges, &mut scratch);
        let edge_count = edges.exits.len();
        scratch.phis.clear();
        for (index, row) in scratch.rows.chunks_exact(edge_count).enumerate() {
            let (mut joined, mut scalars) = (row[0], [None; 4]);
            for (lane, scalar) in scalars.iter_mut().enumerate() {
                let is_same = row[1..].iter().all(|lanes| lanes[lane] == joined[lane]);
                if is_same && joined[lane].value() <= last_visible {
                    continue;
                }
                joined[lane] = self.origin(joined[lane]);
                let is_visible = joined[lane].value() <= last_visible || self[joined[lane].value()].is_constant();
                if !is_visible || row[1..].iter().any(|lanes| self.origin(lanes[lane]) != joined[lane]) {
                    *scalar = Some(self.common_scalar(row.iter().map(|lanes| lanes[lane])));
                }
            }
            while let Some((mask, scalar)) = take_related_lanes(row, &mut scalars, |value| self.ty(value).lanes > 1) {
                let phi = self.push(Inst::new(Op::Phi, scalar.times(mask.count()), [landing])).spread(mask);
                mask.lanes().map(usize::from).for_each(|lane| joined[lane] = phi[lane]);
                scratch.phis.push((index, mask, scalar));
            }
            *self.registers.lanes_mut(scratch.changed[index]) = joined;
        }
        for (edge, &(exit, _)) in edges.exits.iter().enumerate() {
            let start = self.pool.len();
            self.before(exit, |builder| {
                for &(index, mask, scalar) in &scratch.phis {
                    let lanes = &scratch.rows[index * edge_count + edge];
                    let value = builder.gather_picked(Picked::swizzled(lanes, Swizzle::IDENTITY, mask), scalar);
                    builder.module.pool.push(value);
                }
            });
            let end = self.pool.len();
            self.module.code[exit].set_list_range(start..end);
        }
        self.joining = scratch;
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
                        return rows.clear();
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

/// Takes the lanes for one phi: the lowest that is left, and those of its type that some edge computed together with
/// it. Unrelated scalars that only share a register stay apart, so that one does not keep the other alive.
fn take_related_lanes(
    row: &[[Lane; 4]],
    scalars: &mut [Option<Scalar>; 4],
    is_vector: impl Fn(Value) -> bool,
) -> Option<(Mask, Scalar)> {
    let first = scalars.iter().position(Option::is_some)?;
    let scalar = scalars[first].take()?;
    let mut mask = Mask::lane(first as u8);
    for lane in first + 1..4 {
        let related = |lanes: &[Lane; 4]| lanes[lane].value() == lanes[first].value() && is_vector(lanes[lane].value());
        if scalars[lane] == Some(scalar) && row.iter().any(related) {
            scalars[lane] = None;
            mask |= Mask::lane(lane as u8);
        }
    }
    Some((mask, scalar))
}
