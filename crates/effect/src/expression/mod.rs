//! State expressions: FXLC programs, which read parameters through a constant table.
//!
//! `fx_2_0` stores one as it stores a preshader, and computes on doubles. Later versions put the same parts in a
//! container, with literals of 32 bits, and have integer operations.

mod encode;
mod inputs;
pub(crate) mod listing;
mod preshader;
mod recipes;
mod select;

use dxshade_base::{Order, Reader, Result};
use dxshade_container::ctab::{Constant, ConstantTable};
use dxshade_container::{Container, Format, Tag};
use dxshade_sm1::preshader::{self as stored, Step, Table};
pub use dxshade_sm1::select::is_past_limit;

pub use self::inputs::Input;
pub use self::preshader::{add_preshader, can_compute};
pub use self::select::compile;
use crate::budget::Budget;
use crate::errors;
use crate::model::Expression;

const CONSTANTS: Tag = Tag(*b"CTAB");
const LITERALS: Tag = Tag(*b"CLI4");
const CODE: Tag = Tag(*b"FXLC");

/// The version tokens: `FX` and a model.
const EXPRESSION_2_0: u32 = 0x4658_0200;
const PRESHADER_2_1: u32 = 0x4658_0201;
const EXPRESSION_4_0: u32 = 0x4658_0400;

/// By lane. Their kind is also the program's dialect.
#[derive(Clone, Debug, PartialEq)]
pub enum Literals {
    /// In `fx_2_0`.
    Doubles(Vec<f64>),
    Words(Vec<u32>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub inputs: ConstantTable,
    pub literals: Literals,
    pub steps: Vec<Step>,
}

impl Program {
    /// `origin` is where `code` starts in the whole input.
    pub fn decode(code: &[u8], origin: usize) -> Result<Self> {
        if Format::of(code) != Format::Container {
            let stored::Program { constants, literals, steps, .. } = stored::Program::read(code, origin)?;
            let inputs = constants.map(|block| ConstantTable::read(block.bytes, block.origin)).transpose()?;
            return Ok(Self { inputs: inputs.unwrap_or_default(), literals: Literals::Doubles(literals), steps });
        }
        let container = Container::parse(code).map_err(|error| errors::bad_expression(&error).at_offset(origin))?;
        let chunk = |tag| -> Result<Reader<'_>> {
            let chunk = container.find(tag).ok_or_else(|| errors::missing_chunk(tag).at_offset(origin))?;
            Ok(Reader::new(chunk.data, origin + chunk.offset, "an expression"))
        };
        let (constants, mut pool) = (chunk(CONSTANTS)?, chunk(LITERALS)?);
        Ok(Self {
            inputs: ConstantTable::read(constants.rest(), constants.offset())?,
            literals: Literals::Words((0..pool.u32()?).map(|_| pool.u32()).collect::<Result<_>>()?),
            steps: stored::read_steps(chunk(CODE)?)?,
        })
    }

    /// Decodes, and orders the inputs for [`Self::input_at`].
    pub(crate) fn for_listing(code: &[u8]) -> Result<Self> {
        let mut program = Self::decode(code, 0)?;
        program.inputs.constants.order_by_key(|constant| constant.register);
        Ok(program)
    }

    /// The last input that starts at or before a register.
    pub(crate) fn input_at(&self, register: u32) -> Option<&Constant> {
        let inputs = &self.inputs.constants;
        inputs[..inputs.partition_point(|input| u32::from(input.register) <= register)].last()
    }

    /// At most what its inputs come to, in the model and in a listing, where an operand repeats its input's name.
    fn expanded_size(&self) -> usize {
        let longest_name = self.inputs.constants.iter().map(|constant| constant.name.len()).max().unwrap_or(0);
        let operands = self.steps.iter().flat_map(Step::listed_operands);
        let locations = operands.flat_map(|(operand, _)| operand.index.into_iter().chain([operand.location]));
        let mentions = locations.filter(|location| location.table == Table::Constant).count();
        mentions.saturating_mul(longest_name).saturating_add(self.inputs.expanded_size())
    }

    fn input_names(&self) -> Vec<String> {
        self.inputs.constants.iter().map(|constant| constant.name.clone()).collect()
    }
}

/// Checks the rest of a block, and keeps it.
pub(crate) fn read(block: Reader<'_>, budget: &mut Budget) -> Result<Expression> {
    let program = Program::decode(block.rest(), block.offset())?;
    budget.spend(program.expanded_size(), &block)?;
    Ok(Expression { inputs: program.input_names(), code: block.rest().to_vec() })
}
