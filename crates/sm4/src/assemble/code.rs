//! The statements after the profile, a line each.

use std::collections::HashMap;

use dxshade_base::Result;
use dxshade_base::d3d::{Model, Stage};

use super::chunks::Overrides;
use super::declaration::Context;
use super::scanner::{Scanner, variant_named};
use crate::opcode::{V4_0, V4_1, V5_0, V5_1};
use crate::{Encoder, Flags, Instruction, Opcode, Token, syntax};

/// Longer than any opcode's name.
const MAX_NAME_LENGTH: usize = 40;

/// All that the text says from its profile on.
pub(super) struct Code {
    /// The contents of the code chunk.
    pub bytes: Vec<u8>,
    pub statements: Vec<Statement>,
    /// Whether the closing comment counts no instructions, as it does for a container without statistics.
    pub uncounted: bool,
    pub overrides: Overrides,
}

/// Where a statement starts.
pub(super) struct Statement {
    pub in_code: usize,
    pub in_text: usize,
}

impl Scanner<'_> {
    /// Passes a profile such as `ps_5_0`, if one comes next.
    pub(super) fn profile(&mut self) -> Option<(Stage, Model)> {
        self.peek();
        let mut ahead = *self;
        let (stage, version) = ahead.adjacent(|byte| byte.is_ascii_alphanumeric() || byte == b'_').split_once('_')?;
        let stage = variant_named(Stage::ALL, Stage::name, stage)?;
        let model = syntax::value_of(&[(V4_0, "4_0"), (V4_1, "4_1"), (V5_0, "5_0"), (V5_1, "5_1")], version)?;
        *self = ahead;
        Some((stage, model))
    }

    /// Reads on from the end of the profile to the end of the text.
    pub(super) fn code(&mut self, stage: Stage, model: Model) -> Result<Code> {
        let mut assembler = Assembler {
            opcodes: Opcode::ALL.iter().map(|&opcode| (opcode.name().to_ascii_lowercase(), opcode)).collect(),
            encoder: Encoder::new(stage, model),
            has_ranges: model >= V5_1,
            instruction: Instruction::default(),
            list: Vec::new(),
            overrides: Overrides::default(),
        };
        let (mut statements, mut uncounted) = (Vec::new(), false);
        self.end_of_line()?;
        while !self.rest().is_empty() {
            if self.peek().is_some() && !self.next_is("#line") {
                statements.push(Statement { in_code: assembler.encoder.position(), in_text: self.position() });
                assembler.statement(self).and_then(|()| self.end_of_line()).map_err(|error| self.locate(error))?;
            } else if self.accept("//") && self.accept(syntax::INSTRUCTION_COUNT) {
                uncounted = self.next_is("0 ");
            }
            self.line();
        }
        Ok(Code { bytes: assembler.encoder.finish(), statements, uncounted, overrides: assembler.overrides })
    }

    /// Passes the number and the offset that a listing may put before an instruction.
    fn margin(&mut self) -> Result<()> {
        while self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            self.number::<u32>()?;
            self.accept(":");
        }
        Ok(())
    }
}

struct Assembler {
    /// By their names in lower case.
    opcodes: HashMap<String, Opcode>,
    encoder: Encoder,
    has_ranges: bool,
    /// Room that each statement uses again.
    instruction: Instruction,
    list: Vec<Token>,
    overrides: Overrides,
}

impl Assembler {
    fn statement(&mut self, text: &mut Scanner<'_>) -> Result<()> {
        text.margin()?;
        if text.peek().is_none() || text.accept(syntax::UNDECIPHERABLE) {
            // The listing did not keep this custom data.
        } else if text.next_is(".") {
            self.overrides.directive(text)?;
        } else if text.accept(syntax::IMMEDIATE_CONSTANTS) {
            self.encoder.declaration(&text.immediate_constants(&mut self.list)?);
        } else if let Some(&(error, _)) = syntax::MESSAGES.iter().find(|row| text.accept(row.1)) {
            text.message(error, &mut self.instruction, &mut self.encoder)?;
        } else {
            let opcode = self.opcode(text)?;
            self.instruction.reset(opcode);
            if opcode.is(Flags::DECLARATION) {
                let context =
                    Context { has_ranges: self.has_ranges, list: &mut self.list, scratch: &mut self.instruction };
                self.encoder.declaration(&text.declaration(opcode, context)?);
            } else {
                text.instruction(&mut self.instruction)?;
                self.encoder.instruction(&self.instruction)?;
            }
        }
        Ok(())
    }

    /// Passes the longest name of an opcode that the next word starts with. The rest of the word is suffixes.
    fn opcode(&self, text: &mut Scanner<'_>) -> Result<Opcode> {
        let mut ahead = *text;
        let word = ahead.word("an instruction")?;
        let lower = word[..word.len().min(MAX_NAME_LENGTH)].to_ascii_lowercase();
        // FXC writes `dcl_globalFlagsnone`.
        let mut name = lower.strip_suffix("none").filter(|name| name.ends_with("flags")).unwrap_or(&lower);
        loop {
            if let Some(&opcode) = self.opcodes.get(name) {
                text.advance(name.len());
                return Ok(opcode);
            }
            name = name.rsplit_once('_').ok_or_else(|| text.unknown("instruction", word))?.0;
        }
    }
}
