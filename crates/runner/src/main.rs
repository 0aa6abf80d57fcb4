//! Executes shader tests on a real driver. `docs/testing.md` is its manual.
//!
//! A file goes down this list:
//!
//! - [`script`] parses it, and [`suite`] finds the bytecode that FXC made of it.
//! - [`plan`] picks what a [`route`] runs, and [`run`] gives that to a child process.
//! - [`session`] plays it there. [`state`] chooses the options, [`compiler`] calls dxshade, and [`program`] binds.
//! - An [`executor`] draws, by the [`target`]: [`vulkan`], [`opengl`] or [`metal`].
//! - [`report`] holds the outcomes against the [`known`] failures.
//!
//! [`diff`], [`pipelines`], [`generate`], [`validate`] and [`record`] are the other commands. The first two run
//! compiled shaders that come with no test, in a [`rig`].

mod child;
mod compiler;
mod diff;
mod executor;
mod generate;
mod known;
mod metal;
mod opengl;
mod pipelines;
mod plan;
mod program;
mod record;
mod report;
mod rig;
mod route;
mod run;
mod script;
mod session;
mod state;
mod suite;
mod target;
mod tools;
mod validate;
mod vulkan;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Runs .shader_test suites through dxshade on a real driver.
///
/// Exits with 0 if exactly the known failures fail, 1 if not, and 2 if it could not run.
#[derive(Parser)]
#[command(name = "dxshade-runner", args_conflicts_with_subcommands = true)]
struct Invocation {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: Option<run::Arguments>,
    #[command(flatten)]
    compiler: compiler::CompilerArguments,
    #[command(flatten)]
    report: report::ReportArguments,
}

#[derive(Subcommand)]
enum Command {
    /// Run two compiled shaders on the same seeded data, and compare what they write
    ///
    /// Exits with 0 if they agree, 1 if they differ, and 3 if the outputs were too uniform to tell.
    Diff(diff::Arguments),
    /// Time the driver on our SPIR-V and a peer's: making pipelines, and running compute shaders
    Pipelines(pipelines::Arguments),
    /// Translate all the bytecode of a suite or a corpus, and check it with the target's validator
    Validate(validate::Arguments),
    /// Store FXC's bytecode for a suite's HLSL, or check that it is up to date
    Record(record::Arguments),
    /// Write a suite of random HLSL programs, with the values that they must compute
    Generate(generate::Arguments),
    /// List the routes
    Routes,
}

fn dispatch(arguments: &Invocation) -> Result<ExitCode> {
    match (&arguments.command, &arguments.run) {
        (Some(Command::Diff(diff)), _) => diff::diff(diff),
        (Some(Command::Pipelines(pipelines)), _) => pipelines::pipelines(pipelines),
        (Some(Command::Validate(validate)), _) => validate::validate(validate),
        (Some(Command::Record(record)), _) => record::record(record),
        (Some(Command::Generate(generate)), _) => generate::generate(generate),
        (Some(Command::Routes), _) => {
            route::ROUTES.iter().for_each(|route| println!("{}", route.name));
            Ok(ExitCode::SUCCESS)
        }
        (None, Some(run)) => run::run(run, &arguments.compiler, &arguments.report),
        (None, None) => anyhow::bail!("name a suite and a route; see --help"),
    }
}

fn main() -> ExitCode {
    let invocation = Invocation::parse();
    // On one thread, lavapipe settles races and the order of appends the same way for both shaders.
    let compares = matches!(invocation.command, Some(Command::Diff(_) | Command::Pipelines(_)));
    let threads = compares.then(|| ("LP_NUM_THREADS", "1".into()));
    for (name, value) in tools::driver_variable().into_iter().chain(threads) {
        #[allow(unsafe_code, reason = "the loader and the driver can be told these in no other way")]
        // SAFETY: there is no other thread yet.
        unsafe {
            std::env::set_var(name, value);
        }
    }
    dispatch(&invocation).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
