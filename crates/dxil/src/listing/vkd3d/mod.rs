//! DXIL in vkd3d's dialect, which is not LLVM's text but the assembly of Shader Model 5 stretched over it.
//!
//! Each value is a register `sr`, numbered when it is first named. A vector is put together in `r` registers just
//! before its use. Handles and addresses print nothing, and appear in the operands that use them. What vkd3d refuses
//! goes by the name that DXIL has for it.

mod declarations;
mod instructions;
mod memory;
mod operands;
mod operations;
mod resources;
mod varyings;

use std::fmt::Display;

use dxshade_base::d3d::Stage;
use dxshade_base::{IndexVec, Order, Result, ResultExt};
use dxshade_container::Container;
use dxshade_ir::{Interface, Resource};
use rustc_hash::FxHashMap;

use self::operands::Literals;
use crate::bitcode::{Detail, Instruction, Metadata, Module, Operation, ValueId};
use crate::errors;
use crate::fields::{element, entry_point, signature};
use crate::lift::Entry;
use crate::program::Program;

pub fn disassemble_as_vkd3d(container: &Container<'_>, indents: bool) -> Result<String> {
    let program = Program::of(container)?;
    let mut module = Module::default();
    module.read(&program, Detail::Everything)?;
    let mut interface = Interface::default();
    interface.stage = program.stage()?;
    interface.model = program.model;
    let record = module.named("dx.entryPoints").item(0);
    let entry = Entry::read(&module, record, &mut interface).at_offset(program.origin)?;
    let mut printer = Printer {
        module: &module,
        record,
        stage: interface.stage,
        indent: if indents { "    " } else { "" },
        limit: super::MAX_BYTES_FOR_EACH_BYTE * program.bitcode.len(),
        out: String::new(),
        meanings: module.values.iter().map(|_| Meaning::Unnamed).collect(),
        ranges: Default::default(),
        range_numbers: FxHashMap::default(),
        sample_index_input: varyings::sample_index_input(record),
        counts: Counts::default(),
        inputs: Vec::new(),
        literals: Literals::Typed,
        instruction: Instruction::new(Operation::Return),
    };
    printer.shader(&interface, &entry).at_offset(program.origin).map(|()| printer.out)
}

/// How many rows each element of the input, output and patch constant signatures has.
pub fn signature_rows(container: &Container<'_>) -> Result<[Vec<usize>; 3]> {
    let mut module = Module::default();
    module.read(&Program::of(container)?, Detail::Everything)?;
    let signatures = module.named("dx.entryPoints").item(0).item(entry_point::SIGNATURES);
    let rows = |record: Metadata<'_>| record.item(element::ROWS).number().unwrap_or(1) as usize;
    let kinds = [signature::INPUT, signature::OUTPUT, signature::PATCH_CONSTANT];
    Ok(kinds.map(|kind| signatures.item(kind).items().map(rows).collect()))
}

/// What a value stands for in operands.
#[derive(Clone)]
enum Meaning {
    Unnamed,
    Register(u32),
    /// A range by its class and number, and a register in it.
    Handle {
        class: usize,
        range: usize,
        index: ValueId,
        non_uniform: bool,
    },
    /// A variable by its kind and number, and an element of it.
    Address {
        storage: Storage,
        number: u32,
        index: Option<ValueId>,
    },
    /// Another name for a value, after a cast that changes nothing.
    Alias(ValueId),
}

impl Meaning {
    fn variable(storage: Storage, number: u32) -> Self {
        Self::Address { storage, number, index: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Constant,
    Temporary,
    SharedScalar,
    SharedArray,
}

/// How many there are so far.
#[derive(Default)]
struct Counts {
    registers: u32,
    /// The vectors of the current instruction.
    vectors: u32,
    constants: u32,
    temporaries: u32,
    shared: u32,
}

struct Printer<'a> {
    module: &'a Module,
    /// That of the entry point.
    record: Metadata<'a>,
    stage: Stage,
    indent: &'static str,
    limit: usize,
    out: String,
    meanings: IndexVec<ValueId, Meaning>,
    /// By class, in the order of the metadata.
    ranges: [Vec<Resource>; 4],
    /// By the position of the class, the space and the first register.
    range_numbers: FxHashMap<[u32; 3], usize>,
    sample_index_input: usize,
    counts: Counts,
    /// The declarations of the system's registers that the code has named.
    inputs: Vec<String>,
    /// The one being printed.
    instruction: Instruction,
    literals: Literals,
}

impl Printer<'_> {
    fn shader(&mut self, interface: &Interface, entry: &Entry) -> Result<()> {
        self.top(format_args!("{}_{}_{}", interface.stage, interface.model.major, interface.model.minor));
        self.variables()?;
        self.global_flags();
        self.state(&interface.state);
        self.resources()?;
        let declarations = std::mem::take(&mut self.out);

        // Registers are numbered in the order of the module, but the phases are listed in their own.
        let mut phases = [(entry.main, "hs_control_point_phase"), (entry.patch, "hs_fork_phase")];
        phases.order_by_key(|&(function, _)| function);
        let mut bodies = phases.map(|(function, title)| function.map(|function| self.body(function, title)));
        if entry.patch < entry.main {
            bodies.reverse();
        }
        self.out = declarations;
        self.out.extend(self.inputs.drain(..).chain(bodies.into_iter().flatten()));
        Ok(())
    }

    /// The text of a function. Only a hull shader shows the title.
    fn body(&mut self, index: usize, title: &str) -> String {
        let module = self.module;
        if self.stage == Stage::Hull {
            self.top(title);
        }
        for (block, label) in module.blocks[module.functions[index].blocks.range()].iter().zip(1..) {
            self.top(format_args!("label l{label}"));
            for &instruction in &module.instructions[block.range()] {
                self.instruction = instruction;
                self.counts.vectors = 0;
                self.literals = Literals::Typed;
                self.translate();
            }
        }
        std::mem::take(&mut self.out)
    }

    fn check_limit(&self) -> Result<()> {
        if self.out.len() > self.limit { Err(errors::listing_too_long(self.limit)) } else { Ok(()) }
    }

    /// A line that is not indented.
    fn top(&mut self, text: impl Display) {
        self.out += &format!("{text}\n");
    }

    fn line(&mut self, mnemonic: &str, operands: &[String]) {
        let gap = if operands.is_empty() { "" } else { " " };
        self.out.extend([self.indent, mnemonic, gap, &operands.join(", "), "\n"]);
    }

    /// An instruction that gives the current result.
    fn define(&mut self, mnemonic: &str, sources: &[String]) {
        self.define_lanes(mnemonic, "", sources);
    }

    fn define_lanes(&mut self, mnemonic: &str, lanes: &str, sources: &[String]) {
        let result =
            if self.instruction.has_result() { self.lanes_of(self.instruction.result, lanes) } else { "null".into() };
        let precise = if self.instruction.is_precise { " [precise(x)]" } else { "" };
        self.line(&[mnemonic, precise].concat(), &[&[result], sources].concat());
    }
}
