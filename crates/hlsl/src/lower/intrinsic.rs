//! Calls of intrinsic functions: their arguments, and those that are more than arithmetic.

use dxshade_base::Swizzle;
use dxshade_base::d3d::Stage;
use dxshade_ir::{self as ir, Barrier, Builder, Builtin, Flags, Op, Value};

use super::operator::{MULTIPLY, for_scalar};
use super::stack::Operand;
use super::{Lowerer, math, matrix, messages};
use crate::diagnostics::{At, Result};
use crate::intrinsics::{Intrinsic, Lanewise};
use crate::program::{Argument, Direction, Expr};
use crate::syntax::BinaryOp;
use crate::types::{Numeric, Scalar};

/// How many instructions back a derivative's operand is traced, to find that it is uniform.
const UNIFORM_DEPTH: u8 = 6;

impl<'a> Lowerer<'a, '_> {
    #[inline(never)]
    pub(super) fn intrinsic(
        &mut self,
        call: &'a Expr<'a>,
        intrinsic: Intrinsic,
        arguments: &'a [Argument<'a>],
    ) -> Result<()> {
        match intrinsic {
            Intrinsic::Atomic(op) => return self.interlocked(op, arguments),
            Intrinsic::Tex(dimension, lookup) => return self.legacy_sample(call, dimension, lookup, arguments),
            Intrinsic::Evaluate(evaluation) => return self.evaluate_attribute(call, evaluation, arguments),
            Intrinsic::Message | Intrinsic::Abort => return self.debug_call(call.at, intrinsic, arguments),
            _ => {}
        }
        let start = self.stack.len();
        let first_target = self.targets.len();
        self.pass_all(arguments)?;
        self.locate(call.at);
        self.push_results(call, intrinsic, arguments, start)?;
        self.finish_call(call, arguments, start, first_target)
    }

    /// `printf`, `errorf` or `abort`, which only the reference rasterizer's debug layer carries out.
    fn debug_call(&mut self, at: At, intrinsic: Intrinsic, arguments: &'a [Argument<'a>]) -> Result<()> {
        if self.settings.profile.has_direct3d9_code() {
            let fault = if intrinsic == Intrinsic::Abort { messages::no_aborts } else { messages::no_messages };
            return Err(fault(at, self.settings.profile));
        }
        self.log.warn(messages::debug_call_dropped(at));
        arguments.iter().try_for_each(|argument| self.discard_value(argument.value))
    }

    /// Ends a call of something built in, which has pushed its result and then its outputs.
    #[inline(never)]
    pub(super) fn finish_call(
        &mut self,
        call: &Expr<'a>,
        arguments: &[Argument<'a>],
        start: usize,
        first_target: usize,
    ) -> Result<()> {
        let outputs =
            || arguments.iter().map(|argument| argument.parameter).filter(|it| it.direction == Direction::Out);
        let end = self.stack.len();
        let first = end - outputs().map(|output| output.ty.components() as usize).sum::<usize>();
        let mut next = first;
        for (index, output) in outputs().enumerate() {
            self.stack.extend_from_within(next..next + output.ty.components() as usize);
            next += output.ty.components() as usize;
            self.deliver(output.ty, &self.targets[first_target + index].clone())?;
        }
        self.targets.truncate(first_target);
        self.stack.truncate(first);
        self.keep_last(start, call.ty.components() as usize);
        Ok(())
    }

    /// The inputs are on the stack, from `start` on.
    #[inline(never)]
    fn push_results(
        &mut self,
        call: &Expr<'a>,
        intrinsic: Intrinsic,
        arguments: &[Argument<'a>],
        start: usize,
    ) -> Result<()> {
        let mut operands = [Operand { start, ty: Numeric::scalar(Scalar::Uint) }; 3];
        let mut next = start;
        let mut count = 0;
        for argument in arguments.iter().filter(|argument| argument.parameter.direction == Direction::In) {
            operands[count] = Operand { start: next, ty: argument.parameter.ty.as_numeric() };
            next += argument.parameter.ty.components() as usize;
            count += 1;
        }
        let [first, second, _] = operands;
        self.b.flags.set(Flags::RELAXED, first.ty.scalar.is_minimum_precision());
        match intrinsic {
            Intrinsic::Each(function) => self.each(function, first.ty, count, call.ty.as_numeric().scalar)?,
            Intrinsic::Scale => self.binary(BinaryOp::Multiply, first.ty)?,
            Intrinsic::Mul => self.push_product(first, second, call.ty.as_numeric()),
            Intrinsic::Transpose => self.push_transposed(first),
            Intrinsic::Determinant => {
                let value = self.determinant(first);
                self.push(value);
            }
            Intrinsic::All | Intrinsic::Any => {
                let value = self.fold_components(if intrinsic == Intrinsic::All { Op::And } else { Op::Or }, first);
                self.push(value);
            }
            Intrinsic::Clip => {
                self.lanewise(first.ty, [first.ty.scalar], |this, [value]| this.b.op_float(Op::FLt, value, 0.0));
                let condition = self.fold_components(Op::Or, Operand { ty: first.ty.of(Scalar::Bool), ..first });
                self.b.discard(condition);
            }
            Intrinsic::SinCos => self.push_pair(first, |b, angle| [b.op(Op::Sin, [angle]), b.op(Op::Cos, [angle])]),
            Intrinsic::Frexp => self.push_pair(first, math::split_exponent),
            Intrinsic::Modf => self.push_pair(first, split_fraction),
            Intrinsic::SplitDouble => self.push_pair(first, split_double),
            Intrinsic::NonUniform => self.mark_non_uniform(start),
            Intrinsic::Barrier { group, device, waits } => self.barrier(group, device, waits)?,
            Intrinsic::IsolineFactors | Intrinsic::Factors { .. } => {
                let inputs = self.vectors(&operands[..count]);
                self.push_tess_factors(intrinsic, inputs)?;
            }
            _ => {
                let inputs = self.vectors(&operands[..count]);
                let value = self.vector_intrinsic(intrinsic, first.ty.scalar, inputs)?;
                self.push(value);
            }
        }
        Ok(())
    }

    /// Each operand as one value, and then [`Value::NONE`].
    fn vectors(&mut self, operands: &[Operand]) -> [Value; 3] {
        let mut values = [Value::NONE; 3];
        for (value, &Operand { start, ty }) in values.iter_mut().zip(operands) {
            *value = self.vector_at(start, ty.count(), ty.scalar);
        }
        values
    }

    /// Applies a function of `count` operands to each lane.
    fn each(&mut self, function: Lanewise, ty: Numeric, count: usize, result: Scalar) -> Result<()> {
        use Lanewise::*;
        let is_derivative = matches!(function, Ddx | DdxCoarse | DdxFine | Ddy | DdyCoarse | DdyFine | Fwidth);
        if matches!(function, Fma | MakeDouble) {
            self.require_model(5, 0, "this intrinsic")?;
        }
        let scalar = ty.scalar;
        let none = Value::NONE;
        let apply = |this: &mut Self, operands: [Value; 3]| {
            if is_derivative && this.is_uniform(operands[0], UNIFORM_DEPTH) {
                return this.b.zero(this.b.ty(operands[0]));
            }
            math::lanewise(this.b, function, scalar, result, operands)
        };
        match count {
            1 => self.lanewise(ty, [scalar], |this, [x]| apply(this, [x, none, none])),
            2 => self.lanewise(ty, [scalar; 2], |this, [x, y]| apply(this, [x, y, none])),
            _ => self.lanewise(ty, [scalar; 3], apply),
        }
        Ok(())
    }

    /// Combines all components of a value.
    fn fold_components(&mut self, op: Op, operand: Operand) -> Value {
        let first = self.row(operand, 0);
        let rows = (1..operand.ty.rows).fold(first, |sum, row| {
            let row = self.row(operand, row);
            self.b.op(op, [sum, row])
        });
        matrix::reduce(self.b, op, rows)
    }

    /// Pushes both values that `split` makes of an operand.
    fn push_pair(&mut self, operand: Operand, split: fn(&mut Builder, Value) -> [Value; 2]) {
        for half in 0..2 {
            for row in 0..operand.ty.rows {
                let row = self.row(operand, row);
                let value = split(self.b, row)[half];
                self.push(value);
            }
        }
    }

    fn vector_intrinsic(&mut self, intrinsic: Intrinsic, scalar: Scalar, [x, y, z]: [Value; 3]) -> Result<Value> {
        if let Intrinsic::SampleCount | Intrinsic::SamplePosition = intrinsic {
            self.require_stage(Stage::Pixel, "asking about the render target")?;
            self.require_model(4, 1, "asking about the render target")?;
        }
        let b = &mut *self.b;
        Ok(match intrinsic {
            Intrinsic::Dot => matrix::dot(b, scalar, x, y),
            Intrinsic::Cross => matrix::cross(b, x, y),
            Intrinsic::Length => matrix::length(b, x),
            Intrinsic::Distance => {
                let difference = b.op(Op::FSub, [x, y]);
                matrix::length(b, difference)
            }
            Intrinsic::Normalize => matrix::normalize(b, x),
            Intrinsic::FaceForward => matrix::face_forward(b, x, y, z),
            Intrinsic::Reflect => matrix::reflect(b, x, y),
            Intrinsic::Refract => matrix::refract(b, x, y, z),
            Intrinsic::Lit => matrix::lit(b, x, y, z),
            Intrinsic::Dst => distance_vector(b, scalar, x, y),
            Intrinsic::ColorToBytes => color_to_bytes(b, x),
            Intrinsic::Msad4 => masked_differences(b, x, y, z),
            Intrinsic::AddUint64 if b.ty(x).lanes.is_multiple_of(2) => add_wide(b, x, y),
            Intrinsic::AddUint64 => return Err(messages::odd_words(self.at())),
            Intrinsic::CheckAccess => b.reinterpret(x, ir::Scalar::Bool),
            Intrinsic::SampleCount => b.builtin(Builtin::RasterizerSampleCount),
            Intrinsic::SamplePosition => {
                let count = b.builtin(Builtin::RasterizerSampleCount);
                b.sample_position(count, x)
            }
            _ => return Err(messages::no_instruction(self.at(), "`noise`", self.settings.profile)),
        })
    }

    fn barrier(&mut self, group: bool, device: bool, waits: bool) -> Result<()> {
        let is_allowed = self.stage() == Stage::Compute || !group && !waits;
        if !is_allowed {
            return Err(messages::no_barriers(self.at(), self.settings.profile));
        }
        let mut barrier = Barrier::empty();
        barrier.set(Barrier::GROUPSHARED, group);
        barrier.set(Barrier::UAV_IN_DEVICE, device);
        barrier.set(Barrier::WAIT, waits);
        self.b.barrier(barrier);
        Ok(())
    }
}

/// `modf`: the fraction and the whole part.
fn split_fraction(b: &mut Builder, value: Value) -> [Value; 2] {
    let whole = b.op(Op::Trunc, [value]);
    [b.op(Op::FSub, [value, whole]), whole]
}

/// `asuint` of doubles: the low words and the high ones.
fn split_double(b: &mut Builder, doubles: Value) -> [Value; 2] {
    [0, 1].map(|half| {
        b.per_lane(b.ty(doubles).lanes, |b, lane| {
            let double = b.extract(doubles, lane);
            let words = b.bitcast(double, ir::Scalar::I32.times(2));
            b.extract(words, half)
        })
    })
}

/// `dst`
fn distance_vector(b: &mut Builder, scalar: Scalar, x: Value, y: Value) -> Value {
    let one = if scalar.is_float() { b.float(b.ty(x), 1.0) } else { b.int(b.ty(x), 1) };
    let factors = [b.extract(x, 1), b.extract(y, 1)];
    let product = b.op(for_scalar(scalar, MULTIPLY), factors);
    b.compose(&[one.lane(0), product.lane(0), x.lane(2), y.lane(3)])
}

/// `D3DCOLORtoUBYTE4`
fn color_to_bytes(b: &mut Builder, color: Value) -> Value {
    let color = b.swizzle(color, Swizzle::new([2, 1, 0, 3]), 4);
    let scaled = b.op_float(Op::FMul, color, 255.0 + 1.0 / 512.0);
    // Where integers are floats, FXC takes the product for whole, as it nearly is for a colour of bytes.
    let is_whole = b.interface.model.major < 4 && !b[scaled].is_constant();
    b.convert(if is_whole { Op::Bitcast } else { Op::FToS }, scaled, ir::Scalar::I32)
}

/// `msad4`: the reference against the four windows of four bytes in the source.
fn masked_differences(b: &mut Builder, reference: Value, source: Value, sums: Value) -> Value {
    let ty = ir::Scalar::I32.times(3);
    let [low, high] = [0, 1].map(|lane| b.swizzle(source, Swizzle::splat(lane), 3));
    let right = b.constant(ty, [8, 16, 24, 0]);
    let left = b.constant(ty, [24, 16, 8, 0]);
    let parts = [b.op(Op::UShr, [low, right]), b.op(Op::Shl, [high, left])];
    let later = b.op(Op::Or, parts);
    let windows = b.compose(&[source.lane(0), later.lane(0), later.lane(1), later.lane(2)]);
    let reference = b.splat(reference, 4);
    b.op(Op::Msad, [reference, windows, sums])
}

/// Adds pairs of words as 64-bit numbers.
fn add_wide(b: &mut Builder, left: Value, right: Value) -> Value {
    let sum = b.op(Op::IAdd, [left, right]);
    let wrapped = b.op(Op::ULt, [sum, left]);
    let borrow = b.reinterpret(wrapped, ir::Scalar::I32);
    let zero = b.u32(0).lane(0);
    let borrows = b.compose(&[zero, borrow.lane(0), zero, borrow.lane(2)][..b.ty(sum).lanes.into()]);
    b.op(Op::ISub, [sum, borrows])
}
