//! Running one compiled shader of any stage: the pipeline around it, the vertices that feed it, and the outputs to watch.

pub(crate) mod counterparts;
mod data;
mod neighbours;
mod scene;

use anyhow::{Context, Result, bail};
use dxshade::options::{StreamOutput, StreamOutputEntry};
use dxshade::reflection::{Element, Reflection, SystemValue};
use dxshade::{Dimension, Options, Output, Primitive, Stage};

use self::counterparts::rebind;
pub(crate) use self::data::{Data, Word};
use self::neighbours::{FEED, PATCH_CONSTANTS_CBV, PATCH_RECORD_UAV, Ports, rows};
pub(crate) use self::neighbours::{Port, raise_factors, reader};
pub(crate) use self::scene::{Observation, Scene};
use crate::executor::{Program, Raster, Work};
use crate::script::{Draw, Encoding, Format, InputElement, Resource, Slot, SlotKind, Topology};

/// A pixel shader covers a square of this many cells, each two triangles that face opposite ways.
const CELLS: u32 = 4;
const TARGET: [u32; 3] = [24, 24, 1];
const GROUPS: [u32; 3] = [2, 2, 1];
const PRIMITIVES: u32 = 16;
const INSTANCES: u32 = 2;
/// More than a quad with factors of 4 has.
const VERTICES_OF_A_PATCH: u32 = 32;
const NEIGHBOURS_BINDING: u32 = 16;
/// DXC states this limit where the source has none.
const MAX_TESS_FACTOR: f32 = 64.0;

/// A shader's interface, less what is only a habit of its compiler.
pub(crate) fn reflect(bytecode: &[u8]) -> Result<Reflection> {
    let mut reflection = dxshade::reflect(bytecode, &Default::default())?;
    // FXC sometimes declares lanes that no signature has.
    for signature in [&mut reflection.inputs, &mut reflection.outputs, &mut reflection.patch_constants] {
        signature.retain(|element| !element.semantic.is_empty());
    }
    if let Some(state) = &mut reflection.tessellation {
        state.max_factor.get_or_insert(MAX_TESS_FACTOR);
    }
    Ok(reflection)
}

/// A shader, translated, with its neighbours.
pub(crate) struct Rig<'a> {
    own: &'a Reflection,
    /// The trusted shader, which decides what the data and the outputs look like.
    shader: &'a Reflection,
    ports: Ports,
    stages: Vec<(Output, Options)>,
    /// What the vertex buffer holds: the vertex shader's inputs, or what the feeder passes on.
    fed: Vec<Port>,
    topology: Topology,
    vertices_of_a_primitive: u32,
}

impl<'a> Rig<'a> {
    /// `own` describes `bytecode`, and `shader` the trusted one of the pair.
    pub(crate) fn new(bytecode: &[u8], [own, shader]: [&'a Reflection; 2], mut options: Options) -> Result<Self> {
        let (topology, vertices_of_a_primitive) = input_primitive(shader)?;
        let ports = Ports::new(own, shader);
        let mut fed = ports.inputs.clone();
        let is_fed = [SystemValue::None, SystemValue::Position, SystemValue::ClipDistance, SystemValue::CullDistance];
        fed.retain(|port| is_fed.contains(&port.system_value));
        if shader.stage == Stage::Pixel && !fed.iter().any(|port| port.system_value == SystemValue::Position) {
            fed.push(Port::position_after(&fed));
        }

        let target = options.target;
        options.glsl.check_bounds = true;
        options.msl.check_bounds = true;
        // The data holds whole floats.
        options.dxil.whole_min_float_constants = true;
        options.parameters.sample_count = samples(shader).into();
        options.linking.stream_output = is_captured(shader).then(|| stream_output(shader));
        let mut tested = (dxshade::compile(bytecode, &options)?, options);
        rebind(&mut tested.0.bindings, own, shader);

        let generate = |stage, text: String, mut options: Options| {
            // In OpenGL the stages share their bindings, and the feeder of a pixel shader must flip Y.
            options.target = target;
            options.bindings.first_binding = NEIGHBOURS_BINDING;
            options.bindings.set = stage as u32;
            options.glsl.flip_y = shader.stage == Stage::Pixel;
            options.glsl.map_depth = shader.stage == Stage::Pixel;
            let output = dxshade::assemble(&text).and_then(|bytecode| dxshade::compile(&bytecode, &options));
            anyhow::Ok((output.with_context(|| format!("in a generated shader:\n{text}"))?, options))
        };
        let mut stages = Vec::new();
        if !matches!(shader.stage, Stage::Vertex | Stage::Compute) {
            let mut options = Options::default();
            // Before Shader Model 4, stages link by semantic.
            options.linking.varyings = (shader.model.major < 4).then(|| tested.0.inputs.clone());
            stages.push(generate(Stage::Vertex, neighbours::feeder(&fed), options)?);
        }
        match shader.stage {
            Stage::Domain => stages.push(generate(
                Stage::Hull,
                neighbours::hull_for(shader, &ports, vertices_of_a_primitive),
                Options::default(),
            )?),
            Stage::Hull => stages.push(generate(
                Stage::Domain,
                neighbours::domain_for(shader, &ports, output_points(shader)),
                Options::default(),
            )?),
            _ => {}
        }
        stages.push(tested);
        Ok(Self { own, shader, ports, stages, fed, topology, vertices_of_a_primitive })
    }

    /// Runs on `scene`, which holds the declared resources already.
    pub(crate) fn run(&self, scene: &mut Scene) -> Result<()> {
        let program = self.prepare(scene)?;
        let raster = Raster { stream: (self.shader.stage == Stage::Pixel).then_some(0), ..Raster::default() };
        scene.bound.executor.execute(self.work(&program, &raster))
    }

    /// Adds the inputs and outputs to `scene`. The shader is the program's last module.
    pub(crate) fn prepare(&self, scene: &mut Scene) -> Result<Program> {
        if self.shader.stage != Stage::Compute {
            self.feed(scene, self.vertices())?;
            self.provide_outputs(scene)?;
        }
        scene.link_classes(self.own)?;
        let mut program = Program::default();
        for (output, options) in &self.stages {
            scene.bound.link(&mut program, output.clone(), options)?;
        }
        Ok(program)
    }

    pub(crate) fn work<'w>(&self, program: &'w Program, raster: &'w Raster) -> Work<'w> {
        let draw = Draw::new(self.topology, self.vertices());
        match self.shader.stage {
            Stage::Compute => Work::Dispatch(program, GROUPS),
            Stage::Vertex => Work::Draw(program, raster, Draw { instances: INSTANCES, ..draw }),
            _ => Work::Draw(program, raster, draw),
        }
    }

    fn vertices(&self) -> u32 {
        let primitives = if self.shader.stage == Stage::Pixel { 2 * CELLS * CELLS } else { PRIMITIVES };
        primitives * self.vertices_of_a_primitive
    }

    /// Fills the vertex buffer, with four words for each register.
    fn feed(&self, scene: &mut Scene, vertices: u32) -> Result<()> {
        let pattern = registers_pattern(&self.fed);
        let mut words = scene.data.words(&pattern, pattern.len() * vertices as usize);
        let position = self.fed.iter().find(|port| port.system_value == SystemValue::Position);
        if let Some(position) = position.filter(|_| self.shader.stage == Stage::Pixel) {
            for (number, vertex) in (0..).zip(words.chunks_mut(pattern.len())) {
                let corner = grid_corner(number, scene.data.rng.f32());
                vertex[position.home as usize..][..4].copy_from_slice(&corner.map(f32::to_bits));
            }
        }
        let element = |register| {
            let own = self.fed.iter().find(|port| self.shader.stage == Stage::Vertex && port.home / 4 == register);
            let fed = (FEED.into(), register, Encoding::Uint);
            let (semantic, index, encoding) =
                own.map_or(fed, |port| (port.semantic.clone(), port.index, Encoding::of(port.component)));
            InputElement { buffer: 0, format: Format::new(4, 32, encoding), semantic, index }
        };
        scene.bound.layout = (0..rows(&self.fed)).map(element).collect();
        scene.bound.create(Slot::new(SlotKind::VertexBuffer, 0), Resource::buffer(words))
    }

    fn provide_outputs(&self, scene: &mut Scene) -> Result<()> {
        let shader = self.shader;
        let target = |format| {
            let dimension = if samples(shader) > 1 { Dimension::Texture2dMs } else { Dimension::Texture2d };
            Resource { samples: samples(shader), ..Resource::new(dimension, format, TARGET) }
        };
        let words = |count: usize| Resource::buffer(vec![0; count]);
        // Every draw needs an attachment, and any shader may write this one.
        let depth = Slot::new(SlotKind::Dsv, 0);
        scene.bound.create(depth, target(Format::new(1, 32, Encoding::DepthStencil)))?;

        if shader.stage == Stage::Domain {
            let pattern = registers_pattern(&self.ports.constants);
            scene.fill(Slot::new(SlotKind::Cbv, PATCH_CONSTANTS_CBV), words(4 * 32), &pattern)?;
        }
        if shader.stage == Stage::Hull {
            let mut pattern = registers_pattern(&self.ports.constants);
            pattern.extend(registers_pattern(&self.ports.outputs).repeat(output_points(shader) as usize));
            return scene.output(
                Slot::new(SlotKind::Uav, PATCH_RECORD_UAV),
                words(pattern.len() * PRIMITIVES as usize),
                &pattern,
            );
        }
        if is_captured(shader) {
            // A strip of N vertices is captured as up to 3 N.
            let emitted = shader.geometry.as_ref().map(|state| 3 * state.max_output_vertices * state.instances);
            let vertices = (PRIMITIVES * emitted.unwrap_or(VERTICES_OF_A_PATCH)) as usize;
            for stream in 0..4 {
                let captured = shader.outputs.iter().filter(|element| element.stream == stream);
                let pattern: Vec<Word> = captured.flat_map(|element| written(element, element.mask)).collect();
                if !pattern.is_empty() {
                    scene.output(
                        Slot::new(SlotKind::StreamOutput, stream),
                        words(pattern.len() * vertices),
                        &pattern,
                    )?;
                }
            }
            return Ok(());
        }
        for element in &shader.outputs {
            match element.system_value {
                SystemValue::Target => {
                    let shape = target(Format::new(4, 32, Encoding::of(element.component)));
                    scene.output(Slot::new(SlotKind::Rtv, element.index), shape, &written(element, 0xf))?;
                }
                SystemValue::StencilRef if samples(shader) == 1 => scene.watch(depth, &[Word::Integer], true)?,
                _ if samples(shader) == 1 => scene.watch(depth, &[Word::Float], false)?,
                _ => {}
            }
        }
        Ok(())
    }
}

fn input_primitive(shader: &Reflection) -> Result<(Topology, u32)> {
    if let Some(state) = &shader.tessellation {
        let points = state.input_control_points.max(1);
        return Ok((Topology::Patches(points), points));
    }
    let unstated = if shader.stage == Stage::Pixel { Primitive::Triangle } else { Primitive::Point };
    let primitive = shader.geometry.as_ref().and_then(|state| state.input).unwrap_or(unstated);
    let topology = match primitive {
        Primitive::Point => Topology::PointList,
        Primitive::Line => Topology::LineList,
        Primitive::Triangle => Topology::TriangleList,
        Primitive::LineAdjacency => Topology::LineListAdjacency,
        Primitive::TriangleAdjacency => Topology::TriangleListAdjacency,
        _ => bail!("Vulkan cannot give patches to a geometry shader"),
    };
    Ok((topology, primitive.vertices()))
}

fn output_points(shader: &Reflection) -> u32 {
    shader.tessellation.as_ref().and_then(|state| state.output_control_points).unwrap_or(0)
}

/// Coverage shows only in a target with several samples.
fn samples(shader: &Reflection) -> u32 {
    let has_coverage = shader.outputs.iter().any(|element| element.system_value == SystemValue::Coverage);
    if has_coverage || shader.pixel.as_ref().is_some_and(|state| state.per_sample) { 4 } else { 1 }
}

/// Whether its outputs go to the rasterizer, and so to stream output.
pub(crate) fn is_captured(shader: &Reflection) -> bool {
    matches!(shader.stage, Stage::Vertex | Stage::Domain | Stage::Geometry)
}

/// Every output, each stream to the buffer of its number.
fn stream_output(shader: &Reflection) -> StreamOutput {
    let entry = |element: &Element| {
        let mut entry = StreamOutputEntry::default();
        entry.semantic = Some(element.semantic.clone());
        entry.index = element.index;
        entry.stream = element.stream;
        entry.buffer = element.stream;
        entry.lanes = element.mask.count_ones() as u8;
        entry
    };
    let mut declaration = StreamOutput::default();
    declaration.entries = shader.outputs.iter().map(entry).collect();
    declaration.rasterized_stream = None;
    declaration
}

/// The kinds of an output's lanes within `mask`.
fn written(element: &Element, mask: u8) -> Vec<Word> {
    let kind = |lane: u8| if element.used_mask >> lane & 1 != 0 { Word::of(element.component) } else { Word::Ignored };
    (0..4).filter(|lane| mask >> lane & 1 != 0).map(kind).collect()
}

/// The kinds of all four lanes of each register.
fn registers_pattern(ports: &[Port]) -> Vec<Word> {
    let mut pattern = vec![Word::Ignored; 4 * rows(ports) as usize];
    for port in ports {
        let is_plain = matches!(port.system_value, SystemValue::None | SystemValue::Position);
        let word = match Word::of(port.component) {
            Word::Float if !is_plain => Word::Positive,
            word => word,
        };
        port.words().for_each(|(_, at)| pattern[at] = word);
    }
    pattern
}

/// The position of a vertex of the grid, at a depth and a `w` that follow from `random`.
fn grid_corner(vertex: u32, random: f32) -> [f32; 4] {
    let cell = vertex / 6;
    let [right, up] = [[0, 0], [0, 1], [1, 0], [1, 1], [0, 1], [1, 0]][vertex as usize % 6];
    let [x, y] = [cell % CELLS + right, cell / CELLS + up].map(|step| 2.0 * step as f32 / CELLS as f32 - 1.0);
    let w = 0.5 + random;
    [x * w, y * w, random * w, w]
}
