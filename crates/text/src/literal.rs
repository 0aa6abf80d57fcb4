//! Constants. A float is the shortest decimal that reads back as the same bits, or else the bits themselves.

use dxshade_ir::{Scalar, Type, Value};

use crate::dialect::Dialect;
use crate::expression::Sign::{self, Signed, Unsigned};
use crate::expression::{Expr, Level, Piece, TypeName, pieces};
use crate::printer::Printer;

/// The only `f32` whose shortest decimal becomes another one when a compiler reads it as a double first.
const ROUNDS_TWICE: u32 = 0x15ae_43fd;

/// The bits of each lane of a constant, and the sign with which integers are written.
#[derive(Clone, Copy)]
pub(crate) struct Literal(pub(crate) Type, pub(crate) [u64; 4], pub(crate) Sign);

impl Literal {
    pub(crate) fn zero(ty: Type) -> Self {
        Self(ty, [0; 4], Unsigned)
    }
}

#[derive(Clone, Copy)]
struct Hexadecimal(u64);

pieces! {
    Hexadecimal => |Hexadecimal(bits), printer| printer.scratch.push_hexadecimal(bits);
    Literal => |Literal(ty, bits, sign), printer| {
        if ty.lanes == 1 {
            return printer.put_scalar(ty.scalar, bits[0], sign);
        }
        printer.put((TypeName(ty, sign), "("));
        printer.put_lanes(ty, bits, sign);
        printer.put(")")
    };
}

impl<D: Dialect> Printer<'_, D> {
    #[inline(never)]
    pub(crate) fn constant(&mut self, value: Value) -> Expr {
        self.begin();
        self.put_constant(value, Unsigned, Level::Postfix);
        self.end().of(self.module.ty(value))
    }

    #[inline(never)]
    pub(crate) fn put_constant(&mut self, value: Value, sign: Sign, level: Level) {
        let ty = self.module.ty(value);
        let bits = self.module.constant_bits(value).unwrap_or_default();
        let has_minus = || (sign == Signed || ty.scalar.is_float()) && bits[0] > ty.scalar.ones() >> 1;
        if level == Level::Postfix && ty.lanes == 1 && has_minus() {
            return self.put(("(", Literal(ty, bits, sign), ")"));
        }
        self.put(Literal(ty, bits, sign));
    }

    /// One lane stands for all, if they are the same.
    fn put_lanes(&mut self, ty: Type, bits: [u64; 4], sign: Sign) {
        let others = &bits[1..ty.lanes.into()];
        self.put_scalar(ty.scalar, bits[0], sign);
        if others.iter().any(|&lane| lane != bits[0]) {
            for &lane in others {
                self.put(", ");
                self.put_scalar(ty.scalar, lane, sign);
            }
        }
    }

    pub(crate) fn put_scalar(&mut self, scalar: Scalar, bits: u64, sign: Sign) {
        let word = bits as u32;
        match scalar {
            Scalar::F32 => self.put_float(f32::from_bits(word)),
            Scalar::Bool => self.put(if bits == 0 { "false" } else { "true" }),
            // The least has no literal: its magnitude does not fit.
            Scalar::I32 if sign == Signed && word.cast_signed() != i32::MIN => {
                self.put((((word as i32) < 0).then_some("-"), (word as i32).unsigned_abs()));
            }
            Scalar::I32 if sign == Unsigned && word <= 0xffff => self.put((word, "u")),
            Scalar::I32 if sign == Unsigned => self.put((Hexadecimal(bits), "u")),
            Scalar::I64 if sign == Unsigned => self.put((Hexadecimal(bits), "ul")),
            Scalar::F16 | Scalar::F64 => self.put_other_float(scalar, bits),
            _ => {
                let suffix = if scalar == Scalar::I64 { "ul)" } else { "u)" };
                self.put((TypeName(scalar.times(1), sign), "(", Hexadecimal(bits), suffix));
            }
        }
    }

    fn put_float(&mut self, float: f32) {
        let (whole, syntax) = (float as u16, D::SYNTAX);
        if f32::from(whole).to_bits() == float.to_bits() {
            self.put((u32::from(whole), ".0", syntax.float_suffix));
        } else if float.is_normal() && float.abs().to_bits() != ROUNDS_TWICE {
            self.put((zmij::Buffer::new().format_finite(float), syntax.float_suffix));
        } else {
            // Compilers flush denormal literals, and fold away the sign of a zero.
            self.put((syntax.float_from_bits, "(", Hexadecimal(float.to_bits().into()), "u)"));
        }
    }

    #[cold]
    fn put_other_float(&mut self, scalar: Scalar, bits: u64) {
        let half = half::f16::from_bits(bits as u16);
        let double = f64::from_bits(bits);
        match scalar {
            Scalar::F16 if half.is_normal() || bits == 0 => {
                self.put((scalar.times(1), "("));
                self.put_float(half.to_f32());
                self.put(")");
            }
            Scalar::F16 => self.put((D::SYNTAX.halves_from_bits, "(", Hexadecimal(bits), "u).x")),
            // Only GLSL has doubles.
            _ if double.is_normal() || bits == 0 => self.put((zmij::Buffer::new().format_finite(double), "lf")),
            _ => {
                let low = Hexadecimal(bits & 0xffff_ffff);
                let high = Hexadecimal(bits >> 32);
                self.put(("packDouble2x32(uvec2(", low, "u, ", high, "u))"));
            }
        }
    }
}
