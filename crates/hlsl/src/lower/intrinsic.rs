//! Calls of intrinsic functions: their arguments, and those that are more than arithmetic.

use dxshade_base::Swizzle;
use dxshade_base::d3d::{Dimension, Stage};
use dxshade_ir::{self as ir, AtomicOp, Barrier, Builder, Builtin, Flags, Op, Sampling, Value};

use super::expression::numeric;
use super::operator::{MULTIPLY, for_scalar};
use super::place::Root;
use super::stack::Operand;
use super::{Lowerer, math, matrix, messages};
use crate::diagnostics::{At, Result};
use crate::intrinsics::{Atomic, Intrinsic, Lanewise, Lookup};
use crate::program::{Argument, Direction, Expr};
use crate::syntax::BinaryOp;
use crate::types::{Numeric, Scalar};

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
        let (start, targets) = (self.stack.len(), self.targets.len());
        for argument in arguments {
            match argument.parameter.direction {
                Direction::In => self.expression(argument.value)?,
                _ => self.pass_target(argument)?,
            }
        }
        self.b.place = call.at.0;
        self.push_results(call, intrinsic, arguments, start)?;
        self.finish_call(call, arguments, start, targets)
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
        targets: usize,
    ) -> Result<()> {
        let outputs =
            || arguments.iter().map(|argument| argument.parameter).filter(|it| it.direction == Direction::Out);
        let end = self.stack.len();
        let first = end - outputs().map(|output| output.ty.components() as usize).sum::<usize>();
        let mut next = first;
        for (index, output) in outputs().enumerate() {
            self.stack.extend_from_within(next..next + output.ty.components() as usize);
            next += output.ty.components() as usize;
            self.deliver(output.ty, &self.targets[targets + index].clone())?;
        }
        self.targets.truncate(targets);
        self.stack.truncate(first);
        self.settle(start, call.ty.components() as usize);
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
        let (mut next, mut count) = (start, 0);
        for argument in arguments.iter().filter(|argument| argument.parameter.direction == Direction::In) {
            operands[count] = Operand { start: next, ty: numeric(argument.parameter.ty) };
            next += argument.parameter.ty.components() as usize;
            count += 1;
        }
        let [first, second, _] = operands;
        self.b.flags.set(Flags::RELAXED, first.ty.scalar.is_minimum_precision());
        match intrinsic {
            Intrinsic::Each(function) => self.each(function, first.ty, count, numeric(call.ty).scalar)?,
            Intrinsic::Scale => self.binary(BinaryOp::Multiply, first.ty)?,
            Intrinsic::Mul => self.push_product(first, second, numeric(call.ty)),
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
            Intrinsic::Modf => self.push_pair(first, |b, value| {
                let whole = b.op(Op::Trunc, [value]);
                [b.op(Op::FSub, [value, whole]), whole]
            }),
            Intrinsic::SplitDouble => self.push_pair(first, |b, doubles| {
                [0, 1].map(|half| {
                    b.per_lane(b.ty(doubles).lanes, |b, lane| {
                        let double = b.extract(doubles, lane);
                        let words = b.bitcast(double, ir::Scalar::I32.times(2));
                        b.extract(words, half)
                    })
                })
            }),
            Intrinsic::NonUniform => {
                for position in start..self.stack.len() {
                    let value = self.b.compose(&[self.stack[position]]);
                    self.objects.non_uniform.extend([value, self.b.origin(self.stack[position]).value()]);
                }
            }
            Intrinsic::Barrier { group, device, waits } => self.barrier(group, device, waits)?,
            _ => {
                let values =
                    std::array::from_fn(|index| if index < count { self.whole(operands[index]) } else { Value::NONE });
                match intrinsic {
                    Intrinsic::IsolineFactors | Intrinsic::Factors { .. } => {
                        self.push_tess_factors(intrinsic, values)?
                    }
                    _ => self.vector_intrinsic(intrinsic, first.ty.scalar, values).map(|value| self.push(value))?,
                }
            }
        }
        Ok(())
    }

    fn whole(&mut self, operand: Operand) -> Value {
        self.vector_at(operand.start, operand.ty.count(), operand.ty.scalar)
    }

    fn each(&mut self, function: Lanewise, ty: Numeric, count: usize, result: Scalar) -> Result<()> {
        use Lanewise::*;
        let is_derivative = matches!(function, Ddx | DdxCoarse | DdxFine | Ddy | DdyCoarse | DdyFine | Fwidth);
        if matches!(function, Fma | MakeDouble) {
            self.require_model(5, 0, "this intrinsic")?;
        }
        let (scalar, none) = (ty.scalar, Value::NONE);
        let apply = |this: &mut Self, operands: [Value; 3]| match is_derivative && this.is_uniform(operands[0], 6) {
            true => this.b.zero(this.b.ty(operands[0])),
            false => math::lanewise(this.b, function, scalar, result, operands),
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
            Intrinsic::Dst => {
                let one = if scalar.is_float() { b.float(b.ty(x), 1.0) } else { b.int(b.ty(x), 1) };
                let factors = [b.extract(x, 1), b.extract(y, 1)];
                let product = b.op(for_scalar(scalar, MULTIPLY), factors);
                b.compose(&[one.lane(0), product.lane(0), x.lane(2), y.lane(3)])
            }
            Intrinsic::ColorToBytes => {
                let color = b.swizzle(x, Swizzle::new([2, 1, 0, 3]), 4);
                let scaled = b.op_float(Op::FMul, color, 255.0 + 1.0 / 512.0);
                // Where integers are floats, FXC takes the product for whole, as it nearly is for a colour of bytes.
                let is_whole = b.interface.model.major < 4 && !b[scaled].is_constant();
                b.convert(if is_whole { Op::Bitcast } else { Op::FToS }, scaled, ir::Scalar::I32)
            }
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

    #[inline(never)]
    fn interlocked(&mut self, op: Atomic, arguments: &'a [Argument<'a>]) -> Result<()> {
        let (start, targets) = (self.stack.len(), self.targets.len());
        let place = self.target(arguments[0].value)?;
        let ty = numeric(arguments[0].parameter.ty);
        let mut operands = [Value::NONE; 2];
        for (index, argument) in arguments[1..].iter().enumerate() {
            match argument.parameter.direction {
                Direction::In if ty.count() == 1 => operands[index] = self.value(argument.value)?,
                Direction::In => {}
                _ => self.pass_target(argument)?,
            }
        }
        self.b.place = arguments[0].value.at.0;
        let (handle, address) = match place.root {
            Root::Words { handle, stride } => {
                (handle, self.word_address(&place, stride, place.offset + u32::from(place.offsets(ty)[0])))
            }
            Root::Texel { handle, address, lanes: 1, .. } => (handle, address),
            Root::Texel { .. } => return Err(messages::atomic_type(self.at())),
            _ => return Err(messages::atomic_target(self.at())),
        };
        let is_exchange =
            op == Atomic::Exchange && ty.scalar == Scalar::Float && !matches!(place.root, Root::Texel { .. });
        if ty.count() != 1 || !matches!(ty.scalar, Scalar::Int | Scalar::Uint) && !is_exchange {
            return Err(messages::atomic_type(self.at()));
        }
        let old = self.atomic(op, ty.scalar, handle, address, operands)?;
        if self.targets.len() > targets {
            self.push(old);
            self.deliver(ty.into(), &self.targets[targets].clone())?;
        }
        self.targets.truncate(targets);
        self.stack.truncate(start);
        Ok(())
    }

    /// A comparand comes before the value.
    pub(super) fn atomic(
        &mut self,
        op: Atomic,
        scalar: Scalar,
        handle: Value,
        address: Value,
        operands: [Value; 2],
    ) -> Result<Value> {
        if !self.settings.profile.at_least(5, 0) {
            return Err(messages::no_atomics(self.at(), self.settings.profile));
        }
        let op = match (op, scalar.is_unsigned()) {
            (Atomic::Add, _) => AtomicOp::Add,
            (Atomic::And, _) => AtomicOp::And,
            (Atomic::Or, _) => AtomicOp::Or,
            (Atomic::Xor, _) => AtomicOp::Xor,
            (Atomic::Min, false) => AtomicOp::SMin,
            (Atomic::Min, true) => AtomicOp::UMin,
            (Atomic::Max, false) => AtomicOp::SMax,
            (Atomic::Max, true) => AtomicOp::UMax,
            (Atomic::Exchange, _) => AtomicOp::Exchange,
            (Atomic::CompareExchange, _) => {
                return Ok(self.b.atomic(AtomicOp::CompareExchange, handle, address, operands[1], operands[0]));
            }
        };
        let value = self.b.reinterpret(operands[0], ir::Scalar::I32);
        let old = self.b.atomic(op, handle, address, value, Value::NONE);
        Ok(self.b.reinterpret(old, scalar.lowered()))
    }

    /// `tex2D` and its kin.
    #[inline(never)]
    fn legacy_sample(
        &mut self,
        call: &Expr<'a>,
        dimension: Dimension,
        lookup: Lookup,
        arguments: &'a [Argument<'a>],
    ) -> Result<()> {
        if !self.settings.backwards_compatible && !self.settings.profile.is_direct3d9() {
            return Err(messages::legacy_intrinsic(call.at));
        }
        // A one-dimensional texture is one row of a two-dimensional one.
        let is_row = dimension == Dimension::Texture1d && !self.settings.profile.is_direct3d9();
        let [texture, sampler] =
            self.combined_handles(arguments[0].value, if is_row { Dimension::Texture2d } else { dimension })?;
        let mut values = [Value::NONE; 3];
        for (value, argument) in values.iter_mut().zip(&arguments[1..]) {
            *value = self.value(argument.value)?;
        }
        self.b.place = call.at.0;
        let mut coordinates = self.b.resize(values[0], dimension.axes());
        let mut sampling = Sampling { gradient_x: values[1], gradient_y: values[2], ..Sampling::default() };
        match lookup {
            Lookup::Bias | Lookup::Level => sampling.level = self.b.extract(values[0], 3),
            Lookup::Projected => {
                let divisor = self.b.swizzle(values[0], Swizzle::splat(3), dimension.axes());
                coordinates = self.b.op(Op::FDiv, [coordinates, divisor]);
            }
            Lookup::Gradient if is_row => {
                [sampling.gradient_x, sampling.gradient_y] = [1, 2].map(|it| self.b.splat(values[it], 2))
            }
            _ => {}
        }
        let middle = self.b.f32(0.5);
        sampling.coordinates = if is_row { self.b.concat(&[coordinates, middle]) } else { coordinates };
        let op = match lookup {
            Lookup::Level => Op::SampleLevel,
            Lookup::Gradient => Op::SampleGradient,
            _ => Op::Sample,
        };
        let texel = self.b.sample(op, texture, sampler, sampling);
        self.push(texel);
        Ok(())
    }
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
