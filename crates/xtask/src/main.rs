//! Test and benchmark tasks for dxshade.

mod bench;
mod c_library;
mod dist;
mod test;
mod tools;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the unit tests, and the shader tests of each target
    Test(test::Arguments),
    /// Install the drivers and validators, as `test` does
    Tools,
    /// Build the command and the C libraries, and lay them out as a prefix
    Dist(dist::Arguments),
    /// Test the C libraries, as `test` does
    CLibrary(c_library::Arguments),
    /// Time our C library, beside those of other compilers
    Bench(bench::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test(arguments) => test::test(&arguments),
        Task::Tools => tools::install(),
        Task::Dist(arguments) => dist::dist(&arguments).map(|prefix| println!("{}", prefix.display())),
        Task::CLibrary(arguments) => c_library::test(&arguments),
        Task::Bench(arguments) => bench::run(&arguments),
    }
}
