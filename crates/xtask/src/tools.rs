//! Installing what the tests run on: Mesa's software drivers, and the validators of each target.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// These go under `target/tools`, where the runner looks first. They are newer than Debian's, and have every feature
/// that the tests ask for.
const CONDA_PACKAGES: &[&str] = &["mesa-lavapipe", "libvulkan-loader", "spirv-tools", "cmake", "ninja"];
const DEBIAN_PACKAGES: &[&str] = &["mesa-vulkan-drivers", "libvulkan1", "spirv-tools", "cmake", "ninja-build"];

/// For GLSL and MSL. These are always the system's.
const TEXT_PACKAGES: &[&str] = &["libegl1", "libgl1-mesa-dri", "glslang-tools", "clang"];

pub(crate) fn install() -> Result<()> {
    install_vulkan()?;
    let has_egl = Command::new("/sbin/ldconfig")
        .arg("-p")
        .output()
        .is_ok_and(|it| String::from_utf8_lossy(&it.stdout).contains("libEGL_mesa"));
    if has_egl && ["glslangValidator", "clang++"].into_iter().all(exists) {
        Ok(())
    } else {
        install_from_debian(TEXT_PACKAGES)
    }
}

fn install_vulkan() -> Result<()> {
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
    if has_lavapipe && ["spirv-val", "cmake", "ninja"].into_iter().all(exists) {
        return Ok(());
    }
    install_from_debian(DEBIAN_PACKAGES)
}

pub(crate) fn install_from_debian(packages: &[&str]) -> Result<()> {
    ensure!(exists("apt-get"), "install what Debian calls {}", packages.join(", "));
    let apt = || {
        let mut command = Command::new(if exists("sudo") { "sudo" } else { "env" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
        command
    };
    run(apt().arg("update"))?;
    run(apt().args(["install", "--yes", "--no-install-recommends"]).args(packages))
}

pub(crate) fn exists(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok()
}

pub(crate) fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
