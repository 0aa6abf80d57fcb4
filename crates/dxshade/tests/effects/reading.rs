//! Reading, writing back and listing compiled effects, whole and damaged.

use dxshade::Place;
use dxshade::effect::{StateValue, Value, Version};

use super::*;

#[test]
fn an_effect_gives_its_parameters_states_and_shaders() {
    let effect = read(FADE).unwrap();
    let opacity = &effect.buffers[0].variables[0];
    assert_eq!((effect.version, &opacity.value), (Version::Fx4_0, &Value::Numbers(vec![0.5f32.to_bits()])));
    assert_eq!(opacity.annotations[0].value, Value::Strings(vec!["Opacity".into()]));

    let states = &effect.groups[0].techniques[0].passes[0].states;
    assert_eq!((states[1].name, &states[1].value), ("GeometryShader", &StateValue::Null));
    assert!(matches!(&states[3].value, StateValue::Expression(factor) if factor.inputs == ["opacity"]));
    let names: Vec<_> = effect.shaders().into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["Fade.Only.VertexShader", "Fade.Only.PixelShader"]);
}

#[test]
fn every_effect_writes_back_to_an_equal_model_and_fxcs_totals() {
    // The counts that a loader allocates by, which the model does not hold.
    let totals = |effect: &Effect, bytes: &[u8]| match effect.version {
        Version::Fx2_0 => bytes[8 + u32::from_le_bytes(bytes[4..8].try_into().unwrap()) as usize..][..16].to_vec(),
        Version::Fx5_0 => [&bytes[..32], &bytes[36..96]].concat(),
        _ => [&bytes[44..76], &bytes[80..120]].concat(),
    };
    for (path, bytes) in corpus().into_iter().chain([("fade".into(), FADE.to_vec())]) {
        let effect = read(&bytes).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let written = dxshade_effect::write(&effect);
        assert!(dxshade::effect::read(&written, &Default::default()).as_ref() == Ok(&effect), "{path:?}");
        assert_eq!(totals(&effect, &written), totals(&effect, &bytes), "{path:?}");
    }
}

#[test]
fn listings_are_fxcs() {
    let mut complaints = Vec::new();
    for (path, bytes) in corpus() {
        let ours =
            dxshade::disassemble(&bytes, &Default::default()).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        match fs::read_to_string(path.with_extension("asm")) {
            Ok(theirs) => complaints.extend(difference(&ours, &theirs).map(|it| format!("{path:?}: {it}"))),
            Err(_) => assert!(ours.starts_with("//\n// FX Version: fx_2_0"), "{path:?}"),
        }
    }
    assert_none(&complaints);
}

#[test]
fn every_shader_translates() {
    let mut compiler = dxshade::Compiler::new();
    for (path, bytes) in corpus() {
        for (name, shader) in read(&bytes).unwrap().shaders() {
            let result = compiler.compile(&shader.code, &Default::default());
            assert!(result.is_ok(), "{path:?}, {name}: {result:?}");
        }
    }
}

#[test]
fn damage_gets_an_error_with_its_offset_or_an_effect_that_writes_back() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(6), 0);
    for (path, bytes) in corpus().into_iter().chain([("fade".into(), FADE.to_vec())]) {
        for _ in 0..100 {
            let mut damaged = bytes.clone();
            let place = random.usize(..bytes.len() - 4);
            match random.u8(..4) {
                0 => damaged.truncate(place),
                1 => damaged[place] ^= 1 << random.u8(..8),
                2 => damaged[place..][..4].copy_from_slice(&random.u32(..64).to_le_bytes()),
                _ => damaged[place..][..4].fill(0xff),
            }
            match read(&damaged) {
                Ok(effect) => {
                    dxshade::effect::outline(&effect).unwrap();
                    assert!(read(&dxshade_effect::write(&effect)).as_ref() == Ok(&effect), "{path:?} at {place}");
                }
                Err(error) => {
                    assert!(
                        matches!(error.place(), Some(&Place::Offset(at)) if at <= damaged.len()),
                        "{path:?}: {error}"
                    );
                    refused += 1;
                }
            }
        }
    }
    assert!(refused > 25);
}

#[test]
fn a_type_that_contains_itself_is_refused() {
    let header = [0xfeff_1001, 1, 1, 0, 0, 0, 0, 0, 48, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    let data = [0, /* a structure */ 0, 3, 0, 16, 16, 16, 1, /* its member */ 0, 0, 0, 4];
    let records = [/* a buffer */ 0, 16, 0, 1, 0, 0, /* its variable */ 0, 4, 0, 0, 0, 0, 0];
    let chunk: Vec<u8> = [&header[..], &data, &records].concat().into_iter().flat_map(u32::to_le_bytes).collect();
    let error = read(&dxshade_container::write_container(&[(dxshade_container::Tag::FX10, chunk)])).unwrap_err();
    assert_eq!((error.code().number(), error.place()), (9003, Some(&Place::Offset(124))));
}
