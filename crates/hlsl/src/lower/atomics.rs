//! The `Interlocked…` functions, and the methods of raw buffers that share their names.

use dxshade_ir::{self as ir, AtomicOp, Value};

use super::place::Root;
use super::{Lowerer, messages};
use crate::diagnostics::Result;
use crate::intrinsics::Atomic;
use crate::program::{Argument, Direction};
use crate::types::Scalar;

impl<'a> Lowerer<'a, '_> {
    #[inline(never)]
    pub(super) fn interlocked(&mut self, op: Atomic, arguments: &'a [Argument<'a>]) -> Result<()> {
        let start = self.stack.len();
        let first_target = self.targets.len();
        let place = self.target(arguments[0].value)?;
        let ty = arguments[0].parameter.ty.as_numeric();
        let mut operands = [Value::NONE; 2];
        for (index, argument) in arguments[1..].iter().enumerate() {
            match argument.parameter.direction {
                Direction::In if ty.count() == 1 => operands[index] = self.value(argument.value)?,
                Direction::In => {}
                _ => self.pass_target(argument)?,
            }
        }
        self.locate(arguments[0].value.at);
        let (handle, address) = match place.root {
            Root::Words { handle, stride } => {
                (handle, self.word_address(&place, stride, place.offset + u32::from(place.offsets(ty)[0])))
            }
            Root::Texel { handle, address, lanes: 1, .. } => (handle, address),
            Root::Texel { .. } => return Err(messages::atomic_type(self.at())),
            _ => return Err(messages::atomic_target(self.at())),
        };
        let is_float_exchange =
            op == Atomic::Exchange && ty.scalar == Scalar::Float && !matches!(place.root, Root::Texel { .. });
        if ty.count() != 1 || !matches!(ty.scalar, Scalar::Int | Scalar::Uint) && !is_float_exchange {
            return Err(messages::atomic_type(self.at()));
        }
        let old = self.atomic(op, ty.scalar, handle, address, operands)?;
        if self.targets.len() > first_target {
            self.push(old);
            self.deliver(ty.into(), &self.targets[first_target].clone())?;
        }
        self.targets.truncate(first_target);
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
}
