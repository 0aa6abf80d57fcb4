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
    /// Clip and cull lanes, of inputs and then of each stream's outputs.
    pub distances: [u32; 5],
    pub writes_depth: bool,
    /// The position is interpolated at the pixel's centre, which may lie outside the primitive.
    pub reads_centre: bool,
    pub is_per_sample: bool,
    /// Registers with lanes that their signature lacks, until an index range explains them.
    pub unlisted: BTreeMap<Register, Error>,
    /// By `r` register: the lanes that have been read or written.
    touched: Vec<Mask>,
    /// By register and lane: the first read, of those lanes that nothing has written so far.
    first_reads: BTreeMap<(u32, u8), (Opcode, usize)>,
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
        self.unlisted.pop_first().map_or(Ok(()), |(_, fault)| Err(fault))?;
        let unwritten = self.first_reads.iter().map(|(&lane, &read)| (lane, read));
        unwritten.min_by_key(|(_, (_, offset))| *offset).map_or(Ok(()), |((number, lane), (opcode, offset))| {
            Err(errors::never_written(number, Mask::lane(lane)).within(opcode).at_offset(offset))
        })
    }

    /// Notes that an instruction reads or writes these lanes of an operand.
    pub(super) fn touch(&mut self, operand: &Operand, lanes: Mask, reader: Option<&Encoded<'_>>) {
        let number = operand.values[0];
        if operand.kind() != Kind::Temp || Some(number) >= self.temps {
            return;
        }
        self.touched.resize(self.touched.len().max(number as usize + 1), Mask::NONE);
        let untouched = lanes & !self.touched[number as usize];
        self.touched[number as usize] |= lanes;
        match reader {
            Some(reader) => {
                self.first_reads.extend(untouched.lanes().map(|lane| ((number, lane), (reader.opcode, reader.offset))))
            }
            None => lanes.lanes().for_each(|lane| _ = self.first_reads.remove(&(number, lane))),
        }
    }

    pub(super) fn require_vertices(&mut self, count: u32) -> Result<()> {
        rule(*self.vertices.get_or_insert(count) == count, "the inputs and the primitive differ in their vertices")
    }
}
