//! Re-vectorises: lanewise instructions that do the same to lanes of the same registers become one.
//!
//! Each instruction looks back for a partner, past any whole regions, and joins it there together with whatever it
//! depends on in between. The results of the two then share a register, which lets their readers pair up in turn.

use dxshade_base::{IndexVec, Mask};

use crate::bundles::Bundles;
use crate::code::{Code, InstId};
use crate::gather::can_share;
use crate::{Inst, Lanes, Op, Source, Temp, Traits};

/// How far back an instruction looks. Farther finds little more, and keeps values in registers for longer.
const WINDOW: usize = 64;
/// How many partners it weighs.
const CANDIDATES: usize = 8;

#[derive(Clone, Copy, Default)]
struct Links {
    /// The latest instruction that was found to depend on this one, plus one.
    needed_by: u32,
    position: u32,
    /// The instruction before it that has the same [number](Op::number), and had room.
    earlier: Option<InstId>,
}

#[derive(Clone, Default)]
pub(crate) struct Packer {
    links: IndexVec<InstId, Links>,
    moved: Vec<InstId>,
}

#[derive(Clone, Copy)]
struct Partner {
    position: usize,
    /// The first two operands match crosswise.
    swapped: bool,
}

impl Packer {
    pub(crate) fn pack(&mut self, code: &mut Code, bundles: &mut Bundles) {
        self.links.reset(code.insts.len(), Links::default());
        let mut latest = [None; Op::NUMBERS];
        code.rebuild(|code, id| {
            let inst = &code.insts[id];
            if inst.is(Traits::LANEWISE) && !inst.is(Traits::UNPACKED | Traits::WRITES) && inst.lanes != Mask::ALL {
                let latest = &mut latest[inst.op().number()];
                self.links[id].earlier = *latest;
                if let Some(partner) = self.find_partner(code, bundles, id) {
                    return self.join(code, bundles, id, partner);
                }
                *latest = Some(id);
            }
            self.append(code, id);
        });
    }

    #[inline]
    fn append(&mut self, code: &mut Code, id: InstId) {
        self.links[id].position = code.order.len() as u32;
        code.order.push(id);
    }

    /// The partner that binds the fewest temps to each other, and of those the nearest.
    fn find_partner(&mut self, code: &Code, bundles: &mut Bundles, id: InstId) -> Option<Partner> {
        let inst = &code.insts[id];
        // An output is written in place only from the block that hands it over.
        let first_block = if code.sole_output(inst.result(inst.lanes.lowest())).is_some() { inst.block } else { 0 };
        let mut walk = Walk { position: code.order.len(), must_not_pass_writes: inst.is(Traits::READS) };
        let mut best = None::<(usize, Partner)>;
        let mut weighed = 0;
        let mut next = self.links[id].earlier;
        while let Some(candidate) = next.filter(|_| weighed < CANDIDATES) {
            let other = &code.insts[candidate];
            let position = self.links[candidate].position as usize;
            next = self.links[candidate].earlier;
            if position + WINDOW < code.order.len() || other.block < first_block {
                break;
            }
            if other.lanes.count() + inst.lanes.count() > 4
                || (other.operation, other.part) != (inst.operation, inst.part)
            {
                continue;
            }
            weighed += 1;
            for swapped in [false, true].into_iter().take(if inst.is(Traits::COMMUTES) { 2 } else { 1 }) {
                let unions = fit(code, bundles, inst, other, swapped).then(|| bundles.pending());
                bundles.roll_back();
                let Some(unions) = unions.filter(|&unions| best.is_none_or(|best| unions < best.0)) else { continue };
                if !self.trace_dependencies(code, id, &mut walk, position) {
                    return best.map(|best| best.1);
                }
                if self.links[candidate].needed_by != id.0 + 1 {
                    best = Some((unions, Partner { position, swapped }));
                }
            }
            if best.is_some_and(|best| best.0 <= 1) {
                break;
            }
        }
        best.map(|best| best.1)
    }

    /// Marks what an instruction depends on, back to just after `end`. False if some of that cannot move there.
    fn trace_dependencies(&mut self, code: &Code, id: InstId, walk: &mut Walk, end: usize) -> bool {
        let stamp = id.0 + 1;
        if walk.position == code.order.len() {
            self.mark_operands(code, &code.insts[id], stamp);
        }
        while walk.position > end + 1 {
            walk.position -= 1;
            let between = code.order[walk.position];
            let inst = &code.insts[between];
            let is_needed = self.links[between].needed_by == stamp;
            let is_fixed = inst.is(Traits::WRITES) || inst.part != code.insts[id].part || inst.op() == Op::Phi;
            if is_needed && is_fixed || inst.is(Traits::WRITES) && walk.must_not_pass_writes {
                return false;
            }
            if is_needed {
                // A resource may be valid only past a test, as memory is only past a write.
                walk.must_not_pass_writes |=
                    inst.is(Traits::READS) || !inst.is(Traits::LANEWISE) && inst.op() != Op::Dot;
                self.mark_operands(code, inst, stamp);
            }
        }
        true
    }

    fn mark_operands(&mut self, code: &Code, inst: &Inst, stamp: u32) {
        code.for_each_read(inst, |temp| self.links[code.temps[temp].def].needed_by = stamp);
    }

    fn join(&mut self, code: &mut Code, bundles: &mut Bundles, id: InstId, Partner { position, swapped }: Partner) {
        let host = code.order[position];
        let (inst, other) = (code.insts[id], code.insts[host]);
        fit(code, bundles, &inst, &other, swapped);
        bundles.commit();
        for (from, to) in inst.lanes.lanes().zip((!other.lanes).lanes()) {
            for (index, target) in other.operand_range().enumerate() {
                code.pool[target][to] = code.operands(&inst)[operand_index(index, swapped)][from];
            }
            code.add_lane(host, to, inst.result(from), inst.second.has(from));
        }

        let mut moved = std::mem::take(&mut self.moved);
        moved.extend(code.order.drain(position..));
        moved.retain(|&between| {
            let is_needed = self.links[between].needed_by == id.0 + 1;
            if is_needed {
                code.insts[between].block = other.block;
                self.append(code, between);
            }
            !is_needed
        });
        moved.drain(..).for_each(|between| self.append(code, between));
        self.moved = moved;
    }
}

/// How far the dependencies of one instruction have been traced.
struct Walk {
    position: usize,
    must_not_pass_writes: bool,
}

fn operand_index(index: usize, swapped: bool) -> usize {
    if swapped && index < 2 { 1 - index } else { index }
}

/// Unites the bundles that two instructions must share in order to be one.
fn fit(code: &Code, bundles: &mut Bundles, inst: &Inst, other: &Inst, swapped: bool) -> bool {
    let (lane, other_lane) = (inst.lanes.lowest(), other.lanes.lowest());
    let (operands, others) = (code.operands(inst), code.operands(other));
    let pair = |index: usize| (&others[index], &operands[operand_index(index, swapped)]);
    let mut pairs = (0..others.len()).map(pair);
    let [result, other_result] = [inst.result(lane), other.result(other_lane)];
    pairs.clone().all(|(one, other)| one[other_lane].goes_with(other[lane]))
        && (bundles.size(result) + bundles.size(other_result) <= 4
            || bundles.root(result) == bundles.root(other_result))
        && pairs.clone().all(|(one, other)| can_share(bundles, one[other_lane], other[lane]))
        && (code.rules.swizzles.is_none() || pairs.all(|(one, other)| could_swizzle(one, other)))
        && destinies_agree(code, bundles, inst, other)
        && bundles.unite(other_result, result)
}

/// Whether two operands as one read a single lane, or none twice. A format with few swizzles has no others.
fn could_swizzle(one: &Lanes, other: &Lanes) -> bool {
    let (mut all, mut count) = ([Source::NONE; 8], 0);
    for operand in [one, other] {
        for source in operand.sources() {
            all[count] = source;
            count += 1;
        }
    }
    let all = &all[..count];
    one.is_immediate()
        || all.iter().all(|&source| source == all[0])
        || (1..count).all(|index| !all[..index].contains(&all[index]))
}

/// Whether results that could be computed straight into an output or a phi still can be.
fn destinies_agree(code: &Code, bundles: &mut Bundles, inst: &Inst, other: &Inst) -> bool {
    let output = |inst: &Inst| inst.results().map(|temp| code.sole_output(temp)).min().flatten();
    let phi = |inst: &Inst| {
        let mut destinies = inst.results().map(|temp| code.temps[temp].destiny);
        destinies.find(|&destiny: &Temp| destiny.is_some() && code.temps[destiny].home.is_none())
    };
    output(inst) == output(other)
        && match (phi(inst), phi(other)) {
            (None, None) => true,
            (Some(phi), None) => bundles.size(phi) + other.lanes.count() <= 4,
            (None, Some(phi)) => bundles.size(phi) + inst.lanes.count() <= 4,
            (Some(phi), Some(other)) => bundles.unite(phi, other),
        }
}
