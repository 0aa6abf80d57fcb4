//! Each pass on the smallest code that shows it, and on a case that it must leave alone.

use expect_test::{Expect, expect};

use super::rewrite;
use crate::{PLAIN, assemble, disassemble};

const DECLARATIONS: &str = "dcl_globalFlags refactoringAllowed | enableMinimumPrecision
dcl_constantbuffer cb0[8], dynamicIndexed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_input_ps linear v0.xyzw
dcl_input_ps linear v1.xyzw
dcl_output o0.xyzw
dcl_temps 8
dcl_indexableTemp x0[2], 4";

/// The instructions that a pixel shader with this code becomes, in one profile.
fn written(profile: &str, code: &str) -> dxshade_base::Result<String> {
    let bytecode = assemble(&format!("{profile}\n{DECLARATIONS}\n{}\nret", code.replace(';', "\n")))?;
    let listing = disassemble(&rewrite(&bytecode, true)?, PLAIN)?;
    let is_code =
        |line: &&str| !["//", "dcl_", "ps_"].iter().any(|start| line.starts_with(start) || line.ends_with("} }"));
    let short = |line: &str| {
        line.trim_end().replace("_indexable(texture2d)(float,float,float,float)", "").replace(".000000", "")
    };
    Ok(listing.lines().filter(is_code).map(|line| short(line) + "\n").collect())
}

fn check(code: &str, expected: Expect) {
    expected.assert_eq(&written("ps_5_0", code).unwrap());
}

#[test]
fn scalars_are_packed_into_vectors() {
    let lanes = ["x", "y", "z", "w"].map(|it| format!("sqrt r0.x, v0.{it}; add o0.{it}, r0.x, cb0[1].{it}"));
    check(
        &lanes.join(";"),
        expect![[r#"
        sqrt r0.xyzw, v0.xyzw
        add o0.xyzw, r0.xyzw, cb0[1].xyzw
        ret
    "#]],
    );
}

#[test]
fn a_chain_is_not_packed() {
    check(
        "sqrt r0.x, v0.x; sqrt r0.y, r0.x; mov o0.xyzw, r0.yyyy",
        expect![[r#"
        sqrt r0.x, v0.x
        sqrt o0.xyzw, r0.xxxx
        ret
    "#]],
    );
}

#[test]
fn products_sums_modifiers_and_saturation_fuse() {
    check(
        "mul r0.xyzw, v0.xyzw, v1.xyzw; mov r1.xyzw, |cb0[0].xyzw|; add r0.xyzw, -r0.xyzw, r1.xyzw; mov_sat o0.xyzw, r0.xyzw",
        expect![[r#"
            mad_sat o0.xyzw, -v0.xyzw, v1.xyzw, |cb0[0].xyzw|
            ret
        "#]],
    );
    check(
        "mul r0.xyz, v0.xyzx, v1.zyxx; add r0.x, r0.x, r0.y; add o0.xyzw, r0.xxxx, r0.zzzz",
        expect![[r#"
            dp3 o0.xyzw, v0.yxzy, v1.yzxy
            ret
        "#]],
    );
}

#[test]
fn precise_reaches_back_and_stops_fusing() {
    check(
        "mul r0.xyzw, v0.xyzw, l(1.0, 1.0, 1.0, 1.0); add [precise] o0.xyzw, r0.xyzw, v1.xyzw",
        expect![[r#"
        mul [precise] r0.xyzw, v0.xyzw, l(1, 1, 1, 1)
        add [precise] o0.xyzw, r0.xyzw, v1.xyzw
        ret
    "#]],
    );
}

#[test]
fn floats_are_taken_for_real_numbers() {
    check(
        "div r0.x, v0.x, l(4.0); mul r0.x, r0.x, l(3.0); mul r0.y, v1.x, l(0.0); add o0.xyzw, r0.xxxx, r0.yyyy",
        expect![[r#"
            mul o0.xyzw, v0.xxxx, l(0.750000, 0.750000, 0.750000, 0.750000)
            ret
        "#]],
    );
    check(
        "max r0.xyzw, v0.xyzw, l(0, 0, 0, 0); min o0.xyzw, r0.xyzw, l(1.0, 1.0, 1.0, 1.0)",
        expect![[r#"
        mov_sat o0.xyzw, v0.xyzw
        ret
    "#]],
    );
}

#[test]
fn an_operand_is_gathered_where_most_of_it_is() {
    check(
        "ftoi r0.xy, v0.xyxx; mov r0.zw, l(0, 0, 0, 0); ld o0.xyzw, r0.xyzw, t0.xyzw",
        expect![[r#"
        ftoi r0.xy, v0.xyxx
        mov r0.z, l(0)
        ld o0.xyzw, r0.xyxz, t0.xyzw
        ret
    "#]],
    );
}

#[test]
fn fields_of_bits_take_one_instruction() {
    let code = "ushr r0.x, v0.x, l(4); and o0.xy, r0.xxxx, l(15, 15, 0, 0);
        and r0.y, v0.y, l(255); ishl r0.z, v0.z, l(8); or o0.zw, r0.yyyy, r0.zzzz";
    check(
        code,
        expect![[r#"
        ubfe o0.xy, l(4, 4, 0, 0), l(4, 4, 0, 0), v0.xxxx
        bfi o0.zw, l(0, 0, 24, 24), l(0, 0, 8, 8), v0.zzzz, v0.yyyy
        ret
    "#]],
    );
}

#[test]
fn a_short_branch_is_flattened_and_a_slow_one_updates_in_place() {
    let branch = |body| format!("sqrt r0.xyzw, v0.xyzw; if_nz v1.x; {body}; endif; mul o0.xyzw, r0.xyzw, v1.xyzw");
    check(
        &branch("add r0.xyzw, r0.xyzw, v1.xyzw"),
        expect![[r#"
        sqrt r0.xyzw, v0.xyzw
        add r1.xyzw, r0.xyzw, v1.xyzw
        movc r0.xyzw, v1.xxxx, r1.xyzw, r0.xyzw
        mul o0.xyzw, r0.xyzw, v1.xyzw
        ret
    "#]],
    );
    check(
        &branch("sample_l r0.xy, r0.xyxx, t0.xyzw, s0, l(0)"),
        expect![[r#"
        sqrt r0.xyzw, v0.xyzw
        if_nz v1.x
          sample_l r0.xy, r0.xyxx, t0.xyxx, s0, l(0)
        endif
        mul o0.xyzw, r0.xyzw, v1.xyzw
        ret
    "#]],
    );
}

#[test]
fn a_derivative_is_taken_out_of_a_branch_unless_all_pixels_take_that() {
    let branch = |condition| {
        format!(
            "mov o0.xyzw, v1.xyzw; if_nz {condition}; sample r0.xyzw, v0.xyxx, t0.xyzw, s0; deriv_rtx o0.xyzw, r0.xyzw; endif"
        )
    };
    check(
        &branch("v1.x"),
        expect![[r#"
            sample r0.xyzw, v0.xyxx, t0.xyzw, s0
            deriv_rtx_coarse r0.xyzw, r0.xyzw
            movc o0.xyzw, v1.xxxx, r0.xyzw, v1.xyzw
            ret
        "#]],
    );
    check(
        &branch("cb0[0].x"),
        expect![[r#"
            mov o0.xyzw, v1.xyzw
            if_nz cb0[0].x
              sample r0.xyzw, v0.xyxx, t0.xyzw, s0
              deriv_rtx_coarse o0.xyzw, r0.xyzw
            endif
            ret
        "#]],
    );
}

#[test]
fn an_early_return_becomes_a_branch() {
    let code = "call label0; mov o0.xyzw, r0.xyzw; ret;
        label label0; mov r0.xyzw, v0.xyzw; retc_z v1.x; sample_l r0.xyzw, v0.xyxx, t0.xyzw, s0, l(0)";
    check(
        code,
        expect![[r#"
        mov o0.xyzw, v0.xyzw
        if_nz v1.x
          sample_l o0.xyzw, v0.xyxx, t0.xyzw, s0, l(0)
        endif
        ret
    "#]],
    );
}

#[test]
fn a_loop_copies_only_what_it_swaps() {
    let code = "mov r0.xyzw, v0.xyzw; mov r1.xyzw, v1.xyzw; mov r2.x, l(0); loop;
        ige r2.y, r2.x, cb0[0].x; if_nz r2.y; break; endif;
        add r3.xyzw, r0.xyzw, cb0[r2.x + 1].xyzw; mov r0.xyzw, r1.xyzw; mov r1.xyzw, r3.xyzw; iadd r2.x, r2.x, l(1);
        endloop; mov o0.xyzw, r0.xyzw";
    check(
        code,
        expect![[r#"
        mov r0.x, l(0)
        mov r1.xyzw, v0.xyzw
        mov r2.xyzw, v1.xyzw
        loop
          ige r0.y, r0.x, cb0[0].x
          breakc_nz r0.y
          add r3.xyzw, r1.xyzw, cb0[r0.x + 1].xyzw
          iadd r0.x, r0.x, l(1)
          mov r1.xyzw, r2.xyzw
          mov r2.xyzw, r3.xyzw
        endloop
        mov o0.xyzw, r1.xyzw
        ret
    "#]],
    );
}

#[test]
fn a_test_for_nan_stays_where_one_can_arise() {
    check(
        "div r0.x, v0.x, v0.y; mul r0.y, v0.x, v0.y; ne r0.x, r0.x, r0.x; ne r0.y, r0.y, r0.y; mov o0.xyzw, r0.xyyy",
        expect![[r#"
        div r0.x, v0.x, v0.y
        ne o0.x, r0.x, r0.x
        mov o0.yzw, l(0,0,0,0)
        ret
    "#]],
    );
}

#[test]
fn minimum_precision_lasts_as_far_as_arithmetic_does() {
    let code = "sqrt r0.xy {min16f}, v0.xyxx; frc r0.xy {min16f}, r0.xyxx {min16f};
        mov r1.xy, r0.xyxx {min16f}; sample o0.xyzw, r1.xyxx, t0.xyzw, s0";
    check(
        code,
        expect![[r#"
        sqrt r0.xy {min16f}, v0.xyxx {def32 as min16f}
        frc r0.xy, r0.xyxx {min16f as def32}
        sample o0.xyzw, r0.xyxx, t0.xyzw, s0
        ret
    "#]],
    );
}

#[test]
fn constant_lanes_fold_apart_from_the_others() {
    check(
        "mov r0.xyz, v0.xyzx; mov r0.w, l(1.0); mul o0.xyzw, r0.xyzw, l(2.0, 2.0, 2.0, 0.5)",
        expect![[r#"
        mul o0.xyz, v0.xyzx, l(2, 2, 2, 0)
        mov o0.w, l(0.500000)
        ret
    "#]],
    );
}

#[test]
fn an_array_that_is_only_a_copy_is_read_through() {
    let array = |first, second| {
        format!("mov x0[0].xyzw, {first}; mov x0[1].xyzw, {second}; ftou r0.x, v0.x; mov o0.xyzw, x0[r0.x].wzyx")
    };
    check(
        &array("cb0[2].xyzw", "cb0[5].xyzw"),
        expect![[r#"
        ftou r0.x, v0.x
        imul null, r0.x, r0.x, l(3)
        mov o0.xyzw, cb0[r0.x + 2].wzyx
        ret
    "#]],
    );
    check(
        &array("l(1, 2, 3, 4)", "l(5, 6, 7, 8)"),
        expect![[r#"
        ftou r0.x, v0.x
        mov o0.xyzw, icb[r0.x + 0].wzyx
        ret
    "#]],
    );
    check(
        &array("cb0[2].xyzw", "v1.xyzw"),
        expect![[r#"
        mov x0[0].xyzw, cb0[2].xyzw
        mov x0[1].xyzw, v1.xyzw
        ftou r0.x, v0.x
        mov o0.xyzw, x0[r0.x + 0].wzyx
        ret
    "#]],
    );
}

#[test]
fn a_profile_that_lacks_an_instruction_is_named() {
    let error = written("ps_4_0", "gather4 o0.xyzw, v0.xyxx, t0.xyzw, s0.x").unwrap_err();
    expect!["gather4: it needs Shader Model 4.1"].assert_eq(error.message());
}
