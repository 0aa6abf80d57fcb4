//! Direct3D 9 has no immediates. Each literal is a lane of a constant register that a `def` sets.

use dxshade_base::Result;
use dxshade_base::d3d::RegisterClass;
use dxshade_ir::Interface;

use super::errors;
use super::profile::Profile;
use crate::instruction::Instruction;
use crate::opcode::Opcode;
use crate::register::{File, Register};

/// The bits of the lanes that have any.
pub(super) type Row = [Option<u32>; 4];

/// One literal that an instruction reads, and the lane that it must be in if the swizzle is not free.
pub(super) type Wish = (u32, Option<u8>);

/// How many of the latest registers are searched for room.
const SEARCHED: usize = 64;

#[derive(Default)]
pub(super) struct Literals {
    /// Whether each constant register is in use.
    taken: Vec<bool>,
    rows: Vec<(u16, Row)>,
}

impl Literals {
    pub(super) fn new(interface: &Interface) -> Self {
        let mut literals = Self::default();
        for buffer in interface.resources.iter().filter(|resource| resource.class == RegisterClass::Cbv) {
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
        first as u16
    }

    /// One register that has all of these, if one can.
    pub(super) fn place(&mut self, wishes: &[Wish]) -> Option<(Register, Row)> {
        let added = |(number, row): &(u16, Row)| {
            let grown = grant(*row, wishes)?;
            Some((grown.iter().flatten().count() - row.iter().flatten().count(), *number, grown))
        };
        let best = self
            .rows
            .iter()
            .enumerate()
            .rev()
            .take(SEARCHED)
            .filter_map(|(index, row)| Some((added(row)?, index)))
            .min();
        let (number, row) = match best {
            Some(((_, number, grown), index)) => {
                self.rows[index].1 = grown;
                (number, grown)
            }
            None => grant([None; 4], wishes).map(|row| (self.add(&[row]), row))?,
        };
        Some((Register::new(File::Constant, number), row))
    }

    pub(super) fn check(&self, profile: &Profile) -> Result<()> {
        let mut recent = self.rows.iter().rev().take(SEARCHED).flat_map(|(_, row)| row.iter().flatten());
        if recent.any(|&bits| !f32::from_bits(bits).is_finite()) {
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

fn grant(mut row: Row, wishes: &[Wish]) -> Option<Row> {
    for (bits, lane) in wishes.iter().filter_map(|&(bits, lane)| Some((bits, usize::from(lane?)))) {
        (*row[lane].get_or_insert(bits) == bits).then_some(())?;
    }
    for &(bits, _) in wishes {
        if !row.contains(&Some(bits)) {
            *row.iter_mut().find(|lane| lane.is_none())? = Some(bits);
        }
    }
    Some(row)
}
