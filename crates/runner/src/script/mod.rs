//! The `.shader_test` format, as `docs/testing.md` describes it: text in, sections out.
//!
//! Nothing here knows a route or a driver, so a file is parsed once and whole, and a mistake in a part that this
//! machine would skip is still an error.

mod command;
mod condition;
mod cursor;
mod probe;
mod resource;

use anyhow::{Context, Result, bail};
use dxshade::Stage;

pub(crate) use command::*;
pub(crate) use condition::{Condition, Requirements, parse_model};
use cursor::Cursor;
pub(crate) use probe::Region;
pub(crate) use resource::*;

/// In the order of the pipeline.
pub(crate) const STAGES: &[(&str, Stage)] = &[
    ("vertex", Stage::Vertex),
    ("hull", Stage::Hull),
    ("domain", Stage::Domain),
    ("geometry", Stage::Geometry),
    ("pixel", Stage::Pixel),
    ("compute", Stage::Compute),
];

#[derive(Debug)]
pub(crate) enum Source {
    Hlsl(String),
    Effect(String),
    Assembly(String),
    Bytecode(Vec<u8>),
    /// That of the stage before, from which the options have a geometry shader generated.
    Preceding,
}

#[derive(Debug)]
pub(crate) struct Shader {
    /// Of the header; 0 for the vertex shader that `draw quad` installs.
    pub line: u32,
    pub stage: Stage,
    pub source: Source,
    /// When it must not compile.
    pub fails: Condition,
}

#[derive(Debug)]
pub(crate) enum Section {
    Require(Requirements),
    Shader(Shader),
    NoShader(Stage),
    /// It is only compiled, and its stage means nothing.
    Effect(Shader),
    Preprocess {
        line: u32,
        source: String,
        fails: bool,
    },
    Resource(Slot, Resource),
    Sampler(Slot, Sampler),
    InputLayout(Vec<InputElement>),
    /// JSON to lay over the translator's options, for one stage or for all.
    Options(Option<Stage>, serde_json::Value),
    Test(Vec<TestLine>),
}

/// A line's number, from 1, and its text.
type Line<'a> = (u32, &'a str);

pub(crate) fn parse(text: &str) -> Result<Vec<Section>> {
    let lines: Vec<Line> =
        (1..).zip(text.lines()).filter(|(_, line)| !line.is_empty() && !line.starts_with('%')).collect();
    let sections = lines.chunk_by(|_, (_, next)| !next.starts_with('['));
    let parse = |lines: &[Line]| {
        let (number, header) = lines[0];
        parse_section(number, header, &lines[1..]).with_context(|| format!("in the section at line {number}"))
    };
    sections.map(parse).collect()
}

fn parse_section(number: u32, header: &str, body: &[Line]) -> Result<Section> {
    let header = header.trim_end().strip_prefix('[').and_then(|header| header.strip_suffix(']'));
    let header = &mut Cursor::new(header.context("expected a header in square brackets")?);
    let section = if header.accept("require") {
        Section::Require(fold(body, Requirements::default(), Requirements::add)?)
    } else if header.accept("test") {
        Section::Test(map(body, TestLine::parse)?)
    } else if header.accept("input layout") {
        Section::InputLayout(map(body, |_, line| InputElement::parse(line))?)
    } else if header.accept("options") {
        Section::Options(header.choose(STAGES).ok(), serde_json::from_str(&text_of(body))?)
    } else if header.accept("preproc") {
        Section::Preprocess { line: number, source: text_of(body), fails: header.accept("fail") }
    } else if header.accept("effect") {
        let stage = Stage::default();
        let source = Source::Effect(text_of(body));
        Section::Effect(Shader { line: number, stage, source, fails: parse_qualifiers(header)? })
    } else if let Ok(stage) = header.choose(STAGES) {
        parse_shader(number, stage, header, body)?
    } else {
        match Slot::parse(header).context("unknown section")? {
            slot if slot.kind == SlotKind::Sampler => {
                Section::Sampler(slot, fold(body, Sampler::default(), Sampler::add)?)
            }
            slot => Section::Resource(slot, fold(body, Resource::unspecified(slot.kind), Resource::add)?),
        }
    };
    header.finish().map(|()| section)
}

fn parse_shader(line: u32, stage: Stage, header: &mut Cursor, body: &[Line]) -> Result<Section> {
    header.require("shader")?;
    let source = if header.accept("none") {
        return Ok(Section::NoShader(stage));
    } else if header.accept("generated") {
        Source::Preceding
    } else if header.accept("asm") {
        Source::Assembly(text_of(body))
    } else if ["d3dbc-hex", "dxbc-tpf-hex", "dxbc-dxil-hex"].iter().any(|qualifier| header.accept(qualifier)) {
        Source::Bytecode(map(body, |_, line| parse_hex(line.rest()))?.concat())
    } else {
        Source::Hlsl(text_of(body))
    };
    Ok(Section::Shader(Shader { line, stage, source, fails: parse_qualifiers(header)? }))
}

/// When the source must not compile.
fn parse_qualifiers(header: &mut Cursor) -> Result<Condition> {
    let mut fails = Condition::default();
    while let Ok(counts) = header.choose(&[("fail", true), ("notimpl", true), ("todo", false)]) {
        let condition = Condition::parse(header)?;
        if counts {
            fails.or(condition);
        }
    }
    Ok(fails)
}

fn parse_hex(line: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for word in line.split_whitespace().take_while(|word| !word.starts_with('%')) {
        match u32::from_str_radix(word, 16) {
            Ok(value) if word.len() == 8 => bytes.extend(value.to_le_bytes()),
            _ => bail!("`{word}` is not eight hexadecimal digits"),
        }
    }
    Ok(bytes)
}

fn text_of(body: &[Line]) -> String {
    body.iter().flat_map(|&(_, line)| [line, "\n"]).collect()
}

fn map<T>(body: &[Line], mut rule: impl FnMut(u32, &mut Cursor) -> Result<T>) -> Result<Vec<T>> {
    let lines = body.iter().filter(|(_, line)| !line.trim().is_empty());
    lines
        .map(|&(number, line)| rule(number, &mut Cursor::new(line)).with_context(|| format!("line {number}")))
        .collect()
}

fn fold<T>(body: &[Line], mut value: T, rule: fn(&mut T, &mut Cursor) -> Result<()>) -> Result<T> {
    map(body, |_, line| rule(&mut value, line))?;
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_empty_lines_leave_the_source() {
        let sections = parse("% a\n[pixel shader todo]\nfloat a;\n\n% b\n  [numthreads]\n").unwrap();
        let [Section::Shader(Shader { line: 2, source: Source::Hlsl(source), .. })] = &sections[..] else {
            panic!("{sections:?}")
        };
        assert_eq!(source, "float a;\n  [numthreads]\n");
    }

    #[test]
    fn a_mistake_is_an_error_with_its_line() {
        let error = parse("[test]\ndraw quad\nprobe (0, 0) rgba(1, x)\n").unwrap_err();
        assert_eq!(format!("{error:#}"), "in the section at line 1: line 3: `x` is no number");
    }
}
