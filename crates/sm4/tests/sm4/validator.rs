//! Planted faults. Each is an edit to a listing that is valid, or a short program.

use dxshade_sm4::assemble_validated;
use expect_test::expect;

use crate::{LISTINGS, Verbatim};

fn verdict(text: &str) -> String {
    crate::assemble(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assemble_validated(text, &Verbatim).map_or_else(|error| format!("{error}\n"), |_| panic!("accepted:\n{text}"))
}

/// The verdicts on programs whose lines are parted by `/`.
fn verdicts(start: &str, programs: &[&str]) -> String {
    programs.iter().map(|program| verdict(&format!("{start}{program}").replace(" / ", "\n"))).collect()
}

#[test]
fn declarations_keep_the_limits_of_their_profile() {
    let programs = [
        "hs_4_1 / hs_decls",
        "vs_5_0 / dcl_thread_group 1, 1, 1",
        "cs_5_0 / ret",
        "cs_5_0 / dcl_thread_group 32, 32, 2",
        "cs_4_0 / dcl_thread_group 1024, 1, 1",
        "cs_4_0 / dcl_uav_raw u1",
        "cs_5_0 / dcl_tgsm_raw g0, 32768 / dcl_tgsm_structured g1, 4, 1",
        "ps_5_0 / ret / dcl_temps 1",
        "ps_5_0 / dcl_temps 4000 / dcl_indexableTemp x0[97], 4",
        "ps_5_0 / dcl_temps 1 / dcl_temps 1",
        "ps_5_0 / dcl_constantbuffer cb14[1], immediateIndexed",
        "ps_5_0 / dcl_constantbuffer cb0[4097], immediateIndexed",
        "ps_5_0 / dcl_sampler s16, mode_default",
        "ps_5_0 / dcl_resource_raw t0 / dcl_resource_raw t0",
        "ps_5_0 / dcl_resource_structured t0, 6",
        "ps_4_0 / dcl_resource_raw t0",
        "ps_4_0 / dcl_resource_texturecubearray (float,float,float,float) t0",
        "ps_5_0 / dcl_uav_raw_opc u0",
        "ps_5_1 / dcl_resource_raw T0[4:*], space=1 / dcl_resource_raw T1[9:9], space=1",
        "ps_5_0 / dcl_output o8.x",
        "vs_4_0 / dcl_input v16.x",
        "ps_5_0 / dcl_input v0.x",
        "ps_5_0 / dcl_input_ps linear v0.x / dcl_input_ps constant v0.y",
        "ps_5_0 / dcl_output o0.xy / dcl_output o0.yz",
        "ps_5_0 / dcl_output oDepth / dcl_output oDepthLE",
        "vs_5_0 / dcl_output oDepth",
        "vs_5_0 / dcl_input_siv v0.x, vertex_id",
        "gs_4_0 / dcl_input v[2][0].x / dcl_inputprimitive triangle",
        "gs_4_0 / dcl_inputprimitive point / dcl_outputtopology pointlist / dcl_output o0.xyzw / dcl_maxout 257",
        "hs_5_0 / hs_fork_phase",
        "hs_5_0 / hs_decls / hs_join_phase / hs_fork_phase",
        "hs_5_0 / hs_decls / hs_fork_phase / dcl_input vOutputControlPointID",
        "ps_5_0 / dcl_function_table ft0 = {fb0}",
    ];
    expect![[r#"
        E2200: hs_decls: it needs Shader Model 5.0 (at line 2, column 1)
        E2201: dcl_thread_group: it is not for the stage vs (at line 2, column 1)
        E2204: the shader lacks dcl_thread_group (at line 2, column 1)
        E2206: dcl_thread_group: the number of threads is 2048, not from 1 to 1024 (at line 2, column 1)
        E2206: dcl_thread_group: the group's width is 1024, not from 1 to 768 (at line 2, column 1)
        E2206: dcl_uav_raw: the register is 1, not from 0 to 0 (at line 2, column 1)
        E2206: dcl_tgsm_structured: the size of all groupshared memory is 32772, not from 0 to 32768 (at line 3, column 1)
        E2202: dcl_temps: a declaration follows an instruction (at line 3, column 1)
        E2206: dcl_indexableTemp: the number of r and x registers is 4097, not from 0 to 4096 (at line 3, column 1)
        E2203: dcl_temps: the count of temporaries is there twice (at line 3, column 1)
        E2206: dcl_constantbuffer: the register is 14, not from 0 to 13 (at line 2, column 1)
        E2206: dcl_constantbuffer: the number of rows is 4097, not from 0 to 4096 (at line 2, column 1)
        E2206: dcl_sampler: the register is 16, not from 0 to 15 (at line 2, column 1)
        E2203: dcl_resource_raw: t0 is there twice (at line 3, column 1)
        E2209: dcl_resource_structured: the stride is 6 bytes, which is no multiple of 4 (at line 2, column 1)
        E2208: dcl_resource_raw: such a buffer needs dcl_globalFlags enableRawAndStructuredBuffers (at line 2, column 1)
        E2200: dcl_resource: an array of cubes needs Shader Model 4.1 (at line 2, column 1)
        E2210: dcl_uav_raw: only a structured buffer has a counter (at line 2, column 1)
        E2228: dcl_resource_raw: t1 overlaps an earlier declaration (at line 3, column 1)
        E2206: dcl_output: the register is 8, not from 0 to 7 (at line 2, column 1)
        E2206: dcl_input: the register is 16, not from 0 to 15 (at line 2, column 1)
        E2210: dcl_input: a pixel shader declares its v registers with dcl_input_ps (at line 2, column 1)
        E2210: dcl_input_ps: all lanes of a register have one interpolation mode (at line 3, column 1)
        E2228: dcl_output: o0 overlaps an earlier declaration (at line 3, column 1)
        E2203: dcl_output: a depth output is there twice (at line 3, column 1)
        E2201: dcl_output: oDepth is not for the stage vs (at line 2, column 1)
        E2231: dcl_input_siv: the system value vertex_id cannot be declared in this way here (at line 2, column 1)
        E2210: dcl_inputprimitive: the inputs and the primitive differ in their vertices (at line 3, column 1)
        E2206: the number of scalars that an invocation may emit is 1028, not from 0 to 1024 (at line 2, column 1)
        E2205: hs_fork_phase: it is out of place: a hull shader starts with its one hs_decls (at line 2, column 1)
        E2205: hs_fork_phase: it is out of place: one control point phase, fork phases and join phases come in order (at line 4, column 1)
        E2220: dcl_input: vOutputControlPointID cannot be used in this stage or phase (at line 4, column 1)
        E2222: dcl_function_table: fb0 is not declared (at line 2, column 1)
    "#]].assert_eq(&verdicts("", &programs));
}

#[test]
fn operands_fit_their_instruction_and_their_declaration() {
    let start = "ps_5_0 / dcl_globalFlags enableDoublePrecisionFloatOps / dcl_constantbuffer cb0[2], immediateIndexed / \
        dcl_sampler s0, mode_default / dcl_resource_texture2d (float,float,float,float) t0 / dcl_uav_raw u1 / \
        dcl_uav_typed_buffer (float,float,float,float) u2 / dcl_input_ps linear v0.xy / dcl_output o0.xy / \
        dcl_temps 1 / dcl_indexableTemp x0[2], 2 / ";
    let programs = [
        "mov r1.x, r0.x",
        "mov v0.x, r0.x",
        "mov r0.x, o0.x",
        "mov r0.x, t0.x",
        "mov r0.xyz, v0.xyzx",
        "dp3 r0.x, v0.xyzx, r0.xyzx",
        "mov o0.z, r0.x",
        "mov r0., r0.x",
        "mov -r0.x, r0.x",
        "mov r0.x, r0[1].x",
        "mov r0.x, cb0[2].x",
        "mov r0.x, cb0[r0.x + 0].x",
        "mov r0.x, v[r0.x + 0].x",
        "mov r0.x, x0[2].x",
        "mov r0.x, x0[0].z",
        "mov r0.x, x0[r0.xyzw + 0].x",
        "mov r0.x, x0[cb0[0].x + 0].x",
        "mov r0.x, icb[r0.x + 0].x",
        "mov r0.x, vThreadID.x",
        "mov r0.x {min16f}, r0.x",
        "iadd r0.x, |r0.x|, r0.x",
        "and r0.x, -r0.x, r0.x",
        "discard_z r0.xyzw",
        "dadd r0.yz, r0.xyxy, r0.xyxy",
        "dadd r0.xy, r0.yxyx, r0.xyxy",
        "dadd r0.xy, r0.xyxy, l(1.0)",
        "ddiv r0.xy, r0.xyxy, r0.xyxy",
        "sample r0.x, r0.xyxx, t1.xyzw, s0",
        "sample r0.x, r0.xyxx, u2.xyzw, s0",
        "sample r0.x, v0.xzxx, t0.xyzw, s0",
        "sample_c r0.x, r0.xyxx, t0.xxxx, s0, r0.x",
        "ld_indexable(texture3d)(float,float,float,float) r0.x, r0.xyzw, t0.xyzw",
        "ld_raw r0.x, r0.x, t0.xxxx",
        "store_raw u1.y, r0.x, r0.x",
        "store_uav_typed u2.x, r0.x, r0.x",
        "atomic_iadd u2, r0.x, r0.x",
        "imm_atomic_alloc r0.x, u1",
        "eval_centroid r0.x, r0.x",
        "sync_g_t",
        "emit",
        "mov r0.x, l(0) / mov o0.xy, r0.xyxx",
    ];
    expect![[r#"
        E2222: mov: r1 is not declared (at line 12, column 1)
        E2220: mov: v0 cannot be written (at line 12, column 1)
        E2220: mov: o0 cannot be read as a value (at line 12, column 1)
        E2220: mov: t0 cannot be read as a value (at line 12, column 1)
        E2223: mov: v0.z is not declared (at line 12, column 1)
        E2223: dp3: v0.z is not declared (at line 12, column 1)
        E2223: mov: o0.z is not declared (at line 12, column 1)
        E2226: mov: r0 needs a mask (at line 12, column 1)
        E2227: mov: r0 cannot have a negation here (at line 12, column 1)
        E2221: mov: the number of indices of r0 must be 1 here (at line 12, column 1)
        E2224: mov: the index 2 is outside cb0 (at line 12, column 1)
        E2225: mov: cb0 is not declared so that it may be indexed at run time (at line 12, column 1)
        E2225: mov: v0 is not declared so that it may be indexed at run time (at line 12, column 1)
        E2224: mov: the index 2 is outside x0 (at line 12, column 1)
        E2223: mov: x0.z is not declared (at line 12, column 1)
        E2226: mov: r0 needs one lane (at line 12, column 1)
        E2220: mov: cb0 cannot be an index (at line 12, column 1)
        E2222: mov: icb is not declared (at line 12, column 1)
        E2201: mov: vThreadID is not for the stage ps (at line 12, column 1)
        E2208: mov: minimum precision needs dcl_globalFlags enableMinimumPrecision (at line 12, column 1)
        E2227: iadd: r0 cannot have an absolute value here (at line 12, column 1)
        E2227: and: r0 cannot have a negation here (at line 12, column 1)
        E2226: discard: r0 needs one lane (at line 12, column 1)
        E2226: dadd: r0 needs the mask xy, zw or xyzw (at line 12, column 1)
        E2226: dadd: r0 needs a swizzle of the pairs xy and zw (at line 12, column 1)
        E2220: dadd: an immediate cannot be of this size here (at line 12, column 1)
        E2208: ddiv: it needs dcl_globalFlags enable11_1DoubleExtensions (at line 12, column 1)
        E2222: sample: t1 is not declared (at line 12, column 1)
        E2220: sample: u2 cannot be used by this instruction (at line 12, column 1)
        E2223: sample: v0.z is not declared (at line 12, column 1)
        E2210: sample_c: comparisons, and only they, take a sampler of mode_comparison (at line 12, column 1)
        E2210: ld: its dimension, stride or return types are not those of the declaration (at line 12, column 1)
        E2229: ld_raw: it cannot use t0, a texture2d (at line 12, column 1)
        E2226: store_raw: u1 needs the mask x, xy, xyz or xyzw (at line 12, column 1)
        E2226: store_uav_typed: u2 needs the mask xyzw (at line 12, column 1)
        E2210: atomic_iadd: an atomic operation needs a view of integers (at line 12, column 1)
        E2229: imm_atomic_alloc: it cannot use u1, a raw_buffer (at line 12, column 1)
        E2220: eval_centroid: r0 cannot be interpolated (at line 12, column 1)
        E2210: sync: only a compute shader has a group (at line 12, column 1)
        E2201: emit: it is not for the stage ps (at line 12, column 1)
        E2232: mov: r0.y is read, but nothing writes it (at line 13, column 1)
    "#]]
    .assert_eq(&verdicts(start, &programs));
}

#[test]
fn control_flow_is_structured() {
    let too_deep = "loop / ".repeat(65);
    let programs = [
        "break",
        "switch l(0) / default / continue / endswitch",
        "else",
        "if_z l(0) / else / else / endif",
        "loop / if_z l(0) / endloop / endif",
        "loop / nop",
        "case l(0)",
        "switch l(0) / nop / endswitch",
        "switch l(0) / case l(1) / case l(1) / break / endswitch",
        "switch l(0) / case l(1) / if_z l(0) / break / endif / default / break / endswitch",
        "call label0 / ret",
        "nop / label label0 / ret",
        "if_z l(0) / ret / label label0 / endif",
        "ret / label label0 / call label1 / ret / label label1 / call label0 / ret",
        &too_deep,
    ];
    expect![[r#"
        E2240: break: it is not inside a loop or a switch (at line 2, column 1)
        E2240: continue: it is not inside a loop (at line 4, column 1)
        E2245: else: the innermost open region is no if that it could belong to (at line 2, column 1)
        E2245: else: the innermost open region is no if that it could belong to (at line 4, column 1)
        E2245: endloop: the innermost open region is no loop that it could belong to (at line 4, column 1)
        E2241: this loop is never closed (at line 2, column 1)
        E2245: case: the innermost open region is no switch that it could belong to (at line 2, column 1)
        E2240: nop: it is not inside a case of its switch (at line 3, column 1)
        E2203: case: this case is there twice (at line 4, column 1)
        E2242: default: the case before it has instructions, and does not end in break, continue or ret (at line 7, column 1)
        E2243: label0 is used, but no label defines it (at line 2, column 1)
        E2205: label: it is out of place: a label follows a ret (at line 3, column 1)
        E2241: this if is never closed (at line 2, column 1)
        E2244: label1 is part of a cycle of calls, or is called from one (at line 4, column 1)
        E2206: loop: the depth of nesting is 65, not from 0 to 64 (at line 66, column 1)
    "#]].assert_eq(&verdicts("ps_5_0 / ", &programs));
}

#[test]
fn code_agrees_with_its_signatures_and_tables() {
    let edits = [
        (0, "dcl_input_ps linear centroid v1.xy", "dcl_input_ps linear centroid v1.xyz"),
        (0, "dcl_input_ps linear centroid v1.xy", "dcl_input_ps linear centroid v7.xy"),
        (0, "dcl_input_ps linear centroid v1.xy", "dcl_input_ps_siv linear centroid v1.xy, clip_distance"),
        (0, "dcl_output oDepth", "dcl_output oDepthGE"),
        (0, "xy          1", "xy          0"),
        (1, "emit_stream m1", "emit_stream m2"),
        (1, "pointlist", "linestrip"),
        (2, "domain_tri", "domain_quad"),
        (2, "output_triangle_cw", "output_line"),
        (3, "CB0[2][", "CB0[0]["),
        (4, "][0]\n", "][1]\n"),
    ];
    let edited = edits.map(|(listing, old, new): (usize, _, _)| verdict(&LISTINGS[listing].1.replace(old, new)));
    expect![[r#"
        E2250: dcl_input_ps: v1.z is not in the Input signature (at line 105, column 1)
        E2250: dcl_input_ps: v7.xy is not in the Input signature (at line 105, column 1)
        E2251: dcl_input_ps_siv: the signature has UV in v1, which is another system value (at line 105, column 1)
        E2250: dcl_output: oDepthGE.x is not in the Output signature (at line 109, column 1)
        E2252: UV0 shares lanes with another element
        E2222: emit_stream: m2 is not declared (at line 49, column 1)
        E2210: with several streams, each must emit points (at line 27, column 1)
        E2231: dcl_output_siv: the system value finalTriUeq0EdgeTessFactor cannot be declared in this way here (at line 58, column 1)
        E2210: isolines give points or lines, and other domains points or triangles (at line 38, column 1)
        E2224: ult: the index 0 is outside cb0 (at line 104, column 1)
        E2206: fcall: the call site, counted from 1, is 2, not from 1 to 1 (at line 108, column 1)
    "#]].assert_eq(&edited.concat());
}
