//! `dxshade-runner diff` must pass a shader against itself, and catch a fault planted in it, in every stage.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};

/// The exit status and the verdict.
fn diff(a: &[u8], b: &[u8]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a"), a).unwrap();
    fs::write(folder.path().join("b"), b).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_dxshade-runner"));
    let output = command.args(["diff", "a", "b"]).current_dir(&folder).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn assert_verdict(a: &str, b: &str, status: i32, verdict: &str) {
    let (found, text) = diff(&dxshade::assemble(a).unwrap(), &dxshade::assemble(b).unwrap());
    assert!(found == status && text.starts_with(verdict), "status {found}: {text}\n{b}");
}

#[track_caller]
fn assert_caught(listing: &str, right: &str, wrong: &str) {
    assert!(listing.contains(right), "{listing}");
    assert_verdict(listing, listing, 0, "agree");
    assert_verdict(listing, &listing.replacen(right, wrong, 1), 1, "different");
}

#[test]
fn a_fault_is_caught_in_each_graphics_stage() {
    let references: BTreeMap<String, serde_json::Value> =
        serde_json::from_str(include_str!("../../../tests/reference/five-stages.json")).unwrap();
    for (stage, buffer) in ["vs", "hs", "ds", "gs", "ps"].into_iter().zip(1..) {
        let (_, entry) = references.iter().find(|(digest, _)| digest.starts_with(stage)).unwrap();
        let bytecode = BASE64_STANDARD.decode(entry["compiles"][0]["bytecode"].as_str().unwrap()).unwrap();
        let listing = dxshade::disassemble(&bytecode, &Default::default()).unwrap();
        assert_caught(&listing, &format!(", cb{buffer}[0].x"), &format!(", -cb{buffer}[0].x"));
    }
}

const COMPUTE: &str = "cs_5_0
dcl_globalFlags refactoringAllowed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_uav_typed_texture2d (float,float,float,float) u0
dcl_input vThreadID.xy
dcl_temps 1
dcl_thread_group 8, 8, 1
and r0.xyzw, vThreadID.xyxx, l(15, 15, 0, 0)
ld r0.xyzw, r0.xyzw, t0.xyzw
mad r0.xy, r0.xyxx, r0.zwzz, l(0.25, 0.25, 0.0, 0.0)
sample_l r0.xyzw, r0.xyxx, t0.xyzw, s0, l(0.0)
store_uav_typed u0.xyzw, vThreadID.xyyy, r0.xyzw
ret
";

#[test]
fn a_fault_is_caught_in_a_compute_shader() {
    assert_caught(COMPUTE, "t0.xyzw, s0", "t0.xywz, s0");
}

#[test]
fn another_rounding_is_no_fault() {
    let split = "mul [precise] r0.xy, r0.xyxx, r0.zwzz\nadd [precise] r0.xy, r0.xyxx,";
    assert_verdict(COMPUTE, &COMPUTE.replace("mad r0.xy, r0.xyxx, r0.zwzz,", split), 0, "agree");
}

#[test]
fn a_loop_that_never_ends_is_a_difference() {
    let counted =
        "mov r0.w, l(0)\nloop\niadd r0.w, r0.w, l(1)\nuge r0.z, r0.w, l(3)\nbreakc_nz r0.z\nendloop\nutof r0.w, r0.w\n";
    let listing = COMPUTE.replace("store_uav", &format!("{counted}store_uav"));
    assert_caught(&listing, "uge r0.z, r0.w, l(3)", "mov r0.z, l(0)");
}

const PIXEL: &str =
    "ps_5_0\ndcl_input_ps linear v0.xyzw\ndcl_output o0.xyzw\nmax o0.xyzw, v0.xyzw, l(99.0, 99.0, 99.0, 99.0)\nret\n";

#[test]
fn outputs_that_never_vary_prove_nothing() {
    assert_verdict(PIXEL, PIXEL, 3, "inconclusive");
}

#[test]
fn another_interface_is_a_difference() {
    assert_verdict(PIXEL, &PIXEL.replace("o0.", "o1."), 1, "different: the shaders disagree on their outputs");
}
