//! What a build system relies on: depfiles, batches, the same bytes every time, and the files of a prefix.

use expect_test::expect;

use crate::Folder;

const SHADER: &str = "#include \"Common.hlsli\"\nfloat4 main(float4 c : COLOR) : SV_Target { return shade(c); }\n";
const COMMON: &str =
    "#pragma once\nfloat4 shade(float4 c) { for (int i = 0; i < N; ++i) c = c * c.yzwx + i; return c; }\n";

fn project(root: &str) -> Folder {
    let folder = Folder::new();
    folder.write(&format!("{root}a.hlsl"), SHADER);
    folder.write(&format!("{root}common.hlsli"), COMMON);
    folder
}

#[cfg(unix)]
#[test]
fn a_depfile_names_all_that_was_read() {
    let folder = project("");
    folder.write("b.hlsl", "#include <odd $#: name.h>\n#include \"a.hlsl\"\n#if 0\n#include \"unread.h\"\n#endif\n");
    folder.write("inc/odd $#: name.h", "#define N 2");
    folder.write("options.json", "{}");
    folder.succeeds("compile b.hlsl -T ps_5_0 -I inc --options options.json -o b.spv --depfile b.d");
    expect![[r#"
        b.spv: \
          a.hlsl \
          b.hlsl \
          common.hlsli \
          inc/odd\ $$\#\:\ name.h \
          options.json

        a.hlsl:

        b.hlsl:

        common.hlsli:

        inc/odd\ $$\#\:\ name.h:

        options.json:
    "#]]
    .assert_eq(&folder.text("b.d"));
    folder.succeeds("fxc a.hlsl /T ps_5_0 /DN /Fh a.h --depfile a.d");
    assert!(folder.text("a.d").starts_with("a.h: \\\n  a.hlsl \\\n  common.hlsli\n"));

    folder.write("a;b.hlsl", SHADER);
    folder.fails("compile a;b.hlsl -T ps_5_0 -D N -o c.spv --depfile c.d", 1, &["a depfile cannot name", "';'"]);
    folder.fails("compile a.hlsl -T ps_5_0 -D N -o c.spv --depfile no/c.d", 1, &["cannot write no/c.d"]);
    folder.fails("compile a.hlsl -T ps_5_0 -D N -o common.hlsli", 2, &["would replace the input"]);
    assert!(!folder.path("c.spv").exists() && folder.text("common.hlsli") == COMMON);
}

#[test]
fn bytes_depend_on_neither_folder_nor_threads_nor_earlier_jobs() {
    let kinds = [("ps_5_0", "cso"), ("ps_5_0", "spv"), ("ps_3_0", "cso"), ("ps_4_0_level_9_3", "cso")];
    let jobs = || (1..7).flat_map(|count| kinds.map(|(profile, extension)| (count, profile, extension)));
    let outputs = |root: &str, threads: u32| {
        let folder = project(root);
        let line = |(count, profile, extension)| {
            let input = folder.path(&format!("{root}a.hlsl"));
            let output = format!("out/{count}-{profile}.{extension}");
            let job = serde_json::json!({"input": input, "output": output, "profile": profile, "define": {"N": count}});
            format!("{job}\n")
        };
        let mut lines: Vec<_> = jobs().map(line).collect();
        fastrand::Rng::with_seed(threads.into()).shuffle(&mut lines);
        folder.pipe(&format!("batch - -j {threads}"), lines.concat().as_bytes());
        let read = |(count, profile, extension)| folder.read(&format!("out/{count}-{profile}.{extension}"));
        jobs().map(read).collect::<Vec<_>>()
    };
    let folder = project("");
    let alone = |(count, profile, extension)| {
        folder.succeeds(&format!("compile a.hlsl -T {profile} -D N={count} -o out.{extension}"));
        folder.read(&format!("out.{extension}"))
    };
    let expected: Vec<_> = jobs().map(alone).collect();
    assert!(outputs("", 1) == expected && outputs("some/other place/", 5) == expected);
}

#[test]
fn a_bad_job_is_named_by_its_line_and_stops_no_other() {
    let folder = project("");
    let jobs = r#"{"input": "tint.dxbc", "output": "tint.spv", "emit_bindings": true, "options": {"bindings": {"set": 3}}}
{"fxc": ["/T", "ps_5_0", "/DN=1", "/Fh", "headers/a.h", "a.hlsl"]}

not json
{"input": "a.hlsl", "output": "a.cso", "profile": "ps_5_0"}
{"input": "a.hlsl", "outptu": "b.cso"}
{"input": "tint.dxbc", "output": "./tint.spv"}
{"input": "tint.dxbc", "output": "a.hlsl"}
{"input": "tint.dxbc"}
{"input": "tint.dxbc", "output": "c.spv", "target": "wgsl"}
{"fxc": ["/Zq"]}
"#;
    folder.write("jobs.jsonl", &crate::as_saved_on_windows(jobs)[1]);
    let messages = [
        "jobs.jsonl:4: it is not a JSON object",
        "jobs.jsonl:5: a.hlsl: ",
        "jobs.jsonl:6: a job has no entry `outptu`",
        "tint.spv is also that of jobs.jsonl:1",
        "a.hlsl would replace an input",
        "jobs.jsonl:9: a job needs one input, and an output",
        "jobs.jsonl:10: invalid value 'wgsl'",
        "jobs.jsonl:11: there is no switch /Zq",
        "2 of 10 jobs done",
    ];
    folder.fails("batch jobs.jsonl", 1, &messages);
    assert_eq!(folder.read("tint.spv"), folder.succeeds("compile tint.dxbc --set bindings.set=3"));
    assert!(folder.text("headers/a.h").contains("g_main") && folder.path("tint.spv.json").exists());
    assert_eq!(folder.text("a.hlsl"), SHADER);
}

/// A pipe gives its text once, so a second read would find nothing, or wait.
#[cfg(target_os = "linux")]
#[test]
fn a_batch_reads_each_source_once() {
    let folder = project("");
    let job = |n| format!(r#"{{"input": "/dev/stdin", "output": "{n}.cso", "profile": "ps_5_0", "define": "N={n}"}}"#);
    folder.write("jobs", [1, 2, 3].map(job).join("\n"));
    folder.pipe("batch jobs", SHADER.as_bytes());
    assert_eq!(folder.read("3.cso"), folder.succeeds("compile a.hlsl -T ps_5_0 -D N=3"));
}

#[cfg(unix)]
#[test]
fn a_prefix_gets_the_other_names_the_manual_and_completions() {
    use std::process::Command;

    let folder = Folder::new();
    folder.write("prefix/bin/vkd3d-dxbc", "another's");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_dxshade"), folder.path("prefix/bin/dxshade")).unwrap();
    folder.fails("install-extras prefix", 1, &["another program stays at prefix/bin/vkd3d-dxbc"]);
    assert_eq!(folder.text("prefix/bin/vkd3d-dxbc"), "another's");
    std::fs::remove_file(folder.path("prefix/bin/vkd3d-dxbc")).unwrap();
    folder.succeeds("install-extras prefix");

    for (name, flag) in [("fxc", "/dumpbin"), ("vkd3d-compiler", "-bd3d-asm"), ("vkd3d-dxbc", "-t")] {
        let linked = folder.calls(Command::new(folder.path("prefix/bin").join(name)).args([flag, "tint.dxbc"]));
        assert!(linked.lines().count() > 5 && linked == folder.prints(&format!("{name} {flag} tint.dxbc")), "{name}");
    }
    let page = |name| folder.text(&format!("prefix/share/man/man1/dxshade{name}.1"));
    assert!(page("").contains("batch") && page("-compile").contains("depfile") && page("-fxc").contains("/Fo"));
    let completions = folder.text("prefix/share/bash-completion/completions/dxshade");
    assert!(completions.contains("--depfile") && completions == folder.prints("completions bash"));
}
