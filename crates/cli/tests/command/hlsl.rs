//! `compile -T` and `preprocess`.

use expect_test::expect;

use crate::Folder;

const SHADER: &str = "#include \"Common\\Tint.HLSLI\"\nfloat4 shade() : SV_Target { return TINT * GAIN; }\n";

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("src/a.hlsl", SHADER);
    folder.write("src/common/tint.hlsli", "#pragma once\n#include <base.h>\n#include \"../common/TINT.hlsli\"\n");
    folder.write("lib/base.h", "#define TINT float4(1, 0, 0, 1)\n");
    folder
}

#[test]
fn the_output_is_bytecode_unless_its_name_or_a_flag_says_otherwise() {
    let folder = project();
    for (flags, output, magic) in [
        ("", "a.cso", b"DXBC"),
        ("", "a.spv", b"\x03\x02\x23\x07"),
        ("", "a.glsl", b"#ver"),
        ("", "a.metal", b"#inc"),
        ("--target bytecode ", "b.spv", b"DXBC"),
    ] {
        folder.succeeds(&format!("compile src/a.hlsl -T ps_5_0 -E shade -D GAIN=2 -I lib {flags}-o {output}"));
        assert_eq!(&folder.read(output)[..4], magic);
    }
}

#[test]
fn utf16_compiles_as_utf8_does() {
    let folder = project();
    let line = "compile src/a.hlsl -T ps_5_0 -E shade -DGAIN -Ilib";
    let expected = folder.succeeds(line);
    for name in ["src/a.hlsl", "lib/base.h"] {
        let text = format!("\u{feff}{}", String::from_utf8(folder.read(name)).unwrap());
        folder.write(name, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    }
    assert_eq!(folder.succeeds(line), expected);
}

#[test]
fn preprocessing_keeps_places() {
    let text = String::from_utf8(project().succeeds("preprocess src/a.hlsl -I lib -D GAIN=2")).unwrap();
    assert_eq!(text, "#line 2 \"src/a.hlsl\"\nfloat4 shade() : SV_Target { return float4(1, 0, 0, 1) * 2; }\n");
}

#[test]
fn errors_show_their_source_and_leave_no_output() {
    let folder = project();
    let output = folder.run("compile src/a.hlsl -T ps_5_0 -E shade -I lib -o a.cso", &[]);
    assert_eq!(output.status.code(), Some(1));
    assert!(!folder.path("a.cso").exists());
    expect![[r#"
        error[X3004]: `GAIN` is not declared
         --> src/a.hlsl:2:44
          |
        2 | float4 shade() : SV_Target { return TINT * GAIN; }
          |                                            ^^^^
        error: src/a.hlsl: 1 error, and no output
    "#]]
    .assert_eq(&String::from_utf8(output.stderr).unwrap());
}

#[test]
fn set_overrides_flags_which_override_the_file() {
    let folder = project();
    let file = br#"{"hlsl": {"profile": "vs_5_0", "entry": "none", "defines": [["GAIN", "2"]]}, "target": "glsl"}"#;
    let line = "compile src/a.hlsl -I lib --options - -T ps_5_0 -E wrong --set hlsl.entry=shade";
    assert!(folder.pipe(line, file).starts_with(b"#version"));
}

#[test]
fn no_output_replaces_an_include() {
    let folder = project();
    for command in ["preprocess", "compile -T ps_5_0 -E shade"] {
        folder.fails(&format!("{command} src/a.hlsl -I lib -D GAIN -o lib/base.h"), 2, &["would replace the input"]);
    }
}

#[test]
fn source_and_bytecode_are_not_taken_for_each_other() {
    let folder = project();
    folder.fails("compile src/a.hlsl", 1, &["name a profile"]);
    folder.fails("compile tint.dxbc -T ps_5_0", 1, &["this is a DXBC container, not source code"]);
}
