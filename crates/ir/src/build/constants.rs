//! Making constants. Equal constants are the same value.

use super::{Builder, fold};
use crate::{Flags, Inst, Op, Scalar, Type, Value};

impl Builder {
    /// One lane. Bits above the scalar's width must be 0.
    pub fn scalar(&mut self, scalar: Scalar, bits: u64) -> Value {
        let inst = Inst::new(Op::Const, scalar.times(1), []).with_flags(Flags::CONSTANT);
        self.intern(Inst { slots: [bits as u32, (bits >> 32) as u32, 0, 0], ..inst }, Value::NONE)
    }

    /// The bits of each lane. Those past the type's last lane are ignored.
    pub fn constant(&mut self, ty: Type, bits: [u64; 4]) -> Value {
        let mut slots = [self.scalar(ty.scalar, bits[0]).0, 0, 0, 0];
        if ty.lanes == 1 {
            return Value(slots[0]);
        }
        for lane in 1..usize::from(ty.lanes) {
            slots[lane] =
                if bits[lane] == bits[lane - 1] { slots[lane - 1] } else { self.scalar(ty.scalar, bits[lane]).0 };
        }
        let inst = Inst::new(Op::Compose, ty, []).with_flags(Flags::CONSTANT);
        self.intern(Inst { slots, operand_count: ty.lanes, ..inst }, Value::NONE)
    }

    /// The low bits of `bits` in every lane.
    pub fn int(&mut self, ty: Type, bits: u64) -> Value {
        self.constant(ty, [bits & ty.scalar.ones(); 4])
    }

    /// The nearest float of that type in every lane.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(ty, [fold::float_bits(ty.scalar, value); 4])
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.constant(ty, [0; 4])
    }

    #[inline]
    pub fn u32(&mut self, value: u32) -> Value {
        self.scalar(Scalar::I32, value.into())
    }

    #[inline]
    pub fn f32(&mut self, value: f32) -> Value {
        self.scalar(Scalar::F32, value.to_bits().into())
    }

    #[inline]
    pub fn bool(&mut self, value: bool) -> Value {
        self.scalar(Scalar::Bool, value.into())
    }
}
