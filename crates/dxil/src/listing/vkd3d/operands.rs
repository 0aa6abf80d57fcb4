//! The operands of the current instruction as text: registers, literals and vectors.
//!
//! Naming a value may number its register, and a vector prints the lines that build it, so the order of calls shows.

use dxshade_base::vkd3d::Scientific;

use super::{Meaning, Printer};
use crate::bitcode::{Kind, Type, TypeId, ValueId};

/// How the current instruction prints its literals.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Literals {
    /// By their type, with integers unsigned.
    Typed,
    Signed,
    /// A float only if it is a normal one.
    Moved,
    Bits,
}

impl Printer<'_> {
    pub(super) fn new_register(&mut self) -> u32 {
        self.counts.registers += 1;
        self.counts.registers
    }

    /// The operand of the current instruction at this position. A call's first is the function.
    pub(super) fn operand(&self, position: usize) -> Option<ValueId> {
        let value = self.module.words(self.instruction.operands).get(position).copied();
        value.filter(|&value| (value as usize) < self.meanings.len()).map(|value| self.resolve(ValueId(value)))
    }

    pub(super) fn resolve(&self, value: ValueId) -> ValueId {
        if let Meaning::Alias(other) = self.meanings[value] { other } else { value }
    }

    pub(super) fn number(&self, position: usize) -> Option<u64> {
        self.module.number(self.operand(position)?)
    }

    pub(super) fn is_undefined(&self, position: usize) -> bool {
        self.operand(position).is_none_or(|value| matches!(self.module[value].kind, Kind::Undefined))
    }

    pub(super) fn source(&mut self, position: usize) -> String {
        self.operand(position).map_or("undef".into(), |value| self.value(value))
    }

    pub(super) fn sources(&mut self, positions: impl IntoIterator<Item = usize>) -> Vec<String> {
        positions.into_iter().map(|position| self.source(position)).collect()
    }

    pub(super) fn value(&mut self, value: ValueId) -> String {
        self.lanes_of(self.resolve(value), "")
    }

    pub(super) fn lanes_of(&mut self, value: ValueId, lanes: &str) -> String {
        let text = match (self.module[value].kind, self.literal(value)) {
            (Kind::Undefined, _) => "undef".into(),
            (_, Some((letter, literal))) => format!("{letter}({literal})"),
            _ => {
                let number =
                    if let Meaning::Register(number) = self.meanings[value] { number } else { self.new_register() };
                self.meanings[value] = Meaning::Register(number);
                format!("sr{number}{lanes}")
            }
        };
        text + self.precision(self.module[value].ty)
    }

    /// The letter before the brackets, and what stands in them.
    fn literal(&self, value: ValueId) -> Option<(char, String)> {
        let bits = self.module.number(value)?;
        Some(match *self.module.type_of(value) {
            Type::Int(1) => ('l', (bits != 0).to_string()),
            Type::Float(16) => ('l', self.single(half::f16::from_bits(bits as u16).into())),
            Type::Float(32) => ('l', self.single(f32::from_bits(bits as u32))),
            Type::Float(_) => ('d', format!("{}l", Scientific::Double(f64::from_bits(bits)))),
            Type::Int(64) => ('d', bits.to_string()),
            Type::Int(16) if self.literals != Literals::Signed => ('l', (bits as i16 as u32).to_string()),
            _ if self.literals == Literals::Signed => ('l', (bits as i32).to_string()),
            _ => ('l', bits.to_string()),
        })
    }

    fn single(&self, value: f32) -> String {
        match self.literals {
            Literals::Bits => value.to_bits().to_string(),
            Literals::Moved if value.to_bits() == 0 => "0".into(),
            Literals::Moved if !value.is_normal() => format!("{:#010x}", value.to_bits()),
            _ => Scientific::Single(value).to_string(),
        }
    }

    /// The type of the first lane, member or element.
    pub(super) fn scalar(&self, ty: TypeId) -> Type {
        self.module.types[self.module.part(ty, Some(0)).unwrap_or(ty)]
    }

    pub(super) fn precision(&self, ty: TypeId) -> &'static str {
        match self.scalar(ty) {
            Type::Float(16) => " {min16f}",
            Type::Int(16) => " {min16u}",
            _ => "",
        }
    }

    /// `[3]`, or `[sr1 + 0]`.
    pub(super) fn index(&mut self, index: Option<ValueId>) -> String {
        match index.map(|index| (index, self.module.number(index))) {
            Some((_, Some(number))) => format!("[{number}]"),
            Some((index, None)) => format!("[{} + 0]", self.value(index)),
            None => "[0]".into(),
        }
    }

    /// Puts scalars together, unless there is just one or they are all literals.
    fn vector(&mut self, parts: &[Option<ValueId>]) -> String {
        let literals: Option<Vec<_>> = parts.iter().map(|&part| Some(self.literal(part?)?.1)).collect();
        match (parts, literals) {
            ([only], _) => only.map_or("undef".into(), |only| self.value(only)),
            (&[Some(first), ..], Some(mut literals)) => {
                let is_float = matches!(self.module.type_of(first), Type::Float(_));
                literals.resize(4, if is_float { self.single(0.0) } else { "0".into() });
                format!("l({})", literals.join(", "))
            }
            _ => self.vector_in_register(parts),
        }
    }

    fn vector_in_register(&mut self, parts: &[Option<ValueId>]) -> String {
        let register = self.counts.vectors;
        self.counts.vectors += 1;
        let literals = std::mem::replace(&mut self.literals, Literals::Moved);
        for (&part, number) in parts.iter().zip(0..) {
            let source = part.map_or("undef".into(), |part| self.value(part));
            let is_wide = part.is_some_and(|part| is_wide(*self.module.type_of(part)));
            let lanes = if is_wide { [".xy", ".zw"][number as usize % 2] } else { lane(number) };
            self.line("mov", &[format!("r{register}{lanes}"), source]);
        }
        self.literals = literals;
        format!("r{register}.xyzw")
    }

    pub(super) fn vector_of(&mut self, positions: impl IntoIterator<Item = usize>) -> String {
        self.vector(&positions.into_iter().map(|position| self.operand(position)).collect::<Vec<_>>())
    }

    /// The vector of the operands from `first` on, up to the first that is undefined.
    pub(super) fn leading(&mut self, first: usize, most: usize) -> String {
        let count = (first..first + most).take_while(|&position| !self.is_undefined(position)).count();
        self.vector_of(first..first + count.max(1))
    }
}

pub(super) fn is_wide(ty: Type) -> bool {
    matches!(ty, Type::Int(64) | Type::Float(64))
}

/// `.x` to `.w`.
pub(super) fn lane(number: u64) -> &'static str {
    [".x", ".y", ".z", ".w"][number as usize % 4]
}
