//! Writing an output whole or not at all.
//!
//! A file is written beside its place and then renamed over it. That would replace a link, a pipe or a device by a
//! plain file, and reset a file's permissions, so each of those is kept in its own way.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use same_file::Handle;

use crate::failure::usage;
use crate::input::is_standard;

/// Links that lead to one another.
const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Text,
    Binary,
}

/// The `-o` of a command that has one output.
#[derive(clap::Args)]
pub(crate) struct Destination {
    /// Where to write
    #[arg(short = 'o', long = "output", value_name = "OUT", default_value = "-")]
    path: PathBuf,
}

impl Destination {
    /// The path as a folder, for a command that has many outputs after all.
    pub(crate) fn folder(&self) -> Result<&Path> {
        if is_standard(&self.path) {
            Err(usage("there are several outputs: name a folder with -o"))
        } else {
            Ok(&self.path)
        }
    }

    /// Writes what was made from `input`, which must survive.
    pub(crate) fn write_beside(&self, input: &Path, bytes: &[u8], content: Content) -> Result<()> {
        keep_input(input, &self.path)?;
        write(&self.path, bytes, content)
    }

    /// Writes a changed copy of the input, which it may replace.
    pub(crate) fn write_edit(&self, bytes: &[u8]) -> Result<()> {
        write(&self.path, bytes, Content::Binary)
    }
}

/// The one name of a plain file that exists, however `path` spells it.
pub(crate) fn identity(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(path).ok().filter(|file| !is_standard(path) && file.is_file())
}

pub(crate) fn keep_input(input: &Path, output: &Path) -> Result<()> {
    if identity(output).is_some_and(|output| Some(output) == identity(input)) {
        return Err(usage(format_args!("the output {} would replace the input", output.display())));
    }
    Ok(())
}

pub(crate) fn write(path: &Path, bytes: &[u8], content: Content) -> Result<()> {
    if is_standard(path) {
        return stream(io::stdout().lock(), bytes, content).context("cannot write to standard output");
    }
    write_path(path, bytes, content).with_context(|| format!("cannot write {}", path.display()))
}

fn write_path(path: &Path, bytes: &[u8], content: Content) -> Result<()> {
    let old = match File::options().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return replace(path, bytes, None),
        old => old?,
    };
    let metadata = old.metadata()?;
    if !metadata.is_file() {
        stream(old, bytes, content)
    } else if Some(Handle::from_file(old)?) == Handle::stdout().ok() {
        // `/dev/stdout`, which the shell may have opened for appending.
        stream(io::stdout().lock(), bytes, content)
    } else {
        replace(path, bytes, Some(metadata.permissions()))
    }
}

fn stream(mut out: impl Write + IsTerminal, bytes: &[u8], content: Content) -> Result<()> {
    if content == Content::Binary && out.is_terminal() {
        return Err(usage("it is a terminal, and the output is binary: name a file with -o"));
    }
    match out.write_all(bytes).and_then(|()| out.flush()) {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

fn replace(path: &Path, bytes: &[u8], permissions: Option<fs::Permissions>) -> Result<()> {
    let folder_of = |path: &Path| path.parent().unwrap_or(path).to_owned();
    let links = std::iter::successors(Some(path.to_owned()), |link| Some(folder_of(link).join(link.read_link().ok()?)));
    let path = links.take(MAX_LINKS + 1).last().unwrap_or_default();

    // Created as any file is, so that the umask decides who may read it.
    let mut file =
        tempfile::Builder::new().prefix(".dxshade").make_in(folder_of(&path), |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}
