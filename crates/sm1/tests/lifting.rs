//! What the lifter refuses, and what a scan finds. The suite in `/tests` runs what it accepts.

use dxshade_base::Result;
use dxshade_ir::options::Direct3d9;
use dxshade_ir::{Builder, Interface, Portable};
use dxshade_sm1::{Lifter, assemble};

fn lift(bytes: &[u8]) -> Result<()> {
    let mut builder = Builder::default();
    builder.reset(Some(Portable::default()));
    Lifter::default().lift(&mut builder, bytes, &Direct3d9::default())
}

fn refusal(source: &str) -> String {
    lift(&assemble(source.as_bytes()).unwrap()).unwrap_err().to_string()
}

#[test]
fn a_shader_that_is_cut_short_is_refused_at_its_end() {
    let bytes = assemble(b"ps_2_0 mov oC0, c0").unwrap();
    for length in [4, 8, 12, 16] {
        let expected = format!("E3001: the shader is cut short: it has no end token (at byte offset {length})");
        assert_eq!(lift(&bytes[..length]).unwrap_err().to_string(), expected);
    }
}

#[test]
fn faults_are_refused_with_their_cause_and_place() {
    for (source, message, offset) in [
        ("ps_2_0 nop dword 0x02000001, 0x800f0000, 0xa0e40020", "E3101: mov: ps_2_0 has no register `c32`", 8),
        ("ps_2_0 m4x4 r0, r1, c29", "E3101: m4x4: ps_2_0 has no register `c32`", 4),
        ("ps_2_0 dword 0x01000026, 0xf0e40000", "E3103: rep: ps_2_0 has no such instruction", 4),
        ("vs_2_0 dword 0x03000001, 0x800f0000, 0xa0e40000", "E3005: mov states 3 operand tokens, but has 2", 4),
        ("vs_2_0 dword 0x77", "E3004: there is no opcode 119", 4),
        ("vs_2_0 mov c0, r0", "E3106: mov: `c0` cannot take this result", 4),
        ("vs_2_0 mov r0, oPos", "E3106: mov: `oPos` cannot be read as numbers", 4),
        ("vs_2_0 mov r0, c[aL]", "E3113: mov: `aL` is outside any loop", 4),
        ("vs_3_0 call l1", "E3109: call: no subroutine has the label `l1`", 4),
        ("vs_3_0 rep i0 if b0 endrep endif", "E3111: endrep: it matches nothing that is open", 20),
        ("vs_3_0 nop if b0 ret endif", "E3112: if: it is not closed before its subroutine or the shader ends", 8),
        ("vs_3_0 rep i0 call l0 endrep ret label l0 break ret", "E3113: break: it is outside any loop", 36),
        ("vs_3_0 dcl_color o0.xy dcl_fog o0.yz", "E3108: dcl: `o0` is declared twice", 16),
        ("ps_1_1 texm3x3tex t1, t0", "E3114: texm3x3tex: too few rows of the matrix come before `t1`", 4),
        (
            "vs_3_0 call l0 ret label l0 call l1 ret label l1 call l0 ret",
            "E3110: call: the call is recursive: `l0` is already running",
            44,
        ),
    ] {
        assert_eq!(refusal(source), format!("{message} (at byte offset {offset})"));
    }
}

#[test]
fn calls_that_multiply_are_refused_before_they_are_inlined() {
    let level = |label| format!(" label l{label} {} ret", format!("call l{} ", label + 1).repeat(30));
    let source = format!("vs_3_0 call l0 ret {} label l12 ret", (0..12).map(level).collect::<String>());
    assert!(refusal(&source).contains("more than 500000 instructions after inlining"));
}

#[test]
fn a_scan_gives_signatures_in_their_own_registers() {
    let source = "ps_3_0 def c9, 0, 0, 0, 0 dcl_texcoord2 v1.xy dcl_normal v1.zw dcl vFace dcl_cube s3
        texld r0, c4, s3 mad oC1.x, v1.y, r0, c9 if b5 mov oDepth, vFace endif";
    let mut interface = Interface::default();
    Lifter::default().scan(&mut interface, &assemble(source.as_bytes()).unwrap(), &Direct3d9::default()).unwrap();
    let elements = interface.elements.iter().map(|element| {
        let name = interface.name(element.semantic);
        let register = element.register.cast_signed();
        format!("{name}{} {register}.{} uses {}", element.index, element.mask, element.used)
    });
    assert_eq!(
        elements.collect::<Vec<_>>(),
        [
            "TEXCOORD2 1.xy uses y",
            "NORMAL0 1.zw uses ",
            "VFACE0 1.x uses x",
            "COLOR1 1.xyzw uses x",
            "DEPTH0 -1.x uses x"
        ]
    );
    let resources =
        interface.resources.iter().map(|it| format!("{}{} {} {}", it.class, it.register, it.dimension, it.size));
    assert_eq!(resources.collect::<Vec<_>>(), ["cb0 unknown 80", "cb2 unknown 32", "s3 unknown 0", "t3 texturecube 0"]);
}
