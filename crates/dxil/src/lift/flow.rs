//! Follows a function's plan, and carries values across its regions.
//!
//! A phi is a register, written on each edge and read where the phi stands. So is a value that is used after the loop
//! that defines it, since the IR's values do not outlive their region. Each register is made as late as it can be,
//! which keeps it out of the joins of the regions further out.

use dxshade_base::{Mask, Order, Result};
use dxshade_ir::{Carried, Function, Hint, Reg, Region, Scalar};

use super::calls::callee;
use super::values::{Def, Form};
use super::{Lift, locate};
use crate::bitcode::{self, Instruction, Kind, Module, Operation, Span, Type, ValueId};
use crate::errors;
use crate::opcode::Opcode;
use crate::structure::{Ending, Graph, Irreducible, Plan, Step, Weight};

/// The most instructions of a block that is [`Weight::Light`].
const LIGHT_INSTRUCTIONS: usize = 8;

#[derive(Default)]
pub(super) struct Flow {
    pub(super) graph: Graph,
    plan: Plan,
    /// The function's part of the module's blocks.
    blocks: Span,
    /// What it returns, if that is a number.
    pub(super) returned: Option<Scalar>,
    /// For each block, the register of its first phi.
    phis: Vec<Reg>,
    /// For each block, whether it is the header of a loop that stores outputs.
    stores_outputs: Vec<bool>,
    /// For each block that is a header, what its loop's last branch asks for.
    hints: Vec<Hint>,
    /// For each value of the function, the position of its last use.
    last_uses: Vec<u32>,
    /// The values that outlive a loop, with the position of its header, last first.
    escaping: Vec<(Option<u32>, ValueId)>,
    /// The open regions that a step can leave, with the index of the step that opened each.
    regions: Vec<(u32, Region)>,
    carried: Vec<Carried>,
    labels: Vec<u64>,
}

impl<'a> Lift<'a> {
    pub(super) fn function(&mut self, function: Function, index: usize) -> Result<()> {
        self.function = function;
        self.b.begin_function(function);
        self.outputs = self.b.new_registers(self.b.interface.elements.len() as u32);
        self.initialize_globals()?;
        self.body(&self.module.functions[index], &[])?;
        self.b.end();
        Ok(())
    }

    pub(super) fn body(&mut self, body: &bitcode::Function, arguments: &[Def]) -> Result<()> {
        (self.flow.blocks, self.block) = (body.blocks, 0);
        if let Type::Function { result, .. } = self.module.types[body.ty] {
            self.flow.returned = self.holder(result);
        }
        self.defs.as_mut_slice()[body.values.range()].fill(Def::MISSING);
        let mut parameters = (body.values.start..body.values.end).map(ValueId).zip(arguments);
        parameters.try_for_each(|(parameter, &argument)| self.define(parameter, argument))?;
        self.make_plan()?;
        self.flow.escaping.clear();
        if self.flow.plan.has_loops {
            self.survey_loops(body.values);
            self.find_escaping_values(body.values);
        }
        self.flow.phis.resize(body.blocks.range().len(), Reg(0));
        self.flow.regions.clear();
        for index in 0..self.flow.plan.steps.len() {
            self.step(index as u32, self.flow.plan.steps[index])?;
            self.b.check_limits().map_err(|error| error.at_offset(self.b.place as usize))?;
        }
        Ok(())
    }

    fn code(&self, block: u32) -> &'a [Instruction] {
        &self.module.instructions[self.span(block).range()]
    }

    fn span(&self, block: u32) -> Span {
        self.module.blocks[(self.flow.blocks.start + block) as usize]
    }

    fn last(&self, block: u32) -> &'a Instruction {
        &self.module.instructions[self.span(block).end as usize - 1]
    }

    fn phis(&self, block: u32) -> impl Iterator<Item = (Reg, &'a Instruction)> + use<'a> {
        let phis = self.code(block).iter().take_while(|instruction| instruction.operation == Operation::Phi);
        (self.flow.phis[block as usize].0..).map(Reg).zip(phis)
    }

    fn make_plan(&mut self) -> Result<()> {
        let (module, count) = (self.module, self.flow.blocks.range().len());
        self.flow.graph.reset(count);
        for block in 0..count as u32 {
            let (code, last) = (self.code(block), self.last(block));
            let is_convergent =
                |each| Opcode::of(module, each).map_or_else(|| callee(module, each).is_some(), Opcode::is_convergent);
            let weight = match block != 0 && code.iter().any(is_convergent) {
                true => Weight::Convergent,
                false if code.len() > LIGHT_INSTRUCTIONS => Weight::Heavy,
                false => Weight::Light,
            };
            let ending = if last.operation == Operation::Switch { Ending::Switch } else { Ending::Branch };
            self.flow.graph.set(block, ending, weight, targets(module, last));
        }
        self.flow.plan.make(&mut self.flow.graph).map_err(|Irreducible { from, to }| {
            errors::irreducible(from, to).at_offset(self.last(from).offset as usize)
        })
    }

    /// Finds the last use of each value, the loops that store outputs, and the hint of each loop.
    fn survey_loops(&mut self, values: Span) {
        let module = self.module;
        let blocks = &self.module.blocks[self.flow.blocks.range()];
        let Flow { plan, graph, last_uses, stores_outputs, hints, .. } = &mut *self.flow;
        reset(last_uses, values.range().len(), 0);
        reset(stores_outputs, blocks.len(), false);
        reset(hints, blocks.len(), Hint::None);
        for (block, span) in (0..).zip(blocks).filter(|&(block, _)| plan.position(block).is_some()) {
            for instruction in &module.instructions[span.range()] {
                for_each_use(module, instruction, block, |value, user| {
                    if let Some(last) = last_uses.get_mut(value.wrapping_sub(values.start) as usize) {
                        *last = plan.position(user).unwrap_or(0).max(*last);
                    }
                });
                if matches!(Opcode::of(module, instruction), Some(Opcode::StoreOutput | Opcode::StorePatchConstant))
                    || callee(module, instruction).is_some()
                {
                    // Those around a loop that is marked have been marked with it.
                    plan.loops_around(block)
                        .find(|&header| std::mem::replace(&mut stores_outputs[header as usize], true));
                }
            }
            let last = span.end - 1;
            for header in targets(module, &module.instructions[last as usize]).filter(|&to| graph.dominates(to, block))
            {
                hints[header as usize] = hint(module, last, Some(hints[header as usize]));
            }
        }
    }

    fn find_escaping_values(&mut self, values: Span) {
        let module = self.module;
        let blocks = &self.module.blocks[self.flow.blocks.range()];
        let Flow { plan, last_uses, escaping, .. } = &mut *self.flow;
        for (block, span) in (0..).zip(blocks).filter(|&(block, _)| plan.loops_around(block).next().is_some()) {
            for value in
                module.instructions[span.range()].iter().filter(|each| each.has_result()).map(|each| each.result)
            {
                let left = plan.loop_left(block, last_uses[(value.0 - values.start) as usize]);
                escaping.extend(left.map(|header| (plan.position(header), value)));
            }
        }
        escaping.order_by(|a, b| b.cmp(a));
    }

    fn step(&mut self, index: u32, step: Step) -> Result<()> {
        let module = self.module;
        let mut opened = None;
        match step {
            Step::Expect(block) => {
                self.flow.phis[block as usize] = self.b.new_registers(self.phis(block).count() as u32)
            }
            Step::ExpectLoop(header) => {
                let position = self.flow.plan.position(header);
                while let Some((_, value)) = self.flow.escaping.pop_if(|&mut (next, _)| next == position) {
                    self.defs[value].kept = Some(self.b.new_registers(2));
                }
            }
            Step::Code(block) => self.block_code(block)?,
            Step::Edge { from, to } => {
                self.block = from;
                self.phis(to)
                    .try_for_each(|(reg, phi)| self.pass(reg, phi, to).map_err(|error| locate(module, phi, error)))?;
            }
            Step::Block => opened = Some(self.b.begin_block()),
            Step::Loop(header) => opened = Some(self.begin_loop(header)),
            Step::If(block) | Step::Switch(block) => {
                let last = self.last(block);
                (self.block, self.b.place) = (block, last.offset);
                opened = self.begin_choice(last).map_err(|error| locate(module, last, error))?;
            }
            Step::Else => self.b.begin_else(),
            Step::Case { from, to } => self.begin_case(self.last(from), to),
            Step::End => {
                let region = self.b.region();
                self.flow.regions.pop_if(|&mut (_, open)| open == region);
                self.b.end();
            }
            Step::Break(opener) => self.b.break_to(self.region(opener)),
            Step::Continue(opener) => self.b.continue_to(self.region(opener)),
            Step::Return => {
                let last = self.last(self.block);
                self.leave(last).map_err(|error| locate(module, last, error))?;
            }
            Step::Nothing => {}
        }
        self.flow.regions.extend(opened.map(|region| (index, region)));
        Ok(())
    }

    fn region(&self, opener: u32) -> Region {
        self.flow.regions[self.flow.regions.partition_point(|&(step, _)| step < opener)].1
    }

    fn block_code(&mut self, block: u32) -> Result<()> {
        let module = self.module;
        let code = self.code(block);
        let mut first = 0;
        self.block = block;
        for (reg, phi) in self.phis(block) {
            let scalar = self.holder(phi.ty);
            let form = match self.defs[phi.result].form {
                _ if scalar.is_some() => Form::Number,
                // It enters a loop undefined.
                Form::Missing if self.is_handle(phi.ty) => Form::SOMEWHERE_IN_HEAP,
                form => form,
            };
            let value = self.b.read(reg, Mask::X, scalar.unwrap_or(Scalar::I32));
            self.define(phi.result, Def::new(form, value)).map_err(|error| locate(module, phi, error))?;
            first += 1;
        }
        for instruction in &code[first..code.len() - 1] {
            self.instruction(instruction).map_err(|error| locate(module, instruction, error))?;
        }
        Ok(())
    }

    /// Gives a phi of the block `to` its value for the edge from the current block.
    fn pass(&mut self, reg: Reg, phi: &Instruction, to: u32) -> Result<()> {
        let pairs = self.module.pairs(phi);
        let found = pairs
            .binary_search_by_key(&self.block, |&[block, _]| block)
            .map_err(|_| errors::missing_edge(self.block))?;
        let incoming = ValueId(pairs[found][1]);
        let value = match self.holder(phi.ty) {
            Some(scalar) => self.typed(incoming, scalar)?,
            None if matches!(self.module[incoming].kind, Kind::Undefined | Kind::Null) => return Ok(()),
            None => {
                let Def { form, value, .. } = self.def(incoming)?;
                let known = &mut self.defs[phi.result];
                known.form = form.join(if known.form == Form::Missing { form } else { known.form })?;
                known.block = to;
                if form == Form::Number { return Err(errors::wrong_result()) } else { value }
            }
        };
        self.b.write(reg, Mask::X, value);
        Ok(())
    }

    fn begin_loop(&mut self, header: u32) -> Region {
        let mut carried = std::mem::take(&mut self.flow.carried);
        carried.clear();
        for (reg, phi) in self.phis(header) {
            carried.push(Carried { reg, mask: Mask::X, scalar: self.holder(phi.ty).unwrap_or(Scalar::I32) });
        }
        if self.flow.stores_outputs[header as usize] {
            self.carry_outputs(&mut carried);
        }
        let region = self.b.begin_loop(&carried, self.flow.hints[header as usize], 0);
        self.flow.carried = carried;
        region
    }

    /// Opens the `if` or the `switch` for the last instruction of the current block. Nothing breaks to an `if`.
    fn begin_choice(&mut self, last: &Instruction) -> Result<Option<Region>> {
        let module = self.module;
        let operands = module.words(last.operands);
        let hint = hint(module, self.span(self.block).end - 1, None);
        if last.operation == Operation::Branch {
            let condition = self.typed(ValueId(operands[0]), Scalar::Bool)?;
            self.b.begin_if(condition, hint);
            return Ok(None);
        }
        let selector = ValueId(operands[1]);
        let labels = &mut self.flow.labels;
        let ty @ Type::Int(_) = *module.type_of(selector) else { return Err(errors::wrong_operand(&"an integer")) };
        labels.clear();
        for &[_, label] in &module.pairs(last)[1..] {
            let number = module.number(ValueId(label)).filter(|_| *module.type_of(ValueId(label)) == ty);
            labels.push(number.ok_or_else(|| errors::wrong_operand(&"a constant of the selector's type"))?);
        }
        labels.order();
        if let Some(pair) = labels.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(errors::repeated_case(pair[0]));
        }
        let mut selector = self.number(selector)?;
        if self.b.ty(selector).scalar.bits() < 32 {
            selector = self.resize(selector, Scalar::I32, false);
        }
        Ok(Some(self.b.begin_switch(selector, hint)))
    }

    fn begin_case(&mut self, switch: &Instruction, to: u32) {
        let (module, pairs) = (self.module, self.module.pairs(switch));
        let cases = &pairs[1 + pairs[1..].partition_point(|&[block, _]| block < to)..];
        let own = cases.iter().take_while(|&&[block, _]| block == to);
        self.flow.labels.clear();
        self.flow.labels.extend(own.filter_map(|&[_, label]| module.number(ValueId(label))));
        self.b.begin_case(&self.flow.labels, pairs[0][0] == to);
    }
}

fn reset<T: Clone>(list: &mut Vec<T>, length: usize, item: T) {
    list.clear();
    list.resize(length, item);
}

/// The blocks to which the last instruction of a block can go.
fn targets<'a>(module: &'a Module, last: &Instruction) -> impl Iterator<Item = u32> + use<'a> {
    let operands = module.words(last.operands);
    let (blocks, step) = match last.operation {
        Operation::Jump => (operands, 1),
        Operation::Branch => (&operands[1..], 1),
        Operation::Switch => (operands, 2),
        _ => (&[][..], 1),
    };
    blocks.iter().step_by(step).copied()
}

/// Calls `visit` with each value that an instruction of `block` uses, and the block that must have it. An argument
/// that is metadata may be taken for a value, which at worst costs a register.
fn for_each_use(module: &Module, instruction: &Instruction, block: u32, mut visit: impl FnMut(u32, u32)) {
    let operands = module.words(instruction.operands);
    let values = match instruction.operation {
        Operation::Phi => return module.pairs(instruction).iter().for_each(|&[from, value]| visit(value, from)),
        Operation::Jump => &[],
        Operation::Extract | Operation::Branch => &operands[..1],
        Operation::Switch => &operands[1..2],
        _ => operands,
    };
    values.iter().for_each(|&value| visit(value, block));
}

/// What the author asked of a branch or, given what is known of it so far, of the loop that the branch repeats.
fn hint(module: &Module, instruction: u32, of_loop: Option<Hint>) -> Hint {
    const MAX_ITEMS: usize = 16;
    let asked = module.attachments_of(instruction).find_map(|attachment| {
        let node = module.node(attachment.node);
        match (of_loop, node.item(1).text(), node.item(2).number()) {
            (None, "dx.controlflow.hints", Some(1)) => Some(Hint::Keep),
            (None, "dx.controlflow.hints", Some(2)) => Some(Hint::Flatten),
            (None, ..) => None,
            (Some(_), ..) => {
                let mut options = node.items().take(MAX_ITEMS);
                options.any(|option| option.item(0).text() == "llvm.loop.unroll.disable").then_some(Hint::Keep)
            }
        }
    });
    asked.or(of_loop).unwrap_or(Hint::None)
}
