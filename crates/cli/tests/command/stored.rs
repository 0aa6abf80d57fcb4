//! What users keep in their projects and scripts works in every later release. `data/0.1` is what that release took and
//! gave: never change it. A release that adds to these formats adds a folder.

use serde_json::Value;

use crate::Folder;

const OPTIONS: &str = include_str!("../data/0.1/options.json");

/// Every entry that `old` has is in `new`, with the same value.
#[track_caller]
fn assert_kept(old: &Value, new: &Value, path: &str) {
    match old {
        Value::Object(entries) => {
            entries.iter().for_each(|(key, old)| assert_kept(old, &new[key], &format!("{path}.{key}")))
        }
        Value::Array(items) => {
            assert_eq!(new.as_array().map(Vec::len), Some(items.len()), "{path}");
            items.iter().enumerate().for_each(|(index, old)| assert_kept(old, &new[index], &format!("{path}.{index}")));
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// Options as the library understood them.
fn read_back(options: &Value) -> Value {
    serde_json::to_value(serde_json::from_value::<dxshade::Options>(options.clone()).unwrap()).unwrap()
}

#[test]
fn every_option_is_read_and_keeps_its_default() {
    assert_kept(&json(OPTIONS), &read_back(&json(OPTIONS)), "options");
    assert_kept(&json(include_str!("../data/0.1/defaults.json")), &read_back(&json("{}")), "defaults");
}

/// A line has the path of an entry, and each name that it takes.
#[test]
fn every_name_in_the_options_is_read() {
    for (path, names) in include_str!("../data/0.1/option-names.txt").lines().map(|line| line.split_once(' ').unwrap())
    {
        for name in names.split(' ') {
            let mut options = json(OPTIONS);
            *options.pointer_mut(path).expect(path) = name.into();
            assert_eq!(read_back(&options).pointer(path), options.pointer(path));
        }
    }
}

#[test]
fn a_batch_runs() {
    let folder = Folder::new();
    folder.write("jobs.jsonl", include_str!("../data/0.1/jobs.jsonl"));
    folder.write("device.json", r#"{"device": {"discard": "kill"}}"#);
    folder.write("common/gain.h", "#define GAIN (FOG + 1)");
    folder.write("sky.hlsl", "#include <gain.h>\nfloat4 Sky() : SV_Target { return GAIN; }");
    folder.succeeds("batch jobs.jsonl -j 100000");
    let starts = [
        ("a.spv", &b"\x03\x02\x23\x07\0\x06"[..]),
        ("b.glsl", b"#version 310 es"),
        ("c.cso", b"DXBC"),
        ("c.d", b"out/c.cso:"),
        ("d.h", b"#if 0"),
    ];
    for (name, start) in starts {
        assert!(folder.read(&format!("out/{name}")).starts_with(start), "{name}");
    }
    assert_kept(&json(include_str!("../data/0.1/bindings.json")), &json(&folder.text("out/a.spv.json")), "bindings");
}

#[test]
fn reflection_keeps_its_entries() {
    let folder = Folder::new();
    folder.write("fade.fxo", include_bytes!("../../../../examples/fade.fxo"));
    for (input, old) in
        [("tint.dxbc", include_str!("../data/0.1/tint.json")), ("fade.fxo", include_str!("../data/0.1/fade.json"))]
    {
        assert_kept(&json(old), &json(&folder.prints(&format!("reflect --json {input}"))), input);
    }
}

/// A line has a subcommand, and its flags.
#[test]
fn every_flag_is_offered() {
    let folder = Folder::new();
    for (command, flags) in include_str!("../data/0.1/flags.txt").lines().map(|line| line.split_once(": ").unwrap()) {
        let help = folder.prints(&format!("{command} --help"));
        let words: Vec<_> = help.split([' ', ',', '\n']).collect();
        flags.split(' ').for_each(|flag| assert!(words.contains(&flag), "{command} {flag}"));
    }
}
