//! Instructions, and the constant expressions that are written like them.

use std::fmt::{self, Write};

use super::{Name, Printer};
use crate::bitcode::{Binary, Instruction, NodeId, Operation, Type, TypeId, ValueId};
use crate::opcode::Opcode;

/// Far more than DXC defines. It bounds the search that each attachment makes.
const MOST_ATTACHMENT_KINDS: usize = 256;

/// Bitcode has one number for each of these pairs, and the operands' type tells them apart.
const ON_FLOATS: [(&str, &str); 5] =
    [("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("sdiv", "fdiv"), ("srem", "frem")];

impl Printer<'_> {
    pub(super) fn instruction(&mut self, index: usize) -> fmt::Result {
        let module = self.module;
        let instruction = &module.instructions[index];
        self.put("  ")?;
        if instruction.has_result() {
            self.value(instruction.result)?;
            self.put(" = ")?;
        }
        self.mnemonic(instruction)?;
        if instruction.operation != Operation::Unreachable {
            self.put(" ")?;
            self.operands(instruction)?;
        }
        for attachment in module.attachments_of(index as u32) {
            let kind =
                module.attachment_kinds.iter().take(MOST_ATTACHMENT_KINDS).find(|&&(kind, _)| kind == attachment.kind);
            self.name(", !", kind.map_or(Name::Number(attachment.kind), |&(_, name)| Name::Given(name)))?;
            self.put(" ")?;
            self.node(attachment.node)?;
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

    fn is_float_arithmetic(&self, instruction: &Instruction) -> bool {
        let module = self.module;
        let is_float = |value: &u32| {
            let ty = module[ValueId(*value)].ty;
            matches!(module.types[module.part(ty, None).unwrap_or(ty)], Type::Float(_))
        };
        matches!(instruction.operation, Operation::Binary(_) | Operation::Compare(_))
            && module.words(instruction.operands).first().is_some_and(is_float)
    }

    fn mnemonic(&mut self, instruction: &Instruction) -> fmt::Result {
        let (name, on_floats) = (instruction.operation.name(), self.is_float_arithmetic(instruction));
        let float_name = ON_FLOATS.iter().find(|pair| on_floats && pair.0 == name).map(|pair| pair.1);
        self.put(float_name.unwrap_or(name))?;
        // By bit. `fast` implies the others.
        let flags: &[&str] = match instruction.operation {
            _ if on_floats && instruction.flags & 1 != 0 => &["fast"],
            _ if on_floats => &["", "nnan", "ninf", "nsz", "arcp"],
            Operation::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl) => &["nuw", "nsw"],
            Operation::Binary(_) => &["exact"],
            Operation::Address => &["inbounds"],
            _ => &[],
        };
        let mut set = (0..).zip(flags).filter(|(bit, _)| instruction.flags >> bit & 1 != 0);
        set.try_for_each(|(_, flag)| write!(self.out, " {flag}"))?;
        match instruction.operation {
            Operation::Compare(predicate) => write!(self.out, " {predicate}"),
            Operation::Modify(modify) => write!(self.out, " {modify}"),
            _ => Ok(()),
        }
    }

    pub(super) fn constant_expression(&mut self, expression: &Instruction) -> fmt::Result {
        self.mnemonic(expression)?;
        self.put(" (")?;
        match expression.operation {
            // Unlike an instruction, it gives the type of both operands.
            Operation::Binary(_) | Operation::Compare(_) => {
                self.typed_values(self.module.words(expression.operands))?
            }
            _ => self.operands(expression)?,
        }
        self.put(")")
    }

    fn typed_values(&mut self, values: &[u32]) -> fmt::Result {
        self.list(values.iter().copied(), Self::typed_value)
    }

    fn operands(&mut self, instruction: &Instruction) -> fmt::Result {
        let module = self.module;
        let operands = module.words(instruction.operands);
        match instruction.operation {
            Operation::Binary(_) | Operation::Compare(_) => {
                self.typed_value(operands[0])?;
                self.put(", ")?;
                self.value(ValueId(operands[1]))
            }
            Operation::Cast(_) => {
                self.typed_value(operands[0])?;
                self.put(" to ")?;
                self.ty(instruction.ty)
            }
            Operation::Address | Operation::Load => {
                self.pointee(module[ValueId(operands[0])].ty)?;
                self.put(", ")?;
                self.typed_values(operands)?;
                self.alignment(if instruction.operation == Operation::Load { instruction.flags } else { 0 })
            }
            Operation::Store => {
                self.typed_values(operands)?;
                self.alignment(instruction.flags)
            }
            Operation::Allocate => {
                self.pointee(instruction.ty)?;
                self.alignment(instruction.flags)
            }
            Operation::Extract | Operation::Insert => {
                let (values, indices) = operands.split_at(1 + usize::from(instruction.operation == Operation::Insert));
                self.typed_values(values)?;
                indices.iter().try_for_each(|index| write!(self.out, ", {index}"))
            }
            // DXIL has no other ordering.
            Operation::Modify(_) => {
                self.typed_values(operands)?;
                self.put(" seq_cst")
            }
            Operation::CompareExchange => {
                self.typed_values(operands)?;
                self.put(" seq_cst seq_cst")
            }
            Operation::Fence => self.put("seq_cst"),
            Operation::Phi => self.phi(instruction),
            Operation::Call => self.call(instruction, ValueId(operands[0]), &operands[1..]),
            Operation::Jump => self.label("label %", operands[0]),
            Operation::Branch => {
                self.typed_value(operands[0])?;
                operands[1..].iter().try_for_each(|&block| self.label(", label %", block))
            }
            Operation::Switch => self.switch(instruction),
            Operation::Return if operands.is_empty() => self.put("void"),
            _ => self.typed_values(operands),
        }
    }

    fn phi(&mut self, instruction: &Instruction) -> fmt::Result {
        self.ty(instruction.ty)?;
        self.put(" ")?;
        self.list(self.module.pairs(instruction), |printer, &[block, value]| {
            printer.put("[ ")?;
            printer.value(ValueId(value))?;
            printer.label(", %", block)?;
            printer.put(" ]")
        })
    }

    /// The first pair is the default and the selector.
    fn switch(&mut self, instruction: &Instruction) -> fmt::Result {
        for (index, &[block, value]) in self.module.pairs(instruction).iter().enumerate() {
            self.put(if index == 0 { "" } else { "\n    " })?;
            self.typed_value(value)?;
            self.label(", label %", block)?;
            self.put(if index == 0 { " [" } else { "" })?;
        }
        self.put("\n  ]")
    }

    fn call(&mut self, instruction: &Instruction, callee: ValueId, arguments: &[u32]) -> fmt::Result {
        let module = self.module;
        let signature =
            if let Type::Pointer { to, .. } = *module.type_of(callee) { module.types[to] } else { Type::Void };
        let parameters = if let Type::Function { parameters, .. } = signature { module.words(parameters) } else { &[] };
        if instruction.has_result() { self.ty(instruction.ty) } else { self.put("void") }?;
        self.put(" ")?;
        self.value(callee)?;
        self.put("(")?;
        self.list(arguments.iter().zip(parameters), |printer, (&argument, &ty)| match module.types[TypeId(ty)] {
            Type::Metadata => {
                printer.put("metadata ")?;
                printer.node(NodeId(argument))
            }
            _ => printer.typed_value(argument),
        })?;
        self.put(")")
    }
}
