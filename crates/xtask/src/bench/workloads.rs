//! What is timed: a list of the corpus, the work to do on each of its inputs, and what to hold that against.

use std::cell::RefCell;
use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result};
use dxshade::options::{Mapping, Register};
use dxshade::{Compiler, ListingOptions, Options, ReflectOptions};

use super::hlsl::Job;
use super::measure::Task;
use super::peer::{Request, Source, Target};

/// Sets up dxshade's task for each input. This is not timed.
type Prepare = for<'a> fn(&'a [Input]) -> Vec<Option<Task<'a>>>;

pub(super) struct Workload {
    pub(super) name: &'static str,
    list: &'static str,
    pub(super) ours: Prepare,
    pub(super) peer: Option<Request>,
    /// Other work of our own to compare with.
    pub(super) baseline: Option<(&'static str, Prepare)>,
}

const fn workload(name: &'static str, list: &'static str, ours: Prepare, peer: Option<Request>) -> Workload {
    Workload { name, list, ours, peer, baseline: None }
}

pub(super) const WORKLOADS: &[Workload] = &[
    workload("dxbc translate", "dxbc", translate, Some((Source::Dxbc, Target::Spirv))),
    workload("dxbc one-shot", "dxbc", translate_once, Some((Source::Dxbc, Target::Spirv))),
    workload("dxbc binding map", "dxbc", translate_with_map, None).against_translation(),
    workload("dxbc glsl", "dxbc", |inputs| to_text(inputs, dxshade::Target::Glsl), None).against_translation(),
    workload("dxbc msl", "dxbc", |inputs| to_text(inputs, dxshade::Target::Msl), None).against_translation(),
    workload("dxbc scan", "dxbc", scan, Some((Source::Dxbc, Target::Scan))).against_translation(),
    workload("dxbc reflect", "dxbc", reflect, None).against_translation(),
    workload("dxbc listing", "dxbc", list, Some((Source::Dxbc, Target::Listing))),
    workload("d3dbc translate", "d3dbc", translate, Some((Source::D3dbc, Target::Spirv))),
    workload("d3dbc one-shot", "d3dbc", translate_once, Some((Source::D3dbc, Target::Spirv))),
    workload("d3dbc scan", "d3dbc", scan, Some((Source::D3dbc, Target::Scan))).against_translation(),
    workload("d3dbc listing", "d3dbc", list, Some((Source::D3dbc, Target::Listing))),
    workload("dxil translate", "dxil", translate, Some((Source::Dxil, Target::Spirv))),
    workload("dxil one-shot", "dxil", translate_once, Some((Source::Dxil, Target::Spirv))),
    workload("hlsl-sm5 compile", "hlsl-sm5", compile_hlsl, Some((Source::Hlsl, Target::Dxbc))),
    workload("hlsl-sm3 compile", "hlsl-sm3", compile_hlsl, Some((Source::Hlsl, Target::D3dbc))),
];

impl Workload {
    const fn against_translation(self) -> Self {
        Self { baseline: Some(("translation", translate)), ..self }
    }

    pub(super) fn lines(&self, corpus: &Path) -> Result<Vec<String>> {
        let path = corpus.join("bench").join(self.list).with_extension("txt");
        let text = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        Ok(text.lines().map(str::to_owned).collect())
    }
}

pub(super) struct Input {
    pub(super) name: String,
    pub(super) bytes: Vec<u8>,
    /// For HLSL source.
    pub(super) job: Option<Job>,
}

impl Input {
    /// The input that a line of a list names.
    pub(super) fn read(corpus: &Path, line: &str) -> Result<Self> {
        let (name, columns) = line.split_once('\t').map_or((line, None), |(name, columns)| (name, Some(columns)));
        let path = corpus.join(name);
        let job = columns.map(|columns| Job::new(&path, columns)).transpose().with_context(|| line.to_owned())?;
        Ok(Self { name: name.to_owned(), bytes: fs::read(path).with_context(|| name.to_owned())?, job })
    }
}

fn each<'a>(inputs: &'a [Input], work: fn(&[u8]) -> Option<usize>) -> Vec<Option<Task<'a>>> {
    inputs.iter().map(|input| Some(Box::new(move || work(&input.bytes)) as Task<'a>)).collect()
}

/// All inputs go through one `Compiler`, as on a runtime's thread.
fn with_compiler<'a>(inputs: &'a [Input], options_for: impl Fn(&Input) -> Option<Options>) -> Vec<Option<Task<'a>>> {
    let compiler = Rc::new(RefCell::new(Compiler::new()));
    let task = |input: &'a Input| {
        let (compiler, options) = (Rc::clone(&compiler), options_for(input)?);
        Some(Box::new(move || Some(compiler.borrow_mut().compile(&input.bytes, &options).ok()?.code.len())) as Task<'a>)
    };
    inputs.iter().map(task).collect()
}

pub(super) fn translate(inputs: &[Input]) -> Vec<Option<Task<'_>>> {
    with_compiler(inputs, |_| Some(Options::default()))
}

pub(super) fn to_text(inputs: &[Input], target: dxshade::Target) -> Vec<Option<Task<'_>>> {
    let mut options = Options::default();
    options.target = target;
    with_compiler(inputs, |_| Some(options.clone()))
}

pub(super) fn compile_hlsl(inputs: &[Input]) -> Vec<Option<Task<'_>>> {
    with_compiler(inputs, |input| input.job.as_ref().map(Job::options))
}

fn translate_once(inputs: &[Input]) -> Vec<Option<Task<'_>>> {
    each(inputs, |bytes| Some(dxshade::compile(bytes, &Options::default()).ok()?.code.len()))
}

/// The map has one entry for each of the shader's descriptors, in the order in which it is slowest to search.
fn translate_with_map(inputs: &[Input]) -> Vec<Option<Task<'_>>> {
    with_compiler(inputs, |input| {
        let mut options = Options::default();
        let automatic = dxshade::compile(&input.bytes, &options).ok()?.bindings;
        let map = automatic.iter().rev().zip(0..).map(|(found, binding)| {
            let mut mapping =
                Mapping::new(found.kind, Register { space: found.space, register: found.register }, 1, binding);
            mapping.count = found.count;
            mapping
        });
        options.bindings.map = Some(map.collect());
        Some(options)
    })
}

fn scan(inputs: &[Input]) -> Vec<Option<Task<'_>>> {
    each(inputs, |bytes| {
        let mut options = ReflectOptions::default();
        options.details = false;
        black_box(dxshade::reflect(bytes, &options)).ok().map(|_| 0)
    })
}

fn reflect(inputs: &[Input]) -> Vec<Option<Task<'_>>> {
    each(inputs, |bytes| black_box(dxshade::reflect(bytes, &ReflectOptions::default())).ok().map(|_| 0))
}

fn list(inputs: &[Input]) -> Vec<Option<Task<'_>>> {
    each(inputs, |bytes| Some(dxshade::disassemble(bytes, &ListingOptions::default()).ok()?.len()))
}
