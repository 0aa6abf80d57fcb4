//! An executable instruction, in a value of fixed size that the decoder fills again and again, and that the
//! assembler and the selector fill for the encoder.

use std::num::NonZeroU8;
use std::ops::Index;

use dxshade_base::d3d::{Dimension, ReturnType};
use dxshade_base::{Mask, Result, named_enum};

use crate::{Flags, Nested, Opcode, Operand, errors};

/// The most that a row has: `sample_d_cl_s`.
const MAX_OPERANDS: usize = 8;
/// The operands and, after them, those inside their indices. It bounds their depth too.
pub(crate) const CAPACITY: usize = 32;

// The fields of the opcode token that belong to the opcode.
pub(crate) const CONTROLS: u32 = 0x00ff_f800;
pub(crate) const CONTROLS_SHIFT: u32 = 11;
pub(crate) const SATURATE: u32 = 1 << 13;
const NONZERO: u32 = 1 << 18;
const PRECISE_SHIFT: u32 = 19;

// The extended opcode tokens, each numbered one more than its place in `Instruction::extensions`.
const OFFSETS: usize = 0;
const DIMENSION: usize = 1;
const RETURN_TYPES: usize = 2;

named_enum! {
    /// The type of what `resinfo` and `sampleinfo` return.
    pub enum InfoType {
        Float = 0 => "",
        RcpFloat = 1 => "_rcpfloat",
        Uint = 2 => "_uint",
    }
}

bitflags::bitflags! {
    /// What `sync` waits for.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct SyncFlags: u32 {
        /// `_t`: the group's threads.
        const THREADS = 1;
        /// `_g`: writes to groupshared memory.
        const SHARED = 2;
        /// `_ugroup`: writes to UAVs, as the group sees them.
        const UAV_GROUP = 4;
        /// `_uglobal`: writes to UAVs, as the device sees them.
        const UAV_GLOBAL = 8;
    }
}

/// An instruction that is no declaration. Once decoded, it has exactly the operands of its opcode's row.
#[derive(Clone, Debug)]
// In this order, the fields that are mostly zero lie together, and are cleared by two stores.
#[repr(C)]
pub struct Instruction {
    pub(crate) operands: [Operand; CAPACITY],
    /// The extended opcode tokens by type, without their chaining bit; zero where absent.
    pub(crate) extensions: [u32; 3],
    /// The call site that `fcall` looks up in its interface's tables.
    pub call_site: u32,
    /// A word after the operands, which means nothing. FXC leaves one after some `samplepos` and `sample_*_s`.
    pub stray: Option<u32>,
    pub(crate) controls: u32,
    pub(crate) nested_count: u8,
    pub(crate) count: u8,
    pub opcode: Opcode,
}

impl Default for Instruction {
    fn default() -> Self {
        Self {
            opcode: Opcode::Nop,
            call_site: 0,
            stray: None,
            count: 0,
            nested_count: 0,
            controls: 0,
            extensions: [0; 3],
            operands: [Operand::NULL; CAPACITY],
        }
    }
}

impl Index<usize> for Instruction {
    type Output = Operand;

    /// The operand at this position of the row.
    #[inline]
    fn index(&self, position: usize) -> &Operand {
        debug_assert!(position < usize::from(self.count), "{} has no operand {position}", self.opcode);
        &self.operands[position % CAPACITY]
    }
}

impl Index<Nested> for Instruction {
    type Output = Operand;

    #[inline]
    fn index(&self, nested: Nested) -> &Operand {
        &self.operands[usize::from(nested.0.get()) % CAPACITY]
    }
}

/// Reading.
impl Instruction {
    #[inline]
    pub fn operands(&self) -> &[Operand] {
        &self.operands[..usize::from(self.count) % CAPACITY]
    }

    #[inline]
    pub fn destinations(&self) -> &[Operand] {
        &self.operands[..usize::from(self.opcode.row().destinations) % CAPACITY]
    }

    /// The operands after the destinations.
    #[inline]
    pub fn sources(&self) -> &[Operand] {
        &self.operands()[usize::from(self.opcode.row().destinations)..]
    }

    /// The operands inside the indices of the others.
    #[inline]
    pub fn nested(&self) -> &[Operand] {
        &self.operands[MAX_OPERANDS..][..usize::from(self.nested_count)]
    }

    /// `_sat`. `sync` has another use for the bit.
    #[inline]
    pub fn saturate(&self) -> bool {
        self.controls & SATURATE != 0 && self.opcode != Opcode::Sync
    }

    /// `_nz` rather than `_z`, for an opcode that tests.
    #[inline]
    pub fn tests_nonzero(&self) -> bool {
        self.controls & NONZERO != 0
    }

    /// The lanes of the result that may not be refactored.
    #[inline]
    pub fn precise(&self) -> Mask {
        Mask::new((self.controls >> PRECISE_SHIFT) as u8)
    }

    /// For `resinfo` and `sampleinfo`, which number the types differently.
    pub(crate) fn info_type(&self) -> InfoType {
        match (self.opcode, self.controls >> CONTROLS_SHIFT & 3) {
            (Opcode::SampleInfo, 1) => InfoType::Uint,
            (Opcode::ResInfo, number) => InfoType::from_number(number).unwrap_or(InfoType::Float),
            _ => InfoType::Float,
        }
    }

    /// For `sync`.
    pub(crate) fn sync_flags(&self) -> SyncFlags {
        SyncFlags::from_bits_truncate(self.controls >> CONTROLS_SHIFT)
    }

    /// `_aoffimmi`: texel offsets from -8 to 7. They may be present and all zero.
    #[inline]
    pub fn offsets(&self) -> Option<[i8; 3]> {
        let token = self.extensions[OFFSETS];
        (token != 0).then(|| [9, 13, 17].map(|shift| ((token >> shift << 4) as i8) >> 4))
    }

    /// `_indexable`: the resource's dimension and structure stride. Only model 5.0 repeats them here, and only
    /// resources of a class instance have no declaration to give them.
    pub fn dimension(&self) -> Option<(Dimension, u32)> {
        let token = self.extensions[DIMENSION];
        (token != 0).then(|| (Dimension::from_number(token >> 6 & 31).unwrap_or_default(), token >> 11 & 0xfff))
    }

    /// The types of the resource's channels, where [`dimension`](Self::dimension) is given.
    pub(crate) fn return_types(&self) -> Option<[ReturnType; 4]> {
        unpack_return_types(self.extensions[RETURN_TYPES] >> 6)
    }
}

/// Building.
impl Instruction {
    /// Makes this an instruction without operands or controls.
    #[inline]
    pub fn reset(&mut self, opcode: Opcode) {
        self.opcode = opcode;
        self.call_site = 0;
        self.count = 0;
        self.nested_count = 0;
        self.controls = 0;
        self.extensions = [0; 3];
        self.stray = None;
    }

    /// Appends the next operand of the row.
    pub fn push(&mut self, operand: Operand) {
        debug_assert!(usize::from(self.count) < self.opcode.row().operands.len());
        self.operands[usize::from(self.count)] = operand;
        self.count += 1;
    }

    /// Holds an operand for [`Operand::with_relative`].
    pub fn nest(&mut self, operand: Operand) -> Result<Nested> {
        let nested = self.reserve_nested()?;
        self.operands[usize::from(nested.0.get())] = operand;
        Ok(nested)
    }

    pub(crate) fn reserve_nested(&mut self) -> Result<Nested> {
        let place = NonZeroU8::new(MAX_OPERANDS as u8 + self.nested_count).filter(|place| place.get() < CAPACITY as u8);
        let place = place.ok_or_else(|| errors::too_many_relative_indices(CAPACITY - MAX_OPERANDS))?;
        self.nested_count += 1;
        Ok(Nested(place))
    }

    pub(crate) fn set_saturate(&mut self) {
        self.controls |= SATURATE;
    }

    pub(crate) fn set_tests_nonzero(&mut self) {
        debug_assert!(self.opcode.is(Flags::TEST));
        self.controls |= NONZERO;
    }

    pub(crate) fn set_precise(&mut self, lanes: Mask) {
        self.controls |= u32::from(lanes.bits()) << PRECISE_SHIFT;
    }

    pub(crate) fn set_info_type(&mut self, info_type: InfoType) {
        let number = if self.opcode == Opcode::SampleInfo { info_type as u32 / 2 } else { info_type as u32 };
        self.controls |= number << CONTROLS_SHIFT;
    }

    pub(crate) fn set_sync_flags(&mut self, flags: SyncFlags) {
        self.controls |= flags.bits() << CONTROLS_SHIFT;
    }

    pub(crate) fn set_offsets(&mut self, offsets: [i8; 3]) {
        let [u, v, w] = offsets.map(|offset| offset as u32 & 15);
        self.set_extension(OFFSETS, u << 9 | v << 13 | w << 17);
    }

    pub(crate) fn set_dimension(&mut self, dimension: Dimension, stride: u32) {
        self.set_extension(DIMENSION, (dimension as u32) << 6 | (stride & 0xfff) << 11);
    }

    pub(crate) fn set_return_types(&mut self, types: [ReturnType; 4]) {
        self.set_extension(RETURN_TYPES, pack_return_types(types) << 6);
    }

    fn set_extension(&mut self, place: usize, fields: u32) {
        self.extensions[place] = (place as u32 + 1) | fields;
    }
}

pub(crate) fn unpack_return_types(bits: u32) -> Option<[ReturnType; 4]> {
    let lane = |lane: u32| ReturnType::from_number(bits >> (4 * lane) & 15);
    Some([lane(0)?, lane(1)?, lane(2)?, lane(3)?])
}

pub(crate) fn pack_return_types(types: [ReturnType; 4]) -> u32 {
    types.iter().rev().fold(0, |bits, &ty| bits << 4 | ty as u32)
}
