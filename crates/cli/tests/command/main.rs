//! The command from end to end, each test in a folder of its own.

mod builds;
#[cfg(unix)]
mod cmake;
mod compile;
mod container;
mod effect;
mod fxc;
mod hlsl;
mod listing;
#[cfg(unix)]
mod outputs;
mod reflect;
mod root_signature;
mod stored;
mod vkd3d;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

const TINT: &[u8] = include_bytes!("../../../../examples/tint.dxbc");

/// A working folder that starts with `tint.dxbc` in it.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("tint.dxbc", TINT);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).expect(name)
    }

    /// The files under a folder, sorted.
    fn list(&self, name: &str) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.path(name)).sort_by_file_name().into_iter().map(Result::unwrap);
        (entries.filter(|entry| !entry.file_type().is_dir()))
            .map(|entry| entry.path().strip_prefix(self.path(name)).unwrap().to_str().unwrap().replace('\\', "/"))
            .collect()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).expect(name)
    }

    /// Another program, which must succeed in this folder. Gives its standard output.
    #[track_caller]
    fn calls(&self, command: &mut Command) -> String {
        let output = command.current_dir(&self.0).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let [out, error] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success(), "{command:?}: {out}{error}");
        out.into_owned()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dxshade"));
        command.args(line.split(' ')).current_dir(&self.0).env_remove("DXSHADE_CAPTURE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, line: &str, input: &[u8]) -> Output {
        let mut child = self.command(line).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    fn pipe(&self, line: &str, input: &[u8]) -> Vec<u8> {
        let output = self.run(line, input);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    #[track_caller]
    fn succeeds(&self, line: &str) -> Vec<u8> {
        self.pipe(line, &[])
    }

    #[track_caller]
    fn prints(&self, line: &str) -> String {
        String::from_utf8(self.succeeds(line)).unwrap()
    }

    /// The command must end with this status, and say all of `words`.
    #[track_caller]
    fn fails(&self, line: &str, status: i32, words: &[&str]) {
        let output = self.run(line, &[]);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{line}: {message}");
        assert!(words.iter().all(|word| message.contains(word)) && output.stdout.is_empty(), "{line}: {message}");
    }
}

/// The example with a wrong checksum.
fn tampered() -> Vec<u8> {
    let mut bytes = TINT.to_vec();
    bytes[4] ^= 1;
    bytes
}

/// Text as Windows tools save it: with CRLF, and a byte order mark in UTF-8 and in UTF-16.
fn as_saved_on_windows(text: &str) -> [Vec<u8>; 2] {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()]
}
