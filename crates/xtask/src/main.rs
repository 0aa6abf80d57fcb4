//! Test and benchmark tasks for dxshade.

mod bench;
mod test;
mod tools;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the unit tests, and the shader tests on a Vulkan driver
    Test,
    /// Install the Vulkan driver and SPIRV-Tools, as `test` does
    Tools,
    /// Time dxshade, beside any libvkd3d-shader
    Bench(bench::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test => test::test(),
        Task::Tools => tools::install(),
        Task::Bench(arguments) => bench::run(&arguments),
    }
}
