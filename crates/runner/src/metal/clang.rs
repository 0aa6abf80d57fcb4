//! Compiling the Metal Shading Language as C++, against the header in `include/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use dxshade::Stage;
use md5::{Digest, Md5};
use tempfile::NamedTempFile;

use crate::tools;

macro_rules! headers {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("include/", $name)))),*] };
}
const HEADERS: [(&str, &str); 6] =
    headers!("metal_stdlib", "vectors.h", "functions.h", "host.h", "threads.h", "textures.h");

const FLAGS: &[&str] = &[
    "-std=c++17",
    "-nostdinc",
    "-fdeclspec",
    "-fno-lax-vector-conversions",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-threadsafe-statics",
    "-fPIC",
    "-fvisibility=hidden",
    "-march=native",
    "-Xclang",
    "-fnative-half-type",
    "-Wno-unknown-attributes",
    "-Wno-undefined-internal",
    "-ferror-limit=0",
    "-fno-caret-diagnostics",
];

/// What calls the entry point. `host.h` has the rest.
const HARNESS: &str = r#"extern "C" __attribute__((visibility("default")))
void run(const metal::Host* host, void** arguments, void* result) {
    metal::host = host;
    metal::call(main0, arguments, result);
}"#;

pub(super) struct Clang {
    pub version: String,
    /// Holds the headers, precompiled too, and each library that has been built from them. Starting clang costs more
    /// than all else in a test, and most shaders come again on another route.
    folder: PathBuf,
}

fn digest(text: &str) -> String {
    format!("{:032x}", u128::from_be_bytes(Md5::digest(text).into()))
}

impl Clang {
    pub(super) fn open() -> Result<Self> {
        let version =
            tools::output(tools::command("clang++").arg("--version"))?.lines().next().unwrap_or_default().to_owned();
        let folder = tools::scratch()?.join(format!("metal-{}", digest(&format!("{version}{FLAGS:?}{HEADERS:?}"))));
        let clang = Self { version, folder };
        fs::create_dir_all(&clang.folder)?;
        for (name, text) in HEADERS {
            clang.keep(name, |path| Ok(fs::write(path, text)?))?;
        }
        clang.keep("metal_stdlib.pch", |path| {
            let mut command = clang.command();
            command.args(["-x", "c++-header", "-fpch-instantiate-templates", "metal_stdlib", "-o"]);
            tools::output(command.arg(path)).map(drop)
        })?;
        Ok(clang)
    }

    /// Makes a file of the folder unless it is there. Other processes may be doing the same.
    fn keep(&self, name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let path = self.folder.join(name);
        if !path.exists() {
            let draft = NamedTempFile::new_in(&self.folder)?.into_temp_path();
            make(&draft)?;
            draft.persist_noclobber(&path).or_else(|error| if path.exists() { Ok(()) } else { Err(error) })?;
        }
        Ok(path)
    }

    fn command(&self) -> Command {
        let mut command = tools::command("clang++");
        // Before it had `_Float16` everywhere, clang needed leave to pass halves.
        let is_old = self.version.contains("version 14.");
        command.args(FLAGS).args(["-Xclang", "-fallow-half-arguments-and-returns"].iter().filter(|_| is_old));
        command.current_dir(&self.folder).arg("-I").arg(&self.folder);
        command
    }

    fn compile(&self, source: &str) -> Result<(Command, NamedTempFile)> {
        let (file, mut command) = (NamedTempFile::new()?, self.command());
        fs::write(&file, source)?;
        command.args(["-include-pch", "metal_stdlib.pch", "-x", "c++"]).arg(file.path());
        Ok((command, file))
    }

    /// A library whose `run` calls the shader.
    pub(super) fn build(&self, text: &str, specialization: &[(u32, u32)]) -> Result<PathBuf> {
        // One group runs at a time, so a static variable is shared by just its threads.
        let source = as_cpp(text, specialization).replace("\n    threadgroup ", "\n    static ") + HARNESS;
        self.keep(&(digest(&source) + ".so"), |path| {
            let (mut command, _file) = self.compile(&source)?;
            tools::output(command.args(["-shared", "-nostdlib", "-l:libm.so.6", "-o"]).arg(path)).map(drop)
        })
    }
}

/// C++ has no function constants, so they get their values here.
fn as_cpp(text: &str, specialization: &[(u32, u32)]) -> String {
    let line = |line: &str| {
        let (declaration, id) = line.strip_suffix(")]];")?.split_once(" [[function_constant(")?;
        let value = specialization.iter().find(|given| given.0.to_string() == id).map(|given| given.1);
        Some(format!("{declaration} = {}, specialization_{id}_is_defined = {};", value.unwrap_or(0), value.is_some()))
    };
    text.lines().map(|it| line(it).unwrap_or_else(|| it.into()) + "\n").collect()
}

/// Checks all the texts as one file, each in a namespace and under its own number.
pub(crate) fn validate(texts: &[(Stage, &[u8])]) -> Result<Vec<Result<()>>> {
    let mut source = String::new();
    for (index, (_, text)) in texts.iter().enumerate() {
        let text = as_cpp(str::from_utf8(text).context("the text is not UTF-8")?, &[]);
        source += &format!("namespace shader{index} {{\n#line 1 \"{index}\"\n{text}}}\n");
    }
    let (mut command, _file) = Clang::open()?.compile(&source)?;
    // An error in a template is in the header, and a note then says which text asked for it.
    tools::verdicts(command.arg("-fsyntax-only"), texts.len(), |line| {
        line.split_once(':')?.0.parse().ok().filter(|_| line.contains("error: ") || line.contains("requested here"))
    })
}
