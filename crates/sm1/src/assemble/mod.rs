//! The assembler. It reads listings, and what people wrote by hand for `D3DXAssembleShader`.
//!
//! It accepts what Microsoft's assembler does with validation off, and gives the same tokens: every name must exist in
//! the profile, but nothing checks what the instructions do together. One statement is ours: `dword 0x…, 0x…` puts
//! tokens in as they are, which is how an exact listing keeps what the syntax cannot say.

mod operand;
mod text;

use dxshade_base::{Result, Swizzle};

use self::text::{Number, Text};
use crate::encode::Encoder;
use crate::errors;
use crate::instruction::{Declaration, Destination, Instruction, ResultModifiers, SHIFT_NAMES, SamplerKind, Usage};
use crate::opcode::{Comparison, Head, OPCODES, Opcode};
use crate::version::Version;
use crate::version::profiles::{ONLY_PS_1, PS, PS_2, PS_2X, PS_3, VS, VS_2X, VS_3};

pub(crate) const RAW_TOKENS: &str = "dword";

/// A declaration has four bits for it.
const USAGE_INDICES: u8 = 16;

/// Whether `source` starts as SM1-3 assembly does: after any comments, with a version.
pub fn is_assembly(source: &[u8]) -> bool {
    version(&mut Text::new(source)).is_ok()
}

/// Assembles a shader. Of the preprocessor's directives, `source` may hold only `#line` and `#pragma`.
pub fn assemble(source: &[u8]) -> Result<Vec<u8>> {
    let mut text = Text::new(source);
    let version = version(&mut text)?;
    let mut assembler = Assembler { text, version };
    let mut encoder = Encoder::new(version);
    while !assembler.text.is_done() {
        if assembler.text.accept_word(RAW_TOKENS) {
            encoder.token(assembler.text.integer()?);
            while assembler.text.accept(b',') {
                encoder.token(assembler.text.integer()?);
            }
        } else {
            encoder.instruction(&assembler.instruction()?);
        }
    }
    Ok(encoder.finish())
}

fn version(text: &mut Text<'_>) -> Result<Version> {
    let start = *text;
    let version = if text.accept_word(RAW_TOKENS) {
        Version::from_token(text.integer()?)
    } else {
        // As Microsoft's does, this writes the 1.0 versions as 1.1: Direct3D 9 refuses them.
        Version::from_name(&text.dotted_word().replace("_1_0", "_1_1"))
    };
    version.ok_or_else(|| start.expected("a version from vs_1_1 to ps_3_0"))
}

struct Assembler<'a> {
    text: Text<'a>,
    version: Version,
}

impl Assembler<'_> {
    fn instruction(&mut self) -> Result<Instruction> {
        let start = self.text;
        let coissue = self.text.accept(b'+');
        if coissue && !self.version.is(ONLY_PS_1) {
            return Err(start.place(errors::not_in_profile(self.version, "co-issue")));
        }
        let mut predicate = None;
        if self.text.accept(b'(') {
            if !self.version.is(VS_2X | PS_2X) {
                return Err(start.place(errors::not_in_profile(self.version, "predication")));
            }
            predicate = Some(self.source()?);
            self.text.require(b')')?;
        }

        let start = self.text;
        let word = self.text.word("an instruction")?;
        let instruction =
            self.mnemonic(word).ok_or_else(|| start.place(errors::no_such_instruction(self.version, word)))?;
        let mut instruction = Instruction { coissue, predicate, ..instruction };
        self.operands(&mut instruction)?;
        self.rewrite(instruction)
            .ok_or_else(|| start.place(errors::not_in_profile(self.version, "`sub` of such a source")))
    }

    /// The instruction that a name with its suffixes stands for, still without operands.
    fn mnemonic(&self, word: &str) -> Option<Instruction> {
        let mut suffixes = word.split('_').peekable();
        let name = suffixes.next()?;
        let comparison = suffixes.next_if_map(|suffix| Comparison::from_name(suffix).ok_or(suffix));
        let info = OPCODES.iter().find(|row| {
            row.name == name && self.version.is(row.profiles) && row.head.has_comparison() == comparison.is_some()
        })?;
        let mut instruction = Instruction { comparison, ..Instruction::new(info.opcode) };

        match info.head {
            Head::Declaration => {
                let declaration = suffixes.next_if_map(|suffix| self.declaration(suffix).ok_or(suffix));
                instruction.literals[0] = declaration.or(self.version.is(PS).then_some(Declaration::PLAIN))?.0;
            }
            Head::Dst | Head::DstTest if self.version.is(ONLY_PS_1) => {
                let shift = suffixes.next_if_map(|suffix| SHIFT_NAMES.iter().find(|row| row.1 == suffix).ok_or(suffix));
                instruction.destination.shift = shift.map_or(0, |&(shift, _)| shift);
            }
            _ => {}
        }
        let mut allowed = self.allowed_modifiers(info.head);
        for suffix in suffixes {
            let &(flag, _) = ResultModifiers::NAMES.iter().find(|row| row.1 == suffix && allowed.contains(row.0))?;
            // Each may come only once.
            allowed.remove(flag);
            instruction.destination.modifiers.insert(flag);
        }
        Some(instruction)
    }

    fn allowed_modifiers(&self, head: Head) -> ResultModifiers {
        let mut allowed = ResultModifiers::empty();
        match head {
            Head::Declaration => {
                allowed.set(ResultModifiers::PARTIAL_PRECISION | ResultModifiers::CENTROID, self.version.is(PS));
            }
            Head::Dst | Head::DstTest => {
                allowed.set(ResultModifiers::SATURATE, self.version.is(VS_3 | PS));
                allowed.set(ResultModifiers::PARTIAL_PRECISION, self.version.is(PS_2));
            }
            _ => {}
        }
        allowed
    }

    /// What the first suffix of a `dcl` declares: `2d`, or `texcoord3`.
    fn declaration(&self, suffix: &str) -> Option<Declaration> {
        if let Some(kind) = SamplerKind::from_name(suffix) {
            return self.version.is(VS_3 | PS_2).then(|| Declaration::sampler(kind));
        }
        let name = suffix.trim_end_matches(|c: char| c.is_ascii_digit());
        let index = if name == suffix { 0 } else { suffix[name.len()..].parse().ok()? };
        let usage = Usage::from_name(name)?;
        (index < USAGE_INDICES && self.version.is(VS | PS_3)).then(|| Declaration::semantic(usage, index))
    }

    fn operands(&mut self, instruction: &mut Instruction) -> Result<()> {
        let info = instruction.opcode.info();
        if info.head.has_destination() {
            let Destination { modifiers, shift, .. } = instruction.destination;
            instruction.destination = Destination { modifiers, shift, ..self.destination()? };
        }
        if let Head::Definition(words) = info.head {
            for literal in &mut instruction.literals[..words.into()] {
                self.text.require(b',')?;
                *literal = self.literal(info.opcode)?;
            }
        }
        for (position, source) in instruction.sources[..info.sources.into()].iter_mut().enumerate() {
            if position > 0 || info.head.has_destination() {
                self.text.require(b',')?;
            }
            *source = self.source()?;
        }
        Ok(())
    }

    fn literal(&mut self, opcode: Opcode) -> Result<u32> {
        if opcode == Opcode::DefB {
            let value = ["false", "true"].into_iter().position(|word| self.text.accept_word(word));
            return value.map(|value| value as u32).ok_or_else(|| self.text.expected("`true` or `false`"));
        }
        let is_negative = !self.text.accept(b'+') && self.text.accept(b'-');
        if opcode == Opcode::DefI {
            let magnitude = self.text.integer()?;
            return Ok(if is_negative { magnitude.wrapping_neg() } else { magnitude });
        }
        let magnitude = match self.text.number()? {
            Number::Integer(value) => value as f32,
            Number::Float(value) => value,
        };
        Ok(magnitude.to_bits() | u32::from(is_negative) << 31)
    }

    /// What Microsoft's assembler writes in another way than it reads.
    fn rewrite(&self, mut instruction: Instruction) -> Option<Instruction> {
        let [first, second, ..] = &mut instruction.sources;
        match instruction.opcode {
            Opcode::Sub if !self.version.is(ONLY_PS_1) => {
                second.modifier = second.modifier.negated()?;
                instruction.opcode = Opcode::Add;
            }
            Opcode::Rcp | Opcode::Rsq | Opcode::Exp | Opcode::Log | Opcode::ExpP | Opcode::LogP
                if self.version.major() == 1 && first.swizzle == Swizzle::IDENTITY =>
            {
                // These read one lane, which is `w` unless the text says otherwise.
                first.swizzle = Swizzle::splat(3);
            }
            _ => {}
        }
        Some(instruction)
    }
}
