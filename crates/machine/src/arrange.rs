//! Chooses lanes for a format that has only a few swizzles, so that few instructions are written in pieces.
//!
//! What a vector's lanes should be depends on where its readers must write, so a first pass goes backwards from the
//! lanes that are pinned and notes a wish for each web. Allocation then goes forwards, and asks what each way to
//! arrange a web would cost, given the lanes and the wishes of its neighbours.

use dxshade_base::{IndexVec, Mask, Swizzle};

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
        self.slots.clear();
        self.slots.extend(code.temps.indices().map(|temp| webs.slot_of(temp)));
        self.lanes.clear();
        self.lanes.extend(code.temps.indices().map(|slot| webs.pin(slot)));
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
        let respects_pins = |lanes: &[u8; 4]| {
            slots.iter().zip(lanes).all(|(&slot, &lane)| webs.pin(slot).is_none_or(|pin| pin == lane))
        };
        // Orders that differ only past the last slot are one choice.
        let orders = ORDERS.into_iter().filter(|lanes| lanes[slots.len()..].is_sorted() && respects_pins(lanes));
        let mut choices = std::mem::take(&mut self.choices);
        choices.clear();
        choices.extend(orders.map(|lanes| (0, lanes)));
        if choices.len() > 1 {
            for &(_, id) in &self.touches[touches] {
                let touch = self.touch(code, &code.insts[id], slots);
                choices.iter_mut().for_each(|(cost, lanes)| *cost += touch.cost(*lanes, swizzles));
            }
        }
        // There are few, and most are in order.
        for sorted in 1..choices.len() {
            let place =
                choices[..sorted].iter().rposition(|choice| choice.0 <= choices[sorted].0).map_or(0, |last| last + 1);
            choices[place..=sorted].rotate_right(1);
        }
        self.choices = choices;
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

    /// What an instruction has to do with the lanes of `slots`.
    fn touch(&self, code: &Code, inst: &Inst, slots: &[Temp]) -> Touch {
        let operands = code.operands(inst);
        let mut touch = Touch {
            terms: if inst.op() == Op::Dot { operands[0].mask().count() } else { 0 },
            results: inst.results.map(|temp| self.spot(temp.into(), slots)),
            operands: [[UNKNOWN; 4]; 4],
            count: operands.len(),
        };
        for (spots, operand) in touch.operands.iter_mut().zip(operands) {
            *spots = operand.0.map(|source| self.spot(source, slots));
        }
        touch
    }
}

/// A lane's number, or from [`FIRST_SLOT`] on a slot of the web that is being weighed.
type Spot = u8;
const FIRST_SLOT: Spot = 4;
const UNKNOWN: Spot = 8;

/// Where an instruction writes and reads.
struct Touch {
    /// Of a dot product; else 0.
    terms: u8,
    results: [Spot; 4],
    operands: [[Spot; 4]; 4],
    count: usize,
}

impl Touch {
    /// If the slots have these lanes.
    fn cost(&self, [a, b, c, d]: [u8; 4], swizzles: Swizzles) -> u32 {
        let lanes = [0, 1, 2, 3, a, b, c, d];
        let lane = |spot: Spot| lanes.get(usize::from(spot)).copied();
        let (mut readings, mut mask) = ([Reading::NONE; 4], Mask::NONE);
        for index in 0..4 {
            let position = if self.terms > 0 { Some(index as u8) } else { lane(self.results[index]) };
            let Some(position) = position else { continue };
            mask |= Mask::lane(position);
            for (reading, spots) in readings.iter_mut().zip(&self.operands[..self.count]) {
                if let Some(lane) = lane(spots[index]) {
                    reading.set(position, lane);
                }
            }
        }
        if self.terms > 0 {
            return INSTRUCTION * swizzles.order_terms([readings[0], readings[1]], self.terms).1 as u32;
        }
        let readings = &readings[..self.count];
        match readings.iter().filter(|reading| !reading.fits(Swizzle::IDENTITY)).count() as u32 {
            0 => 0,
            moved => moved + INSTRUCTION * (swizzles.pieces(mask, readings).count() as u32 - 1),
        }
    }
}
