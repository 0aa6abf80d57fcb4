//! Our effects against FXC's for the same source.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use dxshade::effect::{Expression, Index, Shader, State, StateValue, Value};
use dxshade::hlsl::{IncludeRequest, IncludedFile, Includes};
use dxshade_effect::states::{Info, Takes};

use super::evaluate::evaluate;
use super::*;

/// Takes the code out of an effect. A shader leaves its stage and model; an expression is handed back, with whether
/// it gives floats.
fn take_code(effect: &mut Effect) -> Vec<(Expression, bool)> {
    let version = effect.version;
    let mut expressions = Vec::new();
    let mut states = Vec::<&mut State>::new();
    let strip = |shader: &mut Shader| {
        let reflection = dxshade::reflect(&shader.code, &Default::default());
        shader.code = reflection.map_or(Vec::new(), |it| vec![it.stage as u8, it.model.major, it.model.minor]);
    };
    for parameter in &mut effect.parameters {
        match &mut parameter.value {
            Value::Shaders(shaders) => shaders.iter_mut().for_each(strip),
            Value::Blocks(blocks) => states.extend(blocks.iter_mut().flatten()),
            _ => {}
        }
    }
    let passes = effect.groups.iter_mut().flat_map(|group| &mut group.techniques).flat_map(|it| &mut it.passes);
    for state in states.into_iter().chain(passes.flat_map(|pass| &mut pass.states)) {
        let takes_floats =
            matches!(Info::from_name(version, state.name).unwrap().takes, Takes::Float | Takes::Floats(_));
        match &mut state.value {
            StateValue::Shader(shader) => strip(shader),
            StateValue::Expression(value) => expressions.push((std::mem::take(value), takes_floats)),
            StateValue::Element { index: Index::Expression(index), .. } => {
                expressions.push((std::mem::take(index), false))
            }
            _ => {}
        }
    }
    expressions
}

fn compare(ours: &[u8], theirs: &[u8]) -> Option<String> {
    let mut ours = read(ours).unwrap();
    let mut theirs = read(theirs).unwrap();
    let expressions = take_code(&mut ours).into_iter().zip(take_code(&mut theirs));
    if ours != theirs {
        let outlines = [&ours, &theirs].map(|effect| dxshade::effect::outline(effect).unwrap_or_default());
        return difference(&outlines[0], &outlines[1]).or(difference(&format!("{ours:#?}"), &format!("{theirs:#?}")));
    }
    for (position, ((ours, gives_floats), (theirs, _))) in expressions.enumerate() {
        for seed in 0..16 {
            // Positive, since the runtime and Direct3D disagree on logarithms and roots of the rest.
            let parameter = |name: &str, lane| {
                let key = BuildHasherDefault::<DefaultHasher>::new().hash_one((name, lane, seed));
                0.05 + fastrand::Rng::with_seed(key).f32() * if seed % 2 == 0 { 0.9 } else { 1.9 }
            };
            let results = [&ours, &theirs].map(|expression| evaluate(expression, gives_floats, parameter));
            let [Some(ours), Some(theirs)] = results else { continue };
            let agree = |(&(lane, ours), &(other, theirs)): (&(u32, f64), &(u32, f64))| {
                lane == other && (!theirs.is_finite() || (ours - theirs).abs() <= 2e-4 * theirs.abs().max(1.0))
            };
            if ours.len() != theirs.len() || !ours.iter().zip(&theirs).all(agree) {
                return Some(format!("expression {position}\n  ours: {ours:?}\n  FXC's: {theirs:?}"));
            }
        }
    }
    None
}

#[test]
fn the_example_is_fxcs() {
    let ours = compile(include_str!("../../../../examples/fade.fx"), "fx_4_0").unwrap();
    assert_eq!(compare(&ours, FADE), None);
}

#[test]
fn the_corpus_compiles_to_fxcs_effects() {
    let Some(folder) = suite("corpus") else { return };
    let cases = fs::read_to_string(folder.join("hlsl/cases.tsv")).unwrap();
    let mut complaints = Vec::new();
    for row in cases.lines().map(|row| row.split('\t').collect::<Vec<_>>()).filter(|row| row[1].starts_with("fx_")) {
        let (path, mut options) = (folder.join(row[0]), options(row[1]));
        let beside = path.parent().unwrap().to_owned();
        options.hlsl.includes = Some(Includes::new(move |file: &IncludeRequest| {
            Ok(IncludedFile::new(file.name, fs::read(beside.join(file.name)).unwrap()))
        }));
        let complaint = match dxshade::compile(&fs::read(path).unwrap(), &options) {
            Ok(ours) => compare(&ours.code, &fs::read(folder.join(row[6])).unwrap()),
            Err(error) => Some(error.to_string()),
        };
        complaints.extend(complaint.map(|complaint| format!("{} as {}: {complaint}", row[0], row[1])));
    }
    assert_none(&complaints);
}

#[test]
fn a_child_effect_is_fxcs() {
    let Some(folder) = suite("corpus") else { return };
    let mut options = options("fx_4_0");
    options.hlsl.child_effect = true;
    let ours = dxshade::compile(&fs::read(folder.join("hlsl/wine-d3d10/fx_test_pool_child.fx")).unwrap(), &options);
    assert_eq!(
        compare(&ours.unwrap().code, &fs::read(folder.join("fx/wine-d3d10/fx_test_pool_child.fxo")).unwrap()),
        None
    );
}
