//! The listing that `D3DDisassemble` prints for an effect. It prints none for `fx_2_0`, which gets the same form.

mod values;

use std::fmt::{self, Write};

use dxshade_base::variables::BaseType;
use dxshade_base::{Error, Mask, Result};

pub(crate) use self::values::{Text, constructor, shape};
use self::values::{constant, declarator, instance, number, shader_notes, type_name, write_initializer};
use crate::budget::check_listing;
use crate::errors;
use crate::expression::listing::write_expression;
use crate::model::*;
use crate::states::{Info, PASS};

/// Where the comment after a variable starts.
const COMMENT_COLUMN: usize = 40;
/// Of the indent.
const STEP: usize = 4;

/// Gives the text for a shader, which is the one at this position of [`Effect::shaders`]. Text of several lines
/// becomes an `asm` block.
pub type ShaderText<'a> = &'a dyn Fn(usize, &Shader) -> Result<String>;

pub fn listing(effect: &Effect, shader_text: ShaderText<'_>) -> Result<String> {
    let version = effect.version;
    let mut listing = Listing { out: String::new(), version, shader_text, shaders: 0, indent: 0, failure: None };
    match listing.effect(effect) {
        Ok(()) => Ok(listing.out),
        Err(_) => Err(listing.failure.unwrap_or_else(errors::formatting)),
    }
}

struct Listing<'a> {
    out: String,
    version: Version,
    shader_text: ShaderText<'a>,
    /// How many have been listed.
    shaders: usize,
    indent: usize,
    /// Why a shader could not be listed, which a `fmt::Error` cannot carry.
    failure: Option<Error>,
}

/// Ends the current line, and starts an indented one.
macro_rules! next_line {
    ($listing:expr, $($text:tt)*) => {
        write!($listing.out, "\n{:1$}{2}", "", $listing.indent, format_args!($($text)*))
    };
}

impl Listing<'_> {
    fn effect(&mut self, effect: &Effect) -> fmt::Result {
        write!(self.out, "//\n// FX Version: {}", effect.version)?;
        if let Version::Fx4_0 | Version::Fx4_1 = effect.version {
            let is_child = effect.buffers.iter().any(|buffer| buffer.shared)
                || effect.parameters.iter().any(|parameter| parameter.shared);
            next_line!(self, "// Child effect (requires effect pool): {is_child}")?;
        }
        self.variables(effect)?;
        if effect.version == Version::Fx5_0 {
            self.heading("groups(s)", effect.groups.len())?;
            effect.groups.iter().try_for_each(|group| self.group(group))?;
        } else {
            effect.groups.iter().try_for_each(|group| self.techniques(group))?;
        }
        self.out.write_char('\n')
    }

    fn variables(&mut self, effect: &Effect) -> fmt::Result {
        let objects = effect.parameters.iter().filter(|parameter| !parameter.ty.is_interface());
        if effect.version == Version::Fx2_0 {
            return self.section("parameter(s)", objects);
        }
        for (shared, word) in [(false, "local"), (true, "shared")] {
            let mut buffers = effect.buffers.iter().filter(|buffer| buffer.shared == shared);
            self.heading(&format!("{word} buffer(s)"), buffers.clone().count())?;
            buffers.try_for_each(|buffer| self.buffer(buffer))?;
            self.section(&format!("{word} object(s)"), objects.clone().filter(|object| object.shared == shared))?;
        }
        self.section("local interface(s)", effect.parameters.iter().filter(|parameter| parameter.ty.is_interface()))
    }

    /// Says how many of something follow, if any do.
    fn heading(&mut self, what: &str, count: usize) -> fmt::Result {
        if count > 0 {
            next_line!(self, "//")?;
            next_line!(self, "// {count} {what}")?;
            next_line!(self, "//")?;
        }
        Ok(())
    }

    fn section<'p>(&mut self, what: &str, parameters: impl Iterator<Item = &'p Parameter> + Clone) -> fmt::Result {
        let count = parameters.clone().count();
        self.heading(what, count)?;
        for parameter in parameters {
            self.parameter(parameter)?;
            self.out.push(';');
        }
        if count > 0 {
            self.out.push('\n');
        }
        Ok(())
    }

    /// Lists what `contents` lists one step further in, between two lines with a bracket each.
    fn inside(&mut self, [open, close]: [char; 2], contents: impl FnOnce(&mut Self) -> fmt::Result) -> fmt::Result {
        next_line!(self, "{open}")?;
        self.indent += STEP;
        contents(self)?;
        self.indent -= STEP;
        next_line!(self, "{close}")
    }

    fn annotations(&mut self, annotations: &[Parameter]) -> fmt::Result {
        if annotations.is_empty() {
            return Ok(());
        }
        self.inside(['<', '>'], |this| {
            annotations.iter().try_for_each(|Parameter { name, ty, value, .. }| {
                next_line!(this, "{} {}", type_name(ty), declarator(name, ty, ""))?;
                this.value(ty, value)?;
                this.out.write_char(';')
            })
        })
    }

    fn buffer(&mut self, buffer: &Buffer) -> fmt::Result {
        let (keyword, letter) = if buffer.is_texture { ("tbuffer", 't') } else { ("cbuffer", 'b') };
        next_line!(self, "{}{keyword} {}", if buffer.single { "single " } else { "" }, Text(&buffer.name))?;
        if let Some(register) = buffer.register {
            write!(self.out, " : register({letter}{register})")?;
        }
        self.annotations(&buffer.annotations)?;
        self.inside(['{', '}'], |this| {
            buffer.variables.iter().try_for_each(|variable| this.buffer_variable(variable))
        })?;
        self.out.write_char('\n')
    }

    fn buffer_variable(&mut self, variable: &Parameter) -> fmt::Result {
        self.parameter(variable)?;
        let column = self.out.len() - self.out.rfind('\n').unwrap_or(0);
        let gap = COMMENT_COLUMN.saturating_sub(column);
        write!(self.out, ";{:gap$}// Offset: {:4}, size: {:4}", "", variable.offset, variable.ty.size)
    }

    fn parameter(&mut self, parameter: &Parameter) -> fmt::Result {
        let Parameter { name, semantic, ty, value, offset, .. } = parameter;
        let modifier = if parameter.shared && self.version == Version::Fx2_0 { "shared " } else { "" };
        next_line!(self, "{modifier}{:7} {}", type_name(ty), declarator(name, ty, semantic))?;
        if parameter.user_packed {
            write!(self.out, " : packoffset(c{}.{})", offset / 16, Mask::lane((offset / 4 % 4) as u8))?;
        }
        self.annotations(&parameter.annotations)?;
        self.value(ty, value)
    }

    fn value(&mut self, ty: &Type, value: &Value) -> fmt::Result {
        match value {
            Value::None => Ok(()),
            Value::Numbers(words) => {
                write_initializer(&mut self.out, words.iter().map(|&bits| number(Number::new(ty.base, bits))))
            }
            Value::Strings(texts) => {
                write_initializer(&mut self.out, texts.iter().map(|text| format!("\"{}\"", Text(text))))
            }
            Value::Instances(instances) => write_initializer(&mut self.out, instances.iter().map(instance)),
            Value::Blocks(blocks) => self.elements(ty, blocks, |this, states| this.states(states, ty.base)),
            Value::Shaders(shaders) => {
                self.out.push_str(" = ");
                let step = if ty.count() == 1 { STEP } else { 0 };
                self.elements(ty, shaders, |this, shader| {
                    this.indent += step;
                    next_line!(this, "")?;
                    this.shader(shader)?;
                    this.indent -= step;
                    Ok(())
                })
            }
        }
    }

    fn elements<T>(&mut self, ty: &Type, elements: &[T], each: impl Fn(&mut Self, &T) -> fmt::Result) -> fmt::Result {
        let list = |this: &mut Self| {
            elements.iter().enumerate().try_for_each(|(position, element)| {
                this.out.push_str(if position > 0 { "," } else { "" });
                each(this, element)
            })
        };
        if ty.count() == 1 { list(self) } else { self.inside(['{', '}'], list) }
    }

    fn shader(&mut self, shader: &Shader) -> fmt::Result {
        if shader.code.is_empty() {
            return self.out.write_str("NULL");
        }
        let text = check_listing(&self.out).and_then(|()| (self.shader_text)(self.shaders, shader));
        let text = text.map_err(|error| {
            self.failure = Some(error);
            fmt::Error
        })?;
        self.shaders += 1;
        if text.contains('\n') {
            self.out.push_str("asm {");
            text.split('\n').try_for_each(|text| next_line!(self, "{:STEP$}{text}", ""))?;
            // FXC indents the empty line before the brace twice.
            write!(self.out, "{:1$}", "", self.indent)?;
            next_line!(self, "}}")?;
        } else {
            self.out.push_str(&text);
        }
        let notes = shader_notes(shader);
        notes.iter().try_for_each(|note| write!(self.out, "\n{:1$}/* {note} */", "", self.indent - STEP))
    }

    /// `block` is the type of what holds them.
    fn states(&mut self, states: &[State], block: BaseType) -> fmt::Result {
        self.inside(['{', '}'], |this| states.iter().try_for_each(|state| this.state(state, block)))
    }

    fn state(&mut self, State { name, index, value, .. }: &State, block: BaseType) -> fmt::Result {
        let info = Info::of(self.version, name);
        let is_indexed = info.indices.is_some() && (self.version != Version::Fx2_0 || block == PASS);
        next_line!(self, "{:8} = ", if is_indexed { format!("{name}[{index}]") } else { name.to_string() })?;
        match value {
            StateValue::Null => self.out.write_str("NULL"),
            StateValue::Constant(numbers) => self.out.write_str(&constant(info, numbers)),
            StateValue::Variable(name) => write!(self.out, "{}", Text(name)),
            StateValue::Element { array, index } => {
                write!(self.out, "{}[", Text(array))?;
                match index {
                    Index::Constant(index) => write!(self.out, "{index}"),
                    Index::Variable(name) => write!(self.out, "{}", Text(name)),
                    Index::Expression(expression) => write_expression(&mut self.out, expression),
                }?;
                self.out.write_char(']')
            }
            StateValue::Expression(expression) => write_expression(&mut self.out, expression),
            StateValue::Shader(shader) => self.shader(shader),
        }?;
        self.out.write_char(';')
    }

    /// The first lines of a group, technique or pass.
    fn title(&mut self, keyword: &str, name: &str, annotations: &[Parameter]) -> fmt::Result {
        next_line!(self, "{keyword}{}{}", if name.is_empty() { "" } else { " " }, Text(name))?;
        self.annotations(annotations)
    }

    fn group(&mut self, group: &Group) -> fmt::Result {
        self.title("fxgroup", &group.name, &group.annotations)?;
        self.inside(['{', '}'], |this| this.techniques(group))?;
        self.out.write_char('\n')
    }

    fn techniques(&mut self, group: &Group) -> fmt::Result {
        let keyword = match self.version {
            Version::Fx2_0 => "technique",
            Version::Fx4_0 | Version::Fx4_1 => "technique10",
            Version::Fx5_0 => "technique11",
        };
        self.heading("technique(s)", group.techniques.len())?;
        for technique in &group.techniques {
            self.title(keyword, &technique.name, &technique.annotations)?;
            self.inside(['{', '}'], |this| technique.passes.iter().try_for_each(|pass| this.pass(pass)))?;
            self.out.push('\n');
        }
        Ok(())
    }

    fn pass(&mut self, pass: &Pass) -> fmt::Result {
        self.title("pass", &pass.name, &pass.annotations)?;
        self.states(&pass.states, PASS)?;
        self.out.write_char('\n')
    }
}
