//! Makes every operand one register.
//!
//! A target names the lanes of an operand wherever they are, but the bytecode can read only one register, with one set
//! of modifiers. There are three cures, and the cheapest that works is taken:
//!
//! 1. Temps that are read together are bundled, if they fit a register. That costs nothing.
//! 2. A lanewise instruction is split: `add (a.x, b.x), c.xy` becomes `add a.x, c.x` and `add b.x, c.y`. That never
//!    costs more than copies would.
//! 3. Any other instruction gets copies of the lanes that are elsewhere, in the bundle that has most of the others.

use dxshade_base::Mask;

use crate::bundles::Bundles;
use crate::code::{Code, InstId, Site};
use crate::source::lanes_where;
use crate::{Inst, Lanes, Modifiers, Op, Operation, Purpose, Source, Temp, Traits};

/// How many of the latest copies a later operand may use again.
const REMEMBERED_COPIES: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct Gatherer {
    /// The copies that were made for operands in `block`: what each read, and its result.
    copies: Vec<(Source, Temp)>,
    block: u32,
}

impl Gatherer {
    pub(crate) fn gather(&mut self, code: &mut Code, bundles: &mut Bundles) {
        code.note_deliveries();
        self.copies.clear();
        bundles.clear();
        bundles.grow(code);
        code.rebuild(|code, id| {
            let inst = code.insts[id];
            if inst.block != self.block {
                self.block = inst.block;
                self.copies.clear();
            }
            if inst.op() == Op::Keep {
                code.order.push(id);
            } else if inst.is(Traits::LANEWISE) {
                append_in_pieces(code, bundles, id);
            } else {
                for index in inst.operand_range() {
                    if !bundle(code.pool[index], bundles) {
                        code.pool[index] = self.copy_together(code, bundles, code.pool[index], inst.site());
                    }
                }
                append(code, bundles, id);
            }
        });
    }

    /// The same operand in one bundle, by as few copies as it can.
    fn copy_together(&mut self, code: &mut Code, bundles: &mut Bundles, operand: Lanes, site: Site) -> Lanes {
        // Modifiers that all lanes have stay on the operand. Otherwise the copies apply them.
        let modifiers = operand.first().modifiers;
        let are_common = operand.sources().all(|source| source.modifiers == modifiers);
        let (wanted, modifiers) =
            if are_common { (operand.map(Source::unmodified), modifiers) } else { (operand, Modifiers::empty()) };

        let host = self.best_host(bundles, wanted);
        let mut gathered = host.and_then(|host| self.bring_to(bundles, host, wanted)).unwrap_or_default();
        bundles.commit();

        let missing = wanted.only(distinct(wanted) & !gathered.mask());
        let copy = code.add(Operation::copy(Purpose::Operand), missing.mask(), &[missing], site);
        bundles.grow(code);
        let host = host.unwrap_or(code.insts[copy].first_result());
        for lane in missing.mask().lanes() {
            let result = code.insts[copy].result(lane);
            bundles.unite(host, result);
            self.copies.push((missing[lane], result));
            code.temps[result].uses = 1;
            for same in wanted.mask().lanes().filter(|&other| wanted[other] == missing[lane]) {
                gathered[same] = result.into();
            }
        }
        bundles.commit();
        append_in_pieces(code, bundles, copy);
        gathered.map(|source| Source { modifiers, ..source })
    }

    /// A temp of the bundle that could hold the most of these lanes without a new copy.
    fn best_host(&self, bundles: &mut Bundles, wanted: Lanes) -> Option<Temp> {
        let hosts = wanted.sources().flat_map(|source| self.holders(source));
        let trials = hosts.filter_map(|host| {
            let found = self.bring_to(bundles, host, wanted);
            bundles.roll_back();
            Some((host, found?.mask().count()))
        });
        trials.max_by_key(|&(_, count)| count).map(|(host, _)| host)
    }

    /// The temps that hold a source: itself, and its recent copies.
    fn holders(&self, source: Source) -> impl Iterator<Item = Temp> {
        let recent = self.copies.iter().rev().take(REMEMBERED_COPIES);
        let copies = recent.filter(move |(copied, _)| *copied == source).map(|&(_, result)| result);
        source.plain_temp().into_iter().chain(copies)
    }

    /// The lanes that are in the bundle of `host`, after uniting it with as many of the others as it can. `None` if
    /// that bundle has no room for copies of the rest.
    fn bring_to(&self, bundles: &mut Bundles, host: Temp, wanted: Lanes) -> Option<Lanes> {
        let in_host = |source| self.holders(source).find(|&temp| bundles.are_one(temp, host));
        let mut found = wanted.map(|source| in_host(source).unwrap_or(Temp::NONE).into());
        let missing = |found: Lanes| distinct(wanted) & !found.mask();
        for lane in (wanted.mask() & !found.mask()).lanes() {
            let Some(temp) = wanted[lane].plain_temp() else { continue };
            let comes_along = |lane: u8| wanted[lane].temp().is_some_and(|other| bundles.are_one(other, temp));
            let copies = lanes_where(missing(found), |lane| !comes_along(lane)).count();
            let has_room = bundles.size(host) + bundles.size(temp) + copies <= 4;
            if bundles.are_one(temp, host) || has_room && bundles.unite(host, temp) {
                found[lane] = temp.into();
            }
        }
        (bundles.size(host) + missing(found).count() <= 4).then_some(found)
    }
}

/// The lanes that no earlier lane equals.
fn distinct(lanes: Lanes) -> Mask {
    lanes_where(lanes.mask(), |lane| (0..lane).all(|earlier| lanes[earlier] != lanes[lane]))
}

/// Makes an operand one register if bundling can. Returns whether it could.
#[inline]
fn bundle(operand: Lanes, bundles: &mut Bundles) -> bool {
    let first = operand.first();
    let fits = operand.sources().all(|source| bundles.unite_sources(first, source));
    bundles.commit_if(fits)
}

/// Puts an instruction in the order, with its results in one bundle.
#[inline]
fn append(code: &mut Code, bundles: &mut Bundles, id: InstId) {
    let inst = &code.insts[id];
    let first = inst.lanes.lowest();
    for &temp in &inst.results[usize::from(first) + 1..] {
        if temp.is_some() {
            bundles.unite(inst.result(first), temp);
        }
    }
    bundles.commit();
    code.order.push(id);
}

/// Appends a lanewise instruction in as few pieces as its operands allow. Each piece is the lowest lane that is left,
/// with every other lane whose operands can share registers with that one's.
fn append_in_pieces(code: &mut Code, bundles: &mut Bundles, id: InstId) {
    if code.insts[id].lanes.count() == 1 {
        return code.order.push(id);
    }
    let inst = code.insts[id];
    // Lanes that all go straight to outputs are computed there, one register at a time.
    let only_outputs = !inst.is_copy() && inst.results().all(|temp| code.sole_output(temp).is_some());
    let mut rest = inst.lanes;
    while !rest.is_empty() {
        let first = rest.lowest();
        let mut piece = Mask::lane(first);
        for lane in rest.lanes().skip(1) {
            let fits = (!only_outputs || code.sole_output(inst.result(first)) == code.sole_output(inst.result(lane)))
                && code.operands(&inst).iter().all(|operand| bundles.unite_sources(operand[first], operand[lane]))
                // Coalescing can remove each piece of a copy, and needs no bundle for that.
                && (!inst.is_copy() || bundles.pending() == 0);
            if bundles.commit_if(fits) {
                piece |= Mask::lane(lane);
            }
        }
        rest &= !piece;
        let piece = if rest.is_empty() { id } else { code.detach(id, piece) };
        append(code, bundles, piece);
    }
}

impl Code {
    /// Moves some lanes of a lanewise instruction to a new one.
    fn detach(&mut self, id: InstId, lanes: Mask) -> InstId {
        let inst = self.insts[id];
        let piece = self.insts.add(Inst { first_operand: self.pool.len() as u32, ..inst });
        self.pool.extend_from_within(inst.operand_range());
        self.keep_lanes(piece, lanes);
        self.keep_lanes(id, !lanes);
        self.insts[piece].results().for_each(|temp| self.temps[temp].def = piece);
        piece
    }

    /// Sets [`copied_to`](crate::code::TempInfo::copied_to).
    fn note_deliveries(&mut self) {
        for inst in self.order.iter().map(|&id| &self.insts[id]) {
            if !self.is_delivery(inst) {
                continue;
            }
            for lane in inst.lanes.lanes() {
                if let Some(temp) = self.copied(inst)[lane].temp() {
                    self.temps[temp].copied_to = self.temps[inst.result(lane)].variable;
                }
            }
        }
    }
}
