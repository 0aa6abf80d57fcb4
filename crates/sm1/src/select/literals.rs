//! Direct3D 9 has no immediates. Each literal is a lane of a constant register that a `def` sets.
//!
//! Those registers are few, so they are packed. An instruction's literals go to the register that has most of them
//! already, as far as the instruction can reach them there by a swizzle or by negating.

use dxshade_base::d3d::RegisterClass;
use dxshade_base::{Mask, Result, Swizzle};
use dxshade_ir::Interface;
use dxshade_machine::{Lanes, Reading, Swizzles};

use super::errors;
use super::profile::Profile;
use super::steps::Operand;
use crate::instruction::{Instruction, Modifier};
use crate::opcode::Opcode;
use crate::register::{File, Register};

/// The literals of a register or of an operand.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    /// Those of the lanes that are not filled are 0.
    bits: [u32; 4],
    filled: Mask,
}

impl Row {
    pub(super) fn full(bits: [u32; 4]) -> Self {
        Self { bits, filled: Mask::ALL }
    }

    pub(super) fn of(immediates: &Lanes) -> Self {
        Self { bits: immediates.0.map(|source| source.bits().unwrap_or(0)), filled: immediates.mask() }
    }

    /// The lanes that hold these bits.
    fn holding(&self, bits: u32) -> Mask {
        Mask::new((0..4).fold(0, |found, lane| found | u8::from(self.bits[lane] == bits) << lane)) & self.filled
    }

    /// Fills a lane if it is empty. Whether it then holds the bits.
    fn offer(&mut self, lane: u8, bits: u32) -> bool {
        if !self.filled.has(lane) {
            self.bits[usize::from(lane)] = bits;
            self.filled |= Mask::lane(lane);
        }
        self.bits[usize::from(lane)] == bits
    }

    fn negated(self) -> Self {
        Self { bits: self.bits.map(|bits| if bits == 0 { 0 } else { bits ^ 1 << 31 }), ..self }
    }

    fn has_infinity(&self) -> bool {
        self.bits.iter().any(|&bits| !f32::from_bits(bits).is_finite())
    }
}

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
    /// The registers that hold literals, by number.
    rows: Vec<(u16, Row)>,
    has_infinity: bool,
}

/// A register's contents once it serves some operands, and how each of them reads it.
#[derive(Clone, Copy)]
struct Fit {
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
        self.has_infinity |= rows.iter().any(Row::has_infinity);
        first as u16
    }

    /// Fills in the operands that are literals. They go to one register if they can, since an instruction reads only
    /// one.
    pub(super) fn place(&mut self, wanted: &[Option<Row>; 4], operands: &mut [Operand; 4], freedom: Freedom) {
        if self.place_together(wanted, operands, freedom) {
            return;
        }
        for index in (0..4).filter(|&index| wanted[index].is_some()) {
            let mut alone = [None; 4];
            alone[index] = wanted[index];
            self.place_together(&alone, operands, freedom);
        }
    }

    /// Returns whether one register can hold them all.
    fn place_together(&mut self, wanted: &[Option<Row>; 4], operands: &mut [Operand; 4], freedom: Freedom) -> bool {
        let (number, reads) = if let Some((index, Fit { row, reads })) = self.best_fit(wanted, freedom) {
            self.rows[index].1 = row;
            self.has_infinity |= row.has_infinity();
            (self.rows[index].0, reads)
        } else if let Some(Fit { row, reads }) = fit(Row::default(), wanted, freedom) {
            (self.add(&[row]), reads)
        } else {
            return false;
        };
        for index in (0..4).filter(|&index| wanted[index].is_some()) {
            let (lanes, modifier) = reads[index];
            operands[index] = Operand { register: Register::new(File::Constant, number), index: None, lanes, modifier };
        }
        true
    }

    /// The row that needs the fewest new lanes, by its index.
    fn best_fit(&self, wanted: &[Option<Row>; 4], freedom: Freedom) -> Option<(usize, Fit)> {
        let (mut best, mut fewest) = (None, u8::MAX);
        for (index, &(_, row)) in self.rows.iter().enumerate().rev().take(SEARCHED) {
            let Some(fit) = fit(row, wanted, freedom) else { continue };
            let added = fit.row.filled.count() - row.filled.count();
            if added <= fewest {
                (best, fewest) = (Some((index, fit)), added);
            }
            if added == 0 {
                break;
            }
        }
        best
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
            def.destination.register = Register::new(File::Constant, *number);
            def.literals = row.bits;
            def
        })
    }
}

/// How a register could serve all these operands. One is negated only if that finds it there with nothing added.
fn fit(row: Row, wanted: &[Option<Row>; 4], freedom: Freedom) -> Option<Fit> {
    let mut fit = Fit { row, reads: [(Reading::NONE, Modifier::None); 4] };
    for (read, values) in fit.reads.iter_mut().zip(wanted) {
        let Some(values) = *values else { continue };
        let is_there = |(grown, _): &(Row, Reading)| grown.filled == fit.row.filled;
        let plain = fit_operand(fit.row, values, freedom);
        let may_negate = matches!(freedom, Freedom::Few(_) | Freedom::All) && !plain.as_ref().is_some_and(is_there);
        let opposite = if may_negate { fit_operand(fit.row, values.negated(), freedom).filter(is_there) } else { None };
        let (row, reading) = opposite.or(plain)?;
        fit.row = row;
        *read = (reading, if opposite.is_some() { Modifier::Negate } else { Modifier::None });
    }
    Some(fit)
}

/// The row with what it lacks of one operand's values, and where those then are.
fn fit_operand(mut row: Row, values: Row, freedom: Freedom) -> Option<(Row, Reading)> {
    let value = |position: u8| values.bits[usize::from(position)];
    let through = |&swizzle: &Swizzle| {
        let mut row = row;
        let fits = values.filled.lanes().all(|position| row.offer(swizzle.lane(position), value(position)));
        fits.then(|| (row, Reading::new(swizzle, values.filled)))
    };
    let is_one_value = values.holding(value(values.filled.lowest())) == values.filled;
    match freedom {
        Freedom::None => through(&Swizzle::IDENTITY),
        Freedom::Few(swizzles) if !is_one_value => {
            swizzles.0.iter().filter_map(through).min_by_key(|(row, _)| row.filled.count())
        }
        _ => {
            let mut reading = Reading::NONE;
            for position in values.filled.lanes() {
                let holding = row.holding(value(position));
                let is_in_place = !is_one_value && holding.has(position);
                let lane =
                    if is_in_place { position } else { holding.lanes().next().or((!row.filled).lanes().next())? };
                row.offer(lane, value(position));
                reading.set(position, lane);
            }
            Some((row, reading))
        }
    }
}
