//! Direct3D 9 has no immediates. Each literal is a lane of a constant register that a `def` sets.

use dxshade_base::d3d::RegisterClass;
use dxshade_base::{Mask, Result, Swizzle};
use dxshade_ir::Interface;
use dxshade_machine::{File as Held, Lanes, Reading, Swizzles};

use super::errors;
use super::profile::Profile;
use super::steps::Operand;
use crate::instruction::{Instruction, Modifier};
use crate::opcode::Opcode;
use crate::register::{File, Register};

/// The bits of the lanes that have any.
pub(super) type Row = [Option<u32>; 4];

/// What an instruction can do to an operand.
#[derive(Clone, Copy)]
pub(super) enum Freedom {
    None,
    /// Swizzle it, but not negate it.
    Swizzle,
    Few(Swizzles),
    All,
}

/// How many of the latest registers are searched for room.
const SEARCHED: usize = 64;

#[derive(Default)]
pub(super) struct Literals {
    /// Whether each constant register is in use.
    taken: Vec<bool>,
    rows: Vec<(u16, Row)>,
    has_infinity: bool,
}

/// A register's contents once it serves some operands, and how each of them reads it.
#[derive(Clone, Copy)]
struct Grant {
    row: Row,
    reads: [(Reading, Modifier); 4],
}

impl Literals {
    pub(super) fn new(interface: &Interface) -> Self {
        let mut literals = Self::default();
        for buffer in interface.resources.iter().filter(|it| it.class == RegisterClass::Cbv && it.space == 0) {
            literals.take(buffer.register as usize, buffer.size.div_ceil(16) as usize);
        }
        literals
    }

    fn take(&mut self, first: usize, count: usize) {
        self.taken.resize(self.taken.len().max(first + count), false);
        self.taken[first..first + count].fill(true);
    }

    /// The first of some new registers in a row.
    pub(super) fn add(&mut self, rows: &[Row]) -> u16 {
        let is_free = |&first: &usize| !self.taken.iter().skip(first).take(rows.len()).any(|&taken| taken);
        let first = (0..self.taken.len()).find(is_free).unwrap_or(self.taken.len());
        self.take(first, rows.len());
        self.rows.extend((first..).map(|number| number as u16).zip(rows.iter().copied()));
        self.has_infinity |= rows.iter().any(has_infinity);
        first as u16
    }

    /// Fills in the operands that are literals. They go to one register if they can, since an instruction reads only one.
    pub(super) fn place(&mut self, all: &[Lanes], operands: &mut [Operand; 4], freedom: Freedom) {
        let mut wanted = [None; 4];
        for (wanted, lanes) in wanted.iter_mut().zip(all).filter(|(_, lanes)| lanes.first().file == Held::Immediate) {
            *wanted = Some(lanes.0.map(|source| source.bits()));
        }
        if wanted != [None; 4] && self.place_together(wanted, operands, freedom).is_none() {
            for alone in (0..4).filter(|&alone| wanted[alone].is_some()) {
                self.place_together(
                    std::array::from_fn(|index| wanted[index].filter(|_| index == alone)),
                    operands,
                    freedom,
                );
            }
        }
    }

    fn place_together(
        &mut self,
        wanted: [Option<Row>; 4],
        operands: &mut [Operand; 4],
        freedom: Freedom,
    ) -> Option<()> {
        let mut best: Option<(usize, usize, Grant)> = None;
        for (index, &(_, row)) in self.rows.iter().enumerate().rev().take(SEARCHED) {
            let Some(grant) = grant(row, wanted, freedom) else { continue };
            let added = filled(&grant.row) - filled(&row);
            if best.is_none_or(|best| added <= best.0) {
                best = Some((added, index, grant));
            }
            if added == 0 {
                break;
            }
        }
        let (number, grant) = match best {
            Some((_, index, grant)) => {
                self.rows[index].1 = grant.row;
                self.has_infinity |= has_infinity(&grant.row);
                (self.rows[index].0, grant)
            }
            None => grant([None; 4], wanted, freedom).map(|grant| (self.add(&[grant.row]), grant))?,
        };
        for ((operand, (lanes, modifier)), _) in
            operands.iter_mut().zip(grant.reads).zip(wanted).filter(|it| it.1.is_some())
        {
            *operand = Operand { lanes, modifier, ..Operand::new(Register::new(File::Constant, number), Mask::NONE) };
        }
        Some(())
    }

    pub(super) fn check(&self, profile: &Profile) -> Result<()> {
        if self.has_infinity {
            return Err(errors::lacks(profile.name, &"literals that are infinite or NaN"));
        }
        profile.check("constant registers", self.taken.len() as u32, profile.constants)
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = Instruction> {
        self.rows.iter().map(|(number, row)| {
            let mut def = Instruction::new(Opcode::Def);
            (def.destination.register, def.literals) =
                (Register::new(File::Constant, *number), row.map(|bits| bits.unwrap_or(0)));
            def
        })
    }
}

fn filled(row: &Row) -> usize {
    row.iter().flatten().count()
}

fn has_infinity(row: &Row) -> bool {
    row.iter().flatten().any(|&bits| !f32::from_bits(bits).is_finite())
}

fn grant(row: Row, wanted: [Option<Row>; 4], freedom: Freedom) -> Option<Grant> {
    let mut grant = Grant { row, reads: [([None; 4], Modifier::None); 4] };
    for (read, values) in grant.reads.iter_mut().zip(wanted).filter_map(|(read, values)| Some((read, values?))) {
        let is_there = |(grown, _): &(Row, Reading)| *grown == grant.row;
        let plain = serve(grant.row, values, freedom);
        let opposites = values.map(|bits| bits.map(|bits| if bits == 0 { 0 } else { bits ^ 1 << 31 }));
        let may_negate = matches!(freedom, Freedom::Few(_) | Freedom::All) && !plain.as_ref().is_some_and(is_there);
        (grant.row, *read) = match may_negate.then(|| serve(grant.row, opposites, freedom)).flatten().filter(is_there) {
            Some((row, reading)) => (row, (reading, Modifier::Negate)),
            None => plain.map(|(row, reading)| (row, (reading, Modifier::None)))?,
        };
    }
    Some(grant)
}

/// The row with what it lacks of one operand's values, and where those then are.
fn serve(mut row: Row, values: Row, freedom: Freedom) -> Option<(Row, Reading)> {
    let through = |swizzle: &Swizzle| {
        let (mut row, reading) =
            (row, [0, 1, 2, 3].map(|position| values[usize::from(position)].map(|_| swizzle.lane(position))));
        let mut wishes = values.into_iter().flatten().zip(reading.into_iter().flatten());
        wishes.all(|(bits, lane)| *row[usize::from(lane)].get_or_insert(bits) == bits).then_some((row, reading))
    };
    let is_one_value = values.iter().flatten().min() == values.iter().flatten().max();
    match freedom {
        Freedom::None => through(&Swizzle::IDENTITY),
        Freedom::Few(swizzles) if !is_one_value => {
            swizzles.0.iter().filter_map(through).min_by_key(|(row, _)| filled(row))
        }
        _ => {
            let mut reading = [None; 4];
            for (position, bits) in values.into_iter().enumerate().filter(|(_, bits)| bits.is_some()) {
                let own = Some(position).filter(|&own| !is_one_value && row[own] == bits);
                let find = |wanted| row.iter().position(|&held| held == wanted);
                let lane = own.or_else(|| find(bits)).or_else(|| find(None))?;
                (row[lane], reading[position]) = (bits, Some(lane as u8));
            }
            Some((row, reading))
        }
    }
}
