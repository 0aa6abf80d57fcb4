//! Indexing. A constant index only moves the address. One that is known only at run time becomes part of the address
//! where the storage allows that; elsewhere all candidates are read, and one is chosen.

use dxshade_ir::{self as ir, Op, Value};

use super::place::{Access, Place, Root};
use super::resources::is_range;
use super::{Lowerer, messages};
use crate::diagnostics::Result;
use crate::layout::ROW;
use crate::program::{Expr, ExprKind};
use crate::types::{Array, Numeric, Scalar, Type};

impl<'a> Lowerer<'a, '_> {
    /// The place of `whole`, which is `base[index]`.
    #[inline(never)]
    pub(super) fn indexed(
        &mut self,
        base: &Place<'a>,
        index: Value,
        whole: &Expr<'a>,
        access: Access,
    ) -> Result<Place<'a>> {
        self.locate(whole.at);
        let index = match self.length(base, whole.ty) {
            Some(length) => self.within_bounds(index, length)?,
            None => index,
        };
        let must_choose = access == Access::Read && self.lacks_indexing() && !self.b[index].is_constant();
        if let Type::Array(array) = base.ty {
            let is_chosen = must_choose && !base.ty.has_objects();
            return if is_chosen { self.choose_element(base, array, index) } else { self.element(base, array, index) };
        }

        let lanes = whole.ty.as_numeric().count();
        if let Some(constant) = self.b.as_u32(index) {
            return Ok(base.pick(whole.ty, |lane| constant as u8 * lanes + lane));
        }
        if base.ty.as_numeric().scalar == Scalar::Double {
            return Err(messages::double_index(whole.at));
        }
        if !must_choose && let Some(step) = addressable_step(base, lanes, access) {
            return Ok(self.stepped(base.pick(whole.ty, |lane| lane), index, step));
        }
        if access == Access::Write {
            return Err(messages::not_addressable(whole.at));
        }
        let start = self.stack.len();
        self.read(base)?;
        self.choose_part(start, base.ty.as_numeric(), whole.ty.as_numeric(), index);
        self.temporary(whole.ty, start)
    }

    /// How many `part`s a place has, if they have a bound.
    fn length(&self, base: &Place, part: Type) -> Option<u32> {
        let Type::Array(array) = base.ty else { return Some(base.ty.components() / part.components()) };
        // A descriptor table may go on past the range that is declared.
        let is_table = array.element.object().is_some()
            && self.settings.profile.has_ranges()
            && matches!(base.root, Root::Uniform { .. });
        (array.length > 0 && !is_table).then_some(array.length)
    }

    /// Refuses an index that cannot be below `length`. The index of a single element can only be 0.
    fn within_bounds(&mut self, index: Value, length: u32) -> Result<Value> {
        let fault = match self.b.as_u32(index) {
            Some(constant) if constant >= length => messages::out_of_bounds(self.at(), constant as i32, length),
            _ if length == 1 => return Ok(self.b.u32(0)),
            None if self.bounds(index).least >= length.into() => messages::never_in_bounds(self.at(), length),
            _ => return Ok(index),
        };
        // As in `if (thread + step < length) sums[thread + step]`, where the steps go past the length.
        if self.exits.forgives_indices || self.is_ruled_out() { Ok(self.b.u32(0)) } else { Err(fault) }
    }

    /// An element of an array.
    pub(super) fn element(&mut self, base: &Place<'a>, array: &Array<'a>, index: Value) -> Result<Place<'a>> {
        let mut place = Place { ty: array.element, ..*base };
        match &mut place.root {
            Root::Ports { vertex: Some(vertex @ Value::NONE), .. } => *vertex = index,
            Root::Uniform { variable, slot, .. }
                if is_range(variable) && base.ty.innermost() == variable.ty.innermost() =>
            {
                *slot = self.add_scaled(*slot, index, array.element.element_count());
            }
            _ => match self.b.as_u32(index) {
                Some(constant) => {
                    place.offset += constant * base.root.packing().stride(array.element);
                    place.component += constant * array.element.components();
                }
                None => place = self.stepped(place, index, base.root.packing().stride(array.element)),
            },
        }
        Ok(place)
    }

    /// Moves a place on by `index` times `step` bytes.
    fn stepped(&mut self, mut place: Place<'a>, index: Value, step: u32) -> Place<'a> {
        let stride = if let Root::Words { stride, .. } = place.root { stride } else { ROW };
        if stride != 0 && step.is_multiple_of(stride) {
            place.index = self.add_scaled(place.index, index, (step / stride).max(1));
        } else {
            place.bytes = self.add_scaled(place.bytes, index, step);
        }
        place
    }

    /// Replaces a vector or matrix with the lane or row that `index` chooses at run time.
    fn choose_part(&mut self, start: usize, whole: Numeric, part: Numeric, index: Value) {
        let lanes = part.count();
        let parts = whole.count() / part.count();
        let spread = self.b.splat(index, parts);
        let numbers = self.b.constant(ir::Scalar::I32.times(parts), [0, 1, 2, 3]);
        let matches = self.b.op(Op::IEq, [spread, numbers]);
        if self.settings.profile.has_direct3d9_code() && part.scalar.lowered() == ir::Scalar::F32 && lanes <= parts {
            return self.weigh_parts(start, part, matches);
        }
        let mut chosen = self.vector_at(start, lanes, part.scalar);
        for number in 1..parts {
            let is_this = self.b.extract(matches, number);
            let this = self.vector_at(start + usize::from(number * lanes), lanes, part.scalar);
            chosen = self.b.select(is_this, this, chosen);
        }
        self.stack.truncate(start);
        self.push(chosen);
    }
}

/// The bytes from one part of a vector or matrix to the next, if they lie evenly and its storage can be indexed so.
fn addressable_step(base: &Place, lanes: u8, access: Access) -> Option<u32> {
    let ty = base.ty.as_numeric();
    let offsets = base.offsets(ty);
    let step = u32::from(offsets[usize::from(lanes)].wrapping_sub(offsets[0]));
    let part_offsets = offsets[..ty.count().into()].iter().step_by(lanes.into());
    let is_even = (0..).zip(part_offsets).all(|(n, &offset)| u32::from(offset) == u32::from(offsets[0]) + n * step);
    let is_addressable = match base.root {
        Root::Words { .. } => true,
        Root::Uniform { .. } | Root::Instance { .. } | Root::Array(_) => step.is_multiple_of(ROW),
        Root::Registers { .. } => access == Access::Write && step.is_multiple_of(ROW),
        Root::Ports { .. } | Root::Texel { .. } | Root::Fetched(_) => false,
    };
    (is_even && is_addressable).then_some(step)
}

/// The uniform array that an expression is an unchanged copy of. Engines gather their uniforms in a `static const`
/// structure, and to index that should not copy all of it to memory.
pub(super) fn copied_uniform<'a>(array: &'a Expr<'a>) -> Option<&'a Expr<'a>> {
    if !array.ty.is_array() {
        return None;
    }
    let mut whole = array;
    let mut component = 0;
    while let ExprKind::Field(base, field) = whole.kind {
        (whole, component) = (base, component + field.component);
    }
    let ExprKind::Variable(copy) = whole.kind else { return None };
    let is_copy = copy.storage.is_static() && !copy.is_written.get();
    let mut source = copy.initializer.get().filter(|_| is_copy)?;
    if let ExprKind::Compose(parts) = source.kind {
        let starts = parts.iter().scan(0, |next, part| Some(std::mem::replace(next, *next + part.ty.components())));
        source = starts.zip(parts).find(|&(start, _)| start == component)?.1;
    }
    let is_uniform = matches!(source.kind, ExprKind::Variable(it) if it.storage.is_uniform() && !it.is_written.get());
    (is_uniform && source.ty == array.ty).then_some(source)
}
