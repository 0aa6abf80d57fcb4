//! `fx_4_0` to `fx_5_0`. Interface variables are not listed.

use std::ops::RangeInclusive;

use dxshade_base::variables::BaseType;
use dxshade_base::{Mask, Result};

use super::{Lines, expression, extent, joined, number};
use crate::listing::{Text, constructor};
use crate::model::*;
use crate::states::{Info, Takes};

/// The states from `SrcBlend` to `BlendOpAlpha`, which all render targets share before `fx_4_1`.
const BLEND_FUNCTION: RangeInclusive<u32> = 38..=43;

pub(super) fn write(out: &mut Lines<'_>, effect: &Effect) -> Result<()> {
    let version = effect.version;
    effect.buffers.iter().try_for_each(|each| buffer(out, each))?;
    let mut objects = effect.parameters.iter().filter(|parameter| !parameter.ty.is_interface());
    objects.try_for_each(|each| object(out, version, each))?;
    for group in &effect.groups {
        let techniques =
            |out: &mut Lines<'_>| group.techniques.iter().try_for_each(|each| technique(out, version, each));
        if version == Version::Fx5_0 {
            title(out, "fxgroup", &group.name, &group.annotations)?;
            out.body(techniques)?;
        } else {
            techniques(out)?;
        }
    }
    Ok(())
}

fn buffer(out: &mut Lines<'_>, buffer: &Buffer) -> Result<()> {
    out.put(format_args!("cbuffer {}", Text(&buffer.name)));
    if let Some(register) = buffer.register {
        out.put(format_args!(" : register(b{register})"));
    }
    annotations(out, &buffer.annotations)?;
    out.body(|out| buffer.variables.iter().try_for_each(|each| variable(out, each)))
}

fn variable(out: &mut Lines<'_>, variable: &Parameter) -> Result<()> {
    let Parameter { semantic, ty, offset, .. } = variable;
    out.start(declaration(variable));
    if !semantic.is_empty() {
        out.put(format_args!(" : {}", Text(semantic)));
    }
    if variable.user_packed {
        out.put(format_args!(" : packoffset(c{}.{})", offset / 16, Mask::lane((offset / 4 % 4) as u8)));
    }
    annotations(out, &variable.annotations)?;
    if let Value::Numbers(words) = &variable.value {
        out.put(format_args!(" = {{ {} }}", numbers(ty, words)));
    }
    out.put(format_args!(";    // Offset: {offset}, size {}.\n", ty.size));
    Ok(())
}

fn object(out: &mut Lines<'_>, version: Version, object: &Parameter) -> Result<()> {
    let is_array = object.ty.elements > 1;
    let end = if is_array { ",\n" } else { "\n" };
    out.put(declaration(object));
    match &object.value {
        Value::Strings(texts) => initializer(out, texts, end, |out, text| {
            out.start(format_args!("\"{}\"", Text(text)));
            Ok(())
        })?,
        Value::Blocks(blocks) if is_array => {
            initializer(out, blocks, end, |out, block| out.enclosed(["{", "}"], |out| states(out, version, block)))?;
        }
        Value::Blocks(blocks) => initializer(out, blocks, end, |out, block| states(out, version, block))?,
        Value::Shaders(shaders) => initializer(out, shaders, end, |out, each| shader(out, version, each))?,
        _ => {}
    }
    out.put(";\n");
    annotations(out, &object.annotations)
}

/// ` = { … }`, with `end` after each element.
fn initializer<T>(
    out: &mut Lines<'_>,
    elements: &[T],
    end: &str,
    write: impl Fn(&mut Lines<'_>, &T) -> Result<()>,
) -> Result<()> {
    out.put(" = ");
    out.enclosed(["{", "}"], |out| {
        for element in elements {
            write(out, element)?;
            out.put(end);
        }
        Ok(())
    })
}

fn technique(out: &mut Lines<'_>, version: Version, technique: &Technique) -> Result<()> {
    let keyword = if version == Version::Fx5_0 { "technique11" } else { "technique10" };
    title(out, keyword, &technique.name, &technique.annotations)?;
    out.body(|out| {
        technique.passes.iter().try_for_each(|pass| {
            title(out, "pass", &pass.name, &pass.annotations)?;
            out.body(|out| states(out, version, &pass.states))
        })
    })
}

/// The first lines of a group, technique or pass.
fn title(out: &mut Lines<'_>, keyword: &str, name: &str, notes: &[Parameter]) -> Result<()> {
    out.start(format_args!("{keyword} {}", Text(name)));
    annotations(out, notes)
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
        let is_common = version == Version::Fx4_0 && BLEND_FUNCTION.contains(&info.number);
        let index = info.indices.filter(|&count| count > 1 && !is_common).map(|_| format!("[{}]", state.index));
        // vkd3d misspells this one.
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
    expression::write(out, &expression.code)?;
    out.start(')');
    Ok(())
}

/// The bits of each number are read as the state's type, whatever their own.
fn constant(info: Info, values: &[Number]) -> String {
    constructor(info, values, |Number { bits, .. }| match (info.takes, info.enumerant(bits)) {
        (_, Some(name)) => format!("{name} /* {bits} */"),
        (Takes::Byte, _) => format!("{bits:#04x}"),
        (Takes::Float | Takes::Floats(_), _) => general(f32::from_bits(bits)),
        _ => bits.to_string(),
    })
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
