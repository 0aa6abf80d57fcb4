//! Random expressions. None has an effect.

use super::types::Scalar::{self, Bool, Float, Int, Uint};
use super::types::{Shape, Type};
use super::{Code, Generator};

pub(super) type Expression = Code<Vec<u32>>;

/// No float that is stored or multiplied is further from zero.
const FLOAT_LIMIT: i32 = 30;

/// A lane of a result, from those of up to three operands. Only its low 32 bits count.
pub(super) type Meaning = fn(i64, i64, i64) -> i64;

/// What is done to each lane: the text, with `$0` to `$2` for the operands, the types that have it, and its meaning.
type Operation = (&'static str, &'static [Scalar], Meaning);

const INTEGERS: &[Scalar] = &[Int, Uint];
const NUMBERS: &[Scalar] = &[Int, Uint, Float];

const OPERATIONS: &[Operation] = &[
    ("($0 + $1)", NUMBERS, |a, b, _| a + b),
    ("($0 - $1)", NUMBERS, |a, b, _| a - b),
    ("($0 * $1)", NUMBERS, |a, b, _| a.wrapping_mul(b)),
    ("($0 * $1 + $2)", NUMBERS, |a, b, c| a.wrapping_mul(b).wrapping_add(c)),
    ("mad($0, $1, $2)", NUMBERS, |a, b, c| a.wrapping_mul(b).wrapping_add(c)),
    ("min($0, $1)", NUMBERS, |a, b, _| a.min(b)),
    ("max($0, $1)", NUMBERS, |a, b, _| a.max(b)),
    ("(-$0)", &[Int, Float], |a, _, _| -a),
    ("abs($0)", &[Int, Float], |a, _, _| a.abs()),
    ("saturate($0)", &[Float], |a, _, _| a.clamp(0, 1)),
    ("step($0, $1)", &[Float], |a, b, _| (b >= a).into()),
    ("lerp($0, $1, $2)", &[Float], |a, b, c| a + c * (b - a)),
    ("floor($0 * 0.25)", &[Float], |a, _, _| a >> 2),
    ("trunc($0 * 0.5)", &[Float], |a, _, _| a / 2),
    ("sign($0)", &[Int], |a, _, _| a.signum()),
    ("($0 & $1)", INTEGERS, |a, b, _| a & b),
    ("($0 | $1)", INTEGERS, |a, b, _| a | b),
    ("($0 ^ $1)", INTEGERS, |a, b, _| a ^ b),
    ("(~$0)", INTEGERS, |a, _, _| !a),
    ("($0 << ($1 & 7))", INTEGERS, |a, b, _| a << (b & 7)),
    ("($0 >> ($1 & 31))", INTEGERS, |a, b, _| a >> (b & 31)),
    ("(($0 >> 3) & 31)", INTEGERS, |a, _, _| a >> 3 & 31),
    ("($0 / (($1 & 7) + 1))", INTEGERS, |a, b, _| a / ((b & 7) + 1)),
    ("($0 % (($1 & 7) + 2))", INTEGERS, |a, b, _| a % ((b & 7) + 2)),
    ("($0 / 4)", INTEGERS, |a, _, _| a / 4),
    ("($0 % 8)", INTEGERS, |a, _, _| a % 8),
    ("(!$0)", &[Bool], |a, _, _| 1 - a),
    ("($0 && $1)", &[Bool], |a, b, _| a & b),
    ("($0 || $1)", &[Bool], |a, b, _| a | b),
];

/// These take no matrix.
const BIT_COUNTS: &[Operation] = &[
    ("countbits($0)", &[Uint], |a, _, _| a.count_ones().into()),
    ("reversebits($0)", &[Uint], |a, _, _| (a as u32).reverse_bits().into()),
    ("firstbitlow($0)", &[Uint], |a, _, _| if a == 0 { -1 } else { a.trailing_zeros().into() }),
    ("firstbithigh($0)", &[Uint], |a, _, _| a.checked_ilog2().map_or(-1, i64::from)),
];

const COMPARISONS: &[Operation] = &[
    ("($0 < $1)", NUMBERS, |a, b, _| (a < b).into()),
    ("($0 <= $1)", NUMBERS, |a, b, _| (a <= b).into()),
    ("($0 > $1)", NUMBERS, |a, b, _| (a > b).into()),
    ("($0 >= $1)", NUMBERS, |a, b, _| (a >= b).into()),
    ("($0 == $1)", &[Bool, Int, Uint, Float], |a, b, _| (a == b).into()),
    ("($0 != $1)", &[Bool, Int, Uint, Float], |a, b, _| (a != b).into()),
];

/// `operands` in the place of `$0` and so on. One of a single lane serves all `count` lanes.
pub(super) fn lanewise(
    text: &str,
    scalar: Scalar,
    operands: Vec<Expression>,
    count: usize,
    each: impl Fn(i64, i64, i64) -> i64 + 'static,
) -> Expression {
    let text =
        (0..).zip(&operands).fold(text.to_owned(), |text, (n, operand)| text.replace(&format!("${n}"), &operand.text));
    Code::new(text, move |memory| {
        let values: Vec<_> = operands.iter().map(|operand| (operand.run)(memory)).collect();
        let at = |operand: usize, lane: usize| {
            let bits = values.get(operand).map_or(0, |lanes| lanes[lane % lanes.len()]);
            if scalar == Uint { i64::from(bits) } else { i64::from(bits as i32) }
        };
        (0..count).map(|lane| each(at(0, lane), at(1, lane), at(2, lane)) as u32).collect()
    })
}

/// `parts` in a row, between `open` and `close`.
pub(super) fn list(open: &str, parts: Vec<Expression>, close: &str) -> Expression {
    let texts: Vec<&str> = parts.iter().map(|part| part.text.as_str()).collect();
    let text = format!("{open}{}{close}", texts.join(", "));
    Code::new(text, move |memory| parts.iter().flat_map(|part| (part.run)(memory)).collect())
}

fn mapped(inner: Expression, map: impl Fn(Vec<u32>) -> Vec<u32> + 'static) -> Expression {
    Code::new(inner.text, move |memory| map((inner.run)(memory)))
}

pub(super) fn cast(value: Expression, from: Scalar, to: Scalar, shape: Shape) -> Expression {
    let (text, each): (&str, Meaning) = match (from, to) {
        _ if from == to => return value,
        (_, Bool) => ("$0", |a, _, _| (a != 0).into()),
        (Int, Float) => ("(($0 & 15) - 6)", |a, _, _| (a & 15) - 6),
        (Uint, Float) => ("($0 & 7)", |a, _, _| a & 7),
        (Float, Uint) => ("abs($0)", |a, _, _| a.abs()),
        _ => ("$0", |a, _, _| a),
    };
    lanewise(&format!("(({}){text})", Type::Numbers(to, shape)), from, vec![value], shape.lanes(), each)
}

impl Generator {
    /// Floats are within [`FLOAT_LIMIT`].
    pub(super) fn expression(&mut self, scalar: Scalar, shape: Shape, depth: u32) -> Expression {
        let Some(depth) = depth.checked_sub(1) else {
            return if self.one_in(5) { self.literal(scalar, shape) } else { self.read(scalar, shape, 0) };
        };
        let computed =
            match self.random.u32(..16) {
                0..3 => return self.read(scalar, shape, depth + 1),
                3 => return self.constructor(scalar, shape, depth),
                4 => {
                    let from = self.scalar();
                    return cast(self.expression(from, shape, depth), from, scalar, shape);
                }
                5 => {
                    let condition = if self.random.bool() { shape } else { Shape::SCALAR };
                    let operands = [(Bool, condition), (scalar, shape), (scalar, shape)]
                        .map(|(scalar, shape)| self.expression(scalar, shape, depth));
                    return lanewise("($0 ? $1 : $2)", scalar, operands.into(), shape.lanes(), |a, b, c| {
                        if a != 0 { b } else { c }
                    });
                }
                6 | 7 if scalar != Bool => self.product(scalar, shape, depth),
                6 if shape == Shape::SCALAR => self.any_or_all(depth),
                8..13 if scalar == Bool => {
                    let compared = self.scalar();
                    self.operation(COMPARISONS, compared, shape, depth)
                }
                8 if scalar == Uint && shape.rows == 1 => self.operation(BIT_COUNTS, scalar, shape, depth),
                _ => self.operation(OPERATIONS, scalar, shape, depth),
            };
        if scalar != Float {
            return computed;
        }
        let text = format!("clamp($0, -{FLOAT_LIMIT}.0, {FLOAT_LIMIT}.0)");
        lanewise(&text, Float, vec![computed], shape.lanes(), |a, _, _| {
            a.clamp((-FLOAT_LIMIT).into(), FLOAT_LIMIT.into())
        })
    }

    pub(super) fn condition(&mut self) -> Expression {
        let compared = self.scalar();
        if self.random.bool() {
            self.operation(COMPARISONS, compared, Shape::SCALAR, 1)
        } else {
            self.expression(Bool, Shape::SCALAR, 2)
        }
    }

    pub(super) fn literal(&mut self, scalar: Scalar, shape: Shape) -> Expression {
        let lane = |_| {
            let bits = self.number(scalar);
            Code::new(scalar.literal(bits), move |_| vec![bits])
        };
        let name = if shape == Shape::SCALAR { String::new() } else { Type::Numbers(scalar, shape).to_string() };
        list(&format!("{name}("), (0..shape.lanes()).map(lane).collect(), ")")
    }

    fn read(&mut self, scalar: Scalar, shape: Shape, depth: u32) -> Expression {
        let Some(variable) = self.variable(|_| true) else { return self.literal(scalar, shape) };
        let (place, held, whole) = self.numbers_in(&variable, depth);
        let place = match whole {
            _ if whole == shape && self.random.bool() => place,
            _ if shape.rows > 1 => return self.constructor(scalar, shape, 0),
            Shape { rows: 1, columns: 2.. } if shape == Shape::SCALAR && depth > 0 && self.one_in(3) => {
                self.at_computed_index(&place, &Type::Numbers(held, shape), whole.columns, depth - 1)
            }
            _ => self.swizzled((place, held, whole), shape.columns, false),
        };
        cast(place.read(), held, scalar, shape)
    }

    fn constructor(&mut self, scalar: Scalar, shape: Shape, depth: u32) -> Expression {
        let (mut parts, mut left) = (Vec::new(), shape.lanes());
        while left > 0 {
            let lanes = self.random.usize(1..=left.min(4));
            parts.push(self.expression(scalar, Shape::vector(lanes), depth));
            left -= lanes;
        }
        list(&format!("{}(", Type::Numbers(scalar, shape)), parts, ")")
    }

    fn operation(&mut self, table: &[Operation], scalar: Scalar, shape: Shape, depth: u32) -> Expression {
        let fitting: Vec<&Operation> = table.iter().filter(|(_, scalars, _)| scalars.contains(&scalar)).collect();
        let &(text, _, each) = self.one_of(&fitting);
        let operand = |n: usize| {
            let shape = if n > 0 && self.one_in(4) { Shape::SCALAR } else { shape };
            self.expression(scalar, shape, depth)
        };
        lanewise(text, scalar, (0..text.matches('$').count()).map(operand).collect(), shape.lanes(), each)
    }

    fn any_or_all(&mut self, depth: u32) -> Expression {
        let scalar = self.scalar();
        let shape = self.shape();
        let is_any = self.random.bool();
        let call = list(if is_any { "any(" } else { "all(" }, vec![self.expression(scalar, shape, depth)], ")");
        mapped(call, move |lanes| vec![(lanes.iter().any(|&lane| (lane != 0) == is_any) == is_any).into()])
    }

    /// `dot`, `mul` or `transpose`.
    fn product(&mut self, scalar: Scalar, Shape { rows, columns }: Shape, depth: u32) -> Expression {
        if rows > 1 && self.random.bool() {
            let call =
                list("transpose(", vec![self.expression(scalar, Shape { rows: columns, columns: rows }, depth)], ")");
            return mapped(call, move |lanes| {
                (0..lanes.len()).map(|lane| lanes[lane % columns * rows + lane / columns]).collect()
            });
        }
        let inner = self.random.usize(2..4);
        // A vector on the right is a column, and so is the result.
        let is_column = rows == 1 && (columns == 1 || self.random.bool());
        let (rows, columns) = if is_column { (columns, 1) } else { (rows, columns) };
        let right = if is_column { Shape::vector(inner) } else { Shape { rows: inner, columns } };
        let factors = [Shape { rows, columns: inner }, right].map(|shape| self.expression(scalar, shape, depth.min(1)));
        mapped(list(if rows * columns == 1 { "dot(" } else { "mul(" }, factors.into(), ")"), move |lanes| {
            let (left, right) = lanes.split_at(rows * inner);
            let term = |lane: usize, k: usize| {
                left[lane / columns * inner + k].wrapping_mul(right[k * columns + lane % columns])
            };
            (0..rows * columns).map(|lane| (0..inner).map(|k| term(lane, k)).fold(0, u32::wrapping_add)).collect()
        })
    }
}
