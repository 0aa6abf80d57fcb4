//! Bytecode to SPIR-V and text through the public API: what is refused and how, the limits, and the form of the output.

mod errors;
mod files;
mod limits;
mod mutation;
mod options;
mod output;
mod spirv_text;
mod text;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use dxshade::options::Environment;
use dxshade::{Options, Output};

/// Each environment with its name in SPIRV-Tools.
const ENVIRONMENTS: [(Environment, &str); 5] = [
    (Environment::Vulkan1_0, "vulkan1.0"),
    (Environment::Vulkan1_1, "vulkan1.1"),
    (Environment::Vulkan1_2, "vulkan1.2"),
    (Environment::Vulkan1_3, "vulkan1.3"),
    (Environment::OpenGl4_5, "opengl4.5"),
];

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The one that `cargo xtask tools` installs, else the system's.
static VALIDATOR: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let candidates = [in_repository("target/tools/bin/spirv-val"), "spirv-val".into()];
    let found = candidates.into_iter().find(|path| Command::new(path).arg("--version").output().is_ok());
    if found.is_none() {
        eprintln!("skipped: validation, for there is no spirv-val; `cargo xtask tools` installs it");
    }
    found
});

/// Gives what `spirv-val` has against a module.
fn validate(module: &[u8], environment: Environment) -> Result<(), String> {
    let Some(validator) = &*VALIDATOR else { return Ok(()) };
    let (_, name) = ENVIRONMENTS.into_iter().find(|known| known.0 == environment).unwrap();
    let mut command = Command::new(validator);
    command.args(["--target-env", name, "-"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(module).unwrap();
    let output = child.wait_with_output().unwrap();
    if output.status.success() { Ok(()) } else { Err(format!("{name}: {}", String::from_utf8_lossy(&output.stderr))) }
}

/// A semicolon ends a line too.
fn assemble(text: &str) -> Vec<u8> {
    dxshade::assemble(&text.replace(';', "\n")).unwrap_or_else(|error| panic!("{error}\n{text:.1000}"))
}

/// Assembles, compiles and validates.
#[track_caller]
fn translate(text: &str, options: &Options) -> Output {
    let output = dxshade::compile(&assemble(text), options).unwrap();
    validate(&output.code, options.spirv.environment).unwrap();
    output
}

/// The default of an option, changed.
fn with<T: Default>(change: impl FnOnce(&mut T)) -> T {
    let mut option = T::default();
    change(&mut option);
    option
}
