//! Whether Direct3D would take a shader. The decoder, the listing and FXC's disassembler accept nearly anything, but
//! the runtime does not, so whatever writes bytecode needs to be told.
//!
//! One walk checks each instruction against the opcode table and against the declarations before it. The first
//! fault ends it.

mod declaration;
mod errors;
mod flow;
mod instruction;
mod operand;
mod phase;
mod registers;
mod signatures;
mod stage;
mod varying;

use dxshade_base::d3d::{Model, Stage};
use dxshade_base::{Result, ResultExt};
use dxshade_container::Container;

use self::declaration::Declared;
use self::flow::Flow;
use self::phase::PhaseRegisters;
use self::signatures::Signatures;
use crate::{Declaration, Encoded, Encoder, Flags, GlobalFlags, Instruction, Opcode, Program, syntax};

/// Checks the code of a container, and its agreement with the signatures. An error has its byte offset.
pub fn validate(container: &Container<'_>) -> Result<()> {
    let program = Program::of(container)?;
    let mut validator = Validator {
        program,
        signatures: Signatures::read(container)?,
        declared: Declared::default(),
        registers: PhaseRegisters::default(),
        flow: Flow::default(),
        current: Encoded { opcode: Opcode::Nop, tokens: &[], offset: 0 },
        phase: None,
        in_code: false,
    };
    let mut instruction = Instruction::default();
    let mut encoder = Encoder::new(program.stage, program.model);
    for encoded in program.instructions() {
        let encoded = encoded?;
        validator.current = encoded;
        // These faults lie in earlier instructions, and come with their own places.
        if encoded.opcode.is(Flags::PHASE) {
            validator.finish_phase()?;
        } else if encoded.opcode == Opcode::Label {
            validator.flow.require_closed()?;
        }
        let declaration = encoded.is_declaration().then(|| encoded.declaration(&program)).transpose()?;
        if declaration.is_none() {
            encoded.decode(&mut instruction)?;
        }
        validator.step(declaration.as_ref(), &instruction, &mut encoder).map_err(|error| encoded.locate(error))?;
    }
    validator.finish_phase()?;
    validator.require_stage_state().at_offset(program.instructions().offset())
}

struct Validator<'a> {
    program: Program<'a>,
    signatures: Signatures<'a>,
    declared: Declared,
    /// Each phase of a hull shader starts afresh.
    registers: PhaseRegisters,
    flow: Flow,
    current: Encoded<'a>,
    /// The opcode that started this part of a hull shader.
    phase: Option<Opcode>,
    /// Whether this phase has had an instruction.
    in_code: bool,
}

fn ensure(condition: bool, error: impl FnOnce() -> dxshade_base::Error) -> Result<()> {
    if condition { Ok(()) } else { Err(error()) }
}

fn rule(holds: bool, rule: &str) -> Result<()> {
    ensure(holds, || errors::broken_rule(rule))
}

fn within(what: &str, value: impl Into<u64>, low: u32, high: u32) -> Result<()> {
    let value = value.into();
    ensure((low.into()..=high.into()).contains(&value), || errors::out_of_range(what, value, low, high))
}

impl Validator<'_> {
    fn require_model(&self, what: &str, model: Model) -> Result<()> {
        ensure(self.program.model >= model, || errors::needs_model(what, model))
    }

    fn require_flag(&self, what: &str, flag: GlobalFlags) -> Result<()> {
        let name = || syntax::word_for(&syntax::GLOBAL_FLAGS, flag).unwrap_or_default();
        ensure(self.declared.flags.contains(flag), || errors::needs_flag(what, name()))
    }

    /// Checks the declaration if there is one, and else the instruction.
    fn step(
        &mut self,
        declaration: Option<&Declaration<'_>>,
        instruction: &Instruction,
        encoder: &mut Encoder,
    ) -> Result<()> {
        self.place(declaration)?;
        encoder.clear();
        if let Some(declaration) = declaration {
            self.declaration(declaration)?;
            encoder.declaration(declaration);
        } else {
            self.instruction(instruction)?;
            encoder.instruction(instruction)?;
        }
        // The decoder passes over words after the last operand, which writing it again leaves out.
        let extra = self.current.tokens.len().saturating_sub(encoder.tokens().len());
        ensure(extra == 0, || errors::extra_words(extra))
    }

    fn finish_phase(&mut self) -> Result<()> {
        self.registers.finish()?;
        std::mem::take(&mut self.flow).finish()
    }

    /// Whether the opcode may stand here at all.
    fn place(&mut self, declaration: Option<&Declaration<'_>>) -> Result<()> {
        let opcode = self.current.opcode;
        let row = opcode.row();
        let stage = self.program.stage;
        self.require_model("it", row.model)?;
        ensure(row.stages.contains(stage), || errors::wrong_stage("it", stage))?;
        if matches!(declaration, Some(Declaration::Message(_) | Declaration::Data { .. })) {
            return Ok(());
        }
        if stage == Stage::Hull {
            let starts = self.phase.is_none() == (opcode == Opcode::HsDecls);
            ensure(starts, || errors::misplaced("a hull shader starts with its one hs_decls"))?;
        }
        if opcode.is(Flags::PHASE) {
            self.start_phase(opcode)?;
        } else if declaration.is_some() {
            ensure(!self.in_code, errors::late_declaration)?;
        } else {
            ensure(self.phase != Some(Opcode::HsDecls), || errors::misplaced("hs_decls holds only declarations"))?;
            self.in_code = true;
        }
        Ok(())
    }

    /// Their opcodes are numbered in the order in which phases must come.
    fn start_phase(&mut self, phase: Opcode) -> Result<()> {
        let may_repeat = phase >= Opcode::HsForkPhase;
        let in_order = self.phase < Some(phase) || self.phase == Some(phase) && may_repeat;
        ensure(in_order, || errors::misplaced("one control point phase, fork phases and join phases come in order"))?;
        self.phase = Some(phase);
        self.in_code = false;
        self.registers = PhaseRegisters::default();
        Ok(())
    }
}
