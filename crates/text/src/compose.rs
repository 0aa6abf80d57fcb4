//! The one operation that moves lanes: a swizzle, or a constructor with an argument for each run of lanes that come
//! from one place.

use dxshade_ir::{Inst, Scalar};

use crate::constants::Part;
use crate::dialect::Dialect;
use crate::expression::Sign::{Signed, Unsigned};
use crate::expression::{Expr, Lanes, Tight, Traits, TypeName};
use crate::printer::Printer;

impl<D: Dialect> Printer<'_, D> {
    #[inline]
    pub(crate) fn compose(&mut self, inst: &Inst) -> Expr {
        let (first, source) = (inst.operand(0), self.exprs[inst.operand(0)]);
        if source.is_none() || source.traits.contains(Traits::SPLIT) || inst.operands().any(|other| other != first) {
            return self.construct(inst);
        }
        self.begin();
        self.put_run(source, [0, 1, 2, 3].map(|lane| inst.source(lane).position()), inst.ty.lanes);
        self.end().with_sign(source.sign())
    }

    /// So many lanes of one expression.
    #[inline(always)]
    fn put_run(&mut self, source: Expr, lanes: [u8; 4], count: u8) {
        match source.ty.lanes {
            1 if count > 1 => self.put((TypeName(source.ty.scalar.times(count), source.sign()), "(", source, ")")),
            all if all == count && (0..count).all(|lane| lanes[usize::from(lane)] == lane) => self.put(Tight(source)),
            _ => self.put((Tight(source), Lanes(lanes, count))),
        }
    }

    #[inline(never)]
    fn construct(&mut self, inst: &Inst) -> Expr {
        let mut parts = [Part::CONSTANT; 4];
        (0..inst.ty.lanes).for_each(|lane| parts[usize::from(lane)] = self.part(inst.source(lane)));
        let parts = &parts[..inst.ty.lanes.into()];
        let is_same = |a: &Part, b: &Part| a.expr.range() == b.expr.range() && !a.expr.is_none();
        let is_one_run = parts.iter().all(|part| is_same(part, &parts[0]));
        self.begin();
        self.put((!is_one_run).then_some((inst.ty, "(")));
        let mut lane = 0;
        for run in parts.chunk_by(is_same) {
            self.put((lane > 0).then_some(", "));
            if run[0].expr.is_none() {
                self.put_scalar(inst.ty.scalar, self.module.lane_bits(inst.source(lane)).unwrap_or(0), Unsigned);
            } else {
                self.put_argument(inst.ty.scalar, run);
            }
            lane += run.len() as u8;
        }
        if !is_one_run {
            self.put(")");
            self.open.traits |= Traits::COMPUTED;
        }
        self.end()
    }

    /// Lanes of one expression, as an argument of a constructor of this scalar.
    #[inline]
    fn put_argument(&mut self, scalar: Scalar, run: &[Part]) {
        let (expr, length) = (run[0].expr, run.len() as u8);
        // Metal converts no vector that is a part of another.
        let needs_cast = expr.sign() == Signed;
        self.put(needs_cast.then_some((scalar.times(length), "(")));
        if expr.ty.lanes == length && (0..).zip(run).all(|(lane, part)| part.lane == lane) {
            self.put(expr);
        } else {
            self.put_run(expr, [0, 1, 2, 3].map(|index| run.get(index).map_or(0, |part| part.lane)), length);
        }
        self.put(needs_cast.then_some(")"));
    }
}
