//! Re-vectorises: lanewise instructions that do the same to lanes of the same registers become one.
//!
//! Each instruction looks back for a partner in its own part, past any whole regions, and joins it there. What it
//! depends on in between moves up with it:
//!
//! ```text
//! t1 = mul a.x, t0           t2 = rsq b.x
//! t2 = rsq b.x               t1, t3 = mul a.xy, (t0, t2)
//! t3 = mul a.y, t2
//! ```
//!
//! The results of the two then share a register, which lets their readers pair up in turn. Every temp that must share a
//! register makes allocation harder, so of the possible partners the one that unites the fewest bundles wins.

use dxshade_base::{IndexVec, Mask};

use crate::bundles::Bundles;
use crate::code::{Code, InstId};
use crate::{Inst, Lanes, Op, Source, Temp, Traits};

/// How far back an instruction looks. Farther finds little more, and keeps values in registers for longer.
const WINDOW: usize = 64;
/// How many partners it weighs.
const CANDIDATES: usize = 8;

/// What is known of an instruction that is in the new order.
#[derive(Clone, Copy, Default)]
struct Links {
    position: u32,
    /// The latest instruction that was found to depend on this one.
    needed_by: Option<InstId>,
    /// The instruction before it that has the same opcode, and had a free lane.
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
    /// How many unions of bundles it takes.
    unions: usize,
}

/// How far back the dependencies of one instruction have been traced. Candidates are met nearest first, so the trace
/// for each goes on from that for the last.
struct Trace {
    position: usize,
    /// Whether something that would move must stay on its side of any write.
    must_not_pass_writes: bool,
}

impl Packer {
    pub(crate) fn pack(&mut self, code: &mut Code, bundles: &mut Bundles) {
        self.links.reset(code.insts.len(), Links::default());
        let mut latest_by_op = [None; Op::TABLE_SIZE];
        code.rebuild(|code, id| {
            let inst = &code.insts[id];
            if inst.is(Traits::LANEWISE) && !inst.is(Traits::UNPACKED | Traits::WRITES) && inst.lanes != Mask::ALL {
                let latest = &mut latest_by_op[inst.op().table_index()];
                self.links[id].earlier = *latest;
                if let Some(partner) = self.find_partner(code, bundles, id) {
                    merge(code, bundles, id, partner);
                    return self.hoist_dependencies(code, id, partner.position);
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

    /// The partner that takes the fewest unions, and of those the nearest.
    fn find_partner(&mut self, code: &Code, bundles: &mut Bundles, id: InstId) -> Option<Partner> {
        let inst = &code.insts[id];
        // An output is written in place only from the block that hands it over.
        let first_block = if code.sole_output(inst.first_result()).is_some() { inst.block } else { 0 };
        let swaps: &[bool] = if inst.is(Traits::COMMUTES) { &[false, true] } else { &[false] };
        let mut trace = Trace { position: code.order.len(), must_not_pass_writes: inst.is(Traits::READS) };
        let mut best = None::<Partner>;
        let mut weighed = 0;
        let mut next = self.links[id].earlier;
        while let Some(candidate) = next.filter(|_| weighed < CANDIDATES) {
            let other = &code.insts[candidate];
            let position = self.links[candidate].position as usize;
            next = self.links[candidate].earlier;
            if position + WINDOW < code.order.len() || other.block < first_block {
                break;
            }
            let has_room = other.lanes.count() + inst.lanes.count() <= 4;
            if !has_room || (other.operation, other.part) != (inst.operation, inst.part) {
                continue;
            }
            weighed += 1;
            for &swapped in swaps {
                let fits = unite(code, bundles, inst, other, swapped);
                let unions = bundles.pending();
                bundles.roll_back();
                if !fits || best.is_some_and(|best| best.unions <= unions) {
                    continue;
                }
                if !self.trace_dependencies(code, id, &mut trace, position) {
                    return best;
                }
                if self.links[candidate].needed_by != Some(id) {
                    best = Some(Partner { position, swapped, unions });
                }
            }
            // The results alone take one union, as a rule.
            if best.is_some_and(|best| best.unions <= 1) {
                break;
            }
        }
        best
    }

    /// Marks what an instruction depends on, back to the one at `partner`. Returns whether the instruction can move up
    /// there, with all that it needs of what lies between.
    fn trace_dependencies(&mut self, code: &Code, id: InstId, trace: &mut Trace, partner: usize) -> bool {
        if trace.position == code.order.len() {
            self.mark_operands(code, &code.insts[id], id);
        }
        while trace.position > partner + 1 {
            trace.position -= 1;
            let between = code.order[trace.position];
            let inst = &code.insts[between];
            if inst.is(Traits::WRITES) && trace.must_not_pass_writes {
                return false;
            }
            if self.links[between].needed_by != Some(id) {
                continue;
            }
            let is_immovable = inst.is(Traits::WRITES) || inst.part != code.insts[id].part || inst.op() == Op::Phi;
            if is_immovable {
                return false;
            }
            // A resource may be valid only past a test, as memory is only past a write. Tests count as writes.
            let is_arithmetic = inst.is(Traits::LANEWISE) || inst.op() == Op::Dot;
            trace.must_not_pass_writes |= inst.is(Traits::READS) || !is_arithmetic;
            self.mark_operands(code, inst, id);
        }
        true
    }

    fn mark_operands(&mut self, code: &Code, inst: &Inst, needed_by: InstId) {
        code.for_each_read(inst, |temp| self.links[code.temps[temp].def].needed_by = Some(needed_by));
    }

    /// Moves what an instruction depends on to just before `position`, and keeps all else in its order.
    fn hoist_dependencies(&mut self, code: &mut Code, id: InstId, position: usize) {
        let block = code.at(position).block;
        let mut moved = std::mem::take(&mut self.moved);
        moved.extend(code.order.drain(position..));
        moved.retain(|&between| {
            let is_needed = self.links[between].needed_by == Some(id);
            if is_needed {
                code.insts[between].block = block;
                self.append(code, between);
            }
            !is_needed
        });
        moved.drain(..).for_each(|between| self.append(code, between));
        self.moved = moved;
    }
}

/// Gives the lanes of an instruction to the free lanes of its partner.
fn merge(code: &mut Code, bundles: &mut Bundles, id: InstId, Partner { position, swapped, .. }: Partner) {
    let host = code.order[position];
    let (inst, other) = (code.insts[id], code.insts[host]);
    unite(code, bundles, &inst, &other, swapped);
    bundles.commit();
    for (from, to) in inst.lanes.lanes().zip((!other.lanes).lanes()) {
        for (index, target) in other.operand_range().enumerate() {
            code.pool[target][to] = code.operands(&inst)[operand_index(index, swapped)][from];
        }
        code.add_lane(host, to, inst.result(from), inst.second.has(from));
    }
}

fn operand_index(index: usize, swapped: bool) -> usize {
    if swapped && index < 2 { 1 - index } else { index }
}

/// Unites the bundles that two instructions must share in order to be one. Returns whether they can be.
fn unite(code: &Code, bundles: &mut Bundles, inst: &Inst, other: &Inst, swapped: bool) -> bool {
    // Each operand is one register already, so one lane stands for it.
    let (lane, other_lane) = (inst.lanes.lowest(), other.lanes.lowest());
    let (result, other_result) = (inst.first_result(), other.first_result());
    let (operands, others) = (code.operands(inst), code.operands(other));
    let mut pairs = (0..others.len()).map(|index| (&others[index], &operands[operand_index(index, swapped)]));
    // Most candidates fail these tests, which unite nothing.
    let is_possible = pairs.clone().all(|(theirs, ours)| theirs[other_lane].goes_with(ours[lane]))
        && (bundles.size(result) + bundles.size(other_result) <= 4 || bundles.are_one(result, other_result));
    is_possible
        && pairs.clone().all(|(theirs, ours)| bundles.unite_sources(theirs[other_lane], ours[lane]))
        && (code.rules.swizzles.is_none() || pairs.all(|(theirs, ours)| could_swizzle(theirs, ours)))
        && keeps_deliveries(code, bundles, inst, other)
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

/// Whether results that could be computed straight into an output or a phi still can be. If not, packing would save
/// one instruction and cost a copy.
fn keeps_deliveries(code: &Code, bundles: &mut Bundles, inst: &Inst, other: &Inst) -> bool {
    // `None` is the least, so this is an output only if every result has one.
    let output = |inst: &Inst| inst.results().map(|temp| code.sole_output(temp)).min().flatten();
    let is_phi = |variable: &Temp| variable.is_some() && code.temps[*variable].output.is_none();
    let phi = |inst: &Inst| inst.results().map(|temp| code.temps[temp].copied_to).find(is_phi);
    output(inst) == output(other)
        && match (phi(inst), phi(other)) {
            (None, None) => true,
            (Some(phi), None) => bundles.size(phi) + other.lanes.count() <= 4,
            (None, Some(phi)) => bundles.size(phi) + inst.lanes.count() <= 4,
            (Some(phi), Some(other)) => bundles.unite(phi, other),
        }
}
