//! Writes one operation as instructions that the profile allows.
//!
//! The machine knows nothing of read ports, of the address register, or of the few swizzles that ps_2_0 has. Where its
//! choices break those rules, an instruction is split by lanes, or an operand goes through a scratch register.

use dxshade_base::{Mask, Swizzle};

use super::profile::Profile;
use crate::instruction::{Destination, Index, Instruction, Modifier, Source};
use crate::opcode::Opcode;
use crate::register::{File, Register};

/// What ps_2_0 has, the plainest first.
const STRICT_SWIZZLES: [Swizzle; 8] = [
    Swizzle::splat(0),
    Swizzle::splat(1),
    Swizzle::splat(2),
    Swizzle::splat(3),
    Swizzle::IDENTITY,
    Swizzle::new([1, 2, 0, 3]),
    Swizzle::new([2, 0, 1, 3]),
    Swizzle::new([3, 2, 1, 0]),
];

/// A source, with only those positions of its swizzle that matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Operand {
    pub register: Register,
    /// The lane of a temporary that is added to the register's number.
    pub index: Option<(Register, u8)>,
    pub lanes: [Option<u8>; 4],
    pub modifier: Modifier,
}

impl Operand {
    /// The lanes in `mask`, each in its own position.
    pub(super) fn new(register: Register, mask: Mask) -> Self {
        Self {
            register,
            index: None,
            lanes: [0, 1, 2, 3].map(|lane| mask.has(lane).then_some(lane)),
            modifier: Modifier::None,
        }
    }

    pub(super) fn positions(&self) -> Mask {
        (0..4)
            .filter(|&position| self.lanes[usize::from(position)].is_some())
            .fold(Mask::NONE, |mask, position| mask | Mask::lane(position))
    }

    /// The lane at one position, in all.
    pub(super) fn spread(self, position: u8) -> Self {
        Self { lanes: [self.lanes[usize::from(position)]; 4], ..self }
    }

    fn only(self, mask: Mask) -> Self {
        Self {
            lanes: [0, 1, 2, 3].map(|position| self.lanes[usize::from(position)].filter(|_| mask.has(position))),
            ..self
        }
    }

    fn reads(&self) -> Mask {
        self.lanes.iter().flatten().fold(Mask::NONE, |mask, &lane| mask | Mask::lane(lane))
    }

    fn fits(&self, swizzle: Swizzle) -> bool {
        (0..4).all(|position| self.lanes[usize::from(position)].is_none_or(|lane| lane == swizzle.lane(position)))
    }

    fn strict_swizzle(&self) -> Option<Swizzle> {
        STRICT_SWIZZLES.into_iter().find(|&swizzle| self.fits(swizzle))
    }

    fn source(&self, is_in_place: bool) -> Source {
        let free = || Swizzle::new(self.lanes.map(|lane| lane.unwrap_or(self.reads().lowest())));
        let swizzle = if is_in_place || self.register.is_scalar() {
            Swizzle::IDENTITY
        } else {
            self.strict_swizzle().unwrap_or_else(free)
        };
        Source {
            index: self.index.map(|_| Index::A0_X),
            swizzle,
            modifier: self.modifier,
            ..Source::new(self.register)
        }
    }
}

pub(super) struct Code<'a> {
    profile: &'a Profile,
    pub instructions: Vec<Instruction>,
    first_scratch: u16,
    next_scratch: u16,
    /// One more than the highest temporary in use.
    pub temps: u16,
    /// What `a0.x` holds.
    address: Option<(Register, u8)>,
}

impl<'a> Code<'a> {
    pub(super) fn new(profile: &'a Profile, temps: u16) -> Self {
        Self { profile, instructions: Vec::new(), first_scratch: temps, next_scratch: temps, temps, address: None }
    }

    /// Begins an operation, which may use all scratch registers again.
    pub(super) fn begin(&mut self) {
        self.next_scratch = self.first_scratch;
    }

    pub(super) fn scratch(&mut self) -> Register {
        self.next_scratch += 1;
        self.temps = self.temps.max(self.next_scratch);
        Register::new(File::Temp, self.next_scratch - 1)
    }

    /// Appends an instruction whose operands are allowed.
    pub(super) fn push(&mut self, opcode: Opcode, to: Option<Destination>, operands: &[Operand]) -> &mut Instruction {
        if let Some(index @ (register, lane)) =
            operands.iter().find_map(|operand| operand.index).filter(|&index| self.address != Some(index))
        {
            let address = Destination { mask: Mask::X, ..Destination::new(Register::ADDRESS) };
            let opcode = if self.profile.version.major() == 1 { Opcode::Mov } else { Opcode::MovA };
            self.push(opcode, Some(address), &[Operand::new(register, Mask::ALL).spread(lane)]);
            self.address = Some(index);
        }
        let mut instruction = Instruction::new(opcode);
        instruction.destination = to.unwrap_or(instruction.destination);
        // Unless one lane is meant, no swizzle reads best.
        let is_scalar = matches!(
            opcode,
            Opcode::Rcp | Opcode::Rsq | Opcode::Exp | Opcode::Log | Opcode::ExpP | Opcode::IfC | Opcode::BreakC
        );
        for (source, operand) in instruction.sources.iter_mut().zip(operands) {
            *source = operand.source(!is_scalar && operand.fits(Swizzle::IDENTITY));
        }
        self.address =
            self.address.filter(|&(register, lane)| to.is_some_and(|to| to.register != register || !to.mask.has(lane)));
        self.instructions.push_mut(instruction)
    }

    /// An operation on each lane of the destination.
    pub(super) fn lanewise(&mut self, opcode: Opcode, to: Destination, operands: &mut [Operand]) {
        self.respect_ports(operands);
        let mut rest = to.mask;
        let mut pieces = [Mask::NONE; 4];
        for piece in pieces.iter_mut() {
            let is_allowed = |mask: &Mask| {
                !self.profile.is_strict || operands.iter().all(|operand| operand.only(*mask).strict_swizzle().is_some())
            };
            *piece = match is_allowed(&rest) {
                true => rest,
                false => (1..15)
                    .map(|bits| rest & Mask::new(bits))
                    .filter(is_allowed)
                    .max_by_key(|mask| mask.count())
                    .unwrap_or(rest),
            };
            rest = rest & !*piece;
        }
        let pieces = pieces.into_iter().filter(|piece| !piece.is_empty());
        // A later piece must not read what an earlier one wrote.
        for operand in operands.iter_mut().filter(|operand| operand.register == to.register) {
            let mut written = Mask::NONE;
            if pieces.clone().any(|piece| {
                !(operand.only(piece).reads() & {
                    let before = written;
                    written |= piece;
                    before
                })
                .is_empty()
            }) {
                *operand = self.copy(*operand);
            }
        }
        for mask in pieces {
            let mut piece = [Operand::new(to.register, mask); 3];
            piece.iter_mut().zip(&*operands).for_each(|(piece, operand)| *piece = operand.only(mask));
            self.push(opcode, Some(Destination { mask, ..to }), &piece[..operands.len()]);
        }
    }

    pub(super) fn dot(&mut self, to: Destination, mut operands: [Operand; 2]) {
        self.respect_ports(&mut operands);
        let count = operands[0].positions().count();
        if count == 2 {
            // As short as `dp2add`, which vertex shaders lack and whose swizzles are limited.
            let partial = self.scratch();
            self.push(
                Opcode::Mul,
                Some(Destination { mask: Mask::X, ..Destination::new(partial) }),
                &operands.map(|operand| operand.spread(0)),
            );
            let [a, b] = operands.map(|operand| operand.spread(1));
            self.push(Opcode::Mad, Some(to), &[a, b, Operand::new(partial, Mask::X).spread(0)]);
            return;
        }
        if self.profile.is_strict {
            // The terms of a sum can come in any order, so let them come in that of one operand's lanes.
            let ordered = |by: usize| {
                let mut order = [0, 1, 2, 3];
                order[..count.into()].sort_by_key(|&position| operands[by].lanes[position]);
                operands.map(|operand| Operand { lanes: order.map(|position| operand.lanes[position]), ..operand })
            };
            let allowed =
                |pair: &[Operand; 2]| pair.iter().filter(|operand| operand.strict_swizzle().is_some()).count();
            operands = [ordered(0), ordered(1), operands].into_iter().max_by_key(allowed).unwrap_or(operands);
            operands =
                operands.map(|operand| if operand.strict_swizzle().is_some() { operand } else { self.gather(operand) });
        }
        self.push(if count == 3 { Opcode::Dp3 } else { Opcode::Dp4 }, Some(to), &operands);
    }

    /// The operand in a scratch register, in place and with its modifier applied.
    pub(super) fn gather(&mut self, operand: Operand) -> Operand {
        let (register, mask) = (self.scratch(), operand.positions());
        self.lanewise(Opcode::Mov, Destination { mask, ..Destination::new(register) }, &mut [operand]);
        Operand::new(register, mask)
    }

    /// The same operand, of a scratch copy of its register.
    pub(super) fn copy(&mut self, operand: Operand) -> Operand {
        let copy = self.gather(Operand { index: operand.index, ..Operand::new(operand.register, operand.reads()) });
        Operand { register: copy.register, index: None, ..operand }
    }

    /// An instruction can read one register of each file but that of the temporaries.
    pub(super) fn respect_ports(&mut self, operands: &mut [Operand]) {
        for later in (1..operands.len()).rev() {
            let operand = operands[later];
            let clashes = |other: &Operand| {
                other.register.file == operand.register.file
                    && (other.register, other.index) != (operand.register, operand.index)
            };
            if operand.register.file != File::Temp && operands[..later].iter().any(clashes) {
                operands[later] = self.copy(operand);
            }
        }
        // A vertex shader can read a constant only twice.
        if let [first, second, third] = operands
            && first.register.file == File::Constant
            && (first.register, first.register) == (second.register, third.register)
            && !self.profile.is_pixel()
        {
            *third = self.copy(*third);
        }
    }
}
