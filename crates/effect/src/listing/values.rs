//! Types and constants, spelt as FXC's listings spell them.

use std::fmt::{self, Display, Formatter, Write};

use dxshade_base::variables::{BaseType, TypeClass};
use dxshade_sm1::preshader::Float;

use crate::model::{Instance, Number, Type};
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
            let fields = ty
                .members
                .iter()
                .map(|it| format!("{} {}; ", type_name(&it.ty), declarator(&it.name, &it.ty, &it.semantic)));
            format!("struct {{ {}}}", fields.collect::<String>())
        }
        TypeClass::Vector => format!("{}{}", ty.base, ty.columns),
        TypeClass::RowMajorMatrix | TypeClass::ColumnMajorMatrix => format!("{}{}x{}", ty.base, ty.rows, ty.columns),
        _ => ty.base.to_string(),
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
pub(super) fn write_constant(out: &mut String, info: Info, numbers: &[Number]) -> fmt::Result {
    let base = match info.takes {
        Takes::Bool => "bool",
        Takes::Byte => "byte",
        Takes::Float | Takes::Floats(_) => "float",
        Takes::Registers(base) => base.name(),
        _ => "uint",
    };
    let spell = |&value: &Number| match info.enumerants().iter().find(|row| row.1 == value.bits) {
        Some((name, bits)) if value.base != BaseType::Bool => format!("{name} /* {} */", bits.cast_signed()),
        Some((name, _)) => format!("{name} /* {} */", number(value)),
        None if info.takes == Takes::Byte => format!("{:#04x}", value.bits as u8),
        None => number(value),
    };
    let lanes = if numbers.len() == 1 { String::new() } else { numbers.len().to_string() };
    write!(out, "{base}{lanes}({})", numbers.iter().map(spell).collect::<Vec<_>>().join(", "))
}
