//! Lays out the command and the C libraries as a prefix.
//!
//! rustc cannot give symbols a version, which programs built against vkd3d ask for. So Cargo builds one archive, and the
//! C compiler links each library from it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::tools::run;

const CAPI: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../capi");
const SYMBOL_VERSION: &str = "VKD3D_1_0";

/// Loading the C runtime, and relocating the command's tables, each take longer than a small shader does.
const STATIC: [&str; 2] = ["-Ctarget-feature=+crt-static", "-Crelocation-model=static"];

/// From the `capi` crate, into a folder of the prefix.
const FILES: [(&str, &str); 7] = [
    ("include/vkd3d_shader.h", "include/vkd3d"),
    ("include/vkd3d_types.h", "include/vkd3d"),
    ("package/libvkd3d-shader.pc", "lib/pkgconfig"),
    ("package/vkd3d-shader-config.cmake", "lib/cmake/vkd3d-shader"),
    ("package/vkd3d-shader-config-version.cmake", "lib/cmake/vkd3d-shader"),
    ("../../LICENSE-APACHE", "share/doc/dxshade"),
    ("../../LICENSE-MIT", "share/doc/dxshade"),
];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Cargo's profile. With `dev` the prefix is `target/debug/dist`, and with any other `target/dist`
    #[arg(long, default_value = "release")]
    pub(crate) profile: String,
    /// Leave out the command
    #[arg(long)]
    pub(crate) libraries_only: bool,
    /// Link the command with the shared C runtime and for any address, which is slower to start
    #[arg(long)]
    pub(crate) dynamic_command: bool,
}

/// Gives the prefix.
pub(crate) fn dist(Arguments { profile, libraries_only, dynamic_command }: &Arguments) -> Result<PathBuf> {
    ensure!(cfg!(target_os = "linux"), "the C libraries are linked only on Linux");
    let is_debug = profile == "dev";
    let built = crate::test::build_folder()?.with_file_name(if is_debug { "debug" } else { profile });
    let prefix = if is_debug { built.join("dist") } else { built.with_file_name("dist") };

    // Apart, so that the libraries get none of the command's features. The tests have built the workspace already.
    let cargo = |subcommand: &str, arguments: &[&str]| {
        run(Command::new(env!("CARGO"))
            .current_dir(CAPI)
            .args([subcommand, "--quiet", "--profile", profile])
            .args(arguments))
    };
    if is_debug && !libraries_only {
        cargo("build", &["--workspace"])?;
    } else {
        cargo("build", &["--package=dxshade-capi"])?;
        if !libraries_only {
            let linking: &[&str] = if *dynamic_command { &[] } else { &STATIC };
            cargo("rustc", &[&["--package=dxshade-cli", "--", "-Cstrip=symbols"], linking].concat())?;
        }
    }
    if prefix.exists() {
        fs::remove_dir_all(&prefix)?;
    }
    for (file, folder) in FILES {
        install(&Path::new(CAPI).join(file), &prefix.join(folder))?;
    }
    let linker = Linker {
        archive: built.join("libdxshade_capi.a"),
        scratch: built.clone(),
        strip: ["release", "small"].contains(&profile.as_str()),
    };
    linker.shared("libvkd3d-shader", &prefix.join("lib"))?;
    linker.shared("libvkd3d-utils", &prefix.join("lib/dxshade"))?;
    linker.archive("libvkd3d-shader", &prefix.join("lib"))?;
    if !libraries_only {
        let command = install(&built.join("dxshade"), &prefix.join("bin"))?;
        run(Command::new(command).arg("install-extras").arg(&prefix))?;
    }
    Ok(prefix)
}

fn install(file: &Path, folder: &Path) -> Result<PathBuf> {
    let copy = folder.join(file.file_name().context("a file has no name")?);
    fs::create_dir_all(folder)?;
    fs::copy(file, &copy).with_context(|| format!("cannot copy {}", file.display()))?;
    Ok(copy)
}

pub(crate) fn c_compiler() -> Command {
    Command::new(env::var_os("CC").unwrap_or("cc".into()))
}

struct Linker {
    archive: PathBuf,
    scratch: PathBuf,
    strip: bool,
}

impl Linker {
    /// The file that lists a library's symbols, and a command that links them with all that they need.
    fn start(&self, name: &str) -> Result<(PathBuf, Command)> {
        let exports = Path::new(CAPI).join(format!("package/{name}.exports"));
        let mut command = c_compiler();
        command.args(fs::read_to_string(&exports)?.lines().map(|symbol| format!("-Wl,--require-defined={symbol}")));
        command.arg("-Wl,--gc-sections").arg(&self.archive);
        Ok((exports, command))
    }

    fn shared(&self, name: &str, folder: &Path) -> Result<()> {
        let (exports, mut command) = self.start(name)?;
        let soname = format!("{name}.so.1");
        let script = self.scratch.join(format!("{name}.map"));
        let symbols = fs::read_to_string(exports)?;
        fs::write(&script, format!("{SYMBOL_VERSION} {{ global: {} local: *; }};", symbols.replace('\n', ";")))?;
        fs::create_dir_all(folder)?;
        // With its own unwinder, the library needs nothing but the C runtime.
        command.args([
            "-shared",
            "-static-libgcc",
            "-Wl,-z,defs,-z,relro,-z,now,-z,pack-relative-relocs,--as-needed",
            "-lpthread",
            "-ldl",
            "-lm",
        ]);
        command.args(["-Xlinker", "--version-script", "-Xlinker"]).arg(script).arg(format!("-Wl,-soname,{soname}"));
        run(command.args(self.strip.then_some("-s")).arg("-o").arg(folder.join(&soname)))?;
        #[cfg(unix)]
        std::os::unix::fs::symlink(soname, folder.join(format!("{name}.so")))?;
        Ok(())
    }

    /// One object in which only the exports are global, so that it cannot clash with another library written in Rust.
    fn archive(&self, name: &str, folder: &Path) -> Result<()> {
        let (exports, mut command) = self.start(name)?;
        let object = self.scratch.join(format!("{name}.o"));
        run(command.args(["-r", "-nostdlib", "-Wl,--force-group-allocation,--strip-debug", "-o"]).arg(&object))?;
        let without_bitcode = ["--remove-section=.llvmbc", "--remove-section=.llvmcmd"];
        run(Command::new("objcopy").args(without_bitcode).arg("--keep-global-symbols").arg(exports).arg(&object))?;
        run(Command::new("ar").arg("crsD").arg(folder.join(format!("{name}.a"))).arg(object))
    }
}
