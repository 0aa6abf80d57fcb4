//! GLSL and MSL: the form of the text, its names, and what is refused. `tests/text-*.shader_test` run it.

use std::fs;
use std::process::Command;

use dxshade::options::{BindingKind, Register};
use dxshade::{ErrorKind, Options, Output, Target};
use expect_test::expect;

use crate::{assemble, with};

fn options(target: Target) -> Options {
    with(|options: &mut Options| (options.target, options.ignore_checksum) = (target, true))
}

fn glsl(version: u32) -> Options {
    with(|options: &mut Options| (options.target, options.glsl.version) = (Target::Glsl, version))
}

fn text(output: Output) -> String {
    String::from_utf8(output.code).unwrap()
}

fn from_hlsl(source: &str, profile: &str, mut options: Options) -> Output {
    options.hlsl.profile = profile.into();
    dxshade::compile(source.as_bytes(), &options).unwrap()
}

/// What glslang has against these shaders, if it is installed.
pub(crate) fn faults(shaders: &[Output]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new("glslangValidator");
    for (index, shader) in shaders.iter().enumerate() {
        let stage = ["frag", "vert", "geom", "tesc", "tese", "comp"][shader.stage as usize];
        fs::write(folder.path().join(format!("{index}.{stage}")), &shader.code).unwrap();
        command.arg(format!("{index}.{stage}"));
    }
    let Ok(output) = command.current_dir(&folder).output() else {
        eprintln!("skipped: validation, for there is no glslangValidator; `cargo xtask tools` installs it");
        return String::new();
    };
    let (mut faults, mut current) = (String::new(), "");
    let log = String::from_utf8_lossy(&output.stdout);
    for line in log.lines() {
        if line.starts_with(|first: char| first.is_ascii_digit()) {
            current = line;
        } else if line.contains("not less than gl_Max") {
            // How many bindings there are is the device's business.
            current = "";
        } else if line.starts_with("ERROR") && !current.is_empty() {
            faults +=
                &format!("{line}\n{}\n", fs::read_to_string(folder.path().join(std::mem::take(&mut current))).unwrap());
        }
    }
    faults
}

const BLUR: &str = "
    cbuffer Blur { float3 tint; float spacing; int taps; };
    Texture2D scene;
    SamplerState smooth;
    float4 main(float4 position : SV_Position, float2 uv : TEXCOORD) : SV_Target {
        float3 sum = 0;
        [loop] for (int i = 0; i < taps; i++)
            sum += scene.SampleLevel(smooth, uv + float2(i * spacing, 0), 0).rgb;
        return float4(sum * tint, 1);
    }";

#[test]
fn glsl_reads_like_its_source() {
    expect![[r#"
        #version 450 core

        layout(location = 1) in vec4 TEXCOORD_v1;
        layout(location = 0) out vec4 SV_Target_o0;

        layout(std140, binding = 0) uniform ps_Blur_cb0_block {
            vec3 tint_c0x;
            float spacing_c0w;
            vec4 taps_c1;
        } cb0;
        layout(binding = 0) uniform sampler2D ps_scene_t0_s0;

        void main()
        {
            vec3 _1 = vec3(0.0);
            for (uint _2 = 0u; int(_2) < int(floatBitsToUint(cb0.taps_c1).x); _2 += 1u) {
                vec4 _3 = textureLod(ps_scene_t0_s0, TEXCOORD_v1.xy + vec2(float(int(_2)) * cb0.spacing_c0w, 0.0), 0.0);
                _1 = _1 + _3.xyz;
            }
            SV_Target_o0 = vec4(_1 * cb0.tint_c0x, 1.0);
        }
    "#]]
    .assert_eq(&text(from_hlsl(BLUR, "ps_5_0", options(Target::Glsl))));
}

#[test]
fn msl_reads_like_its_source() {
    expect![[r#"
        #include <metal_stdlib>
        using namespace metal;

        struct Block_Blur_cb0 {
            packed_float3 tint_c0x;
            float spacing_c0w;
            float4 taps_c1;
        };

        struct Inputs {
            float4 TEXCOORD_v1 [[user(locn1)]];
        };

        struct Outputs {
            float4 SV_Target_o0 [[color(0)]];
        };

        fragment Outputs main0(
            Inputs in [[stage_in]],
            constant Block_Blur_cb0& cb0 [[buffer(0)]],
            texture2d<float> scene_t0 [[texture(0)]],
            sampler smooth_s0 [[sampler(0)]])
        {
            Outputs out = {};
            float3 _1 = float3(0.0f);
            for (uint _2 = 0u; int(_2) < int(as_type<uint4>(cb0.taps_c1).x); _2 += 1u) {
                float4 _3 = scene_t0.sample(smooth_s0, in.TEXCOORD_v1.xy + float2(float(int(_2)) * cb0.spacing_c0w, 0.0f), level(0.0f));
                _1 = _1 + _3.xyz;
            }
            out.SV_Target_o0 = float4(_1 * float3(cb0.tint_c0x), 1.0f);
            return out;
        }
    "#]].assert_eq(&text(from_hlsl(BLUR, "ps_5_0", options(Target::Msl))));
}

#[test]
fn bytecode_has_the_names_of_its_reflection_data() {
    let from_bytecode = |source, profile| {
        let bytecode = from_hlsl(source, profile, options(Target::Bytecode)).code;
        text(dxshade::compile(&bytecode, &options(Target::Glsl)).unwrap())
    };
    let modern = from_bytecode(BLUR, "ps_5_0");
    assert!(
        ["ps_Blur_cb0_block", "cb0.tint_c0x", "cb0.spacing_c0w", "ps_scene_t0_s0"].iter().all(|it| modern.contains(it))
    );
    let old =
        "sampler scene; float4 tint; float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(scene, uv) + tint; }";
    assert!(from_bytecode(old, "ps_2_0").contains("texture(ps_scene_t0_s0, TEXCOORD_v0.xy) + cb0.tint_c0"));
}

#[test]
fn a_variable_of_absurd_size_only_names_its_lanes() {
    let source = "float a; float3 b; float4 main() : SV_Target { return float4(a, b); }";
    let mut bytecode = from_hlsl(source, "ps_4_0", options(Target::Bytecode)).code;
    let offset_and_size = [4_u32, 12].map(u32::to_le_bytes).concat();
    let start = bytecode.windows(8).position(|bytes| bytes == offset_and_size).unwrap();
    bytecode[start + 4..][..4].fill(0xff);
    dxshade::container::sign(&mut bytecode).unwrap();
    let glsl = text(dxshade::compile(&bytecode, &options(Target::Glsl)).unwrap());
    assert!(glsl.contains("float a_c0x;") && glsl.contains("float b_c0w;"), "{glsl}");
}

#[test]
fn each_pair_is_reported_with_its_unit_and_name() {
    let source = "Texture2D a, b; SamplerState near, far; float4 k;
        float4 main() : SV_Target { return a.Sample(near, k.xy) + a.Sample(far, k.xy) + b.Load(0); }";
    let output = from_hlsl(source, "ps_5_0", glsl(300));
    let found = output.bindings.iter().zip(&output.binding_names);
    let found: Vec<_> = found.map(|(it, name)| (it.kind, it.register, it.sampler, it.binding, name.as_str())).collect();
    let sampler = |register| Some(Register { space: 0, register });
    assert_eq!(
        found,
        [
            (BindingKind::ConstantBuffer, 0, None, 0, "ps_Globals_cb0_block"),
            (BindingKind::Srv, 0, sampler(0), 0, "ps_a_t0_s0"),
            (BindingKind::Srv, 0, sampler(1), 1, "ps_a_t0_s1"),
            (BindingKind::Srv, 1, None, 2, "ps_b_t1"),
        ]
    );
}

/// The names of a buffer, two of its variables, two textures and two semantics are all overwritten by each of these.
#[test]
fn any_name_gives_valid_text() {
    const PLACE: &str = "QQQQQQQQQQQQQQ";
    let source = "cbuffer #a { float4 #b; float #c, #d; }; Texture2D #e, #f; StructuredBuffer<float> #g;
        float4 main(float4 x : #h, float4 y : #i) : SV_Target { return #b * #c * #d + #e.Load(0) + #f.Load(0) + #g[0] + x + y; }";
    let bytecode = from_hlsl(&source.replace('#', PLACE), "ps_5_0", options(Target::Bytecode)).code;
    let names = [
        "",
        "_",
        "__x__",
        "_1",
        "1",
        "gl_Position",
        "gl",
        "GL_ES",
        "_gl_x",
        "webgl_x",
        "main",
        "float",
        "texture",
        "in",
        "cb0",
        "t0",
        "*/ x /*",
        "a\n#error",
        "a\\",
        "é€",
        "a;b",
        "$Globals",
    ];
    let mut shaders = Vec::new();
    for name in names {
        let mut renamed = bytecode.clone();
        while let Some(start) = renamed.windows(PLACE.len()).position(|window| window == PLACE.as_bytes()) {
            renamed[start..=start + PLACE.len()].fill(0);
            renamed[start..][..name.len()].copy_from_slice(name.as_bytes());
        }
        for target in [Target::Glsl, Target::Msl] {
            let output = dxshade::compile(&renamed, &options(target)).unwrap();
            let text = text(output.clone());
            let mut words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
            let is_reserved =
                |word: &str| word.contains("__") || ["gl_", "GL_", "webgl_"].iter().any(|it| word.starts_with(it));
            assert!(
                text.is_ascii() && !text.contains(['\\', '$', '/']) && !words.any(is_reserved),
                "{name:?}:\n{text}"
            );
            shaders.extend((target == Target::Glsl).then_some(output));
        }
    }
    assert_eq!(faults(&shaders), "");
}

/// Reads back the one float of a shader as a compiler does that parses it as a double.
#[test]
fn floats_keep_their_bits() {
    let mut random = fastrand::Rng::with_seed(0);
    let edges =
        [0, 1, 0x8000_0000, 0x007f_ffff, 0x0080_0000, 0x7f7f_ffff, 0x7f80_0000, 0xffc0_0001, 0x15ae_43fd, 0x4780_0000];
    for bits in edges.into_iter().chain(std::iter::repeat_with(|| random.u32(..)).take(300)) {
        let bytecode = assemble(&format!("ps_5_0; dcl_output o0.x; mov o0.x, l({bits:#010x}); ret"));
        let text = text(dxshade::compile(&bytecode, &options(Target::Glsl)).unwrap());
        let literal = text.rsplit_once(" = ").unwrap().1.split(';').next().unwrap();
        let read = match literal.strip_prefix("uintBitsToFloat(0x") {
            Some(digits) => u32::from_str_radix(digits.trim_end_matches("u)"), 16).unwrap(),
            None => (literal.parse::<f64>().unwrap() as f32).to_bits(),
        };
        assert!(read == bits && literal.contains(['.', 'e', '(']), "{bits:#x} is written {literal}");
    }
}

#[test]
fn a_constant_is_on_the_right_of_an_ordering() {
    // The loop's test is negated on its way into the header.
    let shader = assemble(
        "ps_5_0; dcl_input_ps linear v0.xy; dcl_output o0.xyzw; dcl_temps 2
         mov r0.xy, l(-1, 0, 0, 0)
         loop; ilt r1.x, l(1), r0.x; breakc_nz r1.x; add r0.y, r0.y, v0.x; iadd r0.x, r0.x, l(2); endloop
         mov o0.x, r0.y; lt o0.y, l(0.5), v0.x; ge o0.z, l(0.25), v0.y; ult o0.w, l(7), r0.y; ret",
    );
    for target in [Target::Glsl, Target::Msl] {
        let text = text(dxshade::compile(&shader, &options(target)).unwrap());
        for wanted in [") <= 1;", ".x > 0.5", ".y <= 0.25", " > 7u"] {
            assert!(text.contains(wanted), "{wanted}: {text}");
        }
    }
}

#[test]
fn a_condition_that_repeats_one_of_several_values_reaches_mix_through_integers() {
    let glsl_of = |condition: &str| {
        let source = format!(
            "float4 main(float4 a : A, float4 b : B) : SV_Target
            {{ bool p = a.x < b.x, q = a.y != b.y; bool4 each = a >= b; return {condition} ? a : b; }}"
        );
        let output = from_hlsl(&source, "ps_5_0", glsl(450));
        assert_eq!(faults(std::slice::from_ref(&output)), "");
        text(output)
    };
    for (condition, is_converted) in [
        ("bool4(p, q, p, q)", true),
        ("bool4(p, p, each.zw)", true),
        ("bool4(p, q, each.zw)", false),
        ("each.xyxy", false),
        ("p.xxxx", false),
    ] {
        let text = glsl_of(condition);
        assert_eq!(text.contains("bvec4(uvec4("), is_converted, "{text}");
    }
}

#[test]
fn a_refusal_names_the_feature_and_the_lowest_version() {
    let compute = assemble("cs_5_0; dcl_thread_group 1, 1, 1; ret");
    let doubles = assemble("ps_5_0; dcl_input_ps constant v0.xy; dcl_output o0.x; dtof o0.x, v0.xyxy; ret");
    let geometry = assemble("gs_5_0; dcl_inputprimitive point; dcl_outputtopology pointlist; dcl_maxout 1; ret");
    let cases = [
        (&compute, glsl(330), "GLSL 3.30 has no compute shaders; the lowest version that has is GLSL 4.30"),
        (&compute, glsl(300), "GLSL ES 3.00 has no compute shaders; the lowest version that has is GLSL ES 3.10"),
        (&doubles, glsl(320), "GLSL ES 3.20 has no doubles; the lowest version that has is GLSL 4.00"),
        (&doubles, options(Target::Msl), "Metal has no doubles"),
        (&geometry, options(Target::Msl), "Metal has no geometry shaders"),
    ];
    for (bytecode, options, message) in cases {
        let error = dxshade::compile(bytecode, &options).unwrap_err();
        assert_eq!((error.kind(), error.message()), (ErrorKind::Unsupported, message));
        assert_eq!(error.place().is_some(), *bytecode == doubles);
    }
}

#[test]
fn a_wrong_option_is_named() {
    let named =
        |name: &str| with(|it: &mut Options| (it.target, it.msl.entry_point) = (Target::Msl, Some(name.into())));
    let early = with(|it: &mut Options| (it.target, it.msl.version) = (Target::Msl, 200));
    let cases = [
        (glsl(340), "glsl.version"),
        (early, "msl.version"),
        (named("main"), "msl.entry_point"),
        (named("a(){}"), "msl.entry_point"),
    ];
    for (options, option) in cases {
        let error = dxshade::compile(&assemble("ps_5_0; ret"), &options).unwrap_err();
        assert!(error.kind() == ErrorKind::Invalid && error.message().contains(option), "{error}");
    }
    assert!(
        text(dxshade::compile(&assemble("ps_5_0; ret"), &named("shade")).unwrap()).contains("fragment void shade()")
    );
}

#[test]
fn text_grows_no_faster_than_the_code() {
    let nested = |depth: usize| {
        let step = "if_z r0.x; imad r0.x, r0.x, v0.x, v0.y;".repeat(depth) + &"endif;".repeat(depth);
        let chain = "imad r0.x, r0.x, v0.x, v0.y;".repeat(10 * depth);
        let code = format!(
            "ps_5_0; dcl_input_ps constant v0.xy; dcl_output o0.x; dcl_temps 1; mov r0.x, v0.x; {step} {chain} mov o0.x, r0.x; ret"
        );
        let compile = move || dxshade::compile(&assemble(&code), &options(Target::Glsl)).unwrap().code.len();
        std::thread::Builder::new().stack_size(1 << 20).spawn(compile).unwrap().join().unwrap()
    };
    assert!(nested(900) < 11 * nested(100));
}

#[test]
fn samplers_of_an_array_are_combined_one_by_one() {
    let source = "Texture2D scene; SamplerState filters[3] : register(s4, space1);
                  float4 main(float2 uv : UV) : SV_Target {
                      return scene.Sample(filters[2], uv) + scene.Sample(filters[0], uv) + scene.Sample(filters[2], -uv);
                  }";
    let bytecode = from_hlsl(source, "ps_5_1", options(Target::Bytecode)).code;
    let outputs = [from_hlsl(source, "ps_5_1", glsl(450)), dxshade::compile(&bytecode, &glsl(450)).unwrap()];
    for output in &outputs {
        let samplers: Vec<_> = output.bindings.iter().filter_map(|binding| binding.sampler).collect();
        assert_eq!(samplers, [6, 4].map(|register| Register { space: 1, register }));
    }
    assert_eq!(faults(&outputs), "");
}

#[test]
fn a_position_by_sample_does_not_rest_on_where_opengl_shades() {
    let source = "float4 main(sample float4 position : SV_Position) : SV_Target { return position; }";
    let output = from_hlsl(source, "ps_5_0", glsl(450));
    assert_eq!(faults(std::slice::from_ref(&output)), "");
    assert!(text(output).contains("floor(gl_FragCoord.xy) + gl_SamplePosition"));
}
