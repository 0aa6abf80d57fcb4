//! Calls of the module's own functions, which `[noinline]` leaves in. The IR has no calls, so each is inlined.

use dxshade_base::{Mask, Result};
use dxshade_ir::{Reg, Region};

use super::Lift;
use super::values::Def;
use crate::bitcode::{Function, Instruction, Kind, Module, Operation, ValueId};
use crate::errors;

/// As in Shader Model 5. DXIL has no recursion.
const MAX_DEPTH: usize = 32;

/// A call whose body is being lifted.
#[derive(Clone, Copy)]
pub(super) struct Inlined {
    /// What `ret` leaves, and where it puts its value.
    region: Region,
    result: Reg,
    depth: usize,
}

/// The function that an instruction calls, if that has a body.
#[inline]
pub(super) fn callee<'a>(module: &'a Module, instruction: &Instruction) -> Option<&'a Function> {
    let callee = module.words(instruction.operands).first().filter(|_| instruction.operation == Operation::Call)?;
    let Kind::Function(index) = module[ValueId(*callee)].kind else { return None };
    Some(&module.functions[index as usize]).filter(|function| !function.blocks.range().is_empty())
}

impl Lift<'_> {
    /// A call of anything but a `dx.op` function.
    #[inline(never)]
    pub(super) fn call_function(&mut self, call: &Instruction) -> Result<Def> {
        let module = self.module;
        let Some(function) = callee(module, call) else {
            // LLVM's own functions only mark lifetimes and carry debug information.
            return if call.has_result() {
                Err(errors::unsupported("calls of external functions"))
            } else {
                Ok(Def::MISSING)
            };
        };
        let depth = self.inlined.map_or(0, |outer| outer.depth + 1);
        if depth == MAX_DEPTH {
            return Err(errors::too_deep("calls", MAX_DEPTH));
        }
        // An argument that is metadata is no value, and may be any number.
        let known = |&argument: &u32| Some(ValueId(argument)).filter(|&argument| argument < module.values.next_index());
        let arguments = module.words(call.operands)[1..].iter().map(known);
        let arguments = arguments.map(|argument| self.def(argument.ok_or_else(|| errors::wrong_operand(&"a value"))?));
        let arguments: Vec<Def> = arguments.collect::<Result<_>>()?;

        let result = self.b.new_registers(1);
        let region = self.b.begin_block();
        let outer = (std::mem::take(self.flow), self.block, self.inlined.replace(Inlined { region, result, depth }));
        // The body counts toward the limit even where it folds to nothing.
        let blocks = &module.blocks[function.blocks.range()];
        let size = blocks[blocks.len() - 1].end - blocks[0].start + function.values.end - function.values.start;
        self.b.count_hidden_work(size.saturating_mul(8));
        self.b.check_limits()?;
        self.body(function, &arguments)?;
        (*self.flow, self.block, self.inlined) = outer;
        self.b.end();
        if !call.has_result() {
            return Ok(Def::MISSING);
        }
        let scalar =
            self.holder(call.ty).ok_or_else(|| errors::unsupported("functions that return no plain number"))?;
        Ok(Def::number(self.b.read(result, Mask::X, scalar)))
    }

    /// `ret`, or `unreachable`.
    pub(super) fn leave(&mut self, last: &Instruction) -> Result<()> {
        let Some(Inlined { region, result, .. }) = self.inlined else {
            self.store_outputs_at_return();
            self.b.ret();
            return Ok(());
        };
        if let (Some(&value), Some(scalar)) = (self.module.words(last.operands).first(), self.flow.returned) {
            let value = self.typed(ValueId(value), scalar)?;
            self.b.write(result, Mask::X, value);
        }
        self.b.break_to(region);
        Ok(())
    }
}
