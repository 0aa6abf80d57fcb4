//! The lines of `[test]`.

use anyhow::{Result, anyhow, ensure};
use dxshade::Stage;
use dxshade::options::{Comparison, FogDistance, FogMode};

use super::STAGES;
use super::condition::Condition;
use super::cursor::Cursor;
use super::probe::{Probe, Scalar};
use super::resource::{Slot, parse_comparison};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topology {
    PointList,
    LineList,
    LineStrip,
    TriangleList,
    TriangleStrip,
    LineListAdjacency,
    TriangleListAdjacency,
    Patches(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Draw {
    pub topology: Topology,
    pub vertices: u32,
    pub instances: u32,
    pub first_vertex: u32,
    pub first_instance: u32,
}

impl Draw {
    pub(crate) const fn new(topology: Topology, vertices: u32) -> Self {
        Self { topology, vertices, instances: 1, first_vertex: 0, first_instance: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlendFactor {
    Zero,
    One,
    /// The second source of dual-source blending.
    Source1Colour,
}

/// A change to the state that the driver applies.
#[derive(Clone, Copy, Debug)]
pub(crate) enum RasterChange {
    Depth(Comparison),
    DepthBounds([f32; 2]),
    SampleMask(u32),
    Viewport(usize, [f32; 4]),
    /// The factors of the source and the destination.
    Blend([BlendFactor; 2]),
    /// Which stream of the geometry shader is rasterized, if any.
    Stream(Option<u32>),
}

/// A change to the Direct3D 9 state that the translator folds into shaders.
#[derive(Clone, Copy, Debug)]
pub(crate) enum LegacyChange {
    AlphaTest(Comparison, f32),
    FlatShading(bool),
    ClipPlane(usize, Option<[f32; 4]>),
    PointSprite(bool),
    /// The size, its minimum and its maximum.
    PointSize([f32; 3]),
    FogColour([f32; 4]),
    /// The numbers are the start and the end, or the density twice.
    Fog(FogMode, FogDistance, [f32; 2]),
}

/// What `translate` expects of a stage's translation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expectation {
    /// It is valid, and a line of its listing has the text.
    Has,
    /// It is valid, and no line of its listing has the text.
    Lacks,
    /// It is refused, with the text in the message.
    Fails,
}

#[derive(Clone, Debug)]
pub(crate) enum Command {
    Uniform {
        offset: usize,
        words: Vec<u32>,
    },
    /// The identifier and the bits of a specialization constant.
    Specialize(u32, u32),
    /// Puts a resource at a set, binding and array element, whatever the translator reports.
    Bind(Slot, [u32; 3]),
    Raster(RasterChange),
    Legacy(LegacyChange),
    Clear(Slot, [f32; 4]),
    Copy {
        from: Slot,
        to: Slot,
    },
    Dispatch([u32; 3]),
    Draw(Draw),
    DrawQuad,
    Probe(Probe),
    Translate(Stage, Expectation, String),
}

#[derive(Debug)]
pub(crate) struct TestLine {
    pub number: u32,
    pub condition: Condition,
    pub command: Command,
}

impl TestLine {
    pub(super) fn parse(number: u32, line: &mut Cursor) -> Result<Self> {
        let mut condition = Condition::always();
        loop {
            if line.accept("if") {
                condition = Condition::parse(line)?;
            } else if line.accept("todo") || line.accept("bug") {
                // These excuse other programs, and not us.
                Condition::parse(line)?;
            } else {
                return Ok(Self { number, condition, command: parse_command(line)? });
            }
        }
    }
}

type Rule = fn(&mut Cursor) -> Result<Command>;

const COMMANDS: &[(&str, Rule)] = {
    use {Command::*, LegacyChange::*, RasterChange::*};
    &[
        ("uniform", parse_uniform),
        ("specialize", |line| Ok(Specialize(line.word()?, line.datum()?))),
        ("bind", |line| Ok(Bind(Slot::parse(line)?, line.require("at").and_then(|()| line.repeat(Cursor::word))?))),
        ("clear", parse_clear),
        ("copy", |line| Ok(Copy { from: Slot::parse(line)?, to: Slot::parse(line)? })),
        ("dispatch", |line| line.repeat(Cursor::word).map(Dispatch)),
        ("draw quad", |_| Ok(DrawQuad)),
        ("draw", parse_draw),
        ("probe", |line| self::Probe::parse(line).map(Probe)),
        ("translate", parse_translate),
        ("depth", |line| Ok(Raster(Depth(parse_comparison(line)?)))),
        ("depth-bounds", |line| Ok(Raster(DepthBounds(line.repeat(Cursor::real)?)))),
        ("sample mask", |line| Ok(Raster(SampleMask(line.word()?)))),
        ("viewport", parse_viewport),
        ("blend", |line| Ok(Raster(Blend([parse_blend_factor(line)?, parse_blend_factor(line)?])))),
        ("rasterize none", |_| Ok(Raster(Stream(None)))),
        ("rasterize stream", |line| Ok(Raster(Stream(Some(line.word()?))))),
        ("alpha test", |line| Ok(Legacy(AlphaTest(parse_comparison(line)?, line.real().unwrap_or(0.0))))),
        ("shade mode", |line| Ok(Legacy(FlatShading(line.choose(&[("flat", true), ("linear", false)])?)))),
        ("clip-plane", parse_clip_plane),
        ("point-sprite", |line| Ok(Legacy(PointSprite(line.switch()?)))),
        ("point-size", |line| Ok(Legacy(PointSize(line.repeat(Cursor::real)?)))),
        ("fog-colour", |line| Ok(Legacy(FogColour(line.repeat(Cursor::real)?)))),
        ("fog", parse_fog),
    ]
};

fn parse_command(line: &mut Cursor) -> Result<Command> {
    line.choose(COMMANDS)?(line)
}

fn parse_uniform(line: &mut Cursor) -> Result<Command> {
    use Scalar::*;
    let offset = line.word()? as usize;
    let (scalar, count) = line.choose(&[
        ("float", (F32, 1)),
        ("float4", (F32, 4)),
        ("int", (I32, 1)),
        ("int4", (I32, 4)),
        ("uint", (U32, 1)),
        ("uint4", (U32, 4)),
        ("double2", (F64, 2)),
        ("int64_t2", (I64, 2)),
        ("uint64_t2", (U64, 2)),
    ])?;
    let mut words = Vec::new();
    for _ in 0..count {
        let bits = match scalar {
            F32 | F64 => scalar.parse(line)?,
            _ => line.optional(|line| scalar.parse(line)).unwrap_or(0),
        };
        words.extend(&[bits as u32, (bits >> 32) as u32][..scalar.bytes() / 4]);
    }
    Ok(Command::Uniform { offset, words })
}

fn parse_clear(line: &mut Cursor) -> Result<Command> {
    let slot = Slot::parse(line)?;
    let value = if slot.kind == super::SlotKind::Dsv { [line.real()?; 4] } else { line.repeat(Cursor::real)? };
    Ok(Command::Clear(slot, value))
}

fn parse_draw(line: &mut Cursor) -> Result<Command> {
    let topology = match line.optional(Cursor::word) {
        Some(points) => line.require("control point patch list").map(|()| Topology::Patches(points))?,
        None => line.choose(&[
            ("point list", Topology::PointList),
            ("line list adjacency", Topology::LineListAdjacency),
            ("line list", Topology::LineList),
            ("line strip", Topology::LineStrip),
            ("triangle list adjacency", Topology::TriangleListAdjacency),
            ("triangle list", Topology::TriangleList),
            ("triangle strip", Topology::TriangleStrip),
        ])?,
    };
    let vertices = line.word()?;
    let instances = line.optional(Cursor::word).unwrap_or(1);
    let [first_vertex, first_instance] = if line.accept("from") { line.repeat(Cursor::word)? } else { [0, 0] };
    Ok(Command::Draw(Draw { topology, vertices, instances, first_vertex, first_instance }))
}

fn parse_translate(line: &mut Cursor) -> Result<Command> {
    use Expectation::*;
    let stage = line.choose(STAGES)?;
    let expectation = line.choose(&[("has", Has), ("lacks", Lacks), ("fails", Fails)])?;
    ensure!(!line.rest().is_empty(), "no text to look for");
    Ok(Command::Translate(stage, expectation, line.rest().into()))
}

fn parse_viewport(line: &mut Cursor) -> Result<Command> {
    let index = line.word()? as usize;
    ensure!(index < 4, "there are four viewports");
    let rectangle = line.list(Cursor::real)?.try_into().map_err(|_| anyhow!("a viewport has four numbers"))?;
    Ok(Command::Raster(RasterChange::Viewport(index, rectangle)))
}

fn parse_blend_factor(line: &mut Cursor) -> Result<BlendFactor> {
    line.choose(&[("zero", BlendFactor::Zero), ("one", BlendFactor::One), ("src1-colour", BlendFactor::Source1Colour)])
}

fn parse_clip_plane(line: &mut Cursor) -> Result<Command> {
    let index = line.word()? as usize;
    ensure!(index < 8, "there are eight clip planes");
    let plane = if line.accept("disable") { None } else { Some(line.repeat(Cursor::real)?) };
    Ok(Command::Legacy(LegacyChange::ClipPlane(index, plane)))
}

fn parse_fog(line: &mut Cursor) -> Result<Command> {
    use FogMode::*;
    let mode = line.choose(&[("disable", Off), ("none", Vertex), ("linear", Linear), ("exp", Exp), ("exp2", Exp2)])?;
    let distance = line.choose(&[("ortho", FogDistance::Z), ("non-ortho", FogDistance::W)]).unwrap_or(FogDistance::W);
    let numbers = match mode {
        Linear => line.repeat(Cursor::real)?,
        Exp | Exp2 => [line.real()?; 2],
        _ => [0.0, 1.0],
    };
    Ok(Command::Legacy(LegacyChange::Fog(mode, distance, numbers)))
}
