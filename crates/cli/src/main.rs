//! The `dxshade` command: flags, files and messages around the public API, and nothing of compilers.

mod commands;
mod depfile;
mod effect;
mod failure;
mod files;
mod fxc;
mod hlsl;
mod include;
mod input;
mod options;
mod output;
mod parallel;
mod paths;
mod products;
mod terminal;
mod vkd3d;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

use crate::commands::{
    assemble, batch, compile, container, disassemble, extras, preprocess, reflect, root_signature, validate,
};

/// Under one of these names the program is that subcommand.
const OTHER_NAMES: [&str; 3] = ["fxc", "vkd3d-compiler", "vkd3d-dxbc"];

/// A Direct3D shader compiler.
///
/// Any file may be `-`, for standard input or output. The exit status is 0, 1 if an input was refused, or 2 for wrong
/// usage.
#[derive(Parser)]
// A build starts the program once for each shader, so only the flags of the chosen subcommand are set up.
#[command(name = "dxshade", version, defer = true)]
enum Command {
    /// Translate bytecode, by default to SPIR-V for Vulkan 1.1, or with -T compile HLSL
    Compile(Box<compile::Arguments>),
    /// Run a list of compiles on all cores
    Batch(batch::Arguments),
    /// Carry out the directives of HLSL source, and expand its macros
    Preprocess(preprocess::Arguments),
    /// Show what a shader declares and uses
    Reflect(reflect::Arguments),
    /// Print the listing that FXC prints
    Disassemble(disassemble::Arguments),
    /// Turn a listing back into bytecode
    Assemble(assemble::Arguments),
    /// Check bytecode against the rules of its profile
    Validate(validate::Arguments),
    /// List or change the chunks of a DXBC container
    #[command(subcommand)]
    Container(container::Action),
    /// Print, compile, convert or check a Direct3D 12 root signature
    #[command(subcommand)]
    RootSignature(root_signature::Action),
    /// Take the command line of fxc.exe
    Fxc {
        /// `dxshade fxc /?` lists them
        switches: Vec<OsString>,
    },
    /// Take the command line of vkd3d-compiler
    Vkd3dCompiler(Box<vkd3d::compiler::Arguments>),
    /// Take the command line of vkd3d-dxbc
    Vkd3dDxbc(vkd3d::dxbc::Arguments),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Add the program's other names, its manual, completions and CMake package to a prefix
    InstallExtras(extras::Arguments),
}

fn main() -> ExitCode {
    let mut words = command_line();
    let other_name = words.get(1).and_then(|word| OTHER_NAMES.into_iter().find(|name| word == name));
    if other_name == Some("fxc") {
        // Its switches are nothing that clap could parse.
        return fxc::main(words.split_off(2));
    }
    // The programs that this one stands in for have only the status 1 for a failure.
    let usage_status = if other_name.is_some() { ExitCode::FAILURE } else { ExitCode::from(2) };

    let (command, matches) = match parse(words) {
        Ok(parsed) => parsed,
        Err(error) => {
            // `--help` and `--version` end here too, on standard output.
            let _ = error.print();
            return if error.use_stderr() { usage_status } else { ExitCode::SUCCESS };
        }
    };
    run(command, &matches).unwrap_or_else(|error| {
        failure::report(&error);
        if failure::is_usage(&error) { usage_status } else { ExitCode::FAILURE }
    })
}

/// Under another name, the program reads `fxc ...` as `dxshade fxc ...`.
fn command_line() -> Vec<OsString> {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let program = words.first().and_then(|path| Path::new(path).file_stem()).unwrap_or_default();
    if let Some(name) = OTHER_NAMES.into_iter().find(|name| program.eq_ignore_ascii_case(name)) {
        words.splice(..1, ["dxshade".into(), name.into()]);
    }
    words
}

fn parse(words: Vec<OsString>) -> clap::error::Result<(Command, ArgMatches)> {
    let matches = Command::command().try_get_matches_from(words)?;
    Ok((Command::from_arg_matches(&matches)?, matches))
}

fn run(command: Command, matches: &ArgMatches) -> Result<ExitCode> {
    let subcommand_matches = matches.subcommand().map_or(matches, |(_, matches)| matches);
    match command {
        Command::Compile(arguments) => compile::run(*arguments)?,
        Command::Batch(arguments) => batch::run(arguments)?,
        Command::Preprocess(arguments) => preprocess::run(arguments)?,
        Command::Reflect(arguments) => reflect::run(arguments)?,
        Command::Disassemble(arguments) => disassemble::run(arguments)?,
        Command::Assemble(arguments) => assemble::run(arguments)?,
        Command::Validate(arguments) => validate::run(arguments)?,
        Command::Container(action) => container::run(action)?,
        Command::RootSignature(action) => root_signature::run(action)?,
        Command::Fxc { switches } => return Ok(fxc::main(switches)),
        Command::Vkd3dCompiler(arguments) => vkd3d::compiler::run(*arguments)?,
        Command::Vkd3dDxbc(arguments) => vkd3d::dxbc::run(arguments, subcommand_matches)?,
        Command::Completions { shell } => extras::print_completions(shell)?,
        Command::InstallExtras(arguments) => extras::run(arguments)?,
    }
    Ok(ExitCode::SUCCESS)
}
