//! The first pass: decodes a shader, checks it against its profile, and notes which registers it uses.
//!
//! That is all that a scan needs. The lifter may then take it that every instruction exists in the profile, and that
//! every register without an index is in range.

use dxshade_base::{Error, Mask, Result, limits};

use crate::decode::Decoder;
use crate::errors;
use crate::instruction::{Index, Instruction, SamplerKind};
use crate::opcode::{Head, Opcode};
use crate::register::{FILES, File, Register};
use crate::version::Version;
use crate::version::profiles::{ONLY_PS_1, ONLY_PS_13};

/// The most registers that a file of inputs, outputs or samplers has.
pub(super) const SMALL_FILE: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Located {
    pub instruction: Instruction,
    pub offset: usize,
}

impl Located {
    /// Gives an error this instruction's name and place.
    #[cold]
    pub(super) fn blame(&self, error: Error) -> Error {
        if error.place().is_some() {
            error
        } else {
            error.within(self.instruction.opcode.info().name).at_offset(self.offset)
        }
    }
}

/// What the code does with one register file.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FileUse {
    /// The lanes that are read or written, of the first registers.
    pub lanes: [Mask; SMALL_FILE],
    /// One more than the highest register that is named without an index.
    pub end: u16,
    pub is_indexed: bool,
    /// A bit for each of the first constants that has been defined. Reading one does not use the file.
    defined: [u64; 4],
}

impl FileUse {
    #[inline]
    fn add(&mut self, number: u16, lanes: Mask) {
        if self.defined.get(usize::from(number / 64)).is_some_and(|bits| bits >> (number % 64) & 1 != 0) {
            return;
        }
        self.end = self.end.max(number + 1);
        if let Some(used) = self.lanes.get_mut(usize::from(number)) {
            *used |= lanes;
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Program {
    /// Without the next two.
    pub code: Vec<Located>,
    /// The `dcl`s of inputs and outputs.
    pub declarations: Vec<Located>,
    /// They hold for the whole shader, wherever they stand.
    pub definitions: Vec<Located>,
    pub sampler_kinds: [Option<SamplerKind>; SMALL_FILE],
    pub has_flow: bool,
    uses: [FileUse; FILES.len()],
}

impl Program {
    pub(super) fn read(&mut self, bytes: &[u8]) -> Result<Version> {
        if bytes.len() > limits::INPUT_BYTES {
            return Err(errors::too_many("bytes", limits::INPUT_BYTES));
        }
        self.code.clear();
        self.declarations.clear();
        self.definitions.clear();
        (self.sampler_kinds, self.has_flow, self.uses) = Default::default();

        let mut decoder = Decoder::new(bytes, 0)?;
        let version = decoder.version();
        let mut instruction = Instruction::new(Opcode::Nop);
        while let Some(offset) = decoder.read_instruction(&mut instruction)? {
            let located = Located { instruction, offset };
            self.add(version, &located).map_err(|error| located.blame(error))?;
        }
        if version.is(ONLY_PS_1) {
            self.note_stages(version)?;
        }
        Ok(version)
    }

    #[inline]
    pub(super) fn uses(&self, file: File) -> &FileUse {
        &self.uses[file as usize]
    }

    /// The registers of a small file that are used, with their lanes.
    pub(super) fn used(&self, file: File) -> impl Iterator<Item = (Register, Mask)> {
        let FileUse { lanes, end, .. } = self.uses(file);
        (0..*end)
            .zip(lanes)
            .filter(|(_, lanes)| !lanes.is_empty())
            .map(move |(number, &lanes)| (Register::new(file, number), lanes))
    }

    fn add(&mut self, version: Version, located: &Located) -> Result<()> {
        let instruction = &located.instruction;
        let (opcode, info, to) = (instruction.opcode, instruction.opcode.info(), &instruction.destination);
        if !version.is(info.profiles) {
            return Err(errors::not_in_profile(version, "such instruction"));
        }
        if self.code.len() + self.declarations.len() + self.definitions.len() >= super::MAX_INSTRUCTIONS {
            return Err(errors::too_many("instructions", super::MAX_INSTRUCTIONS));
        }
        match info.head {
            Head::Declaration | Head::Definition(_) => return self.add_declaration(version, located),
            Head::Dst | Head::DstTest => self.note(version, to.register, to.index, to.mask)?,
            Head::Bare | Head::Test => self.has_flow = true,
        }
        let lanes = opcode.source_lanes(to.mask);
        for source in instruction.sources() {
            self.note(version, source.register, source.index, source.swizzle.reads(lanes))?;
        }
        if let Some(predicate) = &instruction.predicate {
            if !info.head.has_destination() || predicate.register.file != File::Predicate {
                return Err(errors::wrong_register(predicate.register, "predicate it"));
            }
            self.note(version, predicate.register, predicate.index, Mask::ALL)?;
        }
        if let Some((_, rows)) = opcode.matrix_shape() {
            let matrix = &instruction.sources[1];
            (1..rows).try_for_each(|row| self.note(version, matrix.register.plus(row), matrix.index, lanes))?;
        }
        self.code.push(*located);
        Ok(())
    }

    #[inline]
    fn note(&mut self, version: Version, register: Register, index: Option<Index>, lanes: Mask) -> Result<()> {
        let file = &mut self.uses[register.file as usize];
        if index.is_some() {
            file.is_indexed = true;
            return if register.file.is_indexable(version) {
                Ok(())
            } else {
                Err(errors::not_indexable(version, &register))
            };
        }
        check_range(version, register).map(|()| file.add(register.number, lanes))
    }

    /// Notes what ps_1_x uses without naming it. A destination's number is also that of a stage.
    fn note_stages(&mut self, version: Version) -> Result<()> {
        use Opcode::*;
        let stages = if version.is(ONLY_PS_13) { File::Texture } else { File::Temp };
        let mut coordinates = FileUse::default();
        for located in &self.code {
            let (opcode, stage) = (located.instruction.opcode, located.instruction.destination.register);
            let is_texture_instruction = opcode.slots(version).texture > 0;
            if is_texture_instruction && stage.file != stages {
                return Err(located.blame(errors::wrong_register(stage, "name a texture stage")));
            }
            if opcode.samples_stage() {
                self.uses[File::Sampler as usize].add(stage.number, Mask::ALL);
            }
            if (is_texture_instruction || opcode == TexKill) && !matches!(opcode, TexReg2Ar | TexReg2Gb | TexReg2Rgb) {
                coordinates.add(stage.number, Mask::ALL);
            }
            if matches!(opcode, TexDepth | TexM3x2Depth) {
                self.uses[File::Depth as usize].add(0, Mask::X);
            }
        }
        if version.is(ONLY_PS_13) {
            self.uses[File::Texture as usize] = coordinates;
        }
        self.uses[File::Target as usize].add(0, Mask::ALL);
        Ok(())
    }

    fn add_declaration(&mut self, version: Version, located: &Located) -> Result<()> {
        let instruction = &located.instruction;
        let register = instruction.destination.register;
        check_range(version, register)?;
        match (instruction.opcode, register.file) {
            (Opcode::Dcl, File::Sampler) => {
                self.sampler_kinds[usize::from(register.number)] = instruction.declaration().sampler_kind();
            }
            (Opcode::Dcl, File::Input | File::Texture | File::Output | File::Misc) => self.declarations.push(*located),
            (Opcode::Def, File::Constant) | (Opcode::DefI, File::IntConstant) | (Opcode::DefB, File::BoolConstant) => {
                self.definitions.push(*located);
                if let Some(bits) = self.uses[register.file as usize].defined.get_mut(usize::from(register.number / 64))
                {
                    *bits |= 1 << (register.number % 64);
                }
            }
            _ => return Err(errors::wrong_register(register, "be declared so")),
        }
        Ok(())
    }
}

#[inline]
fn check_range(version: Version, register: Register) -> Result<()> {
    if register.number < register.file.size(version) {
        Ok(())
    } else {
        Err(errors::no_such_register(version, &register))
    }
}
