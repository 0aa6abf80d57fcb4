//! From the command line of `fxc.exe` to one that clap reads.
//!
//! A switch starts with `/` or `-`, is in any letter case, and has its value attached or after it. On Unix a path also
//! starts with `/`, and `/tmp/a.hlsl` would be `/T` with a value. So what the file system knows is a path.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Arg, CommandFactory, FromArgMatches};

use super::switches::{IGNORED, REFUSED, Switches};
use crate::{failure, include, input};

/// Response files may name one another, or themselves.
const MAX_RESPONSE_FILES: usize = 64;

impl Switches {
    pub(crate) fn parse(words: impl IntoIterator<Item = OsString>) -> Result<Self> {
        let command = Self::command();
        let mut responses = Vec::new();
        let mut flags = Vec::new();
        let mut inputs = Vec::new();
        let mut words = expand(words, &mut responses)?.into_iter();
        while let Some(word) = words.next() {
            let Some(text) = word.to_str().and_then(|word| switch_text(word, &command)) else {
                inputs.push(unix_path(&word));
                continue;
            };
            if let Some((switch, attached)) = find(&command, text)? {
                flags.push(clap_flag(switch, attached, &mut words)?);
            }
        }
        if let [first, second, ..] = &inputs[..] {
            bail!("it takes one input, but both {} and {} are given", first.display(), second.display());
        }
        let switches = command.try_get_matches_from(flags).and_then(|matches| Self::from_arg_matches(&matches));
        let switches = switches.map_err(|error| anyhow!(failure::gist(&error).replace("'--", "'/")))?;
        // Like an include, it may be named in another letter case.
        let input = inputs.pop().map(|path| if path.exists() { path } else { include::find(&path).unwrap_or(path) });
        Ok(Self { input, responses, ..switches })
    }
}

/// `--name` or `--name=value`. A value that is not attached is the next word.
fn clap_flag(switch: &Arg, attached: &str, words: &mut impl Iterator<Item = OsString>) -> Result<OsString> {
    let mut flag = OsString::from(format!("--{}", long(switch)));
    if takes_value(switch) {
        let value = if attached.is_empty() { words.next() } else { Some(attached.into()) };
        let value = value.with_context(|| format!("/{} needs a value", long(switch)))?;
        let is_path = switch.get_value_names().is_some_and(|names| names[0] == "file" || names[0] == "folder");
        flag.push("=");
        flag.push(if is_path { unix_path(&value).into() } else { value });
    }
    Ok(flag)
}

/// Replaces each `@file` by its words.
fn expand(words: impl IntoIterator<Item = OsString>, responses: &mut Vec<PathBuf>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    for word in words {
        let Some(path) = word.to_str().and_then(|word| word.strip_prefix('@')) else {
            expanded.push(word);
            continue;
        };
        let path = unix_path(path.as_ref());
        ensure!(responses.len() < MAX_RESPONSE_FILES, "{}: there are too many response files", path.display());
        let words = split(&input::read_text(&path)?);
        responses.push(path);
        expanded.extend(expand(words, responses)?);
    }
    Ok(expanded)
}

/// As Windows splits a command line: quotes group, and a backslash is itself unless a quote follows.
fn split(text: &str) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word = None::<String>;
    let mut is_quoted = false;
    for character in text.chars().chain(['\n']) {
        match character {
            '"' => {
                let word = word.get_or_insert_default();
                let backslashes = word.len() - word.trim_end_matches('\\').len();
                word.truncate(word.len() - backslashes.div_ceil(2));
                if backslashes % 2 == 1 { word.push('"') } else { is_quoted = !is_quoted }
            }
            '\r' | '\n' | ' ' | '\t' if !is_quoted || matches!(character, '\r' | '\n') => {
                words.extend(word.take().map(OsString::from));
                is_quoted = false;
            }
            _ => word.get_or_insert_default().push(character),
        }
    }
    words
}

/// Scripts for Windows separate folders with backslashes.
fn unix_path(path: &OsStr) -> PathBuf {
    path.to_str().map_or(path.into(), |path| path.replace('\\', "/").into())
}

/// The word without its `/` or `-`, unless it is a path.
fn switch_text<'a>(word: &'a str, command: &clap::Command) -> Option<&'a str> {
    let Some(text) = word.strip_prefix('/') else {
        return word.strip_prefix("--").or(word.strip_prefix('-')).filter(|text| !text.is_empty());
    };
    let is_path = match text.split_once('/') {
        // `/I/usr/include` is a switch, even where there is a folder `/i`.
        Some((first, _)) if switches(command).any(|switch| long(switch).eq_ignore_ascii_case(first)) => {
            Path::new(word).is_file()
        }
        Some((first, _)) => Path::new("/").join(first).is_dir(),
        None => Path::new(word).is_file(),
    };
    (!is_path).then_some(text)
}

fn switches(command: &clap::Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|argument| argument.get_long().is_some())
}

fn long(switch: &Arg) -> &str {
    switch.get_long().unwrap_or_default()
}

fn takes_value(switch: &Arg) -> bool {
    switch.get_action().takes_values()
}

/// The switch and what is attached to it; nothing for one that is ignored. A whole name wins over a name with a value,
/// and a longer name over a shorter one: `/dumpbin` and `/depfile` define no macro.
fn find<'c, 't>(command: &'c clap::Command, text: &'t str) -> Result<Option<(&'c Arg, &'t str)>> {
    let text = if matches!(text, "?" | "h") { "help" } else { text };
    let rest = |name: &str, has_value: bool| {
        let (start, rest) = text.split_at_checked(name.len())?;
        (start.eq_ignore_ascii_case(name) && (has_value || rest.is_empty())).then_some(rest)
    };
    if IGNORED.iter().any(|name| rest(name, false).is_some()) {
        return Ok(None);
    }
    if let Some((name, _)) = REFUSED.iter().find(|(name, has_value)| rest(name, *has_value).is_some()) {
        bail!("/{name} is not supported");
    }
    let fits = switches(command).filter_map(|switch| Some((switch, rest(long(switch), takes_value(switch))?)));
    let (switch, attached) = fits
        .min_by_key(|(_, attached)| attached.len())
        .with_context(|| format!("there is no switch /{text}, and no such file; /? lists the switches"))?;
    Ok(Some((switch, attached.strip_prefix([':', '=']).unwrap_or(attached))))
}

/// How each switch is written, and what it does.
pub(crate) fn switch_help() -> Vec<(String, String)> {
    let row = |switch: &Arg| {
        let value = switch.get_value_names().filter(|_| takes_value(switch));
        let form = format!("/{}{}", long(switch), value.map(|names| format!(" <{}>", names[0])).unwrap_or_default());
        (form, switch.get_help().unwrap_or_default().to_string())
    };
    let others = [
        ("@<file>", "Read more switches".into()),
        ("Ignored:", format!("/{}", IGNORED.join(" /"))),
        ("Refused:", format!("/{}", REFUSED.map(|(name, _)| name).join(" /"))),
    ];
    switches(&Switches::command()).map(row).chain(others.map(|(form, help)| (form.into(), help))).collect()
}
