//! The stack of components, and conversions of the value on top of it.

use dxshade_ir::{self as ir, Flags, Lane, Op, Value};

use super::Lowerer;
use crate::types::{Numeric, Scalar, Type};

impl Scalar {
    /// Halves and minimum precision are computed in 32 bits.
    pub(super) fn lowered(self) -> ir::Scalar {
        match self {
            Self::Bool => ir::Scalar::Bool,
            Self::Double => ir::Scalar::F64,
            _ if self.is_float() => ir::Scalar::F32,
            _ => ir::Scalar::I32,
        }
    }
}

/// A number, vector or matrix on the stack.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub start: usize,
    pub ty: Numeric,
}

impl<'a> Lowerer<'a, '_> {
    #[inline]
    pub(super) fn push(&mut self, value: Value) {
        let end = self.stack.len() + usize::from(self.b.ty(value).lanes);
        // A copy of a fixed size needs no call.
        self.stack.extend_from_slice(&value.lanes());
        self.stack.truncate(end);
    }

    pub(super) fn push_zeros(&mut self, ty: Type<'a>) {
        let zero = self.b.u32(0);
        self.push(zero);
        self.convert(Scalar::Uint.into(), ty);
    }

    /// The lanes from `start`, as one value.
    #[inline]
    pub(super) fn vector_at(&mut self, start: usize, count: u8, scalar: Scalar) -> Value {
        self.b.gather(&self.stack[start..start + usize::from(count)], scalar.lowered())
    }

    /// Takes a value of at most four components off the stack.
    #[inline]
    pub(super) fn pop(&mut self, ty: Numeric) -> Value {
        let start = self.stack.len() - usize::from(ty.count());
        let value = self.vector_at(start, ty.count(), ty.scalar);
        self.stack.truncate(start);
        value
    }

    /// Drops what lies between `start` and the last `count` lanes.
    #[inline]
    pub(super) fn keep_last(&mut self, start: usize, count: usize) {
        self.stack.drain(start..self.stack.len() - count);
    }

    pub(super) fn row(&mut self, of: Operand, row: u8) -> Value {
        self.vector_at(of.start + usize::from(row * of.ty.columns), of.ty.columns, of.ty.scalar)
    }

    pub(super) fn column(&mut self, of: Operand, column: u8) -> Value {
        let lanes = [0, 1, 2, 3]
            .map(|row| self.stack[of.start + usize::from(row.min(of.ty.rows - 1) * of.ty.columns + column)]);
        self.b.gather(&lanes[..of.ty.rows.into()], of.ty.scalar.lowered())
    }

    /// Whether a matrix's columns are at hand as vectors, and its rows are not.
    pub(super) fn lies_in_columns(&self, of: Operand) -> bool {
        let source = |component: u8| self.b.origin(self.stack[of.start + usize::from(component)]).value();
        of.ty.rows > 1 && (of.ty.columns == 1 || source(0) == source(of.ty.columns) && source(0) != source(1))
    }

    /// Replaces `N` values of one shape with what `each` makes of them, a vector at a time.
    #[inline]
    pub(super) fn lanewise<const N: usize>(
        &mut self,
        shape: Numeric,
        scalars: [Scalar; N],
        mut each: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) {
        let count = usize::from(shape.count());
        let start = self.stack.len() - N * count;
        self.b.flags.set(Flags::RELAXED, scalars[0].is_minimum_precision());
        let operand = |index: usize| Operand { start: start + index * count, ty: shape.of(scalars[index]) };
        let by_columns = (0..N).any(|index| self.lies_in_columns(operand(index)));
        let (vectors, step) = if by_columns { (shape.columns, shape.columns) } else { (shape.rows, 1) };
        for vector in 0..vectors {
            let take = if by_columns { Self::column } else { Self::row };
            let operands = std::array::from_fn(|index| take(self, operand(index), vector));
            let result = each(self, operands);
            let first = start + usize::from(if by_columns { vector } else { vector * shape.columns });
            for lane in 0..self.b.ty(result).lanes {
                self.stack[first + usize::from(lane * step)] = result.lane(lane);
            }
        }
        self.stack.truncate(start + count);
    }

    pub(super) fn cast(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        use ir::Scalar::{Bool, F32, F64, I32};
        let ty = self.b.ty(value).of(to.lowered());
        match (from.lowered(), to.lowered()) {
            (from, to) if from == to => value,
            (Bool, _) => {
                let one = if to.is_float() { self.b.float(ty, 1.0) } else { self.b.int(ty, 1) };
                let zero = self.b.zero(ty);
                self.b.select(value, one, zero)
            }
            (I32, Bool) => self.b.op_int(Op::INe, value, 0),
            (_, Bool) => self.b.op_float(Op::FNe, value, 0.0),
            (I32, _) => self.b.convert(if from.is_unsigned() { Op::UToF } else { Op::SToF }, value, ty.scalar),
            (_, F32 | F64) => self.b.convert(Op::FResize, value, ty.scalar),
            _ => self.b.convert(if to.is_unsigned() { Op::FToU } else { Op::FToS }, value, ty.scalar),
        }
    }

    /// Converts the value on top of the stack.
    pub(super) fn convert(&mut self, from: Type<'a>, to: Type<'a>) {
        let start = self.stack.len() - from.components() as usize;
        match (from, to) {
            (Type::Numeric(from), Type::Numeric(to)) => self.convert_numeric(start, from, to),
            (Type::Numeric(single), _) if single.count() == 1 => {
                let value = self.pop(single);
                to.for_each_leaf(&mut |leaf| {
                    if let Type::Numeric(leaf) = leaf {
                        let lane = self.cast(value, single.scalar, leaf.scalar).lane(0);
                        self.stack.extend((0..leaf.count()).map(|_| lane));
                    }
                });
            }
            _ if from == to => {}
            _ => self.recast(start, [from].into_iter(), to),
        }
    }

    fn convert_numeric(&mut self, start: usize, from: Numeric, to: Numeric) {
        if from.is_matrix() && to.is_matrix() && from.count() > 1 {
            for component in 0..to.count() {
                let source = component / to.columns * from.columns + component % to.columns;
                self.stack[start + usize::from(component)] = self.stack[start + usize::from(source)];
            }
        }
        let shape = if from.count() == 1 { from } else { to };
        self.stack.truncate(start + usize::from(shape.count()));
        if from.scalar.lowered() != to.scalar.lowered() {
            self.lanewise(shape, [from.scalar], |this, [value]| this.cast(value, from.scalar, to.scalar));
        }
        self.stack.resize(start + usize::from(to.count()), self.stack[start]);
    }

    /// Makes a `to` of the components from `start` on, which are those of `parts`. Any that are left over go.
    pub(super) fn recast(&mut self, start: usize, parts: impl Iterator<Item = Type<'a>>, to: Type<'a>) {
        let end = start + to.components() as usize;
        // Only a structure needs a list of its components.
        let only_scalar = to.innermost().numeric().map(|numeric| numeric.scalar);
        let components = if only_scalar.is_some() { Vec::new() } else { to.flattened() };
        let wanted =
            |position: usize| only_scalar.or_else(|| Some(components.get(position - start)?.numeric()?.scalar));
        let mut position = start;
        for part in parts {
            if let (Type::Numeric(part), Some(scalar)) = (part, only_scalar)
                && part.scalar.lowered() == scalar.lowered()
            {
                position += usize::from(part.count());
                continue;
            }
            part.for_each_leaf(&mut |leaf| {
                let leaf_end = end.min(position + leaf.components() as usize);
                while position < leaf_end {
                    let scalar = wanted(position);
                    let count = (position..leaf_end).take(4).take_while(|&next| wanted(next) == scalar).count();
                    self.recast_lanes(position, count, leaf, scalar);
                    position += count;
                }
            });
        }
        self.stack.truncate(end);
    }

    /// Converts up to four components of `from` where they lie. `to` is `None` for objects.
    fn recast_lanes(&mut self, start: usize, count: usize, from: Type, to: Option<Scalar>) {
        match (from, to) {
            (Type::Numeric(from), Some(to)) if from.scalar.lowered() != to.lowered() => {
                let value = self.vector_at(start, count as u8, from.scalar);
                let value = self.cast(value, from.scalar, to);
                self.stack[start..start + count].copy_from_slice(&value.lanes()[..count]);
            }
            (Type::Numeric(_), None) | (Type::Object(_), Some(_)) => {
                self.stack[start..start + count].fill(Lane::UNDEFINED)
            }
            _ => {}
        }
    }
}
