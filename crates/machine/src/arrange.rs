//! Chooses lanes for a format that has only a few swizzles, so that few instructions are written in pieces.
//!
//! What a vector's lanes should be depends on where its readers must write, so a first pass goes backwards from the
//! lanes that are pinned and notes a wish for each web. Allocation then goes forwards, and asks what each way to
//! arrange a web would cost, given the lanes and the wishes of its neighbours.

use dxshade_base::{IndexVec, Mask};

use crate::coalesce::Webs;
use crate::code::{Code, InstId};
use crate::swizzles::{ORDERS, Reading, Swizzles};
use crate::{File, Inst, Op, Source, Temp, Traits};

/// What one more instruction costs. A swizzle costs 1, since it leaves less choice to the neighbours.
pub(crate) const INSTRUCTION: u32 = 16;

#[derive(Clone, Default)]
pub(crate) struct Arranger {
    slots: IndexVec<Temp, Temp>,
    /// By slot, the lane that it has or should have.
    lanes: IndexVec<Temp, Option<u8>>,
    /// Each web with each instruction that reads or writes several of its lanes, in order.
    touches: Vec<(Temp, InstId)>,
    /// The lanes that the slots of one web could have, with their cost, the cheapest first.
    pub(crate) choices: Vec<(u32, [u8; 4])>,
}

impl Arranger {
    pub(crate) fn plan(&mut self, code: &Code, webs: &mut Webs, swizzles: Swizzles) {
        self.slots = code.temps.indices().map(|temp| webs.slot_of(temp)).collect();
        self.lanes = code.temps.indices().map(|slot| webs.pin(slot)).collect();
        self.touches.clear();
        for (id, inst) in code.order.iter().map(|&id| (id, &code.insts[id])) {
            if inst.op() == Op::Dot || inst.is(Traits::LANEWISE) && inst.results().count() > 1 {
                let read = code.operands(inst).iter().filter_map(|operand| operand.first().temp());
                let temps = read.chain(inst.results().take(1));
                self.touches.extend(temps.map(|temp| (webs.name(self.slots[temp]), id)));
            }
        }
        self.touches.sort_unstable();
        self.touches.dedup();
        for result in code.order.iter().rev().filter_map(|&id| code.insts[id].results().next()) {
            let slot = self.slots[result];
            if self.lanes[slot].is_none() && webs.web(slot).slots().len() > 1 {
                self.weigh(code, webs, slot, swizzles);
                if let [best, .., worst] = self.choices[..]
                    && best.0 < worst.0
                {
                    self.settle(webs.web(slot).slots(), best.1);
                }
            }
        }
    }

    /// Fills [`choices`](Self::choices) for the web of a slot.
    pub(crate) fn weigh(&mut self, code: &Code, webs: &Webs, slot: Temp, swizzles: Swizzles) {
        let (name, slots) = (webs.name(slot), webs.web(slot).slots());
        let touches = self.touches.partition_point(|it| it.0 < name)..self.touches.partition_point(|it| it.0 <= name);
        self.choices.clear();
        // Orders that differ only past the last slot are one choice.
        for lanes in ORDERS.into_iter().filter(|lanes| lanes[slots.len()..].is_sorted()) {
            if slots.iter().zip(lanes).all(|(&slot, lane)| webs.pin(slot).is_none_or(|pin| pin == lane)) {
                self.settle(slots, lanes);
                let costs = self.touches[touches.clone()].iter().map(|it| self.cost(code, &code.insts[it.1], swizzles));
                self.choices.push((costs.sum(), lanes));
            }
        }
        slots.iter().for_each(|&slot| self.lanes[slot] = webs.pin(slot));
        self.choices.sort_by_key(|choice| choice.0);
    }

    pub(crate) fn settle(&mut self, slots: &[Temp], lanes: [u8; 4]) {
        slots.iter().zip(lanes).for_each(|(&slot, lane)| self.lanes[slot] = Some(lane));
    }

    fn lane(&self, source: Source) -> Option<u8> {
        match source.file {
            File::Temp => self.lanes[self.slots[Temp(source.id)]],
            File::Fixed => Some(source.lane),
            File::None | File::Immediate => None,
        }
    }

    fn cost(&self, code: &Code, inst: &Inst, swizzles: Swizzles) -> u32 {
        let operands = code.operands(inst);
        if let (Op::Dot, [left, right]) = (inst.op(), operands) {
            let readings = [left, right].map(|operand| operand.0.map(|source| self.lane(source)));
            return INSTRUCTION * swizzles.order_terms(readings, left.mask().count()).1 as u32;
        }
        let (mut readings, mut mask) = ([Reading::default(); 4], Mask::NONE);
        for lane in inst.lanes.lanes() {
            let Some(position) = self.lane(inst.result(lane).into()) else { continue };
            mask |= Mask::lane(position);
            for (reading, operand) in readings.iter_mut().zip(operands) {
                reading[usize::from(position)] = self.lane(operand[lane]);
            }
        }
        let readings = &readings[..operands.len()];
        let is_moved =
            |reading: &&Reading| (0..).zip(**reading).any(|(position, lane)| lane.is_some_and(|it| it != position));
        match readings.iter().filter(is_moved).count() as u32 {
            0 => 0,
            moved => moved + INSTRUCTION * (swizzles.pieces(mask, readings).count() as u32 - 1),
        }
    }
}
