//! The `dxshade` command: flags, files and messages around the public API, and nothing of compilers.

mod batch;
mod commands;
mod effect;
mod failure;
mod hlsl;
mod include;
mod input;
mod options;
mod output;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::{assemble, compile, container, disassemble, preprocess, reflect, root_signature, validate};

/// A Direct3D shader compiler.
///
/// Any file may be `-`, for standard input or output. The exit status is 0, 1 if an input was refused, or 2 for wrong
/// usage.
#[derive(Parser)]
#[command(name = "dxshade", version)]
enum Command {
    /// Translate bytecode, by default to SPIR-V for Vulkan 1.1, or with -T compile HLSL
    Compile(Box<compile::Arguments>),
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
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Compile(arguments) => compile::run(*arguments),
        Command::Preprocess(arguments) => preprocess::run(arguments),
        Command::Reflect(arguments) => reflect::run(arguments),
        Command::Disassemble(arguments) => disassemble::run(arguments),
        Command::Assemble(arguments) => assemble::run(arguments),
        Command::Validate(arguments) => validate::run(arguments),
        Command::Container(action) => container::run(action),
        Command::RootSignature(action) => root_signature::run(action),
    };
    result.map_or_else(|error| failure::exit(&error), |()| ExitCode::SUCCESS)
}
