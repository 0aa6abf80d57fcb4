//! Outputs and inputs that are not plain files.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::Command;

use crate::{Folder, TINT};

const COPY: &str = "container sign tint.dxbc -o";

#[test]
fn a_link_stays_a_link() {
    let folder = Folder::new();
    folder.write("real/old", "old");
    symlink("old", folder.path("real/link")).unwrap();
    symlink("real/new", folder.path("dangling")).unwrap();
    symlink("tint.dxbc", folder.path("alias")).unwrap();
    for (link, target) in [("real/link", "real/old"), ("dangling", "real/new")] {
        folder.succeeds(&format!("{COPY} {link}"));
        assert!(folder.path(link).is_symlink() && folder.read(target) == TINT, "{link}");
    }
    folder.fails("disassemble tint.dxbc -o alias", 2, &["would replace the input"]);
}

#[test]
fn permissions_are_the_usual_ones_or_the_old_file_s() {
    let folder = Folder::new();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    folder.succeeds(&format!("{COPY} out"));
    assert_eq!(mode("out"), mode("tint.dxbc"));
    fs::set_permissions(folder.path("out"), Permissions::from_mode(0o750)).unwrap();
    folder.succeeds(&format!("{COPY} out"));
    assert_eq!((mode("out"), folder.list("").len()), (0o750, 2));
}

#[test]
fn a_named_pipe_is_written_through() {
    let folder = Folder::new();
    assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    let mut child = folder.command(&format!("{COPY} pipe")).spawn().unwrap();
    assert_eq!(folder.read("pipe"), TINT);
    assert!(child.wait().unwrap().success());
    assert!(fs::metadata(folder.path("pipe")).unwrap().file_type().is_fifo());
}

#[test]
fn standard_output_by_another_name_is_appended_to() {
    let folder = Folder::new();
    folder.write("log", "first");
    let log = File::options().append(true).open(folder.path("log")).unwrap();
    assert!(folder.command(&format!("{COPY} log")).stdout(log).status().unwrap().success());
    assert_eq!(folder.read("log"), [b"first", TINT].concat());
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = Folder::new();
    let output = folder.command("disassemble tint.dxbc").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_vast_input_is_refused() {
    let folder = Folder::new();
    File::create(folder.path("vast")).unwrap().set_len(1 << 36).unwrap();
    folder.fails("compile vast", 1, &["limit of 256 MiB"]);

    let mut endless = folder.command("compile -");
    let output = endless.stdin(File::open(folder.path("vast")).unwrap()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("standard input: it is larger than the limit"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_device_leaves_the_other_outputs_as_they_were() {
    let folder = Folder::new();
    folder.write("out.spv", "old");
    folder.fails("compile tint.dxbc -o out.spv --depfile /dev/full", 1, &["cannot write /dev/full"]);
    assert_eq!(folder.text("out.spv"), "old");
    assert_eq!(folder.list(""), ["out.spv", "tint.dxbc"]);
}

#[test]
fn no_bindings_are_written_beside_a_device() {
    let folder = Folder::new();
    symlink("/dev/null", folder.path("null")).unwrap();
    folder.fails("compile tint.dxbc -o null --emit-bindings", 2, &["needs a file"]);
}

#[test]
#[cfg(target_os = "linux")]
fn includes_are_found_in_a_folder_whose_name_is_not_utf8() {
    use std::os::unix::ffi::OsStrExt;

    let folder = Folder::new();
    folder.write("cafe/a.hlsl", "#include \"sub/b.h\"\n");
    folder.write("cafe/sub/b.h", "#include \"c.h\"\n");
    folder.write("cafe/sub/c.h", "found\n");
    let latin1 = folder.path("").join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    fs::rename(folder.path("cafe"), &latin1).unwrap();
    assert!(folder.calls(folder.command("preprocess").arg(latin1.join("a.hlsl"))).ends_with("found\n"));
}
