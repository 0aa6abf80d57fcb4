//! Keeping a copy of every compilation, so that a fault seen inside a game can be replayed outside it.
//!
//! The library opens no file unless it is told to. So a capture is a function that is handed named bytes, and the one
//! that writes them to a folder exists only with the `fs` feature.

use std::fmt;
use std::sync::Arc;

use dxshade_container::Format;
use md5::{Digest, Md5};

use crate::{Options, Output, Result};

/// Receives each input and output, as the files that they should be saved as.
///
/// | Name | Contents |
/// |---|---|
/// | `INPUT.dxbc`, `.d3dbc`, `.hlsl` or `.bin` | The input, without its includes, given before it is compiled |
/// | `INPUT.OPTIONS.json` | The options, with the `serde` feature |
/// | `INPUT.OPTIONS.spv`, or another [extension](crate::Target::extension) | The output |
/// | `INPUT.OPTIONS.log` | The error |
///
/// `INPUT` is the input's MD5 in hexadecimal, and `OPTIONS` eight digits that tell sets of options apart.
#[derive(Clone)]
pub struct Capture(Arc<Recorder>);

/// Runs a compile, and records it. As a closure, its hashing and printing are linked only where a capture is made.
type Recorder = dyn Fn(&[u8], &Options, Compile<'_>) -> Result<Output> + Send + Sync;

type Compile<'a> = &'a mut dyn FnMut() -> Result<Output>;

impl Capture {
    /// Calls `sink` with each name and its contents, on the thread that compiles.
    pub fn new(sink: impl Fn(&str, &[u8]) + Send + Sync + 'static) -> Self {
        Self(Arc::new(move |input, options, compile| record(&sink, input, options, compile)))
    }

    /// Writes to a folder, which many threads and processes may share. It creates the folder, and fails if it cannot
    /// write there. A write that fails later is dropped: a full disk must not stop a game.
    #[cfg(feature = "fs")]
    pub fn to_folder(folder: impl AsRef<std::path::Path>) -> std::io::Result<Self> {
        let folder = std::path::absolute(folder)?;
        std::fs::create_dir_all(&folder)?;
        tempfile::tempfile_in(&folder)?;
        Ok(Self::new(move |name, bytes| {
            let _ = save(&folder, name, bytes);
        }))
    }

    pub(crate) fn record(&self, input: &[u8], options: &Options, compile: Compile<'_>) -> Result<Output> {
        (self.0)(input, options, compile)
    }
}

fn record(sink: &dyn Fn(&str, &[u8]), input: &[u8], options: &Options, compile: Compile<'_>) -> Result<Output> {
    let hash = |bytes: &[u8]| u128::from_be_bytes(Md5::digest(bytes).into());
    let extension = match Format::of(input) {
        Format::Container => "dxbc",
        Format::Sm1 => "d3dbc",
        Format::Text => "hlsl",
        _ => "bin",
    };
    let input_hash = hash(input);
    sink(&format!("{input_hash:032x}.{extension}"), input);

    let stem = format!("{input_hash:032x}.{:08x}", hash(format!("{options:?}").as_bytes()) as u32);
    #[cfg(feature = "serde")]
    if let Ok(json) = serde_json::to_vec_pretty(options) {
        sink(&format!("{stem}.json"), &json);
    }
    let result = compile();
    match &result {
        Ok(output) => sink(&format!("{stem}.{}", options.target.extension()), &output.code),
        Err(error) => sink(&format!("{stem}.log"), format!("{error}\n").as_bytes()),
    }
    result
}

/// By way of a temporary file, so that no reader sees a part.
#[cfg(feature = "fs")]
fn save(folder: &std::path::Path, name: &str, bytes: &[u8]) -> std::io::Result<()> {
    use std::io::Write;

    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(folder.join(name))?;
    Ok(())
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Capture")
    }
}

impl PartialEq for Capture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
