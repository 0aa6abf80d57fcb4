//! Selects accesses to raw and structured buffers and to groupshared memory. The source reads and writes one member
//! at a time, and an instruction can move four words, so neighbours are joined.

use dxshade_base::Mask;
use dxshade_base::d3d::Dimension;
use dxshade_ir::{AtomicOp, Flags, Lane, Module, Op as Ir, Value};
use dxshade_machine::{Lanes, Operation, Source, Traits};

use super::selection::{Context, operation};
use crate::{Kind, Opcode};

/// How many of the latest reads a later one may take its words from.
const REMEMBERED_READS: usize = 16;

/// What tells one read from another, besides a constant offset.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key {
    pub(super) resource: Source,
    /// Of a structure, or of a mip level.
    pub(super) index: Source,
    /// The part of the byte offset that varies.
    pub(super) base: Source,
}

/// A read whose results later ones may share. Those that nobody takes are pruned.
#[derive(Clone, Copy)]
pub(super) struct Read {
    epoch: u32,
    operation: Operation,
    key: Key,
    /// In bytes.
    offset: u32,
    results: Lanes,
}

/// A store that waits for the next to extend it.
#[derive(Clone, Copy)]
pub(super) struct Store {
    address: Lanes,
    words: Lanes,
}

/// The opcodes that give the old value, and those that do not. `imm_atomic_exch` has no such twin.
const ATOMICS: [(AtomicOp, Opcode, Option<Opcode>); 10] = [
    (AtomicOp::Add, Opcode::ImmAtomicIAdd, Some(Opcode::AtomicIAdd)),
    (AtomicOp::And, Opcode::ImmAtomicAnd, Some(Opcode::AtomicAnd)),
    (AtomicOp::Or, Opcode::ImmAtomicOr, Some(Opcode::AtomicOr)),
    (AtomicOp::Xor, Opcode::ImmAtomicXor, Some(Opcode::AtomicXor)),
    (AtomicOp::SMin, Opcode::ImmAtomicIMin, Some(Opcode::AtomicIMin)),
    (AtomicOp::SMax, Opcode::ImmAtomicIMax, Some(Opcode::AtomicIMax)),
    (AtomicOp::UMin, Opcode::ImmAtomicUMin, Some(Opcode::AtomicUMin)),
    (AtomicOp::UMax, Opcode::ImmAtomicUMax, Some(Opcode::AtomicUMax)),
    (AtomicOp::Exchange, Opcode::ImmAtomicExch, None),
    (AtomicOp::CompareExchange, Opcode::ImmAtomicCmpExch, Some(Opcode::AtomicCmpStore)),
];

/// The same atomic operation without its result.
pub(super) fn without_result(opcode: Opcode) -> Option<Opcode> {
    ATOMICS.iter().find(|row| row.1 == opcode)?.2
}

/// The same access with a status.
pub(super) fn with_status(opcode: Opcode) -> Opcode {
    let has_status = |other: &&Opcode| **other != opcode && other.without_status() == opcode;
    *Opcode::ALL.iter().rfind(has_status).unwrap_or(&opcode)
}

impl Context<'_> {
    /// A read of the resource that is the instruction's first operand, with a status if it asks for one.
    pub(super) fn read(&mut self, mut opcode: Opcode, control: u32, count: u8, operands: &[Lanes]) -> Lanes {
        let wants_status = self.inst.flags.contains(Flags::FEEDBACK);
        if wants_status {
            opcode = with_status(opcode);
        }
        let mut operation = Operation { control, ..operation(opcode) };
        let can_change = self.machine.register(self.bits(0)[0]).file != Kind::Resource as u8;
        if can_change {
            operation.traits |= Traits::READS;
        }
        let results = self.machine.vector(operation, count, operands);
        if wants_status {
            self.machine.add_status();
        }
        results
    }

    /// `count` results from `offset` on, if a recent read has them.
    pub(super) fn recall(&self, operation: Operation, key: Key, offset: u32, count: u8) -> Option<Lanes> {
        let recent = self.pending.reads.iter().rev().take(REMEMBERED_READS);
        let mut alike =
            recent.filter(|read| (read.epoch, read.operation, read.key) == (self.machine.epoch(), operation, key));
        alike.find_map(|read| {
            let skipped = offset.checked_sub(read.offset).filter(|bytes| bytes % 4 == 0)? / 4;
            let fits = skipped + u32::from(count) <= read.results.mask().count().into();
            fits.then(|| Lanes::from_fn(Mask::first(count), |lane| read.results[skipped as u8 + lane]))
        })
    }

    pub(super) fn remember(&mut self, operation: Operation, key: Key, offset: u32, results: Lanes) {
        self.pending.reads.push(Read { epoch: self.machine.epoch(), operation, key, offset, results });
    }

    /// The bytes of one structure, or 0 in a raw buffer.
    fn stride(&self) -> u32 {
        let handle = self.inst.operand(0);
        match self.module.resource(handle) {
            Some(resource) if resource.dimension == Dimension::RawBuffer => 0,
            Some(resource) => resource.size,
            None => self.module.variables[self.module[handle].variable()].stride,
        }
    }

    /// The opcode that reads at an address, what varies in that, and its constant bytes.
    fn locate(&self, address: Lanes) -> (Opcode, Key, u32) {
        let (opcode, index, position) = match address[1].is_some() {
            true => (Opcode::LdStructured, address[0], address[1]),
            false => (Opcode::LdRaw, Source::NONE, address[0]),
        };
        let (offset, base) = self.constant_part(position);
        (opcode, Key { resource: self.bits(0)[0], index, base }, offset)
    }

    /// Reads all the words that it can, in case later loads want the others.
    pub(super) fn load_words(&mut self) -> Lanes {
        let address = self.bits(1);
        let count = self.inst.ty.lanes;
        let (opcode, key, offset) = self.locate(address);
        let operation = operation(opcode);
        let is_shareable = !self.inst.flags.contains(Flags::FEEDBACK);
        if is_shareable && let Some(words) = self.recall(operation, key, offset, count) {
            return words;
        }

        let (start, words) = if opcode == Opcode::LdRaw {
            (offset, self.read(opcode, 0, 4, &[address[0], key.resource].map(Lanes::from)))
        } else if key.base.is_some() {
            (offset, self.read(opcode, 0, 4, &[key.index, address[1], key.resource].map(Lanes::from)))
        } else {
            // With a constant offset, it must stay inside its structure.
            let stride = self.stride();
            let can_widen = is_shareable && offset % 4 == 0 && offset.saturating_add(4 * u32::from(count)) <= stride;
            let (start, width) = if can_widen {
                (offset.min(stride.saturating_sub(16)), stride.min(16) as u8 / 4)
            } else {
                (offset, count)
            };
            (start, self.read(opcode, 0, width, &[key.index, Source::immediate(start), key.resource].map(Lanes::from)))
        };
        self.remember(operation, key, start, words);
        Lanes::from_fn(Mask::first(count), |lane| words[((offset - start) / 4) as u8 + lane])
    }

    pub(super) fn store_words(&mut self) -> Lanes {
        let mut store = Store { address: self.bits(1), words: self.bits(2) };
        if let Some(earlier) = self.pending.store.take() {
            let mut joined = earlier;
            for (lane, word) in (earlier.words.mask().end()..).zip(store.words.sources()) {
                joined.words[lane] = word;
            }
            // Copying the words into one register would cost what joining saves.
            if joined.words.is_uniform() { store = joined } else { self.write_words(earlier) }
        }
        match self.is_continued(store.words.mask().count()) {
            true => self.pending.store = Some(store),
            false => self.write_words(store),
        }
        Lanes::NONE
    }

    /// Whether the next access stores the words right after this one's, and they fit with the `count` so far.
    fn is_continued(&self, count: u8) -> bool {
        let (module, inst) = (self.module, self.inst);
        let Some((base, bytes)) = split_address(module, inst.operand(1)) else { return false };
        let end = bytes + 4 * u64::from(module.ty(inst.operand(2)).lanes);
        self.next_effect().is_some_and(|next| {
            (next.op, next.operand(0)) == (Ir::StoreWords, inst.operand(0))
                && count + module.ty(next.operand(2)).lanes <= 4
                && split_address(module, next.operand(1)) == Some((base, end))
        })
    }

    fn write_words(&mut self, Store { address, words }: Store) {
        let memory = Lanes::splat(self.bits(0)[0], words.mask());
        let first = address[0].into();
        match address[1].is_some() {
            true => self.machine.write(operation(Opcode::StoreStructured), &[memory, first, address[1].into(), words]),
            false => self.machine.write(operation(Opcode::StoreRaw), &[memory, first, words]),
        }
        // Until the next barrier, a thread may take groupshared memory to hold what it stored there.
        if self.module.resource(self.inst.operand(0)).is_none() {
            let (opcode, key, offset) = self.locate(address);
            self.remember(operation(opcode), key, offset, words);
        }
    }

    pub(super) fn atomic(&mut self) -> Lanes {
        let inst = self.inst;
        let [memory, address, value, comparand] = [0, 1, 2, 3].map(|index| self.bits(index));
        let (opcode, operands): (_, &[_]) = match inst.op {
            Ir::IncrementCounter => (Opcode::ImmAtomicAlloc, &[memory]),
            Ir::DecrementCounter => (Opcode::ImmAtomicConsume, &[memory]),
            _ if inst.operand(3).is_some() => (Opcode::ImmAtomicCmpExch, &[memory, address, comparand, value]),
            _ => (ATOMICS[inst.atomic() as usize].1, &[memory, address, value]),
        };
        let mut operation = operation(opcode).with(Traits::WRITES);
        operation.traits.set(Traits::OPTIONAL_RESULT, without_result(opcode).is_some());
        self.machine.vector(operation, 1, operands)
    }
}

/// An address of the IR, as what varies and a constant number of bytes. `None` if the offset in a structure varies.
fn split_address(module: &Module, address: Value) -> Option<(Option<Lane>, u64)> {
    let [first, second, ..] = address.lanes().map(|lane| module.origin(lane));
    let sum = &module[first.value()];
    if module.ty(address).lanes == 2 {
        Some((Some(first), module.lane_bits(second)?))
    } else if let Some(bytes) = module.lane_bits(first) {
        Some((None, bytes))
    } else if sum.op == Ir::IAdd
        && let Some(bytes) = module.as_u32(sum.operand(1))
    {
        Some((Some(module.origin(sum.operand(0).lane(0))), bytes.into()))
    } else {
        Some((Some(first), 0))
    }
}
