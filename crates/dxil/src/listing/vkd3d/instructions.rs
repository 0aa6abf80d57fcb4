//! LLVM's own instructions.

use dxshade_base::Order;

use super::{Literals, Meaning, Printer, Storage, is_wide, lane};
use crate::bitcode::{Binary, Cast, Instruction, Kind, Modify, Operation, Predicate, Type, ValueId};

/// The fast-math flag that allows everything. Arithmetic without it is precise.
const UNSAFE_ALGEBRA: u8 = 1;

impl Printer<'_> {
    pub(super) fn translate(&mut self) {
        let Instruction { operation, result, ty, flags, .. } = self.instruction;
        let module = self.module;
        let label = |block: u32| format!("l{}", u64::from(block) + 1);
        let words = module.words(self.instruction.operands);
        match operation {
            Operation::Binary(binary) => self.binary(binary),
            Operation::Cast(cast) => self.cast(cast),
            Operation::Compare(predicate) => self.compare(predicate),
            Operation::Select => {
                self.literals = Literals::Moved;
                self.plain("movc", 0..3);
            }
            Operation::Address => self.meanings[result] = self.address_of(&self.instruction),
            Operation::Extract => {
                let member = words.get(1).copied().unwrap_or(0);
                let lanes = if is_wide(module.types[ty]) {
                    [".xyxy", ".zwzw"][member as usize % 2]
                } else {
                    lane(member.into())
                };
                let source = self.operand(0).map(|whole| self.lanes_of(whole, lanes));
                self.define("mov", "", source.as_slice());
            }
            Operation::Phi => {
                let mut edges: Vec<_> = module
                    .pairs(&self.instruction)
                    .iter()
                    .map(|&[block, value]| (block, self.value(ValueId(value))))
                    .collect();
                edges.order_by_key(|&(block, _)| block);
                edges.dedup();
                self.define(
                    "phi",
                    "",
                    &edges.into_iter().flat_map(|(block, value)| [value, label(block)]).collect::<Vec<_>>(),
                );
            }
            Operation::Allocate => {
                let held = if let Type::Pointer { to, .. } = module.types[ty] { to } else { ty };
                let declaration;
                (self.meanings[result], declaration) = self.temporary(held, flags);
                self.line(&declaration, &[]);
            }
            Operation::Load => self.load(),
            Operation::Store => self.store(),
            Operation::Modify(modify) => self.modify(modify),
            Operation::CompareExchange => {
                let (_, name, index) = self.address(0);
                let place = [name + &self.index(index), "l(0)".into()];
                let operands = [&place[..], &self.sources(1..3)].concat();
                self.define("imm_atomic_cmp_exch", ".x", &operands);
            }
            Operation::Call => self.call(),
            Operation::Jump => self.line("branch", &[label(words[0])]),
            Operation::Branch => {
                let condition = self.source(0);
                self.line("branch", &[condition, label(words[1]), label(words[2])]);
            }
            Operation::Switch => {
                let mut operands = Vec::new();
                for &[block, value] in module.pairs(&self.instruction) {
                    operands.extend([self.value(ValueId(value)), label(block)]);
                    // The selector and the default are followed by a merge block, of which there is none.
                    operands.extend((operands.len() == 2).then(|| "l0".into()));
                }
                self.line("switch", &operands);
            }
            Operation::Return => self.line("ret", &[]),
            other => self.plain(other.name(), 0..words.len().min(2)),
        }
    }

    /// An instruction whose sources are these operands.
    pub(super) fn plain(&mut self, mnemonic: &str, positions: impl IntoIterator<Item = usize>) {
        let sources = self.sources(positions);
        if self.instruction.has_result() { self.define(mnemonic, "", &sources) } else { self.line(mnemonic, &sources) }
    }

    pub(super) fn type_at(&self, position: usize) -> Type {
        self.operand(position).map_or(Type::Void, |value| *self.module.type_of(value))
    }

    fn binary(&mut self, binary: Binary) {
        let ty = self.type_at(0);
        let is_float = matches!(ty, Type::Float(_));
        let is_double = matches!(ty, Type::Float(64));
        let mnemonic = match binary {
            Binary::Add | Binary::Sub if is_double => "dadd",
            Binary::Add | Binary::Sub if is_float => "add",
            Binary::Add | Binary::Sub => "iadd",
            Binary::Mul if is_double => "dmul",
            Binary::Mul if is_float => "mul",
            Binary::Mul => "imul_low",
            Binary::SDiv if is_double => "ddiv",
            Binary::SDiv if is_float => "div",
            Binary::SDiv => "idiv",
            Binary::SRem if is_float => "frem",
            Binary::SRem => "irem",
            Binary::UDiv => "udiv_simple",
            Binary::Shl => "ishl_unmasked",
            Binary::LShr => "ushr_unmasked",
            Binary::AShr => "ishr_unmasked",
            other => other.name(),
        };
        self.instruction.is_precise =
            is_float && !is_double && binary != Binary::SRem && self.instruction.flags & UNSAFE_ALGEBRA == 0;
        let mut sources = self.sources(0..2);
        if binary == Binary::Sub {
            let negated = format!("sr{}", self.new_register());
            let subtrahend = std::mem::replace(&mut sources[1], negated.clone());
            self.line(if is_float { "neg" } else { "ineg" }, &[negated, subtrahend]);
        }
        self.define(mnemonic, "", &sources);
    }

    fn cast(&mut self, cast: Cast) {
        let from = self.type_at(0);
        let to = self.module.types[self.instruction.ty];
        let keeps_width = is_wide(from) == is_wide(to) && !matches!((from, to), (Type::Int(1), _) | (_, Type::Int(1)));
        let mnemonic = match cast {
            _ if matches!(to, Type::Pointer { .. }) => {
                return self.meanings[self.instruction.result] = self.meaning_of_address(self.operand(0));
            }
            Cast::Trunc | Cast::ZExt | Cast::SExt | Cast::FpTrunc | Cast::FpExt if keeps_width => "mov",
            Cast::Trunc | Cast::ZExt => "utou",
            Cast::SExt => "itoi",
            Cast::FpToUi => "ftou",
            Cast::FpToSi => "ftoi",
            Cast::UiToFp => "utof",
            Cast::SiToFp => "itof",
            Cast::FpTrunc => "dtof",
            Cast::FpExt => "ftod",
            _ => "mov",
        };
        self.plain(mnemonic, [0]);
    }

    fn compare(&mut self, predicate: Predicate) {
        use Predicate::*;
        let mnemonic = match predicate {
            OrderedEq => "eq",
            OrderedGt | OrderedLt => "lt",
            OrderedGe | OrderedLe => "ge",
            OrderedNe => "ne_ord",
            Ordered => "ord",
            Unordered => "uno",
            UnorderedEq => "eq_unord",
            UnorderedGt | UnorderedLt => "lt_unord",
            UnorderedGe | UnorderedLe => "ge_unord",
            UnorderedNe => "ne",
            Eq => "ieq",
            Ne => "ine",
            UGt | ULt => "ult",
            UGe | ULe => "uge",
            SGt | SLt => "ilt",
            SGe | SLe => "ige",
            False | True => predicate.name(),
        };
        self.instruction.is_precise = predicate < Eq && self.instruction.flags & UNSAFE_ALGEBRA == 0;
        if matches!(predicate, SGt | SGe | SLt | SLe) {
            self.literals = Literals::Signed;
        }
        let mut sources = self.sources(0..2);
        if matches!(predicate, OrderedGt | OrderedLe | UnorderedGt | UnorderedLe | UGt | ULe | SGt | SLe) {
            sources.reverse();
        }
        self.define(mnemonic, "", &sources);
    }

    /// The variable and the last index of a `getelementptr`.
    fn address_of(&self, instruction: &Instruction) -> Meaning {
        let words = self.module.words(instruction.operands);
        match (words.first().map(|&base| &self.meanings[ValueId(base)]), words) {
            (Some(&Meaning::Address(storage, number, _)), &[_, _, .., index]) => {
                Meaning::Address(storage, number, Some(self.resolve(ValueId(index))))
            }
            (base, _) => base.cloned().unwrap_or(Meaning::Unnamed),
        }
    }

    fn meaning_of_address(&self, pointer: Option<ValueId>) -> Meaning {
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
        match self.meaning_of_address(self.operand(position)) {
            Meaning::Address(storage @ Storage::Constant, number, index) => (storage, format!("icb[{number}]"), index),
            Meaning::Address(storage @ Storage::Temporary, number, index) => (storage, format!("x{number}"), index),
            Meaning::Address(storage, number, index) => (storage, format!("g{number}"), index),
            _ => (Storage::Temporary, self.source(position), None),
        }
    }

    fn element(&mut self, index: Option<ValueId>) -> String {
        index.map_or("l(0)".into(), |index| self.value(index))
    }

    fn load(&mut self) {
        let (storage, name, index) = self.address(0);
        let precision = self.precision(self.instruction.ty);
        match storage {
            Storage::SharedArray => {
                let element = self.element(index);
                self.define("ld_structured", "", &[element, "l(0)".into(), name + precision]);
            }
            Storage::SharedScalar => self.define("ld_raw", "", &["l(0)".into(), name + "[0]"]),
            _ => {
                let source = name + &self.index(index) + precision;
                self.define("mov", "", &[source]);
            }
        }
    }

    fn store(&mut self) {
        let (storage, name, index) = self.address(1);
        self.literals = if storage == Storage::Temporary { Literals::Moved } else { Literals::Bits };
        let value = self.source(0);
        let precision = self.operand(0).map_or("", |it| self.precision(self.module[it].ty));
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

    fn modify(&mut self, modify: Modify) {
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
        self.define(&format!("imm_atomic_{operation}"), "", &[name, place, value]);
    }
}
