//! DXIL in vkd3d's dialect, which is not LLVM's text but the assembly of Shader Model 5 stretched over it.
//!
//! Each value is a register `sr`, numbered when it is first named. A vector is put together in `r` registers just
//! before its use. Handles and addresses print nothing, and appear in the operands that use them. What vkd3d refuses
//! goes by the name that DXIL has for it.

mod declarations;
mod instructions;
mod operations;
mod resources;

use std::fmt::Display;

use dxshade_base::d3d::Stage;
use dxshade_base::vkd3d::Scientific;
use dxshade_base::{IndexVec, Order, Result, ResultExt};
use dxshade_container::Container;
use dxshade_ir::{Interface, Resource};

use crate::bitcode::{Detail, Instruction, Kind, Metadata, Module, Type, TypeId, ValueId};
use crate::errors;
use crate::lift::Entry;
use crate::program::Program;

/// How many times larger than its bitcode a listing may be. Variables can share their initial values.
const MAX_GROWTH: usize = 1024;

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
        limit: MAX_GROWTH * program.bitcode.len(),
        out: String::new(),
        meanings: module.values.iter().map(|_| Meaning::Unnamed).collect(),
        ranges: Default::default(),
        counts: Counts::default(),
        inputs: Vec::new(),
        literals: Literals::Typed,
        instruction: Instruction::new(crate::bitcode::Operation::Return),
    };
    printer.shader(&interface, &entry).at_offset(program.origin).map(|()| printer.out)
}

/// How many rows each element of the input, output and patch constant signatures has.
pub fn signature_rows(container: &Container<'_>) -> Result<[Vec<usize>; 3]> {
    let mut module = Module::default();
    module.read(&Program::of(container)?, Detail::Everything)?;
    let signatures = module.named("dx.entryPoints").item(0).item(2);
    let rows = |record: Metadata<'_>| record.item(6).number().unwrap_or(1) as usize;
    Ok([0, 1, 2].map(|signature| signatures.item(signature).items().map(rows).collect()))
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
    /// A variable, and an element of it.
    Address(Storage, u32, Option<ValueId>),
    /// Another name for a value, after a cast that changes nothing.
    Alias(ValueId),
}

#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Constant,
    Temporary,
    SharedScalar,
    SharedArray,
}

/// How the current instruction prints its literals.
#[derive(Clone, Copy, PartialEq)]
enum Literals {
    /// By their type, with integers unsigned.
    Typed,
    Signed,
    /// A float only if it is a normal one.
    Moved,
    Bits,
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
        self.state(interface);
        self.resources()?;
        let declarations = std::mem::take(&mut self.out);

        // Registers are numbered in the order of the module, but the phases are listed in their own.
        let mut bodies =
            [(entry.main, "hs_control_point_phase"), (entry.patch, "hs_fork_phase")].map(|it| (it, String::new()));
        let mut order = bodies.each_mut();
        order.order_by_key(|((function, _), _)| *function);
        for ((function, title), text) in order {
            if let Some(function) = *function {
                if self.stage == Stage::Hull {
                    self.top(title);
                }
                self.function(function);
                *text = std::mem::take(&mut self.out);
            }
        }
        self.out = declarations;
        self.out.extend(self.inputs.drain(..).chain(bodies.map(|(_, text)| text)));
        Ok(())
    }

    fn function(&mut self, index: usize) {
        let module = self.module;
        for (block, label) in module.blocks[module.functions[index].blocks.range()].iter().zip(1..) {
            self.top(format_args!("label l{label}"));
            for &instruction in &module.instructions[block.range()] {
                self.instruction = instruction;
                self.counts.vectors = 0;
                self.literals = Literals::Typed;
                self.translate();
            }
        }
    }

    fn check_limit(&self) -> Result<()> {
        if self.out.len() > self.limit { Err(errors::listing_too_long(self.limit)) } else { Ok(()) }
    }

    /// A line that is not indented.
    fn top(&mut self, text: impl Display) {
        self.out += &format!("{text}\n");
    }

    fn line(&mut self, mnemonic: &str, operands: &[String]) {
        self.out.extend([
            self.indent,
            mnemonic,
            if operands.is_empty() { "" } else { " " },
            &operands.join(", "),
            "\n",
        ]);
    }

    /// An instruction that gives the current result, or these lanes of it.
    fn define(&mut self, mnemonic: &str, lanes: &str, sources: &[String]) {
        let result = self.result(lanes);
        let precise = if self.instruction.is_precise { " [precise(x)]" } else { "" };
        self.line(&[mnemonic, precise].concat(), &[&[result], sources].concat());
    }

    fn result(&mut self, lanes: &str) -> String {
        match self.instruction.has_result() {
            true => self.lanes_of(self.instruction.result, lanes),
            false => "null".into(),
        }
    }

    fn new_register(&mut self) -> u32 {
        self.counts.registers += 1;
        self.counts.registers
    }

    /// The operand of the current instruction at this position. A call's first is the function.
    fn operand(&self, position: usize) -> Option<ValueId> {
        let value = self.module.words(self.instruction.operands).get(position).copied();
        value.filter(|&value| (value as usize) < self.meanings.len()).map(|value| self.resolve(ValueId(value)))
    }

    fn resolve(&self, value: ValueId) -> ValueId {
        if let Meaning::Alias(other) = self.meanings[value] { other } else { value }
    }

    fn number(&self, position: usize) -> Option<u64> {
        self.module.number(self.operand(position)?)
    }

    fn is_undefined(&self, position: usize) -> bool {
        self.operand(position).is_none_or(|value| matches!(self.module[value].kind, Kind::Undefined))
    }

    fn source(&mut self, position: usize) -> String {
        self.operand(position).map_or("undef".into(), |value| self.value(value))
    }

    fn sources(&mut self, positions: impl IntoIterator<Item = usize>) -> Vec<String> {
        positions.into_iter().map(|position| self.source(position)).collect()
    }

    fn value(&mut self, value: ValueId) -> String {
        self.lanes_of(self.resolve(value), "")
    }

    fn lanes_of(&mut self, value: ValueId, lanes: &str) -> String {
        let text = match (self.module[value].kind, self.literal(value)) {
            (Kind::Undefined, _) => "undef".into(),
            (_, Some((letter, literal))) => format!("{letter}({literal})"),
            _ => {
                let number =
                    if let Meaning::Register(number) = self.meanings[value] { number } else { self.new_register() };
                self.meanings[value] = Meaning::Register(number);
                format!("sr{number}{lanes}")
            }
        };
        text + self.precision(self.module[value].ty)
    }

    fn literal(&self, value: ValueId) -> Option<(char, String)> {
        let bits = self.module.number(value)?;
        Some(match *self.module.type_of(value) {
            Type::Int(1) => ('l', (bits != 0).to_string()),
            Type::Float(16) => ('l', self.single(half::f16::from_bits(bits as u16).into())),
            Type::Float(32) => ('l', self.single(f32::from_bits(bits as u32))),
            Type::Float(_) => ('d', format!("{}l", Scientific::Double(f64::from_bits(bits)))),
            Type::Int(64) => ('d', bits.to_string()),
            Type::Int(16) if self.literals != Literals::Signed => ('l', (bits as i16 as u32).to_string()),
            _ if self.literals == Literals::Signed => ('l', (bits as i32).to_string()),
            _ => ('l', bits.to_string()),
        })
    }

    fn single(&self, value: f32) -> String {
        match self.literals {
            Literals::Bits => value.to_bits().to_string(),
            Literals::Moved if value.to_bits() == 0 => "0".into(),
            Literals::Moved if !value.is_normal() => format!("{:#010x}", value.to_bits()),
            _ => Scientific::Single(value).to_string(),
        }
    }

    /// The type of the first lane, member or element.
    fn scalar(&self, ty: TypeId) -> Type {
        self.module.types[self.module.part(ty, Some(0)).unwrap_or(ty)]
    }

    fn precision(&self, ty: TypeId) -> &'static str {
        match self.scalar(ty) {
            Type::Float(16) => " {min16f}",
            Type::Int(16) => " {min16u}",
            _ => "",
        }
    }

    /// `[3]`, or `[sr1 + 0]`.
    fn index(&mut self, index: Option<ValueId>) -> String {
        match index.map(|index| (index, self.module.number(index))) {
            Some((_, Some(number))) => format!("[{number}]"),
            Some((index, None)) => format!("[{} + 0]", self.value(index)),
            None => "[0]".into(),
        }
    }

    /// Puts scalars together, unless there is just one or they are all literals.
    fn vector(&mut self, parts: &[Option<ValueId>]) -> String {
        let literals: Option<Vec<_>> = parts.iter().map(|&part| Some(self.literal(part?)?.1)).collect();
        match (parts, literals) {
            ([only], _) => only.map_or("undef".into(), |only| self.value(only)),
            (&[Some(first), ..], Some(mut literals)) => {
                let is_float = matches!(self.module.type_of(first), Type::Float(_));
                literals.resize(4, if is_float { self.single(0.0) } else { "0".into() });
                format!("l({})", literals.join(", "))
            }
            _ => {
                let register = self.counts.vectors;
                self.counts.vectors += 1;
                let literals = std::mem::replace(&mut self.literals, Literals::Moved);
                for (&part, number) in parts.iter().zip(0..) {
                    let source = part.map_or("undef".into(), |part| self.value(part));
                    let is_wide = part.is_some_and(|part| is_wide(*self.module.type_of(part)));
                    let lanes = if is_wide { [".xy", ".zw"][number as usize % 2] } else { lane(number) };
                    self.line("mov", &[format!("r{register}{lanes}"), source]);
                }
                self.literals = literals;
                format!("r{register}.xyzw")
            }
        }
    }

    fn vector_of(&mut self, positions: impl IntoIterator<Item = usize>) -> String {
        self.vector(&positions.into_iter().map(|position| self.operand(position)).collect::<Vec<_>>())
    }

    /// The vector of the operands from `first` on, up to the first that is undefined.
    fn leading(&mut self, first: usize, most: usize) -> String {
        let count = (first..first + most).take_while(|&position| !self.is_undefined(position)).count();
        self.vector_of(first..first + count.max(1))
    }
}

fn is_wide(ty: Type) -> bool {
    matches!(ty, Type::Int(64) | Type::Float(64))
}

/// `.x` to `.w`.
fn lane(number: u64) -> &'static str {
    [".x", ".y", ".z", ".w"][number as usize % 4]
}
