//! When each temp holds a value that is still to be read.
//!
//! Instruction `n` reads at time `2n` and writes at `2n + 1`. A lifetime has holes: a temp that only the `else` of an
//! `if` reads is dead in the first part, which is what lets `if (c) x += 1` do without a copy.

use dxshade_base::IndexVec;
use smallvec::SmallVec;

use crate::code::Code;
use crate::{Op, Temp, Traits};

/// From `start` until just before `end`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// The temp that first computed what is held. Copies of one value can share a lane while both are alive.
    value: Temp,
}

/// Segments in order, without overlap.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lifetime(pub(crate) SmallVec<[Segment; 1]>);

impl Lifetime {
    /// Adds a segment that overlaps none with another value. Returns whether that changed anything.
    #[inline]
    fn cover(&mut self, new: Segment) -> bool {
        match self.0.last_mut() {
            Some(last) if last.start <= new.start && new.start <= last.end && last.value == new.value => {
                let grows = new.end > last.end;
                last.end = last.end.max(new.end);
                grows
            }
            _ => self.insert(new),
        }
    }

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

/// A stretch of code that control enters only at the top: a function, the body of a loop, or one part of a branch.
#[derive(Clone, Copy, Default)]
struct Part {
    parent: u32,
    /// When the instruction that opens its region has read its operands.
    opened: u32,
    start: u32,
    /// Of a loop, when it ends: a value from outside is needed until then. Otherwise 0.
    loop_end: u32,
}

#[derive(Clone, Copy, Default)]
struct Birth {
    time: u32,
    part: u32,
    value: Temp,
}

#[derive(Clone, Default)]
pub(crate) struct Liveness {
    /// A phi's or an output's includes those of the copies into it.
    pub(crate) lifetimes: IndexVec<Temp, Lifetime>,
    parts: Vec<Part>,
    /// The part in which each instruction of the order reads.
    part_at: Vec<u32>,
    births: IndexVec<Temp, Birth>,
}

impl Liveness {
    /// `outputs` has the first temp of each output register.
    pub(crate) fn compute(&mut self, code: &Code, outputs: &[Temp]) {
        self.find_parts(code);
        self.lifetimes.clear();
        self.lifetimes.resize_with(code.temps.len(), Lifetime::default);
        self.births.reset(code.temps.len(), Birth::default());
        for (position, &id) in code.order.iter().enumerate() {
            let inst = &code.insts[id];
            let part = self.part_at[position];
            let time = 2 * position as u32 + 1;
            let mut previous = Temp::NONE;
            code.for_each_read(inst, |temp| {
                if std::mem::replace(&mut previous, temp) != temp {
                    self.read(code, temp, part, time);
                }
            });
            let is_copy = matches!(inst.op(), Op::Copy(_));
            for temp in inst.all_results().into_iter().filter(|temp| temp.is_some()) {
                let copied = is_copy.then(|| code.operands(inst)[0][code.temps[temp].lane]);
                let copied = copied.filter(|source| source.modifiers.is_empty()).and_then(|source| source.temp());
                let value = copied.map_or(temp, |source| self.births[source].value);
                self.births[temp] = Birth { time, part, value };
                self.lifetimes[code.temps[temp].variable].cover(Segment { start: time, end: time + 1, value });
            }
            if inst.is(Traits::CLEARS_OUTPUTS) {
                for lane in outputs.iter().flat_map(|first| first.0..first.0 + 4) {
                    self.lifetimes[Temp(lane)].cover(Segment { start: time, end: time + 1, value: Temp::NONE });
                }
            }
        }
    }

    /// Keeps a temp alive on every path from its birth to a read that is over at `end`.
    #[inline]
    fn read(&mut self, code: &Code, temp: Temp, mut part: u32, mut end: u32) {
        let Birth { time, part: home, value } = self.births[temp];
        let lifetime = &mut self.lifetimes[code.temps[temp].variable];
        while part != home && part != 0 {
            let Part { parent, opened, start, loop_end } = self.parts[part as usize];
            if !lifetime.cover(Segment { start, end: end.max(loop_end), value }) {
                return;
            }
            (part, end) = (parent, opened);
        }
        lifetime.cover(Segment { start: time, end, value });
    }

    fn find_parts(&mut self, code: &Code) {
        self.parts.clear();
        self.parts.push(Part::default());
        self.part_at.clear();
        let mut current = 0;
        for (position, &id) in code.order.iter().enumerate() {
            self.part_at.push(current as u32);
            let (op, time) = (code.insts[id].op(), 2 * position as u32 + 1);
            let part = match op {
                Op::If | Op::Loop | Op::Switch => {
                    Part { parent: current as u32, opened: time, start: time, loop_end: 0 }
                }
                Op::Else | Op::Case | Op::Default => Part { start: time, ..self.parts[current] },
                Op::EndIf | Op::EndLoop | Op::EndSwitch => {
                    self.parts[current].loop_end = if op == Op::EndLoop { time } else { 0 };
                    current = self.parts[current].parent as usize;
                    continue;
                }
                _ => continue,
            };
            current = self.parts.len();
            self.parts.push(part);
        }
    }
}
