//! Gives each web a register and each slot a lane: a linear scan, in the order in which webs are first written.
//! Nothing can spill.
//!
//! A web goes to the fullest register that has room for it, so that scalars fill gaps and leave whole registers free.
//! Only saving an instruction comes before that. A register costs instructions if its free lanes need a swizzle that
//! the format lacks, or if it holds a web that this one should be kept [apart](Traits::APART) from. A new register is
//! then taken instead, as long as there are some to spare.

use dxshade_base::{IndexVec, Mask, Result};

use crate::arrange::{Arrangement, Arranger};
use crate::coalesce::Webs;
use crate::code::Code;
use crate::lifetime::{Lifetime, Time, write_time};
use crate::occupancy::Occupancy;
use crate::{File, Source, Temp, Traits, errors};

/// How many registers are searched for room, which bounds the work for a web. At the limit, all are.
const SEARCHED: usize = 64;

/// How many registers are not given out merely to save an instruction.
const SPARE: usize = 2;

#[derive(Clone, Default)]
pub(crate) struct Allocator {
    /// Those from `count` on are only kept for their buffers.
    registers: Vec<Occupancy>,
    pub(crate) count: usize,
    limit: usize,
    /// The register that was chosen last.
    latest: usize,
    arranger: Arranger,
    /// A buffer for those of one web.
    arrangements: Vec<Arrangement>,
    /// Pairs of webs that are best in different registers: the name of one, and a slot of the other. They are sorted.
    apart: Vec<(Temp, Temp)>,
    /// The lane of a register in which each temp is.
    pub(crate) locations: IndexVec<Temp, Source>,
}

/// A web that needs a place, because it is first written `now`.
struct Request<'a> {
    name: Temp,
    slots: &'a [Temp],
    webs: &'a Webs,
    lifetimes: &'a IndexVec<Temp, Lifetime>,
    now: Time,
    /// The lanes that its slots could have, the cheapest first; `None` if any will do.
    arrangements: Option<&'a [Arrangement]>,
}

/// A register that has room for a web.
#[derive(Clone, Copy)]
struct Offer {
    register: usize,
    /// The lane of each slot.
    lanes: [u8; 4],
    /// How many instructions it would cost.
    cost: u32,
    /// How many of its lanes are taken already.
    taken: usize,
}

impl Allocator {
    pub(crate) fn allocate(
        &mut self,
        code: &Code,
        webs: &mut Webs,
        lifetimes: &IndexVec<Temp, Lifetime>,
        limit: u32,
    ) -> Result<()> {
        self.count = 0;
        self.latest = 0;
        self.limit = limit as usize;
        self.locations.reset(code.temps.len(), Source::NONE);
        self.note_apart(code, webs);
        if let Some(swizzles) = code.rules.swizzles {
            self.arranger.plan(code, webs, swizzles, &mut self.arrangements);
        }
        for (position, inst) in code.in_order().enumerate() {
            for temp in inst.results_and_status() {
                let slot = webs.slot_of(temp);
                if !self.locations[slot].is_some() {
                    self.place(code, webs, slot, lifetimes, write_time(position))?;
                }
                self.locations[temp] = self.locations[slot];
            }
        }
        Ok(())
    }

    fn note_apart(&mut self, code: &Code, webs: &mut Webs) {
        self.apart.clear();
        for inst in code.in_order().filter(|inst| inst.is(Traits::APART)) {
            let operands = code.operands(inst);
            let result = webs.slot_of(inst.first_result());
            for read in [0, operands.len() - 1].into_iter().filter_map(|index| operands[index].first().temp()) {
                let read = webs.slot_of(read);
                self.apart.extend([(webs.name(result), read), (webs.name(read), result)]);
            }
        }
        self.apart.sort_unstable();
    }

    /// Gives a location to every slot of the web that `slot` is in.
    fn place(
        &mut self,
        code: &Code,
        webs: &Webs,
        slot: Temp,
        lifetimes: &IndexVec<Temp, Lifetime>,
        now: Time,
    ) -> Result<()> {
        let slots = webs.web(slot).slots();
        if let Some(output) = webs.web(slot).output {
            for &slot in slots {
                self.locations[slot] = Source::new(File::Fixed, output.0, webs.pin(slot).unwrap_or(0));
            }
            return Ok(());
        }

        let mut arrangements = std::mem::take(&mut self.arrangements);
        if let Some(swizzles) = code.rules.swizzles {
            self.arranger.weigh(code, webs, slot, swizzles, &mut arrangements);
        }
        let weighed = code.rules.swizzles.map(|_| &arrangements[..]);
        let request = Request { name: webs.name(slot), slots, webs, lifetimes, now, arrangements: weighed };
        let has_spare_registers = self.count + SPARE < self.limit;
        let (register, lanes) = match self.best_offer(&request) {
            Some(offer) if offer.cost == 0 || !has_spare_registers => (offer.register, offer.lanes),
            _ => {
                let (lanes, _) = request.fit(&Occupancy::default()).unwrap_or_default();
                (self.add_register()?, lanes)
            }
        };
        self.arrangements = arrangements;

        if code.rules.swizzles.is_some() {
            self.arranger.settle(slots, lanes);
        }
        self.latest = register;
        for (&slot, lane) in slots.iter().zip(lanes) {
            self.registers[register].book(lane, &lifetimes[slot]);
            self.locations[slot] = Source::new(File::Temp, register as u32, lane);
        }
        Ok(())
    }

    /// Of the registers in use that have room, the cheapest, and of those the fullest.
    fn best_offer(&mut self, request: &Request<'_>) -> Option<Offer> {
        let &Request { name, slots, lifetimes, now, .. } = request;
        let needed_now = slots.iter().filter(|&&slot| lifetimes[slot].start() == now).count();
        let rivals = &self.apart[self.apart.partition_point(|&(web, _)| web < name)..];
        let rivals = &rivals[..rivals.iter().take_while(|&&(web, _)| web == name).count()];

        let mut best = None::<Offer>;
        for register in self.searched_registers() {
            let occupancy = &mut self.registers[register];
            let taken = occupancy.advance(now);
            let cannot_win = best.is_some_and(|best| best.cost == 0 && taken <= best.taken);
            if taken + needed_now > 4 || cannot_win {
                continue;
            }
            let Some((lanes, pieces)) = request.fit(occupancy) else { continue };
            let here = Source::new(File::Temp, register as u32, 0);
            let clashes = rivals.iter().filter(|&&(_, rival)| self.locations[rival].shares_register(here)).count();
            let cost = pieces + clashes as u32;
            if best.is_none_or(|best| cost < best.cost || cost == best.cost && taken > best.taken) {
                best = Some(Offer { register, lanes, cost, taken });
            }
            let is_perfect = cost == 0 && taken + slots.len() >= 4;
            if is_perfect {
                break;
            }
        }
        best
    }

    /// All registers, or if there are many, some from the latest on.
    #[inline]
    fn searched_registers(&self) -> impl Iterator<Item = usize> + use<> {
        let count = self.count;
        let numbers =
            if count > SEARCHED && count < self.limit { self.latest..self.latest + SEARCHED } else { 0..count };
        numbers.map(move |number| if number < count { number } else { number - count })
    }

    fn add_register(&mut self) -> Result<usize> {
        if self.count == self.limit {
            return Err(errors::too_many_registers(self.limit as u32));
        }
        if self.count == self.registers.len() {
            self.registers.push(Occupancy::default());
        }
        self.registers[self.count].clear();
        self.count += 1;
        Ok(self.count - 1)
    }
}

impl Request<'_> {
    /// The lanes that the slots would take in a register, and how many more instructions that costs than the best
    /// arrangement does.
    fn fit(&self, register: &Occupancy) -> Option<([u8; 4], u32)> {
        let mut free = [Mask::NONE; 4];
        for (free, &slot) in free.iter_mut().zip(self.slots) {
            let allowed = self.webs.pin(slot).map_or(Mask::ALL, Mask::lane);
            *free = register.free_lanes(allowed, &self.lifetimes[slot], self.now);
        }
        let free = &free[..self.slots.len()];
        let Some(arrangements) = self.arrangements else { return Some((choose_lanes(free, Mask::NONE)?, 0)) };
        let is_free = |it: &&Arrangement| free.iter().zip(it.lanes).all(|(free, lane)| free.has(lane));
        let chosen = arrangements.iter().find(is_free)?;
        Some((chosen.lanes, chosen.instructions() - arrangements[0].instructions()))
    }
}

/// A different lane for each slot, among those that are free for it and not `taken`.
fn choose_lanes(free: &[Mask], taken: Mask) -> Option<[u8; 4]> {
    let Some((&first, rest)) = free.split_first() else { return Some([0; 4]) };
    (first & !taken).lanes().find_map(|lane| {
        let [second, third, fourth, _] = choose_lanes(rest, taken | Mask::lane(lane))?;
        Some([lane, second, third, fourth])
    })
}
