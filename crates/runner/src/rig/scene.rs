//! The resources of one run: those that a shader declares, filled with seeded data, and those to read back after it.

use anyhow::Result;
use dxshade::reflection::{self, Features, Reflection, RegisterClass, ReturnType};
use dxshade::{Dimension, options::Comparison};

use super::data::{Data, Word, float_registers, layout};
use crate::executor::Work;
use crate::program::Bound;
use crate::script::{Address, Backing, Encoding, Format, Region, Resource, Sampler, Slot, SlotKind};

/// How much of an array of resources is filled. Seeded integers stay below this.
const ARRAY_LENGTH: u32 = 8;
const BUFFER_ELEMENTS: u32 = 1024;

/// What a run left in one output.
pub(crate) struct Observation {
    pub slot: Slot,
    /// The kinds of one element's words.
    pub pattern: Vec<Word>,
    pub before: Vec<u32>,
    pub after: Vec<u32>,
    stencil: bool,
}

pub(crate) struct Scene<'a> {
    pub bound: &'a mut Bound,
    pub data: Data,
    watched: Vec<Observation>,
}

impl<'a> Scene<'a> {
    pub(crate) fn new(bound: &'a mut Bound, data: Data) -> Self {
        Self { bound, data, watched: Vec::new() }
    }

    /// Creates a resource full of seeded words.
    pub(crate) fn fill(&mut self, slot: Slot, shape: Resource, pattern: &[Word]) -> Result<()> {
        let is_buffer = shape.dimension.is_buffer();
        let bytes =
            if is_buffer { shape.row_bytes() } else { (0..shape.levels).map(|level| shape.level_bytes(level)).sum() };
        if shape.samples > 1 {
            // Samples cannot be uploaded, so all are alike.
            let colour = [0, 1, 2, 3].map(|_| 4.0 * self.data.rng.f32());
            self.bound.create(slot, shape)?;
            return self.bound.executor.execute(Work::Clear(slot, colour));
        }
        let data = Resource::buffer(self.data.words(pattern, bytes / 4)).data;
        self.bound.create(slot, Resource { data, ..shape })
    }

    /// Notes what a slot holds now, to compare after the run.
    pub(crate) fn watch(&mut self, slot: Slot, pattern: &[Word], stencil: bool) -> Result<()> {
        let before = self.read(slot, stencil)?;
        self.watched.push(Observation { slot, pattern: pattern.into(), before, after: Vec::new(), stencil });
        Ok(())
    }

    /// Creates an empty resource, and watches it.
    pub(crate) fn output(&mut self, slot: Slot, shape: Resource, pattern: &[Word]) -> Result<()> {
        self.bound.create(slot, shape)?;
        self.watch(slot, pattern, false)
    }

    pub(crate) fn observe(mut self) -> Result<Vec<Observation>> {
        let all = std::mem::take(&mut self.watched);
        let finish =
            |watched: Observation| Ok(Observation { after: self.read(watched.slot, watched.stencil)?, ..watched });
        all.into_iter().map(finish).collect()
    }

    fn read(&mut self, slot: Slot, stencil: bool) -> Result<Vec<u32>> {
        let resource = &self.bound.resources[&slot];
        let mut words = Vec::new();
        for layer in 0..resource.extent[2] * resource.layers {
            let bytes = self.bound.executor.read(&Region { stencil, ..resource.region(slot, layer) })?;
            words.extend(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        }
        Ok(words)
    }

    /// Fills the registers that one declaration of `shader` covers.
    pub(crate) fn declare(&mut self, shader: &Reflection, declared: &reflection::Resource) -> Result<()> {
        let variables = declared.variables.map(|index| layout(&shader.constant_buffers[index]));
        let variables = variables.filter(|words| !words.is_empty());
        for index in declared.register..declared.register + declared.count.min(ARRAY_LENGTH) {
            let slot = |kind| Slot { kind, space: declared.space, index };
            match declared.class {
                RegisterClass::Sampler => {
                    self.bound.samplers.insert(slot(SlotKind::Sampler), sampler(index, declared));
                }
                RegisterClass::Cbv => {
                    let count = declared.size.unwrap_or(0) as usize / 4;
                    // Before Shader Model 4, the second and third buffers hold the integers and the booleans.
                    let pattern = variables.clone().unwrap_or_else(|| match shader.model.major < 4 && index > 0 {
                        true => vec![Word::Integer],
                        false => float_registers(&shader.constants, count.max(1)),
                    });
                    let words = self.data.words(&pattern, pattern.len().max(count));
                    self.bound.create(slot(SlotKind::Cbv), Resource::buffer(words))?;
                }
                RegisterClass::Srv => {
                    let (shape, pattern) = view(shader, declared, variables.clone());
                    self.fill(slot(SlotKind::Srv), shape, &pattern)?;
                }
                RegisterClass::Uav => {
                    let (shape, pattern) = view(shader, declared, variables.clone());
                    self.fill(slot(SlotKind::Uav), shape, &pattern)?;
                    self.watch(slot(SlotKind::Uav), &written_lanes(declared, pattern), false)?;
                    if declared.dimension == Some(Dimension::StructuredBuffer) {
                        // Halfway leaves something to consume, and 1 is below any limit in the constants.
                        let count = if self.data.round.is_multiple_of(2) { BUFFER_ELEMENTS / 2 } else { 1 };
                        self.output(slot(SlotKind::Counter), Resource::buffer([count]), &[Word::Integer])?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Gives each interface slot a class that fits it: another one each round, in the order of their names.
    pub(crate) fn link_classes(&mut self, shader: &Reflection) -> Result<()> {
        let Some(linkage) = &shader.class_linkage else { return Ok(()) };
        let mut words = Vec::new();
        for (number, slots) in linkage.slots.iter().flat_map(|slots| (0..slots.count).map(move |_| slots)).enumerate() {
            let mut tables: Vec<_> = slots.tables.iter().map(|table| (table.class, table.number)).collect();
            tables.sort_by_key(|&(class, _)| &linkage.classes[class].name);
            let (class, table) =
                tables.get((number + self.data.round) % tables.len().max(1)).copied().unwrap_or_default();
            let instance = linkage.instances.iter().find(|instance| instance.class == class);
            let place = instance.map(|found| [found.constant_buffer, found.row, found.texture, found.sampler]);
            words.extend(place.unwrap_or_default().map(Option::unwrap_or_default).into_iter().chain([table, 0, 0, 0]));
        }
        self.bound.create(Slot::new(SlotKind::ClassInstances, 0), Resource::buffer(words))
    }
}

/// Neighbouring samplers differ, so that taking the wrong one shows.
fn sampler(register: u32, declared: &reflection::Resource) -> Sampler {
    let address = [Address::Wrap, Address::Mirror, Address::MirrorOnce][register as usize % 3];
    Sampler {
        linear: [true; 3],
        address: [address; 3],
        comparison: declared.usage.comparison.then_some(Comparison::Less),
    }
}

/// A resource that suits a view, and the kinds of its words.
fn view(shader: &Reflection, declared: &reflection::Resource, variables: Option<Vec<Word>>) -> (Resource, Vec<Word>) {
    let dimension = declared.dimension.unwrap_or(Dimension::Texture2d);
    let buffer = |format| Resource::new(Dimension::Buffer, format, [BUFFER_ELEMENTS, 1, 1]);
    let Some(return_type) = declared.return_type else {
        let structures = Resource { stride: Some(declared.size.unwrap_or(16)), ..buffer(Format::WORD) };
        return (structures, variables.unwrap_or(vec![Word::Untyped]));
    };

    let (encoding, word) = match return_type {
        _ if declared.usage.comparison => (Encoding::Depth, Word::Float),
        ReturnType::Sint => (Encoding::Sint, Word::Integer),
        ReturnType::Uint | ReturnType::Mixed | ReturnType::Double => (Encoding::Uint, Word::Integer),
        _ => (Encoding::Float, Word::Float),
    };
    let is_uav = declared.class == RegisterClass::Uav;
    let loads_any_format = shader.features.contains(Features::TYPED_UAV_LOAD_FORMATS);
    let has_one_channel =
        declared.usage.comparison || declared.usage.atomic || (is_uav && declared.usage.read && !loads_any_format);
    let format = Format::new(if has_one_channel { 1 } else { 4 }, 32, encoding);
    if dimension.is_buffer() {
        // A texture buffer's variables say more than its format does.
        return (buffer(format), variables.unwrap_or(vec![word; format.channels as usize]));
    }

    let extent = match dimension.axes() {
        _ if dimension.is_cube() => [8, 8, 1],
        1 => [32, 1, 1],
        2 => [32, 16, 1],
        _ => [16, 8, 4],
    };
    let layers = if dimension.is_array() { 4 } else { 1 } * if dimension.is_cube() { 6 } else { 1 };
    let samples = if dimension.is_multisampled() { 4 } else { 1 };
    let levels = if is_uav || samples > 1 { 1 } else { 3 };
    // Lavapipe crashes when it is asked for the status of an access to a texture that is not tiled.
    let is_tiled = shader.features.contains(Features::TILED_RESOURCES) && dimension.axes() > 1 && samples == 1;
    let backing = if is_tiled { Backing::Tiles } else { Backing::Whole };
    (
        Resource { layers, samples, levels, backing, ..Resource::new(dimension, format, extent) },
        vec![word; format.channels as usize],
    )
}

/// A store to a typed view writes four lanes, but those past the type in the source may hold anything.
fn written_lanes(declared: &reflection::Resource, mut pattern: Vec<Word>) -> Vec<Word> {
    let channels = declared.channels.map_or(pattern.len(), |channels| channels as usize);
    pattern.iter_mut().skip(channels).for_each(|word| *word = Word::Ignored);
    pattern
}
