//! Types and constants, spelt as FXC's listings spell them.

use std::fmt::{self, Display, Formatter, Write};

use dxshade_base::variables::{BaseType, TypeClass};
use dxshade_sm1::preshader::Float;

use crate::model::{Instance, Member, Number, Shader, Type};
use crate::states::{Info, Takes};

/// An integer larger than this is listed in hexadecimal.
const LARGEST_DECIMAL: u32 = 10_000;

/// Text from the input, kept from commanding a terminal.
pub(crate) struct Text<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.replace(|letter: char| letter.is_control() && !letter.is_whitespace(), "\u{fffd}"))
    }
}

pub(super) fn type_name(ty: &Type) -> String {
    match ty.class {
        _ if !ty.name.is_empty() => Text(&ty.name).to_string(),
        TypeClass::Struct => {
            let field = |Member { name, semantic, ty, .. }: &Member| {
                format!("{} {}; ", type_name(ty), declarator(name, ty, semantic))
            };
            format!("struct {{ {}}}", ty.members.iter().map(field).collect::<String>())
        }
        _ => format!("{}{}", ty.base, shape(ty)),
    }
}

/// What follows `float` in the name of a vector or a matrix.
pub(crate) fn shape(ty: &Type) -> String {
    match ty.class {
        TypeClass::Vector => ty.columns.to_string(),
        TypeClass::RowMajorMatrix | TypeClass::ColumnMajorMatrix => format!("{}x{}", ty.rows, ty.columns),
        _ => String::new(),
    }
}

/// `name[2] : SEMANTIC`
pub(super) fn declarator(name: &str, ty: &Type, semantic: &str) -> String {
    let elements = if ty.count() == 1 { String::new() } else { format!("[{}]", ty.elements) };
    format!("{}{elements}{}{}", Text(name), if semantic.is_empty() { "" } else { " : " }, Text(semantic))
}

pub(super) fn instance(Instance { name, element }: &Instance) -> String {
    format!("{}{}", Text(name), element.map(|element| format!("[{element}]")).unwrap_or_default())
}

/// The parts of a structure have no one type, and are listed as bits.
pub(super) fn number(Number { base, bits }: Number) -> String {
    match base {
        BaseType::Float => Float(f32::from_bits(bits).into()).to_string(),
        BaseType::Bool => (bits != 0).to_string(),
        BaseType::Int if bits.cast_signed().unsigned_abs() <= LARGEST_DECIMAL => bits.cast_signed().to_string(),
        BaseType::Uint if bits <= LARGEST_DECIMAL => bits.to_string(),
        _ => format!("{bits:#010x}"),
    }
}

/// ` = 1`, or ` = { 1, 2 }`.
pub(super) fn write_initializer(out: &mut String, values: impl ExactSizeIterator<Item = String>) -> fmt::Result {
    let (open, close) = if values.len() == 1 { ("", "") } else { ("{ ", " }") };
    write!(out, " = {open}{}{close}", values.collect::<Vec<_>>().join(", "))
}

/// `uint(WRAP /* 1 */)`
pub(super) fn constant(info: Info, numbers: &[Number]) -> String {
    constructor(info, numbers, |value| match info.enumerant(value.bits) {
        Some(name) if value.base == BaseType::Bool => format!("{name} /* {} */", number(value)),
        Some(name) => format!("{name} /* {} */", value.bits.cast_signed()),
        None if info.takes == Takes::Byte => format!("{:#04x}", value.bits as u8),
        None => number(value),
    })
}

/// `float2(…, …)`, of the type that the state takes.
pub(crate) fn constructor(info: Info, numbers: &[Number], spell: impl Fn(Number) -> String) -> String {
    let lanes = if numbers.len() == 1 { String::new() } else { numbers.len().to_string() };
    let arguments: Vec<_> = numbers.iter().copied().map(spell).collect();
    format!("{}{lanes}({})", info.takes.scalar_name(), arguments.join(", "))
}

/// The comments after a shader: its stream output, and its class instances.
pub(super) fn shader_notes(shader: &Shader) -> Vec<String> {
    let mut notes = Vec::new();
    match &shader.stream_output[..] {
        [] => {}
        [only] => notes.push(format!("Stream out decl: \"{}\"", Text(only))),
        streams => {
            let declared = streams.iter().enumerate().filter(|(_, text)| !text.is_empty());
            notes.extend(declared.map(|(stream, text)| format!("Stream {stream} out decl: \"{}\"", Text(text))));
            notes.push(format!("Stream {} to rasterizer", shader.rasterized_stream));
        }
    }
    let bindings = shader.interfaces.iter().map(instance).enumerate();
    notes.extend(bindings.map(|(position, name)| format!("Interface parameter {position} bound to: {name}")));
    notes
}
