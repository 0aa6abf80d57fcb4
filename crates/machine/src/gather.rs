//! Makes every operand one register.
//!
//! Temps that are read together are bundled where they fit, which costs nothing. Otherwise a lanewise instruction is
//! split, which never costs more than the copies would; any other gets copies of the lanes that are elsewhere.

use dxshade_base::Mask;

use crate::bundles::Bundles;
use crate::code::{Code, InstId, Site};
use crate::{File, FixedId, Inst, Lanes, Modifiers, Op, Operation, Purpose, Source, Temp, Traits};

/// How many of the latest copies a later operand may use again.
const REMEMBERED_COPIES: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct Gatherer {
    /// The copies that were made for operands in this block.
    copies: Vec<(Source, Temp)>,
    block: u32,
}

impl Gatherer {
    pub(crate) fn gather(&mut self, code: &mut Code, bundles: &mut Bundles) {
        code.note_destinies();
        self.copies.clear();
        bundles.clear();
        bundles.grow(code);
        code.rebuild(|code, id| {
            let inst = code.insts[id];
            if inst.block != std::mem::replace(&mut self.block, inst.block) {
                self.copies.clear();
            }
            if inst.op() == Op::Keep {
                code.order.push(id);
            } else if inst.is(Traits::LANEWISE) {
                split(code, bundles, id);
            } else {
                for index in inst.operand_range() {
                    if !is_one_register(code.pool[index], bundles) {
                        code.pool[index] = self.copy_together(code, bundles, code.pool[index], id);
                    }
                }
                append(code, bundles, id);
            }
        });
    }

    /// Copies as few lanes as it can into the bundle that has the others.
    fn copy_together(&mut self, code: &mut Code, bundles: &mut Bundles, operand: Lanes, reader: InstId) -> Lanes {
        let modifiers = operand.first().modifiers;
        let is_uniform = operand.sources().all(|source| source.modifiers == modifiers);
        let (wanted, modifiers) =
            if is_uniform { (operand.map(Source::unmodified), modifiers) } else { (operand, Modifiers::empty()) };

        let hosts = wanted.sources().flat_map(|source| self.holders(source));
        let trials = hosts.filter_map(|host| {
            let found = self.find_in(bundles, host, wanted);
            bundles.roll_back();
            Some((found?.mask().count(), host))
        });
        let host = trials.max_by_key(|trial| trial.0).map(|trial| trial.1);
        let mut gathered = host.and_then(|host| self.find_in(bundles, host, wanted)).unwrap_or_default();
        bundles.commit();

        let missing = wanted.only(distinct(wanted) & !gathered.mask());
        let Inst { block, part, place, .. } = code.insts[reader];
        let copy = code.add(Operation::copy(Purpose::Operand), missing.mask(), &[missing], Site { block, part, place });
        bundles.grow(code);
        let copies = code.insts[copy];
        for lane in copies.lanes.lanes() {
            bundles.unite(host.unwrap_or(copies.result(copies.lanes.lowest())), copies.result(lane));
            self.copies.push((missing[lane], copies.result(lane)));
            code.temps[copies.result(lane)].uses = 1;
            for same in wanted.mask().lanes().filter(|&other| wanted[other] == missing[lane]) {
                gathered[same] = copies.result(lane).into();
            }
        }
        bundles.commit();
        split(code, bundles, copy);
        gathered.map(|source| Source { modifiers, ..source })
    }

    /// The temps that hold a source: itself, and its recent copies.
    fn holders(&self, source: Source) -> impl Iterator<Item = Temp> {
        let copies = self.copies.iter().rev().take(REMEMBERED_COPIES).filter(move |copy| copy.0 == source);
        source.temp().filter(|_| source.modifiers.is_empty()).into_iter().chain(copies.map(|copy| copy.1))
    }

    /// The lanes that are in the bundle of `host` or can join it, if that leaves room for copies of the rest.
    fn find_in(&self, bundles: &mut Bundles, host: Temp, wanted: Lanes) -> Option<Lanes> {
        let mut found = wanted.map(|source| {
            self.holders(source).find(|&temp| bundles.root(temp) == bundles.root(host)).unwrap_or_default().into()
        });
        for lane in (wanted.mask() & !found.mask()).lanes() {
            let Some(temp) = wanted[lane].temp().filter(|_| wanted[lane].modifiers.is_empty()) else { continue };
            let is_brought = |other: u8| wanted[other].temp().is_some_and(|it| bundles.root(it) == bundles.root(temp));
            let copies = (distinct(wanted) & !found.mask()).lanes().filter(|&other| !is_brought(other)).count() as u8;
            let is_there = bundles.root(temp) == bundles.root(host);
            if is_there || bundles.size(host) + bundles.size(temp) + copies <= 4 && bundles.unite(host, temp) {
                found[lane] = temp.into();
            }
        }
        (bundles.size(host) + (distinct(wanted) & !found.mask()).count() <= 4).then_some(found)
    }
}

/// The lanes that no earlier lane equals.
fn distinct(lanes: Lanes) -> Mask {
    let firsts = lanes.mask().lanes().filter(|&lane| (0..lane).all(|earlier| lanes[earlier] != lanes[lane]));
    firsts.fold(Mask::NONE, |mask, lane| mask | Mask::lane(lane))
}

#[inline]
fn is_one_register(operand: Lanes, bundles: &mut Bundles) -> bool {
    let first = operand.first();
    let fits = operand.sources().all(|source| can_share(bundles, first, source));
    bundles.settle(fits)
}

/// Whether two lanes can be in one operand. Their bundles are then united, until that is committed or rolled back.
#[inline]
pub(crate) fn can_share(bundles: &mut Bundles, one: Source, other: Source) -> bool {
    one.goes_with(other)
        && (one.file != File::Temp || one.id == other.id || bundles.unite(Temp(one.id), Temp(other.id)))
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

/// Appends a lanewise instruction in as few pieces as its operands allow.
fn split(code: &mut Code, bundles: &mut Bundles, id: InstId) {
    if code.insts[id].lanes.count() == 1 {
        return code.order.push(id);
    }
    let inst = code.insts[id];
    let is_copy = matches!(inst.op(), Op::Copy(_));
    // Lanes that all go straight to outputs are computed there, one register at a time.
    let only_outputs = !is_copy && inst.results().all(|temp| code.sole_output(temp).is_some());
    let mut rest = inst.lanes;
    while !rest.is_empty() {
        let seed = rest.lowest();
        let mut piece = Mask::lane(seed);
        for lane in rest.lanes().skip(1) {
            let fits = (!only_outputs || code.sole_output(inst.result(seed)) == code.sole_output(inst.result(lane)))
                && code.operands(&inst).iter().all(|operand| can_share(bundles, operand[seed], operand[lane]))
                // Coalescing can remove each piece of a copy, and needs no bundle for that.
                && (!is_copy || bundles.pending() == 0);
            if bundles.settle(fits) {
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

    fn note_destinies(&mut self) {
        for inst in self.order.iter().map(|&id| &self.insts[id]) {
            if self.delivers(inst) {
                for lane in inst.lanes.lanes() {
                    if let Some(temp) = self.pool[inst.first_operand as usize][lane].temp() {
                        self.temps[temp].destiny = self.temps[inst.result(lane)].variable;
                    }
                }
            }
        }
    }

    /// The output register that is all that a temp is computed for.
    #[inline]
    pub(crate) fn sole_output(&self, temp: Temp) -> Option<FixedId> {
        let info = &self.temps[temp];
        self.temps[info.destiny].home.filter(|_| info.uses == 1)
    }
}
