//! What small sources compile to, and what is refused.

use dxshade::Place;
use dxshade::effect::{Index, State, StateValue, Value};

use super::evaluate::evaluate;
use super::*;

fn effect(source: &str, profile: &str) -> Effect {
    read(&compile(source, profile).unwrap()).unwrap()
}

fn first_pass(effect: &Effect) -> &[State] {
    &effect.techniques().next().unwrap().passes[0].states
}

fn constants(states: &[State]) -> Vec<(&str, u32, u32)> {
    let bits =
        |state: &State| if let StateValue::Constant(numbers) = &state.value { numbers[0].bits } else { u32::MAX };
    states.iter().map(|state| (state.name, state.index, bits(state))).collect()
}

#[test]
fn a_direct3d9_effect_has_its_samplers_states_and_shaders() {
    let effect = effect(
        "float4 Diffuse : register(vs, c3) : register(ps, c5); int choice; texture image;
         sampler smooth = sampler_state { Texture = <image>; Filter = MIN_POINT_MAG_LINEAR_MIP_POINT; };
         float4 tint(uniform float gain = 2) : COLOR { return Diffuse * gain; }
         PixelShader shaders[] = { compile ps_2_0 tint(), asm { ps_1_1
             mov r0, c0 } };
         technique { pass {
             ColorArg1[1] = Diffuse | Complement; CullMode = CW; FogEnd = 2; CullMode = None;
             PixelShader = (shaders[choice]);
         } }",
        "fx_2_0",
    );
    let [.., Value::Blocks(blocks), Value::Shaders(shaders)] =
        effect.parameters.iter().map(|it| &it.value).collect::<Vec<_>>()[..]
    else {
        panic!("{effect:?}")
    };
    assert_eq!(blocks[0][0].value, StateValue::Variable("image".into()));
    assert_eq!(constants(&blocks[0][1..]), [("MagFilter", 256, 2), ("MinFilter", 256, 1), ("MipFilter", 256, 1)]);
    assert_eq!(dxshade::reflect(&shaders[0].code, &Default::default()).unwrap().constants[0].register, 5);
    assert_eq!(shaders[1].code, dxshade::assemble("ps_1_1 \n mov r0, c0").unwrap());

    let states = first_pass(&effect);
    assert_eq!(constants(&states[..3]), [("ColorArg1", 1, 16), ("FogEnd", 0, 2f32.to_bits()), ("CullMode", 0, 1)]);
    assert!(
        matches!(&states[3].value, StateValue::Element { index: Index::Expression(it), .. } if it.inputs == ["choice"])
    );
}

/// MonoGame's `ParserTest.fx` counts on it.
#[test]
fn a_direct3d9_value_that_is_replaced_is_not_checked() {
    let effect = effect("technique t { pass { ColorWriteEnable = All; colorwriteenable = Red | Blue; } }", "fx_2_0");
    assert_eq!(constants(first_pass(&effect)), [("ColorWriteEnable", 0, 5)]);
}

#[test]
fn uniform_arguments_are_folded_into_each_shader() {
    let source = "float4 level(uniform float value) : SV_Target { return value; }
        PixelShader shaders[] = { CompileShader(ps_4_0, level(0.25)), CompileShader(ps_4_0, level(3)) };";
    let effect = effect(source, "fx_4_0");
    assert_eq!(effect.shaders().len(), 2);
    for ((_, shader), value) in effect.shaders().into_iter().zip(["l(0.250000,", "l(3.000000,"]) {
        let listing = dxshade::disassemble(&shader.code, &Default::default()).unwrap();
        assert!(listing.contains(value) && !listing.contains("cbuffer"), "{listing}");
    }
}

#[test]
fn expressions_compute_what_hlsl_says_in_both_dialects() {
    let globals = "float4 v; int i; bool b; struct { float x; float y; } s[8]; static const float table[8] = {0, 0, 0, 0, 0, 0, 0, 9};
        float pick(float x) { if (x > 1) return 2; return x * 3; }";
    // Lane `n` of every parameter's registers is `7.5 + n`, cut to a whole number where it must be one.
    let cases = [
        ("v.y - v.x / 3", 6.0),
        ("floor(-v.x) + ceil(v.x) * 10 + trunc(-v.x)", 65.0),
        ("-i / 2 + i % 4 * 100", 297.0),
        ("v.x == 7.5 && !(v.y < 0) && b ? 5 : 6", 5.0),
        ("s[i].y", 67.5),
        ("table[i] + pick(v.x) + pick(v.x - 7)", 12.5),
        ("dot(v.xy, float2(2, 4)) + sqrt(v.x + 1.5)", 52.0),
    ];
    for (value, expected) in cases {
        let sources = [
            ("fx_2_0", format!("{globals} technique {{ pass {{ FogEnd = ({value}); }} }}")),
            ("fx_5_0", format!("{globals} technique11 {{ pass {{ AB_BlendFactor = {value}; }} }}")),
        ];
        for (profile, source) in sources {
            let effect = effect(&source, profile);
            let StateValue::Expression(expression) = &first_pass(&effect)[0].value else { panic!("{value}") };
            let (lane, result) = evaluate(expression, true, |_, lane| 7.5 + lane as f32).unwrap()[0];
            assert!(lane == 0 && (result - expected).abs() < 1e-4, "{value} is {result} in {profile}");
        }
    }
}

#[test]
fn a_state_block_depends_on_parameters_only_when_that_is_allowed() {
    let source = "float bias; SamplerState s { MipLODBias = bias; };";
    let mut options = options("fx_4_0");
    assert_eq!(dxshade::compile(source.as_bytes(), &options).unwrap_err().code().number(), 9117);
    options.hlsl.slow_effect = true;
    let effect = read(&dxshade::compile(source.as_bytes(), &options).unwrap().code).unwrap();
    assert!(
        matches!(&effect.parameters[0].value, Value::Blocks(it) if it[0][0].value == StateValue::Variable("bias".into()))
    );
}

#[test]
fn a_wrong_state_or_value_is_refused_with_its_line() {
    let cases = [
        ("fx_2_0", "technique { pass {\nZEnabled = true; } }", 9110),
        ("fx_2_0", "technique { pass {\nCullMode = BACK; } }", 9116),
        ("fx_2_0", "technique { pass {\nColorOp[8] = ADD; } }", 9114),
        ("fx_2_0", "technique { pass {\nColorOp = ADD; } }", 9113),
        ("fx_2_0", "float f; technique { pass {\nTexture[0] = <f>; } }", 9115),
        ("fx_2_0", "int i; technique { pass {\nAlphaRef = (i & 5); } }", 9050),
        ("fx_4_0", "BlendState b {\nSrcBlend[0] = ONE; };", 9112),
        ("fx_4_0", "SamplerState s {\nMinFilter = LINEAR; };", 9111),
        (
            "fx_4_0",
            "float4 f() : SV_Position { return 0; } technique10 { pass {\nSetPixelShader(CompileShader(vs_4_0, f())); } }",
            9121,
        ),
        (
            "fx_4_0",
            "float4 f() : SV_Target { return 0; } technique10 { pass {\nSetPixelShader(CompileShader(ps_5_0, f())); } }",
            9120,
        ),
        ("fx_5_0", "float fine;\ndouble wide;", 9103),
        ("fx_5_0", "technique11 { pass a {}\npass a {} }", 3003),
    ];
    for (profile, source, code) in cases {
        let error = compile(source, profile).unwrap_err();
        assert!(
            error.code().number() == code && matches!(error.place(), Some(Place::Text { line: 2, .. })),
            "{source}: {error}"
        );
    }
    let error = compile("PixelShader p = asm { ps_2_0\nmove r0, c0\n}; technique {}", "fx_2_0").unwrap_err();
    assert!(matches!(error.place(), Some(Place::Text { line: 2, .. })), "{error}");
}

#[test]
fn only_a_shader_that_would_not_fit_gets_a_preshader() {
    let shader = |terms: u32| {
        let source = format!(
            "float4 weights[40]; bool is_dim; float4 tint;
             float4 main(float4 colour : COLOR) : COLOR {{
                 float4 sum = 0;
                 for (int i = 0; i < {terms}; i++) sum += weights[i] * weights[i];
                 return colour * (is_dim ? sum / 2 : sum) + tint;
             }}
             technique {{ pass {{ PixelShader = compile ps_2_0 main(); }} }}"
        );
        effect(&source, "fx_2_0").shaders().into_iter().next().unwrap().1.code.clone()
    };
    let preshader =
        |code: &[u8]| code.windows(4).position(|tag| tag == b"PRES").map(|start| code[start + 4..].to_vec());
    assert_eq!(preshader(&shader(4)), None);

    let code = shader(40);
    let constants = dxshade::reflect(&code, &Default::default()).unwrap().constants;
    assert_eq!(constants.iter().map(|it| (&it.name[..], it.register)).collect::<Vec<_>>(), [("tint", 0)]);
    let mut expression = dxshade::effect::Expression::default();
    expression.code = preshader(&code).unwrap();
    // All parameters are true, or 3. The results are in c1.
    assert_eq!(evaluate(&expression, true, |_, _| 3.0), Some([4, 5, 6, 7].map(|lane| (lane, 180.0)).into()));
}
