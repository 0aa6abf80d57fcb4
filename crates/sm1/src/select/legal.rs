//! Writes each step as instructions that the profile allows.
//!
//! The machine knows nothing of read ports or of the address register, and cannot always do with the few swizzles of
//! ps_2_0. Where a step breaks such rules, it is split by lanes, or an operand goes through a scratch register.

use dxshade_base::{Mask, Result, Swizzle};

use dxshade_machine::{Reading, Swizzles};

use super::profile::{FEW_SWIZZLES, Profile};
use super::scratch::{Scratch, dead_registers};
use super::steps::{Operand, Step};
use crate::instruction::{Destination, Index, Instruction, Modifier, Source};
use crate::opcode::Opcode;
use crate::register::{File, Register};

/// How many steps are looked at to see what else will be needed.
const FORESIGHT: usize = 32;

/// The instructions for steps that use `temps` temporary registers.
pub(super) fn legalize(steps: &[Step], temps: u32, profile: &Profile) -> Result<Vec<Instruction>> {
    let scratch = Scratch::new(temps, profile.temps);
    let instructions = Vec::with_capacity(steps.len() + steps.len() / 4);
    let mut code = Code { profile, instructions, scratch, addresses: [None; 4], ahead: &[] };
    for (position, dead) in dead_registers(steps, temps).into_iter().enumerate() {
        code.scratch.begin_step(dead);
        code.ahead = &steps[position..];
        code.step(steps[position]);
    }
    profile.check("temporary registers", code.scratch.count, profile.temps)?;
    Ok(code.instructions)
}

struct Code<'a> {
    profile: &'a Profile,
    instructions: Vec<Instruction>,
    scratch: Scratch,
    /// The lane of a temporary that each lane of `a0` holds.
    addresses: [Option<(Register, u8)>; 4],
    /// The current step and those after it.
    ahead: &'a [Step],
}

fn masked(register: Register, mask: Mask) -> Destination {
    Destination { mask, ..Destination::new(register) }
}

impl<'a> Code<'a> {
    fn step(&mut self, mut step: Step) {
        let (opcode, count) = (step.opcode, step.operands().len());
        let operands = &mut step.sources[..count];
        let Some(to) = step.to else {
            if opcode == Opcode::TexKill {
                return self.push(opcode, Some(Destination::new(operands[0].register)), &[]);
            }
            self.push(opcode, None, operands);
            self.instructions.last_mut().into_iter().for_each(|instruction| instruction.comparison = step.comparison);
            self.addresses = [None; 4];
            return self.scratch.forget_all();
        };
        match opcode {
            Opcode::Dp4 => self.dot(to, [operands[0], operands[1]]),
            Opcode::Rcp | Opcode::Rsq | Opcode::Exp | Opcode::Log => {
                self.push(opcode, Some(to), &[operands[0].spread(to.mask.lowest())]);
            }
            // Its `y` is the fraction.
            Opcode::ExpP if to.mask == Mask::lane(1) => self.push(opcode, Some(to), &[operands[0].spread(1)]),
            Opcode::ExpP => {
                let parts = self.scratch.take();
                self.push(opcode, Some(masked(parts, Mask::lane(1))), &[operands[0].spread(to.mask.lowest())]);
                self.push(Opcode::Mov, Some(to), &[Operand::new(parts, Mask::ALL).spread(1)]);
            }
            Opcode::SinCos | Opcode::SinCos2 => self.sincos(opcode, to, operands),
            Opcode::Lit => self.push(opcode, Some(to), operands),
            Opcode::Lrp => self.interpolate(to, [operands[0], operands[1], operands[2]]),
            _ if opcode.slots(self.profile.version).texture > 0 => {
                for operand in operands
                    .iter_mut()
                    .filter(|it| it.modifier != Modifier::None || it.index.is_some() || it.register.file == File::Misc)
                {
                    *operand = self.gather(*operand);
                }
                self.respect_ports(operands);
                self.push(opcode, Some(to), operands);
            }
            _ => self.lanewise(opcode, to, operands),
        }
    }

    /// The steps that are sure to run next.
    fn foresee(&self) -> impl Iterator<Item = &'a Step> + use<'a> {
        self.ahead.iter().take(FORESIGHT).take_while(|step| !step.is_flow())
    }

    /// Appends an instruction whose operands are allowed.
    fn push(&mut self, opcode: Opcode, to: Option<Destination>, operands: &[Operand]) {
        use Opcode::*;
        let mut instruction = Instruction::new(opcode);
        instruction.destination = to.unwrap_or(instruction.destination);
        let takes_one_lane = matches!(opcode, Rcp | Rsq | Exp | Log | ExpP | IfC | BreakC);
        for (source, operand) in instruction.sources.iter_mut().zip(operands) {
            // Unless one lane is meant, no swizzle reads best.
            let is_in_place = !takes_one_lane && operand.lanes.fits(Swizzle::IDENTITY) || operand.register.is_scalar();
            let any = || operand.lanes.any_swizzle();
            let swizzle =
                if is_in_place { Swizzle::IDENTITY } else { FEW_SWIZZLES.find(operand.lanes).unwrap_or_else(any) };
            let index = operand.index.map(|index| self.address(index));
            *source = Source { index, swizzle, modifier: operand.modifier, ..Source::new(operand.register) };
        }
        if let Some(to) = to {
            self.scratch.forget(to.register);
            for held in &mut self.addresses {
                held.take_if(|&mut (from, lane)| to.register == from && to.mask.has(lane));
            }
        }
        self.instructions.push(instruction);
    }

    /// Brings an index into `a0`, and with it the other lanes of its register that will be indices.
    fn address(&mut self, index @ (register, lane): (Register, u8)) -> Index {
        if register == Register::LOOP_COUNTER {
            return Index { register, swizzle: Swizzle::IDENTITY };
        }
        let has_lanes = self.profile.version.major() > 1;
        let position = if has_lanes { lane } else { 0 };
        if self.addresses[usize::from(position)] != Some(index) {
            let mut wanted = Mask::lane(position);
            let mut overwritten = Mask::NONE;
            for step in self.foresee().take_while(|_| has_lanes) {
                let indices = step.operands().iter().filter_map(|operand| operand.index).filter(|it| it.0 == register);
                indices.for_each(|(_, lane)| wanted |= Mask::lane(lane) & !overwritten);
                overwritten |= step.to.filter(|to| to.register == register).map_or(Mask::NONE, |to| to.mask);
            }
            let (opcode, read) = match has_lanes {
                true => (Opcode::MovA, Operand::new(register, wanted)),
                false => (Opcode::Mov, Operand::new(register, Mask::ALL).spread(lane)),
            };
            self.push(opcode, Some(masked(Register::ADDRESS, wanted)), &[read]);
            for at in wanted.lanes() {
                self.addresses[usize::from(at)] = read.lanes.get(at).map(|lane| (register, lane));
            }
        }
        Index { register: Register::ADDRESS, swizzle: Swizzle::splat(position) }
    }

    /// An operation on each lane of the destination.
    fn lanewise(&mut self, opcode: Opcode, to: Destination, operands: &mut [Operand]) {
        self.respect_ports(operands);
        let lacks_one = |swizzles: &Swizzles| operands.iter().any(|operand| swizzles.find(operand.lanes).is_none());
        let Some(swizzles) = self.profile.swizzles.filter(lacks_one) else {
            return self.push(opcode, Some(to), operands);
        };
        let readings = [0, 1, 2].map(|index| operands.get(index).map_or(Reading::NONE, |operand| operand.lanes));
        let mut pieces: Vec<Mask> = swizzles.pieces(to.mask, &readings[..operands.len()]).collect();

        // A later piece must not read what an earlier one wrote.
        let is_spoilt = |operand: &Operand, pieces: &[Mask]| {
            let spoils = |(count, &piece): (usize, &Mask)| {
                pieces[..count].iter().any(|&written| !(operand.only(piece).reads() & written).is_empty())
            };
            operand.register == to.register && pieces.iter().enumerate().any(spoils)
        };
        if operands.iter().any(|operand| is_spoilt(operand, &pieces)) {
            pieces.reverse();
        }
        for operand in operands.iter_mut().filter(|operand| is_spoilt(operand, &pieces)) {
            *operand = self.copy(*operand);
        }
        for &mask in &pieces {
            let piece = [0, 1, 2].map(|index| operands.get(index).map_or(Operand::NONE, |operand| operand.only(mask)));
            self.push(opcode, Some(Destination { mask, ..to }), &piece[..operands.len()]);
        }
    }

    fn dot(&mut self, to: Destination, mut operands: [Operand; 2]) {
        self.respect_ports(&mut operands);
        let count = operands[0].positions().count();
        if let Some(swizzles) = self.profile.swizzles {
            let (readings, _) = swizzles.order_terms(operands.map(|operand| operand.lanes), count);
            let ordered = [0, 1].map(|index| Operand { lanes: readings[index], ..operands[index] });
            operands = ordered
                .map(|operand| if swizzles.find(operand.lanes).is_some() { operand } else { self.gather(operand) });
        }
        self.push(if count == 3 { Opcode::Dp3 } else { Opcode::Dp4 }, Some(to), &operands);
    }

    /// `lrp` is a macro, which must not write its first or last source, nor a vertex shader's output.
    fn interpolate(&mut self, to: Destination, mut operands: [Operand; 3]) {
        self.respect_ports(&mut operands);
        let [weight, end, start] = operands;
        let is_allowed = to.register.file == File::Temp || self.profile.is_pixel();
        if is_allowed && to.register != weight.register && to.register != start.register {
            return self.lanewise(Opcode::Lrp, to, &mut operands);
        }
        let span = self.scratch.take();
        self.lanewise(Opcode::Add, masked(span, to.mask), &mut [end, start.negated()]);
        self.lanewise(Opcode::Mad, to, &mut [weight, Operand::new(span, to.mask), start]);
    }

    /// It writes a temporary, and not the one that it reads.
    fn sincos(&mut self, opcode: Opcode, to: Destination, operands: &mut [Operand]) {
        if operands[0].register == to.register {
            operands[0] = self.copy(operands[0]);
        }
        let to = Destination { mask: to.mask & Mask::first(2), ..to };
        if to.register.file == File::Temp {
            return self.push(opcode, Some(to), operands);
        }
        let both = self.scratch.take();
        self.push(opcode, Some(masked(both, to.mask)), operands);
        self.push(Opcode::Mov, Some(to), &[Operand::new(both, to.mask)]);
    }

    /// The operand in a scratch register, in place and with its modifier applied.
    fn gather(&mut self, operand: Operand) -> Operand {
        let (register, mask) = (self.scratch.take(), operand.positions());
        self.lanewise(Opcode::Mov, masked(register, mask), &mut [operand]);
        Operand::new(register, mask)
    }

    /// The same operand, of a scratch copy of its register.
    fn copy(&mut self, operand: Operand) -> Operand {
        let original = operand.register;
        let register = match original.file {
            File::Constant if operand.index.is_none() => self.scratch.reuse(original).unwrap_or_else(|| {
                let register = self.scratch.take_lasting();
                self.push(Opcode::Mov, Some(Destination::new(register)), &[Operand::new(original, Mask::ALL)]);
                self.scratch.remember(register, original);
                register
            }),
            _ => self.gather(Operand { index: operand.index, ..Operand::new(original, operand.reads()) }).register,
        };
        Operand { register, index: None, ..operand }
    }

    /// An instruction can read one register of each file but that of the temporaries, and a constant only twice.
    fn respect_ports(&mut self, operands: &mut [Operand]) {
        if operands.iter().filter(|operand| operand.register.file != File::Temp).count() < 2 {
            return;
        }
        let name = |operand: &Operand| (operand.register, operand.index);
        let clashes = |operand: &Operand, others: &[Operand]| {
            // Colours and texture coordinates come through one port.
            let port = |it: &Operand| if it.register.file == File::Texture { File::Input } else { it.register.file };
            port(operand) != File::Temp
                && others.iter().any(|other| port(other) == port(operand) && name(other) != name(operand))
        };
        loop {
            // The copy that will serve most often is the one to make.
            let worth = |operand: &&Operand| {
                let needs = |step: &&Step| {
                    step.operands().iter().any(|it| name(it) == name(operand)) && clashes(operand, step.operands())
                };
                operand
                    .index
                    .is_none()
                    .then(|| (self.scratch.holds(operand.register), self.foresee().filter(needs).count()))
            };
            let Some(&moved) = operands.iter().filter(|operand| clashes(operand, operands)).max_by_key(worth) else {
                break;
            };
            let lanes =
                operands.iter().filter(|it| name(it) == name(&moved)).fold(Mask::NONE, |all, it| all | it.reads());
            let register = self.copy(Operand { index: moved.index, ..Operand::new(moved.register, lanes) }).register;
            operands
                .iter_mut()
                .filter(|it| name(it) == name(&moved))
                .for_each(|it| (it.register, it.index) = (register, None));
        }
        if let [first, second, third] = operands
            && [&*first, &*second, &*third].iter().all(|operand| operand.register.file == File::Constant)
        {
            *third = self.copy(*third);
        }
    }
}
