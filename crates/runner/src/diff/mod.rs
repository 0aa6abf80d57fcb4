//! Whether two compiled shaders compute the same thing, found by running both on the same seeded data.
//!
//! Two right compilers still round differently, and a `floor` or a comparison can blow that up. So the first shader
//! also runs on inputs that are moved by a few units in the last place, and outputs that change with them are left
//! out: they prove nothing either way.

mod guards;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use dxshade::reflection::{Element, Reflection, SystemValue};

use crate::program::Bound;
use crate::rig::{self, Data, Observation, Rig, Scene, Word, counterparts};
use crate::script::Slot;
use crate::target::Target;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The bytecode that is trusted
    a: PathBuf,
    /// The bytecode that is tested
    b: PathBuf,
    /// How far two floats may differ, relative to the larger of them and 0.1
    #[arg(long, default_value_t = 1e-3)]
    tolerance: f64,
    /// How many sets of data to try at least
    #[arg(long, default_value_t = 8)]
    rounds: usize,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Keep integers to 0 and 1, and floats between them, so that no index leaves its array
    #[arg(long)]
    small: bool,
    /// What B is translated to, and so what runs it
    #[arg(long, default_value = "spirv")]
    target: Target,
}

/// While the outputs prove nothing, the rounds are repeated with new data, up to this many times in all.
const BATCHES: usize = 8;

/// How often the loops of one invocation may run. The nudged run has fewer, so what a cut loop leaves is unstable.
const ITERATIONS: u32 = 30_000;

const DIFFERENT: u8 = 1;
const INCONCLUSIVE: u8 = 3;

pub(crate) fn diff(arguments: &Arguments) -> Result<ExitCode> {
    let (a_code, a) = load(&arguments.a)?;
    let (b_code, b) = load(&arguments.b)?;
    if let Some(part) = interface_difference(&a, &b) {
        println!("different: the shaders disagree on their {part}");
        return Ok(DIFFERENT.into());
    }
    let mut bound = Bound::new(Target::Spirv.open()?);
    let other = (arguments.target != Target::Spirv).then(|| arguments.target.open());
    let mut other = other.transpose()?.map(Bound::new);
    let mut run = |rig: &Rig, target, rounds: Range<usize>, nudged| -> Result<Vec<Vec<Observation>>> {
        let bound = other.as_mut().filter(|_| target != Target::Spirv).unwrap_or(&mut bound);
        let run_round = |round| {
            let data = Data { nudged, small: arguments.small, ..Data::new(arguments.seed, round) };
            let mut scene = Scene::new(bound, data);
            declare_resources(&mut scene, &a, &b)?;
            rig.run(&mut scene)?;
            scene.observe()
        };
        rounds.map(run_round).collect()
    };
    let build = |code, own, iterations, target: Target| {
        let is_guarded = guards::can_guard(own, [&a, &b]);
        let code = if is_guarded { guards::guard(code, own, iterations)? } else { code.into() };
        let mut options = target.options();
        options.bindings.set = a.stage as u32;
        Rig::new(&code, [own, &a], options)
    };
    let a_rig = build(&a_code[..], &a, ITERATIONS, Target::Spirv).context("A")?;
    let nudged_rig = build(&a_code[..], &a, ITERATIONS / 3, Target::Spirv).context("A")?;
    let b_rig = build(&b_code[..], &b, ITERATIONS, arguments.target).context("B")?;

    let is_constant =
        a.resources.is_empty() && a.inputs.iter().chain(&a.patch_constants).all(|input| input.used_mask == 0);
    let mut tally = Tally { is_telling: is_constant, ..Tally::default() };
    for batch in 0..BATCHES {
        let rounds = batch * arguments.rounds..(batch + 1) * arguments.rounds;
        let trusted = run(&a_rig, Target::Spirv, rounds.clone(), false)?;
        let nudged = run(&nudged_rig, Target::Spirv, rounds.clone(), true)?;
        let tested = run(&b_rig, arguments.target, rounds.clone(), false)?;
        for (((round, trusted), nudged), tested) in rounds.zip(trusted).zip(nudged).zip(tested) {
            for ((trusted, nudged), tested) in trusted.iter().zip(&nudged).zip(&tested) {
                tally.add(round, [trusted, nudged, tested], arguments.tolerance);
            }
        }
        if tally.is_telling || tally.different > 0 {
            break;
        }
    }
    Ok(tally.conclude(arguments.tolerance))
}

fn load(path: &Path) -> Result<(Vec<u8>, Reflection)> {
    let code = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let reflection = rig::reflect(&code).with_context(|| path.display().to_string())?;
    Ok((code, reflection))
}

/// What the pipeline would see differently, whatever the code computes.
fn interface_difference(a: &Reflection, b: &Reflection) -> Option<&'static str> {
    let places = |elements: &[Element]| -> BTreeSet<_> {
        let place = |element: &Element| {
            let Element { index, register, mask, component, system_value, stream, .. } = *element;
            let (register, mask) = if counterparts::by_name(a, b) {
                (None, mask >> (mask.trailing_zeros() % 4))
            } else {
                (register, mask)
            };
            (element.semantic.to_ascii_lowercase(), index, register, mask, component, system_value, stream)
        };
        // In DXIL, what an operation of its own reads has no register, and may have no element.
        let has_place =
            |element: &Element| element.register.is_some() && element.system_value != SystemValue::SampleIndex;
        let counts = |element: &&Element| !counterparts::by_name(a, b) || has_place(element);
        elements.iter().filter(counts).map(place).collect()
    };
    let is_early = |shader: &Reflection| shader.pixel.as_ref().map(|state| state.early_depth_stencil);
    let parts = [
        ("stage", a.stage == b.stage),
        ("inputs", places(&a.inputs) == places(&b.inputs)),
        ("outputs", places(&a.outputs) == places(&b.outputs)),
        ("patch constants", places(&a.patch_constants) == places(&b.patch_constants)),
        ("thread group", a.thread_group == b.thread_group),
        ("tessellator state", a.tessellation == b.tessellation),
        ("geometry state", a.geometry == b.geometry),
        ("early depth test", is_early(a) == is_early(b)),
    ];
    parts.iter().find(|(_, same)| !same).map(|&(part, _)| part)
}

/// Those of `a`, and any that only `b` has kept.
fn declare_resources(scene: &mut Scene, a: &Reflection, b: &Reflection) -> Result<()> {
    let mut seen = BTreeSet::new();
    for shader in [a, b] {
        for mut resource in shader.resources.iter().cloned() {
            (resource.space, resource.register) = counterparts::place(&resource, shader, a);
            if seen.insert((resource.class, resource.space, resource.register)) {
                scene.declare(shader, &resource)?;
            }
        }
    }
    Ok(())
}

#[derive(Default)]
struct Tally {
    /// The words that the trusted shader wrote, less the unstable ones.
    compared: usize,
    unstable: usize,
    different: usize,
    first_difference: Option<String>,
    /// The first value seen in each lane of each output.
    first_values: BTreeMap<(Slot, usize), u32>,
    /// Whether agreement means something: a lane has taken a second value, or the shader reads nothing.
    is_telling: bool,
}

impl Tally {
    fn add(&mut self, round: usize, [trusted, nudged, tested]: [&Observation; 3], tolerance: f64) {
        let width = trusted.pattern.len();
        for (index, (&a, &b)) in trusted.after.iter().zip(&tested.after).enumerate() {
            let (element, lane) = (index / width, index % width);
            let word = trusted.pattern[lane];
            let was_written = a != trusted.before[index] && word != Word::Ignored;
            if !word.agree(a, nudged.after[index], tolerance / 2.0) {
                self.unstable += 1;
                continue;
            }
            if was_written {
                self.compared += 1;
                self.is_telling |=
                    !word.agree(a, *self.first_values.entry((trusted.slot, lane)).or_insert(a), tolerance);
            }
            if !word.agree(a, b, tolerance) {
                self.different += 1;
                let slot = trusted.slot;
                let a = word.show(a);
                let b = word.show(b);
                self.first_difference.get_or_insert_with(|| {
                    format!("in round {round}, word {lane} of element {element} of {slot} is {a} from A and {b} from B")
                });
            }
        }
    }

    fn conclude(self, tolerance: f64) -> ExitCode {
        let Self { compared, unstable, different, .. } = self;
        let counts = format!("{compared} written words compared within {tolerance}, {unstable} left out as unstable");
        if let Some(difference) = self.first_difference {
            println!("different: {different} words differ; {difference} ({counts})");
            DIFFERENT.into()
        } else if self.is_telling {
            println!("agree: {counts}");
            ExitCode::SUCCESS
        } else {
            println!("inconclusive: the outputs are too uniform to prove anything ({counts})");
            INCONCLUSIVE.into()
        }
    }
}
