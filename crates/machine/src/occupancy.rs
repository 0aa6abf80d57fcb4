//! When each lane of one temporary register is taken.
//!
//! A lifetime has holes, which another may fill, so a lane has a list of bookings. Allocation goes forwards in time and
//! asks many registers for room at each step. So the past is dropped, and two masks answer most questions.

use dxshade_base::Mask;

use crate::lifetime::{Lifetime, Time};

/// From `start` until just before `end`.
#[derive(Clone, Copy)]
struct Booking {
    start: Time,
    end: Time,
}

/// Those of one lane, the latest first, so that the past can be popped.
#[derive(Clone, Default)]
struct Bookings(Vec<Booking>);

impl Bookings {
    /// The index of the latest booking that starts before a time.
    fn latest_before(&self, time: Time) -> usize {
        self.0.partition_point(|booking| booking.start >= time)
    }

    fn admits(&self, lifetime: &Lifetime) -> bool {
        lifetime.segments().iter().all(|segment| {
            self.0.get(self.latest_before(segment.end)).is_none_or(|booking| booking.end <= segment.start)
        })
    }

    fn book(&mut self, lifetime: &Lifetime) {
        for segment in lifetime.segments().iter().rev() {
            self.0.insert(self.latest_before(segment.end), Booking { start: segment.start, end: segment.end });
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Occupancy {
    lanes: [Bookings; 4],
    /// The lanes that are taken now.
    taken: Mask,
    /// The lanes that are taken now or later.
    booked: Mask,
    /// When those masks may next change.
    valid_until: Time,
}

impl Occupancy {
    pub(crate) fn clear(&mut self) {
        self.lanes.iter_mut().for_each(|lane| lane.0.clear());
        self.valid_until = 0;
    }

    /// Forgets what is over by `now`, and returns how many lanes are taken then.
    #[inline]
    pub(crate) fn advance(&mut self, now: Time) -> usize {
        if now >= self.valid_until {
            self.taken = Mask::NONE;
            self.booked = Mask::NONE;
            self.valid_until = Time::MAX;
            for (lane, Bookings(bookings)) in (0..).zip(&mut self.lanes) {
                while bookings.pop_if(|booking| booking.end <= now).is_some() {}
                let Some(&Booking { start, end }) = bookings.last() else { continue };
                self.booked |= Mask::lane(lane);
                self.taken |= if start <= now { Mask::lane(lane) } else { Mask::NONE };
                self.valid_until = self.valid_until.min(if start <= now { end } else { start });
            }
        }
        self.taken.count().into()
    }

    /// Those of the `allowed` lanes that are free for a lifetime, after [advancing](Self::advance) to `now`.
    #[inline]
    pub(crate) fn free_lanes(&self, allowed: Mask, lifetime: &Lifetime, now: Time) -> Mask {
        let hopeless = if lifetime.start() == now { self.taken } else { Mask::NONE };
        let mut free = allowed & !self.booked;
        for lane in (allowed & self.booked & !hopeless).lanes() {
            if self.lanes[usize::from(lane)].admits(lifetime) {
                free |= Mask::lane(lane);
            }
        }
        free
    }

    pub(crate) fn book(&mut self, lane: u8, lifetime: &Lifetime) {
        self.lanes[usize::from(lane)].book(lifetime);
        self.valid_until = 0;
    }
}
