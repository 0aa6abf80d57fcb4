//! Moving lanes between values, and reading their bits as another type.
//!
//! Registers have no type, but values do. A reader that wants another type gets a bitcast; a `bool` read as a number
//! is Direct3D's mask, 0 or all ones, and a number read as a `bool` is whether any bit is set.

use dxshade_base::{Mask, Swizzle};

use super::Builder;
use crate::{Flags, Inst, Lane, Op, Scalar, Type, Value};

/// One to four lanes, with the first repeated to fill the rest. Every source operand passes through here, and so
/// nothing has to loop over a count.
type Picked = [Lane; 4];

/// The bits of a swizzle that count, for so many lanes.
#[inline(always)]
fn used_bits(count: u8) -> u8 {
    ((1u32 << (2 * (count & 7))) - 1) as u8
}

impl Builder {
    /// One to four lanes of one scalar type as a value.
    #[inline]
    pub fn compose(&mut self, lanes: &[Lane]) -> Value {
        self.gather(lanes, self.ty(lanes[0].value()).scalar)
    }

    #[inline]
    pub fn extract(&mut self, value: Value, lane: u8) -> Value {
        let source = self.origin(value.lane(lane));
        match self.ty(source.value()) {
            Type { lanes: 1, .. } => source.value(),
            ty => self.extract_computed(source, ty.scalar),
        }
    }

    /// The first `count` positions of a swizzle.
    pub fn swizzle(&mut self, value: Value, swizzle: Swizzle, count: u8) -> Value {
        self.gather_swizzled(&value.lanes(), swizzle, Mask::first(count), self.ty(value).scalar)
    }

    /// The first lane, `count` times.
    pub fn splat(&mut self, value: Value, count: u8) -> Value {
        self.swizzle(value, Swizzle::splat(0), count)
    }

    /// The lanes of a value, and then undefined ones.
    #[inline]
    pub fn padded_lanes(&self, value: Value) -> [Lane; 4] {
        let count = self.ty(value).lanes;
        if count == 4 {
            value.lanes()
        } else {
            [0, 1, 2, 3].map(|lane| if lane < count { value.lane(lane) } else { Lane::UNDEFINED })
        }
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

    /// One to four lanes of any types, each read as `scalar`. Numbers must have its width.
    pub fn gather(&mut self, lanes: &[Lane], scalar: Scalar) -> Value {
        let picked = std::array::from_fn(|index| *lanes.get(index).unwrap_or(&lanes[0]));
        self.gather_picked(picked, scalar.times(lanes.len() as u8))
    }

    /// [`gather`](Self::gather) of the lanes of a register that `mask` selects.
    pub fn gather_masked(&mut self, lanes: [Lane; 4], mask: Mask, scalar: Scalar) -> Value {
        self.gather_swizzled(&lanes, Swizzle::IDENTITY, mask, scalar)
    }

    /// Likewise, of the positions of a swizzle that `mask` selects.
    #[inline(always)]
    pub fn gather_swizzled(&mut self, lanes: &[Lane; 4], swizzle: Swizzle, mask: Mask, scalar: Scalar) -> Value {
        self.gather_picked(swizzle.pick(mask, lanes), scalar.times(mask.count()))
    }

    #[inline(always)]
    pub(super) fn gather_picked(&mut self, picked: Picked, ty: Type) -> Value {
        let first = picked[0].value();
        let source = &self[first];
        // Half of all operands are one scalar.
        if ty.lanes == 1 {
            return if source.ty == ty { first } else { self.gather_lane(picked[0], ty.scalar) };
        }
        let [x, y, z, w] = picked;
        match Lane::swizzle_of_one_value(picked).map(|swizzle| swizzle & used_bits(ty.lanes)) {
            Some(swizzle) if source.ty == ty && swizzle == Swizzle::IDENTITY.0 & used_bits(ty.lanes) => first,
            Some(swizzle) if source.ty.scalar == ty.scalar && !matches!(source.op, Op::Compose | Op::Const) => {
                self.swizzle_computed(first, swizzle, ty)
            }
            _ => self.gather_mixed(x, y, z, w, ty),
        }
    }

    /// One lane of any type, read as `scalar`.
    #[inline(never)]
    pub(super) fn gather_lane(&mut self, lane: Lane, scalar: Scalar) -> Value {
        let lane = self.origin(lane);
        let source = &self[lane.value()];
        if source.ty.scalar == scalar {
            return if source.ty.lanes == 1 { lane.value() } else { self.extract_computed(lane, scalar) };
        }
        if is_raw_bits(source, scalar) {
            return self.constant(scalar.times(1), [source.bits(); 4]);
        }
        if source.ty.lanes > 1 && (scalar == Scalar::Bool || source.ty.scalar == Scalar::Bool) {
            let single = self.extract_computed(lane, source.ty.scalar);
            return self.reinterpret(single, scalar);
        }
        // One bitcast of a whole source serves all its readers.
        let recast = self.reinterpret(lane.value(), scalar);
        self.extract(recast, lane.position())
    }

    /// With the next, the most common instruction of all: lanes of one value that is no constant and no `compose`.
    #[inline(never)]
    fn extract_computed(&mut self, lane: Lane, scalar: Scalar) -> Value {
        self.intern_inline(
            Inst::new(Op::Compose, scalar.times(1), [lane.value()]).with_aux(lane.position()),
            Value::NONE,
        )
    }

    #[inline(never)]
    fn swizzle_computed(&mut self, source: Value, swizzle: u8, ty: Type) -> Value {
        let slots =
            [source.0, source.0, if ty.lanes > 2 { source.0 } else { 0 }, if ty.lanes > 3 { source.0 } else { 0 }];
        let inst = Inst { slots, operand_count: ty.lanes, ..Inst::new(Op::Compose, ty, []).with_aux(swizzle) };
        self.intern_inline(inst, Value::NONE)
    }

    /// Two to four lanes. They come one by one, since an array would come through memory.
    #[inline(never)]
    fn gather_mixed(&mut self, x: Lane, y: Lane, z: Lane, w: Lane, ty: Type) -> Value {
        let code = self.code.as_slice();
        let trace = |mut lane: Lane| loop {
            match &code[lane.value().0 as usize] {
                inst @ Inst { op: Op::Compose, .. } => lane = inst.source(lane.position()),
                inst => return (lane, inst),
            }
        };
        let traced = [trace(x), trace(y), trace(z), trace(w)];
        let picked = traced.map(|(lane, _)| lane);
        let sources = traced.map(|(_, source)| source);
        if sources.iter().any(|source| source.ty.scalar != ty.scalar) {
            return self.gather_converted(picked, ty);
        }
        let swizzle = Swizzle::new(picked.map(Lane::position)).0 & used_bits(ty.lanes);
        if sources[0].ty == ty && Lane::swizzle_of_one_value(picked) == Some(Swizzle::IDENTITY.0 & used_bits(ty.lanes))
        {
            return picked[0].value();
        }
        let is_constant = sources.iter().all(|source| source.is_constant());
        let flags = if is_constant { Flags::CONSTANT } else { Flags::empty() };
        let [x, y, z, w] = picked.map(|lane| lane.value().0);
        let slots = [x, y, if ty.lanes > 2 { z } else { 0 }, if ty.lanes > 3 { w } else { 0 }];
        let inst = Inst::new(Op::Compose, ty, []).with_aux(swizzle).with_flags(flags);
        self.intern_inline(Inst { slots, operand_count: ty.lanes, ..inst }, Value::NONE)
    }

    /// Lanes that are where they were computed, and not all of the right type.
    #[inline(never)]
    fn gather_converted(&mut self, mut picked: Picked, ty: Type) -> Value {
        let sources = picked.map(|lane| &self[lane.value()]);
        if sources.iter().all(|source| is_raw_bits(source, ty.scalar)) {
            return self.constant(ty, sources.map(Inst::bits));
        }
        let from = sources[0].ty.scalar;
        let has_one_source = Lane::swizzle_of_one_value(picked).is_some();
        let has_one_type = sources.iter().all(|source| source.ty.scalar == from);
        // One bitcast of a whole source serves all its readers. Of several sources, one bitcast of the whole is less.
        if has_one_type && (!has_one_source || ty.scalar == Scalar::Bool || from == Scalar::Bool) {
            let value = self.gather_picked(picked, ty.of(from));
            return self.reinterpret(value, ty.scalar);
        }
        let mut last = (Value::NONE, Value::NONE);
        for lane in &mut picked {
            if !lane.value().is_some() {
                *lane = self.scalar(ty.scalar, 0).lane(0);
                continue;
            }
            if lane.value() != last.0 {
                last = (lane.value(), self.reinterpret(lane.value(), ty.scalar));
            }
            *lane = last.1.lane(lane.position());
        }
        self.gather_picked(picked, ty)
    }

    /// Each lane read as `scalar`.
    #[inline]
    pub fn reinterpret(&mut self, value: Value, scalar: Scalar) -> Value {
        match self.ty(value) {
            ty if ty.scalar == scalar => value,
            ty if ty.scalar == Scalar::Bool || scalar == Scalar::Bool => self.reinterpret_bool(value, ty.of(scalar)),
            ty => self.bitcast(value, ty.of(scalar)),
        }
    }

    fn reinterpret_bool(&mut self, value: Value, ty: Type) -> Value {
        if ty.scalar != Scalar::Bool {
            let (ones, zero) = (self.int(ty, !0), self.zero(ty));
            return self.op(Op::Select, [value, ones, zero]);
        }
        let bits = if self.ty(value).scalar == Scalar::F32 { self.bitcast(value, ty.of(Scalar::I32)) } else { value };
        self.op_int(Op::INe, bits, 0)
    }

    /// The same bits as another type of the same size. Where lanes differ in width, low parts come first.
    #[inline(never)]
    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        let source = &self[value];
        if matches!(source.op, Op::Bitcast | Op::Select) || source.is_constant() || source.ty == ty {
            return self.simplified_bitcast(value, ty);
        }
        self.intern_inline(Inst::new(Op::Bitcast, ty, [value]), Value::NONE)
    }

    #[inline(never)]
    fn simplified_bitcast(&mut self, mut value: Value, ty: Type) -> Value {
        if self[value].op == Op::Bitcast {
            value = self[value].operand(0);
        }
        match self.constant_bits(value) {
            _ if self.ty(value) == ty => value,
            Some(bits) if self.ty(value).lanes == ty.lanes => self.constant(ty, bits),
            _ => self.convert_to(Op::Bitcast, value, ty),
        }
    }

    /// The type in which lanes that meet, at a join or in a conditional move, keep their bits. It is theirs if they
    /// agree, else `i32`: a driver may flush a denormal or quiet a NaN that passes as a float. A constant that is an
    /// ordinary float agrees with floats.
    pub fn common_scalar(&self, lanes: impl Iterator<Item = Lane>) -> Scalar {
        lanes.fold(Meeting::default(), |meeting, lane| meeting.with(&self[self.origin(lane).value()])).scalar()
    }
}

/// Whether it is an immediate that a `mov` left untyped, or a lane that nothing wrote.
#[inline(always)]
fn is_raw_bits(inst: &Inst, scalar: Scalar) -> bool {
    inst.op == Op::Nop || inst.op == Op::Const && inst.ty.bits() == scalar.bits()
}

/// The types of lanes that meet: a bit for each scalar, and one for `i32` constants that are ordinary floats too.
#[derive(Clone, Copy, Default)]
pub(super) struct Meeting(u32);

impl Meeting {
    const AMBIGUOUS: u32 = 1 << 31;

    /// Adds a lane that `origin` computed.
    #[inline(always)]
    pub(super) fn with(self, origin: &Inst) -> Self {
        let float = f32::from_bits(origin.bits() as u32);
        let is_ambiguous = origin.op == Op::Const
            && origin.ty == Type::I32
            && (origin.bits() == 0 || float.is_normal() || float.is_infinite());
        Self(self.0 | if is_ambiguous { Self::AMBIGUOUS } else { 1 << origin.ty.scalar as u32 })
    }

    #[inline]
    pub(super) fn scalar(self) -> Scalar {
        // A lane that nothing wrote agrees with all.
        let types = self.0 & !(1 << Scalar::Void as u32);
        if types & !Self::AMBIGUOUS == 1 << Scalar::F32 as u32 {
            return Scalar::F32;
        }
        Scalar::from_number(types.trailing_zeros()).filter(|_| types.is_power_of_two()).unwrap_or(Scalar::I32)
    }
}
