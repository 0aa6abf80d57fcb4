use dxshade::Options;
use dxshade::options::{Discard, Environment};
use serde_json::Value;

use crate::{Folder, TINT, as_saved_on_windows, tampered};

fn spirv(options: &Options) -> Vec<u8> {
    dxshade::compile(TINT, options).unwrap().code
}

#[test]
fn files_and_pipes_give_what_the_library_gives() {
    let folder = Folder::new();
    folder.succeeds("compile tint.dxbc -o tint.spv");
    assert_eq!(folder.read("tint.spv"), spirv(&Options::default()));
    assert_eq!(folder.pipe("compile - -o -", TINT), folder.read("tint.spv"));
    assert!(folder.prints("compile tint.dxbc --target spirv-text").contains("OpEntryPoint Fragment"));
    assert!(folder.prints("compile tint.dxbc --target ir").contains("discard"));
}

#[test]
fn a_refused_input_is_named_and_leaves_the_old_output() {
    let folder = Folder::new();
    folder.write("old.spv", "old");
    folder.write("cut.dxbc", &TINT[..100]);
    folder.write("tampered.dxbc", tampered());
    folder.write("empty.dxbc", "");
    folder.fails("compile cut.dxbc -o old.spv", 1, &["cut.dxbc", "cut short", "byte offset 100"]);
    folder.fails("compile tampered.dxbc -o old.spv", 1, &["checksum"]);
    folder.fails("compile empty.dxbc -o old.spv", 1, &["an empty file"]);
    folder.fails("compile missing.dxbc -o old.spv", 1, &["missing.dxbc"]);
    folder.fails("compile tint.dxbc -o missing/new.spv", 1, &["cannot write missing/new.spv"]);
    assert_eq!(folder.read("old.spv"), b"old");
    assert_eq!(folder.succeeds("compile tampered.dxbc --ignore-checksum"), spirv(&Options::default()));
}

#[test]
fn wrong_usage_has_status_2() {
    let folder = Folder::new();
    folder.fails("compile", 2, &["<IN>"]);
    folder.fails("compile tint.dxbc --target wasm", 2, &["spirv-text"]);
    folder.fails("compile tint.dxbc -o a --out-dir b", 2, &["--out-dir"]);
    folder.fails("compile tint.dxbc tint.dxbc -o a", 2, &["--out-dir"]);
    folder.fails("compile . -o a", 2, &["--out-dir"]);
    folder.fails("compile tint.dxbc -o ./tint.dxbc", 2, &["would replace the input"]);
    folder.fails("compile tint.dxbc --emit-bindings", 2, &["-o"]);
    assert_eq!((folder.list(""), folder.read("tint.dxbc")), (vec!["tint.dxbc".into()], TINT.to_vec()));
}

#[test]
fn a_folder_keeps_its_shape_and_one_bad_file_stops_nothing() {
    let folder = Folder::new();
    for name in ["in/a.dxbc", "in/deep/a.bin", "in/pair.vs", "in/pair.ps"] {
        folder.write(name, TINT);
    }
    folder.write("in/a.txt", "notes");
    folder.write("in/broken.dxbc", "");
    folder.write("in/root.bin", folder.pipe("root-signature compile -", b"CBV(b0)"));
    let words = ["broken.dxbc: E", "not shaders: 2", "1 of 6 inputs failed"];
    folder.fails("compile in tint.dxbc tint.dxbc --out-dir out", 1, &words);
    assert_eq!(folder.list("out"), ["a.spv", "deep/a.spv", "pair.ps.spv", "pair.vs.spv", "tint.spv"]);
    assert_eq!(folder.read("out/deep/a.spv"), spirv(&Options::default()));

    folder.fails("compile out --out-dir again", 1, &["out: the folder holds no shader"]);
}

#[test]
fn no_output_lands_on_another_or_on_an_input() {
    let folder = Folder::new();
    folder.write("other/tint.dxbc", TINT);
    folder.fails("compile tint.dxbc other/tint.dxbc --out-dir out", 1, &["would replace the output of tint.dxbc"]);
    assert_eq!(folder.list("out"), ["tint.spv"]);

    folder.write("misnamed.spv", TINT);
    folder.fails("compile misnamed.spv --out-dir .", 1, &["would replace an input"]);
    assert_eq!(folder.read("misnamed.spv"), TINT);
}

#[test]
fn a_file_flags_and_set_reach_the_same_options() {
    let mut options = Options::default();
    options.spirv.environment = Environment::Vulkan1_0;
    options.device.discard = Discard::Kill;
    let expected = spirv(&options);
    assert_ne!(expected, spirv(&Options::default()));

    let folder = Folder::new();
    assert_eq!(folder.succeeds("compile tint.dxbc --target-env vulkan1.0 --set device.discard=kill"), expected);
    let file = "{\n\"spirv\": {\"environment\": \"vulkan1.3\"},\n\"device\": {\"discard\": \"kill\"}\n}\n";
    for saved in as_saved_on_windows(file) {
        folder.write("options.json", saved);
        assert_eq!(folder.succeeds("compile tint.dxbc --options options.json --target-env vulkan1.0"), expected);
    }
}

#[test]
fn a_bad_option_is_named() {
    let folder = Folder::new();
    folder.write("options.json", "{\"bindings\": {\"map\": [{},\n{\"bindng\": 1}]}}");
    folder.fails("compile tint.dxbc --options options.json", 2, &["options.json", "bindings.map[1].bindng", "line 2"]);
    folder.write("options.json", r#"{"parameters": {"sample_count": 4}}"#);
    folder.fails("compile tint.dxbc --options options.json", 2, &["parameters.sample_count", "invalid type: integer"]);
    folder.write("options.json", "// a comment\n{}");
    folder.fails("compile tint.dxbc --options options.json", 2, &["not a JSON object", "line 1"]);
    folder.fails("compile tint.dxbc --set device.discard=maybe", 2, &["device.discard", "`demote` or `kill`"]);
    folder.fails("compile tint.dxbc --set bindings.map.5.set=1", 2, &["item 0 must be set before item 5"]);
    folder.fails("compile tint.dxbc --shift x=1", 2, &["b, s, t, u or c"]);
    folder.fails("compile tint.dxbc --set bindings.map.0.kind=sampler", 1, &["tint.dxbc", "b0"]);
}

#[test]
fn bindings_come_back_beside_the_output() {
    let folder = Folder::new();
    folder.succeeds("compile tint.dxbc -o tint.spv --emit-bindings --shift s=10 --shift t=20,0");
    let description: Value = serde_json::from_slice(&folder.read("tint.spv.json")).unwrap();
    let bindings = description["bindings"].as_array().unwrap().iter();
    let mut places: Vec<_> =
        bindings.map(|entry| (entry["binding"].as_u64().unwrap(), entry["kind"].as_str().unwrap())).collect();
    places.sort_unstable();
    assert_eq!(places, [(0, "constant_buffer"), (10, "sampler"), (20, "srv")]);
}

#[test]
fn a_capture_replays() {
    let folder = Folder::new();
    let mut command = folder.command("compile tint.dxbc -o tint.spv --set device.discard=kill");
    assert!(command.env("DXSHADE_CAPTURE", "seen").status().unwrap().success());
    let names = folder.list("seen");
    let [input, options, output] = [".dxbc", ".json", ".spv"]
        .map(|end| format!("seen/{}", names.iter().find(|name| name.ends_with(end)).unwrap()));
    assert_eq!((names.len(), folder.read(&input)), (3, TINT.to_vec()));
    assert_eq!(folder.read(&output), folder.read("tint.spv"));
    assert_eq!(folder.succeeds(&format!("compile {input} --options {options}")), folder.read("tint.spv"));

    folder.write("abc", "abc");
    folder.fails("compile abc --capture refused", 1, &[]);
    let names = folder.list("refused");
    assert!(names.iter().all(|name| name.starts_with("900150983cd24fb0d6963f7d28e17f72.")), "{names:?}");
    assert!(names.iter().any(|name| name.ends_with(".log")), "{names:?}");
    folder.fails("compile tint.dxbc --capture abc", 1, &["cannot capture to abc"]);
}

#[test]
fn a_version_of_glsl_asks_for_glsl_unless_the_extension_says_otherwise() {
    let folder = Folder::new();
    folder.succeeds("compile tint.dxbc --glsl-version 310es -o tint.frag");
    assert!(folder.text("tint.frag").starts_with("#version 310 es"));
    folder.succeeds("compile tint.dxbc --glsl-version 310es -o tint.spv");
    assert_eq!(folder.read("tint.spv"), spirv(&Options::default()));
}

#[test]
fn a_file_of_the_wrong_kind_is_called_what_it_is() {
    let folder = Folder::new();
    folder.write("fade.fxo", include_bytes!("../../../../examples/fade.fxo"));
    folder.write("cut.fxo", &folder.read("fade.fxo")[..100]);
    folder.write("root.bin", folder.pipe("root-signature compile -", b"CBV(b0)"));
    folder.write("old.cso", dxshade::assemble("vs_1_1 \n mov oPos, c0").unwrap());
    folder.write("wide.hlsl", "float x;".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for (line, words) in [
        ("compile fade.fxo", "an effect, not a shader"),
        ("validate fade.fxo", "an effect, not a shader"),
        ("disassemble cut.fxo", "cut short"),
        ("reflect cut.fxo", "cut short"),
        ("reflect root.bin", "a root signature, not a shader"),
        ("disassemble root.bin", "a root signature, not a shader"),
        ("compile -T vs_2_0 old.cso", "bytecode, not source code"),
        ("compile -T vs_2_0 wide.hlsl", "UTF-16"),
    ] {
        folder.fails(line, 1, &[words]);
    }
}
