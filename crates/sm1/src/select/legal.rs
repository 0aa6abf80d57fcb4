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
    let mut legalizer = Legalizer { profile, instructions, scratch, addresses: [None; 4], ahead: &[] };
    for (position, dead) in dead_registers(steps, temps).into_iter().enumerate() {
        legalizer.scratch.begin_step(dead);
        legalizer.ahead = &steps[position..];
        legalizer.step(steps[position]);
    }
    profile.check("temporary registers", legalizer.scratch.count, profile.temps)?;
    Ok(legalizer.instructions)
}

struct Legalizer<'a> {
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

impl<'a> Legalizer<'a> {
    fn step(&mut self, mut step: Step) {
        let (opcode, count) = (step.opcode, step.operands().len());
        let operands = &mut step.sources[..count];
        let Some(to) = step.to else {
            if opcode == Opcode::TexKill {
                return self.push(opcode, Some(Destination::new(operands[0].register)), &[]);
            }
            self.push(opcode, None, operands);
            if let Some(instruction) = self.instructions.last_mut() {
                instruction.comparison = step.comparison;
            }
            // Control may come here by another way, so nothing is known of `a0` or of copies.
            self.addresses = [None; 4];
            return self.scratch.forget_all();
        };
        match opcode {
            Opcode::Dp4 => self.dot(to, [operands[0], operands[1]]),
            Opcode::Rcp | Opcode::Rsq | Opcode::Exp | Opcode::Log => {
                self.push(opcode, Some(to), &[operands[0].spread(to.mask.lowest())]);
            }
            Opcode::ExpP => self.fraction(to, operands[0]),
            Opcode::SinCos | Opcode::SinCos2 => self.sincos(opcode, to, operands),
            Opcode::Lit => self.push(opcode, Some(to), operands),
            Opcode::Lrp => self.interpolate(to, [operands[0], operands[1], operands[2]]),
            _ if self.profile.reads_texture(opcode) => self.texture_read(opcode, to, operands),
            _ => self.lanewise(opcode, to, operands),
        }
    }

    /// `expp` gives the fraction in `y` alone.
    fn fraction(&mut self, to: Destination, operand: Operand) {
        const Y: Mask = Mask::lane(1);
        let operands = [operand.spread(to.mask.lowest())];
        if to.mask == Y {
            return self.push(Opcode::ExpP, Some(to), &operands);
        }
        let parts = self.scratch.take();
        self.push(Opcode::ExpP, Some(masked(parts, Y)), &operands);
        self.push(Opcode::Mov, Some(to), &[Operand::new(parts, Mask::ALL).spread(1)]);
    }

    /// It takes no modifier, no relative index, and neither `vPos` nor `vFace`.
    fn texture_read(&mut self, opcode: Opcode, to: Destination, operands: &mut [Operand]) {
        for operand in operands.iter_mut() {
            if operand.modifier != Modifier::None || operand.index.is_some() || operand.register.file == File::Misc {
                *operand = self.gather(*operand);
            }
        }
        self.respect_ports(operands);
        self.push(opcode, Some(to), operands);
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

    /// Brings an index into `a0`, unless it is there.
    fn address(&mut self, index @ (register, lane): (Register, u8)) -> Index {
        if register == Register::LOOP_COUNTER {
            return Index { register, swizzle: Swizzle::IDENTITY };
        }
        // vs_1_1 has only `a0.x`, which `mov` sets.
        let position = if self.profile.is_vs_1() { 0 } else { lane };
        if self.addresses[usize::from(position)] != Some(index) {
            let (opcode, mask, read) = if self.profile.is_vs_1() {
                (Opcode::Mov, Mask::X, Operand::new(register, Mask::ALL).spread(lane))
            } else {
                let mask = Mask::lane(lane) | self.coming_indices(register);
                (Opcode::MovA, mask, Operand::new(register, mask))
            };
            self.push(opcode, Some(masked(Register::ADDRESS, mask)), &[read]);
            for at in mask.lanes() {
                self.addresses[usize::from(at)] = read.lanes.get(at).map(|lane| (register, lane));
            }
        }
        Index { register: Register::ADDRESS, swizzle: Swizzle::splat(position) }
    }

    /// The lanes of a register that will be used as indices before they are written again.
    fn coming_indices(&self, register: Register) -> Mask {
        let (mut wanted, mut overwritten) = (Mask::NONE, Mask::NONE);
        for step in self.foresee() {
            for (_, lane) in step.operands().iter().filter_map(|it| it.index).filter(|&(from, _)| from == register) {
                wanted |= Mask::lane(lane) & !overwritten;
            }
            overwritten |= step.to.filter(|to| to.register == register).map_or(Mask::NONE, |to| to.mask);
        }
        wanted
    }

    /// An operation on each lane of the destination, in pieces if some operand lacks a swizzle.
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
        while let Some(moved) = self.best_to_copy(operands) {
            let readers = operands.iter().filter(|it| is_same_register(it, &moved));
            let lanes = readers.fold(Mask::NONE, |lanes, it| lanes | it.reads());
            let copy = self.copy(Operand { index: moved.index, ..Operand::new(moved.register, lanes) });
            for operand in operands.iter_mut().filter(|it| is_same_register(it, &moved)) {
                *operand = Operand { register: copy.register, index: None, ..*operand };
            }
        }
        if let [first, second, third] = operands
            && [&*first, &*second, &*third].iter().all(|operand| operand.register.file == File::Constant)
        {
            *third = self.copy(*third);
        }
    }

    /// Of the operands that clash, one whose copy exists already, or else will serve most often.
    fn best_to_copy(&self, operands: &[Operand]) -> Option<Operand> {
        let worth = |operand: &Operand| {
            let would_serve = |step: &&Step| {
                step.operands().iter().any(|it| is_same_register(it, operand)) && clashes(operand, step.operands())
            };
            let can_be_kept = operand.index.is_none();
            can_be_kept.then(|| (self.scratch.holds(operand.register), self.foresee().filter(would_serve).count()))
        };
        operands.iter().copied().filter(|operand| clashes(operand, operands)).max_by_key(worth)
    }
}

fn is_same_register(one: &Operand, other: &Operand) -> bool {
    (one.register, one.index) == (other.register, other.index)
}

/// Whether an operand needs a read port that another needs for a different register.
fn clashes(operand: &Operand, others: &[Operand]) -> bool {
    // Colours and texture coordinates come through one port.
    let port = |it: &Operand| if it.register.file == File::Texture { File::Input } else { it.register.file };
    port(operand) != File::Temp
        && others.iter().any(|other| port(other) == port(operand) && !is_same_register(other, operand))
}
