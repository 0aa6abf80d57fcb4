//! The times at which a lane holds a value that is still to be read.

use smallvec::SmallVec;

use crate::Temp;

/// The instruction at position `n` of the order reads at time `2n`, and writes at `2n + 1`. So its result can take the
/// lane of an operand that it is the last to read.
pub(crate) type Time = u32;

#[inline]
pub(crate) fn write_time(position: usize) -> Time {
    2 * position as Time + 1
}

/// From `start` until just before `end`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub(crate) start: Time,
    pub(crate) end: Time,
    /// The temp that first computed what is held. Copies of one value can share a lane while both are alive.
    pub(crate) value: Temp,
}

/// Segments in order, without overlap.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lifetime(SmallVec<[Segment; 1]>);

impl Lifetime {
    #[inline]
    pub(crate) fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// When a lifetime that is not empty begins.
    #[inline]
    pub(crate) fn start(&self) -> Time {
        self.0[0].start
    }

    /// Adds a segment that overlaps none with another value. Returns whether that changed anything.
    #[inline]
    pub(crate) fn cover(&mut self, new: Segment) -> bool {
        match self.0.last_mut() {
            Some(last) if last.start <= new.start && new.start <= last.end && last.value == new.value => {
                let grows = new.end > last.end;
                last.end = last.end.max(new.end);
                grows
            }
            _ => self.insert(new),
        }
    }

    /// The general case of [`cover`](Self::cover): the segment takes the place of all that it overlaps.
    #[inline(never)]
    fn insert(&mut self, mut new: Segment) -> bool {
        if self.0.last().is_none_or(|last| last.end <= new.start) {
            self.0.push(new);
            return true;
        }
        let first = self.0.partition_point(|old| old.end <= new.start);
        let count = self.0[first..].partition_point(|old| old.start < new.end);
        if count == 0 {
            self.0.insert(first, new);
            return true;
        }
        let (head, tail) = (self.0[first], self.0[first + count - 1]);
        let grows = count > 1 || new.start < head.start || new.end > head.end;
        new.start = new.start.min(head.start);
        new.end = new.end.max(tail.end);
        self.0[first] = new;
        self.0.drain(first + 1..first + count);
        grows
    }

    /// Whether the two ever hold different values at once.
    pub(crate) fn conflicts(&self, other: &Self) -> bool {
        let (few, many) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        few.0.iter().any(|segment| {
            let later = many.0[many.0.partition_point(|old| old.end <= segment.start)..].iter();
            later.take_while(|old| old.start < segment.end).any(|old| old.value != segment.value)
        })
    }

    /// Takes in a lifetime that does not conflict.
    pub(crate) fn absorb(&mut self, mut other: Self) {
        if other.0.len() > self.0.len() {
            std::mem::swap(self, &mut other);
        }
        for segment in other.0 {
            self.cover(segment);
        }
    }
}
