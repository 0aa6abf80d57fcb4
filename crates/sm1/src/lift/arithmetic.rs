//! The instructions that compute, with Direct3D 9's results at the edges.

use dxshade_base::{Mask, Result, Swizzle};
use dxshade_ir::options::Arithmetic;
use dxshade_ir::{Fineness, Flags, Inst, Op, Scalar, Value};

use super::Lifting;
use crate::instruction::{Instruction, Modifier, Source};
use crate::opcode::{Comparison, Opcode};
use crate::register::File;
use crate::version::profiles::ONLY_PS_13;

/// The exponent of `lit` is an 8.8 fixed-point number.
const MAX_LIT_EXPONENT: f64 = 127.9961;

/// Any index past this is outside every register file.
const MAX_ADDRESS: f64 = 32768.0;

const XYZ: Mask = Mask::first(3);

impl Lifting<'_> {
    /// The first `N` sources, at the positions in `mask`.
    #[inline]
    pub(super) fn sources<const N: usize>(&mut self, instruction: &Instruction, mask: Mask) -> Result<[Value; N]> {
        let mut values = [Value::NONE; N];
        for (value, source) in values.iter_mut().zip(&instruction.sources) {
            *value = self.read(source, mask)?;
        }
        Ok(values)
    }

    /// An instruction that is one operation on each lane.
    #[inline]
    pub(super) fn per_lane<const N: usize>(&mut self, instruction: &Instruction, op: Op) -> Result<()> {
        let operands = self.sources::<N>(instruction, instruction.destination.mask)?;
        let value = self.b.compiled_op(op, operands);
        self.write(instruction, value)
    }

    pub(super) fn mov(&mut self, instruction: &Instruction) -> Result<()> {
        let to = &instruction.destination;
        let source = &instruction.sources[0];
        if to.register.file == File::Address {
            let rounding = if instruction.opcode == Opcode::MovA { Op::RoundEven } else { Op::Floor };
            let value = self.read(source, to.mask)?;
            let address = self.address(value, rounding);
            return self.write_unmodified(instruction, address.spread(to.mask), Scalar::I32);
        }
        if source.modifier == Modifier::None {
            let lanes = self.read_lanes(source)?;
            return self.write_lanes(instruction, lanes);
        }
        let value = self.read(source, to.mask)?;
        self.write(instruction, value)
    }

    fn address(&mut self, value: Value, rounding: Op) -> Value {
        let whole = self.b.op(rounding, [value]);
        let whole = self.clamp(whole, MAX_ADDRESS);
        if self.b[whole].is_constant() {
            return self.b.convert(Op::FToS, whole, Scalar::I32);
        }
        // In range, so the conversion needs none of its guards.
        self.b.append(Inst::new(Op::FToS, self.b.ty(whole).of(Scalar::I32), [whole]))
    }

    /// The instructions that take more than one operation for each lane.
    pub(super) fn compound(&mut self, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        let mask = instruction.destination.mask;
        let value = match instruction.opcode {
            Mad => {
                let [a, b, c] = self.sources(instruction, mask)?;
                self.mad(a, b, c)
            }
            Lrp => {
                let [weight, one, other] = self.sources(instruction, mask)?;
                let difference = self.b.op(Op::FSub, [one, other]);
                self.mad(weight, difference, other)
            }
            Slt | Sge => {
                let operands = self.sources::<2>(instruction, mask)?;
                let holds = self.b.op(if instruction.opcode == Slt { Op::FLt } else { Op::FGe }, operands);
                let [one, zero] = [1.0, 0.0].map(|value| self.b.float(self.b.ty(operands[0]), value));
                self.b.select(holds, one, zero)
            }
            Sgn => {
                let [value] = self.sources(instruction, mask)?;
                let [minus_one, zero, one] = [-1.0, 0.0, 1.0].map(|sign| self.b.float(self.b.ty(value), sign));
                let is_negative = self.b.op(Op::FLt, [value, zero]);
                let is_zero = self.b.op(Op::FEq, [value, zero]);
                let otherwise = self.b.select(is_zero, zero, one);
                self.b.select(is_negative, minus_one, otherwise)
            }
            Cmp => {
                let [test, first, second] = self.sources(instruction, mask)?;
                let zero = self.b.zero(self.b.ty(test));
                let holds = self.b.op(Op::FGe, [test, zero]);
                self.b.compiled_op(Op::Select, [holds, first, second])
            }
            // That is what the hardware did, and games rely on it.
            Cnd if instruction.coissue && self.version.is(ONLY_PS_13) && !mask.has(3) => {
                self.read(&instruction.sources[1], mask)?
            }
            Cnd => {
                let [test, first, second] = self.sources(instruction, mask)?;
                let half = self.b.float(self.b.ty(test), 0.5);
                let holds = self.b.op(Op::FLt, [half, test]);
                self.b.select(holds, first, second)
            }
            Nrm => {
                let [direction] = self.sources(instruction, XYZ)?;
                let [scaled] = self.sources(instruction, mask)?;
                let square = self.b.op(Op::Dot, [direction, direction]);
                let scale = self.finite(Op::Rsqrt, square);
                let scale = self.b.splat(scale, mask.count());
                self.b.op(self.product, [scaled, scale])
            }
            _ => {
                let [value] = self.sources(instruction, mask)?;
                let op = if instruction.opcode == Dsx { Op::DerivativeX } else { Op::DerivativeY };
                self.b.derivative(op, value, Fineness::Any)
            }
        };
        self.write(instruction, value)
    }

    /// The instructions that give one number to all lanes.
    pub(super) fn scalar(&mut self, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        let [first, second, third, _] = &instruction.sources;
        let value = match instruction.opcode {
            Dp3 | Dp4 => {
                let [a, b] = self.sources(instruction, if instruction.opcode == Dp3 { XYZ } else { Mask::ALL })?;
                self.dot(a, b)
            }
            Dp2Add => {
                let [a, b] = self.sources(instruction, Mask::first(2))?;
                let addend = self.read_scalar(third)?;
                let product = self.dot(a, b);
                self.b.op(Op::FAdd, [product, addend])
            }
            Exp | ExpP => self.read_scalar(first).map(|value| self.b.op(Op::Exp2, [value]))?,
            Rcp => self.read_scalar(first).map(|value| self.finite(Op::Rcp, value))?,
            Rsq => self.read_magnitude(first).map(|value| self.finite(Op::Rsqrt, value))?,
            Pow => {
                let base = self.read_magnitude(first)?;
                let exponent = self.read_scalar(second)?;
                self.power(base, exponent, self.options.pow_zero_is_one)
            }
            _ => self.read_magnitude(first).map(|value| self.finite(Op::Log2, value))?,
        };
        self.write(instruction, value)
    }

    fn read_magnitude(&mut self, source: &Source) -> Result<Value> {
        self.read_scalar(source).map(|value| self.b.op(Op::FAbs, [value]))
    }

    /// The instructions whose lanes each have a meaning of their own.
    pub(super) fn assorted(&mut self, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        let [first, second, ..] = &instruction.sources;
        let (zero, one) = (self.zero, self.one);
        let values = match instruction.opcode {
            SinCos | SinCos2 => {
                let angle = self.read_scalar(first)?;
                [self.b.op(Op::Cos, [angle]), self.b.op(Op::Sin, [angle]), zero, zero]
            }
            ExpP => {
                let value = self.read_scalar(first)?;
                let b = &mut *self.b;
                let whole = b.op(Op::Floor, [value]);
                [b.op(Op::Exp2, [whole]), b.op(Op::FSub, [value, whole]), b.op(Op::Exp2, [value]), one]
            }
            Dst => {
                let factors = self.sources::<2>(instruction, Mask::lane(1))?;
                [one, self.b.op(self.product, factors), self.read(first, Mask::lane(2))?, self.read_scalar(second)?]
            }
            Lit => self.lighting(first)?,
            Crs => return self.cross(instruction),
            _ => return self.transform(instruction),
        };
        self.write_lanes(instruction, values.map(|value| value.lane(0)))
    }

    fn lighting(&mut self, source: &Source) -> Result<[Value; 4]> {
        let diffuse = self.read(source, Mask::X)?;
        let specular = self.read(source, Mask::lane(1))?;
        let exponent = self.read_scalar(source)?;
        let exponent = self.clamp(exponent, MAX_LIT_EXPONENT);
        let power = self.power(specular, exponent, false);
        let (b, zero) = (&mut *self.b, self.zero);
        let [is_lit, is_shiny] = [diffuse, specular].map(|value| b.op(Op::FLt, [zero, value]));
        let has_highlight = b.op(Op::And, [is_lit, is_shiny]);
        Ok([self.one, b.select(is_lit, diffuse, zero), b.select(has_highlight, power, zero), self.one])
    }

    fn cross(&mut self, instruction: &Instruction) -> Result<()> {
        let [a, b] = self.sources(instruction, XYZ)?;
        let next = Swizzle::new([1, 2, 0, 0]);
        let previous = Swizzle::new([2, 0, 1, 0]);
        let products = [(next, previous), (previous, next)].map(|(of_a, of_b)| {
            let factors = [self.b.swizzle(a, of_a, 3), self.b.swizzle(b, of_b, 3)];
            self.b.op(self.product, factors)
        });
        let value = self.b.op(Op::FSub, products);
        self.write_lanes(instruction, [value.lane(0), value.lane(1), value.lane(2), self.zero.lane(0)])
    }

    /// A matrix macro.
    fn transform(&mut self, instruction: &Instruction) -> Result<()> {
        let [vector, matrix, ..] = instruction.sources;
        let (columns, rows) = instruction.opcode.matrix_shape().unwrap_or_default();
        let vector = self.read(&vector, Mask::first(columns))?;
        let mut written = *instruction;
        written.destination.mask = instruction.destination.mask & Mask::first(rows);
        let mut lanes = [self.zero.lane(0); 4];
        for lane in written.destination.mask.lanes() {
            let row = self.read(&Source { register: matrix.register.plus(lane), ..matrix }, Mask::first(columns))?;
            lanes[usize::from(lane)] = self.dot(vector, row).lane(0);
        }
        if written.destination.mask.is_empty() { Ok(()) } else { self.write_lanes(&written, lanes) }
    }

    /// The comparison of an instruction's first two sources, at the positions in `mask`.
    pub(super) fn compare(&mut self, instruction: &Instruction, mask: Mask) -> Result<Value> {
        let [a, b] = self.sources(instruction, mask)?;
        Ok(match instruction.comparison.unwrap_or(Comparison::NotEqual) {
            Comparison::Greater => self.b.op(Op::FLt, [b, a]),
            Comparison::Equal => self.b.op(Op::FEq, [a, b]),
            Comparison::GreaterEqual => self.b.op(Op::FGe, [a, b]),
            Comparison::Less => self.b.op(Op::FLt, [a, b]),
            Comparison::NotEqual => self.b.op(Op::FNe, [a, b]),
            Comparison::LessEqual => self.b.op(Op::FGe, [b, a]),
        })
    }

    pub(super) fn mad(&mut self, a: Value, b: Value, c: Value) -> Value {
        if self.options.fuse_mad {
            return self.b.compiled_op(if self.product == Op::LegacyMul { Op::LegacyMad } else { Op::FMad }, [a, b, c]);
        }
        let flags = self.b.flags;
        self.b.flags |= Flags::PRECISE;
        let product = self.b.op(self.product, [a, b]);
        let sum = self.b.op(Op::FAdd, [product, c]);
        self.b.flags = flags;
        sum
    }

    pub(super) fn dot(&mut self, a: Value, b: Value) -> Value {
        self.b.compiled_op(if self.product == Op::LegacyMul { Op::LegacyDot } else { Op::Dot }, [a, b])
    }

    /// `value`, no further from zero than `limit`.
    pub(super) fn clamp(&mut self, value: Value, limit: f64) -> Value {
        let raised = self.b.op_float(Op::FMax, value, -limit);
        self.b.op_float(Op::FMin, raised, limit)
    }

    /// `rcp`, `rsqrt` or `log2`, with the largest float in place of the infinity that it has at zero.
    fn finite(&mut self, op: Op, value: Value) -> Value {
        let (result, largest) = (self.b.op(op, [value]), f32::MAX);
        match self.options.arithmetic {
            Arithmetic::Fast => result,
            Arithmetic::Clamped => self.clamp(result, largest.into()),
            _ => {
                let at_zero = match op {
                    Op::Rcp => self.clamp(result, largest.into()),
                    Op::Rsqrt => self.b.f32(largest),
                    _ => self.b.f32(-largest),
                };
                let is_zero = self.b.compiled_op(Op::FEq, [value, self.zero]);
                self.b.compiled_op(Op::Select, [is_zero, at_zero, result])
            }
        }
    }

    fn power(&mut self, base: Value, exponent: Value, zeroth_is_one: bool) -> Value {
        let logarithm = self.b.op(Op::Log2, [base]);
        let scaled = self.b.op(Op::FMul, [logarithm, exponent]);
        let power = self.b.op(Op::Exp2, [scaled]);
        if !zeroth_is_one {
            return power;
        }
        let is_zeroth = self.b.op(Op::FEq, [exponent, self.zero]);
        self.b.select(is_zeroth, self.one, power)
    }
}
