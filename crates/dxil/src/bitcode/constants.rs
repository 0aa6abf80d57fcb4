//! Constants, of a module or of one function. An expression among them is kept as the instruction that computes it.

use dxshade_base::Result;

use super::stream::{Block, Record, Stream};
use super::{Instruction, Kind, Operation, Reader, Span, TypeId};
use crate::errors;

mod code {
    pub(super) const SET_TYPE: u32 = 1;
    pub(super) const NULL: u32 = 2;
    pub(super) const UNDEFINED: u32 = 3;
    pub(super) const INTEGER: u32 = 4;
    pub(super) const FLOAT: u32 = 6;
    pub(super) const AGGREGATE: u32 = 7;
    pub(super) const STRING: u32 = 8;
    pub(super) const TERMINATED_STRING: u32 = 9;
    pub(super) const BINARY: u32 = 10;
    pub(super) const CAST: u32 = 11;
    pub(super) const ADDRESS: u32 = 12;
    pub(super) const SELECT: u32 = 13;
    pub(super) const COMPARE: u32 = 17;
    pub(super) const ADDRESS_IN_BOUNDS: u32 = 20;
    pub(super) const DATA: u32 = 22;
}

impl Reader<'_> {
    pub(super) fn constants(&mut self, stream: &mut Stream<'_>, block: Block) -> Result<()> {
        let mut current = None;
        while let Some(code) = stream.next_of_many(block)? {
            let mut record = stream.record();
            let ty = match current {
                _ if code == code::SET_TYPE => {
                    current = Some(self.ty(record.next()?)?);
                    continue;
                }
                Some(ty) => ty,
                None => *current.insert(self.module.add_type(super::Type::Int(32))?),
            };
            let kind = match code {
                code::NULL => Kind::Null,
                code::UNDEFINED => Kind::Undefined,
                code::INTEGER => Kind::Number(record.signed()?),
                code::FLOAT => Kind::Number(record.next()?),
                code::AGGREGATE => Kind::Aggregate(self.value_list(record.0.iter().copied())),
                code::DATA | code::STRING | code::TERMINATED_STRING => {
                    let terminator = (code == code::TERMINATED_STRING).then_some(0);
                    Kind::Data(Span::of(&mut self.module.numbers, record.0.iter().copied().chain(terminator)))
                }
                _ => {
                    let expression = self.expression(code, ty, record)?;
                    self.module.expressions.push(Instruction { offset: stream.offset() as u32, ..expression });
                    Kind::Expression(self.module.expressions.len() as u32 - 1)
                }
            };
            self.module.add_value(ty, kind);
        }
        Ok(())
    }

    fn value_list(&mut self, numbers: impl IntoIterator<Item = u64>) -> Span {
        let start = self.module.words.len();
        for number in numbers {
            let value = self.scope.value(number);
            self.module.words.push(value.0);
        }
        Span::since(start, self.module.words.len())
    }

    fn expression(&mut self, code: u32, ty: TypeId, mut record: Record<'_>) -> Result<Instruction> {
        let (operation, operands) = match (code, record.0) {
            (code::BINARY, &[op, a, b, ..]) => (Operation::binary(op)?, self.value_list([a, b])),
            (code::CAST, &[op, _, value]) => (Operation::cast(op)?, self.value_list([value])),
            (code::SELECT, &[condition, a, b]) => (Operation::Select, self.value_list([condition, a, b])),
            (code::COMPARE, &[_, a, b, predicate]) => (Operation::compare(predicate)?, self.value_list([a, b])),
            (code::ADDRESS | code::ADDRESS_IN_BOUNDS, &[_, _, ..]) => {
                // Each operand follows its type, and the type that is pointed to may come first.
                record.0 = &record.0[record.0.len() % 2..];
                (Operation::Address, self.value_list(record.0.iter().skip(1).step_by(2).copied()))
            }
            _ => return Err(errors::unknown_record("constant", code)),
        };
        let flags = (code == code::ADDRESS_IN_BOUNDS).into();
        let result = self.module.values.next_index();
        Ok(Instruction { flags, ty, result, operands, ..Instruction::new(operation) })
    }
}
