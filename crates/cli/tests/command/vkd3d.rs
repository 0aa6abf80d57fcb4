use expect_test::expect;

use crate::{Folder, TINT, tampered};

const SHADER: &[u8] = b"RWByteAddressBuffer u : register(u1);\nfloat4 paint() : SV_Target { u.Store(0, 1); return 1; }";

#[test]
fn the_compiler_finds_the_source_type_and_its_default_target() {
    let folder = Folder::new();
    let spirv = folder.pipe("vkd3d-compiler", TINT);
    assert_eq!(spirv[..8], [3, 2, 0x23, 7, 0, 0, 1, 0]);
    assert_eq!(folder.pipe("vkd3d-compiler -x none", TINT), spirv);
    assert!(folder.pipe("vkd3d-compiler --strip-debug -x dxbc-tpf -b spirv-binary -- -", TINT).len() < spirv.len());

    let bytecode = folder.pipe("vkd3d-compiler -p ps_5_0 --entry=paint", SHADER);
    assert_eq!(bytecode, folder.pipe("compile - -T ps_5_0 -E paint --set hlsl.unbounded_tables=true", SHADER));
    let is_texel_buffer = |flags: &str| {
        let text = folder.pipe(&format!("vkd3d-compiler -b spirv-text{flags}"), &bytecode);
        String::from_utf8(text).unwrap().contains("OpImageWrite")
    };
    assert!(is_texel_buffer("") && !is_texel_buffer(" --buffer-uav=storage-buffer"));
    assert!(folder.prints("vkd3d-compiler -b d3d-asm --formatting=-indent,+header tint.dxbc").starts_with("ps_5_0\n"));
    assert!(folder.prints("vkd3d-compiler -x fx --print-target-types").ends_with("type is 'd3d-asm'.\n"));
}

#[test]
fn an_effect_is_written_and_read_without_its_container() {
    let folder = Folder::new();
    let effect = folder.pipe("vkd3d-compiler -p fx_4_0 -b fx", b"float opacity; technique10 t { pass p {} }");
    assert_eq!(effect[..4], [1, 0x10, 0xff, 0xfe]);
    assert!(String::from_utf8(folder.pipe("vkd3d-compiler", &effect)).unwrap().contains("opacity"));
}

#[test]
fn the_compiler_fails_with_status_1_and_a_cause() {
    let folder = Folder::new();
    folder.write("a.hlsl", "float4 main() : SV_Target { return missing; }");
    folder.write("old.hlsl", "float4 main() : COLOR { return 1; }");
    for (line, words) in [
        ("-p ps_5_0 a.hlsl", "a.hlsl:1:36: E3004: "),
        ("a.hlsl", "needs a profile"),
        ("-p ps_2_0 old.hlsl", "gives d3dbc, not dxbc-tpf"),
        ("-b fx tint.dxbc", "fx cannot be made from dxbc-tpf"),
        ("-x d3dbc tint.dxbc", "it is dxbc-tpf, not d3dbc"),
        ("--bogus", "--bogus"),
        ("--formatting=bold", "bold"),
        ("-o tint.dxbc tint.dxbc", "would replace the input"),
        ("-o no/out.spv tint.dxbc", "cannot write no/out.spv"),
    ] {
        folder.fails(&format!("vkd3d-compiler {line}"), 1, &[words]);
    }
    assert_eq!(folder.read("tint.dxbc"), TINT);
}

#[test]
fn a_container_is_listed_in_the_columns_of_vkd3d() {
    let container = dxshade::container::build(&[(dxshade::container::Tag::PRIV, b"Twenty bytes of data")]);
    let list = String::from_utf8(Folder::new().pipe("vkd3d-dxbc --list-data", &container)).unwrap();
    expect![[r#"
        (start)
                 tag: 43425844 (DXBC)
            checksum: 20a6d60f ca222139 da2cf6b9 2990f178
             version: 1
                size: 0x40 (64) bytes
            sections: 1

         #  tag              size (bytes)             offset (bytes)
         0  56495250 (PRIV)  0x00000014 (20)          0x0000002c (44)

          00000000  54 77 65 6e 74 79 20 62  79 74 65 73 20 6f 66 20  |Twenty bytes of |
          00000010  64 61 74 61                                       |data|
          00000014

    "#]]
    .assert_eq(&format!("(start)\n{list}"));
}

#[test]
fn each_action_writes_to_the_output_before_it() {
    let folder = Folder::new();
    folder.write("bad.dxbc", tampered());
    folder.fails("vkd3d-dxbc -e bad.dxbc", 1, &["checksum"]);
    let printed = folder
        .succeeds("vkd3d-dxbc --ignore-checksum -x i:1 -o whole -e -o code -x t:SHEX -o same -x t:58454853 bad.dxbc");
    assert_eq!(printed, folder.succeeds("container extract tint.dxbc 1"));
    assert_eq!(folder.read("whole"), TINT);
    assert_eq!(folder.read("code"), folder.succeeds("container extract tint.dxbc SHEX"));
    assert_eq!(folder.read("same"), folder.read("code"));
    folder.fails("vkd3d-dxbc -o code -x i:0 -o other -x t:NOPE tint.dxbc", 1, &["no section NOPE"]);
    assert_eq!(folder.read("same"), folder.read("code"));
}
