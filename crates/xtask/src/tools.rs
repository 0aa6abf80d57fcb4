//! Installing what the tests run on: Mesa's software Vulkan driver, lavapipe, and SPIRV-Tools.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// These go under `target/tools`, where the runner looks first. They are newer than Debian's, and have every feature
/// that the tests ask for.
const CONDA_PACKAGES: &[&str] = &["mesa-lavapipe", "libvulkan-loader", "spirv-tools"];
const DEBIAN_PACKAGES: &[&str] = &["mesa-vulkan-drivers", "libvulkan1", "spirv-tools"];

pub(crate) fn install() -> Result<()> {
    let folder = crate::test::build_folder()?.with_file_name("tools");
    if folder.join("bin/spirv-val").exists() {
        return Ok(());
    }
    if exists("micromamba") {
        let options = ["create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix"];
        return run(Command::new("micromamba").args(options).arg(folder).args(CONDA_PACKAGES));
    }
    let drivers = Path::new("/usr/share/vulkan/icd.d").read_dir().into_iter().flatten().flatten();
    let has_lavapipe = drivers.into_iter().any(|driver| driver.file_name().to_string_lossy().starts_with("lvp_"));
    if has_lavapipe && exists("spirv-val") {
        return Ok(());
    }
    ensure!(exists("apt-get"), "install lavapipe and SPIRV-Tools, or micromamba so that they can be fetched");
    let apt = || {
        let mut command = Command::new(if exists("sudo") { "sudo" } else { "env" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
        command
    };
    run(apt().arg("update"))?;
    run(apt().args(["install", "--yes", "--no-install-recommends"]).args(DEBIAN_PACKAGES))
}

fn exists(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok()
}

pub(crate) fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
