//! A module in the text form of LLVM 3.7, as `dxc -dumpbin` prints it. Debug information is named but not spelled out.

mod instructions;
mod metadata;
mod values;
mod vkd3d;

use std::fmt::{self, Write};

use dxshade_base::{IndexVec, Result};
use dxshade_container::Container;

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
    let mut printer = Printer {
        module: &module,
        out: Text { text: String::with_capacity(8 * program.bitcode.len()), limit },
        names: module.values.iter().map(|_| Name::Number(0)).collect(),
        labels: vec![Name::Number(0); module.blocks.len()],
        first_block: 0,
        nodes: metadata::Numbering::of(&module),
        attribute_sets: Vec::new(),
        depth: 0,
    };
    module.value_names.iter().for_each(|&(value, name)| printer.names[value] = Name::Given(name));
    for &(block, name) in &module.block_names {
        printer.labels.get_mut(block as usize).into_iter().for_each(|label| *label = Name::Given(name));
    }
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

impl Printer<'_> {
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
        for (id, ty) in module.types.enumerate() {
            if let Type::Structure { members, name: Some(_), is_packed } = *ty {
                self.ty(id)?;
                self.put(" = type ")?;
                self.members(members, is_packed, |printer, member| printer.ty(TypeId(member)))?;
                self.put("\n")?;
            }
        }
        self.put(if module.globals.is_empty() { "" } else { "\n" })?;
        self.number_values(module.globals.iter().map(|global| global.value), &mut 0);
        module.globals.iter().try_for_each(|global| self.global(global))?;
        module.functions.iter().try_for_each(|function| self.function(function))?;
        self.put("\n")?;
        for (number, set) in std::mem::take(&mut self.attribute_sets).into_iter().enumerate() {
            write!(self.out, "attributes #{number} = {{")?;
            module.attributes_of(set).try_for_each(|attribute| self.attribute(attribute))?;
            self.put(" }\n")?;
        }
        self.all_metadata()
    }

    /// Numbers those that have no name.
    fn number_values(&mut self, values: impl Iterator<Item = ValueId>, next: &mut u32) {
        values.for_each(|value| number(&mut self.names[value], next));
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
        let mut next = 0;
        self.number_values(arguments.clone(), &mut next);
        for block in function.blocks.range() {
            number(&mut self.labels[block], &mut next);
            let code = module.instructions[module.blocks[block].range()].iter();
            self.number_values(code.filter(|each| each.has_result()).map(|each| each.result), &mut next);
        }
        write!(self.out, "\n{} {}", if has_body { "define" } else { "declare" }, linkage_name(function.linkage))?;
        self.ty(result)?;
        self.put(" ")?;
        self.value(function.value)?;
        self.put("(")?;
        match has_body {
            true => self.list(arguments, |printer, argument| printer.typed_value(argument.0))?,
            false => self.list(module.words(parameters), |printer, &parameter| printer.ty(TypeId(parameter)))?,
        }
        self.put(")")?;
        if module.attributes_of(function.attributes).next().is_some() {
            let known = self.attribute_sets.iter().position(|&set| set == function.attributes);
            write!(self.out, " #{}", known.unwrap_or(self.attribute_sets.len()))?;
            self.attribute_sets.extend(known.is_none().then_some(function.attributes));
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
            given => self.name("", given).and_then(|()| self.put(":\n"))?,
        }
        self.module.blocks[block].range().try_for_each(|index| self.instruction(index))
    }
}

fn number(name: &mut Name, next: &mut u32) {
    if let Name::Number(number) = name {
        *number = std::mem::replace(next, *next + 1);
    }
}
