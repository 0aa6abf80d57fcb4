//! SPIR-V as text assembles to the words of the binary.

use std::io::Write;
use std::process::{Command, Stdio};

use dxshade::{Options, Target};
use fastrand::Rng;

use crate::{VALIDATOR, assemble, mutation, options};

/// Whether the shader was accepted.
fn assembles_to_its_binary(input: &[u8], mut options: Options) -> bool {
    let (Some(validator), Ok(binary)) = (&*VALIDATOR, dxshade::compile(input, &options)) else { return false };
    options.target = Target::SpirvText;
    let text = dxshade::compile(input, &options).unwrap().code;
    let mut command = Command::new(validator.with_file_name("spirv-as"));
    command.args(["--preserve-numeric-ids", "-o", "-", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(&text).unwrap();
    let assembled = child.wait_with_output().unwrap().stdout;
    const HEADER_BYTES: usize = 20;
    assert!(assembled.get(HEADER_BYTES..) == binary.code.get(HEADER_BYTES..), "{}", String::from_utf8_lossy(&text));
    true
}

#[test]
fn the_test_shaders_do_under_random_options() {
    let mut random = Rng::with_seed(0);
    let shaders = mutation::compiled_test_shaders();
    let accepted = shaders.iter().filter(|shader| assembles_to_its_binary(shader, options::at_random(&mut random)));
    assert!(accepted.count() > shaders.len() / 4 || VALIDATOR.is_none());
}

#[test]
fn odd_floats_and_names_do() {
    let shader = assemble(
        "ps_5_0; dcl_input_ps linear v0.xyzw; dcl_output o0.xyzw; dcl_temps 1
         add r0.xyzw, v0.xyzw, l(0x7f800000, 0xff800000, 0x7fc00001, 0x00000003)
         add o0.xyzw, r0.xyzw, l(0x80000000, 0x7f7fffff, 0x00800000, 0x3dcccccd); ret",
    );
    let mut options = Options::default();
    options.spirv.entry_point = Some("a \"b\" \\ \u{e9}\n;".into());
    assert_eq!(assembles_to_its_binary(&shader, options), VALIDATOR.is_some());
}
