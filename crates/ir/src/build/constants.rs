//! Making constants. Equal constants are nearly always the same value: compare their bits to be sure.

use super::{Builder, fold};
use crate::{Flags, Inst, Op, Scalar, Type, Value};

impl Builder {
    /// One lane. Bits above the scalar's width must be 0.
    #[inline(never)]
    pub fn scalar(&mut self, scalar: Scalar, bits: u64) -> Value {
        let inst = Inst::new(Op::Const, scalar.times(1), []).with_flags(Flags::CONSTANT);
        self.intern_inline(Inst { slots: [bits as u32, (bits >> 32) as u32, 0, 0], ..inst }, Value::NONE)
    }

    /// The bits of each lane. Those past the type's last lane are ignored.
    #[inline]
    pub fn constant(&mut self, ty: Type, bits: [u64; 4]) -> Value {
        match ty {
            Type::I32 => self.u32(bits[0] as u32),
            Type { lanes: 1, scalar } => self.scalar(scalar, bits[0]),
            _ => self.vector_constant(ty, bits),
        }
    }

    #[inline(never)]
    fn vector_constant(&mut self, ty: Type, bits: [u64; 4]) -> Value {
        let mut slots = [self.scalar(ty.scalar, bits[0]).0, 0, 0, 0];
        for lane in (1..4).take_while(|&lane| lane < ty.lanes.into()) {
            slots[lane] =
                if bits[lane] == bits[lane - 1] { slots[lane - 1] } else { self.scalar(ty.scalar, bits[lane]).0 };
        }
        let inst = Inst::new(Op::Compose, ty, []).with_flags(Flags::CONSTANT);
        self.intern_inline(Inst { slots, operand_count: ty.lanes, ..inst }, Value::NONE)
    }

    /// The low bits of `bits` in every lane.
    pub fn int(&mut self, ty: Type, bits: u64) -> Value {
        self.constant(ty, [bits & ty.scalar.ones(); 4])
    }

    /// The nearest float of that type in every lane.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(ty, [fold::float_bits(ty.scalar, value); 4])
    }

    #[inline]
    pub fn zero(&mut self, ty: Type) -> Value {
        if !self.table.common.zeros[ty.index()].is_some() {
            self.table.common.zeros[ty.index()] = self.constant(ty, [0; 4]);
        }
        self.table.common.zeros[ty.index()]
    }

    #[inline]
    pub fn u32(&mut self, value: u32) -> Value {
        match self.table.common.small_numbers.get(value as usize) {
            Some(&known) if known.is_some() => known,
            _ => self.new_u32(value),
        }
    }

    fn new_u32(&mut self, value: u32) -> Value {
        let constant = self.scalar(Scalar::I32, value.into());
        if let Some(known) = self.table.common.small_numbers.get_mut(value as usize) {
            *known = constant;
        }
        constant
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
