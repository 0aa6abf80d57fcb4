//! `dxshade_add_shader` in a real project.

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use crate::Folder;

const PROJECT: &str = r#"cmake_minimum_required(VERSION 3.20)
project(game LANGUAGES NONE)
find_package(dxshade REQUIRED)
dxshade_add_shader(shaders SOURCE sky.hlsl PROFILE ps_5_0 OUTPUT out/sky.spv INCLUDES "common files")
dxshade_add_shader(shaders SOURCE sky.hlsl PROFILE ps_5_0 OUTPUT out/fog.cso INCLUDES "common files" DEFINES FOG=1)
dxshade_add_shader(shaders SOURCE sea.hlsl PROFILE ps_4_0 ENTRY sea HEADER sea.h VARIABLE sea OPTIONS /Qstrip_reflect)
"#;

const SKY: &str =
    "#include <Light.hlsli>\n#if FOG\n#include \"fog.hlsli\"\n#endif\nfloat4 main() : SV_Target { return LIGHT; }";
const SEA: &str = "float4 sea() : SV_Target { return 1; }";

#[test]
#[ignore = "it needs CMake and Ninja, which `cargo xtask test` installs"]
fn ninja_rebuilds_exactly_the_shaders_whose_includes_changed() {
    let program = Path::new(env!("CARGO_BIN_EXE_dxshade"));
    let installed = program.ancestors().nth(2).unwrap().join("tools/bin");
    let path = env::join_paths(env::split_paths(&env::var_os("PATH").unwrap()).chain([installed])).unwrap();
    let folder = Folder::new();
    let call = |name, arguments: &[&str]| folder.calls(Command::new(name).args(arguments).env("PATH", &path));
    let source = |name: &str| format!("my game/{name}");
    // What a build compiles after these edits.
    let build = |edits: &[(&str, &str)]| {
        // A file's time comes from a clock that ticks coarsely.
        std::thread::sleep(Duration::from_millis(30));
        edits.iter().for_each(|(name, text)| folder.write(&source(name), text));
        let log = call("ninja", &["-C", "build"]);
        let mut names: Vec<_> =
            log.lines().filter_map(|line| line.split_once("Compiling shader ")).map(|it| it.1).collect();
        names.sort_unstable();
        names.join(" ")
    };

    folder.succeeds("install-extras prefix");
    folder.write(&source("CMakeLists.txt"), PROJECT);
    folder.write(&source("sky.hlsl"), SKY);
    folder.write(&source("sea.hlsl"), format!("#include \"waves.hlsli\"\n{SEA}"));
    let prefix = format!("-DCMAKE_PREFIX_PATH={}", folder.path("prefix").display());
    call("cmake", &["-G", "Ninja", "-S", "my game", "-B", "build", &prefix]);
    let light = ("common files/light.hlsli", "#include \"units.hlsli\"\n#define LIGHT UNIT");
    let units = |text| ("common files/units.hlsli", text);
    let all = build(&[light, units("#define UNIT 1"), ("fog.hlsli", ""), ("waves.hlsli", "")]);
    assert_eq!(all, "out/fog.cso out/sky.spv sea.h");
    assert!(folder.text("build/sea.h").contains("const BYTE sea[]"));

    assert_eq!(build(&[("unrelated.hlsli", "")]), "");
    assert_eq!(build(&[("fog.hlsli", "// Thicker.")]), "out/fog.cso");
    assert_eq!(build(&[("waves.hlsli", "// Higher.")]), "sea.h");
    let before = folder.read("build/out/sky.spv");
    assert_eq!(build(&[units("#define UNIT 2")]), "out/fog.cso out/sky.spv");
    assert_ne!(folder.read("build/out/sky.spv"), before);

    fs::remove_file(folder.path(&source("waves.hlsli"))).unwrap();
    assert_eq!(build(&[("sea.hlsl", SEA)]), "sea.h");
    assert_eq!(build(&[]), "");
}
