//! Forms `mad` and `dp` from products and sums, and moves saturation into the instruction before.
//!
//! A fused instruction stands where the last of its parts stood, and pruning then drops the others.

use dxshade_base::Mask;

use crate::code::{Code, InstId};
use crate::{File, Inst, Lanes, Modifiers, Op, Operation, Source, Traits};

const UNFUSABLE: Traits = Traits::PRECISE.union(Traits::SATURATED);

impl Code {
    pub(crate) fn fuse(&mut self) {
        for index in 0..self.order.len() {
            let id = self.order[index];
            let inst = &self.insts[id];
            match inst.op() {
                Op::Mov if inst.is(Traits::SATURATED) => self.saturate_earlier(id),
                Op::Add | Op::Mad if !inst.is(Traits::PRECISE) => {
                    self.form_mad(id);
                    self.form_dot(id);
                }
                _ => {}
            }
        }
    }

    fn replace(&mut self, id: InstId, operation: Operation, operands: &[Lanes]) {
        let inst = &mut self.insts[id];
        let operation = operation.with(inst.operation.traits & Traits::RELAXED);
        inst.operation = operation;
        inst.first_operand = self.pool.len() as u32;
        inst.operand_count = operands.len() as u8;
        self.pool.extend_from_slice(operands);
    }

    fn form_mad(&mut self, id: InstId) {
        let sum = &self.insts[id];
        let &[left, right] = self.operands(sum) else { return };
        // Of two products FXC fuses the first, and positions that round alike do not fight over depth.
        let candidates = [(self.factors(sum, left), right), (self.factors(sum, right), left)];
        let candidates = candidates.into_iter().filter_map(|(product, addend)| Some((product?, addend)));
        if let Some((([first, second], _), addend)) = candidates.min_by_key(|((_, is_shared), _)| *is_shared) {
            self.replace(id, Operation::MAD, &[first, second, addend]);
        }
    }

    /// What a term of a sum is the product of, and whether anything else reads that product.
    fn factors(&self, sum: &Inst, term: Lanes) -> Option<([Lanes; 2], bool)> {
        let mut factors = [Lanes::NONE; 2];
        let mut is_shared = false;
        let mut is_whole = true;
        for lane in sum.lanes.lanes() {
            let (source, temp) = (term[lane], term[lane].temp()?);
            let (product, at) = self.definition(source)?;
            if product.op() != Op::Mul || product.is(UNFUSABLE) || source.modifiers.contains(Modifiers::ABSOLUTE) {
                return None;
            }
            let own_uses = term.sources().filter(|other| other.temp() == Some(temp)).count();
            is_shared |= self.temps[temp].uses as usize > own_uses;
            is_whole &= self.temps[temp].def == self.temps[term.first().temp()?].def;
            if product.block != sum.block && (is_shared || sum.block - product.block > 8) {
                return None;
            }
            factors[0][lane] = self.operands(product)[0][at].modified(source.modifiers);
            factors[1][lane] = self.operands(product)[1][at];
        }
        // Products that stay must not split a sum that would be one instruction.
        (is_whole || !is_shared || factors.iter().all(Lanes::is_uniform)).then_some((factors, is_shared))
    }

    /// Makes a scalar `mad` onto a product or a `dp` one longer `dp`, if each side is likely to be in one register.
    fn form_dot(&mut self, id: InstId) {
        let mad = &self.insts[id];
        let (&[first, second, addend], 1) = (self.operands(mad), mad.lanes.count()) else { return };
        let lane = mad.lanes.lowest();
        let terms = self.terms(addend[lane], mad.block, !self.rules.has_dot2);
        let Some([left, right]) = terms.and_then(|terms| self.extended(terms, [first[lane], second[lane]])) else {
            return;
        };
        if self.rules.has_dot2 || left.mask().count() > 2 {
            let result = mad.result(lane);
            self.insts[id].results = Default::default();
            self.insts[id].lanes = Mask::X;
            self.define(id, 0, result);
            self.replace(id, Operation::DOT, &[left, right]);
        }
    }

    /// The factors of a sum of products that has one reader. It may be a `mad` onto a product if `sees_through`.
    fn terms(&self, sum: Source, block: u32, sees_through: bool) -> Option<[Lanes; 2]> {
        let (inst, at) = self.definition(sum)?;
        if self.temps[sum.temp()?].uses != 1 || !sum.modifiers.is_empty() || inst.is(UNFUSABLE) || inst.block != block {
            return None;
        }
        match (inst.op(), self.operands(inst)) {
            (Op::Mul, &[left, right]) => Some([left[at].into(), right[at].into()]),
            (Op::Dot, &[left, right]) if left.mask() != Mask::ALL => Some([left, right]),
            (Op::Mad, &[left, right, addend]) if sees_through && inst.lanes.count() == 1 => self.extended(
                self.terms(addend[at], block, false).filter(|it| it[0].mask() == Mask::X)?,
                [left[at], right[at]],
            ),
            _ => None,
        }
    }

    fn extended(&self, [mut left, mut right]: [Lanes; 2], [first, second]: [Source; 2]) -> Option<[Lanes; 2]> {
        let extends = |&(a, b): &(Source, Source)| self.belongs_with(a, left) && self.belongs_with(b, right);
        let next = left.mask().end();
        (left[next], right[next]) = [(first, second), (second, first)].into_iter().find(extends)?;
        Some([left, right])
    }

    fn belongs_with(&self, source: Source, others: Lanes) -> bool {
        let def = |source: Source| source.temp().map(|temp| self.temps[temp].def);
        let is_alone = |source| def(source).is_some_and(|def| self.insts[def].lanes.count() == 1);
        source.goes_with(others[0])
            && (source.file != File::Temp || def(source) == def(others[0]) || is_alone(source) && is_alone(others[0]))
    }

    fn saturate_earlier(&mut self, id: InstId) {
        let mov = self.insts[id];
        let saturated = self.pool[self.insts[id].first_operand as usize];
        for lane in mov.lanes.lanes() {
            let Some(temp) = saturated[lane].temp().filter(|_| self.insts[id].lanes.has(lane)) else { continue };
            let earlier = self.temps[temp].def;
            let reader = |temp| mov.lanes.lanes().find(|&lane| saturated[lane] == Source::from(temp));
            let inst = self.insts[earlier];
            if !inst.is(Traits::CAN_SATURATE)
                || !inst.results().all(|temp| self.temps[temp].uses == 1 && reader(temp).is_some())
            {
                continue;
            }
            self.insts[earlier].operation.traits |= Traits::SATURATED;
            for (at, reader) in inst.lanes.lanes().filter_map(|at| Some((at, reader(inst.result(at))?))) {
                self.define(earlier, at, mov.result(reader));
                self.keep_lanes(id, !Mask::lane(reader));
            }
        }
    }
}
