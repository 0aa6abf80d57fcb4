//! Products and the other intrinsics of vectors and matrices.

use dxshade_base::Swizzle;
use dxshade_ir::{self as ir, Builder, Flags, Op, Value};

use super::Lowerer;
use super::math::{multiply_add, only_if, power, with_sign_of};
use super::operator::{ADD, MULTIPLY, for_scalar};
use super::stack::Operand;
use crate::types::{Numeric, Scalar, Shape};

/// Which factor of a product the vector is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum VectorOn {
    Left,
    Right,
}

pub(super) fn dot(b: &mut Builder, scalar: Scalar, left: Value, right: Value) -> Value {
    if scalar.lowered() == ir::Scalar::F32 {
        return b.op(Op::Dot, [left, right]);
    }
    let products = b.op(for_scalar(scalar, MULTIPLY), [left, right]);
    reduce(b, for_scalar(scalar, ADD), products)
}

/// Combines the lanes of a value, halves first.
pub(super) fn reduce(b: &mut Builder, op: Op, value: Value) -> Value {
    let lanes = value.lanes();
    let halves = match b.ty(value).lanes {
        1 => return value,
        2 => [b.extract(value, 0), b.extract(value, 1)],
        3 => {
            let pair = b.compose(&lanes[..2]);
            [reduce(b, op, pair), b.extract(value, 2)]
        }
        _ => [b.compose(&lanes[..2]), b.compose(&lanes[2..])],
    };
    let combined = b.op(op, halves);
    reduce(b, op, combined)
}

/// `vector` times a scalar.
pub(super) fn scaled(b: &mut Builder, vector: Value, factor: Value) -> Value {
    let factor = b.splat(factor, b.ty(vector).lanes);
    b.op(Op::FMul, [factor, vector])
}

pub(super) fn length(b: &mut Builder, vector: Value) -> Value {
    if b.ty(vector).lanes == 1 {
        return b.op(Op::FAbs, [vector]);
    }
    let square = b.op(Op::Dot, [vector, vector]);
    b.op(Op::Sqrt, [square])
}

pub(super) fn normalize(b: &mut Builder, vector: Value) -> Value {
    let square = b.op(Op::Dot, [vector, vector]);
    let factor = b.op(Op::Rsqrt, [square]);
    scaled(b, vector, factor)
}

pub(super) fn cross(b: &mut Builder, left: Value, right: Value) -> Value {
    let next = Swizzle::new([1, 2, 0, 0]);
    let previous = Swizzle::new([2, 0, 1, 0]);
    let terms = [(next, previous), (previous, next)].map(|(first, second)| {
        let factors = [b.swizzle(left, first, 3), b.swizzle(right, second, 3)];
        b.op(Op::FMul, factors)
    });
    b.op(Op::FSub, terms)
}

pub(super) fn face_forward(b: &mut Builder, normal: Value, incident: Value, reference: Value) -> Value {
    let facing = b.op(Op::Dot, [reference, incident]);
    let away = b.op(Op::FNeg, [normal]);
    with_sign_of(b, away, facing)
}

pub(super) fn reflect(b: &mut Builder, incident: Value, normal: Value) -> Value {
    let cosine = b.op(Op::Dot, [incident, normal]);
    let twice = b.op(Op::FAdd, [cosine, cosine]);
    let change = scaled(b, normal, twice);
    b.op(Op::FSub, [incident, change])
}

pub(super) fn refract(b: &mut Builder, incident: Value, normal: Value, ratio: Value) -> Value {
    let cosine = b.op(Op::Dot, [incident, normal]);
    let one = b.f32(1.0);
    let cosine_squared = b.op(Op::FMul, [cosine, cosine]);
    let ratio_squared = b.op(Op::FMul, [ratio, ratio]);
    let sine_squared = b.op(Op::FSub, [one, cosine_squared]);
    let bent = b.op(Op::FMul, [ratio_squared, sine_squared]);
    let rest = b.op(Op::FSub, [one, bent]);
    let root = b.op(Op::Sqrt, [rest]);
    let depth = multiply_add(b, Scalar::Float, ratio, cosine, root);
    let terms = [scaled(b, incident, ratio), scaled(b, normal, depth)];
    let ray = b.op(Op::FSub, terms);
    let passes = b.op_float(Op::FGe, rest, 0.0);
    only_if(b, passes, ray)
}

pub(super) fn lit(b: &mut Builder, diffuse: Value, specular: Value, shininess: Value) -> Value {
    let facing = [diffuse, specular].map(|cosine| b.op_float(Op::FGe, cosine, 0.0));
    let is_lit = b.op(Op::And, facing);
    // FXC leaves it to the `lit` of vs_1_1, which is rough.
    let flags = b.flags;
    b.flags.set(Flags::RELAXED, flags.contains(Flags::RELAXED) || b.interface.model.major == 1);
    let highlight = power(b, specular, shininess);
    b.flags = flags;
    let parts = [b.f32(1.0), b.op_float(Op::FMax, diffuse, 0.0), only_if(b, is_lit, highlight), b.f32(1.0)];
    b.concat(&parts)
}

/// Of the first `rows.len()` lanes of each row.
fn determinant(b: &mut Builder, rows: &[Value]) -> Value {
    match *rows {
        [only] => only,
        [first, second] => {
            let crossed = b.swizzle(second, Swizzle::new([1, 0, 0, 0]), 2);
            let products = b.op(Op::FMul, [first, crossed]);
            reduce(b, Op::FSub, products)
        }
        [first, second, third] => {
            let normal = cross(b, second, third);
            b.op(Op::Dot, [first, normal])
        }
        _ => {
            let cofactors = b.per_lane(4, |b, column| {
                let others = Swizzle::new([0, 1, 2, 2].map(|lane| lane + u8::from(lane >= column)));
                let minor = [1, 2, 3].map(|row| b.swizzle(rows[row], others, 3));
                let minor = determinant(b, &minor);
                if column.is_multiple_of(2) { minor } else { b.op(Op::FNeg, [minor]) }
            });
            b.op(Op::Dot, [rows[0], cofactors])
        }
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn determinant(&mut self, matrix: Operand) -> Value {
        let take = if self.lies_in_columns(matrix) { Self::column } else { Self::row };
        let vectors = [0, 1, 2, 3].map(|index| take(self, matrix, index.min(matrix.ty.rows - 1)));
        determinant(self.b, &vectors[..matrix.ty.rows.into()])
    }

    /// Pushes a matrix's columns as rows.
    pub(super) fn push_transposed(&mut self, Operand { start, ty }: Operand) {
        for component in 0..ty.count() {
            let row = component % ty.rows;
            let column = component / ty.rows;
            self.stack.push(self.stack[start + usize::from(row * ty.columns + column)]);
        }
    }

    /// Pushes `mul(left, right)`.
    pub(super) fn push_product(&mut self, left: Operand, right: Operand, result: Numeric) {
        let scalar = result.scalar;
        if right.ty.shape == Shape::Vector {
            let vector = self.row(right, 0);
            let product = self.transform(vector, left, VectorOn::Right);
            return self.push(product);
        }
        if self.lies_in_columns(left) && self.lies_in_columns(right) {
            let start = self.stack.len();
            for column in 0..right.ty.columns {
                let vector = self.column(right, column);
                let product = self.transform(vector, left, VectorOn::Right);
                self.push(product);
            }
            return self.push_transposed(Operand { start, ty: Numeric::matrix(scalar, result.columns, result.rows) });
        }
        for row in 0..left.ty.rows {
            let vector = self.row(left, row);
            let product = self.transform(vector, right, VectorOn::Left);
            self.push(product);
        }
    }

    /// The product of a vector and a matrix: by dot products or by a weighted sum, whichever takes the matrix's vectors
    /// as they are.
    fn transform(&mut self, vector: Value, matrix: Operand, side: VectorOn) -> Value {
        let scalar = matrix.ty.scalar;
        let by_columns = self.lies_in_columns(matrix);
        let take = if by_columns { Self::column } else { Self::row };
        let count = if by_columns { matrix.ty.columns } else { matrix.ty.rows };
        let vectors = [0, 1, 2, 3].map(|index| take(self, matrix, index.min(count - 1)));
        let b = &mut *self.b;
        if by_columns == (side == VectorOn::Left) {
            return b.per_lane(count, |b, index| dot(b, scalar, vector, vectors[usize::from(index)]));
        }
        let lanes = b.ty(vectors[0]).lanes;
        // FXC starts from the second term.
        let order = [1, 0, 2, 3].into_iter().filter(|&index| index < count);
        order.fold(Value::NONE, |sum, index| {
            let weight = b.swizzle(vector, Swizzle::splat(index), lanes);
            let term = b.op(for_scalar(scalar, MULTIPLY), [vectors[usize::from(index)], weight]);
            if sum.is_some() { b.op(for_scalar(scalar, ADD), [term, sum]) } else { term }
        })
    }
}
