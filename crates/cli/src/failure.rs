//! How the command fails: one line on standard error, and a status that says whose fault it was.

use std::fmt;
use std::io::{self, Write};

/// The command line or the options are wrong, whatever the input holds.
#[derive(Debug)]
struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

pub(crate) fn usage(cause: impl fmt::Display) -> anyhow::Error {
    Usage(format!("{cause:#}")).into()
}

pub(crate) fn is_usage(error: &anyhow::Error) -> bool {
    error.is::<Usage>()
}

/// Unlike `eprintln!`, this survives a standard error that is closed.
pub(crate) fn note(message: impl fmt::Display) {
    let _ = writeln!(io::stderr().lock(), "{message}");
}

/// What clap found wrong, in one line and without its advice on usage.
pub(crate) fn gist(error: &clap::Error) -> String {
    let text = error.to_string();
    let paragraph = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
    paragraph.map(str::trim).collect::<Vec<_>>().join(" ")
}

pub(crate) fn report(error: &anyhow::Error) {
    note(format_args!("error: {error:#}"));
}
