//! Takes out of a shader what it computes from uniforms alone. An effect's runtime computes that on the CPU, and puts
//! the results in constant registers.

use dxshade_base::d3d::{ComponentType, RegisterClass};
use dxshade_base::{IndexVec, Mask, Order};
use dxshade_effect::expression;
use dxshade_ir::options::Register;
use dxshade_ir::passes::rewrite::rewrite;
use dxshade_ir::{Builder, Element, Inst, Io, Lane, Op, Resource, ResourceId, Scalar, Type, Value};

use crate::layout::ROW;
use crate::lower::Lowered;
use crate::program::Variable;

pub(crate) struct Preshader<'a> {
    /// A function that puts out each result, with its lane for a register.
    pub code: Builder,
    /// The uniform that each of its resources is.
    pub inputs: Vec<Option<&'a Variable<'a>>>,
    /// The shader's buffer of results, and its rows.
    results: ResourceId,
    rows: u32,
}

/// What a value depends on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nature {
    /// A constant or a uniform as it is, which costs the shader nothing.
    Given,
    /// A preshader can work it out from those.
    Computed,
    Varying,
}

impl<'a> Lowered<'a> {
    /// Takes and leaves compacted code that has no registers yet.
    pub(crate) fn hoist(&self, b: &mut Builder) -> dxshade_base::Result<Preshader<'a>> {
        let inputs = self.uniforms.variables_of(&self.origins);
        multiply_by_inverses(b, &natures(b, &inputs));
        let natures = natures(b, &inputs);
        let mut is_wanted = vec![false; natures.len()];
        for (_, inst) in b.code().enumerate().filter(|&(value, _)| natures[value] == Nature::Varying) {
            b.uses(inst).for_each(|operand| is_wanted[operand.0 as usize] = natures[operand] == Nature::Computed);
        }

        let mut code = b.clone();
        let results = b.interface_mut().resources.add(Resource::new(RegisterClass::Cbv, Register::default()));
        let mut rows = Vec::new();
        let wanted = b.code().indices().filter(|value| is_wanted[value.0 as usize]).collect::<Vec<_>>();
        b.reopen();
        for value in wanted {
            let ty = b.ty(value);
            let lanes = value.lanes().map(|lane| code.origin(lane));
            let lanes = &lanes[..ty.lanes.into()];
            let row = place(&mut rows, lanes);
            let positions = lanes.iter().filter_map(|lane| rows[row].iter().position(|it| it == lane));
            let read = b.before(value, |b| read_result(b, results, row, positions, ty));
            b.replace(value, read);
        }
        b.compact();
        keep_only(&mut code, &natures, &rows)?;
        Ok(Preshader { code, inputs, results, rows: rows.len() as u32 })
    }
}

impl Preshader<'_> {
    /// Gives the results the first registers that the shader leaves free, once it has all its own.
    pub(crate) fn bind(&self, b: &mut Builder) -> std::ops::Range<u32> {
        let buffers = b.interface.resources.iter().filter(|it| it.class == RegisterClass::Cbv && it.space == 0);
        let mut taken: Vec<_> = buffers.map(|buffer| (buffer.register, buffer.register + buffer.size / ROW)).collect();
        taken.order();
        let first = taken
            .into_iter()
            .fold(0, |first, (start, end)| if start < first + self.rows { first.max(end) } else { first });
        let results = &mut b.interface_mut().resources[self.results];
        (results.register, results.size) = (first, self.rows * ROW);
        first..first + self.rows
    }
}

/// A value of type `ty`, from these lanes of a row of the buffer of results. A boolean is there as 0 or 1.
fn read_result(
    b: &mut Builder,
    results: ResourceId,
    row: usize,
    positions: impl Iterator<Item = usize>,
    ty: Type,
) -> Value {
    let handle = b.handle(results, Value::NONE, false);
    let number = b.u32(row as u32);
    let held = b.load_constant(handle, number);
    let lanes: Vec<_> = positions.map(|position| held.lane(position as u8)).collect();
    let is_bool = ty.scalar == Scalar::Bool;
    let numbers = b.gather(&lanes, if is_bool { Scalar::F32 } else { ty.scalar });
    let zero = b.zero(ty.of(Scalar::F32));
    if is_bool { b.op(Op::FLt, [zero, numbers]) } else { numbers }
}

fn natures(b: &Builder, inputs: &[Option<&Variable>]) -> IndexVec<Value, Nature> {
    let mut natures = IndexVec::<Value, Nature>::default();
    for inst in b.code().iter() {
        let of_operands = || inst.operands().map(|operand| natures[operand]).max().unwrap_or(Nature::Given);
        let nature = match inst.op {
            Op::Const => Nature::Given,
            Op::Handle
                if inputs.get(inst.resource().0 as usize).copied().flatten().is_some_and(|it| !it.ty.has_objects()) =>
            {
                Nature::Given
            }
            Op::LoadConstant if b[inst.operand(1)].is_constant() => of_operands(),
            Op::Compose | Op::Bitcast | Op::FNeg | Op::SToF | Op::UToF => of_operands(),
            // A branch on such a test wants the uniform itself, for a `b` register.
            Op::IEq | Op::INe if inst.ty.lanes == 1 && b.as_u32(inst.operand(1)) == Some(0) => of_operands(),
            _ if expression::can_compute(inst) => of_operands().max(Nature::Computed),
            _ => Nature::Varying,
        };
        natures.push(nature);
    }
    natures
}

/// A quotient is a product with an inverse, and that of a uniform is uniform.
fn multiply_by_inverses(b: &mut Builder, natures: &IndexVec<Value, Nature>) {
    let is_varying = |value: Value| natures.get(value.0 as usize).is_none_or(|&it| it == Nature::Varying);
    b.reopen();
    let has_uniform_divisor = |inst: &Inst| is_varying(inst.operand(0)) && !is_varying(inst.operand(1));
    for (quotient, inst) in b.find_all(|inst| inst.op == Op::FDiv && has_uniform_divisor(inst)) {
        b.replace_with(quotient, |b| {
            let one = b.float(inst.ty, 1.0);
            let inverse = b.op(Op::FDiv, [one, inst.operand(1)]);
            b.op(Op::FMul, [inst.operand(0), inverse])
        });
    }
    b.compact();
}

/// A row that has all these lanes. Only a scalar is added to one that has others, since a pixel shader has few
/// swizzles.
fn place(rows: &mut Vec<Vec<Lane>>, lanes: &[Lane]) -> usize {
    let is_scalar = lanes.iter().all(|&lane| lane == lanes[0]);
    let known = rows.iter().position(|row| lanes.iter().all(|lane| row.contains(lane)));
    let row = known.or_else(|| rows.iter().position(|row| is_scalar && row.len() < 4)).unwrap_or(rows.len());
    rows.resize(rows.len().max(row + 1), Vec::new());
    for &lane in lanes {
        if !rows[row].contains(&lane) {
            rows[row].push(lane);
        }
    }
    row
}

/// Makes of a copy of the shader the function that puts out `rows`.
fn keep_only(code: &mut Builder, natures: &IndexVec<Value, Nature>, rows: &[Vec<Lane>]) -> dxshade_base::Result<()> {
    code.interface_mut().elements.clear();
    rewrite(code, |rewriter| {
        let is_kept = |&value: &Value| natures[value] != Nature::Varying || rewriter.source[value].op == Op::Function;
        natures.indices().filter(is_kept).collect::<Vec<_>>().into_iter().for_each(|value| rewriter.copy(value));
        for (register, lane) in (0..).step_by(4).zip(rows).flat_map(|(first, row)| (first..).zip(row)) {
            let result = rewriter.copy_of(lane.value());
            let b = &mut *rewriter.builder;
            let result = b.extract(result, lane.position());
            let result = match b.ty(result).scalar {
                Scalar::Bool => {
                    let [one, zero] = [1.0, 0.0].map(|number| b.f32(number));
                    b.select(result, one, zero)
                }
                Scalar::I32 => b.convert(Op::SToF, result, Scalar::F32),
                _ => result,
            };
            let element = Element {
                io: Io::Output,
                register,
                mask: Mask::X,
                component: ComponentType::Float,
                ..Element::default()
            };
            let element = b.interface_mut().elements.add(element);
            b.output(element, result);
        }
        rewriter.builder.end();
    })
}
