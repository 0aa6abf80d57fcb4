//! Runs a state's expression as a runtime does, to compare ours with FXC's and with known values.

use std::collections::BTreeMap;

use dxshade::effect::Expression;
use dxshade::reflection::BaseType;
use dxshade_container::ctab::Constant;
use dxshade_effect::expression::{Literals, Program};
use dxshade_sm1::preshader::{Location, Operand, Operation, Step, Table};

/// A lane holds a double in `fx_2_0`, and later 32 bits, which are kept here as a whole double.
struct Machine {
    is_on_doubles: bool,
    lanes: BTreeMap<(Table, u32), f64>,
}

/// `parameter` gives a lane of a parameter's registers, by name. Returns the result's lanes, as floats or, from
/// `fx_4_0` on and unless `gives_floats`, as integers; or nothing, if an index leaves its table.
pub(crate) fn evaluate(
    expression: &Expression,
    gives_floats: bool,
    parameter: impl Fn(&str, u32) -> f32,
) -> Option<Vec<(u32, f64)>> {
    let program = Program::decode(&expression.code, 0).unwrap();
    let (is_on_doubles, literals) = match program.literals {
        Literals::Doubles(values) => (true, values),
        Literals::Words(words) => (false, words.into_iter().map(f64::from).collect()),
    };
    let mut machine =
        Machine { is_on_doubles, lanes: (0..).map(|lane| (Table::Literal, lane)).zip(literals).collect() };
    for input in &program.inputs.constants {
        for lane in 0..4 * u32::from(input.count) {
            let value = parameter(&input.name, lane);
            let held = match input.ty.base {
                BaseType::Bool => machine.integer((value > 1.0).into()),
                BaseType::Int => machine.integer(value as i32),
                _ => machine.float(value.into()),
            };
            machine.lanes.insert((Table::Constant, 4 * u32::from(input.register) + lane), held);
        }
    }
    for step in &program.steps {
        if !step.sources.iter().all(|&source| machine.is_in_range(source, &program.inputs.constants)) {
            return None;
        }
        machine.run(step);
    }
    let results = machine.lanes.iter().filter(|((table, _), _)| *table == Table::FloatResult);
    Some(results.map(|(&(_, lane), &held)| (lane, if gives_floats { machine.as_float(held) } else { held })).collect())
}

impl Machine {
    /// Whether any index keeps the operand inside the parameter or the table in which it starts.
    fn is_in_range(&self, Operand { location, index }: Operand, inputs: &[Constant]) -> bool {
        let Some(index) = index else { return true };
        let first = location.lane / 4;
        let chosen = first + self.row(index);
        if location.table == Table::Literal {
            // FXC picks a lane of a vector by its product with a row of the identity matrix.
            return (0..4).map(|lane| self.held(Table::Literal, 4 * chosen + lane)).sum::<f64>() == 1.0;
        }
        let holder = |register: u32| {
            inputs.iter().position(|input| register.wrapping_sub(input.register.into()) < input.count.into())
        };
        holder(first) == holder(chosen)
    }

    fn run(&mut self, step: &Step) {
        let operands = |lane: u32| -> Vec<f64> {
            let lane = |position| if position == 0 && step.scalar_first { 0 } else { lane };
            step.sources.iter().enumerate().map(|(position, &source)| self.read(source, lane(position))).collect()
        };
        let lanes = (0..step.lanes.into()).map(operands);
        let results: Vec<_> = match step.operation {
            Operation::Dot => {
                vec![self.float(lanes.map(|pair| self.as_float(pair[0]) * self.as_float(pair[1])).sum())]
            }
            Operation::DotOfLanes => {
                let all = operands(0);
                let (left, right) = all.split_at(all.len() / 2);
                vec![left.iter().zip(right).map(|(left, right)| left * right).sum()]
            }
            operation => lanes.map(|operands| self.compute(operation, &operands)).collect(),
        };
        let Location { table, lane } = step.result.location;
        self.lanes.extend((lane..).map(|lane| (table, lane)).zip(results));
    }

    fn float(&self, value: f64) -> f64 {
        if self.is_on_doubles { value } else { (value as f32).to_bits().into() }
    }

    fn integer(&self, value: i32) -> f64 {
        if self.is_on_doubles { value.into() } else { value.cast_unsigned().into() }
    }

    fn as_float(&self, held: f64) -> f64 {
        if self.is_on_doubles { held } else { f32::from_bits(held as u32).into() }
    }

    fn held(&self, table: Table, lane: u32) -> f64 {
        self.lanes.get(&(table, lane)).copied().unwrap_or_default()
    }

    fn row(&self, index: Location) -> u32 {
        self.held(index.table, index.lane).round() as u32
    }

    fn read(&self, Operand { location, index }: Operand, lane: u32) -> f64 {
        self.held(location.table, location.lane + lane + 4 * index.map_or(0, |index| self.row(index)))
    }

    fn compute(&self, operation: Operation, operands: &[f64]) -> f64 {
        use Operation::*;
        let held = |position: usize| operands.get(position).copied().unwrap_or_default();
        let [x, y] = [0, 1].map(|n| self.as_float(held(n)));
        let [u, v] = [0, 1].map(|n| held(n) as u32);
        let float = match operation {
            Mov => return held(0),
            Cmp => return held(if x >= 0.0 { 1 } else { 2 }),
            Movc => return held(if held(0) != 0.0 { 1 } else { 2 }),
            Neg => -x,
            Rcp => x.recip(),
            Frc => x - x.floor(),
            Exp => x.exp2(),
            Log => x.abs().log2(),
            Rsq => x.abs().sqrt().recip(),
            Sqrt => x.sqrt(),
            Sin => x.sin(),
            Cos => x.cos(),
            Asin => x.asin(),
            Acos => x.acos(),
            Atan => x.atan(),
            Atan2 => x.atan2(y),
            Min => x.min(y),
            Max => x.max(y),
            Lt => (x < y).into(),
            Ge => (x >= y).into(),
            Add => x + y,
            Mul => x * y,
            Div => x / y,
            Round => x.round_ties_even(),
            Floor => x.floor(),
            Ceil => x.ceil(),
            IntToFloat => u.cast_signed().into(),
            UintToFloat => u.into(),
            _ => return integer_result(operation, x, [u, v]).into(),
        };
        self.float(float)
    }
}

/// `x` is the first operand as a float.
fn integer_result(operation: Operation, x: f64, [u, v]: [u32; 2]) -> u32 {
    use Operation::*;
    let [i, j] = [u, v].map(u32::cast_signed);
    let mask = |holds: bool| u32::from(holds).wrapping_neg();
    match operation {
        FloatToInt => (x as i32).cast_unsigned(),
        FloatToUint => x as u32,
        FloatToBool => mask(x != 0.0),
        INeg => u.wrapping_neg(),
        Not => !u,
        ILt => mask(i < j),
        IGe => mask(i >= j),
        IEq => mask(i == j),
        INe => mask(i != j),
        ULt => mask(u < v),
        UGe => mask(u >= v),
        IAdd => u.wrapping_add(v),
        IMul => u.wrapping_mul(v),
        UDiv => u.checked_div(v).unwrap_or(u32::MAX),
        UMod => u.checked_rem(v).unwrap_or(u32::MAX),
        IMin => i.min(j).cast_unsigned(),
        IMax => i.max(j).cast_unsigned(),
        UMin => u.min(v),
        UMax => u.max(v),
        And => u & v,
        Or => u | v,
        Xor => u ^ v,
        Shl => u.wrapping_shl(v),
        IShr => i.wrapping_shr(v).cast_unsigned(),
        UShr => u.wrapping_shr(v),
        other => panic!("no compiler writes {other}"),
    }
}
