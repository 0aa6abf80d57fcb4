//! What happens after us: how long a driver takes to make a pipeline of our SPIR-V, and to run it, beside a peer's.
//!
//! A driver remembers what it has compiled for as long as its process lives. So each pass has a process of its own, and
//! makes each pipeline once; the sides swap places from pass to pass, and each keeps its best time.

mod module;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use dxshade::reflection::Reflection;
use dxshade::{Options, Stage};
use serde::{Deserialize, Serialize};

use self::module::Module;
use crate::executor::{Descriptor, Program, Raster, Work};
use crate::program::Bound;
use crate::rig::{self, Data, Rig, Scene};
use crate::target::Target;
use crate::{child, suite};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// What `cargo xtask bench --dump` wrote: each shader as NAME, and its modules as NAME.LIBRARY.spv
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Take only the shaders whose names contain one of these
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// The LIBRARY to compare with
    #[arg(long, default_value = "vkd3d")]
    peer: String,
    /// How often each side goes first
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    passes: u32,
    /// Run the compute shaders too, on a square of this many groups a side
    #[arg(long, value_name = "GROUPS")]
    run: Option<u32>,
    /// Print each shader on which we take this many times as long as the peer
    #[arg(long, default_value_t = 1.25, value_name = "RATIO")]
    slower: f64,
}

/// The disk caches of Mesa and of NVIDIA.
const CACHES_OFF: [(&str, &str); 2] = [("MESA_SHADER_CACHE_DISABLE", "true"), ("__GL_SHADER_DISK_CACHE", "0")];
const PATIENCE: Duration = Duration::from_secs(30);
/// In each pass. The first is slow, since lavapipe makes machine code only when a pipeline is used.
const RUNS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Deserialize, Serialize)]
enum Measure {
    Creation,
    Running,
}

/// Ours, then the peer's.
type Times = BTreeMap<Measure, [Duration; 2]>;
/// Or why a shader is left out.
type Outcome = Result<Times, String>;

pub(crate) fn pipelines(arguments: &Arguments) -> Result<ExitCode> {
    let shaders = arguments.shaders()?;
    if let Some(part) = child::own_part() {
        let (first_side, indices): (usize, Vec<usize>) = serde_json::from_str(&part)?;
        let mut bound = Bound::new(Target::Spirv.open()?);
        for shader in indices.into_iter().map(|index| &shaders[index]) {
            bound.executor.timer()?.forget();
            bound.resources.clear();
            let outcome: Outcome =
                measure(arguments, &mut bound, shader, first_side).map_err(|error| format!("{error:#}"));
            println!("{}", serde_json::to_string(&outcome)?);
        }
        return Ok(ExitCode::SUCCESS);
    }

    println!("dxshade beside {}, on {}", arguments.peer, Target::Spirv.open()?.description());
    let mut best: Vec<Outcome> = vec![Ok(Times::new()); shaders.len()];
    for first_side in [0, 1].repeat(arguments.passes as usize) {
        let indices: Vec<usize> = (0..shaders.len()).filter(|&index| best[index].is_ok()).collect();
        for (&index, outcome) in indices.iter().zip(pass(first_side, &indices)?) {
            best[index] = best[index].clone().and_then(|earlier| Ok(least(earlier, outcome?)));
        }
    }
    report(arguments, &shaders, &best);
    Ok(ExitCode::from(u8::from(best.iter().all(Result::is_err))))
}

impl Arguments {
    /// Those that both sides translated.
    fn shaders(&self) -> Result<Vec<PathBuf>> {
        let entries = fs::read_dir(&self.folder).with_context(|| format!("cannot open {}", self.folder.display()))?;
        let mut shaders = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        shaders.retain(|path| self.modules(path).iter().all(|module| module.exists()));
        shaders.retain(|path| suite::matches(&name(path), &self.filters));
        ensure!(!shaders.is_empty(), "no matching shader has modules from both dxshade and {}", self.peer);
        shaders.sort();
        Ok(shaders)
    }

    fn modules(&self, shader: &Path) -> [PathBuf; 2] {
        ["dxshade", &self.peer].map(|library| shader.with_added_extension(format!("{library}.spv")))
    }
}

fn name(shader: &Path) -> String {
    shader.file_name().unwrap_or_default().to_string_lossy().into()
}

/// A shader that ends a child is left out, and the next child starts after it.
fn pass(first_side: usize, indices: &[usize]) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    while let left @ [_, ..] = &indices[outcomes.len()..] {
        let mut command = child::command(&serde_json::to_string(&(first_side, left))?)?;
        let (results, fate) = child::supervise(command.envs(CACHES_OFF), left.len(), PATIENCE)?;
        outcomes.extend(results.into_iter().chain(fate.map(Err)));
    }
    Ok(outcomes)
}

fn least(earlier: Times, mut later: Times) -> Times {
    for (measure, times) in earlier {
        later.entry(measure).and_modify(|later| *later = [0, 1].map(|side| later[side].min(times[side])));
    }
    later
}

fn measure(arguments: &Arguments, bound: &mut Bound, path: &Path, first_side: usize) -> Result<Times> {
    let bytecode = fs::read(path)?;
    let shader = rig::reflect(&bytecode)?;
    // Both libraries bind by vkd3d's default rule, so this translation tells which register is where.
    let rig = Rig::new(&bytecode, [&shader, &shader], Options::vkd3d())?;
    let mut times = Times::new();
    for side in [first_side, 1 - first_side] {
        let module = &arguments.modules(path)[side];
        let mut scene = Scene::new(bound, Data::new(0, 0));
        shader.resources.iter().try_for_each(|resource| scene.declare(&shader, resource))?;
        let measured = measure_module(arguments, &shader, &rig, &mut scene, fs::read(module)?);
        for (measure, time) in measured.with_context(|| name(module))? {
            times.entry(measure).or_default()[side] = time;
        }
    }
    times.retain(|_, sides| !sides.contains(&Duration::ZERO));
    Ok(times)
}

fn measure_module(
    arguments: &Arguments,
    shader: &Reflection,
    rig: &Rig,
    scene: &mut Scene,
    code: Vec<u8>,
) -> Result<Vec<(Measure, Duration)>> {
    let module = Module::read(&code)?;
    let mut program = rig.prepare(scene)?;
    program.modules.pop();
    program.modules.push((shader.stage, code.into()));
    let needed = module.descriptors();
    let timer = scene.bound.executor.timer()?;
    if let Some(groups) = arguments.run.filter(|_| shader.stage == Stage::Compute && can_fill(&program, &needed)) {
        let groups = [groups, groups, 1];
        let creation = timer.time_creation(Work::Dispatch(&program, groups))?;
        let runs = (0..RUNS).map(|_| timer.time_dispatch(&program, groups)).collect::<Result<Vec<_>>>()?;
        return Ok(vec![(Measure::Creation, creation), (Measure::Running, runs.into_iter().min().unwrap_or_default())]);
    }

    // Set 0 is the module's, and the others are its neighbours'.
    program.descriptors.retain(|descriptor| descriptor.set != 0);
    program.descriptors.extend(needed);
    // A driver would drop the code behind outputs that nothing reads.
    if rig::is_captured(shader) {
        let reader = dxshade::assemble(&rig::reader(&module.outputs()))?;
        program.modules.push((Stage::Pixel, dxshade::compile(&reader, &Options::default())?.code.into()));
    }
    let raster = Raster { stream: (shader.stage != Stage::Hull).then_some(0), ..Raster::default() };
    Ok(vec![(Measure::Creation, timer.time_creation(rig.work(&program, &raster))?)])
}

fn can_fill(program: &Program, needed: &[Descriptor]) -> bool {
    let place = |descriptor: &Descriptor| (descriptor.set, descriptor.binding, descriptor.element, descriptor.kind);
    needed.iter().all(|needed| program.descriptors.iter().any(|filled| place(filled) == place(needed)))
}

/// A row for each measure and each kind of shader, which is the ending of its name.
fn report(arguments: &Arguments, shaders: &[PathBuf], outcomes: &[Outcome]) {
    let mut rows: BTreeMap<_, Vec<[f64; 2]>> = BTreeMap::new();
    for (shader, outcome) in shaders.iter().zip(outcomes) {
        let Ok(times) = outcome.as_ref().inspect_err(|reason| println!("left out {}: {reason}", name(shader))) else {
            continue;
        };
        for (&measure, sides) in times {
            let [ours, theirs] = sides.map(|time| time.as_secs_f64() * 1e6);
            if ours > arguments.slower * theirs {
                println!("{measure:?} of {}: {ours:.0} µs against {theirs:.0}, {:.2}", name(shader), ours / theirs);
            }
            rows.entry((measure, shader.extension().unwrap_or_default())).or_default().push([ours, theirs]);
        }
    }
    println!("\n| Work | List | Shaders | Ours, µs | The peer's, µs | Time ÷ the peer's |\n|---|---|---|---|---|---|");
    for ((measure, list), pairs) in rows {
        let mean = |side: usize| (pairs.iter().map(|pair| pair[side].ln()).sum::<f64>() / pairs.len() as f64).exp();
        let list = list.display();
        let count = pairs.len();
        let ours = mean(0);
        let theirs = mean(1);
        println!("| {measure:?} | {list} | {count} | {ours:.1} | {theirs:.1} | {:.2} |", ours / theirs);
    }
}
