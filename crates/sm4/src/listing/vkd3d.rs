//! Where vkd3d's dialect departs from FXC's. The printer asks here first, and otherwise writes what FXC does.

use dxshade_base::d3d::{Dimension, MinPrecision, Primitive, ReturnType};
use dxshade_base::vkd3d::Scientific;
use dxshade_base::{Mask, Swizzle};

use super::code::Printer;
use super::declaration::{bounds, space};
use super::text::{Hex, Joined, Piece, Put, With};
use crate::syntax::{self, SYNC_SUFFIXES, word_for};
use crate::{
    Declaration, Flags, InfoType, Instruction, Kind, Opcode, Operand, Range, Role, SamplerMode, Selection, SystemName,
    Type, Varying, View, words,
};

const OPCODES: [(Opcode, &str); 11] = [
    (Opcode::BreakC, "breakp"),
    (Opcode::RetC, "retp"),
    (Opcode::DerivRtx, "dsx"),
    (Opcode::DerivRty, "dsy"),
    (Opcode::LdMs, "ld2dms"),
    (Opcode::LdMsS, "ld2dms_s"),
    (Opcode::SampleInfo, "sample_info"),
    (Opcode::SamplePos, "sample_pos"),
    (Opcode::DclIndexRange, "dcl_index_range"),
    (Opcode::DclGsInstances, "dcl_gs_instances"),
    (Opcode::DclConstantBuffer, "dcl_constantBuffer"),
];

/// vkd3d has no name for the last two, and takes them for temporaries.
const REGISTERS: [(Kind, &str); 6] = [
    (Kind::PrimitiveId, "primID"),
    (Kind::ForkInstanceId, "vForkInstanceId"),
    (Kind::JoinInstanceId, "vJoinInstanceId"),
    (Kind::DomainPoint, "vDomainLocation"),
    (Kind::This, "r"),
    (Kind::InnerCoverage, "r"),
];

const SYSTEM_NAMES: [(SystemName, &str); 2] =
    [(SystemName::RenderTargetArrayIndex, "render_target_array_index"), (SystemName::SampleIndex, "sample_index")];

const PRIMITIVES: [(Primitive, &str); 5] = [
    (Primitive::Point, "pointlist"),
    (Primitive::Line, "linelist"),
    (Primitive::Triangle, "trianglelist"),
    (Primitive::LineAdjacency, "linelist_adj"),
    (Primitive::TriangleAdjacency, "trianglelist_adj"),
];

/// Bits that are only moved print in decimal up to this.
const LARGEST_DECIMAL: u32 = 10_000;

fn name(opcode: Opcode) -> &'static str {
    word_for(&OPCODES, opcode).unwrap_or(opcode.name())
}

impl Printer<'_> {
    pub(super) fn vkd3d_instruction(&mut self, instruction: &Instruction) {
        self.vkd3d_mnemonic(instruction);
        for (position, operand) in instruction.operands().iter().enumerate() {
            self.out.put(if position == 0 { " " } else { ", " });
            let slot = instruction.opcode.row().operands[position];
            // Only a gather reads a sampler's swizzle.
            let has_lanes = slot.role != Role::Sampler || matches!(operand.selection(), Selection::Lane(_));
            self.vkd3d_operand(operand, instruction, literal_type(instruction.opcode, position), has_lanes);
        }
        self.out.put((instruction.opcode == Opcode::FCall).then_some(('[', instruction.call_site, ']')));
    }

    fn vkd3d_mnemonic(&mut self, instruction: &Instruction) {
        let (out, opcode) = (&mut *self.out, instruction.opcode);
        out.put(name(opcode));
        if opcode == Opcode::Sync {
            let flags = instruction.sync_flags();
            return out.extend(SYNC_SUFFIXES.iter().filter(|row| flags.contains(row.0)).map(|row| row.1));
        }
        out.put(opcode.is(Flags::TEST).then(|| if instruction.tests_nonzero() { "_nz" } else { "_z" }));
        out.put(match instruction.info_type() {
            InfoType::RcpFloat => "_rcpFloat",
            other => other.name(),
        });
        out.put(instruction.dimension().map(|_| "_indexable"));
        match instruction.precise() {
            Mask::NONE => {}
            Mask::ALL => out.put(" [precise]"),
            lanes => out.put((" [precise(", lanes, ")]")),
        }
        if let Some((dimension, stride)) = instruction.dimension() {
            out.put(('(', dimension.name(), (stride != 0).then_some((", stride=", stride)), ')'));
        }
        let offsets = instruction.offsets().filter(|&offsets| offsets != [0; 3]);
        out.put(offsets.map(|offsets| ('(', Joined(",", offsets.map(i32::from)), ')')));
        out.put(instruction.return_types().filter(|&types| types != [ReturnType::Float; 4]).map(return_types));
        out.put(instruction.saturate().then_some("_sat"));
    }

    fn vkd3d_operand(&mut self, operand: &Operand, instruction: &Instruction, ty: Type, has_lanes: bool) {
        let bar = operand.absolute().then_some('|');
        self.out.put((operand.negate().then_some('-'), bar));
        let values = &operand.values[..if operand.kind().is_immediate() { operand.immediate_words() } else { 0 }];
        match operand.kind() {
            Kind::Immediate32 => self.out.put(("l(", Joined(", ", values.iter().map(|&bits| literal(bits, ty))), ')')),
            Kind::Immediate64 => {
                let doubles = values.as_chunks().0.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low));
                let doubles = doubles.map(|bits| (Scientific::Double(f64::from_bits(bits)), 'l'));
                self.out.put(("d(", Joined(", ", doubles), ')'));
            }
            _ => self.vkd3d_register(operand, instruction, has_lanes),
        }
        self.out.put(bar);
        self.out.put((operand.precision() != MinPrecision::Full).then(|| (" {", operand.precision().name(), '}')));
        self.out.put(operand.non_uniform().then_some(" {nonuniform}"));
    }

    fn vkd3d_register(&mut self, operand: &Operand, instruction: &Instruction, has_lanes: bool) {
        let kind = operand.kind();
        self.out.put(word_for(&REGISTERS, kind).unwrap_or(kind.name()));
        let has_vertices = operand.dimensions() > 1
            && matches!(kind, Kind::Input | Kind::InputControlPoint | Kind::OutputControlPoint);
        for (dimension, &index) in operand.indices().iter().enumerate() {
            if let Some(nested) = operand.relative(dimension) {
                self.out.put('[');
                self.vkd3d_operand(&instruction[nested], instruction, Type::Uint, true);
                self.out.put((" + ", index, ']'));
            } else if dimension == 0 && !has_vertices && kind != Kind::ImmediateConstantBuffer {
                self.out.put(index);
            } else {
                self.out.put(('[', index, ']'));
            }
        }
        let swizzle = operand.swizzle();
        match operand.selection() {
            Selection::None | Selection::Scalar | Selection::Mask(Mask::NONE) => {}
            _ if !has_lanes => {}
            Selection::Mask(mask) => self.out.put(('.', mask)),
            _ if swizzle == Swizzle::splat(swizzle.lane(0)) => self.out.put(('.', Mask::lane(swizzle.lane(0)))),
            _ => self.out.put(('.', swizzle)),
        }
    }

    /// Gives whether it has written the declaration.
    pub(super) fn vkd3d_declaration(&mut self, declaration: &Declaration<'_>, scratch: &Instruction) -> bool {
        use Declaration as D;
        let out = &mut *self.out;
        let name = name(declaration.opcode());
        let ranges = self.ranges;
        let register = |prefix, range: Range| (prefix, range.id, ranges.then(|| bounds(range)));
        match *declaration {
            D::GlobalFlags(flags) => {
                let names = flags.iter().filter_map(|flag| word_for(&syntax::GLOBAL_FLAGS, flag));
                out.put((name, ' ', Joined(" | ", names)));
            }
            D::ImmediateConstants(tokens) => {
                out.put((syntax::IMMEDIATE_CONSTANTS, " {\n"));
                tokens.chunks(4).for_each(|row| out.put(("    {", Joined(", ", words(row).map(Hex)), "},\n")));
                out.put('}');
            }
            D::ConstantBuffer { range, rows, dynamically_indexed } => {
                out.put((name, register(" cb", range), '[', rows, "], "));
                out.put((word_for(&syntax::INDEXING, dynamically_indexed), space(range, ranges)));
            }
            D::Sampler { range, mode } => {
                let mode = (mode == SamplerMode::Comparison).then_some(", comparisonMode");
                out.put((name, register(" s", range), mode, space(range, ranges)));
            }
            D::View(view @ View { range, .. }) => {
                out.put((name, view_suffixes(&view), register(if view.uav { " u" } else { " t" }, range)));
                let is_typed = !matches!(view.dimension, Dimension::RawBuffer | Dimension::StructuredBuffer);
                out.put((ranges && !is_typed).then_some(".xyzw"));
                out.put((
                    (view.dimension == Dimension::StructuredBuffer).then_some((", ", view.stride)),
                    space(range, ranges),
                ));
            }
            D::Input(varying) | D::Output(varying) => self.vkd3d_varying(name, &varying, scratch),
            D::IndexRange { first, count } => {
                out.put((name, ' '));
                self.vkd3d_operand(&first, scratch, Type::Uint, true);
                self.out.put((' ', count));
            }
            D::InputPrimitive(primitive) => match word_for(&PRIMITIVES, primitive) {
                Some(primitive) => out.put((name, ' ', primitive)),
                None => out.put((name, " patch", primitive.vertices())),
            },
            D::OutputTopology(topology) => out.put((name, ' ', topology.name())),
            D::GsInstances(count) => out.put((name, ' ', count)),
            D::MaxTessFactor(factor) => out.put((name, ' ', Scientific::Single(factor))),
            D::FunctionTable { table, .. } => out.put((name, " ft", table, " = {...}")),
            D::Interface(it) => out.put((name, " fp", it.register, '[', it.length, "][", it.call_sites, "] = {...}")),
            D::Message(_) | D::Data { .. } => out.put("nop"),
            _ => return false,
        }
        true
    }

    fn vkd3d_varying(&mut self, name: &str, varying: &Varying, scratch: &Instruction) {
        let interpolation = varying.interpolation.filter(|_| !varying.generated);
        self.out.put((name, interpolation.map(|interpolation| (' ', interpolation.name())), ' '));
        self.vkd3d_operand(&varying.operand, scratch, Type::Uint, true);
        self.out.put(varying.name.map(|name| (", ", word_for(&SYSTEM_NAMES, name).unwrap_or(name.name()))));
    }
}

fn view_suffixes(view: &View) -> impl Piece {
    let is_typed = !matches!(view.dimension, Dimension::RawBuffer | Dimension::StructuredBuffer);
    let samples = (view.dimension.is_multisampled() && !view.uav).then_some(('(', view.samples % 16, ')'));
    let flags = syntax::UAV_SUFFIXES.iter().filter(|row| view.flags.contains(row.0)).map(|row| row.1);
    let types = is_typed.then(|| (' ', return_types(view.return_types)));
    (is_typed.then_some(('_', view.dimension.name())), samples, Joined("", flags), types)
}

fn return_types(types: [ReturnType; 4]) -> impl Piece {
    ('(', Joined(",", types.map(|ty| if ty == ReturnType::Sint { "int" } else { ty.name() })), ')')
}

/// The type in which an immediate is printed. `Bits` is one that is guessed from its value.
fn literal_type(opcode: Opcode, position: usize) -> Type {
    use Opcode::*;
    match (opcode.without_status(), opcode.row().operands[position].ty) {
        (Mov | MovC | SwapC, Type::Bits) => Type::Bits,
        (Case, _) => Type::Uint,
        (LdMs | IShl | IShr | StoreStructured, Type::Uint) => Type::Int,
        (_, ty @ (Type::Float | Type::Int)) => ty,
        _ => Type::Uint,
    }
}

fn literal(bits: u32, ty: Type) -> impl Piece {
    let value = f32::from_bits(bits);
    With(move |out: &mut String| match ty {
        Type::Int => out.put(bits as i32),
        Type::Float => out.put(Scientific::Single(value)),
        Type::Bits if value.is_normal() => out.put(Scientific::Single(value)),
        Type::Bits if bits > LARGEST_DECIMAL => out.put(Hex(bits)),
        _ => out.put(bits),
    })
}
