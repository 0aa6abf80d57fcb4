//! The machine's allocated code in Direct3D 9's terms: its opcodes, and its registers, literals included. A step may
//! still break the rules of the profile, and so become several instructions.

use dxshade_base::{IndexVec, Mask, Result, Swizzle};
use dxshade_ir::{ElementId, Module, VariableId};
use dxshade_machine::{File as Held, Fixed, Inst, Lanes, Machine, Modifiers, Op, Reading, Source, Traits};

use super::flow::{Flow, Test};
use super::literals::{Freedom, Literals, Row};
use super::profile::Profile;
use super::registers::{BOOLEAN, BY_LOOP_COUNTER, CONSTANT, COUNT, PORT, SAMPLER};
use super::selection::{as_float, op};
use super::signature::Ports;
use crate::instruction::{Destination, Modifier, ResultModifiers};
use crate::opcode::{Comparison, OPCODES, Opcode};
use crate::register::{File, Register};

/// What `sincos` wants in its last two sources before Shader Model 3: `D3DSINCOSCONST1` and `D3DSINCOSCONST2`.
const SINCOS_CONSTANTS: [[f32; 4]; 2] =
    [[-1.550_099_2e-6, -2.170_139e-5, 0.002_604_166_7, 0.000_260_416_68], [-0.020_833_334, -0.125, 1.0, 0.5]];

/// A source, with only those positions of its swizzle that matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Operand {
    pub register: Register,
    /// The lane of a temporary, or the loop counter, that is added to the register's number.
    pub index: Option<(Register, u8)>,
    pub lanes: Reading,
    pub modifier: Modifier,
}

impl Operand {
    pub(super) const NONE: Self =
        Self { register: Register::ADDRESS, index: None, lanes: Reading::NONE, modifier: Modifier::None };

    /// The lanes in `mask`, each in its own position.
    pub(super) fn new(register: Register, mask: Mask) -> Self {
        Self { register, lanes: Reading::new(Swizzle::IDENTITY, mask), ..Self::NONE }
    }

    pub(super) fn positions(&self) -> Mask {
        self.lanes.positions()
    }

    pub(super) fn reads(&self) -> Mask {
        self.lanes.reads()
    }

    /// The lane at one position, in all.
    pub(super) fn spread(self, position: u8) -> Self {
        let lanes =
            self.lanes.get(position).map_or(Reading::NONE, |lane| Reading::new(Swizzle::splat(lane), Mask::ALL));
        Self { lanes, ..self }
    }

    pub(super) fn only(self, mask: Mask) -> Self {
        Self { lanes: self.lanes.only(mask), ..self }
    }

    pub(super) fn negated(self) -> Self {
        Self { modifier: self.modifier.negated().unwrap_or(self.modifier), ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub opcode: Opcode,
    /// An instruction that steers control has none.
    pub to: Option<Destination>,
    pub sources: [Operand; 4],
    pub comparison: Option<Comparison>,
    pub place: u32,
}

impl Step {
    pub(super) fn new(opcode: Opcode, operands: &[Operand]) -> Self {
        let mut sources = [Operand::NONE; 4];
        sources[..operands.len()].copy_from_slice(operands);
        Self { opcode, to: None, sources, comparison: None, place: 0 }
    }

    pub(super) fn operands(&self) -> &[Operand] {
        // `texkill` encodes what it reads as a destination.
        let count = if self.opcode == Opcode::TexKill { 1 } else { self.opcode.info().sources };
        &self.sources[..count.into()]
    }

    pub(super) fn is_flow(&self) -> bool {
        self.to.is_none() && self.opcode != Opcode::TexKill
    }
}

/// The output that an instruction writes, if it is the `mov` of one that must be written whole.
fn whole_output(inst: &Inst) -> Option<ElementId> {
    (inst.op() == op(Opcode::Mov)).then_some(ElementId(inst.operation.control))
}

/// Notes the lanes of the ports that allocated code touches.
pub(super) fn note_ports(machine: &Machine, ports: &mut Ports) {
    for (inst, operands) in machine.instructions() {
        if let Some(element) = whole_output(inst) {
            ports[element].used = Mask::ALL;
        }
        let mut note = |source: Source, lanes: &dyn Fn() -> Mask| {
            if source.file == Held::Fixed
                && let Fixed { file: PORT, indices: [element, ..], .. } = *machine.register(source)
            {
                ports[ElementId(element)].used |= lanes();
            }
        };
        note(inst.destination, &|| inst.lanes);
        operands.iter().for_each(|operand| note(operand.first(), &|| Reading::of(operand).reads()));
    }
}

pub(super) struct Steps<'a> {
    module: &'a Module,
    machine: &'a Machine,
    profile: &'a Profile,
    ports: &'a Ports,
    pub literals: Literals,
    pub flow: Flow<'a>,
    /// The first register of each table that has been read.
    tables: IndexVec<VariableId, Option<u16>>,
    sincos_constants: Option<u16>,
}

impl<'a> Steps<'a> {
    pub(super) fn of(module: &'a Module, machine: &'a Machine, profile: &'a Profile, ports: &'a Ports) -> Result<Self> {
        let literals = Literals::new(&module.interface);
        let flow = Flow::new(&module.interface, profile)?;
        let tables = module.variables.iter().map(|_| None).collect();
        let mut steps = Self { module, machine, profile, ports, literals, flow, tables, sincos_constants: None };
        steps.flow.steps.reserve(machine.instructions().len());
        for (inst, operands) in machine.instructions() {
            steps.add(inst, operands).map_err(|error| error.at_offset(inst.place as usize))?;
        }
        Ok(steps)
    }

    fn add(&mut self, inst: &Inst, lanes: &[Lanes]) -> Result<()> {
        let opcode = match inst.op() {
            op if op.is_flow() => return self.add_flow(inst, lanes),
            Op::Add => Opcode::Add,
            Op::Mul => Opcode::Mul,
            Op::Mad => Opcode::Mad,
            Op::Dot => Opcode::Dp4,
            Op::Other(opcode) => OPCODES[usize::from(opcode)].opcode,
            _ => Opcode::Mov,
        };
        let whole_output = whole_output(inst).map(|element| self.ports[element].register);
        let mut to = match whole_output {
            Some(register) => Destination::new(register),
            None => Destination { mask: inst.lanes, ..Destination::new(self.register(inst.destination).0) },
        };
        to.modifiers.set(ResultModifiers::SATURATE, inst.is(Traits::SATURATED));
        let freedom = if whole_output.is_some_and(|register| register.file == File::Target) {
            Freedom::None
        } else if self.profile.reads_texture(opcode) {
            Freedom::Swizzle
        } else {
            self.freedom_of_arithmetic()
        };
        let mut step = Step {
            opcode,
            to: (opcode != Opcode::TexKill).then_some(to),
            sources: self.operands(lanes, freedom),
            comparison: None,
            place: inst.place,
        };
        if opcode == Opcode::SinCos && !self.profile.is_model_3() {
            step.opcode = Opcode::SinCos2;
            [step.sources[1], step.sources[2]] = self.sincos_operands();
        }
        self.flow.steps.push(step);
        self.literals.check(self.profile)
    }

    fn add_flow(&mut self, inst: &Inst, lanes: &[Lanes]) -> Result<()> {
        let Some(tested) = lanes.first().map(Lanes::first) else { return self.flow.steer(inst.op(), None) };
        if tested.file == Held::Fixed && self.machine.register(tested).file == COUNT {
            return self.flow.count(self.machine.register(tested));
        }
        let [tested, ..] = self.operands(lanes, self.freedom_of_arithmetic());
        self.flow.steer(inst.op(), Some(Test { tested, is_inverted: inst.is(Traits::ON_ZERO) }))
    }

    fn freedom_of_arithmetic(&self) -> Freedom {
        self.profile.swizzles.map_or(Freedom::All, Freedom::Few)
    }

    fn sincos_operands(&mut self) -> [Operand; 2] {
        let rows = SINCOS_CONSTANTS.map(|row| Row::full(row.map(f32::to_bits)));
        let first = *self.sincos_constants.get_or_insert_with(|| self.literals.add(&rows));
        [first, first + 1].map(|number| Operand::new(Register::new(File::Constant, number), Mask::ALL))
    }

    fn operands(&mut self, all: &[Lanes], freedom: Freedom) -> [Operand; 4] {
        let mut operands = [Operand::NONE; 4];
        let mut literals = [None; 4];
        for (position, lanes) in all.iter().enumerate() {
            let first @ Source { modifiers, .. } = lanes.first();
            if first.file == Held::Immediate {
                literals[position] = Some(Row::of(lanes));
                continue;
            }
            let (register, index) = self.register(first);
            let modifier = match (modifiers.contains(Modifiers::NEGATE), modifiers.contains(Modifiers::ABSOLUTE)) {
                (false, false) => Modifier::None,
                (true, false) => Modifier::Negate,
                (false, true) => Modifier::Abs,
                (true, true) => Modifier::NegateAbs,
            };
            operands[position] = Operand { register, index, lanes: Reading::of(lanes), modifier };
        }
        if literals.iter().any(Option::is_some) {
            self.literals.place(&literals, &mut operands, freedom);
        }
        operands
    }

    /// The register that holds a source, and the lane that is added to its number.
    fn register(&mut self, source: Source) -> (Register, Option<(Register, u8)>) {
        let temp = |source: Source| Register::new(File::Temp, source.id as u16);
        if source.file != Held::Fixed {
            return (temp(source), None);
        }
        let fixed = self.machine.register(source);
        let [first, second, _] = fixed.indices;
        let register = match fixed.file {
            PORT => self.ports[ElementId(first)].register,
            CONSTANT => Register::new(File::Constant, first as u16),
            SAMPLER => Register::new(File::Sampler, first as u16),
            BOOLEAN => Register::new(File::BoolConstant, first as u16),
            _ => Register::new(File::Constant, self.table(VariableId(first)).saturating_add(second as u16)),
        };
        let index = fixed.relative[0].is_some().then(|| self.machine.location(fixed.relative[0]));
        let counter = (fixed.detail == BY_LOOP_COUNTER).then_some((Register::LOOP_COUNTER, 0));
        (register, index.map(|index| (temp(index), index.lane)).or(counter))
    }

    /// The first register of a table, which is defined when it is first read.
    fn table(&mut self, id: VariableId) -> u16 {
        let table = &self.module.variables[id];
        *self.tables[id].get_or_insert_with(|| {
            let row = |index| Row::full(table.entry(index).map(|bits| as_float(table.element.scalar, bits as u32)));
            // One row more than the profile has is enough to be refused.
            let rows: Vec<_> = (0..table.length.min(self.profile.constants + 1)).map(row).collect();
            self.literals.add(&rows)
        })
    }
}
