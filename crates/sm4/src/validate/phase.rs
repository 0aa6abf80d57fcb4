//! What is known so far of the registers of a shader, or of one phase of a hull shader, which starts afresh.

use std::collections::BTreeMap;

use dxshade_base::d3d::Interpolation;
use dxshade_base::{Error, Mask, Result};

use super::registers::Register;
use super::{errors, rule};
use crate::{Encoded, Kind, Opcode, Operand};

#[derive(Default)]
pub(super) struct PhaseRegisters {
    pub temps: Option<u32>,
    /// The length and the lanes of each `x` array.
    pub arrays: BTreeMap<u32, (u32, u8)>,
    pub total_temps: u64,
    /// The declared lanes, by register and then by stream.
    pub lanes: BTreeMap<Register, [Mask; 4]>,
    /// The lanes that an index range covers.
    pub indexable: BTreeMap<Register, Mask>,
    pub interpolations: BTreeMap<u32, Interpolation>,
    /// How many vertices the inputs so far have. A geometry shader declares its primitive after them.
    vertices: Option<u32>,
    /// Clip and cull lanes. Each stream has its own outputs.
    pub input_distances: u32,
    pub output_distances: [u32; 4],
    pub writes_depth: bool,
    /// The position is interpolated at the pixel's centre, which may lie outside the primitive.
    pub reads_centre: bool,
    pub is_per_sample: bool,
    /// Registers with lanes that their signature lacks, until an index range explains them.
    pub unlisted: BTreeMap<Register, Error>,
    /// By `r` register: the lanes that have been read or written.
    touched: Vec<Mask>,
    /// By register and lane: the first read, of those lanes that nothing has written so far.
    first_reads: BTreeMap<(u32, u8), Read>,
}

/// The instruction that reads a lane.
#[derive(Clone, Copy)]
struct Read {
    opcode: Opcode,
    offset: usize,
}

impl PhaseRegisters {
    /// Streams share their registers, so code may use the lanes of any.
    pub(super) fn lanes(&self, register: Register) -> Option<Mask> {
        self.lanes.get(&register).map(|streams| streams.iter().fold(Mask::NONE, |all, &lanes| all | lanes))
    }

    pub(super) fn indexable(&self, register: Register) -> bool {
        self.indexable.contains_key(&register)
    }

    pub(super) fn has_index_range(&self, kind: Kind) -> bool {
        self.indexable.keys().any(|register| register.kind == kind)
    }

    /// The scalars of one vertex of the stream that has the most.
    pub(super) fn widest_output(&self) -> u32 {
        let outputs = || self.lanes.iter().filter(|(register, _)| register.kind == Kind::Output);
        (0..4).map(|stream| outputs().map(|(_, lanes)| u32::from(lanes[stream].count())).sum()).max().unwrap_or(0)
    }

    /// At the end of the phase.
    pub(super) fn finish(&mut self) -> Result<()> {
        if let Some((_, fault)) = self.unlisted.pop_first() {
            return Err(fault);
        }
        match self.first_reads.iter().min_by_key(|(_, read)| read.offset) {
            Some((&(number, lane), read)) => {
                Err(errors::never_written(number, Mask::lane(lane)).within(read.opcode).at_offset(read.offset))
            }
            None => Ok(()),
        }
    }

    pub(super) fn note_read(&mut self, operand: &Operand, lanes: Mask, reader: &Encoded<'_>) {
        let read = Read { opcode: reader.opcode, offset: reader.offset };
        for lane in self.touch(operand, lanes).lanes() {
            self.first_reads.insert((operand.values[0], lane), read);
        }
    }

    pub(super) fn note_write(&mut self, operand: &Operand, lanes: Mask) {
        if operand.kind() == Kind::Temp {
            self.touch(operand, lanes);
            for lane in lanes.lanes() {
                self.first_reads.remove(&(operand.values[0], lane));
            }
        }
    }

    /// Gives those of the lanes that are used for the first time, if the operand is an `r` register.
    fn touch(&mut self, operand: &Operand, lanes: Mask) -> Mask {
        if operand.kind() != Kind::Temp || Some(operand.values[0]) >= self.temps {
            return Mask::NONE;
        }
        let number = operand.values[0] as usize;
        self.touched.resize(self.touched.len().max(number + 1), Mask::NONE);
        let untouched = lanes & !self.touched[number];
        self.touched[number] |= lanes;
        untouched
    }

    pub(super) fn require_vertices(&mut self, count: u32) -> Result<()> {
        rule(*self.vertices.get_or_insert(count) == count, "the inputs and the primitive differ in their vertices")
    }
}
