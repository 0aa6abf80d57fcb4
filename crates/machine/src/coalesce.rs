//! Removes copies, by giving both sides the same lanes of the same register.
//!
//! A slot is a lane of some register, and the temps that take turns in it. A web is the slots of one register: at
//! first, those of a bundle. Two webs merge if the copy's lanes can share slots, and all others fit in four.

use dxshade_base::{IndexVec, Order};
use smallvec::SmallVec;

use crate::bundles::Bundles;
use crate::code::{Code, InstId};
use crate::live::Lifetime;
use crate::{FixedId, Inst, Op, Purpose, Source, Temp, Traits};

/// Slots and webs are named by one of their temps.
#[derive(Clone, Copy, Default)]
struct Slot {
    merged_into: Temp,
    web: Temp,
    pin: Option<u8>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Web {
    slots: [Temp; 4],
    count: u8,
    /// How many lanes of operands read it.
    reads: u32,
    /// Whether some instruction needs it to be a temporary register.
    is_temporary: bool,
    /// The output register that it is.
    pub(crate) home: Option<FixedId>,
}

impl Web {
    pub(crate) fn slots(&self) -> &[Temp] {
        &self.slots[..self.count.into()]
    }

    fn push(&mut self, slot: Temp) {
        self.slots[usize::from(self.count)] = slot;
        self.count += 1;
    }
}

#[derive(Clone, Default)]
pub(crate) struct Webs {
    slots: IndexVec<Temp, Slot>,
    webs: IndexVec<Temp, Web>,
    copies: Vec<InstId>,
    /// The copies to outputs, each with the webs that it joins.
    outputs: Vec<([Temp; 2], InstId)>,
}

impl Webs {
    #[inline]
    pub(crate) fn slot_of(&mut self, mut temp: Temp) -> Temp {
        while self.slots[temp].merged_into != temp {
            let next = self.slots[self.slots[temp].merged_into].merged_into;
            self.slots[temp].merged_into = next;
            temp = next;
        }
        temp
    }

    /// The temp that names the web of a slot.
    pub(crate) fn name(&self, slot: Temp) -> Temp {
        self.slots[slot].web
    }

    pub(crate) fn web(&self, slot: Temp) -> &Web {
        &self.webs[self.slots[slot].web]
    }

    pub(crate) fn pin(&self, slot: Temp) -> Option<u8> {
        self.slots[slot].pin
    }

    pub(crate) fn coalesce(&mut self, code: &Code, bundles: &Bundles, lifetimes: &mut IndexVec<Temp, Lifetime>) {
        self.start(code, bundles, lifetimes);
        let mut copies = std::mem::take(&mut self.copies);
        copies.clear();
        copies.extend(code.order.iter().filter(|&&id| is_removable(code, &code.insts[id])));
        let is_for = |id: InstId, purpose| code.insts[id].op() == Op::Copy(purpose);
        // A copy that stays costs most inside a loop.
        for is_before_loop in [false, true] {
            for &id in copies
                .iter()
                .filter(|&&id| !is_for(id, Purpose::Output) && is_for(id, Purpose::Enter) == is_before_loop)
            {
                self.remove_copies(code, &[id], lifetimes);
            }
        }
        // Nothing may read a web that has become an output, so these come last, and all from one web go together.
        let mut outputs = std::mem::take(&mut self.outputs);
        outputs.clear();
        for &id in copies.iter().filter(|&&id| is_for(id, Purpose::Output)) {
            let slots = self.slots_of(code, &code.insts[id], code.insts[id].lanes.lowest());
            outputs.push((slots.map(|slot| self.slots[slot].web), id));
        }
        outputs.order();
        for alike in outputs.chunk_by(|one, other| one.0 == other.0) {
            copies.clear();
            copies.extend(alike.iter().map(|copy| copy.1));
            self.remove_copies(code, &copies, lifetimes);
        }
        (self.outputs, self.copies) = (outputs, copies);
    }

    /// Where one lane of a copy goes, and where it comes from.
    fn slots_of(&mut self, code: &Code, copy: &Inst, lane: u8) -> [Temp; 2] {
        [copy.result(lane), Temp(code.operands(copy)[0][lane].id)].map(|temp| self.slot_of(temp))
    }

    fn start(&mut self, code: &Code, bundles: &Bundles, lifetimes: &IndexVec<Temp, Lifetime>) {
        self.slots.clear();
        self.webs.reset(code.temps.len(), Web::default());
        for (temp, info) in code.temps.enumerate() {
            // The four lanes of an output are consecutive temps.
            let web = match (info.home, info.pin) {
                (Some(_), Some(lane)) => Temp(temp.0 - u32::from(lane)),
                _ => bundles.root(temp),
            };
            self.slots.push(Slot { merged_into: info.variable, web, pin: info.pin });
            if !lifetimes[temp].0.is_empty() {
                let web = &mut self.webs[web];
                web.push(temp);
                web.home = info.home;
                web.reads += if info.home.is_some() { 0 } else { info.uses };
                let is_pinned = code.insts[info.def].is(Traits::PINNED);
                web.is_temporary |= info.home.is_none() && is_pinned && !code.rules.pins_like_outputs;
            }
        }
    }

    /// Removes all of these copies between two webs, or none.
    fn remove_copies(&mut self, code: &Code, copies: &[InstId], lifetimes: &mut IndexVec<Temp, Lifetime>) {
        let mut pairs = SmallVec::<[_; 4]>::new();
        for copy in copies.iter().map(|&id| &code.insts[id]) {
            pairs.extend(copy.lanes.lanes().map(|lane| self.slots_of(code, copy, lane)));
        }
        let [host_id, guest_id] = pairs[0].map(|slot| self.slots[slot].web);
        let host = self.webs[host_id];
        let guest = if host_id == guest_id { Web::default() } else { self.webs[guest_id] };
        let reads = (host.reads + guest.reads).saturating_sub(pairs.len() as u32);
        let is_temporary = host.is_temporary || guest.is_temporary;
        if guest.home.is_some() || host.home.is_some() && (reads != 0 || is_temporary) {
            return;
        }

        let mut slots = SmallVec::from_slice(host.slots());
        slots.extend_from_slice(guest.slots());
        let mut plan = Plan { slots, class: [0, 1, 2, 3, 4, 5, 6, 7], webs: self, lifetimes };
        if !plan.complete(&pairs) {
            return;
        }
        let (slots, class) = (plan.slots, plan.class);
        let mut merged = Web { reads, is_temporary, home: host.home, ..Web::default() };
        for (index, &slot) in slots.iter().enumerate() {
            let leader = slots[usize::from(class[index])];
            if leader == slot {
                merged.push(slot);
                self.slots[slot].web = host_id;
            } else {
                self.slots[slot].merged_into = leader;
                self.slots[leader].pin = self.slots[leader].pin.or(self.slots[slot].pin);
                let lifetime = std::mem::take(&mut lifetimes[slot]);
                lifetimes[leader].absorb(lifetime);
            }
        }
        self.webs[host_id] = merged;
    }
}

#[inline]
fn is_removable(code: &Code, inst: &Inst) -> bool {
    let is_plain_temp = |source: Source| source.temp().is_some() && source.modifiers.is_empty();
    matches!(inst.op(), Op::Copy(_)) && is_plain_temp(code.operands(inst)[0].first())
}

/// A way to fit the slots of two webs in one.
struct Plan<'a> {
    slots: SmallVec<[Temp; 8]>,
    /// For each slot, the first of those with which it is to share a lane.
    class: [u8; 8],
    webs: &'a Webs,
    lifetimes: &'a IndexVec<Temp, Lifetime>,
}

impl Plan<'_> {
    fn complete(&mut self, pairs: &[[Temp; 2]]) -> bool {
        let count = self.slots.len();
        for pair in pairs {
            let [one, other] = pair.map(|slot| self.slots.iter().position(|&it| it == slot).unwrap_or(0));
            if !self.overlay(one, other) {
                return false;
            }
        }
        for one in 0..count {
            let Some(pin) = self.webs.pin(self.slots[one]) else { continue };
            for other in one + 1..count {
                if self.webs.pin(self.slots[other]) == Some(pin) && !self.overlay(one, other) {
                    return false;
                }
            }
        }
        let fits = |plan: &Self| (0..count).filter(|&index| usize::from(plan.class[index]) == index).count() <= 4;
        fits(self) || (0..count).any(|one| (one + 1..count).any(|other| self.overlay(one, other) && fits(self)))
    }

    /// Lets two slots, and those that they already share with, share a lane if they can.
    fn overlay(&mut self, one: usize, other: usize) -> bool {
        let low = self.class[one].min(self.class[other]);
        let high = self.class[one].max(self.class[other]);
        if low == high {
            return true;
        }
        let clash = |a: Temp, b: Temp| {
            self.webs.pin(a).zip(self.webs.pin(b)).is_some_and(|(a, b)| a != b)
                || self.lifetimes[a].conflicts(&self.lifetimes[b])
        };
        // The first of a class is its name.
        let (count, classes) = (self.slots.len(), &self.class);
        let members = |class: u8| (usize::from(class)..count).filter(move |&index| classes[index] == class);
        if members(low).any(|a| members(high).any(|b| clash(self.slots[a], self.slots[b]))) {
            return false;
        }
        self.class = self.class.map(|class| if class == high { low } else { class });
        true
    }
}
