//! A module in the text form of LLVM 3.7, as `dxc -dumpbin` prints it. Debug information is named but not spelled out.

mod instructions;
mod metadata;
mod values;
mod vkd3d;

use std::fmt::{self, Write};

use dxshade_base::{IndexVec, Result};
use dxshade_container::Container;
use rustc_hash::FxHashMap;

pub use self::vkd3d::{disassemble_as_vkd3d, signature_rows};
use crate::bitcode::{Attribute, Detail, Function, Global, Module, Span, Type, TypeId, ValueId};
use crate::errors;
use crate::program::Program;

/// Types and constants can share their parts, so a small module can spell out to any length.
const MAX_BYTES_FOR_EACH_BYTE: usize = 1024;

/// The listing of the container's DXIL, of any kind of shader.
pub fn disassemble(container: &Container<'_>) -> Result<String> {
    let program = Program::of(container)?;
    let mut module = Module::default();
    module.read(&program, Detail::Everything)?;
    let limit = program.bitcode.len().saturating_mul(MAX_BYTES_FOR_EACH_BYTE).min(dxshade_base::limits::INPUT_BYTES);
    let mut printer = Printer::new(&module, Text { text: String::with_capacity(8 * program.bitcode.len()), limit });
    match printer.module(&program) {
        Ok(()) => Ok(printer.out.text),
        Err(fmt::Error) => Err(errors::listing_too_long(limit).at_offset(program.origin)),
    }
}

/// Text that refuses to grow past a limit.
struct Text {
    text: String,
    limit: usize,
}

impl Write for Text {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        self.text.push_str(more);
        if self.text.len() > self.limit { Err(fmt::Error) } else { Ok(()) }
    }
}

#[derive(Clone, Copy)]
enum Name {
    Given(Span),
    Number(u32),
}

struct Printer<'a> {
    module: &'a Module,
    out: Text,
    names: IndexVec<ValueId, Name>,
    labels: Vec<Name>,
    /// That of the current function, in `labels`.
    first_block: usize,
    nodes: metadata::Numbering,
    /// The sets of attributes that have been named, in the order of their numbers.
    attribute_sets: Vec<u32>,
    /// The position of each in `attribute_sets`.
    attribute_numbers: FxHashMap<u32, usize>,
    /// How many constants are being printed inside one another.
    depth: usize,
}

/// Those of LLVM's own attributes that DXC gives to functions.
fn attribute_name(number: u32) -> Option<&'static str> {
    Some(match number {
        2 => "alwaysinline",
        4 => "inlinehint",
        12 => "noduplicate",
        14 => "noinline",
        17 => "noreturn",
        18 => "nounwind",
        20 => "readnone",
        21 => "readonly",
        43 => "convergent",
        45 => "argmemonly",
        _ => return None,
    })
}

fn linkage_name(number: u8) -> &'static str {
    match number {
        2 => "appending ",
        3 => "internal ",
        9 => "private ",
        12 => "available_externally ",
        11 | 19 => "linkonce_odr ",
        _ => "",
    }
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, out: Text) -> Self {
        // Each function numbers what is still unnamed when it is printed.
        let mut names: IndexVec<ValueId, Name> = module.values.iter().map(|_| Name::Number(0)).collect();
        let mut labels = vec![Name::Number(0); module.blocks.len()];
        for &(value, name) in &module.value_names {
            names[value] = Name::Given(name);
        }
        for &(block, name) in &module.block_names {
            if let Some(label) = labels.get_mut(block as usize) {
                *label = Name::Given(name);
            }
        }
        let nodes = metadata::Numbering::of(module);
        Self {
            module,
            out,
            names,
            labels,
            first_block: 0,
            nodes,
            attribute_sets: Vec::new(),
            attribute_numbers: FxHashMap::default(),
            depth: 0,
        }
    }

    fn put(&mut self, text: &str) -> fmt::Result {
        self.out.write_str(text)
    }

    /// Prints each item, with commas between.
    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        items.into_iter().enumerate().try_for_each(|(index, item)| {
            self.put(if index == 0 { "" } else { ", " })?;
            each(self, item)
        })
    }

    fn module(&mut self, program: &Program<'_>) -> fmt::Result {
        let module = self.module;
        writeln!(self.out, "; {}_{}_{}\n", program.kind_name(), program.model.major, program.model.minor)?;
        for (name, text) in [("datalayout", module.data_layout), ("triple", module.triple)] {
            write!(self.out, "target {name} = ")?;
            self.quoted(module.text(text))?;
            self.put("\n")?;
        }
        self.put("\n")?;
        self.named_types()?;
        self.put(if module.globals.is_empty() { "" } else { "\n" })?;
        self.number_values(module.globals.iter().map(|global| global.value), &mut 0);
        module.globals.iter().try_for_each(|global| self.global(global))?;
        module.functions.iter().try_for_each(|function| self.function(function))?;
        self.put("\n")?;
        self.attribute_sets()?;
        self.all_metadata()
    }

    fn named_types(&mut self) -> fmt::Result {
        for (id, ty) in self.module.types.enumerate() {
            if let Type::Structure { members, name: Some(_), is_packed } = *ty {
                self.ty(id)?;
                self.put(" = type ")?;
                self.members(members, is_packed, |printer, member| printer.ty(TypeId(member)))?;
                self.put("\n")?;
            }
        }
        Ok(())
    }

    fn attribute_sets(&mut self) -> fmt::Result {
        for (number, set) in std::mem::take(&mut self.attribute_sets).into_iter().enumerate() {
            write!(self.out, "attributes #{number} = {{")?;
            self.module.attributes_of(set).try_for_each(|attribute| self.attribute(attribute))?;
            self.put(" }\n")?;
        }
        Ok(())
    }

    /// Numbers those that have no name.
    fn number_values(&mut self, values: impl Iterator<Item = ValueId>, next: &mut u32) {
        values.for_each(|value| number(&mut self.names[value], next));
    }

    /// Arguments, blocks and results share one sequence.
    fn number_locals(&mut self, function: &Function, arguments: impl Iterator<Item = ValueId>) {
        let (module, mut next) = (self.module, 0);
        self.number_values(arguments, &mut next);
        for block in function.blocks.range() {
            number(&mut self.labels[block], &mut next);
            let code = module.instructions[module.blocks[block].range()].iter();
            self.number_values(code.filter(|each| each.has_result()).map(|each| each.result), &mut next);
        }
    }

    fn global(&mut self, global: &Global) -> fmt::Result {
        self.value(global.value)?;
        let linkage = if global.initializer.is_none() { "external " } else { linkage_name(global.linkage) };
        write!(self.out, " = {linkage}{}", if global.is_address_unnamed { "unnamed_addr " } else { "" })?;
        if global.space != 0 {
            write!(self.out, "addrspace({}) ", global.space)?;
        }
        self.put(if global.is_constant { "constant " } else { "global " })?;
        match global.initializer {
            Some(initializer) => self.typed_value(initializer.0)?,
            None => self.ty(global.ty)?,
        }
        self.alignment(global.alignment)?;
        self.put("\n")
    }

    /// It is stored as one more than its logarithm, or as 0 if there is none.
    fn alignment(&mut self, stored: u8) -> fmt::Result {
        if stored == 0 { Ok(()) } else { write!(self.out, ", align {}", 1u64 << ((stored - 1) % 64)) }
    }

    fn attribute(&mut self, attribute: Attribute) -> fmt::Result {
        self.put(" ")?;
        match attribute {
            Attribute::Known(number) if let Some(name) = attribute_name(number) => self.put(name),
            Attribute::Known(number) => write!(self.out, "\"attribute {number}\""),
            Attribute::Text(key, value) if value.range().is_empty() => self.quoted(self.module.text(key)),
            Attribute::Text(key, value) => {
                self.quoted(self.module.text(key))?;
                self.put("=")?;
                self.quoted(self.module.text(value))
            }
        }
    }

    fn function(&mut self, function: &Function) -> fmt::Result {
        let module = self.module;
        let has_body = !function.blocks.range().is_empty();
        let Type::Function { result, parameters } = module.types[function.ty] else { return Ok(()) };
        let arguments = (function.values.start..function.values.end).map(ValueId).take(parameters.range().len());
        self.number_locals(function, arguments.clone());
        write!(self.out, "\n{} {}", if has_body { "define" } else { "declare" }, linkage_name(function.linkage))?;
        self.ty(result)?;
        self.put(" ")?;
        self.value(function.value)?;
        self.put("(")?;
        if has_body {
            self.list(arguments, |printer, argument| printer.typed_value(argument.0))?;
        } else {
            self.list(module.words(parameters), |printer, &parameter| printer.ty(TypeId(parameter)))?;
        }
        self.put(")")?;
        if module.attributes_of(function.attributes).next().is_some() {
            let number = *self.attribute_numbers.entry(function.attributes).or_insert_with(|| {
                self.attribute_sets.push(function.attributes);
                self.attribute_sets.len() - 1
            });
            write!(self.out, " #{number}")?;
        }
        if has_body {
            self.put(" {\n")?;
            self.first_block = function.blocks.start as usize;
            function.blocks.range().try_for_each(|block| self.block(block))?;
            self.put("}")?;
        }
        self.put("\n")
    }

    fn block(&mut self, block: usize) -> fmt::Result {
        self.put(if block == self.first_block { "" } else { "\n" })?;
        match self.labels[block] {
            Name::Number(_) if block == self.first_block => {}
            Name::Number(number) => writeln!(self.out, "; <label>:{number}")?,
            given => {
                self.name("", given)?;
                self.put(":\n")?;
            }
        }
        self.module.blocks[block].range().try_for_each(|index| self.instruction(index))
    }
}

fn number(name: &mut Name, next: &mut u32) {
    if let Name::Number(number) = name {
        *number = *next;
        *next += 1;
    }
}
