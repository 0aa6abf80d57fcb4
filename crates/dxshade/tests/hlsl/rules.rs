//! Rules of FXC's that no document states. Each expectation is what FXC 10.0.26100 does.

use dxshade::Target;

use crate::{assert_lists, listing, options, pixel_shader};

const RESOURCES: &str = "Texture2D t; SamplerState s; TextureCubeArray cubes; float4 u; int n; uint m;";

/// The code of the error, which both targets must agree on; empty if there is none.
fn verdict(source: &str, profile: &str) -> String {
    let [bytecode, spirv] = [Target::Bytecode, Target::Spirv].map(|target| {
        let mut options = options(profile);
        options.target = target;
        dxshade::compile(source.as_bytes(), &options).err().map(|error| error.code().to_string()).unwrap_or_default()
    });
    assert_eq!(bytecode, spirv, "{source}");
    bytecode
}

#[test]
fn a_profile_limits_only_the_code_that_counts() {
    let shader = |body: String| format!("{RESOURCES} float4 main(float4 a : A) : SV_Position {{ {body}; return a; }}");
    for value in ["t.Sample(s, a.xy)", "ddx(a)", "t.Gather(s, a.xy)", "cubes.SampleLevel(s, a, 0)"] {
        assert_eq!(verdict(&shader(format!("float4 unused = {value}")), "vs_4_0"), "");
        assert_eq!(verdict(&shader(format!("a += false ? {value} : 1")), "vs_4_0"), "");
        assert_eq!(verdict(&shader(format!("a += {value}")), "vs_4_0"), "X4532");
    }
    assert_eq!(verdict(&shader("clip(1); a += ddx(u)".into()), "vs_4_0"), "");
    assert_eq!(verdict(&shader("clip(a)".into()), "vs_4_0"), "X4532");
}

#[test]
fn a_loop_is_unrolled_as_far_as_its_bound_can_reach() {
    let loops = [
        ("int k = lerp(8, 4, saturate(a.z)); [unroll] for (int j = 0; j < k; j++)", 8),
        ("[unroll] for (float j = 0; j < saturate(u.z); j += 0.25)", 4),
        ("[unroll] for (uint j = 0; j < m >> 29; j++)", 7),
        ("int k = 3; k++; [unroll(k)] for (int j = 0; j < n; j++)", 4),
        ("[unroll] for (uint bits = m & 7; bits; bits >>= 1)", 3),
        ("[unroll] for (int j = 0; ; j++) if (j >= min(n, 3)) break; else", 3),
    ];
    for (head, trips) in loops {
        let source = pixel_shader(RESOURCES, &format!("{head} a = t.Sample(s, a.xy)"));
        assert_eq!(verdict(&source, "ps_4_0"), "");
        assert_eq!(listing(&source, "ps_4_0").matches("\nsample ").count(), trips, "{head}");
    }
}

#[test]
fn verdicts_are_those_of_fxc() {
    let pairs = "struct P { float2 p; }; struct Q { float2 q; }; struct D : P { float d; }; struct W { float4 w[2]; };";
    let cases = [
        ("", "(a = 2) += 1; ++ ++i", ""),
        ("", "float long = 1.#IND, short = -1.#QNAN, char = 1.#INF00", ""),
        ("#if 'a' != 97\n#error\n#endif", "", ""),
        ("float f(int x) { if (x) return 1; else if (!x) return 2; }", "a = f(i.x)", ""),
        ("float f(int x) { return 1; } float f(uint x) { return 2; }", "a = f(0x1)", ""),
        ("float f(P x) { return 1; } float f(Q x) { return 2; }", "a = f((P)0)", "X3067"),
        ("float4 v[4];", "[unroll] for (int k = 0; k < 8; k++) { if (k >= i.x) break; a += v[k]; }", ""),
        ("", "P base = (D)1", "X3017"),
        ("", "P base = (P)(D)1", ""),
        ("", "W one = (W)0; one.w[i.x] = a; a = one.w[0]", "X3500"),
        ("", "W two[2] = (W[2])0; two[1].w[i.x] = a; a = two[1].w[0]", ""),
        ("float4 v[4];", "a = v[(i.x & 3) + 5]", "X3504"),
        ("double2 d;", "a = (float)d[i.x]", "X3512"),
        ("", "a = (float)asdouble(0, 1u)", "X3543"),
        ("", "float3x1 column = (float3x1)a", "E7034"),
        ("", "float1x3 row = (float1x3)a; float4x1 column = a", ""),
        ("static const half h = 1;", "", "X3650"),
        ("half h[2];", "static half g = 1", ""),
        ("Texture2D t : register(ps, t1) : register(t2);", "", "X4017"),
        ("Texture2D t : register(ps, t1) : register(t1) : register(vs, t2);", "a = t.Load(0)", ""),
        ("Texture2D t : register(ps[5], t1);", "a = t.Load(0)", "X3530"),
        ("Texture2D t; cbuffer C { sampler s : packoffset(c1); }", "a = t.Sample(s, 0)", "X4509"),
        ("Texture2D t; cbuffer C { sampler s : packoffset(c1) : register(s2); }", "a = t.Sample(s, 0)", ""),
        ("#pragma def(vs_2_0, c5, 1, 2, 3, 4)", "", "X3589"),
        ("", "printf(\"%f\", a)", "X3013"),
        ("#if 0\n#else if X\nfloat q;\n#endif", "a = q", ""),
        ("#if 0\n#endif X", "", ""),
        ("#if 1\n#endif X", "", "X1500"),
        ("RWBuffer<float> b; void f(inout RWBuffer<float> w) { w[0] = 1; }", "f(b)", ""),
        ("Buffer<float> b; void f(inout Buffer<float> w) {}", "f(b)", "X3025"),
        ("", "float2 x; float4(x, 1, 2) = a", "X3025"),
        ("", "[unroll(2.0)] for (int k = 0; k < i.x; k++) a *= a", ""),
        ("", "[unroll(i.x)] for (int k = 0; k < 4; k++) a *= a", "X3084"),
        ("", "int count = -3; [unroll(count)] for (int k = 0; k < 4; k++) a *= a", "X3084"),
        ("float4 v[4];", "uint k = (i.x & 3) + 4; if (k < 4) a = v[k]", ""),
        ("float4 v[4];", "uint k = (i.x & 3) + 4; if (k < 6) a = v[k]", "X3504"),
        ("Texture2D t;", "Texture2D local = t; a = (true ? t : local).Load(0)", "X3020"),
    ];
    for (globals, body, code) in cases {
        assert_eq!(verdict(&pixel_shader(&format!("{pairs}\n{globals}"), body), "ps_5_0"), code, "{globals} {body}");
    }
    assert_eq!(verdict("void main(out float a[2] : A) { a[1] = 1; }", "vs_5_0"), "X4000");
}

#[test]
fn overloads_rank_as_in_fxc() {
    // The argument, the overload that FXC takes, and the one that it passes over.
    let cases = [
        ("int", "float", "half"),
        ("int", "bool", "float"),
        ("bool", "int", "half"),
        ("uint", "int", "bool"),
        ("float", "double", "half"),
        ("half", "float", "min16float"),
        ("min16int", "int", "uint"),
    ];
    for (given, taken, other) in cases {
        let globals = format!("float f({other} x) {{ return 1; }} float f({taken} x) {{ return 7; }}");
        assert_lists(&listing(&pixel_shader(&globals, &format!("a = f(({given})1)")), "ps_5_0"), &["l(7.000000,"]);
    }
    let globals = "float f(half x) { return 1; } float f(int x) { return 2; }";
    assert_eq!(verdict(&pixel_shader(globals, "a = f(a.x)"), "ps_5_0"), "X3067");
}

#[test]
fn constants_fold_to_the_values_of_fxc() {
    let body = "float half_way = 2.5; int k = 1; --++ ++k; a = float4(round(2.5), round(half_way), k, -0x1 > 0)";
    assert_lists(&listing(&pixel_shader("", body), "ps_5_0"), &["l(3.000000,2.000000,2.000000,1.000000)"]);
    let body = "double plain = 0.1, wide = 0.1L; a = float4(plain == wide, plain > wide, 2, 2)";
    assert_lists(&listing(&pixel_shader("", body), "ps_5_0"), &["l(0,1.000000,2.000000,2.000000)"]);
}

#[test]
fn a_row_of_constants_holds_one_precision_and_ends_at_any_aggregate() {
    let globals = "cbuffer C { min16float p; min16int q; float r; Texture2D t; float v; SamplerState s[2]; float w; }";
    let lines = ["q; // Offset: 4 ", "r; // Offset: 16 ", "v; // Offset: 20 ", "w; // Offset: 32 "];
    assert_lists(&listing(&pixel_shader(globals, "a = w"), "ps_5_0"), &lines);
}

#[test]
fn the_face_shares_a_register_only_with_the_sample_index() {
    let source = "float main(uint a : A, bool f : SV_IsFrontFace, uint s : SV_SampleIndex) : SV_Target { return f; }";
    assert_lists(&listing(source, "ps_5_0"), &["SV_IsFrontFace 0 x 1", "SV_SampleIndex 0 y 1"]);
}

#[test]
fn a_stream_that_is_never_touched_has_no_signature() {
    let source = "struct V { float4 p : P; }; struct W { float q : Q; }; [maxvertexcount(1)]
        void main(point V v[1], inout PointStream<W> first, inout LineStream<V> second) { second.Append(v[0]); }";
    let listing = listing(source, "gs_5_0");
    assert!(listing.contains("dcl_stream m1") && !listing.contains("m0"), "{listing}");
}

#[test]
fn a_static_copy_of_a_uniform_array_is_indexed_in_place() {
    let globals = "float4 eye, rows[8]; static const struct { float4 eye, rows[8]; } view = { eye, rows };";
    let listing = listing(&pixel_shader(globals, "a = view.eye + view.rows[i.x]"), "ps_5_0");
    assert!(listing.contains("dynamicIndexed") && !listing.contains("indexableTemp"), "{listing}");
}

#[test]
fn a_conservative_depth_needs_the_position_at_the_centroid() {
    let compile = |modifier: &str| {
        let source = format!("float main({modifier} float4 p : SV_Position) : SV_DepthLessEqual {{ return p.z; }}");
        dxshade::compile(source.as_bytes(), &options("ps_5_0"))
    };
    assert!(compile("centroid").is_ok());
    assert!(compile("").unwrap_err().message().contains("centroid"));
}

#[test]
fn earlier_models_refuse_what_fxc_refuses_there() {
    let cases = [
        ("ps_4_1", "struct { float x; string s; } u;", "", "X3090"),
        ("ps_4_1", "struct S { Texture2D t; }; Texture2D t;", "S local = { t }", ""),
        ("ps_3_0", "half h;", "", "X3650"),
        ("ps_3_0", "Texture2D t;", "uint2 size = t.Length", "X4532"),
        ("ps_3_0", "float u : register(ps, c1) : register(c2);", "a = u", "X4017"),
        ("ps_3_0", "", "if (false) printf(\"never\")", ""),
        ("ps_3_0", "", "errorf(\"always\")", "X3693"),
        ("ps_4_0_level_9_1", "", "abort()", "X3692"),
    ];
    for (profile, globals, body, code) in cases {
        let source = format!("{globals} float4 main(float4 a : TEXCOORD) : SV_Target {{ {body}; return a; }}");
        assert_eq!(verdict(&source, profile), code, "{source}");
    }
}

#[test]
fn a_patch_function_is_not_the_entry_point_and_has_no_uniforms() {
    let shader = |parameter: &str, name: &str| {
        format!(
            r#"struct P {{ float edges[2] : SV_TessFactor; }}; P patch({parameter}) {{ return (P)1; }}
            [domain("isoline")] [outputcontrolpoints(3)] [partitioning("integer")] [outputtopology("point")]
            [patchconstantfunc("{name}")] float4 main() : A {{ return 0; }}"#
        )
    };
    assert_eq!(verdict(&shader("", "patch"), "hs_5_0"), "");
    assert_eq!(verdict(&shader("", "main"), "hs_5_0"), "X3500");
    assert_eq!(verdict(&shader("uniform float u", "patch"), "hs_5_0"), "E7035");
}

#[test]
fn the_last_register_that_applies_places_a_uniform() {
    for (labels, offset) in
        [("register(c2) : register(ps, c1)", 16), ("register(ps, c1) : register(c2)", 32), ("register(ps[5], c1)", 0)]
    {
        let listing = listing(&pixel_shader(&format!("float u : {labels};"), "a = u"), "ps_5_0");
        assert_lists(&listing, &[&format!("u; // Offset: {offset} ")]);
    }
}

#[test]
fn pragma_def_keeps_its_register_from_the_uniforms_of_its_profile() {
    let source = "#pragma def(vs_2_0, c0, 1, 2, 3, 4)\nfloat4 u; float4 main() : POSITION { return u; }";
    assert_lists(&listing(source, "vs_2_0"), &["// u c1 1"]);
    assert_lists(&listing(source, "vs_3_0"), &["// u c0 1"]);
}

#[test]
fn reflection_names_a_type_as_the_source_does() {
    let globals = "typedef float4 V; typedef V W; typedef int Pair[2]; typedef struct { V x; } T;
        W w[2]; Pair p; T t; vector<float, 3> v; StructuredBuffer<V> b;";
    let code = dxshade::compile(pixel_shader(globals, "a = w[0] + b[0]").as_bytes(), &options("ps_5_0")).unwrap().code;
    let reflection = dxshade::reflect(&code, &Default::default()).unwrap();
    let variables = reflection.constant_buffers.iter().flat_map(|buffer| &buffer.variables);
    let types = variables.flat_map(|it| std::iter::once(&it.ty).chain(it.ty.members.iter().map(|member| &member.ty)));
    let names: Vec<_> = types.filter_map(|ty| ty.name.as_deref()).collect();
    assert_eq!(names, ["W", "int", "T", "V", "<anonymous>", "V"]);
}

#[test]
fn one_attribute_has_a_second_spelling() {
    let shader = |name: &str| {
        format!(
            "struct V {{ float4 p : P; }}; [{name}(1)]
            void main(point V v[1], inout PointStream<V> s) {{ s.Append(v[0]); }}"
        )
    };
    assert_eq!(verdict(&shader("MaxVertexCount"), "gs_4_0"), "");
    assert_eq!(verdict(&shader("MAXVERTEXCOUNT"), "gs_4_0"), "X3514");
}

#[test]
fn a_constructor_that_is_assigned_to_deals_out_the_components() {
    let body = "float2 x; int y; float4(x.yx, y, a.w) = float4(1, 2, 3.5, 4); a.xyz = float3(x, y)";
    assert_lists(&listing(&pixel_shader("", body), "ps_5_0"), &["l(2.000000,1.000000,3.000000,4.000000)"]);
}

#[test]
fn in_model_5_1_texture_buffers_follow_the_textures() {
    let globals = "tbuffer A { float x; } tbuffer B { float y; } Texture2D t;";
    let source = pixel_shader(globals, "a = x + y + t.Load(0)");
    assert_lists(&listing(&source, "ps_5_0"), &["A tbuffer NA NA t0 ", "B tbuffer NA NA t1 ", "2d t2 "]);
    assert_lists(&listing(&source, "ps_5_1"), &["2d T0 t0 ", "B tbuffer NA NA T1 t1 ", "A tbuffer NA NA T2 t2 "]);
}
