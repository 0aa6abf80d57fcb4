//! Removes copies, by giving both sides the same lanes of the same register.
//!
//! A *slot* is a lane that has no number yet, and the temps that take turns in it. A *web* is the slots of one
//! register. At first each temp is a slot, and each bundle a web.
//!
//! To remove a copy, the webs of its two sides merge. Each lane of the copy must then be one slot, which it can be if
//! the lifetimes do not conflict. So must slots that are pinned to the same lane. If more than four slots are still
//! left, any others that can share a lane do. A [`Merger`] works this out before anything is changed.
//!
//! The copy itself stays in the code, until `finish` sees that it goes nowhere.

use dxshade_base::{IndexVec, Order};
use smallvec::SmallVec;

use crate::bundles::Bundles;
use crate::code::{Code, InstId};
use crate::lifetime::Lifetime;
use crate::{FixedId, Inst, Op, Purpose, Temp, Traits};

/// Slots and webs are named by one of their temps.
#[derive(Clone, Copy, Default)]
struct Slot {
    /// Its parent in a union-find. The other fields hold only at a root.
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
    pub(crate) output: Option<FixedId>,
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
        // A copy that stays costs most inside a loop, so those that enter one wait for the others.
        let is_for = |id: InstId, purpose| code.insts[id].op() == Op::Copy(purpose);
        let others = copies.iter().filter(|&&id| !is_for(id, Purpose::Output) && !is_for(id, Purpose::Enter));
        for &id in others.chain(copies.iter().filter(|&&id| is_for(id, Purpose::Enter))) {
            self.remove_copies(code, &[id], lifetimes);
        }
        copies.retain(|&id| is_for(id, Purpose::Output));
        self.remove_output_copies(code, &mut copies, lifetimes);
        self.copies = copies;
    }

    /// Nothing may read a web that has become an output. So these copies come last, and all from one web to one output
    /// go together.
    fn remove_output_copies(
        &mut self,
        code: &Code,
        copies: &mut Vec<InstId>,
        lifetimes: &mut IndexVec<Temp, Lifetime>,
    ) {
        let mut outputs = std::mem::take(&mut self.outputs);
        outputs.clear();
        for &id in copies.iter() {
            let slots = self.slots_of(code, &code.insts[id], code.insts[id].lanes.lowest());
            outputs.push((slots.map(|slot| self.name(slot)), id));
        }
        outputs.order();
        for alike in outputs.chunk_by(|(webs, _), (others, _)| webs == others) {
            copies.clear();
            copies.extend(alike.iter().map(|&(_, id)| id));
            self.remove_copies(code, copies, lifetimes);
        }
        self.outputs = outputs;
    }

    /// Where one lane of a copy goes, and where it comes from.
    fn slots_of(&mut self, code: &Code, copy: &Inst, lane: u8) -> [Temp; 2] {
        [copy.result(lane), Temp(code.copied(copy)[lane].id)].map(|temp| self.slot_of(temp))
    }

    fn start(&mut self, code: &Code, bundles: &Bundles, lifetimes: &IndexVec<Temp, Lifetime>) {
        self.slots.clear();
        self.webs.reset(code.temps.len(), Web::default());
        for (temp, info) in code.temps.enumerate() {
            // The four lanes of an output are consecutive temps.
            let web = match (info.output, info.pin) {
                (Some(_), Some(lane)) => Temp(temp.0 - u32::from(lane)),
                _ => bundles.root(temp),
            };
            self.slots.push(Slot { merged_into: info.variable, web, pin: info.pin });
            if !lifetimes[temp].segments().is_empty() {
                let web = &mut self.webs[web];
                web.push(temp);
                web.output = info.output;
                web.reads += if info.output.is_some() { 0 } else { info.uses };
                let is_pinned = code.insts[info.def].is(Traits::PINNED);
                web.is_temporary |= info.output.is_none() && is_pinned && !code.rules.pins_like_outputs;
            }
        }
    }

    /// Removes all of these copies between two webs, or none.
    fn remove_copies(&mut self, code: &Code, copies: &[InstId], lifetimes: &mut IndexVec<Temp, Lifetime>) {
        let mut pairs = SmallVec::<[_; 4]>::new();
        for copy in copies.iter().map(|&id| &code.insts[id]) {
            pairs.extend(copy.lanes.lanes().map(|lane| self.slots_of(code, copy, lane)));
        }
        let [host_id, guest_id] = pairs[0].map(|slot| self.name(slot));
        let host = self.webs[host_id];
        let guest = if host_id == guest_id { Web::default() } else { self.webs[guest_id] };
        let reads = (host.reads + guest.reads).saturating_sub(pairs.len() as u32);
        let is_temporary = host.is_temporary || guest.is_temporary;
        // An output can be neither read nor used as a temporary register.
        if guest.output.is_some() || host.output.is_some() && (reads != 0 || is_temporary) {
            return;
        }

        let mut slots = SmallVec::from_slice(host.slots());
        slots.extend_from_slice(guest.slots());
        let mut merger = Merger { slots, leaders: [0, 1, 2, 3, 4, 5, 6, 7], webs: self, lifetimes };
        if !(merger.share_copied(&pairs) && merger.share_pinned() && merger.share_until_it_fits()) {
            return;
        }
        let Merger { slots, leaders, .. } = merger;
        let mut merged = Web { reads, is_temporary, output: host.output, ..Web::default() };
        for (&slot, leader) in slots.iter().zip(leaders) {
            let leader = slots[usize::from(leader)];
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

/// Whether it copies temps as they are. Its operand is one register, so its first lane stands for all.
#[inline]
fn is_removable(code: &Code, inst: &Inst) -> bool {
    inst.is_copy() && code.copied(inst).first().plain_temp().is_some()
}

/// A search for a way to fit the slots of two webs in one. Each step returns whether it has succeeded.
struct Merger<'a> {
    slots: SmallVec<[Temp; 8]>,
    /// For each slot, the index of the first of those with which it is to share a lane.
    leaders: [u8; 8],
    webs: &'a Webs,
    lifetimes: &'a IndexVec<Temp, Lifetime>,
}

impl Merger<'_> {
    fn share_copied(&mut self, pairs: &[[Temp; 2]]) -> bool {
        pairs.iter().all(|pair| {
            let [one, other] = pair.map(|slot| self.slots.iter().position(|&it| it == slot).unwrap_or(0));
            self.share(one, other)
        })
    }

    fn share_pinned(&mut self) -> bool {
        let count = self.slots.len();
        for one in 0..count {
            let Some(pin) = self.webs.pin(self.slots[one]) else { continue };
            for other in one + 1..count {
                if self.webs.pin(self.slots[other]) == Some(pin) && !self.share(one, other) {
                    return false;
                }
            }
        }
        true
    }

    fn share_until_it_fits(&mut self) -> bool {
        let count = self.slots.len();
        self.fits() || (0..count).any(|one| (one + 1..count).any(|other| self.share(one, other) && self.fits()))
    }

    fn fits(&self) -> bool {
        (0..self.slots.len()).filter(|&index| usize::from(self.leaders[index]) == index).count() <= 4
    }

    /// Lets two slots, and those that they already share with, share a lane if they can.
    fn share(&mut self, one: usize, other: usize) -> bool {
        let low = self.leaders[one].min(self.leaders[other]);
        let high = self.leaders[one].max(self.leaders[other]);
        if low == high {
            return true;
        }
        let clash = |a: Temp, b: Temp| {
            self.webs.pin(a).zip(self.webs.pin(b)).is_some_and(|(a, b)| a != b)
                || self.lifetimes[a].conflicts(&self.lifetimes[b])
        };
        let (count, leaders) = (self.slots.len(), &self.leaders);
        let led_by = |leader: u8| (usize::from(leader)..count).filter(move |&index| leaders[index] == leader);
        if led_by(low).any(|a| led_by(high).any(|b| clash(self.slots[a], self.slots[b]))) {
            return false;
        }
        self.leaders = self.leaders.map(|leader| if leader == high { low } else { leader });
        true
    }
}
