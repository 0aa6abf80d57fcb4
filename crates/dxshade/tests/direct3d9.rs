//! Direct3D 9 through the public API: HLSL to its bytecode and to level 9, and the reflection of a constant table.

use dxshade::hlsl::{IncludeRequest, IncludedFile, Includes};
use dxshade::reflection::RegisterSet;
use dxshade::{Options, Result, Target};

fn compile(profile: &str, source: &str) -> Result<Vec<u8>> {
    let mut options = Options::default();
    options.target = Target::Bytecode;
    options.hlsl.profile = profile.into();
    dxshade::compile(source.as_bytes(), &options).map(|output| output.code)
}

fn listing(profile: &str, source: &str) -> String {
    dxshade::disassemble(&compile(profile, source).unwrap(), &Default::default()).unwrap()
}

#[test]
fn registers_and_defaults_are_those_that_fxc_chooses() {
    let source = "float4 tint = { 1, 2, 3, 4 }; int2 steps = { 5, -6 }; float4x3 bones; float unused : register(c0);
        sampler2D maps[3]; samplerCUBE sky : register(s1);
        float4 main(float4 p : TEXCOORD) : COLOR
        { return tint + steps.y + mul(p, bones).xyzz + tex2D(maps[1], p.xy) + texCUBE(sky, p.xyz); }";
    let reflection = dxshade::reflect(&compile("ps_2_0", source).unwrap(), &Default::default()).unwrap();
    let places: Vec<_> =
        reflection.constants.iter().map(|it| (&it.name[..], it.register_set, it.register, it.count)).collect();
    let (c, s) = (RegisterSet::Float, RegisterSet::Sampler);
    assert_eq!(
        places,
        [("bones", c, 1, 3), ("maps", s, 2, 2), ("sky", s, 1, 1), ("steps", c, 5, 1), ("tint", c, 4, 1)]
    );
    assert_eq!(reflection.constants[3].default, Some([5f32, -6.0, 0.0, 0.0].map(f32::to_bits).into()));
    assert!(reflection.resources.iter().any(|it| (it.register, it.name.as_deref()) == (3, Some("maps[1]"))));
}

#[test]
fn an_instruction_reads_one_constant_register() {
    let text = listing("vs_1_1", "float4 a, b[8]; float4 main(int i : BLENDINDICES) : POSITION { return a * b[i]; }");
    let reads = |line: &str| line.matches(" c").count();
    assert!(text.contains("mov a0.x") && text.lines().all(|line| line.starts_with("//") || reads(line) <= 1), "{text}");
}

#[test]
fn what_a_profile_cannot_hold_is_refused_by_its_limit() {
    let long = "float4 main(float4 p : TEXCOORD) : COLOR { for (int i = 0; i < 70; i++) p = p * p + 1; return p; }";
    assert!(compile("ps_2_0", long).unwrap_err().message().ends_with("arithmetic slots, and ps_2_0 has 64"));
    assert!(compile("ps_2_b", long).is_ok());
    let chain = "sampler s; float4 main(float4 p : TEXCOORD) : COLOR { for (int i = 0; i < 5; i++) p = tex2D(s, p.xy); return p; }";
    assert!(compile("ps_2_0", chain).unwrap_err().message().contains("each depend on the last"));
    assert!(compile("ps_2_a", chain).is_ok());
}

#[test]
fn level_9_code_comes_with_its_mappings() {
    let source = "cbuffer A : register(b1) { float4 unused; float3 scale; int count; }
        void main(float4 p : POSITION, out float2 a : A, out float2 b : B, out float4 q : SV_Position, out float3 c : C)
        { q = p; a = p.xy; b = count; c = scale; }";
    let text = listing("vs_4_0_level_9_1", source);
    let lines: Vec<_> = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for wanted in [
        "// c0 cb1 1 1 ( FLT, FLT, FLT, INT)",
        "// c1 Vertex Shader position offset",
        "mad oPos.xy, v0.w, c1, v0",
        "mov oT0.zw, c0.w",
        "mov oT1.xyz, c0",
        "vs_4_0",
    ] {
        assert!(lines.iter().any(|line| line == wanted), "no `{wanted}` in\n{text}");
    }
}

/// The instructions of a listing, without its comments and declarations.
fn code(profile: &str, source: &str) -> Vec<String> {
    let is_code =
        |line: &&str| !line.is_empty() && !["//", "dcl", "vs_", "ps_"].iter().any(|start| line.starts_with(start));
    let listing = listing(profile, source);
    listing.lines().take_while(|line| !line.ends_with("s_4_0")).map(str::trim).filter(is_code).map(Into::into).collect()
}

#[test]
fn uniforms_that_steer_have_registers_of_their_own() {
    let source = "int count = 3; bool is_lit = true; bool is_flat : register(b5); float4 lights[8];
        float4 main(float4 p : POSITION) : POSITION {
            for (int i = 0; i < count; i++) p += lights[i];
            [branch] if (is_lit) p *= count;
            if (is_flat) p = 0;
            return p;
        }";
    let reflection = dxshade::reflect(&compile("vs_2_0", source).unwrap(), &Default::default()).unwrap();
    let mut places: Vec<_> = reflection
        .constants
        .iter()
        .map(|it| (&it.name[..], it.register_set.name(), it.register, it.default.clone()))
        .collect();
    places.sort();
    let wanted = [
        ("count", "c", 8, Some(vec![3f32.to_bits(), 0, 0, 0])),
        ("count", "i", 0, Some(vec![3, 0, 1, 0])),
        ("is_flat", "b", 5, None),
        ("is_lit", "b", 0, Some(vec![u32::MAX])),
        ("lights", "c", 0, None),
    ];
    assert_eq!(places, wanted);
    let code = code("vs_2_0", source);
    assert!(
        ["loop aL, i0", "add r0, r0, c0[aL]", "if b0", "if b5"].iter().all(|line| code.contains(&line.to_string())),
        "{code:?}"
    );
}

#[test]
fn a_loop_that_its_profile_cannot_count_is_refused() {
    let shader =
        |head: &str| format!("int n; float4 main(float4 p : POSITION) : POSITION {{ {head} p *= p; return p; }}");
    let message = |profile, head| compile(profile, &shader(head)).unwrap_err().message().to_owned();
    assert!(message("vs_2_0", "for (int i = 0; i < 2 * n; i++)").contains("no loops but those that count"));
    assert!(message("vs_3_0", "[loop] for (int i = -100; i < 200; i++)").contains("at most 255 times"));
}

#[test]
fn level_9_counts_loops_and_reverses_a_vector_that_ends_a_register() {
    let source = "cbuffer A { float4 unused; int2 n; }
        float4 main(float4 p : P, out float2 a : A, out float2 b : B) : SV_Position
        { a = p.xy; b = p.zw; for (int i = 0; i < n.y; i++) p *= p; return p; }";
    let text = listing("vs_4_0_level_9_1", source);
    assert!(text.lines().any(|line| line.split_whitespace().eq(["//", "i0", "cb0", "1", "1"])), "{text}");
    assert!(text.contains("rep i0") && text.contains("mov oT0, v0.xywz"), "{text}");
    let source = "Texture2D t; SamplerComparisonState s;
        float4 main(float2 a : A, float2 b : B, float3 c : C) : SV_Target { return t.SampleCmpLevelZero(s, c.xy, c.z) * b.x; }";
    assert_eq!(code("ps_4_0_level_9_1", source), ["texld r0, t1, s0", "mul r0, r0.x, t0.w", "mov oC0, r0"]);
}

#[test]
fn level_9_leaves_clip_planes_to_the_hardware() {
    let source =
        "float4 scale, plane; [clipplanes(plane)] float4 main(float4 p : P) : SV_Position { return p * scale; }";
    let text = listing("vs_4_0_level_9_1", source);
    assert!(text.lines().any(|line| line.split_whitespace().take(4).eq(["//", "clip0", "cb0", "1"])), "{text}");
    assert!(!code("vs_4_0_level_9_1", source).iter().any(|line| line.starts_with("dp4")), "{text}");
}

/// In the order of their source, these would need too many registers or too long a chain of dependent reads.
#[test]
fn tight_shaders_fit_ps_2_0() {
    let taps = "sampler s; float2 step;
        float4 main(float2 uv : TEXCOORD) : COLOR
        { float4 sum = 0; for (int i = -15; i <= 15; i++) sum += tex2D(s, uv + step * i) * exp(-i * i / 50.0); return sum; }";
    let reads_first = "sampler s; float2 step;
        float4 main(float2 uv : TEXCOORD) : COLOR {
            float4 taps[20], most = 0;
            for (int i = 0; i < 20; i++) taps[i] = tex2D(s, uv + step * i);
            for (i = 0; i < 20; i++) most = max(most, taps[i]);
            return most;
        }";
    let lights = "float4 lights[14]; int n;
        float4 main(float4 p : TEXCOORD) : COLOR { float4 c = 0; for (int i = 0; i < n; i++) c += lights[i] * p; return c; }";
    for (source, reads) in [(taps, 31), (reads_first, 20), (lights, 0)] {
        assert_eq!(code("ps_2_0", source).iter().filter(|line| line.starts_with("texld")).count(), reads);
    }
}

#[test]
fn an_index_that_optimizing_puts_out_of_range_stores_nothing_and_reads_zero() {
    let shader = |index: &str, body: &str| {
        let source = format!(
            "int k; float4 c[2]; static const float table[2] = {{ 3, 4 }};
            float4 main(float2 v : TEXCOORD) : POSITION
            {{ float a[2] = {{ v.x, v.y }}, b[2] = {{ v.y, 3 }}; int j = {index}; {body} }}"
        );
        code("vs_3_0", &source)
    };
    for index in ["(int)(v.x - v.x + 2)", "(int)(v.x * 0) - 1", "(int)(v.x * 0) - 9"] {
        let stored = shader(index, "a[j] = 9; return a[k] + b[k];");
        assert!(!stored.iter().any(|line| line.starts_with("def") && line.contains(" 9")), "{index}: {stored:?}");
        for read in ["return c[j];", "return table[j];"] {
            let code = shader(index, read);
            assert!(
                code.iter().any(|line| line.starts_with("def") && line.ends_with("0, 0, 0, 0")),
                "{index}: {code:?}"
            );
        }
    }
}

#[test]
fn ps_2_0_has_one_port_for_colours_and_coordinates() {
    let code = code("ps_2_0", "float4 main(float4 c : COLOR, float4 t : TEXCOORD) : COLOR { return c * t; }");
    assert!(code.iter().all(|line| !(line.contains("v0") && line.contains("t0"))), "{code:?}");
}

#[test]
fn assembly_is_preprocessed_and_its_faults_keep_their_places() {
    let mut options = dxshade::AssemblyOptions::default();
    let header = "; it's a header\n#define WORLD 1 + \\\n 3\n#ifdef BROKEN\n  mov r0,  q7\n#endif";
    options.preprocessor.includes =
        Some(Includes::new(move |file: &IncludeRequest| Ok(IncludedFile::new(file.name, header))));
    let source = "vs.1.1 ; don't\n#include \"world.h\"\nm4x4 oPos, v0, c[WORLD]";
    assert_eq!(
        dxshade::assemble_with(source, &options).unwrap(),
        dxshade::assemble("vs_1_1 m4x4 oPos, v0, c4").unwrap()
    );
    options.preprocessor.defines.push(("BROKEN".into(), "1".into()));
    let error = dxshade::assemble_with(source, &options).unwrap_err();
    assert_eq!(error.place().unwrap().to_string(), "world.h:5:12");
}

#[test]
fn the_assembler_agrees_with_microsofts() {
    let corpus = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/suites/corpus");
    let Ok(cases) = std::fs::read(corpus.join("d3dbc/assembler-cases.json")) else {
        return println!("skipped: there is no corpus at {}", corpus.display());
    };
    let cases: Vec<serde_json::Value> = serde_json::from_slice(&cases).unwrap();
    assert!(cases.len() > 200);
    for case in cases {
        let expected = case["output"].as_str().map(|path| std::fs::read(corpus.join(path)).unwrap());
        assert_eq!(dxshade::assemble(case["source"].as_str().unwrap()).ok(), expected, "{}", case["name"]);
    }
}
