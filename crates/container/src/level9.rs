//! Aon9: a second copy of a `4_0_level_9_*` shader, as Shader Model 2 code for Direct3D 9 hardware, with the tables
//! that tell the runtime how to feed it from Direct3D 10's constant buffers, views and samplers. The Xbox chunks
//! XNAS and XNAP have the same layout.
//!
//! Microsoft does not document the format. A header gives the place of the code, and the count and offset of five
//! tables; the tables and then the code follow.

use dxshade_base::{Reader, Result};

use crate::fields::{Records, halves, join_halves, table, words};
use crate::{Chunk, Writer};

const HEADER_SIZE: usize = 36;
const FLOAT_SIZE: u32 = 12;
const LANE_SIZE: u32 = 8;
const SAMPLER_SIZE: u32 = 4;
const GENERATED_SIZE: u32 = 4;

/// The header's version word is the code's, but always of model 2.0.
const MODEL_2_0: u16 = 0x0200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Level9<'a> {
    pub floats: Vec<FloatMapping>,
    /// Loop counts, in `i` registers.
    pub integers: Vec<LaneMapping>,
    pub booleans: Vec<LaneMapping>,
    pub samplers: Vec<SamplerMapping>,
    pub generated: Vec<GeneratedConstant>,
    pub code: &'a [u8],
    /// Where `code` starts in the container; the writer ignores it.
    pub code_offset: usize,
}

/// Rows of a constant buffer that are copied to `c` registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMapping {
    pub buffer: u16,
    pub first_row: u16,
    pub rows: u16,
    /// A `c` register, or a clip plane from [`Self::FIRST_CLIP_PLANE`] on.
    pub target: u16,
    /// What each lane is converted from: 0 float, 1 bool, 2 int, 3 uint.
    pub conversions: [u8; 4],
}

impl FloatMapping {
    pub const FIRST_CLIP_PLANE: u16 = 0x1000;
}

/// One lane of a constant buffer that is copied to an `i` or `b` register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneMapping {
    pub buffer: u16,
    pub row: u16,
    pub lane: u16,
    pub target: u16,
}

/// The view and sampler that one Direct3D 9 sampler stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SamplerMapping {
    pub resource: u8,
    pub sampler: u8,
    pub target: u8,
}

/// A `c` register that the runtime fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GeneratedConstant {
    /// 0 for the half-pixel offset of the position, 1 for the instance's number.
    pub meaning: u16,
    pub target: u16,
}

impl<'a> Level9<'a> {
    pub fn parse(chunk: Chunk<'a>) -> Result<Self> {
        let mut header = chunk.reader();
        let [_size, _version, code_size, code, floats, integers, booleans, samplers, generated] = words(&mut header)?;
        let records = |count_and_offset, size| {
            let [count, offset] = halves(count_and_offset).map(u32::from);
            Records { offset, count, size }
        };
        let lane = |record: &mut Reader<'_>| {
            let [[buffer, row], [lane, target]] = words(record)?.map(halves);
            Ok(LaneMapping { buffer, row, lane, target })
        };
        let mut code = header.at(code)?;
        Ok(Self {
            floats: table(&header, records(floats, FLOAT_SIZE), |record| {
                let [[buffer, first_row], [rows, target]] = words(record)?.map(halves);
                Ok(FloatMapping { buffer, first_row, rows, target, conversions: record.array()? })
            })?,
            integers: table(&header, records(integers, LANE_SIZE), lane)?,
            booleans: table(&header, records(booleans, LANE_SIZE), lane)?,
            samplers: table(&header, records(samplers, SAMPLER_SIZE), |record| {
                record.array().map(|[resource, sampler, target, _]| SamplerMapping { resource, sampler, target })
            })?,
            generated: table(&header, records(generated, GENERATED_SIZE), |record| {
                record.u32().map(halves).map(|[meaning, target]| GeneratedConstant { meaning, target })
            })?,
            code_offset: code.offset(),
            code: code.bytes(code_size)?,
        })
    }

    /// The contents of the chunk. Its offsets have 16 bits, which is room for far more than Direct3D 9 has registers.
    pub fn write(&self) -> Vec<u8> {
        /// Appends a table, and returns its count and offset as the header has them.
        fn rows<T, const N: usize>(out: &mut Writer, rows: &[T], record: impl Fn(&T) -> [u32; N]) -> u32 {
            let words: Vec<u32> = rows.iter().flat_map(record).collect();
            join_halves(rows.len() as u16, out.words(&words) as u16)
        }
        let lane = |row: &LaneMapping| [join_halves(row.buffer, row.row), join_halves(row.lane, row.target)];

        let mut out = Writer::default();
        out.reserve(HEADER_SIZE);
        let samplers =
            rows(&mut out, &self.samplers, |row| [u32::from_le_bytes([row.resource, row.sampler, row.target, 0])]);
        let floats = rows(&mut out, &self.floats, |row| {
            let conversions = u32::from_le_bytes(row.conversions);
            [join_halves(row.buffer, row.first_row), join_halves(row.rows, row.target), conversions]
        });
        let booleans = rows(&mut out, &self.booleans, lane);
        let integers = rows(&mut out, &self.integers, lane);
        let generated = rows(&mut out, &self.generated, |row| [join_halves(row.meaning, row.target)]);
        let code = out.bytes(self.code);

        let [_, stage] = halves(self.code.first_chunk().map_or(0, |&word| u32::from_le_bytes(word)));
        let (size, version, code_size) = (out.position(), join_halves(MODEL_2_0, stage), self.code.len() as u32);
        out.patch(0, &[size, version, code_size, code, floats, integers, booleans, samplers, generated]);
        out.finish()
    }
}
