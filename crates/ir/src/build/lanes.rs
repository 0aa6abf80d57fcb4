//! Moving lanes between values, and reading their bits as another type.
//!
//! Registers have no type, but values do. A reader that wants another type gets a bitcast; a `bool` read as a number
//! is Direct3D's mask, 0 or all ones, and a number read as a `bool` is whether any bit is set.

use dxshade_base::{Mask, Swizzle};

use super::Builder;
use crate::{Flags, Inst, Lane, Op, Scalar, Type, Value};

/// One to four lanes, with the first repeated to fill the rest. Every source operand passes through here, and so
/// nothing has to loop over a count.
#[derive(Clone, Copy)]

pub struct Picked {
    lanes: [Lane; 4],
    count: u8,
}

impl Picked {
    /// The positions of a swizzle that `mask` selects.
    #[inline(always)]
    pub fn swizzled(lanes: &[Lane; 4], swizzle: Swizzle, mask: Mask) -> Self {
        Self { lanes: swizzle.packed(mask).map(|lane| lanes[usize::from(lane)]), count: mask.count() }
    }

    #[inline(always)]
    fn from_slice(lanes: &[Lane]) -> Self {
        Self { lanes: std::array::from_fn(|index| *lanes.get(index).unwrap_or(&lanes[0])), count: lanes.len() as u8 }
    }

    #[inline(always)]
    fn has_one_source(self) -> bool {
        let [x, y, z, w] = self.lanes;
        x.shares_value_with([y, z, w])
    }

    /// The lanes' positions in their values, and 0 past the count.
    #[inline(always)]
    fn positions(self) -> u8 {
        Swizzle::new(self.lanes.map(Lane::position)).0 & self.used_bits()
    }

    /// Whether lanes of one value of this type are that value.
    #[inline(always)]
    fn is_all_of(self, ty: Type) -> bool {
        ty.lanes == self.count && self.positions() == Swizzle::IDENTITY.0 & self.used_bits()
    }

    #[inline(always)]
    fn used_bits(self) -> u8 {
        ((1u32 << (2 * self.count)) - 1) as u8
    }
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
            ty => self.swizzle_computed(source.value(), source.position(), ty.lane()),
        }
    }

    /// The first `count` positions of a swizzle.
    pub fn swizzle(&mut self, value: Value, swizzle: Swizzle, count: u8) -> Value {
        self.gather_swizzled(value.lanes(), swizzle, Mask::first(count), self.ty(value).scalar)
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

    /// Two scalars of one type as a vector.
    pub fn pair(&mut self, [x, y]: [Value; 2]) -> Value {
        let (x, y) = (self.origin(x.lane(0)), self.origin(y.lane(0)));
        let picked = Picked { lanes: [x, y, x, x], count: 2 };
        let scalar = self.ty(x.value()).scalar;
        if picked.has_one_source() { self.gather_again(picked, scalar) } else { self.compose_origins(picked, scalar) }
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
        self.gather_picked(Picked::from_slice(lanes), scalar)
    }

    /// [`gather`](Self::gather) of the lanes of a register that `mask` selects.
    pub fn gather_masked(&mut self, lanes: [Lane; 4], mask: Mask, scalar: Scalar) -> Value {
        self.gather_swizzled(lanes, Swizzle::IDENTITY, mask, scalar)
    }

    /// Likewise, of the positions of a swizzle that `mask` selects.
    #[inline(always)]
    pub fn gather_swizzled(&mut self, lanes: [Lane; 4], swizzle: Swizzle, mask: Mask, scalar: Scalar) -> Value {
        self.gather_picked(Picked::swizzled(&lanes, swizzle, mask), scalar)
    }

    /// Likewise, of lanes that have been picked.
    #[inline(always)]
    pub fn gather_picked(&mut self, picked: Picked, scalar: Scalar) -> Value {
        let first = picked.lanes[0].value();
        let source = &self[first];
        // Half of all operands are one scalar.
        if picked.count == 1 && source.ty == scalar.times(1) {
            return first;
        }
        if !picked.has_one_source() || source.ty.scalar != scalar {
            return self.gather_mixed(picked, scalar);
        }
        if picked.is_all_of(source.ty) {
            return first;
        }
        if matches!(source.op, Op::Compose | Op::Const) {
            return self.gather_mixed(picked, scalar);
        }
        self.swizzle_computed(first, picked.positions(), scalar.times(picked.count))
    }

    /// The most common instruction of all: lanes of one value that is neither a constant nor itself a `compose`.
    #[inline(never)]
    fn swizzle_computed(&mut self, source: Value, positions: u8, ty: Type) -> Value {
        let slots = [0, 1, 2, 3].map(|lane| if lane < ty.lanes { source.0 } else { 0 });
        let inst = Inst { slots, operand_count: ty.lanes, ..Inst::new(Op::Compose, ty, []).with_aux(positions) };
        self.intern_inline(inst, Value::NONE)
    }

    /// Lanes that are where they were computed, have the right type, and are not simply one whole value.
    #[inline(always)]
    fn compose_origins(&mut self, picked: Picked, scalar: Scalar) -> Value {
        let sources = picked.lanes.map(Lane::value);
        let mut inst = Inst::new(Op::Compose, scalar.times(picked.count), sources).with_aux(picked.positions());
        inst.operand_count = picked.count;
        inst.slots = std::array::from_fn(|lane| if lane < picked.count.into() { sources[lane].0 } else { 0 });
        if self[sources[0]].is_constant() && sources.iter().all(|&source| self[source].is_constant()) {
            inst.flags = Flags::CONSTANT;
        }
        self.intern_inline(inst, Value::NONE)
    }

    #[inline(never)]
    fn gather_mixed(&mut self, picked: Picked, scalar: Scalar) -> Value {
        let (head, source) = (picked.lanes[0].value(), &self[picked.lanes[0].value()]);
        // An immediate that a `mov` left untyped, or a lane that nothing wrote.
        if picked.has_one_source()
            && (source.op == Op::Nop || source.op == Op::Const && source.ty.bits() == scalar.bits())
        {
            return self.constant(scalar.times(picked.count), [source.bits(); 4]);
        }
        // A computed number that is read as another type, as every word of memory is.
        if picked.has_one_source()
            && source.ty.scalar.bits() == scalar.bits()
            && !matches!(source.op, Op::Compose | Op::Const)
        {
            let recast = self.bitcast(head, source.ty.of(scalar));
            return self.gather_picked(
                Picked { lanes: picked.lanes.map(|lane| recast.lane(lane.position())), ..picked },
                scalar,
            );
        }
        let mut picked = Picked { lanes: picked.lanes.map(|lane| self.origin(lane)), ..picked };
        let [first, others @ ..] = picked.lanes.map(|lane| self.ty(lane.value()));
        let (from, has_one_source) = (first.scalar, picked.has_one_source());
        let has_one_type = from != Scalar::Void && others.iter().all(|other| other.scalar == from);
        if has_one_type && from == scalar {
            let is_whole = has_one_source && picked.is_all_of(first);
            return if is_whole { picked.lanes[0].value() } else { self.compose_origins(picked, scalar) };
        }
        let is_raw_bits = |inst: &Inst| inst.op == Op::Nop || inst.op == Op::Const && inst.ty.bits() == scalar.bits();
        if picked.lanes.iter().all(|lane| is_raw_bits(&self[lane.value()])) {
            return self.constant(scalar.times(picked.count), picked.lanes.map(|lane| self[lane.value()].bits()));
        }
        // One bitcast of a whole source serves all its readers. Of several sources, one bitcast of the whole is less.
        if has_one_type && (!has_one_source || scalar == Scalar::Bool || from == Scalar::Bool) {
            let value = self.gather_again(picked, from);
            return self.reinterpret(value, scalar);
        }
        let mut last = (Value::NONE, Value::NONE);
        for lane in &mut picked.lanes {
            if !lane.value().is_some() {
                *lane = self.scalar(scalar, 0).lane(0);
                continue;
            }
            if lane.value() != last.0 {
                last = (lane.value(), self.reinterpret(lane.value(), scalar));
            }
            *lane = last.1.lane(lane.position());
        }
        self.gather_again(picked, scalar)
    }

    #[inline(never)]
    fn gather_again(&mut self, picked: Picked, scalar: Scalar) -> Value {
        self.gather_picked(picked, scalar)
    }

    /// Each lane read as `scalar`.
    pub fn reinterpret(&mut self, value: Value, scalar: Scalar) -> Value {
        let ty = self.ty(value);
        match (ty.scalar, scalar) {
            (from, to) if from == to => value,
            (Scalar::Bool, _) => {
                let (ones, zero) = (self.int(ty.of(scalar), !0), self.zero(ty.of(scalar)));
                self.op(Op::Select, [value, ones, zero])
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
