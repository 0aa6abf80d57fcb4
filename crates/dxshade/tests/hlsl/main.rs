//! HLSL through the public API: the preprocessor, messages, interfaces and limits. What shaders compute is tested by the
//! runner.

mod classes;
mod limits;
mod rules;

use std::io;

use dxshade::hlsl::{Hlsl, IncludeRequest, IncludedFile, Includes};
use dxshade::{Compiler, ErrorKind, ListingOptions, Options, Target};

const FILES: [(&str, &str); 8] = [
    ("open_comment.h", "#include \"open_call.h\"/*"),
    ("open_call.h", "JOIN(pa"),
    ("once.h", "#pragma once\nstatic float once = 1;"),
    ("broken.h", "#define USE(x) x + missing\n\nfloat wrong = nothing;"),
    ("cycle.h", "#include \"cycle.h\""),
    ("empty.h", ""),
    ("little.h", "i\0n\0t\0 \0a\0;\0"),
    ("big.h", "\0i\0n\0t\0 \0a\0;"),
];

fn options(profile: &str) -> Options {
    let open = |request: &IncludeRequest| {
        let file = FILES.iter().find(|file| file.0 == request.name);
        file.map(|&(name, text)| IncludedFile::new(name, text)).ok_or(io::ErrorKind::NotFound.into())
    };
    let mut options = Options::default();
    options.target = Target::Bytecode;
    options.hlsl.profile = profile.into();
    options.hlsl.name = "a.hlsl".into();
    options.hlsl.includes = Some(Includes::new(open));
    options
}

/// Each message, less its wording.
fn messages(source: &str, options: &Options) -> Vec<String> {
    let mut compiler = Compiler::new();
    let result = compiler.compile(source.as_bytes(), options);
    let heads: Vec<String> = compiler
        .diagnostics()
        .iter()
        .map(|it| it.to_string().split(": ").take(2).collect::<Vec<_>>().join(": "))
        .collect();
    assert_eq!(result.is_err(), heads.iter().any(|head| head.contains("error")), "{heads:?}");
    heads
}

fn listing(source: &str, profile: &str) -> String {
    let code = dxshade::compile(source.as_bytes(), &options(profile)).unwrap().code;
    let text = dxshade::disassemble(&code, &ListingOptions::default()).unwrap();
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

fn assert_lists(listing: &str, lines: &[&str]) {
    lines.iter().for_each(|line| assert!(listing.contains(line), "no `{line}` in\n{listing}"));
}

fn pixel_shader(globals: &str, body: &str) -> String {
    format!("{globals}\nfloat4 main(float4 a : A, nointerpolation int4 i : I) : SV_Target {{ {body}; return a; }}")
}

#[test]
fn a_call_may_end_in_a_later_file_but_a_comment_may_not() {
    let source = "#define JOIN(a, b) a ## b\n#include \"open_comment.h\"\n, ss)";
    let options = options("ps_5_0");
    assert!(dxshade::preprocess(source.as_bytes(), &options.hlsl).unwrap().text.ends_with("pass\n"));
    assert_eq!(messages(source, &options)[0], "open_comment.h(1,23): error X1001");
}

#[test]
fn a_warning_that_fxc_lacks_is_never_an_error() {
    let mut options = options("ps_5_0");
    options.hlsl.warnings_are_errors = true;
    assert_eq!(messages(&pixel_shader("", "abort()"), &options), ["a.hlsl(2,69): warning E7091"]);
}

#[test]
fn macros_expand_as_in_fxc() {
    let cases = [
        ("#define A 1\n#define S(x) #x\nS(A) S(a + \"b\")", r#""1" "a + \"b\"""#),
        ("#define N 3\n#define P(a, b) a##b\nP(float, N) P(+, =) P(v., x)", "float3 += v.x"),
        ("#define K a ## b\n#define I(x) x\nK; I(K)", "a ## b; ab"),
        ("#define A A B\n#define B A\nA", "A A"),
        ("#define F(x) [x]\nF\n(1) F((1, 2))", "F\n(1) [(1, 2)]"),
        ("#if -8 / 3 > 0 && defined __LINE__\nyes\n#else\nno\n#endif", "yes"),
        ("#line 40\n__LINE__", "40"),
    ];
    for (source, expected) in cases {
        let text = dxshade::preprocess(source.as_bytes(), &Hlsl::default()).unwrap().text;
        assert_eq!(text.split_once('\n').unwrap().1.trim_end(), expected, "{source}");
    }
}

#[test]
fn line_numbers_may_wrap_round() {
    let text = dxshade::preprocess(b"#line 4294967295 \"f\"\na b\nc", &Hlsl::default()).unwrap().text;
    assert_eq!(text, "#line 4294967295 \"f\"\na b\n#line 0 \"f\"\nc\n");
}

#[test]
fn preprocessed_text_compiles_to_the_same_bytes() {
    let globals = "#include \"once.h\"\n#include \"once.h\"\n#pragma pack_matrix(row_major)\n#define M -a\nfloat4x4 m;";
    let source = pixel_shader(globals, "a = mul(m, a-M) * once + 1 .xxxx");
    let options = options("ps_5_0");
    let text = dxshade::preprocess(source.as_bytes(), &options.hlsl).unwrap().text;
    assert_eq!(
        dxshade::compile(text.as_bytes(), &options).unwrap(),
        dxshade::compile(source.as_bytes(), &options).unwrap()
    );
}

#[test]
fn files_as_users_save_them_give_the_same_bytes() {
    let clean = "#define ONE \\\n 1\n// note\nfloat4 main() : SV_Target { return ONE; }\n";
    let (head, tail) = clean.split_once("note").unwrap();
    let variants = [
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        clean.trim_end().into(),
        format!("{clean}\0 junk").into_bytes(),
        [head.as_bytes(), b"caf\xe9", tail.as_bytes()].concat(),
        // In Shift-JIS, the second byte of this character is a backslash.
        [head.as_bytes(), b"\x95\x5c", tail.as_bytes()].concat(),
    ];
    let compile = |source: &[u8]| dxshade::compile(source, &options("ps_5_0")).unwrap();
    variants.iter().for_each(|variant| assert_eq!(compile(variant), compile(clean.as_bytes())));
}

#[test]
fn one_run_reports_each_fault_once_at_its_true_place() {
    let source = "#include \"broken.h\"\nfloat4 main() : SV_Target {\n  colour c;\n  c = 1;\n  float2 v = float3(1, 2, 3);\n#line 70 \"b.fx\"\n  return USE(1);\n}";
    let expected = [
        "broken.h(3,15): error X3004",
        "a.hlsl(3,3): error X3000",
        "a.hlsl(5,14): warning X3206",
        "b.fx(70,10): error X3004",
    ];
    assert_eq!(messages(source, &options("ps_5_0")), expected);
    let source = "void f() {\n  int a = ;\n  for (a = 0; a < ; a++) {}\n}\nfloat g(;";
    let expected = ["a.hlsl(2,11): error X3000", "a.hlsl(3,19): error X3000", "a.hlsl(5,9): error X3000"];
    assert_eq!(messages(source, &options("ps_5_0")), expected);
}

#[test]
fn pragmas_and_options_decide_what_a_warning_is() {
    let mut options = options("ps_5_0");
    let with = |pragmas, options: &Options| messages(&pixel_shader(pragmas, "a.xy = a"), options).concat();
    assert!(with("#pragma warning(error: 3206)", &options).ends_with("error X3206"));
    assert!(
        with("#pragma warning(push)\n#pragma warning(disable: 3206)\n#pragma warning(pop)", &options)
            .ends_with("warning X3206")
    );
    options.hlsl.warnings_are_errors = true;
    assert!(with("", &options).ends_with("error X3206"));
    assert_eq!(with("#pragma warning(disable: 3205 3206)", &options), "");
}

#[test]
fn faults_have_the_numbers_that_fxc_gives() {
    let cases = [
        ("", "a = a.xy", 3017),
        ("", "a.xx = 1", 3025),
        ("float f(int x) { return 1; } float f(uint x) { return 2; }", "a = f(1)", 3067),
        ("float f(float x) { return f(x); }", "a = f(1)", 3500),
        ("", "a[i.x] = 1", 3500),
        ("float c[2];", "a = c[2]", 3504),
        ("void f(out float2 o) { o.x = 1; }", "f(a.xy)", 3508),
        ("", "[unroll] for (int k = 0; k < i.x; k++) a *= a", 3511),
        ("Texture2D t[2];", "a = t[i.x].Load(0)", 3512),
        ("", "switch (i.x) { case 0: a = 1; default: break; }", 3533),
        ("", "float x; a += x", 4000),
        ("Texture2D s : register(t0), t : register(t0);", "a = s.Load(0) + t.Load(0)", 4500),
        ("Texture2D t;", "a = t.Load(0, i.xy)", 4566),
    ];
    for (globals, body, number) in cases {
        let error = dxshade::compile(pixel_shader(globals, body).as_bytes(), &options("ps_5_0")).unwrap_err();
        assert_eq!(error.code().to_string(), format!("X{number}"), "{body}: {error}");
    }
}

#[test]
fn only_the_lanes_that_reach_a_result_must_be_written() {
    assert_eq!(messages(&pixel_shader("", "float4 v; v.xy = a.zw; a = (v * a).xyxy"), &options("ps_5_0")), [""; 0]);
}

#[test]
fn profiles_of_other_kinds_are_refused_by_name() {
    let refusal = |profile| dxshade::compile(b"", &options(profile)).unwrap_err();
    assert_eq!(refusal("lib_5_0").to_string(), "E6201: profile `lib_5_0` is not supported");
    assert_eq!(refusal("hs_4_0").kind(), ErrorKind::Invalid);
}

#[test]
fn buffers_and_registers_are_laid_out_as_by_fxc() {
    let globals = "struct S { float2 p; Texture2D t[2]; }; S s; Texture2D unused, reserved : register(t0), last;
        cbuffer C { float3 v; float2 w; float e[2]; float f; row_major float2x3 m; int2x3 n = { 1, 2, 3, 4, 5, 6 }; }";
    let listing = listing(&pixel_shader(globals, "a = s.t[1].Load(0) + last.Load(0) + f"), "ps_5_0");
    let offsets =
        ["w; // Offset: 16 ", "e[2]; // Offset: 32 Size: 20", "f; // Offset: 52 ", "m; // Offset: 64 Size: 28"];
    assert_lists(&listing, &offsets);
    assert_lists(
        &listing,
        &["= 0x00000001 0x00000002 0x00000000", "s.t[1] texture float4 2d t2 1", "last texture float4 2d t3 1"],
    );
    assert!(!listing.contains("// unused"));
}

#[test]
fn signatures_are_packed_as_by_fxc() {
    let source = "struct O { float a : A; float c : SV_ClipDistance; float4 p : SV_Position; float2 b : B; int k : K;
        float u : SV_CullDistance; float r[2] : R; float x : X; }; O main() { return (O)1; }";
    let expected =
        ["A 0 x 0", "B 0 yz 0", "SV_CullDistance 0 y 1", "SV_Position 0 xyzw 2", "K 0 x 3", "R 1 x 5", "X 0 y 4"];
    assert_lists(&listing(source, "vs_5_0"), &expected);
}

#[test]
fn a_loop_is_unrolled_when_only_that_gives_a_constant() {
    let loop_over =
        |body| listing(&pixel_shader("Texture2D t[3];", &format!("for (int k = 0; k < i.x; k++) {body}")), "ps_5_0");
    assert!(loop_over("a += t[0].Load(k)").contains("endloop"));
    let unrolled = loop_over("a += t[k].Load(0)");
    assert!(!unrolled.contains("endloop") && unrolled.contains("t[2] texture"), "{unrolled}");
}

#[test]
fn arrays_reach_memory_only_when_indexed_at_run_time() {
    let with = |body| listing(&pixel_shader("static const float k[3] = { 2, 3, 5 };", body), "ps_5_0");
    assert!(with("a *= k[i.x]").contains("dcl_immediateConstantBuffer"));
    assert!(with("float v[3] = k; v[i.y] = a.x; a *= v[i.x]").contains("dcl_indexableTemp"));
    assert!(!with("float v[3] = k; v[1] = a.x; a *= v[1]").contains("dcl_indexableTemp"));
}

#[test]
fn a_root_signature_must_bind_what_the_shader_uses() {
    let source = |range| {
        format!(
            "#define RS \"DescriptorTable(\" \"SRV({range}))\"\nTexture2D t;\n[RootSignature(RS)]{}",
            pixel_shader("", "a = t.Load(0)")
        )
    };
    let shader = dxshade::compile(source("t0").as_bytes(), &options("ps_5_1")).unwrap().code;
    let mut alone = options("rootsig_1_1");
    alone.hlsl.entry = "RS".into();
    let signature = dxshade::compile(source("t0").as_bytes(), &alone).unwrap().code;
    assert!(shader.windows(signature.len() - 36).any(|chunk| *chunk == signature[36..]));
    assert_eq!(messages(&source("t1"), &options("ps_5_1")), ["a.hlsl(3,16): error X4614"]);
}

#[test]
fn spirv_keeps_the_names_of_a_buffer_and_its_members() {
    let source = pixel_shader(
        "struct Light { float3 colour; }; cbuffer Scene { float4x4 world; Light sun; }",
        "a = sun.colour.x",
    );
    let mut options = options("ps_5_0");
    options.target = Target::Spirv;
    let names = |options: &Options| {
        let code = dxshade::compile(source.as_bytes(), options).unwrap().code;
        ["Scene", "world", "Light", "colour"].map(|name| code.windows(name.len()).any(|bytes| bytes == name.as_bytes()))
    };
    assert_eq!(names(&options), [true; 4]);
    options.hlsl.strip_names = true;
    assert_eq!(names(&options), [false; 4]);
}

#[test]
fn a_file_in_another_encoding_is_told_so() {
    let shader = options("ps_5_0");
    for name in ["little.h", "big.h"] {
        assert_eq!(
            messages(&pixel_shader(&format!("#include \"{name}\""), ""), &shader),
            ["a.hlsl(1,10): error E7011"]
        );
    }
    let old_mac = pixel_shader("// A comment.", "").replace('\n', "\r");
    assert_eq!(messages(&old_mac, &shader)[0], "a.hlsl(1,14): warning E7009");
    assert!(messages(&old_mac.replace('\r', "\r\n"), &shader).is_empty());

    let error = dxshade::compile(b"#include \"caf\xe9.h\"", &shader).unwrap_err();
    assert!(error.message().contains("not UTF-8"), "{error}");
    let mut compiler = Compiler::new();
    let effect = b"float x < string label = \"caf\xe9\"; >; technique t { pass p {} }";
    compiler.compile(effect, &options("fx_2_0")).unwrap();
    let codes: Vec<_> = compiler.diagnostics().iter().map(|it| it.code().to_string()).collect();
    assert_eq!(codes, ["E9108"]);
}
