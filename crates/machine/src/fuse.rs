//! Forms `mad` and `dp` from products and sums, and moves saturation into the instruction before.
//!
//! A sum of products grows term by term, as the pass goes forwards: `a.x * b.x + a.y * b.y` is first a `mad` onto a
//! product, then a `dp2`, and a `mad` onto that is a `dp3`. A fused instruction stands where the last of its parts
//! stood, and pruning then drops the others.

use dxshade_base::Mask;

use crate::code::{Code, InstId};
use crate::{File, Inst, Lanes, Modifiers, Op, Operation, Source, Temp, Traits};

const UNFUSABLE: Traits = Traits::PRECISE.union(Traits::SATURATED);

/// How many blocks before its sum a product may be. Its two factors stay in registers for as long, instead of one.
const MOST_BLOCKS_APART: u32 = 8;

/// A term of a sum that is a product.
struct Product {
    factors: [Lanes; 2],
    /// Whether anything else reads it, so that its `mul` stays.
    is_shared: bool,
}

/// The two operands of a dot product.
type Terms = [Lanes; 2];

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
        let candidates = [(self.product(sum, left), right), (self.product(sum, right), left)];
        let candidates = candidates.into_iter().filter_map(|(product, addend)| Some((product?, addend)));
        if let Some((product, addend)) = candidates.min_by_key(|(product, _)| product.is_shared) {
            let [first, second] = product.factors;
            self.replace(id, Operation::MAD, &[first, second, addend]);
        }
    }

    /// A term of a sum, if every lane of it is a product that is worth fusing.
    fn product(&self, sum: &Inst, term: Lanes) -> Option<Product> {
        let mut factors = [Lanes::NONE; 2];
        let mut is_shared = false;
        let mut is_one_mul = true;
        for lane in sum.lanes.lanes() {
            let (source, temp) = (term[lane], term[lane].temp()?);
            let (mul, at) = self.definition(source)?;
            if mul.op() != Op::Mul || mul.is(UNFUSABLE) || source.modifiers.contains(Modifiers::ABSOLUTE) {
                return None;
            }
            let own_uses = term.sources().filter(|other| other.temp() == Some(temp)).count();
            is_shared |= self.temps[temp].uses as usize > own_uses;
            is_one_mul &= self.temps[temp].def == self.temps[term.first().temp()?].def;
            if mul.block != sum.block && (is_shared || sum.block - mul.block > MOST_BLOCKS_APART) {
                return None;
            }
            factors[0][lane] = self.operands(mul)[0][at].modified(source.modifiers);
            factors[1][lane] = self.operands(mul)[1][at];
        }
        // Products that stay must not split a sum that would be one instruction.
        (is_one_mul || !is_shared || factors.iter().all(Lanes::is_uniform)).then_some(Product { factors, is_shared })
    }

    /// Makes a `dp` of a scalar `mad` onto a sum of products, if each side is likely to be in one register.
    fn form_dot(&mut self, id: InstId) {
        let mad = &self.insts[id];
        let (&[first, second, addend], 1) = (self.operands(mad), mad.lanes.count()) else { return };
        let lane = mad.lanes.lowest();
        let terms = self.terms(addend[lane], mad.block);
        let Some([left, right]) = terms.and_then(|terms| self.with_term(terms, [first[lane], second[lane]])) else {
            return;
        };
        if self.rules.has_dot2 || left.mask().count() > 2 {
            let result = mad.result(lane);
            self.insts[id].results = [Temp::NONE; 4];
            self.insts[id].lanes = Mask::X;
            self.define(id, 0, result);
            self.replace(id, Operation::DOT, &[left, right]);
        }
    }

    /// The terms of a sum of products that has room for one more.
    fn terms(&self, sum: Source, block: u32) -> Option<Terms> {
        let (inst, at) = self.fusable(sum, block)?;
        match (inst.op(), self.operands(inst)) {
            (Op::Mul, &[left, right]) => Some([left[at].into(), right[at].into()]),
            (Op::Dot, &[left, right]) if left.mask() != Mask::ALL => Some([left, right]),
            // Without `dp2`, a sum of two products has stayed a `mad` onto a product.
            (Op::Mad, &[left, right, addend]) if !self.rules.has_dot2 && inst.lanes.count() == 1 => {
                let (mul, lane) = self.fusable(addend[at], block)?;
                let (Op::Mul, &[first, second]) = (mul.op(), self.operands(mul)) else { return None };
                self.with_term([first[lane].into(), second[lane].into()], [left[at], right[at]])
            }
            _ => None,
        }
    }

    /// The definition of a source, if that is in `block` and can vanish into its one reader.
    fn fusable(&self, source: Source, block: u32) -> Option<(&Inst, u8)> {
        let is_only_reader = self.temps[source.plain_temp()?].uses == 1;
        self.definition(source).filter(|(inst, _)| is_only_reader && !inst.is(UNFUSABLE) && inst.block == block)
    }

    /// Adds a term, with its factors in whichever order puts each beside its like.
    fn with_term(&self, [mut left, mut right]: Terms, [first, second]: [Source; 2]) -> Option<Terms> {
        let fits = |&(a, b): &(Source, Source)| self.belongs_with(a, left) && self.belongs_with(b, right);
        let next = left.mask().end();
        (left[next], right[next]) = [(first, second), (second, first)].into_iter().find(fits)?;
        Some([left, right])
    }

    /// Whether a source is likely to share a register with an operand at no cost. Temps are, if they are results of one
    /// instruction, or scalars, which can be put anywhere.
    fn belongs_with(&self, source: Source, operand: Lanes) -> bool {
        let other = operand[0];
        let def = |source: Source| source.temp().map(|temp| self.temps[temp].def);
        let is_scalar = |source| def(source).is_some_and(|def| self.insts[def].lanes.count() == 1);
        source.goes_with(other)
            && (source.file != File::Temp || def(source) == def(other) || is_scalar(source) && is_scalar(other))
    }

    /// Lets each instruction saturate by itself whose results go only to this saturating move. It takes over the
    /// move's results, and the move loses those lanes.
    fn saturate_earlier(&mut self, id: InstId) {
        let mov = self.insts[id];
        let saturated = *self.copied(&mov);
        for lane in mov.lanes.lanes() {
            let Some(temp) = saturated[lane].temp().filter(|_| self.insts[id].lanes.has(lane)) else { continue };
            let earlier = self.temps[temp].def;
            let reader = |temp| mov.lanes.lanes().find(|&lane| saturated[lane] == Source::from(temp));
            let inst = self.insts[earlier];
            let is_only_saturated = |temp| self.temps[temp].uses == 1 && reader(temp).is_some();
            if !inst.is(Traits::CAN_SATURATE) || !inst.results().all(is_only_saturated) {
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
