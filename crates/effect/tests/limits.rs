//! Small effects that mention one large thing very often.

use dxshade_base::ErrorKind;
use dxshade_base::variables::{BaseType, Type, TypeClass};
use dxshade_container::ctab::{Constant, ConstantTable, RegisterSet};
use dxshade_container::{Tag, write_container};
use dxshade_effect::model::{Effect, Expression, Group, Pass, Shader, State, StateValue, Technique};

/// An effect whose one pass assigns `value` to a state `count` times.
fn effect(technique_name: &str, state_name: &'static str, value: StateValue, count: usize) -> Effect {
    let (mut state, mut pass, mut technique) = (State::default(), Pass::default(), Technique::default());
    let (mut group, mut effect) = (Group::default(), Effect::default());
    state.name = state_name;
    state.value = value;
    pass.states = vec![state; count];
    technique.name = technique_name.into();
    technique.passes.push(pass);
    group.techniques.push(technique);
    effect.groups.push(group);
    effect
}

fn shaders(technique_name: &str, count: usize) -> Effect {
    let mut shader = Shader::default();
    shader.code = vec![0; 4];
    effect(technique_name, "VertexShader", StateValue::Shader(shader), count)
}

/// An expression of `inputs` inputs that share a name of 4,000 bytes, and that reads the first `reads` times.
fn expression(inputs: usize, reads: u32) -> StateValue {
    let ty = Type::numeric(TypeClass::Scalar, BaseType::Float, 1, 1).into();
    let input = Constant {
        name: "a".repeat(4000),
        set: RegisterSet::Float,
        register: 0,
        count: 1,
        reserved: 0,
        ty,
        default: None,
    };
    let table = ConstantTable { constants: vec![input; inputs], ..Default::default() };
    let mov_c0_to_result = [0x1000_0001, 1, 0, 2, 0, 0, 4, 0];
    let steps = [vec![reads], mov_c0_to_result.repeat(reads as usize)].concat();
    let steps = steps.into_iter().flat_map(u32::to_le_bytes).collect();
    let mut expression = Expression::default();
    expression.code =
        write_container(&[(Tag(*b"CTAB"), table.write()), (Tag(*b"CLI4"), vec![0; 4]), (Tag(*b"FXLC"), steps)]);
    StateValue::Expression(expression)
}

#[test]
fn the_names_in_expressions_count_towards_the_size() {
    for expression in [expression(1000, 1), expression(1, 1000)] {
        let read = |count| {
            dxshade_effect::read(&dxshade_effect::write(&effect("", "DS_StencilRef", expression.clone(), count)))
        };
        assert!(read(10).is_ok());
        assert_eq!(read(20).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn a_shader_does_not_repeat_all_of_a_long_name() {
    let effect = shaders(&"é".repeat(50_000), 1);
    assert_eq!(effect.shaders()[0].0, "é".repeat(128) + ".0.VertexShader");
}

#[test]
fn the_listings_of_shaders_end_at_a_limit() {
    let (effect, text) = (shaders("", 10_000), "a".repeat(1 << 20));
    let fxc = dxshade_effect::listing::listing(&effect, &|_, _| Ok(text.clone())).err();
    let vkd3d = dxshade_effect::vkd3d::listing(&effect, &[], &|_| Ok(text.clone())).err();
    assert_eq!([fxc, vkd3d].map(|error| error.map(|error| error.kind())), [Some(ErrorKind::Limit); 2]);
}
