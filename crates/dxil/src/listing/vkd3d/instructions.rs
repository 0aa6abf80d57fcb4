//! LLVM's own instructions, but for those on memory.

use dxshade_base::Order;

use super::Printer;
use super::operands::{Literals, is_wide, lane};
use crate::bitcode::{Binary, Cast, Instruction, Operation, Predicate, Type, ValueId};

/// The fast-math flag that allows everything. Arithmetic without it is precise.
const UNSAFE_ALGEBRA: u8 = 1;

impl Printer<'_> {
    pub(super) fn translate(&mut self) {
        let Instruction { operation, result, .. } = self.instruction;
        let words = self.module.words(self.instruction.operands);
        match operation {
            Operation::Binary(binary) => self.binary(binary),
            Operation::Cast(cast) => self.cast(cast),
            Operation::Compare(predicate) => self.compare(predicate),
            Operation::Select => {
                self.literals = Literals::Moved;
                self.plain("movc", 0..3);
            }
            Operation::Address => self.meanings[result] = self.address_of(&self.instruction),
            Operation::Extract => self.extract(words.get(1).copied().unwrap_or(0)),
            Operation::Phi => self.phi(),
            Operation::Allocate => self.allocate(),
            Operation::Load => self.load(),
            Operation::Store => self.store(),
            Operation::Modify(modify) => self.modify(modify),
            Operation::CompareExchange => self.compare_exchange(),
            Operation::Call => self.call(),
            Operation::Jump => self.line("branch", &[label(words[0])]),
            Operation::Branch => {
                let condition = self.source(0);
                self.line("branch", &[condition, label(words[1]), label(words[2])]);
            }
            Operation::Switch => self.switch(),
            Operation::Return => self.line("ret", &[]),
            other => self.plain(other.name(), 0..words.len().min(2)),
        }
    }

    /// An instruction whose sources are these operands.
    pub(super) fn plain(&mut self, mnemonic: &str, positions: impl IntoIterator<Item = usize>) {
        let sources = self.sources(positions);
        if self.instruction.has_result() { self.define(mnemonic, &sources) } else { self.line(mnemonic, &sources) }
    }

    pub(super) fn type_at(&self, position: usize) -> Type {
        self.operand(position).map_or(Type::Void, |value| *self.module.type_of(value))
    }

    fn extract(&mut self, member: u32) {
        let is_wide = is_wide(self.module.types[self.instruction.ty]);
        let lanes = if is_wide { [".xyxy", ".zwzw"][member as usize % 2] } else { lane(member.into()) };
        let source = self.operand(0).map(|whole| self.lanes_of(whole, lanes));
        self.define("mov", source.as_slice());
    }

    fn phi(&mut self) {
        let pairs = self.module.pairs(&self.instruction);
        let mut edges: Vec<_> = pairs.iter().map(|&[block, value]| (block, self.value(ValueId(value)))).collect();
        edges.order_by_key(|&(block, _)| block);
        edges.dedup();
        let sources: Vec<_> = edges.into_iter().flat_map(|(block, value)| [value, label(block)]).collect();
        self.define("phi", &sources);
    }

    fn switch(&mut self) {
        let mut operands = Vec::new();
        for (position, &[block, value]) in self.module.pairs(&self.instruction).iter().enumerate() {
            operands.extend([self.value(ValueId(value)), label(block)]);
            // The selector and the default are followed by a merge block, of which there is none.
            if position == 0 {
                operands.push("l0".into());
            }
        }
        self.line("switch", &operands);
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
        self.define(mnemonic, &sources);
    }

    fn cast(&mut self, cast: Cast) {
        let from = self.type_at(0);
        let to = self.module.types[self.instruction.ty];
        let keeps_width = is_wide(from) == is_wide(to) && !matches!((from, to), (Type::Int(1), _) | (_, Type::Int(1)));
        let mnemonic = match cast {
            _ if matches!(to, Type::Pointer { .. }) => {
                self.meanings[self.instruction.result] = self.meaning_of_address(self.operand(0));
                return;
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
        let on_floats = predicate < Eq;
        self.instruction.is_precise = on_floats && self.instruction.flags & UNSAFE_ALGEBRA == 0;
        if matches!(predicate, SGt | SGe | SLt | SLe) {
            self.literals = Literals::Signed;
        }
        let mut sources = self.sources(0..2);
        if matches!(predicate, OrderedGt | OrderedLe | UnorderedGt | UnorderedLe | UGt | ULe | SGt | SLe) {
            sources.reverse();
        }
        self.define(mnemonic, &sources);
    }
}

fn label(block: u32) -> String {
    format!("l{}", u64::from(block) + 1)
}
