//! Where vkd3d's dialect departs from FXC's. The printer asks here first, and otherwise writes what FXC does.

use dxshade_base::d3d::{MinPrecision, Primitive, ReturnType};
use dxshade_base::vkd3d::Scientific;
use dxshade_base::{Mask, Swizzle};

use super::code::{Printer, doubles, precise, texel_offsets};
use super::declaration::{bounds, is_typed, space, stride, view_suffixes};
use super::text::{Hex, Joined, Piece, Put, With};
use crate::syntax::{self, SYNC_SUFFIXES, word_for};
use crate::{
    Declaration, Flags, InfoType, Instruction, Interface, Kind, Opcode, Operand, Range, Role, SamplerMode, Selection,
    SystemName, Type, Varying, View, words,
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
            let operand =
                if has_lanes || operand.kind().is_immediate() { *operand } else { operand.select(Selection::None) };
            self.vkd3d_operand(&operand, instruction, literal_type(instruction.opcode, position));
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
        precise(out, instruction.precise());
        if let Some((dimension, stride)) = instruction.dimension() {
            out.put(('(', dimension.name(), (stride != 0).then_some((", stride=", stride)), ')'));
        }
        out.put(instruction.offsets().filter(|&offsets| offsets != [0; 3]).map(texel_offsets));
        out.put(instruction.return_types().filter(|&types| types != [ReturnType::Float; 4]).map(return_types));
        out.put(instruction.saturate().then_some("_sat"));
    }

    fn vkd3d_operand(&mut self, operand: &Operand, instruction: &Instruction, ty: Type) {
        let bar = operand.absolute().then_some('|');
        self.out.put((operand.negate().then_some('-'), bar));
        let values = &operand.values[..if operand.kind().is_immediate() { operand.immediate_words() } else { 0 }];
        match operand.kind() {
            Kind::Immediate32 => self.out.put(("l(", Joined(", ", values.iter().map(|&bits| literal(bits, ty))), ')')),
            Kind::Immediate64 => {
                let doubles = doubles(values).map(|bits| (Scientific::Double(f64::from_bits(bits)), 'l'));
                self.out.put(("d(", Joined(", ", doubles), ')'));
            }
            _ => self.vkd3d_register(operand, instruction),
        }
        self.out.put(bar);
        self.out.put((operand.precision() != MinPrecision::Full).then(|| (" {", operand.precision().name(), '}')));
        self.out.put(operand.non_uniform().then_some(" {nonuniform}"));
    }

    fn vkd3d_register(&mut self, operand: &Operand, instruction: &Instruction) {
        let kind = operand.kind();
        self.out.put(word_for(&REGISTERS, kind).unwrap_or(kind.name()));
        let has_vertices = operand.dimensions() > 1
            && matches!(kind, Kind::Input | Kind::InputControlPoint | Kind::OutputControlPoint);
        for (dimension, &index) in operand.indices().iter().enumerate() {
            if let Some(nested) = operand.relative(dimension) {
                self.out.put('[');
                self.vkd3d_operand(&instruction[nested], instruction, Type::Uint);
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
        let has_ranges = self.has_ranges;
        let register = |prefix, range: Range| (prefix, range.id, has_ranges.then(|| bounds(range)));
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
                out.put((word_for(&syntax::INDEXING, dynamically_indexed), space(range, has_ranges)));
            }
            D::Sampler { range, mode } => {
                let mode = (mode == SamplerMode::Comparison).then_some(", comparisonMode");
                out.put((name, register(" s", range), mode, space(range, has_ranges)));
            }
            D::View(view @ View { range, .. }) => {
                // vkd3d reads only four bits of the count of samples.
                out.put((name, view_suffixes(&View { samples: view.samples % 16, ..view })));
                out.put(is_typed(&view).then(|| (' ', return_types(view.return_types))));
                out.put(register(if view.uav { " u" } else { " t" }, range));
                out.put((has_ranges && !is_typed(&view)).then_some(".xyzw"));
                out.put((stride(&view), space(range, has_ranges)));
            }
            D::Input(varying) | D::Output(varying) => self.vkd3d_varying(name, &varying, scratch),
            D::IndexRange { first, count } => {
                out.put((name, ' '));
                self.vkd3d_operand(&first, scratch, Type::Uint);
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
            D::Interface(Interface { register, length, call_sites, .. }) => {
                out.put((name, " fp", register, '[', length, "][", call_sites, "] = {...}"))
            }
            D::Message(_) | D::Data { .. } => out.put("nop"),
            _ => return false,
        }
        true
    }

    fn vkd3d_varying(&mut self, name: &str, varying: &Varying, scratch: &Instruction) {
        let interpolation = varying.interpolation.filter(|_| !varying.generated);
        self.out.put((name, interpolation.map(|interpolation| (' ', interpolation.name())), ' '));
        self.vkd3d_operand(&varying.operand, scratch, Type::Uint);
        self.out.put(varying.name.map(|name| (", ", word_for(&SYSTEM_NAMES, name).unwrap_or(name.name()))));
    }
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
