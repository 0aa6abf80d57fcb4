//! Gives each web a register and each slot a lane, in the order in which they are first written. Nothing can spill.
//!
//! A web goes to the fullest register that has room for it, so that scalars fill gaps and leave whole registers free.
//! Only saving an instruction comes before that.

use dxshade_base::{IndexVec, Mask, Result};

use crate::arrange::{Arranger, INSTRUCTION};
use crate::coalesce::Webs;
use crate::code::Code;
use crate::live::Lifetime;
use crate::{File, Source, Temp, Traits, errors};

/// How many registers are searched, unless that would exceed the limit.
const SEARCHED: usize = 64;

/// How many registers are not given out merely to save an instruction.
const SPARE: usize = 2;

/// When one lane is taken, the latest stretch first.
#[derive(Clone, Default)]
struct Bookings(Vec<(u32, u32)>);

impl Bookings {
    fn admits(&self, lifetime: &Lifetime) -> bool {
        lifetime.0.iter().all(|segment| {
            let before_end = self.0.partition_point(|booking| booking.0 >= segment.end);
            self.0.get(before_end).is_none_or(|booking| booking.1 <= segment.start)
        })
    }

    fn book(&mut self, lifetime: &Lifetime) {
        for segment in lifetime.0.iter().rev() {
            let index = self.0.partition_point(|booking| booking.0 >= segment.end);
            self.0.insert(index, (segment.start, segment.end));
        }
    }
}

#[derive(Clone, Default)]
struct Register {
    lanes: [Bookings; 4],
    /// The lanes that are taken now, and those that have any booking left.
    taken: Mask,
    booked: Mask,
    /// When those may next change.
    until: u32,
}

impl Register {
    /// Forgets the past.
    #[inline]
    fn advance(&mut self, now: u32) {
        if now < self.until {
            return;
        }
        self.taken = Mask::NONE;
        self.booked = Mask::NONE;
        self.until = u32::MAX;
        for (lane, Bookings(bookings)) in (0..).zip(&mut self.lanes) {
            while bookings.pop_if(|booking| booking.1 <= now).is_some() {}
            let Some(&(start, end)) = bookings.last() else { continue };
            self.booked |= Mask::lane(lane);
            self.taken |= if start <= now { Mask::lane(lane) } else { Mask::NONE };
            self.until = self.until.min(if start <= now { end } else { start });
        }
    }

    /// Those of the `allowed` lanes that are free for a lifetime.
    #[inline]
    fn room(&self, allowed: Mask, lifetime: &Lifetime, now: u32) -> Mask {
        let hopeless = if lifetime.0[0].start == now { self.taken } else { Mask::NONE };
        let mut free = allowed & !self.booked;
        for lane in (allowed & self.booked & !hopeless).lanes() {
            if self.lanes[usize::from(lane)].admits(lifetime) {
                free |= Mask::lane(lane);
            }
        }
        free
    }

    fn book(&mut self, lane: u8, lifetime: &Lifetime) {
        self.lanes[usize::from(lane)].book(lifetime);
        self.until = 0;
    }
}

#[derive(Clone, Default)]
pub(crate) struct Allocator {
    /// Those from `count` on are only kept for their buffers.
    registers: Vec<Register>,
    pub(crate) count: usize,
    latest: usize,
    arranger: Arranger,
    /// Pairs of webs that are best in different registers: the name of one, and a slot of the other. They are sorted.
    apart: Vec<(Temp, Temp)>,
    /// The lane of a register in which each temp is.
    pub(crate) locations: IndexVec<Temp, Source>,
}

impl Allocator {
    pub(crate) fn allocate(
        &mut self,
        code: &Code,
        webs: &mut Webs,
        lifetimes: &IndexVec<Temp, Lifetime>,
        limit: u32,
    ) -> Result<()> {
        (self.count, self.latest) = (0, 0);
        self.locations.reset(code.temps.len(), Source::NONE);
        self.note_apart(code, webs);
        if let Some(swizzles) = code.rules.swizzles {
            self.arranger.plan(code, webs, swizzles);
        }
        for (position, inst) in code.order.iter().map(|&id| &code.insts[id]).enumerate() {
            for temp in inst.all_results().into_iter().filter(|temp| temp.is_some()) {
                let slot = webs.slot_of(temp);
                if !self.locations[slot].is_some() {
                    self.place(code, webs, slot, lifetimes, 2 * position as u32 + 1, limit)?;
                }
                self.locations[temp] = self.locations[slot];
            }
        }
        Ok(())
    }

    fn note_apart(&mut self, code: &Code, webs: &mut Webs) {
        self.apart.clear();
        for inst in code.order.iter().map(|&id| &code.insts[id]).filter(|inst| inst.is(Traits::APART)) {
            let operands = code.operands(inst);
            let result = webs.slot_of(inst.result(inst.lanes.lowest()));
            for read in [0, operands.len() - 1].into_iter().filter_map(|index| operands[index].first().temp()) {
                let read = webs.slot_of(read);
                self.apart.extend([(webs.name(result), read), (webs.name(read), result)]);
            }
        }
        self.apart.sort_unstable();
    }

    fn place(
        &mut self,
        code: &Code,
        webs: &Webs,
        slot: Temp,
        lifetimes: &IndexVec<Temp, Lifetime>,
        now: u32,
        limit: u32,
    ) -> Result<()> {
        let (slots, home) = (webs.web(slot).slots(), webs.web(slot).home);
        if let Some(home) = home {
            for &slot in slots {
                self.locations[slot] = Source::new(File::Fixed, home.0, webs.pin(slot).unwrap_or(0));
            }
            return Ok(());
        }
        if let Some(swizzles) = code.rules.swizzles {
            self.arranger.weigh(code, webs, slot, swizzles);
        }
        let choices = code.rules.swizzles.map(|_| &self.arranger.choices[..]);
        let request = Request { slots, webs, lifetimes, now, choices };
        let starting = slots.iter().filter(|&&slot| lifetimes[slot].0[0].start == now).count();
        let rivals = &self.apart[self.apart.partition_point(|pair| pair.0 < webs.name(slot))..];
        let rivals = &rivals[..rivals.iter().take_while(|pair| pair.0 == webs.name(slot)).count()];

        let is_crowded = self.count > SEARCHED && self.count < limit as usize;
        let (first, searched) = if is_crowded { (self.latest, SEARCHED) } else { (0, self.count) };
        let mut best = None::<Offer>;
        for number in
            (first..first + searched).map(|number| if number < self.count { number } else { number - self.count })
        {
            let register = &mut self.registers[number];
            register.advance(now);
            let taken = usize::from(register.taken.count());
            if taken + starting > 4 || best.is_some_and(|best| best.cost == 0 && taken <= best.taken) {
                continue;
            }
            let Some((pieces, lanes)) = request.fit(register) else { continue };
            let is_there = |rival: &&(Temp, Temp)| {
                self.locations[rival.1].shares_register(Source::new(File::Temp, number as u32, 0))
            };
            let cost = pieces + rivals.iter().filter(is_there).count() as u32;
            if best.is_none_or(|best| (cost, best.taken) < (best.cost, taken)) {
                best = Some(Offer { number, lanes, cost, taken });
            }
            if cost == 0 && taken + slots.len() >= 4 {
                break;
            }
        }
        // The last registers are kept for what cannot do without them.
        let (register, lanes) = match best.filter(|best| best.cost == 0 || self.count + SPARE >= limit as usize) {
            Some(Offer { number, lanes, .. }) => (number, lanes),
            None => {
                let (_, lanes) = request.fit(&Register::default()).unwrap_or_default();
                (self.add_register(limit)?, lanes)
            }
        };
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

    fn add_register(&mut self, limit: u32) -> Result<usize> {
        if self.count == limit as usize {
            return Err(errors::too_many_registers(limit));
        }
        if self.count == self.registers.len() {
            self.registers.push(Default::default());
        }
        self.registers[self.count].lanes.iter_mut().for_each(|lane| lane.0.clear());
        self.count += 1;
        Ok(self.count - 1)
    }
}

/// The slots of a web that is first written `now`.
struct Request<'a> {
    slots: &'a [Temp],
    webs: &'a Webs,
    lifetimes: &'a IndexVec<Temp, Lifetime>,
    now: u32,
    /// See [`Arranger::choices`]; `None` if any lanes will do.
    choices: Option<&'a [(u32, [u8; 4])]>,
}

/// A register that has room, with the instructions that it would cost and how many of its lanes are taken.
#[derive(Clone, Copy)]
struct Offer {
    number: usize,
    lanes: [u8; 4],
    cost: u32,
    taken: usize,
}

impl Request<'_> {
    /// The instructions that it would cost to put the slots in a register, and the lanes that they would take.
    fn fit(&self, register: &Register) -> Option<(u32, [u8; 4])> {
        let mut free = [Mask::NONE; 4];
        for (free, &slot) in free.iter_mut().zip(self.slots) {
            *free = register.room(self.webs.pin(slot).map_or(Mask::ALL, Mask::lane), &self.lifetimes[slot], self.now);
        }
        let free = &free[..self.slots.len()];
        let Some(choices) = self.choices else { return choose_lanes(free, Mask::NONE).map(|lanes| (0, lanes)) };
        let choice = choices.iter().find(|choice| free.iter().zip(choice.1).all(|(free, lane)| free.has(lane)))?;
        Some((choice.0 / INSTRUCTION - choices[0].0 / INSTRUCTION, choice.1))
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
