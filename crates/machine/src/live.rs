//! Computes the [`Lifetime`] of each temp.
//!
//! A lifetime has holes: a temp that only the `else` of an `if` reads is dead in the first arm, which is what lets
//! `if (c) x += 1` do without a copy.
//!
//! The code is structured and each temp is written once, so this needs no iteration to a fixed point. A read keeps its
//! temp alive back to the start of the part that holds the read, then from the opening of that region back to the start
//! of the part around it, and so on out to the part in which the temp was born.

use dxshade_base::IndexVec;

use crate::code::Code;
use crate::lifetime::{Lifetime, Segment, Time, write_time};
use crate::{Inst, Op, Temp, Traits};

/// A stretch of code that control enters only at the top: a function, the body of a loop, or one part of a branch.
#[derive(Clone, Copy, Default)]
struct Part {
    parent: u32,
    /// When the instruction that opens its region has read its operands.
    opened: Time,
    start: Time,
    /// Of a loop, when it ends: a value from outside is needed until then. Otherwise 0.
    loop_end: Time,
}

/// When and where a temp is written, and its [`value`](Segment::value).
#[derive(Clone, Copy, Default)]
struct Birth {
    time: Time,
    part: u32,
    value: Temp,
}

#[derive(Clone, Default)]
pub(crate) struct Liveness {
    /// A variable's includes those of the copies into it.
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
        for (position, inst) in code.in_order().enumerate() {
            let (part, time) = (self.part_at[position], write_time(position));
            let mut previous = Temp::NONE;
            code.for_each_read(inst, |temp| {
                if std::mem::replace(&mut previous, temp) != temp {
                    self.read(code, temp, part, time);
                }
            });
            for temp in inst.results_and_status() {
                let value = self.value_of(code, inst, temp);
                self.births[temp] = Birth { time, part, value };
                self.write(code.temps[temp].variable, time, value);
            }
            // Nothing that shares a lane with an output can outlast this.
            if inst.is(Traits::CLEARS_OUTPUTS) {
                for variable in outputs.iter().flat_map(|first| first.0..first.0 + 4) {
                    self.write(Temp(variable), time, Temp::NONE);
                }
            }
        }
    }

    /// A plain copy passes on the value that it reads. Any other result is a new one.
    #[inline]
    fn value_of(&self, code: &Code, inst: &Inst, result: Temp) -> Temp {
        let copied = if inst.is_copy() { code.copied(inst)[code.temps[result].lane].plain_temp() } else { None };
        copied.map_or(result, |copied| self.births[copied].value)
    }

    /// A write takes its lane for a moment, even if nothing reads it.
    #[inline]
    fn write(&mut self, temp: Temp, time: Time, value: Temp) {
        self.lifetimes[temp].cover(Segment { start: time, end: time + 1, value });
    }

    /// Keeps a temp alive on every path from its birth to a read that is over at `end`.
    #[inline]
    fn read(&mut self, code: &Code, temp: Temp, mut part: u32, mut end: Time) {
        let Birth { time, part: home, value } = self.births[temp];
        let lifetime = &mut self.lifetimes[code.temps[temp].variable];
        while part != home && part != 0 {
            let Part { parent, opened, start, loop_end } = self.parts[part as usize];
            // If an earlier read has covered this much, it has covered the rest of the way too.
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
        for (position, inst) in code.in_order().enumerate() {
            self.part_at.push(current as u32);
            let (op, time) = (inst.op(), write_time(position));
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
