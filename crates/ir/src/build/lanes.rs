//! Moving lanes between values, and reading their bits as another type.
//!
//! Registers have no type, but values do. A reader that wants another type gets a bitcast; a `bool` read as a number
//! is Direct3D's mask, 0 or all ones, and a number read as a `bool` is whether any bit is set.

use dxshade_base::{Mask, Swizzle};

use super::Builder;
use crate::{Flags, Inst, Lane, Op, Scalar, Type, Value};

impl Builder {
    /// One to four lanes of one scalar type as a value.
    pub fn compose(&mut self, lanes: &[Lane]) -> Value {
        let mut origins = [Lane::UNDEFINED; 4];
        for (origin, &lane) in origins.iter_mut().zip(lanes) {
            *origin = self.origin(lane);
        }
        self.compose_origins(origins, lanes.len() as u8)
    }

    /// Lanes past `count` are undefined.
    #[inline]
    fn compose_origins(&mut self, origins: [Lane; 4], count: u8) -> Value {
        let first = origins[0].value();
        let ty = self.ty(first);
        if ty.lanes == count && (0..count).all(|lane| origins[usize::from(lane)] == first.lane(lane)) {
            return first;
        }
        let mut inst = Inst::new(Op::Compose, ty.scalar.times(count), origins.map(Lane::value));
        inst.operand_count = count;
        inst.aux = Swizzle::new(origins.map(Lane::position)).0;
        if inst.operands().all(|source| self[source].is_constant()) {
            inst.flags = Flags::CONSTANT;
        }
        self.intern(inst, Value::NONE)
    }

    #[inline]
    pub fn extract(&mut self, value: Value, lane: u8) -> Value {
        self.compose(&[value.lane(lane)])
    }

    /// The first `count` positions of a swizzle.
    pub fn swizzle(&mut self, value: Value, swizzle: Swizzle, count: u8) -> Value {
        self.compose(&[0, 1, 2, 3].map(|position| value.lane(swizzle.lane(position)))[..count.into()])
    }

    /// The first lane, `count` times.
    pub fn splat(&mut self, value: Value, count: u8) -> Value {
        self.swizzle(value, Swizzle::splat(0), count)
    }

    /// The lanes of a value, and then undefined ones.
    #[inline]
    pub fn padded_lanes(&self, value: Value) -> [Lane; 4] {
        let count = self.ty(value).lanes;
        [0, 1, 2, 3].map(|lane| if lane < count { value.lane(lane) } else { Lane::UNDEFINED })
    }

    /// The first `count` lanes, with zeros where the value has too few.
    pub fn resize(&mut self, value: Value, count: u8) -> Value {
        self.gather(&self.padded_lanes(value)[..count.into()], self.ty(value).scalar)
    }

    /// The lanes of several values in a row: four at most.
    pub fn concat(&mut self, values: &[Value]) -> Value {
        let (mut lanes, mut count) = ([Lane::UNDEFINED; 4], 0);
        for &value in values {
            for lane in 0..self.ty(value).lanes {
                lanes[count] = value.lane(lane);
                count += 1;
            }
        }
        self.compose(&lanes[..count])
    }

    /// Applies `each` to every lane number below `count`, and composes the results.
    pub fn per_lane(&mut self, count: u8, mut each: impl FnMut(&mut Self, u8) -> Value) -> Value {
        let mut lanes = [Lane::UNDEFINED; 4];
        for lane in 0..count {
            lanes[usize::from(lane)] = each(self, lane).lane(0);
        }
        self.compose(&lanes[..count.into()])
    }

    /// [`gather`](Self::gather) of the lanes of a register that `mask` selects.
    #[inline]
    pub fn gather_masked(&mut self, lanes: [Lane; 4], mask: Mask, scalar: Scalar) -> Value {
        let mut packed = [Lane::UNDEFINED; 4];
        for (packed, lane) in packed.iter_mut().zip(mask.lanes()) {
            *packed = lanes[usize::from(lane)];
        }
        self.gather(&packed[..mask.count().into()], scalar)
    }

    /// One to four lanes of any types, each read as `scalar`. Numbers must have its width.
    pub fn gather(&mut self, lanes: &[Lane], scalar: Scalar) -> Value {
        let mut origins = [Lane::UNDEFINED; 4];
        let mut agree = true;
        for (origin, &lane) in origins.iter_mut().zip(lanes) {
            *origin = self.origin(lane);
            agree &= self.ty(origin.value()).scalar == scalar;
        }
        let count = lanes.len() as u8;
        if agree { self.compose_origins(origins, count) } else { self.gather_mixed(origins, count, scalar) }
    }

    fn gather_mixed(&mut self, mut origins: [Lane; 4], count: u8, scalar: Scalar) -> Value {
        let lanes = &mut origins[..count.into()];
        let first = lanes[0].value();
        let from = self.ty(first).scalar;
        let one_type = first.is_some() && lanes.iter().all(|lane| self.ty(lane.value()).scalar == from);
        // One bitcast of a whole source serves all its readers. Of several sources, one bitcast of the whole is less.
        let one_source = lanes.iter().all(|lane| lane.value() == first);
        if one_type && (!one_source || scalar == Scalar::Bool || from == Scalar::Bool) {
            let value = self.compose_origins(origins, count);
            return self.reinterpret(value, scalar);
        }
        for lane in lanes {
            *lane = match lane.value() {
                Value::NONE => self.scalar(scalar, 0).lane(0),
                value => {
                    let value = self.reinterpret(value, scalar);
                    self.origin(value.lane(lane.position()))
                }
            };
        }
        self.compose_origins(origins, count)
    }

    /// Each lane read as `scalar`.
    pub fn reinterpret(&mut self, value: Value, scalar: Scalar) -> Value {
        let ty = self.ty(value);
        match (ty.scalar, scalar) {
            (from, to) if from == to => value,
            (Scalar::Bool, _) => {
                let (ones, zero) = (self.int(ty.of(Scalar::I32), !0), self.zero(ty.of(Scalar::I32)));
                let mask = self.op(Op::Select, [value, ones, zero]);
                self.bitcast(mask, ty.of(scalar))
            }
            (_, Scalar::Bool) => {
                let bits = if ty.scalar == Scalar::F32 { self.bitcast(value, ty.of(Scalar::I32)) } else { value };
                let zero = self.zero(self.ty(bits));
                self.op(Op::INe, [bits, zero])
            }
            _ => self.bitcast(value, ty.of(scalar)),
        }
    }

    /// The same bits as another type of the same size. Where lanes differ in width, low parts come first.
    pub fn bitcast(&mut self, mut value: Value, ty: Type) -> Value {
        if self[value].op == Op::Bitcast {
            value = self[value].operand(0);
        }
        if self.ty(value) == ty { value } else { self.convert_to(Op::Bitcast, value, ty) }
    }

    /// The type in which lanes that meet, at a join or in a conditional move, keep their bits. It is theirs if they
    /// agree, else `i32`: a driver may flush a denormal or quiet a NaN that passes as a float. A constant that is an
    /// ordinary float agrees with floats.
    pub fn common_scalar(&self, lanes: impl Iterator<Item = Lane>) -> Scalar {
        let (mut computed, mut constant, mut constants_are_floats) = (None, None, true);
        for inst in lanes.map(|lane| &self[self.origin(lane).value()]) {
            match inst.op {
                Op::Nop => {}
                Op::Const if inst.ty == Type::I32 => {
                    let float = f32::from_bits(inst.bits() as u32);
                    constant = Some(Scalar::I32);
                    constants_are_floats &= inst.bits() == 0 || float.is_normal() || float.is_infinite();
                }
                _ if *computed.get_or_insert(inst.ty.scalar) != inst.ty.scalar => return Scalar::I32,
                _ => {}
            }
        }
        match (computed, constant) {
            (Some(Scalar::F32), _) if constants_are_floats => Scalar::F32,
            (Some(scalar), None) => scalar,
            _ => Scalar::I32,
        }
    }
}
