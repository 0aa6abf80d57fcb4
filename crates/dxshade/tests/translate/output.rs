//! What is promised of the output, and programs that must mean the same as a plainer one.

use dxshade::options::{BindingKind, ClipPlanes, Environment, Options};
use spirv::{Capability, Decoration, Op};

use crate::{ENVIRONMENTS, assemble, translate, with};

/// The operands of each instruction with this opcode.
fn operands_of(module: &[u8], op: Op) -> Vec<Vec<u32>> {
    let words: Vec<u32> = module.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let (mut rest, mut found) = (&words[5..], Vec::new());
    while let Some(instruction) = rest.first().and_then(|first| rest.split_off(..*first as usize >> 16)) {
        found.extend((instruction[0] & 0xffff == op as u32).then(|| instruction[1..].to_vec()));
    }
    found
}

fn for_environment(environment: Environment) -> Options {
    with(|options: &mut Options| options.spirv.environment = environment)
}

#[test]
fn each_environment_gets_its_version_and_extensions_until_they_are_core() {
    let text = "ps_5_0; dcl_input_ps constant v0.x; discard_nz v0.x; ret";
    for ((environment, name), (minor, extensions)) in
        ENVIRONMENTS.into_iter().zip([(0, 1), (3, 1), (5, 1), (6, 0), (0, 1)])
    {
        let module = translate(text, &for_environment(environment)).code;
        assert_eq!(module[..8], [3, 2, 0x23, 7, 0, minor, 1, 0], "{name}");
        assert_eq!(operands_of(&module, Op::Extension).len(), extensions, "{name}");
    }
}

#[test]
fn only_what_reaches_an_output_asks_for_a_capability() {
    use Capability::*;
    let declarations =
        "ps_5_0; dcl_resource_texture1d (float,float,float,float) t0; dcl_resource_buffer (uint,uint,uint,uint) t1
        dcl_input_ps linear v0.xyzw; dcl_output o0.x; dcl_temps 1";
    let rows: [(&str, &[Capability]); 6] = [
        ("add r0.x, v0.x, v0.y", &[]),
        ("dtof r0.x, v0.xyxy", &[Float64]),
        ("deriv_rtx_fine r0.x, v0.x", &[DerivativeControl]),
        ("eval_centroid r0.x, v0.x", &[InterpolationFunction]),
        ("ld r0.x, v0.xxxx, t1.xyzw", &[SampledBuffer]),
        ("resinfo r0.x, l(0), t0.xyzw", &[Sampled1D, ImageQuery]),
    ];
    for (instruction, needed) in rows {
        for (result, needed) in [("r0.x", needed), ("l(0)", &[])] {
            let module = translate(&format!("{declarations}; {instruction}; mov o0.x, {result}"), &Options::default());
            let expected: Vec<u32> = [Shader].iter().chain(needed).map(|&capability| capability as u32).collect();
            assert_eq!(operands_of(&module.code, Op::Capability).concat(), expected, "{instruction}, then {result}");
        }
    }
}

#[test]
fn automatic_bindings_go_by_kind_then_space_then_register() {
    use BindingKind::*;
    let text = "ps_5_1; dcl_immediateConstantBuffer { { 1, 2, 3, 4 } }
        dcl_uav_structured U0[3:3], 4, space=0; dcl_uav_structured U1[1:1], 4, space=0
        dcl_resource_raw T0[0:0], space=1; dcl_resource_raw T1[9:12], space=0
        dcl_sampler S0[5:5], mode_default, space=0; dcl_constantbuffer CB0[7:7][1], immediateIndexed, space=0
        dcl_output o0.x; dcl_temps 1; imm_atomic_alloc r0.x, U1[1]; mov o0.x, icb[r0.x + 0].x";
    let mut options = Options::default();
    (options.bindings.set, options.bindings.first_binding) = (2, 10);
    options.device.max_immediate_constant_bytes = Some(0);
    let bindings = translate(text, &options).bindings;
    #[rustfmt::skip]
    let expected = [
        (ConstantBuffer, 0, 7), (Sampler, 0, 5), (Srv, 0, 9), (Srv, 1, 0),
        (Uav, 0, 1), (UavCounter, 0, 1), (Uav, 0, 3), (ImmediateConstants, 0, 0),
    ];
    assert_eq!(bindings.iter().map(|it| (it.kind, it.space, it.register)).collect::<Vec<_>>(), expected);
    assert!(bindings.iter().zip(10..).all(|(it, number)| (it.set, it.binding) == (2, number)));
}

#[track_caller]
fn assert_same(declarations: &str, code: &str, plainer: &str) {
    let [found, expected] =
        [code, plainer].map(|code| translate(&format!("{declarations}; {code}"), &Options::default()));
    assert_eq!(found.code, expected.code);
}

#[test]
fn a_case_without_a_break_runs_on_into_the_next() {
    let [add, double, square] = ["iadd r0.x, r0.x, v0.y", "ishl r0.x, r0.x, v0.z", "imul null, r0.x, r0.x, r0.x"];
    let program = |cases| format!("mov r0.x, v0.w; switch v0.x; {cases}; endswitch; mov o0.x, r0.x");
    assert_same(
        "ps_5_0; dcl_input_ps constant v0.xyzw; dcl_output o0.x; dcl_temps 1",
        &program(format!("case l(1); {add}; default; {double}; breakc_z r0.x; case l(2); {square}")),
        &program(format!(
            "case l(1); {add}; {double}; breakc_z r0.x; {square}; break
             default; {double}; breakc_z r0.x; {square}; break; case l(2); {square}"
        )),
    );
}

#[test]
fn the_second_double_of_a_move_has_the_second_condition() {
    assert_same(
        "ps_5_0; dcl_input_ps constant v0.xyzw; dcl_input_ps constant v1.xy; dcl_output o0.xyzw",
        "dmovc o0.zw, v1.xyxx, v0.xyzw, v0.zwxy",
        "dmovc o0.zw, v1.yyyy, v0.xyzw, v0.zwxy",
    );
}

#[test]
fn positions_and_colours_keep_their_lanes_when_the_first_are_not_declared() {
    let [sparse, whole] = [("w", "z"), ("xyzw", "xyz")].map(|(read, written)| {
        let text = format!(
            "ps_5_0; dcl_input_ps_siv linear noperspective v0.{read}, position; dcl_output o0.{written}; mov o0.z, v0.w"
        );
        translate(&text, &Options::default()).code
    });
    assert_eq!(sparse, whole);
}

#[test]
fn pipeline_state_does_not_take_the_precision_of_the_last_instruction() {
    let bytecode = assemble(
        "vs_5_0; dcl_globalFlags refactoringAllowed | enableMinimumPrecision; dcl_input v0.xyzw
         dcl_output_siv o0.xyzw, position; dcl_output o1.x {min16f}; mov o0.xyzw, v0.xyzw; mov o1.x {min16f}, l(0)",
    );
    let mut options = Options::default();
    options.device.relaxed_precision = true;
    options.parameters.clip_planes = Some(with(|clip: &mut ClipPlanes| clip.planes.push([1.0; 4].into())));
    let module = dxshade::compile(&bytecode, &options).unwrap().code;
    assert_eq!(operands_of(&module, Op::Dot).len(), 1);
    assert!(operands_of(&module, Op::Decorate).iter().all(|it| it[1] != Decoration::RelaxedPrecision as u32));
}

/// Without `refactoringAllowed` all is precise anyway, so asking for that only sends an instruction the general way.
#[test]
fn simple_instructions_give_the_code_that_the_general_way_does() {
    const OPCODES: [(&str, usize); 12] = [
        ("mov", 1),
        ("mov_sat", 1),
        ("add", 2),
        ("mul_sat", 2),
        ("mad", 3),
        ("dp2", 2),
        ("dp4_sat", 2),
        ("frc", 1),
        ("lt", 2),
        ("iadd", 2),
        ("ishl", 2),
        ("umin", 2),
    ];
    const SOURCES: [&str; 10] = [
        "r0.xyzw",
        "r1.wzyx",
        "-r0.yyxz",
        "r1.z",
        "-|r1.xxyy|",
        "v0.zwxy",
        "cb0[1].wxyz",
        "-cb0[0].x",
        "l(2)",
        "l(1.0, 0, 3.0, 7)",
    ];
    let options = with(|options: &mut Options| options.target = dxshade::Target::Ir);
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = "ps_5_0; dcl_constantbuffer cb0[2], immediateIndexed; dcl_input_ps linear v0.xyzw
            dcl_output o0.xyzw; dcl_output o1.xyzw; dcl_temps 2; mov r0.xyzw, v0.xyzw; mov r1.xyzw, cb0[0].xyzw;"
            .to_owned();
        for _ in 0..8 {
            let (opcode, count) = random.choice(OPCODES).unwrap();
            let register = random.choice(["r0", "r1", "o1"]).unwrap();
            let mask = random.choice(["x", "w", "yz", "xzw", "xyzw"]).unwrap();
            let sources: Vec<_> = (0..count).map(|_| random.choice(SOURCES).unwrap()).collect();
            text += &format!("{opcode} ? {register}.{mask}, {};", sources.join(", "));
        }
        text += "add o0.xyzw, r0.xyzw, r1.xyzw; ret";
        let [simple, general] = ["", "[precise]"].map(|precise| {
            String::from_utf8(dxshade::compile(&assemble(&text.replace('?', precise)), &options).unwrap().code).unwrap()
        });
        assert_eq!(simple, general, "seed {seed}");
    }
}

#[test]
fn a_boolean_goes_round_a_loop_as_a_copy() {
    let source = "float4 main(bool4 given : GIVEN, uint count : COUNT) : SV_Target {
        bool flag = given.x;
        [loop] for (uint i = 0; i < count; i++) flag = given.y;
        return flag;
    }";
    let options = with(|options: &mut Options| options.hlsl.profile = "ps_5_0".into());
    let module = dxshade::compile(source.as_bytes(), &options).unwrap().code;
    assert_eq!(operands_of(&module, Op::CopyObject).len(), 1);
}
