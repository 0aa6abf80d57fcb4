//! Instructions, and the constant expressions that are written like them.

use std::fmt::{self, Write};

use super::{Name, Printer};
use crate::bitcode::{Binary, Instruction, NodeId, Operation, Type, TypeId, ValueId};
use crate::opcode::Opcode;

impl Printer<'_> {
    pub(super) fn instruction(&mut self, index: usize) -> fmt::Result {
        let module = self.module;
        let instruction = &self.module.instructions[index];
        self.put("  ")?;
        if instruction.has_result() {
            self.value(instruction.result).and_then(|()| self.put(" = "))?;
        }
        self.operation(instruction, false)?;
        for attachment in module.attachments_of(index as u32) {
            let kind = module.attachment_kinds.iter().take(256).find(|&&(kind, _)| kind == attachment.kind);
            self.name(", !", kind.map_or(Name::Number(attachment.kind), |&(_, name)| Name::Given(name)))?;
            self.put(" ").and_then(|()| self.node(attachment.node))?;
        }
        if let Some(opcode) = Opcode::of(module, instruction) {
            write!(self.out, "  ; {opcode}")?;
        }
        self.put("\n")
    }

    fn label(&mut self, prefix: &str, block: u32) -> fmt::Result {
        self.name(prefix, self.labels[self.first_block + block as usize])
    }

    /// The type that a pointer type points to.
    fn pointee(&mut self, pointer: TypeId) -> fmt::Result {
        self.ty(if let Type::Pointer { to, .. } = self.module.types[pointer] { to } else { pointer })
    }

    fn mnemonic(&mut self, instruction: &Instruction) -> fmt::Result {
        let is_float = |value: &u32| {
            let ty = self.module[ValueId(*value)].ty;
            matches!(self.module.types[self.module.part(ty, None).unwrap_or(ty)], Type::Float(_))
        };
        let (mut name, mut flags): (_, &[&str]) = (instruction.operation.name(), &[]);
        match instruction.operation {
            Operation::Binary(_) | Operation::Compare(_)
                if self.module.words(instruction.operands).first().is_some_and(is_float) =>
            {
                const ON_FLOATS: [(&str, &str); 5] =
                    [("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("sdiv", "fdiv"), ("srem", "frem")];
                name = ON_FLOATS.iter().find(|pair| pair.0 == name).map_or(name, |pair| pair.1);
                flags = if instruction.flags & 1 != 0 { &["fast"] } else { &["", "nnan", "ninf", "nsz", "arcp"] };
            }
            Operation::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl) => flags = &["nuw", "nsw"],
            Operation::Binary(_) => flags = &["exact"],
            Operation::Address => flags = &["inbounds"],
            _ => {}
        }
        self.put(name)?;
        let mut set = (0..).zip(flags).filter(|(bit, _)| instruction.flags >> bit & 1 != 0);
        set.try_for_each(|(_, flag)| write!(self.out, " {flag}"))?;
        match instruction.operation {
            Operation::Compare(predicate) => write!(self.out, " {predicate}"),
            Operation::Modify(modify) => write!(self.out, " {modify}"),
            _ => Ok(()),
        }
    }

    pub(super) fn operation(&mut self, instruction: &Instruction, is_constant: bool) -> fmt::Result {
        self.mnemonic(instruction)?;
        match instruction.operation {
            Operation::Unreachable => Ok(()),
            _ if is_constant => {
                self.put(" (").and_then(|()| self.operands(instruction, true)).and_then(|()| self.put(")"))
            }
            _ => self.put(" ").and_then(|()| self.operands(instruction, false)),
        }
    }

    fn typed_values(&mut self, values: &[u32]) -> fmt::Result {
        self.list(values.iter().copied(), Self::typed_value)
    }

    fn operands(&mut self, instruction: &Instruction, is_constant: bool) -> fmt::Result {
        let module = self.module;
        let operands = self.module.words(instruction.operands);
        match instruction.operation {
            Operation::Binary(_) | Operation::Compare(_) if !is_constant => {
                self.typed_value(operands[0]).and_then(|()| self.put(", "))?;
                self.value(ValueId(operands[1]))
            }
            Operation::Cast(_) => {
                self.typed_value(operands[0]).and_then(|()| self.put(" to ")).and_then(|()| self.ty(instruction.ty))
            }
            Operation::Address | Operation::Load => {
                self.pointee(module[ValueId(operands[0])].ty).and_then(|()| self.put(", "))?;
                self.typed_values(operands)?;
                self.alignment(if instruction.operation == Operation::Load { instruction.flags } else { 0 })
            }
            Operation::Store => self.typed_values(operands).and_then(|()| self.alignment(instruction.flags)),
            Operation::Allocate => self.pointee(instruction.ty).and_then(|()| self.alignment(instruction.flags)),
            Operation::Extract | Operation::Insert => {
                let (values, indices) = operands.split_at(1 + usize::from(instruction.operation == Operation::Insert));
                self.typed_values(values)?;
                indices.iter().try_for_each(|index| write!(self.out, ", {index}"))
            }
            // DXIL has no other ordering.
            Operation::Modify(_) => self.typed_values(operands).and_then(|()| self.put(" seq_cst")),
            Operation::CompareExchange => self.typed_values(operands).and_then(|()| self.put(" seq_cst seq_cst")),
            Operation::Fence => self.put("seq_cst"),
            Operation::Phi => {
                self.ty(instruction.ty).and_then(|()| self.put(" "))?;
                self.list(module.pairs(instruction), |printer, &[block, value]| {
                    printer.put("[ ").and_then(|()| printer.value(ValueId(value)))?;
                    printer.label(", %", block).and_then(|()| printer.put(" ]"))
                })
            }
            Operation::Call => self.call(instruction, ValueId(operands[0]), &operands[1..]),
            Operation::Jump => self.label("label %", operands[0]),
            Operation::Branch => {
                self.typed_value(operands[0])?;
                operands[1..].iter().try_for_each(|&block| self.label(", label %", block))
            }
            Operation::Switch => {
                for (index, &[block, value]) in module.pairs(instruction).iter().enumerate() {
                    self.put(if index == 0 { "" } else { "\n    " })?;
                    self.typed_value(value).and_then(|()| self.label(", label %", block))?;
                    self.put(if index == 0 { " [" } else { "" })?;
                }
                self.put("\n  ]")
            }
            Operation::Return if operands.is_empty() => self.put("void"),
            _ => self.typed_values(operands),
        }
    }

    fn call(&mut self, instruction: &Instruction, callee: ValueId, arguments: &[u32]) -> fmt::Result {
        let module = self.module;
        let signature =
            if let Type::Pointer { to, .. } = *module.type_of(callee) { module.types[to] } else { Type::Void };
        let parameters = if let Type::Function { parameters, .. } = signature { module.words(parameters) } else { &[] };
        if instruction.has_result() { self.ty(instruction.ty) } else { self.put("void") }?;
        self.put(" ").and_then(|()| self.value(callee)).and_then(|()| self.put("("))?;
        self.list(arguments.iter().zip(parameters), |printer, (&argument, &ty)| match module.types[TypeId(ty)] {
            Type::Metadata => printer.put("metadata ").and_then(|()| printer.node(NodeId(argument))),
            _ => printer.typed_value(argument),
        })?;
        self.put(")")
    }
}
