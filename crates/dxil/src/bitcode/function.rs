//! The body of a function. Operands count back from the value that comes next, and results have no stored type, so
//! the reader must work out the type of each as LLVM would.

use dxshade_base::{Order, Result};

use super::stream::{Block, Entry, Record, Stream};
use super::{Detail, Instruction, Kind, Module, Operation, Reader, Span, Type, TypeId, ValueId, block};
use crate::errors;

mod code {
    pub(super) const BLOCK_COUNT: u32 = 1;
    pub(super) const BINARY: u32 = 2;
    pub(super) const CAST: u32 = 3;
    pub(super) const EXTRACT_LANE: u32 = 6;
    pub(super) const INSERT_LANE: u32 = 7;
    pub(super) const SHUFFLE: u32 = 8;
    pub(super) const RETURN: u32 = 10;
    pub(super) const BRANCH: u32 = 11;
    pub(super) const SWITCH: u32 = 12;
    pub(super) const UNREACHABLE: u32 = 15;
    pub(super) const PHI: u32 = 16;
    pub(super) const ALLOCATE: u32 = 19;
    pub(super) const LOAD: u32 = 20;
    pub(super) const EXTRACT: u32 = 26;
    pub(super) const INSERT: u32 = 27;
    pub(super) const COMPARE: u32 = 28;
    pub(super) const SELECT: u32 = 29;
    pub(super) const SAME_LOCATION: u32 = 33;
    pub(super) const CALL: u32 = 34;
    pub(super) const LOCATION: u32 = 35;
    pub(super) const FENCE: u32 = 36;
    pub(super) const MODIFY: u32 = 38;
    pub(super) const ATOMIC_LOAD: u32 = 41;
    pub(super) const ADDRESS: u32 = 43;
    pub(super) const STORE: u32 = 44;
    pub(super) const ATOMIC_STORE: u32 = 45;
    pub(super) const COMPARE_EXCHANGE: u32 = 46;
}

const CALL_HAS_TYPE: u64 = 1 << 15;
const ALLOCATION_HAS_TYPE: u64 = 1 << 6;

impl Reader<'_> {
    pub(super) fn function(&mut self, stream: &mut Stream<'_>, body: Block) -> Result<()> {
        let index = self.begin_function()?;
        let first_value = self.module.values.len();
        let Type::Function { parameters, .. } = self.module.types[self.module.functions[index].ty] else {
            return Err(errors::malformed("a function has another type"));
        };
        // Arguments take no bits, so any number of functions could each claim a long list of them.
        errors::in_range("the number of a function's parameters", parameters.end - parameters.start, 0, 1024)?;
        for parameter in parameters.range() {
            self.module.add_value(TypeId(self.module.words[parameter]), Kind::Argument);
        }
        let first_block = self.module.blocks.len();
        let first_instruction = self.module.instructions.len();
        let boolean = self.module.add_type(Type::Int(1))?;
        let mut decoder = Decoder { blocks: 0, boolean, reader: self };
        let mut block_start = first_instruction;
        loop {
            match stream.next(body)? {
                Entry::Record(code::LOCATION | code::SAME_LOCATION) => {}
                Entry::Record(code::BLOCK_COUNT) if decoder.blocks == 0 => {
                    decoder.blocks = stream.record().next()?;
                    if decoder.blocks > stream.bits_left() {
                        return Err(errors::count_too_large("the number of blocks", decoder.blocks));
                    }
                }
                Entry::Record(code) => {
                    let ends_block = decoder.append(code, stream.record(), stream.offset())?;
                    let module = &mut *decoder.reader.module;
                    if ends_block {
                        module.blocks.push(Span::since(block_start, module.instructions.len()));
                        block_start = module.instructions.len();
                    }
                }
                Entry::Block(inner) => {
                    let inner = stream.enter(inner);
                    match inner.id {
                        block::CONSTANTS => decoder.reader.constants(stream, inner)?,
                        block::ATTACHMENTS => decoder.reader.attachments(stream, inner, first_instruction)?,
                        block::SYMBOLS => decoder.reader.symbols(stream, inner, first_block as u32)?,
                        _ => stream.skip(inner),
                    }
                }
                Entry::End => break,
            }
        }
        let (declared, module) = (decoder.blocks, &mut *self.module);
        if (module.blocks.len() - first_block) as u64 != declared.max(1) || block_start != module.instructions.len() {
            return Err(errors::malformed("a function has more or fewer blocks than it declares"));
        }
        module.functions[index].blocks = Span::since(first_block, module.blocks.len());
        module.functions[index].values = Span::since(first_value, module.values.len());
        self.check_values()
    }

    /// Gives the function whose body comes next.
    fn begin_function(&mut self) -> Result<usize> {
        self.check_values()?;
        let values = self.module.values.len() as u32;
        if self.bodies == 0 {
            self.scope.first_local = values;
        }
        self.scope.shift = values - self.scope.first_local;
        let skipped = self.module.functions[self.bodies..].iter().position(|function| function.has_body);
        self.bodies += 1 + skipped.ok_or_else(|| errors::malformed("there are more bodies than functions"))?;
        Ok(self.bodies - 1)
    }
}

/// Its verbs take an operand from a record and append it to those of the instruction.
struct Decoder<'a, 'b> {
    reader: &'a mut Reader<'b>,
    /// How many the function declares.
    blocks: u64,
    boolean: TypeId,
}

impl Decoder<'_, '_> {
    /// Returns whether the instruction ends its block.
    #[inline]
    fn append(&mut self, code: u32, mut record: Record<'_>, offset: usize) -> Result<bool> {
        let start = self.reader.module.words.len();
        let (operation, mut ty, flags) = self.decode(code, &mut record)?;
        let module = &mut *self.reader.module;
        let operands = Span::since(start, module.words.len());
        if let (Operation::CompareExchange, Some(old)) = (operation, ty) {
            let members = Span::of(&mut module.words, [old.0, self.boolean.0]);
            ty = Some(module.add_type(Type::Structure { members, name: None, is_packed: false })?);
        }
        let mut instruction =
            Instruction { flags: flags as u8, operands, offset: offset as u32, ..Instruction::new(operation) };
        if let Some(ty) = ty {
            instruction.ty = ty;
            instruction.result = module.add_value(ty, Kind::Computed);
        }
        module.instructions.push(instruction);
        Ok(operation.ends_block())
    }

    /// The operation, the type of its result, and its flags.
    #[inline]
    fn decode(&mut self, code: u32, record: &mut Record<'_>) -> Result<(Operation, Option<TypeId>, u64)> {
        let first = self.reader.module.words.len();
        Ok(match code {
            code::CALL => (Operation::Call, self.call(record)?, 0),
            code::BINARY | code::COMPARE => {
                let ty = self.typed_value(record)?;
                self.value(record)?;
                match code {
                    code::BINARY => (Operation::binary(record.next()?)?, Some(ty), record.next_or_zero()),
                    _ => (Operation::compare(record.next()?)?, Some(self.booleans(ty)?), record.next_or_zero()),
                }
            }
            code::CAST => {
                self.typed_value(record)?;
                let ty = self.reader.ty(record.next()?)?;
                (Operation::cast(record.next()?)?, Some(ty), 0)
            }
            code::EXTRACT => (Operation::Extract, Some(self.extract(record)?), 0),
            code::SELECT => {
                let ty = self.typed_value(record)?;
                let _ = self.value(record)?;
                let _ = self.typed_value(record)?;
                self.reader.module.words[first..].rotate_right(1);
                (Operation::Select, Some(ty), 0)
            }
            code::ADDRESS => {
                let (in_bounds, _pointee) = (record.next()?, record.next()?);
                (Operation::Address, Some(self.address(record)?), in_bounds)
            }
            code::LOAD | code::ATOMIC_LOAD => {
                self.typed_value(record)?;
                (Operation::Load, Some(self.reader.ty(record.next()?)?), record.next()?)
            }
            code::STORE | code::ATOMIC_STORE => {
                let _types = (self.typed_value(record)?, self.typed_value(record)?);
                self.reader.module.words.swap(first, first + 1);
                (Operation::Store, None, record.next()?)
            }
            code::PHI => (Operation::Phi, Some(self.phi(record)?), 0),
            code::BRANCH if record.0.len() == 1 => self.block(record).map(|()| (Operation::Jump, None, 0))?,
            code::BRANCH => {
                let _operands = (self.block(record)?, self.block(record)?, self.value(record)?);
                self.reader.module.words[first..].rotate_right(1);
                (Operation::Branch, None, 0)
            }
            code::RETURN if record.is_empty() => (Operation::Return, None, 0),
            code::RETURN => self.typed_value(record).map(|_| (Operation::Return, None, 0))?,
            code::UNREACHABLE => (Operation::Unreachable, None, 0),
            _ => self.decode_rare(code, record)?,
        })
    }

    fn decode_rare(&mut self, code: u32, record: &mut Record<'_>) -> Result<(Operation, Option<TypeId>, u64)> {
        let mistyped = || errors::malformed("an operand has the wrong kind of type");
        Ok(match code {
            code::SWITCH => self.switch(record).map(|()| (Operation::Switch, None, 0))?,
            code::ALLOCATE => {
                let ty = self.reader.ty(record.next()?)?;
                let _count_type = record.next()?;
                let count = record.next()?;
                self.push_value(count);
                let flags = record.next()?;
                let pointer = Type::Pointer { to: ty, space: 0 };
                let ty = if flags & ALLOCATION_HAS_TYPE == 0 { ty } else { self.reader.module.add_type(pointer)? };
                (Operation::Allocate, Some(ty), flags & 31)
            }
            code::MODIFY => {
                let (pointer, _) = (self.typed_value(record)?, self.value(record)?);
                let Type::Pointer { to, .. } = self.reader.module.types[pointer] else { return Err(mistyped()) };
                (Operation::modify(record.next()?)?, Some(to), 0)
            }
            code::COMPARE_EXCHANGE => {
                let _ = self.typed_value(record)?;
                let ty = self.typed_value(record)?;
                let _ = self.value(record)?;
                // The flag of success is added once the operands are complete.
                (Operation::CompareExchange, Some(ty), 0)
            }
            code::INSERT => {
                let (ty, _) = (self.typed_value(record)?, self.typed_value(record)?);
                self.reader.module.words.extend(record.0.iter().map(|&index| index as u32));
                (Operation::Insert, Some(ty), 0)
            }
            code::EXTRACT_LANE => {
                let vector = self.typed_value(record)?;
                let _ = self.typed_value(record)?;
                (Operation::ExtractLane, Some(self.reader.module.part(vector, None).ok_or_else(mistyped)?), 0)
            }
            code::INSERT_LANE | code::SHUFFLE => {
                let vector = self.typed_value(record)?;
                let _ = self.value(record)?;
                let last = self.typed_value(record)?;
                let module = &mut *self.reader.module;
                match (code, module.types[vector], module.types[last]) {
                    (code::INSERT_LANE, ..) => (Operation::InsertLane, Some(vector), 0),
                    (_, Type::Vector { of, .. }, Type::Vector { length, .. }) => {
                        (Operation::Shuffle, Some(module.add_type(Type::Vector { of, length })?), 0)
                    }
                    _ => return Err(mistyped()),
                }
            }
            code::FENCE => (Operation::Fence, None, 0),
            _ => return Err(errors::unknown_record("instruction", code)),
        })
    }

    #[inline]
    fn push_value(&mut self, number: u64) {
        let value = self.reader.scope.value(number);
        self.reader.module.words.push(value.0);
    }

    #[inline]
    fn value(&mut self, record: &mut Record<'_>) -> Result<ValueId> {
        let value = self.reader.scope.relative(self.reader.next_number(), record.next()?);
        self.reader.module.words.push(value.0);
        Ok(value)
    }

    /// A value that comes later is followed by its type.
    #[inline]
    fn typed_value(&mut self, record: &mut Record<'_>) -> Result<TypeId> {
        let value = self.value(record)?;
        match self.reader.module.values.get(value.0 as usize) {
            Some(known) => Ok(known.ty),
            None => self.reader.ty(record.next()?),
        }
    }

    #[inline]
    fn block(&mut self, record: &mut Record<'_>) -> Result<()> {
        match record.next()? {
            block if block >= self.blocks => return Err(errors::undefined("block", block)),
            block => self.reader.module.words.push(block as u32),
        }
        Ok(())
    }

    fn booleans(&mut self, compared: TypeId) -> Result<TypeId> {
        match self.reader.module.types[compared] {
            Type::Vector { length, .. } => self.reader.module.add_type(Type::Vector { of: self.boolean, length }),
            _ => Ok(self.boolean),
        }
    }

    #[inline]
    fn call(&mut self, record: &mut Record<'_>) -> Result<Option<TypeId>> {
        let (_attributes, convention) = (record.next()?, record.next()?);
        if convention & CALL_HAS_TYPE != 0 {
            record.next()?;
        }
        let callee = self.typed_value(record)?;
        let types = &self.reader.module.types;
        let signature = if let Type::Pointer { to, .. } = types[callee] { types[to] } else { Type::Void };
        let Type::Function { result, parameters } = signature else {
            return Err(errors::malformed("what is called is no function"));
        };
        let arguments = record.0.get(..parameters.range().len()).ok_or_else(errors::short_record)?;
        let next = self.reader.next_number();
        let Reader { module: Module { words, types, .. }, scope, .. } = &mut *self.reader;
        let first = words.len();
        words.extend_from_within(parameters.range());
        for (word, &distance) in words[first..].iter_mut().zip(arguments) {
            let is_node = matches!(types[TypeId(*word)], Type::Metadata);
            *word = if is_node { next.wrapping_sub(distance as u32) } else { scope.relative(next, distance).0 };
        }
        Ok(Some(result).filter(|&result| !matches!(self.reader.module.types[result], Type::Void)))
    }

    #[inline]
    fn extract(&mut self, record: &mut Record<'_>) -> Result<TypeId> {
        let mut ty = self.typed_value(record)?;
        let module = &mut *self.reader.module;
        let first = record.0.first().ok_or_else(errors::short_record)?;
        if let Some(whole) = module.values.get_mut(module.words[module.words.len() - 1] as usize) {
            whole.extracted |= 1 << (first & 7);
        }
        for &index in record.0 {
            ty = module.part(ty, Some(index)).ok_or_else(|| errors::undefined("member", index))?;
            module.words.push(index as u32);
        }
        Ok(ty)
    }

    fn address(&mut self, record: &mut Record<'_>) -> Result<TypeId> {
        let base = self.typed_value(record)?;
        let Type::Pointer { mut to, space } = self.reader.module.types[base] else {
            return Err(errors::malformed("an address does not start from a pointer"));
        };
        let mut steps_inside = false;
        while !record.is_empty() {
            self.typed_value(record)?;
            let module = &*self.reader.module;
            let index = ValueId(module.words[module.words.len() - 1]);
            if std::mem::replace(&mut steps_inside, true) {
                let index = (index < module.values.next_index()).then(|| module.number(index)).flatten();
                to = module.part(to, index).ok_or_else(|| errors::malformed("an address names no member"))?;
            }
        }
        self.reader.module.add_type(Type::Pointer { to, space })
    }

    fn phi(&mut self, record: &mut Record<'_>) -> Result<TypeId> {
        let ty = self.reader.ty(record.next()?)?;
        let first = self.reader.module.words.len();
        while !record.is_empty() {
            let number = self.reader.next_number().wrapping_sub(record.signed()? as u32);
            self.block(record)?;
            self.push_value(number.into());
        }
        self.sort_pairs(first);
        Ok(ty)
    }

    fn switch(&mut self, record: &mut Record<'_>) -> Result<()> {
        let (_ty, first) = (record.next()?, self.reader.module.words.len());
        self.value(record)?;
        self.block(record)?;
        self.reader.module.words.swap(first, first + 1);
        while !record.is_empty() {
            let label = record.next()?;
            self.block(record)?;
            self.push_value(label);
        }
        self.sort_pairs(first + 2);
        Ok(())
    }

    fn sort_pairs(&mut self, first: usize) {
        if self.reader.detail == Detail::Translation {
            self.reader.module.words[first..].as_chunks_mut::<2>().0.order();
        }
    }
}
