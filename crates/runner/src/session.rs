//! Playing the steps of one file on an executor.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use dxshade::{Dimension, Options, Output, Stage};

use crate::compiler::Compiler;
use crate::executor::{CannotRun, Program, Raster, Work};
use crate::plan::{Selection, Step};
use crate::program::Bound;
use crate::report::Outcome;
use crate::script::{Command, Draw, Expectation, Format, InputElement, Resource, Section, Shader};
use crate::script::{Slot, SlotKind, Source, TestLine, Topology};
use crate::state::{DrawFacts, FoldedState, Neighbours};
use crate::target::Target;
use crate::tools;

/// What uniforms hold until they are set: a huge float, so that reading one shows.
const UNSET_UNIFORM: u32 = 0x7f7f_7f7f;

pub(crate) struct Session<'a> {
    target: Target,
    compiler: Compiler<'a>,
    bound: Bound,
    raster: Raster,
    folded: FoldedState,
    uniforms: Vec<u32>,
    specialization: BTreeMap<u32, u32>,
    /// The required feature that the driver lacks.
    missing: Option<&'static str>,
    /// Why probes cannot pass: the last draw or dispatch failed, or some other step since.
    fault: Option<Outcome>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(target: Target, overlay: Option<&str>, compiler: Compiler<'a>) -> Result<Self> {
        let (raster, uniforms, specialization) = Default::default();
        Ok(Self {
            target,
            compiler,
            bound: Bound::new(target.open()?),
            raster,
            folded: FoldedState::new(target, overlay)?,
            uniforms,
            specialization,
            missing: None,
            fault: None,
        })
    }

    /// Takes a step, and gives its outcome if it is a check. An error ends the file.
    pub(crate) fn step(&mut self, step: &Step) -> Result<Option<Outcome>> {
        let result = match (step, self.missing) {
            (Step::Require(features), _) => {
                self.missing = features.iter().copied().find(|feature| !self.bound.executor.supports(feature));
                self.bound.placed.clear();
                Ok(())
            }
            (Step::Select(..), _) => Ok(()),
            (Step::Verdict { shader, dialect, accepted }, _) => self.compiler.check_verdict(shader, dialect, *accepted),
            (Step::Preprocess { source, fails, .. }, _) => self.compiler.check_preprocessor(source, *fails),
            (_, Some(feature)) => {
                return Ok(step.check().map(|_| Outcome::Skipped(format!("the driver lacks {feature}"))));
            }
            (Step::Run(TestLine { command: Command::Probe(_), .. }, _), None) if self.fault.is_some() => {
                return Ok(self.fault.clone());
            }
            (Step::Declare(section), None) => return self.declare(section).map(|()| None),
            (Step::Run(line, selection), None) => self.run(line, selection),
        };
        if step.check().is_some() {
            return Ok(Some(result.into()));
        }
        if result.is_err() {
            self.fault = Some(result.into());
        }
        Ok(None)
    }

    fn declare(&mut self, section: &Section) -> Result<()> {
        match section {
            Section::Resource(slot, resource) => {
                self.bound.create(*slot, resource.clone()).with_context(|| format!("cannot create {slot}"))?;
            }
            Section::Sampler(slot, sampler) => drop(self.bound.samplers.insert(*slot, *sampler)),
            Section::InputLayout(elements) => self.bound.layout.clone_from(elements),
            _ => {}
        }
        Ok(())
    }

    fn run(&mut self, line: &TestLine, selection: &Selection) -> Result<()> {
        match line.command {
            Command::Uniform { offset, ref words } => self.set_uniforms(offset, words)?,
            Command::Specialize(id, bits) => drop(self.specialization.insert(id, bits)),
            Command::Bind(slot, place) => drop(self.bound.placed.insert(place, slot)),
            Command::Raster(change) => self.raster.apply(change),
            Command::Legacy(change) => self.folded.apply(change),
            Command::Clear(slot, value) => {
                self.provide_render_target()?;
                self.bound.executor.execute(Work::Clear(slot, value))?;
            }
            Command::Copy { from, to } => self.bound.executor.execute(Work::Copy { from, to })?,
            Command::Dispatch(groups) => {
                let program = self.program(selection, None)?;
                self.bound.executor.execute(Work::Dispatch(&program, groups))?;
            }
            Command::Draw(draw) => self.draw(draw, selection)?,
            Command::DrawQuad => self.draw_quad(selection)?,
            Command::Probe(ref probe) => {
                probe.check(&self.bound.executor.read(&probe.region)?)?;
            }
            Command::Translate(_, expectation, ref text) => self.check_translation(selection, expectation, text)?,
        }
        Ok(())
    }

    fn set_uniforms(&mut self, offset: usize, words: &[u32]) -> Result<()> {
        let end = offset + words.len();
        self.uniforms.resize(end.next_multiple_of(4).max(self.uniforms.len()), UNSET_UNIFORM);
        self.uniforms[offset..end].copy_from_slice(words);
        self.bound.create(Slot::new(SlotKind::Cbv, 0), Resource::buffer(self.uniforms.iter().copied()))
    }

    fn provide_render_target(&mut self) -> Result<()> {
        let first = Slot::new(SlotKind::Rtv, 0);
        if [first, Slot::new(SlotKind::Dsv, 0)].iter().any(|slot| self.bound.resources.contains_key(slot)) {
            return Ok(());
        }
        self.bound.create(first, Resource::new(Dimension::Texture2d, Format::COLOUR, [640, 480, 1]))
    }

    fn draw_quad(&mut self, selection: &Selection) -> Result<()> {
        let corners = [-2.0, -2.0, -2.0, 4.0, 4.0, -2.0].map(f32::to_bits);
        self.bound.create(Slot::new(SlotKind::VertexBuffer, 0), Resource::buffer(corners))?;
        let format = Format { channels: 2, ..Format::COLOUR };
        self.bound.layout = vec![InputElement { buffer: 0, format, semantic: "position".into(), index: 0 }];
        self.draw(Draw::new(Topology::TriangleList, 3), selection)
    }

    fn draw(&mut self, draw: Draw, selection: &Selection) -> Result<()> {
        self.provide_render_target()?;
        let mut program = self.program(selection, Some(draw.topology))?;
        // OpenGL would want its inputs written all the same.
        program.modules.retain(|module| module.0 != Stage::Pixel || self.raster.stream.is_some());
        // Direct3D 9 has its pixel centres at whole numbers.
        self.raster.viewport_shift = if selection.dialect.model.major < 4 { 0.5 } else { 0.0 };
        self.bound.executor.execute(Work::Draw(&program, &self.raster, draw))
    }

    fn program(&mut self, selection: &Selection, topology: Option<Topology>) -> Result<Program> {
        self.fault = None;
        ensure!(!selection.shaders.is_empty(), "there is no shader to run");
        let mut program =
            Program { specialization: self.specialization.clone().into_iter().collect(), ..Program::default() };
        let mut neighbours = self.neighbours(selection, topology)?;
        for shader in &selection.shaders {
            let (output, options) = self.translate(shader, selection, topology, &neighbours)?;
            neighbours.follow(&output);
            self.bound.link(&mut program, output, &options)?;
        }
        Ok(program)
    }

    /// Direct3D 9 lets a pixel shader read what no vertex shader writes. OpenGL does not link those, so the vertex
    /// shader is told what follows it.
    fn neighbours(&mut self, selection: &Selection, topology: Option<Topology>) -> Result<Neighbours> {
        let mut neighbours = Neighbours::default();
        let has_more_stages =
            selection.shaders.iter().any(|it| matches!(it.stage, Stage::Hull | Stage::Domain | Stage::Geometry));
        ensure!(
            !has_more_stages || self.bound.executor.supports("geometry-shader"),
            CannotRun("geometry or tessellation stages")
        );
        if let [_, pixel] = selection.shaders[..]
            && self.target == Target::Glsl
            && selection.dialect.model.major < 4
        {
            neighbours.pixel_inputs = Some(self.translate(pixel, selection, topology, &neighbours)?.0.inputs);
        }
        Ok(neighbours)
    }

    fn translate(
        &mut self,
        shader: &Shader,
        selection: &Selection,
        topology: Option<Topology>,
        neighbours: &Neighbours,
    ) -> Result<(Output, Options)> {
        let attachments =
            self.bound.resources.iter().filter(|(slot, _)| matches!(slot.kind, SlotKind::Rtv | SlotKind::Dsv));
        let samples = attachments.map(|(_, resource)| resource.samples).min().unwrap_or(1);
        let facts = DrawFacts { samples, points: topology == Some(Topology::PointList) };
        let options = self.folded.options(shader.stage, selection, facts, neighbours)?;
        let shader = if let Source::Preceding = shader.source { selection.before(shader)? } else { shader };
        Ok((self.compiler.translate(shader, &selection.dialect, &options)?, options))
    }

    fn check_translation(&mut self, selection: &Selection, expectation: Expectation, text: &str) -> Result<()> {
        let shader = selection.shaders.first().context("that stage has no shader")?;
        let translation = self.translate(shader, selection, None, &Neighbours::default());
        if expectation == Expectation::Fails {
            let error = format!("{:#}", translation.err().context("it translates")?);
            ensure!(error.contains(text), "it fails otherwise: {error}");
            return Ok(());
        }
        let (output, options) = translation?;
        tools::validate(&output.code, options.spirv.environment)?;
        let listing = tools::disassemble(&output.code)?;
        match (expectation, listing.lines().find(|line| line.contains(text))) {
            (Expectation::Has, None) => bail!("no line has `{text}`"),
            (Expectation::Lacks, Some(line)) => bail!("it has `{line}`"),
            _ => Ok(()),
        }
    }
}
