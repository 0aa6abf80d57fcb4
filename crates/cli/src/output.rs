//! Writing an output whole or not at all.
//!
//! A file is written beside its place and then renamed over it. That would replace a link, a pipe or a device by a
//! plain file, and reset a file's permissions, so each of those is kept in its own way.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use same_file::Handle;
use tempfile::TempPath;

use crate::failure::usage;
use crate::paths::{is_dash, protect_input};

/// Ends a chain of symbolic links that is a loop.
const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Text,
    Binary,
}

// The `-o` of a command that has one output. As documentation, this would be its help.
#[derive(clap::Args)]
pub(crate) struct Destination {
    /// Where to write
    #[arg(short = 'o', long = "output", value_name = "OUT", default_value = "-")]
    path: PathBuf,
}

impl Destination {
    /// The path as a folder, for a command that has many outputs after all.
    pub(crate) fn folder(&self) -> Result<&Path> {
        if is_dash(&self.path) {
            Err(usage("there are several outputs: name a folder with -o"))
        } else {
            Ok(&self.path)
        }
    }

    /// Fails if it would replace this input.
    pub(crate) fn protect(&self, input: &Path) -> Result<()> {
        protect_input(input, &self.path)
    }

    /// Writes what was made from `input`, which must survive.
    pub(crate) fn write_result(&self, input: &Path, bytes: &[u8], content: Content) -> Result<()> {
        self.protect(input)?;
        write(&self.path, bytes, content)
    }

    /// Writes a changed copy of the input, which it may replace.
    pub(crate) fn write_edit(&self, bytes: &[u8]) -> Result<()> {
        write(&self.path, bytes, Content::Binary)
    }
}

pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// Writes to standard output.
pub(crate) fn print(text: impl AsRef<[u8]>) -> Result<()> {
    write("-".as_ref(), text.as_ref(), Content::Text)
}

pub(crate) fn write(path: &Path, bytes: &[u8], content: Content) -> Result<()> {
    stage(path, bytes, content)?.finish()
}

/// An output that is ready, but of which nothing shows yet. Dropping it leaves no trace.
pub(crate) struct Staged<'a> {
    path: &'a Path,
    step: Step<'a>,
}

enum Step<'a> {
    Send(Box<dyn Write>, &'a [u8]),
    Rename(TempPath, PathBuf),
}

/// Does all of a write that is likely to fail.
pub(crate) fn stage<'a>(path: &'a Path, bytes: &'a [u8], content: Content) -> Result<Staged<'a>> {
    let step = prepare(path, bytes, content).with_context(|| cannot_write(path))?;
    Ok(Staged { path, step })
}

impl Staged<'_> {
    /// Whether it goes to a stream or a device, which may yet refuse it.
    pub(crate) fn is_stream(&self) -> bool {
        matches!(self.step, Step::Send(..))
    }

    pub(crate) fn finish(self) -> Result<()> {
        match self.step {
            Step::Rename(temporary, path) => temporary.persist(path).map_err(|failure| failure.error),
            Step::Send(mut out, bytes) => match out.write_all(bytes).and_then(|()| out.flush()) {
                // The reader, such as `head`, has all that it wants.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
                result => result,
            },
        }
        .with_context(|| cannot_write(self.path))
    }
}

fn cannot_write(path: &Path) -> String {
    if is_dash(path) { "cannot write to standard output".into() } else { format!("cannot write {}", path.display()) }
}

fn prepare<'a>(path: &Path, bytes: &'a [u8], content: Content) -> Result<Step<'a>> {
    if is_dash(path) {
        return stream(io::stdout(), bytes, content);
    }
    let old = match File::options().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return replace(path, bytes, None),
        old => old?,
    };
    let metadata = old.metadata()?;
    if !metadata.is_file() {
        stream(old, bytes, content)
    } else if Some(Handle::from_file(old)?) == Handle::stdout().ok() {
        // `/dev/stdout`, which the shell may have opened for appending.
        stream(io::stdout(), bytes, content)
    } else {
        replace(path, bytes, Some(metadata.permissions()))
    }
}

fn stream(out: impl Write + IsTerminal + 'static, bytes: &[u8], content: Content) -> Result<Step<'_>> {
    if content == Content::Binary && out.is_terminal() {
        return Err(usage("it is a terminal, and the output is binary: name a file with -o"));
    }
    Ok(Step::Send(Box::new(out), bytes))
}

fn replace(path: &Path, bytes: &[u8], permissions: Option<fs::Permissions>) -> Result<Step<'static>> {
    let path = follow_links(path);
    // Created as any file is, so that the umask decides who may read it.
    let create = |temporary: &Path| File::create_new(temporary);
    let mut file = tempfile::Builder::new().prefix(".dxshade").make_in(folder_of(&path), create)?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file_mut().write_all(bytes)?;
    Ok(Step::Rename(file.into_temp_path(), path))
}

/// Unlike `fs::canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = folder_of(&path).join(target);
    }
    path
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
