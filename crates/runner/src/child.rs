//! A driver can crash or hang on any shader, so the work is done by a child process, which prints a line of JSON for
//! each result as it goes.

use std::env;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

/// Tells a child which part of the work is its own.
const VARIABLE: &str = "DXSHADE_RUNNER_PART";

/// None in the parent.
pub(crate) fn own_part() -> Option<String> {
    env::var(VARIABLE).ok()
}

/// This program with the same arguments, to do one part of the work.
pub(crate) fn command(part: &str) -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.args(env::args_os().skip(1)).env(VARIABLE, part);
    Ok(command)
}

/// Up to `count` results and, if there are fewer, what became of the child. It may be silent for `patience`.
pub(crate) fn supervise<T: DeserializeOwned + Send + 'static>(
    command: &mut Command,
    count: usize,
    patience: Duration,
) -> Result<(Vec<T>, Option<String>)> {
    if count == 0 {
        return Ok((Vec::new(), None));
    }
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().context("cannot start a child")?;
    let lines = BufReader::new(child.stdout.take().context("no pipe")?).lines().map_while(Result::ok);
    let (sender, receiver) = mpsc::channel();
    // A driver may print too, so lines that are no result are passed over.
    std::thread::spawn(move || {
        lines.filter_map(|line| serde_json::from_str(&line).ok()).try_for_each(|line| sender.send(line))
    });

    let (mut results, mut fate) = (Vec::new(), None);
    while results.len() < count && fate.is_none() {
        match receiver.recv_timeout(patience) {
            Ok(result) => results.push(result),
            Err(RecvTimeoutError::Timeout) => fate = Some("the process hung".into()),
            Err(_) => fate = Some(format!("the process ended early ({})", child.wait()?)),
        }
    }
    child.kill()?;
    child.wait()?;
    Ok((results, fate))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn results_of(script: &str, patience: Duration) -> (Vec<u32>, Option<String>) {
        supervise(Command::new("sh").args(["-c", script]), 2, patience).unwrap()
    }

    #[test]
    fn a_crash_keeps_the_results_before_it() {
        let fate = "the process ended early (exit status: 3)";
        assert_eq!(results_of("echo noise; echo 7; exit 3", Duration::from_secs(60)), (vec![7], Some(fate.into())));
    }

    #[test]
    fn a_silent_child_is_ended() {
        assert_eq!(results_of("exec sleep 60", Duration::from_millis(50)), (vec![], Some("the process hung".into())));
    }
}
