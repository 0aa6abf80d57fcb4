//! LLVM's instructions on variables. An address prints nothing: it stands in the load or store that uses it.

use super::operands::Literals;
use super::{Meaning, Printer, Storage};
use crate::bitcode::{Instruction, Kind, Modify, Type, ValueId};

impl Printer<'_> {
    pub(super) fn allocate(&mut self) {
        let Instruction { result, ty, flags: alignment, .. } = self.instruction;
        let held = if let Type::Pointer { to, .. } = self.module.types[ty] { to } else { ty };
        let (meaning, declaration) = self.temporary(held, alignment);
        self.meanings[result] = meaning;
        self.line(&declaration, &[]);
    }

    /// The variable and the last index of a `getelementptr`.
    pub(super) fn address_of(&self, instruction: &Instruction) -> Meaning {
        let words = self.module.words(instruction.operands);
        match (words.first().map(|&base| &self.meanings[ValueId(base)]), words) {
            (Some(&Meaning::Address { storage, number, .. }), &[_, _, .., index]) => {
                Meaning::Address { storage, number, index: Some(self.resolve(ValueId(index))) }
            }
            (base, _) => base.cloned().unwrap_or(Meaning::Unnamed),
        }
    }

    pub(super) fn meaning_of_address(&self, pointer: Option<ValueId>) -> Meaning {
        match pointer.map(|pointer| (pointer, self.module[pointer].kind)) {
            Some((_, Kind::Expression(index))) => {
                // A cast may hold an address, which holds no further expression.
                let outer = &self.module.expressions[index as usize];
                match self.module.words(outer.operands).first().map(|&inner| self.module[ValueId(inner)].kind) {
                    Some(Kind::Expression(inner)) => self.address_of(&self.module.expressions[inner as usize]),
                    _ => self.address_of(outer),
                }
            }
            Some((pointer, _)) => self.meanings[pointer].clone(),
            None => Meaning::Unnamed,
        }
    }

    /// The kind and the name of the variable that an operand points into, and the element.
    fn address(&mut self, position: usize) -> (Storage, String, Option<ValueId>) {
        let Meaning::Address { storage, number, index } = self.meaning_of_address(self.operand(position)) else {
            return (Storage::Temporary, self.source(position), None);
        };
        let name = match storage {
            Storage::Constant => format!("icb[{number}]"),
            Storage::Temporary => format!("x{number}"),
            Storage::SharedScalar | Storage::SharedArray => format!("g{number}"),
        };
        (storage, name, index)
    }

    fn element(&mut self, index: Option<ValueId>) -> String {
        index.map_or("l(0)".into(), |index| self.value(index))
    }

    pub(super) fn load(&mut self) {
        let (storage, name, index) = self.address(0);
        let precision = self.precision(self.instruction.ty);
        match storage {
            Storage::SharedArray => {
                let element = self.element(index);
                self.define("ld_structured", &[element, "l(0)".into(), name + precision]);
            }
            Storage::SharedScalar => self.define("ld_raw", &["l(0)".into(), name + "[0]"]),
            _ => {
                let source = name + &self.index(index) + precision;
                self.define("mov", &[source]);
            }
        }
    }

    pub(super) fn store(&mut self) {
        let (storage, name, index) = self.address(1);
        self.literals = if storage == Storage::Temporary { Literals::Moved } else { Literals::Bits };
        let value = self.source(0);
        let precision = self.operand(0).map_or("", |value| self.precision(self.module[value].ty));
        match storage {
            Storage::SharedArray => {
                let element = self.element(index);
                self.line("store_structured", &[name + precision, element, "l(0)".into(), value]);
            }
            Storage::SharedScalar => self.line("store_raw", &[name, "l(0)".into(), value]),
            _ => {
                let destination = name + &self.index(index) + precision;
                self.line("mov", &[destination, value]);
            }
        }
    }

    pub(super) fn modify(&mut self, modify: Modify) {
        let operation = match modify {
            Modify::Exchange => "exch",
            Modify::Add => "iadd",
            Modify::Max => "imax",
            Modify::Min => "imin",
            other => other.name(),
        };
        let (storage, name, index) = self.address(0);
        let place = match (storage, index.map(|index| self.module.number(index))) {
            (Storage::SharedArray, Some(Some(element))) => format!("l({element}, 0, 0, 0)"),
            (Storage::SharedArray, _) => {
                let element = self.element(index);
                self.line("mov", &["r0.x".into(), element]);
                self.line("mov", &["r0.y".into(), "l(0)".into()]);
                "r0.xyzw".into()
            }
            _ => "l(0)".into(),
        };
        let value = self.source(1);
        self.define(&format!("imm_atomic_{operation}"), &[name, place, value]);
    }

    pub(super) fn compare_exchange(&mut self) {
        let (_, name, index) = self.address(0);
        let mut operands = vec![name + &self.index(index), "l(0)".into()];
        operands.extend(self.sources(1..3));
        self.define_lanes("imm_atomic_cmp_exch", ".x", &operands);
    }
}
