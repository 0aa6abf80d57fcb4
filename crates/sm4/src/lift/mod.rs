//! Lifts a program to the IR.
//!
//! Registers are the builder's, so `mov` and swizzles only rename, and values have the types of their opcodes.
//! Subroutines and hull phases are inlined, and `fcall` is a switch over its bodies. The lifter refuses what has no
//! meaning, so that whatever it accepts gives valid output; it leaves Direct3D's stricter rules to the validator.

mod arithmetic;
mod buffers;
mod calls;
mod declarations;
mod errors;
mod flow;
mod loops;
mod operands;
mod phases;
mod scan;
mod signatures;
mod simple;
mod textures;
mod varyings;

use dxshade_base::{IndexVec, Result, limits};
use dxshade_container::Container;
use dxshade_ir::{Builder, Reg, Region, ResourceId, Value};

use self::declarations::Declarations;
use self::simple::Simple;
use crate::{Cursor, Encoded, Flags, GlobalFlags, Instruction, Opcode, Program};

/// How many instructions may be visited, counting each time that inlining or looking ahead passes one.
const MAX_STEPS: usize = 4 * limits::IR_INSTRUCTIONS;

/// The buffers that lifting needs, to be reused.
#[derive(Default)]
pub struct Lifter {
    declared: Declarations,
    open: flow::Stack,
    writes: loops::Writes,
    handles: IndexVec<ResourceId, Value>,
}

impl Lifter {
    /// Builds the container's shader in a builder that has been reset.
    pub fn lift(&mut self, builder: &mut Builder, container: &Container<'_>) -> Result<()> {
        let program = Program::of(container)?;
        self.declared.begin(&mut builder.module.interface, container, &program)?;
        self.open.clear();
        self.writes.clear();
        let mut lift = Lift {
            b: builder,
            program,
            declared: &mut self.declared,
            open: &mut self.open,
            writes: &mut self.writes,
            handles: &mut self.handles,
            inputs: Reg(0),
            input_count: 0,
            usual_flags: dxshade_ir::Flags::empty(),
            subroutines: calls::Subroutines::default(),
            temps: Reg(0),
            outputs: Reg(0),
            phase: None,
            makes_control_points: false,
            instance: Value::NONE,
            returns_to: None,
            steps: 0,
        };
        lift.program()
    }
}

struct Lift<'a> {
    b: &'a mut Builder,
    program: Program<'a>,
    declared: &'a mut Declarations,
    open: &'a mut flow::Stack,
    writes: &'a mut loops::Writes,
    /// The handle of each declared range of one register, made at the start of the function.
    handles: &'a mut IndexVec<ResourceId, Value>,
    /// The builder's register for `v0`, and how many there are. Only a stage that takes one vertex or pixel has any.
    inputs: Reg,
    input_count: u32,
    /// Those of an instruction that asks for none itself.
    usual_flags: dxshade_ir::Flags,
    subroutines: calls::Subroutines<'a>,
    /// The builder's register for `r0`.
    temps: Reg,
    /// Its register for `o0`. Depth, coverage and stencil follow the numbered outputs.
    outputs: Reg,
    /// The opcode that began the hull shader's current phase.
    phase: Option<Opcode>,
    makes_control_points: bool,
    /// Which instance of a fork or join phase this is.
    instance: Value,
    /// The block that `ret` leaves, in a subroutine or a fork or join phase.
    returns_to: Option<Region>,
    steps: usize,
}

impl<'a> Lift<'a> {
    /// Lifts instructions up to the end of a main program, a phase or a subroutine.
    fn body(&mut self, mut cursor: Cursor<'a>) -> Result<()> {
        let mut instruction = Instruction::default();
        let outer = self.open.enter();
        while let Some(encoded) = self.after_simple(&mut cursor)? {
            self.b.place = encoded.offset as u32;
            let row = encoded.opcode.row();
            if row.flags.intersects(Flags::PHASE | Flags::FLOW | Flags::DECLARATION) {
                match encoded.opcode {
                    Opcode::Ret if self.open.is_empty() => break,
                    opcode if opcode == Opcode::Label || opcode.is(Flags::PHASE) => break,
                    opcode if opcode.is(Flags::FLOW) => {}
                    _ => {
                        self.declared.declare_among_code(&mut self.b.module, &encoded, &self.program)?;
                        continue;
                    }
                }
            }
            encoded.decode(&mut instruction)?;
            self.instruction(&instruction, &mut cursor)
                .and_then(|()| self.b.check_limits())
                .map_err(|error| locate(&encoded, error))?;
        }
        self.open.leave(outer).map_err(|error| error.at_offset(cursor.offset()))
    }

    /// The next instruction that is not simple, once those before it are lifted. A long run is cut short, so that
    /// the limits are checked.
    #[inline(always)]
    fn after_simple(&mut self, cursor: &mut Cursor<'a>) -> Result<Option<Encoded<'a>>> {
        if cursor.peek().is_some_and(|encoded| Simple::of(encoded.opcode).is_some()) {
            self.steps += self.simple_run(cursor);
        }
        self.step(cursor)
    }

    #[inline(always)]
    fn step(&mut self, cursor: &mut Cursor<'a>) -> Result<Option<Encoded<'a>>> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Err(errors::too_much_inlining(MAX_STEPS).at_offset(cursor.offset()));
        }
        cursor.next().transpose()
    }

    #[inline]
    fn instruction(&mut self, instruction: &Instruction, cursor: &mut Cursor<'a>) -> Result<()> {
        let row = instruction.opcode.row();
        if !row.stages.contains(self.program.stage) {
            return Err(errors::wrong_stage(self.program.stage.name()));
        }
        if row.flags.contains(Flags::FLOW) {
            return self.flow(instruction, cursor);
        }
        self.b.flags = self.flags_of(instruction);
        self.compute(instruction)
    }

    #[inline(always)]
    fn flags_of(&self, instruction: &Instruction) -> dxshade_ir::Flags {
        let (global, mut flags) = (self.declared.flags, self.usual_flags);
        if !instruction.precise().is_empty() {
            flags |= dxshade_ir::Flags::PRECISE;
        }
        if global.contains(GlobalFlags::MINIMUM_PRECISION) {
            flags.set(dxshade_ir::Flags::RELAXED, instruction.destinations().first().is_some_and(operands::is_relaxed));
        }
        if instruction.opcode.is(Flags::STATUS) {
            flags.set(dxshade_ir::Flags::FEEDBACK, !instruction[1].mask().is_empty());
        }
        flags
    }
}

/// An error inside a subroutine keeps its own place, and is not named after the calls that led there.
#[cold]
fn locate(encoded: &Encoded<'_>, error: dxshade_base::Error) -> dxshade_base::Error {
    if error.place().is_some() { error } else { encoded.locate(error) }
}
