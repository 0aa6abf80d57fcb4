//! Operations that need nothing but their operands, and the table of those that both languages write alike.
//!
//! A [`Form`] is text with holes:
//!
//! | Hole | Is filled with |
//! |---|---|
//! | `{0}` | The first operand, unsigned if it is an integer |
//! | `{s0}` | The same, signed |
//! | `{0+}` | The same, in parentheses unless it binds as tightly as `+`. Also `.`, `-` (unary), `*` and `&` |
//! | `{T}`, `{sT}` | The type of the result |
//! | `{B}`, `{U}` | As many booleans, or unsigned words |
//!
//! A `{` that ends its line is no hole, but begins the body of a helper function.

use dxshade_ir::{AtomicOp, Flags, Inst, Op, Reduction, Scalar, Type, Value};

use crate::dialect::Dialect;
use crate::expression::Sign::{self, Signed, Unsigned};
use crate::expression::{Expr, Level, Operand, Traits, TypeName};
use crate::printer::Printer;

#[derive(Clone, Copy)]
pub(crate) struct Form {
    text: &'static str,
    level: Level,
    sign: Sign,
    /// The function of ours that it calls, which is declared once for each type.
    helper: Option<&'static str>,
}

pub(crate) const fn operator(level: Level, text: &'static str) -> Form {
    Form { text, level, sign: Unsigned, helper: None }
}

pub(crate) const fn call(text: &'static str) -> Form {
    operator(Level::Postfix, text)
}

impl Form {
    /// Its result is a signed integer.
    pub(crate) const fn signed(self) -> Self {
        Self { sign: Signed, ..self }
    }

    pub(crate) const fn with_helper(self, helper: &'static str) -> Self {
        Self { helper: Some(helper), ..self }
    }
}

#[inline(always)]
fn common_form(op: Op, on_booleans: bool) -> Option<Form> {
    use Level::*;
    Some(match op {
        Op::Select => operator(Choice, "{0&} ? {1&} : {2&}"),
        Op::FToS => call("{sT}({0})").signed(),
        Op::SResize => call("{sT}({s0})").signed(),
        Op::SToF => call("{T}({s0})"),
        Op::FToU | Op::UToF | Op::FResize | Op::UResize => call("{T}({0})"),
        Op::FAdd | Op::IAdd => operator(Sum, "{0+} + {1*}"),
        Op::FSub | Op::ISub => operator(Sum, "{0+} - {1*}"),
        Op::FMul | Op::IMul => operator(Product, "{0*} * {1-}"),
        Op::FDiv | Op::UDiv => operator(Product, "{0*} / {1-}"),
        Op::URem => operator(Product, "{0*} % {1-}"),
        Op::FMad => operator(Sum, "{0*} * {1-} + {2*}"),
        Op::FNeg | Op::INeg => operator(Unary, "-{0.}"),
        Op::FAbs => call("abs({0})"),
        Op::Sqrt => call("sqrt({0})"),
        Op::Exp2 => call("exp2({0})"),
        Op::Log2 => call("log2({0})"),
        Op::Sin => call("sin({0})"),
        Op::Cos => call("cos({0})"),
        Op::Tan => call("tan({0})"),
        Op::Asin => call("asin({0})"),
        Op::Acos => call("acos({0})"),
        Op::Atan => call("atan({0})"),
        Op::Sinh => call("sinh({0})"),
        Op::Cosh => call("cosh({0})"),
        Op::Tanh => call("tanh({0})"),
        Op::Fract => call("fract({0})"),
        Op::Floor => call("floor({0})"),
        Op::Ceil => call("ceil({0})"),
        Op::Trunc => call("trunc({0})"),
        Op::Dot => call("dot({0}, {1})"),
        Op::SMin => call("min({s0}, {s1})").signed(),
        Op::SMax => call("max({s0}, {s1})").signed(),
        Op::UMin => call("min({0}, {1})"),
        Op::UMax => call("max({0}, {1})"),
        Op::And if on_booleans => operator(Bitwise, "{0-} && {1-}"),
        Op::Or if on_booleans => operator(Bitwise, "{0-} || {1-}"),
        Op::Xor if on_booleans => operator(Comparison, "{0-} != {1-}"),
        Op::Not if on_booleans => operator(Unary, "!{0.}"),
        Op::And => operator(Bitwise, "{0-} & {1-}"),
        Op::Or => operator(Bitwise, "{0-} | {1-}"),
        Op::Xor => operator(Bitwise, "{0-} ^ {1-}"),
        Op::Not => operator(Unary, "~{0.}"),
        Op::Shl => operator(Bitwise, "{0-} << {1-}"),
        Op::SShr => operator(Bitwise, "{s0-} >> {s1-}").signed(),
        Op::UShr => operator(Bitwise, "{0-} >> {1-}"),
        Op::FEq | Op::IEq => operator(Comparison, "{0+} == {1+}"),
        Op::FNe | Op::INe => operator(Comparison, "{0+} != {1+}"),
        Op::FLt | Op::ULt => operator(Comparison, "{0+} < {1+}"),
        Op::FGe | Op::UGe => operator(Comparison, "{0+} >= {1+}"),
        Op::SLt => operator(Comparison, "{s0+} < {s1+}"),
        Op::SGe => operator(Comparison, "{s0+} >= {s1+}"),
        Op::Any => call("any({0})"),
        _ => return None,
    })
}

/// An ordering with its operands in each other's place, for when the first is a constant. That reads better, and
/// NVIDIA's OpenGL driver 580 runs no iteration of `for (uint i = 0xffffffffu; 1 >= int(i); i += 2u)`.
#[inline(always)]
fn mirrored_form(op: Op) -> Option<Form> {
    let text = match op {
        Op::FLt | Op::ULt => "{1+} > {0+}",
        Op::FGe | Op::UGe => "{1+} <= {0+}",
        Op::SLt => "{s1+} > {s0+}",
        Op::SGe => "{s1+} <= {s0+}",
        _ => return None,
    };
    Some(operator(Level::Comparison, text))
}

/// The sign that the operand of a `wave_reduce` or a `wave_prefix` must have.
pub(crate) fn reduction_sign(inst: &Inst) -> Sign {
    let is_extreme = matches!(Reduction::ALL[usize::from(inst.aux)], Reduction::Min | Reduction::Max);
    Sign::signed_if(inst.ty.scalar.is_int() && is_extreme)
}

/// The sign that the memory of an atomic must have, if that matters.
pub(crate) fn atomic_sign(op: AtomicOp) -> Option<Sign> {
    match op {
        AtomicOp::SMin | AtomicOp::SMax => Some(Signed),
        AtomicOp::UMin | AtomicOp::UMax => Some(Unsigned),
        _ => None,
    }
}

fn can_contract(op: Op) -> bool {
    matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FMad | Op::Dot)
}

/// The comparison that holds exactly when this one does not. With a NaN, `<` and `>=` both fail.
fn opposite(op: Op) -> Option<Op> {
    const PAIRS: [[Op; 2]; 4] = [[Op::IEq, Op::INe], [Op::FEq, Op::FNe], [Op::SLt, Op::SGe], [Op::ULt, Op::UGe]];
    PAIRS.into_iter().find_map(|[a, b]| (op == a).then_some(b).or((op == b).then_some(a)))
}

impl<D: Dialect> Printer<'_, D> {
    /// `None` if the instruction is of another kind.
    #[inline]
    pub(crate) fn operation(&mut self, inst: &Inst) -> Option<Expr> {
        let form = D::form(self, inst)
            .or_else(|| mirrored_form(inst.op).filter(|_| self.module[inst.operand(0)].is_constant()))
            .or_else(|| common_form(inst.op, inst.ty.scalar == Scalar::Bool))?;
        Some(self.apply(form, inst))
    }

    pub(crate) fn apply(&mut self, form: Form, inst: &Inst) -> Expr {
        if let Some(helper) = form.helper {
            self.declare_helper(helper, inst);
        }
        self.begin();
        self.fill(form.text, inst);
        let mut expr = self.end().at(form.level).with_sign(form.sign);
        expr.traits |= Traits::COMPUTED;
        if inst.flags.contains(Flags::PRECISE) && self.has_precise && can_contract(inst.op) {
            expr.traits |= Traits::PRECISE;
        }
        // C++ has computed it as an `int`.
        if D::SYNTAX.is_cpp && inst.ty == Scalar::I16.times(1) && form.level != Level::Postfix {
            return self.text((TypeName(inst.ty, form.sign), "(", expr, ")")).with_sign(form.sign);
        }
        expr
    }

    fn fill(&mut self, text: &str, inst: &Inst) {
        let mut rest = text.as_bytes();
        while let [first, tail @ ..] = rest {
            rest = tail;
            if *first != b'{' || tail[0] == b'\n' {
                self.scratch.push(&[*first]);
                continue;
            }
            let is_signed = rest[0] == b's';
            rest = &rest[usize::from(is_signed)..];
            let (sign, hole, level) = (Sign::signed_if(is_signed), rest[0], rest[1]);
            rest = &rest[if level == b'}' { 2 } else { 3 }..];
            let level = match level {
                b'.' => Level::Postfix,
                b'-' => Level::Unary,
                b'*' => Level::Product,
                b'+' => Level::Sum,
                b'&' => Level::Bitwise,
                _ => Level::Choice,
            };
            match hole {
                b'T' => self.put(TypeName(inst.ty, sign)),
                b'B' => self.put(inst.ty.of(Scalar::Bool)),
                b'U' => self.put(inst.ty.of(Scalar::I32)),
                digit => self.put(Operand(inst.operand(usize::from(digit & 3)), sign, level)),
            }
        }
    }

    #[cold]
    fn declare_helper(&mut self, helper: &str, inst: &Inst) {
        if !self.state.helpers.contains(&(inst.op, inst.ty)) {
            self.state.helpers.push((inst.op, inst.ty));
            self.begin();
            self.put(D::SYNTAX.helper);
            self.fill(helper, inst);
            self.put("\n\n");
            let text = self.end();
            self.move_to(|sections| &mut sections.helpers, text);
        }
    }

    /// The opposite of a condition.
    pub(crate) fn negated(&mut self, condition: Value) -> Expr {
        let mut inst = self.module[condition];
        let is_nested = self.exprs[condition].traits.contains(Traits::COMPUTED);
        match opposite(inst.op) {
            _ if inst.op == Op::Not && is_nested => return self.expr(inst.operand(0)),
            Some(op) if is_nested => inst.op = op,
            _ => inst = Inst::new(Op::Not, Type::BOOL, [condition]),
        }
        self.operation(&inst).unwrap_or_default()
    }
}
