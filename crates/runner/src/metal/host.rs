//! What a running shader calls back for: textures, and meeting the other threads of its group or quad.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use super::memory::Memory;
use super::sampling;
use crate::script::Sampler;

/// `include/host.h` declares this and the next two for the other side.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
#[allow(dead_code, reason = "the header makes them")]
pub(super) enum Access {
    Read,
    Write,
    Address,
    Size,
    Sample,
    Gather,
    LevelOfDetail,
}

#[repr(C)]
pub(super) struct Request {
    pub access: Access,
    texel: [u32; 3],
    pub layer: u32,
    level: u32,
    pub place: [f32; 3],
    pub gradients: [[f32; 3]; 2],
    /// Without gradients, the level itself.
    pub level_bias: f32,
    pub least_level: f32,
    pub reference: f32,
    pub offset: [i32; 3],
    pub has_gradients: u32,
    pub compares: u32,
    pub channel: u32,
    words: [u32; 4],
    sampler: Option<&'static Sampler>,
    address: *mut u32,
}

#[repr(C)]
pub(super) struct Host {
    texture: extern "C" fn(Option<&Memory>, &mut Request),
    meet: extern "C" fn(f32, &mut [f32; 4]) -> u32,
    discard: extern "C" fn() -> bool,
}

pub(super) static HOST: Host = Host { texture, meet, discard };

extern "C" fn texture(memory: Option<&Memory>, request: &mut Request) {
    let Some(memory) = memory else { return request.words = [0; 4] };
    let ([x, y, z], shape) = (request.texel, &memory.shape);
    let place = [x, y, z.saturating_add(request.layer)];
    let level = if shape.samples > 1 { 0 } else { request.level };
    match request.access {
        Access::Read => request.words = memory.read(place, level),
        Access::Write => memory.write(place, level, request.words),
        Access::Address => {
            request.address = memory.word(place, level).map_or(std::ptr::null_mut(), |word| word.as_ptr())
        }
        Access::Size => {
            let [width, height, depth] = shape.level_extent(level.min(31));
            let faces = if shape.dimension.is_cube() { 6 } else { 1 };
            request.words[0] =
                [width, height, depth, shape.layers / faces, shape.levels, shape.samples][request.channel as usize];
        }
        _ => request.words = sampling::sample(memory, request.sampler.copied().unwrap_or_default(), request),
    }
}

struct Meeting {
    turn: usize,
    is_running: Vec<bool>,
    /// What the first four threads brought to this round, and to the last.
    brought: [f32; 4],
    shared: [f32; 4],
}

/// Its threads take turns, each from one meeting to the next, so that even a race always ends the same way.
struct Team {
    meeting: Mutex<Meeting>,
    bells: Vec<Condvar>,
}

impl Team {
    fn wait_for_turn(&self, index: usize) -> MutexGuard<'_, Meeting> {
        let meeting = self.meeting.lock().expect("no member panics");
        self.bells[index].wait_while(meeting, |meeting| meeting.turn != index).expect("no member panics")
    }

    fn pass_turn(&self, mut meeting: MutexGuard<'_, Meeting>) {
        let mut others = (meeting.turn + 1..self.bells.len()).chain(0..=meeting.turn);
        let Some(next) = others.find(|&index| meeting.is_running[index]) else { return };
        if next <= meeting.turn {
            meeting.shared = meeting.brought;
        }
        meeting.turn = next;
        self.bells[next].notify_one();
    }
}

thread_local! {
    static MEMBER: RefCell<Option<(Arc<Team>, usize)>> = const { RefCell::new(None) };
    pub(super) static IS_DISCARDED: Cell<bool> = const { Cell::new(false) };
}

extern "C" fn meet(value: f32, quad: &mut [f32; 4]) -> u32 {
    *quad = [value; 4];
    let Some((team, index)) = MEMBER.with_borrow(Clone::clone) else { return 0 };
    let mut meeting = team.wait_for_turn(index);
    meeting.brought[index % 4] = value;
    team.pass_turn(meeting);
    *quad = team.wait_for_turn(index).shared;
    index as u32 % 4
}

extern "C" fn discard() -> bool {
    IS_DISCARDED.set(true);
    MEMBER.with_borrow(Option::is_none)
}

/// Runs `work` for each index on a thread of its own, so that they can meet.
pub(super) fn together<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let meeting = Mutex::new(Meeting { turn: 0, is_running: vec![true; count], brought: [0.0; 4], shared: [0.0; 4] });
    let team = Arc::new(Team { meeting, bells: (0..count).map(|_| Condvar::new()).collect() });
    let member = |index| {
        MEMBER.set(Some((Arc::clone(&team), index)));
        drop(team.wait_for_turn(index));
        let result = work(index);
        let mut meeting = team.wait_for_turn(index);
        meeting.is_running[index] = false;
        team.pass_turn(meeting);
        result
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|index| scope.spawn(move || member(index))).collect();
        threads.into_iter().map(|thread| thread.join().expect("no member panics")).collect()
    })
}
