//! Turns the machine's allocated code into instructions.

use dxshade_base::{IndexVec, Mask, Result};
use dxshade_ir::{ElementId, Module, VariableId};
use dxshade_machine::{File as Held, Inst, Lanes, Machine, Modifiers, Op, Source, Traits};

use super::errors;
use super::legal::{Code, Operand};
use super::literals::{Literals, Wish};
use super::profile::Profile;
use super::selection::{CONSTANT, PORT, SAMPLER, as_float};
use super::signature::Ports;
use crate::instruction::{Destination, Modifier, ResultModifiers};
use crate::opcode::{OPCODES, Opcode};
use crate::register::{File, Register};

/// What `sincos` wants in its last two sources before Shader Model 3: `D3DSINCOSCONST1` and `D3DSINCOSCONST2`.
const SINCOS_CONSTANTS: [[f32; 4]; 2] =
    [[-1.550_099_2e-6, -2.170_139e-5, 0.002_604_166_7, 0.000_260_416_68], [-0.020_833_334, -0.125, 1.0, 0.5]];

pub(super) struct Emitter<'a> {
    module: &'a Module,
    pub machine: &'a Machine,
    pub profile: &'a Profile,
    ports: &'a Ports,
    pub code: Code<'a>,
    pub literals: Literals,
    /// The first register of each table that has been read.
    tables: IndexVec<VariableId, Option<u16>>,
    sincos_constants: Option<u16>,
    pub flow: super::flow::Flow,
}

/// Notes the lanes of the ports that allocated code touches.
pub(super) fn note_ports(machine: &Machine, ports: &mut Ports) {
    for (inst, operands) in machine.instructions() {
        if inst.op() == Op::Other(Opcode::Mov as u8) {
            ports[ElementId(inst.operation.control)].used = Mask::ALL;
        }
        let read = operands.iter().flat_map(Lanes::sources).map(|source| (source, Mask::lane(source.lane)));
        for (source, lanes) in
            read.chain([(inst.destination, inst.lanes)]).filter(|(source, _)| source.file == Held::Fixed)
        {
            let register = machine.register(source);
            if register.file == PORT {
                ports[ElementId(register.indices[0])].used |= lanes;
            }
        }
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn new(module: &'a Module, machine: &'a Machine, profile: &'a Profile, ports: &'a Ports) -> Self {
        let flow = super::flow::Flow::plan(machine);
        let code = Code::new(profile, machine.register_count() as u16 + flow.registers());
        let (literals, tables) = (Literals::new(&module.interface), module.variables.iter().map(|_| None).collect());
        Self { module, machine, profile, ports, code, literals, tables, sincos_constants: None, flow }
    }

    pub(super) fn emit(&mut self) -> Result<()> {
        for (inst, lanes) in self.machine.instructions() {
            self.code.begin();
            let operands = &mut self.operands(lanes)[..lanes.len()];
            let result = if inst.op().is_flow() { self.flow(inst, operands) } else { self.operation(inst, operands) };
            result
                .and_then(|()| self.literals.check(self.profile))
                .map_err(|error| error.at_offset(inst.place as usize))?;
        }
        Ok(())
    }

    fn operation(&mut self, inst: &Inst, operands: &mut [Operand]) -> Result<()> {
        let mut to = Destination { mask: inst.lanes, ..Destination::new(self.register(inst.destination).0) };
        to.modifiers.set(ResultModifiers::SATURATE, inst.is(Traits::SATURATED));
        let opcode = match inst.op() {
            Op::Add => Opcode::Add,
            Op::Mul => Opcode::Mul,
            Op::Mad => Opcode::Mad,
            Op::Dot => Opcode::Dp4,
            Op::Other(opcode) => OPCODES[usize::from(opcode)].opcode,
            _ => Opcode::Mov,
        };
        let needs_neighbours =
            matches!(opcode, Opcode::TexLd | Opcode::TexLdP | Opcode::TexLdB | Opcode::Dsx | Opcode::Dsy);
        if needs_neighbours && self.flow.is_divergent() && operands[0].register.file == File::Temp {
            return Err(errors::gradient_in_flow());
        }
        let code = &mut self.code;
        match opcode {
            Opcode::Mov if inst.is(Traits::WRITES) => {
                let output = Destination::new(self.ports[ElementId(inst.operation.control)].register);
                code.push(opcode, Some(output), operands);
            }
            Opcode::Dp4 => code.dot(to, [operands[0], operands[1]]),
            Opcode::Rcp | Opcode::Rsq | Opcode::Exp | Opcode::Log => {
                code.push(opcode, Some(to), &[operands[0].spread(to.mask.lowest())]);
            }
            Opcode::ExpP => {
                // Its `y` is the fraction.
                let is_in_place = to.mask == Mask::lane(1);
                let parts = if is_in_place {
                    to
                } else {
                    Destination { mask: Mask::lane(1), ..Destination::new(code.scratch()) }
                };
                code.push(opcode, Some(parts), &[operands[0].spread(to.mask.lowest())]);
                if !is_in_place {
                    code.push(Opcode::Mov, Some(to), &[Operand::new(parts.register, Mask::ALL).spread(1)]);
                }
            }
            Opcode::SinCos => self.sincos(to, operands[0]),
            Opcode::TexKill => {
                code.push(opcode, Some(Destination::new(operands[0].register)), &[]);
            }
            _ if opcode.slots(self.profile.version).texture > 0 => {
                for operand in operands.iter_mut().filter(|operand| operand.register.file != File::Sampler) {
                    if !matches!(operand.register.file, File::Temp | File::Input | File::Texture)
                        || operand.modifier != Modifier::None
                    {
                        *operand = code.gather(*operand);
                    }
                }
                code.respect_ports(operands);
                code.push(opcode, Some(to), operands);
            }
            _ => code.lanewise(opcode, to, operands),
        }
        Ok(())
    }

    fn sincos(&mut self, to: Destination, angle: Operand) {
        let angle = if angle.register == to.register { self.code.copy(angle) } else { angle };
        if self.profile.is_model_3() {
            self.code.push(Opcode::SinCos, Some(to), &[angle]);
            return;
        }
        let rows = SINCOS_CONSTANTS.map(|row| row.map(|value| Some(value.to_bits())));
        let first = *self.sincos_constants.get_or_insert_with(|| self.literals.add(&rows));
        let [low, high] =
            [first, first + 1].map(|number| Operand::new(Register::new(File::Constant, number), Mask::ALL));
        self.code.push(Opcode::SinCos2, Some(to), &[angle, low, high]);
    }

    /// An instruction's operands. Its literals go to one register if they can, since it can read only one.
    pub(super) fn operands(&mut self, all: &[Lanes]) -> [Operand; 4] {
        let is_literal = |lanes: &&Lanes| lanes.first().file == Held::Immediate;
        let is_strict = self.profile.is_strict;
        let wishes = |lanes: &Lanes| {
            let (lanes, is_one_value) = (*lanes, lanes.is_all(lanes.first().id));
            lanes.mask().lanes().map(move |lane| (lanes[lane].id, (is_strict && !is_one_value).then_some(lane)))
        };
        let together: Vec<Wish> = all.iter().filter(is_literal).flat_map(wishes).collect();
        let shared = if together.is_empty() { None } else { self.literals.place(&together) };

        let mut operands = [Operand::new(Register::ADDRESS, Mask::NONE); 4];
        for (operand, lanes) in operands.iter_mut().zip(all) {
            if is_literal(&lanes) {
                let Some((register, row)) = shared.or_else(|| self.literals.place(&wishes(lanes).collect::<Vec<_>>()))
                else {
                    continue;
                };
                let is_one_value = lanes.is_all(lanes.first().id);
                let find = |position: usize, bits| {
                    let is_there = |&lane: &usize| row[lane] == Some(bits);
                    Some(position)
                        .filter(|lane| !is_one_value && is_there(lane))
                        .or((0..4).find(is_there))
                        .map(|lane| lane as u8)
                };
                *operand = Operand {
                    lanes: [0, 1, 2, 3].map(|position| find(position, lanes.0[position].bits()?)),
                    ..Operand::new(register, Mask::NONE)
                };
                continue;
            }
            let (register, index) = self.register(lanes.first());
            let modifiers = lanes.first().modifiers;
            let modifier = match (modifiers.contains(Modifiers::NEGATE), modifiers.contains(Modifiers::ABSOLUTE)) {
                (false, false) => Modifier::None,
                (true, false) => Modifier::Negate,
                (false, true) => Modifier::Abs,
                (true, true) => Modifier::NegateAbs,
            };
            *operand = Operand {
                register,
                index,
                lanes: lanes.0.map(|source| source.is_some().then_some(source.lane)),
                modifier,
            };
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
            _ => Register::new(File::Constant, self.table(VariableId(first)).saturating_add(second as u16)),
        };
        let index = fixed.relative[0].is_some().then(|| self.machine.location(fixed.relative[0]));
        (register, index.map(|index| (temp(index), index.lane)))
    }

    fn table(&mut self, id: VariableId) -> u16 {
        let table = &self.module.variables[id];
        *self.tables[id].get_or_insert_with(|| {
            let row = |index| table.entry(index).map(|bits| Some(as_float(table.element.scalar, bits as u32)));
            self.literals.add(&(0..table.length.min(self.profile.constants + 1)).map(row).collect::<Vec<_>>())
        })
    }
}
