//! Gives each web a register and each slot a lane, in the order in which they are first written. Nothing can spill.
//!
//! A web goes to the fullest register that has room for it, so that scalars fill gaps and leave whole registers free.

use dxshade_base::{IndexVec, Mask, Result};

use crate::coalesce::Webs;
use crate::code::Code;
use crate::live::Lifetime;
use crate::{File, Source, Temp, errors};

/// How many registers are searched, unless that would exceed the limit.
const SEARCHED: usize = 64;

/// When one lane is taken, the latest stretch first.
#[derive(Clone, Default)]
struct Bookings(Vec<(u32, u32)>);

impl Bookings {
    /// Forgets the past.
    #[inline]
    fn is_taken_at(&mut self, now: u32) -> bool {
        while self.0.pop_if(|booking| booking.1 <= now).is_some() {}
        self.0.last().is_some_and(|booking| booking.0 <= now)
    }

    #[inline]
    fn admits(&self, lifetime: &Lifetime) -> bool {
        self.0.is_empty()
            || lifetime.0.iter().all(|segment| {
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
pub(crate) struct Allocator {
    /// Those from `count` on are only kept for their buffers.
    registers: Vec<[Bookings; 4]>,
    pub(crate) count: usize,
    latest: usize,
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
        for (position, inst) in code.order.iter().map(|&id| &code.insts[id]).enumerate() {
            for temp in inst.results().chain(Some(inst.status).filter(|status| status.is_some())) {
                let slot = webs.slot_of(temp);
                if !self.locations[slot].is_some() {
                    self.place(webs, slot, lifetimes, 2 * position as u32 + 1, limit)?;
                }
                self.locations[temp] = self.locations[slot];
            }
        }
        Ok(())
    }

    fn place(
        &mut self,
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
        let starting = slots.iter().filter(|&&slot| lifetimes[slot].0[0].start == now).count();
        let try_register = |lanes: &[Bookings; 4]| {
            let mut free = [Mask::NONE; 4];
            for (free, &slot) in free.iter_mut().zip(slots) {
                let allowed = webs.pin(slot).map_or(Mask::ALL, Mask::lane).lanes();
                let admitted = allowed.filter(|&lane| lanes[usize::from(lane)].admits(&lifetimes[slot]));
                *free = admitted.fold(Mask::NONE, |mask, lane| mask | Mask::lane(lane));
            }
            choose_lanes(&free[..slots.len()], Mask::NONE)
        };

        let is_crowded = self.count > SEARCHED && self.count < limit as usize;
        let (first, searched) = if is_crowded { (self.latest, SEARCHED) } else { (0, self.count) };
        let mut best = None;
        for register in (first..self.count).chain(0..first).take(searched) {
            let taken: usize = self.registers[register].iter_mut().map(|lane| usize::from(lane.is_taken_at(now))).sum();
            if taken + starting <= 4
                && best.is_none_or(|(most, _, _)| taken > most)
                && let Some(lanes) = try_register(&self.registers[register])
            {
                best = Some((taken, register, lanes));
                if taken + slots.len() >= 4 {
                    break;
                }
            }
        }
        let (register, lanes) = match best {
            Some((_, register, lanes)) => (register, lanes),
            None => {
                let register = self.add_register(limit)?;
                (register, try_register(&self.registers[register]).unwrap_or_default())
            }
        };
        self.latest = register;
        for (&slot, lane) in slots.iter().zip(lanes) {
            self.registers[register][usize::from(lane)].book(&lifetimes[slot]);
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
        self.registers[self.count].iter_mut().for_each(|lane| lane.0.clear());
        self.count += 1;
        Ok(self.count - 1)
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
