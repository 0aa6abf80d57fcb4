//! The programs that the runner leans on: the Vulkan loader and driver, SPIRV-Tools, glslang and clang.
//!
//! `cargo xtask test` installs them under `target/tools`. They are used from there when present, so that the runner
//! alone sees the same driver as the test command; otherwise they are the system's.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use dxshade::options::Environment;

/// The variables through which a user chooses the driver, the older name last.
const DRIVER_VARIABLES: [&str; 2] = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"];

pub(crate) fn installed(path: &str) -> Option<PathBuf> {
    let executable = env::current_exe().ok()?;
    Some(executable.parent()?.parent()?.join("tools").join(path)).filter(|path| path.exists())
}

/// The variable that points the loader at the installed driver, unless the user has chosen one.
pub(crate) fn driver_variable() -> Option<(&'static str, PathBuf)> {
    let is_chosen = DRIVER_VARIABLES.iter().any(|name| env::var_os(name).is_some());
    let folder = installed("share/vulkan/icd.d").filter(|_| !is_chosen)?;
    Some((DRIVER_VARIABLES[1], fs::read_dir(folder).ok()?.next()?.ok()?.path()))
}

pub(crate) fn validate(module: &[u8], environment: Environment) -> Result<()> {
    // An environment has the same name in JSON as in SPIRV-Tools.
    let name = serde_json::to_value(environment)?;
    pipe("spirv-val", &["--target-env", name.as_str().unwrap_or_default()], module).map(drop)
}

/// Such as `SPIRV-Tools v2023.1`, and more; empty if there are none.
pub(crate) fn version() -> String {
    pipe("spirv-val", &["--version"], &[]).unwrap_or_default()
}

pub(crate) fn disassemble(module: &[u8]) -> Result<String> {
    pipe("spirv-dis", &["--no-indent"], module)
}

pub(crate) fn command(tool: &str) -> Command {
    Command::new(installed(&format!("bin/{tool}")).unwrap_or(tool.into()))
}

/// A folder for what is worth keeping between runs: Cargo's `target/tmp`.
pub(crate) fn scratch() -> Result<PathBuf> {
    Ok(env::current_exe()?.ancestors().nth(2).context("no folder holds this program")?.join("tmp"))
}

/// What a command printed, on both streams, and how it ended.
fn finish(command: &mut Command) -> Result<(String, bool)> {
    let missing = format!("cannot run {}; `cargo xtask tools` installs it", command.get_program().display());
    let Output { status, stdout, stderr } = command.output().context(missing)?;
    Ok((String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned(), status.success()))
}

/// What a command that must succeed printed.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let (text, succeeded) = finish(command)?;
    ensure!(succeeded, "{}: {}", command.get_program().display(), text.lines().take(3).collect::<Vec<_>>().join(" "));
    Ok(text)
}

/// Runs a validator on `count` inputs. `blame` tells, for each line that it prints, which input that finds fault with.
pub(crate) fn verdicts(
    command: &mut Command,
    count: usize,
    mut blame: impl FnMut(&str) -> Option<usize>,
) -> Result<Vec<Result<()>>> {
    let (text, succeeded) = finish(command)?;
    let mut verdicts: Vec<Result<()>> = (0..count).map(|_| Ok(())).collect();
    let mut last_error = "";
    for line in text.lines() {
        last_error = if line.to_lowercase().contains("error: ") { line } else { last_error };
        if let Some(verdict @ Ok(())) = blame(line).and_then(|index| verdicts.get_mut(index)) {
            *verdict = Err(anyhow!("{}", last_error.trim()));
        }
    }
    ensure!(succeeded || verdicts.iter().any(Result::is_err), "{} failed: {text}", command.get_program().display());
    Ok(verdicts)
}

fn pipe(tool: &str, arguments: &[&str], input: &[u8]) -> Result<String> {
    let mut command = command(tool);
    command.args(arguments).arg("-").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().with_context(|| format!("cannot run {tool}; `cargo xtask tools` installs it"))?;
    // These tools read all their input before they write, so neither side can block the other.
    child.stdin.take().context("no pipe")?.write_all(input)?;
    let output = child.wait_with_output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{tool}: {}", complaint.split_whitespace().collect::<Vec<_>>().join(" "));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
