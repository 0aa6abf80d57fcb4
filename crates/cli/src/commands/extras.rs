//! `dxshade install-extras` and `dxshade completions`: what stands beside the program in a prefix. `cargo install`
//! copies only a binary, so the binary carries the rest.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::roff::{Roff, bold, roman};

use crate::output::{self, Content};
use crate::{Command, OTHER_NAMES};

const COMPLETIONS: [(Shell, &str); 3] = [
    (Shell::Bash, "share/bash-completion/completions/dxshade"),
    (Shell::Fish, "share/fish/vendor_completions.d/dxshade.fish"),
    (Shell::Zsh, "share/zsh/site-functions/_dxshade"),
];

const CMAKE_PACKAGE: (&str, &str) =
    ("lib/cmake/dxshade/dxshade-config.cmake", include_str!("../../cmake/dxshade-config.cmake"));

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Such as ~/.cargo or /usr/local
    prefix: PathBuf,
}

pub(crate) fn print_completions(shell: Shell) -> Result<()> {
    output::print(completions(shell))
}

fn completions(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "dxshade", &mut script);
    script
}

pub(crate) fn run(Arguments { prefix }: Arguments) -> Result<()> {
    let mut files: Vec<(PathBuf, Vec<u8>)> = vec![(CMAKE_PACKAGE.0.into(), CMAKE_PACKAGE.1.into())];
    files.extend(COMPLETIONS.map(|(shell, path)| (path.into(), completions(shell))));
    let mut command = Command::command().disable_help_subcommand(true);
    command.build();
    add_manual(&command, &mut files)?;

    for (path, contents) in files {
        let path = prefix.join(path);
        path.parent().map_or(Ok(()), output::create_folder)?;
        output::write(&path, &contents, Content::Text)?;
    }
    output::create_folder(&prefix.join("bin"))?;
    add_names(&prefix.join("bin"))
}

/// A page for the command, and one for each subcommand.
fn add_manual(command: &clap::Command, files: &mut Vec<(PathBuf, Vec<u8>)>) -> Result<()> {
    let manual = clap_mangen::Man::new(command.clone());
    let mut page = Vec::new();
    manual.render(&mut page)?;
    if command.get_name() == "fxc" {
        let mut section = Roff::new();
        section.control("SH", ["SWITCHES"]);
        for (form, help) in crate::fxc::switch_help() {
            section.control("TP", []).text([bold(form)]).text([roman(help)]);
        }
        section.to_writer(&mut page)?;
    }
    files.push((Path::new("share/man/man1").join(manual.get_filename()), page));
    command.get_subcommands().try_for_each(|command| add_manual(command, files))
}

/// The links are relative, so the prefix can move. A program of another's that has one of the names is left alone.
fn add_names(folder: &Path) -> Result<()> {
    let file = |name: &str| format!("{name}{}", env::consts::EXE_SUFFIX);
    let program = folder.join(file("dxshade"));
    if !program.exists() {
        fs::copy(env::current_exe()?, &program).with_context(|| format!("cannot write {}", program.display()))?;
    }
    let mut taken = Vec::new();
    for path in OTHER_NAMES.map(|name| folder.join(file(name))) {
        if path.symlink_metadata().is_err() {
            #[cfg(unix)]
            let linked = std::os::unix::fs::symlink("dxshade", &path);
            #[cfg(not(unix))]
            let linked = fs::hard_link(&program, &path);
            linked.with_context(|| format!("cannot write {}", path.display()))?;
        } else if !same_file::is_same_file(&path, &program).unwrap_or(false) {
            taken.push(path.display().to_string());
        }
    }
    ensure!(taken.is_empty(), "all else is installed, but another program stays at {}", taken.join(" and "));
    Ok(())
}
