use std::process::Command;

use dxshade::container::{Container, Tag};

use crate::{Folder, as_saved_on_windows};

const SHADER: &str = r#"#include "Inc\Gain.hlsli"
#define RS "CBV(b0)"
#define OTHER "SRV(t0)"
float2x2 matrix2;
float4 main() : SV_Target { return matrix2[0].xyxy * GAIN; }
[RootSignature(RS)] float4 rooted() : SV_Target { return matrix2[0].xyxy; }
float4 legacy() : COLOR { return GAIN; }
"#;

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("a.hlsl", SHADER);
    folder.write("inc/gain.hlsli", "#ifndef GAIN\n#define GAIN 2\n#endif\n");
    folder
}

fn has(folder: &Folder, name: &str, tag: Tag) -> bool {
    Container::parse(&folder.read(name)).unwrap().find(tag).is_some()
}

#[test]
fn every_spelling_of_a_switch_means_the_same() {
    let folder = project();
    let expected = folder.succeeds("compile a.hlsl -T ps_5_0 -D GAIN=3 --row-major");
    assert_ne!(expected, folder.succeeds("compile a.hlsl -T ps_5_0 -D GAIN=3"));
    let root = folder.path("").display().to_string();
    folder.write("with space/plain.rsp", "/T ps_5_0\n/D \"GAIN=(1 + 2)\"\n\n/Zpr");
    let [wide, marked] = as_saved_on_windows("\"@with space\\plain.rsp\"\n/Foout.cso\n");
    folder.write("wide.rsp", wide);
    folder.write("marked.rsp", marked);
    for line in [
        "/T ps_5_0 /E main /D GAIN=3 /Zpr /Fo out.cso a.hlsl",
        "a.hlsl -Tps_5_0 -Emain -DGAIN=3 -Zpr -Foout.cso -O3 -Zi",
        "/t PS_5_0 /e:main /dGAIN=3 /ZPR /fo:out.cso /NOLOGO A.HLSL",
        "/Tvs_4_0 /Tps_5_0 /DGAIN=3 /Zpr /Fo.\\out.cso .\\a.hlsl",
        &format!("/Tps_5_0 /DGAIN=3 /Zpr /I{root} /Fo{root}out.cso {root}a.hlsl"),
        &format!("{root}a.hlsl /T ps_5_0 /DGAIN=3 /Zpr /I {root} /Fo {root}out.cso"),
        "@wide.rsp a.hlsl",
        "a.hlsl @marked.rsp",
    ] {
        folder.write("out.cso", "");
        let said = folder.prints(&format!("fxc {line}"));
        assert!(said.contains("compilation object save succeeded; see ") && said.ends_with("out.cso\n"), "{said}");
        assert_eq!(folder.read("out.cso"), expected, "{line}");
    }
}

#[test]
fn a_header_compiles_and_holds_the_bytecode() {
    let folder = project();
    // An effect's listing holds the strings of its source.
    folder.write("e.fx", r#"string s = "/* it's \n#endif\n#error x\n"; technique10 t { pass p {} }"#);
    folder.succeeds("fxc /T fx_4_0 /Fh effect.h /Vn effect e.fx");
    folder.succeeds("fxc /T ps_2_0 /E legacy /Fh old.h a.hlsl");
    folder.succeeds("fxc /T ps_5_0 /Fh a.h /Fo a.cso /Fc a.asm /Fx a.hex a.hlsl");
    let (header, listing) = (folder.text("a.h"), folder.text("a.asm"));
    assert!(
        header.starts_with(&format!("#if 0\n{listing}#endif\n\nconst BYTE g_main[] =\n{{\n     68,  88,  66,  67, "))
    );
    assert_eq!(listing, folder.prints("disassemble a.cso"));
    assert_eq!(listing, folder.prints("fxc /T ps_5_0 a.hlsl"));
    assert!(folder.text("a.hex").starts_with(&format!("{listing}\n// 0000:  43425844  ")));

    let includes = "#include <stdio.h>\ntypedef unsigned char BYTE;\n#include \"effect.h\"\n#include \"old.h\"\n";
    let body = "int main(void) { fwrite(g_main, 1, sizeof g_main, fopen(\"copy\", \"wb\")); \
        return effect[0] != 'D' || g_ps20_legacy[1] != 2; }\n";
    folder.write("main.c", format!("{includes}#include \"a.h\"\n{body}"));
    folder.calls(Command::new("cc").args(["-Wall", "-Werror", "main.c", "-o", "main"]));
    folder.calls(&mut Command::new(folder.path("main")));
    assert_eq!(folder.read("copy"), folder.read("a.cso"));
}

#[test]
fn messages_have_the_form_that_editors_parse() {
    let folder = project();
    folder.write("bad.hlsl", "float4 main() : SV_Target\n{\n    return missing;\n}\n");
    let message = "bad.hlsl(3,12): error X3004: ";
    let failed = "compilation failed; no code produced";
    folder.fails("fxc /nologo /T ps_5_0 /Fo out.cso bad.hlsl", 1, &[message, failed]);
    folder.fails("fxc /nologo /T ps_5_0 /Fo out.cso /Fe log.txt bad.hlsl", 1, &[failed]);
    assert!(folder.text("log.txt").starts_with(message) && !folder.path("out.cso").exists());

    folder.write("warns.hlsl", "float4 main() : SV_Target { float2 x = float3(1, 2, 3); return x.x; }");
    folder.succeeds("fxc /T ps_5_0 /Fo out.cso /Fe log.txt /Fd out.pdb warns.hlsl");
    let log = folder.text("log.txt");
    assert!(log.contains("): warning X3206: ") && log.contains("out.pdb is not written"), "{log}");
    folder.fails("fxc /nologo /WX /T ps_5_0 /Fo out.cso warns.hlsl", 1, &["X3206", failed]);
}

#[test]
fn a_wrong_command_line_names_its_fault_and_writes_nothing() {
    let folder = project();
    folder.write("out.cso", "old");
    folder.write("loop.rsp", "@loop.rsp");
    for (line, words) in [
        ("/Zq a.hlsl", "no switch /Zq"),
        ("/mergeUAVs a.hlsl", "/mergeUAVs is not supported"),
        ("/Zpr /Zpc a.hlsl", "'/Zpr' cannot be used with '/Zpc'"),
        ("a.hlsl /E", "/E needs a value"),
        ("a.hlsl tint.dxbc", "one input"),
        ("/O3", "no input"),
        ("@loop.rsp", "too many response files"),
        (&format!("{}", folder.path("missing.hlsl").display()), "missing.hlsl: "),
        ("/T ps_9_9 a.hlsl", "ps_9_9"),
        ("/dumpbin a.hlsl", "not bytecode"),
        ("/T ps_5_0 tint.dxbc", "tint.dxbc: error E1001"),
        ("/Fh no/such/folder.h a.hlsl", "cannot write no/such/folder.h"),
        ("/Fh a.h /Vn x[1];int a.hlsl", "no name"),
        ("/Fh out.cso a.hlsl", "two outputs"),
        ("/Fh a.hlsl a.hlsl", "would replace the input"),
        ("/Fe a.hlsl a.hlsl", "would replace the input"),
        ("/Fc inc/gain.hlsli a.hlsl", "would replace the input"),
    ] {
        folder.fails(&format!("fxc /nologo /T ps_5_0 /Fo out.cso {line}"), 1, &[words]);
        assert_eq!((folder.text("out.cso"), folder.text("a.hlsl")), ("old".into(), SHADER.into()), "{line}");
    }
    assert_eq!(folder.list(""), ["a.hlsl", "inc/gain.hlsli", "loop.rsp", "out.cso", "tint.dxbc"]);
    assert!(folder.prints("fxc /?").contains("/Fo <file>"));
}

#[test]
fn strict_mode_refuses_the_syntax_of_direct3d_9() {
    let folder = Folder::new();
    for (profile, declaration) in [
        ("ps_4_0", "sampler2D s;"),
        ("ps_4_0", "sampler s = sampler_state {};"),
        ("ps_4_0", "Texture2D t; SamplerState s { Texture = <t>; };"),
        ("fx_4_0", "texture2D t;"),
    ] {
        let rest = "sampler plain; float4 main() : SV_Target { return 1; } technique10 one { pass {} }";
        folder.write("a.hlsl", format!("{declaration}\n{rest}"));
        folder.succeeds(&format!("fxc /T {profile} a.hlsl"));
        folder.fails(&format!("fxc /Ges /T {profile} a.hlsl"), 1, &["a.hlsl(1,", "error X3086"]);
        folder.write("a.hlsl", rest);
        folder.succeeds(&format!("fxc /Ges /T {profile} a.hlsl"));
    }
}

#[test]
fn preprocessing_writes_only_the_text() {
    let folder = project();
    folder.succeeds("fxc /P a.i /D GAIN=77 a.hlsl");
    assert_eq!(folder.text("a.i"), folder.prints("preprocess a.hlsl -D GAIN=77"));
    assert!(folder.text("a.i").contains("77"));
}

#[test]
fn preprocessing_does_not_drop_another_output_silently() {
    project().fails("fxc /nologo /P a.i /Fc a.asm a.hlsl", 1, &["/P makes no bytecode"]);
}

#[test]
fn the_log_of_a_failure_replaces_no_input() {
    let folder = project();
    folder.write("private", "kept");
    let before = folder.read("tint.dxbc");
    for line in [
        "/dumpbin tint.dxbc /Fo tint.dxbc /getprivate out /Fe tint.dxbc",
        "/T ps_5_0 /E missing a.hlsl /setprivate private /Fe private",
    ] {
        folder.fails(&format!("fxc /nologo {line}"), 1, &["would replace the input"]);
    }
    assert_eq!((folder.read("tint.dxbc"), folder.text("private")), (before, "kept".into()));
}

#[test]
fn parts_are_stripped_added_and_taken() {
    let folder = project();
    folder.write("private", "build 12");
    folder.succeeds("fxc /T ps_5_1 /E rooted /Fo whole.cso a.hlsl");
    folder.succeeds("fxc /dumpbin whole.cso /extractrootsignature /Fo root.cso /Fh root.h");
    folder.succeeds("fxc /T rootsig_1_1 /E RS /Fo alone.cso a.hlsl");
    assert_eq!(folder.read("root.cso"), folder.read("alone.cso"));

    folder.succeeds("fxc /dumpbin whole.cso /Qstrip_rootsignature /Qstrip_reflect /setprivate private /Fo bare.cso");
    assert_eq!([Tag::RTS0, Tag::RDEF, Tag::PRIV].map(|tag| has(&folder, "bare.cso", tag)), [false, false, true]);
    folder.succeeds("fxc /getprivate back /dumpbin bare.cso");
    assert_eq!(folder.text("back"), "build 12");
    folder.succeeds("fxc /dumpbin bare.cso /Qstrip_priv /setrootsignature root.cso /Fo bare.cso");
    assert_eq!([Tag::RTS0, Tag::PRIV].map(|tag| has(&folder, "bare.cso", tag)), [true, false]);

    folder.succeeds("fxc /T rootsig_1_0 /E OTHER /Fo other.cso a.hlsl");
    folder.succeeds("fxc /dumpbin bare.cso /verifyrootsignature root.cso");
    folder.fails("fxc /nologo /dumpbin bare.cso /verifyrootsignature other.cso", 1, &["other.cso", "b0"]);
    folder.succeeds("fxc /T ps_5_1 /E rooted /force_rootsig_ver rootsig_1_0 /extractrootsignature /Fo old.cso a.hlsl");
    assert_eq!(folder.read("old.cso"), folder.succeeds("compile a.hlsl -T rootsig_1_0 -E RS"));
}
