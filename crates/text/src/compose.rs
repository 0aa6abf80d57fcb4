//! The one operation that moves lanes: a swizzle, or a constructor with an argument for each run of lanes that come
//! from one place.

use dxshade_ir::Inst;

use crate::constants::Part;
use crate::expression::{Expr, Lanes, Tight, Traits, TypeName};
use crate::printer::{Dialect, Printer};

impl<D: Dialect> Printer<'_, D> {
    #[inline]
    pub(crate) fn compose(&mut self, inst: &Inst) -> Expr {
        let (first, source) = (inst.operand(0), self.exprs[inst.operand(0)]);
        if source.is_none() || source.traits.contains(Traits::SPLIT) || inst.operands().any(|other| other != first) {
            return self.construct(inst);
        }
        self.begin();
        self.put_run(source, [0, 1, 2, 3].map(|lane| inst.source(lane).position()), inst.ty.lanes);
        self.end().signed(source.is_signed())
    }

    /// So many lanes of one expression.
    #[inline(always)]
    fn put_run(&mut self, source: Expr, lanes: [u8; 4], count: u8) {
        match source.ty.lanes {
            1 if count > 1 => self.put((TypeName(source.ty.scalar.times(count), source.is_signed()), "(", source, ")")),
            all if all == count && (0..count).all(|lane| lanes[usize::from(lane)] == lane) => self.put(Tight(source)),
            _ => self.put((Tight(source), Lanes(lanes, count))),
        }
    }

    #[inline(never)]
    fn construct(&mut self, inst: &Inst) -> Expr {
        let mut parts = [(Expr::NONE, 0); 4];
        let count = usize::from(inst.ty.lanes);
        (0..inst.ty.lanes).for_each(|lane| parts[usize::from(lane)] = self.part(inst.source(lane)));
        let is_same = |a: &Part, b: &Part| a.0.range() == b.0.range() && !a.0.is_none();
        let is_one_run = parts[..count].iter().all(|part| is_same(part, &parts[0]));
        self.begin();
        self.put((!is_one_run).then_some((inst.ty, "(")));
        let mut lane = 0;
        for run in parts[..count].chunk_by(is_same) {
            let (expr, length) = (run[0].0, run.len() as u8);
            self.put((lane > 0).then_some(", "));
            // Metal converts no vector that is a part of another.
            self.put(expr.is_signed().then_some((inst.ty.scalar.times(length), "(")));
            match (expr.ty.lanes, length) {
                _ if expr.is_none() => {
                    self.put_scalar(inst.ty.scalar, self.module.lane_bits(inst.source(lane)).unwrap_or(0), false);
                }
                (all, _) if all == length && (0..).zip(run).all(|(lane, part)| part.1 == lane) => self.put(expr),
                _ => self.put_run(expr, [0, 1, 2, 3].map(|index| run.get(index).map_or(0, |part| part.1)), length),
            }
            self.put(expr.is_signed().then_some(")"));
            lane += length;
        }
        if !is_one_run {
            self.put(")");
            self.open.traits |= Traits::COMPUTED;
        }
        self.end()
    }
}
