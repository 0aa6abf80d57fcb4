//! The first pass: decodes a shader, checks it against its profile, and notes which registers it uses.
//!
//! That is all that a scan needs. The lifter may then take it that every instruction exists in the profile, and that
//! every register without an index is in range.

use dxshade_base::{Error, Mask, Result, limits};

use super::MAX_INSTRUCTIONS;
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
    /// What is past `length` is left from an earlier shader.
    code: Vec<Located>,
    length: usize,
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
        self.declarations.clear();
        self.definitions.clear();
        (self.sampler_kinds, self.has_flow, self.uses) = Default::default();

        let mut decoder = Decoder::new(bytes, 0)?;
        let version = decoder.version();
        let mut code = std::mem::take(&mut self.code);
        let result = self.read_code(&mut decoder, &mut code);
        self.code = code;
        result?;
        if version.is(ONLY_PS_1) {
            self.note_stages(version)?;
        }
        Ok(version)
    }

    /// Decodes over the last shader's instructions, since making or moving one costs as much as decoding it.
    fn read_code(&mut self, decoder: &mut Decoder<'_>, code: &mut Vec<Located>) -> Result<()> {
        let (version, mut length) = (decoder.version(), 0);
        for _ in 0..=MAX_INSTRUCTIONS {
            if length == code.len() {
                code.push(Located { instruction: Instruction::new(Opcode::Nop), offset: 0 });
            }
            let located = &mut code[length];
            let Some(offset) = decoder.read_instruction(&mut located.instruction)? else {
                self.length = length;
                return Ok(());
            };
            located.offset = offset;
            let is_code = self.add(version, located).map_err(|error| located.blame(error))?;
            length += usize::from(is_code);
        }
        Err(errors::too_many("instructions", MAX_INSTRUCTIONS).at_offset(decoder.offset()))
    }

    /// All but the declarations and definitions.
    #[inline]
    pub(super) fn code(&self) -> &[Located] {
        &self.code[..self.length]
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

    /// Each register of an input, output or sampler that the code names, in order, with the lanes that it names.
    pub(super) fn mentions(&self, version: Version) -> Vec<(Register, Mask)> {
        let mut mentions: Vec<(Register, Mask)> = Vec::new();
        for Located { instruction, .. } in self.code() {
            let (opcode, to) = (instruction.opcode, instruction.destination);
            let written = opcode.info().head.has_destination().then_some((to.register, to.mask));
            let read = instruction.sources().iter().map(|source| (source.register, source.swizzle.reads(Mask::ALL)));
            let stage = (version.is(ONLY_PS_1) && opcode.samples_stage()).then_some(to.register.number);
            let sampler = stage.map(|number| (Register::new(File::Sampler, number), Mask::ALL));
            for (register, lanes) in written.into_iter().chain(read).chain(sampler) {
                let is_small = usize::from(register.number) < SMALL_FILE;
                match mentions.iter_mut().find(|(known, _)| *known == register) {
                    Some((_, known)) => *known |= lanes,
                    None => mentions.extend(is_small.then_some((register, lanes))),
                }
            }
        }
        mentions
    }

    /// Gives whether the instruction belongs in the code.
    #[inline]
    fn add(&mut self, version: Version, located: &Located) -> Result<bool> {
        let instruction = &located.instruction;
        let opcode = instruction.opcode;
        let info = instruction.opcode.info();
        let to = &instruction.destination;
        if !version.is(info.profiles) {
            return Err(errors::not_in_profile(version, "such instruction"));
        }
        match info.head {
            Head::Declaration | Head::Definition(_) => return self.add_declaration(version, located).map(|()| false),
            Head::Dst | Head::DstTest => self.note(version, to.register, to.index, || to.mask)?,
            Head::Bare | Head::Test => self.has_flow = true,
        }
        let lanes = || opcode.source_lanes(to.mask);
        for source in instruction.sources() {
            self.note(version, source.register, source.index, || source.swizzle.reads(lanes()))?;
        }
        if let Some(predicate) = &instruction.predicate {
            if !info.head.has_destination() || predicate.register.file != File::Predicate {
                return Err(errors::wrong_register(predicate.register, "predicate it"));
            }
            self.note(version, predicate.register, predicate.index, || Mask::ALL)?;
        }
        if let Some((_, rows)) = opcode.matrix_shape() {
            let matrix = &instruction.sources[1];
            (1..rows).try_for_each(|row| self.note(version, matrix.register.plus(row), matrix.index, lanes))?;
        }
        Ok(true)
    }

    #[inline(always)]
    fn note(
        &mut self,
        version: Version,
        register: Register,
        index: Option<Index>,
        lanes: impl Fn() -> Mask,
    ) -> Result<()> {
        if index.is_some() {
            self.uses[register.file as usize].is_indexed = true;
            let can_be = register.file.is_indexable(version);
            return if can_be { Ok(()) } else { Err(errors::not_indexable(version, &register)) };
        }
        check_range(version, register)?;
        // Most operands are of the first two files, whose lanes nothing asks for.
        match register.file {
            File::Temp => {}
            File::Constant => self.uses[File::Constant as usize].add(register.number, Mask::ALL),
            file => self.uses[file as usize].add(register.number, lanes()),
        }
        Ok(())
    }

    /// Notes what ps_1_x uses without naming it. A destination's number is also that of a stage.
    fn note_stages(&mut self, version: Version) -> Result<()> {
        use Opcode::*;
        let stages = if version.is(ONLY_PS_13) { File::Texture } else { File::Temp };
        let mut coordinates = FileUse::default();
        for located in &self.code[..self.length] {
            let opcode = located.instruction.opcode;
            let stage = located.instruction.destination.register;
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
