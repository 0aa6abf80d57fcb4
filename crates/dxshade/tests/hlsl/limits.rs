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
