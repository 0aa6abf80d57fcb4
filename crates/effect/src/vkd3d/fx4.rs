//! `fx_4_0` to `fx_5_0`. Interface variables are not listed.

use dxshade_base::variables::{BaseType, TypeClass};
use dxshade_base::{Mask, Result};

use super::{Lines, expression, extent, joined, number};
use crate::listing::Text;
use crate::model::*;
use crate::states::{Info, Takes};

pub(super) fn write(out: &mut Lines<'_>, effect: &Effect) -> Result<()> {
    let mut listing = Listing { out, version: effect.version };
    effect.buffers.iter().try_for_each(|buffer| listing.buffer(buffer))?;
    let mut objects = effect.parameters.iter().filter(|it| it.ty.class != TypeClass::InterfacePointer);
    objects.try_for_each(|object| listing.object(object))?;
    for group in &effect.groups {
        let techniques = |out: &mut Lines<'_>| {
            group.techniques.iter().try_for_each(|it| Listing { out, version: effect.version }.technique(it))
        };
        if effect.version == Version::Fx5_0 {
            out.start(format_args!("fxgroup {}", Text(&group.name)));
            annotations(out, &group.annotations)?;
            out.body(techniques)?;
        } else {
            techniques(out)?;
        }
    }
    Ok(())
}

struct Listing<'a, 'b> {
    out: &'a mut Lines<'b>,
    version: Version,
}

impl Listing<'_, '_> {
    fn buffer(&mut self, buffer: &Buffer) -> Result<()> {
        self.out.put(format_args!("cbuffer {}", Text(&buffer.name)));
        buffer.register.inspect(|register| self.out.put(format_args!(" : register(b{register})")));
        annotations(self.out, &buffer.annotations)?;
        self.out.body(|out| {
            buffer.variables.iter().try_for_each(|variable| {
                let &Parameter { ref semantic, offset, user_packed, .. } = variable;
                out.start(declaration(variable));
                if !semantic.is_empty() {
                    out.put(format_args!(" : {}", Text(semantic)));
                }
                if user_packed {
                    out.put(format_args!(" : packoffset(c{}.{})", offset / 16, Mask::lane(offset as u8 / 4 % 4)));
                }
                annotations(out, &variable.annotations)?;
                if let Value::Numbers(words) = &variable.value {
                    out.put(format_args!(" = {{ {} }}", numbers(&variable.ty, words)));
                }
                out.put(format_args!(";    // Offset: {}, size {}.\n", variable.offset, variable.ty.size));
                Ok(())
            })
        })
    }

    fn object(&mut self, object: &Parameter) -> Result<()> {
        let out = &mut *self.out;
        let version = self.version;
        let is_array = object.ty.elements > 1;
        out.put(declaration(object));
        let end = if is_array { ",\n" } else { "\n" };
        match &object.value {
            Value::Strings(texts) => {
                out.put(" = ");
                out.enclosed(["{", "}"], |out| {
                    texts.iter().for_each(|text| out.start(format_args!("\"{}\"{end}", Text(text))));
                    Ok(())
                })?;
            }
            Value::Blocks(blocks) => {
                out.put(" = ");
                out.enclosed(["{", "}"], |out| {
                    blocks.iter().try_for_each(|block| match is_array {
                        true => out.enclosed(["{", "},\n"], |out| states(out, version, block)),
                        false => states(out, version, block).map(|()| out.put(end)),
                    })
                })?;
            }
            Value::Shaders(shaders) => {
                out.put(" = ");
                out.enclosed(["{", "}"], |out| {
                    shaders.iter().try_for_each(|it| shader(out, version, it).map(|()| out.put(end)))
                })?;
            }
            _ => {}
        }
        out.put(";\n");
        annotations(out, &object.annotations)
    }

    fn technique(&mut self, technique: &Technique) -> Result<()> {
        let version = self.version;
        self.out.start(format_args!(
            "technique{} {}",
            if version == Version::Fx5_0 { 11 } else { 10 },
            Text(&technique.name)
        ));
        annotations(self.out, &technique.annotations)?;
        self.out.body(|out| {
            technique.passes.iter().try_for_each(|pass| {
                out.start(format_args!("pass {}", Text(&pass.name)));
                annotations(out, &pass.annotations)?;
                out.body(|out| states(out, version, &pass.states))
            })
        })
    }
}

fn declaration(Parameter { name, ty, .. }: &Parameter) -> String {
    format!("{} {}{}", Text(&ty.name), Text(name), extent(ty.elements))
}

fn numbers(ty: &Type, words: &[u32]) -> String {
    joined(words.iter().map(|&bits| number(ty.base, bits)))
}

fn annotations(out: &mut Lines<'_>, all: &[Parameter]) -> Result<()> {
    out.annotations(all.iter(), |out, annotation| {
        let value = match &annotation.value {
            Value::Numbers(words) => numbers(&annotation.ty, words),
            Value::Strings(texts) => joined(texts.iter().map(|text| format!("\"{}\"", Text(text)))),
            _ => String::new(),
        };
        let (open, close) = if annotation.ty.elements > 0 { ("{ ", " }") } else { ("", "") };
        out.start(format_args!("{} = {open}{value}{close};\n", declaration(annotation)));
        Ok(())
    })
}

fn shader(out: &mut Lines<'_>, version: Version, shader: &Shader) -> Result<()> {
    if shader.code.is_empty() {
        out.start("NULL");
        return Ok(());
    }
    out.shader(&shader.code)?;
    for (stream, declaration) in shader.stream_output.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
        let stream = if version == Version::Fx5_0 { format!("{stream} ") } else { String::new() };
        out.put(format_args!("\n/* Stream output {stream}declaration: \"{}\" */", Text(declaration)));
    }
    if version == Version::Fx5_0 && !shader.stream_output.is_empty() {
        out.put(format_args!("\n/* Rasterized stream {} */", shader.rasterized_stream));
    }
    Ok(())
}

fn states(out: &mut Lines<'_>, version: Version, states: &[State]) -> Result<()> {
    for state in states {
        let info = Info::of(version, state.name);
        // Before fx_4_1 all render targets blend alike.
        let is_common = version == Version::Fx4_0 && (38..=43).contains(&info.number);
        let index = info.indices.filter(|&count| count > 1 && !is_common).map(|_| format!("[{}]", state.index));
        let name = if state.name == "AntialiasedLineEnable" { "AntializedLineEnable" } else { state.name };
        out.start(format_args!("{name}{} = ", index.unwrap_or_default()));
        match &state.value {
            StateValue::Null => out.put("()"),
            StateValue::Constant(values) => out.put(constant(info, values)),
            StateValue::Variable(name) => out.put(Text(name)),
            StateValue::Element { array, index } => {
                out.put(format_args!("{}[", Text(array)));
                match index {
                    Index::Constant(element) => out.put(element),
                    Index::Variable(name) => out.put(Text(name)),
                    Index::Expression(expression) => evaluated(out, expression)?,
                }
                out.put(']');
            }
            StateValue::Expression(expression) => evaluated(out, expression)?,
            StateValue::Shader(inline) => {
                out.put('\n');
                out.nested(|out| shader(out, version, inline))?;
            }
        }
        out.put(";\n");
    }
    Ok(())
}

fn evaluated(out: &mut Lines<'_>, expression: &Expression) -> Result<()> {
    out.put("eval(\n");
    expression::write(out, &expression.code).map(|()| out.start(')'))
}

/// The bits of each number are read as the state's type, whatever their own.
fn constant(info: Info, values: &[Number]) -> String {
    let spell = |&Number { bits, .. }: &Number| match (info.takes, info.enumerants().iter().find(|row| row.1 == bits)) {
        (_, Some((name, _))) => format!("{name} /* {bits} */"),
        (Takes::Byte, _) => format!("{bits:#04x}"),
        (Takes::Float | Takes::Floats(_), _) => general(f32::from_bits(bits)),
        _ => bits.to_string(),
    };
    let base = match info.takes {
        Takes::Bool => "bool",
        Takes::Byte => "byte",
        Takes::Float | Takes::Floats(_) => "float",
        _ => "uint",
    };
    let lanes = if values.len() == 1 { String::new() } else { values.len().to_string() };
    format!("{base}{lanes}({})", joined(values.iter().map(spell)))
}

/// As C's `%g`.
fn general(value: f32) -> String {
    let rounded = format!("{value:.5e}");
    let Some((digits, Ok(exponent))) = rounded.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>()))
    else {
        return number(BaseType::Float, value.to_bits());
    };
    match exponent {
        -4..6 => rounded.parse::<f64>().unwrap_or_default().to_string(),
        _ => format!("{}e{exponent:+03}", digits.trim_end_matches('0').trim_end_matches('.')),
    }
}
