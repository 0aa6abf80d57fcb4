//! Tests the C libraries as their users meet them: from C, under Debian's programs, and through their package files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::dist::{self, c_compiler};
use crate::tools::{self, run};

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../capi/tests");
const DEBIAN_PACKAGES: &[&str] = &["libvkd3d-dev", "vkd3d-compiler", "libvulkan-dev", "pkgconf"];
const DEBIAN_HEADERS: [&str; 2] = ["/usr/include/vkd3d/vkd3d_shader.h", "/usr/include/vulkan/vulkan.h"];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A prefix that `dist` has written. Without it, one is built for debugging
    #[arg(long)]
    prefix: Option<PathBuf>,
    /// Look for leaks and wrong accesses with valgrind
    #[arg(long)]
    valgrind: bool,
}

pub(crate) fn test(Arguments { prefix, valgrind }: &Arguments) -> Result<()> {
    if !(DEBIAN_HEADERS.iter().all(|it| Path::new(it).exists())
        && ["vkd3d-compiler", "pkg-config"].into_iter().all(tools::exists))
    {
        tools::install_from_debian(DEBIAN_PACKAGES)?;
    }
    let prefix = match prefix {
        Some(prefix) => prefix.canonicalize()?,
        None => dist::dist(&dist::Arguments { profile: "dev".into(), libraries_only: false, dynamic_command: false })?,
    };
    let folder = crate::test::build_folder()?.join("c-library");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    let rig = Rig { tools: crate::test::build_folder()?.with_file_name("tools"), prefix, folder, valgrind: *valgrind };
    rig.compile_shaders()?;
    rig.under_debian()?;
    rig.with_our_header()?;
    println!("the C libraries pass");
    Ok(())
}

struct Rig {
    prefix: PathBuf,
    /// Where the programs are built and run.
    folder: PathBuf,
    tools: PathBuf,
    valgrind: bool,
}

impl Rig {
    fn compile_shaders(&self) -> Result<()> {
        let source = fs::read(Path::new(TESTS).join("shaders.hlsl"))?;
        for (entry, profile) in [("compute", "cs_5_0"), ("vertex", "vs_5_0"), ("pixel", "ps_5_0")] {
            let mut options = dxshade::Options::default();
            options.target = dxshade::Target::Bytecode;
            options.hlsl.entry = entry.into();
            options.hlsl.profile = profile.into();
            fs::write(self.folder.join(format!("{entry}.dxbc")), dxshade::compile(&source, &options)?.code)?;
        }
        Ok(())
    }

    /// Nothing here knows of dxshade, but for `LD_LIBRARY_PATH`.
    fn under_debian(&self) -> Result<()> {
        let flags = package_flags(Command::new("pkg-config").args(["libvkd3d-shader", "libvkd3d-utils", "libvkd3d"]))?;
        run(&mut self.checked(&self.build("drop_in", &flags)?, "lib"))?;

        let mut runtime = self.command(&self.build("direct3d12", &flags)?, "lib");
        let drivers = self.tools.join("share/vulkan/icd.d").read_dir().into_iter().flatten().flatten();
        run(runtime.env("VKD3D_DEBUG", "err").envs(drivers.map(|driver| ("VK_ICD_FILENAMES", driver.path()))))?;

        let compiler = || self.command(Path::new("/usr/bin/vkd3d-compiler"), "lib");
        let version = compiler().arg("--version").output()?.stdout;
        ensure!(String::from_utf8(version)?.contains("dxshade"), "vkd3d-compiler has loaded another library");
        run(compiler().args(["-o", "pixel.spv", "pixel.dxbc"]))?;
        run(self.tool("spirv-val")?.args(["--target-env", "vulkan1.0", "pixel.spv"]))
    }

    fn with_our_header(&self) -> Result<()> {
        let mut ours = Command::new("pkg-config");
        let flags =
            package_flags(ours.env("PKG_CONFIG_LIBDIR", self.prefix.join("lib/pkgconfig")).arg("libvkd3d-shader"))?;
        run(&mut self.checked(&self.build("interface", &flags)?, "lib"))?;
        run(&mut self.checked(&self.build("d3dcompile", &[])?, "lib/dxshade"))?;

        let configure = ["-G", "Ninja", "--log-level=ERROR", "-S", TESTS, "-B", "cmake"];
        run(self.tool("cmake")?.args(configure).env("CMAKE_PREFIX_PATH", &self.prefix))?;
        run(self.tool("cmake")?.args(["--build", "cmake"]))?;
        ["shared", "static"]
            .into_iter()
            .try_for_each(|kind| run(&mut Command::new(self.folder.join("cmake").join(kind))))
    }

    fn build(&self, name: &str, flags: &[String]) -> Result<PathBuf> {
        let source = format!("{TESTS}/{name}.c");
        let program = self.folder.join(name);
        run(c_compiler().args(["-Wall", "-Werror", &source, "-pthread", "-ldl", "-o"]).arg(&program).args(flags))?;
        Ok(program)
    }

    /// `libraries` is a folder of the prefix.
    fn command(&self, program: &Path, libraries: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("LD_LIBRARY_PATH", self.prefix.join(libraries));
        command
    }

    /// Likewise, under valgrind if that was asked for.
    fn checked(&self, program: &Path, libraries: &str) -> Command {
        if !self.valgrind {
            return self.command(program, libraries);
        }
        let mut command = self.command(Path::new("valgrind"), libraries);
        // Optimised Rust tests the payload of a `None` before its tag, which valgrind takes for a fault.
        command.args(["--quiet", "--leak-check=full", "--undef-value-errors=no", "--error-exitcode=1"]).arg(program);
        command
    }

    /// One that `tools` has installed, or else the system's.
    fn tool(&self, name: &str) -> Result<Command> {
        let path = env::var_os("PATH").context("there is no PATH")?;
        let mut command = Command::new(name);
        command.env("PATH", env::join_paths([self.tools.join("bin")].into_iter().chain(env::split_paths(&path)))?);
        command.current_dir(&self.folder);
        Ok(command)
    }
}

fn package_flags(pkg_config: &mut Command) -> Result<Vec<String>> {
    let output = pkg_config.args(["--cflags", "--libs"]).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.split_whitespace().map(String::from).collect())
}
