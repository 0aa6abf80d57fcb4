//! The constant buffers and resource bindings of an RDEF chunk.

use dxshade_base::Result;
use dxshade_base::variables::{ConstantBuffer, Slots, Type, TypeClass, Variable};
use dxshade_container::rdef::{Binding, Rdef};

use super::BLANK;
use crate::listing::text::{Hex, Joined, Left, Name, Piece, Put, Right, Spaces, With};
use crate::opcode::V5_1;
use crate::syntax::{self, range_prefix, word_for};

/// Where the comment after a variable starts.
const COMMENT_COLUMN: usize = 40;

/// That of an interface pointer which the shader does not use.
const NO_OFFSET: u32 = u32::MAX;

const HEADS: &str = "\
// Name                                 Type  Format         Dim      HLSL Bind  Count
// ------------------------------ ---------- ------- ----------- -------------- ------
";

const HEADS_WITH_RANGES: &str = "\
// Name                                 Type  Format         Dim      ID      HLSL Bind  Count
// ------------------------------ ---------- ------- ----------- ------- -------------- ------
";

pub(super) fn write(out: &mut String, rdef: &Rdef<'_>) -> Result<()> {
    let buffers = rdef.constant_buffers()?;
    if !buffers.is_empty() {
        out.put(("// ", syntax::BUFFERS, " \n", BLANK));
        buffers.iter().for_each(|buffer| write_buffer(out, buffer));
        out.put(BLANK);
    }
    let bindings = rdef.bindings()?;
    let has_ranges = rdef.header.model >= V5_1;
    if !bindings.is_empty() {
        out.put(("// ", syntax::BINDINGS, '\n', BLANK, if has_ranges { HEADS_WITH_RANGES } else { HEADS }));
        bindings.iter().for_each(|binding| write_binding(out, binding, has_ranges));
        out.put((BLANK, BLANK));
    }
    out.put(BLANK);
    Ok(())
}

fn write_buffer(out: &mut String, buffer: &ConstantBuffer) {
    out.put(("// ", buffer.kind.name(), ' ', Name(&buffer.name), "\n// {\n", BLANK));
    for (index, variable) in buffer.variables.iter().enumerate() {
        out.put((index != 0 && is_struct(&variable.ty)).then_some("//   \n"));
        write_variable(out, variable);
    }
    out.put((BLANK, "// }\n", BLANK));
}

fn write_variable(out: &mut String, variable: &Variable) {
    declarator(out, 0, &variable.name, &variable.ty, variable.offset);
    let size =
        With(|out| if variable.offset == NO_OFFSET { out.put("  N/A") } else { out.put(Right(5, variable.size)) });
    out.put((" Size: ", size, (!variable.used).then_some(" [unused]"), '\n'));
    for (index, row) in variable.default.iter().flat_map(|words| words.chunks(4)).enumerate() {
        let words = Joined("", row.iter().map(|&word| (Hex(word), ' ')));
        out.comment((if index == 0 { "     = " } else { "       " }, words));
    }
    if variable.textures.is_some() || variable.samplers.is_some() {
        let textures = variable.textures.map(|slots| registers(["Texture:   ", "Textures:  "], 't', slots));
        let samplers = variable.samplers.map(|slots| registers(["Sampler: ", "Samplers: "], 's', slots));
        out.put((Spaces(COMMENT_COLUMN), "// ", Joined(", ", [textures, samplers].into_iter().flatten()), '\n'));
    }
}

fn registers([one, several]: [&'static str; 2], prefix: char, slots: Slots) -> impl Piece {
    let last = (slots.count > 1).then(|| ('-', prefix, slots.first.saturating_add(slots.count - 1)));
    (if last.is_some() { several } else { one }, prefix, slots.first, last)
}

/// A variable or member up to its offset, after the members of its type.
fn declarator(out: &mut String, depth: usize, name: &str, ty: &Type, offset: u32) {
    let margin = || ("//   ", Spaces(4 * depth));
    if is_struct(ty) {
        out.put((margin(), "struct", ty.name.as_deref().map(|name| (' ', Name(name))), '\n', margin(), "{\n"));
        for (index, member) in ty.members.iter().enumerate() {
            // FXC puts an empty line before the first member after an opening brace, even that of an empty structure.
            let follows_brace =
                ty.members[..index].last().is_none_or(|last| is_struct(&last.ty) && last.ty.members.is_empty());
            out.put((follows_brace || is_struct(&member.ty)).then(|| (margin(), "    \n")));
            declarator(out, depth + 1, &member.name, &member.ty, offset.wrapping_add(member.offset));
            out.put('\n');
        }
        out.put(BLANK);
    }
    let type_name = With(|out| if is_struct(ty) { out.put('}') } else { type_name(out, ty) });
    let elements = (ty.elements > 1).then_some(('[', ty.elements, ']'));
    out.put(Left(COMMENT_COLUMN, (margin(), type_name, ' ', Name(name), elements, ';')));
    if offset == NO_OFFSET { out.put("// Offset:  N/A") } else { out.put(("// Offset: ", Right(4, offset))) }
}

fn is_struct(ty: &Type) -> bool {
    matches!(ty.class, TypeClass::Struct | TypeClass::InterfaceClass)
}

fn type_name(out: &mut String, ty: &Type) {
    out.put(((ty.class == TypeClass::RowMajorMatrix).then_some("row_major "), ty.base.name()));
    match ty.class {
        TypeClass::Vector => out.put(ty.columns),
        TypeClass::RowMajorMatrix | TypeClass::ColumnMajorMatrix => out.put((ty.rows, 'x', ty.columns)),
        TypeClass::InterfacePointer => out.put(ty.name.as_deref().map(|name| (' ', Name(name)))),
        _ => {}
    }
}

fn write_binding(out: &mut String, binding: &Binding<'_>, has_ranges: bool) {
    out.put(("// ", Left(30, Name(binding.name))));
    if let Some((_, [kind, format, dimension])) = syntax::UNTYPED_BINDINGS.iter().find(|row| row.0 == binding.kind) {
        let kind = (*kind, binding.comparison_sampler.then_some("_c"));
        out.put((Right(11, kind), Right(8, *format), Right(12, *dimension)));
    } else {
        out.put(typed_view(binding));
    }
    let class = binding.kind.class();
    out.put(has_ranges.then_some((' ', Right(7, (range_prefix(class), binding.id)))));
    let space = (binding.space != 0).then_some((",space", binding.space));
    out.put((' ', Right(14, (class.name(), binding.register, space))));
    match binding.count {
        0 => out.put(" unbounded \n"),
        count => out.put((' ', Right(6, count), " \n")),
    }
}

/// The columns "Type", "Format" and "Dim".
fn typed_view(binding: &Binding<'_>) -> impl Piece {
    let kind = word_for(&syntax::TYPED_BINDINGS, binding.kind);
    let format = binding.return_type.map(|ty| {
        let lanes = binding.components / syntax::components_per_lane(ty);
        (ty.name(), (lanes > 1).then_some(lanes))
    });
    let samples = binding.samples_or_stride as i32;
    let samples = (binding.dimension.is_multisampled() && samples != 0).then_some(samples);
    let dimension = (word_for(&syntax::BINDING_DIMENSIONS, binding.dimension).unwrap_or("NA"), samples);
    (Right(11, kind), ' ', Right(7, format), ' ', Right(11, dimension))
}
