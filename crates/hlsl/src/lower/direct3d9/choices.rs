//! A pixel shader of Direct3D 9 can index nothing. It reads every element that the index could name, and chooses.

use dxshade_base::d3d::Stage;
use dxshade_ir::{self as ir, Bounds, Op, Value};

use crate::diagnostics::Result;
use crate::lower::Lowerer;
use crate::lower::place::Place;
use crate::types::{Array, Numeric, Type};

impl<'a> Lowerer<'a, '_> {
    pub(in crate::lower) fn lacks_indexing(&self) -> bool {
        self.stage() == Stage::Pixel && self.settings.profile.has_direct3d9_code()
    }

    /// A copy of an element of an array of numbers. As with FXC, it is zero if there is no such element.
    pub(in crate::lower) fn choose_element(
        &mut self,
        base: &Place<'a>,
        array: &Array<'a>,
        index: Value,
    ) -> Result<Place<'a>> {
        let Bounds { least, most } = self.bounds(index);
        let mut candidates = least as u32..(most as u32).saturating_add(1).min(array.length);
        self.widest_choice = self.widest_choice.max(candidates.len());
        self.spend(candidates.len() * array.element.components() as usize)?;

        let start = self.stack.len();
        let read = |this: &mut Self, position: u32| {
            let position = this.b.u32(position);
            let element = this.element(base, array, position)?;
            this.read(&element)
        };
        if least >= 0.0 && most < array.length.into() {
            read(self, candidates.next().unwrap_or(0))?;
        } else {
            self.push_zeros(array.element);
        }
        let end = self.stack.len();
        for position in candidates {
            read(self, position)?;
            let is_chosen = self.b.op_int(Op::IEq, index, position.into());
            self.replace_if(is_chosen, array.element, start, end);
            self.stack.truncate(end);
        }
        self.temporary(array.element, start)
    }

    /// Replaces the value at `old` on the stack by that at `new`, if a condition holds.
    fn replace_if(&mut self, condition: Value, ty: Type<'a>, mut old: usize, mut new: usize) {
        ty.for_each_leaf(&mut |leaf| {
            let leaf = leaf.as_numeric();
            let vectors = leaf.stored_vectors();
            let lanes = leaf.stored_lanes();
            for vector in 0..vectors {
                let components =
                    [0, 1, 2, 3].map(|lane| usize::from(leaf.stored_component(vector, lane.min(lanes - 1))));
                let [if_true, if_false] = [new, old].map(|start| {
                    self.b.gather(&components.map(|it| self.stack[start + it])[..lanes.into()], leaf.scalar.lowered())
                });
                let chosen = self.b.select(condition, if_true, if_false);
                (0..lanes).for_each(|lane| self.stack[old + components[usize::from(lane)]] = chosen.lane(lane));
            }
            old += usize::from(leaf.count());
            new += usize::from(leaf.count());
        });
    }

    /// Replaces the floats from `start` on the stack by the component or row for which `matches` holds. A dot product
    /// does that in one instruction for each lane.
    pub(in crate::lower) fn weigh_parts(&mut self, start: usize, part: Numeric, matches: Value) {
        let lanes = usize::from(part.count());
        let ty = self.b.ty(matches).of(ir::Scalar::F32);
        let one = self.b.float(ty, 1.0);
        let zero = self.b.zero(ty);
        let weights = self.b.select(matches, one, zero);
        let parts = self.stack.split_off(start);
        for lane in 0..lanes {
            let candidates: Vec<_> = parts.iter().skip(lane).step_by(lanes).copied().collect();
            let candidates = self.b.gather(&candidates, ir::Scalar::F32);
            let chosen = self.b.op(Op::Dot, [candidates, weights]);
            self.push(chosen);
        }
    }
}
