//! The walk over the code, and the verbs that write statements.

use dxshade_base::{Error, IndexVec, Result};
use dxshade_ir::{Effect, ElementId, Inst, Module, Op, Type, Value, VariableId};

use crate::buffer::Buffer;
use crate::dialect::Dialect;
use crate::expression::Sign;
use crate::expression::{Expr, Piece, Traits, TypeName, WithSign};
use crate::uses::Uses;
use crate::varyings::{Located, Place};
use crate::{Job, constants, errors, flow, resources};

/// An expression that grows longer gets a variable. That keeps lines readable, and bounds how often a byte is copied.
const LONGEST_EXPRESSION: usize = 80;
/// Deeper regions are indented no further, or the text would grow with the square of the depth.
const DEEPEST_INDENT: usize = 16;
const MAX_SCRATCH_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(crate) struct Buffers {
    scratch: Buffer,
    sections: Sections,
    exprs: IndexVec<Value, Expr>,
    uses: Uses,
    state: State,
}

impl Buffers {
    pub(crate) fn descriptor_name(&self, descriptor: usize) -> String {
        String::from_utf8_lossy(&self.scratch.as_bytes()[self.state.resources.names[descriptor].range()]).into()
    }
}

/// The parts of the output that grow side by side.
#[derive(Default)]
pub(crate) struct Sections {
    pub(crate) varyings: Buffer,
    /// Resources, tables and other declarations outside the function.
    pub(crate) globals: Buffer,
    /// Our own functions, for operations that the language lacks.
    pub(crate) helpers: Buffer,
    /// The start of the function.
    pub(crate) locals: Buffer,
    pub(crate) body: Buffer,
}

/// The open regions, and what has been declared so far.
#[derive(Default)]
pub(crate) struct State {
    pub(crate) flow: flow::State,
    pub(crate) resources: resources::State,
    pub(crate) constants: constants::State,
    pub(crate) variables: IndexVec<VariableId, Expr>,
    pub(crate) elements: IndexVec<ElementId, Option<Place>>,
    /// The elements that are not built in, sorted by where they are.
    pub(crate) located: Vec<Located>,
    pub(crate) parameters: Vec<Expr>,
    pub(crate) helpers: Vec<(Op, Type)>,
    /// Each read that asked for feedback, with the test of whether it was resident.
    pub(crate) feedback: Vec<(Value, Expr)>,
}

pub(crate) struct Printer<'a, D> {
    pub(crate) job: Job<'a>,
    pub(crate) module: &'a Module,
    pub(crate) dialect: D,
    pub(crate) scratch: Buffer,
    /// The expression that is being written.
    pub(crate) open: Expr,
    pub(crate) sections: &'a mut Sections,
    /// The text of each value so far. Constants have none, as their sign depends on the user.
    pub(crate) exprs: IndexVec<Value, Expr>,
    pub(crate) uses: &'a mut Uses,
    pub(crate) state: &'a mut State,
    /// The instruction that is being written. Control flow moves it past those that it has dealt with.
    pub(crate) current: Value,
    pub(crate) depth: usize,
    /// Whether this version of the language has the qualifier.
    pub(crate) has_precise: bool,
    variable_count: u32,
    /// The first thing that could not be written.
    pub(crate) refusal: Option<Error>,
}

pub(crate) fn print<D: Dialect>(job: Job<'_>, dialect: D, buffers: &mut Buffers) -> Result<Vec<u8>> {
    let module = job.module;
    let Buffers { scratch, sections, exprs, uses, state } = buffers;
    let Sections { varyings, globals, helpers, locals, body } = sections;
    [&mut *scratch, varyings, globals, helpers, locals, body].into_iter().for_each(|buffer| buffer.truncate(0));
    exprs.reset(module.code().len(), Expr::NONE);
    uses.count(module);
    state.reset(&job);
    let mut printer = Printer {
        job,
        module,
        dialect,
        scratch: std::mem::take(scratch),
        open: Expr::NONE,
        sections,
        exprs: std::mem::take(exprs),
        uses,
        state,
        current: Value::NONE,
        depth: 0,
        has_precise: false,
        variable_count: 0,
        refusal: None,
    };
    D::start(&mut printer);
    printer.declare_varyings();
    printer.write_code();
    let text = D::finish(&mut printer);
    (*scratch, *exprs) = (printer.scratch, printer.exprs);
    printer.refusal.map_or(Ok(text), Err)
}

impl State {
    fn reset(&mut self, job: &Job<'_>) {
        self.flow.reset();
        self.resources.reset(job.layout);
        self.constants.reset(job.layout);
        self.variables.reset(job.module.variables.len(), Expr::NONE);
        self.elements.reset(job.module.interface.elements.len(), None);
        self.parameters.clear();
        self.parameters.resize(job.module.interface.parameters.len(), Expr::NONE);
        self.helpers.clear();
        self.feedback.clear();
    }
}

impl<D: Dialect> Printer<'_, D> {
    #[inline(never)]
    fn write_code(&mut self) {
        let code = self.module.code();
        self.current = Value(code.iter().position(|inst| inst.op == Op::Function).unwrap_or(code.len()) as u32);
        while let Some(inst) = code.get(self.current.0 as usize) {
            let value = self.current;
            let expr = match inst.op {
                Op::Compose => self.compose(inst),
                Op::LoadConstant => self.load_constant(inst),
                Op::Handle | Op::SharedHandle | Op::Phi => Expr::NONE,
                _ => self.operation(inst).unwrap_or_else(|| self.other(value, inst)),
            };
            if !expr.is_none() {
                self.define(value, inst, expr);
            }
            if self.scratch.len() > MAX_SCRATCH_BYTES {
                return self.refuse(errors::too_long(MAX_SCRATCH_BYTES));
            }
            self.current.0 += 1;
        }
        self.current = Value::NONE;
    }

    /// An instruction that needs more than its operands.
    #[inline(never)]
    fn other(&mut self, value: Value, inst: &Inst) -> Expr {
        let mut expr = match inst.op {
            op if op.is_marker() || op.is_exit() => {
                self.structure(value, inst);
                Expr::NONE
            }
            Op::Bitcast if let Some(row) = self.bitcast_split_row(inst) => row,
            Op::Bitcast => {
                let operand = self.expr(inst.operand(0));
                D::bitcast(self, operand, inst.ty)
            }
            Op::Load => self.load_variable(inst),
            Op::Store => self.store_variable(inst),
            Op::Resident => self.resident(inst.operand(0)),
            _ => D::instruction(self, value, inst),
        };
        match inst.op.info().effect {
            Effect::Reads | Effect::Convergent if expr.traits.contains(Traits::COMPUTED) => {
                expr.traits |= Traits::VOLATILE;
            }
            Effect::Writes if expr.traits.contains(Traits::COMPUTED) && self.uses.values[value].count == 0 => {
                self.line((expr, ";"));
                return Expr::NONE;
            }
            // The result of an atomic must be taken where it stands, so it gets a variable.
            Effect::Writes => self.uses.values[value].barred = Traits::all(),
            _ => {}
        }
        expr
    }

    /// Keeps the text of a value for its users, or gives it a variable.
    #[inline(always)]
    pub(crate) fn define(&mut self, value: Value, inst: &Inst, expr: Expr) {
        let (expr, uses) = (expr.of(inst.ty), self.uses.values[value]);
        let is_name = !expr.traits.contains(Traits::COMPUTED);
        let can_be_inlined =
            || uses.count <= 1 && !expr.traits.intersects(uses.barred) && expr.range().len() <= LONGEST_EXPRESSION;
        self.exprs[value] = if is_name || can_be_inlined() { expr } else { self.variable(expr) };
    }

    /// A name that nothing else has: only ours begin with `_`.
    #[inline(always)]
    pub(crate) fn new_name(&mut self, ty: Type) -> Expr {
        self.variable_count += 1;
        self.text(("_", self.variable_count)).of(ty)
    }

    /// Declares a variable that holds an expression.
    #[inline(never)]
    pub(crate) fn variable(&mut self, expr: Expr) -> Expr {
        let name = self.new_name(expr.ty).with_sign(expr.sign());
        self.indent();
        let Self { scratch, sections: Sections { body, .. }, .. } = self;
        if expr.traits.contains(Traits::PRECISE) {
            body.push(b"precise ");
        }
        let ty = &D::SYNTAX.types[expr.sign() as usize][expr.ty.index()];
        body.push_part(&ty.bytes, ty.length.into());
        body.push(b" ");
        body.push_from(scratch, name.range());
        body.push(b" = ");
        body.push_from(scratch, expr.range());
        body.push(b";\n");
        name
    }

    /// Declares a variable with no value yet.
    pub(crate) fn unset_variable(&mut self, ty: Type, sign: Sign) -> Expr {
        let name = self.new_name(ty).with_sign(sign);
        self.line((TypeName(ty, sign), " ", name, ";"));
        name
    }

    /// The text of a value that is about to be written more than once: a variable, unless it is a name already.
    pub(crate) fn reusable(&mut self, value: Value) -> Expr {
        if self.exprs[value].traits.contains(Traits::COMPUTED) {
            self.exprs[value] = self.variable(self.exprs[value]);
        }
        self.expr(value)
    }

    /// Likewise of any expression.
    pub(crate) fn make_reusable(&mut self, expr: Expr) -> Expr {
        if expr.traits.contains(Traits::COMPUTED) { self.variable(expr) } else { expr }
    }

    #[inline(always)]
    fn indent(&mut self) {
        self.sections.body.push_part(&[b' '; 4 * DEEPEST_INDENT], 4 * self.depth.min(DEEPEST_INDENT));
    }

    /// A line of the function. It gives no text, like an instruction with no result.
    #[inline(always)]
    pub(crate) fn line(&mut self, piece: impl Piece) -> Expr {
        let line = self.text((piece, "\n"));
        self.indent();
        self.move_to(|sections| &mut sections.body, line);
        Expr::NONE
    }

    /// A statement that runs if a condition holds.
    pub(crate) fn line_if(&mut self, condition: Value, statement: &str) -> Expr {
        let always_holds = self.module.as_u32(condition).is_some_and(|bits| bits != 0);
        self.line(((!always_holds).then_some(("if (", condition, ") ")), statement))
    }

    pub(crate) fn assign(&mut self, target: Expr, source: Expr) -> Expr {
        self.line((target, " = ", WithSign(source, target.sign()), ";"))
    }

    /// Writes to a section.
    #[inline(always)]
    pub(crate) fn declare(&mut self, section: fn(&mut Sections) -> &mut Buffer, piece: impl Piece) {
        let text = self.text(piece);
        self.move_to(section, text);
    }

    /// Takes the latest text out of the scratch buffer.
    #[inline]
    pub(crate) fn move_to(&mut self, section: fn(&mut Sections) -> &mut Buffer, text: Expr) {
        section(self.sections).push_from(&self.scratch, text.range());
        self.scratch.truncate(text.range().start);
    }

    /// The parts one after another, with an empty line after each that is not empty, and then the function.
    pub(crate) fn assemble(&self, start: Expr, structures: Expr, signature: Expr) -> Vec<u8> {
        let Sections { varyings, globals, helpers, locals, body } = &*self.sections;
        let [start, structures, signature] =
            [start, structures, signature].map(|it| &self.scratch.as_bytes()[it.range()]);
        let parts = [start, varyings.as_bytes(), globals.as_bytes(), structures, helpers.as_bytes()];
        let function = [signature, b"\n{\n", locals.as_bytes(), body.as_bytes(), b"}\n"];
        let mut text = Vec::with_capacity(parts.iter().chain(&function).map(|part| part.len() + 1).sum());
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            text.extend_from_slice(part.trim_ascii_end());
            text.extend_from_slice(b"\n\n");
        }
        function.into_iter().for_each(|part| text.extend_from_slice(part));
        text
    }
}
