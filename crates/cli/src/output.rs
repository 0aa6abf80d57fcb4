//! Writing an output whole or not at all.
//!
//! A file is written beside its place and then renamed over it. That would replace a link, a pipe or a device by a
//! plain file, and reset a file's permissions, so each of those is kept in its own way.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use same_file::Handle;
use tempfile::NamedTempFile;

use crate::failure::usage;
use crate::input::is_standard;

/// Links that lead to one another.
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
        if is_standard(&self.path) {
            Err(usage("there are several outputs: name a folder with -o"))
        } else {
            Ok(&self.path)
        }
    }

    /// Fails if it would replace this input.
    pub(crate) fn keep(&self, input: &Path) -> Result<()> {
        keep_input(input, &self.path)
    }

    /// Writes what was made from `input`, which must survive.
    pub(crate) fn write_beside(&self, input: &Path, bytes: &[u8], content: Content) -> Result<()> {
        self.keep(input)?;
        write(&self.path, bytes, content)
    }

    /// Writes a changed copy of the input, which it may replace.
    pub(crate) fn write_edit(&self, bytes: &[u8]) -> Result<()> {
        write(&self.path, bytes, Content::Binary)
    }
}

/// The one name of a plain file that exists, however `path` spells it.
pub(crate) fn identity(path: &Path) -> Option<PathBuf> {
    (!is_standard(path) && path.is_file()).then(|| fs::canonicalize(path).ok()).flatten()
}

/// The one name that an output will have, unless it is no plain file.
pub(crate) fn place(path: &Path) -> Option<PathBuf> {
    if is_stream(path) || path.exists() {
        return identity(path).filter(|_| !is_stream(path));
    }
    let path = std::path::absolute(path).ok()?;
    let folder = path.parent().and_then(|folder| fs::canonicalize(folder).ok());
    Some(folder.zip(path.file_name()).map(|(folder, name)| folder.join(name)).unwrap_or(path))
}

/// Whether an output is standard output, by either name.
pub(crate) fn is_stream(path: &Path) -> bool {
    is_standard(path) || path == "/dev/stdout"
}

/// Whether standard output is a terminal, whose user has nothing against colour.
pub(crate) fn wants_colour() -> bool {
    io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Bytes as a hexadecimal dump shows them.
pub(crate) fn characters(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| if byte.is_ascii_graphic() || byte == b' ' { byte as char } else { '.' }).collect()
}

pub(crate) fn keep_input(input: &Path, output: &Path) -> Result<()> {
    if identity(output).is_some_and(|output| Some(output) == identity(input)) {
        return Err(replaces_input(output));
    }
    Ok(())
}

pub(crate) fn replaces_input(output: &Path) -> anyhow::Error {
    usage(format_args!("the output {} would replace the input", output.display()))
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
    Rename(NamedTempFile, PathBuf),
}

/// Does all of a write that is likely to fail.
pub(crate) fn stage<'a>(path: &'a Path, bytes: &'a [u8], content: Content) -> Result<Staged<'a>> {
    Ok(Staged { path, step: prepare(path, bytes, content).with_context(|| cannot_write(path))? })
}

impl Staged<'_> {
    pub(crate) fn finish(self) -> Result<()> {
        match self.step {
            Step::Rename(file, path) => file.persist(path).map(drop).map_err(|failure| failure.error),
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
    if is_standard(path) {
        "cannot write to standard output".into()
    } else {
        format!("cannot write {}", path.display())
    }
}

fn prepare<'a>(path: &Path, bytes: &'a [u8], content: Content) -> Result<Step<'a>> {
    if is_standard(path) {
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
    Ok(Step::Rename(file, path))
}
