//! Direct3D 9 through the public API: HLSL to its bytecode and to level 9, and the reflection of a constant table.

use dxshade::reflection::RegisterSet;
use dxshade::{Options, Result, Target};

fn compile(profile: &str, source: &str) -> Result<Vec<u8>> {
    let mut options = Options::default();
    (options.target, options.hlsl.profile) = (Target::Bytecode, profile.into());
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
