//! `dxshade fxc`, and the program under the name `fxc`: the switches, outputs and messages of `fxc.exe`, so that a
//! script or project written for it needs no change.

mod job;
mod parts;
mod switches;
mod syntax;
mod text;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use dxshade::Compiler;

use self::job::Outcome;
pub(crate) use self::switches::Switches;
pub(crate) use self::syntax::switch_help;
use crate::failure::{note, report};
use crate::output::print;
use crate::paths;

const FAILED: &str = "compilation failed; no code produced";

/// Any failure has the status 1, as FXC's has.
pub(crate) fn main(words: Vec<OsString>) -> ExitCode {
    run(words).unwrap_or_else(|error| {
        report(&error);
        ExitCode::FAILURE
    })
}

fn run(words: Vec<OsString>) -> Result<ExitCode> {
    let switches = Switches::parse(words)?;
    if switches.help {
        print(help())?;
        return Ok(ExitCode::SUCCESS);
    }
    ensure!(switches.input.is_some(), "no input file is given; /? lists the switches");

    // What is printed must not mix with an output.
    let is_quiet = switches.paths().is_none_or(|(_, outputs)| outputs.iter().any(|path| paths::is_stdout(path)));
    if !is_quiet && !switches.nologo {
        print(concat!("dxshade ", env!("CARGO_PKG_VERSION"), ", in place of FXC\n\n"))?;
    }
    let Outcome::Done { saved } = job::run(&switches, &mut Compiler::new())? else {
        note(format_args!("\n{FAILED}"));
        return Ok(ExitCode::FAILURE);
    };
    if !is_quiet {
        print(saved)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// For a batch: prints only warnings and errors.
pub(crate) fn run_quietly(switches: &Switches, compiler: &mut Compiler) -> Result<()> {
    match job::run(switches, compiler)? {
        Outcome::Done { .. } => Ok(()),
        Outcome::Failed => bail!(FAILED),
    }
}

fn help() -> String {
    let rows: String = switch_help().iter().map(|(form, help)| format!("  {form:36} {help}\n")).collect();
    format!("Usage: fxc <switches> <file>\n\nSwitches start with / or -, in any letter case.\n\n{rows}")
}
