//! Programs of awkward shapes: up to a limit they translate, on a small stack, and past it they are refused.

use dxshade::{Compiler, ErrorKind, Options};

use crate::{assemble, translate};

const PIXEL: &str = "ps_5_0; dcl_input_ps constant v0.xyzw; dcl_output o0.x; dcl_temps 4096";
const STEP: &str = "imad r0.x, r0.x, v0.x, v0.y";

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + ";").collect()
}

fn program(code: &str) -> String {
    format!("{PIXEL}; {code}; mov o0.x, r0.x; ret")
}

fn nested(depth: usize) -> String {
    let kinds = [("if_z r0.x", "endif"), ("loop; breakc_z r0.x", "endloop"), ("switch r0.x; case l(1)", "endswitch")];
    let [open, close] = [false, true].map(|closes| {
        lines(depth, |level| {
            if closes { kinds[(depth - 1 - level) % 3].1.into() } else { format!("{}; {STEP}", kinds[level % 3].0) }
        })
    });
    program(&(open + &close))
}

/// Each subroutine but the last calls the next so many times.
fn calls(depth: usize, times: usize, last: &str) -> String {
    let body =
        |level: usize| if level + 1 == depth { last.into() } else { format!("call l{};", level + 1).repeat(times) };
    program("call l0")
        + ";"
        + &lines(depth, |level| format!("label l{level}; {STEP}; retc_z r0.x; {}; ret", body(level)))
}

fn hull(phases: usize, declaration: &str) -> String {
    "hs_5_0; hs_decls; dcl_tessellator_domain domain_tri;".to_owned()
        + &format!("hs_fork_phase; {declaration}; ret;").repeat(phases)
}

fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}

/// The compiler must also be as good as new afterwards.
#[track_caller]
fn assert_refused(text: &str, number: u16, words: &str) {
    let (mut compiler, options) = (Compiler::new(), Options::default());
    let error = compiler.compile(&assemble(text), &options).map(drop).unwrap_err();
    assert!(error.kind() != ErrorKind::Internal && error.code().number() == number, "{error}");
    assert!(error.message().contains(words), "{error}");
    let next = assemble(&nested(6));
    assert_eq!(compiler.compile(&next, &options).unwrap(), dxshade::compile(&next, &options).unwrap());
}

#[test]
fn regions_nest_a_thousand_deep() {
    on_small_stack(|| {
        translate(&nested(64), &Options::default());
        // The function is a level, and so is a `breakc`.
        dxshade::compile(&assemble(&nested(998)), &Options::default()).unwrap();
        assert_refused(&nested(1000), 4001, "more than 1000 levels");
    });
}

#[test]
fn calls_nest_64_deep() {
    on_small_stack(|| {
        translate(&calls(64, 1, STEP), &Options::default());
        assert_refused(&calls(65, 1, STEP), 2525, "more than 64 deep");
    });
}

#[test]
fn calls_that_multiply_are_refused() {
    // Many registers at many exits reach the limit sooner than instructions would.
    let last = lines(1000, |n| format!("mov r{}.x, l(1)", n + 1)) + &"retc_z v0.x;".repeat(1000);
    assert_refused(&calls(40, 2, &last), 4001, "instructions after inlining");
}

#[test]
fn looking_ahead_through_loops_is_bounded() {
    let code = ["loop;".repeat(500), "nop;".repeat(40_000), "endloop;".repeat(500)].concat();
    assert_refused(&program(&code), 2527, "more than 16000000 instructions");
}

#[test]
fn a_table_in_a_subroutine_is_not_copied_for_each_call() {
    let text = calls(8, 2, "dcl_immediateConstantBuffer { { 1, 2, 3, 4 } }; mov r0.x, icb[r0.x + 0].x");
    let options = crate::with(|options: &mut Options| options.device.max_immediate_constant_bytes = Some(0));
    assert_eq!(dxshade::compile(&assemble(&text), &options).unwrap().immediate_constants, [1, 2, 3, 4, 0, 0, 0, 0]);
}

#[test]
fn phases_without_code_count_too() {
    translate(&hull(256, "dcl_temps 1"), &Options::default());
    assert_refused(&hull(257, "dcl_temps 1"), 2505, "the number of phases is 257");
    assert_refused(&hull(256, "dcl_temps 65535"), 4001, "instructions after inlining");
}

#[test]
fn output_grows_no_faster_than_the_program() {
    let shapes: [fn(usize) -> String; 5] = [
        |size| {
            format!(
                "switch v0.z; {}; endswitch",
                lines(size, |n| format!("case l({n}); {STEP}; iadd r0.x, r0.x, l({n}); break"))
            )
        },
        |size| format!("loop; {}; endloop", lines(size, |_| format!("{STEP}; breakc_z r0.x"))),
        |size| lines(size, |_| format!("{STEP}; mov o0.x, r0.x; retc_z r0.x")),
        |size| lines(size, |n| format!("if_z r0.x; iadd r{}.x, r{n}.x, v0.x; endif; iadd r0.x, r0.x, r{n}.x", n + 1)),
        |size| format!("loop; breakc_z r0.x; {}; endloop", lines(size, |n| format!("iadd r{n}.x, r{}.x, v0.x", n + 1))),
    ];
    for (index, shape) in shapes.into_iter().enumerate() {
        let small = translate(&program(&shape(100)), &Options::default()).code.len();
        let large = dxshade::compile(&assemble(&program(&shape(2000))), &Options::default()).unwrap().code.len();
        assert!((10 * small..21 * small).contains(&large), "shape {index}: {small} bytes, then {large}");
    }
}

#[test]
fn what_spirv_or_the_intermediate_code_cannot_number_is_refused() {
    let cases = lines(16_384, |n| format!("case l({n})"));
    assert_refused(&program(&format!("switch v0.x; {cases}; {STEP}; endswitch")), 5003, "cases in a switch");
    let views = lines(60_001, |n| format!("dcl_resource_raw t{n}"));
    assert_refused(&format!("ps_5_0; {views}"), 4001, "more than 60000 resources");
}
