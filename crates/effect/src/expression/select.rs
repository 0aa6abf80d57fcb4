//! Straight-line IR to FXLC, one lane at a time.
//!
//! FXLC has two dialects. In that of `fx_2_0` every value is a double: an integer is a whole number, and a boolean is
//! 0 or 1. In the later one values are 32 bits, as in Shader Model 4, and a boolean is all ones or zero.

use dxshade_base::{Order, Result};
use dxshade_container::ctab::ConstantTable;
use dxshade_ir::{Inst, Module, Op, Scalar, Storage, Value};
use dxshade_sm1::preshader::{Location, Operand, Operation, Step, Table};

use super::inputs::Input;
use super::recipes::{self, Recipe};
use super::{EXPRESSION_2_0, EXPRESSION_4_0, Literals, Program};
use crate::errors;
use crate::model::{Expression, Version};

/// The steps of one expression, before those that nothing needs are dropped.
const MOST_STEPS: usize = 1 << 16;

/// A constant table numbers registers in 16 bits. A row past that is out of range, and may read anything.
const ROW_MASK: u32 = 0xffff;

/// Compiles a function whose outputs are scalars, each with its lane of the result for a register. `inputs` gives
/// the parameter that each constant buffer stands for.
pub fn compile(module: &Module, inputs: &[Option<Input<'_>>], version: Version) -> Result<Expression> {
    select(module, inputs, version)?.encode().ok_or_else(errors::expression_too_long)
}

pub(super) fn select(module: &Module, inputs: &[Option<Input<'_>>], version: Version) -> Result<Program> {
    let (token, literals) = match version {
        Version::Fx2_0 => (EXPRESSION_2_0, Literals::Doubles(Vec::new())),
        _ => (EXPRESSION_4_0, Literals::Words(Vec::new())),
    };
    let table = ConstantTable { creator: "dxshade".into(), version: token, target: "tx".into(), ..Default::default() };
    let program = Program { inputs: table, literals, steps: Vec::new() };
    let mut selector = Selector { module, inputs, program, values: Vec::new() };
    for inst in module.code().iter() {
        let lanes = selector.instruction(inst).map_err(|error| error.at_offset(inst.place as usize))?;
        selector.values.push(lanes);
        if selector.program.steps.len() > MOST_STEPS {
            return Err(errors::expression_too_long());
        }
    }
    let mut program = selector.program;
    drop_unused_steps(&mut program.steps);
    program.inputs.constants.order_by(|left, right| left.name.cmp(&right.name));
    match &mut program.literals {
        Literals::Doubles(values) => values.resize(values.len().next_multiple_of(4), 0.0),
        Literals::Words(words) => words.resize(words.len().next_multiple_of(4), 0),
    }
    Ok(program)
}

/// Each temporary lane is written once, by the step with its number.
fn drop_unused_steps(steps: &mut Vec<Step>) {
    let mut is_needed: Vec<bool> = steps.iter().map(|step| step.result.location.table != Table::Temp).collect();
    for (position, step) in steps.iter().enumerate().rev() {
        let read = step.sources.iter().flat_map(|source| source.index.into_iter().chain([source.location]));
        for location in read.filter(|location| location.table == Table::Temp) {
            is_needed[location.lane as usize] |= is_needed[position];
        }
    }
    let mut is_needed = is_needed.into_iter();
    steps.retain(|_| is_needed.next() == Some(true));
}

struct Selector<'a> {
    module: &'a Module,
    inputs: &'a [Option<Input<'a>>],
    program: Program,
    /// Where the lanes of each value so far are.
    values: Vec<Vec<Location>>,
}

impl Selector<'_> {
    fn instruction(&mut self, inst: &Inst) -> Result<Vec<Location>> {
        let lanes = 0..inst.ty.lanes;
        match inst.op {
            Op::Nop | Op::Function | Op::Return | Op::End | Op::Handle => Ok(Vec::new()),
            _ if inst.ty.scalar == Scalar::F64 => Err(errors::not_in_expression("a double")),
            Op::Const => Ok(vec![self.constant(inst.ty.scalar, inst.bits() as u32)]),
            Op::Compose => {
                lanes.map(|lane| self.lane(inst.source(lane).value(), inst.source(lane).position())).collect()
            }
            Op::LoadConstant => self.read_parameter(inst),
            Op::Load => self.read_table(inst),
            Op::Output => {
                let lane = self.module.interface.elements[inst.element()].register;
                let source = self.lane(inst.operand(0), 0)?;
                self.emit(Operation::Mov, vec![direct(source)], Location { table: Table::FloatResult, lane });
                Ok(Vec::new())
            }
            Op::Dot | Op::Any => Ok(vec![self.reduce(inst)?]),
            op if op.is_marker() || op.is_exit() => {
                Err(errors::not_in_expression("a loop or branch that cannot be flattened"))
            }
            _ if inst.ty.lanes == 0 => Err(errors::not_in_expression(&format!("`{}`", inst.op.info().name))),
            op => {
                let each = |lane| self.operation(op, inst.ty.scalar, &self.operands(inst, lane)?);
                lanes.map(each).collect()
            }
        }
    }

    /// The sum of the lanes' products, or whether any lane is true.
    fn reduce(&mut self, inst: &Inst) -> Result<Location> {
        let mut terms = Vec::new();
        for lane in 0..self.module.ty(inst.operand(0)).lanes {
            let operands = self.operands(inst, lane)?;
            terms.push(if inst.op == Op::Dot { self.step(Operation::Mul, &operands) } else { operands[0] });
        }
        let join = if inst.op == Op::Dot { Op::FAdd } else { Op::Or };
        terms[1..].iter().try_fold(terms[0], |sum, &term| self.operation(join, inst.ty.scalar, &[sum, term]))
    }

    fn lane(&self, value: Value, lane: u8) -> Result<Location> {
        let location = self.values[value.0 as usize].get(usize::from(lane)).copied();
        location.ok_or_else(|| errors::not_in_expression("a texture or buffer"))
    }

    fn operands(&self, inst: &Inst, lane: u8) -> Result<Vec<Location>> {
        inst.operands().map(|operand| self.lane(operand, lane)).collect()
    }

    fn read_parameter(&mut self, inst: &Inst) -> Result<Vec<Location>> {
        let input = self.inputs[self.module[inst.operand(0)].resource().0 as usize].as_ref();
        let input = input.ok_or_else(|| errors::not_in_expression("a texture or buffer"))?;
        let first = self.first_register(input)?;
        let at = |row, lane| Location { table: Table::Constant, lane: 4 * (first + row) + lane };
        if let Some(row) = self.module.as_u32(inst.operand(1)) {
            return Ok((0..4).map(|lane| at(row & ROW_MASK, lane)).collect());
        }
        let index = Some(self.lane(inst.operand(1), 0)?);
        let copy = |lane| self.temporary(Operation::Mov, vec![Operand { location: at(0, lane), index }]);
        Ok((0..4).map(copy).collect())
    }

    /// A parameter gets its registers when it is first read.
    fn first_register(&mut self, input: &Input<'_>) -> Result<u32> {
        let constants = &mut self.program.inputs.constants;
        if let Some(known) = constants.iter().find(|constant| constant.name == input.name) {
            return Ok(known.register.into());
        }
        let next = constants.last().map_or(0, |last| u32::from(last.register) + u32::from(last.count));
        constants.push(input.constant(next).ok_or_else(errors::expression_too_long)?);
        Ok(next)
    }

    /// Literals cannot be indexed, so each entry is compared in turn.
    fn read_table(&mut self, inst: &Inst) -> Result<Vec<Location>> {
        let table = &self.module.variables[inst.variable()];
        let index = self.lane(inst.operand(0), 0)?;
        if table.storage != Storage::Table {
            return Err(errors::not_in_expression("an index into a local array"));
        }
        let mut lanes = vec![self.constant(Scalar::I32, 0); inst.ty.lanes.into()];
        for position in 0..table.length {
            let number = self.constant(Scalar::I32, position);
            let is_chosen = self.operation(Op::IEq, Scalar::Bool, &[index, number])?;
            for (lane, bits) in lanes.iter_mut().zip(table.entry(position)) {
                let entry = self.constant(table.element.scalar, bits as u32);
                *lane = self.operation(Op::Select, table.element.scalar, &[is_chosen, entry, *lane])?;
            }
        }
        Ok(lanes)
    }

    fn constant(&mut self, scalar: Scalar, bits: u32) -> Location {
        let lane = match (&mut self.program.literals, scalar) {
            (Literals::Doubles(values), Scalar::F32) => push(values, f32::from_bits(bits).into()),
            (Literals::Doubles(values), _) => push(values, bits.cast_signed().into()),
            (Literals::Words(words), Scalar::Bool) => push(words, bits.wrapping_neg()),
            (Literals::Words(words), _) => push(words, bits),
        };
        Location { table: Table::Literal, lane }
    }

    fn float(&mut self, value: f32) -> Location {
        self.constant(Scalar::F32, value.to_bits())
    }

    fn is_on_doubles(&self) -> bool {
        matches!(self.program.literals, Literals::Doubles(_))
    }

    fn emit(&mut self, operation: Operation, sources: Vec<Operand>, result: Location) {
        let scalar_first = self.is_on_doubles() && sources.len() == 2;
        self.program.steps.push(Step { operation, lanes: 1, scalar_first, sources, result: direct(result) });
    }

    fn temporary(&mut self, operation: Operation, sources: Vec<Operand>) -> Location {
        let result = Location { table: Table::Temp, lane: self.program.steps.len() as u32 };
        self.emit(operation, sources, result);
        result
    }

    fn step(&mut self, operation: Operation, sources: &[Location]) -> Location {
        self.temporary(operation, sources.iter().copied().map(direct).collect())
    }

    fn operation(&mut self, op: Op, result: Scalar, operands: &[Location]) -> Result<Location> {
        let dialect = if self.is_on_doubles() { recipes::on_doubles(op, result) } else { recipes::on_words(op) };
        let recipe = dialect.or(recipes::common(op));
        self.follow(recipe.ok_or_else(|| errors::not_in_expression(&format!("`{}`", op.info().name)))?, operands)
    }

    fn follow(&mut self, recipe: Recipe, operands: &[Location]) -> Result<Location> {
        let mut all =
            |parts: &[Recipe]| parts.iter().map(|&part| self.follow(part, operands)).collect::<Result<Vec<_>>>();
        match recipe {
            Recipe::Operand(position) => Ok(operands[position]),
            Recipe::Literal(value) => Ok(self.float(value)),
            Recipe::Step(operation, parts) => all(parts).map(|sources| self.step(operation, &sources)),
            Recipe::Like(op, parts) => all(parts).and_then(|sources| self.operation(op, Scalar::Bool, &sources)),
        }
    }
}

fn direct(location: Location) -> Operand {
    Operand { location, index: None }
}

fn push<T>(pool: &mut Vec<T>, value: T) -> u32 {
    pool.push(value);
    pool.len() as u32 - 1
}
