//! Source that is deep, long or endless.

use dxshade::{ErrorKind, Target};

use crate::{options, pixel_shader};

/// Compiles to both targets on the stack that a game's threads have.
fn on_small_stack(source: String) -> dxshade::Result<()> {
    let job = move || {
        [Target::Bytecode, Target::Spirv].into_iter().try_for_each(|target| {
            let mut options = options("ps_5_0");
            options.target = target;
            dxshade::compile(source.as_bytes(), &options).map(drop)
        })
    };
    // Unoptimised frames are several times the size of those that users get.
    let size = if cfg!(debug_assertions) { 8 << 20 } else { 1 << 20 };
    std::thread::Builder::new().stack_size(size).spawn(job).unwrap().join().unwrap()
}

/// Shaders in which one thing nests `depth` deep.
fn nestings(depth: usize) -> Vec<String> {
    let nest = |open: &str, inner: &str, close: &str| [open.repeat(depth), inner.into(), close.repeat(depth)].concat();
    let calls: String =
        (1..depth / 2).map(|n| format!("float4 f{n}(float4 x) {{ return f{}(x); }}\n", n - 1)).collect();
    vec![
        pixel_shader("", &format!("a = {}", nest("(", "a", ")"))),
        pixel_shader("", &format!("a = {}", nest("sin(", "a", ")"))),
        pixel_shader("", &format!("a = {}", nest("- ", "a", ""))),
        pixel_shader("", &format!("a = {}", nest("", "a", ".yzwx"))),
        pixel_shader("", &format!("a = {}", nest("i ? 1 : ", "a", ""))),
        pixel_shader("Buffer<int> b;", &format!("a = {}", nest("b[", "0", "]"))),
        pixel_shader("Buffer<int> b;", &format!("a = {}", nest("b.Load(", "0", ")"))),
        pixel_shader("", &format!("float x = {}", nest("{", "1", "}"))),
        pixel_shader("", &nest("{", "a++;", "}")),
        pixel_shader("", &nest("if (true) ", "a++", "")),
        pixel_shader("", &nest("do ", "a++;", " while (false);")),
        pixel_shader("#define I(x) x", &format!("a = {}", nest("I(", "a", ")"))),
        pixel_shader(&format!("#if {}\n#endif", nest("(", "1", ")")), ""),
        pixel_shader(&nest("namespace n {", "float x;", "}"), ""),
        pixel_shader(
            &format!("float4 f0(float4 x) {{ return x * x; }}\n{calls}"),
            &format!("a = f{}(a)", depth / 2 - 1),
        ),
    ]
}

#[test]
fn nesting_works_below_its_limit_and_is_refused_above() {
    nestings(250).into_iter().for_each(|source| assert_eq!(on_small_stack(source.clone()), Ok(()), "{source}"));
    for source in nestings(2000) {
        assert_eq!(on_small_stack(source.clone()).unwrap_err().kind(), ErrorKind::Limit, "{}", &source[..200]);
    }
}

#[test]
fn a_long_sum_does_not_nest() {
    assert_eq!(on_small_stack(pixel_shader("", &format!("a = a{}", " + i".repeat(20_000)))), Ok(()));
}

#[test]
fn the_variables_of_a_long_switch_cost_no_more_than_its_cases() {
    let cases: String = (0..3000).map(|n| format!("case {n}: {{ float4 k = a * {n}; a = k * k; break; }}")).collect();
    assert_eq!(on_small_stack(pixel_shader("", &format!("switch (i.x) {{ {cases} }}"))), Ok(()));
}

#[test]
fn what_would_never_end_is_refused_at_its_place() {
    let doubling: String = (1..40).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    let cases = [
        ("#include \"cycle.h\"".to_owned(), "cycle.h:1:10"),
        (format!("#define M0\n{doubling}M39"), "a.hlsl:41:1"),
        (pixel_shader("float x[65536][65536];", ""), "a.hlsl:1:7"),
        (pixel_shader("", "[unroll] for (;;) a += 1"), "a.hlsl:2:78"),
    ];
    for (source, place) in cases {
        let error = dxshade::compile(source.as_bytes(), &options("ps_5_0")).unwrap_err();
        assert_eq!(error.place().unwrap().to_string(), place, "{error}");
    }
}

/// A shader of any size, the size at which it meets a limit, and the code of the error beyond.
type Size = (fn(usize) -> String, usize, &'static str);

/// Tries each at `most` less and more a share of one in `margin`.
fn assert_limits(sizes: &[Size], margin: usize) {
    for &(shader, most, code) in sizes {
        assert_eq!(on_small_stack(shader(most - most / margin)), Ok(()), "below {code}");
        let error = on_small_stack(shader(most + most / margin + 1)).unwrap_err();
        assert_eq!((error.kind(), &*error.code().to_string()), (ErrorKind::Limit, code), "{error}");
    }
}

fn numbered(count: usize, text: fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

#[test]
fn counts_work_up_to_their_limits() {
    let sizes: [Size; 4] = [
        (|n| pixel_shader(&"#include \"empty.h\"\n".repeat(n), ""), 20_000, "E7003"),
        (|n| pixel_shader(&format!("#define M({}p)", numbered(n - 1, |n| format!("p{n},"))), ""), 255, "E7008"),
        (|n| pixel_shader(&format!("typedef float4 T[1024][{n}];"), ""), 1024, "E7021"),
        (|n| pixel_shader(&format!("static float x{};", "[1]".repeat(n)), ""), 64, "E7021"),
    ];
    assert_limits(&sizes, usize::MAX);
}

#[test]
fn sizes_work_nearly_up_to_their_limits() {
    if std::env::var_os("DXSHADE_LARGE").is_none() {
        return;
    }
    const TABLE: &str = "static const int c[1000] = (int[1000]) 1;";
    let sizes: [Size; 8] = [
        (|n| pixel_shader("", &" ".repeat(n)), 256 << 20, "E6001"),
        (|n| pixel_shader("", &";".repeat(n)), 2_500_000, "E7005"),
        (|n| pixel_shader(&numbered(n, |n| format!("#undef n{n}\n")), ""), 2_500_000 / 3, "E7005"),
        (|n| pixel_shader(&format!("#pragma warning(disable: {})", "1 ".repeat(n)), ""), 2_500_000, "E7005"),
        (|n| pixel_shader(&format!("#define P(x) x##x\n#if P({})\n#endif", "a".repeat(n)), ""), 32 << 20, "E7006"),
        (|n| pixel_shader("", &format!("float x[1000] = (float[1000]) a.x; {}", "x = x;".repeat(n))), 8000, "E7030"),
        (
            |n| pixel_shader(&(TABLE.to_owned() + &numbered(n, |n| format!("typedef int T{n}[c[0]];"))), ""),
            8000,
            "E7030",
        ),
        (|n| pixel_shader("", &format!("[unroll({n})] for (int k = 0; k < {n}; k++) a = atan(a)")), 41_000, "E8002"),
    ];
    assert_limits(&sizes, 16);
}
