//! Chooses lanes for a format that has only a few swizzles, so that few instructions are written in pieces.
//!
//! ps_2_0 has `.yzxw` but not `.yxzw`. So `add r0.xy, r1.yx, c0` takes two instructions, and would take one if the two
//! slots of `r1` changed places.
//!
//! What a vector's lanes should be depends on where its readers must write. So [`Arranger::plan`] first goes backwards
//! from the lanes that are pinned, and notes a wish for each web. Allocation then goes forwards, and has each web
//! [weighed](Arranger::weigh) again, given the lanes of its earlier neighbours and the wishes of its later ones.
//! Weighing tries all arrangements, of which there are at most 24.

use dxshade_base::{IndexVec, Mask, Swizzle};

use crate::coalesce::Webs;
use crate::code::{Code, InstId};
use crate::swizzles::{ORDERS, Reading, Swizzles};
use crate::{File, Inst, Op, Source, Temp, Traits};

/// What one more instruction costs. A swizzle costs 1, since it leaves less choice to the neighbours.
const INSTRUCTION: u32 = 16;

/// A lane for each slot of a web.
#[derive(Clone, Copy)]
pub(crate) struct Arrangement {
    pub(crate) lanes: [u8; 4],
    cost: u32,
}

impl Arrangement {
    /// How many instructions it adds.
    #[inline]
    pub(crate) fn instructions(&self) -> u32 {
        self.cost / INSTRUCTION
    }
}

#[derive(Clone, Default)]
pub(crate) struct Arranger {
    /// The slot of each temp.
    slots: IndexVec<Temp, Temp>,
    /// By slot, the lane that it has or wishes for.
    lanes: IndexVec<Temp, Option<u8>>,
    /// The name of each web with each vector instruction that reads or writes it, sorted.
    users: Vec<(Temp, InstId)>,
}

impl Arranger {
    /// Notes the wishes. `arrangements` is only a buffer.
    pub(crate) fn plan(
        &mut self,
        code: &Code,
        webs: &mut Webs,
        swizzles: Swizzles,
        arrangements: &mut Vec<Arrangement>,
    ) {
        self.slots.clear();
        self.slots.extend(code.temps.indices().map(|temp| webs.slot_of(temp)));
        self.lanes.clear();
        self.lanes.extend(code.temps.indices().map(|slot| webs.pin(slot)));
        self.find_users(code, webs);
        for result in code.in_order().rev().filter_map(|inst| inst.results().next()) {
            let slot = self.slots[result];
            if self.lanes[slot].is_none() && webs.web(slot).slots().len() > 1 {
                self.weigh(code, webs, slot, swizzles, arrangements);
                if let [best, .., worst] = arrangements[..]
                    && best.cost < worst.cost
                {
                    self.settle(webs.web(slot).slots(), best.lanes);
                }
            }
        }
    }

    /// A scalar instruction can read any lane, so only those with several have a say.
    fn find_users(&mut self, code: &Code, webs: &Webs) {
        self.users.clear();
        for (id, inst) in code.order.iter().map(|&id| (id, &code.insts[id])) {
            if inst.op() == Op::Dot || inst.is(Traits::LANEWISE) && inst.results().count() > 1 {
                let read = code.operands(inst).iter().filter_map(|operand| operand.first().temp());
                let temps = read.chain(inst.results().take(1));
                self.users.extend(temps.map(|temp| (webs.name(self.slots[temp]), id)));
            }
        }
        self.users.sort_unstable();
        self.users.dedup();
    }

    /// Lists the ways to arrange the web of a slot, the cheapest first, and withdraws its wish.
    pub(crate) fn weigh(
        &mut self,
        code: &Code,
        webs: &Webs,
        slot: Temp,
        swizzles: Swizzles,
        arrangements: &mut Vec<Arrangement>,
    ) {
        let (name, slots) = (webs.name(slot), webs.web(slot).slots());
        let respects_pins = |lanes: &[u8; 4]| {
            slots.iter().zip(lanes).all(|(&slot, &lane)| webs.pin(slot).is_none_or(|pin| pin == lane))
        };
        // Orders that differ only past the last slot are one arrangement.
        let orders = ORDERS.into_iter().filter(|lanes| lanes[slots.len()..].is_sorted() && respects_pins(lanes));
        arrangements.clear();
        arrangements.extend(orders.map(|lanes| Arrangement { lanes, cost: 0 }));
        if arrangements.len() > 1 {
            let first = self.users.partition_point(|&(web, _)| web < name);
            for &(_, id) in self.users[first..].iter().take_while(|&&(web, _)| web == name) {
                let pattern = self.pattern(code, &code.insts[id], slots);
                arrangements.iter_mut().for_each(|it| it.cost += pattern.cost(it.lanes, swizzles));
            }
        }
        insertion_sort(arrangements);
        slots.iter().for_each(|&slot| self.lanes[slot] = webs.pin(slot));
    }

    pub(crate) fn settle(&mut self, slots: &[Temp], lanes: [u8; 4]) {
        slots.iter().zip(lanes).for_each(|(&slot, lane)| self.lanes[slot] = Some(lane));
    }

    fn spot(&self, source: Source, slots: &[Temp]) -> Spot {
        match source.file {
            File::Temp => {
                let slot = self.slots[Temp(source.id)];
                let own = slots.iter().position(|&own| own == slot).map(|index| FIRST_SLOT + index as u8);
                own.or(self.lanes[slot]).unwrap_or(UNKNOWN)
            }
            File::Fixed => source.lane,
            File::None | File::Immediate => UNKNOWN,
        }
    }

    /// `slots` are those of the web that is being weighed.
    fn pattern(&self, code: &Code, inst: &Inst, slots: &[Temp]) -> Pattern {
        let operands = code.operands(inst);
        let mut pattern = Pattern {
            terms: if inst.op() == Op::Dot { operands[0].mask().count() } else { 0 },
            results: inst.results.map(|temp| self.spot(temp.into(), slots)),
            operands: [[UNKNOWN; 4]; 4],
            operand_count: operands.len(),
        };
        for (spots, operand) in pattern.operands.iter_mut().zip(operands) {
            *spots = operand.0.map(|source| self.spot(source, slots));
        }
        pattern
    }
}

/// By cost. There are few, and most are in order.
fn insertion_sort(arrangements: &mut [Arrangement]) {
    for next in 1..arrangements.len() {
        let cost = arrangements[next].cost;
        let place = arrangements[..next].iter().rposition(|it| it.cost <= cost).map_or(0, |last| last + 1);
        arrangements[place..=next].rotate_right(1);
    }
}

/// Where one scalar is: in a known lane, from 0 to 3; in a slot of the web that is being weighed, from [`FIRST_SLOT`]
/// on; or [`UNKNOWN`], which costs nothing. It is a number, so that an arrangement resolves it by one look-up.
type Spot = u8;
const FIRST_SLOT: Spot = 4;
const UNKNOWN: Spot = 8;

/// Where an instruction writes and reads, with the lanes of one web left open.
struct Pattern {
    /// How many a dot product has; 0 for a lanewise instruction.
    terms: u8,
    results: [Spot; 4],
    operands: [[Spot; 4]; 4],
    operand_count: usize,
}

impl Pattern {
    /// What the instruction costs if the slots have these lanes.
    fn cost(&self, [a, b, c, d]: [u8; 4], swizzles: Swizzles) -> u32 {
        let lanes = [0, 1, 2, 3, a, b, c, d];
        let lane = |spot: Spot| lanes.get(usize::from(spot)).copied();
        let (mut readings, mut mask) = ([Reading::NONE; 4], Mask::NONE);
        for index in 0..4 {
            let position = if self.terms > 0 { Some(index as u8) } else { lane(self.results[index]) };
            let Some(position) = position else { continue };
            mask |= Mask::lane(position);
            for (reading, spots) in readings.iter_mut().zip(&self.operands[..self.operand_count]) {
                if let Some(lane) = lane(spots[index]) {
                    reading.set(position, lane);
                }
            }
        }
        if self.terms > 0 {
            let (_, lacking) = swizzles.order_terms([readings[0], readings[1]], self.terms);
            return INSTRUCTION * lacking as u32;
        }
        let readings = &readings[..self.operand_count];
        match readings.iter().filter(|reading| !reading.fits(Swizzle::IDENTITY)).count() as u32 {
            0 => 0,
            swizzled => swizzled + INSTRUCTION * (swizzles.pieces(mask, readings).count() as u32 - 1),
        }
    }
}
