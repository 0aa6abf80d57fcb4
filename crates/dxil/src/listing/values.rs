//! Types, names and constants.

use std::fmt::{self, Write};

use dxshade_base::limits;

use super::{Name, Printer};
use crate::bitcode::{Kind, Span, Type, TypeId, ValueId};

impl Printer<'_> {
    pub(super) fn quoted(&mut self, text: &[u8]) -> fmt::Result {
        self.put("\"")?;
        text.iter().try_for_each(|&byte| match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => self.out.write_char(byte.into()),
            _ => write!(self.out, "\\{byte:02X}"),
        })?;
        self.put("\"")
    }

    pub(super) fn name(&mut self, sigil: &str, name: Name) -> fmt::Result {
        self.put(sigil)?;
        let text = match name {
            Name::Number(number) => return write!(self.out, "{number}"),
            Name::Given(text) => self.module.text(text),
        };
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-._".contains(byte);
        match str::from_utf8(text) {
            Ok(plain) if text.iter().all(is_plain) && text.first().is_some_and(|first| !first.is_ascii_digit()) => {
                self.put(plain)
            }
            _ => self.quoted(text),
        }
    }

    /// The members of a structure, or of a constant one, in their braces.
    pub(super) fn members(
        &mut self,
        members: Span,
        is_packed: bool,
        each: fn(&mut Self, u32) -> fmt::Result,
    ) -> fmt::Result {
        let [open, close] = if is_packed { ["<{", "}>"] } else { ["{", "}"] };
        let gap = if members.range().is_empty() { "" } else { " " };
        write!(self.out, "{open}{gap}")?;
        self.list(self.module.words(members).iter().copied(), each)?;
        write!(self.out, "{gap}{close}")
    }

    pub(super) fn ty(&mut self, id: TypeId) -> fmt::Result {
        match self.module.types[id] {
            Type::Void => self.put("void"),
            Type::Label => self.put("label"),
            Type::Metadata => self.put("metadata"),
            Type::Int(width) => write!(self.out, "i{width}"),
            Type::Float(16) => self.put("half"),
            Type::Float(32) => self.put("float"),
            Type::Float(_) => self.put("double"),
            Type::Pointer { to, space: 0 } => {
                self.ty(to)?;
                self.put("*")
            }
            Type::Pointer { to, space } => {
                self.ty(to)?;
                write!(self.out, " addrspace({space})*")
            }
            ty @ (Type::Array { of, length } | Type::Vector { of, length }) => {
                let [open, close] = brackets(ty);
                write!(self.out, "{open}{length} x ")?;
                self.ty(of)?;
                self.put(close)
            }
            Type::Structure { name: Some(name), .. } if name.range().is_empty() => self.name("%", Name::Number(id.0)),
            Type::Structure { name: Some(name), .. } => self.name("%", Name::Given(name)),
            Type::Structure { members, is_packed, .. } => {
                self.members(members, is_packed, |printer, member| printer.ty(TypeId(member)))
            }
            Type::Function { result, parameters } => {
                self.ty(result)?;
                self.put(" (")?;
                self.list(self.module.words(parameters), |printer, &parameter| printer.ty(TypeId(parameter)))?;
                self.put(")")
            }
        }
    }

    pub(super) fn typed_value(&mut self, value: u32) -> fmt::Result {
        self.ty(self.module[ValueId(value)].ty)?;
        self.put(" ")?;
        self.value(ValueId(value))
    }

    pub(super) fn value(&mut self, id: ValueId) -> fmt::Result {
        let (module, ty) = (self.module, *self.module.type_of(id));
        self.depth += 1;
        match (module[id].kind, ty) {
            _ if self.depth > limits::TYPE_NESTING => return Err(fmt::Error),
            (Kind::Global(_) | Kind::Function(_), _) => self.name("@", self.names[id])?,
            (Kind::Computed | Kind::Argument, _) => self.name("%", self.names[id])?,
            (Kind::Undefined, _) => self.put("undef")?,
            (Kind::Null, Type::Pointer { .. }) => self.put("null")?,
            (Kind::Null, Type::Int(_) | Type::Float(_)) => self.number(ty, 0)?,
            (Kind::Null, _) => self.put("zeroinitializer")?,
            (Kind::Number(bits), _) => self.number(ty, bits)?,
            (Kind::Expression(index), _) => self.constant_expression(&module.expressions[index as usize])?,
            (Kind::Aggregate(parts), Type::Structure { is_packed, .. }) => {
                self.members(parts, is_packed, Self::typed_value)?
            }
            (Kind::Aggregate(parts), _) => {
                self.elements(ty, module.words(parts), |printer, &part| printer.typed_value(part))?
            }
            (Kind::Data(numbers), _) => {
                let element = module.part(module[id].ty, None).unwrap_or(module[id].ty);
                self.elements(ty, module.numbers(numbers), |printer, &bits| {
                    printer.ty(element)?;
                    printer.put(" ")?;
                    printer.number(module.types[element], bits)
                })?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn elements<T>(&mut self, ty: Type, items: &[T], each: impl FnMut(&mut Self, &T) -> fmt::Result) -> fmt::Result {
        let [open, close] = brackets(ty);
        self.put(open)?;
        self.list(items, each)?;
        self.put(close)
    }

    fn number(&mut self, ty: Type, bits: u64) -> fmt::Result {
        let float = match ty {
            Type::Int(1) => return write!(self.out, "{}", bits & 1 != 0),
            Type::Int(width) => {
                let sign_extended = (bits << (64 - width)).cast_signed() >> (64 - width);
                return write!(self.out, "{sign_extended}");
            }
            Type::Float(16) => return write!(self.out, "0xH{:04X}", bits as u16),
            Type::Float(32) => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        };
        // In decimal if seven digits give the number back, and else as the bits of a double.
        let decimal = format!("{float:.6e}");
        match decimal.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
            Some((digits, exponent)) if decimal.parse() == Ok(float) => write!(self.out, "{digits}e{exponent:+03}"),
            _ => write!(self.out, "0x{:X}", float.to_bits()),
        }
    }
}

fn brackets(ty: Type) -> [&'static str; 2] {
    if matches!(ty, Type::Vector { .. }) { ["<", ">"] } else { ["[", "]"] }
}
