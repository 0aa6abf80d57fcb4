//! Selects computations. Direct3D 9 has only floats, so an integer is the float of its value.

use std::f32::consts::{PI, TAU};

use dxshade_base::{Mask, Result};
use dxshade_ir::{Flags, Lane, Op as Ir, Scalar};
use dxshade_machine::{Lanes, Modifiers, Op, Operation, Source, Traits};

use super::logic::Sign;
use super::selection::{Aim, Context, SinCos, op, operation, splat};
use crate::opcode::Opcode;

/// The cosine between -π and π, as a polynomial in the square of the angle, the highest power first. It is the one of
/// degree five that is exact at Chebyshev's nodes, and is off by at most 1e-6.
const COSINE: [f32; 6] = [-2.196704e-07, 2.420148e-05, -1.385866e-03, 4.165973e-02, -4.999942e-01, 9.999992e-01];

/// How many instructions back a number is traced to see that it is whole.
const TRACED: u8 = 4;

/// For rounding: fused with a product before it, this would not give a whole number.
const UNFUSED_ADD: Operation = Operation::ADD.with(Traits::PRECISE);

impl Context<'_, '_> {
    pub(super) fn arithmetic(&mut self) -> Result<Lanes> {
        let inst = self.inst;
        let operand =
            |index| if index < inst.operands().len() { self.machine.float(inst.operand(index)) } else { Lanes::NONE };
        let (a, b, c) = (operand(0), operand(1), operand(2));
        Ok(match inst.op {
            Ir::FAdd | Ir::IAdd => self.sum(a, b, Modifiers::empty()),
            Ir::FSub | Ir::ISub => self.sum(a, b, Modifiers::NEGATE),
            Ir::FMul | Ir::IMul | Ir::LegacyMul => self.mul(a, b),
            Ir::FMad | Ir::LegacyMad => self.mad(a, b, c),
            // As short as `dp2add`, which vertex shaders lack, and each half can be packed with its like.
            Ir::Dot | Ir::LegacyDot if a.mask().count() == 2 => {
                let first = self.mul(a[0].into(), b[0].into());
                self.mad(a[1].into(), b[1].into(), first)
            }
            Ir::Dot | Ir::LegacyDot => self.machine.vector(self.exact(Operation::DOT), 1, &[a, b]),
            Ir::FNeg | Ir::INeg => self.machine.modify(inst.operand(0), Modifiers::NEGATE),
            Ir::FAbs if self.is_not_below_zero(0) => self.machine.lanes(inst.operand(0)),
            Ir::FAbs if self.profile.is_model_3() => self.machine.modify(inst.operand(0), Modifiers::ABSOLUTE),
            Ir::FAbs => self.magnitude(a),
            Ir::FMin | Ir::SMin | Ir::UMin => self.compute(Opcode::Min, &[a, b]),
            Ir::FMax | Ir::SMax | Ir::UMax => self.compute(Opcode::Max, &[a, b]),
            Ir::Saturate if self.profile.is_pixel() || self.profile.is_model_3() => {
                self.machine.lanewise(Operation::MOV.with(Traits::SATURATED), &[a])
            }
            Ir::Saturate => {
                let raised = self.compute(Opcode::Max, &[a, splat(0.0, a)]);
                self.compute(Opcode::Min, &[raised, splat(1.0, a)])
            }
            Ir::FDiv if a.is_all(1f32.to_bits()) => self.inverse(b),
            Ir::FDiv => {
                let inverse = self.inverse(b);
                self.mul(a, inverse)
            }
            Ir::Rcp => self.inverse(a),
            Ir::Exp2 if let Some(power) = self.rough_power(a) => power,
            Ir::Exp2 => self.scalar(Opcode::Exp, a),
            Ir::Rsqrt => self.scalar(Opcode::Rsq, self.without_sign(a)),
            Ir::Log2 => self.scalar(Opcode::Log, self.without_sign(a)),
            // There is no `sqrt`, and `x * rsq(x)` would be wrong at zero.
            Ir::Sqrt => {
                let inverse = self.scalar(Opcode::Rsq, self.without_sign(a));
                self.scalar(Opcode::Rcp, inverse)
            }
            Ir::Sin | Ir::Cos => self.sine_or_cosine(a),
            Ir::Fract => self.fraction(a),
            Ir::Floor | Ir::Ceil | Ir::Trunc | Ir::RoundEven | Ir::FToS | Ir::FToU => self.round(a),
            Ir::SToF | Ir::UToF | Ir::FResize | Ir::SResize | Ir::UResize => self.machine.lanes(inst.operand(0)),
            Ir::SDiv | Ir::UDiv => self.quotient(a, b, inst.op == Ir::SDiv && self.can_be_negative()),
            Ir::SRem | Ir::URem => {
                let quotient = self.quotient(a, b, inst.op == Ir::SRem && self.can_be_negative());
                self.mad(negated(quotient), b, a)
            }
            Ir::DerivativeX | Ir::DerivativeY if self.profile.has_derivatives => {
                let opcode = if inst.op == Ir::DerivativeX { Opcode::Dsx } else { Opcode::Dsy };
                self.machine.lanewise(operation(opcode, Traits::LANEWISE | Traits::READS), &[a])
            }
            Ir::And | Ir::Or | Ir::Xor | Ir::Not | Ir::Shl | Ir::SShr | Ir::UShr if inst.ty.scalar != Scalar::Bool => {
                return Err(self.lacks("bitwise operations"));
            }
            op => self.logic([a, b, c]).ok_or_else(|| self.lacks(&format!("instruction for `{}`", op.info().name)))?,
        })
    }

    /// Whether something is sure to hold for each lane of the instruction's operand at this index.
    fn holds_in_every_lane(&self, operand: usize, holds: impl Fn(Lane) -> bool) -> bool {
        let operand = self.inst.operand(operand);
        (0..self.module.ty(operand).lanes).all(|lane| holds(operand.lane(lane)))
    }

    pub(super) fn is_not_below_zero(&self, operand: usize) -> bool {
        self.holds_in_every_lane(operand, |lane| self.module.bounds(lane).least >= 0.0)
    }

    fn can_be_negative(&self) -> bool {
        !(self.is_not_below_zero(0) && self.is_not_below_zero(1))
    }

    /// The instruction's two operands added, the second with `sign`: negation, or nothing. The sum may be the end of a
    /// pattern that has a shorter form.
    pub(super) fn sum(&mut self, a: Lanes, b: Lanes, sign: Modifiers) -> Lanes {
        let addend = b.modified(sign);
        if self.inst.flags.contains(Flags::PRECISE) {
            return self.add(a, addend);
        }
        for (side, term, term_sign, other) in [(0, a, Modifiers::empty(), addend), (1, b, sign, a)] {
            // A dot product of two lanes is a `mad` onto a product, and that product can take in the other term.
            let value = self.inst.operand(side);
            if self.module[value].op == Ir::Dot
                && self.selection.readers[value] == 1
                && let Some([x, y, product]) = self.machine.operands_of(Op::Mad, term)
            {
                let start = self.add(product.modified(term_sign), other);
                return self.mad(x.modified(term_sign), y, start);
            }
            if sign.is_empty()
                && let Some(result) = self.as_interpolation(term, other)
            {
                return result;
            }
        }
        self.add(a, addend)
    }

    /// `start + share`, if `share` is `weight * (end - start)`, or a choice between such differences and zero.
    fn as_interpolation(&mut self, share: Lanes, start: Lanes) -> Option<Lanes> {
        let end_of = |span| {
            let [p, q] = self.machine.operands_of(Op::Add, span)?;
            [(p, q), (q, p)].into_iter().find(|&(_, subtracted)| subtracted == negated(start)).map(|(end, _)| end)
        };
        if let Some([tested, first, second]) = self.machine.operands_of(op(Opcode::Cmp), share) {
            let [first, second] =
                [first, second].map(|choice| if choice.is_all(0) { Some(start) } else { end_of(choice) });
            return Some(self.compute(Opcode::Cmp, &[tested, first?, second?]));
        }
        let [x, y] = self.machine.operands_of(Op::Mul, share)?;
        let (weight, end) = [(x, y), (y, x)].into_iter().find_map(|(weight, span)| Some((weight, end_of(span)?)))?;
        Some(self.interpolate(weight, end, start))
    }

    /// `start + weight * (end - start)`.
    pub(super) fn interpolate(&mut self, weight: Lanes, end: Lanes, start: Lanes) -> Lanes {
        if self.profile.is_pixel() && weight.sources().all(|lane| self.is_comparison(lane)) {
            return self.choose(weight, end, start);
        }
        // If `end` is a product, it fuses with the subtraction. That is as short as `lrp`, which has rules for its
        // registers.
        let is_product = self.machine.operands_of::<2>(Op::Mul, end).is_some();
        if self.profile.is_vs_1() || self.selection.aim != Aim::Short || is_product {
            let span = self.add(end, negated(start));
            return self.mad(weight, span, start);
        }
        let operation = operation(Opcode::Lrp, Traits::LANEWISE | Traits::CAN_SATURATE | Traits::APART);
        self.machine.lanewise(operation, &[weight, end, start])
    }

    /// As precise as the instruction asks.
    fn exact(&self, operation: Operation) -> Operation {
        if self.inst.flags.contains(Flags::PRECISE) { operation.with(Traits::PRECISE) } else { operation }
    }

    pub(super) fn add(&mut self, a: Lanes, b: Lanes) -> Lanes {
        self.machine.lanewise(self.exact(Operation::ADD), &[a, b])
    }

    pub(super) fn mul(&mut self, a: Lanes, b: Lanes) -> Lanes {
        self.machine.lanewise(self.exact(Operation::MUL), &[a, b])
    }

    pub(super) fn mad(&mut self, a: Lanes, b: Lanes, c: Lanes) -> Lanes {
        self.machine.lanewise(self.exact(Operation::MAD), &[a, b, c])
    }

    pub(super) fn compute(&mut self, opcode: Opcode, operands: &[Lanes]) -> Lanes {
        let commutes = if matches!(opcode, Opcode::Min | Opcode::Max) { Traits::COMMUTES } else { Traits::empty() };
        self.machine.lanewise(operation(opcode, Traits::LANEWISE | Traits::CAN_SATURATE | commutes), operands)
    }

    /// An instruction that takes one lane at a time.
    fn scalar(&mut self, opcode: Opcode, operand: Lanes) -> Lanes {
        let operation = operation(opcode, Traits::LANEWISE | Traits::UNPACKED | Traits::CAN_SATURATE);
        Lanes::from_fn(operand.mask(), |lane| self.machine.lanewise(operation, &[operand[lane].into()])[0])
    }

    fn inverse(&mut self, value: Lanes) -> Lanes {
        // `1 / (1 / x)` is `x`.
        if let Some([original]) = self.machine.operands_of(op(Opcode::Rcp), value)
            && original.sources().all(|lane| lane.modifiers.is_empty())
            && !self.inst.flags.contains(Flags::PRECISE)
        {
            return original;
        }
        self.scalar(Opcode::Rcp, value)
    }

    /// In vs_1_1 `log` and `exp` take ten slots each. Where precision matters little, `lit` does both in one.
    fn rough_power(&mut self, exponent: Lanes) -> Option<Lanes> {
        let is_wanted = self.profile.is_vs_1() && self.inst.flags.contains(Flags::RELAXED);
        let [x, y] = self.machine.operands_of(Op::Mul, exponent).filter(|_| is_wanted)?;
        let base = |logarithm| self.machine.operands_of(op(Opcode::Log), logarithm);
        let ([base], power) =
            [(x, y), (y, x)].into_iter().find_map(|(logarithm, power)| Some((base(logarithm)?, power)))?;
        Some(Lanes::from_fn(exponent.mask(), |lane| {
            // The `z` of `lit` is `y` to the power of `w`, if `x` and `y` are positive.
            let operand = Lanes([base[lane], base[lane], Source::NONE, power[lane]]);
            self.machine.vector(operation(Opcode::Lit, Traits::PINNED), 3, &[operand])[2]
        }))
    }

    /// The absolute value, as an operand.
    pub(super) fn magnitude(&mut self, value: Lanes) -> Lanes {
        match self.profile.version.major() {
            1 => self.compute(Opcode::Max, &[value, negated(value)]),
            2 => self.compute(Opcode::Abs, &[value]),
            _ => value.modified(Modifiers::ABSOLUTE),
        }
    }

    /// For the instructions that ignore the sign by themselves.
    fn without_sign(&self, value: Lanes) -> Lanes {
        self.machine.operands_of(op(Opcode::Abs), value).map_or(value, |[inner]| inner)
    }

    fn fraction(&mut self, value: Lanes) -> Lanes {
        // The `frc` of vs_1_1 is a macro that can write only `x` and `y`.
        if self.profile.is_vs_1() { self.scalar(Opcode::ExpP, value) } else { self.compute(Opcode::Frc, &[value]) }
    }

    /// The instruction's way to make a whole number, from `frc`, which is all that there is.
    fn round(&mut self, value: Lanes) -> Lanes {
        if self.holds_in_every_lane(0, |lane| self.module.is_whole(lane, TRACED)) {
            return self.machine.lanes(self.inst.operand(0));
        }
        match self.inst.op {
            Ir::Ceil => {
                let rest = self.fraction(negated(value));
                self.machine.lanewise(UNFUSED_ADD, &[value, rest])
            }
            Ir::RoundEven => {
                let raised = self.add(value, splat(0.5, value));
                self.floor(raised)
            }
            Ir::Trunc | Ir::FToS if !self.is_not_below_zero(0) => {
                let magnitude = self.magnitude(value);
                let whole = self.floor(magnitude);
                self.with_sign_of(value, whole)
            }
            _ => self.floor(value),
        }
    }

    fn floor(&mut self, value: Lanes) -> Lanes {
        let fraction = self.fraction(value);
        self.machine.lanewise(UNFUSED_ADD, &[value, negated(fraction)])
    }

    fn with_sign_of(&mut self, signed: Lanes, magnitude: Lanes) -> Lanes {
        if self.profile.is_pixel() {
            return self.compute(Opcode::Cmp, &[signed, magnitude, negated(magnitude)]);
        }
        let is_negative = self.has_sign(signed, Sign::Negative);
        let sign = self.mad(is_negative, splat(-2.0, signed), splat(1.0, signed));
        self.mul(magnitude, sign)
    }

    /// Rounded toward zero. Half more in the dividend keeps an exact quotient from falling just short.
    fn quotient(&mut self, dividend: Lanes, divisor: Lanes, is_signed: bool) -> Lanes {
        let mut magnitude = |value: Lanes| match is_signed {
            true if value.is_immediate() => value.modified(Modifiers::ABSOLUTE),
            true => self.magnitude(value),
            false => value,
        };
        let (top, bottom) = (magnitude(dividend), magnitude(divisor));
        let inverse = if bottom.is_immediate() {
            bottom.map(|lane| Source::immediate(f32::from_bits(lane.id).recip().to_bits()))
        } else {
            self.scalar(Opcode::Rcp, bottom)
        };
        let raised = self.add(top, splat(0.5, top));
        let quotient = self.mul(raised, inverse);
        let whole = self.floor(quotient);
        if !is_signed {
            return whole;
        }
        let signed = if divisor == bottom { dividend } else { self.mul(dividend, divisor) };
        self.with_sign_of(signed, whole)
    }

    fn sine_or_cosine(&mut self, angle: Lanes) -> Lanes {
        let is_sine = self.inst.op == Ir::Sin;
        // `sincos` takes eight slots for each lane, and the polynomial does all lanes at once.
        let is_polynomial = self.profile.is_vs_1() || angle.sources().any(|lane| lane != angle[0]);
        // The angle is brought between -π and π. The polynomial is a cosine, so for a sine it is a quarter turn less.
        let offset = if is_polynomial && is_sine { 0.25 } else { 0.5 };
        let turns = self.mad(angle, splat(TAU.recip(), angle), splat(offset, angle));
        let fraction = self.fraction(turns);
        let reduced = self.mad(fraction, splat(TAU, angle), splat(-PI, angle));
        if !is_polynomial {
            return reduced.map(|angle| self.sincos(angle)[u8::from(is_sine)]);
        }
        let square = self.mul(reduced, reduced);
        COSINE[1..].iter().fold(splat(COSINE[0], angle), |sum, &next| self.mad(square, sum, splat(next, angle)))
    }

    /// The cosine and the sine.
    fn sincos(&mut self, angle: Source) -> Lanes {
        let epoch = self.machine.epoch();
        if let Some(latest) = self.selection.latest_sincos.filter(|it| (it.angle, it.epoch) == (angle, epoch)) {
            return latest.results;
        }
        // Before Shader Model 3 it spoils a third lane.
        let count = if self.profile.is_model_3() { 2 } else { 3 };
        let operation = operation(Opcode::SinCos, Traits::PINNED | Traits::APART);
        let results = self.machine.vector(operation, count, &[Lanes::splat(angle, Mask::ALL)]);
        self.selection.latest_sincos = Some(SinCos { angle, epoch, results });
        results
    }
}

pub(super) fn negated(lanes: Lanes) -> Lanes {
    lanes.modified(Modifiers::NEGATE)
}
