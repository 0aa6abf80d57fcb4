//! Declarations and custom data, a line each.

use dxshade_base::Result;
use dxshade_base::d3d::{Dimension, RegisterClass};

use super::code::{Printer, return_types};
use super::literal::Literal;
use super::text::{Hex, Joined, Name, Piece, Put, Spaces};
use crate::decode::Tokens;
use crate::syntax::{self, Literals, range_prefix, word_for};
use crate::{Declaration, Instruction, Message, Opcode, Operand, Range, Token, Varying, View, words};

/// The class of custom data that is text.
const COMMENT_CLASS: u32 = 0;

impl Printer<'_> {
    /// `scratch` holds the operands of a message.
    pub(super) fn declaration(&mut self, declaration: &Declaration<'_>, scratch: &mut Instruction) -> Result<()> {
        use Declaration as D;
        let (opcode, has_ranges) = (declaration.opcode(), self.has_ranges);
        let out = &mut *self.out;
        out.put((opcode != Opcode::CustomData).then_some(opcode.name()));
        match *declaration {
            D::GlobalFlags(flags) => {
                let mut names = syntax::GLOBAL_FLAGS.iter().filter(|row| flags.contains(row.0)).peekable();
                out.put((if names.peek().is_some() { " " } else { "none" }, Joined(" | ", names.map(|row| row.1))));
            }
            D::Temps(count)
            | D::MaxOutputVertices(count)
            | D::GsInstances(count)
            | D::InputControlPoints(count)
            | D::OutputControlPoints(count)
            | D::ForkInstances(count)
            | D::JoinInstances(count) => out.put((' ', count)),
            D::IndexableTemp { register, length, lanes } => out.put((" x", register, '[', length, "], ", lanes)),
            D::ImmediateConstants(tokens) => self.immediate_constants(tokens),
            D::ConstantBuffer { range, rows, dynamically_indexed } => {
                out.put((" CB", range.id, has_ranges.then(|| bounds(range)), '[', rows, "], "));
                out.put((word_for(&syntax::INDEXING, dynamically_indexed), space(range, has_ranges)));
            }
            D::Sampler { range, mode } => {
                out.put((' ', register(RegisterClass::Sampler, range, has_ranges)));
                out.put((", ", mode.name(), space(range, has_ranges)));
            }
            D::View(view) => write_view(out, &view, has_ranges),
            D::SharedRaw { register, bytes } => out.put((" g", register, ", ", bytes)),
            D::SharedStructured { register, stride, count } => out.put((" g", register, ", ", stride, ", ", count)),
            D::Input(varying) | D::Output(varying) => self.varying(&varying, scratch),
            D::IndexRange { first, count } => {
                self.declared(&first, scratch);
                self.out.put((' ', count));
            }
            D::Stream(stream) => out.put((" m", stream)),
            D::InputPrimitive(primitive) => match word_for(&syntax::PRIMITIVES, primitive) {
                Some(name) => out.put((' ', name, ' ')),
                None => out.put((" patch", primitive.vertices(), ' ')),
            },
            D::OutputTopology(topology) => out.put((' ', topology.name(), ' ')),
            D::TessDomain(domain) => out.put((' ', domain.name())),
            D::TessPartitioning(partitioning) => out.put((' ', partitioning.name())),
            D::TessPrimitive(primitive) => out.put((' ', primitive.name())),
            D::MaxTessFactor(factor) => {
                let factor = Literal { bits: factor.to_bits(), style: Literals::Float, options: self.options };
                out.put((" l(", factor, ')'));
            }
            D::ThreadGroup(size) => out.put((' ', Joined(", ", size))),
            D::FunctionBody(body) => out.put((" fb", body)),
            D::FunctionTable { table, bodies } => out.put((" ft", table, list("fb", bodies))),
            D::Interface(interface) => {
                out.put((interface.dynamically_indexed.then_some("_dynamicindexed"), " fp", interface.register));
                out.put(('[', interface.length, "][", interface.call_sites, ']', list("ft", interface.tables)));
            }
            D::Message(message) => self.message(&message, scratch)?,
            D::Data { class, tokens } if self.options.exact => {
                out.put((opcode.name(), ' ', class, " = {", Joined(", ", words(tokens).map(Hex)), '}'));
            }
            D::Data { class: COMMENT_CLASS, tokens } => {
                let text = tokens.as_flattened().split(|&byte| byte == 0).next().unwrap_or_default();
                out.put(("// COMMENT: ", Name(&String::from_utf8_lossy(text))));
            }
            D::Data { .. } => out.put(syntax::UNDECIPHERABLE),
        }
        Ok(())
    }

    fn declared(&mut self, operand: &Operand, scratch: &Instruction) {
        self.out.put(' ');
        self.operand(operand, scratch, Literals::Integer, None);
    }

    fn varying(&mut self, varying: &Varying, scratch: &Instruction) {
        self.out.put(varying.interpolation.map(|interpolation| (' ', interpolation.name())));
        self.declared(&varying.operand, scratch);
        self.out.put(varying.name.map(|name| (", ", name.name())));
    }

    fn immediate_constants(&mut self, tokens: &[Token]) {
        let literal = |bits| Literal { bits, style: Literals::Guessed, options: self.options };
        self.out.put((syntax::IMMEDIATE_CONSTANTS, " { "));
        for (index, row) in tokens.chunks(4).enumerate() {
            self.out.put((index != 0).then_some((",\n", Spaces(syntax::IMMEDIATE_CONSTANTS.len() + " { ".len()))));
            self.out.put(("{ ", Joined(", ", words(row).map(literal)), '}'));
        }
        self.out.put(" }");
    }

    fn message(&mut self, message: &Message<'_>, scratch: &mut Instruction) -> Result<()> {
        let text = String::from_utf8_lossy(message.text);
        let lines = text.split('\n').map(|line| Joined("\t", line.split('\t').map(Name)));
        self.out.put((word_for(&syntax::MESSAGES, message.error), " \"", Joined("\n", lines), '"'));
        let mut operands = Tokens(message.operands);
        for _ in 0..message.operand_count {
            scratch.reset(Opcode::CustomData);
            operands.operand(scratch, 0)?;
            self.out.put(", ");
            self.operand(&scratch.operands[0], scratch, Literals::Guessed, None);
        }
        Ok(())
    }
}

fn write_view(out: &mut String, view: &View, has_ranges: bool) {
    let class = if view.uav { RegisterClass::Uav } else { RegisterClass::Srv };
    out.put(view_suffixes(view));
    out.put(is_typed(view).then(|| (' ', return_types(view.return_types))));
    out.put((' ', register(class, view.range, has_ranges), stride(view), space(view.range, has_ranges)));
}

pub(super) fn is_typed(view: &View) -> bool {
    !matches!(view.dimension, Dimension::RawBuffer | Dimension::StructuredBuffer)
}

/// Such as `_texture2dms(4)` or `_buffer_glc`.
pub(super) fn view_suffixes(view: &View) -> impl Piece {
    let dimension = is_typed(view).then_some(('_', view.dimension.name()));
    let samples = (view.dimension.is_multisampled() && !view.uav).then_some(('(', view.samples, ')'));
    let flags = syntax::UAV_SUFFIXES.iter().filter(|row| view.flags.contains(row.0)).map(|row| row.1);
    (dimension, samples, Joined("", flags))
}

pub(super) fn stride(view: &View) -> impl Piece {
    (view.dimension == Dimension::StructuredBuffer).then_some((", ", view.stride))
}

fn register(class: RegisterClass, range: Range, has_ranges: bool) -> impl Piece {
    (if has_ranges { range_prefix(class) } else { class.name() }, range.id, has_ranges.then(|| bounds(range)))
}

pub(super) fn bounds(range: Range) -> impl Piece {
    let bounded = range.last != Range::UNBOUNDED;
    ('[', range.first, ':', bounded.then_some(range.last), (!bounded).then_some('*'), ']')
}

pub(super) fn space(range: Range, has_ranges: bool) -> impl Piece {
    has_ranges.then_some((", space=", range.space))
}

fn list(prefix: &'static str, numbers: &[Token]) -> impl Piece {
    (" = {", Joined(", ", words(numbers).map(move |number| (prefix, number))), '}')
}
