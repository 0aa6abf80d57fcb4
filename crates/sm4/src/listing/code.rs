//! Instructions and their operands, a line each.

use dxshade_base::d3d::{Dimension, MinPrecision, ReturnType};
use dxshade_base::{Mask, Result, vkd3d};

use super::ListingOptions;
use super::literal::{DoubleLiteral, Literal};
use super::text::{Hex, Joined, Piece, Put, Right, Spaces, lane_name};
use crate::syntax::{Literals, SYNC_SUFFIXES, range_prefix};
use crate::{Declaration, Encoded, Flags, Instruction, Kind, Opcode, Operand, Program, Role, Selection, SyncFlags};

/// Twice the nesting that Direct3D allows. Deeper code is not indented further, or its listing would be quadratic.
const MAX_INDENT: usize = 128;

pub(super) struct Printer<'a> {
    pub out: &'a mut String,
    pub options: ListingOptions,
    /// Whether resources are the ranges of Shader Model 5.1.
    pub has_ranges: bool,
    dialect: Dialect,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Fxc,
    Vkd3d { indents: bool },
}

/// Appends the profile and the code.
pub(super) fn write(out: &mut String, program: &Program<'_>, options: ListingOptions, dialect: Dialect) -> Result<()> {
    out.put((program.stage.name(), '_', program.model.major, '_', program.model.minor, '\n'));
    let mut printer = Printer { out, options, has_ranges: program.has_ranges(), dialect };
    let mut instruction = Instruction::default();
    let (mut depth, mut number) = (0_usize, 0);
    // FXC counts offsets from the start of the chunk's two words of header.
    let origin = program.instructions().offset() - 8;
    for encoded in program.instructions() {
        let encoded = encoded?;
        let (closes, opens) = match encoded.opcode {
            Opcode::If | Opcode::Loop | Opcode::Switch => (0, 1),
            Opcode::Else => (1, 1),
            Opcode::EndIf | Opcode::EndLoop | Opcode::EndSwitch => (1, 0),
            Opcode::Label if dialect != Dialect::Fxc => (1, 1),
            _ => (0, 0),
        };
        let declaration = encoded.is_declaration().then(|| encoded.declaration(program)).transpose()?;
        if options.numbers || options.offsets {
            let is_numbered = matches!(declaration, None | Some(Declaration::Message(_)));
            printer.margin(is_numbered.then_some(number), encoded.offset - origin);
            number += u32::from(is_numbered);
        }
        depth = depth.saturating_sub(closes);
        match dialect {
            Dialect::Fxc => printer.out.put(Spaces(2 * depth.min(MAX_INDENT))),
            Dialect::Vkd3d { indents } => vkd3d::indent(printer.out, if indents { depth } else { 0 }),
        }
        depth += opens;
        printer.line(&encoded, declaration.as_ref(), &mut instruction)?;
    }
    Ok(())
}

impl Printer<'_> {
    /// The number and the offset before a statement.
    fn margin(&mut self, number: Option<u32>, offset: usize) {
        if self.options.numbers {
            let separator = if number.is_some() && !self.options.offsets { ": " } else { "  " };
            self.out.put((Right(4, number), separator));
        }
        if self.options.offsets {
            self.out.put(format!("0x{offset:08X}: ").as_str());
        }
    }

    fn line(
        &mut self,
        encoded: &Encoded<'_>,
        declaration: Option<&Declaration<'_>>,
        instruction: &mut Instruction,
    ) -> Result<()> {
        if let Some(declaration) = declaration {
            if self.dialect == Dialect::Fxc || !self.vkd3d_declaration(declaration, instruction) {
                self.declaration(declaration, instruction).map_err(|error| encoded.locate(error))?;
            }
        } else {
            encoded.decode(instruction)?;
            if self.dialect == Dialect::Fxc {
                self.mnemonic(instruction);
                self.operands(instruction);
            } else {
                self.vkd3d_instruction(instruction);
            }
        }
        self.out.put('\n');
        Ok(())
    }

    fn mnemonic(&mut self, instruction: &Instruction) {
        let (out, opcode) = (&mut *self.out, instruction.opcode);
        out.put(opcode.name());
        if opcode == Opcode::Sync {
            return sync_suffixes(out, instruction.sync_flags(), self.options.exact);
        }
        let offsets = instruction.offsets();
        let dimension = instruction.dimension();
        let types = instruction.return_types();
        out.put(offsets.map(|_| "_aoffimmi"));
        out.put((dimension.is_some() || types.is_some()).then_some("_indexable"));
        out.put(instruction.saturate().then_some("_sat"));
        precise(out, instruction.precise());
        out.put(offsets.map(texel_offsets));
        if let Some((dimension, stride)) = dimension {
            let stride = (dimension == Dimension::StructuredBuffer).then_some((", stride=", stride));
            out.put(('(', dimension.name(), stride, ')'));
        }
        out.put(types.map(return_types));
        if opcode.is(Flags::TEST) {
            out.put(if instruction.tests_nonzero() { "_nz" } else { "_z" });
        } else if matches!(opcode, Opcode::ResInfo | Opcode::SampleInfo) {
            out.put(instruction.info_type().name());
        }
        out.put(' ');
    }

    fn operands(&mut self, instruction: &Instruction) {
        let style = Literals::of(instruction.opcode);
        for (position, operand) in instruction.operands().iter().enumerate() {
            self.out.put((position != 0).then_some(", "));
            let result = instruction[0].precision();
            let converted = operand.precision() != result && converts(instruction.opcode, position);
            self.operand(operand, instruction, style, converted.then_some(result));
        }
        if instruction.opcode == Opcode::FCall {
            self.out.put(('[', instruction.call_site, ']'));
        }
        if self.options.exact {
            self.out.put(instruction.stray.map(|word| (" [stray(", Hex(word), ")]")));
        }
    }

    /// `converted_to` is the precision at which the instruction reads it, where that is not its own.
    pub(super) fn operand(
        &mut self,
        operand: &Operand,
        instruction: &Instruction,
        style: Literals,
        converted_to: Option<MinPrecision>,
    ) {
        let bar = operand.absolute().then_some('|');
        self.out.put((operand.negate().then_some('-'), bar));
        if operand.kind().is_immediate() {
            self.immediate(operand, style);
        } else {
            self.register(operand, instruction);
        }
        if operand.precision() != MinPrecision::Full || converted_to.is_some() {
            self.out.put((" {", operand.precision().name(), converted_to.map(|to| (" as ", to.name())), '}'));
        }
        self.out.put((operand.non_uniform().then_some(" { nonuniform }"), bar));
    }

    fn immediate(&mut self, operand: &Operand, style: Literals) {
        let words = &operand.values[..operand.immediate_words()];
        let options = self.options;
        if operand.kind() == Kind::Immediate32 {
            let separator = if style == Literals::Guessed { "," } else { ", " };
            self.out.put(("l(", Joined(separator, words.iter().map(|&bits| Literal { bits, style, options })), ')'));
        } else {
            self.out.put(("d(", Joined(", ", doubles(words).map(|bits| DoubleLiteral { bits, options })), ')'));
        }
    }

    fn register(&mut self, operand: &Operand, instruction: &Instruction) {
        let kind = operand.kind();
        self.out.put(kind.class().filter(|_| self.has_ranges).map_or(kind.name(), range_prefix));
        // The first index is part of the name, unless it counts vertices.
        let has_vertices = operand.dimensions() > 1
            && matches!(kind, Kind::Input | Kind::Output | Kind::InputControlPoint | Kind::OutputControlPoint);
        for (dimension, &index) in operand.indices().iter().enumerate() {
            if let Some(nested) = operand.relative(dimension) {
                self.out.put('[');
                self.operand(&instruction[nested], instruction, Literals::Integer, None);
                self.out.put((" + ", index as i32, ']'));
            } else if dimension == 0 && !has_vertices && kind != Kind::This {
                self.out.put(index);
            } else {
                self.out.put(('[', index as i32, ']'));
            }
        }
        match operand.selection() {
            Selection::None | Selection::Scalar => {}
            Selection::Mask(mask) => self.out.put(('.', mask)),
            Selection::Swizzle(swizzle) => self.out.put(('.', swizzle)),
            Selection::Lane(lane) => self.out.put(('.', lane_name(lane))),
        }
    }
}

#[inline]
pub(super) fn precise(out: &mut String, lanes: Mask) {
    match lanes {
        Mask::NONE => {}
        Mask::ALL => out.put(" [precise]"),
        lanes => out.put((" [precise(", lanes, ")]")),
    }
}

pub(super) fn texel_offsets(offsets: [i8; 3]) -> impl Piece {
    ('(', Joined(",", offsets.map(i32::from)), ')')
}

/// The bits of each double in an immediate.
pub(super) fn doubles(words: &[u32]) -> impl Iterator<Item = u64> {
    words.as_chunks().0.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low))
}

pub(super) fn return_types(types: [ReturnType; 4]) -> impl Piece {
    ('(', Joined(",", types.map(ReturnType::name)), ')')
}

fn sync_suffixes(out: &mut String, mut flags: SyncFlags, exact: bool) {
    // FXC takes the bit of `_ugroup` for that of `_sat` too, and leaves `_ugroup` out after `_uglobal`.
    out.put(flags.contains(SyncFlags::UAV_GROUP).then_some("_sat"));
    if flags.contains(SyncFlags::UAV_GLOBAL) && !exact {
        flags.remove(SyncFlags::UAV_GROUP);
    }
    out.extend(SYNC_SUFFIXES.iter().filter(|(flag, _)| flags.contains(*flag)).map(|&(_, suffix)| suffix));
}

/// Whether FXC says of this operand that it is converted to the precision of the first destination.
fn converts(opcode: Opcode, position: usize) -> bool {
    use Opcode::*;
    let row = opcode.row();
    match opcode {
        IShl | IShr | UShr | UBfe | IBfe | Bfi | SwapC | FirstBitShi | DtoF => position == 1,
        Dp2 | Dp3 | Dp4 => true,
        _ => {
            let slot = row.operands[position];
            row.destinations != 0 && slot.role == Role::Source && slot.ty == row.operands[0].ty
        }
    }
}
