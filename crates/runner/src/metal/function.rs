//! A compiled function, and its arguments.
//!
//! They are found as Metal finds them: from the attributes in the text, and not from what the translator reports.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use dxshade::Stage;
use dxshade::options::{DescriptorType, MslOptions};
use libloading::Library;

use super::clang::Clang;
use super::host::{self, HOST, Host};
use super::memory::Memory;
use crate::executor::{CannotRun, Descriptor, Program};
use crate::script::{Resource, Sampler, Slot};

/// Four lanes, aligned as a vector is.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub(super) struct Vector(pub [u32; 4]);

/// The words that a thread returns, unless it was discarded.
pub(super) type Outputs = Option<Vec<u32>>;

/// A parameter, or a member of a structure: a line of the text.
pub(super) struct Declared {
    text: String,
    /// The first attribute, without its number.
    pub attribute: String,
    pub number: u32,
}

impl Declared {
    fn parse(line: &str) -> Option<Self> {
        let attribute = line.split_once("[[")?.1.split([',', ']']).next()?;
        let (attribute, number) = attribute.split_once('(').unwrap_or((attribute, ""));
        let number = number.trim_matches(|it: char| !it.is_ascii_digit()).parse().unwrap_or(0);
        Some(Self { text: line.trim().into(), attribute: attribute.into(), number })
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.text.contains(word)
    }

    /// Of an `array<T, N>`, or of `T name [[id(0)]][N]`.
    fn length(&self) -> u32 {
        let in_template = || self.text.strip_prefix("array<")?.rsplit_once("> ")?.0.rsplit_once(", ")?.1.parse().ok();
        in_template().or_else(|| self.text.strip_suffix("];")?.rsplit_once('[')?.1.parse().ok()).unwrap_or(1)
    }
}

/// The declarations between `opener` and the next brace.
fn declarations(text: &str, opener: &str) -> Vec<Declared> {
    let inside = text.split_once(opener).and_then(|(_, rest)| rest.split(['{', '}']).next());
    inside.unwrap_or_default().lines().filter_map(Declared::parse).collect()
}

enum Argument {
    /// A buffer that is taken by reference.
    Address(usize),
    /// Pointers and handles.
    Handles(Vec<usize>),
    Inputs,
    Builtin(String),
}

pub(super) struct Function {
    run: unsafe extern "C" fn(&Host, *const usize, *mut Vector),
    arguments: Vec<Argument>,
    pub inputs: Vec<Declared>,
    /// Each with the word at which it starts.
    pub outputs: Vec<(Declared, usize)>,
    /// Whether its threads meet, and whether it writes to a resource.
    pub meets: bool,
    pub writes: bool,
    _kept: (Library, Vec<Arc<Memory>>, Vec<Arc<Sampler>>),
}

pub(super) type Resources<'a> = dyn Fn(Slot) -> Option<Arc<Memory>> + 'a;

/// Finds what each attribute of a resource stands for, and keeps it alive.
struct Binder<'a> {
    stage: Stage,
    program: &'a Program,
    resources: &'a Resources<'a>,
    memories: Vec<Arc<Memory>>,
    samplers: Vec<Arc<Sampler>>,
}

fn attribute_of(kind: DescriptorType) -> &'static str {
    match kind {
        DescriptorType::UniformBuffer | DescriptorType::StorageBuffer => "buffer",
        DescriptorType::Sampler => "sampler",
        _ => "texture",
    }
}

impl Binder<'_> {
    fn descriptor(&self, attribute: &str, number: u32) -> Option<&Descriptor> {
        let matches =
            |it: &&Descriptor| it.binding + it.element == number && ["id", attribute_of(it.kind)].contains(&attribute);
        self.program.descriptors.iter().filter(matches).min_by_key(|it| it.set != self.stage as u32)
    }

    fn buffer(&mut self, data: Vec<u8>) -> usize {
        self.memories.push_mut(Arc::new(Memory::new(&Resource { data, ..Resource::buffer([]) }))).address()
    }

    fn handle(&mut self, attribute: &str, number: u32) -> usize {
        let descriptor = self.descriptor(attribute, number).copied();
        let memory = descriptor.and_then(|it| (self.resources)(it.slot));
        match (descriptor.map_or(attribute, |it| attribute_of(it.kind)), memory) {
            ("sampler", _) => {
                Arc::as_ptr(self.samplers.push_mut(Arc::new(descriptor.map(|it| it.sampler).unwrap_or_default())))
                    as usize
            }
            ("buffer", Some(memory)) => self.memories.push_mut(memory).address(),
            ("buffer", None) => self.buffer(Vec::new()),
            (_, Some(memory)) => Arc::as_ptr(self.memories.push_mut(memory)) as usize,
            (_, None) => 0,
        }
    }

    fn handles(&mut self, declared: &Declared) -> Vec<usize> {
        (0..declared.length()).map(|element| self.handle(&declared.attribute, declared.number + element)).collect()
    }

    fn argument(&mut self, parameter: Declared, text: &str) -> Argument {
        let (number, options) = (parameter.number, MslOptions::default());
        match parameter.attribute.as_str() {
            "stage_in" => Argument::Inputs,
            "buffer" if number == options.push_constants_buffer => {
                Argument::Handles(vec![self.buffer(self.program.push_constants.clone())])
            }
            "buffer" if parameter.has("uint* sizes") => {
                let attribute = if text.contains("[[id(") { "id" } else { "buffer" };
                let bytes = |number| Some((self.resources)(self.descriptor(attribute, number)?.slot)?.bytes as u32);
                let sizes = (0..256).flat_map(|number| bytes(number).unwrap_or(0).to_le_bytes()).collect();
                Argument::Handles(vec![self.buffer(sizes)])
            }
            "buffer" if parameter.has("constant Set") => {
                let members = declarations(text, &format!("struct Set{number} {{"));
                Argument::Handles(members.iter().flat_map(|member| self.handles(member)).collect())
            }
            "buffer" if parameter.has("&") => Argument::Address(self.handle("buffer", number)),
            "buffer" | "texture" | "sampler" => Argument::Handles(self.handles(&parameter)),
            _ => Argument::Builtin(parameter.attribute),
        }
    }
}

impl Function {
    pub(super) fn load(
        clang: &Clang,
        stage: Stage,
        text: &str,
        program: &Program,
        resources: &Resources<'_>,
    ) -> Result<Self> {
        ensure!(!["simd_", "quad_"].iter().any(|it| text.contains(it)), CannotRun("SIMD-group operations"));
        ensure!(!text.contains("Descriptor<"), CannotRun("ranges with no end"));
        ensure!(!text.contains("interpolant<"), CannotRun("interpolation at a chosen place"));
        let path = clang.build(text, &program.specialization)?;
        // SAFETY: the library was built from our header and harness, and `run` has this type there.
        let (library, run) = unsafe {
            let library = Library::new(path)?;
            let run = *library.get(b"run")?;
            (library, run)
        };
        let mut binder = Binder { stage, program, resources, memories: Vec::new(), samplers: Vec::new() };
        let arguments = declarations(text, " main0(").into_iter().map(|it| binder.argument(it, text)).collect();
        let mut next = 0usize;
        let outputs = declarations(text, "struct Outputs {").into_iter().map(|member| {
            let is_vector = member.text.split(' ').next().is_some_and(|ty| ty.ends_with('4'));
            let start = next.next_multiple_of(if is_vector { 4 } else { 1 });
            next = start + if is_vector { 4 } else { member.length() as usize };
            (member, start)
        });
        let count = |words: &[&str]| words.iter().map(|word| text.matches(word).count()).sum::<usize>();
        Ok(Self {
            run,
            arguments,
            inputs: declarations(text, "struct Inputs {"),
            outputs: outputs.collect(),
            meets: count(&["threadgroup_barrier", "dfdx(", "dfdy(", "sample(", "sample_compare(", "_lod("])
                > count(&[", level(", ", gradient"]),
            writes: text.lines().any(|line| line.trim_start().starts_with("device ") || line.contains("write>")),
            _kept: (library, binder.memories, binder.samplers),
        })
    }

    /// Runs one thread.
    pub(super) fn call(&self, inputs: &[Vector], builtin: impl Fn(&str) -> Option<[u32; 4]>) -> Result<Outputs> {
        let mut builtins = Vec::with_capacity(self.arguments.len());
        let mut addresses = Vec::with_capacity(self.arguments.len());
        for argument in &self.arguments {
            addresses.push(match argument {
                Argument::Address(address) => *address,
                Argument::Handles(handles) => handles.as_ptr() as usize,
                Argument::Inputs => inputs.as_ptr() as usize,
                Argument::Builtin(name) => match builtin(name) {
                    Some(lanes) => std::ptr::from_mut(builtins.push_mut(Vector(lanes))) as usize,
                    None => bail!("this stage has no attribute `{name}`"),
                },
            });
        }
        let mut result = vec![Vector::default(); self.outputs.len() + 2];
        host::IS_DISCARDED.set(false);
        // SAFETY: each address is of a value of its parameter's type, and `result` has room for the outputs. The
        // translator has been asked to check the bounds of buffers.
        unsafe { (self.run)(&HOST, addresses.as_ptr(), result.as_mut_ptr()) };
        Ok((!host::IS_DISCARDED.get()).then(|| result.iter().flat_map(|vector| vector.0).collect()))
    }

    pub(super) fn output(&self, attribute: &str, number: u32) -> Option<usize> {
        self.outputs.iter().find(|(it, _)| it.attribute == attribute && it.number == number).map(|&(_, start)| start)
    }

    pub(super) fn dispatch(&self, groups: [u32; 3], size: [u32; 3]) -> Result<()> {
        let spread = |index: u32, [x, y, _]: [u32; 3]| [index % x, index / x % y, index / x / y, 0];
        let threads = size.iter().product::<u32>() as usize;
        for group in (0..groups.iter().product()).map(|index| spread(index, groups)) {
            let thread = |index: usize| {
                let own = spread(index as u32, size);
                let builtin = |name: &str| match name {
                    "thread_position_in_grid" => Some([0, 1, 2, 0].map(|axis| group[axis] * size[axis] + own[axis])),
                    "threadgroup_position_in_grid" => Some(group),
                    "thread_position_in_threadgroup" => Some(own),
                    "thread_index_in_threadgroup" => Some([index as u32; 4]),
                    _ => None,
                };
                self.call(&[], builtin).map(drop).context("in a kernel")
            };
            if self.meets {
                host::together(threads, thread).into_iter().collect::<Result<()>>()?
            } else {
                (0..threads).try_for_each(thread)?
            }
        }
        Ok(())
    }
}
