//! A row of an HLSL list: how to compile one source. Both sides get its includes from memory, so that no disk is timed.

use std::collections::HashMap;
use std::ffi::CString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use anyhow::{Result, bail};
use dxshade::hlsl::{IncludeRequest, IncludedFile, Includes};
use dxshade::{Options, Target};

/// `D3DCOMPILE_*`.
pub(super) const ROW_MAJOR: u32 = 0x8;
pub(super) const BACKWARDS_COMPATIBLE: u32 = 0x1000;
const IEEE_STRICT: u32 = 0x2000;
const UNBOUNDED_TABLES: u32 = 0x10_0000;

pub(super) struct Job {
    pub(super) profile: CString,
    pub(super) entry: CString,
    flags: u32,
    pub(super) defines: Vec<[CString; 2]>,
    pub(super) files: Arc<Files>,
}

impl Job {
    /// `columns` follow the path in its row.
    pub(super) fn new(source: &Path, columns: &str) -> Result<Self> {
        let [profile, entry, flags, defines, ..] = columns.split('\t').collect::<Vec<_>>()[..] else {
            bail!("the row needs a profile, an entry, flags and defines");
        };
        let defines = defines.split(' ').filter(|&define| define != "-").map(|define| {
            let (name, body) = define.split_once('=').unwrap_or((define, "1"));
            Ok([CString::new(name)?, CString::new(body)?])
        });
        let found = Found { folders: source.parent().map(Path::to_owned).into_iter().collect(), texts: HashMap::new() };
        Ok(Self {
            profile: CString::new(profile)?,
            entry: CString::new(entry)?,
            flags: u32::from_str_radix(flags.trim_start_matches("0x"), 16)?,
            defines: defines.collect::<Result<_>>()?,
            files: Arc::new(Files(Mutex::new(found))),
        })
    }

    pub(super) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub(super) fn options(&self) -> Options {
        let text = |text: &CString| text.to_string_lossy().into_owned();
        let files = Arc::clone(&self.files);
        let mut options = Options::default();
        options.target = Target::Bytecode;
        let hlsl = &mut options.hlsl;
        hlsl.profile = text(&self.profile);
        hlsl.entry = text(&self.entry);
        hlsl.defines = self.defines.iter().map(|[name, body]| (text(name), text(body))).collect();
        hlsl.row_major = self.has(ROW_MAJOR);
        hlsl.backwards_compatible = self.has(BACKWARDS_COMPATIBLE);
        hlsl.ieee_strict = self.has(IEEE_STRICT);
        hlsl.unbounded_tables = self.has(UNBOUNDED_TABLES);
        hlsl.includes = Some(Includes::new(move |request: &IncludeRequest| {
            Ok(IncludedFile::new(request.name, files.open(request.name).ok_or(io::ErrorKind::NotFound)?))
        }));
        options
    }
}

/// The includes of one source, each read when it is first asked for.
pub(super) struct Files(Mutex<Found>);

struct Found {
    /// Of the source, and of each include so far.
    folders: Vec<PathBuf>,
    /// Never freed, since a peer holds bare pointers to them.
    texts: HashMap<String, &'static str>,
}

impl Files {
    pub(super) fn open(&self, name: &str) -> Option<&'static str> {
        let Found { folders, texts } = &mut *self.0.lock().ok()?;
        if !texts.contains_key(name) {
            let path = folders.iter().map(|folder| folder.join(name.replace('\\', "/"))).find(|path| path.is_file())?;
            texts.insert(name.to_owned(), String::from_utf8_lossy(&fs::read(&path).ok()?).into_owned().leak());
            folders.extend(path.parent().map(Path::to_owned));
        }
        texts.get(name).copied()
    }
}
